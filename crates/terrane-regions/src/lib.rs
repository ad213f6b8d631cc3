//! The region engine: cells, regions that merge and split, their scheduler, the global tick and
//! timers. It knows no game and no disk; both come in through [`Simulation`].
//!
//! This crate is internal to Terrane and makes no stability promise.

pub mod activity;
mod address;
mod clock;
mod context;
mod cut;
mod doorbell;
mod engine;
mod global;
mod grid;
mod mailer;
mod phase_pool;
mod prefetch;
mod priority;
mod region;
mod region_table;
mod regionizer;
pub mod scheduler;
mod simulation;
mod stats;
mod task_table;
mod tempo;
mod threads;
mod tickets;
mod timers;
mod turn;

pub use address::{Address, Inbox, InboxId};
pub use clock::{Clock, ManualClock, SystemClock, TICK};
pub use context::{AccessError, RegionContext};
pub use cut::Cut;
pub use doorbell::Doorbell;
pub use engine::{Engine, EngineSettings, Load};
pub use global::{GlobalLoop, GlobalTick};
pub use grid::{Bounds, CellPos, RegionId};
pub use mailer::{Mailer, Reservation, SendError};
pub use phase_pool::{Helper, PhasePool, share_out};
pub use priority::lower_own_priority;
pub use region::{Cell, CellIndex};
pub use regionizer::{MERGE_DISTANCE, Placement, Regionizer, SPLIT_DISTANCE, detached_parts};
pub use simulation::{Heap, Journal, Simulation, Survey};
pub use stats::{Lane, RegionReport, TickRate};
pub use task_table::{
    Alert, Claim, Due, Frozen, Hold, Job, JobId, Outcome, ScheduledJob, Tally, TaskQueue, TaskTable,
};
pub use tempo::{Tempo, Tick};
pub use threads::{Crash, STACK_BYTES, Threads};
pub use tickets::{Tickets, Urgency};
pub use timers::{TimerId, TimerWheel};
