//! From a name to the player who has it.
//!
//! Offline, a player's id is a hash of the name. Otherwise it is the account service's. The
//! names of those who have joined are kept in `usercache.json`, so that they match in any case.

use chrono::{DateTime, Days, Local, Utc};
use serde::{Deserialize, Serialize};
use terrane_data::Uuid;

use crate::account::Account;
use crate::file::JsonFile;
use crate::lists::DATE_FORMAT;

/// Past this many names, the tenth that has been away longest is forgotten.
const MAX_NAMES: usize = 100_000;
/// A name that is given up can be taken by another account after 37 days.
const TRUSTED_FOR: Days = Days::new(30);

/// By name in lower case, and then as it is spelt: offline, `Alex` and `alex` are two players.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Visit>", into = "Vec<Visit>")]
pub(crate) struct Names(imbl::OrdMap<(String, String), Visit>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Visit {
    #[serde(flatten)]
    pub(crate) account: Account,
    expires_on: String,
}

impl Names {
    /// Those whose names differ from `name` in case at most.
    pub(crate) fn alike(&self, name: &str) -> impl Iterator<Item = &Visit> {
        let lower = name.to_ascii_lowercase();
        let from = self.0.range((lower.clone(), String::new())..);
        from.take_while(move |((name, _), _)| *name == lower).map(|(_, visit)| visit)
    }

    /// Whether it has this very spelling.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.alike(name).any(|visit| visit.account.name == name)
    }

    /// Says whether there were any.
    pub(crate) fn forget_ids(&mut self, is_outdated: impl Fn(Uuid) -> bool) -> bool {
        let outdated = self.0.values().filter(|visit| is_outdated(visit.account.uuid));
        let keys = Vec::from_iter(outdated.map(Visit::key));
        for key in &keys {
            self.0.remove(key);
        }
        !keys.is_empty()
    }

    pub(crate) fn forget_alike(&mut self, name: &str) {
        for key in Vec::from_iter(self.alike(name).map(Visit::key)) {
            self.0.remove(&key);
        }
    }

    pub(crate) fn note(&mut self, account: Account) {
        let expires_on =
            (Utc::now() + TRUSTED_FOR).with_timezone(&Local).format(DATE_FORMAT).to_string();
        let visit = Visit { account, expires_on };
        self.0.insert(visit.key(), visit);
        if self.0.len() > MAX_NAMES {
            // The dates' text sorts as they do, to within a time zone.
            let mut ages = Vec::from_iter(self.0.iter().map(|(name, it)| (&it.expires_on, name)));
            let (oldest, ..) = ages.select_nth_unstable(MAX_NAMES / 10);
            let oldest = Vec::from_iter(oldest.iter().map(|&(_, name)| name.clone()));
            for name in &oldest {
                self.0.remove(name);
            }
        }
    }
}

impl Visit {
    fn key(&self) -> (String, String) {
        (self.account.name.to_ascii_lowercase(), self.account.name.clone())
    }

    /// An id that is not random came from a proxy, and the account service knows no better one.
    pub(crate) fn is_trusted(&self) -> bool {
        let expiry = DateTime::parse_from_str(&self.expires_on, DATE_FORMAT);
        self.account.uuid.get_version_num() != 4 || expiry.is_ok_and(|it| Utc::now() < it)
    }
}

impl JsonFile for Names {
    const FILE_NAME: &str = "usercache.json";
}

impl From<Vec<Visit>> for Names {
    fn from(visits: Vec<Visit>) -> Self {
        Self(visits.into_iter().map(|it| (it.key(), it)).collect())
    }
}

impl From<Names> for Vec<Visit> {
    fn from(names: Names) -> Self {
        names.0.values().cloned().collect()
    }
}
