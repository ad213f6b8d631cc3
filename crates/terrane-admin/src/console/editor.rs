//! The line that is being typed. It knows nothing of the terminal but its width.

use terrane_server::Completions;
use unicode_width::UnicodeWidthChar;

use super::MAX_LINE_BYTES;
use super::history::History;
use super::keys::{Key, Reach};

pub(super) const PROMPT: &str = "> ";
const MAX_CHOICES_SHOWN: usize = 100;

pub(super) struct Editor {
    line: String,
    /// In bytes.
    cursor: usize,
    history: History,
    /// Which line of the history is shown, and what had been typed before that.
    recalled: Option<(usize, String)>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    Nothing,
    /// A line to print, with the ways to go on.
    Choices(String),
    Line(String),
}

impl Editor {
    pub fn new(history: History) -> Self {
        Self { line: String::new(), cursor: 0, history, recalled: None }
    }

    pub fn press(&mut self, key: Key, complete: impl FnOnce(&str) -> Completions) -> Outcome {
        match key {
            Key::Text(character) => self.replace(self.cursor, character.encode_utf8(&mut [0; 4])),
            Key::Move(reach) => self.cursor = self.reach(reach),
            Key::Delete(reach) => {
                let (from, to) = (self.cursor, self.reach(reach));
                self.cursor = from.min(to);
                self.line.drain(self.cursor..from.max(to));
            }
            Key::Older => self.recall_older(|_, _| true),
            Key::Search => self.recall_older(|line, typed| line.contains(typed)),
            Key::Newer => self.recall_newer(),
            Key::Complete => return self.complete(complete),
            Key::Enter => {
                (self.cursor, self.recalled) = (0, None);
                self.history.add(&self.line);
                return Outcome::Line(std::mem::take(&mut self.line));
            }
        }
        Outcome::Nothing
    }

    /// What draws the line on one row and places the cursor. A long line scrolls sideways.
    pub fn row(&self, columns: usize) -> String {
        // Writing in the last column makes some terminals wrap.
        let room = columns.saturating_sub(PROMPT.len() + 1);
        let (before, after) = self.line.split_at(self.cursor);
        let (_, kept_in_sight) = fit(after.chars(), room / 4);
        let (before_bytes, before_columns) = fit(before.chars().rev(), room - kept_in_sight);
        let (after_bytes, _) = fit(after.chars(), room - before_columns);
        let shown = &self.line[self.cursor - before_bytes..self.cursor + after_bytes];
        format!("{PROMPT}{shown}\r\x1b[{}C", PROMPT.len() + before_columns)
    }

    /// Puts `text` in place of all from `start` to the cursor. A line grows only just past the
    /// limit, so that it is refused and not run in part.
    fn replace(&mut self, start: usize, text: &str) {
        if self.line.len() <= MAX_LINE_BYTES {
            self.line.replace_range(start..self.cursor, text);
            self.cursor = start + text.len();
        }
    }

    fn reach(&self, reach: Reach) -> usize {
        let (before, after) = self.line.split_at(self.cursor);
        let is_word = |it| it != ' ';
        match reach {
            Reach::Left => before.char_indices().next_back().map_or(0, |(at, _)| at),
            Reach::Right => self.cursor + after.chars().next().map_or(0, char::len_utf8),
            Reach::WordLeft => before.trim_end_matches(' ').trim_end_matches(is_word).len(),
            Reach::WordRight => {
                self.line.len() - after.trim_start_matches(' ').trim_start_matches(is_word).len()
            }
            Reach::Start => 0,
            Reach::End => self.line.len(),
        }
    }

    fn recall_older(&mut self, fits: impl Fn(&str, &str) -> bool) {
        let lines = &self.history.lines;
        let (shown, typed) = self.recalled.clone().unwrap_or((lines.len(), self.line.clone()));
        if let Some(at) = (0..shown).rfind(|&at| fits(&lines[at], &typed)) {
            self.show(lines[at].clone());
            self.recalled = Some((at, typed));
        }
    }

    fn recall_newer(&mut self) {
        let Some((shown, typed)) = self.recalled.take() else { return };
        let Some(newer) = self.history.lines.get(shown + 1) else { return self.show(typed) };
        self.show(newer.clone());
        self.recalled = Some((shown + 1, typed));
    }

    fn show(&mut self, line: String) {
        (self.cursor, self.line) = (line.len(), line);
    }

