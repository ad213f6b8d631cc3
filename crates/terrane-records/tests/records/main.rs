//! What reaches a save, and what comes back from it.

mod scoreboard;
