//! Namespaced names such as `minecraft:stone`.

/// Finds `name`, with or without `minecraft:`, in `ids`, which is sorted by `name_of`.
pub(crate) fn find(ids: &[u16], name: &str, name_of: impl Fn(u16) -> &'static str) -> Option<u16> {
    let name = without_namespace(name);
    ids.binary_search_by(|&id| name_of(id).cmp(name)).ok().map(|index| ids[index])
}

/// Drops the default namespace. Any other stays, so that the name matches nothing of vanilla's.
pub(crate) fn without_namespace(name: &str) -> &str {
    name.strip_prefix("minecraft:").or_else(|| name.strip_prefix(':')).unwrap_or(name)
}

/// Whether a client accepts `name` as an identifier.
pub fn is_identifier(name: &str) -> bool {
    let plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.');
    let (namespace, path) = name.split_once(':').unwrap_or(("", name));
    namespace != ".."
        && namespace.bytes().all(plain)
        && path.bytes().all(|byte| plain(byte) || byte == b'/')
}

/// Makes `Display` and `Debug` of a type with a `name` method give `minecraft:name`.
macro_rules! display_by_name {
    ($type:ty) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "minecraft:{}", self.name())
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(crate) use display_by_name;
