//! What the view needs from a connection.

use std::time::Duration;

use bytes::Bytes;
use terrane_data::Text;

/// The way to one client. No method blocks.
pub trait ClientSink: Send + Sync {
    /// Queues whole frames, in order. A client that is too far behind is disconnected instead.
    fn send(&self, frames: Bytes);

    /// The same, but this thread may put them on the socket itself, if that takes them at once. It costs
    /// a system call, and saves handing the bytes to another core.
    fn send_now(&self, frames: &[u8]) {
        self.send(Bytes::copy_from_slice(frames));
    }

    /// About how many bytes are queued that the client's connection has not taken yet.
    fn backlog_bytes(&self) -> usize {
        0
    }

    /// How long the client took to answer, when it last did.
    fn latency(&self) -> Duration {
        Duration::ZERO
    }

    /// False for a player of a plugin's test, which stays where it is put, even in mid-air.
    fn can_fall(&self) -> bool {
        true
    }

    /// Whether a proxy is between the server and the client.
    fn is_behind_proxy(&self) -> bool {
        true
    }

    /// Ends the connection after what is queued. Only the first reason counts.
    fn disconnect(&self, reason: Text);
}
