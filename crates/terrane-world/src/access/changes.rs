//! Changing the lists, and applying the change to those who are online.
//!
//! A change is made to the file as it is at that moment, so it overwrites no edit by hand.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use terrane_data::{Text, Uuid};

use super::file::Stored;
use super::{Access, AccessError, Account, Names, Operator};
use crate::Global;
use crate::records::folder::save_needed_file;

/// Keeps the whitelist's switch for the next run. It may block.
pub type RememberWhitelist = Arc<dyn Fn(bool) -> io::Result<()> + Send + Sync>;

/// What came of an edit.
#[must_use]
pub struct Change {
    /// False if the list was that way already.
    pub is_made: bool,
    /// If set, the change is only in memory.
    pub unsaved: Option<AccessError>,
}

/// Keeps writers of the files in order.
pub(crate) struct Clerk {
    /// Held by one task of the global tick, from reading a file to publishing it. It has the names
    /// of the files whose last write failed, and which are therefore behind.
    turn: futures::lock::Mutex<BTreeSet<&'static str>>,
    pub(super) written_names: parking_lot::Mutex<Arc<Names>>,
}

impl Clerk {
    pub(crate) fn new(names: Arc<Names>) -> Self {
        Self { turn: Default::default(), written_names: names.into() }
    }
}

impl Global {
    /// Edits one list and its file. `edit` says whether it changed anything.
    pub async fn edit_access<T: Stored>(
        &self,
        list: fn(&mut Access) -> &mut Arc<T>,
        edit: impl FnOnce(&mut T) -> bool + Send + 'static,
    ) -> Change {
        let game = self.game();
        let mut behind = game.clerk.turn.lock().await;
        let (folder, mut access) = (game.settings.folder.clone(), Access::clone(&game.access()));
        let (in_memory, was_behind) = (list(&mut access).clone(), behind.remove(T::FILE_NAME));
        let edited = game.background.run(move || {
            let (on_disk, unread) =
                T::read(&folder).map_or_else(|it| (None, Some(it)), |it| (Some(it), None));
            let mut value = on_disk.filter(|_| !was_behind).unwrap_or_else(|| T::clone(&in_memory));
            let is_made = edit(&mut value);
            // A file that cannot be read is somebody's work in progress, and is left alone.
            let written =
                (unread.is_none() && (is_made || was_behind)).then(|| value.write(&folder));
            let is_behind = written.as_ref().map_or(was_behind, Result::is_err);
            let unsaved = unread.filter(|_| is_made).or(written.and_then(Result::err));
            (value, is_behind, Change { is_made, unsaved })
        });
        let Ok((value, is_behind, change)) = edited.await else {
            return Change { is_made: false, unsaved: None };
        };
        if change.is_made && change.unsaved.is_none() {
            game.store.capture(|heap| save_needed_file(heap, T::FILE_NAME));
        }
        behind.extend(is_behind.then_some(T::FILE_NAME));
        *list(&mut access) = Arc::new(value);
        self.publish_access(access);
        change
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

    /// Turns the whitelist on or off. Those who are online stay.
    pub async fn switch_whitelist(&self, is_on: bool) -> Change {
        let game = self.game();
        let _turn = game.clerk.turn.lock().await;
        let is_made = game.access().whitelist_is_on != is_on;
        game.access.write(self.token(), |access| access.whitelist_is_on = is_on);
        let remember = game.settings.remember_whitelist.clone();
        let remembered = game.background.run(move || remember(is_on)).await;
        let path = game.settings.folder.join("terrane.toml");
        let cause = remembered.ok().and_then(Result::err);
        Change { is_made, unsaved: cause.map(|cause| AccessError { action: "write", path, cause }) }
    }

    /// Reads every list again. If one cannot be read, none changes.
    pub async fn reload_access(&self) -> Result<(), AccessError> {
        let game = self.game();
        let mut behind = game.clerk.turn.lock().await;
        let (folder, is_on) = (game.settings.folder.clone(), game.access().whitelist_is_on);
        if let Ok(access) = game.background.run(move || Access::load(&folder, is_on)).await {
            self.publish_access(access?);
            behind.clear();
        }
        Ok(())
    }

    fn publish_access(&self, new: Access) {
        let (game, old) = (self.game(), self.game().access());
        game.access.write(self.token(), |access| *access = new.clone());
        let (before, after) = (&old.permissions, &new.permissions);
        let groups_changed = before.groups != after.groups;
        for player in game.players() {
            let uuid = player.uuid;
            if new.player_bans.get(&uuid).is_some() {
                player.disconnect(Text::translate("multiplayer.disconnect.banned", []));
            } else if new.address_refusal(player.address()).is_some() {
                player.disconnect(Text::translate("multiplayer.disconnect.ip_banned", []));
            } else if groups_changed
                || old.level(uuid) != new.level(uuid)
                || before.players.get(&uuid) != after.players.get(&uuid)
            {
                self.send_permissions(&player);
            }
        }
    }
}
