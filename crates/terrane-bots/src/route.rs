//! Where a bot goes: to its anchor, then around it.

use std::f64::consts::TAU;

use terrane_data::{Rotation, Vec3};

/// Blocks a tick when walking, and when sprinting in creative flight.
const WALK_SPEED: f64 = 0.215;
const FLY_SPEED: f64 = 1.08;

/// During the flight, a teleport of less than this is the server holding the bot back.
const SETBACK_BLOCKS: f64 = 32.0;
const WALKING_SETBACK_BLOCKS: f64 = 4.0;
/// A setback takes a bot up by no more than this.
const SETBACK_RISE: f64 = 1.5;

/// How long a roaming group has for each flight.
const LEG_TICKS: u64 = 560;
/// How far from the middle of a roaming group its members may be, along each axis.
const SCATTER_BLOCKS: f64 = 48.0;

pub struct Route {
    pub position: Vec3,
    pub rotation: Rotation,
    anchor: Vec3,
    radius: f64,
    angle: f64,
    is_travelling: bool,
}

/// The way of one bot whose group roams.
pub struct Tour {
    middle: Vec3,
    radius: f64,
    group: u32,
    groups: u32,
}

impl Route {
    pub fn new(start: Vec3, anchor: Vec3, rng: &mut fastrand::Rng) -> Self {
        Self {
            position: start,
            rotation: Rotation::default(),
            anchor,
            radius: 2.0 + 4.0 * rng.f64(),
            angle: TAU * rng.f64(),
            is_travelling: start != anchor,
        }
    }

    pub fn is_travelling(&self) -> bool {
        self.is_travelling
    }

    pub fn teleport(&mut self, to: Vec3) {
        (self.position, self.anchor, self.is_travelling) = (to, to, false);
    }

    pub fn fly_to(&mut self, anchor: Vec3) {
        (self.anchor, self.is_travelling) = (anchor, true);
    }

    pub fn stop_travelling(&mut self) {
        if std::mem::take(&mut self.is_travelling) {
            self.anchor = self.position;
        }
    }

    /// Takes a teleport as a refused move or a pull to the ground, if it is short enough for that.
    pub fn set_back(&mut self, to: Vec3) -> bool {
        let way = to - self.position;
        let is_setback = match self.is_travelling {
            true => way.length() < SETBACK_BLOCKS,
            false => way.level().length() < WALKING_SETBACK_BLOCKS && way.y <= SETBACK_RISE,
        };
        if is_setback {
            (self.position, self.anchor.y) = (to, to.y);
        }
        is_setback
    }

    /// Moves by one tick. `go` is given the bot's place and the way that it wants to go, and says
    /// where that ends.
    pub fn step(&mut self, go: impl FnOnce(Vec3, Vec3) -> Vec3) {
        if self.is_travelling {
            // It does not come down again behind a hill.
            self.anchor.y = self.anchor.y.max(self.position.y);
            self.approach(self.anchor, FLY_SPEED, go);
            self.is_travelling = (self.anchor - self.position).level().length() > 1e-6;
        } else {
            self.angle = (self.angle + WALK_SPEED / self.radius) % TAU;
            let (sin, cos) = self.angle.sin_cos();
            self.approach(self.anchor + Vec3::new(cos, 0.0, sin) * self.radius, WALK_SPEED, go);
        }
    }

    /// The same, but the ground decides its height.
    pub fn step_on_foot(&mut self, go: impl FnOnce(Vec3, Vec3) -> Vec3) {
        self.anchor.y = self.position.y;
        self.step(go);
    }

    fn approach(&mut self, target: Vec3, speed: f64, go: impl FnOnce(Vec3, Vec3) -> Vec3) {
        let way = target - self.position;
        self.position = go(self.position, way * (speed / way.length()).min(1.0));
        self.rotation.yaw = (-way.x).atan2(way.z).to_degrees() as f32;
    }
}

impl Tour {
    pub fn new(spawn: Vec3, group: u32, groups: u32, radius: u32, rng: &mut fastrand::Rng) -> Self {
        let mut scatter = || SCATTER_BLOCKS * (2.0 * rng.f64() - 1.0);
        let middle = spawn + Vec3::new(scatter(), 0.0, scatter());
        Self { middle, radius: radius.into(), group, groups }
    }

