//! Writing on signs, and dyeing and waxing them.

use bytes::Bytes;
use terrane_data::{BlockPos, BlockState, ChunkPos, Text, Vec3};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{OpenSignEditor, SignFace, SignText, SystemChat};
use terrane_protocol::serverbound::Hand;

use super::{facing, is_any};
use crate::block_entities::{BlockContent, BlockEntity};
use crate::cell::Contents;
use crate::player::Player;
use crate::plugin::EventKind;
use crate::region::Region;

/// Twice what the editor lets a player type.
const MAX_LINE_CHARS: usize = 96;
/// Every visitor is sent them all.
pub const MAX_SIGNS_PER_CHUNK: usize = 1024;

/// What a sign says.
#[derive(Clone, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Sign {
    /// The front, then the back.
    pub sides: [Side; 2],
    pub is_waxed: bool,
}

/// One face of a sign.
#[derive(Clone, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Side {
    pub lines: [Text; 4],
    /// The name of a dye, if not black.
    pub color: Option<String>,
    pub glows: bool,
}

impl Player {
    /// Acts on a right click, and says whether the block is a sign.
    pub(crate) fn use_sign(&mut self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        let Some(state) = region.block(at).ok().filter(|&state| is_sign(state)) else {
            return false;
        };
        let (before, is_front) = (sign_at(region, at), faces(state, self.eyes() - at.center()));
        if before.is_waxed || !self.may_build(region.game(), at) {
            return true;
        }
        let mut sign = before.clone();
        let side = &mut sign.sides[usize::from(!is_front)];
        match self.state.inventory.held(Hand::Main).map_or("", |stack| stack.item.name()) {
            "honeycomb" => sign.is_waxed = true,
            "glow_ink_sac" => side.glows = true,
            "ink_sac" => side.glows = false,
            name => side.color = name.strip_suffix("_dye").map(Into::into).or(side.color.take()),
        }
        if sign == before {
            self.open_sign_editor(at, is_front);
        } else if self.write_sign(region, at, sign) {
            self.use_up(region.game(), Hand::Main);
        }
        true
    }

    /// Opens the editor, if the block that has just been placed is a sign.
    pub(crate) fn begin_sign(&mut self, region: &mut Region<'_, '_>, at: BlockPos) {
        if region.block(at).is_ok_and(is_sign) {
            // The client opens the editor only on a sign that it has.
            self.correct(region, at);
            self.open_sign_editor(at, true);
        }
    }

    /// Only the sign that the player was given the editor for takes text, and only once.
    pub(crate) fn finish_sign(
        &mut self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        is_front: bool,
        lines: [String; 4],
    ) {
        // A guard may have begun since the editor opened.
        let may_write = self.editing.take_if(|editing| *editing == at).is_some()
            && self.guards_allow(region, EventKind::BlockUse, at);
        let Some(state) = region.block(at).ok().filter(|&state| is_sign(state)) else { return };
        let mut sign = sign_at(region, at);
        if !may_write || sign.is_waxed || !self.stays_near(at) {
            return self.send(&sign.packet(at, state));
        }
        let cut =
            |line: String| Text::literal(String::from_iter(line.chars().take(MAX_LINE_CHARS)));
        sign.sides[usize::from(!is_front)].lines = lines.map(cut);
        self.write_sign(region, at, sign);
    }

    fn open_sign_editor(&mut self, position: BlockPos, is_front: bool) {
        self.editing = Some(position);
        self.send(&OpenSignEditor { position, is_front });
    }

    fn write_sign(&mut self, region: &mut Region<'_, '_>, at: BlockPos, sign: Sign) -> bool {
        let state = region.block(at).expect("the sign has just been read");
        let is_new = region.block_entity(at).and_then(BlockEntity::sign).is_none();
        if is_new && region.block_entities(at).signs_in(at.chunk()) >= MAX_SIGNS_PER_CHUNK {
            let limit = format!("A chunk can hold {MAX_SIGNS_PER_CHUNK} signs with text");
            self.send(&SystemChat(&limit.into()));
            self.send(&Sign::default().packet(at, state));
            return false;
        }
        region.block_entities(at).set_content(at, BlockContent::Sign(Box::new(sign)));
        true
    }
}

impl Contents {
    /// Gives the chunks new packets for the signs that have changed, and returns those for viewers.
    pub(crate) fn repack_signs(&mut self, framing: Framing) -> Vec<(ChunkPos, Bytes)> {
        let mut packets = Vec::new();
        for at in std::mem::take(&mut self.block_entities.rewritten) {
            let sign = self.block_entities.get(at).and_then(BlockEntity::sign);
            let state = self.terrain.block(at).filter(|&state| is_sign(state));
            let packet = sign.zip(state).map(|(sign, state)| {
                let mut bytes = Vec::new();
                framing.write(&mut bytes, &sign.packet(at, state));
                Bytes::copy_from_slice(&bytes)
            });
            if let Some(chunk) = self.terrain.chunk_mut(at.chunk()) {
                chunk.set_sign(at, packet.clone());
            }
            packets.extend(packet.map(|packet| (at.chunk(), packet)));
        }
        packets
    }
}

impl Sign {
    fn packet(&self, position: BlockPos, state: BlockState) -> SignText<'_> {
        let sides = self.sides.each_ref().map(|Side { lines, color, glows }| SignFace {
            lines,
            color: color.as_deref().unwrap_or("black"),
            glows: *glows,
        });
        let kind = state.block().entity_type_id().expect("a sign has a block entity");
        SignText { position, kind, sides, is_waxed: self.is_waxed }
    }
}

/// Whether this is a sign of any kind.
pub fn is_sign(state: BlockState) -> bool {
    is_any(state, &["_sign"])
}

fn sign_at(region: &mut Region<'_, '_>, at: BlockPos) -> Sign {
    region.block_entity(at).and_then(BlockEntity::sign).cloned().unwrap_or_default()
}

/// Whether somebody who is this far from the sign's middle sees its front.
fn faces(sign: BlockState, away: Vec3) -> bool {
    let sixteenths = sign.get("rotation").and_then(|turn| turn.parse::<f32>().ok());
    let front = match facing(sign).map(|side| side.offset()) {
        Some((x, _, z)) => Vec3::new(x.into(), 0.0, z.into()),
        None => terrane_data::Rotation::new(sixteenths.unwrap_or(0.0) * 22.5, 0.0).direction(),
    };
    is_any(sign, &["_wall_sign"]) || front.x * away.x + front.z * away.z >= 0.0
}
