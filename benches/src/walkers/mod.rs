//! The lightest bots, which give Terrane, Valence and the floor the same load. Each walks a circle of
//! its own, sends its position in every tick, and counts what it is sent.
//!
//! One thread reads and writes each socket once a tick. It waits on none, so no server pays for waking it.
//!
//! Walkers know no terrain, so they must walk only where the way is level and free.

mod dialect;
mod terrane;
mod valence;

use std::f64::consts::TAU;
use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use terrane_data::Vec3;
use terrane_protocol::{FrameDecoder, MAX_FRAME_BYTES};
use terrane_regions::TICK;

pub use self::dialect::Bare;
use self::dialect::{Dialect, Heard, Outbox};
pub use self::terrane::Terrane;
pub use self::valence::Protocol763;
use crate::process::Process;

const BLOCKS_PER_TICK: f64 = 0.215;
const JOINS_PER_TICK: usize = 10;
const JOIN_PATIENCE: Duration = Duration::from_secs(120);
const READ_BYTES: usize = 256 << 10;

/// Dropping it ends their connections.
pub struct Walkers {
    count: u32,
    totals: Arc<Mutex<Totals>>,
    is_walking: Arc<AtomicBool>,
    thread: Option<JoinHandle<Result<()>>>,
}

/// What a server did for some seconds.
#[derive(Clone, Copy)]
pub struct Sample {
    pub cores: f64,
    /// Of all walkers together.
    pub bytes_per_second: f64,
    /// Packets that moved an entity, likewise.
    pub updates_per_second: f64,
    /// Of each walker. It is 20 unless their thread falls behind.
    pub steps_per_second: f64,
}

/// Twenty beats a second. One that is missed is skipped.
pub struct Metronome(Instant);

#[derive(Clone, Copy, Default)]
struct Totals {
    placed: u32,
    ticks: u64,
    bytes: u64,
    updates: u64,
}

struct Walker<D> {
    socket: TcpStream,
    dialect: D,
    out: Outbox,
    /// The start of a frame whose end has not arrived.
    partial: Vec<u8>,
    /// Of its circle, once it has been placed.
    centre: Option<Vec3>,
    radius: f64,
    angle: f64,
}

impl Walkers {
    /// Returns once all are in the world, as `bot0` and so on.
    pub fn join<D: Dialect>(address: SocketAddr, count: u32) -> Result<Self> {
        Self::connect::<D>(address, count, true)
    }

    /// The same, but they stand still until they [set off](Self::set_off).
    pub fn gather<D: Dialect>(address: SocketAddr, count: u32) -> Result<Self> {
        Self::connect::<D>(address, count, false)
    }

    pub fn set_off(&self) {
        self.is_walking.store(true, Relaxed);
    }

    fn connect<D: Dialect>(address: SocketAddr, count: u32, is_walking: bool) -> Result<Self> {
        let totals = Arc::new(Mutex::new(Totals::default()));
        let is_walking = Arc::new(AtomicBool::new(is_walking));
        let (shared, signal) = (totals.clone(), is_walking.clone());
        let thread = Some(thread::spawn(move || walk::<D>(address, count, &shared, &signal)));
        let (mut walkers, started) = (Self { count, totals, is_walking, thread }, Instant::now());
        while walkers.totals()?.placed < count {
            ensure!(started.elapsed() < JOIN_PATIENCE, "the walkers could not all join");
            sleep(TICK);
        }
        Ok(walkers)
    }

    /// Measures `server` while `meanwhile` runs. It fails if a walker has lost its connection.
    pub fn sample(&mut self, server: &Process, meanwhile: impl FnOnce()) -> Result<Sample> {
        let (before, lap, started) = (self.after_a_tick()?, server.lap()?, Instant::now());
        meanwhile();
        let (after, seconds) = (self.after_a_tick()?, started.elapsed().as_secs_f64());
        let rate = |total: fn(&Totals) -> u64| (total(&after) - total(&before)) as f64 / seconds;
        Ok(Sample {
            cores: server.cores_since(&lap)?,
            bytes_per_second: rate(|it| it.bytes),
            updates_per_second: rate(|it| it.updates),
            steps_per_second: rate(|it| it.ticks),
        })
    }

    /// What one of them is sent in a tick, on average.
    pub fn bytes_per_tick(&self, sample: &Sample) -> usize {
        (sample.bytes_per_second * TICK.as_secs_f64()) as usize / self.count as usize
    }

