//! What a server has beside its world: settings and lists.
//!
//! **Invariant: the shard lets in nobody whom the source kept out.** Where a setting about that is
//! unclear, the stricter reading counts, and the report says so.

mod lists;
mod properties;
mod proxy;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use terrane_data::{GameMode, Uuid};

pub(crate) use self::properties::Properties;
use self::proxy::Proxy;
use crate::level::Level;
use crate::source::Source;
use crate::tally::Topic;
use crate::{Report, Result, players};

const SECRET_FILE: &str = "velocity.secret";
/// The versions of the UUIDs that an offline login and an account give.
const OFFLINE: usize = 3;
const ACCOUNT: usize = 4;
const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// A key of `terrane.toml`, with a value that has yet to be checked against its range.
pub type Setting = (&'static str, Value);

/// The value of a setting.
#[allow(missing_docs)]
pub enum Value {
    Flag(bool),
    Number(i64),
    Text(String),
}

#[derive(Default)]
pub(crate) struct Server {
    pub(crate) settings: Vec<Setting>,
    pub(crate) files: Vec<ShardFile>,
    pub(crate) names: HashMap<Uuid, String>,
    logins: Logins,
}

/// Which kind of id the shard gives its players.
#[derive(Clone, Copy, Default)]
enum Logins {
    Offline,
    #[default]
    Online,
    Forwarded,
}

pub(crate) struct ShardFile {
    pub(crate) name: &'static str,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_secret: bool,
}

/// The properties that have not been used yet.
struct Unread<'a> {
    properties: Properties,
    report: &'a mut Report,
}

/// Whether the bytes of a `server.properties` turn the whitelist on, or may if they are damaged.
pub fn has_whitelist_on(properties: &[u8]) -> bool {
    let Ok(properties) = Properties::read(properties) else { return true };
    Unread { properties, report: &mut Report::default() }.guard("white-list", false)
}

impl Server {
    pub(crate) fn read(source: &Source, level: &mut Level, report: &mut Report) -> Result<Self> {
        let Some((folder, properties)) = &source.server else {
            return Self::without_properties(source, level, report);
        };
        let (files, names) = lists::read(&source.files, folder, report)?;
        let mut this = Self { files, names, ..Self::default() };
        let mut unread = Unread { properties: properties.clone(), report };
        let is_online = unread.guard("online-mode", true);
        let proxy = proxy::find(&source.files, folder, is_online)?;
        this.set_access(is_online, proxy, &mut unread);
        this.set_play(level, &mut unread);
        this.set_rcon(&mut unread);
        // The world has these.
        for key in ["level-name", "level-seed"] {
            unread.properties.take(key);
        }
        unread.properties.keys().for_each(|key| unread.report.tally.add(Topic::Properties, key, 1));
        Ok(this)
    }

    /// Says so if players have things under ids that they will not get.
    pub(crate) fn note_other_ids(&self, ids: impl Iterator<Item = Uuid>, report: &mut Report) {
        let (version, note) = match self.logins {
            Logins::Forwarded => return,
            Logins::Online => (
                OFFLINE,
                "Players with offline ids, whose things are kept but are not theirs in an online login",
            ),
            Logins::Offline => (
                ACCOUNT,
                "Players with real accounts, whose things are kept but are not theirs in an offline login",
            ),
        };
        let count = ids.filter(|id| id.get_version_num() == version).count();
        if count > 0 {
            report.note(format!("{note}: {count}. \"terrane move-players\" gives them back."));
        }
    }

    /// Copies often lack `server.properties`, for its passwords, and yet have the lists.
    fn without_properties(source: &Source, level: &Level, report: &mut Report) -> Result<Self> {
        let beside = source.world.rsplit_once('/').map_or("", |(parent, _)| parent);
        let (files, names) = lists::read(&source.files, beside, report)?;
        let mut this = Self { files, names, ..Self::default() };
        this.set_text("world.game_mode", level.game_mode.name());
        let lack = match this.files.is_empty() {
            true => {
                "This is a world without its server's folder, so no operators, whitelist, bans or \
                 settings came with it"
            }
            false => "There is no server.properties, so the lists came without any settings",
        };
        let mut ids = players::ids_of_files(source, level)?;
        if ids.is_empty() {
            ids.extend(this.names.keys());
        }
        let offline = ids.iter().filter(|id| id.get_version_num() == OFFLINE).count();
        if offline * 2 > ids.len() {
            this.logins = Logins::Offline;
            this.set_offline();
            report.note(format!(
                "{lack}. Its players have offline ids, so the shard checks no logins, and listens on \
                 this machine only."
            ));
        } else {
            report.note(format!(
                "{lack}. The shard checks logins, and listens on this machine only."
            ));
        }
        if report.tally.count(Topic::Imported, lists::GUESTS) > 0 {
            this.settings.push(("network.whitelist", Value::Flag(true)));
            report.note("The whitelist has entries, so it is on.");
        }
        Ok(this)
    }

