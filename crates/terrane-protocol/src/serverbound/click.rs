//! A click in a window.

use terrane_data::{Prediction, WindowClick};

use crate::reader::{Reader, Result};
use crate::writer::Writer;

const MAX_COMPONENTS: usize = 256;
const MAX_CHANGED_SLOTS: usize = 128;

pub(super) fn read_click(from: &mut Reader<'_>) -> Result<WindowClick> {
    let (window, state_id) = (from.var_int()?, from.var_int()?);
    let (slot, button, mode) = (from.i16()?, from.u8()?, from.count("click mode", 6)? as u8);
    let changed = (0..from.count("number of changed slots", MAX_CHANGED_SLOTS)?)
        .map(|_| Ok((from.i16()?, read_prediction(from)?)))
        .collect::<Result<_>>()?;
    Ok(WindowClick {
        window,
        state_id,
        slot,
        button,
        mode,
        changed,
        carried: read_prediction(from)?,
    })
}

pub(super) fn write_click<'w>(click: &WindowClick, out: &'w mut Vec<u8>) -> &'w mut Vec<u8> {
    out.var_int(click.window).var_int(click.state_id).i16(click.slot);
    out.raw(&[click.button, click.mode]);
    out.list(&click.changed, |out, &(slot, stack)| out.i16(slot).option(stack, write_prediction))
        .option(click.carried, write_prediction)
}

/// An item, a count, the added components with their hashes, and the removed ones.
fn read_prediction(from: &mut Reader<'_>) -> Result<Option<Prediction>> {
    if !from.bool()? {
        return Ok(None);
    }
    let (item_id, count, mut has_components) = (from.var_int()?, from.var_int()?, false);
    for hash_bytes in [4, 0] {
        for _ in 0..from.count("number of item components", MAX_COMPONENTS)? {
            from.var_int()?;
            from.bytes(hash_bytes)?;
            has_components = true;
        }
    }
    // Some clients write an empty slot as no items.
    Ok((count != 0).then_some(Prediction { item_id, count, has_components }))
}

fn write_prediction(out: &mut Vec<u8>, stack: Prediction) -> &mut Vec<u8> {
    // With no hash to give, the first component stands as removed.
    let removed: &[u8] = if stack.has_components { &[1, 0] } else { &[0] };
    out.var_int(stack.item_id).var_int(stack.count).count(0).raw(removed)
}
