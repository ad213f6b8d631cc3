//! What clients send: one enum for each state of a connection.
//!
//! Each `decode` takes a packet's id and fields, and accepts nothing more or less than them. The
//! packets that it ignores are checked for their id only. They all encode too, for bots and tests.

mod answers;
mod click;
mod joining;
mod play;
mod screens;
mod settings;

pub use joining::{Configuration, Handshake, Intent, KnownPack, Login, Status};
pub use play::{DigAction, EntityAction, Input, Play};
pub use screens::{ScreenRequest, UnsupportedAction};
pub use settings::{ChatMode, Settings};
pub use terrane_data::{BookEdit, Hand, Prediction, WindowClick};

/// The game's limit for a string that has none of its own.
const MAX_STRING: usize = 32767;
