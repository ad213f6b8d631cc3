//! The signs' texts that one client is owed. They follow their chunks, as its reading allows.

use std::collections::VecDeque;

use terrane_data::{ChunkPos, WorldId};
use terrane_world::cell_of;

use crate::cell::RegionView;
use crate::terrain::DataPlace;

/// A chunk is here at most once.
#[derive(Default)]
pub(crate) struct OwedSigns(VecDeque<Owed>);

struct Owed {
    chunk: ChunkPos,
    /// The signs before this place have been sent.
    next: DataPlace,
    /// Whether one of those may have changed since. Starting over at once could go on for ever.
    needs_another_pass: bool,
}

impl OwedSigns {
    /// The client is to get every sign of this chunk.
    pub(crate) fn owe(&mut self, chunk: ChunkPos) {
        match self.0.iter_mut().find(|owed| owed.chunk == chunk) {
            Some(owed) => owed.needs_another_pass = owed.next != DataPlace::FIRST,
            None => {
                self.0.push_back(Owed { chunk, next: DataPlace::FIRST, needs_another_pass: false })
            }
        }
    }

    /// Appends signs until `out` is `end` bytes long. A chunk that is not current is dropped: its
    /// signs are owed again when it is next sent.
    pub(crate) fn send(
        &mut self,
        region: &RegionView<'_>,
        world: WorldId,
        is_current: impl Fn(ChunkPos) -> bool,
        end: usize,
        out: &mut Vec<u8>,
    ) {
        while let Some(owed) = self.0.front_mut() {
            let chunk = region
                .cell(cell_of(world, owed.chunk))
                .and_then(|cell| cell.terrain.chunk(owed.chunk));
            let Some(chunk) = chunk.filter(|_| is_current(owed.chunk)) else {
                self.0.pop_front();
                continue;
            };
            for (place, packet) in chunk.data_from(owed.next) {
                if out.len() >= end {
                    owed.next = place;
                    return;
                }
                out.extend_from_slice(packet);
            }
            if self.0.pop_front().is_some_and(|owed| owed.needs_another_pass) {
                self.owe(chunk.pos);
            }
        }
    }
}
