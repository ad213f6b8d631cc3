//! What a server is opened with.

use std::path::PathBuf;
use std::sync::Arc;

use terrane_access::{AccessSettings, Lookup, RememberWhitelist};
use terrane_data::GameMode;
use terrane_protocol::Framing;
use terrane_regions::{Clock, SystemClock};
use terrane_terrain::GeneratorKind;
use terrane_world::Registries;

use crate::background::CrashHandler;
use crate::extension::Extensions;

/// A server's tunables.
#[derive(Clone)]
pub struct ServerSettings {
    /// Holds `save/`, and the lists of who may do what.
    pub folder: PathBuf,
    /// The terrain of a new shard's first world, and of a world that is created with no generator.
    pub generator: GeneratorKind,
    /// The seed of a new shard, or `None` for a random one.
    pub seed: Option<i64>,
    /// In chunks.
    pub view_distance: u8,
    /// A new player's mode.
    pub game_mode: GameMode,
    /// Further logins are refused.
    pub max_players: usize,
    /// Whether the whitelist starts switched on.
    pub whitelist: bool,
    /// Whether only operators may join, as when no plugin guards anything.
    pub operators_only: bool,
    /// See [`RememberWhitelist`].
    pub remember_whitelist: RememberWhitelist,
    /// `None` if logins are not checked, and a player's id comes from the name.
    pub accounts: Option<Lookup>,
    /// A player sees at most this many of the nearest entities; 0 means all.
    pub max_visible_entities: usize,
    /// How every connection frames its packets, which lets them share bytes.
    pub framing: Framing,
    /// Tick workers. A region's parallel phases use as many threads.
    pub threads: usize,
    /// Whether saves encode on several threads.
    pub parallel_saves: bool,
    /// Past this many bytes that wait to be saved, as when the disk is full, logins are refused and
    /// no cell loads, since each would add more.
    pub max_unsaved_bytes: usize,
    /// How blocks and creatures behave.
    pub registries: Arc<Registries>,
    /// Types added through the library.
    pub extensions: Extensions,
    /// Whether plugins' tasks wait for [`release_tasks`](crate::Global::release_tasks), so that those
    /// from the save do not run before their plugins have loaded.
    pub hold_tasks: bool,
    /// The hosts that plugins may send requests to, each as `HOST` or `HOST:PORT`.
    pub http_hosts: Vec<String>,
    /// Where ticks get their time from.
    pub clock: Arc<dyn Clock>,
    /// See [`CrashHandler`].
    pub on_crash: CrashHandler,
}

impl ServerSettings {
    /// A small flat shard on real time, whose crashes are logged.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            generator: GeneratorKind::Flat,
            seed: None,
            view_distance: 2,
            game_mode: GameMode::Creative,
            max_players: usize::MAX,
            whitelist: false,
            operators_only: false,
            remember_whitelist: Arc::new(|_| Ok(())),
            accounts: None,
            max_visible_entities: 0,
            framing: Framing::UNCOMPRESSED,
            threads: 2,
            parallel_saves: true,
            max_unsaved_bytes: 1 << 30,
            registries: Arc::new(terrane_rules::registries()),
            extensions: Extensions::default(),
            hold_tasks: false,
            http_hosts: Vec::new(),
            clock: Arc::new(SystemClock::default()),
            on_crash: Arc::new(|crash| {
                tracing::error!("{} crashed: {}", crash.thread, crash.message)
            }),
        }
    }

    pub(crate) fn for_access(&self) -> AccessSettings {
        AccessSettings {
            folder: self.folder.clone(),
            whitelist: self.whitelist,
            operators_only: self.operators_only,
            remember_whitelist: self.remember_whitelist.clone(),
            accounts: self.accounts.clone(),
        }
    }
}
