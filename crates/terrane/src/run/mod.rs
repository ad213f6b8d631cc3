//! Wires the world, the network and the console together, and runs them until told to stop.

mod consoles;
mod crash;
mod folder;
mod memory;
mod network;
mod plugins;
pub(crate) mod signals;
mod watching;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use terrane_admin::log::Log;
use terrane_protocol::{Framing, GAME_VERSION};
use terrane_server::{Extensions, Server, ServerSettings};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::settings::Settings;

struct Listeners {
    game: TcpListener,
    rcon: Option<TcpListener>,
    admin: Option<TcpListener>,
}

/// Returns once the final save is on disk. `beside` is called with the game's address when it is ready.
pub(crate) fn run(
    folder: &Path,
    settings: Settings,
    extensions: Extensions,
    beside: impl FnOnce(&Arc<Server>, SocketAddr),
) -> anyhow::Result<()> {
    let started = Instant::now();
    folder::prepare(folder)?;
    let runtime = terrane_net::runtime(settings.threads.div_ceil(2))
        .context("cannot start the network's threads")?;
    let in_runtime = runtime.enter();
    let listeners = Listeners {
        game: listen("network.bind", settings.bind)?,
        rcon: settings.rcon_bind.map(|at| listen("rcon.bind", at)).transpose()?,
        admin: settings.admin_bind.map(|at| listen("admin.bind", at)).transpose()?,
    };
    let has_lost_its_save = folder::has_run_but_has_no_save(folder);
    let log = consoles::start_log(folder, &settings)?;
    if has_lost_its_save {
        tracing::warn!(
            "{} has run before, but has no save now, so A NEW, EMPTY WORLD STARTS. If you did not \
             mean that, stop and run `terrane restore --from BACKUP`",
            folder.display()
        );
    }
    let server_settings = ServerSettings { extensions, ..server_settings(folder, &settings, &log) };
    let outcome = serve(&runtime, listeners, server_settings, settings, started, beside);
    log.flush();
    drop(in_runtime);
    // A call to the account service must not hold up the exit.
    runtime.shutdown_timeout(Duration::from_millis(500));
    outcome
}

fn listen(key: &str, address: SocketAddr) -> anyhow::Result<TcpListener> {
    terrane_net::listen(address).with_context(|| format!("cannot listen on {address} ({key})"))
}

fn server_settings(folder: &Path, settings: &Settings, log: &Log) -> ServerSettings {
    let shard = folder.to_owned();
    let whitelist_flag = settings.is_overridden("network.whitelist").then_some(settings.whitelist);
    ServerSettings {
        generator: settings.generator,
        seed: settings.seed,
        view_distance: settings.view_distance,
        max_players: settings.max_players,
        whitelist: settings.whitelist,
        remember_whitelist: Arc::new(move |is_on| {
            if whitelist_flag.is_some_and(|flag| flag != is_on) {
                tracing::warn!("--set network.whitelist will undo this at the next start");
            }
            Settings::write_whitelist(&shard, is_on)
        }),
        max_visible_entities: settings.max_visible_entities,
        framing: Framing::with_threshold(settings.compression_threshold),
        threads: settings.threads,
        parallel_saves: settings.parallel_saves,
        http_hosts: settings.http_hosts.clone(),
        operators_only: settings.safe_mode,
        hold_tasks: true,
        on_crash: crash::report_and_exit(folder, log),
        ..ServerSettings::new(folder)
    }
}

fn serve(
    runtime: &Runtime,
    listeners: Listeners,
    server_settings: ServerSettings,
    mut settings: Settings,
    started: Instant,
    beside: impl FnOnce(&Arc<Server>, SocketAddr),
) -> anyhow::Result<()> {
    let signalled = signals::stop_signal().context("cannot watch for signals")?;
    let store = Server::open_store(&server_settings)?;
    settings.settle(&server_settings.folder, &store)?;
    let settings = &settings;
    network::review_logins(settings, &server_settings.folder, &store)?;
    let (net_settings, accounts) = network::prepare(settings)?;
    let server_settings =
        ServerSettings { accounts, game_mode: settings.game_mode, ..server_settings };
    let server = Arc::new(Server::open_on(store, server_settings)?);
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!("Starting Terrane {version} for Minecraft Java {GAME_VERSION}");
    network::log_who_gets_in(settings);
    let autosave =
        Some(Duration::from_secs(settings.save_interval_seconds)).filter(|d| !d.is_zero());
    server.start(autosave, terrane_commands::built_in)?;
    watching::start_watchdog(&server, settings)?;
    memory::start_trimming(server.engine()).context("cannot start a thread")?;
    if server.game().store.summary().save == 0 {
        // This fixes the seed, and finds out now whether saving works at all.
        runtime.block_on(server.game().saves.save()).context("cannot save the new world")?;
    }
    plugins::start(&server, settings)?;

    let address = listeners.game.local_addr()?;
    tracing::info!("Listening on {address}");
    let start_rcon = |listener| consoles::start_rcon(listener, &server, settings);
    let _rcon = listeners.rcon.map(start_rcon).transpose()?;
    if let Some(listener) = listeners.admin {
        watching::start_admin(listener, &server, settings)?;
    }
    let accepting = runtime.spawn(terrane_net::serve(listeners.game, server.clone(), net_settings));
    tracing::info!("Done ({:.1}s)! For help, type \"help\"", started.elapsed().as_secs_f64());
    let _console = consoles::start_console(&server)?;
    beside(&server, address);

    runtime.block_on(async {
        tokio::select! {
            () = server.stop_requested() => {}
            () = signalled => tracing::info!("Stopping the server"),
        }
    });
    accepting.abort();
    let saved = server.close();
    let lists = server.game().save_access();
    match saved {
        Err(error) if error.is_loss() => Err(error).context("the final save is incomplete")?,
        saved => saved.context("the final save failed, so changes since the last save are lost")?,
    };
    lists.context("the world is saved, but changes to the lists are lost")?;
    tracing::info!("Saved the world; goodbye");
    Ok(())
}
