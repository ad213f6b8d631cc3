//! What reaches beyond this server: resource packs, other servers, proxies and mods.

use terrane_data::{Text, Uuid};

use super::Clientbound;
use crate::writer::Writer;

/// Asks a client to download and use a resource pack, on top of those that it has.
#[derive(Clone, Copy, Debug)]
pub struct AddResourcePack<'a> {
    pub id: Uuid,
    pub url: &'a str,
    /// 40 hexadecimal digits, or none.
    pub sha1: &'a str,
    pub is_required: bool,
    pub prompt: Option<&'a Text>,
}

impl Clientbound for AddResourcePack<'_> {
    const ID: i32 = 0x51;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.uuid(self.id).string(self.url).string(self.sha1).bool(self.is_required);
        out.option(self.prompt, |out, prompt| out.text(prompt));
    }
}

/// Takes one resource pack away, or with `None` all.
#[derive(Clone, Copy, Debug)]
pub struct RemoveResourcePack(pub Option<Uuid>);

impl Clientbound for RemoveResourcePack {
    const ID: i32 = 0x50;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.option(self.0, |out, id| out.uuid(id));
    }
}

/// Has a client leave, and join another server.
#[derive(Clone, Copy, Debug)]
pub struct Transfer<'a> {
    pub host: &'a str,
    pub port: u16,
}

impl Clientbound for Transfer<'_> {
    const ID: i32 = 0x81;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.string(self.host).var_int(self.port.into());
    }
}

/// Bytes for a proxy or a mod.
#[derive(Clone, Copy, Debug)]
pub struct PluginMessage<'a> {
    pub channel: &'a str,
    pub data: &'a [u8],
}

impl Clientbound for PluginMessage<'_> {
    const ID: i32 = 0x18;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.string(self.channel).raw(self.data);
    }
}
