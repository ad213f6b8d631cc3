//! An entity's options as packets.

use terrane_protocol::Framing;
use terrane_protocol::clientbound::{Equipment, OptionsMetadata};

pub(crate) fn write_options(change: OptionsMetadata<'_>, framing: Framing, out: &mut Vec<u8>) {
    framing.write(out, &change);
    let slots = change.equipment();
    if !slots.is_empty() {
        framing.write(out, &Equipment { entity: change.entity, slots: &slots });
    }
}
