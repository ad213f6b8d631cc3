//! NBT read in place. Most of a chunk is never looked at, and a palette entry is best known by its
//! bytes, so building a tree or going through serde would take longer than all the rest.

use terrane_data::{Nbt, NbtError, Uuid};

/// As in the game.
const MAX_DEPTH: usize = 512;

const END: u8 = 0;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const INT_ARRAY: u8 = 11;
const LONG_ARRAY: u8 = 12;

/// A value that is known to be whole, or the absence of one. Asking it for what it is not gives
/// nothing, so lookups can be chained.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tag<'a> {
    kind: u8,
    payload: &'a [u8],
}

/// A compound whose fields have been found, for several lookups.
#[derive(Default)]
pub(crate) struct Fields<'a>(Vec<(&'a [u8], Tag<'a>)>);

/// A value whose end is not known yet. [`Tag`]'s lookups pass over a value again for each level
/// above it; this reads it as it is passed. Dropping it skips it.
pub(crate) struct Passing<'s, 'a> {
    /// `None` once it has been read.
    kind: Option<u8>,
    reader: &'s mut Reader<'a>,
}

/// What is left of a file. After its first error, that is nothing.
struct Reader<'a> {
    rest: &'a [u8],
    error: Option<NbtError>,
}

/// The compound in a file. If [`Fields::of_file`] refuses the file, it is absent.
pub(crate) fn root(file: &[u8]) -> Tag<'_> {
    take_field(&mut { file }, 0).ok().flatten().map_or_else(Tag::default, |(_, root)| root)
}

impl<'a> Fields<'a> {
    /// Checks all of a file, which is one named compound.
    pub(crate) fn of_file(file: &'a [u8]) -> Result<Self, NbtError> {
        Self::of_file_passing(file, |_, value| Some(value.tag()))
    }

    /// The same, with the fields that `keep` gives back. What it has read counts only if this is `Ok`.
    pub(crate) fn of_file_passing(
        file: &'a [u8],
        mut keep: impl FnMut(&[u8], Passing<'_, 'a>) -> Option<Tag<'a>>,
    ) -> Result<Self, NbtError> {
        let (mut reader, mut fields) = (Reader { rest: file, error: None }, Vec::new());
        match take(&mut reader.rest, 1)?[0] {
            COMPOUND => take_name(&mut reader.rest)?,
            other => return Err(NbtError::UnknownType(other)),
        };
        let root = Passing { kind: Some(COMPOUND), reader: &mut reader };
        root.each_field(|name, value| fields.extend(keep(name, value).map(|tag| (name, tag))));
        reader.error.map_or(Ok(Self(fields)), Err)
    }

    pub(crate) fn get(&self, name: &str) -> Tag<'a> {
        let found = self.0.iter().find(|(key, _)| *key == name.as_bytes());
        found.map_or_else(Tag::default, |&(_, tag)| tag)
    }

    /// The first of these that it has, for a field that has been renamed.
    pub(crate) fn any(&self, names: &[&str]) -> Tag<'a> {
        names.iter().map(|name| self.get(name)).find(|tag| tag.exists()).unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'a str, Tag<'a>)> {
        self.0.iter().map(|&(name, tag)| (str::from_utf8(name).unwrap_or("?"), tag))
    }
}

impl<'a> Tag<'a> {
    pub(crate) fn exists(self) -> bool {
        self.kind != END
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// Equal bytes of one type are equal values.
    pub(crate) fn bytes(self) -> &'a [u8] {
        self.payload
    }

