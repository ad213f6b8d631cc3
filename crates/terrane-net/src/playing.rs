//! A connection in the play state: it reads, writes and keeps alive until one of them ends it.
//!
//! Reading is a task of its own, since it is woken in every tick and should then look at nothing else.

use std::convert::Infallible;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{KeepAlive, Pong};
use terrane_protocol::serverbound::Play;
use terrane_server::{Client, ClientInput};
use terrane_view::ClientSink;
use tokio::sync::Mutex;
use tokio::task::{JoinError, JoinSet};

use crate::auth::Auth;
use crate::ending::Ending;
use crate::joining::Joined;
use crate::sink::Sink;
use crate::wire::{Reader, Wire, frame};
use crate::{Host, keep_alive_interval};

/// Decoding a longer packet, which holds an item, could hold up the other connections of a thread.
const SLOW_PACKET_BYTES: usize = 64 << 10;

struct Link {
    sink: Arc<Sink>,
    framing: Framing,
    keep_alives: parking_lot::Mutex<KeepAlives>,
}

/// They are numbered from 1.
#[derive(Default)]
struct KeepAlives {
    last_sent: i64,
    /// The number of each, and when it was sent, oldest first. A time-out bounds them.
    unanswered: Vec<(i64, Instant)>,
}

/// The player leaves the game as this returns.
pub(crate) async fn play(host: &Host, wire: Wire, joined: Joined) -> (Wire, Ending) {
    let Wire { reader, writer, state } = wire;
    let (sink, reason) = Sink::new(writer, matches!(host.settings.auth, Auth::Velocity(_)));
    let link = Arc::new(Link {
        sink: Arc::new(sink),
        framing: host.server.game().settings.framing,
        keep_alives: Default::default(),
    });
    let Joined { identity, address, settings } = joined;
    let (mut client, input) =
        Client::new(identity.uuid, &identity.name, settings, link.sink.clone());
    (client.address, client.properties) = (address, identity.properties);
    host.server.join(client).await;

    // The lock only lends the reader, so that it outlives a task that is aborted.
    let (reader, mut reading) = (Arc::new(Mutex::new(reader)), JoinSet::new());
    let (shared, mut lent) = (link.clone(), reader.clone().lock_owned().await);
    reading.spawn(async move { shared.read(&mut lent, &input).await });
    let Err(ending) = tokio::select! {
        biased;
        Ok(reason) = reason.recv_async() => Err(Ending::Refused(reason)),
        ended = link.write() => ended,
        Some(ended) = reading.join_next() => ended.unwrap_or_else(|error| Err(ending_of_task(error))),
        ended = link.keep_alive(host.settings.timeout) => ended,
    };
    reading.shutdown().await;
    let reader = Arc::into_inner(reader).expect("its task has ended").into_inner();
    let (mut writer, left) = link.sink.outlet.close().await;
    left.into_iter().for_each(|frames| writer.queue_frames(frames));
    (Wire { reader, writer, state }, ending)
}

impl Link {
    async fn read(&self, reader: &mut Reader, input: &ClientInput) -> Result<Infallible, Ending> {
        loop {
            match decode(reader.next().await?).await? {
                Play::KeepAlive(number) => self.note_answer(number)?,
                Play::PingRequest(number) => self.sink.send(frame(self.framing, &Pong(number))),
                Play::Ignored => {}
                packet => input.send(packet).await,
            }
        }
    }

    async fn write(&self) -> Result<Infallible, Ending> {
        loop {
            let mut turn = self.sink.outlet.next().await;
            let (items, writer) = (std::mem::take(&mut turn.items), turn.writer());
            items.into_iter().for_each(|frames| writer.queue_frames(frames));
            writer.flush().await?;
        }
    }

    async fn keep_alive(&self, timeout: Duration) -> Result<Infallible, Ending> {
        let interval = keep_alive_interval(timeout);
        loop {
            tokio::time::sleep(interval).await;
            let KeepAlives { last_sent, unanswered } = &mut *self.keep_alives.lock();
            if interval * (unanswered.len() as u32 + 1) > timeout {
                return Err(Ending::TimedOut);
            }
            *last_sent += 1;
            unanswered.push((*last_sent, Instant::now()));
            self.sink.send(frame(self.framing, &KeepAlive(*last_sent)));
        }
    }

    /// An answer counts for the keep-alives before it too.
    fn note_answer(&self, number: i64) -> Result<(), Ending> {
        let KeepAlives { last_sent, unanswered } = &mut *self.keep_alives.lock();
        if !(1..=*last_sent).contains(&number) {
            return Err(Ending::OutOfTurn("a keep-alive that was sent"));
        }
        if let Some((_, sent_at)) = unanswered.iter().find(|it| it.0 == number) {
            *self.sink.latency.lock() = sent_at.elapsed();
        }
        unanswered.retain(|it| it.0 > number);
        Ok(())
    }
}

async fn decode(packet: Bytes) -> Result<Play, Ending> {
    /// A parsed item can take a hundred times its bytes, so such packets take turns.
    static SLOW_TURN: Mutex<()> = Mutex::const_new(());
    if packet.len() <= SLOW_PACKET_BYTES {
        return Ok(Play::decode(&packet)?);
    }
    let turn = SLOW_TURN.lock().await;
    let decoding = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        Play::decode(&packet)
    });
    Ok(decoding.await.map_err(ending_of_task)??)
}

/// Passes a task's panic on. Otherwise the task was cancelled.
fn ending_of_task(error: JoinError) -> Ending {
    match error.try_into_panic() {
        Ok(panic) => resume_unwind(panic),
        Err(_) => Ending::Closed,
    }
}
