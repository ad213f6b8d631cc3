//! What a block keeps of the item that it was placed from.

use serde_json::json;
use terrane_data::{BlockPos, GameMode};
use terrane_protocol::clientbound::{ActionBar, OpenWindow, SystemChat};
use terrane_protocol::serverbound::{DigAction, Play};

use crate::actor::{Who, dig, item};
use crate::kit::{Kit, at};
use crate::large_items::stack;

/// Near enough for its drops to be picked up.
const PLACE: BlockPos = BlockPos::new(1, -60, 0);

impl Kit {
    /// Mines a block by hand, and waits for its drops.
    fn mine(&mut self, who: Who, at: BlockPos) {
        self.send(who, [dig(DigAction::Start, at), dig(DigAction::Finish, at)]);
        while self.block(at) != "minecraft:air" {
            self.pass(20);
        }
        self.pass(20);
        self.move_to(who, at.bottom_center());
        self.pass(5);
    }
}

#[test]
fn a_block_gives_its_item_back_whole_also_after_a_restart() {
    let books = json!([{ "slot": 3, "item": { "id": "book", "count": 7, "components": { "lore": ["old"] } } }]);
    for (name, components) in [
        ("red_shulker_box", json!({ "container": books, "custom_name": "Kit", "lore": ["mine"] })),
        ("hopper", json!({ "container": books })),
        ("player_head", json!({ "profile": "Alex" })),
        ("white_banner", json!({ "banner_patterns": [{ "pattern": "cross", "color": "red" }] })),
        ("oak_sign", json!({ "custom_name": "Notice" })),
        ("dirt", json!({ "custom_data": { "lucky": 1 } })),
    ] {
        let mut kit = Kit::arena();
        let (ann, given) = (kit.join("ann"), stack(name, components));
        kit.give_stack(ann, &given);
        kit.touch(ann, at(1, -1, 0));
        assert_eq!(kit.count(ann, name), 0, "{name}");
        kit.save().unwrap();
        let mut kit = kit.restart(|_| ());
        let ann = kit.join("ann");
        kit.mine(ann, PLACE);
        assert_eq!((kit.count_like(ann, &given), kit.count(ann, name)), (1, 1), "{name}");
        assert_eq!(kit.count(ann, "book") + kit.dropped("book").len(), 0, "{name}");
    }
}

#[test]
fn a_door_gives_its_name_back_from_either_half() {
    let mut kit = Kit::arena();
    let (ann, door) = (kit.join("ann"), stack("oak_door", json!({ "custom_name": "Front" })));
    kit.give_stack(ann, &door);
    kit.touch(ann, at(1, -1, 0));
    kit.mine(ann, at(1, 1, 0));
    assert_eq!(kit.count_like(ann, &door), 1);
}

#[test]
fn a_shulker_box_opens_takes_items_but_no_box_and_drops_with_them_in_creative_too() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    ["shulker_box", "diamond", "blue_shulker_box"].into_iter().for_each(|it| kit.give(ann, it, 1));
    kit.touch(ann, at(1, -1, 0));
    kit.touch(ann, PLACE);
    [55, 56].into_iter().for_each(|slot| kit.click(ann, slot, 0, 1));
    assert!(kit.seen(ann).was_told::<SystemChat<'_>>("cannot hold another"));
    assert_eq!(kit.seen(ann).slots[..2], [Some((item("diamond"), 1)), None]);
    kit.set_mode(ann, GameMode::Creative);
    kit.mine(ann, PLACE);
    let filled = stack("shulker_box", json!({ "container": [{ "slot": 0, "item": "diamond" }] }));
    assert_eq!((kit.count_like(ann, &filled), kit.count(ann, "diamond")), (1, 0));
}

#[test]
fn a_chest_has_its_items_contents_and_name_and_spills_the_contents() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let contents = json!([{ "slot": 26, "item": { "id": "diamond", "count": 3 } }]);
    kit.give_stack(ann, &stack("chest", json!({ "container": contents, "custom_name": "Vault" })));
    kit.touch(ann, at(1, -1, 0));
    kit.touch(ann, PLACE);
    assert!(kit.seen(ann).was_told::<OpenWindow<'_>>("Vault"));
    assert_eq!(kit.seen(ann).slots[26], Some((item("diamond"), 3)));
    kit.mine(ann, PLACE);
    let named = stack("chest", json!({ "custom_name": "Vault" }));
    assert_eq!((kit.count_like(ann, &named), kit.count(ann, "diamond")), (1, 3));
}

#[test]
fn a_box_whose_contents_have_no_slots_is_not_placed() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let odd = stack("barrel", json!({ "container": [{ "slot": 27, "item": "diamond" }] }));
    kit.give_stack(ann, &odd);
    kit.touch(ann, at(1, -1, 0));
    assert!(kit.seen(ann).was_told::<SystemChat<'_>>("do not fit the 27 slots"));
    assert_eq!((kit.block(PLACE), kit.count_like(ann, &odd)), ("minecraft:air".into(), 1));
}

#[test]
fn a_locked_chest_opens_from_neither_half_without_its_key() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let lock = json!({ "lock": { "components": { "custom_name": "Key" } } });
    kit.give_stack(ann, &stack("chest", lock));
    kit.give(ann, "chest", 1);
    kit.give_stack(ann, &stack("stick", json!({ "custom_name": "Key" })));
    kit.touch(ann, at(0, -1, 2));
    kit.send(ann, [Play::HeldSlot(1)]);
    kit.touch(ann, at(1, -1, 2));
    [0, 1].into_iter().for_each(|x| kit.touch(ann, at(x, 0, 2)));
    assert_eq!(kit.seen(ann).count::<OpenWindow<'_>>(), 0);
    assert!(kit.seen(ann).was_told::<ActionBar<'_>>("container.isLocked"));
    kit.send(ann, [Play::HeldSlot(2)]);
    kit.touch(ann, at(1, 0, 2));
    assert_eq!(kit.seen(ann).slots.len(), 54 + 36);
}
