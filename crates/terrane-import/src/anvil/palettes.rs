//! A section's blocks and biomes. Their indexes stay packed; only the palettes are translated.

use rustc_hash::FxHashMap;
use terrane_data::nbt::{Cursor, Tag};
use terrane_data::{Biome, BlockState};
use terrane_terrain::{Palette, Paletted};

use crate::tally::{Tally, Topic};
use crate::upgrade;

/// A modded world can have any number of states. Past this many, the cache starts afresh.
const MAX_CACHED: usize = 1 << 16;
const MAX_CACHED_BYTES: usize = 1024;
const LEAST_BLOCK_BITS: u8 = 4;

pub(super) type Blocks<'a> = Paletted<'a, BlockState, 4096>;
pub(super) type Biomes<'a> = Paletted<'a, Biome, 64>;

/// What each palette entry has become, by its bytes.
pub(super) struct Palettes {
    blocks: FxHashMap<Box<[u8]>, (BlockState, Option<Topic>)>,
    biomes: FxHashMap<Box<[u8]>, Option<Biome>>,
    plains: Biome,
}

impl Default for Palettes {
    fn default() -> Self {
        let plains = Biome::from_name("plains").expect("the game has plains");
        Self { blocks: FxHashMap::default(), biomes: FxHashMap::default(), plains }
    }
}

impl Palettes {
    /// What a section has if it does not say: air and plains.
    pub(super) fn blank<'a>(&self) -> (Blocks<'a>, Biomes<'a>) {
        (Paletted::uniform(BlockState::AIR), Paletted::uniform(self.plains))
    }

    /// `None` if they are malformed.
    pub(super) fn blocks<'a>(
        &mut self,
        saved: Cursor<'_, 'a>,
        tally: &mut Tally,
    ) -> Option<Blocks<'a>> {
        let mut losses = Vec::new();
        let blocks: Blocks<'a> = read(saved, LEAST_BLOCK_BITS, |place, entry| {
            let (state, loss) = cached(&mut self.blocks, entry, translate_block);
            losses.extend(loss.map(|topic| (place, topic, entry)));
            state
        })?;
        if !losses.is_empty() {
            let mut counts = vec![0; blocks.palette().len()];
            (0..4096).for_each(|index| counts[blocks.entry(index)] += 1);
            for (place, topic, entry) in losses {
                tally.add(topic, block_name(entry), counts[place]);
            }
        }
        Some(blocks)
    }

    /// `None` if they are malformed.
    pub(super) fn biomes<'a>(
        &mut self,
        saved: Cursor<'_, 'a>,
        tally: &mut Tally,
    ) -> Option<Biomes<'a>> {
        read(saved, 0, |_, entry| {
            cached(&mut self.biomes, entry, |it| Biome::from_name(it.str()?)).unwrap_or_else(|| {
                tally.add(Topic::UnknownBiomes, entry.str().unwrap_or("?"), 1);
                self.plains
            })
        })
    }
}

/// `translate` is given each entry of the palette, with its place.
fn read<'a, T: Copy, const N: usize>(
    saved: Cursor<'_, 'a>,
    least_bits: u8,
    mut translate: impl FnMut(usize, Tag<'a>) -> T,
) -> Option<Paletted<'a, T, N>> {
    let (mut palette, mut data) = (Palette::new(), Tag::default());
    saved.each_field(|name, value| match name {
        b"palette" if palette.is_empty() => {
            value
                .each_item(|entry| palette.push(translate(palette.len(), entry.tag().unwrapped())));
        }
        b"data" => data = value.tag(),
        _ => {}
    });
    if let [only] = palette[..] {
        return Some(Paletted::uniform(only));
    }
    let bits = palette.len().next_power_of_two().ilog2() as u8;
    Paletted::new(palette, bits.max(least_bits), data.words())
}

fn cached<T: Copy>(
    cache: &mut FxHashMap<Box<[u8]>, T>,
    entry: Tag<'_>,
    make: fn(Tag<'_>) -> T,
) -> T {
    if let Some(&known) = cache.get(entry.bytes()) {
        return known;
    } else if cache.len() == MAX_CACHED {
        cache.clear();
    }
    let made = make(entry);
    cache.extend((entry.bytes().len() <= MAX_CACHED_BYTES).then(|| (entry.bytes().into(), made)));
    made
}

/// From 26.3 on, a default state is its bare name, and the fields of the others have new names.
fn block_name(entry: Tag<'_>) -> &str {
    entry.get("Name").or(entry.get("id")).or(entry).str().unwrap_or("?")
}

fn translate_block(entry: Tag<'_>) -> (BlockState, Option<Topic>) {
    let properties = entry.get("Properties").or(entry.get("properties")).fields();
    let properties = properties.iter().map(|(name, value)| (name, value.str().unwrap_or_default()));
    match upgrade::block(block_name(entry), properties) {
        Some((state, is_changed)) => (state, is_changed.then_some(Topic::BlockProperties)),
        None => (BlockState::AIR, Some(Topic::UnknownBlocks)),
    }
}
