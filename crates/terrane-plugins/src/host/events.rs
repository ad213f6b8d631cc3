//! Running the handlers of an event, in order.

use std::sync::atomic::Ordering;

use terrane_world::{Audience, Detail, EntityMut, Event, EventKind, Listener, Region};

use super::generation::{Generation, Hook};
use super::state::Plugins;
use crate::global_access::GlobalAccess;
use crate::manifest::{Callback, Fault};
use crate::scope::{Scope, make_sendable};
use crate::task::Origin;

impl Listener for Plugins {
    #[inline]
    fn listens_for(&self, kind: EventKind) -> bool {
        self.listened.load(Ordering::Acquire) >> kind as u32 & 1 != 0
    }

    fn hear(
        &self,
        region: &mut Region<'_>,
        event: &mut Event,
        audience: Audience<'_>,
        mut subject: EntityMut<'_>,
        mut other: Option<EntityMut<'_>>,
    ) {
        let generation = self.generation.read();
        let mut scope = Scope::on_entity(
            self,
            region.reborrow(),
            subject.reborrow(),
            other.as_mut().map(EntityMut::reborrow),
        );
        // A player who is clicked has started nothing.
        let actor = event
            .other
            .as_ref()
            .filter(|_| !matches!(event.kind, EventKind::EntityUse | EventKind::EntityHit));
        if let Some(attacker) = actor.filter(|other| other.player.is_some()) {
            scope.origin = Origin::Player(attacker.uuid);
        }
        generation.raise(&mut scope, event, audience);
    }
}

impl Plugins {
    /// Raises an event of the global tick, which is about no entity. Returns what the handlers have left of it.
    pub fn raise_global(
        &self,
        global: &dyn GlobalAccess,
        kind: EventKind,
        detail: Detail,
    ) -> Event {
        let generation = self.generation();
        let mut scope = Scope::on_global(self, global);
        scope.origin = match detail {
            Detail::Login { uuid, .. } => Origin::Player(uuid),
            // A player may be behind it.
            _ => Origin::World,
        };
        let mut event = Event::new(kind, None, detail);
        generation.raise(&mut scope, &mut event, Audience::All);
        event
    }
}

impl Generation {
    /// Returns the first fault.
    pub(crate) fn raise<'s>(
        &'s self,
        scope: &mut Scope<'s>,
        event: &mut Event,
        audience: Audience<'_>,
    ) -> Option<Fault> {
        scope.generation = Some(self);
        let kind = event.kind;
        let mut first_fault = None;
        // A player can repeat these at will. A join or a death must not be missed.
        let can_pause = kind.is_cancellable()
            || matches!(
                kind,
                EventKind::MenuClick
                    | EventKind::Sneak
                    | EventKind::PluginMessage
                    | EventKind::ResourcePack
                    | EventKind::DialogAnswer
                    | EventKind::ProjectileHit
                    | EventKind::ServerPing
            );
        for hook in self.hooks(kind).filter(|hook| includes(audience, hook)) {
            let is_other_event = kind == EventKind::Custom
                && hook.version.manifest.event_of(hook.index) != event.name();
            if is_other_event || (event.is_cancelled && !hook.handler.sees_cancelled) {
                continue;
            }
            let version = &hook.version;
            let callback = Callback::Handler(hook.index);
            if hook.only_cancels {
                event.is_cancelled = true;
            } else if can_pause && version.health.is_paused(callback, scope.origin) {
                // Nobody gains from a pause: their actions are refused, and they can still be hurt.
                let is_players = matches!(scope.origin, Origin::Player(_));
                let is_victim = matches!(kind, EventKind::Damage | EventKind::Food)
                    && scope.origin == Origin::of(scope.subject());
                event.is_cancelled |= hook.handler.fails_closed || (is_players && !is_victim);
            } else {
                let run = |scope: &mut Scope<'s>| version.code.handle(hook.index, scope, event);
                let fault = version.call(callback, scope, run).err();
                event.is_cancelled |= hook.handler.fails_closed && fault.is_some();
                first_fault = first_fault.or(fault);
            }
            event.is_cancelled &= kind.is_cancellable();
        }
        if let Some(Some(message)) = event.detail.announcement() {
            make_sendable(message);
        } else if let Detail::Login { reason, .. } = &mut event.detail {
            make_sendable(reason);
        }
        first_fault
    }
}

fn includes(audience: Audience<'_>, hook: &Hook) -> bool {
    match audience {
        Audience::All => true,
        Audience::Guards => hook.handler.fails_closed,
        Audience::Only(name) => *hook.version.manifest.name == *name,
    }
}
