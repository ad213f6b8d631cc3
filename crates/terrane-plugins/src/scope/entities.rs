//! Finding, making and changing the entities of this region.

use terrane_data::{CollisionBox, EntityType, GameMode, ItemStack, Rotation, Uuid, Vec3, WorldId};
use terrane_regions::CellPos;
use terrane_rules::operations::{EntityOperation, ExperienceChange, OperationError, max_health};
use terrane_rules::{Cause, operations};
use terrane_world::{
    BlockLocation, EntityInfo, EntityMut, EntityPlace, EntityState, Experience, Location, MobSpec,
    Player, Region, Shard, SpawnPoint, Tags,
};

use super::Result;
use super::context::{Place, Scope};
use crate::refusal::{Advice, Refusal, RefusalKind};
use crate::task::Target;

/// The widest search for entities.
const MAX_RADIUS: f64 = 128.0;

/// What only an entity's owner knows of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// In half hearts.
    pub health: f32,
    pub max_health: f32,
    /// A player's food, its experience, and the hotbar slot in its hand.
    pub player: Option<(u8, Experience, u8)>,
}

impl<'s> Scope<'s> {
    /// An entity as it is now, if this region has it; or any online player, as of its last step.
    pub fn entity(&mut self, entity: Target) -> Option<EntityInfo> {
        match (self.with_entity(entity, |_, entity| entity.info()), entity) {
            (Ok(info), _) => Some(info),
            (Err(_), Target::Player(uuid)) => Some(self.shard().player_by_id(uuid)?.entity().info),
            (Err(_), _) => None,
        }
    }

    /// The entities of one type within `radius` in this region, nearest first. With no type they are
    /// the players and creatures. The dead and spectators are left out.
    pub fn entities_near(
        &mut self,
        at: Location,
        radius: f64,
        kind: Option<EntityType>,
    ) -> Result<Vec<EntityInfo>> {
        if !(0.0..=MAX_RADIUS).contains(&radius) {
            return Err(RefusalKind::Limit.because(format!("a radius is from 0 to {MAX_RADIUS}")));
        }
        self.region_at(at.block())?;
        let Place::Region(region, held) = &mut self.place else { unreachable!("it has a region") };
        let distance = |position: Vec3| position.distance_squared(at.position);
        let wants_players = kind.is_none_or(|kind| kind == EntityType::PLAYER);
        let is_wanted = |state: &EntityState| {
            let is_of_kind =
                kind.map_or(state.creature().is_some(), |kind| kind == state.entity_type);
            is_of_kind && state.health() > 0.0
        };

        let mut found = Vec::new();
        for entity in held.iter().flatten() {
            let counts = match entity {
                EntityMut::Player(player) => wants_players && player.can_act(),
                EntityMut::Other(other) => is_wanted(&other.state),
            };
            let info = entity.info();
            if counts && distance(info.pose.position) <= radius * radius {
                found.push(info);
            }
        }
        let area =
            CollisionBox::between(at.position, at.position).grown(radius + 1.0, radius + 1.0);
        let mut near = region.entities_in(area, is_wanted);
        if wants_players {
            near.extend(region.players_in(area));
        }
        for entity in near.into_iter().filter(|it| distance(it.position) <= radius * radius) {
            found.extend(lend(region, entity.place, |_, entity| entity.info()));
        }
        found.sort_by(|a, b| distance(a.pose.position).total_cmp(&distance(b.pose.position)));
        Ok(found)
    }

    /// Makes a creature or a fixture in this region.
    pub fn summon(&mut self, world: WorldId, spec: MobSpec) -> Result<EntityInfo> {
        self.check_may_act()?;
        operations::check_mob(&spec)?;
        let directory = &self.shard().directory;
        let region = self.region_at(BlockLocation::new(world, spec.pose.position.block()))?;
        let mob = operations::summon(region, spec)?;
        mob.make_findable(directory);
        Ok(mob.info())
    }

    /// Drops items in this region.
    pub fn drop_item(&mut self, at: Location, stack: ItemStack) -> Result<()> {
        self.check_may_act()?;
        operations::check_place(at.position, None)?;
        Ok(operations::drop_item(self.region_at(at.block())?, at.position, stack)?)
    }

    /// An entity's health and the like.
    pub fn body(&mut self, entity: Target) -> Result<Body> {
        self.with_entity(entity, |region, entity| {
            let player = match &entity {
                EntityMut::Player(player) => Some((
                    player.state.vitals.food,
                    player.state.experience,
                    player.state.inventory.selected,
                )),
                EntityMut::Other(_) => None,
            };
            Body {
                health: entity.health(),
                max_health: max_health(region.registries, &entity),
                player,
            }
        })
    }

