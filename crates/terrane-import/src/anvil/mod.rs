//! The overworld's region files.
//!
//! The save wants chunks sorted by x and then z. So the files are taken a *column* at a time, those
//! with one x, and cut into *strips* of 32 chunks with one x. Workers convert a batch of strips while
//! the caller's thread writes the batch before. Memory holds a few batches, whatever the world's size.

mod block_entities;
mod chunk;
mod compression;
mod entities;
mod palettes;
mod region;

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use parking_lot::Mutex;
use rayon::prelude::*;
use terrane_data::nbt::Fields;
use terrane_data::{ChunkPos, NbtError};
use terrane_records::{ChunkV2, NewSave, SaveEntry};
use terrane_store::Encoded;
use terrane_world::WORLD_RADIUS;

pub(crate) use self::block_entities::{MAX_SIGN_BYTES, container, sign};
pub(crate) use self::entities::{EntityIds, add_entity, count_held_items, pose, tags};
use self::palettes::Palettes;
use self::region::{Buffers, RegionFile, SIDE};
use crate::footing::Probes;
use crate::source::{Entry, Source, join};
use crate::tally::Topic;
use crate::{Error, Options, Report, Result};

const STRIPS_PER_THREAD: usize = 8;
const FOLDERS: [&str; 2] = ["region", "entities"];

/// The files of one region, in the order of [`FOLDERS`].
#[derive(Default)]
struct Region {
    paths: [Option<String>; 2],
    bytes: u64,
}

/// By x and then z, in the order of the save's keys.
type Columns = BTreeMap<u32, BTreeMap<u32, Region>>;

struct Strip<'a> {
    first: ChunkPos,
    files: &'a [Option<RegionFile>; 2],
    bytes: u64,
}

/// What became of a strip.
#[derive(Default)]
struct Harvest {
    chunks: Vec<Encoded<ChunkV2>>,
    entries: Vec<SaveEntry>,
    report: Report,
    bytes: u64,
}

#[derive(Default)]
struct Worker {
    buffers: Buffers,
    palettes: Palettes,
}

/// What all workers share.
struct Job<'a> {
    source: &'a Source,
    probes: &'a Probes,
    scratch: &'a Path,
    is_dry: bool,
    idle: Mutex<Vec<Worker>>,
}

pub(crate) fn import(
    source: &Source,
    probes: &Probes,
    save: Option<&NewSave>,
    ids: &mut EntityIds,
    options: &Options<'_>,
    report: &mut Report,
) -> Result<()> {
    let columns = list(source, report)?;
    let total = columns.values().flat_map(BTreeMap::values).map(|region| region.bytes).sum();
    let temporary = std::env::temp_dir();
    let scratch = options.staging.map_or(&*temporary, |staging| staging.path());
    let job = Job { source, probes, scratch, is_dry: save.is_none(), idle: Mutex::default() };
    options.reach("Chunks", 0, total)?;
    thread::scope(|scope| {
        let (batches, converted) = flume::bounded(1);
        // It stops when the receiver has gone.
        scope.spawn(move || {
            let send = |batch| batches.send(Ok(batch)).map_err(|_| Error::Interrupted);
            let sent =
                columns.into_iter().try_for_each(|(x, column)| job.convert(x as i32, column, send));
            sent.map_err(|error| batches.send(Err(error)).is_ok())
        });
        let mut done = 0;
        let mut take = |batch: Result<Vec<Harvest>>| {
            let mut chunks = Vec::new();
            for mut harvest in batch? {
                ids.drop_copies(&mut harvest.entries, &mut harvest.report.tally);
                save.map_or(Ok(()), |save| save.add(harvest.entries))?;
                chunks.extend(harvest.chunks);
                report.absorb(harvest.report);
                done += harvest.bytes;
            }
            options.reach("Chunks", done.max(1), total).map(|()| chunks)
        };
        let mut chunks = converted.into_iter().flat_map(|batch| {
            let (chunks, error) =
                take(batch).map_or_else(|why| (vec![], Some(why)), |it| (it, None));
            chunks.into_iter().map(Ok).chain(error.map(Err))
        });
        match save {
            Some(save) => save.write_chunks(chunks),
            None => chunks.try_for_each(|chunk| chunk.map(drop)),
        }
    })
}

