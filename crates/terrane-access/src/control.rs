//! The lists of a running server.
//!
//! A change is made to the file as it is at that moment, so it overwrites no edit by hand. That waits
//! for the disk, so it is done off the tick, to a copy of the lists, which the global tick then publishes.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use terrane_data::{Text, Uuid, offline_uuid};
use terrane_store::Store;
use terrane_sync::{GlobalOwner, GlobalToken, Swmr};
use terrane_world::Shard;

use crate::account::Account;
use crate::backlog::{Backlog, Change, Files};
use crate::file::{AccessError, JsonFile};
use crate::list_files::ListFile;
use crate::loss::{ListsError, check_lists};
use crate::names::{Names, Visit};
use crate::settings::AccessSettings;
use crate::snapshot::{Access, NODE_LEVEL, Rights};

const MAX_SHOWN_SPELLINGS: usize = 10;

/// Any thread reads it.
pub struct AccessControl {
    settings: AccessSettings,
    lists: Swmr<Access>,
    names: Swmr<Names>,
    backlog: Mutex<Backlog>,
    /// The names as their file has them.
    written_names: Mutex<Arc<Names>>,
}

/// A copy of the lists, with the right to change their files. Make one at a time, and publish it.
pub struct ListEditor<'a> {
    files: Files<'a>,
    backlog: parking_lot::MutexGuard<'a, Backlog>,
    access: Access,
}

impl AccessControl {
    /// Reads the lists. It fails if one that the shard has had is lost.
    pub fn open(
        owner: &GlobalOwner,
        store: &Store,
        settings: AccessSettings,
    ) -> Result<Self, ListsError> {
        check_lists(store, &settings.folder)?;
        let lists = Swmr::new(owner, Access::load(&settings.folder, settings.whitelist)?);
        let names = Names::read(&settings.folder).inspect_err(|error| tracing::warn!("{error}"));
        let names = Swmr::new(owner, names.unwrap_or_default());
        Ok(Self {
            settings,
            lists,
            written_names: Mutex::new(names.share()),
            names,
            backlog: Mutex::default(),
        })
    }

    /// The lists as they are now.
    pub fn lists(&self) -> Arc<Access> {
        self.lists.share()
    }

    /// A player's permission level, from 0 to 4.
    pub fn permission_level(&self, player: Uuid) -> u8 {
        self.lists.read().level(player)
    }

    /// What a player may do.
    pub fn rights(&self, player: Uuid) -> Rights {
        self.lists.read().rights(player)
    }

    /// Whether a player may do what a plugin's `node` names.
    pub fn has_permission(&self, player: Uuid, node: &str) -> bool {
        self.rights(player).allow(node, NODE_LEVEL)
    }

    /// Why this player may not be here, whatever the room, if there is a reason.
    pub fn exclusion(&self, player: Uuid, address: IpAddr) -> Option<Text> {
        let access = self.lists();
        if let Some(ban) = access.player_refusal(player).or_else(|| access.address_refusal(address))
        {
            Some(ban)
        } else if self.settings.operators_only && access.operators.get(&player).is_none() {
            Some(Text::literal("The server is in safe mode, so only operators can join"))
        } else if access.is_uninvited(player) {
            Some(Text::translate("multiplayer.disconnect.not_whitelisted", []))
        } else {
            None
        }
    }

    /// Begins a change. Every method of the editor may wait for the disk.
    pub fn editor<'a>(&'a self, store: &'a Store) -> ListEditor<'a> {
        let backlog = self.backlog.lock();
        ListEditor {
            files: Files { settings: &self.settings, store },
            backlog,
            access: Access::clone(&self.lists()),
        }
    }

    /// Puts an editor's lists in force.
    pub fn publish(&self, token: &GlobalToken, new: Access) {
        self.lists.write(token, |access| *access = new);
    }

    /// Notes the name of a player who has joined.
    pub fn note_name(&self, token: &GlobalToken, account: Account) {
        self.names.write(token, |names| {
            if self.settings.accounts.is_some() {
                names.forget_alike(&account.name);
            }
            names.note(account);
        });
    }

