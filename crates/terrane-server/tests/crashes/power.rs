//! Cutting the power in the middle of whatever the disk is doing.

use std::sync::{Arc, OnceLock};

use terrane_store::sim::SimDisk;

/// Keeps what a power cut leaves of a disk. The program goes on until it looks here, but nothing
/// that it does after the cut counts.
pub struct PowerCut {
    disk: SimDisk,
    seed: u64,
    remains: Arc<OnceLock<SimDisk>>,
}

impl PowerCut {
    /// Cuts once `disk` has done this many more operations.
    pub fn after(operations: u64, disk: &SimDisk, seed: u64) -> Self {
        let (remains, at) = (Arc::new(OnceLock::new()), disk.operations() + operations);
        let (watched, kept) = (disk.clone(), remains.clone());
        disk.observe(move || {
            if watched.operations() >= at {
                kept.get_or_init(|| watched.crash(seed));
            }
        });
        Self { disk: disk.clone(), seed, remains }
    }

    pub fn has_happened(&self) -> bool {
        self.remains.get().is_some()
    }

    /// The disk after the cut, which is now if it has not happened yet.
    pub fn remains(self) -> SimDisk {
        // The observer holds the disk that holds it.
        self.disk.observe(|| ());
        self.remains.get_or_init(|| self.disk.crash(self.seed)).clone()
    }
}
