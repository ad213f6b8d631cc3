//! The game as the engine sees it, and the state that every thread can read.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use terrane_data::{ClickEvent, EntityId, GameMode, HoverEvent, Text, Uuid};
use terrane_protocol::clientbound::Respawn;
use terrane_regions::{Cell, CellPos, Load, RegionContext, Simulation, Tick};
use terrane_scoreboard::Scoreboard;
use terrane_store::{Heap, Saves, Store};
use terrane_sync::{Epoch, Swmr};

use crate::access::{Access, Clerk, Names};
use crate::background::Background;
use crate::cell::Contents;
use crate::entity::{Entity, EntityInfo, EntityRef, read_mail};
use crate::extension::Directory;
use crate::plugin::Plugins;
use crate::profile::{Census, Profiler};
use crate::records::{self, Level};
use crate::region::Region;
use crate::terrain::{EditedCells, Generator};
use crate::worldwide::Worldwide;
use crate::{GeneratorKind, PlayerHandle, WorldSettings, tick};

/// What all threads share.
pub struct Game {
    /// What the world was opened with.
    pub settings: WorldSettings,
    /// Objectives, teams and scores.
    pub scoreboard: Scoreboard,
    /// The save on disk.
    pub store: Store,
    /// The save coordinator.
    pub saves: Saves,
    /// Where the time goes.
    pub profiler: Profiler,
    pub(crate) level: Level,
    pub(crate) generator: Generator,
    pub(crate) edited_cells: EditedCells,
    pub(crate) background: Background,
    pub(crate) calendar: Swmr<Calendar>,
    pub(crate) worldwide: Worldwide,
    /// In the order of joining.
    pub(crate) players: Swmr<imbl::OrdMap<EntityId, Arc<PlayerHandle>>>,
    pub(crate) players_by_id: Swmr<imbl::HashMap<Uuid, Arc<PlayerHandle>>>,
    pub(crate) plugins: Plugins,
    pub(crate) access: Swmr<Access>,
    pub(crate) names: Swmr<Names>,
    pub(crate) clerk: Clerk,
    pub(crate) last_entity_id: AtomicI32,
    pub(crate) directory: Directory,
    /// The number of cuts so far. It changes only while the gate is shut.
    pub(crate) cuts: AtomicU64,
    /// Loads that wait for saving to catch up. A cell is here at most once.
    pub(crate) held_loads: Mutex<Vec<Load<Self>>>,
    /// The unregistered entity types that the log has named.
    pub(crate) unknown_behaviours: Mutex<FxHashSet<String>>,
}

/// The world's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// Ticks that the world has run for.
    pub age_ticks: i64,
    /// The sun's clock. It counts whole days too, and the day gives the moon's phase.
    pub day_ticks: i64,
}

/// What cells are sent.
pub struct Message(Letter);

pub(crate) enum Letter {
    Arrive(Box<Entity>),
    Task(Box<dyn FnOnce(&mut Region<'_, '_>) + Send>),
}

impl Game {
    /// The time, as of the last global tick.
    pub fn calendar(&self) -> Calendar {
        *self.calendar.read()
    }

    /// Everybody who is online, in the order of joining.
    pub fn players(&self) -> Vec<Arc<PlayerHandle>> {
        self.players.read().values().cloned().collect()
    }

    /// How many are online.
    pub fn player_count(&self) -> usize {
        self.players.read().len()
    }

    /// The online player of this name; failing that, one whose name differs only in case.
    pub fn player(&self, name: &str) -> Option<Arc<PlayerHandle>> {
        let players = self.players.read();
        let alike = players.values().filter(|player| player.name.eq_ignore_ascii_case(name));
        alike.min_by_key(|player| *player.name != *name).cloned()
    }

    /// The online player with this UUID.
    pub fn player_by_id(&self, uuid: Uuid) -> Option<Arc<PlayerHandle>> {
        self.players_by_id.read().get(&uuid).cloned()
    }

