//! The saved bytes of a stack's components, as memory holds them.

use std::borrow::Cow;
use std::io::{self, Read};

use sha2::{Digest as _, Sha256};

/// Below this, compressing gains little and costs a tick time whenever a tool wears.
const COMPRESS_FROM_BYTES: usize = 1 << 10;
/// Far above the largest stack, so that a damaged frame cannot exhaust memory.
const MAX_INFLATED_BYTES: u64 = 64 << 20;
const ZSTD_LEVEL: i32 = 1;

/// Stands for some bytes of NBT. Nobody can make two that have the same one.
pub(super) type Digest = [u8; 32];

/// An unnamed root compound of NBT.
pub(super) enum Stored {
    Plain(Box<[u8]>),
    /// One zstd frame, and the digest of what it holds.
    Compressed(Box<[u8]>, Box<Digest>),
}

/// The digest of bytes that are long enough to be compressed and shared.
pub(super) fn digest_if_large(nbt: &[u8]) -> Option<Digest> {
    (nbt.len() >= COMPRESS_FROM_BYTES).then(|| Sha256::digest(nbt).into())
}

pub(super) fn inflate(frame: &[u8]) -> io::Result<Vec<u8>> {
    let mut nbt = Vec::new();
    zstd::Decoder::with_buffer(frame)?.take(MAX_INFLATED_BYTES).read_to_end(&mut nbt)?;
    Ok(nbt)
}

impl Stored {
    /// `digest` is what [`digest_if_large`] gave for these bytes.
    pub fn new(nbt: &[u8], digest: Option<Digest>) -> Self {
        let Some(digest) = digest else { return Self::Plain(nbt.into()) };
        let frame = zstd::bulk::compress(nbt, ZSTD_LEVEL).expect("any bytes can be compressed");
        Self::Compressed(frame.into(), Box::new(digest))
    }

    pub fn nbt(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(nbt) => Cow::Borrowed(nbt),
            Self::Compressed(frame, _) => inflate(frame).expect("we made this frame").into(),
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Plain(nbt) => Sha256::digest(nbt).into(),
            Self::Compressed(_, digest) => **digest,
        }
    }
}

/// It takes no longer for large components than for small ones.
impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plain(ours), Self::Plain(theirs)) => ours == theirs,
            (Self::Compressed(_, ours), Self::Compressed(_, theirs)) => ours == theirs,
            _ => false,
        }
    }
}
