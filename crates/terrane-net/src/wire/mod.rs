//! Frames to and from a socket. Every `async` method here can be cancelled without losing a byte.

mod reader;
mod writer;

use std::time::Duration;

use bytes::Bytes;
use terrane_data::Text;
use terrane_protocol::clientbound::{self, configuration, login};
use terrane_protocol::{Framing, MAX_FRAME_BYTES};
use tokio::net::TcpStream;

pub(crate) use self::reader::{ReadLimits, Reader};
pub(crate) use self::writer::{Writer, frame};
use crate::ending::Ending;

/// How long a closing connection gets to take its last bytes.
const LINGER: Duration = Duration::from_secs(2);

/// The system would hold megabytes for a slow client, where the view's pacing cannot see them.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 128 << 10;

pub(crate) struct Wire {
    pub(crate) reader: Reader,
    pub(crate) writer: Writer,
    pub(crate) state: State,
}

/// Decides the largest packet, and which packet says goodbye.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Greeting,
    Login,
    /// The login state, while a proxy's answer is awaited.
    Forwarding,
    Configuration,
    /// The end of configuration has been sent, and not yet acknowledged.
    Finishing,
    Play,
}

impl Wire {
    pub(crate) fn new(stream: TcpStream, limits: &ReadLimits) -> Self {
        // Writes are batched by the tick already. If this fails, the next read will say why.
        let _ = stream.set_nodelay(true);
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_notsent_lowat(MAX_UNSENT_BYTES);
        let ((read, write), state) = (stream.into_split(), State::Greeting);
        let reader = Reader::new(read, state.max_packet_bytes(), limits);
        Self { reader, writer: Writer::new(write), state }
    }

    pub(crate) fn enter(&mut self, state: State) {
        self.state = state;
        let (decoder, limit) = (&mut self.reader.decoder, state.max_packet_bytes());
        (decoder.max_frame_bytes, decoder.max_packet_bytes) = (limit, limit);
    }

    pub(crate) fn start_play(&mut self, limits: &ReadLimits) {
        self.enter(State::Play);
        self.reader.count_as_player(limits);
    }

    pub(crate) fn set_framing(&mut self, framing: Framing) {
        (self.reader.decoder.framing, self.writer.framing) = (framing, framing);
    }

    /// Encrypts from the next packet on, both ways. Call it when all that was queued is written.
    pub(crate) fn encrypt(&mut self, secret: &[u8; 16]) {
        self.reader.decrypt(secret);
        self.writer.encrypt(secret);
    }

    /// Sends what is queued, then waits for a packet.
    pub(crate) async fn exchange(&mut self) -> Result<Bytes, Ending> {
        self.writer.flush().await?;
        self.reader.next().await
    }

    pub(crate) async fn close(self, farewell: Option<Text>) {
        let Self { reader, mut writer, state } = self;
        match (&farewell, state) {
            (None, _) | (_, State::Greeting) => {}
            (Some(reason), State::Login | State::Forwarding) => {
                writer.queue(&login::Disconnect(reason))
            }
            (Some(reason), State::Configuration) => {
                writer.queue(&configuration::Disconnect(reason))
            }
            (Some(reason), State::Finishing | State::Play) => {
                writer.queue(&clientbound::Disconnect(reason))
            }
        }
        // Closing over unread bytes would reset the connection, and the reason could be lost.
        let rest = reader.discard();
        let _ = tokio::time::timeout(LINGER, async { tokio::join!(writer.finish(), rest) }).await;
    }
}

impl State {
    /// Before or after inflating.
    fn max_packet_bytes(self) -> usize {
        match self {
            Self::Greeting | Self::Login => 2 << 10,
            Self::Forwarding | Self::Configuration | Self::Finishing => 64 << 10,
            Self::Play => MAX_FRAME_BYTES,
        }
    }
}
