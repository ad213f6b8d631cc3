//! Why a bot left early.

use terrane_data::Text;
use terrane_protocol::{DecodeError, FrameError};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the connection was refused; is a server running there?")]
    Refused,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the server closed the connection")]
    Closed,
    #[error("disconnected: {0}")]
    Kicked(String),
    #[error("the server wants an online login, and bots have no accounts; start it with --offline")]
    OnlineOnly,
    #[error("the server took too long to let the bot in")]
    JoinTimeout,
    #[error("the run ended before the bot had joined")]
    NeverJoined,
    #[error("the server stopped reading")]
    NotReading,
    #[error("bad frame from the server: {0}")]
    Frame(#[from] FrameError),
    #[error("bad packet from the server: {0}")]
    Packet(#[from] DecodeError),
}

impl Failure {
    /// A disconnection during login, whose reason is JSON.
    pub fn kicked_json(reason: &str) -> Self {
        Self::kicked(serde_json::from_str(reason).ok())
    }

    /// A later disconnection, whose reason is NBT.
    pub fn kicked_nbt(reason: &[u8]) -> Self {
        const STRING_TAG: u8 = 8;
        // The parser recurses, so this also bounds the stack that a server can make it use.
        const MAX_BYTES: usize = 2048;
        Self::kicked(match reason {
            [STRING_TAG, _, _, text @ ..] => Some(String::from_utf8_lossy(text).into()),
            _ if reason.len() > MAX_BYTES => None,
            _ => fastnbt::from_bytes_with_opts(reason, fastnbt::DeOpts::network_nbt()).ok(),
        })
    }

    fn kicked(reason: Option<serde_json::Value>) -> Self {
        Self::Kicked(match reason.and_then(|json| Text::from_json(&json).ok()) {
            // It is printed on a terminal.
            Some(text) => format!("{text:.300}").replace(char::is_control, " "),
            None => "(unreadable reason)".into(),
        })
    }
}
