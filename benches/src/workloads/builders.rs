//! How much faster one region of players who walk and build ticks on several threads than on one.
//!
//! Each survival player paces up and down before a spot of its own. Once a second it places a block of
//! dirt there and mines it by hand, and it picks up the drops as it passes. In the *town* the spots are
//! 16 blocks apart, so a quarter of the paths cross a cell's border. In the *dense* crowd they are 3 apart.
//!
//! The clock is stepped, and only the region's turns are timed: not the clients, the global tick or
//! the background pool. A client has no socket, so sending costs one copy. The two sides alternate, and
//! each figure is the median of the rounds' ratios.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures::executor::block_on;
use parking_lot::Mutex;
use tempfile::TempDir;
use terrane_data::{
    BlockPos, Direction, GameMode, Item, ItemStack, Text, Vec3, WorldId, offline_uuid,
};
use terrane_protocol::clientbound::{self as wire, Clientbound};
use terrane_protocol::serverbound::{DigAction, Hand, Play};
use terrane_protocol::{Framing, Reader};
use terrane_regions::TICK;
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_scoreboard::Criterion;
use terrane_server::{Client, ClientInput, ServerSettings, SteppedServer};
use terrane_store::Store;
use terrane_view::ClientSink;
use terrane_world::Location;

use crate::report::{Report, timed};
use crate::stepped::grid;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 2000)]
    players: u32,
}

const TARGET: f64 = 1.7;
const ROUNDS: usize = 21;
/// A block is placed and mined once in this time.
const TICKS_PER_ROUND: u32 = 20;
const WARM_UP_ROUNDS: usize = 5;
/// How many players log in at once, before they are sent to their spots.
const WAVE: usize = 100;
/// These three are the defaults of the program.
const VIEW_DISTANCE: u8 = 8;
const MAX_VISIBLE_ENTITIES: usize = 400;
const COMPRESSION_THRESHOLD: i32 = 256;
/// Where feet are, on the flat world's grass.
const GROUND: i32 = -60;
/// A path is walked one way in this time, at about the game's speed.
const PATH_TICKS: u32 = 40;
const STRIDE: f64 = 0.2;
const MINED: &str = "mined:dirt";

struct Side {
    world: SteppedServer,
    builders: Vec<Builder>,
    ticks: u32,
    _folder: TempDir,
}

struct Builder {
    name: String,
    number: u32,
    spot: BlockPos,
    input: ClientInput,
    wire: Arc<Wire>,
    /// A hash of all that the client has been sent.
    received: DefaultHasher,
    /// How often the server has told it where it is.
    times_placed: usize,
}

#[derive(Default)]
struct Wire(Mutex<Vec<u8>>);

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let threads = report.threads;
    for (name, spacing, target) in [("town", 16, Some(TARGET)), ("dense", 3, None)] {
        let mut one = Side::new(1, options.players, spacing)?;
        let mut many = Side::new(threads, options.players, spacing)?;
        let before = [&one, &many].map(Side::blocks_mined_and_corrections);
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| [&mut one, &mut many].map(Side::milliseconds_per_tick)).collect();
        report.note(&format!("{name}: ms a tick on one thread"), rounds.iter().map(|it| it[0]));
        let speed_ups = rounds.iter().map(|[one, many]| one / many);
        let speed_up = format!("{name}: speed-up on {threads}");
        match target {
            Some(target) => report.at_least(&speed_up, speed_ups.clone(), target),
            None => report.note(&speed_up, speed_ups.clone()),
        }
        // Amdahl's law, solved for the serial share. So it holds every loss, such as waking a helper.
        let serial = |speed_up: f64| (threads as f64 / speed_up - 1.0) / (threads as f64 - 1.0);
        report.note(&format!("{name}: serial %"), speed_ups.map(|it| 100.0 * serial(it)));

        let after = [&one, &many].map(Side::blocks_mined_and_corrections);
        let planned = ROUNDS * options.players as usize;
        let is_all_done =
            before.map(|(mined, corrections)| (mined + planned, corrections)) == after;
        report.holds(
            &format!("{name}: every block is built and mined, no move refused"),
            is_all_done,
        );
        let is_same = one.received() == many.received();
        report.holds(&format!("{name}: both send every client the same bytes"), is_same);
    }
    Ok(())
}