    pub(crate) fn fields(self) -> Fields<'a> {
        Fields(self.entries().collect())
    }

    pub(crate) fn get(self, name: &str) -> Self {
        self.entries()
            .find(|(key, _)| *key == name.as_bytes())
            .map_or_else(Self::default, |it| it.1)
    }

    /// The elements of a list, or of an array of ints or longs.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        let (kind, mut rest) = match (self.kind, self.payload) {
            (LIST, [kind, _, _, _, _, rest @ ..]) => (*kind, rest),
            (INT_ARRAY, [_, _, _, _, rest @ ..]) => (3, rest),
            (LONG_ARRAY, [_, _, _, _, rest @ ..]) => (4, rest),
            _ => (END, &[][..]),
        };
        std::iter::from_fn(move || take_tag(&mut rest, kind, 0).ok()).map(Self::unwrapped)
    }

    /// An element of a mixed list is wrapped in a compound, under the empty name.
    pub(crate) fn unwrapped(self) -> Self {
        let is_wrapped = self.kind == COMPOUND && self.payload.get(1..3) == Some(&[0, 0]);
        if is_wrapped { self.get("") } else { self }
    }

    /// Whether it is more than nothing, an empty string, or lists and compounds of that.
    pub(crate) fn has_content(self) -> bool {
        match self.kind {
            END => false,
            STRING => self.payload.len() > 2,
            COMPOUND => self.entries().any(|(_, tag)| tag.has_content()),
            LIST | INT_ARRAY | LONG_ARRAY => self.items().any(Self::has_content),
            _ => true,
        }
    }

    /// For names. What people type can be in Java's own UTF-8, which takes [`tree`](Self::tree).
    pub(crate) fn str(self) -> Option<&'a str> {
        str::from_utf8(self.payload.get(2..).filter(|_| self.kind == STRING)?).ok()
    }

    /// A name without `minecraft:`.
    pub(crate) fn id(self) -> Option<&'a str> {
        self.str().map(without_namespace)
    }

    /// Any number, as the game reads it: a fraction is cut off.
    pub(crate) fn int(self) -> Option<i64> {
        match self.number()? {
            Nbt::Float(value) => Some(value as i64),
            Nbt::Double(value) => Some(value as i64),
            whole => whole.as_i64(),
        }
    }

    /// Any number, within the range of an int.
    pub(crate) fn i32(self) -> Option<i32> {
        Some(self.int()?.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    /// Any finite number.
    pub(crate) fn float(self) -> Option<f64> {
        self.number()?.as_f64().filter(|value| value.is_finite())
    }

    pub(crate) fn is_true(self) -> bool {
        self.int().is_some_and(|value| value != 0)
    }

    /// A list or an array of just `N` such values.
    pub(crate) fn array<T, const N: usize>(self, read: fn(Self) -> Option<T>) -> Option<[T; N]> {
        self.items().take(N + 1).map(read).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub(crate) fn uuid(self) -> Option<Uuid> {
        let bytes = self.payload.get(4..).filter(|_| self.kind == INT_ARRAY)?;
        Uuid::from_slice(bytes).ok()
    }

    /// An array of longs, each big-endian.
    pub(crate) fn words(self) -> &'a [[u8; 8]] {
        if self.kind == LONG_ARRAY { self.payload[4..].as_chunks().0 } else { &[] }
    }

    /// An empty compound if it is absent, or holds a string that is no text.
    pub(crate) fn tree(self) -> Nbt {
        Nbt::read_payload(self.kind, self.payload).unwrap_or(Nbt::Compound(Default::default()))
    }

    fn number(self) -> Option<Nbt> {
        (1..=6).contains(&self.kind).then(|| self.tree())
    }

    fn entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let mut rest = if self.kind == COMPOUND { self.payload } else { &[] };
        std::iter::from_fn(move || take_field(&mut rest, 0).ok()?)
    }
}

