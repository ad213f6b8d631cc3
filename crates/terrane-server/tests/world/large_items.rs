//! The limits on the bytes of items, and that no refusal costs an item.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use terrane_data::{BlockPos, Components, GameMode, ItemStack, Nbt};
use terrane_protocol::clientbound::{Equipment, ItemMetadata, SystemChat};
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_records::ChunkV2;
use terrane_rules::blocks::container_slots;
use terrane_rules::items::spill;
use terrane_rules::operations::EntityOperation;
use terrane_store::{Options, Record, Registry, Store};
use terrane_sync::Epoch;

use crate::actor::{Who, dig, item};
use crate::first_world::InFirstWorld;
use crate::kit::{Kit, at, on_ground};
use crate::orders::Orders;

const MIB: usize = 1 << 20;
const HAND: i16 = 36;

pub fn stack(name: &str, components: Value) -> ItemStack {
    let Some(Nbt::Compound(data)) = Nbt::from_json(components) else { panic!("no compound") };
    ItemStack::from_data(item(name), 1, &data).unwrap()
}

/// An item with a little under `mib` MiB of lore. Those with different marks do not stack.
fn heavy(name: &str, mib: f64, mark: usize) -> ItemStack {
    let line = "x".repeat((mib * MIB as f64) as usize / 50 - 200);
    stack(name, json!({ "lore": vec![line; 50], "repair_cost": mark + 1 }))
}

/// A shulker box of about `mib` MiB, which only packing or an import can make.
fn heavy_box(mib: usize, mark: usize) -> ItemStack {
    let contents = vec![Some(heavy("stone", 1.0, mark)); mib];
    let components = Components::default().with_contents(&contents);
    ItemStack { components, ..ItemStack::new(item("shulker_box"), 1) }
}

fn create(slot: i16, stack: Option<&ItemStack>) -> Play {
    Play::CreativeSlot { slot, stack: stack.cloned() }
}

impl Kit {
    pub fn give_stack(&mut self, who: Who, stack: &ItemStack) {
        let stack = stack.clone();
        self.on(who, |it| it.give(stack));
    }

    pub fn count_like(&mut self, who: Who, stack: &ItemStack) -> usize {
        let stack = stack.clone();
        self.on(who, move |it| it.count_items(|it| it.is_like(&stack)))
    }

    fn was_refused(&mut self, who: Who, why: &str) -> bool {
        self.seen(who).was_told::<SystemChat<'_>>(why)
    }

    fn slots_of(&mut self, at: BlockPos) -> Vec<Option<ItemStack>> {
        let read = move |region: &mut terrane_world::Region<'_>| container_slots(region, &[at]);
        self.run(async move |global| global.at(at.chunk().in_first(), read).await.unwrap())
    }

    fn stored(&mut self, at: BlockPos) -> usize {
        self.slots_of(at).iter().flatten().map(|stack| usize::from(stack.count)).sum()
    }

    fn creative(&mut self, name: &str) -> Who {
        let who = self.join(name);
        self.set_mode(who, GameMode::Creative);
        self.pass(1);
        who
    }

    fn save_bytes(&mut self) -> u64 {
        self.save().unwrap();
        let files = self.server().game().settings.folder.join("save").read_dir().unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum()
    }
}

#[test]
fn a_full_inventory_leaves_large_items_on_the_ground_and_in_the_chest() {
    let mut kit = Kit::arena();
    let (ann, boxes) = (kit.join("ann"), heavy_box(10, 0));
    (0..7).for_each(|_| kit.give_stack(ann, &boxes));
    kit.pass(20);
    assert_eq!((kit.count(ann, "shulker_box"), kit.dropped("shulker_box")), (6, vec![1]));

    kit.set(at(2, 0, 0), "barrel");
    kit.touch(ann, at(2, 0, 0));
    kit.click(ann, 54, 0, 1);
    kit.pass(5);
    assert_eq!((kit.count(ann, "shulker_box"), kit.stored(at(2, 0, 0))), (6, 1));
    kit.click(ann, 0, 0, 0);
    assert!(kit.was_refused(ann, "an inventory holds 64 MiB"));
    assert_eq!((kit.count(ann, "shulker_box"), kit.stored(at(2, 0, 0))), (6, 1));
}

#[test]
fn a_container_and_a_chunk_take_only_so_much_and_the_rest_stays_with_the_player() {
    let mut kit = Kit::arena();
    let (ann, boxes) = (kit.join_at("ann", 5.5, 5.5), heavy_box(10, 0));
    let barrels = [at(7, 0, 5), at(3, 0, 5), at(5, 0, 7), at(5, 0, 3)];
    for barrel in barrels {
        kit.set(barrel, "barrel");
        kit.touch(ann, barrel);
        (kit.count(ann, "shulker_box")..5).for_each(|_| kit.give_stack(ann, &boxes));
        (54..59).for_each(|slot| kit.click(ann, slot, 0, 1));
    }
    assert_eq!(barrels.map(|barrel| kit.stored(barrel)), [4, 4, 4, 0]);
    assert_eq!(kit.count(ann, "shulker_box"), 5);
    assert!(kit.was_refused(ann, "this container holds 48 MiB"));
    assert!(kit.was_refused(ann, "the blocks of a chunk hold 128 MiB"));
    kit.send(ann, [Play::CloseWindow(4)]);
    kit.touch(ann, at(7, -1, 7));
    assert_eq!(
        (kit.block(at(7, 0, 7)), kit.count(ann, "shulker_box")),
        ("minecraft:air".into(), 5)
    );
}

