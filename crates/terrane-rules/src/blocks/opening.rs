//! What all blocks with a window share: who may open one, and for how long it stays open.

use terrane_data::{BlockPos, Hand, Item, ItemStack, SoundCategory, Text, WindowClick};
use terrane_world::{EventKind, Menu, Notice, Player, Region};

use crate::asking::{Asking, guards_allow, is_allowed};
use crate::items::{pay_for_handling, refuse};
use crate::menus::close_menu;
use crate::reach::{sees_block, stays_near};

/// Asks the listeners and the locks of the blocks that open together. If all agree, it gives the window's title.
pub(super) fn ask_to_open(
    region: &mut Region<'_>,
    player: &mut Player,
    clicked: BlockPos,
    parts: &[BlockPos],
    title_key: &str,
) -> Option<Text> {
    // Both halves are asked about, so that a chest that is joined on from outside opens no guarded one.
    for &part in parts {
        let asking = if part == clicked { Asking::Directly } else { Asking::Indirectly };
        let state = region.block_or_air(part);
        if !is_allowed(region, player, EventKind::ContainerOpen, (part, state), asking) {
            return None;
        }
    }
    let name = parts.iter().find_map(|&part| custom_name(region, part));
    let title = name.unwrap_or_else(|| Text::translate(title_key, []));
    parts.iter().all(|&part| unlocks(region, player, part, &title)).then_some(title)
}

/// Whether a click in the window of these blocks counts. A guard may have begun since it was opened. Its
/// handler may also open another menu, which stays, or change the blocks.
pub(super) fn may_go_on(
    menu: &dyn Menu,
    parts: &[BlockPos],
    region: &mut Region<'_>,
    player: &mut Player,
    click: &WindowClick,
) -> bool {
    let is_allowed =
        parts.iter().all(|&at| guards_allow(region, player, EventKind::ContainerOpen, at));
    if player.window.id() != click.window {
        player.window.resend();
        return false;
    }
    let may_stay = is_allowed && menu.is_within_reach(region, player);
    if !may_stay {
        close_menu(region, player);
    }
    may_stay
}

/// A player cannot walk with a window open, but can be pushed. One that stays where it is keeps
/// the window, whatever is built in between.
pub(super) fn is_still_at(region: &Region<'_>, player: &mut Player, parts: &[BlockPos]) -> bool {
    if !stays_near(player, parts[0]) {
        return false;
    }
    let here = player.state.pose.position;
    let Some(open) = &mut player.window.open else { return false };
    if here.distance_squared(open.seen_from) <= 1.0 {
        return true;
    }
    open.seen_from = here;
    parts.iter().any(|&part| sees_block(region, player, part))
}

/// The name of the item that a container was placed from, if that had one.
fn custom_name(region: &Region<'_>, at: BlockPos) -> Option<Text> {
    let components = region.block_entity(at)?.components.clone();
    ItemStack { item: Item::AIR, count: 1, components }.custom_name()
}

/// Whether the container has no lock, or the player holds its key. If not, the player is told.
fn unlocks(region: &mut Region<'_>, player: &mut Player, at: BlockPos, title: &Text) -> bool {
    let held = region.block_entity(at).map(|held| held.components.clone());
    let Some(locked) = held.filter(|components| components.has_gained("lock")) else {
        return true;
    };
    let key = player.held(Hand::Main).cloned();
    let size = locked.size() + key.as_ref().map_or(0, |key| key.components.size());
    if let Err(why) = pay_for_handling(region, player, size) {
        refuse(player, why);
        return false;
    }
    let is_unlocked = locked.is_unlocked_by(key.as_ref());
    if !is_unlocked {
        player.notify(Notice::ActionBar(Text::translate("container.isLocked", [title.clone()])));
        region.play_sound("block.chest.locked", SoundCategory::Block, at.center());
    }
    is_unlocked
}
