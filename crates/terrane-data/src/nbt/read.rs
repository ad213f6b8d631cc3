//! The reader of NBT, for bytes that cannot be trusted. A [`Cursor`] passes over them once, and
//! gives each value as a [`Tag`], which borrows its bytes, or as an [`Nbt`] tree.
//!
//! It is our own because `fastnbt` has no limit on depth, `simdnbt` needs a nightly compiler, and
//! the import's speed rests on knowing a palette entry by its bytes.

use super::value::{Compound, Nbt, is_wrapper};
use super::{
    BYTE, BYTE_ARRAY, COMPOUND, DOUBLE, END, FLOAT, INT, INT_ARRAY, LIST, LONG, LONG_ARRAY, SHORT,
    STRING, Tag,
};

/// How deeply lists and compounds may nest, as in the game.
const MAX_DEPTH: usize = 512;
/// The widths of the types from [`BYTE`] to [`DOUBLE`].
const NUMBER_BYTES: [usize; 6] = [1, 2, 4, 8, 4, 8];

/// Why bytes are not NBT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum NbtError {
    #[error("the data ends in the middle of a value")]
    MissingBytes,
    #[error("{0} is not a type of NBT value")]
    UnknownType(u8),
    #[error("a string is not modified UTF-8")]
    NotUtf8,
    #[error("data is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

type Result<T> = std::result::Result<T, NbtError>;

/// The position of a value that has not been read yet. Dropping the cursor skips the value.
///
/// A [`Tag`]'s lookups pass over a value again for each level above it, and a cursor's do not.
pub struct Cursor<'s, 'a> {
    /// The value's type, or `None` once the value has been read.
    kind: Option<u8>,
    /// How many lists and compounds enclose the value.
    depth: usize,
    input: &'s mut Input<'a>,
}

/// The unread bytes and the first error. An error leaves no bytes, which ends every loop.
struct Input<'a> {
    rest: &'a [u8],
    error: Option<NbtError>,
}

impl Nbt {
    /// Takes an unnamed root tag off the front of `from`. Half a surrogate pair becomes U+FFFD.
    pub fn read(from: &mut &[u8]) -> Result<Self> {
        let [kind] = take_array(from)?;
        take_tree(from, kind)
    }
}

impl<'a> Cursor<'_, 'a> {
    /// Returns the value, which is absent if the input is malformed here.
    #[inline]
    pub fn tag(mut self) -> Tag<'a> {
        self.take()
    }

    /// Visits each field with its name, if the value is a compound.
    pub fn each_field(mut self, mut visit: impl FnMut(&'a [u8], Cursor<'_, 'a>)) {
        let Some(depth) = self.enter(COMPOUND) else { return };
        while let Some(Some((kind, name))) = self.input.read(take_field_header) {
            visit(name, Cursor { kind: Some(kind), depth, input: self.input });
        }
    }

    /// Visits each element, if the value is a list.
    pub fn each_item(mut self, mut visit: impl FnMut(Cursor<'_, 'a>)) {
        let Some(depth) = self.enter(LIST) else { return };
        let Some((kind, count)) = self.input.read(take_list_header) else { return };
        // Every element takes at least a byte, so a false count soon runs out of input.
        for _ in 0..count {
            visit(Cursor { kind: Some(kind), depth, input: self.input });
            if self.input.error.is_some() {
                break;
            }
        }
    }

    /// Starts on the value if it is of the type `kind`, and returns the depth of its contents.
    #[inline]
    fn enter(&mut self, kind: u8) -> Option<usize> {
        if self.kind != Some(kind) {
            return None;
        }
        self.kind = None;
        self.input.check(one_deeper(self.depth))
    }

    #[inline]
    fn take(&mut self) -> Tag<'a> {
        let Some(kind) = self.kind.take() else { return Tag::default() };
        self.input.read(|rest| take_tag(rest, kind, self.depth)).unwrap_or_default()
    }

    /// Builds the value's tree, which is complete only if the input has no error afterwards.
    fn tree(mut self) -> Option<Nbt> {
        match self.kind? {
            LIST => {
                let mut values = Vec::new();
                self.each_item(|item| match item.tree() {
                    Some(Nbt::Compound(fields)) if is_wrapper(&fields) => {
                        values.extend(fields.into_values());
                    }
                    Some(value) => values.push(value),
                    None => {}
                });
                Some(Nbt::List(values))
            }
            COMPOUND => {
                let mut fields = Compound::new();
                self.each_field(|name, value| {
                    if let Some(name) = value.input.check(decode_string(name))
                        && let Some(value) = value.tree()
                    {
                        fields.insert(name, value);
                    }
                });
                Some(Nbt::Compound(fields))
            }
            _ => {
                let tag = self.take();
                self.input.check(decode_leaf(tag))
            }
        }
    }
}

