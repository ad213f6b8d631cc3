//! The way from tick threads to one connection.

use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use terrane_data::Text;
use terrane_sync::Outlet;
use terrane_view::ClientSink;

use crate::wire::Writer;

/// A client with more than this waiting for it is disconnected. The view paces what it can long before.
const MAX_BACKLOG_BYTES: usize = 32 << 20;
/// A smaller piece counts as this much, which bounds their number.
const MIN_PIECE_BYTES: usize = 2 << 10;
/// A larger piece is left to the network's threads, so that a rush of chunks does not lengthen a tick.
const MAX_DIRECT_BYTES: usize = 64 << 10;

pub(crate) struct Sink {
    pub(crate) outlet: Outlet<Writer, Bytes>,
    pub(crate) latency: Mutex<Duration>,
    /// The cipher is too slow for a tick thread.
    is_encrypted: bool,
    is_behind_proxy: bool,
    reason: flume::Sender<Text>,
}

impl Sink {
    /// The sink, and the reason once it is told to disconnect.
    pub(crate) fn new(writer: Writer, is_behind_proxy: bool) -> (Self, flume::Receiver<Text>) {
        let ((reason, told), is_encrypted) = (flume::bounded(1), writer.is_encrypted());
        let outlet = Outlet::new(writer, MAX_BACKLOG_BYTES);
        (Self { outlet, latency: Mutex::default(), is_encrypted, is_behind_proxy, reason }, told)
    }
}

impl ClientSink for Sink {
    fn send(&self, frames: Bytes) {
        let weight = frames.len().max(MIN_PIECE_BYTES);
        if !self.outlet.push(frames, weight) {
            self.disconnect("Your connection cannot keep up with the server".into());
        }
    }

    fn send_now(&self, frames: &[u8]) {
        let write = |writer: &mut Writer| {
            let left = &frames[writer.write_without_waiting(frames)..];
            (!left.is_empty()).then(|| Bytes::copy_from_slice(left))
        };
        if self.is_encrypted || frames.len() > MAX_DIRECT_BYTES || !self.outlet.write_now(write) {
            self.send(Bytes::copy_from_slice(frames));
        }
    }

    fn backlog_bytes(&self) -> usize {
        self.outlet.waiting_weight()
    }

    fn latency(&self) -> Duration {
        *self.latency.lock()
    }

    fn is_behind_proxy(&self) -> bool {
        self.is_behind_proxy
    }

    fn disconnect(&self, reason: Text) {
        let _ = self.reason.try_send(reason);
    }
}
