//! All or nothing, over scores, items, data and tasks.

use serde_json::json;
use terrane_data::{BlockState, Text};
use terrane_plugins::ItemHolder::{Container, Player};
use terrane_plugins::RefusalKind::{Conflict, Invalid, Unmet};
use terrane_plugins::Target::{Block, Global};
use terrane_plugins::{DataOwner, Refusal, Scope};
use terrane_scoreboard::Action;

use super::{HOME, Stage, player, refusal, stack, there};
use crate::actor::{Who, item};
use crate::first_world::InFirstWorld;
use crate::kit::at;

/// Ann has five coins, and a chest beside her has three diamonds.
fn shop() -> (Stage, Who) {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.track(&["dummy"]);
    stage.set(HOME, "chest");
    stage.global.shard().scoreboard.set("ann", "dummy", 5).unwrap();
    stage
        .within(Block(HOME.in_first()), |it| {
            it.give(Container(HOME.in_first()), &stack("diamond", 1), 3)
        })
        .unwrap();
    (stage, ann)
}

/// Everything but the commit.
fn begin_buying(scope: &mut Scope<'_>) -> Result<(), Refusal> {
    let ann = player("ann");
    scope.begin()?;
    let taken = scope.take(Container(HOME.in_first()), |_| true, Some(1))?;
    scope.give(Player(ann), &taken[0], 1)?;
    scope.set_data(DataOwner::Entity(ann), "bought", &json!(true))?;
    scope.schedule("note", &json!("receipt"), there(Global))?;
    scope.score("#shop", "dummy", Action::Add(5, 0..=i32::MAX))?;
    scope.score("ann", "dummy", Action::Add(-5, 0..=i32::MAX)).map(drop)
}

/// The shop's coins, the diamonds in the chest and with Ann, whether she has the mark, and the receipts.
fn books(stage: &mut Stage, ann: Who) -> (Option<i32>, u8, usize, bool, usize) {
    let (left, is_marked) = stage.within(player("ann"), |it| {
        let left =
            it.items(Container(HOME.in_first())).unwrap().iter().flatten().map(|it| it.count).sum();
        (left, it.data(DataOwner::Entity(it.subject()), "bought").unwrap().is_some())
    });
    let (coins, receipts) = (stage.score("#shop", "dummy"), stage.noted().len());
    (coins, left, stage.count(ann, "diamond"), is_marked, receipts)
}

#[test]
fn a_purchase_happens_whole_or_not_at_all() {
    let (mut stage, ann) = shop();
    let buy = |it: &mut Scope<'_>| refusal(begin_buying(it).and_then(|()| it.commit()));
    assert_eq!(stage.within(player("ann"), buy), None);
    assert_eq!(stage.within(player("ann"), buy), Some(Unmet));
    assert_eq!(books(&mut stage, ann), (Some(5), 2, 1, true, 1));
}

#[test]
fn a_transaction_that_is_rolled_back_left_open_or_overtaken_changes_nothing() {
    let (mut stage, ann) = shop();
    stage.within(player("ann"), |it| {
        let board = &it.shard().scoreboard;
        begin_buying(it).unwrap();
        it.roll_back();

        begin_buying(it).unwrap();
        board.set("ann", "dummy", 4).unwrap();
        assert_eq!(refusal(it.commit()), Some(Unmet));
        board.set("ann", "dummy", 5).unwrap();

        begin_buying(it).unwrap();
        assert_eq!(it.score("#price", "dummy", Action::Read), Ok(None));
        board.set("#price", "dummy", 9).unwrap();
        assert_eq!(refusal(it.commit()), Some(Conflict));

        begin_buying(it).unwrap();
    });
    assert_eq!(books(&mut stage, ann), (None, 3, 0, false, 0));
}

#[test]
fn a_transaction_sees_its_own_changes_and_refuses_what_it_could_not_undo() {
    let (mut stage, _) = shop();
    stage.within(player("ann"), |it| {
        let ann = it.subject();
        begin_buying(it).unwrap();
        assert_eq!(it.score("ann", "dummy", Action::Read), Ok(Some(0)));
        assert_eq!(it.items(Player(ann)).unwrap()[0], Some(stack("diamond", 1)));
        assert!(it.data(DataOwner::Entity(ann), "bought").unwrap().is_some());
        let outcomes = [
            it.begin(),
            it.set_block(HOME.in_first(), BlockState::AIR),
            it.close_menu(ann),
            it.tell(ann, Text::literal("thanks")),
        ];
        assert_eq!(outcomes.map(refusal), [Some(Invalid); 4]);
    });
}

#[test]
fn no_item_can_be_taken_twice_through_the_two_halves_of_a_chest() {
    let (west, east) = (at(4, 0, 4), at(5, 0, 4));
    // The second pair point at each other, but are no double chest.
    for eastern in ["chest[facing=north,type=right]", "chest[facing=south,type=left]"] {
        let (mut stage, _) = shop();
        stage.set(west, "chest[facing=north,type=left]");
        stage.set(east, eastern);
        let taken = stage.within(Block(HOME.in_first()), move |it| {
            it.give(Container(west.in_first()), &stack("diamond", 1), 1).unwrap();
            it.begin().unwrap();
            let taken = [west, east]
                .map(|half| it.take(Container(half.in_first()), |_| true, None).unwrap());
            it.commit().unwrap();
            taken.concat()
        });
        assert_eq!(taken, [stack("diamond", 1)], "{eastern}");
    }
}

#[test]
fn what_is_sold_from_an_open_chest_cannot_be_clicked_out_of_it_too() {
    let (mut stage, ann) = shop();
    stage.touch(ann, HOME);
    assert_eq!(stage.seen(ann).slots[0], Some((item("diamond"), 3)));
    stage.within(Block(HOME.in_first()), |it| begin_buying(it).and_then(|()| it.commit())).unwrap();
    stage.click(ann, 0, 0, 1);
    assert_eq!(books(&mut stage, ann), (Some(5), 0, 3, true, 1));
}

#[test]
fn items_that_do_not_all_fit_are_not_given() {
    let (mut stage, ann) = shop();
    let outcome = stage.within(Block(HOME.in_first()), |it| {
        it.give(Player(player("ann")), &stack("stone", 1), 36 * 64 + 1)
    });
    assert_eq!((refusal(outcome), stage.count(ann, "stone")), (Some(Unmet), 0));
}
