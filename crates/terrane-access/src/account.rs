//! Players by id and name.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use terrane_data::Uuid;
use terrane_world::PlayerHandle;

/// A player, who need not be online.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Account {
    pub uuid: Uuid,
    #[serde(default)]
    pub name: String,
}

/// Asks the account service who has a name. The future must not block.
pub type Lookup =
    Arc<dyn Fn(&str) -> BoxFuture<'static, Result<Option<Account>, String>> + Send + Sync>;

impl Account {
    /// Who an online player is.
    pub fn of(player: &PlayerHandle) -> Self {
        Self { uuid: player.uuid, name: player.name.to_string() }
    }
}
