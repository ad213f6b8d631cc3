//! A player's body, which lives in a cell like any entity and carries its connection with it.

mod appearance;
mod handle;
mod input;
mod modes;
mod orders;
mod spawn_point;
mod status;

use std::sync::Arc;

use terrane_data::{BlockPos, CollisionBox, EntityType, GameMode, Text, Vec3};
use terrane_protocol::clientbound::{BlockAck, DeathScreen, GameEvent};
use terrane_protocol::serverbound::{Play, Settings};
use terrane_protocol::{Framing, Packet};
use terrane_regions::{Bounds, Engine, Inbox, Tickets};
use terrane_store::Heap;

pub(crate) use self::appearance::Appearance;
pub use self::handle::PlayerHandle;
pub(crate) use self::input::act;
pub use self::spawn_point::SpawnPoint;
use self::status::Status;
use crate::body::{Flight, Movement, Pace, Vitals};
use crate::building::Mining;
use crate::client::Client;
use crate::combat::{Cooldown, Wounds};
use crate::entity::{EntityInfo, Order, Pose, Tags};
use crate::game::Game;
use crate::grid::{cells_around, nearest_first};
use crate::items::{Inventory, Menu, Use};
use crate::plugin::Attached;
use crate::region::Region;
use crate::tracked::Tracked;
use crate::view::{Backlog, Beat, ChunkView, EntityView, Outlook, Shown};
use crate::{Experience, WorldSettings, records};

/// How much news can wait for the session. Beyond that it is dropped, which loses nothing: a change
/// of mode is read from the handle, and a player cannot die again until its session has run.
const QUEUE_NEWS: usize = 64;
/// A player sees the entities this many cells away, if the view distance reaches that far.
const ENTITY_RANGE_CELLS: i32 = 2;
const MIN_VIEW_DISTANCE: i32 = 2;

pub(crate) struct Player {
    pub(crate) handle: Arc<PlayerHandle>,
    pub(crate) state: Tracked<PlayerState>,
    pub(crate) shown: Shown,
    pub(crate) inbox: Inbox<Order>,
    /// Dropped with the body, which is how the session learns that the player has left.
    news: flume::Sender<News>,

    // The connection.
    actions: flume::Receiver<Play>,
    /// A packet that waits for a block to break, and so holds up those behind it.
    held_back: Option<Play>,
    client: Settings,
    /// Packets for the client that go out at the end of the tick.
    out: Vec<u8>,
    framing: Framing,
    pub(crate) last_teleport: i32,
    /// Until the client confirms a teleport, its moves still start from the old place.
    pub(crate) awaiting_confirmation: bool,
    /// The newest block action that has not been acknowledged.
    unacknowledged: Option<i32>,
    /// Whether the client has yet to be told about a new body.
    pub(crate) reborn: bool,
    status: Status,
    /// Until `join` has been raised: whether this is its first time.
    pub(crate) ungreeted: Option<bool>,
    /// Once `quit` has been raised: for how many beats it has waited for what plugins asked of it.
    pub(crate) beats_since_quit: Option<u32>,
    pub(crate) gear_may_differ: bool,

    // What it sees, and how it is seen.
    tickets: Option<(Bounds, Tickets<Game>)>,
    pub(crate) chunks: ChunkView,
    entities: EntityView,
    /// What viewers have.
    appearance: Option<Arc<Appearance>>,
    pub(crate) dress_may_differ: bool,
    /// Packets for viewers, such as a swing of the arm, that go into this tick's feed.
    gestures: Vec<u8>,

    // What the rules of play keep between ticks.
    pub(crate) sneaking: bool,
    pub(crate) sprinting: bool,
    pub(crate) pace: Pace,
    pub(crate) flight: Flight,
    pub(crate) movement: Movement,
    pub(crate) digestion_ticks: u8,
    pub(crate) menu: Menu,
    pub(crate) using: Option<Use>,
    pub(crate) mining: Mining,
    /// The sign that it has been given the editor for.
    pub(crate) editing: Option<BlockPos>,
    pub(crate) cooldown: Cooldown,
    pub(crate) wounds: Wounds,
    pub(crate) corpse_ticks: u8,
    pub(crate) random: fastrand::Rng,
}

