//! Packets from a client, within the limits on their number and their bytes.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use cfb8::cipher::KeyIvInit;
use governor::{DefaultDirectRateLimiter, RateLimiter};
use terrane_data::Text;
use terrane_protocol::{FrameDecoder, Framing, LegacyPing, Opening};
use tokio::io::AsyncReadExt;
use tokio::net::tcp::OwnedReadHalf;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout, timeout_at};

use crate::ending::Ending;
use crate::quota::quota;

const READ_BYTES: usize = 1024;
/// After a stall, a client sends at once all that it has held back.
const BURST_SECONDS: u32 = 5;
/// Decoding a dense item takes about a fifth of a microsecond a byte, on a thread that other
/// connections share. So a connection is not read for a while after a packet larger than this.
const LARGE_PACKET_BYTES: usize = 1 << 10;
const PAUSE_PER_BYTE: Duration = Duration::from_micros(1);
/// A connection that has its turn at a long frame must finish it in this time.
const LONG_READ_PATIENCE: Duration = Duration::from_secs(10);
/// How long the bytes of a legacy ping may still turn out to be the start of a frame.
const LEGACY_PING_PATIENCE: Duration = Duration::from_millis(250);
/// What a closing connection may still send.
const MAX_DISCARDED_BYTES: usize = 4 << 20;

/// What all readers share.
pub(crate) struct ReadLimits {
    packets_per_second: u32,
    /// Apart from the players', so that strangers cannot hold those up.
    joining: LongReads,
    playing: LongReads,
}

/// Only so many connections at once may hold more than so much of an unfinished frame. The others
/// are not read meanwhile.
#[derive(Clone)]
struct LongReads {
    turns: Arc<Semaphore>,
    from_bytes: usize,
}

pub(crate) struct Reader {
    socket: OwnedReadHalf,
    cipher: Option<Box<cfb8::Decryptor<aes::Aes128Enc>>>,
    /// Decrypted.
    buffer: BytesMut,
    pub(super) decoder: FrameDecoder,
    packets: DefaultDirectRateLimiter,
    paused_until: Option<Instant>,
    long_reads: LongReads,
    /// A turn, and its deadline.
    long_read: Option<(OwnedSemaphorePermit, Instant)>,
}

impl ReadLimits {
    pub(crate) fn new(packets_per_second: u32) -> Self {
        let long_reads =
            |turns, from_bytes| LongReads { turns: Semaphore::new(turns).into(), from_bytes };
        Self {
            packets_per_second,
            joining: long_reads(256, 8 << 10),
            playing: long_reads(32, 64 << 10),
        }
    }
}

impl Reader {
    pub(super) fn new(socket: OwnedReadHalf, max_bytes: usize, limits: &ReadLimits) -> Self {
        let (framing, rate) = (Framing::UNCOMPRESSED, limits.packets_per_second);
        Self {
            socket,
            cipher: None,
            buffer: BytesMut::new(),
            decoder: FrameDecoder {
                framing,
                max_frame_bytes: max_bytes,
                max_packet_bytes: max_bytes,
            },
            packets: RateLimiter::direct(quota(rate, rate * BURST_SECONDS)),
            paused_until: None,
            long_reads: limits.joining.clone(),
            long_read: None,
        }
    }

    pub(super) fn count_as_player(&mut self, limits: &ReadLimits) {
        (self.long_reads, self.long_read) = (limits.playing.clone(), None);
    }

    pub(super) fn decrypt(&mut self, secret: &[u8; 16]) {
        let cipher = Box::new(cfb8::Decryptor::new(secret.into(), secret.into()));
        self.cipher.insert(cipher).decrypt(&mut self.buffer);
    }

    /// Waits until the first bytes show whether they are a legacy ping. It consumes none.
    pub(crate) async fn legacy_ping(&mut self) -> Result<Option<LegacyPing>, Ending> {
        loop {
            match Opening::of(&self.buffer) {
                Opening::Nothing => self.fill().await?,
                Opening::Perhaps(ping) => {
                    if !matches!(timeout(LEGACY_PING_PATIENCE, self.fill()).await, Ok(Ok(()))) {
                        return Ok(Some(ping));
                    }
                }
                Opening::Legacy(ping) => return Ok(Some(ping)),
                Opening::Framed => return Ok(None),
            }
        }
    }

    /// The next packet's id and fields.
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        if let Some(end) = self.paused_until {
            tokio::time::sleep_until(end).await;
        }
        // One read can hold thousands of packets, each of which may need inflating.
        tokio::task::consume_budget().await;
        loop {
            if let Some(packet) = self.decoder.decode(&mut self.buffer)? {
                return self.count(&packet).map(|()| packet);
            }
            self.fill().await?;
        }
    }

    /// Frees the buffer at once, and then reads to the end.
    pub(super) fn discard(self) -> impl Future<Output = ()> {
        let socket = self.socket;
        async move {
            let mut left = MAX_DISCARDED_BYTES;
            while socket.readable().await.is_ok() {
                match socket.try_read(&mut [0; 16 << 10]) {
                    Ok(read @ 1..) if read < left => left -= read,
                    Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
                    _ => return,
                }
                tokio::task::yield_now().await;
            }
        }
    }

    async fn fill(&mut self) -> Result<(), Ending> {
        let held = self.buffer.len();
        if held >= self.long_reads.from_bytes && self.long_read.is_none() {
            let turn = self.long_reads.turns.clone().acquire_owned().await.ok();
            self.long_read = turn.map(|turn| (turn, Instant::now() + LONG_READ_PATIENCE));
        }
        self.buffer.reserve(READ_BYTES);
        let read = self.socket.read_buf(&mut self.buffer);
        let read = match self.long_read {
            Some((_, deadline)) => {
                timeout_at(deadline, read).await.map_err(|_| Ending::TimedOut)?
            }
            None => read.await,
        };
        if read? == 0 {
            return Err(Ending::Closed);
        }
        if let Some(cipher) = &mut self.cipher {
            cipher.decrypt(&mut self.buffer[held..]);
        }
        Ok(())
    }

    fn count(&mut self, packet: &[u8]) -> Result<(), Ending> {
        let now = Instant::now();
        if let Some((_, deadline)) = &mut self.long_read {
            *deadline = now + LONG_READ_PATIENCE;
            if self.buffer.len() < self.long_reads.from_bytes {
                (self.buffer, self.long_read) = (BytesMut::from(&self.buffer[..]), None);
            }
        }
        self.paused_until = pause_after(packet.len()).map(|pause| now + pause);
        let too_many = |_| Ending::Refused(Text::translate("disconnect.exceeded_packet_rate", []));
        self.packets.check().map_err(too_many)
    }
}

fn pause_after(packet_bytes: usize) -> Option<Duration> {
    (packet_bytes > LARGE_PACKET_BYTES).then(|| PAUSE_PER_BYTE * packet_bytes as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_packet_is_followed_by_a_pause_and_that_grows_with_it() {
        let pauses = [1024, 2000, 120_000].map(|it| pause_after(it).map(|it| it.as_millis()));
        assert_eq!(pauses, [None, Some(2), Some(120)]);
    }
}
