//! What a client sends only for plugins: answers to dialogs and resource packs, and plugin messages.

use terrane_data::{ClientAnswer, Dialog, PackStatus};

use crate::reader::{DecodeError, Reader, Result};
use crate::writer::Writer;

pub(super) const PLUGIN_MESSAGE: i32 = 0x16;
pub(super) const RESOURCE_PACK: i32 = 0x31;
pub(super) const CLICK_ACTION: i32 = 0x44;

/// The game's own limits.
const MAX_MESSAGE_BYTES: usize = 32_767;
const MAX_ANSWER_BYTES: usize = 65_536;
const MAX_CHANNEL_LENGTH: usize = 256;

/// The result is `None` for a click action that is not a dialog's answer, and for a mod's message
/// that is longer than the game allows.
pub(super) fn read_answer(id: i32, from: &mut Reader<'_>) -> Result<Option<ClientAnswer>> {
    if id == RESOURCE_PACK {
        let id = from.uuid()?;
        return Ok(Some(ClientAnswer::ResourcePack {
            id,
            status: from.choice("pack status", &PackStatus::ALL)?,
        }));
    }
    let channel = from.string("channel", MAX_CHANNEL_LENGTH)?;
    if id == PLUGIN_MESSAGE {
        let data = Some(from.rest()).filter(|data| data.len() <= MAX_MESSAGE_BYTES);
        return Ok(data.map(|data| ClientAnswer::PluginMessage {
            channel: channel.into(),
            data: data.into(),
        }));
    }
    let _length = from.var_int()?;
    let data = from.rest();
    if data.len() > MAX_ANSWER_BYTES {
        return Err(DecodeError::OutOfRange {
            field: "length of an answer",
            value: data.len() as i32,
        });
    }
    Ok((channel == Dialog::ANSWER_ID).then(|| ClientAnswer::Dialog(data.into())))
}

pub(super) fn write_answer<'o>(answer: &ClientAnswer, out: &'o mut Vec<u8>) -> &'o mut Vec<u8> {
    match answer {
        ClientAnswer::ResourcePack { id, status } => {
            out.var_int(RESOURCE_PACK).uuid(*id).u8(*status as u8)
        }
        ClientAnswer::PluginMessage { channel, data } => {
            out.var_int(PLUGIN_MESSAGE).string(channel).raw(data)
        }
        ClientAnswer::Dialog(data) => {
            out.var_int(CLICK_ACTION).string(Dialog::ANSWER_ID).count(data.len()).raw(data)
        }
    }
}
