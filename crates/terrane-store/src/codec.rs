//! The only module that knows bincode: little-endian, with variable-length integers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bincode::config::{self, Config};
use bincode::enc::write::Writer;
use bincode::error::EncodeError;
use bincode::serde::decode_from_slice;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that a segment's index can describe.
pub(crate) const MAX_VALUE_BYTES: usize = u32::MAX as usize;
/// Up to each of these sizes, a value is decoded under a tighter limit on memory.
const SMALL_VALUE_BYTES: usize = 1 << 20;
const LARGE_VALUE_BYTES: usize = 128 << 20;

/// A buffer that doubles, by at most 64 MiB a step.
#[derive(Default)]
pub(crate) struct Buffer(pub Vec<u8>);

impl Buffer {
    const MAX_STEP_BYTES: usize = 64 << 20;

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) {
        if self.0.capacity() - self.0.len() < bytes.len() {
            self.grow(bytes.len());
        }
        self.0.extend_from_slice(bytes);
    }

    #[cold]
    fn grow(&mut self, additional: usize) {
        let mut capacity = self.0.capacity().max(256);
        while capacity < self.0.len() + additional {
            capacity += capacity.min(Self::MAX_STEP_BYTES);
        }
        self.0.reserve_exact(capacity - self.0.len());
    }

    /// Appends the encoding of `value`. A failure or a panic leaves the contents as they were.
    #[inline]
    pub fn encode<T: Serialize>(&mut self, value: &T) -> Result<(), String> {
        let start = self.0.len();
        let result = contain(|| {
            let encoded = bincode::serde::encode_into_writer(value, &mut *self, config::standard());
            encoded.map_err(|error| match error {
                EncodeError::OtherString(from_serializer) => one_line(&from_serializer),
                other => other.to_string(),
            })?;
            match self.0.len() - start {
                ..=MAX_VALUE_BYTES => Ok(()),
                len => Err(format!("it takes {len} bytes, and the limit is {MAX_VALUE_BYTES}")),
            }
        });
        result.inspect_err(|_| self.0.truncate(start))
    }
}

impl Writer for Buffer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.append(bytes);
        Ok(())
    }
}

pub(crate) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>, String> {
    let mut buffer = Buffer::default();
    buffer.encode(value)?;
    Ok(buffer.0)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let decoded = match bytes.len() {
        ..=SMALL_VALUE_BYTES => decode_from_slice(bytes, config::<{ 16 * SMALL_VALUE_BYTES }>()),
        length if length <= LARGE_VALUE_BYTES => {
            decode_from_slice(bytes, config::<{ 16 * LARGE_VALUE_BYTES }>())
        }
        _ => decode_from_slice(bytes, config::<{ 16 * MAX_VALUE_BYTES }>()),
    };
    let (value, used) = decoded.map_err(|error| error.to_string())?;
    match bytes.len() - used {
        0 => Ok(value),
        left => Err(format!("{left} bytes are left over; did the type change within a version?")),
    }
}

/// Runs a record type's own code, turning a panic into an error.
#[inline]
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(format!("it panicked: {}", one_line(text.unwrap_or("no message"))))
    })
}

/// The limit stops a misread length from exhausting memory. It counts decoded bytes, of which one
/// stored byte can make sixteen.
fn config<const LIMIT: usize>() -> impl Config {
    config::standard().with_limit::<LIMIT>()
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_doubles_by_at_most_64_mib_a_step() {
        for (before_mib, after_mib) in [(1, 2), (32, 64), (64, 128), (128, 192)] {
            let mut buffer = Buffer(Vec::with_capacity(before_mib << 20));
            buffer.grow((before_mib << 20) + 1);
            assert_eq!(buffer.0.capacity(), after_mib << 20);
        }
    }
}