/// What is saved of a player.
pub(crate) struct PlayerState {
    pub(crate) pose: Pose,
    pub(crate) mode: GameMode,
    pub(crate) flying: bool,
    pub(crate) vitals: Vitals,
    pub(crate) experience: Experience,
    pub(crate) spawn_point: Option<SpawnPoint>,
    pub(crate) inventory: Inventory,
    pub(crate) tags: Tags,
    pub(crate) data: Attached,
}

/// What a body tells its session, for everybody to hear.
pub(crate) enum News {
    Died(Text),
    ChangedMode,
}

impl PlayerState {
    pub(crate) fn newcomer(game: &Game) -> Self {
        Self {
            pose: Pose {
                rotation: game.spawn_rotation(),
                ..Pose::at(game.spawn().bottom_center())
            },
            mode: game.settings.game_mode,
            flying: false,
            vitals: Vitals::FRESH,
            experience: Experience::default(),
            spawn_point: None,
            inventory: Inventory::EMPTY,
            tags: Tags::default(),
            data: Attached::default(),
        }
    }
}

impl Player {
    /// The body, and its news, which end when it has left the world and its state is in the store.
    pub(crate) fn new(
        game: &Game,
        client: Client,
        mut state: PlayerState,
        is_new: bool,
    ) -> (Box<Self>, flume::Receiver<News>) {
        let (news, heard) = flume::bounded(QUEUE_NEWS);
        let inbox = Inbox::new(state.pose.cell());
        let handle = PlayerHandle::new(game, &client, &state, inbox.address());
        state.inventory.stow_cursor();
        let player = Self {
            random: fastrand::Rng::with_seed(handle.id.0 as u64),
            handle: Arc::new(handle),
            shown: Shown::new(state.pose),
            state: Tracked::unsaved(state),
            inbox,
            news,
            actions: client.actions,
            held_back: None,
            client: client.settings,
            out: Vec::new(),
            framing: game.settings.framing,
            last_teleport: 0,
            awaiting_confirmation: true,
            unacknowledged: None,
            reborn: true,
            status: Status::default(),
            ungreeted: Some(is_new),
            beats_since_quit: None,
            gear_may_differ: true,
            tickets: None,
            chunks: ChunkView::new(),
            entities: EntityView::default(),
            appearance: None,
            dress_may_differ: true,
            gestures: Vec::new(),
            sneaking: false,
            sprinting: false,
            pace: Pace::default(),
            flight: Flight::default(),
            movement: Movement::default(),
            digestion_ticks: 0,
            menu: Menu::default(),
            using: None,
            mining: Mining::default(),
            editing: None,
            cooldown: Cooldown::default(),
            wounds: Wounds::default(),
            corpse_ticks: 0,
        };
        (Box::new(player), heard)
    }

    pub(crate) fn body(&self) -> CollisionBox {
        self.body_at(self.state.pose.position)
    }

    pub(crate) fn body_at(&self, feet: Vec3) -> CollisionBox {
        CollisionBox::of_body(feet, 0.6, if self.is_crouching() { 1.5 } else { 1.8 })
    }

    pub(crate) fn eyes(&self) -> Vec3 {
        self.state.pose.position
            + Vec3::new(0.0, if self.is_crouching() { 1.27 } else { 1.62 }, 0.0)
    }

    pub(crate) fn report(&self, news: News) {
        let _ = self.news.try_send(news);
    }

    pub(crate) fn info(&self) -> EntityInfo {
        let PlayerHandle { uuid, name, .. } = &*self.handle;
        let (pose, tags) = (self.state.pose, self.state.tags.clone());
        let player = Some((name.clone(), self.state.mode));
        EntityInfo {
            uuid: *uuid,
            kind: EntityType::PLAYER,
            pose,
            tags,
            is_alive: !self.is_dead(),
            player,
        }
    }

    pub(crate) fn send(&mut self, packet: &impl Packet) {
        self.framing.write(&mut self.out, packet);
    }

    pub(crate) fn flush(&mut self) {
        if !self.out.is_empty() {
            self.handle.sink.send(std::mem::take(&mut self.out).into());
        }
    }

    /// Lets other threads see the player as it is now.
    pub(crate) fn publish(&self) {
        self.handle.publish(&self.state);
    }

