//! An immutable file of records: a sorted section for each type, each indexed by its own tree.
//!
//! Every pointer carries the checksum of what it points to, from the manifest down to a value.
//! Only the directory of sections and a fixed number of nodes stay in memory.

mod cursor;
mod node;
mod writer;

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use terrane_sync::shim::Mutex;

pub(crate) use self::cursor::{Entry, Hole, Keys, Merge, cuts};
pub(crate) use self::node::MAX_KEY_BYTES;
use self::node::{Node, Span, Subtree};
pub(crate) use self::writer::SegmentWriter;
use crate::manifest::{FORMAT, FileKind, SegmentId};
use crate::{Disk, Error, FileState, Map, Result, StoredFile, codec};

const CACHED_NODES: usize = 32;
/// The directory's length and checksum.
const FOOTER_BYTES: u32 = 8;

pub(crate) struct Segment {
    pub id: SegmentId,
    pub path: PathBuf,
    pub sections: Vec<Section>,
    /// The file as it was when it was opened.
    pub state: FileState,
    /// How much this segment's deletions would free, once compaction has measured that.
    pub deleted_bytes: OnceLock<u64>,
    file: Box<dyn StoredFile>,
    /// A copy of the whole file, in case that is overwritten.
    spare: OnceLock<Vec<u8>>,
    /// The most recently used is last. The lookups of one cell hit the same few nodes.
    cache: Mutex<Vec<(Span, Arc<Node>)>>,
}

/// The records of one type. Frozen: format 1.
#[derive(Serialize, Deserialize)]
pub(crate) struct Section {
    pub hash: u64,
    pub name: String,
    /// With tombstones.
    pub records: u64,
    /// With the index.
    pub bytes: u64,
    root: Subtree,
}

