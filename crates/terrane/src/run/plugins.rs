//! Starts the plugins, before anybody can join, so that nothing happens that one would have refused.

use anyhow::{Context, anyhow};
use terrane_script::{Host, StartError};
use terrane_server::Server;

use crate::api::load_config;
use crate::settings::Settings;

/// A plugin that cannot load is an error, unless it is optional.
pub(super) fn start(server: &Server, settings: &Settings) -> anyhow::Result<()> {
    if settings.safe_mode {
        tracing::warn!(
            "Safe mode: no plugin runs, their data and tasks stay as they are, and only operators can join"
        );
        return Ok(());
    }
    let optional = settings.optional_plugins.clone();
    let host = Host {
        folder: server.game().settings.folder.join("plugins"),
        limits: settings.plugin_limits(),
        watches: true,
        optional: optional.clone(),
    };
    for plugin in &server.game().settings.extensions.plugins {
        let name = &plugin.manifest().name;
        load_config(&**plugin, &host.folder)
            .map_err(|why| anyhow!("cannot load the plugin {name}: {why}"))?;
    }
    let built_in =
        server.on_global(async move |global| global.plugins().install_built_in(&global, &optional));
    built_in.context("the world has halted")?.map_err(anyhow::Error::msg)?;
    let scripts = server.on_global(async |global| host.start(&global).await);
    scripts.context("the world has halted")?.map_err(|error| match error {
        StartError::Plugins(_) => anyhow!(
            "{error}\nMend it, or name it in the setting plugins.optional to start without it. \
             --safe-mode starts with no plugin, for operators only."
        ),
        StartError::Folder(..) => error.into(),
    })?;
    name_missing_plugins(server);
    Ok(())
}

fn name_missing_plugins(server: &Server) {
    let game = server.game();
    match game.plugins.missing(&game.store) {
        Ok(missing) => {
            for (name, kept) in missing {
                tracing::warn!(
                    "The plugin {name} is missing, so it guards nothing; its saved data stays ({kept})"
                );
            }
        }
        Err(error) => tracing::warn!("Cannot look for the data of missing plugins: {error}"),
    }
}
