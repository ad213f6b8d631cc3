//! Plugins that need other plugins, and the order in which they start.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use semver::VersionReq;

use crate::manifest::Manifest;

pub type PluginVersion = semver::Version;

/// Another plugin, and which of its versions will do.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub plugin: Arc<str>,
    versions: Option<VersionReq>,
}

/// The error says what a version looks like.
pub fn parse_version(text: &str) -> Result<PluginVersion, String> {
    text.parse()
        .map_err(|_| format!("a version is three numbers, as in \"1.2.0\", unlike {text:?}"))
}

/// Whether a plugin can have this name.
pub(crate) fn is_plugin_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(is_plain)
}

impl Need {
    /// Reads `bank`, or `bank >=1.2` with the requirements that Cargo takes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mistake = || {
            format!("a need is a plugin's name, as in \"bank\" or \"bank >=1.2\", unlike {text:?}")
        };
        let (plugin, versions) = text
            .trim()
            .split_once(' ')
            .map_or((text.trim(), None), |(name, rest)| (name, Some(rest)));
        if !is_plugin_name(plugin) {
            return Err(mistake());
        }
        let versions = versions.map(str::parse).transpose().map_err(|_| mistake())?;
        Ok(Self { plugin: plugin.into(), versions })
    }

    /// Why this version of the plugin will not do, if that is so.
    pub(crate) fn objection_to(&self, other: &Manifest) -> Option<String> {
        let versions = self.versions.as_ref()?;
        match &other.version {
            Some(version) if versions.matches(version) => None,
            Some(version) => Some(format!("{} is version {version}", other.name)),
            None => Some(format!("{} states no version", other.name)),
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.versions {
            Some(versions) => write!(f, "{} {versions}", self.plugin),
            None => f.write_str(&self.plugin),
        }
    }
}

/// The indexes of `plugins`, in their order but with each after those that it needs.
pub fn load_order(plugins: &[&Manifest]) -> Vec<usize> {
    let index_of: BTreeMap<_, _> =
        plugins.iter().enumerate().map(|(at, it)| (&it.name, at)).collect();
    let mut order = Vec::new();
    let mut seen = BTreeSet::new();
    for first in 0..plugins.len() {
        let mut path = Vec::from_iter(seen.insert(first).then_some(first));
        while let Some(&last) = path.last() {
            let mut needed =
                plugins[last].needs.iter().filter_map(|need| index_of.get(&need.plugin));
            match needed.find(|&&at| seen.insert(at)) {
                Some(&next) => path.push(next),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}

/// Fails if `plugin` needs itself, by way of any of the plugins that `find` knows.
pub fn check_no_circle<'a>(
    plugin: &'a Manifest,
    find: impl Fn(&str) -> Option<&'a Manifest>,
) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    let mut path = vec![plugin];
    while let Some(&last) = path.last() {
        if last.needs.iter().any(|need| need.plugin == plugin.name) {
            let names = Vec::from_iter(path[1..].iter().chain([&plugin]).map(|it| &*it.name));
            return Err(format!(
                "its needs go in a circle: {} needs {}; leave one of them out, since a plugin can be called without being needed",
                plugin.name,
                names.join(", which needs ")
            ));
        }
        let mut needed = last.needs.iter().filter_map(|need| find(&need.plugin));
        match needed.find(|it| seen.insert(&it.name)) {
            Some(next) => path.push(next),
            None => _ = path.pop(),
        }
    }
    Ok(())
}
