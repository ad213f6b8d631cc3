//! Plugins' edits of blocks in bulk, a chunk to a step.
//!
//! Invariant: a chunk is edited once, whenever a crash comes. Its step also writes its part of the edit's
//! clip, and an edit that starts again passes over the chunks that have one. The last step names or
//! deletes the clip, and ends the task.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use terrane_data::{Block, BlockState, WorldId};
use terrane_plugins::{Task, check_area};
use terrane_records::clips::{Clip, area_of, position_of};
use terrane_records::{EditKindV1, EditV1};
use terrane_regions::{Hold, Urgency};
use terrane_rules::operations::ChunkEdit;
use terrane_world::{BlockBox, ChunkLocation, cell_of};

use super::context::Global;
use super::schematics::{load_schematic, save_schematic};
use crate::game::{CellMessage, Game};

/// Each has one chunk in its mailbox at a time, so that a region's ticks go on between them.
const CELLS_AT_ONCE: usize = 4;

/// An edit rests for the rest of a beat after so many blocks, which take about a third of a tick.
const BLOCKS_PER_BEAT: usize = 125_000;
/// What a chunk's step costs by itself, in blocks.
const CHUNK_COST: usize = 256;

/// The error is for the plugin.
type Outcome<T> = Result<T, String>;

/// What to do in each chunk.
#[derive(Clone)]
enum Work {
    Copy,
    Fill { block: BlockState, only: Vec<Block> },
    Paste { source: Clip, by: [i32; 3], skips_air: bool },
}

/// How many blocks an edit has done in which beat.
#[derive(Default)]
struct Pace(Cell<(u64, usize)>);

/// What the last step of an edit writes.
#[derive(Default)]
struct Ending {
    /// The edit's own clip, once it may have parts.
    made: Option<Clip>,
    /// The clips that lose their names.
    removed: Vec<(String, Clip)>,
}

impl Global {
    pub(super) async fn run_edits(self, tasks: Hold<Task>) {
        while let Some(claim) = self.claim_in_turn(&tasks) {
            let task = claim.job.clone();
            let edit = task.edit().expect("the list holds nothing else");
            let mut ending = Ending::default();
            let mut outcome = self.run_edit(&task.owner, edit, &mut ending).await;
            // What a failed edit has replaced can be undone. Any other part of a clip must not replace a whole one.
            let keep_as = edit.keep_as.as_ref().filter(|&name| match &edit.kind {
                EditKindV1::Copy { .. } => outcome.is_ok(),
                EditKindV1::Undo { clip } => outcome.is_ok() || clip != name,
                _ => true,
            });
            if let (Some(name), Some(_)) = (keep_as, ending.made) {
                match self.find_clip(&task.owner, name).await {
                    Ok(earlier) => ending.removed.extend(earlier.map(|it| (name.clone(), it))),
                    Err(error) => outcome = Err(error),
                }
            }
            // A server that closes lets no cell load. The edit goes on when it opens again.
            if outcome.is_err() && self.0.sessions.closing.get() {
                return std::future::pending().await;
            }
            self.end_edit(&task.owner, keep_as, ending);
            self.plugins().finish_edit(claim, outcome);
            self.breathe().await;
        }
    }

    async fn run_edit(&self, plugin: &Arc<str>, edit: &EditV1, ending: &mut Ending) -> Outcome<()> {
        let in_place = |world, area: BlockBox| Clip {
            id: edit.id,
            world: Some(world),
            area,
            origin: area.min,
        };
        let (clip, work) = match edit.kind.clone() {
            EditKindV1::Fill { world, corners, block, only } => {
                let block = block.parse().map_err(|why| format!("{why}"))?;
                let find = |name: &String| {
                    Block::from_name(name).ok_or_else(|| format!("there is no block {name:?}"))
                };
                let only = only.iter().map(find).collect::<Outcome<_>>()?;
                (in_place(WorldId(world), area_of(corners)), Work::Fill { block, only })
            }
            EditKindV1::Copy { world, corners, origin } => (
                Clip { origin: position_of(origin), ..in_place(WorldId(world), area_of(corners)) },
                Work::Copy,
            ),
            EditKindV1::Paste { clip, world, at: [x, y, z], skips_air } => {
                let source = self.clip(plugin, &clip).await?;
                let by = [x - source.origin.x, y - source.origin.y, z - source.origin.z];
                (
                    in_place(WorldId(world), source.area.moved(by)),
                    Work::Paste { source, by, skips_air },
                )
            }
            EditKindV1::Undo { clip: name } => {
                let source = self.clip(plugin, &name).await?;
                let world =
                    source.world.ok_or("that clip is from a schematic, so paste it instead")?;
                let work = Work::Paste { source, by: [0; 3], skips_air: false };
                self.edit_area(in_place(world, source.area), work, edit, ending).await?;
                ending.removed.push((name, source));
                return Ok(());
            }
            EditKindV1::Remove { clip: name } => {
                ending.removed.extend(self.find_clip(plugin, &name).await?.map(|it| (name, it)));
                return Ok(());
            }
            EditKindV1::Save { clip, file } => {
                let source = self.clip(plugin, &clip).await?;
                let plugin = plugin.clone();
                return self
                    .off_tick(move |game| save_schematic(game, &plugin, &file, source))
                    .await;
            }
            EditKindV1::Load { file } => {
                let (plugin, id) = (plugin.clone(), edit.id);
                let (clip, parts) =
                    self.off_tick(move |game| load_schematic(game, &plugin, &file, id)).await?;
                ending.made = Some(clip);
                let game = self.game();
                for part in parts {
                    game.store.depart(game.epoch(), |heap| part.save(heap, id));
                    self.breathe().await;
                }
                return Ok(());
            }
        };
        self.edit_area(clip, work, edit, ending).await
    }

