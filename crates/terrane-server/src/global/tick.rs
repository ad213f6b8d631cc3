//! The order of the global tick, and what it saves.

use terrane_records as records;
use terrane_regions::{GlobalTick, Tick};
use terrane_store::Heap;
use terrane_world::ChunkLocation;

use super::context::{Global, GlobalJob};
use super::executor::Executor;
use crate::extension::GlobalSystem;
use crate::game::Game;
use crate::saved_shard::SavedShard;

/// How often the worlds' conditions are looked at, and how far behind they may be then. Reading them
/// costs a little for each change of weather since they were set.
const REFRESH_INTERVAL_TICKS: i64 = 24_000;
const MAX_STALE_TICKS: i64 = 240_000;

pub(crate) struct GlobalState {
    global: Global,
    executor: Executor,
    systems: Vec<Box<dyn GlobalSystem>>,
    saved: SavedShard,
}

impl GlobalState {
    pub(crate) fn new(
        global: Global,
        jobs: (flume::Sender<GlobalJob>, flume::Receiver<GlobalJob>),
        systems: Vec<Box<dyn GlobalSystem>>,
        saved: SavedShard,
        forced: &[ChunkLocation],
    ) -> Self {
        global.restore_forced(forced);
        for world in saved.dropped_worlds(global.shard()) {
            global.plugins().retire_tasks_in(world);
        }
        global.spawn(global.clone().dispatch_tasks());
        global.spawn(global.clone().serve_plugin_requests());
        global.spawn(global.clone().keep_names_written());
        global.spawn(global.clone().keep_sweeping());
        let own = global.clone();
        global.spawn(async move {
            let (_keeps_open, jobs) = jobs;
            while let Ok(job) = jobs.recv_async().await {
                job(&own);
                own.breathe().await;
            }
        });
        Self { global, executor: Executor::default(), systems, saved }
    }

    pub(crate) fn global(&self) -> &Global {
        &self.global
    }

    /// All that stands still in a frozen game, and follows the tick rate.
    fn play(&mut self) {
        let global = &self.global;
        let shard = global.shard();
        shard.advance(global.token());
        if shard.age_ticks() % REFRESH_INTERVAL_TICKS == 0 {
            for world in shard.worlds() {
                if shard.age_ticks() - world.conditions_as_set().calendar.age_ticks
                    > MAX_STALE_TICKS
                {
                    world.refresh(global.token());
                }
            }
        }
        let plugins = global.plugins();
        plugins.pass_on(plugins.tasks.advance(shard.first_world().calendar().day_ticks));
        for system in &mut self.systems {
            system.tick(global);
        }
    }

    /// All that follows the clock.
    fn beat(&mut self) {
        let global = &self.global;
        global.game().resume_held_loads();
        global.broadcast_scoreboard_changes();
        let mut outbox = global.0.outbox.borrow_mut();
        outbox.show_boss_bar_changes(global.shard());
        outbox.broadcast_pings(global.shard());
        outbox.flush_all();
        global.0.requests.take();
        global.0.spawner.tick();
    }
}

impl GlobalTick<Game> for GlobalState {
    fn tick(&mut self, tick: Tick) {
        if tick.plays {
            self.play();
        }
        if tick.is_beat {
            self.beat();
        }
        self.global.plugins().ring();
    }

    fn sprint_finished(&mut self) {
        self.global.stop_sprint();
    }

    fn step(&mut self) -> bool {
        let ran = self.executor.step(&self.global.0.spawner);
        let mut outbox = self.global.0.outbox.borrow_mut();
        outbox.show_boss_bar_changes(self.global.shard());
        // A write for each of thousands of ticks a second would fill a client's queue.
        if !self.global.is_hurried() {
            outbox.flush_urgent();
        }
        ran
    }

    fn capture(&mut self, heap: &mut Heap) {
        let game = self.global.game();
        self.saved.capture(&game.shard, heap);
        game.storages.capture(heap);
        game.plugins.capture(heap);
        self.global.0.forced.borrow_mut().capture(heap);
        for system in &mut self.systems {
            system.capture(heap);
        }
        records::scoreboard::save(&game.shard.scoreboard, self.global.token(), heap);
    }
}

impl Drop for GlobalState {
    /// Tasks hold the context that holds them.
    fn drop(&mut self) {
        self.global.0.spawner.drop_unstarted();
    }
}
