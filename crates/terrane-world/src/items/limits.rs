//! How many bytes of items a place holds, and how fast a player may copy and handle them.
//!
//! The sizes are those of [`terrane_data::Components::size`], once for each stack. **A limit refuses
//! only what makes a place larger, and before anything has moved.** So a refusal costs nobody an
//! item, and a place that is over its limit already, as after an import, keeps all and can be emptied.

use std::time::Duration;

use terrane_data::{BlockPos, BlockState, ItemStack};

use super::Slot;
use super::containers::is_shulker_box;
use crate::grid::cell_of;
use crate::region::Region;

const MIB: usize = 1 << 20;

// A shulker box of 27 books, each with 100 pages that fill the screen, takes about 1 MiB.
pub(crate) const MAX_INVENTORY_BYTES: usize = 64 * MIB;
const MAX_CONTAINER_BYTES: usize = 48 * MIB;
/// The longest books that the game allows, with three bytes for each character, take 8.3 MiB.
const MAX_SHULKER_BOX_BYTES: usize = 12 * MIB;
const MAX_CHUNK_BYTES: usize = 128 * MIB;
const MAX_GROUND_BYTES: usize = 64 * MIB;
/// In a cell with this many dropped items and arrows, a creative player can add no more.
const MAX_CREATIVE_DROPS: usize = 2048;
/// Each use of an item that wears writes its components anew.
pub(super) const MAX_WEARING_BYTES: usize = 256 << 10;

/// Creative mode makes a copy for a few bytes of input, and each copy that is stored costs the save
/// its whole size.
pub(crate) const COPYING: Allowance = Allowance { at_once: 64 * MIB, per_second: 64 << 10 };
/// What a stack that a creative player drops costs besides its size. It is an entity of its own.
pub(super) const DROP_BYTES: usize = 4 << 10;
/// Bounds a tick's time for packing, unpacking and unlocking containers, and for sending large stacks.
pub(crate) const HANDLING: Allowance = Allowance { at_once: 64 * MIB, per_second: 2 * MIB };

/// Why items stay where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ItemLimit {
    #[error("an inventory holds {} MiB of item data", MAX_INVENTORY_BYTES / MIB)]
    Inventory,
    #[error("this container holds {} MiB of item data", .0 / MIB)]
    Container(usize),
    #[error("a shulker box cannot hold another")]
    NestedBox,
    #[error("the blocks of a chunk hold {} MiB of item data", MAX_CHUNK_BYTES / MIB)]
    Chunk,
    #[error("{} MiB of item data lie on the ground of this chunk", MAX_GROUND_BYTES / MIB)]
    Ground,
    #[error("{MAX_CREATIVE_DROPS} items lie on the ground around here")]
    Clutter,
    #[error("an item that wears has at most {} KiB of data", MAX_WEARING_BYTES >> 10)]
    Wearing,
    #[error(
        "creative mode makes {} MiB of item data at once, and then {} KiB a second",
        COPYING.at_once / MIB,
        COPYING.per_second >> 10
    )]
    Copying,
    #[error("you have handled very large items too quickly, so wait a moment")]
    Handling,
}

/// So many bytes at once, which come back at a steady rate.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    at_once: usize,
    per_second: usize,
}

impl Allowance {
    /// Takes the bytes if they are there. `whole_at` is when all that was taken will have come back.
    pub(crate) fn take(self, whole_at: &mut Duration, now: Duration, bytes: usize) -> bool {
        if bytes == 0 {
            return true;
        }
        let time = |bytes: usize| Duration::from_secs_f64(bytes as f64 / self.per_second as f64);
        let later = now.max(*whole_at).saturating_add(time(bytes));
        let is_allowed = later <= now + time(self.at_once);
        if is_allowed {
            *whole_at = later;
        }
        is_allowed
    }
}

pub(crate) fn size_of_slots(slots: &[Slot]) -> usize {
    slots.iter().flatten().map(|stack| stack.components.size()).sum()
}

