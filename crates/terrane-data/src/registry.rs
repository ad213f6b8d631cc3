//! The registries and tags that a client must receive before it can play.

use std::sync::LazyLock;

use crate::{Nbt, names};

/// A registry that the server defines. An entry's position is its protocol id.
#[derive(Debug)]
pub struct Registry {
    /// Its name, with the namespace.
    pub name: &'static str,
    /// Its entries.
    pub entries: &'static [Entry],
}

/// An entry of a [`Registry`].
#[derive(Debug)]
pub struct Entry {
    /// Its name, with the namespace.
    pub name: &'static str,
    start: u32,
    end: u32,
}

/// The tags of one registry.
#[derive(Debug)]
pub struct Tags {
    /// The registry's name, with the namespace.
    pub registry: &'static str,
    /// Each tag's name, with the namespace, and its members' protocol ids.
    pub tags: &'static [(&'static str, &'static [u16])],
}

/// A biome. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Biome(u8);

/// One of the game's paintings.
pub struct Painting {
    /// Its name, without `minecraft:`.
    pub name: &'static str,
    /// Its width and height, in blocks.
    pub size: [i32; 2],
}

/// Every synced registry.
pub static REGISTRIES: &[Registry] = &include!("../generated/registries.rs");

/// Every tag, of synced and built-in registries alike.
pub static TAGS: &[Tags] = &include!("../generated/tags.rs");

/// The protocol id of an entry of a synced registry, as in `id_of("chat_type", "say_command")`.
pub fn id_of(registry: &str, entry: &str) -> Option<i32> {
    let entry = names::without_namespace(entry);
    let is_wanted = |each: &Entry| names::without_namespace(each.name) == entry;
    entries(registry).iter().position(is_wanted).map(|id| id as i32)
}

/// Every painting, in the order of their protocol ids.
pub fn paintings() -> &'static [Painting] {
    static PAINTINGS: LazyLock<Vec<Painting>> = LazyLock::new(|| {
        let read = |entry: &Entry| {
            let data = Nbt::read(&mut entry.nbt()).expect("the tables are valid");
            let side =
                |name| data.get(name).and_then(Nbt::as_i64).expect("a painting has a size") as i32;
            Painting {
                name: names::without_namespace(entry.name),
                size: [side("width"), side("height")],
            }
        };
        entries("painting_variant").iter().map(read).collect()
    });
    &PAINTINGS
}

/// The protocol id of one of the game's attributes.
pub fn attribute_id(name: &str) -> Option<i32> {
    crate::stack::ATTRIBUTE_NAMES.iter().position(|&known| known == name).map(|id| id as i32)
}

/// The protocol ids in a tag, as in `tag_members("minecraft:item", "minecraft:logs")`.
pub fn tag_members(registry: &str, tag: &str) -> Option<&'static [u16]> {
    let tags = TAGS.iter().find(|tags| tags.registry == registry)?;
    tags.tags.iter().find(|(name, _)| *name == tag).map(|&(_, members)| members)
}

impl Entry {
    /// Its data, as an unnamed root compound.
    pub fn nbt(&self) -> &'static [u8] {
        &NBT[self.start as usize..self.end as usize]
    }
}

impl Biome {
    /// The biome of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        id_of(BIOMES, name).map(|id| Self(id as u8))
    }

    /// How many there are. Ids are below this.
    pub fn count() -> usize {
        entries(BIOMES).len()
    }

    /// The protocol id, which changes between game versions.
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        names::without_namespace(entries(BIOMES)[usize::from(self.0)].name)
    }
}

names::display_by_name!(Biome);

const BIOMES: &str = "worldgen/biome";

static NBT: &[u8] = include_bytes!("../generated/registries.bin");

const fn entry(name: &'static str, start: u32, end: u32) -> Entry {
    Entry { name, start, end }
}

/// The entries of a synced registry, in the order of their protocol ids.
pub fn entries(registry: &str) -> &'static [Entry] {
    let registry = names::without_namespace(registry);
    let found = REGISTRIES.iter().find(|each| names::without_namespace(each.name) == registry);
    found.map_or(&[], |registry| registry.entries)
}
