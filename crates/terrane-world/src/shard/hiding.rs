//! Which players are hidden from which others. It lasts for as long as both are online.

use std::sync::Arc;

use terrane_data::Uuid;
use terrane_sync::GlobalToken;

use super::Shard;

#[derive(Clone, Default)]
pub struct Hiding {
    by_player: imbl::HashMap<Uuid, Hidden>,
    /// It changes with every change of the rest.
    pub revision: u64,
}

#[derive(Clone, Default)]
struct Hidden {
    from_all: bool,
    /// The viewers for whom the opposite holds.
    exceptions: imbl::HashSet<Uuid>,
}

impl Hiding {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_player.is_empty()
    }

    /// Nobody is hidden from themselves.
    #[inline]
    pub fn hides(&self, player: Uuid, viewer: Uuid) -> bool {
        let hidden = self.by_player.get(&player).filter(|_| player != viewer);
        hidden.is_some_and(|hidden| hidden.from_all != hidden.exceptions.contains(&viewer))
    }

    /// Whether the player may be hidden from anybody.
    pub fn concerns(&self, player: Uuid) -> bool {
        self.by_player.contains_key(&player)
    }

    /// Whether the player is hidden from whoever has no exception, such as somebody who is not online.
    pub fn hides_from_all(&self, player: Uuid) -> bool {
        self.by_player.get(&player).is_some_and(|hidden| hidden.from_all)
    }

    /// With no `viewer` it is for everybody, also those who join later, and ends all exceptions.
    pub fn set(&mut self, player: Uuid, viewer: Option<Uuid>, is_hidden: bool) {
        let mut hidden = self.by_player.remove(&player).unwrap_or_default();
        match viewer {
            None => hidden = Hidden { from_all: is_hidden, ..Hidden::default() },
            Some(viewer) if is_hidden == hidden.from_all => _ = hidden.exceptions.remove(&viewer),
            Some(viewer) => _ = hidden.exceptions.insert(viewer),
        }
        if hidden.from_all || !hidden.exceptions.is_empty() {
            self.by_player.insert(player, hidden);
        }
        self.revision += 1;
    }

    /// Call for a player who has left.
    pub fn forget(&mut self, player: Uuid) {
        self.by_player.remove(&player);
        let excepted =
            self.by_player.iter().filter(|(_, hidden)| hidden.exceptions.contains(&player));
        for (other, from_all) in
            Vec::from_iter(excepted.map(|(&other, hidden)| (other, hidden.from_all)))
        {
            self.set(other, Some(player), from_all);
        }
    }
}

impl Shard {
    pub fn hiding(&self) -> Arc<Hiding> {
        self.hiding.share()
    }

    /// Clients' lists of players must follow, so only the server calls this.
    pub fn set_hiding(&self, token: &GlobalToken, hiding: Hiding) {
        self.hiding.write(token, |current| *current = hiding);
    }
}
