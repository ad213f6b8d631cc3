//! Reading a schematic of any version of the game since 1.13.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use rustc_hash::FxHashMap;
use terrane_data::nbt::{Fields, Tag};
use terrane_data::{BlockPos, BlockState};
use terrane_rules::blocks::{is_container, is_sign};
use terrane_world::{BlockBox, BlockVolume, Registries};

use super::{MAX_BLOCKS, Schematic};
use crate::anvil::{MAX_SIGN_BYTES, container, sign};
use crate::tally::{Tally, Topic};
use crate::upgrade;

const MAX_INFLATED_BYTES: u64 = 256 << 20;
/// No edit could paste a longer one.
const MAX_SIDE: i32 = 4096;
/// The origin is at most this far from the blocks, so that no sum of coordinates overflows.
const MAX_OFFSET: i32 = 1 << 26;

/// Also gives what the file has and Terrane cannot keep, as lines for the log.
pub fn read(file: impl Read, registries: &Registries) -> Result<(Schematic, Vec<String>), String> {
    let mut bytes = Vec::new();
    let inflated = MultiGzDecoder::new(file).take(MAX_INFLATED_BYTES + 1).read_to_end(&mut bytes);
    if inflated.map_err(|why| format!("it is not a schematic: {why}"))? as u64 > MAX_INFLATED_BYTES
    {
        return Err(format!("it unpacks to over {} MiB", MAX_INFLATED_BYTES >> 20));
    }
    let root = Fields::of_file(&bytes).map_err(|why| format!("it is not a schematic: {why}"))?;
    let root = if root.get("Schematic").exists() { root.get("Schematic").fields() } else { root };
    let (blocks, data, offset) = match root.get("Version").int() {
        Some(3) => {
            let blocks = root.get("Blocks");
            (
                [blocks.get("Palette"), blocks.get("BlockEntities")],
                blocks.get("Data"),
                root.get("Offset").array(Tag::i32),
            )
        }
        Some(1 | 2) => {
            let [x, y, z] = ["WEOffsetX", "WEOffsetY", "WEOffsetZ"]
                .map(|it| root.get("Metadata").get(it).i32());
            let held = root.any(&["BlockEntities", "TileEntities"]);
            (
                [root.get("Palette"), held],
                root.get("BlockData"),
                Some([x, y, z].map(Option::unwrap_or_default)),
            )
        }
        Some(version) => {
            return Err(format!(
                "it has version {version} of the format, and Terrane reads 1 to 3"
            ));
        }
        None => {
            return Err(
                "it is not a Sponge schematic; load it in WorldEdit, and save it as .schem".into(),
            );
        }
    };
    let [palette, held] = blocks;

    let [width, height, length] =
        ["Width", "Height", "Length"].map(|it| i32::from(root.get(it).int().unwrap_or(0) as u16));
    let area = BlockBox {
        min: BlockPos::new(0, 0, 0),
        max: BlockPos::new(width - 1, height - 1, length - 1),
    };
    if width.min(height).min(length) == 0
        || width.max(length) > MAX_SIDE
        || area.count() > MAX_BLOCKS
    {
        return Err(format!(
            "it is {width}×{height}×{length} blocks, and Terrane reads 1 to {MAX_BLOCKS}, with {MAX_SIDE} along x and z"
        ));
    }
    let [x, y, z] = offset.unwrap_or_default().map(|it| -it.clamp(-MAX_OFFSET, MAX_OFFSET));

    let mut tally = Tally::default();
    let palette = read_palette(palette, &mut tally)?;
    let mut volume =
        BlockVolume { area, blocks: read_blocks(data, &palette, area.count())?, held: Vec::new() };
    read_held(
        held,
        root.get("DataVersion").i32().unwrap_or(0),
        registries,
        &mut volume,
        &mut tally,
    );
    for entity in root.get("Entities").items() {
        tally.add(Topic::Entities, entity.get("Id").id().unwrap_or("?"), 1);
    }
    Ok((Schematic { volume, origin: BlockPos::new(x, y, z) }, losses(&tally)))
}

/// A structure void leaves the world as it is.
fn read_palette(
    palette: Tag<'_>,
    tally: &mut Tally,
) -> Result<FxHashMap<u32, Option<BlockState>>, String> {
    let mut states = FxHashMap::default();
    for (text, index) in palette.fields().iter() {
        let (name, properties) = text.trim_end_matches(']').split_once('[').unwrap_or((text, ""));
        let properties = properties.split(',').filter_map(|it| it.split_once('='));
        let (state, is_lossy) = upgrade::block(name, properties).ok_or_else(|| {
            format!(
                "it has the block {}, which the game lacks",
                upgrade::names::short(name).escape_debug()
            )
        })?;
        tally.add(Topic::BlockProperties, name, is_lossy.into());
        let index = index.i32().ok_or("its palette is damaged")?;
        states.insert(index as u32, Some(state).filter(|it| it.block().name() != "structure_void"));
    }
    Ok(states)
}

/// Each block is its index in the palette, in groups of 7 bits.
fn read_blocks(
    data: Tag<'_>,
    palette: &FxHashMap<u32, Option<BlockState>>,
    count: usize,
) -> Result<Vec<Option<BlockState>>, String> {
    let bytes = data.bytes().get(4..).unwrap_or_default();
    let mut blocks = Vec::with_capacity(count.min(bytes.len()));
    for number in bytes.split_inclusive(|&byte| byte < 0x80).take(count + 1) {
        let index =
            number.iter().rev().fold(0, |index: u32, byte| index << 7 | u32::from(byte & 0x7f));
        blocks.push(*palette.get(&index).ok_or("one of its blocks is not in its palette")?);
    }
    if blocks.len() != count {
        return Err("the number of its blocks does not fit its size".into());
    }
    Ok(blocks)
}

fn read_held(
    list: Tag<'_>,
    version: i32,
    registries: &Registries,
    volume: &mut BlockVolume,
    tally: &mut Tally,
) {
    for saved in list.items() {
        let at = saved.get("Pos").array(Tag::i32).map(|[x, y, z]| BlockPos::new(x, y, z));
        let at = at.filter(|&at| volume.area.contains(at));
        let state = at.and_then(|at| volume.blocks[volume.area.index_of(at)]).unwrap_or_default();
        let data = saved.get("Data").or(saved);
        let held = if is_container(registries, state) {
            container(&data.fields(), version, tally)
        } else if is_sign(registries, state) && data.bytes().len() <= MAX_SIGN_BYTES {
            sign(&data.fields(), version, tally)
        } else {
            let has_more = data.fields().iter().any(|(name, it)| {
                !["Id", "Pos", "id", "x", "y", "z"].contains(&name) && it.has_content()
            });
            tally.add(Topic::BlockEntities, saved.get("Id").id().unwrap_or("?"), has_more.into());
            None
        };
        volume.held.extend(at.zip(held));
    }
}

fn losses(tally: &Tally) -> Vec<String> {
    let lost = tally.topics().filter(|(topic, _)| *topic != Topic::Imported);
    let line = |(topic, names): (Topic, &std::collections::BTreeMap<String, u64>)| {
        let counts =
            names.iter().take(20).map(|(name, count)| format!("{} ({count})", name.escape_debug()));
        format!("{}: {}", topic.heading(), Vec::from_iter(counts).join(", "))
    };
    lost.map(line).collect()
}
