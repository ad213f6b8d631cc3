//! Making, copying and removing worlds, one change at a time.

use std::sync::Arc;

use futures::future::join_all;
use terrane_data::WorldId;
use terrane_plugins::WorldChange;
use terrane_records::WorldStorage;
use terrane_terrain::{Generator, GeneratorKind};
use terrane_world::{
    ChunkLocation, Conditions, Detail, EntityRef, EventKind, PlayerHandle, World, WorldError,
    WorldName, WorldSpec,
};

use super::context::Global;
use crate::game::{Move, MoveReason};
use crate::saved_shard::new_world;

/// For this long after a removal, a player whom a plugin is moving or hurting is left to the plugin.
const PLUGINS_FIRST_BEATS: u32 = 5 * 20;
/// How long [`Global::players_have_left`] waits.
const LEAVING_BEATS: u32 = 60 * 20;

impl Global {
    /// Makes the change, and gives the world that is new or removed. A new one can be entered at once.
    /// The step that makes the change is the one in which this ends.
    pub async fn change_worlds(&self, change: WorldChange) -> Result<Arc<World>, WorldError> {
        let _turn = self.0.world_turn.lock().await;
        let spec = match change {
            WorldChange::Create { name, generator, seed, is_temporary } => {
                WorldSpec { is_temporary, ..self.create_world(name, generator, seed)? }
            }
            WorldChange::Copy { from, name, is_temporary } => {
                WorldSpec { is_temporary, ..self.copy_world(&from, name).await? }
            }
            WorldChange::Remove(name) => return self.remove_world(&name),
        };
        let world = self.shard().add_world(self.token(), spec);
        self.plugins().raise_global(
            self,
            EventKind::WorldCreate,
            Detail::World { name: world.name.clone() },
        );
        Ok(world)
    }

    /// Waits until no player is in a world that has been removed, and says whether that has come about.
    pub async fn players_have_left(&self, world: WorldId) -> bool {
        for _ in 0..LEAVING_BEATS {
            if self.players_in(world).is_empty() {
                return true;
            }
            self.sleep(1).await;
        }
        false
    }

    fn create_world(
        &self,
        name: WorldName,
        kind: Option<GeneratorKind>,
        seed: Option<i64>,
    ) -> Result<WorldSpec, WorldError> {
        let game = self.game();
        game.shard.check_new_world(&name)?;
        let kind = match (kind, game.settings.generator) {
            (Some(kind), _) => kind,
            // Barriers only surround imported terrain, and a new world has none.
            (None, GeneratorKind::Barrier) => GeneratorKind::Hills,
            (None, usual) => usual,
        };
        let generator = Generator::new(kind, seed.unwrap_or_else(|| fastrand::i64(..)));
        Ok(new_world(
            game.storages.create(),
            name,
            generator,
            &game.shard.first_world().conditions(),
        ))
    }

    /// A copy is one instant of its source. If the source has loaded cells that is the next cut, and
    /// the copy waits until the store has all that they held then. It waits for no disk.
    async fn copy_world(&self, from: &WorldName, name: WorldName) -> Result<WorldSpec, WorldError> {
        let game = self.game();
        let source = game.shard.world_named(from.as_str())?;
        game.shard.check_new_world(&name)?;
        let is_at_rest = game.storages.begin_copy(source.id)?;
        if !is_at_rest && let Err(error) = game.saves.settle().await {
            game.storages.abandon_copy(game.epoch());
            return Err(WorldError::CannotCopy(error.to_string()));
        }
        let conditions = Conditions { follows_first_rules: false, ..source.conditions() };
        Ok(WorldSpec {
            id: game.storages.finish_copy(),
            name,
            generator: source.generator.clone(),
            is_temporary: false,
            conditions,
        })
    }

    fn remove_world(&self, name: &WorldName) -> Result<Arc<World>, WorldError> {
        let game = self.game();
        let world = game.shard.world_named(name.as_str())?;
        game.shard.remove_world(self.token(), &world)?;
        for chunk in self.forced_chunks(world.id) {
            self.set_forced(ChunkLocation::new(world.id, chunk), false);
        }
        let storage = game.storages.get(world.id).expect("it has just been a world");
        game.storages.remove(world.id, game.epoch());
        game.plugins.retire_tasks_in(world.id);
        game.plugins.raise_global(
            self,
            EventKind::WorldRemove,
            Detail::World { name: name.clone() },
        );
        self.spawn(self.clone().empty_world(world.id, storage));
        Ok(world)
    }

    /// Moves every player out, also one who was on the way in. Nothing loads a cell of a removed world
    /// but a player who is there, so once it has none it stays empty.
    async fn empty_world(self, world: WorldId, storage: Arc<WorldStorage>) {
        let mut beats = 0;
        while storage.has_loaded_cells() {
            let mut players = self.players_in(world);
            players.retain(|player| {
                beats >= PLUGINS_FIRST_BEATS || !self.plugins().has_requests_for(player.uuid)
            });
            if !players.is_empty()
                && let Ok((to, rotation)) = self.first_spawn().await
            {
                let out = Move { to, rotation: Some(rotation), reason: MoveReason::Leaving(world) };
                let bodies: Vec<EntityRef> = players.iter().map(|player| player.entity()).collect();
                // Whoever cannot be moved now is tried again.
                join_all(bodies.iter().map(|body| self.make_move(body, out))).await;
            }
            self.sleep(1).await;
            beats += 1;
        }
        self.shard().forget_world(self.token(), world);
    }

    fn players_in(&self, world: WorldId) -> Vec<Arc<PlayerHandle>> {
        self.shard().players().into_iter().filter(|player| player.world() == world).collect()
    }
}
