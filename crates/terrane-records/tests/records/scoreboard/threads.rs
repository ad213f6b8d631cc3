//! Saves of a board that other threads use.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use fastrand::Rng;
use terrane_records::scoreboard::save;
use terrane_scoreboard::Criterion::Dummy;
use terrane_scoreboard::Operation;
use terrane_store::sim::SimDisk;
use terrane_sync::GlobalOwner;

use super::{World, open};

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
fn no_save_holds_half_a_swap() {
    let (world, store) = (World::with(&[("n", Dummy)]), open(&SimDisk::default()));
    let board = &world.board;
    (0..20).for_each(|holder| board.set(&holder.to_string(), "n", holder).unwrap());
    let swap = |rng: &mut Rng| {
        let (a, b) = (rng.u8(..20).to_string(), rng.u8(..20).to_string());
        board.operate(&a, "n", Operation::Swap, &b, "n").unwrap();
    };
    race(swap, || {
        world.save(&store);
        let scores = World::loaded(&store).board.scores_in("n").unwrap();
        let mut values: Vec<_> = scores.values().map(|score| score.value).collect();
        values.sort_unstable();
        assert!(values.into_iter().eq(0..20), "{scores:?}");
    });
}

#[test]
fn another_threads_token_cannot_save() {
    let (world, store) = (World::with(&[("n", Dummy)]), open(&SimDisk::default()));
    let board = &world.board;
    let intrude = || {
        let token = &GlobalOwner::new().claim().unwrap();
        let attempt = || store.capture(|heap| save(board, token, heap));
        let panic = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
        assert!(panic.downcast::<String>().unwrap().contains("only the global tick"));
    };
    thread::scope(|scope| scope.spawn(intrude).join().unwrap());
}
