//! Who may join, and what they may do: operators, the whitelist, bans and permissions.
//!
//! Each list is a JSON file in the shard's folder and no part of the save, so going back to an
//! earlier save lifts no ban. Any thread reads the snapshot of them all.

mod backlog;
mod changes;
mod file;
mod lists;
mod loss;
mod moving;
mod names;
mod permissions;
mod roster;

use std::net::{IpAddr, Ipv6Addr};
use std::path::Path;
use std::sync::Arc;

use terrane_data::{Text, Uuid};

pub(crate) use self::changes::Clerk;
pub use self::changes::{Change, RememberWhitelist};
pub use self::file::AccessError;
use self::file::Stored;
pub use self::lists::{AddressBan, Ban, Guest, List, Operator, PlayerBan};
pub(crate) use self::loss::check_lists;
pub use self::loss::{Absence, LostList, check_for_loss, has_guests};
pub use self::moving::Moves;
pub(crate) use self::names::Names;
pub use self::names::{Account, Lookup};
pub use self::permissions::{Grants, Permissions, is_valid_group, is_valid_node};
pub use self::roster::{Auth, KnownPlayer, Roster, review_logins};
use crate::Game;
pub use crate::records::folder::{SETTINGS_FORMAT, predates_settings_format, save_settings_format};

/// The files that a backup copies.
pub const FILE_NAMES: [&str; 6] = [
    List::<Operator>::FILE_NAME,
    List::<Guest>::FILE_NAME,
    List::<PlayerBan>::FILE_NAME,
    List::<AddressBan>::FILE_NAME,
    Permissions::FILE_NAME,
    Names::FILE_NAME,
];
/// The level of the console, and of an operator made by command.
const HIGHEST_LEVEL: u8 = 4;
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
    pub(crate) fn load(folder: &Path, whitelist_is_on: bool) -> Result<Self, AccessError> {
        Ok(Self {
            operators: Arc::new(Stored::read(folder)?),
            whitelist: Arc::new(Stored::read(folder)?),
            whitelist_is_on,
            player_bans: Arc::new(Stored::read(folder)?),
            address_bans: Arc::new(Stored::read(folder)?),
            permissions: Arc::new(Stored::read(folder)?),
        })
    }

    /// Why nobody at this address may join, if that is so.
    pub fn address_refusal(&self, address: IpAddr) -> Option<Text> {
        let entry = self.address_bans.covering(address)?;
        Some(entry.ban.refusal("multiplayer.disconnect.banned_ip"))
    }

    /// Whether the whitelist is on, and keeps this player out.
    fn is_uninvited(&self, player: Uuid) -> bool {
        self.whitelist_is_on
            && self.operators.get(&player).is_none()
            && self.whitelist.get(&player).is_none()
    }

    /// Everybody whom a list names, some of them more than once.
    fn accounts(&self) -> impl Iterator<Item = Account> {
        let operators = self.operators.iter().map(|it| it.account.clone());
        let guests = self.whitelist.iter().map(|it| it.account.clone());
        let banned = self.player_bans.iter().map(|it| it.account.clone());
        let permitted = self.permissions.players.iter();
        let permitted = permitted.map(|(&uuid, it)| Account { uuid, name: it.name.clone() });
        operators.chain(guests).chain(banned).chain(permitted)
    }

    fn player_refusal(&self, player: Uuid) -> Option<Text> {
        Some(self.player_bans.get(&player)?.ban.refusal("multiplayer.disconnect.banned"))
    }

    fn level(&self, player: Uuid) -> u8 {
        self.operators.get(&player).map_or(0, |entry| entry.level.min(HIGHEST_LEVEL))
    }

    fn rights(&self, player: Uuid) -> Rights {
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

impl Game {
    /// The lists as they are now.
    pub fn access(&self) -> Arc<Access> {
        self.access.share()
    }

    /// A player's permission level, from 0 to 4.
    pub fn permission_level(&self, player: Uuid) -> u8 {
        self.access.read().level(player)
    }

    /// What a player may do.
    pub fn rights(&self, player: Uuid) -> Rights {
        self.access.read().rights(player)
    }

    /// Whether a player may do what a plugin's `node` names.
    pub fn has_permission(&self, player: Uuid, node: &str) -> bool {
        self.rights(player).allow(node, NODE_LEVEL)
    }

    /// Why this player may not be here, whatever the room, if there is a reason.
    pub(crate) fn exclusion(&self, player: Uuid, address: IpAddr) -> Option<Text> {
        let access = self.access();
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

    /// Why this player cannot join now, if there is a reason.
    pub fn refusal(&self, player: Uuid, address: IpAddr) -> Option<Text> {
        let has_room = self.player_count() < self.settings.max_players
            || self.player_by_id(player).is_some()
            || self.access().operators.get(&player).is_some_and(|it| it.bypasses_player_limit);
        if let Some(reason) = self.exclusion(player, address) {
            Some(reason)
        } else if !has_room {
            Some(Text::translate("multiplayer.disconnect.server_full", []))
        } else {
            self.is_behind_on_saving()
                .then(|| Text::literal("The server cannot save at the moment; try again later"))
        }
    }
}

/// What limits count by: whoever has one IPv6 address has its whole /64.
pub fn household(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
