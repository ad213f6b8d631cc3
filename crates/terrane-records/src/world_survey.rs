//! The worlds of a save as the tools see them: which there are, and whose each record is.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use terrane_data::{ChunkPos, WorldId};
use terrane_store::tools::{SaveReader, Worlds};
use terrane_store::{Error, Record};
use terrane_world::WorldName;

use crate::keys::{Layer, number_in, split_chunk_key};
use crate::layers::{ChunkLayerV1, IndexEntry, WorldLayersV1};
use crate::worlds::{LevelV1, WorldV1};

/// In place of the name of a world whose records wait to be swept, or are still read by its copies.
const REMOVED: &str = "(removed)";
/// In place of a name whose record is damaged.
const UNREADABLE: &str = "(unreadable)";
/// How many of the copies that share a record a message names.
const NAMED_COPIES: usize = 3;

/// What could be read of the worlds of one save.
pub struct WorldSurvey {
    /// The description is `None` for a world whose record is damaged.
    worlds: BTreeMap<WorldId, Option<SavedWorld>>,
    first_name: WorldName,
    /// For each copy, its source and the newest layer of that which it reads. Removed copies count.
    sources: FxHashMap<WorldId, (WorldId, Layer)>,
    /// The world that has written each layer.
    writers: FxHashMap<Layer, WorldId>,
    /// The first damage that the survey has met.
    problem: Option<Error>,
}

/// One world of a save.
pub struct SavedWorld {
    pub id: WorldId,
    pub name: String,
    pub generator: String,
    pub seed: i64,
    pub is_temporary: bool,
}

/// What the key of a record says about its place.
enum Place {
    World(WorldId),
    Chunk(WorldId, ChunkPos),
    /// Copies of the world that has written the layer may read it too.
    Layered(Layer, ChunkPos),
}

impl WorldSurvey {
    /// Reads all that damage leaves readable.
    pub fn read(save: SaveReader<'_>) -> Self {
        let mut survey = Self {
            worlds: BTreeMap::new(),
            first_name: WorldName::first(),
            sources: FxHashMap::default(),
            writers: FxHashMap::default(),
            problem: None,
        };
        survey.writers.insert(WorldId::OVERWORLD.0, WorldId::OVERWORLD);
        survey.visit(save, |survey, id, _, level: Option<LevelV1>| {
            let world = level.map(|LevelV1 { generator, seed, .. }| {
                let name = survey.first_name.to_string();
                SavedWorld { id, name, generator, seed, is_temporary: false }
            });
            survey.worlds.insert(id, world);
        });
        survey.visit(save, |survey, id, _, record: Option<WorldV1>| {
            let world = record.map(|WorldV1 { name, generator, seed, is_temporary }| SavedWorld {
                id,
                name,
                generator,
                seed,
                is_temporary,
            });
            survey.worlds.insert(id, world);
            survey.writers.insert(id.0, id);
        });
        survey.visit(save, |survey, id, _, layers: Option<WorldLayersV1>| {
            survey.writers.insert(id.0, id);
            if let Some((source, pinned)) = layers.and_then(|layers| layers.source) {
                survey.sources.insert(id, (WorldId(source), pinned));
            }
        });
        // Every other layer that has a record is in the index of the world that has written it.
        survey.visit(save, |survey, id, key, _: Option<ChunkLayerV1>| {
            if let Some(entry) = IndexEntry::from_key(key) {
                survey.writers.insert(entry.layer, id);
            }
        });
        survey
    }

    /// The worlds whose records are whole, oldest first.
    pub fn worlds(&self) -> impl Iterator<Item = &SavedWorld> {
        self.worlds.values().flatten()
    }

    /// The name of the world that this one is a copy of, if it is one.
    pub fn source_of(&self, world: WorldId) -> Option<&str> {
        self.sources.get(&world).map(|&(source, _)| self.name_of(source))
    }

    /// Fails if damage may have hidden something.
    pub fn require_whole(self) -> Result<(), Error> {
        self.problem.map_or(Ok(()), Err)
    }

