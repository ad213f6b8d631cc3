//! Who rides on whom. A client is told of a ride only once it has both entities.

use rustc_hash::FxHashMap;
use terrane_data::{EntityId, Uuid};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::Passengers;
use terrane_regions::CellPos;
use terrane_world::Cell;

use super::subscription::Subscription;

/// The rides in one cell. A rider is above its vehicle, and so in the same cell.
#[derive(Default)]
pub(crate) struct Rides {
    /// Each vehicle with one of its riders, in the order of their ids.
    pairs: Vec<(Listed, Listed)>,
    /// Whether the last beat had other rides.
    pub(crate) have_changed: bool,
}

/// An entity, and where its cell's feed has it.
#[derive(Clone, Copy)]
struct Listed {
    id: EntityId,
    is_player: bool,
    slot: usize,
}

/// The riders of each vehicle, as one client has them.
#[derive(Default)]
pub(crate) struct ToldRides {
    riders: FxHashMap<EntityId, Vec<EntityId>>,
    /// Whether they may be out of date for a reason other than a change of rides.
    pub(crate) are_stale: bool,
}

impl Rides {
    /// `links` has the UUIDs of each vehicle and its rider. Call after the cell's entities have been listed.
    pub(crate) fn update(&mut self, cell: &Cell, links: &[(Uuid, Uuid)]) {
        let listed = links.iter().filter_map(|&(vehicle, rider)| {
            Some((Listed::of(cell, vehicle)?, Listed::of(cell, rider)?))
        });
        let mut pairs = Vec::from_iter(listed);
        let ids = |(vehicle, rider): &(Listed, Listed)| (vehicle.id, rider.id);
        pairs.sort_by_key(ids);
        self.have_changed = !pairs.iter().map(ids).eq(self.pairs.iter().map(ids));
        self.pairs = pairs;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}

impl Listed {
    fn of(cell: &Cell, uuid: Uuid) -> Option<Self> {
        let place = cell.find(uuid)?;
        let (id, slot) = if place.is_player {
            cell.players.get(place.key).map(|it| (it.handle.id, it.shown.slot))?
        } else {
            cell.entities.get(place.key).map(|it| (it.id, it.shown.slot))?
        };
        Some(Self { id, is_player: place.is_player, slot: slot?.1 as usize })
    }
}

impl ToldRides {
    /// Call for the entities that the client has been made to forget.
    pub(crate) fn forget(&mut self, gone: &[EntityId]) {
        if !gone.is_empty() && !self.riders.is_empty() {
            let mut gone = gone.to_vec();
            gone.sort_unstable();
            let is_gone = |id: &EntityId| gone.binary_search(id).is_ok();
            self.riders.retain(|vehicle, _| !is_gone(vehicle));
            self.riders.values_mut().for_each(|riders| riders.retain(|rider| !is_gone(rider)));
        }
    }

    /// Takes the client's own player off its vehicle.
    pub(crate) fn unseat(&mut self, me: EntityId, framing: Framing, out: &mut Vec<u8>) {
        for (&vehicle, riders) in self.riders.iter_mut().filter(|(_, riders)| riders.contains(&me))
        {
            riders.retain(|&rider| rider != me);
            framing.write(out, &Passengers { vehicle, riders });
        }
        self.are_stale = true;
    }

    /// Call after the beat's entities have been spawned.
    pub(crate) fn update<'r>(
        &mut self,
        me: EntityId,
        cells: impl Iterator<Item = (CellPos, &'r Rides)> + Clone,
        subscriptions: &[Subscription],
        framing: Framing,
        out: &mut Vec<u8>,
    ) {
        if !std::mem::take(&mut self.are_stale)
            && !cells.clone().any(|(_, rides)| rides.have_changed)
        {
            return;
        }
        let mut before = std::mem::take(&mut self.riders);
        for (cell, rides) in cells.filter(|(_, rides)| !rides.is_empty()) {
            let lists = [false, true]
                .map(|are_players| subscriptions.iter().find(|it| it.key == (cell, are_players)));
            let has = |it: &Listed| {
                let is_in = |list: &Subscription| {
                    list.ids.get(it.slot) == Some(&it.id) && list.has(it.slot)
                };
                it.id == me || lists[usize::from(it.is_player)].is_some_and(is_in)
            };
            for ride in rides.pairs.chunk_by(|a, b| a.0.id == b.0.id).filter(|ride| has(&ride[0].0))
            {
                let vehicle = ride[0].0.id;
                let riders = Vec::from_iter(ride.iter().filter(|it| has(&it.1)).map(|it| it.1.id));
                if before.remove(&vehicle).unwrap_or_default() != riders {
                    framing.write(out, &Passengers { vehicle, riders: &riders });
                }
                self.riders.insert(vehicle, riders);
            }
        }
        for (vehicle, _) in before.into_iter().filter(|(_, riders)| !riders.is_empty()) {
            framing.write(out, &Passengers { vehicle, riders: &[] });
        }
    }
}
