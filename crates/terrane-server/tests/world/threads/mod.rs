//! One region on several threads: the same play gives the same result on any number.

mod borders;
mod crowd;
mod events;
mod machines;

use std::fmt::Debug;

use terrane_data::Vec3;
use terrane_plugins::Handler;
use terrane_world::{Cell, EventKind, Region};

use crate::actor::Who;
use crate::kit::{GROUND, Kit};

/// Runs `play` on 1, 2 and 8 threads, and returns the lines that it has given on each of them.
fn same_on_any_threads<T: PartialEq + Debug>(play: impl Fn(usize) -> Vec<T>) -> Vec<T> {
    let on_one = play(1);
    for threads in [2, 8] {
        let on_more = play(threads);
        for (expected, found) in on_one.iter().zip(&on_more) {
            assert_eq!(expected, found, "on {threads} threads");
        }
        assert_eq!(on_one.len(), on_more.len(), "on {threads} threads");
    }
    on_one
}

/// A survival player at each of these places, all in one region.
fn gather(kit: &mut Kit, places: &[Vec3]) -> Vec<Who> {
    let crowd = Vec::from_iter((0..places.len()).map(|number| kit.connect(&format!("p{number}"))));
    kit.pass(6);
    for (&who, &place) in crowd.iter().zip(places) {
        let body = kit.body(who);
        kit.teleport(&body, place);
    }
    kit.pass(12);
    for (&who, &place) in crowd.iter().zip(places) {
        assert_eq!(kit.seen(who).position, place);
    }
    assert_eq!(kit.server().engine().regions().len(), 1);
    crowd
}

fn on(kind: EventKind) -> Handler {
    Handler { kind, priority: 0.0, fails_closed: false, sees_cancelled: false }
}

/// A line for each thing in the region, but for the UUIDs, which are random.
fn describe(region: &mut Region<'_>) -> Vec<String> {
    let mut cells = region.cell_positions();
    cells.sort();
    cells.into_iter().flat_map(|pos| describe_cell(region.cell(pos).unwrap())).collect()
}

fn describe_cell(cell: &Cell) -> Vec<String> {
    let mut lines = vec![format!("cell {:?} {:?}", cell.pos, cell.random)];
    for player in cell.players.values() {
        let state = &player.state;
        let body = (state.pose, state.vitals.health, state.vitals.exhaustion, &player.random);
        lines.push(format!("player {:?} {body:?} {:?}", player.handle.id, state.inventory.slots));
    }
    for entity in cell.entities.values() {
        let state = &entity.state;
        let body = (state.pose, state.velocity, state.health(), &entity.mind.random);
        assert!(entity.id.0 > 0, "an entity has been left without an id");
        lines.push(format!("entity {:?} {body:?} {:?}", entity.id, state.stack()));
    }
    for (at, held) in cell.block_entities.iter() {
        lines.push(format!("block entity {at:?} {:?}", held.slots));
    }
    lines.extend(cell.block_ticks.iter().map(|waiting| format!("waiting {waiting:?}")));
    for chunk in cell.terrain.chunks.iter().flatten() {
        for index in 0..3 * 256 {
            let at = chunk.pos.block(index & 15, GROUND + (index >> 8), index >> 4 & 15);
            let state = chunk.column.get(at);
            if !state.is_air() {
                lines.push(format!("block {at:?} {state}"));
            }
        }
    }
    lines
}
