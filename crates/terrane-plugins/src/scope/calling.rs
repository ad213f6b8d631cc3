//! One plugin asking others, at once and on its own thread: services, custom events and guards.
//!
//! The other plugin's callback gets this very scope, so it owns what the caller owns, is part of the same
//! step, and runs inside the caller's transaction. Only the plugin that the scope speaks for changes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde_json::Value;
use terrane_data::BlockState;
use terrane_world::{Audience, BlockLocation, Detail, Event, EventKind, Stored};

use super::Result;
use super::context::Scope;
use super::names::{find_name, short};
use crate::host::Generation;
use crate::manifest::Callback;
use crate::refusal::RefusalKind;
use crate::task::{Origin, Target};

/// How many callbacks can wait for one another.
const MAX_DEPTH: u8 = 8;
/// A script that calls from deep in a recursion takes much of the thread's stack. This much can lie
/// between the first call and the last.
const MAX_STACK_BYTES: usize = 1 << 20;

/// The events that [`Scope::may`] can ask about.
const GUARDED_ACTIONS: [EventKind; 4] =
    [EventKind::BlockBreak, EventKind::BlockPlace, EventKind::BlockUse, EventKind::ContainerOpen];

/// The action of this name, for [`Scope::may`].
pub fn guarded_action(name: &str) -> Result<EventKind> {
    GUARDED_ACTIONS.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
        let known = GUARDED_ACTIONS.map(EventKind::name).join(", ");
        RefusalKind::Invalid
            .because(format!("guards cannot be asked about {name:?}, only about {known}"))
    })
}

impl<'s> Scope<'s> {
    /// Whether another callback is waiting for this one.
    pub fn is_called(&self) -> bool {
        self.depth > 0
    }

    /// Whether a running plugin provides `PLUGIN:SERVICE`.
    pub fn can_call(&self, name: &str) -> bool {
        let (plugin, service) = name.split_once(':').unwrap_or((self.plugin(), name));
        let version = self.generation.and_then(|generation| generation.running(plugin));
        version.is_some_and(|it| it.manifest.services.iter().any(|known| known == service))
    }

    /// Runs `PLUGIN:SERVICE`, and returns its answer.
    pub fn call(&mut self, name: &str, args: &Value) -> Result<Value> {
        short("service's name", name)?;
        Stored::new(0, args)?;
        let (plugin, service) = name.split_once(':').unwrap_or((self.plugin(), name));
        self.nested(|generation, scope| {
            let version = generation.running(plugin).ok_or_else(|| {
                RefusalKind::Invalid.because(format!(
                    "the plugin {plugin} is not running; name it in `needs`, or ask `can_call` first"
                ))
            })?;
            let index = find_name(&version.manifest, "service", &version.manifest.services, service)?;
            let mut answer = Ok(Value::Null);
            let outcome = version.call_unless_paused(Callback::Service(index), scope, |scope| {
                answer = version.code.serve(index, scope, args)?;
                if let Ok(value) = &answer {
                    Stored::new(0, value)?;
                }
                Ok(())
            });
            match (outcome, answer) {
                (Err(fault), _) => Err(RefusalKind::Invalid.because(format!("{plugin}:{service} has failed: {}", fault.message))),
                (Ok(()), answer) => answer.inspect_err(|why| scope.fail_transaction(why)),
            }
        })
    }

    /// Raises one of this plugin's own events. Returns whether nobody has cancelled it, and what the
    /// handlers have left of `data`.
    pub fn emit(&mut self, name: &str, data: &Value) -> Result<(bool, Value)> {
        short("event's name", name)?;
        let own = self.plugin;
        let name = name.strip_prefix(&format!("{}:", own.name)).unwrap_or(name);
        if let Err(mut unknown) = find_name(own, "event", &own.events, name) {
            unknown.message += " (a plugin raises only the events that it has declared)";
            return Err(unknown);
        }
        let detail = Detail::Custom {
            name: format!("{}:{name}", own.name).into(),
            data: Stored::new(0, data)?,
        };
        let mut event = Event::new(EventKind::Custom, None, detail);
        self.nested(|generation, scope| Ok(generation.raise(scope, &mut event, Audience::All)))?;
        let Detail::Custom { data, .. } = event.detail else {
            unreachable!("it has kept its kind")
        };
        Ok((!event.is_cancelled, data.data()))
    }

    /// Asks the guards whether an online player may do this at a block of this region. For a placement,
    /// `block` is the new one; it is otherwise the one that is there.
    pub fn may(
        &mut self,
        player: Target,
        action: EventKind,
        at: BlockLocation,
        block: Option<BlockState>,
    ) -> Result<bool> {
        let there = self.block(at)?;
        let state = block.unwrap_or(there);
        let info = self.entity(player).filter(|it| it.player.is_some());
        let info =
            info.ok_or_else(|| RefusalKind::Invalid.because("that is not a player who is online"))?;
        let detail = Detail::Block { at: at.pos, state, is_indirect: true, drops: None };
        let mut event = Event::new(action, Some(info), detail);
        self.nested(|generation, scope| {
            scope.subject = player;
            scope.world = at.world;
            Ok(generation.raise(scope, &mut event, Audience::Guards))
        })?;
        Ok(!event.is_cancelled)
    }

    fn nested<R>(&mut self, run: impl FnOnce(&'s Generation, &mut Self) -> Result<R>) -> Result<R> {
        let here = (&raw const run).addr();
        if self.depth == 0 {
            self.first_call_at = here;
        }
        if self.depth == MAX_DEPTH || self.first_call_at.abs_diff(here) > MAX_STACK_BYTES {
            return Err(RefusalKind::Limit.because(format!(
                "calls between plugins go {MAX_DEPTH} deep at most; schedule a task for the rest"
            )));
        }
        let generation = self.generation.expect("a callback runs in a generation");
        let (plugin, subject, world, origin) = (self.plugin, self.subject, self.world, self.origin);
        // A caller's bad arguments must not get the other plugin switched off, or rested for other callers.
        if matches!(origin, Origin::Plugin | Origin::World) {
            self.origin = Origin::Caller(FxBuildHasher.hash_one(&plugin.name));
        }
        self.depth += 1;
        let result = run(generation, self);
        self.depth -= 1;
        self.plugin = plugin;
        self.subject = subject;
        self.world = world;
        self.origin = origin;
        result
    }
}
