//! Plugins' teleports, hurts and checks of access, done by the region that has the entity.

use terrane_data::Uuid;
use terrane_plugins::{EntityRequest, LongRequest, Serving, Waiting};
use terrane_rules::Cause;
use terrane_world::{Detail, EntityMut, Event, EventKind, Location, is_in_world};

use super::entity_context::EntityContext;
use super::region_step::RegionStep;

/// A request can raise an event whose handler asks for the next, and that must not go on for ever with
/// no tick between. So a cell does this many in a beat, and the global tick as many for each account.
pub(crate) const REQUESTS_PER_BEAT: u32 = 1024;

/// How many requests a cell has done since its last beat, and the lines that wait for its next.
#[derive(Default)]
pub(super) struct RequestQuota {
    used: u32,
    postponed: Vec<(Uuid, Serving<Waiting>)>,
}

impl RequestQuota {
    /// Does the first request of the entity's line, and sends the rest after the entity.
    pub(super) fn serve(
        &mut self,
        context: &mut EntityContext<'_, '_>,
        mut line: Serving<Waiting>,
    ) {
        let uuid = context.entity.uuid();
        if self.used >= REQUESTS_PER_BEAT {
            return self.postponed.push((uuid, line));
        }
        self.used += 1;
        let Some(Waiting { request, ticket, place }) = line.pop() else { return };
        let LongRequest::Entity(target, request) = request else {
            unreachable!("an entity's line holds nothing else")
        };
        if let Some(rest) = perform(context, &ticket.account.plugin, request) {
            return line.abandon(Waiting {
                request: LongRequest::Entity(target, rest),
                ticket,
                place,
            });
        }
        drop((ticket, place));
        if line.has_more() {
            context.game().plugins.owners().offer_requests(uuid, line);
        }
    }
}

/// Call on each beat.
pub(super) fn renew_quotas(step: &mut RegionStep<'_, '_>) {
    let plugins = &step.game().plugins;
    for cell in step.context.cells().1 {
        let Some(quota) = cell.state.request_quota.take() else { continue };
        for (uuid, line) in quota.postponed {
            plugins.owners().offer_requests(uuid, line);
        }
    }
}

/// Returns what is left for the global tick to do.
fn perform(
    context: &mut EntityContext<'_, '_>,
    plugin: &str,
    request: EntityRequest,
) -> Option<EntityRequest> {
    let plugins = &context.game().plugins;
    let verb = request.verb();
    match request {
        EntityRequest::Operate(operation) => {
            if let Err(why) = context.operate(operation, Cause::Plugin) {
                plugins.warn(plugin, &format!("Cannot {verb} {}: {why}", context.entity.uuid()));
            }
        }
        EntityRequest::CheckAccess(check) => {
            if let EntityMut::Player(player) = &mut context.entity {
                plugins.check_access(&mut context.region, player, check);
            }
        }
        EntityRequest::Teleport { to, .. } if !is_here(context, to) => return Some(request),
        EntityRequest::Teleport { mut to, rotation, has_quit, .. } => {
            match context.raise(EventKind::Teleport, || Detail::Move { to, cause: "plugin" }) {
                Some(Event { is_cancelled: true, .. }) => return None,
                Some(Event { detail: Detail::Move { to: changed, .. }, .. }) => to = changed,
                _ => {}
            }
            if !is_here(context, to) || context.teleport(to, rotation).is_err() {
                return Some(EntityRequest::Teleport { to, rotation, has_quit, is_allowed: true });
            }
        }
    }
    None
}

fn is_here(context: &EntityContext<'_, '_>, place: Location) -> bool {
    let region = &context.region;
    place.world == region.world.id
        && !region.world.is_removed()
        && is_in_world(place.position)
        && region.check_chunk(place.position.chunk()).is_ok()
}
