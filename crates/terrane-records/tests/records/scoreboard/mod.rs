//! The scoreboard's records.

#[expect(dead_code, reason = "the file is shared with the scoreboard's tests, which use all of it")]
mod client;
mod model;
mod saves;
mod threads;

use std::sync::Arc;

use terrane_records::scoreboard::{load, register, save};
use terrane_scoreboard::{Criterion, Scoreboard};
use terrane_store::{CommitStats, Options, Registry, Store};
use terrane_sync::{Epoch, Gate, GlobalOwner, GlobalToken, Patience};

/// A board whose global tick is the test's thread.
struct World {
    board: Scoreboard,
    token: GlobalToken,
    gate: Arc<Gate>,
}

impl World {
    fn new() -> Self {
        let (owner, gate) = (GlobalOwner::new(), Arc::new(Gate::new()));
        Self { board: Scoreboard::new(&owner, gate.clone()), token: owner.claim().unwrap(), gate }
    }

    fn with(objectives: &[(&str, Criterion)]) -> Self {
        let world = Self::new();
        for &(name, criterion) in objectives {
            world.board.add_objective(&world.token, name, criterion, None).unwrap();
        }
        world
    }

    fn loaded(store: &Store) -> Self {
        let mut world = Self::new();
        load(&mut world.board, store).unwrap();
        world
    }

    fn cut(&self) -> Epoch {
        let patience =
            Patience { total: std::time::Duration::from_secs(60), ..Patience::default() };
        self.gate.cut(patience, |_| self.board.freeze()).unwrap().epoch
    }

    fn commit(&self, store: &Store, epoch: Epoch) -> CommitStats {
        store.capture(|heap| save(&self.board, &self.token, heap));
        store.commit(epoch).unwrap()
    }

    fn save(&self, store: &Store) -> CommitStats {
        self.commit(store, self.cut())
    }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    register(&mut registry);
    registry
}

fn open(disk: &terrane_store::sim::SimDisk) -> Store {
    Store::open_on(Arc::new(disk.clone()), registry(), Options::default()).unwrap()
}
