//! The options of entities, their speed, and who rides on whom.

use serde_json::{Map, Value};
use terrane_data::entity_options::{OptionChange, Shape};
use terrane_data::{EntityOption, EntityType, ItemStack, OptionValue, Vec3};
use terrane_rules::operations::{EntityOperation, OperationError, check_stack};
use terrane_rules::riding::{MAX_RIDERS, MAX_STACKED, get_off, get_on};
use terrane_world::{EntityInfo, Rider};

use super::Result;
use super::context::Scope;
use crate::refusal::RefusalKind;
use crate::task::Target;

/// A rider is put on its seat from at most this far.
const MOUNTING_DISTANCE: f64 = 32.0;

/// Reads options as a plugin gives them. Each language has its own way to write an item.
pub fn read_options(
    kind: EntityType,
    given: &Map<String, Value>,
    read_item: impl Fn(&Value) -> std::result::Result<ItemStack, String>,
) -> Result<Vec<OptionChange>> {
    let read = |(name, value): (&String, &Value)| {
        let option = EntityOption::named(kind, name)?;
        if option.shape != Shape::Item || *value == false {
            return Ok((option, option.read_plain(value)?));
        }
        let stack = read_item(value).map_err(|why| format!("`{name}`: {why}"))?;
        check_stack(&stack, stack.max_stack_size()).map_err(|why| format!("`{name}`: {why}"))?;
        Ok((option, Some(OptionValue::Item(stack))))
    };
    given
        .iter()
        .map(read)
        .collect::<std::result::Result<_, String>>()
        .map_err(|why| RefusalKind::Invalid.because(why))
}

/// Every option of the entity that has a value, if only its default.
pub fn options_data(
    entity: &EntityInfo,
    item_data: impl Fn(&ItemStack) -> Value,
) -> Map<String, Value> {
    let entry = |option: &EntityOption| {
        let value = match entity.options.value(option)? {
            OptionValue::Item(stack) => item_data(&stack),
            value => option.to_plain(&value),
        };
        Some((option.name.to_owned(), value))
    };
    EntityOption::all_of(entity.kind).filter_map(entry).collect()
}

impl Scope<'_> {
    /// An entity of this region, or any online player.
    pub fn known_entity(&mut self, entity: Target) -> Result<EntityInfo> {
        self.entity(entity).map_or_else(|| self.with_entity(entity, |_, entity| entity.info()), Ok)
    }

    /// Changes all of the given options, or with an error none.
    pub fn set_options(
        &mut self,
        entity: Target,
        given: &Map<String, Value>,
        read_item: impl Fn(&Value) -> std::result::Result<ItemStack, String>,
    ) -> Result<()> {
        let changes = read_options(self.known_entity(entity)?.kind, given, read_item)?;
        self.operate(entity, EntityOperation::SetOptions(changes)).map(drop)
    }

    /// In blocks a tick.
    pub fn set_velocity(&mut self, entity: Target, velocity: Vec3) -> Result<()> {
        self.operate(entity, EntityOperation::SetVelocity(velocity)).map(drop)
    }

    /// Puts one entity on another.
    pub fn mount(&mut self, rider: Target, vehicle: Target) -> Result<()> {
        self.check_may_act()?;
        let [seated, carrier] =
            [rider, vehicle].map(|it| self.with_entity(it, |_, entity| entity.info()));
        let (seated, carrier) = (seated?, carrier?);
        if seated.kind.hangs() {
            return Err(OperationError::CannotRide.into());
        }
        if seated.player.is_some() && carrier.kind == EntityType::MARKER {
            let why =
                "clients do not get markers, so seat a player on an empty item_display instead";
            return Err(RefusalKind::Invalid.because(why));
        }
        if (seated.pose.position - carrier.pose.position).length() > MOUNTING_DISTANCE {
            let why = format!(
                "a rider must be within {MOUNTING_DISTANCE} blocks of its vehicle; teleport it there first"
            );
            return Err(RefusalKind::Invalid.because(why));
        }
        let mut below = Some(carrier.clone());
        for _ in 0..MAX_STACKED {
            let Some(entity) = below else { break };
            if entity.uuid == seated.uuid {
                return Err(RefusalKind::Invalid
                    .because("an entity cannot ride on itself, or on one that it carries"));
            }
            below = self.vehicle(target_of(&entity))?;
        }
        let mut riders = self.present_riders(vehicle)?;
        riders.retain(|it| it.uuid != seated.uuid);
        if below.is_some() || riders.len() >= MAX_RIDERS {
            return Err(OperationError::TooManyRiders.into());
        }
        riders.push(self.with_entity(rider, |_, mut rider| {
            get_on(rider.reborrow(), carrier.uuid);
            rider.as_rider()
        })?);
        self.with_entity(vehicle, |_, mut vehicle| vehicle.riding_mut().riders = riders)
    }

    /// Says whether it was riding.
    pub fn dismount(&mut self, rider: Target) -> Result<bool> {
        self.check_may_act()?;
        self.with_entity(rider, |_, rider| get_off(rider))
    }

    /// What an entity of this region rides on.
    pub fn vehicle(&mut self, rider: Target) -> Result<Option<EntityInfo>> {
        let Some(uuid) = self.with_entity(rider, |_, rider| rider.vehicle())? else {
            return Ok(None);
        };
        let is_player = self.shard().player_by_id(uuid).is_some();
        let vehicle = if is_player { Target::Player(uuid) } else { Target::Mob(uuid) };
        Ok(self.with_entity(vehicle, |_, vehicle| vehicle.info()).ok())
    }

    /// Those who ride on an entity of this region.
    pub fn passengers(&mut self, vehicle: Target) -> Result<Vec<EntityInfo>> {
        let riders = self.present_riders(vehicle)?;
        Ok(riders.iter().filter_map(|it| self.entity(rider_target(it))).collect())
    }

    fn present_riders(&mut self, vehicle: Target) -> Result<Vec<Rider>> {
        let mut riders = self
            .with_entity(vehicle, |_, it| it.riding().map(|it| it.riders.clone()))?
            .unwrap_or_default();
        riders.retain(|it| {
            self.with_entity(rider_target(it), |_, rider| rider.vehicle()).ok().flatten()
                == vehicle.uuid()
        });
        Ok(riders)
    }
}

fn rider_target(rider: &Rider) -> Target {
    if rider.is_player { Target::Player(rider.uuid) } else { Target::Mob(rider.uuid) }
}

fn target_of(entity: &EntityInfo) -> Target {
    if entity.player.is_some() { Target::Player(entity.uuid) } else { Target::Mob(entity.uuid) }
}
