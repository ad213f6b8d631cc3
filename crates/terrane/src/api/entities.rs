//! Finding, making and changing players and mobs.

use std::ops::Deref;
use std::sync::Arc;

use terrane_data::EntityType;
use terrane_plugins::Body;
use terrane_world::{Experience, Shard};

use super::{
    Context, EntityId, Error, ErrorKind, MobId, Options, PlayerId, Position, Result, WorldName,
};

/// A player or a mob as it was a moment ago. To act on it, give its [id](Self::id) to a [`Context`].
#[derive(Clone, Debug)]
pub struct EntityInfo {
    raw: terrane_world::EntityInfo,
    name: Arc<str>,
    world: WorldName,
}

/// The [`EntityInfo`] of a player.
#[derive(Clone, Debug)]
pub struct Player(EntityInfo, GameMode);

/// What only an entity's own region knows of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// In half hearts.
    pub health: f32,
    /// The most health that it can have.
    pub max_health: f32,
    /// A player's food, from 0 to 20.
    pub food: Option<u8>,
    /// A player's experience level.
    pub level: Option<u32>,
    /// The slot of the hotbar that is in a player's hand, from 0 to 8.
    pub held_slot: Option<usize>,
}

/// The rules that a player plays by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum GameMode {
    Survival,
    Creative,
    Adventure,
    Spectator,
}

const MODES: [(GameMode, terrane_data::GameMode); 4] = [
    (GameMode::Survival, terrane_data::GameMode::Survival),
    (GameMode::Creative, terrane_data::GameMode::Creative),
    (GameMode::Adventure, terrane_data::GameMode::Adventure),
    (GameMode::Spectator, terrane_data::GameMode::Spectator),
];

/// Players, from any thread.
impl Context<'_> {
    /// Everybody who is online.
    pub fn players(&self) -> Vec<Player> {
        let shard = self.shard();
        shard
            .players()
            .iter()
            .filter_map(|it| EntityInfo::of(shard, it.entity().info).to_player())
            .collect()
    }

    /// A player who is online.
    pub fn player(&self, id: PlayerId) -> Result<Player> {
        let found = self.get_entity(id).ok().and_then(|entity| entity.to_player());
        found.ok_or_else(|| Error::new(ErrorKind::NoSuchEntity, format!("player {id} is offline")))
    }

    /// The online player of this name.
    pub fn player_named(&self, name: &str) -> Option<Player> {
        self.player(PlayerId(self.shard().player(name)?.uuid)).ok()
    }

    /// Whether a player may do what a [permission](crate::Command::permission) names.
    pub fn has_permission(&self, player: PlayerId, permission: &str) -> bool {
        self.plugins.access.has_permission(player.0, permission)
    }
}

/// What any tick thread can ask for any online player or any mob, which is loaded for it. It happens
/// soon after, in order, and raises its event. The request is not saved.
impl Context<'_> {
    /// Moves an entity to any place in any world, once that has loaded, and turns it if the position
    /// has a facing.
    pub fn teleport(&self, entity: impl Into<EntityId>, to: Position) -> Result {
        let entity = entity.into().raw();
        let location = self.location(to)?;
        self.try_scope(|scope| scope.teleport(entity, location, to.rotation()))
    }

    /// Hurts an entity by this many half hearts.
    pub fn damage(&self, entity: impl Into<EntityId>, amount: f32) -> Result {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.damage(entity, amount, None))
    }

    /// The same, as the doing of an online player or a mob of this region, who gets the credit for a kill.
    pub fn damage_by(
        &self,
        entity: impl Into<EntityId>,
        amount: f32,
        attacker: impl Into<EntityId>,
    ) -> Result {
        let (entity, attacker) = (entity.into().raw(), attacker.into().raw());
        self.try_scope(|scope| scope.damage(entity, amount, Some(attacker)))
    }

    /// As `/kill`.
    pub fn kill(&self, entity: impl Into<EntityId>) -> Result {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.kill(entity))
    }
}