impl Side {
    fn new(threads: usize, players: u32, spacing: i32) -> Result<Self> {
        let folder = TempDir::new()?;
        let store = Store::open(folder.path(), terrane_records::registry(), Default::default())?;
        let settings = ServerSettings {
            threads,
            seed: Some(1),
            game_mode: GameMode::Survival,
            view_distance: VIEW_DISTANCE,
            max_visible_entities: MAX_VISIBLE_ENTITIES,
            framing: Framing::with_threshold(COMPRESSION_THRESHOLD),
            ..ServerSettings::new(folder.path())
        };
        let mut world = SteppedServer::open_with_helpers(store, settings)?;
        world.run(async |global| {
            let criterion = Criterion::from_name(MINED).expect("dirt can be mined");
            global
                .shard()
                .scoreboard
                .add_objective(global.token(), MINED, criterion, None)
                .map(drop)
        })?;
        let mut side = Self { world, builders: Vec::new(), ticks: 0, _folder: folder };
        let spots: Vec<_> =
            grid(players, spacing).map(|[x, z]| BlockPos::new(x, GROUND, z)).collect();
        for wave in spots.chunks(WAVE) {
            side.admit(wave)?;
        }
        side.wait(20);
        for _ in 0..WARM_UP_ROUNDS {
            side.milliseconds_per_tick();
        }
        ensure!(side.world.server().engine().regions().len() == 1, "the players are in one region");
        Ok(side)
    }

    fn admit(&mut self, spots: &[BlockPos]) -> Result<()> {
        let first = self.builders.len();
        for &spot in spots {
            let builder = Builder::join(&self.world, self.builders.len() as u32, spot);
            self.builders.push(builder);
            self.world.step_global();
        }
        self.wait(3);
        for builder in &self.builders[first..] {
            let name = builder.name.clone();
            let start = Location::new(WorldId::OVERWORLD, builder.feet_at(0));
            self.world.run(async move |global| {
                let body = global.shard().player(&name).expect("it has joined").entity();
                let sample = ItemStack::new(Item::from_name("dirt").expect("there is dirt"), 1);
                let give = EntityOperation::Give { sample, count: 64 };
                global.with_entity(&body, |it| it.operate(give, Cause::Command)).await??;
                anyhow::Ok(global.teleport(&body, start, None).await?)
            })?;
        }
        Ok(())
    }

    fn wait(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.tick(1);
            self.builders.iter_mut().for_each(Builder::read);
        }
    }

    fn milliseconds_per_tick(&mut self) -> f64 {
        let mut total = 0.0;
        for _ in 0..TICKS_PER_ROUND {
            self.ticks += 1;
            for builder in &self.builders {
                builder.act(self.ticks);
            }
            self.world.clock().advance(TICK);
            while self.world.step_global() {}
            let ((), milliseconds) = timed(|| while self.world.step_region() {});
            total += milliseconds;
            while self.world.step_background() | self.world.step_global() {}
            self.builders.iter_mut().for_each(Builder::read);
        }
        total / f64::from(TICKS_PER_ROUND)
    }

    fn blocks_mined_and_corrections(&self) -> (usize, usize) {
        let board = &self.world.server().game().shard.scoreboard;
        let mined = self.builders.iter().filter_map(|it| board.get(&it.name, MINED).ok()?);
        (mined.sum::<i32>() as usize, self.builders.iter().map(|it| it.times_placed).sum())
    }

    fn received(&self) -> Vec<u64> {
        self.builders.iter().map(|builder| builder.received.finish()).collect()
    }
}

