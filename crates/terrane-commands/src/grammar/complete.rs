//! What could come at the end of an unfinished line.

use terrane_protocol::clientbound::Parser;

use super::parse::MAX_LINE_BYTES;
use super::{Grammar, Typed, may_select};
use crate::reader::Reader;
use crate::source::Source;

pub(crate) const MAX_SUGGESTIONS: usize = 1000;

impl Grammar {
    /// The byte of `line` at which its last word starts, and what could replace that word.
    pub fn complete(&self, line: &str, source: &Source) -> (usize, Vec<String>) {
        let rights = source.rights();
        let start = line.rfind(' ').map_or(0, |space| space + 1);
        let mut matches = Vec::new();
        let mut open = Vec::new();
        if line.len() <= MAX_LINE_BYTES {
            open.push((&self.root, Reader::new(line, may_select(rights))));
        }
        while let Some((parent, reader)) = open.pop() {
            if reader.cursor == start {
                for child in parent.visible_children(rights) {
                    match &child.argument {
                        None => matches.push(child.name.to_string()),
                        // The game fills these in by itself, so only a console asks.
                        Some(Typed { parser: Parser::Entity { .. }, suggest: None, .. }) => {
                            matches.extend(source.player_names());
                        }
                        Some(typed) => matches.extend(
                            typed.suggest.iter().flat_map(|s| s(self, source, &line[start..])),
                        ),
                    }
                }
                continue;
            }
            for child in parent.candidates(reader, rights) {
                let mut reader = reader;
                if child.read(&mut reader).is_ok() && reader.eat(" ") {
                    open.push((self.follow(child), reader));
                }
            }
        }
        let typed = line[start..].to_lowercase();
        let fits = |name: &str| name.to_lowercase().starts_with(&typed);
        matches.retain(|name| fits(name) || name.strip_prefix("minecraft:").is_some_and(fits));
        matches.sort_unstable();
        matches.dedup();
        matches.truncate(MAX_SUGGESTIONS);
        (start, matches)
    }
}
