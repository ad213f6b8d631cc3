//! What the items of a parallel phase have in common.

use std::time::Duration;

use terrane_regions::{Engine, PhasePool};
use terrane_world::{
    Audience, Cells, EntityMut, Event, EventKind, Extent, Listener, Region, World,
};

use super::region_step::RegionStep;
use super::state::Game;

/// What every item of one phase reads.
pub(super) struct Shared<'a> {
    engine: &'a Engine<Game>,
    world: &'a World,
    /// A bit for each kind of event that had a handler as the phase began. An item that has found
    /// nobody listening must not meet a plugin that is installed meanwhile.
    listened: u64,
}

impl<'a> Shared<'a> {
    pub(super) fn new<'e: 'a>(step: &RegionStep<'a, 'e>) -> Self {
        let mut listened = 0;
        for (kind, _) in EventKind::ALL {
            listened |= u64::from(step.game().plugins.listens_for(kind)) << kind as u32;
        }
        Self { engine: step.context.engine(), world: step.world, listened }
    }

    /// The region as the rules see it from one item.
    #[inline]
    pub(super) fn region<'r>(&'r self, cells: &'r mut dyn Cells, extent: Extent<'r>) -> Region<'r> {
        let game = self.engine.simulation();
        Region::new(cells, self.world, &game.shard, &game.settings.registries, self).within(extent)
    }

    #[inline]
    pub(super) fn now(&self) -> Duration {
        self.engine.now()
    }
}

impl Listener for Shared<'_> {
    fn listens_for(&self, kind: EventKind) -> bool {
        self.listened >> kind as u32 & 1 != 0
    }

    fn hear(
        &self,
        _: &mut Region<'_>,
        event: &mut Event,
        _: Audience<'_>,
        _: EntityMut<'_>,
        _: Option<EntityMut<'_>>,
    ) {
        panic!(
            "`{}` was raised in a parallel phase, but needs the whole region",
            event.kind.name()
        );
    }
}

/// Runs `work` on every item, on the pool's threads if there is one.
pub(super) fn for_each<T: Send>(
    pool: Option<&PhasePool>,
    items: &mut [T],
    work: impl Fn(&mut T) + Sync,
) {
    match pool {
        Some(pool) => pool.for_each(items, work),
        None => items.iter_mut().for_each(work),
    }
}
