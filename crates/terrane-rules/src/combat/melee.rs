//! A player's blow: its reach, its cooldown and what it is worth.

use terrane_data::{EntityId, Hand, ItemStack, SoundCategory};
use terrane_scoreboard::{CustomStatistic, Statistic};
use terrane_world::{
    Attacker, Attribute, Cooldown, Damage, DamageType, EntityMut, EventKind, Gesture, HOOK_REACH,
    Nearby, Player, Region,
};

use super::damage::hurt;
use super::knockback::push_along;
use crate::asking::{Asking, may_hit};
use crate::attributes::attribute;
use crate::exhaustion::tire;
use crate::fixtures::hit_fixture;
use crate::items::wear;
use crate::reach::{entity_reach, find_in_reach, find_target};
use crate::statistics::tally;

const EXHAUSTION: f32 = 0.1;
const CRITICAL_FACTOR: f32 = 1.5;

/// Call whenever the hand may hold something else.
pub(crate) fn note_weapon(region: &Region<'_>, player: &mut Player) {
    let held = player.held(Hand::Main).map(|stack| stack.item);
    if player.cooldown.weapon != held {
        player.cooldown = Cooldown { weapon: held, since: Some(region.now()) };
    }
}

/// Whether a part of the region is enough for this blow. One that may kill a player needs the whole,
/// since the death is announced to everybody and closes a menu that may be anywhere.
pub(crate) fn attack_fits(region: &Region<'_>, player: &Player, target: EntityId) -> bool {
    if region.listens_for(EventKind::Damage)
        || region.listens_for(EventKind::EntityHit)
        || region.listens_for(EventKind::Death)
        || !region.has_area_around(player.state.pose.position.block())
        || entity_reach(player) > f64::from(HOOK_REACH)
    {
        return false;
    }
    let Some(Nearby { place, .. }) = find_in_reach(region, player, target) else { return true };
    if !place.is_player {
        return true;
    }
    let most =
        attribute(player, Attribute::AttackDamage) * CRITICAL_FACTOR + sharpness_damage(player);
    let victim = region.cell(place.cell).ok().and_then(|cell| cell.players.get(place.key));
    victim.is_some_and(|victim| victim.state.vitals.health > most)
}

pub(crate) fn attack(region: &mut Region<'_>, player: &mut Player, target: EntityId) {
    let Some(victim) = find_target(region, player, target) else { return };
    let is_done = region.with_entity(victim.place, |region, mut target| {
        if !may_hit(region, player, target.reborrow(), Asking::Directly) {
            return true;
        }
        let EntityMut::Other(entity) = target else { return false };
        hit_fixture(region, player, entity);
        entity.state.is_fixture()
    });
    if is_done != Some(false) {
        return;
    }
    note_weapon(region, player);
    let held = player.held(Hand::Main).cloned();
    let level = |name| f32::from(held.as_ref().map_or(0, |stack| stack.enchantment(name)));

    let rested = player.cooldown.since.map_or(f32::MAX, |since| region.ticks_since(since));
    player.cooldown.since = Some(region.now());
    let charge = ((rested + 0.5) / 20.0 * attribute(player, Attribute::AttackSpeed)).min(1.0);
    let is_strong = charge > 0.9;
    let is_critical = is_strong && player.state.vitals.fall_distance > 0.0 && !player.sprinting;
    let base = attribute(player, Attribute::AttackDamage)
        * (0.2 + 0.8 * charge * charge)
        * if is_critical { CRITICAL_FACTOR } else { 1.0 };
    let extra = 0.5
        * f64::from(
            attribute(player, Attribute::AttackKnockback)
                + level("knockback")
                + f32::from(is_strong && player.sprinting),
        );
    let way = if extra > 0.0 {
        player.state.pose.rotation.direction()
    } else {
        victim.position - player.eyes()
    };
    let damage = Damage {
        kind: DamageType::Player,
        amount: base + sharpness_damage(player) * charge,
        attacker: Some(as_attacker(player, held.as_ref())),
        push: push_along(way, extra),
    };

    let lost = region.with_entity(victim.place, |region, mut victim| {
        let lost = hurt(region, victim.reborrow(), &damage, Some(EntityMut::Player(player)))?;
        if is_critical {
            victim.show_everybody(Gesture::CriticalHit);
        }
        Some(lost)
    });
    let lost = lost.flatten();
    let noise = match lost {
        None => "entity.player.attack.nodamage",
        _ if is_critical => "entity.player.attack.crit",
        _ if is_strong => "entity.player.attack.strong",
        _ => "entity.player.attack.weak",
    };
    region.play_sound(noise, SoundCategory::Player, player.state.pose.position);
    let Some(lost) = lost else { return };
    tally(region.shard, player, CustomStatistic::DAMAGE_DEALT, (lost * 10.0).round() as i32);
    tire(player, EXHAUSTION);
    if let Some(item) = held.map(|stack| stack.item).filter(|item| item.weapon().wear_per_hit > 0) {
        tally(region.shard, player, Statistic::Used(item), 1);
        let slot = player.state.inventory.hand_slot(Hand::Main);
        wear(region, player, slot, item.weapon().wear_per_hit.into());
    }
}

pub(crate) fn as_attacker(player: &Player, weapon: Option<&ItemStack>) -> Attacker {
    let named = weapon.filter(|stack| stack.custom_name().is_some());
    Attacker {
        id: Some(player.handle.id),
        info: player.info(),
        weapon: named.map(ItemStack::display_name),
    }
}

fn sharpness_damage(player: &Player) -> f32 {
    let level = player.held(Hand::Main).map_or(0, |stack| stack.enchantment("sharpness"));
    if level > 0 { 0.5 * f32::from(level) + 0.5 } else { 0.0 }
}
