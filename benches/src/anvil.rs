//! A world as the game saves it, made up for the `import` benchmark.
//!
//! Its chunks are shaped on those of real overworlds: about 50 KB of NBT that deflate to 7, with nine
//! sections of some twelve block states each, light, height maps, and now and then a chest or cows.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use fastnbt::{ByteArray, IntArray, LongArray, Value, nbt};
use fastrand::Rng;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use rayon::prelude::*;
use terrane_data::BlockState;

/// That of 1.21.4.
const DATA_VERSION: i32 = 4189;
pub const SECTOR_BYTES: usize = 4096;
const REGION_CHUNKS: usize = 1024;
/// Each is used many times over, which only saves time in making them: every chunk is compressed alone.
const TERRAINS: u64 = 509;
const CHEST: &str = "chest[facing=north,type=single,waterlogged=false]";
const VEINS: &str = "air water[level=0] lava[level=0] gravel dirt tuff granite diorite andesite \
    coal_ore iron_ore copper_ore gold_ore lapis_ore redstone_ore[lit=false] deepslate_iron_ore \
    deepslate_redstone_ore[lit=false] deepslate_diamond_ore oak_log[axis=y] grass_block[snowy=false] \
    oak_leaves[distance=1,persistent=false,waterlogged=false] short_grass clay \
    oak_leaves[distance=2,persistent=false,waterlogged=false] rail[shape=east_west,waterlogged=false] \
    glow_lichen[down=false,east=true,north=false,south=false,up=false,waterlogged=false,west=false]";

/// Fills `world` with this many chunks, in a square of region files around the origin.
pub fn generate(world: &Path, chunks: usize) -> Result<()> {
    ["region", "entities"].iter().try_for_each(|it| fs::create_dir_all(world.join(it)))?;
    let level =
        nbt!({ "Data": { "DataVersion": DATA_VERSION, "SpawnX": 8, "SpawnY": 80, "SpawnZ": 8 } });
    let mut file = GzEncoder::new(fs::File::create(world.join("level.dat"))?, Compression::fast());
    fastnbt::to_writer(&mut file, &level)?;
    file.finish()?;

    let terrains = Vec::from_iter((0..TERRAINS).map(|seed| sections(&mut Rng::with_seed(seed))));
    let regions = chunks.div_ceil(REGION_CHUNKS);
    let side = (regions as f64).sqrt().ceil() as usize;
    (0..regions).into_par_iter().try_for_each(|region| {
        let [x, z] = [region % side, region / side].map(|it| it as i32 - side as i32 / 2);
        let numbers = region * REGION_CHUNKS..chunks.min((region + 1) * REGION_CHUNKS);
        let places = numbers.map(|n| (n, x * 32 + n as i32 % 32, z * 32 + n as i32 / 32 % 32));
        let terrain = places.clone().map(|(n, x, z)| chunk(n, x, z, &terrains[n % terrains.len()]));
        let herds = places.map(|(n, x, z)| (n % 8 == 0).then(|| herd(n, x, z)));
        let name = format!("r.{x}.{z}.mca");
        fs::write(world.join("region").join(&name), region_file(terrain.map(Some))?)?;
        Ok(fs::write(world.join("entities").join(name), region_file(herds)?)?)
    })
}

fn region_file(chunks: impl Iterator<Item = Option<Value>>) -> Result<Vec<u8>> {
    let mut file = vec![0; 2 * SECTOR_BYTES];
    for (slot, chunk) in chunks.enumerate().filter_map(|(slot, chunk)| Some((slot, chunk?))) {
        let mut zlib = ZlibEncoder::new(vec![2], Compression::default());
        zlib.write_all(&fastnbt::to_bytes(&chunk)?)?;
        let (bytes, first) = (zlib.finish()?, file.len() / SECTOR_BYTES);
        file.extend((bytes.len() as u32).to_be_bytes());
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(SECTOR_BYTES), 0);
        let place = (first << 8 | (file.len() / SECTOR_BYTES - first)) as u32;
        file[4 * slot..][..4].copy_from_slice(&place.to_be_bytes());
    }
    Ok(file)
}

fn chunk(number: usize, x: i32, z: i32, sections: &Value) -> Value {
    let mut random = Rng::with_seed(number as u64);
    let heights = pack(&Vec::from_iter((0..256).map(|_| 130 + random.usize(..2))), 9);
    let sword = nbt!({ "minecraft:damage": 9, "minecraft:custom_name": "\"Edge\"" });
    let stack = |slot: i8| match slot {
        0 => nbt!({ "Slot": slot, "id": "minecraft:iron_sword", "components": &sword }),
        _ => nbt!({ "Slot": slot, "id": "minecraft:bread", "count": 12 }),
    };
    let chests = Vec::from_iter(number.is_multiple_of(16).then(|| {
        let items = Vec::from_iter((0..9).map(stack));
        nbt!({ "id": "minecraft:chest", "x": x * 16, "y": 0, "z": z * 16, "Items": items })
    }));
    nbt!({
        "DataVersion": DATA_VERSION, "Status": "minecraft:full", "xPos": x, "yPos": -4, "zPos": z,
        "LastUpdate": 1_i64, "InhabitedTime": 1_i64, "isLightOn": 1_i8,
        "sections": sections, "block_entities": chests,
        "Heightmaps": {
            "MOTION_BLOCKING": &heights, "MOTION_BLOCKING_NO_LEAVES": &heights,
            "OCEAN_FLOOR": &heights, "WORLD_SURFACE": &heights,
        },
    })
}

