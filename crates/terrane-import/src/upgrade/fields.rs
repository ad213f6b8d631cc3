//! Reads and edits NBT that may have any shape.

use terrane_data::{Compound, Nbt, Uuid};

/// The elements of a list. Anything else has none.
pub(crate) fn list(value: Option<&Nbt>) -> &[Nbt] {
    if let Some(Nbt::List(values)) = value { values } else { &[] }
}

/// A number as a boolean.
pub(crate) fn flag(value: Option<&Nbt>) -> Option<bool> {
    Some(value?.as_f64()? != 0.0)
}

/// The start of a name from a save, for the report.
pub(crate) fn excerpt(name: &str) -> &str {
    &name[..name.floor_char_boundary(80)]
}

/// Any number as an int, as the game read old tags.
pub(super) fn int(value: &Nbt) -> Option<i32> {
    value.as_f64().map(|number| number as i32)
}

/// Four ints, or the string that stood for them before 1.16.
pub(super) fn uuid(value: &Nbt) -> Option<Uuid> {
    let join = |bits: u128, &word: &i32| bits << 32 | u128::from(word as u32);
    match value {
        Nbt::IntArray(words) if words.len() == 4 => {
            Some(Uuid::from_u128(words.iter().fold(0, join)))
        }
        _ => value.as_str()?.parse().ok(),
    }
}

pub(super) fn compound<const N: usize>(fields: [(&str, Nbt); N]) -> Nbt {
    present(fields.map(|(key, value)| (key, Some(value))))
}

/// A compound of the fields that have a value.
pub(super) fn present<const N: usize>(fields: [(&str, Option<Nbt>); N]) -> Nbt {
    Nbt::Compound(fields.into_iter().filter_map(|(key, it)| Some((key.into(), it?))).collect())
}

/// A compound of some of another's fields, under new names.
pub(super) fn renamed<const N: usize>(from: &Nbt, keys: [(&str, &str); N]) -> Nbt {
    present(keys.map(|(old, new)| (new, from.get(old).cloned())))
}

pub(super) fn fields_mut(value: &mut Nbt) -> Option<&mut Compound> {
    if let Nbt::Compound(fields) = value { Some(fields) } else { None }
}

pub(super) fn field_mut<'a>(value: &'a mut Nbt, key: &str) -> Option<&'a mut Nbt> {
    fields_mut(value)?.get_mut(key)
}

/// The elements of a list, or the one value that stands for a list.
pub(super) fn each_mut(value: Option<&mut Nbt>) -> &mut [Nbt] {
    match value {
        Some(Nbt::List(values)) => values,
        Some(value) => std::slice::from_mut(value),
        None => &mut [],
    }
}

pub(super) fn remove(value: &mut Nbt, key: &str) -> Option<Nbt> {
    fields_mut(value)?.remove(key)
}

/// Sets a field, if this is a compound.
pub(super) fn insert(value: &mut Nbt, key: &str, field: Nbt) {
    if let Some(fields) = fields_mut(value) {
        fields.insert(key.into(), field);
    }
}

/// Removes a field if `read` makes sense of it.
pub(super) fn take<T>(
    from: &mut Compound,
    key: &str,
    read: impl FnOnce(&Nbt) -> Option<T>,
) -> Option<T> {
    let value = read(from.get(key)?)?;
    from.remove(key);
    Some(value)
}

/// The word that a number stands for, among words with spaces between them.
pub(super) fn word(words: &str, index: i32) -> Option<Nbt> {
    words.split(' ').nth(index.try_into().ok()?).map(Nbt::from)
}
