//! What a sender needs for a part of the grammar.

use std::sync::Arc;

use terrane_access::{NODE_LEVEL, Rights};

/// The permission levels that commands ask for.
pub(crate) mod level {
    /// Changes the world, and may use selectors.
    pub const GAME_MASTER: u8 = 2;
    /// Manages players.
    pub const ADMIN: u8 = 3;
    /// Manages the server.
    pub const OWNER: u8 = 4;
}

/// A permission node or, where that is neither granted nor denied, a level. The default is nothing.
#[derive(Clone, Default)]
pub(crate) struct Need {
    pub(super) level: u8,
    pub(super) node: Option<Arc<str>>,
}

impl Need {
    /// The nodes of built-in commands have the names that other servers give them.
    pub(super) fn built_in(command: &str, level: u8) -> Self {
        Self { level, node: Some(format!("minecraft.command.{command}").into()) }
    }

    pub fn of_plugin(node: Option<&str>) -> Self {
        Self { level: node.map_or(0, |_| NODE_LEVEL), node: node.map(Into::into) }
    }

    pub(super) fn is_met(&self, rights: &Rights) -> bool {
        self.node.as_ref().map_or(rights.level >= self.level, |node| rights.allow(node, self.level))
    }
}

pub(super) fn may_select(rights: &Rights) -> bool {
    rights.allow("minecraft.command.selector", level::GAME_MASTER)
}
