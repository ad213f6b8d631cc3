//! What blocks do. Each family is one file, with a `register` that names its blocks.

mod bed;
mod chest;
mod connecting;
mod container;
mod crafting_table;
mod door;
mod ender_chest;
mod families;
mod furnace;
mod opening;
mod plain;
mod sign;
mod stairs;
mod tall_plant;

pub(crate) use self::bed::is_bed;
pub(crate) use self::chest::{chest_to_join, joined_chests, other_half_of_chest};
pub use self::container::{CONTAINER_SLOTS, container_parts, container_slots, is_container};
pub(crate) use self::container::{Container, check_containers, set_container};
pub use self::door::open_or_shut;
pub(crate) use self::families::other_half;
pub use self::furnace::furnace_slots;
pub(crate) use self::furnace::{check_furnace, set_furnace};
pub use self::plain::Plain;
pub(crate) use self::sign::finish_sign;
pub use self::sign::{MAX_SIGNS_PER_CHUNK, Sign, SignSide, is_sign};

use terrane_world::Registries;

/// A later family takes a block from an earlier one.
pub(crate) fn register(registries: &mut Registries) {
    plain::register(registries);
    tall_plant::register(registries);
    bed::register(registries);
    connecting::register(registries);
    container::register(registries);
    crafting_table::register(registries);
    door::register(registries);
    ender_chest::register(registries);
    furnace::register(registries);
    sign::register(registries);
    stairs::register(registries);
}
