//! What can be done to one entity.

use std::sync::Arc;

use terrane_data::entity_options::{FLY_SPEED, LIST_NAME, MAY_FLY, OptionChange};
use terrane_data::{GameMode, ItemStack, Rotation, StatusEffect, Vec3};
use terrane_world::{
    ActiveEffect, Attacker, Attribute, Damage, DamageType, EntityInfo, EntityMut, Experience,
    Gesture, Inventory, Location, MAX_FOOD, News, Pose, Region, Registries, SpawnPoint,
};

use super::error::{OperationError, check_place, check_stack, check_velocity};
use crate::attributes::attribute;
use crate::cause::Cause;
use crate::combat::{announce_creature_death, hurt, kill_player, launch};
use crate::entities::can_be_thrown;
use crate::items::{hand_over, take_items};
use crate::menus::close_menu;
use crate::movement::move_by_force;
use crate::players::{
    add_effect, follow_attributes, follow_flight, give_new_body, remove_effect, set_mode,
};
use crate::predicates::ItemPredicate;
use crate::riding::get_off;

/// The result of each is how many things it has changed: items, or else 1 or 0.
#[derive(Clone, Debug)]
pub enum EntityOperation {
    /// What does not fit lands at the player's feet.
    Give {
        sample: ItemStack,
        count: usize,
    },
    Take {
        wanted: ItemPredicate,
        most: usize,
    },
    /// This changes nothing. A dropped item or an arrow counts its own stack.
    Count(ItemPredicate),
    /// In half hearts. The attacker gets the credit for a kill.
    Damage(f32, Option<Box<EntityInfo>>),
    /// A player dies and can respawn. Any other entity is removed, with its scores and team.
    Kill,
    /// It is cut to the entity's most. The dead stay dead.
    SetHealth(f32),
    SetFood(u8),
    SetGameMode(GameMode),
    /// With `None` the player comes back at the first world's spawn.
    SetSpawnPoint(Option<SpawnPoint>),
    ChangeExperience(ExperienceChange),
    AddTag(Arc<str>),
    RemoveTag(Arc<str>),
    /// They must be options of the entity's type.
    SetOptions(Vec<OptionChange>),
    /// In blocks a tick.
    SetVelocity(Vec3),
    /// With `None` it has the game's base value again.
    SetAttribute(Attribute, Option<f32>),
    AddEffect(ActiveEffect),
    /// With `None` all end.
    RemoveEffect(Option<StatusEffect>),
}

#[derive(Clone, Copy, Debug)]
pub enum ExperienceChange {
    AddPoints(i32),
    AddLevels(i32),
    /// This does nothing unless they are fewer than fill the bar.
    SetPoints(i32),
    SetLevel(i32),
    Set(Experience),
}

impl EntityOperation {
    /// The checks that need no entity, for a caller that sends the operation and does not wait.
    pub fn check(&self) -> Result<(), OperationError> {
        match self {
            Self::Give { sample, .. } => check_stack(&sample.with_count(1), 1),
            Self::Damage(amount, _) if !(*amount > 0.0 && amount.is_finite()) => {
                Err(OperationError::NoDamage)
            }
            Self::SetHealth(health) if health.is_nan() || *health <= 0.0 => {
                Err(OperationError::NoHealth)
            }
            Self::SetSpawnPoint(Some(point)) => {
                check_place(point.at.pos.corner(), Some(point.rotation))
            }
            Self::ChangeExperience(ExperienceChange::Set(it))
                if it.level.min(it.points).min(it.total) < 0 =>
            {
                Err(OperationError::NegativeExperience)
            }
            Self::SetVelocity(velocity) => check_velocity(*velocity),
            &Self::SetAttribute(attribute, Some(value)) => {
                match Attribute::OF_PLAYERS
                    .into_iter()
                    .find(|it| it.0 == attribute && !it.2.contains(&value))
                {
                    Some((_, name, range)) => Err(OperationError::BadAttribute {
                        name,
                        least: *range.start() as i32,
                        most: *range.end() as i32,
                    }),
                    None => Ok(()),
                }
            }
            Self::AddEffect(it) if !(1..=256).contains(&it.level) || it.ticks_left == Some(0) => {
                Err(OperationError::BadEffect)
            }
            _ => Ok(()),
        }
    }

