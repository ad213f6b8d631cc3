//! What a command says, and how it fails.

use terrane_data::{ChunkPos, ClickEvent, NamedColor, Text};
use terrane_rules::operations::OperationError;
use terrane_server::TaskError;
use terrane_world::{PlaceError, WorldError, WorldName};

/// Vanilla's message of this key. Keys are literals, so that a test can check every use.
macro_rules! tr {
    ($key:literal $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::feedback::ToText;
        terrane_data::Text::translate($key, [$($argument.to_text()),*])
    }};
}

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a command did not parse, or did not succeed.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub message: Text,
    /// For a syntax error, the byte of the line at which it was found.
    pub cursor: Option<usize>,
    /// The server is at fault, so `execute` neither hides this nor goes on.
    pub ends_all_branches: bool,
}

impl Failure {
    pub fn at(cursor: usize, message: Text) -> Self {
        Self { cursor: Some(cursor), ..message.into() }
    }

    /// The same failure, as a syntax error at this byte of the line.
    pub fn pointing_at(self, cursor: usize) -> Self {
        Self { cursor: Some(cursor), ..self }
    }

    /// The message of an error, with a capital letter.
    fn sentence(error: &dyn std::error::Error) -> Self {
        let mut message = error.to_string();
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Text::literal(message).into()
    }

    /// The message and, for a syntax error, a second line that points into `line`.
    pub fn lines(&self, line: &str) -> impl Iterator<Item = Text> + use<> {
        let lines = [Some(self.message.clone()), self.cursor.map(|cursor| point_at(line, cursor))];
        lines.into_iter().flatten().map(|line| Text::empty().color(NamedColor::Red).append(line))
    }
}

impl From<Text> for Failure {
    fn from(message: Text) -> Self {
        Self { message, cursor: None, ends_all_branches: false }
    }
}

impl From<TaskError> for Failure {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::NotLoaded => tr!("argument.pos.unloaded").into(),
            TaskError::Refused(OperationError::Place(error)) => error.into(),
            TaskError::Refused(error) => Self::sentence(&error),
            TaskError::WorldRemoved => Self::sentence(&error),
            TaskError::Gone => tr!("argument.entity.notfound.entity").into(),
            _ => Self { ends_all_branches: true, ..Text::literal(error.to_string()).into() },
        }
    }
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        match error {
            WorldError::OutOfWorld => PlaceError::OutOfWorld.into(),
            _ => Self::sentence(&error),
        }
    }
}

impl From<PlaceError> for Failure {
    fn from(error: PlaceError) -> Self {
        Self::from(match error {
            PlaceError::Access(_) => tr!("argument.pos.unloaded"),
            PlaceError::OutOfWorld => tr!("argument.pos.outofworld"),
            PlaceError::Quarantined => {
                "That chunk is quarantined, because its save is damaged".into()
            }
        })
    }
}

/// Feedback names a lone target, and counts several.
pub(crate) enum Who {
    One(Text),
    Many(usize),
}

impl Who {
    pub fn of<T>(targets: &[T], name: impl FnOnce(&T) -> Text) -> Self {
        match targets {
            [one] => Self::One(name(one)),
            _ => Self::Many(targets.len()),
        }
    }
}

/// What can be an argument of a message.
pub(crate) trait ToText {
    fn to_text(&self) -> Text;
}

impl ToText for Text {
    fn to_text(&self) -> Text {
        self.clone()
    }
}

impl ToText for ChunkPos {
    fn to_text(&self) -> Text {
        format!("[{}, {}]", self.x, self.z).into()
    }
}

impl ToText for f32 {
    /// Java shows a whole number with `.0`, and so does `Debug`.
    fn to_text(&self) -> Text {
        format!("{self:?}").into()
    }
}

impl ToText for f64 {
    fn to_text(&self) -> Text {
        format!("{self:?}").into()
    }
}

macro_rules! shown_as_displayed {
    ($($type:ty),*) => {$(
        impl ToText for $type {
            fn to_text(&self) -> Text {
                self.to_string().into()
            }
        }
    )*};
}
shown_as_displayed!(str, char, i32, i64, usize, WorldName);

/// The items, with commas between them.
pub(crate) fn list(items: impl IntoIterator<Item = Text>) -> Text {
    join(items, &Text::literal(", ").color(NamedColor::Gray))
}

/// The names in order and in green, with commas between them.
pub(crate) fn sorted_list<S: AsRef<str> + Ord>(names: impl IntoIterator<Item = S>) -> Text {
    let mut names: Vec<S> = names.into_iter().collect();
    names.sort_unstable();
    list(names.iter().map(|name| Text::literal(name.as_ref()).color(NamedColor::Green)))
}

pub(crate) fn join(items: impl IntoIterator<Item = Text>, separator: &Text) -> Text {
    items.into_iter().enumerate().fold(Text::empty(), |all, (index, item)| {
        if index == 0 { all.append(item) } else { all.append(separator.clone()).append(item) }
    })
}

/// Characters of a line that are shown before the place of an error.
const CONTEXT_CHARS: usize = 10;

fn point_at(line: &str, cursor: usize) -> Text {
    let (before, after) = line.split_at(cursor);
    let start = before.char_indices().nth_back(CONTEXT_CHARS - 1).map_or(0, |(start, _)| start);
    let ellipsis = if start > 0 { "..." } else { "" };
    let mut wrong = Text::literal(after).color(NamedColor::Red);
    wrong.style_mut().underlined = Some(true);
    let mut here = tr!("command.context.here").color(NamedColor::Red);
    here.style_mut().italic = Some(true);
    let mut text = Text::literal(format!("{ellipsis}{}", &before[start..])).color(NamedColor::Gray);
    // A client disconnects over a suggestion that could not be typed in chat.
    if line.len() < 256 && !line.contains(|c: char| c.is_ascii_control() || c == '§') {
        text = text.on_click(ClickEvent::SuggestCommand(format!("/{line}")));
    }
    text.append(wrong).append(here)
}
