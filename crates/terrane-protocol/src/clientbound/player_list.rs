//! The players that a client knows of, near or far.

use terrane_data::{GameMode, Text, Uuid};

use super::Clientbound;
use crate::Property;
use crate::writer::Writer;

/// A row of the player list.
#[derive(Clone, Copy, Debug)]
pub struct PlayerEntry<'a> {
    pub uuid: Uuid,
    pub name: &'a str,
    pub properties: &'a [Property],
    pub game_mode: GameMode,
    pub latency_ms: i32,
}

/// Adds players to the list.
#[derive(Clone, Copy, Debug)]
pub struct PlayerInfoAdd<'a>(pub &'a [PlayerEntry<'a>]);

impl Clientbound for PlayerInfoAdd<'_> {
    const ID: i32 = 0x46;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let listed = true;
        out.u8(ADD | GAME_MODE | LISTED | LATENCY).list(self.0, |out, player| {
            out.uuid(player.uuid)
                .string(player.name)
                .list(player.properties, |out, it| it.write(out));
            out.u8(player.game_mode as u8).bool(listed).var_int(player.latency_ms)
        });
    }
}

/// Changes one column for players who are in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerInfoUpdate<'a> {
    GameMode(&'a [(Uuid, GameMode)]),
    LatencyMs(&'a [(Uuid, i32)]),
    /// With `None` the list shows the player's own name.
    Name(Uuid, Option<&'a Text>),
}

impl Clientbound for PlayerInfoUpdate<'_> {
    const ID: i32 = 0x46;

    fn write_fields(&self, out: &mut Vec<u8>) {
        match self {
            Self::GameMode(rows) => {
                out.u8(GAME_MODE).list(rows, |out, &(uuid, mode)| out.uuid(uuid).u8(mode as u8))
            }
            Self::Name(uuid, name) => {
                out.u8(NAME).count(1).uuid(*uuid).option(*name, |out, name| out.text(name))
            }
            Self::LatencyMs(rows) => {
                out.u8(LATENCY).list(rows, |out, &(uuid, ms)| out.uuid(uuid).var_int(ms))
            }
        };
    }
}

/// Removes players from the list.
#[derive(Clone, Copy, Debug)]
pub struct PlayerInfoRemove<'a>(pub &'a [Uuid]);

impl Clientbound for PlayerInfoRemove<'_> {
    const ID: i32 = 0x45;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.list(self.0, |out, &uuid| out.uuid(uuid));
    }
}

/// The text above and below the list.
#[derive(Clone, Copy, Debug)]
pub struct PlayerListText<'a> {
    pub header: &'a Text,
    pub footer: &'a Text,
}

impl Clientbound for PlayerListText<'_> {
    const ID: i32 = 0x7a;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.text(self.header).text(self.footer);
    }
}

// Which columns each row holds.
const ADD: u8 = 0x01;
const GAME_MODE: u8 = 0x04;
const LISTED: u8 = 0x08;
const LATENCY: u8 = 0x10;
const NAME: u8 = 0x20;
