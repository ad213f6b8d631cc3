//! Puts every failure of a script in one form: `FILE:LINE: text`, on one line.

use mlua::Error;

/// An error or a printed line is cut off after this many characters.
pub(crate) const MAX_LINE_CHARS: usize = 1000;

pub(crate) const STATE_ADVICE: &str = "every thread has its own copy of the plugin, so keep what \
    changes in the world, with `ctx:set_data`";

pub(crate) const OUT_OF_MEMORY: &str = "the plugin has run out of memory (`plugins.memory_mb`)";

const LUAU_READONLY: &str = "attempt to modify a readonly table";

/// Why a plugin did not load, or why one of its callbacks failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}")]
pub struct ScriptError {
    line: String,
    is_overrun: bool,
}

impl ScriptError {
    /// `place` is `FILE:LINE` or `FILE`. It is left out if `text` starts with a place of its own.
    pub(crate) fn at(place: &str, text: &str) -> Self {
        let line = match leading_place(text) {
            Some(_) => one_line(text),
            None => one_line(&format!("{place}: {}", start_of(text))),
        };
        let is_overrun = text.ends_with(OUT_OF_MEMORY);
        let Some(place) = line.strip_suffix(LUAU_READONLY) else {
            return Self { line, is_overrun };
        };
        let line = format!(
            "{place}this table is frozen. If it is a value that you read, `table.clone` it, change \
             the copy and set it again. If it is module-level state or a global: {STATE_ADVICE}"
        );
        Self { line, is_overrun }
    }

    pub(crate) fn overrun(place: &str, text: &str) -> Self {
        Self { is_overrun: true, ..Self::at(place, text) }
    }

    /// Adds the places of the calls that led to it, innermost first.
    pub(crate) fn called_from(mut self, places: &[String]) -> Self {
        let mut places = places.to_vec();
        places.dedup();
        if !places.is_empty() {
            self.line += &one_line(&format!(" (called from {})", places.join(", ")));
        }
        self
    }

    /// Whether the script ran out of time or memory.
    pub(crate) fn is_overrun(&self) -> bool {
        self.is_overrun
    }

    /// `fallback` is the place to give if the error does not say where it was raised.
    pub(crate) fn from_lua(error: &Error, fallback: &str) -> Self {
        let mut place = fallback;
        let text = explain(error, &mut place);
        Self::at(place, &text)
    }
}

/// Moves `place` to the innermost line of a script that the error has passed through.
fn explain<'a>(error: &'a Error, place: &mut &'a str) -> String {
    let mut note = |traceback: &'a str| {
        *place = traceback.lines().find_map(|it| leading_place(it.trim_start())).unwrap_or(place);
    };
    match error {
        Error::CallbackError { traceback, cause } => {
            note(traceback);
            explain(cause, place)
        }
        Error::RuntimeError(text) => {
            let (text, traceback) = text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
            note(traceback);
            start_of(text).to_owned()
        }
        Error::WithContext { context, cause } => format!("{context}: {}", explain(cause, place)),
        Error::BadArgument { to, pos, cause, .. } => {
            let to = to.as_ref().map(|name| format!(" to `{name}`")).unwrap_or_default();
            format!("bad argument #{pos}{to}: {}", explain(cause, place))
        }
        Error::FromLuaConversionError { from, to, message } => {
            let from = if *from == "integer" { "number" } else { from };
            let detail = message.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            format!("expected {}, got {from}{detail}", to.to_lowercase())
        }
        Error::MemoryError(_) => OUT_OF_MEMORY.to_owned(),
        other => other.to_string(),
    }
}

/// The `FILE:LINE` that `text` starts with.
pub(crate) fn leading_place(text: &str) -> Option<&str> {
    let (file, rest) = text.split_once(':')?;
    let (line, _) = rest.split_once(':')?;
    let is_ours = file.ends_with(".luau") || file.ends_with(".toml");
    (is_ours && line.parse::<u32>().is_ok()).then(|| &text[..file.len() + 1 + line.len()])
}

/// Enough of `text` for [`one_line`] to see that it is too long.
fn start_of(text: &str) -> &str {
    text.char_indices().nth(MAX_LINE_CHARS + 1).map_or(text, |(end, _)| &text[..end])
}

/// Escapes control characters, so that a script can neither forge log lines nor steer a terminal.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == MAX_LINE_CHARS {
            line.push_str("...");
            break;
        } else if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}