    pub fn apply(
        self,
        region: &mut Region<'_>,
        mut entity: EntityMut<'_>,
        cause: Cause,
    ) -> Result<usize, OperationError> {
        self.check()?;
        let is_changed = match (self, entity.reborrow()) {
            (Self::Give { sample, count }, EntityMut::Player(player)) => {
                hand_over(region, player, &sample, count);
                return Ok(count);
            }
            (Self::Take { wanted, most }, EntityMut::Player(player)) => {
                let slots = &mut player.inventory_mut().slots;
                return Ok(count_items(&take_items(
                    slots,
                    Inventory::taking_order(),
                    |it| wanted.matches(it),
                    most,
                )));
            }
            (Self::Count(wanted), EntityMut::Player(player)) => {
                return Ok(count_items(
                    player.state.inventory.slots.iter().flatten().filter(|it| wanted.matches(it)),
                ));
            }
            (Self::Count(wanted), EntityMut::Other(other)) => {
                return Ok(count_items(other.state.stack().filter(|it| wanted.matches(it))));
            }
            (Self::Damage(amount, attacker), victim) => hurt(
                region,
                victim,
                &damage_by(attacker.map(|it| *it).or_else(|| player_behind(region, cause)), amount),
                None,
            )
            .is_some(),
            (Self::Kill, victim) => kill(region, victim),
            (Self::SetHealth(health), entity) => set_health(region.registries, entity, health),
            (Self::SetFood(food), EntityMut::Player(player)) => {
                let vitals = &mut player.state.edit().vitals;
                vitals.food = food.min(MAX_FOOD);
                vitals.saturation = vitals.saturation.min(vitals.food.into());
                true
            }
            (Self::SetGameMode(mode), EntityMut::Player(player)) => set_mode(region, player, mode),
            (Self::SetSpawnPoint(point), EntityMut::Player(player)) => {
                player.state.edit().spawn_point = point;
                true
            }
            (Self::ChangeExperience(change), EntityMut::Player(player)) => {
                change.apply(&mut player.state.edit().experience)
            }
            (Self::AddTag(tag), mut entity) => entity.tags_mut().insert(&tag),
            (Self::RemoveTag(tag), mut entity) => entity.tags_mut().remove(&tag),
            (Self::SetOptions(changes), entity) => set_options(region, entity, changes),
            (Self::SetVelocity(velocity), entity) => set_velocity(entity, velocity)?,
            (Self::SetAttribute(attribute, value), EntityMut::Player(player)) => {
                player.state.edit().attributes.set(attribute, value);
                follow_attributes(player);
                true
            }
            (Self::AddEffect(effect), EntityMut::Player(player)) => {
                add_effect(player, effect);
                true
            }
            (Self::RemoveEffect(wanted), EntityMut::Player(player)) => {
                let active = player.state.effects.active.iter().map(|it| it.effect);
                let ending =
                    Vec::from_iter(active.filter(|&it| wanted.is_none_or(|wanted| wanted == it)));
                for &effect in &ending {
                    remove_effect(player, effect);
                }
                return Ok(ending.len());
            }
            (_, EntityMut::Other(_)) => return Err(OperationError::NotAPlayer),
        };
        Ok(is_changed.into())
    }
}

impl ExperienceChange {
    fn apply(self, experience: &mut Experience) -> bool {
        match self {
            Self::AddPoints(points) => experience.add_points(points),
            Self::AddLevels(levels) => experience.add_levels(levels),
            Self::SetPoints(points) if points >= experience.points_for_next_level() => {
                return false;
            }
            Self::SetPoints(points) => experience.points = points,
            Self::SetLevel(level) => experience.add_levels(level - experience.level),
            Self::Set(new) => *experience = new,
        }
        true
    }
}

