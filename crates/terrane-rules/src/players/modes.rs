//! The four game modes, and who may fly.

use terrane_data::GameMode;
use terrane_world::{Detail, EntityMut, EventKind, News, Notice, Player, Region};

use crate::combat::allow_for_push;
use crate::menus::close_menu;
use crate::movement::{note_leaving_mode, take_off};
use crate::riding::get_off;

/// Says whether that was a change.
pub(crate) fn set_mode(region: &mut Region<'_>, player: &mut Player, mode: GameMode) -> bool {
    if player.state.mode == mode {
        return false;
    }
    note_leaving_mode(&mut player.movement.lag, player.state.mode, region.engine_time());
    let state = player.state.edit();
    state.mode = mode;
    state.vitals.fall_distance = 0.0;
    state.flying = mode == GameMode::Spectator || (state.may_fly() && state.flying);
    // The client goes on flying until it hears of this.
    take_off(&mut player.movement.flight, state.pose.position.y);
    allow_for_push(&mut player.movement, 1.0);
    if mode == GameMode::Spectator {
        close_menu(region, player);
    }
    player.notify(Notice::GameMode(mode));
    player.notify(Notice::Abilities);
    player.attributes_may_differ = true;
    player.publish();
    player.report(News::ChangedMode);
    true
}

/// Call after the options that let a player fly have changed.
pub(crate) fn follow_flight(region: &Region<'_>, player: &mut Player, could_fly: bool) {
    if could_fly && !player.state.may_fly() {
        player.movement.lag.left_flight = Some(region.engine_time());
        allow_for_push(&mut player.movement, 1.0);
        player.state.edit().flying = false;
    }
    player.state.edit().vitals.fall_distance = 0.0;
    player.notify(Notice::Abilities);
}

pub(crate) fn ask_to_fly(player: &mut Player, flying: bool) {
    if player.state.may_fly() && player.state.mode != GameMode::Spectator {
        player.state.edit().flying = flying;
    } else {
        player.notify(Notice::Abilities);
    }
}

pub(crate) fn sneak(region: &mut Region<'_>, player: &mut Player, is_sneaking: bool) {
    if is_sneaking {
        get_off(EntityMut::Player(player));
    }
    if std::mem::replace(&mut player.sneaking, is_sneaking) != is_sneaking {
        region.raise(EventKind::Sneak, EntityMut::Player(player), || Detail::Sneak { is_sneaking });
    }
}
