//! From one entity's step, finding another in the same region and acting on it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use terrane_data::{CollisionBox, EntityId, Uuid, Vec3};
use terrane_regions::{Bounds, CellPos};

use super::context::Region;
use crate::cell::Cell;
use crate::entity::{EntityKey, EntityMut, EntityState, OwnedEntity};
use crate::grid::cell_of;

/// A body reaches at most this far out of the cell that it is in.
const OVERHANG: f64 = 8.0;

/// Where an entity is held. Once the entity has left its cell, this finds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityPlace {
    pub cell: CellPos,
    pub is_player: bool,
    pub key: EntityKey,
}

/// An entity that a search has found.
#[derive(Clone, Copy)]
pub struct Nearby {
    pub place: EntityPlace,
    pub id: EntityId,
    pub position: Vec3,
    pub body: CollisionBox,
}

impl Region<'_> {
    /// The players whose bodies reach into `area`, but for spectators, the dead and whoever is in hand.
    pub fn players_in(&self, area: CollisionBox) -> Vec<Nearby> {
        let mut found = Vec::new();
        for cell in self.cells_near(area) {
            for (key, player) in cell.players.near(area) {
                let body = player.body();
                if player.can_act() && body.overlaps(&area) {
                    let place = EntityPlace { cell: cell.pos, is_player: true, key };
                    found.push(Nearby {
                        place,
                        id: player.handle.id,
                        position: player.state.pose.position,
                        body,
                    });
                }
            }
        }
        found
    }

    /// The other entities whose bodies reach into `area` and that are `wanted`, but for any in hand.
    pub fn entities_in(
        &self,
        area: CollisionBox,
        wanted: impl Fn(&EntityState) -> bool,
    ) -> Vec<Nearby> {
        let mut found = Vec::new();
        for cell in self.cells_near(area) {
            for (key, entity) in cell.entities.near(area) {
                let body = entity.state.body();
                if body.overlaps(&area) && wanted(&entity.state) {
                    let place = EntityPlace { cell: cell.pos, is_player: false, key };
                    found.push(Nearby {
                        place,
                        id: entity.id,
                        position: entity.state.pose.position,
                        body,
                    });
                }
            }
        }
        found
    }

    /// The players and the creatures in `area`.
    pub fn living_in(&self, area: CollisionBox) -> Vec<Nearby> {
        let mut found = self.players_in(area);
        found.extend(self.entities_in(area, EntityState::is_living));
        found
    }

    /// Where an entity is held, if that is in the cell of `near` or one beside it.
    pub fn find_near(&self, uuid: Uuid, near: Vec3) -> Option<EntityPlace> {
        let middle = cell_of(self.world.id, near.chunk());
        let cells = std::iter::once(middle).chain(Bounds::of(middle).grown(1).cells());
        cells.filter_map(|pos| self.cell(pos).ok()).find_map(|cell| cell.find(uuid))
    }

    /// Runs `act` on another entity, which must stay in its cell. The result is `None` if the entity
    /// has left, or is in hand already.
    pub fn with_entity<R>(
        &mut self,
        place: EntityPlace,
        act: impl FnOnce(&mut Self, EntityMut<'_>) -> R,
    ) -> Option<R> {
        let mut entity = self.cell_mut(place.cell).ok()?.lend(place)?;
        // The entity goes back even if `act` runs a plugin's code, and that panics.
        let result = catch_unwind(AssertUnwindSafe(|| act(self, entity.as_mut())));
        self.cell_mut(place.cell)
            .expect("a region's cells stay for the whole turn")
            .put_back(place, entity);
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    fn cells_near(&self, area: CollisionBox) -> impl Iterator<Item = &Cell> {
        let corners = area.grown(OVERHANG, 0.0).corners();
        let [min, max] = corners.map(|corner| cell_of(self.world.id, corner.chunk()));
        Bounds { min, max }.cells().filter_map(|pos| self.cell(pos).ok())
    }
}

impl Cell {
    /// Where this cell holds an entity, even one that is in hand.
    #[inline]
    pub fn find(&self, uuid: Uuid) -> Option<EntityPlace> {
        let &(key, is_player) = self.by_uuid.get(&uuid)?;
        Some(EntityPlace { cell: self.pos, is_player, key })
    }

    /// Takes an entity out for a step, and keeps its place.
    #[inline]
    pub fn lend(&mut self, place: EntityPlace) -> Option<OwnedEntity> {
        if place.is_player {
            self.players.lend(place.key).map(OwnedEntity::Player)
        } else {
            self.entities.lend(place.key).map(OwnedEntity::Other)
        }
    }

    #[inline]
    pub fn put_back(&mut self, place: EntityPlace, entity: OwnedEntity) {
        match entity {
            OwnedEntity::Player(player) => self.players.put_back(place.key, player),
            OwnedEntity::Other(entity) => self.entities.put_back(place.key, entity),
        }
    }
}
