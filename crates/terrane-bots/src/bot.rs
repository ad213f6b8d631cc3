//! One bot's side of the protocol: bytes in and bytes out, with no socket.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use terrane_data::{EntityId, EntityType, GameMode, Uuid, Vec3, offline_uuid};
use terrane_protocol::clientbound::{self as server, Clientbound, configuration, login};
use terrane_protocol::serverbound::{Configuration, Handshake, Intent, Login, Play, Settings};
use terrane_protocol::{
    Frame, FrameDecoder, Framing, MAX_FRAME_BYTES, PROTOCOL_VERSION, Packet, Reader,
};

use crate::Options;
use crate::activity::{Activity, Life};
use crate::failure::Failure;
use crate::report::Totals;
use crate::terrain::Terrain;

const JOIN_TIMEOUT: Duration = Duration::from_secs(30);

/// What the game's own client allows.
const MAX_PACKET_BYTES: usize = 8 << 20;
const CHUNKS_PER_TICK: f32 = 16.0;
const ENCRYPTION_REQUEST: i32 = 0x01;
const CHANGE_GAME_MODE: u8 = 3;

pub struct Bot {
    pub out: Outbox,
    index: u32,
    uuid: Uuid,
    started: Instant,
    state: State,
    /// The mode that it joins in.
    first_mode: GameMode,
    /// Present from the first teleport on.
    activity: Option<Activity>,
    terrain: Terrain,
    /// The start of a frame whose end has not arrived.
    partial: Vec<u8>,
}

/// Frames that wait for the socket.
#[derive(Default)]
pub struct Outbox {
    pub bytes: Vec<u8>,
    framing: Framing,
}

impl Outbox {
    pub fn send(&mut self, packet: &impl Packet) {
        self.framing.write(&mut self.bytes, packet);
    }
}

#[derive(Clone, Copy)]
enum State {
    Login,
    Configuration,
    Play,
}

impl Bot {
    pub fn new(index: u32, address: SocketAddr, options: &Options) -> Self {
        let name = options.name(index);
        let uuid = offline_uuid(&name);
        let mut out = Outbox::default();
        out.send(&Handshake {
            protocol_version: PROTOCOL_VERSION,
            host: options.connect.rsplit_once(':').map_or("", |(host, _)| host),
            port: address.port(),
            intent: Intent::Login,
        });
        out.send(&Login::Start { name: &name, uuid });
        let (started, state) = (Instant::now(), State::Login);
        Self {
            out,
            index,
            uuid,
            started,
            state,
            first_mode: GameMode::Creative,
            activity: None,
            terrain: Terrain::default(),
            partial: Vec::new(),
        }
    }

    pub fn has_joined(&self) -> bool {
        self.activity.is_some()
    }

    pub fn has_arrived(&self) -> bool {
        self.activity.as_ref().is_some_and(|activity| !activity.route.is_travelling())
    }

    pub fn tick(&mut self, totals: &mut Totals) -> Result<(), Failure> {
        match &mut self.activity {
            Some(activity) => activity.tick(&self.terrain, &mut self.out, totals),
            None if self.started.elapsed() > JOIN_TIMEOUT => return Err(Failure::JoinTimeout),
            None => {}
        }
        Ok(())
    }

