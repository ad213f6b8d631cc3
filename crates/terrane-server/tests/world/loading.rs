//! Which cells a player keeps loaded.

use terrane_world::blocks_of;

use crate::kit::{Kit, UNLOAD_TICKS, on_ground};

/// A corner of a cell, far from the spawn.
const FAR: i32 = 6400;

#[test]
fn a_player_keeps_a_cell_until_it_is_two_chunks_out_of_view() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    // The view is 2 chunks each way, and a cell is 4 chunks wide.
    let walk =
        [(1, -4..4), (2, -4..8), (1, -4..8), (0, -4..4), (2, -4..8), (3, 0..8), (41, 36..44)];
    for (chunk, loaded) in walk {
        let along = f64::from(FAR + 16 * chunk + 8);
        kit.move_to(ann, on_ground(along, along));
        kit.pass(UNLOAD_TICKS);
        let regions = kit.server().engine().regions();
        // A region's bounds include its margin of one cell.
        let mut areas = regions.iter().map(|region| blocks_of(region.bounds.grown(-1)));
        let (first, last) = areas.find(|(first, _)| first.x > FAR / 2).unwrap();
        let chunks = |first: i32, last: i32| (first - FAR) / 16..(last + 1 - FAR) / 16;
        assert_eq!(chunks(first.x, last.x), loaded, "from chunk {chunk}");
        assert_eq!(chunks(first.z, last.z), loaded, "from chunk {chunk}");
    }
}
