//! Block states.

use terrane_data::{Block, BlockState};

use super::names;

/// The state that a palette's entry stands for today, and whether a property had to be dropped.
pub(crate) fn block<'a>(
    name: &str,
    properties: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<(BlockState, bool)> {
    let mut state = Block::from_name(names::block(name))?.default_state();
    let mut is_lossy = false;
    for (key, value) in properties {
        match state.with(key, value).ok().or_else(|| with_old_property(state, key, value)) {
            Some(changed) => state = changed,
            None => is_lossy = true,
        }
    }
    Some((state, is_lossy))
}

fn with_old_property(state: BlockState, key: &str, value: &str) -> Option<BlockState> {
    let changed = match (state.block().name(), key, value) {
        ("cauldron", "level", "0") => Ok(state),
        ("cauldron", "level", _) => BlockState::parse("water_cauldron", [(key, value)]),
        ("torchflower_crop", "age", "2") => BlockState::parse("torchflower", []),
        ("creaking_heart", "creaking" | "active", _) => {
            let today = match value {
                "active" | "true" => "awake",
                "disabled" | "false" => "uprooted",
                other => other,
            };
            state.with("creaking_heart_state", today)
        }
        ("jigsaw", "facing", "up") => state.with("orientation", "up_north"),
        ("jigsaw", "facing", "down") => state.with("orientation", "down_south"),
        ("jigsaw", "facing", side) => state.with("orientation", &format!("{side}_up")),
        (name, _, "true") if name.ends_with("_wall") => state.with(key, "low"),
        (name, _, "false") if name.ends_with("_wall") => state.with(key, "none"),
        _ => return None,
    };
    changed.ok()
}
