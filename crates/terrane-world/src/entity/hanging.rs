//! The space that a frame or a painting takes. Its position is the middle of the block that it hangs in.

use terrane_data::properties::Axis;
use terrane_data::{CollisionBox, EntityOptions, EntityType, Vec3};

const DEPTH: f64 = 1.0 / 16.0;
const FRAME_SIZE: f64 = 0.75;

pub fn hanging_body(kind: EntityType, position: Vec3, options: &EntityOptions) -> CollisionBox {
    let facing = options.facing();
    let along = |(x, y, z): (i32, i32, i32)| Vec3::new(x.into(), y.into(), z.into());
    let mut middle = position.block().center() - along(facing.offset()) * (0.5 - DEPTH / 2.0);
    let [mut width, mut height] = [FRAME_SIZE; 2];
    if kind == EntityType::PAINTING {
        // An even number of blocks has no middle one, so the spare block goes anticlockwise, and up.
        let size = options.painting_size();
        let [aside, up] = size.map(|blocks| if blocks % 2 == 0 { 0.5 } else { 0.0 });
        middle = middle - along(facing.clockwise().offset()) * aside + Vec3::new(0.0, up, 0.0);
        [width, height] = size.map(f64::from);
    }
    let size = match facing.axis() {
        Axis::X => Vec3::new(DEPTH, height, width),
        Axis::Y => Vec3::new(width, DEPTH, height),
        Axis::Z => Vec3::new(width, height, DEPTH),
    };
    CollisionBox::between(middle - size * 0.5, middle + size * 0.5)
}
