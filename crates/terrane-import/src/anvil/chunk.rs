//! One chunk of terrain, as the game has saved it since 1.18.

use terrane_data::nbt::{Cursor, Fields};
use terrane_data::{BlockPos, BlockState, ChunkPos, MIN_Y, SECTION_COUNT};
use terrane_records::{PackedSection, encode_chunk};

use super::palettes::Palettes;
use super::{Harvest, Job, block_entities, check_position, entities, not_nbt};
use crate::tally::{Tally, Topic};

const TOO_OLD: &str =
    "from before 1.18 (run the old server once with --forceUpgrade to bring them)";

/// Says whether the chunk was imported. The error says why it is damaged.
pub(super) fn convert(
    pos: ChunkPos,
    nbt: &[u8],
    palettes: &mut Palettes,
    job: &Job<'_>,
    harvest: &mut Harvest,
) -> Result<bool, String> {
    // What a skipped or damaged chunk would have lost is not counted.
    let (mut found, mut losses) = (None, Tally::default());
    let saved = Fields::of_file_with(nbt, |name, value| match name {
        b"sections" => {
            found = Some(sections(value, palettes, &mut losses));
            None
        }
        _ => Some(value.tag()),
    });
    let saved = saved.map_err(not_nbt)?;
    let skipped = if saved.get("Level").exists() { Some(TOO_OLD) } else { unfinished(&saved)? };
    if let Some(why) = skipped {
        harvest.report.tally.add(Topic::Chunks, why, 1);
        return Ok(false);
    }
    check_position(pos, saved.get("xPos").i32().zip(saved.get("zPos").i32()).map(Into::into))?;
    let sections = found.ok_or("it has no sections")??;
    let block = |at: BlockPos| {
        let section = sections.get((at.y.wrapping_sub(MIN_Y) >> 4) as usize);
        let index = ((at.y & 15) << 8 | (at.z & 15) << 4 | at.x & 15) as usize;
        section.map_or(BlockState::AIR, |section| section.blocks.get(index))
    };
    job.probes.try_chunk(pos, block);
    harvest.chunks.extend((!job.is_dry).then(|| encode_chunk(pos, &sections)));

    let (Harvest { entries, report, .. }, version) =
        (harvest, saved.get("DataVersion").i32().unwrap_or(0));
    let tally = &mut report.tally;
    tally.absorb(losses);
    tally.add(Topic::Imported, "chunks", 1);
    block_entities::convert(pos, saved.get("block_entities"), block, version, entries, tally);
    // They stay here from before 1.17 until the game next loads the chunk.
    for entity in saved.get("entities").items() {
        entities::add_entity(entity, version, entries, tally);
    }
    let updates = ["block_ticks", "fluid_ticks"].map(|name| saved.get(name).items().count() as u64);
    tally.add(Topic::ChunkData, "pending block and fluid updates", updates.iter().sum());
    let starts = saved.get("structures").get("starts").fields();
    let starts = starts.iter().filter(|(_, start)| start.get("id").str() != Some("INVALID"));
    tally.add(Topic::ChunkData, "bounds of structures", starts.count() as u64);
    tally.add(
        Topic::ChunkData,
        "plugins' data",
        saved.get("ChunkBukkitValues").has_content().into(),
    );
    Ok(true)
}

/// The game leaves a rim of half-made chunks around what has been visited, which no player has seen.
fn unfinished(saved: &Fields<'_>) -> Result<Option<&'static str>, String> {
    let status = saved.any(&["Status", "status"]).id().ok_or("it has no status")?;
    // An old chunk that was upgraded in place is whole, but waits for its ground below y=0.
    let before_upgrade = saved.get("below_zero_retrogen").get("target_status").id();
    let is_whole =
        status == "full" || matches!(before_upgrade, Some("heightmaps" | "spawn" | "full"));
    Ok((!is_whole).then_some("not fully generated"))
}

/// Every section of the world's height, from the bottom up.
fn sections<'a>(
    saved: Cursor<'_, 'a>,
    palettes: &mut Palettes,
    tally: &mut Tally,
) -> Result<Vec<PackedSection<'a>>, String> {
    let mut sections = Vec::from_iter((MIN_Y / 16..).take(SECTION_COUNT).map(|y| {
        let (blocks, biomes) = palettes.blank();
        PackedSection { y, blocks, biomes }
    }));
    let mut add = |section: Cursor<'_, 'a>| {
        let (mut y, (blocks, biomes)) = (None, palettes.blank());
        let (mut blocks, mut biomes) = (Some(blocks), Some(biomes));
        section.each_field(|name, value| match name {
            b"Y" => y = value.tag().i32(),
            b"block_states" => blocks = palettes.blocks(value, tally),
            b"biomes" => biomes = palettes.biomes(value, tally),
            _ => {}
        });
        let y = y.ok_or("a section has no Y")?;
        let malformed = |what| format!("the {what} of its section {y} do not match their palette");
        if let Some(place) = sections.get_mut(y.wrapping_sub(MIN_Y / 16) as usize) {
            place.blocks = blocks.ok_or_else(|| malformed("blocks"))?;
            place.biomes = biomes.ok_or_else(|| malformed("biomes"))?;
        } else if blocks.is_some_and(|it| it.palette().iter().any(|state| !state.is_air())) {
            tally.add(Topic::ChunkData, "sections below y=-64 or above y=319", 1);
        }
        Ok(())
    };
    let mut outcome = Ok(());
    saved.each_item(|section| {
        if outcome.is_ok() {
            outcome = add(section);
        }
    });
    outcome.map(|()| sections)
}
