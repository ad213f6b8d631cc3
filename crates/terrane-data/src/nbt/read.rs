//! Reads NBT from bytes that cannot be trusted.

use super::END;
use super::value::{Compound, Nbt, is_wrapper};

/// How deeply lists and compounds may nest, as in the game.
const MAX_DEPTH: usize = 512;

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

impl Nbt {
    /// Takes an unnamed root tag off the front of `from`. Half a surrogate pair becomes U+FFFD.
    pub fn read(from: &mut &[u8]) -> Result<Self> {
        let [tag] = take(from)?;
        payload(from, tag, 0)
    }

    /// Reads a value of the type `tag`, which `bytes` do not repeat.
    pub fn read_payload(tag: u8, mut bytes: &[u8]) -> Result<Self> {
        payload(&mut bytes, tag, 0)
    }
}

fn take<const N: usize>(from: &mut &[u8]) -> Result<[u8; N]> {
    let (bytes, rest) = from.split_first_chunk().ok_or(NbtError::MissingBytes)?;
    *from = rest;
    Ok(*bytes)
}

fn payload(from: &mut &[u8], tag: u8, depth: usize) -> Result<Nbt> {
    Ok(match tag {
        9 | 10 if depth == MAX_DEPTH => return Err(NbtError::TooDeep),
        1 => Nbt::Byte(i8::from_be_bytes(take(from)?)),
        2 => Nbt::Short(i16::from_be_bytes(take(from)?)),
        3 => Nbt::Int(i32::from_be_bytes(take(from)?)),
        4 => Nbt::Long(i64::from_be_bytes(take(from)?)),
        5 => Nbt::Float(f32::from_be_bytes(take(from)?)),
        6 => Nbt::Double(f64::from_be_bytes(take(from)?)),
        7 => Nbt::ByteArray(array(from, i8::from_be_bytes)?),
        8 => Nbt::String(string(from)?),
        9 => Nbt::List(list(from, depth + 1)?),
        10 => Nbt::Compound(compound(from, depth + 1)?),
        11 => Nbt::IntArray(array(from, i32::from_be_bytes)?),
        12 => Nbt::LongArray(array(from, i64::from_be_bytes)?),
        _ => return Err(NbtError::UnknownType(tag)),
    })
}

// Every element takes at least a byte, so a false length runs out of input before it costs memory.
fn array<T, const N: usize>(from: &mut &[u8], value: fn([u8; N]) -> T) -> Result<Vec<T>> {
    (0..u32::from_be_bytes(take(from)?)).map(|_| take(from).map(value)).collect()
}

fn list(from: &mut &[u8], depth: usize) -> Result<Vec<Nbt>> {
    let [tag] = take(from)?;
    let mut values = Vec::new();
    for _ in 0..u32::from_be_bytes(take(from)?) {
        match payload(from, tag, depth)? {
            Nbt::Compound(fields) if is_wrapper(&fields) => values.extend(fields.into_values()),
            value => values.push(value),
        }
    }
    Ok(values)
}

fn compound(from: &mut &[u8], depth: usize) -> Result<Compound> {
    let mut fields = Compound::new();
    loop {
        match take(from)? {
            [END] => return Ok(fields),
            [tag] => fields.insert(string(from)?, payload(from, tag, depth)?),
        };
    }
}

fn string(from: &mut &[u8]) -> Result<String> {
    let length = usize::from(u16::from_be_bytes(take(from)?));
    let mut bytes = from.split_off(..length).ok_or(NbtError::MissingBytes)?;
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
