//! Who can be hurt, and the half second of mercy that follows.

use terrane_data::entity_options::{INVULNERABLE, SILENT};
use terrane_data::{EntityOptions, GameMode, Sound, SoundCategory, StatusEffect};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    Attacker, Audience, Damage, DamageType, Detail, Entity, EntityMut, EntityState, Event,
    EventKind, Gesture, Notice, Player, Region, SoundAt,
};

use super::armour::{after_armour, is_stopped_by_armour};
use super::death::{kill_creature, kill_player};
use super::knockback::{knock_back_creature, knock_back_player};
use super::teams::may_harm;
use crate::exhaustion::tire;
use crate::statistics::tally;

/// Far more than any body has, and small enough to count and to wear armour by.
const MOST_DAMAGE: f32 = 10_000.0;
const EXHAUSTION: f32 = 0.1;

/// Hurts an entity, and returns the health that it has lost, or `None` if the damage had no effect.
/// `by` is the attacker, if the step has it in hand.
pub fn hurt(
    region: &mut Region<'_>,
    victim: EntityMut<'_>,
    damage: &Damage,
    by: Option<EntityMut<'_>>,
) -> Option<f32> {
    match victim {
        EntityMut::Player(player) => hurt_player(region, player, damage, by),
        EntityMut::Other(entity) => hurt_creature(region, entity, damage, by),
    }
}

/// The same for a player whom nobody attacks. Damage can raise events and kill, so a step that has
/// only a part of the region notes it, and must then stop for [`suffer_owed_damage`].
pub(crate) fn suffer(region: &mut Region<'_>, player: &mut Player, kind: DamageType, amount: f32) {
    if region.is_whole() {
        hurt_player(region, player, &Damage::of(kind, amount), None);
    } else {
        player.owed_damage.push((kind, amount));
    }
}

/// Deals the damage that has waited for the whole region, and says whether none waits any more.
#[inline]
pub fn suffer_owed_damage(region: &mut Region<'_>, player: &mut Player) -> bool {
    if !player.owed_damage.is_empty() && region.is_whole() {
        for (kind, amount) in std::mem::take(&mut player.owed_damage) {
            suffer(region, player, kind, amount);
        }
    }
    player.owed_damage.is_empty()
}

fn hurt_player(
    region: &mut Region<'_>,
    player: &mut Player,
    damage: &Damage,
    mut by: Option<EntityMut<'_>>,
) -> Option<f32> {
    let is_exposed =
        player.is_vulnerable() || (damage.kind == DamageType::Void && !player.is_dead());
    let is_fireproof =
        damage.kind == DamageType::Lava && player.state.effects.has(StatusEffect::FIRE_RESISTANCE);
    if !is_exposed
        || is_fireproof
        || is_immune(&player.state.options, damage)
        || !may_harm(region, damage.attacker.as_ref(), &player.handle.name)
    {
        return None;
    }
    let excess = player.wounds.excess(damage)?;
    let amount = review(region, damage, excess, EntityMut::Player(player), &mut by)?;
    let is_new = player.wounds.admit(damage);
    let amount = after_armour(region, player, damage.kind, amount);
    let lost = after_effects(player, damage.kind, amount).min(player.state.vitals.health);
    player.state.edit().vitals.health -= lost;
    tally(region.shard, player, CustomStatistic::DAMAGE_TAKEN, (lost * 10.0).round() as i32);
    if is_stopped_by_armour(damage.kind) {
        tire(player, EXHAUSTION);
    }
    if is_new {
        player.show_everybody(flinch(region, damage));
        let position = player.state.pose.position;
        player.show(Gesture::Sound(SoundAt::new(
            "entity.player.hurt",
            SoundCategory::Player,
            position,
        )));
        knock_back_player(player, damage.push);
    }
    if player.is_dead() {
        kill_player(region, player, damage, by);
    }
    Some(lost)
}

fn hurt_creature(
    region: &mut Region<'_>,
    entity: &mut Entity,
    damage: &Damage,
    mut by: Option<EntityMut<'_>>,
) -> Option<f32> {
    if !entity.state.is_living() || is_immune(&entity.state.options, damage) {
        return None;
    }
    let excess = entity.recent_mut().wounds.excess(damage)?;
    let amount = review(region, damage, excess, EntityMut::Other(entity), &mut by)?;
    let is_new = entity.recent_mut().wounds.admit(damage);
    let creature = entity.state.edit().creature_mut()?;
    let lost = amount.min(creature.health);
    creature.health -= lost;
    let has_died = !entity.state.is_living();
    if is_new || has_died {
        entity.show(flinch(region, damage));
        if !entity.state.options.is(&SILENT) {
            entity
                .show(Gesture::Sound(cry(&entity.state, if has_died { "death" } else { "hurt" })));
        }
        knock_back_creature(entity, damage.push);
    }
    if has_died {
        kill_creature(region, entity, damage.kind, by);
    }
    Some(lost)
}

/// What is invulnerable is still hurt by the void, and by a player in creative mode.
fn is_immune(options: &EntityOptions, damage: &Damage) -> bool {
    let attacker = damage.attacker.as_ref().and_then(|it| it.info.player.as_ref());
    options.is(&INVULNERABLE)
        && damage.kind != DamageType::Void
        && attacker.is_none_or(|(_, mode)| *mode != GameMode::Creative)
}

/// What resistance and absorption leave of a hurt.
fn after_effects(player: &mut Player, kind: DamageType, mut amount: f32) -> f32 {
    if !matches!(kind, DamageType::Void | DamageType::Starving) {
        amount *= (1.0 - 0.2 * player.state.effects.level(StatusEffect::RESISTANCE)).max(0.0);
    }
    let absorbed = amount.min(player.state.effects.absorption);
    if absorbed > 0.0 {
        player.state.edit().effects.absorption -= absorbed;
        player.notify(Notice::Posture);
    }
    amount - absorbed
}

/// What the listeners leave of `amount`, unless they cancel it.
fn review(
    region: &mut Region<'_>,
    damage: &Damage,
    amount: f32,
    victim: EntityMut<'_>,
    by: &mut Option<EntityMut<'_>>,
) -> Option<f32> {
    if !region.listens_for(EventKind::Damage) {
        return Some(amount);
    }
    let detail = Detail::Damage { cause: damage.kind.name(), amount };
    let mut event = Event::new(EventKind::Damage, Some(victim.info()), detail);
    event.other = damage.attacker.as_ref().map(|attacker| attacker.info.clone());
    region.raise_to(Audience::All, &mut event, victim, by.as_mut().map(EntityMut::reborrow));
    let Detail::Damage { amount, .. } = event.detail else { return Some(amount) };
    (!event.is_cancelled).then_some(if amount >= 0.0 { amount.min(MOST_DAMAGE) } else { 0.0 })
}

/// All viewers get the same packet, so it names no attacker who is hidden from any.
fn flinch(region: &Region<'_>, damage: &Damage) -> Gesture {
    let is_known = |attacker: &&Attacker| !region.shard.hiding().concerns(attacker.info.uuid);
    let attacker = damage.attacker.as_ref().filter(is_known).and_then(|attacker| attacker.id);
    Gesture::Hurt { damage_type: damage.kind, attacker }
}

fn cry(creature: &EntityState, occasion: &str) -> SoundAt {
    let generic =
        SoundAt::new("entity.generic.hurt", SoundCategory::Neutral, creature.pose.position);
    let own = Sound::from_name(&format!("entity.{}.{occasion}", creature.entity_type.name()));
    SoundAt { sound: own.unwrap_or(generic.sound), ..generic }
}
