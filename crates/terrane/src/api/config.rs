//! The settings of a Rust plugin, which operators keep in `plugins/NAME/config.toml`.

use std::any::Any;
use std::path::Path;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use terrane_plugins::BuiltIn;

use super::data::{decode, encode};
use super::native::Native;
use super::{Context, Error, ErrorKind, Result};

type Settings = Box<dyn Any + Send + Sync>;

pub(super) struct Config {
    defaults: Map<String, Value>,
    parse: fn(&Value) -> serde_json::Result<Settings>,
    /// It stays unset until the first use where no file is read, as in a script's tests.
    loaded: OnceLock<Settings>,
}

impl Config {
    pub(super) fn of<T: Serialize + DeserializeOwned + Send + Sync + 'static>(
        defaults: &T,
    ) -> Result<Self> {
        let Value::Object(defaults) = encode(defaults)? else {
            return Err(Error::invalid("settings must be a struct with named fields"));
        };
        if let Some((name, _)) = defaults.iter().find(|(_, value)| value.is_null()) {
            return Err(Error::invalid(format!(
                "the setting `{name}` needs a default other than `None`"
            )));
        }
        Ok(Self {
            defaults,
            parse: |value| Ok(Box::new(decode::<T>(value)?)),
            loaded: OnceLock::new(),
        })
    }
}

/// Reads the settings of a plugin that has any, and writes its file if there is none.
pub(crate) fn load_config(plugin: &dyn BuiltIn, folder: &Path) -> Result<(), String> {
    let name = &plugin.manifest().name;
    let Some(Native { config: Some(config), .. }) = (plugin as &dyn Any).downcast_ref() else {
        return Ok(());
    };
    let merged = terrane_script::read_config(folder, name, config.defaults.clone())
        .map_err(|why| why.to_string())?;
    let settings =
        (config.parse)(&merged.into()).map_err(|why| format!("{name}/config.toml: {why}"))?;
    config.loaded.get_or_init(|| settings);
    Ok(())
}

/// Settings.
impl Context<'_> {
    /// The plugin's settings, of the type that [`Plugin::config`](crate::Plugin::config) was given.
    pub fn config<T: 'static>(&self) -> Result<&T> {
        let missing = || {
            Error::new(
                ErrorKind::NotRegistered,
                "the plugin has no settings of that type; add them with Plugin::config",
            )
        };
        let config = self.plugin.and_then(|it| it.config.as_ref()).ok_or_else(missing)?;
        let defaults =
            || (config.parse)(&config.defaults.clone().into()).unwrap_or_else(|_| Box::new(()));
        config.loaded.get_or_init(defaults).downcast_ref().ok_or_else(missing)
    }
}
