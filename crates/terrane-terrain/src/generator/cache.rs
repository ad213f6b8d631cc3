//! The last columns that were generated.
//!
//! Lighting a cell takes the ring of chunks around it, which more than doubles what it needs. Cells
//! load in clusters, so most of those have just been made for a neighbour, or soon will be.

use parking_lot::Mutex;
use terrane_data::ChunkPos;

use super::{Generator, GeneratorKind, Shape};
use crate::column::Column;

/// Chunks share a slot if they are a multiple of this apart.
const SIDE: i32 = 32;

type Key = (GeneratorKind, i64, ChunkPos);

/// All worlds share one, so that a world costs no memory for it and copies share their blocks.
pub struct ColumnCache(Box<[Slot]>);

type Slot = Mutex<Option<(Key, Column)>>;

impl Default for ColumnCache {
    fn default() -> Self {
        Self((0..SIDE * SIDE).map(|_| Mutex::default()).collect())
    }
}

impl ColumnCache {
    /// Gives what [`Generator::column`] does.
    pub fn column(&self, generator: &Generator, chunk: ChunkPos) -> Column {
        if matches!(*generator.shape, Shape::Uniform(_)) {
            return generator.column(chunk);
        }
        let key = (generator.kind, generator.seed, chunk);
        let slot = &self.0[(chunk.z.rem_euclid(SIDE) * SIDE + chunk.x.rem_euclid(SIDE)) as usize];
        if let Some((held, column)) = &*slot.lock()
            && *held == key
        {
            return column.clone();
        }
        let column = generator.column(chunk);
        *slot.lock() = Some((key, column.clone()));
        column
    }
}
