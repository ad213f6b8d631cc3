//! A player's inventory, and the chest that it has open.

use terrane_data::recipes::Oven;
use terrane_data::{ItemStack, Text, WindowKind};

use super::Clientbound;
use crate::writer::Writer;

/// Selects a hotbar slot, from 0 to 8.
#[derive(Clone, Copy, Debug)]
pub struct HeldSlot(pub u8);

impl Clientbound for HeldSlot {
    const ID: i32 = 0x69;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0.into());
    }
}

/// Sets one slot of a window. Window 0 is the player's inventory, with the hotbar at 36 to 44.
#[derive(Clone, Copy, Debug)]
pub struct SetSlot<'a> {
    pub window: i32,
    pub state_id: i32,
    pub slot: i16,
    pub stack: Option<&'a ItemStack>,
}

impl Clientbound for SetSlot<'_> {
    const ID: i32 = 0x14;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.window).var_int(self.state_id).i16(self.slot).slot(self.stack);
    }
}

/// Sets every slot of a window, and what the cursor carries. The player's inventory has 46.
#[derive(Clone, Copy, Debug)]
pub struct WindowItems<'a> {
    pub window: i32,
    pub state_id: i32,
    pub slots: &'a [Option<ItemStack>],
    pub carried: Option<&'a ItemStack>,
}

impl Clientbound for WindowItems<'_> {
    const ID: i32 = 0x12;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.window).var_int(self.state_id);
        out.list(self.slots, |out, stack| out.slot(stack.as_ref())).slot(self.carried);
    }
}

/// Sets what the cursor carries.
#[derive(Clone, Copy, Debug)]
pub struct SetCursor<'a>(pub Option<&'a ItemStack>);

impl Clientbound for SetCursor<'_> {
    const ID: i32 = 0x60;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.slot(self.0);
    }
}

/// Opens a window with 1 to 6 rows of nine slots, followed by the player's own 36.
#[derive(Clone, Copy, Debug)]
pub struct OpenWindow<'a> {
    pub window: i32,
    pub kind: WindowKind,
    pub title: &'a Text,
}

impl Clientbound for OpenWindow<'_> {
    const ID: i32 = 0x3b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let kind = match self.kind {
            WindowKind::Chest(rows) => rows - 1,
            WindowKind::Oven(Oven::BlastFurnace) => 10,
            WindowKind::Crafting => 12,
            WindowKind::Oven(Oven::Furnace) => 14,
            WindowKind::Oven(Oven::Smoker) => 22,
            WindowKind::Inventory => unreachable!("a client opens that by itself"),
        };
        out.var_int(self.window).u8(kind).text(self.title);
    }
}

/// Sets one of a window's numbers, such as how far a furnace has got.
#[derive(Clone, Copy, Debug)]
pub struct WindowGauge {
    pub window: i32,
    pub index: i16,
    pub value: i16,
}

impl Clientbound for WindowGauge {
    const ID: i32 = 0x13;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.window).i16(self.index).i16(self.value);
    }
}

/// Closes the window with this number.
#[derive(Clone, Copy, Debug)]
pub struct CloseWindow(pub i32);

impl Clientbound for CloseWindow {
    const ID: i32 = 0x11;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0);
    }
}
