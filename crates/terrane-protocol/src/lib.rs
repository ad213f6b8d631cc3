//! Packets of Minecraft Java 26.1, to and from bytes. It does no I/O.
//!
//! This crate is internal to Terrane and makes no stability promise.

pub mod clientbound;
mod compression;
mod frame;
mod legacy_ping;
mod profile;
mod reader;
pub mod serverbound;
mod stack;
mod writer;

pub use frame::{Frame, FrameDecoder, FrameError, Framing, MAX_FRAME_BYTES};
pub use legacy_ping::{LegacyPing, Opening};
pub use profile::{Forwarded, Property};
pub use reader::{DecodeError, Reader};
pub use terrane_data::MainHand;

/// The version number that clients send in their handshake.
pub const PROTOCOL_VERSION: i32 = 775;
/// The game version that speaks [`PROTOCOL_VERSION`].
pub const GAME_VERSION: &str = "26.1";

/// What [`Framing`] can write.
pub trait Packet {
    /// Appends the packet's id and fields.
    fn encode(&self, out: &mut Vec<u8>);
}
