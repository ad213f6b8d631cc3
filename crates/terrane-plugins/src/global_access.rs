//! The global tick, as this crate needs it.

use std::any::Any;

use terrane_sync::GlobalToken;

/// It exists only on the global tick's thread. The server implements it.
pub trait GlobalAccess: Any {
    /// The proof of being there that writes to global state ask for.
    fn token(&self) -> &GlobalToken;

    /// There is a new generation of plugins, whose commands may differ.
    fn plugins_changed(&self);
}