impl Builder {
    fn join(world: &SteppedServer, number: u32, spot: BlockPos) -> Self {
        let name = format!("builder{number}");
        let wire = Arc::new(Wire::default());
        let (client, input) =
            Client::new(offline_uuid(&name), &name, Default::default(), wire.clone());
        block_on(world.server().join(client));
        Self { name, number, spot, input, wire, received: DefaultHasher::new(), times_placed: 0 }
    }

    /// Players are out of step with each other, so that every tick has the same load.
    fn own_time(&self, tick: u32) -> u32 {
        tick + 7 * self.number
    }

    fn feet_at(&self, tick: u32) -> Vec3 {
        let from_end = (self.own_time(tick) % (2 * PATH_TICKS)).abs_diff(PATH_TICKS);
        let along = STRIDE * (f64::from(from_end) - f64::from(PATH_TICKS) / 2.0);
        self.spot.bottom_center() + Vec3::new(along, 0.0, 1.0)
    }

    /// Sends what the game's client would in this tick. Dirt takes 15 ticks by hand.
    fn act(&self, tick: u32) {
        let (hand, face, sequence) = (Hand::Main, Direction::Up, tick as i32);
        let dig = |action| Play::Dig { action, position: self.spot, face, sequence };
        let moment = self.own_time(tick) % TICKS_PER_ROUND;
        match moment {
            0 => {
                let (position, cursor) = (self.spot.neighbor(Direction::Down), [0.5, 1.0, 0.5]);
                self.send(Play::UseItemOn { hand, position, face, cursor, sequence });
            }
            3 => self.send(dig(DigAction::Start)),
            18 => self.send(dig(DigAction::Finish)),
            _ => {}
        }
        if matches!(moment, 0 | 3..=18) {
            self.send(Play::Swing(hand));
        }
        self.send(Play::Move {
            position: Some(self.feet_at(tick)),
            rotation: None,
            on_ground: true,
        });
    }

    fn send(&self, packet: Play) {
        block_on(self.input.send(packet));
    }

    fn read(&mut self) {
        let wire = self.wire.clone();
        let mut bytes = wire.0.lock();
        let mut frames = Reader::new(&bytes);
        while let Ok(length) = frames.var_int() {
            let frame = frames.bytes(length as usize).expect("frames are sent whole");
            self.obey(&mut Reader::new(frame)).expect("the server's packets are whole");
        }
        bytes.clear();
    }

    fn obey(&mut self, frame: &mut Reader<'_>) -> Result<()> {
        let is_compressed = frame.var_int()? > 0;
        if !is_compressed {
            let id = frame.var_int()?;
            let mut fields = frame.rest();
            *frame = Reader::new(fields);
            id.hash(&mut self.received);
            match id {
                wire::ChunkBatchFinished::ID => {
                    self.send(Play::ChunkBatchReceived { chunks_per_tick: 64.0 })
                }
                wire::Ping::ID => {
                    self.send(Play::Pong(i32::from_be_bytes(Reader::new(fields).array()?)))
                }
                wire::SyncPosition::ID => {
                    self.send(Play::ConfirmTeleport(Reader::new(fields).var_int()?));
                    self.times_placed += 1;
                }
                // No two runs share a new entity's UUID or a sound's seed.
                wire::SpawnEntity::ID => {
                    frame.var_int()?.hash(&mut self.received);
                    frame.uuid()?;
                }
                wire::SoundEffect::ID => {
                    fields = &fields[..fields.len() - size_of::<i64>()];
                    *frame = Reader::new(fields);
                }
                _ => {}
            }
        }
        self.received.write(frame.rest());
        Ok(())
    }
}

impl ClientSink for Wire {
    fn send(&self, frames: Bytes) {
        self.send_now(&frames);
    }

    fn send_now(&self, frames: &[u8]) {
        self.0.lock().extend_from_slice(frames);
    }

    fn disconnect(&self, reason: Text) {
        panic!("a builder was disconnected: {reason}");
    }
}