    fn set_access(&mut self, is_online: bool, proxy: Option<Proxy>, unread: &mut Unread<'_>) {
        self.settings.push(("network.whitelist", Value::Flag(unread.guard("white-list", false))));
        // A server that answered no ping showed no names either.
        if unread.guard("hide-online-players", false)
            || unread
                .properties
                .get("enable-status")
                .is_some_and(|it| it.trim().eq_ignore_ascii_case("false"))
        {
            self.settings.push(("network.hide_online_players", Value::Flag(true)));
        }
        let is_open_to_all = !is_online && proxy.is_none();
        self.logins = match proxy {
            Some(Proxy::Velocity(_)) => Logins::Forwarded,
            _ if is_open_to_all => Logins::Offline,
            _ => Logins::Online,
        };
        match proxy {
            None if is_online => self.set_text("network.auth", "online"),
            None => {
                self.set_offline();
                unread.report.note(
                    "The source ran offline (online-mode=false): anybody could join under any name. \
                     The shard listens on this machine only, where players keep their offline ids \
                     and their things. To let others in, set network.bind, and network.auth to \
                     \"online\". Online logins have other ids, so run \"terrane move-players\" then.",
                );
            }
            Some(Proxy::Velocity(secret)) => {
                self.set_text("network.auth", "velocity");
                self.set_text("network.velocity_secret_file", SECRET_FILE);
                let has = if secret.is_some() { "is in" } else { "was not found: put it into" };
                let ran = if is_online { "ran" } else { "ran offline" };
                unread.report.note(format!(
                    "The source {ran} behind Velocity, and so does the shard. The forwarding \
                     secret {has} {SECRET_FILE}."
                ));
                let bytes = secret.unwrap_or_default().into_bytes();
                self.files.push(ShardFile { name: SECRET_FILE, bytes, is_secret: true });
            }
            Some(Proxy::Other(which)) => {
                self.set_text("network.auth", "online");
                unread.report.note(format!(
                    "The source ran offline behind {which}. The only proxy that Terrane trusts is \
                     Velocity with modern forwarding, so the shard checks logins itself."
                ));
            }
        }
        // A name could stand for any address, so one that is not plain gives loopback.
        let is_limited = unread.properties.get("server-ip").is_some_and(|it| !it.trim().is_empty());
        let address = unread.value("server-ip", "an address", |text| match text {
            "localhost" => Some(LOOPBACK),
            _ => text.trim_matches(['[', ']']).parse().ok(),
        });
        let address =
            address.unwrap_or(if is_limited { LOOPBACK } else { Ipv4Addr::UNSPECIFIED.into() });
        let port = unread.number("server-port").unwrap_or(25565);
        let bind = SocketAddr::new(if is_open_to_all { LOOPBACK } else { address }, port);
        self.set_text("network.bind", bind.to_string());
    }

    fn set_play(&mut self, level: &mut Level, unread: &mut Unread<'_>) {
        unread
            .properties
            .take("motd")
            .into_iter()
            .for_each(|motd| self.set_text("network.motd", motd));
        let mode = unread.value("gamemode", "a game mode", |text| {
            let by_number = || GameMode::ALL.get(text.parse::<usize>().ok()?).copied();
            GameMode::from_name(&text.to_lowercase()).or_else(by_number)
        });
        level.game_mode = mode.unwrap_or(GameMode::Survival);
        self.set_text("world.game_mode", level.game_mode.name());
        // It became a game rule in 1.21.9.
        level.details.rules.pvp &= unread.flag("pvp").unwrap_or(true);
        type Fit = fn(i64) -> Option<i64>;
        let numbers: [(&str, &str, Fit); 5] = [
            ("max-players", "network.max_players", Some),
            ("network-compression-threshold", "network.compression_threshold", |it| {
                Some(it.max(-1))
            }),
            ("rate-limit", "network.max_packets_per_second", |it| (it > 0).then_some(it.max(100))),
            ("view-distance", "world.view_distance", |it| Some(it.clamp(2, 32))),
            ("max-tick-time", "tick.watchdog_seconds", |ms| {
                Some(ms.max(0).saturating_add(999) / 1000)
            }),
        ];
        for (property, key, fit) in numbers {
            self.settings
                .extend(unread.number(property).and_then(fit).map(|it| (key, Value::Number(it))));
        }
    }

    fn set_rcon(&mut self, unread: &mut Unread<'_>) {
        let (is_on, port) = (unread.flag("enable-rcon"), unread.number("rcon.port"));
        let password = unread.properties.take("rcon.password").filter(|it| !it.is_empty());
        if let Some(password) = password.filter(|_| is_on == Some(true)) {
            let bind = SocketAddr::new(LOOPBACK, port.unwrap_or(25575));
            self.set_text("rcon.bind", bind.to_string());
            self.set_text("rcon.password", password);
            unread.report.note(format!(
                "RCON has its old password, and listens on {bind} only, since it is not encrypted. \
                 rcon.bind changes that."
            ));
        }
    }

    fn set_offline(&mut self) {
        self.set_text("network.auth", "offline");
        self.settings.push(("network.offline_needs_loopback", Value::Flag(true)));
    }

    fn set_text(&mut self, key: &'static str, text: impl Into<String>) {
        self.settings.push((key, Value::Text(text.into())));
    }
}

impl Unread<'_> {
    /// `None` if it is missing or blank, or is not what was expected, which is noted.
    fn value<T>(
        &mut self,
        key: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.properties.take(key).filter(|text| !text.trim().is_empty())?;
        let value = parse(text.trim());
        if value.is_none() {
            self.report.note(format!("{key}={text:.60} in server.properties is not {expected}."));
        }
        value
    }

    fn number<T: std::str::FromStr>(&mut self, key: &str) -> Option<T> {
        self.value(key, "a number that it can take", |text| text.parse().ok())
    }

    fn flag(&mut self, key: &str) -> Option<bool> {
        self.value(key, "true or false", |text| text.to_lowercase().parse().ok())
    }

    /// A flag that keeps people out. If it cannot be understood, it is on.
    fn guard(&mut self, key: &str, default: bool) -> bool {
        let is_given = self.properties.get(key).is_some_and(|text| !text.trim().is_empty());
        let expected = "true or false, so it counts as true";
        self.value(key, expected, |text| text.to_lowercase().parse().ok())
            .unwrap_or(is_given || default)
    }
}
