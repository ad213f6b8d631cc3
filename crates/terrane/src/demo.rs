//! `terrane demo`: bots that meet and part, some herds and a wasteful plugin, in a throw-away world.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use terrane_bots::{Control, Options};
use terrane_server::{Console, Extensions, Server};

use crate::settings::Settings;

const SETTINGS: [&str; 5] = [
    "network.motd=The Terrane demo",
    "world.generator=flat",
    "world.game_mode=creative",
    "world.view_distance=5",
    "plugins.budget_ms=500",
];
const WINDMILL: &str = include_str!("demo/windmill.luau");
const BOTS: u32 = 30;
/// What grazes around each x and z, out of the bots' way. The first is beside the windmill.
const HERDS: [(&str, i32, i32); 4] =
    [("sheep", 1120, -352), ("cow", -1120, 416), ("pig", 1184, 480), ("chicken", -1056, -480)];
const HERD_SIZE: i32 = 150;

pub(crate) fn run(extensions: Extensions) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("terrane-demo-").tempdir();
    let folder = folder.context("cannot make a temporary folder")?;
    let plugins = folder.path().join("plugins");
    fs::create_dir(&plugins)
        .and_then(|()| fs::write(plugins.join("windmill.luau"), WINDMILL))
        .with_context(|| format!("cannot write to {}", plugins.display()))?;
    let admin = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|free| free.local_addr());
    let admin = admin.context("cannot find a free port")?;
    let mut set = Vec::from(SETTINGS.map(String::from));
    set.push(format!("admin.bind={admin}"));
    let settings = Settings::load_offline(folder.path(), &set, Some("127.0.0.1:0"))?;

    let bots = Control::default();
    let outcome = crate::run::run(folder.path(), settings, extensions, |server, game| {
        tracing::info!("The demo's world is in {} until it stops", folder.path().display());
        if let Err(error) = stage(server, game, admin, &bots) {
            tracing::error!("Cannot start the demo's threads: {error}");
        }
    });
    bots.stop();
    outcome
}

fn stage(
    server: &Arc<Server>,
    game: SocketAddr,
    admin: SocketAddr,
    bots: &Control,
) -> std::io::Result<()> {
    let options = Options {
        connect: game.to_string(),
        count: BOTS,
        seconds: 0,
        groups: 6,
        spacing: 600,
        roams: true,
        chats_per_second: 0,
        quiet: true,
        ..Options::default()
    };
    let control = bots.clone();
    let swarm = thread::Builder::new().name("bots".into()).spawn(move || {
        if let Err(error) = terrane_bots::run_with(options, &control) {
            tracing::error!("The demo has no bots: {error}");
        }
    })?;
    let (console, bots) = (server.console(), bots.clone());
    thread::Builder::new().name("demo".into()).spawn(move || {
        summon_herds(&console);
        // So that the address comes after the lines about joining.
        while bots.joined() + bots.failed() < BOTS && !swarm.is_finished() {
            thread::sleep(Duration::from_millis(50));
        }
        tracing::info!("To join the bots, connect to {game}. \"stop\" or Ctrl+C ends the demo");
        tracing::info!("Open the dashboard at http://{admin}/");
    })?;
    Ok(())
}

fn summon_herds(console: &Console) {
    for (kind, x, z) in HERDS {
        console.run(&format!("forceload add {} {} {} {}", x - 64, z - 48, x + 64, z + 48));
        for beast in 0..HERD_SIZE {
            let (x, z) = (x - 56 + 8 * (beast % 15), z - 36 + 8 * (beast / 15));
            console.submit(&format!("summon {kind} {x} -60 {z}"), |_| ());
        }
    }
}
