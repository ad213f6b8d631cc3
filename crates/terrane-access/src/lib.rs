//! Who may join, and what they may do: operators, the whitelist, bans and permissions.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! Each list is a JSON file in the shard's folder and no part of the save, so going back to an
//! earlier save lifts no ban. Any thread reads the snapshot of them all.

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod absence;
mod account;
mod backlog;
mod control;
mod file;
mod list_files;
mod lists;
mod loss;
mod moving;
mod names;
mod permissions;
mod roster;
mod settings;
mod snapshot;

pub use self::absence::Absence;
pub use self::account::{Account, Lookup};
pub use self::backlog::Change;
pub use self::control::{AccessControl, ListEditor};
pub use self::file::{AccessError, JsonFile};
pub use self::lists::{AddressBan, Ban, Entry, Guest, List, Operator, PlayerBan};
pub use self::loss::{ListsError, LostList, check_for_loss, has_guests};
pub use self::moving::Moves;
pub use self::permissions::{Grants, Permissions, is_valid_group, is_valid_node};
pub use self::roster::{Auth, KnownPlayer, Roster, review_logins};
pub use self::settings::{AccessSettings, RememberWhitelist};
pub use self::snapshot::{Access, NODE_LEVEL, Rights};

use std::net::IpAddr;

use crate::names::Names;

/// The files that a backup copies.
pub const FILE_NAMES: [&str; 6] = [
    List::<Operator>::FILE_NAME,
    List::<Guest>::FILE_NAME,
    List::<PlayerBan>::FILE_NAME,
    List::<AddressBan>::FILE_NAME,
    Permissions::FILE_NAME,
    Names::FILE_NAME,
];

/// What limits count by: whoever has one IPv6 address has its whole /64.
pub fn household(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => std::net::Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
