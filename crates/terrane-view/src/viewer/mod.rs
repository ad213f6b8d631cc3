//! One client's view: what it has been told, and the packets that bring it up to date.

mod conditions;
mod notices;
mod status;
mod window;

pub use self::conditions::WorldNow;
pub use self::notices::respawn_packet;

use std::sync::Arc;

use terrane_data::Text;
use terrane_protocol::Packet;
use terrane_protocol::clientbound::{BlockAck, DeathScreen, GameEvent};
use terrane_protocol::serverbound::{Play, Settings};
use terrane_regions::Bounds;
use terrane_rules::movement::{place_new_body, send_due_ping, send_owed_position};
use terrane_world::{GameRules, Notice, Player, Region, Shard};

use self::conditions::ToldConditions;
use self::status::Status;
use crate::beat::{Beat, ViewSettings};
use crate::cell::VisibleCells;
use crate::chunks::ChunkView;
use crate::entities::{EntityView, Looks, Watcher, player_metadata};
use crate::input::{Request, translate};
use crate::pacing::Backlog;
use crate::sink::ClientSink;

/// A player sees the entities this many cells away, if the view distance reaches that far.
const ENTITY_RANGE_CELLS: i32 = 2;
const MIN_VIEW_DISTANCE: i32 = 2;

pub struct Viewer {
    sink: Arc<dyn ClientSink>,
    settings: ViewSettings,
    /// Packets for the client that go out at the end of the tick.
    out: Vec<u8>,
    pub looks: Looks,
    chunks: ChunkView,
    entities: EntityView,
    status: Status,
    conditions: ToldConditions,
    /// The newest block action that has not been acknowledged.
    unacknowledged: Option<i32>,
}

impl Viewer {
    /// The client has been told of `rules` at its login.
    pub fn new(
        sink: Arc<dyn ClientSink>,
        client: Settings,
        settings: ViewSettings,
        rules: GameRules,
    ) -> Self {
        Self {
            sink,
            settings,
            out: Vec::new(),
            looks: Looks { client, shown: None },
            chunks: ChunkView::new(),
            entities: EntityView::default(),
            status: Status::default(),
            conditions: ToldConditions::new(rules),
            unacknowledged: None,
        }
    }

    /// Takes what a packet says about the view, and gives what it asks of the body.
    pub fn receive(&mut self, player: &mut Player, packet: Play) -> Request {
        match packet {
            Play::ChunkBatchReceived { chunks_per_tick } => {
                self.chunks.batch_received(chunks_per_tick)
            }
            Play::Settings(settings) => {
                self.looks.client = settings;
                player.notify(Notice::Posture);
            }
            _ => {}
        }
        translate(packet)
    }

    /// Call with a request's sequence once its action has been performed.
    pub fn acknowledge(&mut self, sequence: Option<i32>) {
        self.unacknowledged = self.unacknowledged.max(sequence);
    }

    /// The cells to keep loaded for the player, given those that are `held` for it now.
    pub fn cells_to_hold(&self, player: &Player, held: Option<Bounds>) -> Bounds {
        ChunkView::cells_to_hold(player.location().chunk(), self.view_distance(), held)
    }

    /// Call at the end of a step that has the player in hand.
    pub fn end_step(&mut self, region: &Region<'_>, player: &mut Player) {
        self.write_notices(region.shard, Some(region), player);
        self.update_window(region, player);
    }

    /// Sends what a step between ticks has done, without waiting for the tick.
    pub fn send_now(&mut self, player: &mut Player) {
        self.show_status(player);
        self.flush();
    }

    /// The client would miss changes while the player is between regions, so it starts afresh.
    pub fn prepare_for_transit(&mut self, shard: &Shard, player: &mut Player) {
        player.shown.lose_track();
        self.write_notices(shard, None, player);
        self.forget_surroundings(player);
        self.flush();
    }

    /// Sends the client this tick's changes, in one piece. `buffer` is empty before and after: viewers
    /// share it, so that it stays in the cache.
    pub fn show_beat(
        &mut self,
        player: &mut Player,
        world: &WorldNow<'_>,
        visible: &mut VisibleCells<'_>,
        beat: Beat,
        buffer: &mut Vec<u8>,
    ) {
        self.write_notices(world.shard, None, player);
        buffer.append(&mut self.out);
        std::mem::swap(&mut self.out, buffer);
        self.conditions.update(world, player.handle.id, self.settings.framing, &mut self.out);
        let is_new_body = std::mem::take(&mut player.is_new_body);
        if is_new_body {
            self.introduce_body(world.shard, player);
        }

        let center = player.location().chunk();
        let radius = self.view_distance();
        let backlog = Backlog(self.sink.backlog_bytes());
        visible.cover(ChunkView::reach(center, radius));
        self.chunks.update(
            player,
            radius,
            visible,
            (self.settings.framing, backlog),
            &mut self.out,
        );
        if self.chunks.has_all_changes() {
            send_due_ping(player);
        }
        send_owed_position(player, |player, chunk| self.chunks.awaits(player, chunk));
        self.write_notices(world.shard, None, player);

        let watched = center.cells_around(radius.min(4 * ENTITY_RANGE_CELLS));
        self.entities.update(
            Watcher {
                id: player.handle.id,
                uuid: player.handle.uuid,
                eye: player.state.pose.position,
                hiding: &world.hiding,
            },
            watched,
            visible,
            (beat, backlog),
            &mut self.out,
        );
        // Until it is acknowledged, a block that the client has broken early stays broken there.
        if !player.mining.is_catching_up
            && let Some(sequence) = self.unacknowledged.take()
        {
            self.send(&BlockAck { sequence });
        }
        self.show_status(player);
        if is_new_body && player.is_dead() {
            self.send(&DeathScreen { entity: player.handle.id, message: &Text::empty() });
        }

        std::mem::swap(&mut self.out, buffer);
        if !buffer.is_empty() {
            self.sink.send_now(buffer);
            buffer.clear();
        }
    }

    fn introduce_body(&mut self, shard: &Shard, player: &mut Player) {
        self.send_abilities(player);
        self.show_inventory(player);
        self.send(&player_metadata(player, &self.looks.client));
        for &effect in &player.state.effects.active {
            self.send_effect(player.handle.id, effect);
        }
        place_new_body(player);
        self.write_notices(shard, None, player);
        self.send(&GameEvent::StartWaitingForChunks);
    }

    fn forget_surroundings(&mut self, player: &mut Player) {
        self.entities.clear(self.settings.framing, &mut self.out);
        self.chunks.clear(&mut player.known_chunks, self.settings.framing, &mut self.out);
    }

    fn view_distance(&self) -> i32 {
        i32::from(self.looks.client.view_distance)
            .min(self.settings.view_distance.into())
            .max(MIN_VIEW_DISTANCE)
    }

    fn send(&mut self, packet: &impl Packet) {
        self.settings.framing.write(&mut self.out, packet);
    }

    fn flush(&mut self) {
        if !self.out.is_empty() {
            self.sink.send(std::mem::take(&mut self.out).into());
        }
    }
}
