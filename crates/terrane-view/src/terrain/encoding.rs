//! A chunk's blocks and light as a packet.

use std::any::Any;

use bytes::Bytes;
use terrane_data::{BlockPos, BlockState, ChunkPos, SECTION_BLOCKS};
use terrane_protocol::clientbound::{Light, SectionLight, SignFace, SignText, UpdateLight};
use terrane_protocol::{Framing, clientbound as wire};
use terrane_terrain::{ChunkLight, Column, Digest, Levels, Section};
use terrane_world::BlockData;

/// The framed packet. This is too slow for a tick thread.
pub(crate) fn chunk_packet(
    column: &Column,
    position: ChunkPos,
    light: &ChunkLight,
    framing: Framing,
) -> Bytes {
    let all = column.sections();
    let direct = |section: &Section| {
        (section.packing().0 > 8)
            .then(|| Box::new(std::array::from_fn::<_, SECTION_BLOCKS, _>(|at| section.get(at))))
    };
    let direct: Vec<_> = all.iter().map(direct).collect();
    let sections: Vec<_> =
        (0..all.len()).map(|at| wire_section(column, at, direct[at].as_deref())).collect();
    let used = all.iter().rposition(|section| !section.is_air()).map_or(0, |last| last + 1);
    let heights = std::array::from_fn(|place| {
        let is_filled = |&y: &usize| !all[y / 16].get((y % 16) << 8 | place).is_air();
        (0..used * 16).rfind(is_filled).map_or(0, |y| y as u16 + 1)
    });
    let mut light = wire_light(light);
    // The client assumes full sky light above the highest block.
    for section in light.sky.iter_mut().skip(used + 2) {
        *section = SectionLight::Omitted;
    }
    let block_entities = &block_entities(column, position);
    let mut out = Vec::new();
    framing.write(
        &mut out,
        &wire::Chunk {
            position,
            sections: &sections,
            heights: &heights,
            block_entities,
            light: &light,
        },
    );
    Bytes::copy_from_slice(&out)
}

/// The framed packet for the sections whose light differs between `now`, which is the digest of
/// `light`, and `before`.
pub(crate) fn light_packet(
    position: ChunkPos,
    light: &ChunkLight,
    now: &Digest,
    before: &Digest,
    framing: Framing,
) -> Vec<u8> {
    let mut light = wire_light(light);
    let sections = light.sky.iter_mut().chain(&mut light.block);
    for (section, (now, before)) in sections.zip(now.0.iter().zip(&before.0)) {
        if now == before {
            *section = SectionLight::Omitted;
        }
    }
    let mut out = Vec::new();
    framing.write(&mut out, &UpdateLight { position, light: &light });
    out
}

/// The packet for a block entity's data, if clients are shown that kind.
pub(crate) fn block_data_packet(
    position: BlockPos,
    state: BlockState,
    data: &dyn BlockData,
) -> Option<SignText<'_>> {
    let sign: &terrane_rules::blocks::Sign = (data as &dyn Any).downcast_ref()?;
    let sides = sign.sides.each_ref().map(|side| SignFace {
        lines: &side.lines,
        color: side.color.as_deref().unwrap_or("black"),
        glows: side.glows,
    });
    Some(SignText {
        position,
        kind: state.block().entity_type_id()?,
        sides,
        is_waxed: sign.is_waxed,
    })
}

fn wire_light(light: &ChunkLight) -> Light<'_> {
    let [sky, block] = [&light.sky, &light.block].map(|kind| {
        let sections = kind.iter().map(|levels| match levels {
            Levels::Dark => SectionLight::Dark,
            Levels::Full => SectionLight::Full,
            Levels::Mixed(array) => SectionLight::Levels(array),
        });
        sections.collect()
    });
    Light { sky, block }
}

fn block_entities(column: &Column, chunk: ChunkPos) -> Vec<(BlockPos, i32)> {
    let mut found = Vec::new();
    for (bottom, section) in (column.height().min_y..).step_by(16).zip(column.sections()) {
        let types = section.palette().iter().map(|state| state.block().entity_type_id());
        if types.clone().all(|id| id.is_none()) {
            continue;
        }
        let types = Vec::from_iter(types);
        for index in 0..SECTION_BLOCKS {
            if let Some(id) = types[section.entry(index)] {
                let [x, y, z] = [index & 15, index >> 8, index >> 4 & 15].map(|it| it as i32);
                found.push((chunk.block(x, bottom + y, z), id));
            }
        }
    }
    found
}

fn wire_section<'a>(
    column: &'a Column,
    index: usize,
    direct: Option<&'a [BlockState; SECTION_BLOCKS]>,
) -> wire::Section<'a> {
    let section = &column.sections()[index];
    let blocks = match (direct, section.packing()) {
        (Some(states), _) => wire::Blocks::Direct(states),
        (None, (0, _)) => wire::Blocks::Single(section.get(0)),
        (None, (bits, packed)) => {
            wire::Blocks::Palette { bits, palette: section.palette(), packed }
        }
    };
    let census = section.census();
    let count = |wanted: fn(BlockState) -> bool| {
        census.iter().filter(|(state, _)| wanted(*state)).map(|(_, count)| count).sum()
    };
    wire::Section {
        blocks,
        block_count: count(|state| !state.is_air()),
        fluid_count: count(BlockState::has_fluid),
        biomes: column.biomes.of_section(index),
    }
}
