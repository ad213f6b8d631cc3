//! The exact changes that clients get.

use terrane_scoreboard::Criterion::Dummy;
use terrane_scoreboard::DisplaySlot::{List, Sidebar};
use terrane_scoreboard::{Change, MAX_HOLDERS_PER_CHANGE};

use crate::World;
use crate::large::entity;

fn score(holder: &str, value: i32) -> Change {
    let (holder, objective) = (holder.into(), "n".into());
    Change::SetScore { holder, objective, value, display_name: None, number_format: None }
}

#[test]
fn an_objective_is_sent_from_its_first_slot_to_its_last() {
    let World { board, token, .. } = World::with(&[("n", Dummy)]);
    board.set("a", "n", 1).unwrap();
    assert_eq!(board.changes(&token), []);
    board.set_display(&token, Sidebar, Some("n")).unwrap();
    board.set_display(&token, List, Some("n")).unwrap();
    let add = Change::AddObjective(board.structure().objective("n").unwrap().clone());
    let show = |slot| Change::SetDisplay { slot, objective: Some("n".into()) };
    assert_eq!(board.changes(&token), [add, show(List), show(Sidebar), score("a", 1)]);
    board.set_display(&token, List, None).unwrap();
    assert_eq!(board.changes(&token), [Change::SetDisplay { slot: List, objective: None }]);
    board.set_display(&token, Sidebar, None).unwrap();
    assert_eq!(board.changes(&token), [Change::RemoveObjective("n".into())]);
}

#[test]
fn a_ticks_writes_are_coalesced_and_a_joiner_does_not_see_ahead() {
    let World { board, token, .. } = World::with(&[("n", Dummy)]);
    board.set_display(&token, Sidebar, Some("n")).unwrap();
    board.set("a", "n", 1).unwrap();
    let first = board.changes(&token);
    board.set_display(&token, Sidebar, None).unwrap();
    for (holder, amount) in [("a", 5), ("a", -5), ("b", 1), ("b", 1), ("c", 1)] {
        board.add(holder, "n", amount).unwrap();
    }
    board.reset_all("c");
    board.set_display(&token, Sidebar, Some("n")).unwrap();
    assert_eq!(board.client_state(&token), first);
    assert_eq!(board.changes(&token), [score("b", 2)]);
    assert_eq!(board.changes(&token), []);
}

#[test]
fn a_large_team_is_sent_in_batches() {
    let World { board, token, .. } = World::new();
    board.add_team(&token, "all", None).unwrap();
    for holder in 0..=MAX_HOLDERS_PER_CHANGE {
        board.join(&entity(holder), "all").unwrap();
    }
    let changes = board.changes(&token);
    let sizes = changes.iter().filter_map(|change| match change {
        Change::Join { holders, .. } => Some(holders.len()),
        _ => None,
    });
    assert!(sizes.eq([MAX_HOLDERS_PER_CHANGE, 1]));
    assert_eq!(board.client_state(&token), changes);
}
