//! Reads the protocol's field types from bytes that cannot be trusted.

use terrane_data::{BlockPos, Rotation, Uuid, Vec3};

/// Why a packet was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum DecodeError {
    #[error("the packet ends in the middle of a field")]
    MissingBytes,
    #[error("the packet has {0} bytes after its last field")]
    SurplusBytes(usize),
    #[error("there is no packet {id:#04x} in the {state} state")]
    UnknownPacket { state: &'static str, id: i32 },
    #[error("a variable-length integer is longer than 5 bytes")]
    VarIntTooLong,
    #[error("the {field} is longer than {max} characters")]
    StringTooLong { field: &'static str, max: usize },
    #[error("the {0} is not UTF-8")]
    NotUtf8(&'static str),
    #[error("the {0} holds a control character or a section sign")]
    IllegalCharacter(&'static str),
    #[error("{value} is not a valid {field}")]
    OutOfRange { field: &'static str, value: i32 },
    #[error("the {0} is not a finite number")]
    NotFinite(&'static str),
}

pub(crate) type Result<T> = std::result::Result<T, DecodeError>;

/// The unread part of a packet. A `field` argument names the value in errors.
#[derive(Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Takes all that is left.
    #[inline]
    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    /// Takes this many bytes.
    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(DecodeError::MissingBytes)
    }

    /// Reads a byte.
    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    /// Reads a byte that must be 0 or 1.
    pub fn bool(&mut self) -> Result<bool> {
        let byte = self.u8()?;
        pick("boolean", byte.into(), &[false, true])
    }

    /// Reads eight bytes as a number.
    pub fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_be_bytes)
    }

    /// Reads a number of one to five bytes.
    #[inline]
    pub fn var_int(&mut self) -> Result<i32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.u8()?;
            value |= i32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(DecodeError::VarIntTooLong)
    }

    /// Reads a string of at most `max` UTF-16 units, which is how the game counts characters.
    pub fn string(&mut self, field: &'static str, max: usize) -> Result<&'a str> {
        let too_long = DecodeError::StringTooLong { field, max };
        let length = self.count("string length", usize::MAX)?;
        if length > max.saturating_mul(3) {
            return Err(too_long);
        }
        let text = str::from_utf8(self.bytes(length)?).map_err(|_| DecodeError::NotUtf8(field))?;
        if length > max && text.encode_utf16().count() > max { Err(too_long) } else { Ok(text) }
    }

    /// Reads sixteen bytes as a UUID.
    pub fn uuid(&mut self) -> Result<Uuid> {
        self.array().map(Uuid::from_bytes)
    }

    /// Reads three finite doubles.
    pub fn position(&mut self) -> Result<Vec3> {
        let mut double = || self.array().map(f64::from_be_bytes);
        let position = Vec3::new(double()?, double()?, double()?);
        if position.is_finite() { Ok(position) } else { Err(DecodeError::NotFinite("position")) }
    }

    #[inline]
    /// The next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(DecodeError::MissingBytes)?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub(crate) fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_be_bytes)
    }

    /// A finite number. `field` names it in the error.
    pub fn f32(&mut self, field: &'static str) -> Result<f32> {
        let value = f32::from_be_bytes(self.array()?);
        if value.is_finite() { Ok(value) } else { Err(DecodeError::NotFinite(field)) }
    }

    /// Reads a number from 0 to `max`.
    pub(crate) fn count(&mut self, field: &'static str, max: usize) -> Result<usize> {
        let value = self.var_int()?;
        let count = usize::try_from(value).ok().filter(|&count| count <= max);
        count.ok_or(DecodeError::OutOfRange { field, value })
    }

    /// Reads an index into `choices`.
    pub(crate) fn choice<T: Copy>(&mut self, field: &'static str, choices: &[T]) -> Result<T> {
        pick(field, self.var_int()?, choices)
    }

    pub(crate) fn rotation(&mut self) -> Result<Rotation> {
        Ok(Rotation::new(self.f32("yaw")?, self.f32("pitch")?))
    }

    /// A block's position, packed into eight bytes.
    pub fn block_pos(&mut self) -> Result<BlockPos> {
        let bits = self.i64()?;
        Ok(BlockPos::new((bits >> 38) as i32, (bits << 52 >> 52) as i32, (bits << 26 >> 38) as i32))
    }

    /// Gives `packet` if every byte has been read.
    pub(crate) fn finish<T>(self, packet: T) -> Result<T> {
        if self.0.is_empty() { Ok(packet) } else { Err(DecodeError::SurplusBytes(self.0.len())) }
    }
}

pub(crate) fn pick<T: Copy>(field: &'static str, value: i32, choices: &[T]) -> Result<T> {
    choices.get(value as usize).copied().ok_or(DecodeError::OutOfRange { field, value })
}
