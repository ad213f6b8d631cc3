//! A plugin's test file, run in a VM of its own, which unlike a plugin's may keep state.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use mlua::{Error, Function, Lua, Table, Variadic, VmState};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::Harness;
use super::objects::{Data, World};
use super::recorder::gather;
use super::stage::{Outcome, Stage, say};
use crate::code::Code;
use crate::error::{ScriptError, leading_place, one_line};
use crate::sandbox::{Modules, TEST_MODULE};
use crate::sources::{Listing, Sources, config_key};
use crate::{Limits, Script};

const MEMORY_BYTES: usize = 256 << 20;

/// The tests of one plugin.
pub struct Suite {
    harness: Harness,
    folder: PathBuf,
    /// Without the operator's config.
    sources: Sources,
    cases: Vec<Case>,
    deadline: Rc<Cell<Instant>>,
    lua: Lua,
}

struct Case {
    name: String,
    place: String,
    options: Options,
    body: Function,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of options")]
struct Options {
    config: Option<Map<String, Json>>,
    #[serde(default, deserialize_with = "terrane_plugins::list")]
    plugins: Vec<String>,
}

impl Suite {
    /// Runs the top-level code of the plugin `name` in `folder`, and of its test file.
    pub fn load(harness: &Harness, folder: &Path, name: &str) -> Outcome<Self> {
        let mut listing = Listing::of(folder, name).map_err(say)?;
        listing.files.remove(&config_key(name));
        let sources = listing.read().map_err(say)?;
        Script::compile(&sources, Limits::default()).map_err(say)?;
        let tests = listing.into_tests(folder).and_then(|tests| Code::compile(&tests.read()?));
        let (code, lua) = (tests.map_err(say)?, Lua::new());
        let deadline = Rc::new(Cell::new(Instant::now() + harness.timeout));
        let mut suite = Self {
            harness: harness.clone(),
            folder: folder.into(),
            sources,
            cases: Vec::new(),
            deadline,
            lua,
        };
        let main = code.main.clone();
        suite.cases = suite.collect(code).map_err(|error| explain(&error, &main).join("\n"))?;
        Ok(suite)
    }

    /// In the order of the file.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.cases.iter().map(|case| one_line(&case.name))
    }

    /// Runs the test with this index among the [`names`](Self::names). It has passed if no line
    /// comes back.
    pub fn run(&self, index: usize) -> Vec<String> {
        let case = &self.cases[index];
        self.deadline.set(Instant::now() + self.harness.timeout);
        catch_unwind(AssertUnwindSafe(|| self.try_run(case))).unwrap_or_else(|_| {
            vec![format!("{}: the engine panicked, which is a bug in Terrane", case.place)]
        })
    }

    fn try_run(&self, Case { place, options, body, .. }: &Case) -> Vec<String> {
        let (mut sources, key) = (self.sources.clone(), config_key(&self.sources.name));
        if let Some(config) = &options.config {
            let text = toml::to_string(config).map_err(say);
            sources.files.insert(key.clone(), text);
        }
        let plugins = gather(&self.folder, sources, &options.plugins, false);
        let stage = match plugins.and_then(|plugins| Stage::open(&self.harness, plugins)) {
            Ok((stage, _)) => stage,
            Err(error) => match error.strip_prefix(&key).and_then(|it| it.split_once(": ")) {
                Some((_line, why)) => return vec![format!("{place}: in the test's config, {why}")],
                None => return vec![error],
            },
        };
        let world = World(Rc::new(RefCell::new(Some(stage))));
        let outcome = body.call::<()>(world.clone());
        let mut lines = outcome.err().map_or_else(Vec::new, |error| explain(&error, place));
        let mut errors = world.0.take().map_or_else(Vec::new, |mut stage| stage.take_errors());
        errors.dedup();
        lines.extend(errors.iter().map(|error| format!("the plugin failed: {error}")));
        lines
    }

    fn collect(&self, code: Code) -> mlua::Result<Vec<Case>> {
        let (lua, cases) = (&self.lua, Rc::new(RefCell::new(Some(Vec::new()))));
        let registered = cases.clone();
        let register = lua.create_function(move |_, (name, place, Data(options), body)| {
            let mut cases = registered.borrow_mut();
            let cases = cases.as_mut().ok_or(Error::runtime("a test cannot define a test"))?;
            cases.push(Case { name, place, options, body });
            Ok(())
        })?;
        let module = lua.load(include_str!("module.luau")).set_name("=[test]");
        lua.set_named_registry_value(TEST_MODULE, module.call::<Table>(register)?)?;
        let print = lua.create_function(|_, values: Variadic<mlua::Value>| {
            let words = values.iter().map(mlua::Value::to_string).collect::<Result<Vec<_>, _>>()?;
            tracing::info!("[test] {}", one_line(&words.join(" ")));
            Ok(())
        })?;
        lua.globals().raw_set("print", print)?;

        let (deadline, too_slow) = (self.deadline.clone(), self.harness.too_slow());
        lua.set_interrupt(move |_| match Instant::now() > deadline.get() {
            true => Err(Error::runtime(&too_slow)),
            false => Ok(VmState::Continue),
        });
        lua.set_memory_limit(MEMORY_BYTES)?;
        // A module that requires `@terrane` for its types alone can be tested by itself.
        let (main, terrane) = (code.main.clone(), lua.create_table()?);
        let modules = Modules::new(lua, code.into(), &lua.globals(), terrane)?;
        modules.chunk(lua, &main)?.call::<()>(())?;
        Ok(cases.take().unwrap_or_default())
    }
}

/// `FILE:LINE: text`, the further lines of the text, and the calls that led there.
fn explain(error: &Error, fallback: &str) -> Vec<String> {
    let (mut lines, traceback) = match error {
        Error::RuntimeError(text) if leading_place(text).is_some() => {
            let (text, traceback) = text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
            (text.lines().take(50).map(one_line).collect(), traceback)
        }
        other => {
            let traceback = match other {
                Error::CallbackError { traceback, .. } => traceback.as_str(),
                _ => "",
            };
            (vec![ScriptError::from_lua(other, fallback).to_string()], traceback)
        }
    };
    let places = traceback.lines().filter_map(|line| leading_place(line.trim_start()));
    lines.extend(places.skip(1).take(5).map(|place| format!("called from {place}")));
    lines
}
