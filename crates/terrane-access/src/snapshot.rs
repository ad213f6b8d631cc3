//! All the lists at one moment, and what they allow.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use terrane_data::{Text, Uuid};

use crate::account::Account;
use crate::file::{AccessError, JsonFile};
use crate::lists::{AddressBan, Guest, List, Operator, PlayerBan};
use crate::permissions::Permissions;

/// The level of the console, and of an operator made by command.
pub(crate) const HIGHEST_LEVEL: u8 = 4;
/// The level from which a player has every node that is not denied.
pub const NODE_LEVEL: u8 = 2;

/// Every list, at one moment.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Access {
    pub operators: Arc<List<Operator>>,
    pub whitelist: Arc<List<Guest>>,
    pub whitelist_is_on: bool,
    pub player_bans: Arc<List<PlayerBan>>,
    pub address_bans: Arc<List<AddressBan>>,
    pub permissions: Arc<Permissions>,
}

/// What one sender of commands may do.
#[derive(Clone)]
pub struct Rights {
    /// From 0 to 4.
    pub level: u8,
    /// `None` for a console.
    player: Option<(Uuid, Arc<Permissions>)>,
}

impl Access {
    /// Whether a player may do other things than `before` allowed.
    pub fn changes_rights_of(&self, player: Uuid, before: &Self) -> bool {
        let (old, new) = (&before.permissions, &self.permissions);
        let differ =
            || old.groups != new.groups || old.players.get(&player) != new.players.get(&player);
        self.level(player) != before.level(player) || (!Arc::ptr_eq(old, new) && differ())
    }

    pub(crate) fn load(folder: &Path, whitelist_is_on: bool) -> Result<Self, AccessError> {
        Ok(Self {
            operators: Arc::new(JsonFile::read(folder)?),
            whitelist: Arc::new(JsonFile::read(folder)?),
            whitelist_is_on,
            player_bans: Arc::new(JsonFile::read(folder)?),
            address_bans: Arc::new(JsonFile::read(folder)?),
            permissions: Arc::new(JsonFile::read(folder)?),
        })
    }

    /// Why nobody at this address may join, if that is so.
    pub fn address_refusal(&self, address: IpAddr) -> Option<Text> {
        let entry = self.address_bans.covering(address)?;
        Some(entry.ban.refusal("multiplayer.disconnect.banned_ip"))
    }

    /// Whether the whitelist is on, and keeps this player out.
    pub(crate) fn is_uninvited(&self, player: Uuid) -> bool {
        self.whitelist_is_on
            && self.operators.get(&player).is_none()
            && self.whitelist.get(&player).is_none()
    }

    /// Everybody whom a list names, some of them more than once.
    pub(crate) fn accounts(&self) -> impl Iterator<Item = Account> {
        let operators = self.operators.iter().map(|it| it.account.clone());
        let guests = self.whitelist.iter().map(|it| it.account.clone());
        let banned = self.player_bans.iter().map(|it| it.account.clone());
        let permitted = self.permissions.players.iter();
        let permitted = permitted.map(|(&uuid, it)| Account { uuid, name: it.name.clone() });
        operators.chain(guests).chain(banned).chain(permitted)
    }

    pub(crate) fn player_refusal(&self, player: Uuid) -> Option<Text> {
        Some(self.player_bans.get(&player)?.ban.refusal("multiplayer.disconnect.banned"))
    }

    pub(crate) fn level(&self, player: Uuid) -> u8 {
        self.operators.get(&player).map_or(0, |entry| entry.level.min(HIGHEST_LEVEL))
    }

    pub(crate) fn rights(&self, player: Uuid) -> Rights {
        Rights { level: self.level(player), player: Some((player, self.permissions.clone())) }
    }
}

impl Rights {
    /// Everything.
    pub const CONSOLE: Self = Self { level: HIGHEST_LEVEL, player: None };

    /// Whether `node` is granted or, if nothing grants or denies it, the sender has `level`.
    pub fn allow(&self, node: &str, level: u8) -> bool {
        let verdict = self.player.as_ref().and_then(|(player, all)| all.verdict(*player, node));
        verdict.unwrap_or(self.level >= level)
    }
}
