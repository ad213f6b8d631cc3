//! Starts the log, the console and RCON.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use terrane_admin::console::{self, TerminalGuard};
use terrane_admin::log::{Format, Log, LogFiles, Rotation};
use terrane_admin::rcon::{MAX_PASSWORD_BYTES, Rcon};
use terrane_server::Server;
use tokio::net::TcpListener;

use crate::settings::{Settings, is_loopback};

pub(super) fn start_log(folder: &Path, settings: &Settings) -> Result<Log> {
    let (max_file_bytes, keep_files) = (settings.log_max_file_mb << 20, settings.log_keep_files);
    let logs = folder.join("logs");
    let files = LogFiles::open(&logs, Rotation { max_file_bytes, keep_files });
    let files = files.map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => terrane_store::Error::Locked { path: folder.to_owned() }.into(),
        _ => anyhow!("cannot write to {}: {error}", logs.join("latest.log").display()),
    })?;
    let format = if settings.log_is_json { Format::Json } else { Format::Text };
    Log::install(files, format).context("cannot start the log")
}

/// Keep the result until the server has stopped.
pub(super) fn start_console(server: &Arc<Server>) -> Result<TerminalGuard> {
    console::serve_standard_input(server.console(), &server.game().settings.folder)
        .context("cannot start the console")
}

/// Call it inside the network's runtime, and keep the result until the server has stopped.
pub(super) fn start_rcon(
    listener: TcpListener,
    server: &Arc<Server>,
    settings: &Settings,
) -> Result<Rcon> {
    let password = settings.rcon_password.reveal().context("RCON needs rcon.password")?;
    ensure!(
        password.len() <= MAX_PASSWORD_BYTES,
        "the RCON password is longer than the {MAX_PASSWORD_BYTES} bytes that a login can hold"
    );
    let address = listener.local_addr()?;
    tracing::info!("RCON on {address}");
    if !is_loopback(address) {
        tracing::warn!("RCON is not encrypted: let only a network that you trust reach {address}");
    }
    Ok(Rcon::start(listener, server.clone(), settings.guard(password)))
}
