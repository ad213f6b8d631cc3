//! `terrane.toml` and the flags that override it.

mod file;
mod keys;
mod secret;
mod upgrade;

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use ipnet::IpNet;
pub(crate) use terrane_access::Auth;
use terrane_admin::guard::Guard;
use terrane_data::{GameMode, decode_edited};
use terrane_script::Limits;
use terrane_terrain::GeneratorKind;
use toml::Value;

use self::secret::Secret;

/// Every setting. `template.toml` describes them, and a test keeps its defaults equal to these.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) bind: SocketAddr,
    pub(crate) auth: Auth,
    offline_needs_loopback: bool,
    pub(crate) velocity_secret: Secret,
    pub(crate) session_url: String,
    pub(crate) profile_url: String,
    pub(crate) whitelist: bool,
    pub(crate) motd: String,
    pub(crate) hide_online_players: bool,
    pub(crate) max_players: usize,
    pub(crate) compression_threshold: i32,
    pub(crate) max_visible_entities: usize,
    pub(crate) timeout_seconds: u64,
    pub(crate) max_packets_per_second: u32,
    pub(crate) max_pending_logins: usize,
    pub(crate) max_connections_per_address: usize,
    pub(crate) throttle_exempt: Vec<IpNet>,
    pub(crate) max_logins_per_second: u32,
    pub(crate) generator: GeneratorKind,
    pub(crate) seed: Option<i64>,
    pub(crate) view_distance: u8,
    pub(crate) game_mode: GameMode,
    pub(crate) threads: usize,
    pub(crate) watchdog_seconds: u64,
    pub(crate) save_interval_seconds: u64,
    pub(crate) parallel_saves: bool,
    plugin_budget_ms: u64,
    plugin_memory_mb: usize,
    pub(crate) http_hosts: Vec<String>,
    pub(crate) optional_plugins: Vec<String>,
    pub(crate) log_is_json: bool,
    pub(crate) log_max_file_mb: u64,
    pub(crate) log_keep_files: usize,
    pub(crate) rcon_bind: Option<SocketAddr>,
    /// It is set if `rcon_bind` is.
    pub(crate) rcon_password: Secret,
    pub(crate) admin_bind: Option<SocketAddr>,
    /// It is set if `admin_bind` is not on loopback.
    pub(crate) admin_token: Secret,
    /// `--safe-mode`, which has no key.
    pub(crate) safe_mode: bool,
    /// The keys that the command line has set.
    overridden: Vec<String>,
}

/// A bad setting, as one line that says where it came from.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct SettingsError(String);

impl Settings {
    /// Reads the folder's file, if it has one, and then applies the flags. It writes nothing.
    pub(crate) fn load(
        folder: &Path,
        set: &[String],
        bind: Option<&str>,
    ) -> Result<Self, SettingsError> {
        let (mut settings, path) = (Self::default(), Self::path(folder));
        let file = match fs::read(&path).and_then(|bytes| decode_edited(&bytes)) {
            Ok(text) => settings.apply_file(&text),
            Err(_) if path.symlink_metadata().is_err() => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        file.map_err(|problem| SettingsError(format!("{}: {problem}", path.display())))?;
        let keys = set.iter().filter_map(|pair| pair.split_once('='));
        settings.overridden = keys.map(|(key, _)| key.trim().to_owned()).collect();
        // The file's condition is on the file's own mode.
        if settings.is_overridden("network.auth") {
            settings.offline_needs_loopback = false;
        }
        for pair in set {
            settings
                .apply_pair(pair)
                .map_err(|problem| SettingsError(format!("--set: {problem}")))?;
        }
        if let Some(bind) = bind {
            let applied = keys::apply(&mut settings, "network.bind", &bind.into());
            applied.map_err(|problem| SettingsError(format!("--bind: {problem}")))?;
        }
        if settings.offline_needs_loopback && settings.is_open_to_other_machines() {
            return Err(SettingsError(format!(
                "{} can be reached from other machines, and logins are offline, so anybody could \
                 take any name: set network.auth = \"online\" in {}, or accept that with \
                 network.offline_needs_loopback = false",
                settings.bind,
                path.display()
            )));
        }
        settings.resolve_secrets(folder).map_err(SettingsError)?;
        Ok(settings)
    }

    /// Like [`load`](Self::load), under `--offline`.
    pub(crate) fn load_offline(
        folder: &Path,
        set: &[String],
        bind: Option<&str>,
    ) -> Result<Self, SettingsError> {
        let set = [&["network.auth=offline".to_owned()], set].concat();
        let settings = Self::load(folder, &set, bind)?;
        if settings.auth != Auth::Offline {
            let other = settings.auth.name();
            return Err(SettingsError(format!("--offline contradicts --set network.auth={other}")));
        }
        if settings.is_open_to_other_machines() {
            return Err(SettingsError(format!(
                "--offline works only on loopback, and {} can be reached from other machines; add \
                 --bind 127.0.0.1:{}",
                settings.bind,
                settings.bind.port()
            )));
        }
        Ok(settings)
    }

    /// Fails on a pair of `--set` that [`load`](Self::load) would not take.
    pub(crate) fn check_pairs(set: &[String]) -> Result<(), SettingsError> {
        let checked = set.iter().try_for_each(|pair| Self::default().apply_pair(pair));
        checked.map_err(|problem| SettingsError(format!("--set: {problem}")))
    }

    /// What another command needs on its line to have the same `network.auth`.
    pub(crate) fn auth_flag(&self) -> String {
        if self.is_overridden("network.auth") {
            format!(" --set network.auth={}", self.auth.name())
        } else {
            String::new()
        }
    }

    fn is_open_to_other_machines(&self) -> bool {
        self.auth == Auth::Offline && !is_loopback(self.bind)
    }

    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.overridden.iter().any(|it| it == key)
    }

