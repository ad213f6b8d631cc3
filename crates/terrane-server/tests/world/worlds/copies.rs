//! Copies of worlds, against a model in which a copy is a clone.
//!
//! A random schedule edits, copies and removes worlds, lets them unload, saves, and crashes. Every
//! world must always hold what its model does, and at the end the save must hold nothing else.
//! `TERRANE_SEEDS` sets the number of schedules.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use terrane_data::{BlockPos, EntityType, Item, ItemStack, Uuid, Vec3, WorldId};
use terrane_plugins::WorldChange;
use terrane_rules::Cause;
use terrane_rules::operations::{EntityOperation, ItemEdit};
use terrane_world::{
    Attached, BlockLocation, EntityInfo, EntityRef, Location, MobSpec, Stored, Tracked,
};

use super::label::{LABEL, Label, with_labels};
use crate::kit::{Kit, UNLOAD_TICKS, at, statue};

const SEEDS: u64 = 24;
const STEPS: usize = 120;
const MAX_WORLDS: usize = 6;
/// The x of some blocks: two in one chunk, one more in the same cell, and one in another region.
const SPOTS: [i32; 4] = [1, 3, 20, 2000];
const BLOCKS: [&str; 4] = ["air", "stone", "gold_block", "barrel"];

/// What one world should hold.
#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    /// For each spot, its index in `BLOCKS` and how many diamonds it holds.
    blocks: [(usize, u8); SPOTS.len()],
    /// What is attached to the chunk of each spot, by the spot.
    notes: BTreeMap<usize, String>,
    /// The tag and spot of each mob, in order.
    mobs: Vec<(String, usize)>,
}

type Models = BTreeMap<String, Model>;

struct Trial {
    kit: Kit,
    random: Rng,
    models: Models,
    saved: Models,
    names_used: usize,
    /// The mobs that were summoned, and so given a score. A copy of a mob has none.
    scored: BTreeSet<Uuid>,
}

#[test]
fn copies_hold_their_own_instant_and_leave_nothing_behind() {
    let seeds = std::env::var("TERRANE_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let models = Models::from([("overworld".to_owned(), Model::default())]);
        let mut trial = Trial {
            kit: Kit::with_arena(with_labels),
            random: Rng::with_seed(seed),
            saved: models.clone(),
            models,
            names_used: 0,
            scored: BTreeSet::new(),
        };
        trial.kit.track(&["dummy"]);
        trial.save();
        for _ in 0..STEPS {
            trial = trial.step();
        }
        trial.check_all();
        trial.check_that_nothing_is_left();
    }
}

impl Trial {
    fn step(mut self) -> Self {
        let name = self.any_world();
        let spot = self.random.usize(..SPOTS.len());
        match self.random.u8(..100) {
            0..18 => self.set_block(&name, spot),
            18..26 => self.fill_barrel(&name, spot),
            26..31 => self.write_note(&name, spot),
            31..39 => self.summon(&name, spot),
            39..53 => self.move_or_kill_mob(&name, spot),
            53..65 if self.models.len() < MAX_WORLDS => self.copy(&name),
            65..71 if name != "overworld" => {
                self.kit.remove_world(&name).unwrap();
                self.models.remove(&name);
            }
            71..78 => self.kit.pass(UNLOAD_TICKS),
            78..82 => self.kit.pass(self.random.u32(1..30)),
            82..90 => self.save(),
            90..94 => {
                self.kit = self.kit.restart(with_labels);
                self.models = self.saved.clone();
            }
            _ => self.check(&name),
        }
        self
    }

    fn any_world(&mut self) -> String {
        self.random.choice(self.models.keys()).unwrap().clone()
    }

    fn model(&mut self, name: &str) -> (&mut Model, WorldId) {
        (self.models.get_mut(name).unwrap(), self.kit.world(name).id)
    }

    fn save(&mut self) {
        self.kit.save().unwrap();
        self.saved = self.models.clone();
    }

    fn copy(&mut self, from: &str) {
        self.names_used += 1;
        let name = format!("copy_{}", self.names_used);
        self.kit.copy_world(from, &name).unwrap();
        self.models.insert(name, self.models[from].clone());
    }

    fn set_block(&mut self, name: &str, spot: usize) {
        let block = self.random.usize(..BLOCKS.len());
        let (model, world) = self.model(name);
        if model.blocks[spot].0 != block {
            model.blocks[spot] = (block, 0);
        }
        self.kit.set_in(world, block_of(spot), BLOCKS[block]);
    }