impl<'a> Passing<'_, 'a> {
    /// It is absent if the file is malformed here.
    pub(crate) fn tag(mut self) -> Tag<'a> {
        self.take()
    }

    /// Nothing, unless it is a compound.
    pub(crate) fn each_field(mut self, mut visit: impl FnMut(&'a [u8], Passing<'_, 'a>)) {
        if self.kind.take_if(|kind| *kind == COMPOUND).is_some() {
            while let Some(&[kind @ 1..=u8::MAX]) = self.reader.read(|rest| take(rest, 1))
                && let Some(name) = self.reader.read(take_name)
            {
                visit(name, Passing { kind: Some(kind), reader: self.reader });
            }
        }
    }

    /// Nothing, unless it is a list.
    pub(crate) fn each_item(mut self, mut visit: impl FnMut(Passing<'_, 'a>)) {
        if self.kind.take_if(|kind| *kind == LIST).is_some()
            && let Some((kind, mut left)) =
                self.reader.read(|rest| Ok((take(rest, 1)?[0], take_count(rest)?)))
        {
            while left > 0 && self.reader.error.is_none() {
                visit(Passing { kind: Some(kind), reader: self.reader });
                left -= 1;
            }
        }
    }

    fn take(&mut self) -> Tag<'a> {
        let kind = self.kind.take();
        kind.and_then(|kind| self.reader.read(|rest| take_tag(rest, kind, 1))).unwrap_or_default()
    }
}

impl Drop for Passing<'_, '_> {
    fn drop(&mut self) {
        self.take();
    }
}

impl<'a> Reader<'a> {
    #[inline]
    fn read<T>(&mut self, read: impl FnOnce(&mut &'a [u8]) -> Result<T, NbtError>) -> Option<T> {
        let result = read(&mut self.rest);
        if result.is_err() {
            self.rest = &[];
        }
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

pub(crate) fn without_namespace(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

#[inline]
fn take<'a>(from: &mut &'a [u8], bytes: usize) -> Result<&'a [u8], NbtError> {
    from.split_off(..bytes).ok_or(NbtError::MissingBytes)
}

#[inline]
fn take_name<'a>(from: &mut &'a [u8]) -> Result<&'a [u8], NbtError> {
    let length = take(from, 2)?;
    take(from, u16::from_be_bytes([length[0], length[1]]).into())
}

#[inline]
fn take_count(from: &mut &[u8]) -> Result<usize, NbtError> {
    Ok(take(from, 4)?.iter().fold(0, |count, &byte| count << 8 | usize::from(byte)))
}

/// `None` at the end of the compound.
#[inline]
fn take_field<'a>(
    from: &mut &'a [u8],
    depth: usize,
) -> Result<Option<(&'a [u8], Tag<'a>)>, NbtError> {
    match take(from, 1)?[0] {
        END => Ok(None),
        kind => Ok(Some((take_name(from)?, take_tag(from, kind, depth)?))),
    }
}

#[inline]
fn take_tag<'a>(from: &mut &'a [u8], kind: u8, depth: usize) -> Result<Tag<'a>, NbtError> {
    let start = *from;
    match kind {
        1..=6 => _ = take(from, [1, 2, 4, 8, 4, 8][usize::from(kind) - 1])?,
        STRING => _ = take_name(from)?,
        _ => skip_collection(from, kind, depth)?,
    }
    Ok(Tag { kind, payload: &start[..start.len() - from.len()] })
}

fn skip_collection(from: &mut &[u8], kind: u8, depth: usize) -> Result<(), NbtError> {
    let mut array = |width: usize| {
        let count = take_count(from)?;
        take(from, count.saturating_mul(width)).map(drop)
    };
    match kind {
        7 => array(1),
        INT_ARRAY => array(4),
        LONG_ARRAY => array(8),
        LIST | COMPOUND if depth == MAX_DEPTH => Err(NbtError::TooDeep),
        LIST => {
            let kind = take(from, 1)?[0];
            (0..take_count(from)?).try_for_each(|_| take_tag(from, kind, depth + 1).map(drop))
        }
        COMPOUND => {
            while take_field(from, depth + 1)?.is_some() {}
            Ok(())
        }
        _ => Err(NbtError::UnknownType(kind)),
    }
}
