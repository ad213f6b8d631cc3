//! Blocks in bulk, and signs.
//!
//! An edit is a durable task that the server does itself. So it is saved with whatever else its callback
//! has done, it can be part of a transaction, and one plugin's edits run in order.

use serde_json::Value;
use terrane_data::{Block, BlockPos, BlockState, Item, WorldId};
use terrane_records::clips::{corners_of, numbers_of};
use terrane_records::{EditKindV1, EditV1, SpecialV1};
use terrane_rules::blocks::Sign;
use terrane_rules::operations::{check_place, read_sign, write_sign};
use terrane_world::{BlockBox, BlockLocation, Stored, World, is_in_world};

use super::Result;
use super::context::Scope;
use super::names::short;
use super::scheduling::TaskChange;
use crate::event_values::sign_lines;
use crate::refusal::RefusalKind;
use crate::task::{Target, Task};

const MAX_BLOCKS: usize = 1 << 26;
const MAX_SIDE: usize = 4096;
const MAX_FILE_NAME_BYTES: usize = 128;

/// A clip is named by its plugin, and no other plugin sees it.
#[derive(Clone, Debug)]
pub enum Edit {
    /// If `only` names any blocks, all others stay. `undo` names the clip for what is replaced.
    Fill {
        world: WorldId,
        area: BlockBox,
        block: BlockState,
        only: Vec<Block>,
        undo: Option<String>,
    },
    Copy {
        world: WorldId,
        area: BlockBox,
        origin: BlockPos,
        clip: String,
    },
    Paste {
        clip: String,
        at: BlockLocation,
        skips_air: bool,
        undo: Option<String>,
    },
    /// `redo` names the clip for what is replaced.
    Undo {
        clip: String,
        redo: Option<String>,
    },
    Remove {
        clip: String,
    },
    Save {
        clip: String,
        file: String,
    },
    Load {
        file: String,
        clip: String,
    },
}

/// The error says why an edit cannot cover this area of the world.
pub fn check_area(world: &World, area: BlockBox) -> std::result::Result<(), String> {
    let height = world.dimension.height;
    let [width, _, length] = area.size();
    if !is_in_world(area.min.corner()) || !is_in_world(area.max.corner()) {
        Err("that area is out of this world".into())
    } else if !height.contains(area.min.y) || !height.contains(area.max.y) {
        Err(format!(
            "that area reaches from y={} to {}, beyond this world's blocks",
            area.min.y, area.max.y
        ))
    } else if area.count() > MAX_BLOCKS || width.max(length) > MAX_SIDE {
        Err(format!("an edit has at most {MAX_BLOCKS} blocks, and {MAX_SIDE} along x and z"))
    } else {
        Ok(())
    }
}

impl Scope<'_> {
    /// When the edit has ended, the task `done` runs on the global tick with its arguments, and with an
    /// error if the edit has failed. With no such task, the error is logged.
    pub fn edit(&mut self, edit: Edit, done: Option<(&str, &Value)>) -> Result<()> {
        self.check_room()?;
        let (kind, keep_as) = self.checked(edit)?;
        let (name, args) = match done {
            Some((name, args)) => {
                let name = self.task_name(name)?;
                let args = self.task_args(&name, args)?;
                (name, args)
            }
            None => (self.plugin().clone(), Stored::new(0, &Value::Null)?),
        };
        let keep_as = keep_as.map(clip_name).transpose()?;
        let edit = EditV1 {
            id: terrane_data::Uuid::new_v4().as_u64_pair().1,
            kind,
            keep_as,
            has_done_task: done.is_some(),
        };
        let plain = Task::once(self.plugin().clone(), name, args, Target::Global, self.origin);
        let task = Box::new(Task { special: Some(Box::new(SpecialV1::Edit(edit))), ..plain });
        self.change_tasks(TaskChange::Add { task, delay: Some(0), runs: 1, after_save: false });
        Ok(())
    }

    /// A sign of this region.
    pub fn sign(&mut self, at: BlockLocation) -> Result<Sign> {
        Ok(read_sign(self.region_at(at)?, at.pos)?)
    }

    pub fn set_sign(&mut self, at: BlockLocation, sign: Sign) -> Result<()> {
        self.check_may_act()?;
        for side in &sign.sides {
            sign_lines(side.lines.to_vec())?;
            if let Some(color) = side
                .color
                .as_ref()
                .filter(|it| Item::from_name(&format!("{it}_dye")).is_none() || it.contains(':'))
            {
                return Err(RefusalKind::Invalid.because(format!("there is no dye {color:?}")));
            }
        }
        Ok(write_sign(self.region_at(at)?, at.pos, sign)?)
    }

    fn checked(&self, edit: Edit) -> Result<(EditKindV1, Option<String>)> {
        let check = |world: WorldId, area| {
            self.check_world(world)?;
            let found =
                self.shard().world_even_if_removed(world).expect("it has just been checked");
            check_area(&found, area).map_err(|why| RefusalKind::Invalid.because(why))?;
            Result::Ok((world.0, corners_of(area)))
        };
        Ok(match edit {
            Edit::Fill { world, area, block, only, undo } => {
                let (world, corners) = check(world, area)?;
                let only = only.into_iter().map(|it| it.name().into()).collect();
                (EditKindV1::Fill { world, corners, block: block.to_string(), only }, undo)
            }
            Edit::Copy { world, area, origin, clip } => {
                let (world, corners) = check(world, area)?;
                check_place(origin.corner(), None)?;
                (EditKindV1::Copy { world, corners, origin: numbers_of(origin) }, Some(clip))
            }
            Edit::Paste { clip, at, skips_air, undo } => {
                self.check_world(at.world)?;
                check_place(at.pos.corner(), None)?;
                (
                    EditKindV1::Paste {
                        clip: clip_name(clip)?,
                        world: at.world.0,
                        at: numbers_of(at.pos),
                        skips_air,
                    },
                    undo,
                )
            }
            Edit::Undo { clip, redo } => (EditKindV1::Undo { clip: clip_name(clip)? }, redo),
            Edit::Remove { clip } => (EditKindV1::Remove { clip: clip_name(clip)? }, None),
            Edit::Save { clip, file } => {
                (EditKindV1::Save { clip: clip_name(clip)?, file: file_name(file)? }, None)
            }
            Edit::Load { file, clip } => (EditKindV1::Load { file: file_name(file)? }, Some(clip)),
        })
    }
}

fn clip_name(name: String) -> Result<String> {
    short("clip's name", &name).map(|_| name)
}

/// No such name leads out of the plugin's folder, or to any file but a schematic.
fn file_name(name: String) -> Result<String> {
    let stem = name.strip_suffix(".schem").unwrap_or(&name);
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|it| it.is_alphanumeric() || "_-. ".contains(it))
    };
    if stem.len() > MAX_FILE_NAME_BYTES || !stem.split('/').all(is_plain) {
        return Err(RefusalKind::Invalid.because(format!(
            "a schematic's name is up to {MAX_FILE_NAME_BYTES} letters, digits, spaces, _, - or ., starts with a letter or a digit, and has / between folders"
        )));
    }
    Ok(format!("{stem}.schem"))
}
