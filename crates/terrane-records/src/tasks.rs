//! Plugins' durable tasks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::Uuid;
use terrane_store::{DecodeError, Heap, Record, Store, Stored};

use crate::error::{LoadError, unknown};

/// Under its id, as eight bytes, big-endian.
#[derive(Serialize, Deserialize)]
pub struct TaskV2 {
    pub task: TaskV1,
    pub special: Option<SpecialV1>,
}

/// What few tasks have. The tasks in memory hold it in this form too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SpecialV1 {
    /// It runs once one region has all that lies between these corners.
    Area([[i32; 3]; 2]),
    /// It runs even if its player is offline.
    LoadsPlayer,
    /// The server does it, and no plugin's code. The task's name is that of the one to run afterwards.
    Edit(EditV1),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditV1 {
    /// The id of the clip that it writes. It is random.
    pub id: u64,
    pub kind: EditKindV1,
    /// The plugin's name for that clip. With none it is deleted at the end.
    pub keep_as: Option<String>,
    pub has_done_task: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EditKindV1 {
    /// If `only` names any blocks, all others stay.
    Fill {
        world: u32,
        corners: [[i32; 3]; 2],
        block: String,
        only: Vec<String>,
    },
    Copy {
        world: u32,
        corners: [[i32; 3]; 2],
        origin: [i32; 3],
    },
    Paste {
        clip: String,
        world: u32,
        at: [i32; 3],
        skips_air: bool,
    },
    /// It puts the clip back where it is from, and removes it.
    Undo {
        clip: String,
    },
    Remove {
        clip: String,
    },
    /// The files are relative to the plugin's folder.
    Save {
        clip: String,
        file: String,
    },
    Load {
        file: String,
    },
}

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

impl Record for TaskV2 {
    const NAME: &str = "terrane:task";
    const VERSION: u16 = 2;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        Ok(Self { task: old.decode()?, special: None })
    }
}

/// Writes a task, or that it has ended.
pub fn save_task(heap: &mut Heap, id: u64, task: Option<TaskV2>) {
    match task {
        Some(task) => _ = heap.put(&id.to_be_bytes(), &task),
        None => heap.delete::<TaskV2>(&id.to_be_bytes()),
    }
}

/// For start-up only.
pub fn load_tasks(store: &Store) -> Result<Vec<(u64, TaskV2)>, LoadError> {
    let restore = |(key, task): (Vec<u8>, TaskV2)| {
        let id = key[..].try_into().map_err(|_| unknown("a task under the key", &key))?;
        Ok((u64::from_be_bytes(id), task))
    };
    store.load_all()?.into_iter().map(restore).collect()
}
