//! How large and how deep a stack's components may be.

use super::shape::Result;
use crate::nbt::{self, Nbt, NbtError};
use crate::{Content, HoverEvent, Text};

/// The most bytes that the components of a stack take in a packet, or as NBT when a client or a
/// command makes it. That is a shulker box of 27 books with 100 pages of 560 bytes each.
///
/// Only one such stack fits in a frame: see [`super::ItemStack::encoded_len`].
pub const MAX_COMPONENT_BYTES: usize = 1536 << 10;

/// The most values in such components, all together. That box has under 6,000.
pub(super) const MAX_VALUES: usize = 1 << 17;

/// What each value adds to [`super::Components::size`].
pub(super) const VALUE_BYTES: usize = 64;

/// How deeply stacks may lie in stacks. The game lets 16 bundles nest.
const MAX_STACK_DEPTH: u8 = 20;

/// How deeply shapes may nest, and how deeply free NBT may below them. With the deepest text, a
/// saved stack stays well within the 512 levels that NBT has.
const MAX_DEPTH: u8 = 160;

/// A client allows one piece of NBT 2 MiB of memory. It counts up to 164 bytes for a value, and
/// up to two for each byte of a string or an array.
const MAX_NBT_VALUES: usize = 8192;
const MAX_NBT_BYTES: usize = 256 << 10;

/// A translation can repeat its arguments, so a small text could take a client forever to show.
const MAX_SHOWN_BYTES: usize = 1 << 20;

/// How far down a value lies, and how strictly the stacks below it are judged.
#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    shapes: u8,
    stacks: u8,
    /// Whether a stack inside this one is sent without the components that cannot be.
    pub is_lenient: bool,
}

impl Depth {
    pub const LENIENT: Self = Self { shapes: 0, stacks: 0, is_lenient: true };

    pub fn in_shape(self) -> Result<Self> {
        if self.shapes == MAX_DEPTH {
            return Err("it is nested too deeply".into());
        }
        Ok(Self { shapes: self.shapes + 1, ..self })
    }

    pub fn in_stack(self) -> Result<Self> {
        if self.stacks == MAX_STACK_DEPTH {
            return Err(format!("items are nested more than {MAX_STACK_DEPTH} deep"));
        }
        Ok(Self { stacks: self.stacks + 1, ..self })
    }
}

/// Counts these values and all within them. An array is one value.
pub(super) fn count_values<'a>(values: impl IntoIterator<Item = &'a Nbt>) -> usize {
    let within = |value: &Nbt| match value {
        Nbt::List(values) => count_values(values),
        Nbt::Compound(fields) => count_values(fields.values()),
        _ => 0,
    };
    values.into_iter().map(|value| 1 + within(value)).sum()
}

/// Checks a value that is sent as NBT.
pub(super) fn check_nbt(value: &Nbt) -> Result<()> {
    let (mut open, mut seen, mut bytes) = (vec![(value, 0)], 0, 0);
    while let Some((value, depth)) = open.pop() {
        seen += 1;
        if seen > MAX_NBT_VALUES {
            return Err(format!("it has more than {MAX_NBT_VALUES} values"));
        }
        bytes += own_bytes(value);
        if bytes > MAX_NBT_BYTES {
            return Err(too_much_nbt());
        }
        match value {
            Nbt::List(_) | Nbt::Compound(_) if depth == MAX_DEPTH => {
                return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
            }
            Nbt::List(values) => open.extend(values.iter().map(|value| (value, depth + 1))),
            Nbt::Compound(fields) => {
                fields.keys().try_for_each(|key| check_string(key))?;
                open.extend(fields.values().map(|value| (value, depth + 1)));
            }
            Nbt::String(text) => check_string(text)?,
            _ => {}
        }
    }
    Ok(())
}

/// Takes a value that is sent as NBT off the front of `from`. It looks no further than one that is
/// within the limits can reach, because a parsed value takes far more memory than its bytes.
pub(super) fn read_nbt(from: &mut &[u8]) -> Result<Nbt> {
    const MOST_BYTES: usize = 2 * MAX_NBT_BYTES + 16 * MAX_NBT_VALUES;
    let mut window = &from[..from.len().min(MOST_BYTES)];
    let before = window.len();
    let value = Nbt::read(&mut window).map_err(|why| match why {
        NbtError::MissingBytes if from.len() > MOST_BYTES => too_much_nbt(),
        _ => why.to_string(),
    })?;
    *from = &from[before - window.len()..];
    Ok(value)
}

fn too_much_nbt() -> String {
    format!("it has more than {MAX_NBT_BYTES} bytes of strings and arrays")
}

/// The bytes of a string, of an array or of a compound's keys.
fn own_bytes(value: &Nbt) -> usize {
    match value {
        Nbt::String(text) => text.len(),
        Nbt::ByteArray(values) => size_of_val(&values[..]),
        Nbt::IntArray(values) => size_of_val(&values[..]),
        Nbt::LongArray(values) => size_of_val(&values[..]),
        Nbt::Compound(fields) => fields.keys().map(String::len).sum(),
        _ => 0,
    }
}

/// Checks that NBT can hold a string whole.
pub(super) fn check_string(text: &str) -> Result<()> {
    let fits = nbt::surely_fits(text) || nbt::string(&mut Vec::new(), text).is_empty();
    if fits { Ok(()) } else { Err("a string is longer than 65535 bytes".into()) }
}

/// Checks what is left to whoever sends a [`Text`], and gives a bound on its length when shown.
pub(super) fn check_text(text: &Text) -> Result<usize> {
    let sum = |texts: &[Text]| texts.iter().map(check_text).sum::<Result<usize>>();
    let own = match text.content() {
        Content::Literal(literal) => literal.len(),
        Content::Translate { key, fallback, args } => {
            let pattern = [key, fallback.as_ref().unwrap_or(key)];
            // No string of the game repeats an argument more than twice.
            let uses = pattern.iter().map(|it| it.matches('%').count()).fold(2, usize::max);
            pattern[0].len() + pattern[1].len() + uses.saturating_mul(sum(args)?)
        }
        // A client parses it, and disconnects if it cannot.
        Content::Selector { .. } => return Err("selectors are not supported in items".into()),
        Content::Keybind(_) | Content::Score { .. } => 0,
    };
    if let Some(HoverEvent::ShowText(tip) | HoverEvent::ShowEntity { name: Some(tip), .. }) =
        &text.style().hover_event
    {
        check_text(tip)?;
    }
    match 1 + own + sum(text.children())? {
        shown @ ..=MAX_SHOWN_BYTES => Ok(shown),
        _ => Err("its translations repeat their arguments too often".into()),
    }
}
