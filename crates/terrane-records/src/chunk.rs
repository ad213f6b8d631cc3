//! Chunks that somebody has changed, or that were imported.

use std::cell::RefCell;
use std::io::Read;
use std::sync::Arc;

use flate2::read::DeflateDecoder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use terrane_data::{
    Biome, BlockState, ChunkPos, Height, SECTION_BIOMES, SECTION_BLOCKS, SECTION_COUNT,
};
use terrane_store::{DecodeError, Encoded, Heap, Record, Store, Stored};
use terrane_terrain::{Biomes, Column, Palette, Paletted, Section};
use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use crate::error::{LoadError, unknown};
use crate::keys::{FIRST_LAYER, Layer, chunk_key};

/// With 16 bits for each block and biome.
const MAX_SECTION_BYTES: usize = 2 * (SECTION_BLOCKS + SECTION_BIOMES);
/// Matches shorter than a row of blocks gain next to nothing. Faster levels make real terrain 30% larger.
const ZSTD_PARAMETERS: [CParameter; 3] =
    [CParameter::CompressionLevel(1), CParameter::MinMatch(7), CParameter::HashLog(12)];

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
    palette: Palette<u32>,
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
            sections.push(SectionV2 {
                y,
                blocks,
                biomes: CubeV1 { palette: vec![0].into(), bits: 0 },
            });
        }
        Ok(Self { blocks, biomes: vec![biome], sections, indexes: compress(&words) })
    }
}

/// The column is a snapshot, so it is encoded later and off the tick.
pub(crate) fn save_column(heap: &mut Heap, layer: Layer, pos: ChunkPos, column: Column) {
    heap.defer(&chunk_key(layer, pos), move || {
        let mut draft = Draft::new();
        for ((index, section), y) in
            column.sections().iter().enumerate().zip(column.height().min_y / 16..)
        {
            let (bits, words) = section.packing();
            draft.words.extend(words.iter().map(|word| word.to_be_bytes()));
            let blocks = draft.blocks.cube(section.palette(), bits);
            let biomes = draft.add_biomes(column.biomes.of_section(index));
            draft.sections.push(SectionV2 { y, blocks, biomes });
        }
        draft.finish()
    });
}