    /// Keeps the cells in view loaded, and asks for the nearest first.
    pub(crate) fn hold_view(&mut self, engine: &Arc<Engine<Game>>) {
        let radius = self.view_distance(&engine.simulation().settings);
        let held = self.tickets.as_ref().map(|(held, _)| *held);
        let bounds = ChunkView::cells_to_hold(self.state.pose.position.chunk(), radius, held);
        if held != Some(bounds) {
            let cells = nearest_first(bounds, self.state.pose.cell());
            self.tickets = Some((bounds, Tickets::new(engine, cells)));
        }
    }

    /// Sends the client this tick's changes, in one piece. `buffer` is empty before and after: viewers
    /// share it, so that it stays in the cache.
    pub(crate) fn look_around(
        &mut self,
        outlook: &mut Outlook<'_>,
        beat: Beat,
        settings: &WorldSettings,
        buffer: &mut Vec<u8>,
    ) {
        buffer.extend(std::mem::take(&mut self.out));
        std::mem::swap(&mut self.out, buffer);
        let reborn = std::mem::take(&mut self.reborn);
        if reborn {
            self.introduce_body();
        }
        let (position, radius) = (self.state.pose.position, self.view_distance(settings));
        outlook.cover(ChunkView::reach(position.chunk(), radius));
        let backlog = Backlog(self.handle.sink.backlog_bytes());
        self.chunks.update(
            (position.chunk(), radius),
            outlook,
            (self.framing, backlog),
            &mut self.out,
        );
        self.follow_chunks();
        let watched = cells_around(position.chunk(), radius.min(4 * ENTITY_RANGE_CELLS));
        self.entities.update(
            (self.handle.id, position),
            watched,
            outlook,
            (beat, backlog),
            &mut self.out,
        );
        // Until it is acknowledged, a block that the client has broken early stays broken there.
        if !self.mining.is_catching_up()
            && let Some(sequence) = self.unacknowledged.take()
        {
            self.send(&BlockAck { sequence });
        }
        self.show_status();
        if reborn && self.is_dead() {
            self.send(&DeathScreen { entity: self.handle.id, message: &Text::empty() });
        }
        std::mem::swap(&mut self.out, buffer);
        if !buffer.is_empty() {
            self.handle.sink.send_now(buffer);
            buffer.clear();
        }
    }

    /// The client would miss changes while the player is between regions, so it starts afresh.
    pub(crate) fn pack_for_transit(&mut self) {
        self.shown.lose_track();
        self.forget_view();
        self.flush();
    }

    /// Brings a dead player back, once it has been moved to the spawn point.
    pub(crate) fn revive(&mut self, game: &Game) {
        let state = self.state.edit();
        (state.vitals, state.flying) = (Vitals::FRESH, false);
        state.inventory.stow_cursor();
        (self.sneaking, self.sprinting, self.reborn) = (false, false, true);
        (self.wounds, self.status) = Default::default();
        self.shown.lose_track();
        self.forget_view();
        self.send(&game.respawn_packet(self.state.mode));
        // Now, because what the session sends next must come after it.
        self.flush();
    }

    pub(crate) fn capture(&mut self, heap: &mut Heap) {
        if let Some(state) = self.state.take_change() {
            records::save_player(heap, self.handle.uuid, &self.handle.name, state);
        }
    }

    /// Puts the whole state where the next login will find it, even if a save that is not yet on
    /// disk has just captured it.
    pub(crate) fn leave(self: Box<Self>, region: &Region<'_, '_>) {
        let PlayerHandle { uuid, name, .. } = &*self.handle;
        region.0.depart(|heap| records::save_player(heap, *uuid, name, &self.state));
    }

    fn is_crouching(&self) -> bool {
        self.sneaking && !self.state.flying
    }

    fn introduce_body(&mut self) {
        self.send_abilities();
        self.show_inventory();
        self.send(&self.metadata());
        self.place_new_body();
        self.send(&GameEvent::StartWaitingForChunks);
    }

    fn forget_view(&mut self) {
        self.entities.clear(self.framing, &mut self.out);
        self.chunks.clear(self.framing, &mut self.out);
    }

    fn view_distance(&self, settings: &WorldSettings) -> i32 {
        i32::from(self.client.view_distance)
            .min(settings.view_distance.into())
            .max(MIN_VIEW_DISTANCE)
    }
}