/// The entities of this region.
impl Context<'_> {
    /// An entity of this region, or any online player.
    pub fn get_entity(&self, entity: impl Into<EntityId>) -> Result<EntityInfo> {
        let id = entity.into();
        let missing = || Error::new(ErrorKind::NoSuchEntity, format!("entity {id} is not here"));
        let found = self.scope(|scope| scope.entity(id.raw())).ok_or_else(missing)?;
        Ok(EntityInfo::of(self.shard(), found))
    }

    /// The living players and mobs within a radius of up to 128, nearest first.
    pub fn entities_near(&self, at: Position, radius: f64) -> Result<Vec<EntityInfo>> {
        let at = self.location(at)?;
        let found = self.try_scope(|scope| scope.entities_near(at, radius, None))?;
        Ok(found.into_iter().map(|raw| EntityInfo::of(self.shard(), raw)).collect())
    }

    /// The entities of one kind, such as `"item"` or `"pig"`, within a radius of up to 128, nearest first.
    pub fn entities_of_kind_near(
        &self,
        kind: &str,
        at: Position,
        radius: f64,
    ) -> Result<Vec<EntityInfo>> {
        let kind =
            EntityType::from_name(kind).ok_or_else(|| Error::unknown("entity type", kind))?;
        let at = self.location(at)?;
        let found = self.try_scope(|scope| scope.entities_near(at, radius, Some(kind)))?;
        Ok(found.into_iter().map(|raw| EntityInfo::of(self.shard(), raw)).collect())
    }

    /// Makes a mob, such as a `"pig"`.
    pub fn spawn(&self, kind: &str, at: Position) -> Result<MobId> {
        self.spawn_with(kind, at, Options::new())
    }

    /// An entity's health and the like.
    pub fn get_status(&self, entity: impl Into<EntityId>) -> Result<Status> {
        let entity = entity.into().raw();
        let Body { health, max_health, player, .. } = self.try_scope(|scope| scope.body(entity))?;
        Ok(Status {
            health,
            max_health,
            food: player.map(|(food, ..)| food),
            level: player.map(|(_, experience, _)| experience.level.max(0) as u32),
            held_slot: player.map(|(.., slot)| slot.into()),
        })
    }

    /// Sets a living entity's health, above 0 and up to its most.
    pub fn set_health(&self, entity: impl Into<EntityId>, health: f32) -> Result {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.set_health(entity, health))
    }

    /// Adds a label, as `/tag` does, and says whether it did.
    pub fn add_tag(&self, entity: impl Into<EntityId>, tag: &str) -> Result<bool> {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.edit_tags(entity, |tags| tags.insert(tag)))
    }

    /// Removes a label, and says whether it was there.
    pub fn remove_tag(&self, entity: impl Into<EntityId>, tag: &str) -> Result<bool> {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.edit_tags(entity, |tags| tags.remove(tag)))
    }

    /// Sets a player's food, up to 20.
    pub fn set_food(&self, player: PlayerId, food: u8) -> Result {
        self.try_scope(|scope| scope.set_food(player.raw(), food))
    }

    /// Puts a player at the start of an experience level.
    pub fn set_level(&self, player: PlayerId, level: u32) -> Result {
        let level = level.try_into().unwrap_or(i32::MAX);
        let experience = Experience { level, points: 0, ..Experience::default() };
        self.try_scope(|scope| scope.set_experience(player.raw(), experience))
    }

    /// Sets a player's game mode.
    pub fn set_game_mode(&self, player: PlayerId, mode: GameMode) -> Result {
        self.try_scope(|scope| scope.set_game_mode(player.raw(), MODES[mode as usize].1))
    }

    /// Sets where a player comes back after a death. `None` is [`world_spawn`](Self::world_spawn).
    pub fn set_spawn_point(&self, player: PlayerId, at: Option<Position>) -> Result {
        let point = match at {
            Some(at) => Some((self.block_location(at)?, at.rotation().unwrap_or_default())),
            None => None,
        };
        self.try_scope(|scope| scope.set_spawn_point(player.raw(), point))
    }
}

impl EntityInfo {
    /// Which entity it is.
    pub fn id(&self) -> EntityId {
        match self.raw.player {
            Some(_) => PlayerId(self.raw.uuid).into(),
            None => MobId(self.raw.uuid).into(),
        }
    }

    /// Its name on the scoreboard: a player's name, or a mob's UUID.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type without `minecraft:`, such as `"player"` or `"pig"`.
    pub fn kind(&self) -> &'static str {
        self.raw.kind.name()
    }

    /// Where its feet were, and which way it looked.
    pub fn position(&self) -> Position {
        Position::of_pose(self.world, self.raw.pose)
    }

    /// The world that it was in.
    pub fn world(&self) -> WorldName {
        self.world
    }

    /// Its labels, in order.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.raw.tags.as_slice().iter().map(String::as_str)
    }

    /// The same as a player, if it is one.
    pub fn to_player(&self) -> Option<Player> {
        let raw_mode = self.raw.player.as_ref()?.1;
        let (mode, _) = MODES.into_iter().find(|it| it.1 == raw_mode)?;
        Some(Player(self.clone(), mode))
    }

    pub(super) fn of(shard: &Shard, raw: terrane_world::EntityInfo) -> Self {
        let name = raw.player.as_ref().map_or_else(|| raw.holder().into(), |it| it.0.clone());
        let world = WorldName::of_id(shard, raw.world);
        Self { raw, name, world }
    }
}

impl Player {
    /// Which player it is.
    pub fn id(&self) -> PlayerId {
        PlayerId(self.raw.uuid)
    }

    /// Their game mode.
    pub fn game_mode(&self) -> GameMode {
        self.1
    }
}

impl Deref for Player {
    type Target = EntityInfo;

    fn deref(&self) -> &EntityInfo {
        &self.0
    }
}
