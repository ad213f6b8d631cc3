//! What the events of dialogs, resource packs and channels carry.

use serde::de::DeserializeOwned;
use terrane_world::Detail;

use super::{DialogAnswer, PluginMessage, ResourcePack};
use crate::api::data::decode;
use crate::api::{Context, DataKind, Error, Result};

impl DialogAnswer {
    /// The dialog's name.
    pub fn dialog(&self) -> &str {
        detail!(&self.0.event.detail, DialogAnswer.dialog)
    }

    /// The id of the button.
    pub fn button(&self) -> &str {
        detail!(&self.0.event.detail, DialogAnswer.button)
    }

    /// The value of the input with this key. It is within the input's limits.
    pub fn value<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let value = detail!(&self.0.event.detail, DialogAnswer.values).get(key);
        decode(value.ok_or_else(|| Error::unknown("input", key))?).map_err(Error::invalid)
    }

    /// What the dialog was given with [`Dialog::data`](crate::Dialog::data).
    pub fn data<T: DeserializeOwned>(&self, ctx: &Context<'_>) -> Result<T> {
        ctx.read(detail!(&self.0.event.detail, DialogAnswer.data), DataKind::Menu, self.dialog())
    }
}

impl ResourcePack {
    /// What [`Context::add_resource_pack`] has given.
    pub fn id(&self) -> String {
        detail!(&self.0.event.detail, ResourcePack.id).to_string()
    }

    /// `"accepted"`, `"downloaded"` and `"loaded"` follow each other. The rest are ends too: `"declined"`,
    /// `"invalid_url"`, `"failed_download"`, `"failed_reload"` and `"discarded"`.
    pub fn status(&self) -> &'static str {
        detail!(&self.0.event.detail, ResourcePack.status).name()
    }
}

impl PluginMessage {
    /// Its channel, such as `"myplugin:main"`.
    pub fn channel(&self) -> &str {
        detail!(&self.0.event.detail, PluginMessage.channel)
    }

    /// Its bytes, of which there are at most 32,767.
    pub fn data(&self) -> &[u8] {
        detail!(&self.0.event.detail, PluginMessage.data)
    }
}
