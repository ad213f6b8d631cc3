//! The state that every thread can read.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use terrane_access::AccessControl;
use terrane_data::{Text, Uuid};
use terrane_plugins::Plugins;
use terrane_records::{CellStore, Storages};
use terrane_store::{Saves, Store};
use terrane_sync::Epoch;
use terrane_terrain::ColumnCache;
use terrane_view::{EditedCells, ViewSettings};
use terrane_world::Shard;

use super::backlog::LateTasks;
use super::loading::Loads;
use crate::background::Background;
use crate::extension::BehaviourTable;
use crate::profile::Profiler;
use crate::settings::ServerSettings;

/// What all threads share.
pub struct Game {
    /// What the server was opened with.
    pub settings: ServerSettings,
    /// The worlds, the players who are online and the scoreboard.
    pub shard: Arc<Shard>,
    pub access: Arc<AccessControl>,
    pub plugins: Plugins,
    /// The save on disk.
    pub store: Store,
    /// The save coordinator.
    pub saves: Saves,
    /// Where the time goes.
    pub profiler: Profiler,
    pub(crate) storages: Storages,
    pub(crate) behaviours: BehaviourTable,
    pub(crate) columns: ColumnCache,
    pub(crate) edited_cells: EditedCells,
    pub(crate) background: Background,
    /// The number of cuts so far. It changes only while the gate is shut.
    pub(crate) cuts: AtomicU64,
    pub(crate) loads: Loads,
    pub(crate) late_tasks: LateTasks,
}

impl Game {
    /// The epoch that a step's changes belong to. They are on disk once
    /// [`Saves::durable_epoch`] has reached it.
    pub fn epoch(&self) -> Epoch {
        Epoch(self.cuts.load(Ordering::Relaxed) + 1)
    }

    /// Why this player cannot join now, if there is a reason.
    pub fn refusal(&self, player: Uuid, address: IpAddr) -> Option<Text> {
        let has_room = self.shard.player_count() < self.settings.max_players
            || self.shard.player_by_id(player).is_some()
            || self
                .access
                .lists()
                .operators
                .get(&player)
                .is_some_and(|it| it.bypasses_player_limit);
        if let Some(reason) = self.access.exclusion(player, address) {
            Some(reason)
        } else if !has_room {
            Some(Text::translate("multiplayer.disconnect.server_full", []))
        } else if self.is_behind_on_saving() {
            Some(Text::literal("The server cannot save at the moment; try again later"))
        } else {
            None
        }
    }

    /// Writes the changes to the lists that could not be written before. It blocks, and is for a
    /// server that has closed.
    pub fn save_access(&self) -> Result<(), terrane_access::AccessError> {
        self.access.editor(&self.store).save()
    }

    pub(crate) fn is_behind_on_saving(&self) -> bool {
        self.store.pending_bytes() > self.settings.max_unsaved_bytes
    }

    pub(crate) fn cell_store(&self) -> CellStore<'_> {
        CellStore {
            store: &self.store,
            storages: &self.storages,
            shard: &self.shard,
            registries: &self.settings.registries,
            custom: &self.behaviours,
        }
    }

    pub(crate) fn view_settings(&self) -> ViewSettings {
        let ServerSettings { framing, view_distance, max_visible_entities, .. } = self.settings;
        ViewSettings { framing, view_distance, max_visible_entities }
    }
}