impl Segment {
    /// Opens the file and checks its length, header and directory.
    pub fn open(disk: &dyn Disk, id: SegmentId) -> Result<Self> {
        let name = FileKind::Segment.name(id.number);
        let path = disk.path().join(&name);
        let file = disk.open(&name).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::damaged(&path, "it is missing"),
            _ => Error::io("open", &path, cause),
        })?;
        let state = file.state().map_err(|cause| Error::io("open", &path, cause))?;
        let (spare, cache) = (OnceLock::new(), Mutex::new(vec![]));
        let deleted_bytes = OnceLock::new();
        let mut segment =
            Self { id, path, sections: vec![], state, deleted_bytes, file, spare, cache };
        let directory = segment.mapped()?.directory();
        segment.sections = directory.ok_or_else(|| segment.damaged("its directory is corrupt"))?;
        Ok(segment)
    }

    /// Whether nobody has written to the open file, which may have lost its name.
    pub fn is_untouched(&self) -> bool {
        self.file.state().is_ok_and(|now| now == self.state)
    }

    pub fn is_removed(&self) -> bool {
        self.file.is_removed()
    }

    pub fn spare(&self) -> Option<&[u8]> {
        self.spare.get().map(Vec::as_slice)
    }

    /// Reads the file into memory, and says whether that worked.
    pub fn keep_spare(&self) -> bool {
        match self.read_raw(0, self.id.bytes as usize) {
            Ok(bytes) if self.is_untouched() => self.spare.set(bytes).is_ok(),
            _ => false,
        }
    }

    pub fn read_raw(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.file.read_at(&mut bytes, offset)?;
        Ok(bytes)
    }

    /// Maps the whole file, unchecked.
    pub fn contents(&self) -> Result<Map> {
        let map = self.file.map().map_err(|cause| Error::io("map", &self.path, cause))?;
        let (found, expected) = ((*map).as_ref().len() as u64, self.id.bytes);
        if found != expected {
            return Err(self.damaged(format!("it has {found} bytes instead of {expected}")));
        }
        Ok(map)
    }

    /// Reads with `pread`, for which a file cut short or a bad sector is an error and no signal.
    pub fn live(&self) -> Reader<'_> {
        Reader { segment: self, map: None }
    }

    pub fn mapped(&self) -> Result<Reader<'_>> {
        Ok(Reader { segment: self, map: Some(self.contents()?) })
    }

    /// Checks every node and value, passing over values that were corrupt before they came here.
    pub fn check_as_written(&self, reader: Reader<'_>) -> Result<()> {
        let reader = [reader];
        for section in &self.sections {
            let mut records = Merge::new(&reader, section.hash, Keys::ALL)?;
            while let Some(entry) = records.next()? {
                if let Err(error) = entry.value()
                    && !entry.is_known_corrupt()?
                {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    pub fn section(&self, hash: u64) -> Option<&Section> {
        self.sections.iter().find(|section| section.hash == hash)
    }

    fn damaged(&self, problem: impl Into<String>) -> Error {
        Error::damaged(&self.path, problem)
    }
}

/// A segment and the way to read it.
pub(crate) struct Reader<'a> {
    segment: &'a Segment,
    map: Option<Map>,
}

impl Reader<'_> {
    /// Reads without checking. `None` means that the file ends too soon.
    fn read(&self, offset: u64, len: u32) -> Result<Option<Cow<'_, [u8]>>> {
        let Segment { id, file, path, .. } = self.segment;
        if offset.checked_add(len.into()).is_none_or(|end| end > id.bytes) {
            return Ok(None);
        }
        if let Some(map) = &self.map {
            return Ok(Some(Cow::Borrowed(&(**map).as_ref()[offset as usize..][..len as usize])));
        }
        let mut bytes = vec![0; len as usize];
        match file.read_at(&mut bytes, offset) {
            Ok(()) => Ok(Some(Cow::Owned(bytes))),
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Ok(None),
            Err(cause) => Err(Error::io("read", path, cause)),
        }
    }

    /// `None` means that the bytes are missing or corrupt.
    fn read_checked(&self, span: Span) -> Result<Option<Cow<'_, [u8]>>> {
        let bytes = self.read(span.offset, span.len)?;
        let is_whole = |bytes: &Cow<'_, [u8]>| crc32fast::hash(bytes) == span.checksum;
        // The spare answers for a file that was overwritten, until the next commit mends that.
        let spare = || self.segment.spare()?.get(span.offset as usize..)?.get(..span.len as usize);
        Ok(bytes.filter(is_whole).or_else(|| spare().map(Cow::Borrowed).filter(is_whole)))
    }

    fn directory(&self) -> Option<Vec<Section>> {
        let SegmentId { bytes, checksum, .. } = self.segment.id;
        let file = (**self.map.as_ref()?).as_ref();
        let (rest, stated_checksum) = file.strip_prefix(&header()[..])?.split_last_chunk()?;
        if u32::from_le_bytes(*stated_checksum) != checksum {
            return None;
        }
        let len = u32::from_le_bytes(*rest.last_chunk()?);
        let offset = bytes.checked_sub(u64::from(len) + u64::from(FOOTER_BYTES))?;
        let directory = self.read_checked(Span { offset, len, checksum }).ok()??;
        let sections: Vec<Section> = codec::decode(&directory).ok()?;
        sections.iter().all(|it| it.records <= bytes && it.bytes <= bytes).then_some(sections)
    }

    /// `None` means that the node is corrupt.
    fn node(&self, span: Span) -> Result<Option<Arc<Node>>> {
        let read = || {
            let bytes = self.read_checked(span)?;
            let node = bytes.and_then(|bytes| Node::parse(bytes.into_owned()));
            // Children are written before their parent, so no path through an index is a loop.
            let points_back = |it: &Node| it.slots.iter().all(|it| it.span.offset < span.offset);
            Ok(node.filter(|node| node.is_leaf || points_back(node)).map(Arc::new))
        };
        if self.map.is_some() {
            return read();
        }
        {
            let mut cache = self.segment.cache.lock();
            if let Some(at) = cache.iter().rposition(|(cached, _)| *cached == span) {
                let node = cache[at].1.clone();
                cache[at..].rotate_left(1);
                return Ok(Some(node));
            }
        }
        let Some(node) = read()? else { return Ok(None) };
        let mut cache = self.segment.cache.lock();
        if cache.len() == CACHED_NODES {
            cache.remove(0);
        }
        cache.push((span, node.clone()));
        Ok(Some(node))
    }
}

fn header() -> Vec<u8> {
    [b"TERRANES".as_slice(), &FORMAT.to_le_bytes()].concat()
}
