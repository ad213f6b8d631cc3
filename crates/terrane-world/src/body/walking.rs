//! Taking a client's word for where it is, within the limits of speed, walls and flight.
//!
//! A move that is refused puts the client back. It never ends the connection.

use terrane_data::{BlockState, CollisionBox, Rotation, Vec3};

use crate::entity::{Pose, Surroundings};
use crate::grid::is_in_world;
use crate::player::Player;
use crate::region::Region;

/// A body this near the ground has landed.
const TOUCHING: f64 = 1e-3;

/// What a body finds at the end of a move.
pub(super) struct Footing {
    /// The block that it has landed on.
    pub(super) ground: Option<BlockState>,
    pub(super) is_in_water: bool,
    /// By water, a ladder or a cobweb, which end a fall.
    pub(super) is_caught: bool,
}

impl Player {
    pub(crate) fn walk(
        &mut self,
        region: &mut Region<'_, '_>,
        position: Option<Vec3>,
        rotation: Option<Rotation>,
        on_ground: bool,
    ) {
        if self.awaiting_confirmation || self.is_dead() {
            return;
        }
        let before = self.state.pose;
        let rotation = rotation.map_or(before.rotation, |Rotation { yaw, pitch }| {
            Rotation::new(yaw % 360.0, pitch.clamp(-90.0, 90.0))
        });
        let mut pose = Pose { position: position.unwrap_or(before.position), rotation, on_ground };
        let (to, game) = (pose.position, region.game());
        if !is_in_world(to) || region.0.cell(pose.cell()).is_err() {
            return self.refuse_move();
        }
        let now = region.0.engine().now();
        let may_fly = !self.is_vulnerable() || self.movement.lag.may_still_fly(now);
        let blocks = self.blocks_towards(region, to, now);
        if !self.keeps_pace(&blocks, to - before.position, may_fly, game.players_time(now)) {
            return self.refuse_move();
        }
        let Some(track) = self.track_to(&blocks, to, now) else { return self.refuse_move() };
        if may_fly {
            self.movement.track = track;
            self.flight.take_off(to.y);
            self.movement.silence.note_move(true);
            if pose != before {
                self.state.edit().pose = pose;
            }
            return;
        }
        match self.pull_down(&blocks, to) {
            Some(lower) => {
                self.put_at(lower, None);
                pose = self.state.pose;
            }
            None => self.movement.track = track,
        }
        let footing = self.footing(&blocks.around, before.position, pose);
        pose.on_ground = footing.ground.is_some();
        if pose != self.state.pose {
            self.state.edit().pose = pose;
        }
        let step = pose.position - before.position;
        self.tire_by_moving(game, step, before.on_ground, &footing);
        self.fall(region, step.y, &footing);
    }

    fn refuse_move(&mut self) {
        self.flight.stall();
        self.put_at(self.state.pose.position, None);
    }

    pub(super) fn footing(
        &self,
        around: &Surroundings<'_>,
        from: Vec3,
        Pose { position: to, on_ground, .. }: Pose,
    ) -> Footing {
        let lands_at = |feet: Vec3| {
            let body = self.body_at(feet);
            let below = CollisionBox::of_body(feet - Vec3::new(0.0, 0.2, 0.0), 0.6, 0.0).blocks();
            let middle = [around.block_at(feet - Vec3::new(0.0, 0.2, 0.0))].into_iter();
            let solid = |state: &BlockState| !state.collision_boxes().is_empty();
            (around.drop_below(body, 2.0 * TOUCHING) <= TOUCHING).then(|| {
                middle
                    .chain(below.map(|at| around.block_at(at.center())))
                    .find(solid)
                    .unwrap_or_default()
            })
        };
        // A client falls before it moves across, so it can land on an edge and leave it at once.
        let ground =
            lands_at(to).or_else(|| lands_at(Vec3 { y: to.y, ..from }).filter(|_| on_ground));
        let inside = self.body_at(to).grown(-TOUCHING, -TOUCHING).blocks();
        let inside: Vec<_> = inside.map(|at| around.block_at(at.center())).collect();
        let is_caught = around.block_at(to).is_climbable()
            || inside.iter().any(|it| it.has_fluid() || it.slows_falling());
        Footing { ground, is_in_water: inside.iter().any(|it| it.is_water()), is_caught }
    }
}
