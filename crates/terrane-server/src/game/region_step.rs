//! One region's turn, and how entities enter and leave its cells.
//!
//! An entity is taken out of its cell for a step, so the step can use the whole region too. At the
//! end it goes back, into another cell, into a mailbox or away, before the next safepoint.

use std::sync::Arc;
use std::time::Duration;

use terrane_plugins::Home;
use terrane_records as records;
use terrane_regions::{AccessError, CellPos, RegionContext};
use terrane_world::{Cell, Cells, Detail, EntityPlace, EventKind, OwnedEntity, Region, World};

use super::cell::{LoadedCell, Traveller};
use super::cell_messages::CellMessage;
use super::connection::Connection;
use super::entity_context::{EntityContext, Fate};
use super::state::Game;

/// One region, on the thread that owns it.
pub(crate) struct RegionStep<'a, 'e> {
    pub(super) context: &'a mut RegionContext<'e, Game>,
    pub(super) world: &'a Arc<World>,
}

impl<'e> RegionStep<'_, 'e> {
    pub(super) fn run<R>(
        context: &mut RegionContext<'e, Game>,
        work: impl FnOnce(&mut RegionStep<'_, 'e>) -> R,
    ) -> R {
        let world = context.cells().1[0].state.world.take().expect("turns do not nest");
        let result = work(&mut RegionStep { context, world: &world });
        context.cells().1[0].state.world = Some(world);
        result
    }

    pub(super) fn game(&self) -> &'e Game {
        self.context.engine().simulation()
    }

    /// The region as the rules see it.
    #[inline]
    pub(crate) fn region(&mut self) -> Region<'_> {
        let game = self.game();
        let world = self.world;
        Region::new(self, world, &game.shard, &game.settings.registries, &game.plugins)
    }

    /// A cell that the caller knows to be here.
    #[inline]
    pub(super) fn loaded(&mut self, pos: CellPos) -> &mut LoadedCell {
        self.context.cell(pos).expect("a region's cells stay for the whole turn").state.wake()
    }

    #[inline]
    pub(super) fn awake_cells(&mut self) -> impl Iterator<Item = &mut LoadedCell> {
        self.context.cells().1.iter_mut().filter_map(|cell| cell.state.awake())
    }

    /// Runs `act` on an entity, unless it has left its place.
    pub(super) fn step_entity(
        &mut self,
        place: EntityPlace,
        act: impl FnOnce(&mut EntityContext<'_, 'e>),
    ) {
        self.step_and_follow(place, act);
    }

    /// The same, and it gives the entity's place afterwards, if that is in this region.
    pub(super) fn step_and_follow(
        &mut self,
        place: EntityPlace,
        act: impl FnOnce(&mut EntityContext<'_, 'e>),
    ) -> Option<EntityPlace> {
        let engine = self.context.engine();
        let home = self.loaded(place.cell);
        let mut entity = home.cell.lend(place)?;
        let mut connection = home.connection(place).and_then(Option::take);

        let mut context =
            EntityContext::new(self.region(), entity.as_mut(), connection.as_deref_mut(), engine);
        act(&mut context);
        let fate = context.into_fate();

        if let OwnedEntity::Player(player) = &entity {
            player.publish();
        }
        let home = self.loaded(place.cell);
        if matches!(fate, Fate::Stays) && entity.location().cell() == place.cell {
            home.cell.put_back(place, entity);
            if let Some(slot) = home.connection(place) {
                *slot = connection;
            }
            return Some(place);
        }
        home.release(place, &mut entity);
        match fate {
            Fate::Stays => return Some(self.admit(entity, connection)),
            Fate::Travels(reservation) => reservation.send(self.pack(entity, connection).into()),
            Fate::Gone => self.remove(place.cell, entity),
        }
        None
    }

    /// Runs `act` on every entity but the players, all within the caller's step.
    pub(crate) fn step_each_mob(&mut self, mut act: impl FnMut(&mut EntityContext<'_, 'e>)) {
        let mut places = Vec::new();
        for LoadedCell { cell, .. } in self.context.read_cells().iter().map(|it| &*it.state.loaded)
        {
            places.extend(cell.entities.iter().map(|(key, _)| EntityPlace {
                cell: cell.pos,
                is_player: false,
                key,
            }));
        }
        for place in places {
            self.step_entity(place, &mut act);
        }
    }

    /// Takes in an entity from another region, or a player who has logged in.
    pub(super) fn receive(&mut self, Traveller { entity, mut connection, came_from }: Traveller) {
        if let (OwnedEntity::Player(player), Some(connection)) = (&entity, &mut connection) {
            connection.hold_view(self.context.engine(), player);
        }
        let place = self.admit(entity, connection);
        if let Some(name) = came_from {
            self.step_entity(place, |entity| {
                _ = entity.raise(EventKind::WorldChange, || Detail::World { name })
            });
        }
    }

    fn admit(&mut self, entity: OwnedEntity, connection: Option<Box<Connection>>) -> EntityPlace {
        let cell = entity.location().cell();
        if let Some(inbox) = entity.inbox() {
            inbox.moved_to(self.context.engine(), cell);
        }
        self.loaded(cell).add(entity, connection)
    }

    fn pack(
        &self,
        mut entity: OwnedEntity,
        mut connection: Option<Box<Connection>>,
    ) -> CellMessage {
        match (&mut entity, &mut connection) {
            (OwnedEntity::Player(player), Some(connection)) => {
                connection.viewer.prepare_for_transit(&self.game().shard, player)
            }
            (OwnedEntity::Player(_), None) => unreachable!("a player has a connection"),
            (OwnedEntity::Other(entity), _) => entity.shown.lose_track(),
        }
        let came_from = (entity.location().world != self.world.id).then(|| self.world.name.clone());
        CellMessage::Arrive(Box::new(Traveller { entity, connection, came_from }))
    }

    fn remove(&mut self, home: CellPos, entity: OwnedEntity) {
        let game = self.game();
        match entity {
            // The whole state goes where the next login will find it, even if a save that is not yet
            // on disk has just captured it.
            OwnedEntity::Player(player) => self.context.depart(|heap| {
                records::save_player(heap, player.handle.uuid, &player.handle.name, &player.state)
            }),
            OwnedEntity::Other(entity) => {
                self.loaded(home).records.note_death(&entity);
                // This comes first: whoever writes a score later then finds the mob dead, and undoes it.
                if let Some(inbox) = &entity.inbox {
                    inbox.retire();
                }
                game.shard.scoreboard.forget(&entity.uuid.to_string());
                // A task can wait for an entity that no plugin has seen since it loaded.
                if entity.is_listed() || !entity.state.is_loose() {
                    game.plugins.retire_tasks(Home::Mob(entity.uuid));
                }
            }
        }
    }
}

impl Cells for RegionStep<'_, '_> {
    #[inline]
    fn cell(&self, pos: CellPos) -> Result<&Cell, AccessError> {
        Ok(&self.context.read_cell(pos)?.state.loaded.cell)
    }

    #[inline]
    fn cell_mut(&mut self, pos: CellPos) -> Result<&mut Cell, AccessError> {
        Ok(&mut self.context.cell(pos)?.state.wake().cell)
    }

    fn positions(&self) -> Vec<CellPos> {
        self.context.read_cells().iter().map(|cell| cell.pos()).collect()
    }

    fn now(&self) -> Duration {
        self.context.engine().now()
    }
}