    fn fill_barrel(&mut self, name: &str, spot: usize) {
        let count = self.random.u8(1..=64);
        let (model, world) = self.model(name);
        model.blocks[spot] = (BLOCKS.len() - 1, count);
        self.kit.set_in(world, block_of(spot), "barrel");
        self.kit.in_world(world, block_of(spot), move |region| {
            let mut items = ItemEdit::of_container(region, block_of(spot)).unwrap();
            items.set(0, Some(ItemStack::new(Item::from_name("diamond").unwrap(), count))).unwrap();
            items.store(region, None);
        });
    }

    fn write_note(&mut self, name: &str, spot: usize) {
        let note = self.random.bool().then(|| self.random.u32(..).to_string());
        let (model, world) = self.model(name);
        match &note {
            Some(note) => model.notes.insert(spot, note.clone()),
            None => model.notes.remove(&spot),
        };
        let chunk = block_of(spot).chunk();
        self.kit.in_world(world, block_of(spot), move |region| {
            let data = region.cell_at_mut(chunk).unwrap().chunk_data.entry(chunk);
            let value = note.map(|note| Stored { version: 1, json: note.into() });
            data.or_insert_with(|| Tracked::unsaved(Attached::default())).edit().set(
                &"test".into(),
                spot.to_string().into(),
                value,
            );
        });
    }

    fn summon(&mut self, name: &str, spot: usize) {
        self.names_used += 1;
        let kind = ["plain", "findable", "labelled"][self.random.usize(..3)];
        let tag = format!("{kind}_{}", self.names_used);
        let spec = MobSpec { tags: [&tag].into_iter().collect(), ..statue(place_of(spot)) };
        let label = Label::boxed(&tag);
        let (model, world) = self.model(name);
        model.add_mob(tag, spot);
        let uuid = if kind == "labelled" {
            self.kit.run(async move |global| {
                let _loaded = global.load(Location::new(world, spec.pose.position).chunk()).await;
                global.summon_custom(world, spec, LABEL, label).unwrap()
            })
        } else {
            self.kit.in_world(world, block_of(spot), move |region| {
                let directory = &region.shard.directory;
                let mob = terrane_rules::operations::summon(region, spec).unwrap();
                if kind == "findable" {
                    mob.make_findable(directory);
                }
                mob.uuid
            })
        };
        self.kit.server().game().shard.scoreboard.set(&*uuid.to_string(), "dummy", 1).unwrap();
        self.scored.insert(uuid);
    }

    /// A move is left under way while a copy is made or a save taken, half of the time.
    fn move_or_kill_mob(&mut self, name: &str, to_spot: usize) {
        let Some(index) = self.random.choice(0..self.models[name].mobs.len()) else { return };
        let (model, world) = self.model(name);
        let (tag, spot) = model.mobs.remove(index);
        let mob =
            self.mobs_at(world, spot).into_iter().find(|mob| mob.info.tags.contains(&tag)).unwrap();
        if self.random.u8(..4) == 0 {
            self.kit.run(async move |global| {
                global.operate(&mob, EntityOperation::Kill, Cause::Command).await.unwrap()
            });
            return;
        }
        let to_name = self.any_world();
        let (model, to_world) = self.model(&to_name);
        model.add_mob(tag, to_spot);
        let to = Location::new(to_world, place_of(to_spot));
        self.kit.run(async move |global| drop(global.load(to.chunk()).await));
        let (moved, has_moved) = std::sync::mpsc::channel();
        self.kit.spawn(async move |global| {
            _ = global.with_entity(&mob, move |it| moved.send(it.teleport(to, None))).await
        });
        while has_moved.try_recv().map(Result::unwrap).is_err() {
            assert!(self.kit.step_global() || self.kit.step_region());
        }
        match self.random.u8(..4) {
            0 => self.save(),
            1 if self.models.len() < MAX_WORLDS => self.copy_at_once(&to_name),
            _ => self.kit.run(async |_| ()),
        }
    }

    /// Makes a copy whose instant comes before any region has another turn.
    fn copy_at_once(&mut self, from: &str) {
        self.names_used += 1;
        let name = format!("copy_{}", self.names_used);
        let change = WorldChange::Copy {
            from: from.parse().unwrap(),
            name: name.parse().unwrap(),
            is_temporary: false,
        };
        self.kit.spawn(async |global| _ = global.change_worlds(change).await.unwrap());
        self.kit.step_global();
        assert!(self.kit.step_copies());
        self.kit.run(async |_| ());
        self.models.insert(name, self.models[from].clone());
    }