/// A chunk for [`NewSave::write_chunks`](crate::NewSave::write_chunks), without unpacking
/// it. The sections must be within the world's height, and there must be one.
pub fn encode_chunk(pos: ChunkPos, sections: &[PackedSection<'_>]) -> Encoded<ChunkV2> {
    let mut draft = Draft::new();
    for PackedSection { y, blocks, biomes } in sections {
        let [block_bits, biome_bits] = [blocks.packing(), biomes.packing()].map(|(bits, words)| {
            draft.words.extend_from_slice(words);
            bits
        });
        let blocks = draft.blocks.cube(blocks.palette(), block_bits);
        let biomes = draft.biomes.cube(biomes.palette(), biome_bits);
        draft.sections.push(SectionV2 { y: *y, blocks, biomes });
    }
    Encoded::new(&chunk_key(FIRST_LAYER, pos), &draft.finish())
}

pub(crate) fn read_column(
    store: &Store,
    layer: Layer,
    pos: ChunkPos,
    height: Height,
) -> Result<Option<Column>, LoadError> {
    let Some(record) = store.get::<ChunkV2>(&chunk_key(layer, pos))? else { return Ok(None) };
    let block = |name: &Arc<str>| name.parse().map_err(|_| unknown("the block", name));
    let biome = |name: &String| Biome::from_name(name).ok_or_else(|| unknown("the biome", name));
    let states: Vec<BlockState> = record.blocks.iter().map(block).collect::<Result<_, _>>()?;
    let kinds: Vec<Biome> = record.biomes.iter().map(biome).collect::<Result<_, _>>()?;
    let malformed = || unknown("malformed blocks in the chunk", [pos.x, pos.z]);
    let words = zstd::bulk::decompress(&record.indexes, height.sections * MAX_SECTION_BYTES)
        .map_err(|_| malformed())?;
    let mut words = words.as_chunks().0;
    let mut sections = vec![Section::AIR; height.sections];
    let mut biomes = vec![[*kinds.first().ok_or_else(malformed)?; SECTION_BIOMES]; height.sections];
    for section in record.sections {
        let index = section.y.wrapping_sub(height.min_y / 16) as usize;
        let place = sections.get_mut(index).ok_or_else(|| unknown("a section at y", section.y))?;
        *place = Section::from(section.blocks.restore(&states, &mut words).ok_or_else(malformed)?);
        biomes[index] =
            section.biomes.restore(&kinds, &mut words).ok_or_else(malformed)?.to_array();
    }
    Ok(Some(Column::new(height.min_y, sections, Biomes::from(biomes))))
}

struct Draft {
    blocks: Interned<BlockState>,
    biomes: Interned<Biome>,
    sections: Vec<SectionV2>,
    words: Vec<[u8; 8]>,
}

/// Values in the order in which they were first seen.
struct Interned<T> {
    values: Vec<T>,
    places: FxHashMap<T, u32>,
}

impl Draft {
    /// With room for a usual chunk.
    fn new() -> Self {
        Self {
            blocks: Interned::with_capacity(128),
            biomes: Interned::with_capacity(4),
            sections: Vec::with_capacity(SECTION_COUNT),
            words: Vec::with_capacity(4096),
        }
    }

    fn add_biomes(&mut self, cells: [Biome; SECTION_BIOMES]) -> CubeV1 {
        if cells.iter().all(|&biome| biome == cells[0]) {
            return self.biomes.cube(&cells[..1], 0);
        }
        let mut own = Interned::with_capacity(4);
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

impl<T: Copy + Eq + std::hash::Hash> Interned<T> {
    fn with_capacity(values: usize) -> Self {
        let places = FxHashMap::with_capacity_and_hasher(values, Default::default());
        Self { values: Vec::with_capacity(values), places }
    }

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
        static COMPRESSOR: RefCell<Compressor<'static>> = {
            let mut compressor = Compressor::default();
            let set = ZSTD_PARAMETERS.into_iter().try_for_each(|it| compressor.set_parameter(it));
            set.expect("the parameters are valid");
            RefCell::new(compressor)
        };
    }
    let compressed = COMPRESSOR.with_borrow_mut(|it| it.compress(words.as_flattened()));
    compressed.expect("the buffer has room for the worst case")
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::DeflateEncoder;
    use terrane_store::sim::SimDisk;
    use terrane_store::{Options, Registry};
    use terrane_sync::Epoch;

    use super::*;
    use terrane_terrain::block;

    const POS: ChunkPos = ChunkPos::new(-3, 9);

    /// Commits under the type `R`, and loads as a world does.
    fn save_and_load<R: Record>(save: impl FnOnce(&mut Heap)) -> Column {
        let (disk, mut registry) = (Arc::new(SimDisk::default()), Registry::new());
        registry.register::<R>();
        let store = Store::open_on(disk.clone(), registry, Options::default()).unwrap();
        store.capture(save);
        store.commit(Epoch(1)).unwrap();
        drop(store);
        let store = Store::open_on(disk, crate::registry(), Options::default()).unwrap();
        read_column(&store, 0, POS, terrane_data::DimensionType::OVERWORLD.height).unwrap().unwrap()
    }

    fn blocks(column: &Column) -> Vec<BlockState> {
        let sections = column.sections().iter();
        sections.flat_map(|it| (0..SECTION_BLOCKS).map(|index| it.get(index))).collect()
    }

    #[test]
    fn blocks_and_biomes_come_back_at_every_size_of_palette() {
        let mut random = fastrand::Rng::with_seed(1);
        let sections: [_; SECTION_COUNT] = std::array::from_fn(|at| {
            Section::from_fn(|_| BlockState::from_id(random.u16(..1 << (at % 15))).unwrap())
        });
        let kinds = ["plains", "desert", "river"].map(|name| Biome::from_name(name).unwrap());
        let biomes: [_; SECTION_COUNT] =
            std::array::from_fn(|at| [(); _].map(|()| kinds[random.usize(..=at % 3)]));
        let column = Column::new(-64, sections.into(), Biomes::from(biomes.to_vec()));

        let loaded = save_and_load::<ChunkV2>(|heap| save_column(heap, 0, POS, column.clone()));
        assert!(blocks(&loaded) == blocks(&column));
        assert_eq!(std::array::from_fn(|at| loaded.biomes.of_section(at)), biomes);
    }

    #[test]
    fn a_chunk_of_version_1_keeps_its_blocks_and_its_biome() {
        let (names, entry) = (["stone", "dirt", "oak_log[axis=x]"], |index: usize| index % 7 % 3);
        let mut indexes = DeflateEncoder::new(Vec::new(), Default::default());
        (0..SECTION_BLOCKS).for_each(|at| indexes.write_all(&[entry(at) as u8, 0]).unwrap());
        let (palette, indexes) = (names.map(String::from).into(), indexes.finish().unwrap());
        let sections = vec![
            SectionV1 { y: -4, palette: vec!["bedrock".into()], indexes: Vec::new() },
            SectionV1 { y: -2, palette, indexes },
        ];
        let old = ChunkV1 { biome: "minecraft:desert".into(), sections };

        let loaded = save_and_load::<ChunkV1>(|heap| assert!(heap.put(&chunk_key(0, POS), &old)));
        let expected = (0..SECTION_COUNT * SECTION_BLOCKS).map(|at| match at / SECTION_BLOCKS {
            0 => block("bedrock"),
            2 => names[entry(at % SECTION_BLOCKS)].parse().unwrap(),
            _ => BlockState::AIR,
        });
        assert!(blocks(&loaded).into_iter().eq(expected));
        let desert = [Biome::from_name("desert").unwrap(); SECTION_BIOMES];
        assert!((0..SECTION_COUNT).all(|at| loaded.biomes.of_section(at) == desert));
    }
}
