//! Starts the watchdog, the metrics and the dashboard.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use terrane_admin::watch::{self, Hang};
use terrane_admin::web::{self, WebSettings};
use terrane_regions::Crash;
use terrane_server::Server;
use tokio::net::TcpListener;

use super::crash;
use crate::settings::Settings;

pub(super) fn start_watchdog(server: &Arc<Server>, settings: &Settings) -> Result<()> {
    let limit = Some(Duration::from_secs(settings.watchdog_seconds)).filter(|it| !it.is_zero());
    let on_crash = server.game().settings.on_crash.clone();
    let on_hang = move |Hang { thread, summary, threads }| {
        tracing::error!("{summary}, so the server ends (tick.watchdog_seconds)");
        crash::set_details(threads);
        on_crash(Crash { thread, message: summary });
    };
    watch::start(server.engine(), limit, on_hang).context("cannot start the watchdog")
}

/// Call it inside the network's runtime.
pub(super) fn start_admin(
    listener: TcpListener,
    server: &Arc<Server>,
    settings: &Settings,
) -> Result<()> {
    tracing::info!("Admin on {}", listener.local_addr()?);
    let token = settings.admin_token.reveal().map(|token| settings.guard(token.trim()));
    let site = WebSettings {
        token,
        motd: settings.motd.clone(),
        has_autosave: settings.save_interval_seconds > 0,
        is_safe_mode: settings.safe_mode,
    };
    tokio::spawn(web::serve(listener, server.clone(), site));
    Ok(())
}
