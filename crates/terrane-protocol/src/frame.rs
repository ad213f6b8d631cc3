//! Cuts a byte stream into packets, and joins packets into one.
//!
//! A frame is a length and a packet. With compression on, the packet's inflated length comes
//! between the two; it is 0 for a packet that is too small to be compressed.

use std::borrow::Cow;

use bytes::{Buf, Bytes, BytesMut};

use crate::writer::patch_length;
use crate::{Packet, Reader, compression};

/// The longest frame there can be: its length has at most three bytes.
pub const MAX_FRAME_BYTES: usize = (1 << 21) - 1;

/// How a connection frames its packets. The default is no compression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Framing {
    /// Packets of at least this many bytes are compressed.
    pub compression_threshold: Option<usize>,
}

/// Takes packets off the front of a buffer. It has no state, so its fields may change at any time.
#[derive(Clone, Copy, Debug)]
pub struct FrameDecoder {
    /// How the sender frames.
    pub framing: Framing,
    /// A longer frame is refused as soon as its length arrives.
    pub max_frame_bytes: usize,
    /// A compressed packet that would be longer is refused before it is inflated.
    pub max_packet_bytes: usize,
}

/// A whole frame whose packet has not been inflated.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// How many bytes of the stream it takes.
    pub wire_bytes: usize,
    data: &'a [u8],
    inflated_bytes: Option<usize>,
}

/// Why a stream cannot be read any further.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum FrameError {
    #[error("a frame's length is longer than 3 bytes")]
    LengthTooLong,
    #[error("a frame holds no packet")]
    NoPacket,
    #[error("a frame of {length} bytes is over the limit of {max}")]
    FrameTooLong { length: usize, max: usize },
    #[error("a compressed packet of {length} bytes is over the limit of {max}")]
    PacketTooLong { length: usize, max: usize },
    #[error("a packet of {length} bytes is compressed, below the threshold of {threshold}")]
    BelowThreshold { length: usize, threshold: usize },
    #[error("a compressed packet does not have the {0} bytes that it claims")]
    WrongLength(usize),
    #[error("a compressed packet is not one whole zlib stream")]
    Corrupt,
}

impl Framing {
    /// How every connection starts.
    pub const UNCOMPRESSED: Self = Self { compression_threshold: None };

    /// The framing for a threshold as packets and settings give it: a negative one means none.
    pub fn with_threshold(threshold: i32) -> Self {
        Self { compression_threshold: threshold.try_into().ok() }
    }

    /// Appends `packet` as one frame. A small packet is written once, in place.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>, packet: &impl Packet) {
        let start = out.len();
        if let Some(threshold) = self.compression_threshold {
            out.extend_from_slice(&[0, 0]);
            packet.encode(out);
            if out.len() - start - 2 >= threshold {
                compression::deflate_tail(out, start + 1);
            }
        } else {
            out.push(0);
            packet.encode(out);
        }
        patch_length(out, start);
    }
}

impl FrameDecoder {
    /// Removes the first frame from `buffer` and returns its packet (id and fields), or returns
    /// `None` if more bytes must come first.
    pub fn decode(&self, buffer: &mut BytesMut) -> Result<Option<Bytes>, FrameError> {
        let Some(frame) = self.peek(buffer)? else { return Ok(None) };
        let wire_bytes = frame.wire_bytes;
        Ok(Some(match frame.packet()? {
            Cow::Borrowed(packet) => {
                let length = packet.len();
                buffer.advance(wire_bytes - length);
                buffer.split_to(length).freeze()
            }
            Cow::Owned(packet) => {
                buffer.advance(wire_bytes);
                packet.into()
            }
        }))
    }

    /// Finds the first frame of `bytes`, if it is whole, and copies nothing.
    #[inline]
    pub fn peek<'a>(&self, bytes: &'a [u8]) -> Result<Option<Frame<'a>>, FrameError> {
        let Some(last) = bytes.iter().take(3).position(|&byte| byte < 0x80) else {
            return if bytes.len() < 3 { Ok(None) } else { Err(FrameError::LengthTooLong) };
        };
        let length = bytes[..=last].iter().rfold(0, |sum, &b| sum << 7 | usize::from(b & 0x7f));
        if length > self.max_frame_bytes {
            return Err(FrameError::FrameTooLong { length, max: self.max_frame_bytes });
        }
        let wire_bytes = last + 1 + length;
        let Some(body) = bytes.get(last + 1..wire_bytes) else { return Ok(None) };

        let mut body = Reader::new(body);
        let mut inflated_bytes = None;
        if let Some(threshold) = self.framing.compression_threshold {
            let max = self.max_packet_bytes;
            match body.var_int().map_err(|_| FrameError::NoPacket)? as u32 as usize {
                0 => {}
                length if length > max => return Err(FrameError::PacketTooLong { length, max }),
                length if length < threshold => {
                    return Err(FrameError::BelowThreshold { length, threshold });
                }
                length => inflated_bytes = Some(length),
            }
        }
        match body.rest() {
            [] => Err(FrameError::NoPacket),
            data => Ok(Some(Frame { wire_bytes, data, inflated_bytes })),
        }
    }
}

impl<'a> Frame<'a> {
    /// The packet's id. It inflates a few bytes at most.
    #[inline]
    pub fn id(&self) -> Result<i32, FrameError> {
        Reader::new(self.head(&mut [0; 5])?).var_int().map_err(|_| FrameError::NoPacket)
    }

    /// The start of the packet. It inflates no more than fits in `buffer`.
    #[inline]
    pub fn head<'b>(&'b self, buffer: &'b mut [u8]) -> Result<&'b [u8], FrameError> {
        match self.inflated_bytes {
            Some(_) => compression::inflate_head(self.data, buffer),
            None => Ok(self.data),
        }
    }

    /// The packet's id and fields.
    pub fn packet(&self) -> Result<Cow<'a, [u8]>, FrameError> {
        match self.inflated_bytes {
            Some(length) => compression::inflate(self.data, length).map(Cow::Owned),
            None => Ok(Cow::Borrowed(self.data)),
        }
    }
}
