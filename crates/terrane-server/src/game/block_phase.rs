//! The phase of a tick in which blocks and block entities act.
//!
//! It runs in patches however little there is to do, so that a machine does not change its ways when
//! its region grows.

use terrane_regions::activity;
use terrane_world::CellTick;

use super::patches::{by_colour, in_patches};
use super::region_step::RegionStep;

/// With fewer hooks and sections than this in a colour, waking a helper costs more than it saves.
const WORK_WORTH_SHARING: usize = 256;

struct Item {
    tick: CellTick,
    is_over: bool,
}

/// It is one step with no safepoint, so that a save finds every cell at the same age and with all of
/// that age's work done. Otherwise a restart would put the halves of a machine one tick apart.
pub(super) fn tick_blocks(step: &mut RegionStep<'_, '_>) {
    let mut items = Vec::new();
    for loaded in step.awake_cells() {
        if let Some(tick) = loaded.cell.begin_block_tick() {
            items.push(Item { tick, is_over: false });
        }
    }
    let cell_of = |item: &Item| item.tick.cell;
    for colour in by_colour(&mut items, cell_of) {
        let pool = is_worth_sharing(step, colour).then(|| step.context.phase_pool());
        in_patches(step, pool, colour, cell_of, |patch, item| {
            item.is_over = patch.region().tick_blocks(&mut item.tick);
        });
        for item in colour.iter_mut().filter(|item| !item.is_over) {
            activity::visit(item.tick.cell, 0);
            item.is_over = step.region().tick_blocks(&mut item.tick);
            assert!(item.is_over, "everything fits the whole region");
        }
    }
}

fn is_worth_sharing(step: &mut RegionStep<'_, '_>, items: &[Item]) -> bool {
    if items.len() < 2 {
        return false;
    }
    let mut missing = WORK_WORTH_SHARING;
    for Item { tick, .. } in items {
        missing -= step.loaded(tick.cell).cell.size_of_tick(tick, missing);
        if missing == 0 {
            return true;
        }
    }
    false
}
