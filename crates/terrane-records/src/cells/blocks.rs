//! Capturing a cell's blocks, block entities, attached data and waiting ticks.

use rustc_hash::FxHashSet;
use terrane_data::ChunkPos;
use terrane_world::{BlockEntities, CELL_CHUNKS, Cell, chunk_slot, chunks_of};

use super::Capture;
use crate::attached::save_chunk_data;
use crate::block_entity::save_block_entity;
use crate::block_ticks::{Waiting, save_block_ticks};
use crate::chunk::save_column;
use crate::layers::Part;

impl Capture<'_> {
    pub(super) fn blocks(&mut self, cell: &mut Cell, has_ticks: &mut [bool; CELL_CHUNKS]) {
        for chunk in cell.terrain.chunks.iter_mut().flatten() {
            if let Some(column) = chunk.column.take_change() {
                let (layer, _) = self.claim(chunk.pos, Part::Column);
                save_column(self.heap, layer, chunk.pos, column.clone());
            }
        }
        for (&chunk, data) in &mut cell.chunk_data {
            if let Some(data) = data.take_change() {
                let (layer, _) = self.claim(chunk, Part::Data);
                save_chunk_data(self.heap, layer, chunk, data);
            }
        }
        self.block_entities(&mut cell.block_entities);
        if has_ticks.contains(&true) || cell.block_ticks.iter().next().is_some() {
            self.waiting_ticks(cell, has_ticks);
        }
    }

    fn block_entities(&mut self, all: &mut BlockEntities) {
        let mut unsaved = std::mem::take(&mut all.unsaved);
        let chunks: FxHashSet<ChunkPos> = unsaved.iter().map(|at| at.chunk()).collect();
        for chunk in chunks {
            if let (_, true) = self.claim(chunk, Part::BlockEntities) {
                unsaved.extend(all.iter().map(|(at, _)| at).filter(|at| at.chunk() == chunk));
            }
        }
        for at in unsaved {
            let (layer, _) = self.claim(at.chunk(), Part::BlockEntities);
            save_block_entity(self.heap, layer, at, all.get(at));
        }
    }

    /// What waits has less time left at each capture, so it is always written.
    fn waiting_ticks(&mut self, cell: &Cell, has_ticks: &mut [bool; CELL_CHUNKS]) {
        let mut by_chunk: [Vec<Waiting>; CELL_CHUNKS] = Default::default();
        for (at, work, due_age) in cell.block_ticks.iter() {
            by_chunk[chunk_slot(at.chunk())].push((
                at,
                work,
                due_age.saturating_sub(cell.age_ticks),
            ));
        }
        for ((chunk, waiting), has_ticks) in
            chunks_of(cell.pos).into_iter().zip(by_chunk).zip(has_ticks)
        {
            if *has_ticks || !waiting.is_empty() {
                let (layer, _) = self.claim(chunk, Part::Ticks);
                save_block_ticks(self.heap, layer, chunk, &waiting);
                *has_ticks = !waiting.is_empty();
            }
        }
    }
}
