//! Starts the watchdog, the metrics and the dashboard.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use terrane_admin::watch::{self, Hang};
use terrane_admin::web::{self, WebSettings};
use terrane_regions::Crash;
use terrane_server::Server;
use terrane_store::Saves;
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::crash;
use crate::settings::Settings;

/// How long the watchdog waits for its save, which a deadlock or a hung disk could keep from ending.
const LAST_SAVE_PATIENCE: Duration = Duration::from_secs(15);

pub(super) fn start_watchdog(server: &Arc<Server>, settings: &Settings) -> Result<()> {
    let limit = Some(Duration::from_secs(settings.watchdog_seconds)).filter(|it| !it.is_zero());
    let on_crash = server.game().settings.on_crash.clone();
    let saves = server.game().saves.clone();
    let on_hang = move |Hang { thread, summary, threads }| {
        tracing::error!("{summary}, so the server ends (tick.watchdog_seconds)");
        match try_to_save(&saves) {
            Ok(()) => {
                tracing::info!("Saved the world before ending");
                crash::note_saved();
            }
            Err(error) => tracing::error!(
                "Cannot save before ending, so changes since the last save are lost: {error:#}"
            ),
        }
        crash::set_details(threads);
        on_crash(Crash { thread, message: summary });
    };
    watch::start(server.engine(), limit, on_hang).context("cannot start the watchdog")
}

/// The save stops the scripts that hold it up. This only sends the request and waits, so the watchdog
/// takes no lock that a stuck thread may hold.
fn try_to_save(saves: &Saves) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let saved = runtime.block_on(async { timeout(LAST_SAVE_PATIENCE, saves.save_last()).await });
    saved.with_context(|| format!("the save has not ended in {LAST_SAVE_PATIENCE:?}"))??;
    Ok(())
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
