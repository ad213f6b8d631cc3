//! Loading and reloading scripts in a stepped server.

mod files;
mod needs;
mod worlds;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, json};
use tempfile::TempDir;
use terrane_data::WorldId;
use terrane_plugins::{
    CommandSpec, Fault, Handler, Invocation, Manifest, Plugin, PluginReport, PluginStatus,
    Schedule, Scope,
};
use terrane_script::{Host, Limits, Script};
use terrane_server::{Global, Sender, ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_world::{Event, EventKind, Stored};

struct Kit {
    stepped: SteppedServer,
    folder: TempDir,
}

impl Kit {
    fn start(watches: bool, files: &[(&str, &str)]) -> Self {
        Self::try_start(watches, files, &[]).unwrap()
    }

    fn try_start(watches: bool, files: &[(&str, &str)], optional: &[&str]) -> Result<Self, String> {
        let folder = TempDir::new().unwrap();
        let settings = ServerSettings { hold_tasks: true, ..ServerSettings::new(folder.path()) };
        let registry = settings.extensions.registry.clone();
        let store = Store::open(folder.path().join("save"), registry, Options::default()).unwrap();
        let mut kit = Self { stepped: SteppedServer::open(store, settings).unwrap(), folder };
        files.iter().for_each(|(name, source)| kit.write(name, source));
        let optional = optional.iter().map(|name| name.to_string()).collect();
        let host = Host { folder: kit.plugins(), limits: Limits::default(), watches, optional };
        kit.stepped
            .run(async move |global| host.start(&global).await)
            .map_err(|it| it.to_string())?;
        Ok(kit)
    }

    fn plugins(&self) -> std::path::PathBuf {
        self.folder.path().join("plugins")
    }

    fn write(&self, name: &str, source: &str) {
        fs::create_dir_all(self.plugins()).unwrap();
        let source = format!("local terrane = require('@terrane'); {source}");
        fs::write(self.plugins().join(format!("{name}.luau")), source).unwrap();
    }

    fn reload(&mut self, name: &'static str) -> Result<(), String> {
        self.stepped.run(async move |global| global.reload_plugin(name).await)
    }

    fn report(&self, name: &str) -> Option<PluginReport> {
        self.stepped.server().game().plugins.reports().into_iter().find(|it| &*it.name == name)
    }

    /// The error of the plugin's command `which`.
    fn version(&mut self, name: &'static str) -> String {
        let spec = CommandSpec::parse("which", &json!({})).unwrap();
        let run = async move |global: Global| {
            let console = Sender::Console(Rc::new(|_| ()));
            global
                .run_plugin_command(name, &spec, &console, None, WorldId::OVERWORLD, Map::new())
                .await
        };
        self.stepped.run(run).unwrap_err()
    }

    /// Installs a Rust plugin that runs `start`.
    fn on_start(&mut self, start: impl Fn(&mut Scope, &mut Event) + Send + Sync + 'static) {
        let kind = EventKind::Start;
        let handler = Handler { kind, priority: 0.0, fails_closed: false, sees_cancelled: false };
        let manifest = Manifest { name: "rust".into(), handlers: vec![handler], ..<_>::default() };
        let code = Arc::new(OnStart(start));
        self.stepped
            .run(async move |global| global.plugins().install(&global, manifest, code))
            .unwrap();
    }

    fn until(&mut self, condition: impl Fn(&mut Self) -> bool) {
        let started = Instant::now();
        while !condition(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "the change never came");
            self.stepped.tick(1);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

struct OnStart<F>(F);

impl<F: Fn(&mut Scope, &mut Event) + Send + Sync> Plugin for OnStart<F> {
    fn handle(&self, _: usize, scope: &mut Scope, event: &mut Event) -> Result<(), Fault> {
        (self.0)(scope, event);
        Ok(())
    }

    fn run_task(&self, _: usize, _: &mut Scope, _: &Stored, _: Option<&str>) -> Result<(), Fault> {
        unreachable!("it has no tasks")
    }

    fn run_command(&self, _: usize, _: &mut Scope, _: &mut Invocation) -> Result<(), Fault> {
        unreachable!("it has no commands")
    }

    fn cpu_time(&self) -> Duration {
        Duration::ZERO
    }
}

fn version(name: &str) -> String {
    format!("terrane.command('which', function() error('{name}') end)")
}

#[test]
fn a_broken_plugin_is_named_with_its_line_and_stops_the_start_unless_it_is_optional() {
    let broken = [
        ("syntax", "\nend", "Expected"),
        ("event", "\nterrane.on('jion', print)", "unknown event `jion`; the events are start, "),
        ("closed", "\nterrane.on('join', { fail = 'cancel' }, print)", "cannot be cancelled"),
        ("command", "\nterrane.command('a', { permision = 'b' }, print)", "`permision`"),
        ("start", "terrane.on('start', function()\nerror('no') end)", "no"),
    ];
    let good = version("one");
    let mut files = broken.map(|(name, source, _)| (name, source)).to_vec();
    files.push(("zebra", &good));
    let names = broken.map(|it| it.0);
    let mut kit = Kit::try_start(false, &files, &names).unwrap();
    for (name, _, text) in broken {
        let others = Vec::from_iter(names.into_iter().filter(|it| *it != name));
        let refusal = Kit::try_start(false, &files, &others).err().unwrap();
        assert!(refusal.starts_with(&format!("cannot load the plugin {name}: {name}.luau:2: ")));
        let report = kit.report(name).unwrap();
        let error = report.load_error.unwrap();
        assert!(error.starts_with(&format!("{name}.luau:2: ")) && error.contains(text), "{error}");
        assert_eq!(report.status, PluginStatus::Broken);
    }
    assert_eq!(kit.version("zebra"), "zebra.luau:1: one");
}

#[test]
fn a_reload_by_command_brings_the_new_code_or_says_why_the_old_stays() {
    let mut kit = Kit::start(false, &[("p", &version("one"))]);
    kit.write("p", "\nerror('broken')");
    assert_eq!(kit.reload("p"), Err("p.luau:2: broken".into()));
    assert_eq!(kit.report("p").unwrap().load_error.unwrap(), "p.luau:2: broken");
    fs::remove_file(kit.plugins().join("p.luau")).unwrap();
    assert_eq!(kit.reload("p"), Err("there is no p.luau or p/init.luau".into()));
    assert_eq!(kit.version("p"), "p.luau:1: one");

    kit.write("p", &version("two"));
    assert_eq!(kit.reload("p"), Ok(()));
    assert_eq!(kit.version("p"), "p.luau:1: two");
    assert_eq!(kit.report("p").unwrap().load_error, None);
    assert!(kit.reload("../plugins/p").is_err() && kit.report("../plugins/p").is_none());
}

#[test]
fn a_watched_folder_loads_reloads_and_unloads_even_if_it_is_made_later() {
    let mut kit = Kit::start(true, &[]);
    kit.write("p", &version("one"));
    kit.until(|kit| kit.report("p").is_some());
    kit.write("p", &version("two"));
    kit.until(|kit| kit.version("p") == "p.luau:1: two");
    fs::remove_dir_all(kit.plugins()).unwrap();
    kit.until(|kit| kit.report("p").is_none());
}

#[test]
fn a_script_cannot_replace_a_rust_plugin() {
    let mut kit = Kit::start(false, &[]);
    kit.on_start(|_, _| ());
    kit.write("rust", "");
    assert!(kit.reload("rust").unwrap_err().contains("built into this server"));
}

#[test]
fn a_task_gets_its_arguments_and_its_stand_in_gets_the_error() {
    let source = "terrane.task('first', function(_, args) error(args.list[2]) end)
        terrane.task('second', function(_, args, why) error(`{args.list[1]} after {why}`) end)";
    let mut kit = Kit::start(false, &[("p", source)]);
    kit.on_start(|scope, _| {
        let schedule = Schedule { failed: Some("p:second".into()), ..Schedule::default() };
        scope.schedule("p:first", &json!({ "list": [7, "boom"] }), schedule).unwrap();
    });
    kit.stepped.tick(2);
    assert_eq!(kit.report("p").unwrap().last_error.unwrap(), "p.luau:2: 7 after p.luau:1: boom");
}

#[test]
fn a_plugin_that_keeps_overrunning_is_switched_off() {
    for body in ["while true do end", "string.rep('x', 1e9)"] {
        let source = format!("terrane.command('which', function() {body} end)");
        let mut kit = Kit::start(false, &[("p", &source)]);
        (0..10).for_each(|_| assert!(kit.version("p").starts_with("p.luau:1: ")));
        kit.stepped.tick(1);
        assert_eq!(kit.report("p").unwrap().status, PluginStatus::SwitchedOff);
    }
}

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// Luau allocates through it too.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code)]
// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn calling_a_handler_allocates_nothing() {
    let mut kit = Kit::start(false, &[]);
    kit.write("p", "terrane.on('start', function(ctx, event) end)");
    let script = Script::load(&kit.plugins(), "p", Limits::default()).unwrap();
    kit.on_start(move |scope, event| {
        script.handle(0, scope, event).unwrap();
        let before = ALLOCATIONS.get();
        (0..100_000).for_each(|_| script.handle(0, scope, event).unwrap());
        assert_eq!(ALLOCATIONS.get(), before);
    });
}
