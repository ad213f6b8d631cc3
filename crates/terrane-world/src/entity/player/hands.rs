//! What a player's hands are busy with. None of it is saved, and times are on the players' clock.

use std::collections::VecDeque;
use std::time::Duration;

use terrane_data::{BlockPos, BlockState, Hand, Item};

/// A use of an item that takes time.
#[derive(Clone, Copy)]
pub struct ItemUse {
    pub hand: Hand,
    pub item: Item,
    pub slot: usize,
    pub since: Duration,
}

/// A weapon gains its strength from the last blow, or from being taken in hand.
#[derive(Default)]
pub struct Cooldown {
    pub weapon: Option<Item>,
    pub since: Option<Duration>,
}

#[derive(Default)]
pub struct Mining {
    pub current: Option<Dig>,
    /// The block that a listener has kept the player from starting on. The client mines on regardless.
    pub refused: Option<BlockPos>,
    /// The blocks that the client has finished early, each with the time at which it breaks.
    pub early: VecDeque<(Dig, Duration)>,
    /// Whether, at the end of the last beat, one of those was early by no more than lag explains.
    pub is_catching_up: bool,
}

/// The mining of one block.
#[derive(Clone)]
pub struct Dig {
    pub at: BlockPos,
    pub state: BlockState,
    pub tool_slot: usize,
    pub tool: Option<Item>,
    pub since: Duration,
    pub takes: Duration,
    /// The stage that viewers were last shown.
    pub cracks: Option<u8>,
}
