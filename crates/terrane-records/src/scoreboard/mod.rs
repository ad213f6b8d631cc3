//! The scoreboard on disk.
//!
//! | Record | Key, big-endian |
//! |---|---|
//! | header | empty |
//! | objective, team | id |
//! | scores | objective's id, page |
//! | members | page |

mod v1;

use terrane_scoreboard::{Contents, Id, PageKey, PageNumber, RestoreError, Scoreboard};
use terrane_store::{Heap, Record, Registry, Store};
use terrane_sync::GlobalToken;

use self::v1::{HeaderV1, MembersV1, ObjectiveV1, ScoresV1, TeamV1};

/// Why a saved scoreboard was not loaded. The board is as it was.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum LoadError {
    #[error("the scoreboard can be loaded only at start-up, before its first use")]
    AfterStartUp,

    #[error("cannot load the saved scoreboard: {0}")]
    Invalid(String),

    #[error(transparent)]
    Store(#[from] terrane_store::Error),
}

/// Adds the scoreboard's record types.
pub fn register(registry: &mut Registry) {
    registry.register::<HeaderV1>().register::<ObjectiveV1>().register::<TeamV1>();
    registry.register::<ScoresV1>().register::<MembersV1>();
}

/// Fills a new board from the newest save. Once the board has been loaded, changed, sent or frozen,
/// this is an error.
pub fn load(board: &mut Scoreboard, store: &Store) -> Result<(), LoadError> {
    let header = store.get::<HeaderV1>(&[])?.unwrap_or_default().restore()?;
    let mut contents = Contents { header, ..Contents::default() };
    for (key, saved) in store.load_all::<ObjectiveV1>()? {
        contents.objectives.push(saved.restore(id_in(&key)?)?);
    }
    for (key, saved) in store.load_all::<TeamV1>()? {
        contents.teams.push(saved.restore(id_in(&key)?)?);
    }
    for (_, page) in store.load_all::<MembersV1>()? {
        contents.members.extend(page.0);
    }
    for (key, saved) in store.load_all::<ScoresV1>()? {
        contents.scores.push((page_key_in(&key)?, saved.restore()));
    }
    Ok(board.restore_all(contents)?)
}

/// Writes what had changed by the latest [`Scoreboard::freeze`]. Scores and members are encoded at
/// the commit, off the tick.
///
/// Commit or stage before saving again: among the captures of one commit, the store lets a put beat
/// a later delete.
pub fn save(board: &Scoreboard, token: &GlobalToken, heap: &mut Heap) {
    let Some(delta) = board.take_unsaved(token, heap.wants_everything()) else { return };
    if let Some(header) = delta.header {
        heap.put(&[], &HeaderV1::of(header));
    }
    for (id, objective) in delta.objectives {
        defer_or_delete(heap, &id.0.to_be_bytes(), objective, |it| ObjectiveV1::of(it));
    }
    for (id, team) in delta.teams {
        defer_or_delete(heap, &id.0.to_be_bytes(), team, |it| TeamV1::of(it));
    }
    for (number, page) in delta.members {
        defer_or_delete(heap, &number.0.to_be_bytes(), page, MembersV1::of);
    }
    for (key, page) in delta.scores {
        defer_or_delete(heap, &score_key(key), page, ScoresV1::of);
    }
}

impl LoadError {
    fn unknown(what: &str, name: &str) -> Self {
        Self::Invalid(format!("it has the unknown {what} {name:?}"))
    }

    fn misplaced_scores(key: &[u8]) -> Self {
        Self::Invalid(format!("the scores at {key:02x?} are out of place"))
    }
}

impl From<RestoreError> for LoadError {
    fn from(error: RestoreError) -> Self {
        match error {
            RestoreError::AfterStartUp => Self::AfterStartUp,
            RestoreError::UnknownObjective(name) => Self::unknown("objective", &name),
            RestoreError::UnknownTeam(name) => Self::unknown("team", &name),
            RestoreError::MisplacedScores(key) => Self::misplaced_scores(&score_key(key)),
        }
    }
}

fn defer_or_delete<T: Send + Sync + 'static, R: Record>(
    heap: &mut Heap,
    key: &[u8],
    live: Option<T>,
    record: fn(&T) -> R,
) {
    match live {
        Some(live) => heap.defer(key, move || record(&live)),
        None => heap.delete::<R>(key),
    }
}

fn score_key((id, page): PageKey) -> [u8; 10] {
    let mut key = [0; 10];
    key[..8].copy_from_slice(&id.0.to_be_bytes());
    key[8..].copy_from_slice(&page.0.to_be_bytes());
    key
}

fn id_in(key: &[u8]) -> Result<Id, LoadError> {
    let id = key.first_chunk().map(|bytes| Id(u64::from_be_bytes(*bytes)));
    id.ok_or_else(|| LoadError::Invalid(format!("the key {key:02x?} is too short")))
}

fn page_key_in(key: &[u8]) -> Result<PageKey, LoadError> {
    let id = id_in(key)?;
    let page = key[size_of::<u64>()..].try_into().map_err(|_| LoadError::misplaced_scores(key))?;
    Ok((id, PageNumber(u16::from_be_bytes(page))))
}
