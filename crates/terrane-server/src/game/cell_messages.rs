//! What the owner of a cell can be sent.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::channel::oneshot;
use terrane_data::{BlockPos, BlockState, ChunkPos, Vec3};
use terrane_plugins::Task;
use terrane_records::clips::ClipPartV1;
use terrane_regions::{CellPos, Crash, Hold};
use terrane_rules::Cause;
use terrane_rules::operations::{BlockOperation, ChunkEdit, OperationError, summon};
use terrane_rules::players::find_landing;
use terrane_world::{EntityRef, MobSpec, OwnedEntity, SpawnPoint};

use super::cell::Traveller;
use super::region_step::RegionStep;
use super::tasks;
use crate::error::TaskError;

/// Where the result of a message goes. If its caller has given up, the message does nothing.
pub(crate) type Answer<R> = oneshot::Sender<Result<R, TaskError>>;

/// What the engine carries to cells.
pub struct Message(pub(super) CellMessage);

pub(crate) enum CellMessage {
    Arrive(Box<Traveller>),
    /// It only shows that a region has the cell.
    Ping(Answer<()>),
    /// It fails if the chunk is quarantined.
    CheckChunk(ChunkPos, Answer<()>),
    ReadBlock(BlockPos, Answer<BlockState>),
    ChangeBlocks {
        chunk: ChunkPos,
        operation: Arc<BlockOperation>,
        cause: Cause,
        changed: Answer<usize>,
    },
    /// The same step writes this chunk's part of the clip, with blocks only if it `is_kept`.
    Edit {
        edit: Box<ChunkEdit>,
        clip: u64,
        is_kept: bool,
        done: Answer<()>,
    },
    Summon(Box<MobSpec>, Answer<EntityRef>),
    /// The answer is `None` if the point cannot be used: its bed is gone, or its chunk is quarantined.
    FindLanding(SpawnPoint, Answer<Option<Vec3>>),
    TakeTasks(CellPos, Hold<Task>),
    /// Code of this process, which no other machine and no save ever gets.
    Call(Box<dyn FnOnce(&mut RegionStep<'_, '_>) + Send>),
}

impl From<CellMessage> for Message {
    fn from(message: CellMessage) -> Self {
        Self(message)
    }
}

impl Message {
    pub(crate) fn traveller(&mut self) -> Option<&mut OwnedEntity> {
        if let CellMessage::Arrive(traveller) = &mut self.0 {
            Some(&mut traveller.entity)
        } else {
            None
        }
    }
}

impl CellMessage {
    pub(super) fn handle(self, step: &mut RegionStep<'_, '_>) {
        let refused = |error| TaskError::Refused(OperationError::Place(error));
        match self {
            Self::Arrive(traveller) => step.receive(*traveller),
            Self::Ping(to) => answer(to, || Ok(())),
            Self::CheckChunk(chunk, to) => {
                answer(to, || step.region().check_chunk(chunk).map_err(refused))
            }
            Self::ReadBlock(at, to) => answer(to, || step.region().block(at).map_err(refused)),
            Self::ChangeBlocks { chunk, operation, cause, changed } => {
                answer(changed, || Ok(operation.apply(&mut step.region(), chunk, cause)?))
            }
            Self::Edit { edit, clip, is_kept, done } => answer(done, || {
                let before = edit.apply(&mut step.region())?;
                let part = if is_kept {
                    ClipPartV1::of(&before)
                } else {
                    ClipPartV1::only_done(before.area)
                };
                step.context.depart(|heap| part.save(heap, clip));
                Ok(())
            }),
            Self::Summon(spec, to) => answer(to, || Ok(summon(&mut step.region(), *spec)?.refer())),
            Self::FindLanding(point, to) => answer(to, || {
                let region = step.region();
                Ok(region
                    .check_chunk(point.at.pos.chunk())
                    .ok()
                    .and_then(|()| find_landing(&region, point)))
            }),
            Self::TakeTasks(cell, offered) => tasks::take(step, cell, offered.target()),
            Self::Call(call) => call(step),
        }
    }
}

/// Does the work unless its caller has given up, and keeps its panic from the region.
pub(crate) fn answer<R>(to: Answer<R>, work: impl FnOnce() -> Result<R, TaskError>) {
    if to.is_canceled() {
        return;
    }
    let _ = to.send(keep_panic_from_region(work).flatten());
}

pub(super) fn keep_panic_from_region<R>(work: impl FnOnce() -> R) -> Result<R, TaskError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let Crash { message, .. } = Crash::from_panic(&*panic);
        tracing::error!("A task panicked, and its region goes on: {message}");
        TaskError::Panicked(message)
    })
}
