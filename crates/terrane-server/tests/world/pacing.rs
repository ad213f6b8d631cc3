//! A client on a slow line gets everything in the end, and little ever waits for it.

use serde_json::json;
use terrane_data::{BlockPos, GameMode};
use terrane_protocol::clientbound::{Chunk, DestroyEntities, ItemMetadata, SignText, SpawnEntity};
use terrane_protocol::serverbound::{Hand, Play, WindowClick};
use terrane_rules::items::spill;

use crate::actor::Who;
use crate::first_world::InFirstWorld;
use crate::kit::{Kit, at, on_ground, statue};
use crate::large_items::stack;

/// 10 Mbit/s.
const BYTES_PER_TICK: usize = 62_500;
const MIB: usize = 1 << 20;

impl Kit {
    /// Lets ticks pass until nothing has waited for the client for a while. Gives the most that did.
    fn drain(&mut self, who: Who) -> usize {
        let (mut most, mut idle_ticks) = (0, 0);
        while idle_ticks < 45 {
            self.pass(1);
            let backlog = self.seen(who).backlog();
            most = most.max(backlog);
            idle_ticks = if backlog == 0 { idle_ticks + 1 } else { 0 };
        }
        most
    }

    fn connect_slowly(&mut self, name: &str) -> Who {
        let who = self.connect(name);
        self.seen(who).read_only(BYTES_PER_TICK);
        who
    }
}

/// Opens the editor of the sign at `position`, and writes a full side that starts with `text`.
fn write(position: BlockPos, text: &str) -> [Play; 2] {
    let (hand, face, cursor) = (Hand::Main, terrane_data::Direction::Up, [0.5, 1.0, 0.5]);
    let lines = Box::new([text, "", "", ""].map(|line| format!("{line:🌍<96}")));
    [
        Play::UseItemOn { hand, position, face, cursor, sequence: 1 },
        Play::SignText { position, is_front: true, lines },
    ]
}

#[test]
fn chunks_entities_and_a_heavy_inventory_follow_as_the_client_reads() {
    let mut kit = Kit::with_arena(|settings| settings.max_visible_entities = 0);
    let ann = kit.join("ann");
    let book = stack(
        "writable_book",
        json!({ "writable_book_content": { "pages": vec!["x".repeat(1024); 100] } }),
    );
    (0..36).for_each(|_| kit.give_stack(ann, &book));
    let named = stack("saddle", json!({ "custom_name": "n".repeat(2000) }));
    kit.run(async move |global| {
        let place = at(9, 0, 9);
        let litter = move |region: &mut terrane_world::Region<'_>| {
            (0..1000).for_each(|_| spill(region, named.clone(), place));
        };
        global.at(place.chunk().in_first(), litter).await.unwrap()
    });
    kit.pass(60);
    let chunks = kit.seen(ann).count::<Chunk<'_>>();
    kit.leave(ann);

    let ann = kit.connect_slowly("ann");
    let most = kit.drain(ann);
    assert!(most < 2 * MIB, "{most} bytes waited");
    let seen = kit.seen(ann);
    assert_eq!(seen.count::<Chunk<'_>>(), chunks);
    assert_eq!(seen.all::<ItemMetadata<'_>>().filter(|it| it.len() > 2000).count(), 1000);
    assert_eq!(seen.stacks.iter().flatten().filter(|it| **it == book).count(), 36);
}

#[test]
fn a_flood_of_sign_edits_waits_for_a_slow_client_who_ends_with_the_last_texts() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 8.5, 8.5);
    let bob = kit.connect_slowly("bob");
    kit.drain(bob);
    let signs: Vec<_> = (0..147).map(|n| at(5 + n % 7, n / 49, 5 + n / 7 % 7)).collect();
    signs.iter().for_each(|&sign| kit.set(sign, "oak_wall_sign"));
    kit.set_mode(ann, GameMode::Creative);
    for round in 0..30 {
        let edits =
            signs.iter().enumerate().map(|(n, &sign)| write(sign, &format!("<{round}.{n}>")));
        kit.send(ann, edits.flatten());
        assert!(kit.seen(bob).backlog() < MIB / 4);
    }
    kit.drain(bob);
    let is_told = |n| kit.seen(bob).was_told::<SignText<'_>>(&format!("<29.{n}>"));
    assert!((0..signs.len()).all(is_told));
    assert!(kit.seen(bob).count::<SignText<'_>>() < 30 * signs.len() / 2);
}

#[test]
fn a_player_who_shuffles_a_chest_does_not_flood_a_slow_client_who_has_it_open() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join("ann"), kit.connect_slowly("bob"));
    kit.drain(bob);
    kit.set(at(2, 0, 0), "barrel");
    [ann, bob].into_iter().for_each(|who| kit.touch(who, at(2, 0, 0)));
    for mark in 0..28 {
        kit.give_stack(ann, &stack("saddle", json!({ "lore": [format!("{mark:x<7000}")] })));
        if mark < 27 {
            kit.click(ann, 54, 0, 1);
        }
    }
    let swap = |slot| WindowClick { window: 1, slot, mode: 2, ..Default::default() };
    for _ in 0..60 {
        kit.send(ann, (0..27).map(|slot| Play::WindowClick(Box::new(swap(slot)))));
        assert!(kit.seen(bob).backlog() < MIB);
    }
    kit.drain(bob);
    let anns = kit.seen(ann).stacks[..27].to_vec();
    assert!(anns.iter().all(Option::is_some) && kit.seen(bob).stacks[..27] == anns);
}

#[test]
fn an_edit_packs_one_sign_however_many_its_chunk_has() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 8.5, 8.5);
    let signs: Vec<_> = (0..147).map(|n| at(5 + n % 7, n / 49, 5 + n / 7 % 7)).collect();
    signs.iter().for_each(|&sign| kit.set(sign, "oak_wall_sign"));
    let mut allocated = |sign| {
        kit.pass(200);
        let edit = write(
            sign,
            &format!("{}", kit.server().game().shard.first_world().calendar().age_ticks),
        );
        let bytes = allocation_counter::measure(|| kit.send(ann, edit)).bytes_total;
        kit.send(ann, signs.iter().flat_map(|&sign| write(sign, "full")));
        bytes
    };
    let (alone, among_many) = (allocated(signs[0]), allocated(signs[0]));
    assert!(among_many < 2 * alone, "{among_many} bytes, against {alone}");
}

#[test]
fn a_client_that_stops_reading_is_told_no_more_changes_and_then_gets_the_chunks_anew() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.summon(statue(on_ground(-5.5, -5.5)));
    kit.pass(60);
    kit.seen(ann).read_only(0);
    for round in 0..150 {
        kit.fill(at(16, 4, 16), at(31, 67, 31), ["glass", "tinted_glass"][round % 2]);
        kit.pass(1);
    }
    let waiting = kit.seen(ann).backlog();
    assert!((4 * MIB..5 * MIB).contains(&waiting), "{waiting} bytes wait");
    kit.seen(ann).packets.clear();
    kit.seen(ann).read_only(4 * BYTES_PER_TICK);
    kit.drain(ann);
    let seen = kit.seen(ann);
    let place = [1_i32.to_be_bytes(), 1_i32.to_be_bytes()].concat();
    assert_eq!(seen.all::<Chunk<'_>>().filter(|it| it.starts_with(&place)).count(), 1);
    assert_eq!((seen.count::<DestroyEntities<'_>>(), seen.count::<SpawnEntity>()), (1, 1));
}
