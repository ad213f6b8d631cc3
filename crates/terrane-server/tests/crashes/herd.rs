//! Sheep in a pen where four cells meet, so that they keep wandering from one cell into another.

use std::sync::{Arc, Mutex};

use terrane_data::{BlockPos, EntityType, Vec3};
use terrane_rules::Cause;
use terrane_rules::operations::{set_block, summon};
use terrane_server::{EntityContext, Global};
use terrane_world::MobSpec;

use crate::first_world::InFirstWorld;

const SHEEP: usize = 6;
const FLOOR_Y: i32 = 20;
/// The walls are this far from x=0 and z=0.
const RADIUS: i32 = 4;
/// A block of each of the four cells.
const CORNERS: [(i32, i32); 4] = [(0, 0), (-1, 0), (0, -1), (-1, -1)];

pub async fn populate(global: Global) {
    for x in -RADIUS..=RADIUS {
        for z in -RADIUS..=RADIUS {
            let height = if x.abs() == RADIUS || z.abs() == RADIUS { 4 } else { 1 };
            let chunk = BlockPos::new(x, FLOOR_Y, z).chunk().in_first();
            let _loaded = global.load(chunk).await.unwrap();
            let built = global.at(chunk, move |region| {
                for y in FLOOR_Y..FLOOR_Y + height {
                    let (at, stone) = (BlockPos::new(x, y, z), "stone".parse().unwrap());
                    set_block(region, at, stone, Cause::Command).unwrap();
                }
            });
            built.await.unwrap();
        }
    }
    let middle = Vec3::new(0.5, f64::from(FLOOR_Y + 1), 0.5);
    for _ in 0..SHEEP {
        let spec = MobSpec::new(sheep(), middle);
        let summoned =
            global.at(middle.chunk().in_first(), |region| summon(region, spec).map(drop));
        summoned.await.unwrap().unwrap();
    }
}

/// Panics unless each sheep is there exactly once.
pub async fn audit(global: Global) {
    let chunks = CORNERS.map(|(x, z)| BlockPos::new(x, FLOOR_Y, z).chunk().in_first());
    let mut loaded = Vec::new();
    for chunk in chunks {
        loaded.push(global.load(chunk).await.unwrap());
    }
    let found = Arc::new(Mutex::new(Vec::new()));
    let list = found.clone();
    let note = move |mob: &mut EntityContext<'_, '_>| {
        if mob.info().kind == sheep() {
            list.lock().unwrap().push(mob.info().uuid);
        }
    };
    // The four cells are in one region, and this visits all of it.
    global.with_each_mob(chunks[0], note).await.unwrap();
    let mut found = found.lock().unwrap();
    assert_eq!(found.len(), SHEEP, "the sheep are {found:?}");
    found.sort();
    found.dedup();
    assert_eq!(found.len(), SHEEP, "a sheep is doubled");
}

fn sheep() -> EntityType {
    EntityType::from_name("sheep").unwrap()
}
