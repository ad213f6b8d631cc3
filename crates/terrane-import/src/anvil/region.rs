//! One `.mca` file: 32×32 chunks, each in whole sectors, behind a table of their places.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use terrane_data::ChunkPos;

use super::compression::Inflater;
use crate::source::{Files, MAX_FILE_BYTES, join};
use crate::{Error, Result};

pub(super) const SIDE: i32 = 32;
const SECTOR_BYTES: usize = 4096;
/// The places, and then a time for each chunk.
const HEADER_SECTORS: usize = 2;
/// Added to a chunk's compression if its data is in a `.mcc` file of its own.
const EXTERNAL: u8 = 128;

pub(super) struct RegionFile {
    /// Within the source.
    pub(super) path: String,
    full_path: PathBuf,
    file: Mutex<File>,
    /// For each chunk, three bytes of its first sector and one of how many it has. The file may end early.
    places: Vec<u8>,
}

/// What a worker keeps from chunk to chunk.
#[derive(Default)]
pub(super) struct Buffers {
    packed: Vec<u8>,
    inflater: Inflater,
}

impl RegionFile {
    pub(super) fn open(files: &Files, path: String, scratch: &Path) -> Result<Self> {
        let (file, full_path) =
            (Mutex::new(files.open_file(&path, scratch)?), files.path_of(&path));
        let (mut this, mut places) =
            (Self { path, full_path, file, places: Vec::new() }, Vec::new());
        this.read_at(0, SECTOR_BYTES, &mut places)?;
        this.places = places;
        Ok(this)
    }

    /// Whether the file ends within its table. The game leaves empty ones, which are not.
    pub(super) fn is_cut_short(&self) -> bool {
        (1..SECTOR_BYTES).contains(&self.places.len())
    }

    /// A chunk's NBT, unchecked. The inner error says why it is damaged.
    pub(super) fn read<'b>(
        &self,
        files: &Files,
        chunk: ChunkPos,
        Buffers { packed, inflater }: &'b mut Buffers,
    ) -> Result<Option<Result<&'b [u8], String>>> {
        let damaged = |why: &str| Ok(Some(Err(why.into())));
        let slot = (chunk.z.rem_euclid(SIDE) * SIDE + chunk.x.rem_euclid(SIDE)) as usize;
        let place = self.places.as_chunks().0.get(slot).map_or(0, |&it| u32::from_be_bytes(it));
        let (first, sectors) = (place as usize >> 8, place as usize & 255);
        if place == 0 {
            return Ok(None);
        } else if first < HEADER_SECTORS || sectors == 0 {
            return damaged("its place in the file's table is wrong");
        }
        let offset = first as u64 * SECTOR_BYTES as u64;
        self.read_at(offset, sectors * SECTOR_BYTES, packed)?;
        let [a, b, c, d, compression, ..] = packed[..] else {
            return damaged("the file ends before it");
        };
        let end = 4 + u32::from_be_bytes([a, b, c, d]) as usize;
        if compression >= EXTERNAL {
            let path = join(
                self.path.rsplit_once('/').map_or("", |it| it.0),
                &format!("c.{}.{}.mcc", chunk.x, chunk.z),
            );
            let Some(bytes) = files.read(&path)? else {
                return damaged(&format!("{path} is missing"));
            };
            return Ok(Some(inflater.inflate(compression - EXTERNAL, &bytes)));
        }
        // Spigot lets a chunk run on past the 255 sectors that the table can state.
        if sectors == 255 && (packed.len() + 1..MAX_FILE_BYTES).contains(&end) {
            self.read_at(offset, end, packed)?;
        }
        match packed.get(5..end) {
            Some(bytes) => Ok(Some(inflater.inflate(compression, bytes))),
            None => damaged("its length is wrong, or the file ends within it"),
        }
    }

    /// Reads fewer bytes at the end of the file.
    fn read_at(&self, offset: u64, bytes: usize, into: &mut Vec<u8>) -> Result<()> {
        let mut file = self.file.lock();
        let mut read = || -> io::Result<()> {
            into.resize(bytes, 0);
            file.seek(SeekFrom::Start(offset))?;
            let mut filled = 0;
            while filled < bytes {
                match file.read(&mut into[filled..]) {
                    Ok(0) => break,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    read => filled += read?,
                }
            }
            into.truncate(filled);
            Ok(())
        };
        read().map_err(Error::io("read", &self.full_path))
    }
}
