//! The border, the weather, boss bars and forced chunks.

use terrane_data::nbt::{Fields, Tag};
use terrane_data::{BarColor, BarStyle};
use terrane_data::{ChunkPos, Text};
use terrane_world::{Border, BossBar, Spell, is_in_world};

use crate::tally::{Tally, Topic};
use crate::upgrade;

/// The data version of 1.21.11, since when the border counts in ticks and not by the clock.
const BORDER_IN_TICKS: i32 = 4671;

/// `saved` is the compound that replaced the level's own fields in 1.21.9.
pub(super) fn border(
    saved: Tag<'_>,
    level: &Fields<'_>,
    version: i32,
    tally: &mut Tally,
) -> Border {
    let get = |new, old| saved.get(new).or(level.get(old)).float();
    let (usual, in_ticks) = (Border::default(), version >= BORDER_IN_TICKS);
    let width = |size: f64| size.clamp(1.0, Border::MAX_SIZE);
    let warning =
        get("warning_time", "BorderWarningTime").map(|it| if in_ticks { it } else { 20.0 * it });
    let border = Border {
        center: [get("center_x", "BorderCenterX"), get("center_z", "BorderCenterZ")]
            .map(|it| it.unwrap_or(0.0)),
        size: get("size", "BorderSize").map_or(usual.size, width),
        moving: None,
        damage_per_block: get("damage_per_block", "BorderDamagePerBlock")
            .unwrap_or(usual.damage_per_block),
        damage_buffer: get("safe_zone", "BorderSafeZone").unwrap_or(usual.damage_buffer),
        warning_blocks: get("warning_blocks", "BorderWarningBlocks")
            .map_or(usual.warning_blocks, |it| it as i32),
        warning_ticks: warning.map_or(usual.warning_ticks, |it| it as i32),
    };
    let left = get("lerp_time", "BorderSizeLerpTime")
        .map_or(0.0, |it| if in_ticks { it } else { it / 50.0 });
    let border = match get("lerp_target", "BorderSizeLerpTarget") {
        Some(to) if left > 0.0 => border.resized(width(to), left as u32),
        _ => border,
    };
    tally.add(Topic::WorldData, "a border that cannot be", border.check().is_err().into());
    border.check().map_or(usual, |()| border)
}

/// `saved` is the compound that replaced the level's own fields in 26.1.
pub(super) fn weather(saved: Tag<'_>, level: &Fields<'_>) -> Option<[Spell; 2]> {
    let get = |new, old| i64::from(saved.get(new).or(level.get(old)).i32().unwrap_or(0));
    let clear_ticks = get("clear_weather_time", "clearWeatherTime");
    let spells =
        [("raining", "rain_time", "rainTime"), ("thundering", "thunder_time", "thunderTime")];
    let spells = spells.map(|(flag, new, old)| match clear_ticks {
        1.. => Spell { is_on: false, ticks: clear_ticks },
        _ => Spell { is_on: get(flag, flag) != 0, ticks: get(new, old) },
    });
    // With no time left, the game has yet to choose how long it lasts.
    let chosen =
        |spell: Spell| Spell { ticks: if spell.ticks > 0 { spell.ticks } else { 12_000 }, ..spell };
    spells.iter().any(|spell| spell.is_on || spell.ticks > 0).then(|| spells.map(chosen))
}

pub(super) fn boss_bars(saved: Tag<'_>, version: i32, tally: &mut Tally) -> Vec<(String, BossBar)> {
    let bars = Vec::from_iter(saved.fields().iter().map(|(id, bar)| {
        let bar = bar.fields();
        let name = Some(bar.get("Name")).filter(|name| name.exists());
        let plain = BossBar::new(
            name.map_or_else(Text::default, |it| upgrade::text(&it.tree(), version, tally)),
        );
        let color = BarColor::ALL.into_iter().find(|it| Some(it.name()) == bar.get("Color").str());
        let style =
            BarStyle::ALL.into_iter().find(|it| Some(it.name()) == bar.get("Overlay").str());
        let bar = BossBar {
            color: color.unwrap_or(plain.color),
            style: style.unwrap_or(plain.style),
            value: bar.get("Value").i32().unwrap_or(0).max(0),
            max: bar.get("Max").i32().unwrap_or(plain.max).max(1),
            is_visible: bar.get("Visible").is_true(),
            players: bar.get("Players").items().filter_map(Tag::uuid).collect(),
            ..plain
        };
        (id.to_owned(), bar)
    }));
    tally.add(Topic::Imported, "boss bars", bars.len() as u64);
    bars
}

/// They were packed into longs until 1.21.5 made them one kind of ticket.
pub(super) fn forced_chunks(saved: Tag<'_>, tally: &mut Tally) -> Vec<ChunkPos> {
    let packed =
        saved.get("Forced").items().filter_map(Tag::int).map(|it| [it as i32, (it >> 32) as i32]);
    let tickets = saved.get("tickets").items().filter(|it| it.get("type").id() == Some("forced"));
    let all = packed.chain(tickets.filter_map(|ticket| ticket.get("chunk_pos").array(Tag::i32)));
    let is_near = |&[x, z]: &[i32; 2]| {
        is_in_world(terrane_data::Vec3::new(16.0 * f64::from(x), 0.0, 16.0 * f64::from(z)))
    };
    let chunks = Vec::from_iter(all.filter(is_near).map(|[x, z]| ChunkPos::new(x, z)));
    tally.add(Topic::Imported, "forced chunks", chunks.len() as u64);
    chunks
}
