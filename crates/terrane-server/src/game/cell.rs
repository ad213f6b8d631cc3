//! A loaded cell, with what each layer keeps about it.

use std::sync::Arc;

use terrane_plugins::{Home, Task};
use terrane_records::CellRecords;
use terrane_regions::TaskTable;
use terrane_view::CellView;
use terrane_world::{Cell, EntityPlace, OwnedEntity, WorldName};

use super::connection::Connection;
use super::entity_messages::EntityMessage;

pub(crate) struct LoadedCell {
    pub(crate) cell: Cell,
    pub(super) view: CellView,
    pub(super) records: CellRecords,
    /// The connection of each of the cell's players, in their order. A step that has a player in hand
    /// has the connection too.
    pub(super) connections: Vec<Option<Box<Connection>>>,
    pub(super) all_tasks: Arc<TaskTable<Task>>,
}

/// An entity that is between cells.
pub(crate) struct Traveller {
    pub(crate) entity: OwnedEntity,
    /// Only a player has one.
    pub(crate) connection: Option<Box<Connection>>,
    /// The world that it has left, if it is going to another.
    pub(crate) came_from: Option<WorldName>,
}

impl LoadedCell {
    pub(super) fn add(
        &mut self,
        entity: OwnedEntity,
        connection: Option<Box<Connection>>,
    ) -> EntityPlace {
        let (is_player, key) = match entity {
            OwnedEntity::Player(player) => {
                self.connections.push(connection);
                (true, self.cell.add_player(player))
            }
            OwnedEntity::Other(mut entity) => {
                // A save may hold it as a traveller, and must now hold it as part of this cell.
                entity.state.mark_unsaved();
                (false, self.cell.add_entity(entity))
            }
        };
        EntityPlace { cell: self.cell.pos, is_player, key }
    }

    /// The place of a player's connection, or `None` for any other entity.
    #[inline]
    pub(super) fn connection(
        &mut self,
        place: EntityPlace,
    ) -> Option<&mut Option<Box<Connection>>> {
        if !place.is_player {
            return None;
        }
        Some(&mut self.connections[self.cell.players.index_of(place.key)?])
    }

    /// Gives up the place of an entity that a step has in hand.
    pub(super) fn release(&mut self, place: EntityPlace, entity: &mut OwnedEntity) {
        self.send_tasks_along(entity);
        match entity {
            OwnedEntity::Player(player) => {
                self.connections
                    .swap_remove(self.cell.players.index_of(place.key).expect("it is lent out"));
                self.cell.release_player(place.key, player);
            }
            OwnedEntity::Other(entity) => {
                self.records.note_leaving(entity);
                self.cell.release_entity(place.key, entity);
            }
        }
    }

    /// Whether a tick has nothing to do here but to move creatures.
    pub(super) fn can_rest(&self) -> bool {
        let cell = &self.cell;
        cell.players.is_empty()
            && cell.custom_entities().next().is_none()
            && cell.loose_things() == 0
            && !cell.has_block_work()
            && cell.terrain.history.is_empty()
            && self.view.is_idle(cell)
    }

    /// The entities that take a step of their own in each tick.
    pub(super) fn actors(&self) -> impl Iterator<Item = EntityPlace> {
        let cell = self.cell.pos;
        let custom =
            self.cell.custom_entities().map(move |key| EntityPlace { cell, is_player: false, key });
        let players = self.cell.players.iter().rev().map(move |(key, _)| EntityPlace {
            cell,
            is_player: true,
            key,
        });
        custom.chain(players)
    }

    /// An entity whose tasks this cell has also has an inbox.
    fn send_tasks_along(&self, entity: &OwnedEntity) {
        let Some(inbox) = entity.inbox() else { return };
        let home = match entity {
            OwnedEntity::Player(player) => Home::Player(player.handle.uuid),
            OwnedEntity::Other(other) => Home::Mob(other.uuid),
        };
        if let Some(tasks) = self.all_tasks.take(home) {
            let _ = inbox.take_along(Box::new(EntityMessage::TakeTasks(tasks)));
        }
    }
}
