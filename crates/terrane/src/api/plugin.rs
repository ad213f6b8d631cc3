//! What a plugin registers.

use std::panic::Location;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_plugins::{
    BuiltIn, Capability, CommandPlace, Handler, Manifest, Need, ScopeKind, check_own_name,
    parse_version,
};
use terrane_world::{self as world, EventKind, Stored};

use super::config::Config;
use super::data::{decode, encode};
use super::event::{Custom, Event, GlobalEvent, Listen, RawEvent, plain_handler};
use super::native::{HandlerFn, Native, placed};
use super::{Call, Command, Context, DataKind, Error, ErrorKind, GlobalContext, Migration, Result};

/// A plugin: a name, and the handlers, tasks and commands that run under it.
///
/// Callbacks run on many threads at once, so they should capture only what never changes. State
/// belongs in the world, where it has one owner and is saved: see [`Data`](crate::Data).
///
/// An error or a panic in a callback is logged, with the line that registered it, and the tick goes
/// on; what the callback changed until then stands. A plugin whose own timers keep failing is
/// switched off until `plugins enable`; what a player starts never counts towards that. Nothing interrupts a Rust callback: one that blocks stalls its region, so
/// do slow work in a task on [`Target::Async`](crate::Target::Async).
#[must_use = "a plugin does nothing until it is added with `Server::plugin`"]
pub struct Plugin {
    native: Native,
    mistake: Option<String>,
}

impl Plugin {
    /// A plugin that does nothing yet. Its data and tasks are saved under its name, which takes 1 to
    /// 64 letters, digits, `_` and `-`.
    pub fn new(name: &str) -> Self {
        let manifest = Manifest { name: name.into(), data_version: 1, ..Manifest::default() };
        Self { native: Native { manifest, ..Native::default() }, mistake: None }
    }

    /// Sets the version of the plugin's data and task arguments, which is 1 by default. Whenever a
    /// value of an earlier version is read, `migrate` first brings it up to date, in one go.
    ///
    /// ```
    /// // Version 1 kept whole coins, and version 2 keeps cents.
    /// terrane::Plugin::new("bank").data_version(2, |old| match old.key() {
    ///     "balance" => old.set(&(old.get::<i64>()? * 100)),
    ///     _ => Ok(()),
    /// });
    /// ```
    pub fn data_version(
        mut self,
        version: u32,
        migrate: impl Fn(&mut Migration<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.native.manifest.data_version = version;
        self.native.migrate = Some(Box::new(migrate));
        self
    }

    /// Gives the plugin settings, which [`Context::config`] reads. At the start, what the operator has put
    /// into `plugins/NAME/config.toml` is laid over these defaults, and a mistake there stops the start.
    ///
    /// ```
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Settings {
    ///     greeting: String,
    /// }
    ///
    /// terrane::Plugin::new("greeter").config(&Settings { greeting: "Hello".into() }).on(
    ///     |ctx, join: &mut terrane::event::Join| ctx.tell(join.player().id(), &*ctx.config::<Settings>()?.greeting),
    /// );
    /// ```
    #[track_caller]
    pub fn config<T: Serialize + DeserializeOwned + Send + Sync + 'static>(
        mut self,
        defaults: &T,
    ) -> Self {
        match Config::of(defaults) {
            Ok(config) => self.native.config = Some(config),
            Err(mistake) => self.note(mistake.to_string()),
        }
        self
    }

    /// Declares that it [runs commands](Context::run_command) as the console, for `plugins` to show.
    pub fn uses_commands(mut self) -> Self {
        self.native.manifest.uses = Some(vec![Capability::Commands]);
        self
    }

    /// States the plugin's version, as in `"1.2.0"`, for the plugins that need it.
    #[track_caller]
    pub fn version(mut self, version: &str) -> Self {
        match parse_version(version) {
            Ok(version) => self.native.manifest.version = Some(version),
            Err(mistake) => self.note(mistake),
        }
        self
    }

    /// Has it start after another Rust plugin, as in `"bank"` or `"bank >=1.2"`, and not without that.
    /// Scripts start later, so they can be [called](Context::call) but not needed.
    #[track_caller]
    pub fn needs(mut self, plugin: &str) -> Self {
        match Need::parse(plugin) {
            Ok(need) => self.native.manifest.needs.push(need),
            Err(mistake) => self.note(mistake),
        }
        self
    }

    /// Adds a service, which other plugins [call](Context::call) as `PLUGIN:SERVICE`. An error of the kind
    /// [`ErrorKind::Unmet`] goes to the caller as it is, and is no failure of this plugin.
    #[track_caller]
    pub fn provide<A: DeserializeOwned, R: Serialize>(
        mut self,
        name: &str,
        service: impl Fn(&Context<'_>, A) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        if let Err(mistake) = check_own_name("a service", name) {
            self.note(mistake);
        } else if self.native.manifest.services.iter().any(|known| known == name) {
            self.note(format!("there is already a service {name:?}"));
        }
        self.native.manifest.services.push(name.into());
        let run = move |ctx: &Context<'_>, args: &serde_json::Value| {
            let misfit =
                |why| Error::invalid(format!("the arguments do not fit their type: {why}"));
            encode(&service(ctx, decode(args).map_err(misfit)?)?)
        };
        self.native.services.push((Location::caller(), Box::new(run)));
        self
    }

