//! Running steps on regions and entities from the global tick.

use futures::future::join_all;
use terrane_data::{BlockPos, ChunkPos};
use terrane_regions::AccessError;
use terrane_rules::operations::EntityOperation;
use terrane_server::TaskError;
use terrane_world::PlaceError;

use crate::first_world::InFirstWorld;
use crate::kit::{Kit, UNLOAD_TICKS, on_ground, statue};
use crate::orders::Orders;

#[test]
fn teleports_land_on_every_side_of_every_cell_border() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    let mob = kit.summon(statue(on_ground(1.0, 1.0)));
    let borders = [-29_999_936.0, -640.0, -64.0, 0.0, 64.0, 128.0, 640.0, 29_999_936.0];
    let places: Vec<_> = borders.iter().flat_map(|border| [border - 0.001, *border]).collect();
    for (&x, &z) in places.iter().flat_map(|x| places.iter().map(move |z| (x, z))) {
        kit.teleport(&mob, on_ground(x, z));
        assert_eq!(kit.position(&mob), on_ground(x, z));
    }
    assert_eq!(kit.head_count(), 1);
}

#[test]
fn one_senders_orders_stay_in_order_while_the_entity_changes_regions() {
    let mut kit = Kit::new();
    [0, 1000].into_iter().for_each(|x| kit.force(x, 0, true));
    let mob = kit.summon(statue(on_ground(0.0, 0.0)));
    let seen = kit.run(async move |global| {
        let hop = |n: u16| {
            global.with_entity(&mob, move |it| {
                let before = it.info().pose.position.z;
                it.teleport(
                    on_ground(f64::from(n % 2) * 1000.0, f64::from(n) / 64.0).in_first(),
                    None,
                )
                .unwrap();
                (before * 64.0) as u16
            })
        };
        let mut hops: Vec<_> = (1..=500).map(|n| Box::pin(hop(n))).collect();
        for hop in &mut hops {
            assert!(futures::poll!(hop).is_pending());
        }
        join_all(hops).await
    });
    assert_eq!(seen, (0..500).map(Ok).collect::<Vec<_>>());
}

#[test]
fn a_task_that_panics_is_reported_and_its_region_and_entity_go_on() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    let mob = kit.summon(statue(on_ground(1.0, 1.0)));
    let target = mob.clone();
    let failures = kit.run(async move |global| {
        let in_region =
            global.at(ChunkPos::new(0, 0).in_first(), |_| -> () { panic!("on purpose") }).await;
        [in_region, global.with_entity(&target, |_| panic!("on purpose")).await]
    });
    assert_eq!(failures, [(); 2].map(|()| Err(TaskError::Panicked("on purpose".into()))));
    assert_eq!(kit.position(&mob), on_ground(1.0, 1.0));
}

#[test]
fn a_task_for_what_is_dead_or_not_loaded_says_so() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    let [killed, unloaded] = [(); 2].map(|()| kit.summon(statue(on_ground(1.0, 1.0))));
    kit.teleport(&unloaded, on_ground(1000.0, 0.0));
    kit.tick(UNLOAD_TICKS);
    kit.run(async move |global| {
        global.with_entity(&killed, |it| it.order(EntityOperation::Kill)).await.unwrap();
        assert_eq!(global.with_entity(&killed, |_| ()).await, Err(TaskError::Gone));
        assert_eq!(global.with_entity(&unloaded, |_| ()).await, Err(TaskError::Gone));
        assert_eq!(
            global.at(ChunkPos::new(62, 0).in_first(), |_| ()).await,
            Err(TaskError::NotLoaded)
        );
        let far = global
            .at(ChunkPos::new(0, 0).in_first(), |region| region.block(BlockPos::new(999, 0, 0)));
        assert_eq!(far.await, Ok(Err(PlaceError::Access(AccessError::NotOwned))));
    });
}
