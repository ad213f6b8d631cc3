//! The tasks that run on a player who is offline.

use terrane_data::Uuid;
use terrane_plugins::{Run, Task};
use terrane_records::OfflinePlayer;
use terrane_regions::{Hold, Urgency};
use terrane_world::Tracked;

use super::context::Global;

impl Global {
    /// A login waits meanwhile. If one has begun already, the tasks are due again in the next tick.
    pub(super) async fn run_offline(self, uuid: Uuid, tasks: Hold<Task>) {
        let _slot = self.0.dispatcher.loads.take().await;
        let Some(_absence) = self.keep_offline(uuid) else { return };
        let load =
            self.in_background(Urgency::Idle, move |game| OfflinePlayer::load(&game.store, uuid));
        let Some(loaded) = load.await else { return };
        let mut loaded = loaded.map(|it| it.map(|(player, data)| (player, Tracked::saved(data))));

        let (game, plugins) = (self.game(), self.plugins());
        while let Some(claim) = plugins.claim_if(&tasks, plugins.tasks.tick(), Task::loads_offline)
        {
            match &mut loaded {
                Ok(Some((player, data))) => {
                    plugins.perform_offline(claim, &self, data);
                    if let Some(data) = data.take_change() {
                        game.store.depart(game.epoch(), |heap| player.save(heap, data));
                    }
                }
                Ok(None) => {
                    plugins.conclude(claim, Run::Unreachable("that player has never joined".into()))
                }
                Err(error) => plugins.conclude(claim, Run::Unreachable(error.to_string())),
            }
            self.breathe().await;
        }
    }
}
