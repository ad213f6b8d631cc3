//! Blocks in bulk.

use serde::Serialize;
use serde_json::Value;
use terrane_data::WorldId;
use terrane_plugins as plugins;
use terrane_world::BlockBox;

use super::data::encode;
use super::{Block, Context, Error, Position, Result};

/// A change to many blocks, or to a *clip*: blocks that the plugin keeps in the save under a name. A
/// mistake in it is an error of [`Context::edit`].
///
/// ```
/// # use terrane::{Context, Edit, Position, Result};
/// fn flood(ctx: &Context<'_>, from: Position, to: Position) -> Result {
///     ctx.edit(Edit::fill(from, to, "water".parse()?).only(&["air"]).undo_as("flood"))
/// }
///
/// fn drain(ctx: &Context<'_>) -> Result {
///     ctx.edit(Edit::undo("flood").done("drained", &()))
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "an edit does nothing until it is given to `Context::edit`"]
pub struct Edit {
    kind: Kind,
    only: Option<Vec<String>>,
    skips_air: bool,
    undo: Option<String>,
    done: Option<(String, Result<Value>)>,
}

#[derive(Clone, Debug)]
enum Kind {
    Fill([Position; 2], Block),
    Copy([Position; 2], Position, String),
    Paste(String, Position),
    Undo(String),
    /// It names no place, and takes no option.
    OfClips(plugins::Edit),
}

/// Blocks in bulk, from any context.
impl Context<'_> {
    /// Asks for an edit. It is saved like a task, goes on after a crash, and loads what it needs. One
    /// plugin's edits run in order.
    pub fn edit(&self, Edit { kind, mut only, mut skips_air, mut undo, done }: Edit) -> Result {
        let edit = match kind {
            Kind::Fill(corners, block) => {
                let (world, area) = self.area(corners)?;
                let known = |name: String| {
                    terrane_data::Block::from_name(&name)
                        .ok_or_else(|| Error::unknown("block", &name))
                };
                let only = only
                    .take_if(|it| !it.is_empty())
                    .into_iter()
                    .flatten()
                    .map(known)
                    .collect::<Result<_>>()?;
                plugins::Edit::Fill { world, area, block: block.0, only, undo: undo.take() }
            }
            Kind::Copy(corners, origin, clip) => {
                let (world, area) = self.area(corners)?;
                plugins::Edit::Copy { world, area, origin: self.block_location(origin)?.pos, clip }
            }
            Kind::Paste(clip, at) => {
                let skips_air = std::mem::take(&mut skips_air);
                plugins::Edit::Paste {
                    clip,
                    at: self.block_location(at)?,
                    skips_air,
                    undo: undo.take(),
                }
            }
            Kind::Undo(clip) => plugins::Edit::Undo { clip, redo: undo.take() },
            Kind::OfClips(edit) => edit,
        };
        if only.is_some() || skips_air || undo.is_some() {
            return Err(Error::invalid(
                "`only` is for a fill and names a block, `skip_air` is for a paste, and `undo_as` for what changes blocks",
            ));
        }
        let done = done.map(|(task, args)| args.map(|args| (task, args))).transpose()?;
        self.call_as_plugin(|scope| {
            scope.edit(edit, done.as_ref().map(|(task, args)| (task.as_str(), args)))
        })
    }

    /// The second corner is in the world of the first, unless it names one.
    pub(super) fn area(&self, [from, to]: [Position; 2]) -> Result<(WorldId, BlockBox)> {
        let from = self.block_location(from)?;
        let to = to.locate(self.shard(), from.world)?.block();
        if from.world != to.world {
            return Err(Error::invalid("the two corners are in different worlds"));
        }
        Ok((from.world, BlockBox::between(from.pos, to.pos)))
    }
}

impl Edit {
    /// Sets every block between two corners.
    pub fn fill(from: Position, to: Position, block: Block) -> Self {
        Self::new(Kind::Fill([from, to], block))
    }

    /// Copies the blocks between two corners, with what they hold. A paste puts `origin` at its position.
    pub fn copy(from: Position, to: Position, origin: Position, clip: &str) -> Self {
        Self::new(Kind::Copy([from, to], origin, clip.into()))
    }

    /// Puts a clip into a world.
    pub fn paste(clip: &str, at: Position) -> Self {
        Self::new(Kind::Paste(clip.into(), at))
    }

    /// Puts a clip back where it is from, and removes it.
    pub fn undo(clip: &str) -> Self {
        Self::new(Kind::Undo(clip.into()))
    }

    /// Removes a clip, if there is one.
    pub fn remove_clip(clip: &str) -> Self {
        Self::new(Kind::OfClips(plugins::Edit::Remove { clip: clip.into() }))
    }

    /// Writes a clip as a `.schem` file in `plugins/PLUGIN/`.
    pub fn save_schematic(clip: &str, file: &str) -> Self {
        Self::new(Kind::OfClips(plugins::Edit::Save { clip: clip.into(), file: file.into() }))
    }

    /// Reads such a file into a clip.
    pub fn load_schematic(file: &str, clip: &str) -> Self {
        Self::new(Kind::OfClips(plugins::Edit::Load { file: file.into(), clip: clip.into() }))
    }

    /// A fill replaces only these kinds of block.
    pub fn only(self, blocks: &[&str]) -> Self {
        Self { only: Some(blocks.iter().map(|&it| it.into()).collect()), ..self }
    }

    /// A paste leaves the world as it is where the clip has air.
    pub fn skip_air(self) -> Self {
        Self { skips_air: true, ..self }
    }

    /// Keeps what a fill, a paste or an undo replaces, as a clip for [`undo`](Self::undo).
    pub fn undo_as(self, clip: &str) -> Self {
        Self { undo: Some(clip.into()), ..self }
    }

    /// The task to run on the global tick afterwards. If the edit has failed, the task has a
    /// [`failure`](Context::failure). With no task, that is logged.
    pub fn done<A: Serialize + ?Sized>(self, task: &str, args: &A) -> Self {
        Self { done: Some((task.into(), encode(args))), ..self }
    }

    fn new(kind: Kind) -> Self {
        Self { kind, only: None, skips_air: false, undo: None, done: None }
    }
}
