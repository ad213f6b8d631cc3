//! NBT that is looked at in place. Most of an imported chunk is never used, so building its tree
//! would take longer than all the rest of the import.

use uuid::Uuid;

use super::read::{decode_leaf, read_file, take_field_header, take_tag, take_tree};
use super::{
    BYTE, COMPOUND, Compound, Cursor, DOUBLE, END, INT, INT_ARRAY, LIST, LONG, LONG_ARRAY, Nbt,
    NbtError, STRING,
};

/// The bytes of a value whose structure has been checked, or the absence of a value. Asking a tag
/// for what it is not gives nothing, so lookups can be chained.
#[derive(Clone, Copy, Default)]
pub struct Tag<'a> {
    pub(super) kind: u8,
    pub(super) payload: &'a [u8],
}

/// A compound whose fields have been found, for several lookups.
#[derive(Default)]
pub struct Fields<'a>(Vec<(&'a [u8], Tag<'a>)>);

/// Returns the compound in a file, which is absent if [`Fields::of_file`] refuses the file.
pub fn root(file: &[u8]) -> Tag<'_> {
    read_file(file, |root| root.tag()).unwrap_or_default()
}

impl<'a> Fields<'a> {
    /// Checks all of a file, which is one named compound.
    pub fn of_file(file: &'a [u8]) -> Result<Self, NbtError> {
        Self::of_file_with(file, |_, value| Some(value.tag()))
    }

    /// Checks all of a file, and keeps the fields that `keep` gives back. Whatever else `keep` has
    /// read is valid only if the result is `Ok`.
    pub fn of_file_with(
        file: &'a [u8],
        mut keep: impl FnMut(&[u8], Cursor<'_, 'a>) -> Option<Tag<'a>>,
    ) -> Result<Self, NbtError> {
        let mut fields = Vec::new();
        read_file(file, |root| {
            root.each_field(|name, value| {
                if let Some(tag) = keep(name, value) {
                    fields.push((name, tag));
                }
            });
        })?;
        Ok(Self(fields))
    }

    /// Returns the field of this name, which may be absent.
    pub fn get(&self, name: &str) -> Tag<'a> {
        let found = self.0.iter().find(|(key, _)| *key == name.as_bytes());
        found.map_or_else(Tag::default, |&(_, tag)| tag)
    }

    /// Returns the first of these fields that exists, for a field that has been renamed.
    pub fn any(&self, names: &[&str]) -> Tag<'a> {
        names.iter().map(|name| self.get(name)).find(|tag| tag.exists()).unwrap_or_default()
    }

    /// Lists the fields in order. A name that is not UTF-8 is given as `?`.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Tag<'a>)> {
        self.0.iter().map(|&(name, tag)| (str::from_utf8(name).unwrap_or("?"), tag))
    }
}

impl<'a> Tag<'a> {
    /// Whether there is a value.
    pub fn exists(self) -> bool {
        self.kind != END
    }

    /// Returns this tag if it exists, and else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// Returns the encoded value. Equal bytes of one type are equal values.
    pub fn bytes(self) -> &'a [u8] {
        self.payload
    }

    /// Finds the fields, of which only a compound has any.
    pub fn fields(self) -> Fields<'a> {
        Fields(self.entries().collect())
    }

    /// Returns a compound's field of this name, which may be absent.
    pub fn get(self, name: &str) -> Self {
        self.entries()
            .find(|(key, _)| *key == name.as_bytes())
            .map_or_else(Self::default, |it| it.1)
    }

    /// The elements of a list, or of an array of ints or longs.
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        let (kind, mut rest) = match (self.kind, self.payload) {
            (LIST, [kind, _, _, _, _, rest @ ..]) => (*kind, rest),
            (INT_ARRAY, [_, _, _, _, rest @ ..]) => (INT, rest),
            (LONG_ARRAY, [_, _, _, _, rest @ ..]) => (LONG, rest),
            _ => (END, &[][..]),
        };
        std::iter::from_fn(move || take_tag(&mut rest, kind, 0).ok()).map(Self::unwrapped)
    }

    /// Unwraps an element of a mixed list, which is held in a compound under the empty name.
    #[inline]
    pub fn unwrapped(self) -> Self {
        let is_wrapped = self.kind == COMPOUND && self.payload.get(1..3) == Some(&[0, 0]);
        if is_wrapped { self.get("") } else { self }
    }

    /// Whether it is more than nothing, an empty string, or lists and compounds of that.
    pub fn has_content(self) -> bool {
        match self.kind {
            END => false,
            STRING => self.payload.len() > 2,
            COMPOUND => self.entries().any(|(_, tag)| tag.has_content()),
            LIST | INT_ARRAY | LONG_ARRAY => self.items().any(Self::has_content),
            _ => true,
        }
    }

    /// Returns a string that is plain UTF-8, as names are. What people type can be in Java's
    /// modified UTF-8, which only [`tree`](Self::tree) decodes.
    pub fn str(self) -> Option<&'a str> {
        str::from_utf8(self.payload.get(2..).filter(|_| self.kind == STRING)?).ok()
    }

    /// A name without `minecraft:`.
    pub fn id(self) -> Option<&'a str> {
        let name = self.str()?;
        Some(name.strip_prefix("minecraft:").unwrap_or(name))
    }

    /// Any number, as the game reads it: a fraction is cut off.
    pub fn int(self) -> Option<i64> {
        match self.number()? {
            Nbt::Float(value) => Some(value as i64),
            Nbt::Double(value) => Some(value as i64),
            whole => whole.as_i64(),
        }
    }

    /// Any number, within the range of an int.
    pub fn i32(self) -> Option<i32> {
        Some(self.int()?.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    /// Any finite number.
    pub fn float(self) -> Option<f64> {
        self.number()?.as_f64().filter(|value| value.is_finite())
    }

    /// Whether the value is a number other than zero.
    pub fn is_true(self) -> bool {
        self.int().is_some_and(|value| value != 0)
    }

    /// A list or an array of just `N` such values.
    pub fn array<T, const N: usize>(self, read: fn(Self) -> Option<T>) -> Option<[T; N]> {
        self.items().take(N + 1).map(read).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Returns the UUID in an array of four ints.
    pub fn uuid(self) -> Option<Uuid> {
        let bytes = self.payload.get(4..).filter(|_| self.kind == INT_ARRAY)?;
        Uuid::from_slice(bytes).ok()
    }

    /// An array of longs, each big-endian.
    pub fn words(self) -> &'a [[u8; 8]] {
        if self.kind == LONG_ARRAY { self.payload[4..].as_chunks().0 } else { &[] }
    }

    /// Builds the tree, or an empty compound if the value is absent or holds a malformed string.
    pub fn tree(self) -> Nbt {
        let mut payload = self.payload;
        take_tree(&mut payload, self.kind).unwrap_or(Nbt::Compound(Compound::new()))
    }

    fn number(self) -> Option<Nbt> {
        match self.kind {
            BYTE..=DOUBLE => decode_leaf(self).ok(),
            _ => None,
        }
    }

    fn entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let mut rest = if self.kind == COMPOUND { self.payload } else { &[] };
        std::iter::from_fn(move || {
            let (kind, name) = take_field_header(&mut rest).ok()??;
            Some((name, take_tag(&mut rest, kind, 0).ok()?))
        })
    }
}
