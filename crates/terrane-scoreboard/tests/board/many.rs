//! Operations of many targets with many sources, against taking one pair after another.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use fastrand::Rng;
use terrane_scoreboard::Criterion::{self, Dummy};
use terrane_scoreboard::{Error, Holder, Operands, Operation, Result, Scoreboard};

use crate::World;

/// Some holders, and their objective.
type Side<'a> = (&'a [String], &'a str);

fn all_at_once(
    board: &Scoreboard,
    targets: Side<'_>,
    operation: Operation,
    sources: Side<'_>,
    between_pieces: impl Fn(),
) -> Result<i32> {
    let holders = [targets.0, sources.0].map(|it| Vec::from_iter(it.iter().map(Holder::from)));
    let targets = Operands { holders: &holders[0], objective: targets.1 };
    let sources = Operands { holders: &holders[1], objective: sources.1 };
    let work = pin!(board.operate_on_all(targets, operation, sources, async || between_pieces()));
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("nothing here waits"),
    }
}

fn pair_by_pair(
    board: &Scoreboard,
    targets: Side<'_>,
    operation: Operation,
    sources: Side<'_>,
) -> Result<i32> {
    let mut sum = 0_i32;
    for target in targets.0 {
        let mut value = 0;
        for source in sources.0 {
            value = board.operate(target, targets.1, operation, source, sources.1)?;
        }
        sum = sum.wrapping_add(value);
    }
    Ok(sum)
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("h{number}")).collect()
}

/// Each kind of value makes other runs of divisors that can or cannot be skipped.
fn random_value(rng: &mut Rng, kind: u8) -> i32 {
    match kind {
        0 => rng.i32(..),
        1 => rng.i32(1..),
        2 => rng.i32(..0),
        3 => rng.i32(-3..4),
        4 => [1, 1, 1, -1, -1, 2, -3][rng.usize(..7)],
        _ => [i32::MIN, i32::MAX, -1, 1][rng.usize(..4)],
    }
}

#[test]
fn every_operator_gives_what_one_pair_after_another_does() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..4500 {
        let operation = Operation::ALL[round % Operation::ALL.len()];
        let [quick, slow] = [(); 2].map(|()| World::with(&[("a", Dummy), ("b", Dummy)]).board);
        let (holders, has_gaps) = (names(rng.usize(2..14)), rng.u8(..4) == 0);
        for objective in ["a", "b"] {
            let kind = rng.u8(..6);
            for holder in &holders {
                if !has_gaps || rng.u8(..5) > 0 {
                    let value = random_value(rng, kind);
                    quick.set(holder, objective, value).unwrap();
                    slow.set(holder, objective, value).unwrap();
                }
            }
        }
        let [targets, sources] = [(); 2].map(|()| {
            let mut some = holders.clone();
            rng.shuffle(&mut some);
            some.truncate(rng.usize(1..20));
            some
        });
        let (targets, sources) = ((&*targets, "a"), (&*sources, ["a", "b"][rng.usize(..2)]));
        let case = format!("round {round}: {targets:?} {} {sources:?}", operation.symbol());
        let expected = pair_by_pair(&slow, targets, operation, sources);
        assert_eq!(all_at_once(&quick, targets, operation, sources, || ()), expected, "{case}");
        for objective in ["a", "b"] {
            assert_eq!(quick.scores_in(objective), slow.scores_in(objective), "{case}");
        }
    }
}

#[test]
fn fifty_thousand_holders_take_a_few_pieces_of_work_each() {
    let World { board, .. } = World::with(&[("a", Dummy)]);
    let holders = names(50_000);
    for (value, holder) in (0..).zip(&holders) {
        board.set(holder, "a", value).unwrap();
    }
    let (all, pieces) = ((&*holders, "a"), Cell::new(0));
    all_at_once(&board, all, Operation::Max, all, || pieces.set(pieces.get() + 1)).unwrap();
    assert!(board.scores_in("a").unwrap().values().all(|score| score.value == 49_999));
    assert!((holders.len()..10 * holders.len()).contains(&pieces.get()), "{pieces:?}");
}

#[test]
fn a_remainder_by_too_many_divisors_of_both_signs_is_refused_and_changes_nothing() {
    let World { board, .. } = World::with(&[("a", Dummy), ("b", Dummy)]);
    let holders = names(5001);
    for holder in &holders {
        board.set(holder, "a", 17).unwrap();
        board.set(holder, "b", 10).unwrap();
    }
    let modulo = || all_at_once(&board, (&holders, "a"), Operation::Modulo, (&holders, "b"), || ());
    board.set("h9", "b", -10).unwrap();
    assert_eq!(modulo(), Err(Error::TooManyPairs { pairs: 5001 * 5001 }));
    assert_eq!(board.get("h0", "a"), Ok(Some(17)));
    board.set("h9", "b", 10).unwrap();
    assert_eq!(modulo(), Ok(7 * 5001));
}

#[test]
fn a_swap_of_many_keeps_the_total_at_every_moment_and_loses_no_other_write() {
    let World { board, .. } = World::with(&[("a", Dummy)]);
    let holders = names(40);
    for holder in &holders {
        board.set(holder, "a", 100).unwrap();
    }
    let total = Cell::new(4000);
    let meddle = || {
        let found: i32 = board.scores_in("a").unwrap().values().map(|score| score.value).sum();
        assert_eq!(found, total.get());
        board.add(&holders[found as usize * 7 % 40], "a", 1).unwrap();
        total.set(found + 1);
    };
    let (targets, sources) = ((&holders[..30], "a"), (&holders[10..], "a"));
    all_at_once(&board, targets, Operation::Swap, sources, meddle).unwrap();
    meddle();
}

#[test]
fn a_read_only_objective_is_refused_before_any_score_is_created() {
    let health = Criterion::from_name("health").unwrap();
    let World { board, .. } = World::with(&[("a", Dummy), ("hp", health)]);
    let holders = names(3);
    for (into, operation, from) in [("hp", Operation::Add, "a"), ("a", Operation::Swap, "hp")] {
        let outcome = all_at_once(&board, (&holders, into), operation, (&holders, from), || ());
        assert_eq!(outcome, Err(Error::ReadOnly("hp".into())));
    }
    assert!(board.holders().is_empty());
}
