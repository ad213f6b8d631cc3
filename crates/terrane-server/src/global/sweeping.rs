//! Deleting the records that no world reads any more, so that their disk space comes back.

use std::sync::Arc;

use terrane_plugins::Home;
use terrane_records as records;
use terrane_records::{DueSweep, Garbage};
use terrane_regions::Urgency;

use super::context::Global;

const INTERVAL_BEATS: u64 = 20;
/// A sweep that has failed is tried again after this long.
const RETRY_BEATS: u64 = 5 * 60 * 20;
/// How many records or entities one step of the global tick deals with.
const BATCH: usize = 1024;

impl Global {
    pub(super) async fn keep_sweeping(self) {
        let game = self.game();
        loop {
            self.sleep(INTERVAL_BEATS).await;
            if !game.storages.has_work() {
                continue;
            }
            let mut has_failed = false;
            for due in game.storages.due_sweeps(game.saves.durable_epoch(), game.epoch()) {
                if let Err(error) = self.sweep(Arc::new(due)).await {
                    tracing::error!(
                        "The records that a removed world has left stay on disk for now: {error}"
                    );
                    has_failed = true;
                }
            }
            if has_failed {
                self.sleep(RETRY_BEATS).await;
            }
        }
    }

    async fn sweep(&self, due: Arc<DueSweep>) -> Result<(), records::LoadError> {
        let game = self.game();
        let searched = due.clone();
        let Some(garbage) = self
            .in_background(Urgency::Idle, move |game| records::find_garbage(&game.store, &searched))
            .await
        else {
            return Ok(());
        };
        let Garbage { deletions, lost_entities } = garbage?;
        // These come first, since only the records say who they are.
        for lost in lost_entities.chunks(BATCH) {
            for (uuid, locator) in lost {
                game.shard.scoreboard.forget(&uuid.to_string());
                game.plugins.retire_tasks(Home::Mob(*uuid));
                if let Some(locator) = locator {
                    game.store.depart(game.epoch(), |heap| locator.apply(heap, &game.behaviours));
                }
            }
            self.breathe().await;
        }
        game.storages.note_entities_forgotten(&due);
        for batch in deletions.chunks(BATCH) {
            game.store.depart(game.epoch(), |heap| {
                for deletion in batch {
                    deletion.apply(heap, &game.behaviours);
                }
            });
            self.breathe().await;
        }
        game.storages.finish_sweep(&due);
        Ok(())
    }
}