    pub(crate) fn plugin_limits(&self) -> Limits {
        let budget = Duration::from_millis(self.plugin_budget_ms);
        Limits { budget, memory_bytes: self.plugin_memory_mb << 20 }
    }

    /// A password or token, which only the exempt addresses may guess at without limit.
    pub(crate) fn guard(&self, secret: &str) -> Guard {
        let exempt = self.throttle_exempt.clone();
        let is_exempt = move |address| exempt.iter().any(|it| it.contains(&address));
        Guard::new(secret, is_exempt)
    }

    /// Reads the secret of each feature that is on, and refuses one that would be open to all.
    fn resolve_secrets(&mut self, folder: &Path) -> Result<(), String> {
        if self.auth == Auth::Velocity {
            let (key, variable) = ("network.velocity_secret_file", "TERRANE_VELOCITY_SECRET");
            self.velocity_secret.resolve(folder, key, variable)?;
            self.velocity_secret.reveal().ok_or(format!(
                "network.auth = \"velocity\" needs the proxy's secret: set {key} or {variable}"
            ))?;
        }
        if self.rcon_bind.is_some() {
            let (key, variable) = ("rcon.password_file", "TERRANE_RCON_PASSWORD");
            self.rcon_password.resolve(folder, key, variable)?;
            self.rcon_password.reveal().ok_or(format!(
                "rcon.bind needs a password: set rcon.password, {key} or {variable}"
            ))?;
        }
        if let Some(bind) = self.admin_bind {
            let (key, variable) = ("admin.token_file", "TERRANE_ADMIN_TOKEN");
            self.admin_token.resolve(folder, key, variable)?;
            if !is_loopback(bind) && self.admin_token.reveal().is_none() {
                return Err(format!(
                    "admin.bind = \"{bind}\" can be reached from other machines, so it needs a \
                     token: set admin.token, {key} or {variable}"
                ));
            }
        }
        Ok(())
    }

    fn apply_pair(&mut self, pair: &str) -> Result<(), String> {
        let Some((key, text)) = pair.split_once('=') else {
            let key = pair.split([' ', ':']).next().filter(|key| keys::is_harmless(key));
            let found = key.map(|_| format!(", found {pair:?}")).unwrap_or_default();
            return Err(format!("expected KEY=VALUE{found}"));
        };
        let value = text.trim().parse().unwrap_or_else(|_| Value::from(text));
        // A message of the day such as 2026 happens to be valid TOML, but is meant as text.
        keys::apply(self, key.trim(), &value)
            .or_else(|problem| keys::apply(self, key.trim(), &text.into()).map_err(|_| problem))
    }
}

pub(crate) fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bind: ([127, 0, 0, 1], 25565).into(),
            auth: Auth::Online,
            offline_needs_loopback: false,
            velocity_secret: Secret::default(),
            session_url: "https://sessionserver.mojang.com".into(),
            profile_url: "https://api.minecraftservices.com".into(),
            whitelist: false,
            motd: "A Terrane shard".into(),
            hide_online_players: false,
            max_players: 10_000,
            compression_threshold: 256,
            max_visible_entities: 400,
            timeout_seconds: 30,
            max_packets_per_second: 1000,
            max_pending_logins: 4096,
            max_connections_per_address: 64,
            throttle_exempt: ["127.0.0.0/8", "::1/128"].iter().flat_map(|it| it.parse()).collect(),
            max_logins_per_second: 200,
            generator: GeneratorKind::Hills,
            seed: None,
            view_distance: 8,
            game_mode: GameMode::Survival,
            threads: keys::usable_cores(),
            watchdog_seconds: 60,
            save_interval_seconds: 5,
            parallel_saves: true,
            plugin_budget_ms: 50,
            plugin_memory_mb: 64,
            http_hosts: Vec::new(),
            optional_plugins: Vec::new(),
            log_is_json: false,
            log_max_file_mb: 64,
            log_keep_files: 30,
            rcon_bind: None,
            rcon_password: Secret::default(),
            admin_bind: None,
            admin_token: Secret::default(),
            safe_mode: false,
            overridden: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests;
