//! Counts of what was imported, changed and left out.

use std::collections::BTreeMap;

/// Names come from the source, so there could be any number of them. Further ones share [`OTHERS`].
const MAX_NAMES: usize = 10_000;
const MAX_NAME_CHARS: usize = 120;
const OTHERS: &str = "others";

/// A heading of the report. They are printed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Imported,
    Creatures,
    MovedPlayers,
    Chunks,
    UnknownBlocks,
    BlockProperties,
    UnknownBiomes,
    ChunkData,
    BlockEntities,
    Entities,
    EntityData,
    PlayerData,
    HeldItems,
    UnknownItems,
    ItemData,
    KeptItemData,
    Text,
    Scoreboard,
    WorldData,
    GameRules,
    Properties,
    Files,
}

#[derive(Default)]
pub(crate) struct Tally(BTreeMap<Topic, BTreeMap<String, u64>>);

impl Tally {
    pub(crate) fn add(&mut self, topic: Topic, name: &str, count: u64) {
        if count == 0 {
            return;
        }
        let names = self.0.entry(topic).or_default();
        let name = crate::upgrade::names::short(name);
        let name = name.char_indices().nth(MAX_NAME_CHARS).map_or(name, |(end, _)| &name[..end]);
        match names.get_mut(name) {
            Some(sum) => *sum = sum.saturating_add(count),
            None => {
                let name = if names.len() < MAX_NAMES { name } else { OTHERS };
                *names.entry(name.into()).or_default() += count;
            }
        }
    }

    /// A count that falls to zero is dropped when another tally absorbs this one.
    pub(crate) fn take_one_back(&mut self, topic: Topic, name: &str) {
        if let Some(count) = self.0.get_mut(&topic).and_then(|names| names.get_mut(name)) {
            *count = count.saturating_sub(1);
        }
    }

    pub(crate) fn count(&self, topic: Topic, name: &str) -> u64 {
        self.0.get(&topic).and_then(|names| names.get(name)).copied().unwrap_or(0)
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        for (topic, names) in other.0 {
            names.into_iter().for_each(|(name, count)| self.add(topic, &name, count));
        }
    }

    pub(crate) fn topics(&self) -> impl Iterator<Item = (Topic, &BTreeMap<String, u64>)> {
        self.0.iter().map(|(&topic, names)| (topic, names))
    }
}

impl Topic {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Imported => "Imported",
            Self::Creatures => "Creatures, with their place, health and tags",
            Self::MovedPlayers => "Players who start somewhere else",
            Self::Chunks => "Left out: chunks",
            Self::UnknownBlocks => "Left out: blocks that Minecraft 26.1 lacks, which became air",
            Self::BlockProperties => "Left out: properties that these blocks lack in 26.1",
            Self::UnknownBiomes => "Left out: unknown biomes, which became plains, in sections",
            Self::ChunkData => "Left out of chunks",
            Self::BlockEntities => "Left out: what these blocks held (the blocks are there)",
            Self::Entities => "Left out: entities",
            Self::EntityData => "Left out of creatures",
            Self::PlayerData => "Left out of players",
            Self::HeldItems => "Left out: stacks of items, by what held them",
            Self::UnknownItems => "Left out: items that Minecraft 26.1 lacks",
            Self::ItemData => "Left out of items",
            Self::KeptItemData => "Kept on items, but not shown to players",
            Self::Text => "Text that was simplified",
            Self::Scoreboard => "Left out of the scoreboard, or changed",
            Self::WorldData => "Left out of the world",
            Self::GameRules => "Left out: game rules that Terrane lacks",
            Self::Properties => "Left out: server.properties that Terrane lacks",
            Self::Files => "Left out: files",
        }
    }

    /// Whether each name occurs just once, so that a count would say nothing.
    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::GameRules | Self::Properties)
    }
}