    async fn edit_area(
        &self,
        clip: Clip,
        work: Work,
        edit: &EditV1,
        ending: &mut Ending,
    ) -> Outcome<()> {
        let done = self
            .off_tick(move |game| clip.chunks(&game.store).map_err(|it| it.to_string()))
            .await?;
        if !done.is_empty() {
            ending.made = Some(clip);
        }
        let world =
            clip.world.and_then(|it| self.shard().world(it)).ok_or("its world has been removed")?;
        check_area(&world, clip.area)?;
        ending.made = Some(clip);

        let mut by_cell = BTreeMap::<_, Vec<BlockBox>>::new();
        for (chunk, part) in clip.area.by_chunk().filter(|(chunk, _)| !done.contains(chunk)) {
            by_cell.entry(cell_of(world.id, chunk)).or_default().push(part);
        }
        let is_kept = edit.keep_as.is_some();
        let pace = Pace::default();
        let cells = by_cell
            .into_values()
            .map(|parts| self.edit_cell(world.id, parts, work.clone(), (clip.id, is_kept), &pace));
        // Every step that has been sent must end before the edit does, or it could leave a part behind.
        let mut outcomes = stream::iter(cells).buffer_unordered(CELLS_AT_ONCE);
        let mut first = Ok(());
        while let Some(outcome) = outcomes.next().await {
            first = first.and(outcome);
        }
        first
    }

    async fn edit_cell(
        &self,
        world: WorldId,
        parts: Vec<BlockBox>,
        work: Work,
        (clip, is_kept): (u64, bool),
        pace: &Pace,
    ) -> Outcome<()> {
        let home = ChunkLocation::new(world, parts[0].min.chunk());
        let planning = self.off_tick(move |game| {
            parts.into_iter().map(|part| work.for_part(game, part)).collect::<Outcome<Vec<_>>>()
        });
        let (loaded, edits) = futures::join!(self.load(home), planning);
        let _loaded = loaded.map_err(|it| it.to_string())?;
        for edit in edits? {
            pace.wait_for(self, edit.area().count() + CHUNK_COST).await;
            let edit = Box::new(edit);
            let done = self
                .ask_cell(home.cell(), |done| CellMessage::Edit { edit, clip, is_kept, done })
                .await;
            done.map_err(|it| it.to_string())?;
        }
        Ok(())
    }

    fn end_edit(&self, plugin: &str, keep_as: Option<&String>, Ending { made, removed }: Ending) {
        let game = self.game();
        game.store.depart(game.epoch(), |heap| {
            for (name, clip) in removed {
                clip.delete_parts(heap);
                if made.is_none() || keep_as != Some(&name) {
                    Clip::delete_name(heap, plugin, &name);
                }
            }
            match (made, keep_as) {
                (Some(clip), Some(name)) => clip.save(heap, plugin, name),
                (Some(clip), None) => clip.delete_parts(heap),
                (None, _) => {}
            }
        });
    }

    async fn clip(&self, plugin: &Arc<str>, name: &str) -> Outcome<Clip> {
        self.find_clip(plugin, name).await?.ok_or_else(|| format!("there is no clip {name:?}"))
    }

    async fn find_clip(&self, plugin: &Arc<str>, name: &str) -> Outcome<Option<Clip>> {
        let (plugin, name) = (plugin.clone(), name.to_owned());
        self.off_tick(move |game| {
            Clip::load(&game.store, &plugin, &name).map_err(|it| it.to_string())
        })
        .await
    }

    /// It never ends if the server is halting, so that the edit stays in the save.
    async fn off_tick<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Game) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        match self.in_background(Urgency::Command, work).await {
            Some(outcome) => outcome,
            None => std::future::pending().await,
        }
    }
}

impl Pace {
    async fn wait_for(&self, global: &Global, blocks: usize) {
        loop {
            let (beat, done) = self.0.get();
            let done = if beat == global.beat() { done } else { 0 };
            if done < BLOCKS_PER_BEAT {
                return self.0.set((global.beat(), done + blocks));
            }
            global.sleep(1).await;
        }
    }
}

impl Work {
    fn for_part(&self, game: &Game, area: BlockBox) -> Outcome<ChunkEdit> {
        Ok(match *self {
            Self::Copy => ChunkEdit::Copy(area),
            Self::Fill { block, ref only } => ChunkEdit::Fill { area, block, only: only.clone() },
            Self::Paste { source, by, skips_air } => {
                let mut volume = source
                    .read(&game.store, &game.settings.registries, area, by)
                    .map_err(|it| it.to_string())?;
                if skips_air {
                    for block in &mut volume.blocks {
                        block.take_if(|state| state.is_air());
                    }
                }
                ChunkEdit::Paste(volume)
            }
        })
    }
}
