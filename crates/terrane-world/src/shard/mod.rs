//! What belongs to the whole shard. Any thread reads a snapshot, and a write needs the global
//! tick's token.

mod boss_bars;
mod hiding;
mod players;
mod ticking;
mod world_table;

pub use self::boss_bars::{BossBar, BossBarChange, BossBarError, BossBars};
pub use self::hiding::Hiding;
pub use self::ticking::Ticking;
pub use self::world_table::WorldSpec;

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;
use terrane_data::entity_options::NAME;
use terrane_data::{ClickEvent, EntityId, HoverEvent, Text};
use terrane_scoreboard::Scoreboard;
use terrane_sync::{GlobalOwner, GlobalToken, Swmr};

use self::players::Players;
use self::world_table::WorldTable;
use crate::identity::{Directory, EntityInfo};
use crate::worlds::Age;

pub struct Shard {
    /// Objectives, teams and scores.
    pub scoreboard: Scoreboard,
    pub directory: Directory,
    owner: GlobalOwner,
    age: Age,
    worlds: Swmr<WorldTable>,
    players: Swmr<Players>,
    hiding: Swmr<Hiding>,
    boss_bars: Swmr<BossBars>,
    boss_bar_changes: Mutex<Vec<BossBarChange>>,
    ticking: Swmr<Ticking>,
    last_entity_id: AtomicI32,
}

impl Shard {
    /// The first of `worlds` is the first world, and its calendar gives the shard's age.
    pub fn new(
        owner: &GlobalOwner,
        scoreboard: Scoreboard,
        worlds: Vec<WorldSpec>,
        boss_bars: BossBars,
    ) -> Self {
        let age = Age(Arc::new(worlds[0].conditions.calendar.age_ticks.into()));
        let mut table = WorldTable::default();
        for spec in worlds {
            table.insert(spec, owner, &age);
        }
        Self {
            scoreboard,
            directory: Directory::default(),
            owner: owner.clone(),
            age,
            worlds: Swmr::new(owner, table),
            players: Swmr::new(owner, Players::default()),
            hiding: Swmr::new(owner, Hiding::default()),
            boss_bars: Swmr::new(owner, boss_bars),
            boss_bar_changes: Mutex::default(),
            ticking: Swmr::new(owner, Ticking::NORMAL),
            last_entity_id: AtomicI32::new(0),
        }
    }

    /// The ticks that the shard has run for.
    pub fn age_ticks(&self) -> i64 {
        self.age.ticks()
    }

    /// Lets one tick pass in every world.
    pub fn advance(&self, token: &GlobalToken) {
        self.owner.assert(token);
        self.age.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn new_entity_id(&self) -> EntityId {
        EntityId(self.last_entity_id.fetch_add(1, Ordering::Relaxed).wrapping_add(1) & i32::MAX)
    }

    /// An entity's name as chat shows it, in its team's colour, prefix and suffix.
    pub fn display_name(&self, entity: &EntityInfo) -> Text {
        let name = match (entity.options.text(&NAME), &entity.player) {
            (Some(given), _) => Text::empty().append(given.clone()),
            (None, Some((name, _))) => Text::literal(&**name),
            (None, None) => Text::translate(entity.kind.translation_key(), []),
        };
        let holder = entity.holder();
        let team = self.scoreboard.team_of(&holder);
        let shown = team.map_or_else(|| name.clone(), |team| team.decorate(name.clone()));
        let (kind, uuid) = (entity.kind, entity.uuid);
        let mut shown = shown.on_hover(HoverEvent::ShowEntity { kind, uuid, name: Some(name) });
        if entity.player.is_some() {
            shown = shown.on_click(ClickEvent::SuggestCommand(format!("/tell {holder} ")));
        }
        shown.style_mut().insertion = Some(holder);
        shown
    }
}
