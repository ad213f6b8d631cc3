//! What a plugin calls its boss bars, tasks, services and events.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;
use terrane_world::Stored;

use super::Result;
use super::context::Scope;
use crate::manifest::Manifest;
use crate::refusal::RefusalKind;

const MAX_NAME_BYTES: usize = 256;
const MAX_SHARED_NAMES: usize = 1024;

thread_local! {
    static TASK_NAMES: RefCell<FxHashSet<Arc<str>>> = RefCell::default();
}

impl Scope<'_> {
    /// A bar's id as `/bossbar` takes it. With no namespace it is the plugin's own.
    pub fn boss_bar_id(&self, id: &str) -> Result<String> {
        let own = self.plugin().to_ascii_lowercase();
        let (namespace, path) = id.split_once(':').unwrap_or((&own, id));
        let is_plain = |part: &str, more: &[u8]| {
            let is_allowed =
                |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || more.contains(&it);
            !part.is_empty() && part.bytes().all(is_allowed)
        };
        if !is_plain(namespace, b"_-.") || !is_plain(path, b"_-./") {
            return Err(RefusalKind::Invalid.because(format!(
                "a boss bar's id takes only a-z, 0-9, _, -, . and /, as in \"arena:timer\", unlike {id:?}"
            )));
        }
        Ok(format!("{namespace}:{path}"))
    }

    /// The name as `PLUGIN:TASK`. A plugin that has not loaded may come later, so any of its names will do.
    pub(crate) fn task_name(&self, name: &str) -> Result<Arc<str>> {
        short("task's name", name)?;
        let (plugin, task) = name.split_once(':').unwrap_or((self.plugin(), name));
        if plugin == &**self.plugin() {
            find_name(self.plugin, "task", &self.plugin.tasks, task)?;
        } else if let Some(entry) = self.plugins.generation.read().plugins.get(plugin)
            && let Some(version) = &entry.version
        {
            find_name(&version.manifest, "task", &version.manifest.tasks, task)?;
        }
        Ok(shared(&format!("{plugin}:{task}")))
    }

    /// The arguments for a task. Another plugin is given them in the version that it takes today.
    pub(super) fn task_args(&self, task: &str, args: &Value) -> Result<Stored> {
        let version = match task.split_once(':') {
            Some((other, _)) if *other != **self.plugin() => {
                let generation = self.plugins.generation();
                let version = generation.plugins.get(other).and_then(|it| it.version.as_ref());
                version.map_or(1, |it| it.manifest.data_version)
            }
            _ => self.plugin.data_version,
        };
        Ok(Stored::new(version, args)?)
    }
}

/// The tasks of one name share it, so that it is in the cache when each of thousands runs.
fn shared(name: &str) -> Arc<str> {
    TASK_NAMES.with_borrow_mut(|names| {
        if let Some(known) = names.get(name) {
            return known.clone();
        }
        if names.len() == MAX_SHARED_NAMES {
            names.clear();
        }
        let name = Arc::<str>::from(name);
        names.insert(name.clone());
        name
    })
}

pub(super) fn short(what: &str, text: &str) -> Result<Arc<str>> {
    if text.len() > MAX_NAME_BYTES {
        return Err(
            RefusalKind::Limit.because(format!("a {what} can take {MAX_NAME_BYTES} bytes at most"))
        );
    }
    Ok(text.into())
}

/// Fails unless a plugin can give this name to one of its services or events, which is `what` it is.
pub fn check_own_name(what: &str, name: &str) -> std::result::Result<(), String> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    if !(1..=64).contains(&name.len()) || !name.bytes().all(is_allowed) {
        return Err(format!("{what}'s name is 1 to 64 letters, digits, _, - or ."));
    }
    Ok(())
}

/// The index of `name` among the plugin's `names`, each of which is a `what`.
pub(crate) fn find_name(
    plugin: &Manifest,
    what: &str,
    names: &[String],
    name: &str,
) -> Result<usize> {
    if let Some(index) = names.iter().position(|known| known == name) {
        return Ok(index);
    }
    let nearest = names.iter().min_by_key(|known| strsim::damerau_levenshtein(known, name));
    let hint = nearest.map_or_else(|| "it has none".into(), |it| format!("did you mean {it:?}?"));
    Err(RefusalKind::Invalid
        .because(format!("the plugin {} has no {what} {name:?}; {hint}", plugin.name)))
}
