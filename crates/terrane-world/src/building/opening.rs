//! Doors, gates and trapdoors.

use terrane_data::BlockState;

use super::{Click, facing, flag, is_any, pairs, with};
use crate::region::Region;

impl Region<'_, '_> {
    /// Opens or shuts the clicked block, and says whether it is one that a hand can.
    pub fn open_or_shut(&mut self, click: Click) -> bool {
        let Some(state) = self.block(click.block).ok().filter(|&state| opens_by_hand(state)) else {
            return false;
        };
        let (opens, ahead) = (state.get("open") == Some("false"), click.rotation.facing());
        let mut changed = with(state, "open", flag(opens));
        // A gate swings away from whoever opens it.
        if opens && is_any(state, &["_fence_gate"]) && facing(state) == Some(ahead.opposite()) {
            changed = with(changed, "facing", ahead.name());
        }
        let other = pairs::other_half(self, click.block, state);
        let other =
            other.and_then(|at| Some((at, with(self.block(at).ok()?, "open", flag(opens)))));
        [(click.block, changed)]
            .into_iter()
            .chain(other)
            .all(|(at, state)| self.set_block(at, state).is_ok())
    }
}

pub(super) fn opens_by_hand(state: BlockState) -> bool {
    is_any(state, &["_door", "_trapdoor", "_fence_gate"])
        && !state.block().name().starts_with("iron_")
}
