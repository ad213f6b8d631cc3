//! A stack's item and count, and the way that its components take.

use terrane_data::nbt::Tag;
use terrane_data::{Components, Compound, Item, ItemStack, Nbt};

use super::fields::{compound, excerpt, int, list};
use super::{names, since, tag};
use crate::tally::{Tally, Topic};

/// How deeply stacks may lie in stacks: the game's 16 bundles, in a shulker box.
const MAX_DEPTH: u8 = 17;

const MAX_COUNT: u8 = 99;

/// A shulker box of the longest books takes half of this.
const MAX_SAVED_BYTES: usize = 16 << 20;

/// Like [`stack`], for one that is still in its file.
pub(crate) fn saved_stack(saved: Tag<'_>, version: i32, tally: &mut Tally) -> Option<ItemStack> {
    let tree = (saved.bytes().len() <= MAX_SAVED_BYTES).then(|| saved.tree());
    // What cannot be read comes out empty.
    let is_whole = |tree: &Nbt| !saved.has_content() || *tree != Nbt::Compound(Compound::new());
    let tree = tree.filter(is_whole);
    tally.add(Topic::ItemData, "a whole stack that is damaged or huge", tree.is_none().into());
    stack(&tree?, version, tally)
}

/// A placed container's name and lock, as the components that its item would have. A lock that cannot
/// be kept becomes one that no key opens.
pub(crate) fn container_components(
    (name, lock): (Tag<'_>, Tag<'_>),
    version: i32,
    tally: &mut Tally,
) -> Components {
    // A test with no values in it, such as an empty list of items, still locks. An empty key does not.
    let is_given = |tag: Tag<'_>| tag.exists() && tag.str() != Some("");
    let is_usable = |tag: Tag<'_>| is_given(tag) && tag.bytes().len() <= MAX_SAVED_BYTES;
    let given = [("custom_name", name), ("lock", lock)].into_iter().filter(|it| is_usable(it.1));
    let data: Compound = given.map(|(key, tag)| (key.into(), tag.tree())).collect();
    let data = Upgrade { version, tally, depth: 0 }.components(data);
    let salvaged = ItemStack::salvage(Item::AIR, 1, data);
    let mut kept = salvaged.stack.components.to_data();
    let is_lost = |key| !kept.contains_key(key);
    tally.add(
        Topic::ChunkData,
        "names of containers",
        (is_given(name) && is_lost("minecraft:custom_name")).into(),
    );
    if is_given(lock) && is_lost("minecraft:lock") {
        tally.add(Topic::ChunkData, "keys of locked containers, which stay shut", 1);
        kept.insert("minecraft:lock".into(), compound([("items", Nbt::List(Vec::new()))]));
    }
    ItemStack::salvage(Item::AIR, 1, kept).stack.components
}

/// What a slot holds, or `None` if it is empty or the item is unknown. It ignores `Slot`.
pub(super) fn stack(saved: &Nbt, version: i32, tally: &mut Tally) -> Option<ItemStack> {
    Upgrade { version, tally, depth: 0 }.stack(saved)
}

/// The work on one stack and on those inside it.
pub(super) struct Upgrade<'a> {
    pub version: i32,
    pub tally: &'a mut Tally,
    depth: u8,
}

impl Upgrade<'_> {
    pub fn stack(&mut self, saved: &Nbt) -> Option<ItemStack> {
        let (item, count) = self.item_and_count(saved)?;
        let mut data = Compound::new();
        for (key, value) in saved.as_compound().into_iter().flatten() {
            match (key.as_str(), value) {
                ("id" | "count" | "Count" | "Slot", _) => {}
                ("tag", Nbt::Compound(tag)) => {
                    self.count_idle_enchantments(tag);
                    data.extend(tag::components(item, tag, self.version))
                }
                ("components", Nbt::Compound(components)) => data.extend(by_short_name(components)),
                // Before 1.13 this was either wear or a variant, such as a colour.
                ("Damage", _) if int(value) == Some(0) => {}
                ("Damage", _) if item.durability().is_some() => {
                    data.insert("damage".into(), value.clone());
                }
                _ => self.lose(key, 1),
            }
        }
        if data.is_empty() {
            return Some(ItemStack::new(item, count));
        }
        let salvaged = ItemStack::salvage(item, count, self.components(data));
        for key in &salvaged.dropped {
            self.lose(key, 1);
        }
        for key in &salvaged.unsent {
            self.tally.add(Topic::KeptItemData, excerpt(names::short(key)), 1);
        }
        Some(salvaged.stack)
    }

    /// An old tag could hold levels that a component cannot.
    fn count_idle_enchantments(&mut self, tag: &Compound) {
        let entries = ["Enchantments", "StoredEnchantments"].map(|key| list(tag.get(key)));
        let is_named =
            |it: &&Nbt| it.get("id").and_then(Nbt::as_str).is_some_and(|id| !id.is_empty());
        let is_idle = |it: &&Nbt| it.get("lvl").and_then(int).is_none_or(|level| level < 1);
        let count = entries.into_iter().flatten().filter(is_named).filter(is_idle).count();
        self.lose("enchantment levels below 1", count);
    }

    /// Goes one stack deeper, unless that is too deep.
    pub fn inside<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.lose("items that are nested too deeply", 1);
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Counts something that is left out of an item.
    pub fn lose(&mut self, what: &str, count: usize) {
        if count > 0 {
            self.tally.add(Topic::ItemData, excerpt(names::short(what)), count as u64);
        }
    }

    fn item_and_count(&mut self, saved: &Nbt) -> Option<(Item, u8)> {
        let count = saved.get("count").or_else(|| saved.get("Count")).and_then(int).unwrap_or(1);
        let id = match saved {
            // Mobs' empty slots are empty compounds.
            Nbt::Compound(fields) if fields.keys().all(|key| key == "Slot") => return None,
            Nbt::Compound(fields) => fields.get("id").and_then(Nbt::as_str),
            _ => saved.as_str(),
        };
        let item = id.and_then(|id| self.item(id));
        if count == 0 || item == Some(Item::AIR) {
            return None;
        }
        let Some(item) = item else {
            let id = id.map_or("an item without an id", excerpt);
            self.tally.add(Topic::UnknownItems, id, count.max(1) as u64);
            return None;
        };
        if count < 0 {
            self.lose("a stack with a negative count", 1);
            return None;
        }
        let kept = count.min(MAX_COUNT.into());
        self.lose("items beyond 99 in one stack", (count - kept) as usize);
        Some((item, kept as u8))
    }

    fn item(&self, id: &str) -> Option<Item> {
        let is_before = |change| (1..change).contains(&self.version);
        Item::from_name(match names::short(id) {
            "grass" if is_before(since::FLAT_IDS) => "grass_block",
            "stone_slab" if is_before(since::SMOOTH_STONE_SLAB) => "smooth_stone_slab",
            id => names::item(id),
        })
    }
}

/// Components without `minecraft:`, which is how the upgrade has them.
pub(super) fn by_short_name(components: &Compound) -> Compound {
    let short = |key: &str| match key.strip_prefix('!') {
        Some(lost) => format!("!{}", names::short(lost)),
        None => names::short(key).into(),
    };
    components.iter().map(|(key, value)| (short(key), value.clone())).collect()
}
