//! Plugins that are compiled into the program, and a context for that program's other hooks.

use std::any::Any;

use terrane_regions::activity;

use super::{Manifest, Plugin, Scope};
use crate::{EntityContext, Global};

/// A plugin whose code never changes. See [`Extensions::plugins`](crate::Extensions::plugins).
pub trait BuiltIn: Plugin + Any {
    /// What it has registered.
    fn manifest(&self) -> &Manifest;
}

impl Global {
    /// Installs every built-in plugin, in order. The error names the first whose `start` fails and
    /// that is not among the `optional` ones, which are logged and skipped.
    pub fn install_built_in_plugins(&self, optional: &[String]) -> Result<(), String> {
        for plugin in &self.game().settings.extensions.plugins {
            let name = &plugin.manifest().name;
            let Err(error) = self.install_plugin(plugin.manifest().clone(), plugin.clone()) else {
                continue;
            };
            if !optional.iter().any(|it| **it == **name) {
                return Err(format!("cannot start the plugin {name}: {error}"));
            }
            tracing::error!("Cannot start the plugin {name}: {error}");
        }
        Ok(())
    }

    /// Runs code that is no callback as the built-in plugin of this name. If there is none, `run` gets
    /// `None`, and must keep away from data, tasks and menus, which would belong to nobody.
    pub fn as_plugin<R>(
        &self,
        name: &str,
        run: impl FnOnce(Option<&dyn BuiltIn>, &mut Scope<'_, '_>) -> R,
    ) -> R {
        Scope::on_global(self).run_as(name, run)
    }
}

impl EntityContext<'_, '_> {
    /// As [`Global::as_plugin`], with this entity as the subject.
    pub fn as_plugin<R>(
        &mut self,
        name: &str,
        run: impl FnOnce(Option<&dyn BuiltIn>, &mut Scope<'_, '_>) -> R,
    ) -> R {
        self.with_scope(|_, scope| scope.run_as(name, run))
    }
}

impl Scope<'_, '_> {
    fn run_as<R>(
        &mut self,
        name: &str,
        run: impl FnOnce(Option<&dyn BuiltIn>, &mut Self) -> R,
    ) -> R {
        let plugins = &self.game().settings.extensions.plugins;
        let index = plugins.iter().position(|it| *it.manifest().name == *name);
        let labels = &self.game().profiler.labels;
        let _running = index.map(|index| activity::label(labels.of_hooks(plugins, index)));
        let plugin = index.map(|index| &*plugins[index]);
        plugin.inspect(|plugin| self.begin_callback(plugin.manifest()));
        run(plugin, self)
    }
}
