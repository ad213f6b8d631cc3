//! What any tick thread can have a client shown or told, beyond text: particles, other players, resource
//! packs, other servers and plugin messages.

use terrane_data::{Particles, Text, Uuid, WorldId, is_identifier, offline_uuid};
use terrane_rules::operations::check_place;
use terrane_world::{BlockLocation, Effect};

use super::Result;
use super::context::Scope;
use super::requests::player_id;
use super::text::check_text;
use crate::refusal::{Refusal, RefusalKind};
use crate::request::{PlayerMessage, PlayerRequest, ResourcePack};
use crate::task::Target;

const MAX_URL_BYTES: usize = 2048;
const MAX_NAME_BYTES: usize = 255;
const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// Velocity listens here too.
const PROXY_CHANNEL: &str = "bungeecord:main";

impl Scope<'_> {
    /// For one player, from any tick; or with `None` for all who are near, at a place in this region.
    pub fn particles(
        &mut self,
        world: WorldId,
        burst: Particles,
        viewer: Option<Target>,
    ) -> Result<()> {
        self.check_may_act()?;
        burst.check().map_err(invalid)?;
        check_place(burst.position, None)?;
        let Some(viewer) = viewer else {
            self.region_at(BlockLocation::new(world, burst.position.block()))?
                .show(Effect::Particles(burst));
            return Ok(());
        };
        self.show(viewer, PlayerMessage::Particles(world, burst))
    }

    /// With no `viewer` it is for everybody, also those who join later. It lasts until either leaves.
    pub fn set_hidden(
        &self,
        player: Target,
        viewer: Option<Target>,
        is_hidden: bool,
    ) -> Result<()> {
        self.ask_for_player(
            player,
            PlayerRequest::Hide { viewer: viewer.map(player_id).transpose()?, is_hidden },
        )
    }

    pub fn can_see(&self, viewer: Target, player: Target) -> Result<bool> {
        Ok(!self.shard().hiding().hides(player_id(player)?, player_id(viewer)?))
    }

    /// The text above and below one player's list of players.
    pub fn set_list_text(&self, player: Target, header: Text, footer: Text) -> Result<()> {
        check_text(&header)?;
        check_text(&footer)?;
        self.show(player, PlayerMessage::ListText { header, footer })
    }

    /// Gives the pack's id, which follows from its URL.
    pub fn add_resource_pack(&self, player: Target, pack: ResourcePack) -> Result<Uuid> {
        if pack.url.len() > MAX_URL_BYTES
            || !["http://", "https://"].iter().any(|it| pack.url.starts_with(it))
        {
            return Err(invalid(format!(
                "a pack's URL starts with http:// or https://, and has {MAX_URL_BYTES} bytes at most"
            )));
        }
        if pack
            .sha1
            .as_ref()
            .is_some_and(|it| it.len() != 40 || !it.bytes().all(|it| it.is_ascii_hexdigit()))
        {
            return Err(invalid("a pack's sha1 is 40 hexadecimal digits"));
        }
        pack.prompt.iter().try_for_each(check_text)?;
        let id = offline_uuid(&pack.url);
        self.show(player, PlayerMessage::AddPack(id, pack)).map(|()| id)
    }

    /// With no id it removes all.
    pub fn remove_resource_pack(&self, player: Target, id: Option<&str>) -> Result<()> {
        let parse = |id| {
            Uuid::try_parse(id)
                .map_err(|_| invalid("that is not an id that adding a pack has given"))
        };
        self.show(player, PlayerMessage::RemovePack(id.map(parse).transpose()?))
    }

    /// Has the client leave, and join another server by itself.
    pub fn transfer(&self, player: Target, host: &str, port: u16) -> Result<()> {
        let is_host = host.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._:".contains(&it));
        if !is_host
            || !(1..=MAX_NAME_BYTES).contains(&host.len())
            || host.matches(':').count() == 1
            || port == 0
        {
            return Err(invalid(
                "a transfer needs a host's name or address, and apart from that a port from 1 to 65535",
            ));
        }
        self.show(player, PlayerMessage::Transfer { host: host.into(), port })
    }

    /// Asks the proxy to move the player to another of its servers.
    pub fn connect(&self, player: Target, server: &str) -> Result<()> {
        if !self.plugins.owners().is_behind_proxy(player_id(player)?) {
            return Err(invalid(
                "the player has not come through a proxy (network.auth is not \"velocity\"); transfer them instead",
            ));
        }
        if !server.is_ascii() || !(1..=MAX_NAME_BYTES).contains(&server.len()) {
            return Err(invalid(format!(
                "a server's name is 1 to {MAX_NAME_BYTES} ASCII characters"
            )));
        }
        let mut data = Vec::new();
        for word in ["Connect", server] {
            data.extend((word.len() as u16).to_be_bytes());
            data.extend(word.bytes());
        }
        self.send_plugin_message(player, PROXY_CHANNEL, data)
    }

    /// For a proxy, or a mod of the client.
    pub fn send_plugin_message(&self, player: Target, channel: &str, data: Vec<u8>) -> Result<()> {
        // The client reads the game's other channels, and disconnects over what it cannot read.
        let is_the_games = channel.starts_with("minecraft:")
            && !["minecraft:register", "minecraft:unregister"].contains(&channel);
        let has_namespace =
            channel.split_once(':').is_some_and(|(namespace, _)| !namespace.is_empty());
        if !is_identifier(channel)
            || !has_namespace
            || is_the_games
            || channel.len() > MAX_NAME_BYTES
        {
            return Err(invalid(format!(
                "{channel:?} is no channel; one is named like \"myplugin:main\""
            )));
        }
        if data.len() > MAX_MESSAGE_BYTES {
            return Err(RefusalKind::Limit
                .because(format!("a plugin message has {} MiB at most", MAX_MESSAGE_BYTES >> 20)));
        }
        self.show(player, PlayerMessage::Custom { channel: channel.into(), data })
    }
}

fn invalid(why: impl Into<String>) -> Refusal {
    RefusalKind::Invalid.because(why)
}
