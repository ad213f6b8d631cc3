//! The real locks and snapshots under real threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use fastrand::Rng;
use terrane_scoreboard::Criterion::Dummy;
use terrane_scoreboard::*;
use terrane_sync::GlobalOwner;

use crate::World;
use crate::client::Client;

const THREADS: i32 = 6;
const ROUNDS: i32 = 3000;

/// Runs `work` on several threads, and `tick` here until they have finished and once more.
fn race(work: impl Fn(&mut Rng) + Sync, mut tick: impl FnMut()) {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |seed| {
            let mut rng = Rng::with_seed(seed as u64);
            scope.spawn(move || (0..ROUNDS).for_each(|_| work(&mut rng)))
        };
        let workers: Vec<_> = (0..THREADS).map(spawn).collect();
        while workers.iter().any(|worker| !worker.is_finished()) {
            tick();
        }
    });
    tick();
}

#[test]
fn totals_from_six_threads_are_exact_on_the_board_and_on_clients() {
    let World { board, token, .. } = World::with(&[("n", Dummy)]);
    board.set_display(&token, DisplaySlot::Sidebar, Some("n")).unwrap();
    board.set("#one", "n", 1).unwrap();
    let work = |_: &mut Rng| {
        board.add("added", "n", 1).unwrap();
        board.operate("operated", "n", Operation::Add, "#one", "n").unwrap();
        if board.add_bounded("stock", "n", -1, -5000..=0).is_ok() {
            board.add("sold", "n", 1).unwrap();
        }
        let mut seen = None;
        while let Err(Error::Mismatch { found }) =
            board.compare_and_set("exchanged", "n", seen, seen.unwrap_or(0) + 1)
        {
            seen = found;
        }
    };
    let mut client = Client::default();
    race(work, || client.apply(board.changes(&token)));
    for holder in ["added", "operated", "exchanged"] {
        assert_eq!(board.get(holder, "n"), Ok(Some(THREADS * ROUNDS)), "{holder}");
    }
    assert_eq!(board.get("sold", "n"), Ok(Some(5000)));
    assert_eq!(client, Client::expected(&board));
}

#[test]
fn clients_and_indexes_stay_right_while_teams_and_objectives_come_and_go() {
    let World { board, token, .. } = World::new();
    let work = |rng: &mut Rng| {
        let (holder, name) = (rng.u8(..8).to_string(), ["a", "b"][rng.usize(..2)]);
        match rng.u8(..5) {
            0 => board.forget(&holder),
            1 | 2 => drop(board.join(&holder, name)),
            _ => drop(board.add(&holder, name, 1)),
        }
        let members = board.membership();
        assert!(members.members(name).all(|it| members.team_of(it) == Some(&name.into())));
        if let Some(team) = members.team_of(&holder) {
            assert!(members.members(team).any(|it| **it == holder));
        }
    };
    let (mut client, mut rng) = (Client::default(), Rng::with_seed(1));
    race(work, || {
        let (name, slot) = [("a", DisplaySlot::List), ("b", DisplaySlot::Sidebar)][rng.usize(..2)];
        if board.remove_team(&token, name).is_ok() {
            assert_eq!(board.membership().members(name).count(), 0);
            board.remove_objective(&token, name).unwrap();
        }
        if rng.u8(..4) > 0 {
            board.add_team(&token, name, None).unwrap();
            board.add_objective(&token, name, Dummy, None).unwrap();
            board.set_display(&token, slot, Some(name)).unwrap();
        }
        client.apply(board.changes(&token));
    });
    assert_eq!(client, Client::expected(&board));
    assert_eq!(client, Client::from(board.client_state(&token)));
}

#[test]
fn another_threads_token_is_refused_at_run_time() {
    let world = World::with(&[("n", Dummy)]);
    let board = &world.board;
    board.add_team(&world.token, "red", None).unwrap();
    board.join("a", "red").unwrap();
    let intrude = || {
        let token = &GlobalOwner::new().claim().unwrap();
        let attempts: [&dyn Fn(); 10] = [
            &|| drop(board.add_objective(token, "m", Dummy, None)),
            &|| drop(board.remove_objective(token, "n")),
            &|| drop(board.modify_objective(token, "n", |_| ())),
            &|| drop(board.set_display(token, DisplaySlot::List, Some("n"))),
            &|| drop(board.add_team(token, "blue", None)),
            &|| drop(board.remove_team(token, "red")),
            &|| drop(board.modify_team(token, "red", |_| ())),
            &|| drop(board.changes(token)),
            &|| drop(board.client_state(token)),
            &|| drop(board.take_unsaved(token, false)),
        ];
        for attempt in attempts {
            let panic = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
            assert!(panic.downcast::<String>().unwrap().contains("only the global tick"));
        }
    };
    thread::scope(|scope| scope.spawn(intrude).join().unwrap());
    assert!(board.team_of("a").is_some());
}
