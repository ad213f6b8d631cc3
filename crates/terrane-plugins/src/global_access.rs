//! The global tick, as this crate needs it.

use std::any::Any;

use terrane_sync::GlobalToken;

use crate::request::Request;

/// It exists only on the global tick's thread. The server implements it.
pub trait GlobalAccess: Any {
    /// The proof of being there that writes to global state ask for.
    fn token(&self) -> &GlobalToken;

    /// Acts on a request at once, when the queue has no room for it.
    fn handle(&self, request: Request);

    /// There is a new generation of plugins, whose commands may differ.
    fn plugins_changed(&self);
}
