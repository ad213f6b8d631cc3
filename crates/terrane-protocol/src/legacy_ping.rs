//! The server list's ping from before 1.7, which monitoring tools still send. It has no frames.

use crate::GAME_VERSION;

const REQUEST: u8 = 0xfe;
const KICK: u8 = 0xff;
/// No old client has this version, so each shows the server as incompatible.
const NO_PROTOCOL: u8 = 127;
/// An old client reads 256 UTF-16 units in all.
const MAX_MOTD_UNITS: usize = 200;

/// Which answer a client understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegacyPing {
    /// Up to 1.3.
    Plain,
    /// From 1.4 to 1.6.
    Versioned,
}

/// What the first bytes of a connection are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// No byte has come.
    Nothing,
    /// This ping if no more bytes come. The length of a frame can start with the same ones.
    Perhaps(LegacyPing),
    /// This ping, whatever follows.
    Legacy(LegacyPing),
    /// Anything else.
    Framed,
}

impl Opening {
    /// Judges all that a connection has sent so far.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [] => Self::Nothing,
            [REQUEST] => Self::Perhaps(LegacyPing::Plain),
            [REQUEST, 1] => Self::Perhaps(LegacyPing::Versioned),
            // 1.6 adds a plugin message. A handshake of 254 bytes has its id, 0, in that place.
            [REQUEST, 1, 0xfa, ..] => Self::Legacy(LegacyPing::Versioned),
            _ => Self::Framed,
        }
    }
}

impl LegacyPing {
    /// The whole answer.
    pub fn answer(self, motd: &str, online_players: usize, max_players: usize) -> Vec<u8> {
        let motd = self.fit(motd);
        let text = match self {
            Self::Plain => format!("{motd}§{online_players}§{max_players}"),
            Self::Versioned => format!(
                "§1\0{NO_PROTOCOL}\0{GAME_VERSION}\0{motd}\0{online_players}\0{max_players}"
            ),
        };
        let length = text.encode_utf16().count() as u16;
        let units = [length].into_iter().chain(text.encode_utf16());
        [KICK].into_iter().chain(units.flat_map(u16::to_be_bytes)).collect()
    }

    /// One line that is short enough, and holds nothing that separates the answer's fields.
    fn fit(self, motd: &str) -> String {
        let (mut fitted, mut units) = (String::new(), 0);
        let mut characters = motd.chars();
        while let Some(character) = characters.next() {
            if character == '§' && self == Self::Plain {
                // The next character is the code of a colour.
                characters.next();
                continue;
            }
            units += character.len_utf16();
            if units > MAX_MOTD_UNITS {
                break;
            }
            fitted.push(if character.is_control() { ' ' } else { character });
        }
        fitted
    }
}