impl Drop for Cursor<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.take();
    }
}

impl<'a> Input<'a> {
    #[inline]
    fn read<T>(&mut self, read: impl FnOnce(&mut &'a [u8]) -> Result<T>) -> Option<T> {
        let result = read(&mut self.rest);
        self.check(result)
    }

    #[inline]
    fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.rest = &[];
                self.error.get_or_insert(error);
                None
            }
        }
    }
}

/// Gives `read` a cursor at the compound in a file, and checks all of the compound.
pub(super) fn read_file<'a, T>(
    mut file: &'a [u8],
    read: impl FnOnce(Cursor<'_, 'a>) -> T,
) -> Result<T> {
    let [kind] = take_array(&mut file)?;
    if kind != COMPOUND {
        return Err(NbtError::UnknownType(kind));
    }
    let _name = take_string(&mut file)?;
    take_with(&mut file, COMPOUND, read)
}

/// Takes a value of the type `kind` off the front of `from`, as a tree.
pub(super) fn take_tree(from: &mut &[u8], kind: u8) -> Result<Nbt> {
    let tree = take_with(from, kind, |cursor| cursor.tree())?;
    Ok(tree.expect("only an error leaves no tree"))
}

fn take_with<'a, T>(
    from: &mut &'a [u8],
    kind: u8,
    read: impl FnOnce(Cursor<'_, 'a>) -> T,
) -> Result<T> {
    let mut input = Input { rest: from, error: None };
    let value = read(Cursor { kind: Some(kind), depth: 0, input: &mut input });
    if let Some(error) = input.error {
        return Err(error);
    }
    *from = input.rest;
    Ok(value)
}

/// Takes a value of the type `kind` off the front of `from`, and checks its structure.
#[inline]
pub(super) fn take_tag<'a>(from: &mut &'a [u8], kind: u8, depth: usize) -> Result<Tag<'a>> {
    let start = *from;
    match kind {
        BYTE..=DOUBLE => _ = take(from, NUMBER_BYTES[usize::from(kind - BYTE)])?,
        STRING => _ = take_string(from)?,
        _ => skip_collection(from, kind, depth)?,
    }
    Ok(Tag { kind, payload: &start[..start.len() - from.len()] })
}

fn skip_collection(from: &mut &[u8], kind: u8, depth: usize) -> Result<()> {
    match kind {
        BYTE_ARRAY => skip_array(from, 1),
        INT_ARRAY => skip_array(from, 4),
        LONG_ARRAY => skip_array(from, 8),
        LIST => {
            let depth = one_deeper(depth)?;
            let (kind, count) = take_list_header(from)?;
            for _ in 0..count {
                take_tag(from, kind, depth)?;
            }
            Ok(())
        }
        COMPOUND => {
            let depth = one_deeper(depth)?;
            while let Some((kind, _name)) = take_field_header(from)? {
                take_tag(from, kind, depth)?;
            }
            Ok(())
        }
        _ => Err(NbtError::UnknownType(kind)),
    }
}

fn skip_array(from: &mut &[u8], element_bytes: usize) -> Result<()> {
    let count = take_count(from)?;
    take(from, count.saturating_mul(element_bytes))?;
    Ok(())
}

#[inline]
fn one_deeper(depth: usize) -> Result<usize> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(NbtError::TooDeep) }
}

/// Takes a field's type and name, or `None` at the end of the compound.
#[inline]
pub(super) fn take_field_header<'a>(from: &mut &'a [u8]) -> Result<Option<(u8, &'a [u8])>> {
    match take_array(from)? {
        [END] => Ok(None),
        [kind] => Ok(Some((kind, take_string(from)?))),
    }
}

/// Takes the type and the number of a list's elements.
#[inline]
fn take_list_header(from: &mut &[u8]) -> Result<(u8, usize)> {
    let [kind] = take_array(from)?;
    Ok((kind, take_count(from)?))
}

#[inline]
fn take_string<'a>(from: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = u16::from_be_bytes(take_array(from)?);
    take(from, length.into())
}

#[inline]
fn take_count(from: &mut &[u8]) -> Result<usize> {
    Ok(u32::from_be_bytes(take_array(from)?) as usize)
}

#[inline]
fn take<'a>(from: &mut &'a [u8], bytes: usize) -> Result<&'a [u8]> {
    from.split_off(..bytes).ok_or(NbtError::MissingBytes)
}

#[inline]
fn take_array<const N: usize>(from: &mut &[u8]) -> Result<[u8; N]> {
    let (bytes, rest) = from.split_first_chunk().ok_or(NbtError::MissingBytes)?;
    *from = rest;
    Ok(*bytes)
}

