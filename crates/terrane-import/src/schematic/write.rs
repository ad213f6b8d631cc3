//! Writing a schematic in version 3 of the format.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use rustc_hash::FxHashMap;
use terrane_data::{BlockPos, BlockState, Compound, ItemStack, Nbt};
use terrane_rules::blocks::{Sign, SignSide};
use terrane_world::{BlockEntity, BlockVolume};

use super::Schematic;

/// That of Minecraft 26.1.
const DATA_VERSION: i32 = 4786;

/// No side may be over 65,535 blocks. Where the volume says nothing, the file has a structure void.
pub fn write(Schematic { volume, origin }: &Schematic, file: impl Write) -> io::Result<()> {
    let BlockVolume { area, blocks, held } = volume;
    let from_corner = |at: BlockPos| [at.x - area.min.x, at.y - area.min.y, at.z - area.min.z];
    let [width, height, length] = area.size().map(|side| Nbt::Short(side as u16 as i16));
    let entity = |(at, held): &(BlockPos, BlockEntity)| {
        let id = blocks[area.index_of(*at)]?.block().entity_type_name()?;
        Some(compound([
            ("Id", Nbt::String(id)),
            ("Pos", Nbt::IntArray(from_corner(*at).into())),
            ("Data", data_of(held)),
        ]))
    };
    let (palette, data) = encode(blocks);
    let blocks = compound([
        ("Palette", Nbt::Compound(palette)),
        ("Data", Nbt::ByteArray(data)),
        ("BlockEntities", Nbt::List(held.iter().filter_map(entity).collect())),
    ]);
    let schematic = compound([
        ("Version", Nbt::Int(3)),
        ("DataVersion", Nbt::Int(DATA_VERSION)),
        ("Width", width),
        ("Height", height),
        ("Length", length),
        ("Offset", Nbt::IntArray(from_corner(*origin).map(|it| -it).into())),
        ("Blocks", blocks),
    ]);
    let mut bytes = Vec::new();
    compound([("Schematic", schematic)]).write(&mut bytes);

    let mut packed = GzEncoder::new(file, Compression::default());
    // In a file the root has a name, which is empty.
    packed.write_all(&[bytes[0], 0, 0])?;
    packed.write_all(&bytes[1..])?;
    packed.finish().map(drop)
}

fn encode(blocks: &[Option<BlockState>]) -> (Compound, Vec<i8>) {
    let mut palette = Compound::new();
    let mut indexes = FxHashMap::default();
    let mut data = Vec::with_capacity(blocks.len());
    for state in blocks {
        let mut index = *indexes.entry(state).or_insert_with(|| {
            let name = state.map_or("minecraft:structure_void".into(), |it| it.to_string());
            let next = Nbt::Int(palette.len() as i32);
            palette.entry(name).or_insert(next).as_i64().expect("it is a number")
        });
        while index >= 0x80 {
            data.push((index | 0x80) as i8);
            index >>= 7;
        }
        data.push(index as i8);
    }
    (palette, data)
}

fn data_of(held: &BlockEntity) -> Nbt {
    let mut data = Compound::new();
    if let Some(Sign { sides: [front, back], is_waxed }) = held.data() {
        data.insert("front_text".into(), side_of(front));
        data.insert("back_text".into(), side_of(back));
        data.insert("is_waxed".into(), Nbt::Byte((*is_waxed).into()));
    } else {
        let stacks = held
            .slots
            .iter()
            .enumerate()
            .filter_map(|(slot, it)| Some(stack_of(slot, it.as_ref()?)));
        data.insert("Items".into(), Nbt::List(stacks.collect()));
    }
    for (component, key) in [("custom_name", "CustomName"), ("lock", "lock")] {
        data.extend(held.components.get(component).map(|value| (key.into(), value)));
    }
    Nbt::Compound(data)
}

fn stack_of(slot: usize, stack: &ItemStack) -> Nbt {
    compound([
        ("Slot", Nbt::Byte(slot as i8)),
        ("id", Nbt::String(stack.item.to_string())),
        ("count", Nbt::Int(stack.count.into())),
        ("components", Nbt::Compound(stack.components.to_data())),
    ])
}

fn side_of(side: &SignSide) -> Nbt {
    compound([
        (
            "messages",
            Nbt::List(
                side.lines.iter().filter_map(|line| Nbt::from_json(line.to_json())).collect(),
            ),
        ),
        ("color", side.color.as_deref().unwrap_or("black").into()),
        ("has_glowing_text", Nbt::Byte(side.glows.into())),
    ])
}

fn compound<const N: usize>(fields: [(&str, Nbt); N]) -> Nbt {
    Nbt::Compound(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