    /// Sets the health of a living entity, up to its most. It must be above 0: see [`kill`](Self::kill).
    pub fn set_health(&mut self, entity: Target, health: f32) -> Result<()> {
        let operation = EntityOperation::SetHealth(health);
        operation.check().map_err(|error| Refusal::from(error).advise(Advice::Kill))?;
        self.operate(entity, operation).map(drop)
    }

    /// Sets a player's food, up to 20.
    pub fn set_food(&mut self, player: Target, food: u8) -> Result<()> {
        self.operate(player, EntityOperation::SetFood(food)).map(drop)
    }

    pub fn set_experience(&mut self, player: Target, experience: Experience) -> Result<()> {
        self.operate(player, EntityOperation::ChangeExperience(ExperienceChange::Set(experience)))
            .map(drop)
    }

    pub fn set_game_mode(&mut self, player: Target, mode: GameMode) -> Result<()> {
        self.operate(player, EntityOperation::SetGameMode(mode)).map(drop)
    }

    /// Sets where a player comes back after a death. `None` is the first world's spawn.
    pub fn set_spawn_point(
        &mut self,
        player: Target,
        point: Option<(BlockLocation, Rotation)>,
    ) -> Result<()> {
        if let Some((at, _)) = point {
            self.check_world(at.world)?;
        }
        let point = point.map(|(at, rotation)| SpawnPoint { at, rotation, is_bed: false });
        self.operate(player, EntityOperation::SetSpawnPoint(point)).map(drop)
    }

    /// Changes the labels that `/tag` and selectors use.
    pub fn edit_tags<R>(&mut self, entity: Target, edit: impl FnOnce(&mut Tags) -> R) -> Result<R> {
        self.check_may_act()?;
        self.with_entity(entity, |_, mut entity| edit(entity.tags_mut()))
    }

    /// The name on the scoreboard of an entity that this region has.
    pub fn holder(&mut self, entity: Target) -> Result<String> {
        self.with_entity(entity, |_, entity| entity.info().holder())
    }

    pub(super) fn with_player<R>(
        &mut self,
        player: Target,
        act: impl FnOnce(&mut Region<'s>, &mut Player) -> R,
    ) -> Result<R> {
        self.with_entity(player, |region, entity| match entity {
            EntityMut::Player(player) => Ok(act(region, player)),
            EntityMut::Other(_) => Err(OperationError::NotAPlayer.into()),
        })?
    }

    pub(super) fn with_entity<R>(
        &mut self,
        entity: Target,
        act: impl FnOnce(&mut Region<'s>, EntityMut<'_>) -> R,
    ) -> Result<R> {
        let shard = self.shard();
        let Place::Region(region, held) = &mut self.place else {
            return Err(not_owned(shard, entity));
        };
        if let Some(held) = held.iter_mut().flatten().find(|held| Target::of(held) == entity) {
            return Ok(act(region, held.reborrow()));
        }
        let place = match entity {
            Target::Player(uuid) => find_player(region, uuid),
            Target::Mob(uuid) => find_mob(region, uuid),
            _ => None,
        };
        place.and_then(|place| lend(region, place, act)).ok_or_else(|| not_owned(shard, entity))
    }

    /// The operation must raise no event.
    pub(super) fn operate(&mut self, entity: Target, operation: EntityOperation) -> Result<usize> {
        self.check_may_act()?;
        operation.check()?;
        Ok(self.with_entity(entity, |region, entity| {
            operation.apply(region, entity, Cause::Plugin)
        })??)
    }
}

/// From now on the directory finds the entity, since the plugin may keep its id.
fn lend<'s, R>(
    region: &mut Region<'s>,
    place: EntityPlace,
    act: impl FnOnce(&mut Region<'s>, EntityMut<'_>) -> R,
) -> Option<R> {
    region.with_entity(place, |region, mut entity| {
        if let EntityMut::Other(mob) = &mut entity {
            mob.list_in(&region.shard.directory);
        }
        act(region, entity)
    })
}

fn find_player(region: &Region<'_>, uuid: Uuid) -> Option<EntityPlace> {
    region.cell(region.shard.player_by_id(uuid)?.cell()?).ok()?.find(uuid)
}

fn find_mob(region: &Region<'_>, uuid: Uuid) -> Option<EntityPlace> {
    let find_in = |cell: CellPos| region.cell(cell).ok()?.find(uuid).filter(|it| !it.is_player);
    match region.shard.directory.find(uuid) {
        Some(listed) => find_in(listed.address.cell()?),
        // The plugin may have kept the id from before the mob was last loaded.
        None => region.cell_positions().into_iter().find_map(find_in),
    }
}

fn not_owned(shard: &Shard, entity: Target) -> Refusal {
    let who = match entity {
        Target::Player(uuid) => {
            shard.player_by_id(uuid).map_or("that player".into(), |it| it.name.clone())
        }
        _ => "that entity".into(),
    };
    RefusalKind::NotOwned
        .because(format!("this context does not own {who}"))
        .advise(Advice::ScheduleOnEntity)
}