    /// Declares an event that the plugin [emits](Context::emit). Others know it as `PLUGIN:EVENT`.
    #[track_caller]
    pub fn event(mut self, name: &str) -> Self {
        if let Err(mistake) = check_own_name("an event", name) {
            self.note(mistake);
        }
        self.native.manifest.events.push(name.into());
        self
    }

    /// Adds a handler of a plugin's own event, `PLUGIN:EVENT`. It runs wherever that is emitted.
    #[track_caller]
    pub fn on_custom(
        mut self,
        event: &str,
        options: Listen<Custom>,
        handler: impl Fn(&Context<'_>, &mut Custom) -> Result + Send + Sync + 'static,
    ) -> Self {
        let manifest = &mut self.native.manifest;
        manifest.custom_handlers.insert(manifest.handlers.len(), event.into());
        self.on_with(options, handler)
    }

    /// Adds a handler that runs at start-up, before any task, and at `plugins enable`.
    #[track_caller]
    pub fn on_start(
        self,
        handler: impl Fn(&GlobalContext<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        let start = plain_handler(EventKind::Start);
        self.handler(start, Box::new(move |ctx, _| handler(&GlobalContext(ctx))))
    }

    /// Adds a handler that runs before the final save, and at `plugins disable`. A crash skips it.
    #[track_caller]
    pub fn on_stop(
        self,
        handler: impl Fn(&GlobalContext<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        let stop = plain_handler(EventKind::Stop);
        self.handler(stop, Box::new(move |ctx, _| handler(&GlobalContext(ctx))))
    }

    /// Adds a handler of an [event](crate::event). It runs on the region of the event's entity, or
    /// for a [`GlobalEvent`] on the global tick.
    #[track_caller]
    pub fn on<E: Event>(
        self,
        handler: impl Fn(&Context<'_>, &mut E) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.on_with(Listen::new(), handler)
    }

    /// As [`on`](Self::on), with the [`GlobalContext`] that an event of the global tick can have.
    #[track_caller]
    pub fn on_global<E: GlobalEvent>(
        self,
        handler: impl Fn(&GlobalContext<'_>, &mut E) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.on(move |ctx, event: &mut E| handler(&GlobalContext(ctx), event))
    }

    /// As [`on`](Self::on), with a priority or other options.
    #[track_caller]
    pub fn on_with<E: Event>(
        self,
        options: Listen<E>,
        handler: impl Fn(&Context<'_>, &mut E) -> Result + Send + Sync + 'static,
    ) -> Self {
        let run = move |ctx: &Context<'_>, raw: &mut world::Event| {
            let mut event = E::wrap(RawEvent::new(raw.clone(), ctx));
            let outcome = handler(ctx, &mut event);
            *raw = event.unwrap().event;
            outcome
        };
        self.handler(options.handler, Box::new(run))
    }

    /// Adds a task, which runs wherever it is [scheduled](Context::schedule). Other plugins, scripts
    /// too, know it as `PLUGIN:TASK`. Arguments that do not fit `A` are an error of the task.
    #[track_caller]
    pub fn task<A: DeserializeOwned>(
        mut self,
        name: &str,
        task: impl Fn(&Context<'_>, A) -> Result + Send + Sync + 'static,
    ) -> Self {
        if name.is_empty() || name.contains(':') {
            self.note(format!("a task's name is not empty and has no colon, unlike {name:?}"));
        } else if self.native.manifest.tasks.iter().any(|known| known == name) {
            self.note(format!("there is already a task {name:?}"));
        }
        let name = name.to_owned();
        self.native.manifest.tasks.push(name.clone());
        let run = move |ctx: &Context<'_>, args: &Stored| {
            task(ctx, ctx.read(args, DataKind::Task, &name)?)
        };
        self.native.tasks.push((Location::caller(), Box::new(run)));
        self
    }

    /// Adds a task that gets a [`GlobalContext`]. It fails if it is scheduled anywhere but on
    /// [`Target::Global`](crate::Target::Global).
    #[track_caller]
    pub fn global_task<A: DeserializeOwned>(
        self,
        name: &str,
        task: impl Fn(&GlobalContext<'_>, A) -> Result + Send + Sync + 'static,
    ) -> Self {
        let misplaced = format!("the task {name:?} must be scheduled on the global tick");
        self.task(name, move |ctx, args| match ctx.scope(|scope| scope.kind()) {
            ScopeKind::Global => task(&GlobalContext(ctx), args),
            _ => Err(Error::new(ErrorKind::NotOwned, misplaced.clone())),
        })
    }

    /// Adds a command that runs on its sender's region, or for the console on the global tick. `A` is
    /// a struct with a field for each [`Arg`](crate::Arg), or `()` if there are none.
    #[track_caller]
    pub fn command<A: DeserializeOwned>(
        mut self,
        command: Command,
        run: impl Fn(&Context<'_>, &Call, A) -> Result + Send + Sync + 'static,
    ) -> Self {
        let spec = match command.spec() {
            Ok(spec) => spec,
            Err(mistake) => {
                self.note(mistake);
                Default::default()
            }
        };
        if self.native.manifest.commands.iter().any(|known| known.name == spec.name) {
            self.note(format!("there is already a command {:?}", spec.name));
        }
        self.native.manifest.commands.push(spec);
        let run = move |ctx: &Context<'_>, call: &Call, args| {
            let misfit =
                |why| Error::invalid(format!("the arguments do not fit their type: {why}"));
            run(ctx, call, decode(&args).map_err(misfit)?)
        };
        self.native.commands.push((Location::caller(), Box::new(run)));
        self
    }

    /// As [`command`](Self::command), but it runs on the global tick whoever sends it.
    #[track_caller]
    pub fn global_command<A: DeserializeOwned>(
        self,
        command: Command,
        run: impl Fn(&GlobalContext<'_>, &Call, A) -> Result + Send + Sync + 'static,
    ) -> Self {
        let mut this =
            self.command(command, move |ctx, call, args| run(&GlobalContext(ctx), call, args));
        this.native.manifest.commands.last_mut().expect("it was added").on = CommandPlace::Global;
        this
    }

    pub(super) fn finish(self, others: &[Arc<dyn BuiltIn>]) -> Result<Native, String> {
        let name = &self.native.manifest.name;
        if others.iter().any(|other| other.manifest().name == *name) {
            return Err(format!("two plugins have the name {name:?}"));
        }
        match self.mistake {
            Some(mistake) => Err(format!("in the plugin {name}: {mistake}")),
            None => Ok(self.native),
        }
    }

    #[track_caller]
    fn handler(mut self, handler: Handler, run: Box<HandlerFn>) -> Self {
        let manifest = &self.native.manifest;
        if handler.kind == EventKind::Custom
            && !manifest.custom_handlers.contains_key(&manifest.handlers.len())
        {
            self.note("a custom event needs its name; use `on_custom`".into());
        }
        self.native.manifest.handlers.push(handler);
        self.native.handlers.push((Location::caller(), run));
        self
    }

    #[track_caller]
    fn note(&mut self, mistake: String) {
        self.mistake.get_or_insert(placed(Location::caller(), &mistake));
    }
}
