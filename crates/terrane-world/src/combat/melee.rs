//! A player's blow: its reach, its cooldown and what it is worth.

use std::time::Duration;

use terrane_data::{CollisionBox, EntityId, GameMode, Item};
use terrane_protocol::clientbound::{CriticalHit, SoundCategory};
use terrane_protocol::serverbound::Hand;
use terrane_scoreboard::{CustomStatistic, Statistic};

use super::knockback::push;
use super::{Attacker, Cause, Damage};
use crate::player::Player;
use crate::plugin::Held;
use crate::region::Region;

/// From the eyes to the victim's body.
const REACH: f32 = 3.0;
const CREATIVE_REACH: f32 = 5.0;
/// The attacker sees a running victim where it was a third of a second ago.
const LAG_REACH: f64 = 2.0;
const EXHAUSTION: f32 = 0.1;

/// A weapon gains its strength from the last blow, or from being taken in hand.
#[derive(Default)]
pub(crate) struct Cooldown {
    weapon: Option<Item>,
    since: Option<Duration>,
}

impl Player {
    /// Call whenever the hand may hold something else.
    pub(crate) fn note_weapon(&mut self, now: Duration) {
        let held = self.state.inventory.held(Hand::Main).map(|stack| stack.item);
        if std::mem::replace(&mut self.cooldown.weapon, held) != held {
            self.cooldown.since = Some(now);
        }
    }

    /// How far the client lets its player reach for a body.
    pub(crate) fn entity_reach(&self) -> f32 {
        if self.state.mode == GameMode::Creative { CREATIVE_REACH } else { REACH }
    }

    pub(crate) fn attack(&mut self, region: &mut Region<'_, '_>, target: EntityId) {
        let (game, eyes) = (region.game(), self.eyes());
        let reach = f64::from(self.entity_reach()) + LAG_REACH;
        let around = region.living_in(CollisionBox::between(eyes, eyes).grown(reach, reach));
        let victim =
            around.into_iter().find(|it| it.id == target && it.body.distance_to(eyes) <= reach);
        let Some(victim) = victim.filter(|it| self.can_act() && self.sees(region, it.body)) else {
            return;
        };

        self.note_weapon(region.now());
        let held = self.state.inventory.held(Hand::Main).cloned();
        let level = |name| f32::from(held.as_ref().map_or(0, |stack| stack.enchantment(name)));
        let item = held.as_ref().map_or(Item::AIR, |stack| stack.item);
        let rested = self
            .cooldown
            .since
            .replace(region.now())
            .map_or(f32::MAX, |since| region.ticks_since(since));
        let charge = ((rested + 0.5) / 20.0 * item.weapon().attacks_per_second).min(1.0);
        let (is_strong, is_falling) = (charge > 0.9, self.state.vitals.fall_distance > 0.0);
        let is_critical = is_strong && is_falling && !self.sprinting;
        let base = item.weapon().damage
            * (0.2 + 0.8 * charge * charge)
            * if is_critical { 1.5 } else { 1.0 };
        let sharpness = if level("sharpness") > 0.0 { 0.5 * level("sharpness") + 0.5 } else { 0.0 };
        let extra = 0.5 * f64::from(level("knockback") + f32::from(is_strong && self.sprinting));
        let way =
            if extra > 0.0 { self.state.pose.rotation.direction() } else { victim.position - eyes };
        let damage = Damage {
            cause: Cause::Player,
            amount: base + sharpness * charge,
            attacker: Some(self.as_attacker(held.as_ref())),
            push: push(way, extra),
        };

        let lost = region.with_other(victim, |region, victim| {
            let lost = victim.hurt(region, &damage, Some(Held::Player(self)))?;
            if is_critical {
                victim.show_everybody(game, &CriticalHit(target));
            }
            Some(lost)
        });
        let noise = match lost {
            None => "entity.player.attack.nodamage",
            _ if is_critical => "entity.player.attack.crit",
            _ if is_strong => "entity.player.attack.strong",
            _ => "entity.player.attack.weak",
        };
        region.play_sound(noise, SoundCategory::Player, self.state.pose.position);
        if let Some(lost) = lost {
            self.tally(game, CustomStatistic::DAMAGE_DEALT, (lost * 10.0).round() as i32);
            self.tire(EXHAUSTION);
            if item.weapon().wear_per_hit > 0 {
                self.tally(game, Statistic::Used(item), 1);
                self.wear(
                    game,
                    self.state.inventory.hand_slot(Hand::Main),
                    item.weapon().wear_per_hit.into(),
                );
            }
        }
    }

    pub(super) fn as_attacker(&self, weapon: Option<&terrane_data::ItemStack>) -> Attacker {
        let named = weapon.filter(|stack| stack.custom_name().is_some());
        Attacker {
            id: Some(self.handle.id),
            info: self.info(),
            weapon: named.map(|it| it.display_name()),
        }
    }
}
