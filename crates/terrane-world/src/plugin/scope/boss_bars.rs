//! What a plugin calls its boss bars.

use super::{RefusalKind, Result, Scope};

impl Scope<'_, '_> {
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
}
