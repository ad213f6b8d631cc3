//! Finds records in one segment, and walks several segments as one.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use super::node::{Node, Span, TOMBSTONE};
use super::{Reader, Section, SegmentWriter};
use crate::error::describe;
use crate::{Error, Record, Result, Stored};

/// A record or a tombstone in a segment.
pub(crate) struct Entry<'a> {
    tree: Tree<'a>,
    leaf: Arc<Node>,
    at: usize,
}

impl<'a> Entry<'a> {
    pub fn find(reader: &'a Reader<'a>, hash: u64, key: &[u8]) -> Result<Option<Self>> {
        let Some(tree) = Tree::of(reader, hash) else { return Ok(None) };
        let root = &tree.section.root;
        if key < &root.first[..] || key > &root.last[..] {
            return Ok(None);
        }
        let mut span = root.span;
        loop {
            let node = tree.node(span, key)?;
            let at = node.seek(key);
            match node.slots.get(at).filter(|slot| node.first_key(slot) <= key) {
                None => return Ok(None),
                Some(_) if node.is_leaf => return Ok(Some(Self { tree, leaf: node, at })),
                Some(child) => span = child.span,
            }
        }
    }

    pub fn key(&self) -> &[u8] {
        self.leaf.first_key(&self.leaf.slots[self.at])
    }

    pub fn version(&self) -> u16 {
        self.leaf.slots[self.at].version
    }

    /// Includes the entry's share of the index.
    pub fn stored_bytes(&self) -> u64 {
        self.tombstone_bytes() + u64::from(self.leaf.slots[self.at].span.len)
    }

    /// What a tombstone for this key takes, which is its share of the index.
    pub fn tombstone_bytes(&self) -> u64 {
        const SLOT_BYTES: u64 = 12;
        SLOT_BYTES + self.key().len() as u64
    }

    pub fn is_tombstone(&self) -> bool {
        self.version() == TOMBSTONE
    }

    pub fn value(&self) -> Result<Cow<'a, [u8]>> {
        self.tree.reader.read_checked(self.leaf.slots[self.at].span)?.ok_or_else(|| self.corrupt())
    }

    pub fn decode<R: Record>(&self) -> Result<R> {
        let stored = Stored { version: self.version(), bytes: &self.value()? };
        stored.decode().map_err(|error| Error::Decode {
            path: self.tree.reader.segment.path.clone(),
            record: describe(R::NAME, self.key()),
            problem: error.0,
        })
    }

    /// Copies the entry. A corrupt value keeps its bytes and still fails its checksum, but now
    /// in a way that [`is_known_corrupt`](Self::is_known_corrupt) tells from new damage.
    pub fn copy_to(&self, writer: &mut SegmentWriter) -> Result<()> {
        let value = self.unchecked_value()?;
        let found = crc32fast::hash(&value);
        let is_whole = found == self.leaf.slots[self.at].span.checksum;
        writer.put(self.key(), self.version(), &value, if is_whole { found } else { !found })
    }

    /// Whether the value was corrupt already when it was copied into this segment.
    pub fn is_known_corrupt(&self) -> Result<bool> {
        Ok(!crc32fast::hash(&self.unchecked_value()?) == self.leaf.slots[self.at].span.checksum)
    }

    pub fn unchecked_value(&self) -> Result<Cow<'a, [u8]>> {
        let Span { offset, len, .. } = self.leaf.slots[self.at].span;
        self.tree.reader.read(offset, len)?.ok_or_else(|| self.corrupt())
    }

    fn corrupt(&self) -> Error {
        let record = describe(&self.tree.section.name, self.key());
        self.tree.reader.segment.damaged(format!("{record} fails its checksum"))
    }
}

/// A run of neighbouring keys.
#[derive(Clone, Copy)]
pub(crate) enum Keys<'a> {
    Prefixed(&'a [u8]),
    /// From the first, up to but without the second.
    Between(&'a [u8], Option<&'a [u8]>),
}

impl<'a> Keys<'a> {
    /// Unlike an empty prefix, this costs no comparison for each key.
    pub const ALL: Self = Self::Between(&[], None);

    fn start(self) -> &'a [u8] {
        let (Self::Prefixed(start) | Self::Between(start, _)) = self;
        start
    }

    fn end_before(self, key: &[u8]) -> bool {
        match self {
            Self::Prefixed(prefix) => key > prefix && !key.starts_with(prefix),
            Self::Between(_, end) => end.is_some_and(|end| key >= end),
        }
    }
}

/// Ascending keys that cut the largest section of a type into pieces of about `piece_bytes`.
pub(crate) fn cuts(readers: &[Reader<'_>], hash: u64, piece_bytes: u64) -> Result<Vec<Vec<u8>>> {
    let trees = readers.iter().filter_map(|reader| Tree::of(reader, hash));
    let largest = trees.max_by_key(|tree| tree.section.bytes);
    let Some(tree) = largest.filter(|tree| tree.section.bytes >= 2 * piece_bytes) else {
        return Ok(Vec::new());
    };
    let (root, pieces) = (&tree.section.root, (tree.section.bytes / piece_bytes) as usize);
    // The highest level of the index that has a slot for each piece gives the cuts.
    let mut level = vec![tree.node(root.span, &root.first)?];
    loop {
        let slots = level.iter().flat_map(|node| node.slots.iter().map(move |slot| (node, slot)));
        let count = slots.clone().count();
        if count >= pieces || count == 0 || level.iter().any(|node| node.is_leaf) {
            let chosen = slots.step_by((count / pieces).max(1)).skip(1);
            let cuts = Vec::from_iter(chosen.map(|(node, slot)| node.first_key(slot).to_vec()));
            return if cuts.is_sorted() { Ok(cuts) } else { Err(tree.corrupt(&root.first)) };
        }
        let children = slots.map(|(node, slot)| tree.node(slot.span, node.first_key(slot)));
        level = children.collect::<Result<_>>()?;
    }
}

/// Keys of one type for which a segment's index cannot be read.
pub(crate) struct Hole {
    first: Vec<u8>,
    last: Vec<u8>,
    pub problem: Error,
}

impl Hole {
    pub fn covers(&self, key: &[u8]) -> bool {
        (&self.first[..]..=&self.last[..]).contains(&key)
    }
}

type Holes<'a> = Option<&'a RefCell<Vec<Hole>>>;

/// Yields the newest entry of each of some keys, in key order.
pub(crate) struct Merge<'a> {
    /// Each unfinished cursor with its next entry, the newest segment first.
    heads: Vec<(Entry<'a>, Cursor<'a>)>,
}

