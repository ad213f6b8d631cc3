//! The network's settings, and who vouches for a login.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use terrane_access::Lookup;
use terrane_net::{AccountService, NetSettings, ServerKey};
use terrane_store::Store;

use crate::settings::{Auth, Settings, is_loopback};

/// Also gives the way from a name to an account, unless logins are offline. Call it inside the
/// network's runtime.
pub(super) fn prepare(settings: &Settings) -> Result<(NetSettings, Option<Lookup>)> {
    let timeout = Duration::from_secs(settings.timeout_seconds);
    let service = || AccountService::new(&settings.session_url, &settings.profile_url, timeout);
    let (auth, service) = match settings.auth {
        Auth::Offline => (terrane_net::Auth::Offline, None),
        Auth::Online => {
            let (service, key) = (service(), ServerKey::generate().context("cannot make a key")?);
            (terrane_net::Auth::Online(service.clone(), key), Some(service))
        }
        Auth::Velocity => {
            let secret =
                settings.velocity_secret.reveal().context("the proxy's secret is empty")?;
            (terrane_net::Auth::Velocity(secret.into()), Some(service()))
        }
    };
    let net_settings = NetSettings {
        auth,
        motd: settings.motd.as_str().into(),
        hide_online_players: settings.hide_online_players,
        timeout,
        max_packets_per_second: settings.max_packets_per_second,
        max_pending_logins: settings.max_pending_logins,
        max_connections_per_address: settings.max_connections_per_address,
        throttle_exempt: settings.throttle_exempt.clone(),
        max_logins_per_second: settings.max_logins_per_second,
    };
    Ok((net_settings, service.map(AccountService::lookup)))
}

pub(super) fn log_who_gets_in(settings: &Settings) {
    match settings.auth {
        Auth::Online => {
            tracing::info!("Logins are checked with {}", settings.session_url);
            if is_loopback(settings.bind) {
                tracing::info!("For a local trial without accounts, start with --offline");
            }
        }
        Auth::Velocity => tracing::info!("Logins must come through a Velocity proxy"),
        Auth::Offline if is_loopback(settings.bind) => {
            tracing::info!(
                "Logins are not checked; behind a tunnel, set network.auth = \"online\""
            );
        }
        Auth::Offline => {
            tracing::warn!("Logins are not checked: anybody who can connect can take any name");
        }
    }
}

/// Says so if a change of `network.auth` has left players' things under ids that no login gives.
pub(super) fn review_logins(settings: &Settings, folder: &Path, store: &Store) -> Result<()> {
    let stranded = terrane_access::review_logins(store, folder, settings.auth)?;
    if stranded > 0 {
        tracing::warn!(
            "Players whose ids do not fit network.auth = {:?}: {stranded}. They would join with \
             nothing, and their bans and rights would not count. To move it all to their new ids, \
             stop the server and run: terrane move-players --dir {}{}",
            settings.auth.name(),
            folder.display(),
            settings.auth_flag()
        );
    }
    Ok(())
}
