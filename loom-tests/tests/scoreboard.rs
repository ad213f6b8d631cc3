//! The scoreboard's writers against each other, against the global tick and against a cut.
#![cfg(loom)]

use std::sync::Arc;

use loom::thread::{self, JoinHandle};
use loom_tests::model;
use terrane_scoreboard::{Action, Change, Criterion, DisplaySlot, Operation, Scoreboard, Step};
use terrane_sync::{Gate, GlobalOwner, GlobalToken, Patience};

/// Two holders that are in different shards, also of the two that there are under loom.
const A: &str = "a";
const B: &str = "d";

#[test]
fn no_member_outlives_its_team() {
    model(|| {
        let (board, token, _) = board();
        board.add_team(&token, "red", None).unwrap();
        let joiner = spawn(&board, |board| board.join(A, "red"));
        board.remove_team(&token, "red").unwrap();
        let _either = joiner.join().unwrap();
        assert_eq!(board.membership().team_of(A), None);
        assert_eq!(board.membership().members("red").count(), 0);
    });
}

#[test]
fn opposite_two_holder_operations_happen_one_after_the_other() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        board.set(B, "n", 10).unwrap();
        let other = spawn(&board, |board| board.operate(B, "n", Operation::Add, A, "n"));
        board.operate(A, "n", Operation::Swap, B, "n").unwrap();
        other.join().unwrap().unwrap();
        let scores = [A, B].map(|holder| board.get(holder, "n").unwrap().unwrap());
        assert!(matches!(scores, [10, 11] | [11, 1]), "{scores:?}");
    });
}

#[test]
fn a_write_that_races_removal_and_re_creation_leaves_no_orphan() {
    model(|| {
        let (board, token, _) = board();
        board.set(A, "n", 100).unwrap();
        let writer = spawn(&board, |board| board.add(A, "n", 1));
        board.remove_objective(&token, "n").unwrap();
        board.add_objective(&token, "n", Criterion::Dummy, None).unwrap();
        // A result of 1 means that the write found no score, so it was to the new objective.
        let expected = (writer.join().unwrap() == Ok(1)).then_some(1);
        assert_eq!(board.get(A, "n"), Ok(expected));
    });
}

#[test]
fn a_write_that_races_the_first_display_reaches_clients_once() {
    model(|| {
        let (board, token, _) = board();
        board.set_display(&token, DisplaySlot::Sidebar, Some("n")).unwrap();
        let writer = spawn(&board, |board| board.set(A, "n", 1));
        let mut changes = board.changes(&token);
        writer.join().unwrap().unwrap();
        changes.extend(board.changes(&token));
        assert_eq!(changes.iter().filter(|it| matches!(it, Change::SetScore { .. })).count(), 1);
    });
}

#[test]
fn a_cut_finds_a_dead_entity_whole_or_forgotten() {
    model(|| {
        let (board, token, gate) = board();
        board.add_team(&token, "red", None).unwrap();
        board.join(A, "red").unwrap();
        board.set(A, "n", 1).unwrap();
        let reaper = spawn(&board, |board| board.forget(A));
        let forever = Patience { shut: std::time::Duration::MAX, total: std::time::Duration::MAX };
        let look = |_| assert_eq!(board.holders().is_empty(), board.team_of(A).is_none());
        gate.cut(forever, look).unwrap();
        reaper.join().unwrap();
    });
}

#[test]
fn opposite_transactions_happen_one_after_the_other() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        let other = spawn(&board, |board| pay(board, B, A));
        assert!(pay(&board, A, B));
        let expected = if other.join().unwrap() { [1, 0] } else { [0, 1] };
        assert_eq!([A, B].map(|holder| board.get(holder, "n").unwrap().unwrap()), expected);
    });
}

#[test]
fn a_transaction_loses_no_plain_add() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        let other = spawn(&board, |board| board.add(B, "n", 10));
        assert!(pay(&board, A, B));
        other.join().unwrap().unwrap();
        assert_eq!([A, B].map(|holder| board.get(holder, "n").unwrap().unwrap()), [0, 11]);
    });
}

#[test]
fn reads_without_the_lock_never_see_half_of_a_transaction() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        // The first reads make the copies. The payment then changes one score and creates the other.
        assert_eq!([A, B].map(|holder| board.get(holder, "n").unwrap()), [Some(1), None]);
        let payer = spawn(&board, |board| pay(board, A, B));
        let seen = [A, B, A].map(|holder| board.get(holder, "n").unwrap());
        let is_paid = [seen[0] == Some(0), seen[1] == Some(1), seen[2] == Some(0)];
        assert!(is_paid.is_sorted(), "{seen:?}");
        assert!(payer.join().unwrap());
        assert_eq!([A, B].map(|holder| board.get(holder, "n").unwrap()), [Some(0), Some(1)]);
    });
}

#[test]
fn a_read_that_makes_or_mends_a_copy_hides_no_write() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        let reader = spawn(&board, |board| [(); 2].map(|()| board.get(A, "n").unwrap()));
        for value in [2, 3] {
            board.set(A, "n", value).unwrap();
        }
        assert_eq!(board.get(A, "n"), Ok(Some(3)));
        assert!(reader.join().unwrap().is_sorted());
        assert_eq!(board.get(A, "n"), Ok(Some(3)));
    });
}

#[test]
fn a_write_that_races_the_first_top_is_in_the_index() {
    model(|| {
        let (board, _, _) = board();
        board.set(A, "n", 1).unwrap();
        board.set(B, "n", 2).unwrap();
        let writer = spawn(&board, |board| board.set(A, "n", 3));
        assert_eq!(board.top("n", 5).unwrap().len(), 2);
        writer.join().unwrap().unwrap();
        assert_eq!(board.top("n", 5), Ok(vec![(A.into(), 3), (B.into(), 2)]));
    });
}

/// Says whether `from` had a coin to give.
fn pay(board: &Scoreboard, from: &str, to: &str) -> bool {
    let step = |(holder, amount): (&str, _)| Step {
        holder: holder.into(),
        objective: "n".into(),
        action: Action::Add(amount, 0..=i32::MAX),
    };
    board.transact(&[(from, -1), (to, 1)].map(step)).is_ok()
}

fn board() -> (Arc<Scoreboard>, GlobalToken, Arc<Gate>) {
    let (owner, gate) = (GlobalOwner::new(), Arc::new(Gate::new()));
    let (board, token) = (Scoreboard::new(&owner, gate.clone()), owner.claim().unwrap());
    board.add_objective(&token, "n", Criterion::Dummy, None).unwrap();
    (Arc::new(board), token, gate)
}

fn spawn<T: Send + 'static>(board: &Arc<Scoreboard>, work: fn(&Scoreboard) -> T) -> JoinHandle<T> {
    let board = board.clone();
    thread::spawn(move || work(&board))
}