/// Decodes a value that is neither a list nor a compound.
pub(super) fn decode_leaf(Tag { kind, mut payload }: Tag<'_>) -> Result<Nbt> {
    let from = &mut payload;
    Ok(match kind {
        BYTE => Nbt::Byte(i8::from_be_bytes(take_array(from)?)),
        SHORT => Nbt::Short(i16::from_be_bytes(take_array(from)?)),
        INT => Nbt::Int(i32::from_be_bytes(take_array(from)?)),
        LONG => Nbt::Long(i64::from_be_bytes(take_array(from)?)),
        FLOAT => Nbt::Float(f32::from_be_bytes(take_array(from)?)),
        DOUBLE => Nbt::Double(f64::from_be_bytes(take_array(from)?)),
        STRING => Nbt::String(decode_string(take_string(from)?)?),
        BYTE_ARRAY => Nbt::ByteArray(decode_array(payload, i8::from_be_bytes)?),
        INT_ARRAY => Nbt::IntArray(decode_array(payload, i32::from_be_bytes)?),
        LONG_ARRAY => Nbt::LongArray(decode_array(payload, i64::from_be_bytes)?),
        _ => return Err(NbtError::UnknownType(kind)),
    })
}

fn decode_array<T, const N: usize>(mut payload: &[u8], decode: fn([u8; N]) -> T) -> Result<Vec<T>> {
    // The count was checked against the bytes when the value was taken.
    take_count(&mut payload)?;
    let (elements, _) = payload.as_chunks();
    Ok(elements.iter().copied().map(decode).collect())
}

/// Decodes Java's modified UTF-8, which differs from UTF-8 only in NUL and in surrogate pairs.
fn decode_string(mut bytes: &[u8]) -> Result<String> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let tail = |byte: u8| u16::from(byte & 0x3f);
    let mut units = Vec::new();
    loop {
        let (unit, width) = match *bytes {
            [] => return Ok(String::from_utf16_lossy(&units)),
            [a @ 0..0x80, ..] => (a.into(), 1),
            [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (tail(a) << 6 | tail(b), 2),
            [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
                (tail(a & 0xf) << 12 | tail(b) << 6 | tail(c), 3)
            }
            _ => return Err(NbtError::NotUtf8),
        };
        units.push(unit);
        bytes = &bytes[width..];
    }
}

#[cfg(test)]
mod tests {
    use super::super::Fields;
    use super::*;

    /// The errors of a compound's payload as a tree, as a skipped value, and under a cursor.
    fn errors(payload: &[u8]) -> [Option<NbtError>; 3] {
        let unnamed = [&[COMPOUND], payload].concat();
        let file = [&[COMPOUND, 0, 0], payload].concat();
        let visited = Fields::of_file_with(&file, |_, value| {
            value.each_item(|item| item.each_field(|_, _| {}));
            None
        });
        [Nbt::read(&mut &unnamed[..]).err(), Fields::of_file(&file).err(), visited.err()]
    }

    #[test]
    fn every_way_of_reading_has_the_same_limit_on_depth() {
        let nested = |levels: usize| {
            let lists = [LIST, 0, 0, 0, 1].repeat(levels - 2);
            [&[LIST, 0, 1, b'a'], &lists[..], &[END, 0, 0, 0, 0, END]].concat()
        };
        assert_eq!(errors(&nested(MAX_DEPTH)), [None; 3]);
        assert_eq!(errors(&nested(MAX_DEPTH + 1)), [Some(NbtError::TooDeep); 3]);
    }

    #[test]
    fn a_false_count_or_type_is_an_error_at_once() {
        let cases: [(&[u8], _); 5] = [
            (&[LIST, 0, 0, COMPOUND, 255, 255, 255, 255, END], NbtError::MissingBytes),
            (&[LIST, 0, 0, END, 255, 255, 255, 255, END], NbtError::UnknownType(END)),
            (&[LONG_ARRAY, 0, 0, 255, 255, 255, 255, END], NbtError::MissingBytes),
            (&[13, 0, 0, END], NbtError::UnknownType(13)),
            (&[BYTE, 0, 0, 1], NbtError::MissingBytes),
        ];
        for (payload, error) in cases {
            assert_eq!(errors(payload), [Some(error); 3], "{payload:?}");
        }
    }

    #[test]
    fn a_tree_refuses_a_name_or_a_string_that_is_not_text() {
        for payload in [[BYTE, 0, 1, 0xff, 1, END, END], [STRING, 0, 0, 0, 1, 0xff, END]] {
            assert_eq!(errors(&payload), [Some(NbtError::NotUtf8), None, None]);
        }
    }
}