    /// An entity's name as chat shows it, in its team's colour, prefix and suffix.
    pub fn display_name(&self, entity: &EntityInfo) -> Text {
        let name = match &entity.player {
            Some((name, _)) => Text::literal(&**name),
            None => Text::translate(entity.kind.translation_key(), []),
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

    /// The epoch that a step's changes belong to. They are on disk once
    /// [`Saves::durable_epoch`] has reached it.
    pub fn epoch(&self) -> Epoch {
        Epoch(self.cuts.load(Ordering::Relaxed) + 1)
    }

    /// The entity of an added type with this UUID, if it is in memory.
    pub fn find_custom(&self, uuid: Uuid) -> Option<EntityRef> {
        self.directory.find(uuid)
    }

    pub(crate) fn resume_held_loads(&self) {
        if !self.is_behind_on_saving() {
            let held = std::mem::take(&mut *self.held_loads.lock());
            held.into_iter().for_each(|load| self.load(load));
        }
    }

    pub(crate) fn note_unknown_behaviour(&self, name: &str) {
        if self.unknown_behaviours.lock().insert(name.to_owned()) {
            tracing::warn!("Entities of the unknown type {name:?} stay in the save, unloaded");
        }
    }

    pub(crate) fn is_behind_on_saving(&self) -> bool {
        self.store.pending_bytes() > self.settings.max_unsaved_bytes
    }

    pub(crate) fn new_entity_id(&self) -> EntityId {
        EntityId(self.last_entity_id.fetch_add(1, Ordering::Relaxed).wrapping_add(1) & i32::MAX)
    }

    pub(crate) fn respawn_packet(&self, game_mode: GameMode) -> Respawn<'static> {
        Respawn {
            world: "minecraft:overworld",
            dimension: terrane_data::DimensionType::OVERWORLD,
            game_mode,
            // Clients use it only to blur the borders between biomes.
            hashed_seed: 0,
            is_flat: self.level.generator == GeneratorKind::Flat,
            sea_level: self.generator.sea_level(),
        }
    }
}

impl From<Letter> for Message {
    fn from(letter: Letter) -> Self {
        Self(letter)
    }
}

impl Message {
    pub(crate) fn traveller(&mut self) -> Option<&mut Entity> {
        if let Letter::Arrive(entity) = &mut self.0 { Some(entity) } else { None }
    }
}

impl Simulation for Game {
    type Cell = Contents;
    type Message = Message;
    type Census = Census;
    type Journal = Store;

    fn journal(&self) -> &Store {
        &self.store
    }

    fn load(&self, load: Load<Self>) {
        if self.is_behind_on_saving() {
            let mut held = self.held_loads.lock();
            if held.is_empty() {
                tracing::warn!(
                    "Too much is unsaved: no login or chunk loads until a save succeeds"
                );
            }
            return held.push(load);
        }
        self.background.spawn(move || {
            if let Some(engine) = load.engine() {
                let (game, cell) = (engine.simulation(), load.cell());
                load.finish(Contents::load(game, cell));
                game.plugins.note_loaded(cell);
            }
        });
    }

    fn tick(&self, region: &mut RegionContext<'_, Self>, tick: Tick) -> Census {
        tick::tick(&mut Region(region), tick)
    }

    fn handle(&self, region: &mut RegionContext<'_, Self>, cell: CellPos, message: Message) {
        match message.0 {
            Letter::Arrive(entity) => Region(region).admit(cell, *entity),
            Letter::Task(task) => task(&mut Region(region)),
        }
    }

    fn knock(&self, region: &mut RegionContext<'_, Self>, cell: CellPos) {
        read_mail(&mut Region(region), cell);
    }

    fn capture_cell(&self, cell: &mut Cell<Self>, _: Epoch, heap: &mut Heap) {
        cell.state.capture(heap);
    }

    fn capture_message(&self, _: CellPos, message: &mut Message, _: Epoch, heap: &mut Heap) {
        match message.traveller() {
            Some(Entity::Player(player)) => {
                if heap.wants_everything() {
                    player.state.mark_unsaved();
                }
                player.capture(heap);
            }
            Some(Entity::Mob(mob)) => {
                if heap.wants_everything() {
                    mob.state.mark_unsaved();
                }
                records::save_mob(heap, mob);
            }
            None => {}
        }
    }

    fn freeze(&self) {
        self.cuts.fetch_add(1, Ordering::Relaxed);
        self.scoreboard.freeze();
        if self.store.wants_everything() {
            self.plugins.agenda.mark_all_unsaved();
        }
        self.plugins.agenda.freeze();
    }
}
