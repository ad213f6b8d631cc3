//! The `@terrane` module, through which top-level code says what the plugin does.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Error, Function, Lua, MultiValue, Result, Table, Value};
use serde_json::{Map, Value as Json};
use terrane_plugins::{Capability, Need, PluginVersion, check_own_name, parse_version};

use super::library::start_of;
use super::raw;
use crate::code::Code;
use crate::config::Schema;
use crate::data::{from_data, to_data, type_name};

const API_VERSION: u64 = 1;
const MAX_CALLBACKS: usize = 1000;

/// What top-level code registered. It must be the same in every VM.
#[derive(Debug, PartialEq)]
pub(crate) struct Registrations {
    pub(crate) data_version: u32,
    pub(crate) config: Map<String, Json>,
    pub(crate) links: Links,
    /// A callback is known by its index here.
    pub(crate) callbacks: Vec<Callback>,
}

/// What a plugin declares for other plugins, and for operators.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links {
    pub(crate) version: Option<PluginVersion>,
    pub(crate) needs: Vec<Need>,
    pub(crate) events: Vec<String>,
    pub(crate) uses: Option<Vec<Capability>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Callback {
    /// The `FILE:LINE` that registered it.
    pub(crate) place: String,
    pub(crate) role: Role,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Role {
    Handler { event: String, priority: f64, fails_closed: bool, sees_cancelled: bool },
    Task { name: String },
    Service { name: String },
    Command { name: String, options: Json },
    Migrate,
}

pub(super) struct Registry {
    code: Arc<Code>,
    /// `None` once the plugin has loaded.
    open: RefCell<Option<Open>>,
}

#[derive(Default)]
struct Open {
    /// The data version and the config, once `terrane.plugin` has been called.
    declared: Option<(u32, Map<String, Json>)>,
    links: Links,
    callbacks: Vec<Callback>,
    functions: Vec<Function>,
}

impl Registry {
    /// Also returns the module.
    pub(super) fn install(lua: &Lua, code: Arc<Code>) -> Result<(Rc<Self>, Table)> {
        let registry = Rc::new(Self { code, open: RefCell::new(Some(Open::default())) });
        let module = lua.create_table()?;
        module.raw_set("config", from_data(lua, &Map::new().into())?)?;
        let roles: [(_, fn(MultiValue) -> _); 5] = [
            ("on", handler),
            ("task", task),
            ("provide", service),
            ("command", command),
            ("migrate", migrate),
        ];
        for (name, parse) in roles {
            let registry = registry.clone();
            let register = move |lua: &Lua, arguments| {
                let (role, function) = parse(arguments)?;
                let place = raw::calling_place(lua)?;
                registry.while_open(name, |open| open.add(Callback { place, role }, function))
            };
            module.raw_set(name, lua.create_function(register)?)?;
        }
        let (for_plugin, terrane) = (registry.clone(), module.clone());
        let plugin = lua.create_function(move |lua, options: Value| {
            let config =
                for_plugin.while_open("plugin", |it| it.declare(&for_plugin.code, options));
            let config = from_data(lua, &config?)?;
            terrane.set_readonly(false);
            let outcome = terrane.raw_set("config", &config);
            terrane.set_readonly(true);
            outcome.map(|()| config)
        })?;
        module.raw_set("plugin", plugin)?;
        module.set_readonly(true);
        Ok((registry, module))
    }

    /// Refuses all further registrations. The functions are in the order of the callbacks.
    pub(super) fn finish(&self) -> Result<(Registrations, Vec<Function>)> {
        let Open { declared, links, callbacks, functions } = self.open.take().unwrap_or_default();
        let (data_version, config) = match declared {
            Some(declared) => declared,
            None => (1, configure(&self.code, &Schema::default())?),
        };
        Ok((Registrations { data_version, config, links, callbacks }, functions))
    }

    fn while_open<R>(&self, name: &str, change: impl FnOnce(&mut Open) -> Result<R>) -> Result<R> {
        match self.open.borrow_mut().as_mut() {
            Some(open) => change(open),
            None => refuse(format!(
                "`terrane.{name}` works only while the plugin loads; call it at the top level"
            )),
        }
    }
}

impl Open {
    fn add(&mut self, callback: Callback, function: Function) -> Result<()> {
        let earlier = self.callbacks.iter().find_map(|it| match (&it.role, &callback.role) {
            (Role::Task { name }, Role::Task { name: new })
            | (Role::Service { name }, Role::Service { name: new })
            | (Role::Command { name, .. }, Role::Command { name: new, .. }) => {
                (name == new).then_some((name.as_str(), &it.place))
            }
            (Role::Migrate, Role::Migrate) => Some(("migrate", &it.place)),
            _ => None,
        });
        if let Some((name, place)) = earlier {
            return refuse(format!("`{name}` is already registered, at {place}"));
        }
        if self.callbacks.len() == MAX_CALLBACKS {
            return refuse(format!("a plugin may register {MAX_CALLBACKS} callbacks"));
        }
        self.callbacks.push(callback);
        self.functions.push(function);
        Ok(())
    }

    fn declare(&mut self, code: &Code, options: Value) -> Result<Json> {
        if self.declared.is_some() {
            return refuse("`terrane.plugin` may be called only once");
        }
        let mut options = Options::of(&options)?;
        // First, because another version may have other options.
        if let Some(api) = options.0.remove("api").filter(|api| *api != API_VERSION) {
            return refuse(format!("unknown api {api}; this server has api {API_VERSION}"));
        }
        let version = |it: &Json| u32::try_from(it.as_u64()?).ok().filter(|&it| it >= 1);
        let version = options.take("data_version", "a whole number from 1", version)?.unwrap_or(1);
        let defaults = options.take("config", "a table of names", |it| it.as_object().cloned())?;
        let open = options.take("open", "a list of strings", names)?.unwrap_or_default();
        self.links = Links::take_from(&mut options)?;
        options.finish("api, config, open, data_version, version, needs, events and uses")?;
        let schema = Schema::new(defaults.unwrap_or_default(), open).map_err(Error::runtime)?;
        let config = configure(code, &schema)?;
        self.declared = Some((version, config.clone()));
        Ok(config.into())
    }
}

impl Links {
    fn take_from(options: &mut Options) -> Result<Self> {
        let version = options.take("version", "a string", |it| it.as_str().map(parse_version))?;
        let needs = options.take("needs", "a list of strings", names)?.unwrap_or_default();
        let needs = needs
            .iter()
            .map(|it| Need::parse(it).map_err(Error::runtime))
            .collect::<Result<_>>()?;
        let events = options.take("events", "a list of strings", names)?.unwrap_or_default();
        for event in &events {
            check_own_name("an event", event).map_err(Error::runtime)?;
        }
        let capabilities = |it: &Json| {
            let known = |name: String| Capability::ALL.into_iter().find(|it| it.name() == name);
            names(it)?.into_iter().map(known).collect()
        };
        let uses = options.take("uses", "a list of \"commands\" and \"http\"", capabilities)?;
        Ok(Self { version: version.transpose().map_err(Error::runtime)?, needs, events, uses })
    }
}

fn names(list: &Json) -> Option<Vec<String>> {
    terrane_plugins::list(list.clone()).ok()
}

fn configure(code: &Code, schema: &Schema) -> Result<Map<String, Json>> {
    match &code.config {
        Some(file) => file.lay_over(schema).map_err(Error::runtime),
        None => Ok(schema.defaults.clone()),
    }
}

fn handler(arguments: MultiValue) -> Result<(Role, Function)> {
    let (event, mut options, function) = named(arguments, "terrane.on(event, options?, function)")?;
    let cancel = |it: &Json| (it == "cancel").then_some(());
    let role = Role::Handler {
        event,
        priority: options.take("priority", "a number", Json::as_f64)?.unwrap_or(0.0),
        fails_closed: options.take("fail", "\"cancel\"", cancel)?.is_some(),
        sees_cancelled: options.take("even_if_cancelled", "true or false", Json::as_bool)?
            == Some(true),
    };
    options.finish("priority, fail and even_if_cancelled")?;
    Ok((role, function))
}

fn task(arguments: MultiValue) -> Result<(Role, Function)> {
    let (name, options, function) = named(arguments, "terrane.task(name, function)")?;
    check_own_name("a task", &name).map_err(Error::runtime)?;
    options.finish("given to `ctx:schedule`")?;
    Ok((Role::Task { name }, function))
}

fn service(arguments: MultiValue) -> Result<(Role, Function)> {
    let (name, options, function) = named(arguments, "terrane.provide(name, function)")?;
    check_own_name("a service", &name).map_err(Error::runtime)?;
    options.finish("none")?;
    Ok((Role::Service { name }, function))
}

fn command(arguments: MultiValue) -> Result<(Role, Function)> {
    let (name, options, function) = named(arguments, "terrane.command(name, options?, function)")?;
    Ok((Role::Command { name, options: options.0.into() }, function))
}

fn migrate(arguments: MultiValue) -> Result<(Role, Function)> {
    match &arguments.into_vec()[..] {
        [Value::Function(function)] => Ok((Role::Migrate, function.clone())),
        other => misused("terrane.migrate(function)", other),
    }
}

fn named(arguments: MultiValue, usage: &str) -> Result<(String, Options, Function)> {
    let arguments = arguments.into_vec();
    let (name, options, function) = match &arguments[..] {
        [Value::String(name), Value::Function(function)] => (name, &Value::Nil, function),
        [Value::String(name), options, Value::Function(function)] => (name, options, function),
        other => return misused(usage, other),
    };
    Ok((start_of(name), Options::of(options)?, function.clone()))
}

struct Options(Map<String, Json>);

impl Options {
    fn of(value: &Value) -> Result<Self> {
        match to_data(value)? {
            Json::Null => Ok(Self(Map::new())),
            Json::Object(options) => Ok(Self(options)),
            _ => refuse("the options must be a table of names"),
        }
    }

    fn take<T>(
        &mut self,
        name: &str,
        wanted: &str,
        read: impl FnOnce(&Json) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(given) = self.0.remove(name) else { return Ok(None) };
        match read(&given) {
            None => refuse(format!("`{name}` must be {wanted}, not {given}")),
            read => Ok(read),
        }
    }

    fn finish(self, known: &str) -> Result<()> {
        match self.0.keys().next() {
            Some(name) => refuse(format!("unknown option `{name}`; the options are {known}")),
            None => Ok(()),
        }
    }
}

fn misused<T>(usage: &str, arguments: &[Value]) -> Result<T> {
    let given: Vec<_> = arguments.iter().map(type_name).collect();
    refuse(format!("expected `{usage}`, got ({})", given.join(", ")))
}

fn refuse<T>(why: impl std::fmt::Display) -> Result<T> {
    Err(Error::runtime(why))
}
