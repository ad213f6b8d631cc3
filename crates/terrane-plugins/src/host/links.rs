//! Whether a version of a plugin fits the others: what it needs of them, and they of it.

use super::generation::{Generation, PluginStatus};
use crate::manifest::Manifest;
use crate::needs::check_no_circle;
use crate::scope::find_name;

impl Generation {
    /// Why a plugin cannot start yet for lack of another, if that is so.
    pub fn unmet_need(&self, plugin: &Manifest) -> Option<String> {
        plugin.needs.iter().find_map(|need| {
            let name = &need.plugin;
            let why = match (self.running(name), self.plugins.get(name).map(|it| it.status)) {
                (Some(other), _) => format!("but {}", need.objection_to(&other.manifest)?),
                (None, None) => "which is not installed".into(),
                (None, Some(PluginStatus::Disabled)) => {
                    format!("which is disabled; use \"plugins enable {name}\"")
                }
                (None, Some(_)) => "which is not running".into(),
            };
            Some(format!("it needs the plugin {need}, {why}"))
        })
    }

    /// Fails if `plugin` cannot run beside the others, in the place of any earlier version.
    pub(super) fn check_links(&self, plugin: &Manifest) -> Result<(), String> {
        check_no_circle(plugin, |name| self.loaded(name))?;
        if let Some(why) = self.unmet_need(plugin) {
            return Err(why);
        }
        for other in self.running_manifests().filter(|other| other.name != plugin.name) {
            for need in other.needs.iter().filter(|need| need.plugin == plugin.name) {
                if let Some(why) = need.objection_to(plugin) {
                    return Err(format!(
                        "the plugin {0} needs {need}, but {why}; disable {0} while you update both",
                        other.name
                    ));
                }
            }
        }
        for event in plugin.custom_handlers.values() {
            let (owner, name) = split_event(event)?;
            // A plugin that has not loaded may come later.
            let owner = if *owner == *plugin.name { Some(plugin) } else { self.loaded(owner) };
            if let Some(owner) = owner {
                find_name(owner, "event", &owner.events, name).map_err(|it| it.message)?;
            }
        }
        Ok(())
    }

    /// Logs the handlers of other plugins that wait for an event which `plugin` does not have.
    pub(super) fn warn_of_idle_handlers(&self, plugin: &Manifest) {
        for other in self.running_manifests() {
            for (owner, name) in
                other.custom_handlers.values().filter_map(|it| split_event(it).ok())
            {
                if *owner == *plugin.name
                    && let Err(why) = find_name(plugin, "event", &plugin.events, name)
                {
                    tracing::warn!("[{}] A handler will never run: {why}", other.name);
                }
            }
        }
    }

    /// The running plugins that need this one, as a list in words.
    pub(super) fn dependants(&self, name: &str) -> Option<String> {
        let needing =
            self.running_manifests().filter(|it| it.needs.iter().any(|need| *need.plugin == *name));
        let names = Vec::from_iter(needing.map(|it| &*it.name));
        (!names.is_empty()).then(|| names.join(" and "))
    }

    fn loaded(&self, name: &str) -> Option<&Manifest> {
        Some(&self.plugins.get(name)?.version.as_ref()?.manifest)
    }

    fn running_manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.plugins.keys().filter_map(|name| self.running(name)).map(|it| &it.manifest)
    }
}

fn split_event(event: &str) -> Result<(&str, &str), String> {
    event
        .split_once(':')
        .ok_or_else(|| format!("a plugin's event is named PLUGIN:EVENT, unlike {event:?}"))
}
