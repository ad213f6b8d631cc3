//! What makes an objective's scores change.

use std::fmt;

use terrane_data::{Block, EntityType, Item, NamedColor};

/// What the game counts in an objective. `Display` gives the name that commands use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Criterion {
    Dummy,
    Trigger,
    DeathCount,
    PlayerKillCount,
    TotalKillCount,
    Health,
    Food,
    Air,
    Armor,
    Xp,
    Level,
    /// Counts for the killer, by the colour of the victim's team.
    TeamKill(NamedColor),
    /// Counts for the victim, by the colour of the killer's team.
    KilledByTeam(NamedColor),
    Statistic(Statistic),
}

/// One of a player's statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Statistic {
    Mined(Block),
    Crafted(Item),
    Used(Item),
    Broken(Item),
    PickedUp(Item),
    Dropped(Item),
    Killed(EntityType),
    KilledBy(EntityType),
    Custom(CustomStatistic),
}

/// A statistic that is about no block, item or entity, such as `jump`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CustomStatistic(&'static str);

impl Criterion {
    /// Every criterion but the statistics.
    pub fn all_plain() -> impl Iterator<Item = Self> {
        use Criterion::*;
        let counts = [Dummy, Trigger, DeathCount, PlayerKillCount, TotalKillCount];
        (counts.into_iter().chain([Health, Food, Air, Armor, Xp, Level]))
            .chain(NamedColor::ALL.map(TeamKill))
            .chain(NamedColor::ALL.map(KilledByTeam))
    }

    /// The inverse of `Display`. Either half of a statistic may leave out `minecraft.`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.split_once(':') {
            Some((kind, subject)) => Statistic::from_names(kind, subject).map(Self::Statistic),
            None => Self::all_plain().find(|criterion| criterion.to_string() == name),
        }
    }

    /// Whether only the game may set the scores.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Health | Self::Food | Self::Air | Self::Armor | Self::Xp | Self::Level)
    }
}

#[allow(missing_docs)]
impl CustomStatistic {
    pub const DAMAGE_DEALT: Self = Self("damage_dealt");
    pub const DAMAGE_TAKEN: Self = Self("damage_taken");
    pub const DEATHS: Self = Self("deaths");
    pub const DROP: Self = Self("drop");
    pub const JUMP: Self = Self("jump");
    pub const LEAVE_GAME: Self = Self("leave_game");
    pub const MOB_KILLS: Self = Self("mob_kills");
    pub const INTERACT_WITH_BLAST_FURNACE: Self = Self("interact_with_blast_furnace");
    pub const INTERACT_WITH_CRAFTING_TABLE: Self = Self("interact_with_crafting_table");
    pub const INTERACT_WITH_FURNACE: Self = Self("interact_with_furnace");
    pub const INTERACT_WITH_SMOKER: Self = Self("interact_with_smoker");
    pub const OPEN_ENDERCHEST: Self = Self("open_enderchest");
    pub const OPEN_BARREL: Self = Self("open_barrel");
    pub const OPEN_CHEST: Self = Self("open_chest");
    pub const OPEN_SHULKER_BOX: Self = Self("open_shulker_box");
    pub const PLAY_TIME: Self = Self("play_time");
    pub const PLAYER_KILLS: Self = Self("player_kills");
    pub const SNEAK_TIME: Self = Self("sneak_time");
    pub const TIME_SINCE_DEATH: Self = Self("time_since_death");

    /// Finds a statistic by its name without a namespace.
    pub fn from_name(name: &str) -> Option<Self> {
        CUSTOM_STATISTICS.split(' ').find(|known| *known == name).map(Self)
    }
}

impl From<Statistic> for Criterion {
    fn from(statistic: Statistic) -> Self {
        Self::Statistic(statistic)
    }
}

impl From<CustomStatistic> for Criterion {
    fn from(statistic: CustomStatistic) -> Self {
        Statistic::Custom(statistic).into()
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dummy => "dummy",
            Self::Trigger => "trigger",
            Self::DeathCount => "deathCount",
            Self::PlayerKillCount => "playerKillCount",
            Self::TotalKillCount => "totalKillCount",
            Self::Health => "health",
            Self::Food => "food",
            Self::Air => "air",
            Self::Armor => "armor",
            Self::Xp => "xp",
            Self::Level => "level",
            Self::TeamKill(color) => return write!(f, "teamkill.{}", color.name()),
            Self::KilledByTeam(color) => return write!(f, "killedByTeam.{}", color.name()),
            Self::Statistic(statistic) => {
                let (kind, subject) = statistic.names();
                return write!(f, "minecraft.{kind}:minecraft.{subject}");
            }
        })
    }
}