fn herd(number: usize, x: i32, z: i32) -> Value {
    let cow = |n: i32| {
        nbt!({
            "id": "minecraft:cow", "UUID": IntArray::new(vec![1, 2, number as i32, n]),
            "Pos": [f64::from(x * 16 + n), 80.0, f64::from(z * 16)], "Motion": [0.0, 0.0, 0.0],
            "Rotation": [0.0_f32, 0.0_f32], "Health": 10.0_f32, "OnGround": 1_i8, "Age": 0,
        })
    };
    let (position, cows) = (IntArray::new(vec![x, z]), Vec::from_iter((0..4).map(cow)));
    nbt!({ "DataVersion": DATA_VERSION, "Position": position, "Entities": cows })
}

fn sections(random: &mut Rng) -> Value {
    let sections = (-4..20).map(|y: i8| {
        let biomes = match y {
            0..3 => {
                let data = pack(&Vec::from_iter((0..64).map(|at| usize::from(at % 16 < 5))), 1);
                nbt!({ "palette": ["minecraft:forest", "minecraft:lush_caves"], "data": data })
            }
            _ => nbt!({ "palette": ["minecraft:forest"] }),
        };
        let blocks = if y < 5 { rock(y, random) } else { nbt!({ "palette": [state("air")] }) };
        let mut section = nbt!({ "Y": y, "block_states": blocks, "biomes": biomes });
        let Value::Compound(fields) = &mut section else { unreachable!("it is a compound") };
        for (name, lit) in [("BlockLight", -4..1), ("SkyLight", 3..6)] {
            fields.extend(lit.contains(&y).then(|| (name.into(), light(random))));
        }
        section
    });
    Value::List(sections.collect())
}

/// Stone, with blobs of other blocks in it.
fn rock(y: i8, random: &mut Rng) -> Value {
    let kinds = random.usize(6..18);
    let mut palette = random.choose_multiple(VEINS.split(' '), kinds);
    palette.insert(0, if y < 0 { "deepslate[axis=y]" } else { "stone" });
    let mut blocks = [0; 4096];
    for entry in (1..=kinds).cycle().take(26) {
        let [x, y, z] = [(); 3].map(|()| random.i32(0..16));
        let radius = random.i32(1..4).pow(2);
        for (at, block) in (0_i32..).zip(&mut blocks) {
            let distance = (at % 16 - x).pow(2) + (at / 16 % 16 - z).pow(2) + (at / 256 - y).pow(2);
            if distance <= radius + random.i32(0..2) {
                *block = entry;
            }
        }
    }
    if y == 0 {
        blocks[0] = palette.len();
        palette.push(CHEST);
    }
    let data = pack(&blocks, palette.len().next_power_of_two().ilog2().max(4));
    nbt!({ "palette": Vec::from_iter(palette.into_iter().map(state)), "data": data })
}

/// Darkness around one lamp.
fn light(random: &mut Rng) -> Value {
    let [x, y, z] = [(); 3].map(|()| random.i32(0..16));
    let level = |at: i32| {
        (7 - (at % 16 - x).abs() - (at / 16 % 16 - z).abs() - (at / 256 - y).abs()).max(0) as i8
    };
    let pairs = (0..2048).map(|at| level(2 * at) | level(2 * at + 1) << 4);
    Value::ByteArray(ByteArray::new(pairs.collect()))
}

fn state(spelled: &str) -> Value {
    assert!(spelled.parse::<BlockState>().is_ok(), "{spelled} is a block");
    let Some((name, properties)) = spelled.trim_end_matches(']').split_once('[') else {
        return nbt!({ "Name": format!("minecraft:{spelled}") });
    };
    let pairs = properties.split(',').filter_map(|it| it.split_once('='));
    let properties = Value::Compound(pairs.map(|(key, it)| (key.into(), it.into())).collect());
    nbt!({ "Name": format!("minecraft:{name}"), "Properties": properties })
}

fn pack(indexes: &[usize], bits: u32) -> LongArray {
    let word = |group: &[usize]| group.iter().rfold(0, |word, &it| word << bits | it as i64);
    LongArray::new(indexes.chunks(64 / bits as usize).map(word).collect())
}
