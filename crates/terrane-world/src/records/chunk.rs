//! Chunks that somebody has changed, or that were imported.

use std::cell::RefCell;
use std::io::Read;
use std::sync::Arc;

use flate2::read::DeflateDecoder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use terrane_data::{Biome, BlockState, ChunkPos, MIN_Y, SECTION_COUNT};
use terrane_protocol::clientbound::{SECTION_BIOMES, SECTION_BLOCKS};
use terrane_store::{DecodeError, Encoded, Heap, Record, Store, Stored};
use zstd::bulk::Compressor;

use super::{LoadError, chunk_key, unknown};
use crate::terrain::{Biomes, Column, Paletted, Section};

/// With 16 bits for each block and biome.
const MAX_INDEX_BYTES: usize = SECTION_COUNT * 2 * (SECTION_BLOCKS + SECTION_BIOMES);
const ZSTD_LEVEL: i32 = 1;

/// A chunk's blocks and biomes, as they are saved.
#[derive(Serialize, Deserialize)]
pub struct ChunkV2 {
    /// Block states, as `minecraft:name[property=value,...]`.
    blocks: Vec<Arc<str>>,
    biomes: Vec<String>,
    /// From the bottom up. Any other is air, in the first biome.
    sections: Vec<SectionV2>,
    /// One zstd frame of big-endian 64-bit words: for each section, its blocks' indexes and then its
    /// biomes'. Within either, x changes fastest, then z, then y.
    #[serde(with = "serde_bytes")]
    indexes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct SectionV2 {
    /// The y of its lowest blocks, divided by 16.
    y: i32,
    blocks: CubeV1,
    biomes: CubeV1,
}

#[derive(Serialize, Deserialize)]
struct CubeV1 {
    /// Places in the chunk's list.
    palette: Vec<u32>,
    /// The width of an index, as [`Paletted`] packs them.
    bits: u8,
}

#[derive(Serialize, Deserialize)]
struct ChunkV1 {
    biome: String,
    /// Those that are not all air.
    sections: Vec<SectionV1>,
}

#[derive(Serialize, Deserialize)]
struct SectionV1 {
    y: i32,
    palette: Vec<String>,
    /// Empty if the palette has one entry. Otherwise, raw deflate of 4,096 little-endian `u16`
    /// palette indexes.
    indexes: Vec<u8>,
}

/// The blocks and biomes of one section.
#[allow(missing_docs)]
pub struct PackedSection<'a> {
    /// The y of its lowest blocks, divided by 16.
    pub y: i32,
    pub blocks: Paletted<'a, BlockState, SECTION_BLOCKS>,
    pub biomes: Paletted<'a, Biome, SECTION_BIOMES>,
}

impl Record for ChunkV1 {
    const NAME: &str = "terrane:chunk";
    const VERSION: u16 = 1;
}

impl Record for ChunkV2 {
    const NAME: &str = "terrane:chunk";
    const VERSION: u16 = 2;

    /// It looks no name up, so that an unknown one fails the load as it would have before.
    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let ChunkV1 { biome, sections: old_sections } = old.decode()?;
        let (mut blocks, mut sections, mut words) = (Vec::new(), Vec::new(), Vec::new());
        for SectionV1 { y, palette, indexes } in old_sections {
            let bits = if palette.len() == 1 { 0 } else { 16 };
            if bits > 0 {
                let mut groups = [[0; 8]; SECTION_BLOCKS / 4];
                let inflated =
                    DeflateDecoder::new(&indexes[..]).read_exact(groups.as_flattened_mut());
                inflated.map_err(|why| DecodeError(format!("the section at y {y}: {why}")))?;
                words.extend(groups.map(|group| u64::from_le_bytes(group).to_be_bytes()));
            }
            let first = blocks.len() as u32;
            blocks.extend(palette.into_iter().map(Arc::from));
            let blocks = CubeV1 { palette: (first..blocks.len() as u32).collect(), bits };
            sections.push(SectionV2 { y, blocks, biomes: CubeV1 { palette: vec![0], bits: 0 } });
        }
        Ok(Self { blocks, biomes: vec![biome], sections, indexes: compress(&words) })
    }
}

/// The column is a snapshot, so it is encoded later and off the tick.
pub(crate) fn save_column(heap: &mut Heap, pos: ChunkPos, column: Column) {
    heap.defer(&chunk_key(pos), move || {
        let mut draft = Draft::default();
        for ((index, section), y) in column.sections.iter().enumerate().zip(MIN_Y / 16..) {
            let (bits, words) = section.packing();
            draft.words.extend(words.iter().map(|word| word.to_be_bytes()));
            let blocks = draft.blocks.cube(section.palette(), bits);
            let biomes = draft.add_biomes(column.biomes.of_section(index));
            draft.sections.push(SectionV2 { y, blocks, biomes });
        }
        draft.finish()
    });
}

