//! A loaded cell as the engine holds it, and when it rests.
//!
//! Most loaded cells have nothing to do but move their mobs. Such a cell *rests*: a tick reads only
//! this small slot for it, which lies side by side with those of the other cells.
//!
//! Invariant: whoever may change more of a cell than its mobs' places gets it through
//! [`wake`](CellSlot::wake).

use std::sync::Arc;

use terrane_plugins::Task;
use terrane_regions::TaskQueue;
use terrane_world::World;

use super::cell::LoadedCell;
use super::plugin_requests::RequestQuota;

pub struct CellSlot {
    /// While the cell rests, this is how many mobs it has.
    resting_mobs: Option<usize>,
    /// A turn takes this out of its first cell, so that regions do not share a count of references.
    pub(super) world: Option<Arc<World>>,
    /// It is made for the first task.
    pub(super) tasks: Option<TaskQueue<Task>>,
    /// It is made for the first request of a beat.
    pub(super) request_quota: Option<Box<RequestQuota>>,
    /// Whether it has yet to take its tasks.
    pub(super) is_new: bool,
    pub(crate) loaded: Box<LoadedCell>,
}

impl CellSlot {
    pub(super) fn new(loaded: LoadedCell) -> Self {
        Self {
            resting_mobs: None,
            world: Some(loaded.cell.world.clone()),
            tasks: None,
            request_quota: None,
            is_new: true,
            loaded: Box::new(loaded),
        }
    }

    #[inline]
    pub(super) fn wake(&mut self) -> &mut LoadedCell {
        self.resting_mobs = None;
        &mut self.loaded
    }

    /// The cell, unless it rests.
    #[inline]
    pub(super) fn awake(&mut self) -> Option<&mut LoadedCell> {
        debug_assert!(
            self.resting_mobs.is_none_or(
                |mobs| self.loaded.can_rest() && mobs == self.loaded.cell.entities.len()
            )
        );
        self.resting_mobs.is_none().then_some(&mut self.loaded)
    }

    /// How many players, and how many other entities, the cell has.
    #[inline]
    pub(super) fn counts(&self) -> (usize, usize) {
        match self.resting_mobs {
            Some(mobs) => (0, mobs),
            None => (self.loaded.cell.players.len(), self.loaded.cell.entities.len()),
        }
    }

    /// Call at the end of a beat.
    #[inline]
    pub(super) fn rest_if_idle(&mut self) {
        if self.resting_mobs.is_none() && self.loaded.can_rest() {
            self.resting_mobs = Some(self.loaded.cell.entities.len());
        }
    }
}
