//! Whether a proxy vouched for the players of a server.

use terrane_data::decode_edited;
use yaml_rust2::{Yaml, YamlLoader};

use super::Properties;
use crate::source::{Files, join};
use crate::{Error, Result};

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

pub(super) fn find(files: &Files, server: &str, is_online: bool) -> Result<Option<Proxy>> {
    let read = |path| -> Result<Option<String>> {
        let path = join(server, path);
        let Some(bytes) = files.read(&path)? else { return Ok(None) };
        decode_edited(&bytes).map(Some).map_err(Error::io("read", files.path_of(&path)))
    };
    let parse = |text: String| {
        YamlLoader::load_from_str(&text).map(|all| all.into_iter().next().unwrap_or(Yaml::Null))
    };
    let unreadable =
        |path| Ok(Some(Proxy::Other(format!("perhaps a proxy, since {path} cannot be read"))));
    let secret =
        |text: Option<&str>| Proxy::Velocity(text.filter(|it| !it.is_empty()).map(Into::into));
    let fabric = || -> Result<_> {
        let settings = read("config/FabricProxy-Lite.toml")?.map(|text| Properties::parse(&text));
        let quotes = ['"', '\''];
        Ok(settings.map(|it| secret(it.get("secret").map(|it| it.trim().trim_matches(quotes)))))
    };
    if is_online {
        // Only this mod demands a proxy of a server that is online.
        let mods = files.list(&join(server, "mods")).unwrap_or_default();
        let mut names = mods.iter().map(|it| it.name.to_lowercase());
        let has_mod = names.any(|it| it.starts_with("fabricproxy") && it.ends_with(".jar"));
        return if has_mod { Ok(fabric()?.or(Some(secret(None)))) } else { Ok(None) };
    }
    for (path, [outer, inner]) in PAPER {
        let Ok(settings) = read(path)?.map(parse).transpose() else { return unreadable(path) };
        if let Some(velocity) = settings.as_ref().map(|settings| &settings[outer][inner])
            && is_on(&velocity["enabled"])
        {
            let text = match &velocity["secret"] {
                Yaml::Integer(number) => Some(number.to_string()),
                Yaml::Real(text) | Yaml::String(text) => Some(text.clone()),
                _ => None,
            };
            return Ok(Some(secret(text.as_deref())));
        }
    }
    if let Some(proxy) = fabric()? {
        return Ok(Some(proxy));
    }
    let Ok(spigot) = read("spigot.yml")?.map(parse).transpose() else {
        return unreadable("spigot.yml");
    };
    let is_bungee = spigot.is_some_and(|it| is_on(&it["settings"]["bungeecord"]));
    Ok(is_bungee.then(|| Proxy::Other("BungeeCord".into())))
}

/// The servers read an older YAML, in which `yes` and `on` are true too.
fn is_on(flag: &Yaml) -> bool {
    match flag {
        Yaml::String(word) => !["false", "no", "off", ""].contains(&&*word.to_lowercase()),
        _ => flag.as_bool() == Some(true) || flag.as_i64().is_some_and(|it| it != 0),
    }
}
