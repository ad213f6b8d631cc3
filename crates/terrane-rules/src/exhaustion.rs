//! Work makes a player hungry.

use terrane_world::Player;

const MAX_EXHAUSTION: f32 = 40.0;

pub(crate) fn tire(player: &mut Player, exhaustion: f32) {
    if exhaustion > 0.0 && player.is_vulnerable() {
        let vitals = &mut player.state.edit().vitals;
        vitals.exhaustion = (vitals.exhaustion + exhaustion).min(MAX_EXHAUSTION);
    }
}
