//! What an import tells the operator at its end.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use crate::tally::{Tally, Topic};

/// Beyond this many, damaged parts are only counted.
const MAX_DAMAGED: usize = 100_000;
const LINE_CHARS: usize = 100;

/// What was imported and what was not. `Display` gives all of it.
#[derive(Default)]
pub struct Report {
    pub(crate) title: String,
    pub(crate) tally: Tally,
    damaged: Vec<String>,
    unnamed_damage: u64,
    notes: Vec<String>,
}

impl Report {
    /// Adds something that the operator should know before starting the shard.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// How many chunks were imported.
    pub fn chunks(&self) -> u64 {
        self.tally.count(Topic::Imported, "chunks")
    }

    pub(crate) fn damaged(&mut self, what: impl Display, why: impl Display) {
        match self.damaged.len() {
            MAX_DAMAGED => self.unnamed_damage += 1,
            _ => self.damaged.push(format!("{what}: {why}")),
        }
    }

    pub(crate) fn absorb(&mut self, part: Self) {
        self.tally.absorb(part.tally);
        self.damaged.extend(part.damaged);
        self.unnamed_damage += part.unnamed_damage;
        self.unnamed_damage += self.damaged.len().saturating_sub(MAX_DAMAGED) as u64;
        self.damaged.truncate(MAX_DAMAGED);
        self.notes.extend(part.notes);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", plain(&self.title))?;
        for (topic, names) in self.tally.topics() {
            let mut names = Vec::from_iter(names);
            names.sort_by_key(|&(_, &count)| Reverse(count));
            let last = names.len() - 1;
            let entries = names.iter().enumerate().map(|(at, (name, count))| {
                let comma = if at < last { "," } else { "" };
                if topic.is_list() {
                    format!("{name}{comma}")
                } else {
                    format!("{name}: {count}{comma}")
                }
            });
            writeln!(f, "\n{}", topic.heading())?;
            wrap(f, "  ", entries)?;
        }
        if !self.damaged.is_empty() {
            writeln!(f, "\nDamaged, and skipped")?;
            self.damaged.iter().try_for_each(|line| writeln!(f, "  {}", plain(line)))?;
        }
        if self.unnamed_damage > 0 {
            writeln!(f, "  and {} more", self.unnamed_damage)?;
        }
        if !self.notes.is_empty() {
            writeln!(f, "\nBefore you start it")?;
        }
        // A note stays on one line, so that it can be searched for.
        self.notes.iter().try_for_each(|note| writeln!(f, "  - {}", plain(note)))
    }
}

fn wrap(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    entries: impl Iterator<Item = String>,
) -> fmt::Result {
    let mut line = String::new();
    for entry in entries.map(|entry| plain(&entry)) {
        if !line.is_empty() && indent.len() + line.len() + entry.len() >= LINE_CHARS {
            writeln!(f, "{indent}{}", std::mem::take(&mut line))?;
        }
        line.extend([if line.is_empty() { "" } else { " " }, &entry]);
    }
    writeln!(f, "{indent}{line}")
}

/// Names from the source must not steer a terminal or forge a line.
fn plain(text: &str) -> String {
    let shown =
        |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    text.chars().map(shown).collect()
}
