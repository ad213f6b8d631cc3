//! NBT, the game's binary format: read in place or as a tree, and written from a tree or straight
//! into a packet. The root tag has a name in a file, and none on the network.

mod read;
mod tag;
mod value;

pub use read::{Cursor, NbtError};
pub use tag::{Fields, Tag, root};
pub use value::{Compound, Nbt};

pub(crate) const END: u8 = 0;
pub(crate) const BYTE: u8 = 1;
const SHORT: u8 = 2;
pub(crate) const INT: u8 = 3;
const LONG: u8 = 4;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;
const BYTE_ARRAY: u8 = 7;
pub(crate) const STRING: u8 = 8;
pub(crate) const LIST: u8 = 9;
pub(crate) const COMPOUND: u8 = 10;
pub(crate) const INT_ARRAY: u8 = 11;
const LONG_ARRAY: u8 = 12;

const MAX_STRING_BYTES: usize = u16::MAX as usize;

/// Starts a compound's field. Its payload must follow.
pub(crate) fn field(out: &mut Vec<u8>, tag: u8, name: &str) {
    out.push(tag);
    string(out, name);
}

/// Writes a string field, and returns the end of `value` that did not fit.
pub(crate) fn string_field<'a>(out: &mut Vec<u8>, name: &str, value: &'a str) -> &'a str {
    field(out, STRING, name);
    string(out, value)
}

pub(crate) fn int_field(out: &mut Vec<u8>, name: &str, value: i32) {
    field(out, INT, name);
    out.extend(value.to_be_bytes());
}

/// Writes as much of `value` as a string can hold, in Java's modified UTF-8, and returns the rest.
pub(crate) fn string<'a>(out: &mut Vec<u8>, value: &'a str) -> &'a str {
    let start = out.len() + 2;
    out.extend([0, 0]);
    let mut rest = "";
    for (index, character) in value.char_indices() {
        let before = out.len();
        for &mut unit in character.encode_utf16(&mut [0; 2]) {
            let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
            match unit {
                1..0x80 => out.push(unit as u8),
                0 | 0x80..0x800 => out.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
                _ => out.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        if out.len() - start > MAX_STRING_BYTES {
            out.truncate(before);
            rest = &value[index..];
            break;
        }
    }
    let length = (out.len() - start) as u16;
    out[start - 2..start].copy_from_slice(&length.to_be_bytes());
    rest
}

/// Whether `value` is sure to fit in one string. No character grows to more than twice its size.
pub(crate) fn surely_fits(value: &str) -> bool {
    value.len() <= MAX_STRING_BYTES / 2
}