    /// The id of the player who has this name, or last had it here.
    pub fn player_id(&self, shard: &Shard, name: &str) -> Option<Uuid> {
        if self.settings.accounts.is_none() {
            let spelling = self.offline_spelling(name, []).unwrap_or_else(|_| name.to_owned());
            return Some(offline_uuid(&spelling));
        }
        let online = shard.player(name).map(|player| player.uuid);
        online.or_else(|| Some(self.names.read().alike(name).next()?.account.uuid))
    }

    /// Who has this name. It fails, with a sentence for the sender, if the name could mean several
    /// players, or if the account service is needed and does not answer.
    pub async fn account(&self, shard: &Shard, name: &str) -> Result<Option<Account>, String> {
        let Some(look_up) = &self.settings.accounts else {
            let access = self.lists();
            let name = self.offline_spelling(name, access.accounts().map(|it| it.name))?;
            return Ok(Some(Account { uuid: offline_uuid(&name), name }));
        };
        if let Some(player) = shard.player(name) {
            return Ok(Some(Account::of(&player)));
        }
        let visit = self.names.read().alike(name).next().cloned();
        match visit.filter(Visit::is_trusted) {
            Some(visit) => Ok(Some(visit.account)),
            None => look_up(name)
                .await
                .map_err(|why| format!("The account service cannot look up {name}: {why}")),
        }
    }

    /// The known name that `typed` means, or else `typed` itself. An exact spelling always wins, so
    /// that nobody gets what is meant for another by joining under a name like theirs.
    fn offline_spelling(
        &self,
        typed: &str,
        listed: impl IntoIterator<Item = String>,
    ) -> Result<String, String> {
        let mut known = BTreeSet::new();
        known.extend(listed.into_iter().filter(|name| name.eq_ignore_ascii_case(typed)));
        known.extend(self.names.read().alike(typed).map(|visit| visit.account.name.clone()));
        let mut known = Vec::from_iter(known);
        if known.is_empty() || known.iter().any(|name| name == typed) {
            Ok(typed.to_owned())
        } else if known.len() == 1 {
            Ok(known.remove(0))
        } else {
            known.truncate(MAX_SHOWN_SPELLINGS);
            Err(format!("{typed} could mean {}; spell it exactly", known.join(" or ")))
        }
    }

    /// Blocks, so it is not for a tick thread.
    pub fn write_names(&self) {
        let mut written = self.written_names.lock();
        let names = self.names.share();
        if !Arc::ptr_eq(&names, &written) {
            match names.write(&self.settings.folder) {
                Ok(()) => *written = names,
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }
}

impl ListEditor<'_> {
    /// Changes one list. `edit` says whether it changed anything, and may be run again if the file
    /// cannot be written now.
    pub fn edit<T: JsonFile>(
        &mut self,
        list: fn(&mut Access) -> &mut Arc<T>,
        edit: impl FnOnce(&mut T) -> bool + Clone + Send + Sync + 'static,
    ) -> Change {
        let edit = Arc::new(move |access: &mut Access| edit.clone()(Arc::make_mut(list(access))));
        self.backlog.edit(self.files, &mut self.access, ListFile::named(T::FILE_NAME), edit)
    }

    /// Switches the whitelist on or off.
    pub fn switch_whitelist(&mut self, is_on: bool) -> Change {
        let is_made = self.access.whitelist_is_on != is_on;
        self.access.whitelist_is_on = is_on;
        Change { is_made, unsaved: self.backlog.switch(self.files, is_on).err() }
    }

    /// Reads every list again. After an error all stay as they were.
    pub fn reload(&mut self) -> Result<(), AccessError> {
        let mut reloaded = self.access.clone();
        self.backlog.reload(&self.files.settings.folder, &mut reloaded)?;
        self.access = reloaded;
        Ok(())
    }

    /// Tries again to write the changes that their files do not have yet.
    pub fn save(&mut self) -> Result<(), AccessError> {
        self.backlog.retry(self.files, &mut self.access)
    }

    /// The lists, and whether some change is still not in its file.
    pub fn finish(self) -> (Access, bool) {
        (self.access, !self.backlog.is_empty())
    }
}