impl Statistic {
    /// The protocol ids of its kind, and of what it counts.
    pub fn protocol_ids(self) -> (i32, i32) {
        match self {
            Self::Mined(block) => (0, block.id()),
            Self::Crafted(item) => (1, item.id()),
            Self::Used(item) => (2, item.id()),
            Self::Broken(item) => (3, item.id()),
            Self::PickedUp(item) => (4, item.id()),
            Self::Dropped(item) => (5, item.id()),
            Self::Killed(entity) => (6, entity.id()),
            Self::KilledBy(entity) => (7, entity.id()),
            Self::Custom(CustomStatistic(name)) => {
                let id = CUSTOM_STATISTICS.split(' ').position(|known| known == name);
                (8, id.expect("every custom statistic is listed") as i32)
            }
        }
    }

    fn from_names(kind: &str, subject: &str) -> Option<Self> {
        let subject = subject.strip_prefix("minecraft.").unwrap_or(subject);
        // The tables also know `minecraft:stone`, which is no part of a criterion.
        if subject.contains(':') {
            return None;
        }
        match kind.strip_prefix("minecraft.").unwrap_or(kind) {
            "mined" => Block::from_name(subject).map(Self::Mined),
            "crafted" => Item::from_name(subject).map(Self::Crafted),
            "used" => Item::from_name(subject).map(Self::Used),
            "broken" => Item::from_name(subject).map(Self::Broken),
            "picked_up" => Item::from_name(subject).map(Self::PickedUp),
            "dropped" => Item::from_name(subject).map(Self::Dropped),
            "killed" => EntityType::from_name(subject).map(Self::Killed),
            "killed_by" => EntityType::from_name(subject).map(Self::KilledBy),
            "custom" => CustomStatistic::from_name(subject).map(Self::Custom),
            _ => None,
        }
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Mined(block) => ("mined", block.name()),
            Self::Crafted(item) => ("crafted", item.name()),
            Self::Used(item) => ("used", item.name()),
            Self::Broken(item) => ("broken", item.name()),
            Self::PickedUp(item) => ("picked_up", item.name()),
            Self::Dropped(item) => ("dropped", item.name()),
            Self::Killed(entity) => ("killed", entity.name()),
            Self::KilledBy(entity) => ("killed_by", entity.name()),
            Self::Custom(CustomStatistic(name)) => ("custom", name),
        }
    }
}

/// The names are in the order of their protocol ids, as the `azalea-registry` crate lists them.
const CUSTOM_STATISTICS: &str = "\
    leave_game play_time total_world_time time_since_death time_since_rest sneak_time \
    walk_one_cm crouch_one_cm sprint_one_cm walk_on_water_one_cm fall_one_cm climb_one_cm \
    fly_one_cm walk_under_water_one_cm minecart_one_cm boat_one_cm pig_one_cm happy_ghast_one_cm \
    horse_one_cm aviate_one_cm swim_one_cm strider_one_cm nautilus_one_cm jump drop damage_dealt \
    damage_dealt_absorbed damage_dealt_resisted damage_taken damage_blocked_by_shield \
    damage_absorbed damage_resisted deaths mob_kills animals_bred player_kills fish_caught \
    talked_to_villager traded_with_villager eat_cake_slice fill_cauldron use_cauldron \
    clean_armor clean_banner clean_shulker_box interact_with_brewingstand interact_with_beacon \
    inspect_dropper inspect_hopper inspect_dispenser play_noteblock tune_noteblock pot_flower \
    trigger_trapped_chest open_enderchest enchant_item play_record interact_with_furnace \
    interact_with_crafting_table open_chest sleep_in_bed open_shulker_box open_barrel \
    interact_with_blast_furnace interact_with_smoker interact_with_lectern \
    interact_with_campfire interact_with_cartography_table interact_with_loom \
    interact_with_stonecutter bell_ring raid_trigger raid_win interact_with_anvil \
    interact_with_grindstone target_hit interact_with_smithing_table";