/// The size that these stacks would have if each item were in a slot of its own.
pub(crate) fn size_of_items<'a>(stacks: impl IntoIterator<Item = &'a ItemStack>) -> usize {
    stacks.into_iter().map(|stack| stack.components.size() * usize::from(stack.count)).sum()
}

pub(crate) fn check_inventory(before: usize, after: usize) -> Result<(), ItemLimit> {
    check_growth(before, after, MAX_INVENTORY_BYTES, ItemLimit::Inventory)
}

/// Whether a container of this kind may have these slots in place of those.
fn check_container(state: BlockState, before: &[Slot], after: &[Slot]) -> Result<(), ItemLimit> {
    let mut limit = MAX_CONTAINER_BYTES;
    if is_shulker_box(state.block()) {
        limit = MAX_SHULKER_BOX_BYTES;
        if count_shulker_boxes(after) > count_shulker_boxes(before) {
            return Err(ItemLimit::NestedBox);
        }
    }
    check_growth(size_of_slots(before), size_of_slots(after), limit, ItemLimit::Container(limit))
}

impl Region<'_, '_> {
    /// Whether the containers at `parts` may have these slots, one's after another's.
    pub(crate) fn check_containers(
        &mut self,
        parts: &[BlockPos],
        slots: &[Slot],
    ) -> Result<(), ItemLimit> {
        let mut sizes = Vec::new();
        for (&at, after) in parts.iter().zip(slots.chunks(super::CONTAINER_SLOTS)) {
            let before = self.container(at);
            check_container(self.block(at).unwrap_or_default(), &before, after)?;
            sizes.push((at.chunk(), size_of_slots(&before), size_of_slots(after)));
        }
        for &at in parts {
            let here = || sizes.iter().filter(|(chunk, ..)| *chunk == at.chunk());
            let before: usize = here().map(|&(_, before, _)| before).sum();
            let after: usize = here().map(|&(_, _, after)| after).sum();
            self.check_chunk(at, after.saturating_sub(before))?;
        }
        Ok(())
    }

    /// Whether the blocks of the chunk at `at` may hold this many more bytes.
    pub(crate) fn check_chunk(&mut self, at: BlockPos, added: usize) -> Result<(), ItemLimit> {
        let held = self.contents(cell_of(at.chunk())).block_entities.size_in(at.chunk());
        check_growth(held, held + added, MAX_CHUNK_BYTES, ItemLimit::Chunk)
    }

    /// Whether items of this size may be dropped at `at`. The ground takes them until it has reached
    /// its limit, so that no stack or container is too large for empty ground.
    pub(crate) fn check_ground(&mut self, at: BlockPos, added: usize) -> Result<(), ItemLimit> {
        let Some(cell) = self.0.cell(cell_of(at.chunk())).ok().filter(|_| added > 0) else {
            return Ok(());
        };
        let mut lying = 0;
        for mob in &cell.state.mobs {
            if let Some(stack) = mob.state.stack()
                && mob.state.pose.position.chunk() == at.chunk()
            {
                lying += stack.components.size();
            }
        }
        if lying < MAX_GROUND_BYTES { Ok(()) } else { Err(ItemLimit::Ground) }
    }

    /// Whether a creative player may drop anything at `at`.
    pub(super) fn check_clutter(&mut self, at: BlockPos) -> Result<(), ItemLimit> {
        let things = self.0.cell(cell_of(at.chunk())).map_or(0, |cell| cell.state.things);
        if things < MAX_CREATIVE_DROPS { Ok(()) } else { Err(ItemLimit::Clutter) }
    }
}

fn check_growth(
    before: usize,
    after: usize,
    limit: usize,
    why: ItemLimit,
) -> Result<(), ItemLimit> {
    if after <= limit.max(before) { Ok(()) } else { Err(why) }
}

fn count_shulker_boxes(slots: &[Slot]) -> usize {
    slots.iter().flatten().filter(|stack| stack.item.block().is_some_and(is_shulker_box)).count()
}
