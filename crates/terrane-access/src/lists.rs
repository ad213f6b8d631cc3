//! The game's own four lists, in its own format.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};

use chrono::{DateTime, Local, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrane_data::{Text, Uuid};

use crate::account::Account;
use crate::file::JsonFile;
use crate::snapshot::HIGHEST_LEVEL;

pub(crate) const DATE_FORMAT: &str = "%Y-%m-%d %H:%M:%S %z";
/// A longer reason, from an edited file, is cut short for the client.
const MAX_REASON_CHARS: usize = 1024;

/// Fields that other tools have added. They are kept as they were found.
type Rest = serde_json::Map<String, serde_json::Value>;

/// The entries of one file.
#[derive(Clone)]
pub struct List<E: Entry>(BTreeMap<E::Key, E>);

pub trait Entry: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    const FILE_NAME: &str;
    type Key: Clone + Ord + Send + Sync;

    fn key(&self) -> Self::Key;

    fn end(&self) -> DateTime<Utc> {
        DateTime::<Utc>::MAX_UTC
    }

    /// An end that is no date, and so counts as never.
    fn unclear_end(&self) -> Option<&str> {
        None
    }

    fn holds(&self) -> bool {
        Utc::now() < self.end()
    }
}

/// An entry of `ops.json`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Operator {
    /// Who it is.
    #[serde(flatten)]
    pub account: Account,
    pub(crate) level: u8,
    #[serde(default)]
    pub bypasses_player_limit: bool,
    #[serde(flatten)]
    rest: Rest,
}

/// An entry of `whitelist.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Guest {
    /// Who it is.
    #[serde(flatten)]
    pub account: Account,
    #[serde(flatten)]
    rest: Rest,
}

/// An entry of `banned-players.json`.
#[derive(Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PlayerBan {
    #[serde(flatten)]
    pub account: Account,
    #[serde(flatten)]
    pub ban: Ban,
}

/// An entry of `banned-ips.json`.
#[derive(Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct AddressBan {
    pub ip: IpAddr,
    #[serde(flatten)]
    pub ban: Ban,
}

/// Who made a ban, why, and until when.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ban {
    created: Option<String>,
    source: Option<String>,
    /// Anything but a date means never.
    expires: Option<String>,
    reason: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

impl<E: Entry> List<E> {
    /// The entry for `key`, unless it has expired.
    pub fn get(&self, key: &E::Key) -> Option<&E> {
        self.0.get(key).filter(|entry| entry.holds())
    }

    /// Those that have not expired.
    pub fn iter(&self) -> impl Iterator<Item = &E> {
        self.0.values().filter(|entry| entry.holds())
    }

    /// Whether it has no entry that holds.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Adds an entry unless its key has one, and says whether it did.
    pub fn add(&mut self, entry: E) -> bool {
        let is_new = self.get(&entry.key()).is_none();
        if is_new {
            self.0.insert(entry.key(), entry);
        }
        is_new
    }

    /// Says whether there was an entry.
    pub fn remove(&mut self, key: &E::Key) -> bool {
        self.0.remove(key).is_some_and(|entry| entry.holds())
    }
}

impl From<Account> for Operator {
    fn from(account: Account) -> Self {
        Self { account, level: HIGHEST_LEVEL, bypasses_player_limit: false, rest: Rest::new() }
    }
}

impl From<Account> for Guest {
    fn from(account: Account) -> Self {
        Self { account, rest: Rest::new() }
    }
}

impl List<AddressBan> {
    /// An entry for this address or, since its owner can change it at will, for its IPv6 /64.
    pub(crate) fn covering(&self, address: IpAddr) -> Option<&AddressBan> {
        let IpAddr::V6(address) = address.to_canonical() else {
            return self.get(&address.to_canonical());
        };
        let [first, last] = [0, u64::MAX].map(|host| {
            IpAddr::V6(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64 | u128::from(host)))
        });
        self.0.range(first..=last).map(|(_, entry)| entry).find(|entry| entry.holds())
    }
}

impl Ban {
    /// A ban from now on, for good.
    pub fn new(source: String, reason: Option<String>) -> Self {
        let created = Some(Local::now().format(DATE_FORMAT).to_string());
        let expires = Some("forever".into());
        let ban = Self { created, source: Some(source), expires, reason, rest: Rest::new() };
        Self { reason: Some(ban.reason()), ..ban }
    }

    /// Who made it.
    pub fn source(&self) -> &str {
        self.source.as_deref().unwrap_or("(Unknown)")
    }

    /// Why.
    pub fn reason(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or("Banned by an operator.");
        reason.chars().take(MAX_REASON_CHARS).collect()
    }

    /// What a client is told. `key` starts the keys of its two parts.
    pub(crate) fn refusal(&self, key: &str) -> Text {
        let text = Text::translate(format!("{key}.reason"), [self.reason().into()]);
        let end = self.end().map(|end| end.format("%Y-%m-%d %H:%M UTC").to_string());
        let end = end.map(|end| Text::translate(format!("{key}.expiration"), [end.into()]));
        end.into_iter().fold(text, Text::append)
    }

    fn unclear_end(&self) -> Option<&str> {
        let end = self.expires.as_deref().filter(|_| self.end().is_none())?;
        (!end.is_empty() && !end.eq_ignore_ascii_case("forever")).then_some(end)
    }

    fn end(&self) -> Option<DateTime<Utc>> {
        Some(DateTime::parse_from_str(self.expires.as_ref()?, DATE_FORMAT).ok()?.into())
    }
}

impl Entry for Operator {
    const FILE_NAME: &str = "ops.json";
    type Key = Uuid;

    fn key(&self) -> Uuid {
        self.account.uuid
    }
}

impl Entry for Guest {
    const FILE_NAME: &str = "whitelist.json";
    type Key = Uuid;

    fn key(&self) -> Uuid {
        self.account.uuid
    }
}

impl Entry for PlayerBan {
    const FILE_NAME: &str = "banned-players.json";
    type Key = Uuid;

    fn key(&self) -> Uuid {
        self.account.uuid
    }

    fn end(&self) -> DateTime<Utc> {
        self.ban.end().unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    fn unclear_end(&self) -> Option<&str> {
        self.ban.unclear_end()
    }
}

impl Entry for AddressBan {
    const FILE_NAME: &str = "banned-ips.json";
    type Key = IpAddr;

    fn key(&self) -> IpAddr {
        self.ip.to_canonical()
    }

    fn end(&self) -> DateTime<Utc> {
        self.ban.end().unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    fn unclear_end(&self) -> Option<&str> {
        self.ban.unclear_end()
    }
}

impl<E: Entry> JsonFile for List<E> {
    const FILE_NAME: &str = E::FILE_NAME;

    fn check(&self) -> Result<(), String> {
        if let Some(end) = self.0.values().find_map(E::unclear_end) {
            tracing::warn!(
                "A ban in {} expires {end:.40?}, which counts as never; write a date as in \
                 \"2027-01-31 18:00:00 +0000\"",
                E::FILE_NAME
            );
        }
        Ok(())
    }
}

impl<E: Entry> Default for List<E> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<E: Entry> Serialize for List<E> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.values())
    }
}

impl<'de, E: Entry> Deserialize<'de> for List<E> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut entries = Vec::<E>::deserialize(from)?;
        // Of two for one key, the one that lasts longer stays.
        entries.sort_by_cached_key(E::end);
        Ok(Self(entries.into_iter().map(|entry| (entry.key(), entry)).collect()))
    }
}
