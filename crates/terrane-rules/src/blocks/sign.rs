//! Writing on signs, and dyeing and waxing them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::properties::{FACING, ROTATION};
use terrane_data::{Block, BlockPos, BlockState, Direction, Hand, Item, Rotation, Text, Vec3};
use terrane_world::{
    BlockBehaviour, BlockData, BlockEntity, Click, Detail, EntityMut, Event, EventKind, Notice,
    Player, Region, Registries,
};

use super::families::tagged;
use super::plain::{Front, oriented};
use crate::asking::guards_allow;
use crate::items::use_up;
use crate::reach::{correct_block, may_build, stays_near};

/// Twice what the editor lets a player type.
const MAX_LINE_CHARS: usize = 96;
/// Every visitor is sent them all.
pub const MAX_SIGNS_PER_CHUNK: usize = 1024;

/// What a sign says. Its JSON is its saved form.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    /// The front, then the back.
    pub sides: [SignSide; 2],
    pub is_waxed: bool,
}

/// One face of a sign.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SignSide {
    pub lines: [Text; 4],
    /// The name of a dye, if it is not black.
    pub color: Option<String>,
    pub glows: bool,
}

struct SignBlock {
    front: Front,
    /// What each item does to a sign.
    treatments: Vec<(Item, Treatment)>,
}

#[derive(Clone, Copy)]
enum Treatment {
    Wax,
    Glow(bool),
    Dye(&'static str),
}

const KIND: &str = "terrane:sign";

pub(super) fn register(registries: &mut Registries) {
    let treatment = |item: Item| match item.name() {
        "honeycomb" => Some(Treatment::Wax),
        "glow_ink_sac" => Some(Treatment::Glow(true)),
        "ink_sac" => Some(Treatment::Glow(false)),
        name => name.strip_suffix("_dye").map(Treatment::Dye),
    };
    let treatments: Vec<_> =
        Item::all().filter_map(|item| Some((item, treatment(item)?))).collect();
    let family = |front| SignBlock { front, treatments: treatments.clone() };
    registries.blocks.set(tagged("all_signs"), family(Front::ToPlayer));
    registries.blocks.set(tagged("wall_signs"), family(Front::OutOfWall));
    registries.blocks.set(tagged("wall_hanging_signs"), family(Front::AlongWall));
    registries.add_block_data(KIND, |json| match serde_json::from_str::<Sign>(json) {
        Ok(sign) => Ok(Arc::new(sign)),
        Err(error) => Err(error.to_string()),
    });
}

/// Whether this is a sign of any kind.
pub fn is_sign(registries: &Registries, state: BlockState) -> bool {
    registries.blocks.family::<SignBlock>(state.block()).is_some()
}

/// Only the sign that the player was given the editor for takes text, and only once.
pub(crate) fn finish_sign(
    region: &mut Region<'_>,
    player: &mut Player,
    at: BlockPos,
    is_front: bool,
    lines: [String; 4],
) {
    let was_editing = player.editing.take_if(|editing| *editing == at).is_some();
    // A guard may have begun since the editor opened.
    let may_write = was_editing
        && guards_allow(region, player, EventKind::BlockUse, at)
        && is_sign(region.registries, region.block_or_air(at))
        && !sign_at(region, at).is_waxed
        && stays_near(player, at);
    let lines = if may_write { review(region, player, at, is_front, lines) } else { None };
    // A handler may have changed the block.
    let state = region.block_or_air(at);
    if !is_sign(region.registries, state) {
        return;
    }
    let mut sign = sign_at(region, at);
    let Some(lines) = lines else {
        return player.notify(Notice::BlockData { at, state, data: Arc::new(sign) });
    };
    sign.sides[usize::from(!is_front)].lines = lines;
    write_sign(region, player, at, sign);
}

/// What the listeners leave of the lines, unless they cancel the change.
fn review(
    region: &mut Region<'_>,
    player: &mut Player,
    at: BlockPos,
    is_front: bool,
    lines: [String; 4],
) -> Option<[Text; 4]> {
    let cut = |line: String| Text::literal(String::from_iter(line.chars().take(MAX_LINE_CHARS)));
    let lines = lines.map(cut);
    let change = || Detail::Sign { at, is_front, lines: Box::new(lines.clone()) };
    match region.raise(EventKind::SignChange, EntityMut::Player(player), change) {
        Some(Event { is_cancelled: true, .. }) => None,
        Some(Event { detail: Detail::Sign { lines, .. }, .. }) => Some(*lines),
        _ => Some(lines),
    }
}

impl BlockData for Sign {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

impl BlockBehaviour for SignBlock {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, self.front, click)
    }

    fn placed(&self, region: &mut Region<'_>, at: BlockPos, player: &mut Player) {
        // The client opens the editor only on a sign that it has.
        correct_block(region, player, at);
        open_editor(player, at, true);
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        let at = click.block;
        let before = sign_at(region, at);
        if before.is_waxed || !may_build(region, player, at) {
            return true;
        }
        let is_front = self.front == Front::OutOfWall
            || faces(region.block_or_air(at), player.eyes() - at.center());
        let held = player.held(Hand::Main).map(|stack| stack.item);
        let mut sign = before.clone();
        let side = &mut sign.sides[usize::from(!is_front)];
        match self.treatments.iter().find(|(item, _)| Some(*item) == held) {
            Some((_, Treatment::Wax)) => sign.is_waxed = true,
            Some((_, Treatment::Glow(glows))) => side.glows = *glows,
            Some((_, Treatment::Dye(color))) => side.color = Some(color.to_string()),
            None => {}
        }
        if sign == before {
            open_editor(player, at, is_front);
        } else if write_sign(region, player, at, sign) {
            use_up(region, player, Hand::Main);
        }
        true
    }
}

fn open_editor(player: &mut Player, at: BlockPos, is_front: bool) {
    player.editing = Some(at);
    player.notify(Notice::OpenSignEditor { at, is_front });
}

/// Says whether the chunk had room for it.
fn write_sign(region: &mut Region<'_>, player: &mut Player, at: BlockPos, sign: Sign) -> bool {
    let is_new = region.block_entity(at).is_none_or(|held| held.data.is_none());
    if is_new && region.block_entities(at).with_data_in(at.chunk()) >= MAX_SIGNS_PER_CHUNK {
        player.notify(Notice::Chat(
            format!("A chunk can hold {MAX_SIGNS_PER_CHUNK} signs with text").into(),
        ));
        player.notify(Notice::BlockData {
            at,
            state: region.block_or_air(at),
            data: Arc::new(Sign::default()),
        });
        return false;
    }
    region.block_entities(at).edit(at, |held| held.data = Some(Arc::new(sign)));
    true
}

fn sign_at(region: &Region<'_>, at: BlockPos) -> Sign {
    region.block_entity(at).and_then(BlockEntity::data).cloned().unwrap_or_default()
}

/// Whether somebody who is this far from the sign's middle sees its front.
fn faces(sign: BlockState, away: Vec3) -> bool {
    let front = match sign.value(FACING).map(Direction::offset) {
        Some((x, _, z)) => Vec3::new(x.into(), 0.0, z.into()),
        None => Rotation::new(f32::from(sign.value(ROTATION).unwrap_or(0)) * 22.5, 0.0).direction(),
    };
    front.x * away.x + front.z * away.z >= 0.0
}