    /// Types as much as all the matches share, and lists them if that is nothing.
    fn complete(&mut self, complete: impl FnOnce(&str) -> Completions) -> Outcome {
        let before = self.line[..self.cursor].trim_start();
        let Completions { length, mut matches, .. } = complete(before);
        matches.retain(|it| !it.contains(char::is_control));
        let Some(first) = matches.first() else { return Outcome::Nothing };
        let mut units = 0;
        let typed = before.trim_end_matches(|it: char| {
            units += it.len_utf16();
            units <= length
        });
        let typed_bytes = before.len() - typed.len();
        let shared = matches.iter().fold(&first[..], |shared, other| {
            let alike = shared.chars().zip(other.chars()).take_while(|(a, b)| a == b);
            &shared[..alike.map(|(it, _)| it.len_utf8()).sum()]
        });
        if matches.len() == 1 {
            let space = if self.line[self.cursor..].starts_with(' ') { "" } else { " " };
            self.replace(self.cursor - typed_bytes, &format!("{first}{space}"));
        } else if shared.len() > typed_bytes {
            self.replace(self.cursor - typed_bytes, shared);
        } else {
            if matches.len() > MAX_CHOICES_SHOWN {
                matches.truncate(MAX_CHOICES_SHOWN);
                matches.push("(and more)".into());
            }
            return Outcome::Choices(matches.join("  ") + "\n");
        }
        Outcome::Nothing
    }
}

/// The bytes and the columns of as many characters as fit in `room` columns.
fn fit(characters: impl Iterator<Item = char>, room: usize) -> (usize, usize) {
    let totals = characters.scan((0, 0), |(bytes, columns), character| {
        *bytes += character.len_utf8();
        *columns += character.width().unwrap_or(0);
        Some((*bytes, *columns))
    });
    totals.take_while(|&(_, columns)| columns <= room).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::super::keys::Keys;
    use super::*;

    struct Desk(Editor, Keys, #[expect(dead_code)] tempfile::TempDir);

    impl Desk {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            Self(Editor::new(History::load(folder.path().join("h"))), Keys::default(), folder)
        }

        /// The lines and lists that the bytes bring about.
        fn type_in(&mut self, bytes: impl AsRef<[u8]>) -> Vec<String> {
            let keys = bytes.as_ref().iter().filter_map(|&byte| self.1.feed(byte));
            let shown = keys.filter_map(|key| match self.0.press(key, complete) {
                Outcome::Nothing => None,
                Outcome::Choices(text) | Outcome::Line(text) => Some(text),
            });
            shown.collect()
        }
    }

    fn complete(text: &str) -> Completions {
        let word = text.rsplit(' ').next().unwrap();
        let known = ["save-all", "save-off", "say", "🙂é", "🙂è", "x\u{1b}"].into_iter();
        let matches = known.filter(|it| it.starts_with(word)).map(String::from).collect();
        Completions { start: 0, length: word.encode_utf16().count(), matches }
    }

    #[test]
    fn the_usual_keys_edit_a_line() {
        for (keys, line) in [
            ("ac\x1b[Db\x1b[Hé\x1b[F語", "éabc語"),
            ("a語b\x7f\x7fc", "ac"),
            ("one two  \x17three", "one three"),
            ("one two\x1bb\x0b2\x01\x1b[3~\x1b[1;5C!", "ne! 2"),
            ("one two\x02\x02\x15", "wo"),
            ("a\x1b[15~\x1b[200~\x1bx\u{9b}\x07b\x1b", "ab"),
        ] {
            assert_eq!(Desk::new().type_in(format!("{keys}\r")), [line], "{keys:?}");
        }
    }

    #[test]
    fn the_history_is_walked_and_searched_without_losing_what_was_typed() {
        let mut desk = Desk::new();
        desk.type_in("say one\rlist\rsay two\r");
        assert_eq!(desk.type_in("new\x1b[A\x1b[A\x1b[B\x1b[B\r"), ["new"]);
        assert_eq!(desk.type_in("ay\x12\x12\x12\r"), ["say one"]);
        assert_eq!(desk.type_in("\x1b[A\x1b[A\r"), ["new"]);
    }

    #[test]
    fn tab_types_what_is_certain_and_lists_the_rest() {
        let mut desk = Desk::new();
        assert_eq!(desk.type_in("sav\t\ta\t\r"), ["save-all  save-off\n", "save-all "]);
        assert_eq!(desk.type_in("語 🙂\té\t\r"), ["🙂é  🙂è\n", "語 🙂é "]);
        assert_eq!(desk.type_in("x\t\r"), ["x"]);
    }

    #[test]
    fn an_endless_line_stays_just_over_the_limit() {
        let lines = Desk::new().type_in("a".repeat(3 * MAX_LINE_BYTES) + "\r");
        assert_eq!(lines[0].len(), MAX_LINE_BYTES + 1);
    }

    #[test]
    fn whatever_is_typed_the_row_fits_and_holds_no_control_character() {
        let (mut desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(1));
        let pieces = ["語", "🙂", "e\u{301}", " ", "sa", "\t", "\x1b[D", "\x1b[A", "\x1b[", "\x02"];
        for _ in 0..20_000 {
            match random.u8(..4) {
                0 => desk.type_in([random.u8(..)]),
                _ => desk.type_in(random.choice(pieces).unwrap()),
            };
            let columns = random.usize(..40);
            let row = desk.0.row(columns);
            let (shown, _) = row.split_once('\r').unwrap();
            assert!(fit(shown.chars(), usize::MAX).1 < columns.max(3), "{row:?} in {columns}");
            assert!(!shown.contains(char::is_control), "{row:?}");
        }
    }
}