/// Puts an entity at another place, in any world. With no `rotation` it keeps its own. It stops riding. The caller
/// must have a way to the cell there, and take the entity to it in this step.
pub fn move_entity(
    region: &mut Region<'_>,
    mut entity: EntityMut<'_>,
    to: Location,
    rotation: Option<Rotation>,
) {
    get_off(entity.reborrow());
    match entity {
        EntityMut::Player(player) => {
            close_menu(region, player);
            if to.world != player.state.world {
                give_new_body(player);
                player.state.edit().world = to.world;
            }
            move_by_force(player, to.position, rotation);
        }
        EntityMut::Other(entity) => {
            entity.world = to.world;
            let state = entity.state.edit();
            let rotation = rotation.unwrap_or(state.pose.rotation);
            let position =
                if state.entity_type.hangs() { to.position.block().center() } else { to.position };
            state.pose = Pose { position, rotation, on_ground: false };
            state.velocity = Vec3::ZERO;
        }
    }
}

/// The health that an entity has when it is whole.
pub fn max_health(registries: &Registries, entity: &EntityMut<'_>) -> f32 {
    match entity {
        EntityMut::Player(player) => attribute(player, Attribute::MaxHealth),
        EntityMut::Other(other) => {
            registries.creature(other.state.entity_type).attributes.get(Attribute::MaxHealth)
        }
    }
}

pub(crate) fn count_items<'a>(stacks: impl IntoIterator<Item = &'a ItemStack>) -> usize {
    stacks.into_iter().map(|stack| usize::from(stack.count)).sum()
}

fn player_behind(region: &Region<'_>, cause: Cause) -> Option<EntityInfo> {
    let Cause::Player(uuid) = cause else { return None };
    Some(region.shard.player_by_id(uuid)?.entity().info)
}

fn damage_by(attacker: Option<EntityInfo>, amount: f32) -> Damage {
    let Some(info) = attacker else { return Damage::of(DamageType::Generic, amount) };
    let kind = if info.player.is_some() { DamageType::Player } else { DamageType::Mob };
    let attacker = Attacker { id: None, info, weapon: None };
    Damage { attacker: Some(attacker), ..Damage::of(kind, amount) }
}

fn kill(region: &mut Region<'_>, victim: EntityMut<'_>) -> bool {
    match victim {
        EntityMut::Player(player) if player.is_dead() => return false,
        EntityMut::Player(player) => {
            kill_player(region, player, &Damage::of(DamageType::Kill, 0.0), None)
        }
        EntityMut::Other(entity) => {
            if entity.state.is_living() {
                announce_creature_death(region, entity, DamageType::Kill, None);
            }
            entity.is_discarded = true;
        }
    }
    true
}

fn set_health(registries: &Registries, entity: EntityMut<'_>, health: f32) -> bool {
    let health = health.min(max_health(registries, &entity));
    if entity.health() <= 0.0 {
        return false;
    }
    match entity {
        EntityMut::Player(player) => player.state.edit().vitals.health = health,
        EntityMut::Other(other) => match other.state.edit().creature_mut() {
            Some(creature) => creature.health = health,
            None => return false,
        },
    }
    true
}

fn set_options(region: &Region<'_>, mut entity: EntityMut<'_>, changes: Vec<OptionChange>) -> bool {
    let before = entity.options_mut().clone();
    let could_fly = matches!(&entity, EntityMut::Player(player) if player.state.may_fly());
    entity.options_mut().extend(changes);
    let after = entity.options_mut().clone();
    let differs = |option| before.get(option) != after.get(option);
    if let EntityMut::Player(player) = entity {
        follow_attributes(player);
        player.publish();
        if differs(&MAY_FLY) || differs(&FLY_SPEED) {
            follow_flight(region, player, could_fly);
        }
        if differs(&LIST_NAME) {
            player.report(News::ChangedListName);
        }
    }
    before != after
}

fn set_velocity(entity: EntityMut<'_>, velocity: Vec3) -> Result<bool, OperationError> {
    match entity {
        EntityMut::Player(player) => launch(player, velocity),
        EntityMut::Other(entity) if can_be_thrown(&entity.state) => {
            let state = entity.state.edit();
            state.velocity = velocity;
            state.pose.on_ground = false;
            entity.show(Gesture::Velocity(velocity));
        }
        EntityMut::Other(entity) => {
            return Err(OperationError::CannotMove(entity.state.entity_type));
        }
    }
    Ok(true)
}