#[test]
fn full_ground_refuses_a_throw_and_a_spill_and_a_death_keeps_what_it_cannot_drop() {
    let mut kit = Kit::arena();
    let (ann, boxes) = (kit.join_at("ann", 8.5, 8.5), heavy_box(10, 0));
    kit.give_stack(ann, &boxes);
    kit.give_stack(ann, &boxes);
    kit.give(ann, "dirt", 1);
    kit.set(at(10, 0, 8), "barrel");
    kit.touch(ann, at(10, 0, 8));
    kit.click(ann, 55, 0, 1);
    for _ in 0..7 {
        let (place, stack) = (at(2, 0, 2), boxes.clone());
        kit.run(async move |global| {
            global
                .at(place.chunk().in_first(), move |region| spill(region, stack, place))
                .await
                .unwrap()
        });
    }
    kit.send(ann, [Play::CloseWindow(1), dig(DigAction::DropStack, at(0, 0, 0))]);
    assert!(kit.was_refused(ann, "64 MiB of item data lie on the ground"));
    kit.send(ann, [dig(DigAction::Start, at(10, 0, 8)), dig(DigAction::Finish, at(10, 0, 8))]);
    kit.pass(80);
    assert_eq!(kit.stored(at(10, 0, 8)), 1);
    kit.on(ann, |it| it.order(EntityOperation::Kill));
    assert_eq!((kit.count(ann, "shulker_box"), kit.dropped("shulker_box").len()), (1, 7));
    assert_eq!((kit.count(ann, "dirt"), kit.dropped("dirt")), (0, vec![1]));
}

#[test]
fn copies_run_out_and_joining_again_brings_no_more() {
    let mut kit = Kit::arena();
    let ann = kit.creative("ann");
    let clone_and_throw = |kit: &mut Kit, who| {
        for _ in 0..40 {
            kit.click(who, HAND, 0, 3);
            kit.click(who, -999, 0, 0);
        }
        kit.dropped("saddle").len()
    };
    kit.send(ann, [create(HAND, Some(&heavy("saddle", 1.0, 0)))]);
    assert_eq!(clone_and_throw(&mut kit, ann), 40);
    kit.leave(ann);
    let ann = kit.join_at("ann", 40.5, 40.5);
    let thrown = clone_and_throw(&mut kit, ann);
    assert!((60..=65).contains(&thrown), "{thrown}");
    assert!(kit.was_refused(ann, "a player copies 64 MiB"));
}

#[test]
fn a_creative_move_is_no_copy_and_a_refused_one_loses_nothing_in_either_order() {
    let mut kit = Kit::arena();
    let (ann, saddle) = (kit.creative("ann"), heavy("saddle", 1.0, 0));
    kit.send(ann, [create(9, Some(&saddle))]);
    for from in (9..11).cycle().take(100) {
        kit.send(ann, [create(from, None), create(19 - from, Some(&saddle))]);
    }
    assert!(!kit.was_refused(ann, "refused"));

    // With this the inventory has no room for even a moment's second saddle.
    (0..6).for_each(|_| kit.give_stack(ann, &heavy_box(10, 1)));
    (0..3).for_each(|mark| kit.give_stack(ann, &heavy("stick", 1.0, mark)));
    kit.pass(20);
    kit.send(ann, [create(20, Some(&saddle)), create(9, None)]);
    assert!(kit.was_refused(ann, "an inventory holds"));
    assert_eq!(kit.count_like(ann, &saddle), 1);

    kit.pass(40);
    kit.send(ann, [create(9, None), create(21, Some(&heavy("stick", 1.0, 9)))]);
    kit.send(ann, [create(20, Some(&saddle))]);
    assert_eq!(kit.count_like(ann, &saddle) + kit.dropped("saddle").len(), 1);
}

