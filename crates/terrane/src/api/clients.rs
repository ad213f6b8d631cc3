//! What clients are shown beyond text, and where they go.

use terrane_data::{Particle, ParticleLook};

use super::{Block, Context, Error, Item, PlayerId, Position, Result, Text};

/// A burst of particles, such as `"flame"`. A mistake in it is an error of [`Context::particles`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Particles {
    name: String,
    look: ParticleLook,
    count: u32,
    spread: [f32; 3],
    speed: f32,
    viewer: Option<PlayerId>,
}

/// A resource pack for [`Context::add_resource_pack`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ResourcePack(terrane_plugins::ResourcePack);

/// What any tick thread can ask for any player. None of it is saved.
impl Context<'_> {
    /// Shows particles. Unless they are [for one player](Particles::to), the place must be in this region.
    pub fn particles(&self, at: Position, particles: &Particles) -> Result {
        let &Particles { ref name, look, count, spread, speed, viewer } = particles;
        let at = self.location(at)?;
        let particle = Particle::new(name, look).map_err(Error::invalid)?;
        let burst =
            terrane_data::Particles { particle, position: at.position, count, spread, speed };
        self.try_scope(|scope| scope.particles(at.world, burst, viewer.map(PlayerId::raw)))
    }

    /// Hides a player from one other, or with `None` from everybody, until either leaves.
    pub fn hide_player(&self, player: PlayerId, from: Option<PlayerId>) -> Result {
        self.try_scope(|scope| scope.set_hidden(player.raw(), from.map(PlayerId::raw), true))
    }

    /// Shows a player to one other, or with `None` to everybody.
    pub fn show_player(&self, player: PlayerId, to: Option<PlayerId>) -> Result {
        self.try_scope(|scope| scope.set_hidden(player.raw(), to.map(PlayerId::raw), false))
    }

    /// Whether `player` is not hidden from `viewer`.
    pub fn can_see(&self, viewer: PlayerId, player: PlayerId) -> bool {
        !self.shard().hiding().hides(player.0, viewer.0)
    }

    /// Sets the text above and below one player's list of players.
    pub fn set_list_text(
        &self,
        player: PlayerId,
        header: impl Into<Text>,
        footer: impl Into<Text>,
    ) -> Result {
        let (header, footer) = (header.into().0, footer.into().0);
        self.try_scope(|scope| scope.set_list_text(player.raw(), header, footer))
    }

    /// Asks a client to use a pack, and gives the id that its [answers](crate::event::ResourcePack) have.
    pub fn add_resource_pack(&self, player: PlayerId, pack: ResourcePack) -> Result<String> {
        self.try_scope(|scope| scope.add_resource_pack(player.raw(), pack.0))
            .map(|id| id.to_string())
    }

    /// Takes away the pack with this id, or with `None` all.
    pub fn remove_resource_pack(&self, player: PlayerId, id: Option<&str>) -> Result {
        self.try_scope(|scope| scope.remove_resource_pack(player.raw(), id))
    }

    /// Has a client leave, and join another server by itself.
    pub fn transfer(&self, player: PlayerId, host: &str, port: u16) -> Result {
        self.try_scope(|scope| scope.transfer(player.raw(), host, port))
    }

    /// Asks Velocity to move a player to another of its servers.
    pub fn connect(&self, player: PlayerId, server: &str) -> Result {
        self.try_scope(|scope| scope.connect(player.raw(), server))
    }

    /// Sends up to 1 MiB to a proxy or a mod, on a channel such as `"myplugin:main"`.
    pub fn send_plugin_message(&self, player: PlayerId, channel: &str, data: &[u8]) -> Result {
        self.try_scope(|scope| scope.send_plugin_message(player.raw(), channel, data.into()))
    }
}

impl Particles {
    /// One particle that stays where it is.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            look: ParticleLook::default(),
            count: 1,
            spread: [0.0; 3],
            speed: 0.0,
            viewer: None,
        }
    }

    /// So many, spread by about so many blocks along x, y and z.
    pub fn count(self, count: u32, spread: [f32; 3]) -> Self {
        Self { count, spread, ..self }
    }

    /// How fast they fly apart.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Only this player sees them.
    pub fn to(self, player: PlayerId) -> Self {
        Self { viewer: Some(player), ..self }
    }

    /// For the kinds that show a block.
    pub fn block(mut self, block: Block) -> Self {
        self.look.block = Some(block.0);
        self
    }

    /// For the kind that shows an item.
    pub fn item(mut self, item: &Item) -> Self {
        self.look.item = Some(item.sample.item);
        self
    }

    /// For dust and the like, as `0xRRGGBB`.
    pub fn color(mut self, color: u32) -> Self {
        self.look.color = Some(color);
        self
    }

    /// For the dust that fades into a second colour.
    pub fn to_color(mut self, color: u32) -> Self {
        self.look.to_color = Some(color);
        self
    }

    /// For dust, from 0.01 to 4.
    pub fn size(mut self, size: f32) -> Self {
        self.look.size = Some(size);
        self
    }
}

impl ResourcePack {
    /// A pack that a player may decline.
    pub fn new(url: &str) -> Self {
        Self(terrane_plugins::ResourcePack {
            url: url.into(),
            sha1: None,
            is_required: false,
            prompt: None,
        })
    }

    /// With its SHA-1 in hexadecimal, a client downloads it only once.
    pub fn sha1(mut self, hash: &str) -> Self {
        self.0.sha1 = Some(hash.into());
        self
    }

    /// A client that declines it leaves.
    pub fn required(mut self) -> Self {
        self.0.is_required = true;
        self
    }

    /// What the player reads when asked.
    pub fn prompt(mut self, text: impl Into<Text>) -> Self {
        self.0.prompt = Some(text.into().0);
        self
    }
}
