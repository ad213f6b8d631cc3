//! Everybody whom a shard knows, and who of them cannot log in under their id any more.
//!
//! An offline id is a hash of the name and an account's is random, so a change of `network.auth`
//! *strands* players: what they have stays under an id that no login gives.

use std::collections::BTreeMap;
use std::path::Path;

use terrane_data::{Uuid, offline_uuid};
use terrane_records::folder::{load_logins, save_logins};
use terrane_records::visit_players;
use terrane_store::Store;

use crate::account::Account;
use crate::file::JsonFile;
use crate::loss::{ListsError, check_lists};
use crate::names::Names;
use crate::snapshot::Access;

/// The version of a UUID that is a hash of a name.
const OFFLINE_VERSION: usize = 3;

/// Who vouches for a player's name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Auth {
    Online,
    Offline,
    Velocity,
}

/// The players in a stopped shard's save and lists.
pub struct Roster {
    pub(crate) players: BTreeMap<Uuid, KnownPlayer>,
    pub(crate) access: Access,
    pub(crate) names: Names,
}

/// What a shard has of one player.
#[derive(Default)]
pub struct KnownPlayer {
    /// It is empty if an import did not find it.
    pub name: String,
    /// Whether the save has a record of the player.
    pub has_joined: bool,
    /// Whether that holds items or experience.
    pub has_things: bool,
    /// Whether the player is an operator, or has permissions of their own.
    pub has_rights: bool,
}

impl Auth {
    /// The value of `network.auth`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Online => "online",
            Self::Offline => "offline",
            Self::Velocity => "velocity",
        }
    }

    /// Whether no login gives this id. A proxy is taken to check accounts.
    pub fn strands(self, id: Uuid) -> bool {
        (id.get_version_num() == OFFLINE_VERSION) != (self == Self::Offline)
    }
}

impl Roster {
    /// It reads every player's record.
    pub fn read(store: &Store, folder: &Path) -> Result<Self, ListsError> {
        check_lists(store, folder)?;
        let access = Access::load(folder, false)?;
        let names = Names::read(folder).unwrap_or_default();
        let mut players = BTreeMap::new();
        visit_players(store, |id, name, has_things| {
            players
                .insert(id, KnownPlayer { name, has_joined: true, has_things, has_rights: false });
        })?;
        for Account { uuid, name } in access.accounts() {
            let player: &mut KnownPlayer = players.entry(uuid).or_default();
            if player.name.is_empty() {
                player.name = name;
            }
            player.has_rights = access.operators.get(&uuid).is_some()
                || access.permissions.players.contains_key(&uuid);
        }
        Ok(Self { players, access, names })
    }

    /// The player with this id.
    pub fn get(&self, id: Uuid) -> Option<&KnownPlayer> {
        self.players.get(&id)
    }

    /// Those whom `auth` strands.
    pub fn stranded(&self, auth: Auth) -> impl Iterator<Item = (Uuid, &KnownPlayer)> {
        self.players
            .iter()
            .map(|(&id, player)| (id, player))
            .filter(move |(id, _)| auth.strands(*id))
    }

    /// Makes `usercache.json` fit `auth`, so that a command finds the id that a login would give.
    fn update_names(&mut self, folder: &Path, auth: Auth) {
        let mut is_changed = false;
        if auth == Auth::Offline {
            for (&uuid, KnownPlayer { name, .. }) in &self.players {
                if uuid == offline_uuid(name) && !self.names.has(name) {
                    self.names.note(Account { uuid, name: name.clone() });
                    is_changed = true;
                }
            }
        } else {
            is_changed = self.names.forget_ids(|id| auth.strands(id));
        }
        if is_changed && let Err(error) = self.names.write(folder) {
            tracing::warn!("{error}");
        }
    }
}

/// How many players `auth` strands. Call it before the world opens. It reads the roster only if the
/// mode has changed since the last start.
pub fn review_logins(store: &Store, folder: &Path, auth: Auth) -> Result<u64, ListsError> {
    let last = load_logins(store)?;
    if let Some((mode, stranded)) = &last
        && mode == auth.name()
    {
        return Ok(*stranded);
    }
    let was_offline = last.is_some_and(|(mode, _)| mode == Auth::Offline.name());
    let is_behind_proxy = auth == Auth::Velocity;
    let mut stranded = 0;
    if was_offline || !is_behind_proxy {
        let mut roster = Roster::read(store, folder)?;
        roster.update_names(folder, auth);
        stranded = roster.stranded(auth).count() as u64;
    }
    // A proxy that runs offline strands nobody, so behind one this is said only once.
    let remembered = if is_behind_proxy { 0 } else { stranded };
    store.capture(|heap| save_logins(heap, auth.name(), remembered));
    Ok(stranded)
}
