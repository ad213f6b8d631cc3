//! Coming back after a death, at a bed, a place set by command, or the world's spawn.

use terrane_data::{BlockPos, CollisionBox, Vec3};
use terrane_world::{
    Attribute, Mining, MirroredScores, Notice, Player, Region, SpawnPoint, Vitals, Wounds,
};

use crate::attributes::attribute;
use crate::blocks::is_bed;

/// The floor beside the point's bed, or else the lowest place at or above the point where a body
/// fits. It is `None` if the bed is gone.
pub fn find_landing(region: &Region<'_>, point: SpawnPoint) -> Option<Vec3> {
    let at = point.at.pos;
    if point.is_bed && !is_bed(region.registries, region.block_or_air(at)) {
        return None;
    }
    let fits = |feet: Vec3| {
        let body = CollisionBox::of_body(feet, 0.6, 1.8);
        body.blocks().all(|at| {
            let boxes = region.block_or_air(at).collision_boxes();
            !boxes.iter().any(|solid| solid.moved(at.corner()).overlaps(&body))
        })
    };
    if point.is_bed {
        let beside =
            [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, z)| at.offset(x, 0, z).bottom_center());
        let has_floor = |feet: Vec3| !fits(feet - Vec3::new(0.0, 0.5, 0.0));
        if let Some(feet) = beside.into_iter().find(|&feet| fits(feet) && has_floor(feet)) {
            return Some(feet);
        }
    }
    let top = region.world.dimension.height.max_y() + 1;
    let places = (at.y..=top).map(|y| BlockPos { y, ..at }.bottom_center());
    Some(places.take(1024).find(|&feet| fits(feet)).unwrap_or(at.bottom_center()))
}

/// Brings a dead player back. Move it to its spawn point in the same step.
pub fn revive(player: &mut Player) {
    let state = player.state.edit();
    state.vitals = Vitals::FRESH;
    state.flying = false;
    state.inventory.stow_cursor();
    player.state.edit().vitals.health = attribute(player, Attribute::MaxHealth);
    player.wounds = Wounds::default();
    player.mirrored_scores = MirroredScores::default();
    give_new_body(player);
}

/// Has the client start afresh, as it must after a death and in another world.
pub(crate) fn give_new_body(player: &mut Player) {
    player.sneaking = false;
    player.sprinting = false;
    player.using = None;
    player.editing = None;
    player.mining = Mining::default();
    player.is_new_body = true;
    player.shown.lose_track();
    if !player.notices.iter().any(|notice| matches!(notice, Notice::NewBody)) {
        player.notify(Notice::NewBody);
    }
}