    fn mobs_at(&mut self, world: WorldId, spot: usize) -> Vec<EntityRef> {
        let here = Location::new(world, place_of(spot));
        self.kit.run(async move |global| {
            let _loaded = global.load(here.chunk()).await.unwrap();
            global
                .find_mobs(None, move |mob: &EntityInfo| {
                    mob.location() == here && mob.kind != EntityType::ITEM
                })
                .await
                .unwrap()
        })
    }

    /// Returns the ids of the world's mobs.
    fn read(&mut self, world: WorldId) -> (Model, Vec<Uuid>) {
        let mut found = Model::default();
        let mut ids = Vec::new();
        for spot in 0..SPOTS.len() {
            let at = block_of(spot);
            let (block, diamonds, note, mobs) = self.kit.in_world(world, at, move |region| {
                let cell = region.cell_at(at.chunk()).unwrap();
                let slots = region.block_entity(at).map_or(&[][..], |held| &held.slots);
                let note = cell
                    .chunk_data
                    .get(&at.chunk())
                    .and_then(|data| data.get("test", &spot.to_string()));
                let mobs = cell
                    .entities
                    .values()
                    .map(|mob| (mob.info(), Label::of(mob)))
                    .filter(|(mob, _)| mob.pose.position == place_of(spot));
                (
                    region.block_or_air(at).block().name(),
                    slots.iter().flatten().map(|it| it.count).sum(),
                    note.map(|it| it.json.to_string()),
                    Vec::from_iter(mobs),
                )
            });
            found.blocks[spot] = (BLOCKS.iter().position(|&it| it == block).unwrap(), diamonds);
            found.notes.extend(note.map(|note| (spot, note)));
            for (mob, label) in mobs {
                let tag = mob.tags.as_slice()[0].clone();
                assert_eq!(label, tag.starts_with("labelled").then(|| tag.clone()));
                let has_score = self.kit.score(&mob.holder(), "dummy").is_some();
                assert_eq!(has_score, self.scored.contains(&mob.uuid), "the score of {tag}");
                found.add_mob(tag, spot);
                ids.push(mob.uuid);
            }
        }
        (found, ids)
    }

    fn check(&mut self, name: &str) {
        let (found, _) = self.read(self.kit.world(name).id);
        assert_eq!(found, self.models[name], "the world {name}");
    }

    fn check_all(&mut self) {
        assert_eq!(self.kit.world_names().len(), self.models.len() + 2);
        let mut ids = Vec::new();
        for name in Vec::from_iter(self.models.keys().cloned()) {
            let (found, own) = self.read(self.kit.world(&name).id);
            assert_eq!(found, self.models[&name], "the world {name}");
            ids.extend(own);
        }
        assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len(), "two mobs share an id");
    }

    fn check_that_nothing_is_left(mut self) {
        for name in self.models.keys().filter(|name| *name != "overworld") {
            self.kit.remove_world(name).unwrap();
        }
        self.models.retain(|name, _| name == "overworld");
        self.kit.pass(UNLOAD_TICKS);
        // A world lets go of its source one save after its own sweep.
        for _ in 0..2 * self.names_used + 2 {
            self.kit.pass(25);
            self.save();
        }
        let model = self.models["overworld"].clone();
        let chunks = |spots: &mut dyn Iterator<Item = usize>| {
            BTreeSet::from_iter(
                spots.map(|spot| BlockLocation::new(WorldId::OVERWORLD, block_of(spot)).chunk()),
            )
            .len()
        };
        let count = |record_type| self.kit.saved_keys(record_type).len();
        assert!(count("chunk") <= chunks(&mut (0..SPOTS.len())));
        assert_eq!(count("block_entity"), model.blocks.iter().filter(|it| it.1 > 0).count());
        assert_eq!(count("chunk_data"), chunks(&mut model.notes.keys().copied()));
        assert_eq!(count("mob"), model.mobs.len());
        let labelled = model.mobs.iter().filter(|(tag, _)| tag.starts_with("labelled"));
        assert_eq!(count("label"), labelled.count());
        assert!(count("locator") <= model.mobs.len());
        assert_eq!((count("world"), count("calendar")), (2, 3));
        assert!(count("world_layers") <= 3);
        self.kit = self.kit.restart(with_labels);
        self.check_all();
    }
}

impl Model {
    fn add_mob(&mut self, tag: String, spot: usize) {
        self.mobs.push((tag, spot));
        self.mobs.sort();
    }
}

fn block_of(spot: usize) -> BlockPos {
    at(SPOTS[spot], 0, 1)
}

fn place_of(spot: usize) -> Vec3 {
    at(SPOTS[spot], 0, 5).bottom_center()
}
