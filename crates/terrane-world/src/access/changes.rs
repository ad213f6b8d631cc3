//! Changing the lists, and applying the change to those who are online.
//!
//! A change is made to the file as it is at that moment, so it overwrites no edit by hand.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use terrane_data::{Text, Uuid};

use super::backlog::Backlog;
use super::file::{ListFile, Stored};
use super::{Access, AccessError, Account, Names, Operator};
use crate::{Game, Global};

const RETRY_INTERVAL_BEATS: u64 = 20;

/// Keeps the whitelist's switch for the next run. It may block.
pub type RememberWhitelist = Arc<dyn Fn(bool) -> io::Result<()> + Send + Sync>;

/// What came of an edit.
#[must_use]
pub struct Change {
    /// False if the list was that way already.
    pub is_made: bool,
    /// If set, the change is only in memory, and its write is tried again every second.
    pub unsaved: Option<AccessError>,
}

/// Keeps writers of the files in order.
pub(crate) struct Clerk {
    /// Held by one task of the global tick, from reading a file to publishing it. It says whether a
    /// task is retrying the backlog.
    turn: futures::lock::Mutex<bool>,
    /// No tick thread takes this lock.
    backlog: Mutex<Backlog>,
    pub(super) written_names: Mutex<Arc<Names>>,
}

impl Clerk {
    pub(crate) fn new(names: Arc<Names>) -> Self {
        Self { turn: Default::default(), backlog: Mutex::default(), written_names: names.into() }
    }
}

impl Game {
    /// Writes the changes to the lists that could not be written before. It blocks, and is for a
    /// world that has closed.
    pub fn save_access(&self) -> Result<(), AccessError> {
        self.clerk.backlog.lock().retry(self, &mut Access::clone(&self.access()))
    }
}

impl Global {
    /// Edits one list and its file. `edit` says whether it changed anything. If the file cannot be
    /// written, `edit` is made again at each later attempt.
    pub async fn edit_access<T: Stored>(
        &self,
        list: fn(&mut Access) -> &mut Arc<T>,
        edit: impl FnOnce(&mut T) -> bool + Clone + Send + Sync + 'static,
    ) -> Change {
        let edit = Arc::new(move |access: &mut Access| edit.clone()(Arc::make_mut(list(access))));
        let file = ListFile::named(T::FILE_NAME);
        let change =
            self.work_on_files(move |backlog, game, access| backlog.edit(game, access, file, edit));
        change.await.unwrap_or(Change { is_made: false, unsaved: None })
    }

    /// Makes a player an operator or not.
    pub async fn set_operator(&self, uuid: Uuid, name: &str, is_operator: bool) -> Change {
        let operator = Operator::from(Account { uuid, name: name.to_owned() });
        let edit = move |list: &mut super::List<_>| match is_operator {
            true => list.add(operator),
            false => list.remove(&uuid),
        };
        self.edit_access(|access| &mut access.operators, edit).await
    }

    /// Turns the whitelist on or off. Those whom it keeps out leave.
    pub async fn switch_whitelist(&self, is_on: bool) -> Change {
        let change = self.work_on_files(move |backlog, game, access| {
            let is_made = access.whitelist_is_on != is_on;
            access.whitelist_is_on = is_on;
            Change { is_made, unsaved: backlog.switch(game, is_on).err() }
        });
        change.await.unwrap_or(Change { is_made: false, unsaved: None })
    }

    /// Reads every list again, and keeps the unsaved changes. If one cannot be read, none changes.
    pub async fn reload_access(&self) -> Result<(), AccessError> {
        let reloaded = self.work_on_files(|backlog, game, access| {
            let mut reloaded = access.clone();
            backlog.reload(&game.settings.folder, &mut reloaded)?;
            *access = reloaded;
            Ok(())
        });
        reloaded.await.unwrap_or(Ok(()))
    }

    /// Writes the changes to the lists that could not be written before.
    pub async fn save_access(&self) -> Result<(), AccessError> {
        self.work_on_files(Backlog::retry).await.unwrap_or(Ok(()))
    }

    /// Runs `work` on the background pool, and publishes the lists as it leaves them. `None` means
    /// that the world is halting.
    async fn work_on_files<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Backlog, &Game, &mut Access) -> R + Send + 'static,
    ) -> Option<R> {
        let mut is_retrying = self.game().clerk.turn.lock().await;
        let engine = self.engine().clone();
        let done = self.game().background.run(move || {
            let game = engine.simulation();
            let mut backlog = game.clerk.backlog.lock();
            let mut access = Access::clone(&game.access());
            let result = work(&mut backlog, game, &mut access);
            (result, access, !backlog.is_empty())
        });
        let (result, access, is_behind) = done.await.ok()?;
        self.publish_access(access);
        if is_behind && !*is_retrying {
            *is_retrying = true;
            self.retry_soon();
        }
        Some(result)
    }

    /// If the attempt fails, it starts the next.
    fn retry_soon(&self) {
        let global = self.clone();
        self.spawn(async move {
            global.sleep(RETRY_INTERVAL_BEATS).await;
            *global.game().clerk.turn.lock().await = false;
            if global.save_access().await.is_ok() {
                tracing::info!("Every change to the lists is saved now");
            }
        });
    }

    fn publish_access(&self, new: Access) {
        let (game, old) = (self.game(), self.game().access());
        game.access.write(self.token(), |access| *access = new.clone());
        let (before, after) = (&old.permissions, &new.permissions);
        let groups_changed = !Arc::ptr_eq(before, after) && before.groups != after.groups;
        for player in game.players() {
            let uuid = player.uuid;
            if new.player_bans.get(&uuid).is_some() {
                player.disconnect(Text::translate("multiplayer.disconnect.banned", []));
            } else if new.address_refusal(player.address()).is_some() {
                player.disconnect(Text::translate("multiplayer.disconnect.ip_banned", []));
            } else if let Some(reason) = game.exclusion(uuid, player.address()) {
                player.disconnect(reason);
            } else if groups_changed
                || old.level(uuid) != new.level(uuid)
                || before.players.get(&uuid) != after.players.get(&uuid)
            {
                self.send_permissions(&player);
            }
        }
    }
}
