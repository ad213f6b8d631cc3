//! Why a bot left early.

use terrane_data::{Nbt, Text};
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
        // This holds the longest string, and bounds the memory that a server can make a bot use.
        const MAX_BYTES: usize = 3 + u16::MAX as usize;
        let mut bytes = &reason[..reason.len().min(MAX_BYTES)];
        Self::kicked(Nbt::read(&mut bytes).ok().map(|reason| reason.to_json()))
    }

    fn kicked(reason: Option<serde_json::Value>) -> Self {
        Self::Kicked(match reason.and_then(|json| Text::from_json(&json).ok()) {
            // It is printed on a terminal.
            Some(text) => format!("{text:.300}").replace(char::is_control, " "),
            None => "(unreadable reason)".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_is_read_from_a_string_or_a_component() {
        let styled = Text::from_json(&serde_json::json!({ "text": "bye 🌍", "bold": true }));
        for reason in [Text::from("bye 🌍"), styled.unwrap()] {
            let mut bytes = Vec::new();
            reason.write_nbt(&mut bytes);
            assert_eq!(Failure::kicked_nbt(&bytes).to_string(), "disconnected: bye 🌍");
        }
    }
}
