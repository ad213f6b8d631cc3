//! A player's first and last step.

use terrane_data::{NamedColor, Text};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    Detail, EntityInfo, EntityMut, EventKind, News, Player, Presence, Region, Shard,
};

use crate::menus::{finish_closing, release_menu};
use crate::statistics::tally;

/// Raises `join`, unless that has been done.
pub fn greet(region: &mut Region<'_>, player: &mut Player) {
    if let Presence::Joining { is_first } = player.presence {
        player.presence = Presence::Playing;
        let message = Some(join_message(region.shard, &player.info()));
        let message = announce(region, player, EventKind::Join, Detail::Join { is_first, message });
        player.report(News::Joined(message));
    }
}

/// Call on each beat once the connection has ended. The first call raises `quit`. Returns for how
/// many beats the body has stayed since.
pub fn quit(region: &mut Region<'_>, player: &mut Player) -> u32 {
    let beats = if let Presence::Quitting { beats } = player.presence { beats + 1 } else { 0 };
    player.presence = Presence::Quitting { beats };
    if beats == 0 {
        release_menu(region, player);
        finish_closing(region, player);
        let message = Some(quit_message(region.shard, &player.info()));
        let message = announce(region, player, EventKind::Quit, Detail::Quit { message });
        player.report(News::Left(message));
        tally(region.shard, player, CustomStatistic::LEAVE_GAME, 1);
    }
    release_menu(region, player);
    beats
}

/// What everybody is told unless a listener changes it.
pub fn join_message(shard: &Shard, player: &EntityInfo) -> Text {
    Text::translate("multiplayer.player.joined", [shard.display_name(player)])
        .color(NamedColor::Yellow)
}

/// The same for a player who leaves.
pub fn quit_message(shard: &Shard, player: &EntityInfo) -> Text {
    Text::translate("multiplayer.player.left", [shard.display_name(player)])
        .color(NamedColor::Yellow)
}

/// Returns the message as the listeners have left it.
fn announce(
    region: &mut Region<'_>,
    player: &mut Player,
    kind: EventKind,
    mut detail: Detail,
) -> Option<Text> {
    if let Some(event) = region.raise(kind, EntityMut::Player(player), || detail.clone()) {
        detail = event.detail;
    }
    detail.announcement()?.take()
}
