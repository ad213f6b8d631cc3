//! Each setting's key, and what it accepts.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use ipnet::IpNet;
use terrane_data::GameMode;
use terrane_terrain::GeneratorKind;
use toml::Value;

use super::{Auth, Settings};

type Setter = fn(&mut Settings, &Value) -> Result<(), String>;

/// The longest message of the day, in bytes. The server list shows about a tenth of it.
const MAX_MOTD_BYTES: usize = 1024;

pub(super) const KEYS: &[(&str, Setter)] = &[
    ("network.bind", |s, v| address(v).map(|v| s.bind = v)),
    ("network.auth", |s, v| auth(v).map(|v| s.auth = v)),
    ("network.offline_needs_loopback", |s, v| boolean(v).map(|v| s.offline_needs_loopback = v)),
    ("network.velocity_secret_file", |s, v| file(v).map(|v| s.velocity_secret.file = v)),
    ("network.session_url", |s, v| url(v).map(|v| s.session_url = v)),
    ("network.profile_url", |s, v| url(v).map(|v| s.profile_url = v)),
    ("network.whitelist", |s, v| boolean(v).map(|v| s.whitelist = v)),
    ("network.motd", |s, v| motd(v).map(|v| s.motd = v)),
    ("network.hide_online_players", |s, v| boolean(v).map(|v| s.hide_online_players = v)),
    ("network.max_players", |s, v| whole(v, 0..=1_000_000).map(|v| s.max_players = v)),
    ("network.compression_threshold", |s, v| {
        whole(v, -1..=2_097_151).map(|v| s.compression_threshold = v)
    }),
    ("network.max_visible_entities", |s, v| {
        whole(v, 0..=1_000_000).map(|v| s.max_visible_entities = v)
    }),
    ("network.timeout_seconds", |s, v| whole(v, 1..=3600).map(|v| s.timeout_seconds = v)),
    ("network.max_packets_per_second", |s, v| {
        whole(v, 100..=1_000_000).map(|v| s.max_packets_per_second = v)
    }),
    ("network.max_pending_logins", |s, v| {
        whole(v, 1..=1_000_000).map(|v| s.max_pending_logins = v)
    }),
    ("network.max_connections_per_address", |s, v| {
        whole(v, 1..=1_000_000).map(|v| s.max_connections_per_address = v)
    }),
    ("network.throttle_exempt", |s, v| networks(v).map(|v| s.throttle_exempt = v)),
    ("network.max_logins_per_second", |s, v| {
        whole(v, 1..=1_000_000).map(|v| s.max_logins_per_second = v)
    }),
    ("world.generator", |s, v| {
        s.generator = text(v).parse::<GeneratorKind>().map_err(|why| why.to_string())?;
        Ok(())
    }),
    ("world.seed", |s, v| whole_or("random", v, i64::MIN..=i64::MAX).map(|v| s.seed = v)),
    ("world.view_distance", |s, v| whole(v, 2..=32).map(|v| s.view_distance = v)),
    ("world.game_mode", |s, v| game_mode(v).map(|v| s.game_mode = v)),
    ("tick.threads", |s, v| {
        whole_or("auto", v, 1..=1024).map(|v| s.threads = v.unwrap_or_else(usable_cores))
    }),
    ("tick.watchdog_seconds", |s, v| whole(v, 0..=86_400).map(|v| s.watchdog_seconds = v)),
    ("save.interval_seconds", |s, v| whole(v, 0..=86_400).map(|v| s.save_interval_seconds = v)),
    ("save.parallel", |s, v| boolean(v).map(|v| s.parallel_saves = v)),
    ("plugins.budget_ms", |s, v| whole(v, 1..=60_000).map(|v| s.plugin_budget_ms = v)),
    ("plugins.memory_mb", |s, v| whole(v, 1..=2047).map(|v| s.plugin_memory_mb = v)),
    ("plugins.http_hosts", |s, v| hosts(v).map(|v| s.http_hosts = v)),
    ("plugins.optional", |s, v| plugin_names(v).map(|v| s.optional_plugins = v)),
    ("log.format", |s, v| is_json(v).map(|v| s.log_is_json = v)),
    ("log.max_file_mb", |s, v| whole(v, 1..=100_000).map(|v| s.log_max_file_mb = v)),
    ("log.keep_files", |s, v| whole(v, 0..=100_000).map(|v| s.log_keep_files = v)),
    ("rcon.bind", |s, v| address_or_off(v).map(|v| s.rcon_bind = v)),
    ("rcon.password", |s, v| secret(v).map(|v| s.rcon_password.text = v)),
    ("rcon.password_file", |s, v| file(v).map(|v| s.rcon_password.file = v)),
    ("admin.bind", |s, v| address_or_off(v).map(|v| s.admin_bind = v)),
    ("admin.token", |s, v| secret(v).map(|v| s.admin_token.text = v)),
    ("admin.token_file", |s, v| file(v).map(|v| s.admin_token.file = v)),
];

pub(super) fn apply(settings: &mut Settings, key: &str, value: &Value) -> Result<(), String> {
    let Some((_, set)) = KEYS.iter().find(|(known, _)| *known == key) else {
        return Err(format!("unknown setting {key:?}; did you mean {}?", nearest(key)));
    };
    let shown = match value.as_str() {
        _ if !is_harmless(key) => String::new(),
        Some(text) => format!(" = {text:?}"),
        None => format!(" = {value}"),
    };
    set(settings, value).map_err(|problem| format!("{key}{shown}: {problem}"))
}

