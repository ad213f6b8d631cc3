//! Java's properties files.
//!
//! The parser is our own because the crates refuse files that Java reads: `java-properties` an
//! emoji written as two `\u` escapes, and `jprop` an unknown escape, as in `C:\srv`.

use std::collections::BTreeMap;
use std::io;

use encoding_rs::{Encoding, WINDOWS_1252};
use terrane_data::decode_edited;

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

/// Of two values for one key, the later counts.
#[derive(Clone, Default)]
pub(crate) struct Properties(BTreeMap<String, String>);

impl Properties {
    /// Reads a file. The format itself has two encodings, since Java writes Latin-1 to a stream of
    /// bytes, so a file that has no byte-order mark and is not UTF-8 is that.
    pub(crate) fn read(bytes: &[u8]) -> io::Result<Self> {
        match decode_edited(bytes) {
            Ok(text) => Ok(Self::parse(&text)),
            Err(error) if Encoding::for_bom(bytes).is_some() => Err(error),
            // Windows-1252 is Latin-1 with printable characters in place of unused controls.
            Err(_) => Ok(Self::parse(&WINDOWS_1252.decode(bytes).0)),
        }
    }

    pub(crate) fn parse(text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let mut lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS));
        let mut all = BTreeMap::new();
        while let Some(line) = lines.next() {
            if line.is_empty() || line.starts_with(['#', '!']) {
                continue;
            }
            let (mut whole, mut last) = (line.to_owned(), line);
            while (last.len() - last.trim_end_matches('\\').len()) % 2 == 1 {
                whole.pop();
                last = lines.next().unwrap_or_default();
                whole.push_str(last);
            }
            let (key, value) = split(&whole);
            all.insert(unescape(key), unescape(value));
        }
        Self(all)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn take(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    /// The keys that have a value.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|key| self.get(key).is_some())
    }
}

/// The key ends at the first `=`, `:` or blank that is not escaped.
fn split(line: &str) -> (&str, &str) {
    let mut is_escaped = false;
    let end = line.find(|it: char| {
        let ends_key = !is_escaped && (it == '=' || it == ':' || BLANKS.contains(&it));
        is_escaped = !is_escaped && it == '\\';
        ends_key
    });
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start_matches(BLANKS);
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS))
}

/// Escapes give UTF-16, so two of them can make one character. A malformed one stays as text.
fn unescape(text: &str) -> String {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let digits = escape.strip_prefix('u').and_then(|it| it.get(..4));
        let digits = digits.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if let Some(unit) = digits.and_then(|it| u16::from_str_radix(it, 16).ok()) {
            units.push(unit);
            rest = &escape[5..];
            continue;
        }
        let mut characters = escape.chars();
        let meant = characters.next().map(|it| match it {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'f' => '\x0c',
            other => other,
        });
        units.extend(String::from_iter(meant).encode_utf16());
        rest = characters.as_str();
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_java_reads_them() {
        let cases = [
            ("k=v", "v"),
            ("  k : v ", "v "),
            ("k\tv", "v"),
            ("k = = v", "= v"),
            ("k=a\r\nk=b\r", "b"),
            ("# a comment \\\nk=v\n! k=w", "v"),
            ("k=a\\\n   b\\\r\n\t#c", "ab#c"),
            ("k=a\\\\\nother=b", "a\\"),
            ("k=a\\\n\nb", "a"),
            ("k=a\\", "a"),
            ("\\u006b=minecraft\\:normal", "minecraft:normal"),
            ("k=\\u00A7a\\n\\ud83d\\ude00\\t\\é\\ ", "§a\n😀\té "),
            ("k=\\u12 \\u+123", "u12 u+123"),
        ];
        for (text, value) in cases {
            assert_eq!(Properties::parse(text).get("k"), Some(value), "{text:?}");
        }
        assert_eq!(Properties::parse("a\\=b\\ c=d").get("a=b c"), Some("d"));
    }

    #[test]
    fn a_file_may_be_latin_1_unless_its_mark_says_otherwise() {
        for file in ["k=é".as_bytes(), b"k=\xe9"] {
            assert_eq!(Properties::read(file).unwrap().get("k"), Some("é"));
        }
        assert!(Properties::read(b"\xef\xbb\xbfk=\xe9").is_err());
    }
}
