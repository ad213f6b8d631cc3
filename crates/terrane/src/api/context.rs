//! The two contexts that callbacks get, and transactions.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Deref;

use terrane_data::WorldId;
use terrane_plugins::{BuiltIn, Plugins, Refusal, Scope};
use terrane_server::Global;
use terrane_world::Shard;

use super::native::Native;
use super::{Error, ErrorKind, Result, Target};

/// How often a transaction runs before a conflict is its caller's problem.
const MAX_ATTEMPTS: usize = 16;

/// The worlds, as one callback may touch it.
///
/// A callback runs on the global tick, in a region, or on the async pool. Blocks, entities, their
/// items and their data belong to one region; touching them from elsewhere is
/// [`ErrorKind::NotOwned`], and the remedy is to [`schedule`](Self::schedule) a task on them. Scores,
/// messages and teleports work from any tick thread. An async task only reads and schedules.
///
/// Unless it is async, a callback is one step: a save holds all that it did or none. Its context
/// cannot leave its thread:
///
/// ```compile_fail,E0277
/// terrane::Plugin::new("p").task("t", |ctx, (): ()| {
///     std::thread::scope(|threads| drop(threads.spawn(|| ctx.time())));
///     Ok(())
/// });
/// ```
///
/// Nor can it outlive the callback:
///
/// ```compile_fail,E0521
/// fn keep(_: &'static terrane::Context<'static>) {}
/// terrane::Plugin::new("p").task("t", |ctx, (): ()| Ok(keep(ctx)));
/// ```
pub struct Context<'a> {
    scope: &'a dyn Lender,
    pub(super) plugins: &'a Plugins,
    /// The world of a position that names none.
    pub(super) world: WorldId,
    /// `None` in a hook of a type whose namespace is no plugin's name.
    pub(super) plugin: Option<&'a Native>,
    failure: Option<&'a str>,
}

/// A [`Context`] on the global tick, which alone changes a plugin's store, objectives, teams and
/// boss bars. It goes to `start` and `stop` handlers, global tasks and commands, and systems.
///
/// ```
/// terrane::Plugin::new("p").global_task("t", |ctx, (): ()| ctx.store().set("round", &1));
/// ```
///
/// Elsewhere such a write does not compile:
///
/// ```compile_fail,E0599
/// terrane::Plugin::new("p").task("t", |ctx, (): ()| ctx.store().set("round", &1));
/// ```
///
/// ```compile_fail,E0599
/// terrane::Plugin::new("p").task("t", |ctx, (): ()| ctx.scoreboard().ensure_team("red"));
/// ```
pub struct GlobalContext<'a>(pub(super) &'a Context<'a>);

/// Hides the lifetime of the scope.
trait Lender {
    fn lend(&self, to: &mut dyn FnMut(&mut Scope<'_>));
}

/// Undoes an open transaction, also when its code panics.
struct Attempt<'a>(&'a Context<'a>);

impl Context<'_> {
    /// What the callback is about: a task's target, a command's sender or an event's entity.
    pub fn subject(&self) -> Target {
        Target::of(self.shard(), self.scope(|scope| scope.subject()))
    }

    /// Whether a task on `target` would run on this thread, as things are now.
    pub fn owns(&self, target: impl Into<Target>) -> bool {
        self.raw_target(target.into()).is_ok_and(|target| self.scope(|scope| scope.owns(target)))
    }

    /// In a task that [stands in](crate::Schedule::failed) for one that has failed, that one's error.
    pub fn failure(&self) -> Option<&str> {
        self.failure
    }

    /// Makes all of the changes of `changes`, or if it returns an error, none.
    ///
    /// It can change scores, items, data and tasks, and reads see those changes. Any other change,
    /// or a second `atomic` inside it, is [`ErrorKind::Invalid`]. If another thread changes a score
    /// that it has read, it runs again, up to 16 times in all.
    ///
    /// ```
    /// # use terrane::{Context, Item, Player, Result};
    /// fn buy_bread(ctx: &Context<'_>, buyer: &Player) -> Result {
    ///     ctx.atomic(|| {
    ///         ctx.scoreboard().add_within(buyer.name(), "coins", -5, 0..)?;
    ///         ctx.inventory(buyer.id()).give(&Item::new("bread", 1)?)
    ///     })
    /// }
    /// ```
    pub fn atomic<T>(&self, changes: impl Fn() -> Result<T>) -> Result<T> {
        let attempt = || {
            self.try_scope(|scope| scope.begin())?;
            let _open = Attempt(self);
            let value = changes().inspect_err(|error| self.note_refusal(error))?;
            self.try_scope(|scope| scope.commit()).map(|()| value)
        };
        // In a caller's transaction, it is the caller that tries again.
        let attempts = if self.scope(|scope| scope.is_atomic()) { 1 } else { MAX_ATTEMPTS };
        for _ in 1..attempts {
            match attempt() {
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                outcome => return outcome,
            }
        }
        attempt()
    }

    pub(super) fn lend<R>(
        scope: &mut Scope<'_>,
        plugin: Option<&Native>,
        failure: Option<&str>,
        run: impl FnOnce(&Context<'_>) -> R,
    ) -> R {
        let plugins = scope.plugins();
        let world = scope.world();
        run(&Context { scope: &RefCell::new(scope), plugins, world, plugin, failure })
    }

    pub(super) fn lend_to_hook(
        scope: &mut Scope<'_>,
        plugin: Option<&dyn BuiltIn>,
        run: impl FnOnce(&Context<'_>),
    ) {
        Self::lend(scope, plugin.and_then(|it| (it as &dyn Any).downcast_ref()), None, run);
    }

    /// Ends the open transaction for this reason, if that is one which its caller should see.
    fn note_refusal(&self, error: &Error) {
        if let Some(refusal) = error.as_unmet() {
            self.scope(|scope| scope.fail_transaction(&refusal));
        }
    }

    pub(super) fn shard(&self) -> &Shard {
        &self.plugins.shard
    }

    /// `run` must call no code of the plugin, not even a conversion, as that could use the context.
    pub(super) fn scope<R>(&self, run: impl FnOnce(&mut Scope<'_>) -> R) -> R {
        let (mut run, mut result) = (Some(run), None);
        self.scope.lend(&mut |scope| result = run.take().map(|run| run(scope)));
        result.expect("a lender calls once")
    }

    pub(super) fn try_scope<R>(
        &self,
        run: impl FnOnce(&mut Scope<'_>) -> Result<R, Refusal>,
    ) -> Result<R> {
        self.scope(run).map_err(Error::refused)
    }

    /// For what is kept under a plugin's name.
    pub(super) fn call_as_plugin<R>(
        &self,
        run: impl FnOnce(&mut Scope<'_>) -> Result<R, Refusal>,
    ) -> Result<R> {
        let message = "data, tasks, menus and commands belong to a plugin; \
                       add one whose name is the namespace of this type's NAME";
        self.plugin.ok_or_else(|| Error::new(ErrorKind::NotRegistered, message))?;
        self.try_scope(run)
    }
}

impl GlobalContext<'_> {
    /// For a change that no transaction can hold, so it is refused in one.
    pub(super) fn global(&self) -> Result<Global> {
        self.try_scope(|scope| Ok(Global::of(scope.global("that")?).clone()))
    }
}

impl<'a> Deref for GlobalContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        self.0
    }
}

impl Lender for RefCell<&mut Scope<'_>> {
    fn lend(&self, to: &mut dyn FnMut(&mut Scope<'_>)) {
        to(&mut self.borrow_mut());
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        self.0.scope(|scope| scope.roll_back());
    }
}