    /// Where to go, at an age at which a flight begins: home and to its partner, in turn.
    /// Every second pair sets out a flight later, so that some part while others meet.
    pub fn departure(&self, age_ticks: u64) -> Option<Vec3> {
        let leg = age_ticks.is_multiple_of(LEG_TICKS).then_some(age_ticks / LEG_TICKS)?;
        let leg = leg.saturating_sub(u64::from(self.group / 2 % 2));
        let towards = match (leg % 2, self.group % 2) {
            (0, _) => 0.0,
            (_, 0) => 0.35,
            _ => -0.35,
        };
        let angle = TAU * (f64::from(self.group) + towards) / f64::from(self.groups);
        Some(self.middle + Vec3::new(angle.cos(), 0.0, angle.sin()) * self.radius)
    }
}

/// A group's place relative to the spawn, on a square grid that is centred there.
pub fn group_offset(group: u32, groups: u32, spacing: u32) -> Vec3 {
    let side = f64::from(groups).sqrt().ceil() as u32;
    let centred = |index: u32, count: u32| f64::from(index) - f64::from(count - 1) / 2.0;
    let (x, z) = (centred(group % side, side), centred(group / side, groups.div_ceil(side)));
    Vec3::new(x, 0.0, z) * f64::from(spacing)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAR: Vec3 = Vec3::new(300.0, 0.0, -400.0);

    fn flight() -> Route {
        Route::new(Vec3::ZERO, FAR, &mut fastrand::Rng::with_seed(1))
    }

    fn run(route: &mut Route, ticks: u32, top_speed: f64) {
        for _ in 0..ticks {
            let before = route.position;
            route.step(|from, way| from + way);
            assert!((route.position - before).length() <= top_speed + 1e-9);
        }
    }

    #[test]
    fn a_bot_flies_to_its_anchor_and_then_walks_near_it() {
        let mut route = flight();
        run(&mut route, 462, FLY_SPEED);
        assert!(route.is_travelling());
        run(&mut route, 1, FLY_SPEED);
        run(&mut route, 1000, WALK_SPEED);
        assert!((1.0..=6.0).contains(&(route.position - FAR).length()));
    }

    #[test]
    fn a_teleport_moves_the_anchor_unless_it_is_a_setback_in_flight() {
        let mut route = flight();
        run(&mut route, 10, FLY_SPEED);
        assert!(route.set_back(Vec3::ZERO) && route.is_travelling());
        assert!(!route.set_back(-FAR));
        route.teleport(-FAR);
        run(&mut route, 1000, WALK_SPEED);
        assert!((route.position + FAR).length() <= 6.0);
    }

    #[test]
    fn a_bot_that_is_pulled_down_keeps_its_circle_at_the_new_height() {
        let mut route = flight();
        route.stop_travelling();
        for _ in 0..20 {
            run(&mut route, 30, WALK_SPEED);
            assert!(route.set_back(route.position - Vec3::new(0.0, 1.0, 0.0)));
        }
        assert!(route.position.y == -20.0 && route.position.level().length() <= 6.0);
        assert!(!route.set_back(FAR));
    }

    #[test]
    fn roaming_groups_meet_in_pairs_and_part_again() {
        let tour = |group| Tour::new(Vec3::ZERO, group, 6, 600, &mut fastrand::Rng::with_seed(1));
        let apart = |leg| {
            let [a, b] = [0, 1].map(|group| tour(group).departure(leg * LEG_TICKS).unwrap());
            (a - b).length().round()
        };
        assert_eq!([0, 1, 2, 3].map(apart), [600.0, 188.0, 600.0, 188.0]);
        assert_eq!(tour(0).departure(1), None);
    }

    #[test]
    fn groups_stand_on_a_grid_around_the_spawn() {
        assert_eq!(group_offset(0, 1, 640), Vec3::ZERO);
        let corners = [0, 1, 2, 3].map(|group| group_offset(group, 4, 10)).map(|at| (at.x, at.z));
        assert_eq!(corners, [(-5.0, -5.0), (5.0, -5.0), (-5.0, 5.0), (5.0, 5.0)]);
    }
}