/// Whether this is a key, with or without its section, whose value an error may repeat.
pub(super) fn is_harmless(key: &str) -> bool {
    let is_secret = ["password", "token", "secret"].iter().any(|word| key.contains(word));
    !is_secret && KEYS.iter().any(|(known, _)| *known == key || name_of(known) == key)
}

/// The name counts for more than the section, which is often missing or wrong.
fn nearest(key: &str) -> &'static str {
    let key = key.to_lowercase().replace('-', "_");
    let likeness = |known: &str| {
        let whole = strsim::normalized_damerau_levenshtein(known, &key);
        let (known, name) = (name_of(known), name_of(&key));
        whole + strsim::sorensen_dice(known, name) + strsim::jaro_winkler(known, name)
    };
    let known = KEYS.iter().map(|(known, _)| *known);
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).expect("there are keys")
}

fn name_of(key: &str) -> &str {
    key.split_once('.').map_or(key, |(_, name)| name)
}

pub(super) fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn boolean(value: &Value) -> Result<bool, String> {
    value.as_bool().ok_or("expected true or false".into())
}

fn whole<T: TryFrom<i64>>(value: &Value, range: RangeInclusive<i64>) -> Result<T, String> {
    let number = value.as_integer().filter(|number| range.contains(number));
    let expected = || format!("expected a whole number from {} to {}", range.start(), range.end());
    number.and_then(|number| number.try_into().ok()).ok_or_else(expected)
}

fn whole_or<T: TryFrom<i64>>(
    word: &str,
    value: &Value,
    range: RangeInclusive<i64>,
) -> Result<Option<T>, String> {
    let number = (text(value) != word).then(|| whole(value, range));
    number.transpose().map_err(|expected| format!("{expected}, or \"{word}\""))
}

fn address(value: &Value) -> Result<SocketAddr, String> {
    let address = text(value).replacen("localhost:", "127.0.0.1:", 1).parse();
    address.map_err(|_| "expected ADDR:PORT, as in \"127.0.0.1:25565\" or \"[::1]:25565\"".into())
}

fn address_or_off(value: &Value) -> Result<Option<SocketAddr>, String> {
    let bind = (text(value) != "off").then(|| address(value));
    bind.transpose().map_err(|expected| format!("{expected}, or \"off\""))
}

pub(super) const EXPECTED_AUTH: &str = "expected \"online\", \"offline\" or \"velocity\"";

fn auth(value: &Value) -> Result<Auth, String> {
    let known = [Auth::Online, Auth::Offline, Auth::Velocity];
    known.into_iter().find(|auth| auth.name() == text(value)).ok_or(EXPECTED_AUTH.into())
}

fn is_json(value: &Value) -> Result<bool, String> {
    match text(value) {
        format @ ("text" | "json") => Ok(format == "json"),
        _ => Err("expected \"text\" or \"json\"".into()),
    }
}

fn secret(value: &Value) -> Result<Option<String>, String> {
    let text = value.as_str().ok_or("expected text in quotes")?;
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

fn file(value: &Value) -> Result<Option<PathBuf>, String> {
    secret(value).map(|path| path.map(PathBuf::from))
}

fn url(value: &Value) -> Result<String, String> {
    let url = text(value).trim_end_matches('/');
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let is_plain =
        |rest: &str| rest.bytes().all(|it| it.is_ascii_graphic() && !b"?#@".contains(&it));
    let expected = "expected a URL that starts with https:// or http://, with no query";
    rest.is_some_and(is_plain).then(|| url.to_owned()).ok_or(expected.into())
}

fn networks(value: &Value) -> Result<Vec<IpNet>, String> {
    let network =
        |it: &Value| text(it).parse().or_else(|_| text(it).parse::<IpAddr>().map(IpNet::from)).ok();
    let networks = value.as_array().and_then(|all| all.iter().map(network).collect());
    networks
        .ok_or("expected a list of addresses or networks, as in [\"10.0.0.0/8\", \"::1\"]".into())
}

fn motd(value: &Value) -> Result<String, String> {
    let motd = value.as_str().filter(|motd| motd.len() <= MAX_MOTD_BYTES).map(String::from);
    motd.ok_or(format!("expected text of at most {MAX_MOTD_BYTES} bytes"))
}

fn hosts(value: &Value) -> Result<Vec<String>, String> {
    let host = |value: &Value| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte);
        let host = value.as_str().filter(|host| !host.is_empty() && host.bytes().all(is_plain));
        host.map(str::to_ascii_lowercase)
    };
    let hosts = value.as_array().and_then(|all| all.iter().map(host).collect());
    hosts.ok_or("expected a list of hosts with no scheme or path, as in [\"example.com\"]".into())
}

fn plugin_names(value: &Value) -> Result<Vec<String>, String> {
    let name = |value: &Value| value.as_str().filter(|name| !name.is_empty()).map(String::from);
    let names = value.as_array().and_then(|all| all.iter().map(name).collect());
    names.ok_or("expected a list of plugins' names, as in [\"homes\"]".into())
}

fn game_mode(value: &Value) -> Result<GameMode, String> {
    let expected = "expected \"creative\", \"survival\", \"adventure\" or \"spectator\"";
    GameMode::from_name(text(value)).ok_or(expected.into())
}
