//! Plugins' durable tasks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::Uuid;
use terrane_store::{Heap, Record, Store};

use crate::error::{LoadError, unknown};

/// Under its id, as eight bytes, big-endian.
#[derive(Serialize, Deserialize)]
pub struct TaskV1 {
    pub owner: Arc<str>,
    pub name: Arc<str>,
    pub args: (u32, Arc<str>),
    pub on: TargetV1,
    pub key: Option<Arc<str>>,
    pub due: DueV1,
    pub runs_left: u64,
    pub repeats: bool,
    pub every: Option<u64>,
    /// The time of day, and the moon's phase.
    pub at: Option<(u16, Option<u8>)>,
    pub waits_for_load: bool,
    pub ends_offline: bool,
    pub retired: Option<Arc<str>>,
    pub failed: Option<Arc<str>>,
    pub error: Option<Arc<str>>,
    pub parked: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub enum TargetV1 {
    Global,
    Async,
    Block { world: u32, at: [i32; 3] },
    Player(Uuid),
    Mob(Uuid),
}

/// By the calendar's two clocks.
#[derive(Serialize, Deserialize)]
pub enum DueV1 {
    AgeTicks(u64),
    DayTicks(i64),
}

impl Record for TaskV1 {
    const NAME: &str = "terrane:task";
    const VERSION: u16 = 1;
}

/// Writes a task, or that it has ended.
pub fn save_task(heap: &mut Heap, id: u64, task: Option<TaskV1>) {
    match task {
        Some(task) => _ = heap.put(&id.to_be_bytes(), &task),
        None => heap.delete::<TaskV1>(&id.to_be_bytes()),
    }
}

/// For start-up only.
pub fn load_tasks(store: &Store) -> Result<Vec<(u64, TaskV1)>, LoadError> {
    let restore = |(key, task): (Vec<u8>, TaskV1)| {
        let id = key[..].try_into().map_err(|_| unknown("a task under the key", &key))?;
        Ok((u64::from_be_bytes(id), task))
    };
    store.load_all()?.into_iter().map(restore).collect()
}