#[test]
fn a_creative_client_moves_splits_and_drops_what_it_was_sent_only_a_part_of() {
    let mut kit = Kit::arena();
    let ann = kit.creative("ann");
    let Some(Nbt::Compound(data)) = Nbt::from_json(json!({ "mod:glow": 1, "rarity": "epic" }))
    else {
        unreachable!()
    };
    let (gems, boxes) = (ItemStack::salvage(item("emerald"), 6, data).stack, heavy_box(3, 0));
    [&gems, &boxes].into_iter().for_each(|stack| kit.give_stack(ann, stack));
    kit.pass(2);
    let [seen_gems, seen_box] = [36, 37].map(|at| kit.seen(ann).stacks[at].clone().unwrap());
    assert!(seen_gems.components.get("mod:glow").is_none() && seen_box.encoded_len() < 1000);

    kit.send(ann, [create(36, None), create(9, Some(&seen_gems.with_count(4)))]);
    kit.send(ann, [create(10, Some(&seen_box)), create(37, None)]);
    kit.send(ann, [create(11, Some(&seen_gems.with_count(1)))]);
    kit.send(ann, [create(-1, Some(&seen_gems.with_count(1)))]);
    assert_eq!((kit.count_like(ann, &gems), kit.count_like(ann, &boxes)), (5, 1));
    assert_eq!(kit.dropped("emerald"), [1]);

    let bob = kit.creative("bob");
    kit.send(bob, [create(9, Some(&seen_box))]);
    assert!(kit.was_refused(bob, "an item that you no longer have"));
    assert_eq!(kit.count(bob, "shulker_box"), 0);
}

#[test]
fn others_are_sent_only_what_shows_of_a_held_or_dropped_item() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join("ann"), kit.join_at("bob", 9.5, 9.5));
    let data = json!({ "custom_data": { "a": "x".repeat(60_000) }, "item_model": "mod:wand" });
    kit.give_stack(ann, &stack("stick", data).with_count(2));
    kit.send(ann, [dig(DigAction::DropItem, at(0, 0, 0))]);
    kit.walk(ann, on_ground(0.5, -3.0));
    let cat = kit.join("cat");
    for who in [bob, cat] {
        let seen = kit.seen(who);
        assert!(seen.was_told::<Equipment<'_>>("mod:wand"));
        assert!(seen.was_told::<ItemMetadata<'_>>("mod:wand"));
        assert!(
            !seen.was_told::<Equipment<'_>>("xxx") && !seen.was_told::<ItemMetadata<'_>>("xxx")
        );
    }
}

#[test]
fn a_record_holds_a_stack_once_and_compressed_and_it_comes_back_whole() {
    let mut kit = Kit::arena();
    let (ann, saddle) = (kit.join("ann"), heavy("saddle", 1.0, 0));
    let before = kit.save_bytes();
    (0..33).for_each(|_| kit.give_stack(ann, &saddle));
    let grown = kit.save_bytes() - before;
    assert!(grown < 8000, "{grown} bytes");
    let mut kit = kit.restart(|_| ());
    let ann = kit.join("ann");
    assert_eq!(kit.count_like(ann, &saddle), 33);
}

/// A container as version 1 of its record has it, with every stack whole and not compressed.
#[derive(Serialize, Deserialize)]
enum OldContainer {
    Container(Vec<(u8, (String, u8, Components))>),
}

impl Record for OldContainer {
    const NAME: &str = "terrane:block_entity";
    const VERSION: u16 = 1;
}

/// A shard with these barrels in chunk 0, 0, and the stack in each of their slots.
fn old_shard(barrels: &[BlockPos], stack: &ItemStack) -> tempfile::TempDir {
    const CHUNK_KEY: [u8; 12] = [0; 12];
    let mut builder = Kit::arena();
    builder.force(0, 0, true);
    barrels.iter().for_each(|&barrel| builder.set(barrel, "barrel"));
    builder.save().unwrap();
    let chunk: ChunkV2 = builder.server().game().store.get(&CHUNK_KEY).unwrap().unwrap();

    let (folder, mut registry) = (tempfile::TempDir::new().unwrap(), Registry::new());
    registry.register::<OldContainer>().register::<ChunkV2>();
    let store = Store::open(folder.path().join("save"), registry, Options::default()).unwrap();
    store.capture(|heap| heap.put(&CHUNK_KEY, &chunk));
    let slot = |at| (at, (stack.item.name().into(), 1, stack.components.clone()));
    let full = OldContainer::Container((0..27).map(slot).collect());
    for barrel in barrels {
        let key = [&CHUNK_KEY[..], &barrel.y.to_be_bytes(), &[(barrel.x << 4 | barrel.z) as u8]];
        store.capture(|heap| heap.put(&key.concat(), &full));
    }
    store.commit(Epoch(1)).unwrap();
    folder
}

#[test]
fn a_chunk_that_was_saved_over_its_limit_opens_whole_with_one_copy_and_can_only_be_emptied() {
    let saddle = heavy("saddle", 0.12, 0);
    let barrels: Vec<_> = (0..48).map(|n| at(2 + n % 8, 0, 2 + n / 8)).collect();
    let mut kit = Kit::arena_in(old_shard(&barrels, &saddle));
    let ann = kit.join("ann");
    let is_shared = |it: &&ItemStack| std::ptr::eq(it.components.wire(), saddle.components.wire());
    for &barrel in &barrels {
        assert_eq!(kit.slots_of(barrel).iter().flatten().filter(is_shared).count(), 27);
    }
    kit.touch(ann, barrels[0]);
    kit.click(ann, 0, 0, 1);
    kit.click(ann, 62, 0, 1);
    assert!(kit.was_refused(ann, "the blocks of a chunk hold 128 MiB"));
    assert_eq!((kit.count_like(ann, &saddle), kit.stored(barrels[0])), (1, 26));
}
