//! How a bot gets along among the blocks: as the game's client does, up or down first and then across.

use std::f64::consts::TAU;

use terrane_data::{BlockPos, CollisionBox, Vec3};

use crate::terrain::Terrain;

// In blocks and ticks.
const GRAVITY: f64 = 0.08;
const DRAG: f64 = 0.98;
const JUMP: f64 = 0.42;
const SWIMMING_RISE: f64 = 0.1;
/// How long a flying bot goes aside to get out from under something.
const DETOUR_TICKS: u8 = 6;

pub struct Legs {
    pub on_ground: bool,
    rise: f64,
    /// Whether its last step ran into something.
    is_blocked: bool,
    /// The way aside, and for how many more ticks.
    detour: (Vec3, u8),
    rng: fastrand::Rng,
}

impl Legs {
    pub fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self { on_ground: false, rise: 0.0, is_blocked: false, detour: (Vec3::ZERO, 0), rng }
    }

    /// A teleport takes a body's speed away.
    pub fn stop(&mut self) {
        (self.on_ground, self.rise) = (false, 0.0);
    }

    /// Where a step along `way` ends. The bot falls, swims, and jumps at what is in its way.
    pub fn walk(&mut self, terrain: &Terrain, from: Vec3, way: Vec3) -> Vec3 {
        if !knows_the_way(terrain, from, way) {
            return from;
        }
        let is_swimming = terrain.block(from.block()).has_fluid();
        if self.is_blocked && (self.on_ground || is_swimming) {
            self.rise = JUMP;
        } else if is_swimming {
            self.rise = SWIMMING_RISE;
        }
        let moved = slide(terrain, from, Vec3 { y: self.rise, ..way });
        self.is_blocked = moved.level() != way.level();
        self.on_ground = self.rise < 0.0 && moved.y != self.rise;
        self.rise = (if moved.y == self.rise { self.rise } else { 0.0 } - GRAVITY) * DRAG;
        from + moved
    }

    /// The same for a bot that does not fall. It rises over what is in its way, and with
    /// `must_arrive` it also looks for a way out from under a roof.
    pub fn fly(&mut self, terrain: &Terrain, from: Vec3, way: Vec3, must_arrive: bool) -> Vec3 {
        let speed = way.length();
        if !knows_the_way(terrain, from, way) {
            return from;
        } else if self.detour.1 > 0 {
            self.detour.1 -= 1;
            return from + slide(terrain, from, self.detour.0 * speed);
        }
        for wanted in [way, way.level()] {
            let moved = slide(terrain, from, wanted);
            if moved.level() == way.level() {
                return from + moved;
            }
        }
        let moved = slide(terrain, from, Vec3::new(0.0, speed, 0.0));
        if must_arrive && moved.y < speed {
            let (sin, cos) = (TAU * self.rng.f64()).sin_cos();
            self.detour = (Vec3::new(0.7 * cos, 0.7, 0.7 * sin), DETOUR_TICKS);
        }
        from + moved
    }
}

fn body_at(feet: Vec3) -> CollisionBox {
    CollisionBox::of_body(feet, 0.6, 1.8)
}

/// A bot waits for a chunk that it lacks.
fn knows_the_way(terrain: &Terrain, from: Vec3, way: Vec3) -> bool {
    terrain.has(body_at(from).grown(way.length(), 0.0))
}

/// How much of `way` a body covers.
fn slide(terrain: &Terrain, from: Vec3, way: Vec3) -> Vec3 {
    let mut body = body_at(from);
    let solids = |at: BlockPos| terrain.block(at).collision_boxes();
    let y = body.slide::<1>(way.y, solids);
    let x = body.slide::<0>(way.x, solids);
    let z = body.slide::<2>(way.z, solids);
    Vec3 { x, y, z }
}