impl<'a> Merge<'a> {
    /// `readers` are oldest first.
    pub fn new(readers: &'a [Reader<'a>], hash: u64, keys: Keys<'a>) -> Result<Self> {
        Self::start(readers, hash, keys, None)
    }

    /// Passes over corrupt parts of an index. Each is in `holes` before any of its keys is yielded.
    pub fn around_holes(
        readers: &'a [Reader<'a>],
        hash: u64,
        holes: &'a RefCell<Vec<Hole>>,
    ) -> Result<Self> {
        Self::start(readers, hash, Keys::ALL, Some(holes))
    }

    fn start(
        readers: &'a [Reader<'a>],
        hash: u64,
        keys: Keys<'a>,
        holes: Holes<'a>,
    ) -> Result<Self> {
        let mut heads = Vec::new();
        for tree in readers.iter().rev().filter_map(|reader| Tree::of(reader, hash)) {
            let mut cursor = Cursor::new(tree, keys, holes)?;
            heads.extend(cursor.next()?.map(|entry| (entry, cursor)));
        }
        Ok(Self { heads })
    }

    pub fn next(&mut self) -> Result<Option<Entry<'a>>> {
        // Of equal keys `min_by_key` takes the first, which is the newest.
        let first = (0..self.heads.len()).min_by_key(|&at| self.heads[at].0.key());
        let Some(first) = first else { return Ok(None) };
        for older in (first + 1..self.heads.len()).rev() {
            if self.heads[older].0.key() == self.heads[first].0.key() {
                self.advance(older)?;
            }
        }
        self.advance(first).map(Some)
    }

    fn advance(&mut self, at: usize) -> Result<Entry<'a>> {
        let (head, cursor) = &mut self.heads[at];
        Ok(match cursor.next()? {
            Some(next) if next.key() <= head.key() => return Err(next.tree.corrupt(next.key())),
            Some(next) => std::mem::replace(head, next),
            None => self.heads.remove(at).0,
        })
    }
}

#[derive(Clone, Copy)]
struct Tree<'a> {
    reader: &'a Reader<'a>,
    section: &'a Section,
}

impl<'a> Tree<'a> {
    fn of(reader: &'a Reader<'a>, hash: u64) -> Option<Self> {
        Some(Self { reader, section: reader.segment.section(hash)? })
    }

    fn node(self, span: Span, sought: &[u8]) -> Result<Arc<Node>> {
        self.reader.node(span)?.ok_or_else(|| self.corrupt(sought))
    }

    fn corrupt(self, key: &[u8]) -> Error {
        let record = describe(&self.section.name, key);
        self.reader.segment.damaged(format!("the index is corrupt at {record}"))
    }
}

struct Cursor<'a> {
    tree: Tree<'a>,
    keys: Keys<'a>,
    holes: Holes<'a>,
    /// The nodes from the root down, each with its next slot.
    path: Vec<(Arc<Node>, usize)>,
}

impl<'a> Cursor<'a> {
    fn new(tree: Tree<'a>, keys: Keys<'a>, holes: Holes<'a>) -> Result<Self> {
        let mut cursor = Self { tree, keys, holes, path: Vec::new() };
        let root = &tree.section.root;
        if &root.last[..] >= keys.start() && !keys.end_before(&root.first) {
            cursor.enter(root.span, &root.first, &root.last)?;
        }
        Ok(cursor)
    }

    fn next(&mut self) -> Result<Option<Entry<'a>>> {
        while let Some((node, next)) = self.path.last_mut() {
            let at = std::mem::replace(next, *next + 1);
            match node.slots.get(at).filter(|slot| !self.keys.end_before(node.first_key(slot))) {
                None => drop(self.path.pop()),
                Some(_) if node.is_leaf => {
                    return Ok(Some(Entry { tree: self.tree, leaf: node.clone(), at }));
                }
                Some(_) => {
                    let parent = node.clone();
                    let slot = &parent.slots[at];
                    self.enter(slot.span, parent.first_key(slot), parent.last_key(slot))?;
                }
            }
        }
        Ok(None)
    }

    fn enter(&mut self, span: Span, first: &[u8], last: &[u8]) -> Result<()> {
        match (self.tree.node(span, self.keys.start().max(first)), self.holes) {
            (Ok(node), _) => {
                let at = node.seek(self.keys.start());
                self.path.push((node, at));
            }
            (Err(problem @ Error::Damaged { .. }), Some(holes)) => {
                holes.borrow_mut().push(Hole {
                    first: first.to_vec(),
                    last: last.to_vec(),
                    problem,
                });
            }
            (Err(error), _) => return Err(error),
        }
        Ok(())
    }
}
