//! The blocks of a chunk, their light, and the generators that make them. It knows no entity.
//!
//! This crate is internal to Terrane and makes no stability promise.

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod column;
mod generator;
mod light;
mod paletted;
mod section;

pub use self::column::{Biomes, Column};
pub use self::generator::{
    ColumnCache, Generator, GeneratorKind, UnknownGenerator, block, platform_under,
};
pub use self::light::{Area, ChunkLight, Digest, LIGHT_REACH, Levels, Lighting, Window};
pub use self::paletted::{Palette, Paletted};
pub use self::section::{Packed, Section, block_index};
