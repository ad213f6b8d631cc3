//! How many bytes of items a place holds, and how fast a player may copy and handle them.
//!
//! The sizes are those of [`terrane_data::Components::size`], once for each stack. **A limit refuses
//! only what makes a place larger, and before anything has moved.** So a refusal costs nobody an
//! item, and a place that is over its limit already, as after an import, keeps all and can be emptied.

use terrane_data::{BlockPos, ChunkPos, CollisionBox};
use terrane_world::{Allowance, EntityState, MAX_INVENTORY_BYTES, Region};

const MIB: usize = 1 << 20;
/// A furnace that burns is in every save, so it takes little.
pub(crate) const MAX_FURNACE_BYTES: usize = 64 << 10;
pub(crate) const MAX_CONTAINER_BYTES: usize = 48 * MIB;
/// The longest books that the game allows, with three bytes for each character, take 8.3 MiB.
pub(crate) const MAX_SHULKER_BOX_BYTES: usize = 12 * MIB;
const MAX_CHUNK_BYTES: usize = 128 * MIB;
const MAX_GROUND_BYTES: usize = 64 * MIB;
/// In a cell with this many dropped items and arrows, a creative player can add no more.
const MAX_CREATIVE_DROPS: usize = 2048;
/// In a chunk with this many fixtures, a player can put up no more.
const MAX_FIXTURES: usize = 1024;
/// Each use of an item that wears writes its components anew.
pub(crate) const MAX_WEARING_BYTES: usize = 256 << 10;
/// Creative mode makes a copy for a few bytes of input, and each copy that is stored costs the save
/// its whole size.
pub(crate) const COPYING: Allowance = Allowance { at_once: 64 * MIB, per_second: 64 << 10 };
/// What a stack that a creative player drops costs besides its size. It is an entity of its own.
pub(crate) const DROP_BYTES: usize = 4 << 10;
/// Bounds a tick's time for packing, unpacking and unlocking containers, and for sending large stacks.
pub(crate) const HANDLING: Allowance = Allowance { at_once: 64 * MIB, per_second: 2 * MIB };

/// Why items stay where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ItemLimit {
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
    #[error("a chunk holds {MAX_FIXTURES} stands, frames and paintings")]
    Fixtures,
    #[error("an item that wears has at most {} KiB of data", MAX_WEARING_BYTES >> 10)]
    Wearing,
    #[error(
        "a player copies {} MiB of item data at once, and then {} KiB a second",
        COPYING.at_once / MIB,
        COPYING.per_second >> 10
    )]
    Copying,
    #[error("a furnace holds {} KiB of item data at most", MAX_FURNACE_BYTES >> 10)]
    Furnace,
    #[error("you have handled very large items too quickly, so wait a moment")]
    Handling,
}

pub(crate) fn check_inventory(before: usize, after: usize) -> Result<(), ItemLimit> {
    check_growth(before, after, MAX_INVENTORY_BYTES, ItemLimit::Inventory)
}

/// Whether the blocks of the chunk at `at` may hold this many more bytes.
pub(crate) fn check_chunk(
    region: &Region<'_>,
    at: BlockPos,
    added: usize,
) -> Result<(), ItemLimit> {
    let held = region.cell_at(at.chunk()).map_or(0, |cell| cell.block_entities.size_in(at.chunk()));
    check_growth(held, held + added, MAX_CHUNK_BYTES, ItemLimit::Chunk)
}

/// Whether items of this size may be dropped at `at`. The ground takes them until it has reached
/// its limit, so that no stack or container is too large for empty ground. What entities hold counts too.
pub(crate) fn check_ground(
    region: &Region<'_>,
    at: BlockPos,
    added: usize,
) -> Result<(), ItemLimit> {
    if added == 0 {
        return Ok(());
    }
    let stacks = entities_in(region, at.chunk())
        .flat_map(|it| it.stack().into_iter().chain(it.options.items()));
    let lying: usize = stacks.map(|stack| stack.components.size()).sum();
    if lying < MAX_GROUND_BYTES { Ok(()) } else { Err(ItemLimit::Ground) }
}

/// Whether a player may put up another fixture at `at`.
pub(crate) fn check_fixtures(region: &Region<'_>, at: BlockPos) -> Result<(), ItemLimit> {
    let fixtures = entities_in(region, at.chunk()).filter(|it| it.is_fixture()).count();
    if fixtures < MAX_FIXTURES { Ok(()) } else { Err(ItemLimit::Fixtures) }
}

fn entities_in<'r>(
    region: &'r Region<'_>,
    chunk: ChunkPos,
) -> impl Iterator<Item = &'r EntityState> {
    let area =
        CollisionBox::between(chunk.block(0, 0, 0).corner(), chunk.block(15, 0, 15).corner());
    let near = region.cell_at(chunk).into_iter().flat_map(move |cell| cell.entities.near(area));
    near.map(|(_, entity)| &*entity.state).filter(move |it| it.pose.position.chunk() == chunk)
}

/// Whether a creative player may drop anything at `at`.
pub(crate) fn check_clutter(region: &Region<'_>, at: BlockPos) -> Result<(), ItemLimit> {
    let things = region.cell_at(at.chunk()).map_or(0, |cell| cell.loose_things());
    if things < MAX_CREATIVE_DROPS { Ok(()) } else { Err(ItemLimit::Clutter) }
}

pub(crate) fn check_growth(
    before: usize,
    after: usize,
    limit: usize,
    why: ItemLimit,
) -> Result<(), ItemLimit> {
    if after <= limit.max(before) { Ok(()) } else { Err(why) }
}
