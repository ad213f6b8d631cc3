//! A right click on an entity.

use terrane_data::{EntityId, Hand};
use terrane_world::{Audience, Detail, EntityMut, Event, EventKind, Player, Region};

use crate::fixtures::use_fixture;
use crate::reach::find_target;

/// `height` is that of the click, above the entity's feet.
pub(crate) fn use_entity(
    region: &mut Region<'_>,
    player: &mut Player,
    target: EntityId,
    height: f32,
) {
    let Some(target) = find_target(region, player, target) else { return };
    region.with_entity(target.place, |region, mut target| {
        if region.listens_for(EventKind::EntityUse) {
            let detail = Detail::Use { hand: Hand::Main, item: player.held(Hand::Main).cloned() };
            let mut event = Event::new(EventKind::EntityUse, Some(player.info()), detail);
            event.other = Some(target.info());
            region.raise_to(
                Audience::All,
                &mut event,
                EntityMut::Player(player),
                Some(target.reborrow()),
            );
            if event.is_cancelled {
                return player.window.resend();
            }
        }
        if let EntityMut::Other(entity) = target {
            use_fixture(region, player, entity, height);
        }
    });
}