    fn after_a_tick(&mut self) -> Result<Totals> {
        let before = self.totals()?.ticks;
        while self.totals()?.ticks == before {
            sleep(Duration::from_millis(1));
        }
        self.totals()
    }

    fn totals(&mut self) -> Result<Totals> {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            thread.join().expect("the walkers do not panic")?;
        }
        ensure!(self.thread.is_some(), "the walkers have stopped");
        Ok(*self.totals.lock())
    }
}

impl Drop for Walkers {
    fn drop(&mut self) {
        // The thread ends when it alone holds the totals.
        self.totals = Arc::default();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Metronome {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn wait(&mut self) {
        let now = Instant::now();
        self.0 = (self.0 + TICK).max(now - TICK);
        sleep(self.0.saturating_duration_since(now));
    }
}

fn walk<D: Dialect>(
    address: SocketAddr,
    count: u32,
    shared: &Arc<Mutex<Totals>>,
    is_walking: &AtomicBool,
) -> Result<()> {
    let (mut walkers, mut totals) = (Vec::<Walker<D>>::new(), Totals::default());
    let (mut buffer, mut metronome) = (vec![0; READ_BYTES + MAX_FRAME_BYTES], Metronome::start());
    while Arc::strong_count(shared) > 1 {
        for index in (walkers.len() as u32..count).take(JOINS_PER_TICK) {
            walkers.push(Walker::connect(address, index)?);
        }
        let speed = if is_walking.load(Relaxed) { BLOCKS_PER_TICK } else { 0.0 };
        for (index, walker) in walkers.iter_mut().enumerate() {
            walker
                .tick(speed, &mut buffer, &mut totals)
                .with_context(|| format!("bot{index} failed"))?;
        }
        totals.placed = walkers.iter().filter(|walker| walker.centre.is_some()).count() as u32;
        totals.ticks += 1;
        *shared.lock() = totals;
        metronome.wait();
    }
    Ok(())
}

impl<D: Dialect> Walker<D> {
    fn connect(address: SocketAddr, index: u32) -> Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nonblocking(true)?;
        socket.set_nodelay(true)?;
        let (mut out, mut random) = (Outbox::default(), fastrand::Rng::with_seed(index.into()));
        let dialect = D::greet(&format!("bot{index}"), &mut out);
        let (radius, angle) = (2.0 + 4.0 * random.f64(), TAU * random.f64());
        Ok(Self {
            socket,
            dialect,
            out,
            partial: Vec::new(),
            centre: D::FIRST_PLACE,
            radius,
            angle,
        })
    }

    fn tick(&mut self, speed: f64, buffer: &mut [u8], totals: &mut Totals) -> Result<()> {
        while self.read(buffer, totals)? == READ_BYTES {}
        if let Some(centre) = self.centre {
            self.angle += speed / self.radius;
            D::step(centre + self.offset(), &mut self.out);
        }
        if !self.out.bytes.is_empty() {
            let written = unless_blocked(self.socket.write(&self.out.bytes))?;
            self.out.bytes.drain(..written.unwrap_or(0));
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], totals: &mut Totals) -> Result<usize> {
        let held = self.partial.len();
        let read = match unless_blocked(self.socket.read(&mut buffer[held..][..READ_BYTES]))? {
            Some(0) => bail!("the server closed the connection"),
            Some(read) => read,
            None => return Ok(0),
        };
        buffer[..held].copy_from_slice(&self.partial);
        let (mut rest, mut updates) = (&buffer[..held + read], 0);
        while let Some(frame) = self.decoder().peek(rest)? {
            rest = &rest[frame.wire_bytes..];
            match self.dialect.hear(frame, &mut self.out)? {
                Heard::Update => updates += 1,
                Heard::Place(at) => self.centre = Some(at - self.offset()),
                Heard::Other => {}
            }
        }
        self.partial = rest.to_vec();
        (totals.bytes, totals.updates) = (totals.bytes + read as u64, totals.updates + updates);
        Ok(read)
    }

    fn decoder(&self) -> FrameDecoder {
        let framing = self.out.framing;
        FrameDecoder { framing, max_frame_bytes: MAX_FRAME_BYTES, max_packet_bytes: 8 << 20 }
    }

    fn offset(&self) -> Vec3 {
        let (sin, cos) = self.angle.sin_cos();
        Vec3::new(cos, 0.0, sin) * self.radius
    }
}

fn unless_blocked(done: std::io::Result<usize>) -> std::io::Result<Option<usize>> {
    match done {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}
