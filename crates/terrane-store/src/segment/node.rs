//! The nodes of a segment's index. Integers are little-endian.
//!
//! ```text
//! leaf    0u8, offset of the first value u64, then { key, version u16, length u32, crc u32 }*
//! branch  1u8, then { first key, last key, offset u64, length u32, crc u32 }*
//! key     length u16, bytes
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) const MAX_KEY_BYTES: usize = u16::MAX as usize;
/// The version that marks a deleted record.
pub(super) const TOMBSTONE: u16 = 0;

const LEAF: u8 = 0;
const BRANCH: u8 = 1;
const TARGET_BYTES: usize = 4096;

/// A checksummed part of a file. Frozen: format 1.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub offset: u64,
    pub len: u32,
    pub checksum: u32,
}

/// A node and the keys below it. Frozen: format 1.
#[derive(Serialize, Deserialize)]
pub(super) struct Subtree {
    pub first: Vec<u8>,
    pub last: Vec<u8>,
    pub span: Span,
}

pub(super) struct Node {
    bytes: Vec<u8>,
    pub is_leaf: bool,
    pub slots: Vec<Slot>,
}

/// A record of a leaf, whose first and last key are the same, or a child of a branch.
pub(super) struct Slot {
    first: Range<usize>,
    last: Range<usize>,
    pub version: u16,
    pub span: Span,
}

impl Node {
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let mut input = Input { bytes: &bytes, at: 0 };
        let is_leaf = input.take()? == [LEAF];
        let mut next_value = if is_leaf { u64::from_le_bytes(input.take()?) } else { 0 };
        let mut slots = Vec::new();
        while input.at < bytes.len() {
            let first = input.key()?;
            let (last, version, offset) = match is_leaf {
                true => (first.clone(), u16::from_le_bytes(input.take()?), next_value),
                false => (input.key()?, 0, u64::from_le_bytes(input.take()?)),
            };
            let len = u32::from_le_bytes(input.take()?);
            let checksum = u32::from_le_bytes(input.take()?);
            next_value = offset.checked_add(len.into())?;
            slots.push(Slot { first, last, version, span: Span { offset, len, checksum } });
        }
        Some(Self { bytes, is_leaf, slots })
    }

    /// The position of the first slot that reaches `key` or beyond.
    pub fn seek(&self, key: &[u8]) -> usize {
        self.slots.partition_point(|slot| &self.bytes[slot.last.clone()] < key)
    }

    pub fn first_key(&self, slot: &Slot) -> &[u8] {
        &self.bytes[slot.first.clone()]
    }

    pub fn last_key(&self, slot: &Slot) -> &[u8] {
        &self.bytes[slot.last.clone()]
    }
}

struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Input<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let taken = *self.bytes.get(self.at..)?.first_chunk()?;
        self.at += N;
        Some(taken)
    }

    /// A number follows every key, and taking that proves the range to be in bounds.
    fn key(&mut self) -> Option<Range<usize>> {
        let len = usize::from(u16::from_le_bytes(self.take()?));
        self.at += len;
        Some(self.at - len..self.at)
    }
}

#[derive(Default)]
pub(super) struct NodeBuilder {
    pub bytes: Vec<u8>,
    pub slots: usize,
    pub first: Vec<u8>,
    pub last: Vec<u8>,
}

impl NodeBuilder {
    /// The values of one leaf must be adjacent in the file.
    pub fn push_record(&mut self, key: &[u8], version: u16, value: Span) {
        if self.slots == 0 {
            self.bytes.push(LEAF);
            self.bytes.extend(value.offset.to_le_bytes());
        }
        self.push_key(key);
        self.bytes.extend(version.to_le_bytes());
        self.end_slot(key, key, value);
    }

    pub fn push_child(&mut self, child: &Subtree) {
        if self.slots == 0 {
            self.bytes.push(BRANCH);
        }
        self.push_key(&child.first);
        self.push_key(&child.last);
        self.bytes.extend(child.span.offset.to_le_bytes());
        self.end_slot(&child.first, &child.last, child.span);
    }

    /// A full node has two slots at least, so each level is smaller than the one below.
    pub fn is_full(&self) -> bool {
        self.bytes.len() >= TARGET_BYTES && self.slots >= 2
    }

    fn push_key(&mut self, key: &[u8]) {
        let len = u16::try_from(key.len()).expect("a commit refuses longer keys");
        self.bytes.extend(len.to_le_bytes());
        self.bytes.extend_from_slice(key);
    }

    fn end_slot(&mut self, first: &[u8], last: &[u8], span: Span) {
        self.bytes.extend(span.len.to_le_bytes());
        self.bytes.extend(span.checksum.to_le_bytes());
        if self.slots == 0 {
            first.clone_into(&mut self.first);
        }
        last.clone_into(&mut self.last);
        self.slots += 1;
    }
}
