//! The protocol that Terrane speaks.

use anyhow::{Result, bail};
use terrane_data::{Vec3, offline_uuid};
use terrane_protocol::clientbound::{self as server, Clientbound, configuration, login};
use terrane_protocol::serverbound::{Configuration, Handshake, Intent, Login, Play, Settings};
use terrane_protocol::{Frame, Framing, PROTOCOL_VERSION};

use super::dialect::{Dialect, Heard, Outbox, fields};

#[derive(Clone, Copy)]
pub enum Terrane {
    Login,
    Configuration,
    Play,
}

impl Dialect for Terrane {
    fn greet(name: &str, out: &mut Outbox) -> Self {
        let protocol_version = PROTOCOL_VERSION;
        out.send(&Handshake { protocol_version, host: "", port: 0, intent: Intent::Login });
        out.send(&Login::Start { name, uuid: offline_uuid(name) });
        Self::Login
    }

    #[inline]
    fn hear(&mut self, frame: Frame<'_>, out: &mut Outbox) -> Result<Heard> {
        match (*self, frame.id()?) {
            (
                Self::Play,
                server::EntityMove::ID
                | server::EntityMoveLook::ID
                | server::SyncEntityPosition::ID,
            ) => Ok(Heard::Update),
            (_, id) => self.answer(id, frame, out),
        }
    }

    fn step(to: Vec3, out: &mut Outbox) {
        out.send(&Play::Move { position: Some(to), rotation: None, on_ground: true });
    }
}

impl Terrane {
    fn answer(&mut self, id: i32, frame: Frame<'_>, out: &mut Outbox) -> Result<Heard> {
        let number = || fields(frame, |from| Ok(from.i64()?));
        match (*self, id) {
            (Self::Login, login::Compress::ID) => {
                out.framing = Framing::with_threshold(fields(frame, |from| Ok(from.var_int()?))?);
            }
            (Self::Login, login::Success::ID) => {
                *self = Self::Configuration;
                out.send(&Login::Acknowledged);
                out.send(&Configuration::Settings(Settings {
                    view_distance: 8,
                    ..Settings::default()
                }));
            }
            (Self::Configuration, configuration::KnownPacks::ID) => {
                out.send(&Configuration::KnownPacks(Vec::new()));
            }
            (Self::Configuration, configuration::KeepAlive::ID) => {
                out.send(&Configuration::KeepAlive(number()?));
            }
            (Self::Configuration, configuration::Finish::ID) => {
                *self = Self::Play;
                out.send(&Configuration::Finished);
            }
            (Self::Play, server::KeepAlive::ID) => out.send(&Play::KeepAlive(number()?)),
            (Self::Play, server::Ping::ID) => {
                out.send(&Play::Pong(i32::from_be_bytes(fields(frame, |from| Ok(from.array()?))?)));
            }
            (Self::Play, server::ChunkBatchFinished::ID) => {
                out.send(&Play::ChunkBatchReceived { chunks_per_tick: 16.0 });
            }
            (Self::Play, server::SyncPosition::ID) => {
                let (teleport, at) = fields(frame, |from| Ok((from.var_int()?, from.position()?)))?;
                out.send(&Play::ConfirmTeleport(teleport));
                return Ok(Heard::Place(at));
            }
            (Self::Login, login::Disconnect::ID)
            | (Self::Configuration, configuration::Disconnect::ID)
            | (Self::Play, server::Disconnect::ID) => {
                bail!("it was sent away: {}", frame.packet()?.escape_ascii())
            }
            _ => {}
        }
        Ok(Heard::Other)
    }
}
