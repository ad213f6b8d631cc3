//! What fills a client's screens: a book, a dialog, the statistics, the game rules and the debug keys.

use terrane_data::{ItemStack, Nbt};

use super::Clientbound;
use crate::serverbound::Hand;
use crate::writer::Writer;

/// Opens the signed book that the client has in this hand.
#[derive(Clone, Copy, Debug)]
pub struct OpenBook(pub Hand);

impl Clientbound for OpenBook {
    const ID: i32 = 0x3a;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.u8(self.0 as u8);
    }
}

/// Sets a slot of the hotbar, from 0 to 8, whichever window is open.
#[derive(Clone, Copy, Debug)]
pub struct HotbarSlot<'a>(pub u8, pub Option<&'a ItemStack>);

impl Clientbound for HotbarSlot<'_> {
    const ID: i32 = 0x6c;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.u8(self.0).slot(self.1);
    }
}

/// Opens a dialog.
#[derive(Clone, Copy, Debug)]
pub struct ShowDialog<'a>(pub &'a Nbt);

impl Clientbound for ShowDialog<'_> {
    const ID: i32 = 0x8c;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let not_from_the_registry = 0;
        self.0.write(out.u8(not_from_the_registry));
    }
}

/// Closes the dialog that is open.
#[derive(Clone, Copy, Debug)]
pub struct CloseDialog;

impl Clientbound for CloseDialog {
    const ID: i32 = 0x8b;

    fn write_fields(&self, _: &mut Vec<u8>) {}
}

/// The answer that the statistics screen waits for. The client keeps values that are not listed.
#[derive(Clone, Copy, Debug)]
pub struct Statistics<'a>(pub &'a [StatisticValue]);

/// One statistic: the protocol ids of its kind and of what it counts, and the count.
#[derive(Clone, Copy, Debug)]
pub struct StatisticValue {
    pub kind: i32,
    pub subject: i32,
    pub value: i32,
}

impl Clientbound for Statistics<'_> {
    const ID: i32 = 0x03;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.count(self.0.len());
        for statistic in self.0 {
            out.var_int(statistic.kind).var_int(statistic.subject).var_int(statistic.value);
        }
    }
}

/// The answer that the game-rule screen waits for: each rule's full name and its value.
#[derive(Clone, Copy, Debug)]
pub struct GameRuleValues<'a>(pub &'a [(String, String)]);

impl Clientbound for GameRuleValues<'_> {
    const ID: i32 = 0x27;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.count(self.0.len());
        for (name, value) in self.0 {
            out.string(name).string(value);
        }
    }
}

/// Answers a query for the data of a block or an entity, by saying that there is none.
#[derive(Clone, Copy, Debug)]
pub struct NoQueriedData {
    pub transaction: i32,
}

impl Clientbound for NoQueriedData {
    const ID: i32 = 0x7b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        const END_TAG: u8 = 0;
        out.var_int(self.transaction).u8(END_TAG);
    }
}