/// A chunk for [`Founder::write_chunks`](crate::founding::Founder::write_chunks), without unpacking
/// it. The sections must be within the world's height, and there must be one.
pub fn encode_chunk(pos: ChunkPos, sections: &[PackedSection<'_>]) -> Encoded<ChunkV2> {
    let mut draft = Draft::default();
    for PackedSection { y, blocks, biomes } in sections {
        let [block_bits, biome_bits] = [blocks.packing(), biomes.packing()].map(|(bits, words)| {
            draft.words.extend_from_slice(words);
            bits
        });
        let blocks = draft.blocks.cube(blocks.palette(), block_bits);
        let biomes = draft.biomes.cube(biomes.palette(), biome_bits);
        draft.sections.push(SectionV2 { y: *y, blocks, biomes });
    }
    Encoded::new(&chunk_key(pos), &draft.finish())
}

pub(crate) fn load_column(store: &Store, pos: ChunkPos) -> Result<Option<Column>, LoadError> {
    let Some(record) = store.get::<ChunkV2>(&chunk_key(pos))? else { return Ok(None) };
    let block = |name: &Arc<str>| name.parse().map_err(|_| unknown("the block", name));
    let biome = |name: &String| Biome::from_name(name).ok_or_else(|| unknown("the biome", name));
    let states: Vec<BlockState> = record.blocks.iter().map(block).collect::<Result<_, _>>()?;
    let kinds: Vec<Biome> = record.biomes.iter().map(biome).collect::<Result<_, _>>()?;
    let malformed = || unknown("malformed blocks in the chunk", [pos.x, pos.z]);
    let words =
        zstd::bulk::decompress(&record.indexes, MAX_INDEX_BYTES).map_err(|_| malformed())?;
    let mut words = words.as_chunks().0;
    let mut sections = [Section::AIR; SECTION_COUNT];
    let mut biomes = [[*kinds.first().ok_or_else(malformed)?; SECTION_BIOMES]; SECTION_COUNT];
    for section in record.sections {
        let index = section.y.wrapping_sub(MIN_Y / 16) as usize;
        let place = sections.get_mut(index).ok_or_else(|| unknown("a section at y", section.y))?;
        *place = Section::from(section.blocks.restore(&states, &mut words).ok_or_else(malformed)?);
        biomes[index] =
            section.biomes.restore(&kinds, &mut words).ok_or_else(malformed)?.to_array();
    }
    Ok(Some(Column { sections, biomes: Biomes::from(biomes) }))
}

#[derive(Default)]
struct Draft {
    blocks: Listing<BlockState>,
    biomes: Listing<Biome>,
    sections: Vec<SectionV2>,
    words: Vec<[u8; 8]>,
}

/// Values in the order in which they were first seen.
struct Listing<T> {
    values: Vec<T>,
    places: FxHashMap<T, u32>,
}

impl Draft {
    fn add_biomes(&mut self, cells: [Biome; SECTION_BIOMES]) -> CubeV1 {
        if cells.iter().all(|&biome| biome == cells[0]) {
            return self.biomes.cube(&cells[..1], 0);
        }
        let mut own = Listing::default();
        let indexes = cells.map(|biome| own.place(biome) as u8);
        self.words
            .extend(indexes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it).to_be_bytes()));
        self.biomes.cube(&own.values, 8)
    }

    fn finish(self) -> ChunkV2 {
        thread_local! {
            /// Spelling a state out takes longer than compressing its share of the chunk.
            static NAMES: RefCell<FxHashMap<BlockState, Arc<str>>> = RefCell::default();
        }
        let blocks = NAMES.with_borrow_mut(|names| {
            let name =
                |state| names.entry(state).or_insert_with(|| state.to_string().into()).clone();
            self.blocks.values.into_iter().map(name).collect()
        });
        let biomes = self.biomes.values.iter().map(Biome::to_string).collect();
        ChunkV2 { blocks, biomes, sections: self.sections, indexes: compress(&self.words) }
    }
}

impl<T: Copy + Eq + std::hash::Hash> Listing<T> {
    fn place(&mut self, value: T) -> u32 {
        *self.places.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    fn cube(&mut self, palette: &[T], bits: u8) -> CubeV1 {
        CubeV1 { palette: palette.iter().map(|&value| self.place(value)).collect(), bits }
    }
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { values: Vec::new(), places: FxHashMap::default() }
    }
}

impl CubeV1 {
    /// Takes its indexes off the front of `words`.
    fn restore<'a, T: Copy, const N: usize>(
        &self,
        values: &[T],
        words: &mut &'a [[u8; 8]],
    ) -> Option<Paletted<'a, T, N>> {
        let palette = self.palette.iter().map(|&place| values.get(place as usize).copied());
        let own = words.split_off(..Paletted::<T, N>::words_for(self.bits.min(16)))?;
        Paletted::new(palette.collect::<Option<_>>()?, self.bits, own)
    }
}

fn compress(words: &[[u8; 8]]) -> Vec<u8> {
    thread_local! {
        static COMPRESSOR: RefCell<Compressor<'static>> =
            RefCell::new(Compressor::new(ZSTD_LEVEL).expect("the level is valid"));
    }
    let compressed = COMPRESSOR.with_borrow_mut(|it| it.compress(words.as_flattened()));
    compressed.expect("the buffer has room for the worst case")
}
