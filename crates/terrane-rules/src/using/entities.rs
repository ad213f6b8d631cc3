//! A right click on a player or a creature. Only listeners act on it.

use terrane_data::{EntityId, Hand};
use terrane_world::{Audience, Detail, EntityMut, Event, EventKind, Player, Region};

use crate::combat::find_victim;

pub(crate) fn use_entity(region: &mut Region<'_>, player: &mut Player, target: EntityId) {
    if !region.listens_for(EventKind::EntityUse) {
        return;
    }
    let Some(target) = find_victim(region, player, target) else { return };
    let detail = Detail::Use { hand: Hand::Main, item: player.held(Hand::Main).cloned() };
    let mut event = Event::new(EventKind::EntityUse, Some(player.info()), detail);
    region.with_entity(target.place, |region, target| {
        event.other = Some(target.info());
        region.raise_to(Audience::All, &mut event, EntityMut::Player(player), Some(target));
    });
}
