//! Whether a proxy vouched for the players of a server that did not check them itself.

use terrane_data::decode_edited;
use yaml_rust2::{Yaml, YamlLoader};

use super::Properties;
use crate::Result;
use crate::source::{Files, join};

/// Paper's settings for Velocity, since 1.19 and before.
const PAPER: [(&str, [&str; 2]); 2] = [
    ("config/paper-global.yml", ["proxies", "velocity"]),
    ("paper.yml", ["settings", "velocity-support"]),
];

pub(super) enum Proxy {
    /// With its forwarding secret, unless that was in the environment.
    Velocity(Option<String>),
    /// BungeeCord, or settings that cannot be read and may have named one.
    Other(String),
}

pub(super) fn find(files: &Files, server: &str) -> Result<Option<Proxy>> {
    let read =
        |path| Ok::<_, crate::Error>(files.read(&join(server, path))?.map(|it| decode_edited(&it)));
    let parse = |text: String| {
        YamlLoader::load_from_str(&text).map(|all| all.into_iter().next().unwrap_or(Yaml::Null))
    };
    let unreadable =
        |path| Ok(Some(Proxy::Other(format!("perhaps a proxy, since {path} cannot be read"))));
    let secret =
        |text: Option<&str>| Proxy::Velocity(text.filter(|it| !it.is_empty()).map(Into::into));
    for (path, [outer, inner]) in PAPER {
        let Ok(settings) = read(path)?.map(parse).transpose() else { return unreadable(path) };
        if let Some(velocity) = settings.as_ref().map(|settings| &settings[outer][inner])
            && velocity["enabled"].as_bool() == Some(true)
        {
            return Ok(Some(secret(velocity["secret"].as_str())));
        }
    }
    if let Some(text) = read("config/FabricProxy-Lite.toml")? {
        let settings = Properties::parse(&text);
        return Ok(Some(secret(
            settings.get("secret").map(|it| it.trim().trim_matches(['"', '\''])),
        )));
    }
    let Ok(spigot) = read("spigot.yml")?.map(parse).transpose() else {
        return unreadable("spigot.yml");
    };
    let is_bungee = spigot.is_some_and(|it| it["settings"]["bungeecord"].as_bool() == Some(true));
    Ok(is_bungee.then(|| Proxy::Other("BungeeCord".into())))
}
