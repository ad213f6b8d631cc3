//! How mobs move.

use terrane_data::{BlockPos, Vec3};
use terrane_terrain::GeneratorKind;
use terrane_world::MobSpec;

use crate::kit::{GROUND, Kit, on_ground, pig, statue};

fn at(x: i32, up: i32, z: i32) -> BlockPos {
    BlockPos::new(x, GROUND + up, z)
}

fn world() -> Kit {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    kit
}

/// A floor of `floor` from 10 to 14, inside a wall of `wall` that is `height` high.
fn pen(floor: &str, wall: &str, height: i32) -> Kit {
    let mut kit = world();
    kit.fill(at(9, 0, 9), at(15, height - 1, 15), wall);
    kit.fill(at(10, 0, 10), at(14, height - 1, 14), floor);
    kit
}

fn walk(kit: &mut Kit, start: Vec3, ticks: u32) -> Vec<Vec3> {
    let mob = kit.summon(pig(start));
    let step = |_| {
        kit.tick(1);
        kit.position(&mob)
    };
    (0..ticks).map(step).collect()
}

fn in_pen(at: &Vec3) -> bool {
    (10.0..15.0).contains(&at.x) && (10.0..15.0).contains(&at.z)
}

#[test]
fn a_mob_falls_from_any_height_and_lands_exactly_on_what_is_below() {
    for (block, top) in
        [("stone", 1.0), ("oak_slab", 0.5), ("white_carpet", 0.0625), ("short_grass", 0.0)]
    {
        let mut kit = world();
        kit.fill(at(0, 0, 0), at(63, 0, 63), block);
        let path = walk(&mut kit, Vec3::new(32.5, 300.3, 32.5), 200);
        assert_eq!(path.last().unwrap().y, f64::from(GROUND) + top, "on {block}");
        assert!(path.windows(2).all(|step| step[1].y <= step[0].y));
    }
}

#[test]
fn a_mob_wanders_but_not_through_or_over_a_wall_or_fence() {
    for (wall, height) in
        [("stone", 2), ("oak_fence[north=true,south=true,east=true,west=true]", 1)]
    {
        let path = walk(&mut pen("air", wall, height), on_ground(12.5, 12.5), 2000);
        assert!(path.iter().all(in_pen), "it left a pen of {wall}");
        assert!(path.iter().any(|at| at.distance_squared(path[0]) > 4.0));
    }
}

#[test]
fn a_mob_jumps_up_one_block() {
    assert!(!walk(&mut pen("air", "stone", 1), on_ground(12.5, 12.5), 2000).iter().all(in_pen));
}

#[test]
fn a_mob_floats_to_the_surface() {
    let mut kit = world();
    kit.fill(at(0, 0, 0), at(63, 3, 63), "water");
    let path = walk(&mut kit, on_ground(32.5, 32.5), 300);
    assert!(path[100..].iter().all(|at| (3.0..4.0).contains(&(at.y - f64::from(GROUND)))));
}

#[test]
fn a_mob_climbs_out_of_water() {
    assert!(!walk(&mut pen("water", "stone", 4), on_ground(12.5, 12.5), 2000).iter().all(in_pen));
}

#[test]
fn a_mob_with_no_ai_stays_put() {
    let (mut kit, start) = (world(), Vec3::new(1.0, 5.0, 1.0));
    let mob = kit.summon(statue(start));
    kit.tick(200);
    assert_eq!(kit.position(&mob), start);
}

#[test]
fn mobs_cross_into_loaded_cells_and_stop_at_unloaded_ones() {
    let mut kit = world();
    kit.force(-1, 0, true);
    (0..50).for_each(|_| _ = kit.summon(pig(on_ground(0.5, 0.5))));
    kit.tick(600);
    let places: Vec<_> = kit.mobs().iter().map(|mob| mob.pose.position).collect();
    assert!(places.iter().any(|at| at.x < -1.0) && places.iter().all(|at| at.z > 0.44));
    assert_eq!(kit.head_count(), 50);
}

#[test]
fn a_mob_that_falls_out_of_the_world_dies_and_loses_its_scores() {
    let mut kit = Kit::with(|settings| settings.generator = GeneratorKind::Void);
    kit.force(0, 0, true);
    let holder = kit.summon(pig(Vec3::new(30.0, 0.0, 30.0))).info.holder();
    kit.run(async move |global| {
        let board = &global.shard().scoreboard;
        board
            .add_objective(global.token(), "age", terrane_scoreboard::Criterion::Dummy, None)
            .unwrap();
        board.set(&holder, "age", 1).unwrap();
    });
    kit.tick(120);
    assert!(kit.mobs().is_empty() && kit.server().game().shard.scoreboard.holders().is_empty());
}

#[test]
fn a_crowd_ends_up_the_same_on_any_number_of_threads() {
    let [alone, shared] = [1, 4].map(|threads| {
        let mut kit = Kit::with(|settings| {
            (settings.threads, settings.generator, settings.seed) =
                (threads, GeneratorKind::Hills, Some(1));
        });
        [(0, 0), (-1, 0), (0, -1), (-1, -1)].into_iter().for_each(|(x, z)| kit.force(x, z, true));
        for n in 0..3000 {
            kit.summon(pig(Vec3::new(f64::from(n % 60 - 30), 100.0, f64::from(n / 60 - 25))));
        }
        kit.tick(200);
        let places = kit.mobs().into_iter().map(|mob| mob.pose.position);
        let mut places: Vec<_> = places.map(|at| [at.x, at.y, at.z].map(f64::to_bits)).collect();
        places.sort_unstable();
        places
    });
    assert!(alone.len() == 3000 && alone == shared);
}

#[test]
fn a_mob_that_leans_over_the_edge_of_what_is_loaded_does_not_cross_it() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    (0..30).for_each(|z| _ = kit.summon(pig(on_ground(63.9, f64::from(2 * z + 2)))));
    kit.tick(200);
    assert_eq!(kit.mobs().iter().filter(|mob| mob.pose.position.x < 64.0).count(), 30);
}

#[test]
fn a_mob_starts_with_the_health_that_it_is_given_up_to_its_most() {
    let mut kit = world();
    let healths = [3.0, 500.0].map(|health| {
        let mob = kit.summon(MobSpec { health, ..statue(on_ground(5.0, 5.0)) });
        kit.run(async move |global| {
            global.with_entity(&mob, |it| it.entity().health()).await.unwrap()
        })
    });
    assert_eq!(healths, [3.0, 10.0]);
}
