//! The keys that several record types share. Every number in a key is big-endian.

use terrane_data::{ChunkPos, WorldId};

/// One version of a world's chunks. A world's first layer has the world's id, and it gets another
/// each time that it is copied.
pub type Layer = u32;

/// The first layer of the first world.
pub(crate) const FIRST_LAYER: Layer = WorldId::OVERWORLD.0;
pub(crate) const CHUNK_KEY_BYTES: usize = 12;

pub(crate) fn world_key(world: WorldId) -> [u8; 4] {
    world.0.to_be_bytes()
}

/// A layer or a world, then x and z, each as four bytes.
pub(crate) fn chunk_key(layer: Layer, chunk: ChunkPos) -> [u8; CHUNK_KEY_BYTES] {
    let mut key = [0; CHUNK_KEY_BYTES];
    key.copy_from_slice(
        [layer.to_be_bytes(), chunk.x.to_be_bytes(), chunk.z.to_be_bytes()].as_flattened(),
    );
    key
}

/// The number in the four bytes of `key` from `start`, if it is that long.
pub(crate) fn number_in(key: &[u8], start: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*key.get(start..)?.first_chunk()?))
}

/// The inverse of [`chunk_key`], for any key that starts with one.
pub(crate) fn split_chunk_key(key: &[u8]) -> Option<(Layer, ChunkPos)> {
    Some((number_in(key, 0)?, ChunkPos::new(number_in(key, 4)? as i32, number_in(key, 8)? as i32)))
}
