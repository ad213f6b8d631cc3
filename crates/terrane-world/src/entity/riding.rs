//! Who rides on whom.
//!
//! Only the rider's link counts, and only that is saved. A vehicle lists those who have ridden it, so that a
//! teleport can tell them to follow.

use terrane_data::Uuid;
use terrane_regions::Address;

use crate::identity::Mail;

/// An entity has this once it has ridden, or been ridden.
#[derive(Default)]
pub struct Riding {
    pub vehicle: Option<Uuid>,
    /// For how long the vehicle has not been near.
    pub missing_ticks: u8,
    /// Some of these may have got off since.
    pub riders: Vec<Rider>,
}

#[derive(Clone)]
pub struct Rider {
    pub uuid: Uuid,
    pub is_player: bool,
    pub address: Address<Mail>,
}