fn list(source: &Source, report: &mut Report) -> Result<Columns> {
    let mut columns = Columns::new();
    for (kind, folder) in FOLDERS.into_iter().enumerate() {
        let folder = join(&source.overworld, folder);
        for Entry { name, bytes } in source.files.list(&folder)? {
            if name.ends_with(".linear") {
                let problem =
                    "is in the Linear format, which is not the game's; convert it to .mca first";
                return Err(Error::unusable(source.files.path_of(&folder), problem));
            }
            let Some(([x, z], bytes)) = position(&name).zip(bytes) else {
                let is_stray = !name.ends_with(".mcc");
                report.tally.add(
                    Topic::Files,
                    &format!("others in {}", FOLDERS[kind]),
                    is_stray.into(),
                );
                continue;
            };
            let region = columns.entry(x as u32).or_default().entry(z as u32).or_default();
            region.paths[kind] = (bytes > 0).then(|| join(&folder, &name));
            region.bytes += bytes;
        }
    }
    Ok(columns)
}

/// Of `r.X.Z.mca` as the game spells it, if that is within the world.
fn position(name: &str) -> Option<[i32; 2]> {
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    let limit = WORLD_RADIUS as i32 / (16 * SIDE) + 1;
    let number = |text: &str| {
        text.parse().ok().filter(|it: &i32| it.to_string() == text && (-limit..limit).contains(it))
    };
    Some([number(x)?, number(z)?])
}

impl Job<'_> {
    fn convert(
        &self,
        x: i32,
        column: BTreeMap<u32, Region>,
        send: impl Fn(Vec<Harvest>) -> Result<()>,
    ) -> Result<()> {
        let mut regions = Vec::new();
        for (z, Region { paths: [terrain, entities], bytes }) in column {
            let open = |path| RegionFile::open(&self.source.files, path, self.scratch);
            let files = [terrain.map(open).transpose()?, entities.map(open).transpose()?];
            let mut opened = Harvest::default();
            for file in files.iter().flatten().filter(|file| file.is_cut_short()) {
                opened.report.damaged(&file.path, "it ends within its table of chunks");
            }
            send(vec![opened])?;
            regions.push((z as i32, files, bytes));
        }
        let strips = Vec::from_iter((x * SIDE..(x + 1) * SIDE).flat_map(|x| {
            regions.iter().map(move |(z, files, bytes)| Strip {
                first: ChunkPos::new(x, z * SIDE),
                files,
                bytes: bytes / SIDE as u64,
            })
        }));
        strips.chunks(STRIPS_PER_THREAD * rayon::current_num_threads()).try_for_each(|batch| {
            send(
                batch
                    .par_iter()
                    .with_max_len(1)
                    .map(|it| self.harvest(it))
                    .collect::<Result<_>>()?,
            )
        })
    }

    fn harvest(&self, strip: &Strip<'_>) -> Result<Harvest> {
        let idle = self.idle.lock().pop();
        let Worker { mut buffers, mut palettes } = idle.unwrap_or_default();
        let mut harvest = Harvest { bytes: strip.bytes, ..Harvest::default() };
        let [terrain, creatures] = strip.files;
        for pos in (0..SIDE).map(|z| ChunkPos::new(strip.first.x, strip.first.z + z)) {
            let (before, mut has_terrain) = (harvest.entries.len(), false);
            self.read(terrain, pos, &mut buffers, &mut harvest, |nbt, harvest| {
                has_terrain = chunk::convert(pos, nbt, &mut palettes, self, harvest)?;
                Ok(())
            })?;
            self.read(creatures, pos, &mut buffers, &mut harvest, |nbt, harvest| {
                entities::convert(
                    pos,
                    &Fields::of_file(nbt).map_err(not_nbt)?,
                    has_terrain,
                    harvest,
                )
            })?;
            entities::make_ids_differ(&mut harvest.entries[before..]);
        }
        self.idle.lock().push(Worker { buffers, palettes });
        Ok(harvest)
    }

    /// Hands a chunk to `convert` if the file has it, and reports its damage.
    fn read(
        &self,
        file: &Option<RegionFile>,
        pos: ChunkPos,
        buffers: &mut Buffers,
        harvest: &mut Harvest,
        convert: impl FnOnce(&[u8], &mut Harvest) -> Result<(), String>,
    ) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        let Some(bytes) = file.read(&self.source.files, pos, buffers)? else { return Ok(()) };
        if let Err(why) = bytes.and_then(|nbt| convert(nbt, harvest)) {
            harvest.report.damaged(format!("chunk {}, {} in {}", pos.x, pos.z, file.path), why);
        }
        Ok(())
    }
}

fn not_nbt(why: NbtError) -> String {
    format!("it is not NBT: {why}")
}

/// A table that points at another chunk's data would double what that holds.
fn check_position(pos: ChunkPos, stated: Option<[i32; 2]>) -> Result<(), String> {
    match stated {
        Some([x, z]) if ChunkPos::new(x, z) != pos => Err(format!("it holds chunk {x}, {z}")),
        _ => Ok(()),
    }
}