    /// Handles the next bytes of the stream.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        options: &Options,
        totals: &mut Totals,
    ) -> Result<(), Failure> {
        let mut joined = std::mem::take(&mut self.partial);
        let mut rest = bytes;
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
            rest = &joined;
        }
        while let Some(frame) = self.decoder().peek(rest)? {
            match self.state {
                State::Login => self.log_in(frame, options)?,
                State::Configuration => self.configure(frame)?,
                State::Play => self.play(frame, rest, options, totals)?,
            }
            rest = &rest[frame.wire_bytes..];
        }
        self.partial = rest.to_vec();
        Ok(())
    }

    fn decoder(&self) -> FrameDecoder {
        let framing = self.out.framing;
        FrameDecoder {
            framing,
            max_frame_bytes: MAX_FRAME_BYTES,
            max_packet_bytes: MAX_PACKET_BYTES,
        }
    }

    fn log_in(&mut self, frame: Frame<'_>, options: &Options) -> Result<(), Failure> {
        let packet = frame.packet()?;
        let mut fields = Reader::new(&packet);
        match fields.var_int()? {
            login::Disconnect::ID => {
                return Err(Failure::kicked_json(fields.string("reason", 1 << 18)?));
            }
            ENCRYPTION_REQUEST => return Err(Failure::OnlineOnly),
            login::Compress::ID => self.out.framing = Framing::with_threshold(fields.var_int()?),
            login::Success::ID => {
                self.uuid = fields.uuid()?;
                self.state = State::Configuration;
                self.out.send(&Login::Acknowledged);
                let settings =
                    Settings { view_distance: options.view_distance, ..Settings::default() };
                self.out.send(&Configuration::Settings(settings));
            }
            _ => {}
        }
        Ok(())
    }

    fn configure(&mut self, frame: Frame<'_>) -> Result<(), Failure> {
        match frame.id()? {
            configuration::Disconnect::ID => return Err(kicked(frame)),
            configuration::KnownPacks::ID => self.out.send(&Configuration::KnownPacks(Vec::new())),
            configuration::KeepAlive::ID => {
                self.out.send(&Configuration::KeepAlive(read(frame, |from| Ok(from.i64()?))?));
            }
            configuration::Finish::ID => {
                self.state = State::Play;
                self.out.send(&Configuration::Finished);
            }
            _ => {}
        }
        Ok(())
    }

    /// `bytes` start with those of `frame`.
    fn play(
        &mut self,
        frame: Frame<'_>,
        bytes: &[u8],
        options: &Options,
        totals: &mut Totals,
    ) -> Result<(), Failure> {
        match frame.id()? {
            server::EntityMove::ID
            | server::EntityMoveLook::ID
            | server::EntityLook::ID
            | server::SyncEntityPosition::ID => totals.entity_updates += 1,
            server::Chunk::ID => {
                totals.chunks_received += 1;
                self.terrain.load(frame, bytes, self.decoder())?;
            }
            server::UnloadChunk::ID => read(frame, |from| self.terrain.unload(from))?,
            server::BlockChange::ID => read(frame, |from| self.terrain.change_block(from))?,
            server::MultiBlockChange::ID => read(frame, |from| self.terrain.change_blocks(from))?,
            server::Ping::ID => {
                let number = read(frame, |from| Ok(from.array()?))?;
                self.out.send(&Play::Pong(i32::from_be_bytes(number)));
            }
            server::ChunkBatchFinished::ID => {
                self.out.send(&Play::ChunkBatchReceived { chunks_per_tick: CHUNKS_PER_TICK });
            }
            server::KeepAlive::ID => {
                self.out.send(&Play::KeepAlive(read(frame, |from| Ok(from.i64()?))?));
            }
            server::SyncPosition::ID => read(frame, |from| self.teleport(from, options, totals))?,
            server::BlockAck::ID => {
                let sequence = read(frame, |from| Ok(from.var_int()?))?;
                if let Some(activity) = &mut self.activity {
                    activity.acknowledged(sequence, &mut totals.blocks);
                }
            }
            server::Login::ID => self.first_mode = read(frame, mode_at_login)?,
            id @ (server::GameEvent::ID
            | server::Health::ID
            | server::Respawn::ID
            | server::SpawnEntity::ID
            | server::DestroyEntities::ID) => read(frame, |from| self.notice(id, from, totals))?,
            server::PlayerChat::ID => read(frame, |from| self.hear(from, totals))?,
            server::Disconnect::ID => return Err(kicked(frame)),
            _ => {}
        }
        Ok(())
    }

    fn teleport(
        &mut self,
        from: &mut Reader<'_>,
        options: &Options,
        totals: &mut Totals,
    ) -> Result<(), Failure> {
        let (id, given) = (from.var_int()?, from.position()?);
        // Velocity, rotation, and the high bytes of the mask of relative fields.
        from.bytes(24 + 8 + 3)?;
        let relative = from.u8()?;
        self.out.send(&Play::ConfirmTeleport(id));
        if let Some(activity) = &mut self.activity {
            let base = |bit: u8, current| if relative & bit == 0 { 0.0 } else { current };
            let Vec3 { x, y, z } = activity.route.position;
            activity.teleport(given + Vec3::new(base(1, x), base(2, y), base(4, z)), totals);
        } else {
            totals.joins.record(self.started.elapsed());
            self.activity =
                Some(Activity::start(self.index, given, self.first_mode, options, &mut self.out));
        }
        Ok(())
    }

    /// Follows its own mode and health, and which players are in view.
    fn notice(
        &mut self,
        id: i32,
        from: &mut Reader<'_>,
        totals: &mut Totals,
    ) -> Result<(), Failure> {
        let Some(activity) = &mut self.activity else { return Ok(()) };
        match id {
            server::GameEvent::ID if from.u8()? == CHANGE_GAME_MODE => {
                activity.mode = mode_of(from.f32("game mode")? as u8);
            }
            server::Health::ID if from.f32("health")? <= 0.0 && activity.life != Life::Dead => {
                activity.life = Life::Dead;
                totals.deaths += 1;
                self.out.send(&Play::Respawn);
            }
            server::Respawn::ID => activity.life = Life::Reborn,
            server::SpawnEntity::ID => {
                let (entity, _uuid) = (EntityId(from.var_int()?), from.uuid()?);
                if from.var_int()? == EntityType::PLAYER.id() {
                    activity.rivals.saw(entity);
                }
            }
            server::DestroyEntities::ID => {
                for _ in 0..from.var_int()? {
                    activity.rivals.lost(EntityId(from.var_int()?));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn hear(&mut self, from: &mut Reader<'_>, totals: &mut Totals) -> Result<(), Failure> {
        let (_index, sender) = (from.var_int()?, from.uuid()?);
        if sender == self.uuid
            && let Some(activity) = &mut self.activity
        {
            let (_index_in_chain, _is_signed) = (from.var_int()?, from.bool()?);
            activity.echoed(from.string("chat message", 256)?, &mut totals.chats);
        }
        Ok(())
    }
}

fn mode_at_login(from: &mut Reader<'_>) -> Result<GameMode, Failure> {
    // The entity's id, and hardcore.
    from.bytes(4 + 1)?;
    for _ in 0..from.var_int()? {
        from.string("world", 256)?;
    }
    let _players_and_distances = [from.var_int()?, from.var_int()?, from.var_int()?];
    let (_flags, _dimension) = (from.bytes(3)?, from.var_int()?);
    let (_world, _seed) = (from.string("world", 256)?, from.i64()?);
    Ok(mode_of(from.u8()?))
}

/// As in the game, an unknown number is survival.
fn mode_of(number: u8) -> GameMode {
    let others = [GameMode::Creative, GameMode::Adventure, GameMode::Spectator];
    others.into_iter().find(|&mode| mode as u8 == number).unwrap_or(GameMode::Survival)
}

/// Inflates a packet and hands over its fields.
fn read<T>(
    frame: Frame<'_>,
    fields: impl FnOnce(&mut Reader<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let packet = frame.packet()?;
    let mut reader = Reader::new(&packet);
    let _id = reader.var_int()?;
    fields(&mut reader)
}

fn kicked(frame: Frame<'_>) -> Failure {
    read(frame, |from| Ok(Failure::kicked_nbt(from.rest()))).unwrap_or_else(|failure| failure)
}