    /// The keys of `R` start with a world's id. A damaged record comes as `None`.
    fn visit<R: Record>(
        &mut self,
        save: SaveReader<'_>,
        add: impl Fn(&mut Self, WorldId, &[u8], Option<R>),
    ) {
        let outcome = save.visit(|key, record| {
            let record = match record {
                Ok(record) => Some(record),
                Err(problem) => {
                    self.problem.get_or_insert(problem);
                    None
                }
            };
            if let Some(id) = number_in(key, 0) {
                add(self, WorldId(id), key, record);
            }
        });
        if let Err(problem) = outcome {
            self.problem.get_or_insert(problem);
        }
    }

    fn name_of(&self, world: WorldId) -> &str {
        match self.worlds.get(&world) {
            _ if world == WorldId::OVERWORLD => self.first_name.as_str(),
            Some(Some(world)) => &world.name,
            None if self.problem.is_none() => REMOVED,
            Some(None) | None => UNREADABLE,
        }
    }

    fn describe(&self, world: WorldId) -> String {
        match self.name_of(world) {
            REMOVED => "a removed world".to_owned(),
            UNREADABLE => format!("the world with the id {}", world.0),
            name => format!("the world {name}"),
        }
    }

    /// Whether `copy` reads what `writer` has in `layer`, for the chunks that have no newer version.
    fn shares(&self, mut copy: WorldId, writer: WorldId, layer: Layer) -> bool {
        while let Some(&(source, pinned)) = self.sources.get(&copy) {
            // A source is older than its copy, so the loop ends whatever the records say.
            if source == writer || source >= copy {
                return source == writer && layer <= pinned;
            }
            copy = source;
        }
        false
    }

    fn describe_layered(&self, layer: Layer, ChunkPos { x, z }: ChunkPos) -> String {
        let Some(&writer) = self.writers.get(&layer) else { return format!("chunk {x}, {z}") };
        let mut place = format!("chunk {x}, {z} of {}", self.describe(writer));
        let copies = self.worlds().filter(|world| self.shares(world.id, writer, layer));
        let names: Vec<&str> = copies.map(|world| &*world.name).collect();
        if !names.is_empty() {
            place += "; copies that may share it: ";
            place += &names[..names.len().min(NAMED_COPIES)].join(", ");
        }
        if names.len() > NAMED_COPIES {
            place += &format!(" and {} more", names.len() - NAMED_COPIES);
        }
        place
    }
}

impl Worlds for WorldSurvey {
    fn names(&self) -> Vec<&str> {
        self.worlds().map(|world| &*world.name).collect()
    }

    fn world_of(&self, type_name: &str, key: &[u8]) -> Option<&str> {
        let world = match Place::of(type_name, key)? {
            Place::World(world) | Place::Chunk(world, _) => world,
            Place::Layered(layer, _) => *self.writers.get(&layer)?,
        };
        Some(self.name_of(world))
    }

    fn place_of(&self, type_name: &str, key: &[u8]) -> Option<String> {
        Some(match Place::of(type_name, key)? {
            Place::World(world) => format!("of {}", self.describe(world)),
            Place::Chunk(world, ChunkPos { x, z }) => {
                format!("chunk {x}, {z} of {}", self.describe(world))
            }
            Place::Layered(layer, chunk) => self.describe_layered(layer, chunk),
        })
    }
}

impl Place {
    fn of(type_name: &str, key: &[u8]) -> Option<Self> {
        match type_name.strip_prefix("terrane:")? {
            "level" | "world" | "world_layers" | "calendar" | "game_rules" | "border" | "spawn"
            | "weather" => Some(Self::World(WorldId(number_in(key, 0)?))),
            "forced_chunk" | "chunk_layer" => {
                let (world, chunk) = split_chunk_key(key)?;
                Some(Self::Chunk(WorldId(world), chunk))
            }
            "chunk" | "block_entity" | "chunk_data" | "block_ticks" | "mob" => {
                let (layer, chunk) = split_chunk_key(key)?;
                Some(Self::Layered(layer, chunk))
            }
            _ => None,
        }
    }
}
