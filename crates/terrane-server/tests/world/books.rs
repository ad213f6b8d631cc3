//! Writing, signing and reading books.

use serde_json::{Value, json};
use terrane_data::{Compound, GameMode, ItemStack, Nbt, Rotation};
use terrane_protocol::clientbound::{OpenBook, SystemChat};
use terrane_protocol::serverbound::{BookEdit, DigAction, Hand, Play};

use crate::actor::{Who, dig, item};
use crate::kit::{Kit, at};
use crate::orders::Orders;

fn edit(slot: i32, pages: &[&str], title: Option<&str>) -> Play {
    let pages = pages.iter().map(|&page| page.into()).collect();
    Play::EditBook(Box::new(BookEdit { slot, pages, title: title.map(Into::into) }))
}

/// The components of the player's only stack of this item.
fn components(kit: &mut Kit, who: Who, name: &str) -> Value {
    let wanted = item(name);
    kit.on(who, move |player| {
        let found = std::cell::RefCell::new(Vec::new());
        player.count_items(|stack| {
            found.borrow_mut().extend((stack.item == wanted).then(|| stack.components.to_data()));
            false
        });
        let [data] = found.into_inner().try_into().unwrap();
        Nbt::Compound(data).to_json()
    })
}

#[test]
fn a_book_is_written_signed_and_read_in_either_hand_and_outlasts_restarts() {
    const MARKUP: &str = r#"{"text":"a","click_event":{"action":"run_command","command":"/op b"}}"#;
    for (hand, slot) in [(Hand::Main, 0), (Hand::Off, BookEdit::OFF_HAND)] {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        let named = Compound::from([("custom_name".to_owned(), Nbt::from("Diary"))]);
        let book = ItemStack::from_data(item("writable_book"), 1, &named).unwrap();
        kit.on(ann, |player| player.give(book));
        if hand == Hand::Off {
            kit.send(ann, [dig(DigAction::SwapHands, at(0, 0, 0))]);
        }
        kit.send(ann, [edit(slot, &["One\nline", ""], None)]);

        kit.save().unwrap();
        let mut kit = kit.restart(|_| {});
        let ann = kit.join("ann");
        let draft = components(&mut kit, ann, "writable_book");
        let pages = json!([{ "raw": "One\nline" }, { "raw": "" }]);
        assert_eq!(draft["minecraft:writable_book_content"]["pages"], pages);
        let read = Play::UseItem { hand, sequence: 1, rotation: Rotation::default() };
        kit.send(ann, [read.clone(), edit(slot, &[MARKUP], Some("Tale")), read]);
        assert!(kit.seen(ann).all::<OpenBook>().eq([[hand as u8]]));

        kit.save().unwrap();
        let mut kit = kit.restart(|_| {});
        let ann = kit.join("ann");
        kit.send(ann, [edit(slot, &["Forged"], Some("Lie"))]);
        let content = json!({
            "title": { "raw": "Tale" }, "author": "ann", "pages": [{ "raw": MARKUP }], "resolved": 1,
        });
        assert_eq!(
            components(&mut kit, ann, "written_book"),
            json!({ "minecraft:custom_name": "Diary", "minecraft:written_book_content": content })
        );
        assert_eq!(kit.count(ann, "writable_book"), 0);
    }
}

#[test]
fn the_fullest_book_that_the_game_allows_is_kept() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.give(ann, "writable_book", 1);
    let page = "語".repeat(1024);
    for (title, name) in [(None, "writable_book"), (Some("Tale"), "written_book")] {
        kit.send(ann, [edit(0, &[page.as_str(); 100], title)]);
        let content = &components(&mut kit, ann, name)[format!("minecraft:{name}_content")];
        assert!(content["pages"] == json!(vec![json!({ "raw": page }); 100]), "{name}");
    }
}

#[test]
fn an_edit_of_anything_but_a_held_book_and_quill_changes_nothing_and_says_so() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.give(ann, "writable_book", 1);
    kit.give(ann, "stone", 1);
    kit.seen(ann).packets.clear();
    kit.send(ann, [-1, 1, 2, 9, 36, i32::MAX].map(|slot| edit(slot, &["a"], Some("b"))));
    assert_eq!(kit.seen(ann).count::<SystemChat>(), 6);
    kit.set_mode(ann, GameMode::Spectator);
    kit.send(ann, [edit(0, &["a"], None)]);
    assert_eq!(components(&mut kit, ann, "writable_book"), json!({}));
    assert_eq!((kit.count(ann, "stone"), kit.count(ann, "written_book")), (1, 0));
}
