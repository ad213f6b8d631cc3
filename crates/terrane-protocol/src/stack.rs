//! A stack of items on the wire. The layouts of its components are in `terrane-data`.

use terrane_data::{ComponentError, Item, ItemStack};

use crate::reader::{DecodeError, Reader, Result};
use crate::writer::Writer;

/// More than there are, so that a client's mistake is named by whoever knows them.
const MAX_COMPONENTS: usize = 256;

/// Writes a slot as servers do.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, stack: Option<&ItemStack>) {
    if let Some(stack) = write_head(out, stack) {
        out.raw(stack.components.wire());
    }
}

/// Writes a slot for a client that only sees the stack, and so needs only what shows.
#[inline]
pub(crate) fn write_shown(out: &mut Vec<u8>, stack: Option<&ItemStack>) {
    if let Some(stack) = write_head(out, stack) {
        out.raw(stack.components.shown_wire());
    }
}

/// Writes a slot as creative clients do, with each component's length before it.
pub(crate) fn write_creative<'w>(
    out: &'w mut Vec<u8>,
    stack: Option<&ItemStack>,
) -> &'w mut Vec<u8> {
    if let Some(stack) = write_head(out, stack) {
        stack.components.write_with_lengths(out);
    }
    out
}

/// Reads a creative client's slot. The outer error is a broken packet, and the inner one a sound
/// packet with components that cannot be accepted.
pub(crate) fn read_creative(
    from: &mut Reader<'_>,
) -> Result<std::result::Result<Option<ItemStack>, ComponentError>> {
    let count = from.count("item count", 99)? as u8;
    if count == 0 {
        return Ok(Ok(None));
    }
    let value = from.var_int()?;
    let item = Item::from_id(value).ok_or(DecodeError::OutOfRange { field: "item", value })?;
    let gained = from.count("number of item components", MAX_COMPONENTS)?;
    let lost = from.count("number of item components", MAX_COMPONENTS)?;
    let gained = (0..gained).map(|_| {
        let id = from.var_int()?;
        let length = from.count("length of an item component", usize::MAX)?;
        Ok((id, from.bytes(length)?))
    });
    let gained = gained.collect::<Result<Vec<_>>>()?;
    let lost = (0..lost).map(|_| from.var_int()).collect::<Result<Vec<_>>>()?;
    let stack = (item != Item::AIR).then(|| ItemStack::from_wire(item, count, &gained, &lost));
    Ok(stack.transpose())
}

/// Writes the count and the item, and gives the stack if its components must follow.
#[inline]
fn write_head<'s>(out: &mut Vec<u8>, stack: Option<&'s ItemStack>) -> Option<&'s ItemStack> {
    let stack = stack.filter(|stack| stack.count > 0);
    match stack {
        Some(stack) => out.var_int(stack.count.into()).var_int(stack.item.id()),
        None => out.var_int(0),
    };
    stack
}
