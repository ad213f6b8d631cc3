//! What the lists are opened with.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::account::Lookup;

/// Keeps the whitelist's switch for the next run. It may block.
pub type RememberWhitelist = Arc<dyn Fn(bool) -> io::Result<()> + Send + Sync>;

/// Where the lists are, and how strict the door is.
#[derive(Clone)]
pub struct AccessSettings {
    /// The shard's folder.
    pub folder: PathBuf,
    /// Whether the whitelist starts switched on.
    pub whitelist: bool,
    /// Whether only operators may join, as when no plugin guards anything.
    pub operators_only: bool,
    /// See [`RememberWhitelist`].
    pub remember_whitelist: RememberWhitelist,
    /// This is `None` if logins are not checked, and a player's id comes from the name.
    pub accounts: Option<Lookup>,
}
