//! Asking the listeners whether a player may do something to a block or an entity.

use terrane_data::{BlockPos, BlockState, Hand};
use terrane_world::{Audience, Detail, EntityMut, Event, EventKind, Player, Region};

/// How the listeners are asked about a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Asking {
    /// The player has clicked it.
    Directly,
    /// The player's action includes it.
    Indirectly,
    /// The event does not happen now, so only guards hear of it.
    Guards,
}

/// Whether the listeners let the player do this to a block.
pub fn is_allowed(
    region: &mut Region<'_>,
    player: &mut Player,
    kind: EventKind,
    (at, state): (BlockPos, BlockState),
    asking: Asking,
) -> bool {
    if !region.listens_for(kind) {
        return true;
    }
    let detail = Detail::Block { at, state, is_indirect: asking != Asking::Directly, drops: None };
    let mut event = Event::new(kind, Some(player.info()), detail);
    let audience = if asking == Asking::Guards { Audience::Guards } else { Audience::All };
    region.raise_to(audience, &mut event, EntityMut::Player(player), None);
    !event.is_cancelled
}

/// Whether the guards still let the player do this to the block at `at`.
pub(crate) fn guards_allow(
    region: &mut Region<'_>,
    player: &mut Player,
    kind: EventKind,
    at: BlockPos,
) -> bool {
    let state = region.block_or_air(at);
    is_allowed(region, player, kind, (at, state), Asking::Guards)
}

/// Whether the listeners let the player hit an entity.
pub(crate) fn may_hit(
    region: &mut Region<'_>,
    player: &mut Player,
    target: EntityMut<'_>,
    asking: Asking,
) -> bool {
    if !region.listens_for(EventKind::EntityHit) {
        return true;
    }
    let detail = Detail::Strike {
        item: player.held(Hand::Main).cloned(),
        is_indirect: asking != Asking::Directly,
    };
    let mut event = Event::new(EventKind::EntityHit, Some(player.info()), detail);
    event.other = Some(target.info());
    let audience = if asking == Asking::Guards { Audience::Guards } else { Audience::All };
    region.raise_to(audience, &mut event, EntityMut::Player(player), Some(target));
    !event.is_cancelled
}
