//! The scoreboard through its public API.

mod behaviour;
mod client;
mod large;
mod many;
mod reads;
mod stream;
mod threads;

use std::sync::Arc;

use terrane_scoreboard::{Criterion, Scoreboard};
use terrane_sync::{Gate, GlobalOwner, GlobalToken};

/// A board whose global tick is the test's thread.
struct World {
    board: Scoreboard,
    token: GlobalToken,
}

impl World {
    fn new() -> Self {
        let owner = GlobalOwner::new();
        Self {
            board: Scoreboard::new(&owner, Arc::new(Gate::new())),
            token: owner.claim().unwrap(),
        }
    }

    fn with(objectives: &[(&str, Criterion)]) -> Self {
        let world = Self::new();
        for &(name, criterion) in objectives {
            world.board.add_objective(&world.token, name, criterion, None).unwrap();
        }
        world
    }
}
