//! A value in many parts with a lock each, so that no lock is taken by everybody.

use std::hash::{BuildHasher, Hash};

use crossbeam::utils::CachePadded;
use rustc_hash::FxBuildHasher;

use crate::shim::{Mutex, MutexGuard};

/// Loom explores every lock, and two are enough for keys to differ.
const SHARDS: usize = if cfg!(loom) { 2 } else { 256 };

/// Each key belongs to one part. A thread locks one part at a time.
pub struct Sharded<T>(Box<[CachePadded<Mutex<T>>]>);

impl<T: Default> Default for Sharded<T> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| CachePadded::new(Mutex::new(T::default()))).collect())
    }
}

impl<T> Sharded<T> {
    /// How many parts there are.
    pub const PARTS: usize = SHARDS;

    /// Locks the part that `key` belongs to.
    #[inline]
    pub fn lock(&self, key: &impl Hash) -> MutexGuard<'_, T> {
        // A hash table within the part uses the lowest and the highest bits, so these are neither.
        self.0[(FxBuildHasher.hash_one(key) >> 32) as usize % SHARDS].lock()
    }

    /// Locks each part in turn.
    pub fn lock_each(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(|part| part.lock())
    }
}
