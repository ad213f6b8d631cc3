//! What the server sends. Packets of the play state are at this level; earlier states have modules.

// A packet's comment explains the fields whose names do not say it all.
#![allow(missing_docs)]

mod block_entity;
mod chat;
mod chunk;
mod combat;
mod commands;
pub mod configuration;
mod effects;
mod entity;
mod entity_options;
pub mod login;
mod metadata;
mod network;
mod player;
mod player_list;
mod recipes;
mod scoreboard;
mod screens;
pub mod status;
mod ticking;
mod window;
mod world;
mod worldwide;

pub use block_entity::*;
pub use chat::*;
pub use chunk::*;
pub use combat::*;
pub use commands::*;
pub use effects::*;
pub use entity::*;
pub use entity_options::*;
pub use metadata::*;
pub use network::*;
pub use player::*;
pub use player_list::*;
pub use recipes::*;
pub use scoreboard::*;
pub use screens::*;
pub use terrane_data::{Angle, BarColor, BarStyle, EquipmentSlot, SoundCategory};
pub use ticking::*;
pub use window::*;
pub use world::*;
pub use worldwide::*;

use crate::Packet;
use crate::writer::Writer;

/// A packet for a client.
pub trait Clientbound {
    /// Its id within its state.
    const ID: i32;

    /// Appends all that follows the id.
    fn write_fields(&self, out: &mut Vec<u8>);
}

impl<P: Clientbound> Packet for P {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.write_fields(out.var_int(P::ID));
    }
}
