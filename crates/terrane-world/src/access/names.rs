//! From a name to the player who has it.
//!
//! Offline, a player's id is a hash of the name. Otherwise it is the account service's. The
//! names of those who have joined are kept in `usercache.json`, so that they match in any case.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::{DateTime, Days, Local, Utc};
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use terrane_data::{Uuid, offline_uuid};

use super::file::Stored;
use super::lists::DATE_FORMAT;
use crate::{Game, Global, WorldSettings};

/// Past this many names, the tenth that has been away longest is forgotten.
const MAX_NAMES: usize = 100_000;
/// A name that is given up can be taken by another account after 37 days.
const TRUSTED_FOR: Days = Days::new(30);
const MAX_SHOWN_SPELLINGS: usize = 10;
const WRITE_INTERVAL_BEATS: u64 = 30 * 20;

/// A player, who need not be online.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Account {
    pub uuid: Uuid,
    #[serde(default)]
    pub name: String,
}

/// Asks the account service who has a name. The future must not block.
pub type Lookup =
    Arc<dyn Fn(&str) -> BoxFuture<'static, Result<Option<Account>, String>> + Send + Sync>;

/// By name in lower case, and then as it is spelt: offline, `Alex` and `alex` are two players.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Visit>", into = "Vec<Visit>")]
pub(crate) struct Names(imbl::OrdMap<(String, String), Visit>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visit {
    #[serde(flatten)]
    account: Account,
    expires_on: String,
}

impl Game {
    /// The id of the player who has this name, or last had it here.
    pub fn player_id(&self, name: &str) -> Option<Uuid> {
        if self.settings.accounts.is_none() {
            let spelling = self.offline_spelling(name, []).unwrap_or_else(|_| name.to_owned());
            return Some(offline_uuid(&spelling));
        }
        let online = self.player(name).map(|player| player.uuid);
        online.or_else(|| Some(self.names.read().alike(name).next()?.account.uuid))
    }

    /// Who has this name. It fails, with a sentence for the sender, if the name could mean several
    /// players, or if the account service is needed and does not answer.
    pub async fn account(&self, name: &str) -> Result<Option<Account>, String> {
        let Some(look_up) = &self.settings.accounts else {
            let access = self.access();
            let name = self.offline_spelling(name, access.accounts().map(|it| it.name))?;
            return Ok(Some(Account { uuid: offline_uuid(&name), name }));
        };
        if let Some(player) = self.player(name) {
            return Ok(Some(player.account()));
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
    pub(crate) fn write_names(&self) {
        let mut written = self.clerk.written_names.lock();
        let names = self.names.share();
        if !Arc::ptr_eq(&names, &written) {
            match names.write(&self.settings.folder) {
                Ok(()) => *written = names,
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }
}

impl Global {
    pub(crate) fn note_name(&self, account: Account) {
        let is_offline = self.game().settings.accounts.is_none();
        self.game().names.write(self.token(), |names| {
            if !is_offline {
                names.forget_alike(&account.name);
            }
            names.note(account);
        });
    }

    pub(crate) async fn keep_names_written(self) {
        loop {
            self.sleep(WRITE_INTERVAL_BEATS).await;
            // An archiver is at work, and would see the draft come and go.
            if self.game().saves.status().off_since.is_some() {
                continue;
            }
            let engine = self.engine().clone();
            let _ = self.game().background.run(move || engine.simulation().write_names()).await;
        }
    }
}

impl Names {
    /// It is only a cache, so a damaged file does not stop the server.
    pub(crate) fn load(settings: &WorldSettings) -> Self {
        Self::read(&settings.folder)
            .inspect_err(|error| tracing::warn!("{error}"))
            .unwrap_or_default()
    }

    /// Those whose names differ from `name` in case at most.
    fn alike(&self, name: &str) -> impl Iterator<Item = &Visit> {
        let lower = name.to_ascii_lowercase();
        let from = self.0.range((lower.clone(), String::new())..);
        from.take_while(move |((name, _), _)| *name == lower).map(|(_, visit)| visit)
    }

    /// Whether it has this very spelling.
    pub(super) fn has(&self, name: &str) -> bool {
        self.alike(name).any(|visit| visit.account.name == name)
    }

    /// Says whether there were any.
    pub(super) fn forget_ids(&mut self, is_outdated: impl Fn(Uuid) -> bool) -> bool {
        let outdated = self.0.values().filter(|visit| is_outdated(visit.account.uuid));
        let keys = Vec::from_iter(outdated.map(Visit::key));
        for key in &keys {
            self.0.remove(key);
        }
        !keys.is_empty()
    }

    fn forget_alike(&mut self, name: &str) {
        for key in Vec::from_iter(self.alike(name).map(Visit::key)) {
            self.0.remove(&key);
        }
    }

    pub(super) fn note(&mut self, account: Account) {
        let expires_on =
            (Utc::now() + TRUSTED_FOR).with_timezone(&Local).format(DATE_FORMAT).to_string();
        let visit = Visit { account, expires_on };
        self.0.insert(visit.key(), visit);
        if self.0.len() > MAX_NAMES {
            // The dates' text sorts as they do, to within a time zone.
            let mut ages = Vec::from_iter(self.0.iter().map(|(name, it)| (&it.expires_on, name)));
            let (oldest, ..) = ages.select_nth_unstable(MAX_NAMES / 10);
            let oldest = Vec::from_iter(oldest.iter().map(|&(_, name)| name.clone()));
            oldest.iter().for_each(|name| _ = self.0.remove(name));
        }
    }
}

impl Visit {
    fn key(&self) -> (String, String) {
        (self.account.name.to_ascii_lowercase(), self.account.name.clone())
    }

    /// An id that is not random came from a proxy, and the account service knows no better one.
    fn is_trusted(&self) -> bool {
        let expiry = DateTime::parse_from_str(&self.expires_on, DATE_FORMAT);
        self.account.uuid.get_version_num() != 4 || expiry.is_ok_and(|it| Utc::now() < it)
    }
}

impl Stored for Names {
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
