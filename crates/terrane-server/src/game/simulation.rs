//! What the engine calls.

use std::sync::atomic::Ordering;

use terrane_records as records;
use terrane_regions::{Cell, CellPos, InboxId, Load, RegionContext, Simulation, Tick, Urgency};
use terrane_store::{Heap, Store};
use terrane_sync::Epoch;
use terrane_world::OwnedEntity;

use super::cell::LoadedCell;
use super::cell_messages::Message;
use super::entity_messages::read_mail;
use super::plugin_requests::renew_quotas;
use super::region_step::RegionStep;
use super::slot::CellSlot;
use super::state::Game;
use super::tasks;
use super::tick::tick_region;
use crate::profile::Census;

impl Simulation for Game {
    type Cell = CellSlot;
    type Message = Message;
    type Census = Census;
    type Journal = Store;

    fn journal(&self) -> &Store {
        &self.store
    }

    fn load(&self, load: Load<Self>) {
        self.queue_load(load);
    }

    fn hasten_load(&self, cell: CellPos, urgency: Urgency) {
        self.requeue_load(cell, urgency);
    }

    fn weight(census: &Census) -> u32 {
        1 + census.players as u32
    }

    fn tick(&self, region: &mut RegionContext<'_, Self>, tick: Tick) -> Census {
        RegionStep::run(region, |step| {
            if tick.is_beat {
                renew_quotas(step);
            }
            tasks::around_tick(step, |step| tick_region(step, tick))
        })
    }

    fn handle(&self, region: &mut RegionContext<'_, Self>, _: CellPos, message: Message) {
        RegionStep::run(region, |step| message.0.handle(step));
    }

    fn knock(&self, region: &mut RegionContext<'_, Self>, cell: CellPos, inboxes: &[InboxId]) {
        RegionStep::run(region, |step| {
            read_mail(step, cell, inboxes);
            tasks::answer_knock(step, cell);
        });
    }

    fn capture_cell(&self, cell: &mut Cell<Self>, epoch: Epoch, heap: &mut Heap) {
        let LoadedCell { cell, records, .. } = &mut *cell.state.loaded;
        records.capture(cell, self.cell_store(), epoch, heap);
    }

    fn capture_message(&self, _: CellPos, message: &mut Message, epoch: Epoch, heap: &mut Heap) {
        match message.traveller() {
            Some(OwnedEntity::Player(player)) => records::capture_player(heap, player),
            Some(OwnedEntity::Other(entity)) => {
                records::save_traveller(heap, self.cell_store(), epoch, entity)
            }
            None => {}
        }
    }

    fn freeze(&self) {
        self.cuts.fetch_add(1, Ordering::Relaxed);
        self.shard.scoreboard.freeze();
        self.plugins.freeze(self.epoch(), self.store.wants_everything());
        self.storages.cut(self.epoch());
    }

    fn capture_frozen(&self) {
        self.store.capture(|heap| self.plugins.capture_tasks(heap));
    }
}
