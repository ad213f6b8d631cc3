//! What the rules announce before or after they act, and whoever listens.

use super::context::Region;
use super::event_detail::Detail;
use crate::entity::{EntityMut, Player};
use crate::identity::EntityInfo;

/// What can be listened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Start,
    Stop,
    Join,
    Quit,
    Chat,
    BlockBreak,
    BlockPlace,
    BlockUse,
    ContainerOpen,
    Damage,
    Death,
    Respawn,
    Teleport,
    MenuClick,
    WorldChange,
    WorldCreate,
    WorldRemove,
    Login,
    ServerPing,
    PlayerCommand,
    Move,
    Sneak,
    HeldItem,
    ItemUse,
    EntityUse,
    BlockHit,
    SignChange,
    ItemDrop,
    ItemPickup,
    InventoryClick,
    MenuClose,
    Food,
    ProjectileLaunch,
    ProjectileHit,
    EntityHit,
    EntityPlace,
    DialogAnswer,
    ResourcePack,
    PluginMessage,
    Craft,
    /// One that a plugin has declared. Its name is in its detail.
    Custom,
}

/// Something that is about to happen, or has. Handlers may change the parts that say so.
#[derive(Clone, Debug)]
pub struct Event {
    /// What it is.
    pub kind: EventKind,
    /// Who acts, or is hurt. `None` for an event of the global tick.
    pub entity: Option<EntityInfo>,
    /// The attacker, the killer, the shooter, or the entity that is used, hit or picked up.
    pub other: Option<EntityInfo>,
    /// It counts only for a kind that [can be](EventKind::is_cancellable).
    pub is_cancelled: bool,
    /// The rest, by kind.
    pub detail: Detail,
}

/// Which handlers hear of an event.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    All,
    /// The event does not happen now, so only those that guard something are asked.
    Guards,
    /// Only the handlers with this owner.
    Only(&'a str),
}

/// Whoever hears of events.
pub trait Listener: Sync {
    /// Whether an event of this kind is worth making.
    fn listens_for(&self, kind: EventKind) -> bool;

    /// Runs the handlers of an event about `subject`. `other` is the attacker, if the step has it in hand.
    fn hear(
        &self,
        region: &mut Region<'_>,
        event: &mut Event,
        audience: Audience<'_>,
        subject: EntityMut<'_>,
        other: Option<EntityMut<'_>>,
    );
}

impl EventKind {
    /// Every kind of the game's own, with the name that scripts use.
    pub const ALL: [(Self, &str); 40] = [
        (Self::Start, "start"),
        (Self::Stop, "stop"),
        (Self::Join, "join"),
        (Self::Quit, "quit"),
        (Self::Chat, "chat"),
        (Self::BlockBreak, "block_break"),
        (Self::BlockPlace, "block_place"),
        (Self::BlockUse, "block_use"),
        (Self::ContainerOpen, "container_open"),
        (Self::Damage, "damage"),
        (Self::Death, "death"),
        (Self::Respawn, "respawn"),
        (Self::Teleport, "teleport"),
        (Self::MenuClick, "menu_click"),
        (Self::WorldChange, "world_change"),
        (Self::WorldCreate, "world_create"),
        (Self::WorldRemove, "world_remove"),
        (Self::Login, "login"),
        (Self::ServerPing, "server_ping"),
        (Self::PlayerCommand, "command"),
        (Self::Move, "move"),
        (Self::Sneak, "sneak"),
        (Self::HeldItem, "held_item"),
        (Self::ItemUse, "item_use"),
        (Self::EntityUse, "entity_use"),
        (Self::BlockHit, "block_hit"),
        (Self::SignChange, "sign_change"),
        (Self::ItemDrop, "item_drop"),
        (Self::ItemPickup, "item_pickup"),
        (Self::InventoryClick, "inventory_click"),
        (Self::MenuClose, "menu_close"),
        (Self::Food, "food"),
        (Self::ProjectileLaunch, "projectile_launch"),
        (Self::ProjectileHit, "projectile_hit"),
        (Self::EntityHit, "entity_hit"),
        (Self::EntityPlace, "entity_place"),
        (Self::DialogAnswer, "dialog_answer"),
        (Self::ResourcePack, "resource_pack"),
        (Self::PluginMessage, "plugin_message"),
        (Self::Craft, "craft"),
    ];

    /// The name that scripts use.
    pub fn name(self) -> &'static str {
        Self::ALL.get(self as usize).map_or("custom", |it| it.1)
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.1 == name).map(|it| it.0)
    }

    /// Whether a handler can prevent it.
    pub fn is_cancellable(self) -> bool {
        use EventKind::*;
        match self {
            Chat | BlockBreak | BlockPlace | BlockUse | BlockHit | ContainerOpen | Damage
            | Teleport | Login | PlayerCommand | Move | HeldItem | ItemUse | EntityUse
            | SignChange | ItemDrop | ItemPickup | InventoryClick | Food | ProjectileLaunch
            | EntityHit | EntityPlace | Craft | Custom => true,
            Start | Stop | Join | Quit | Death | Respawn | MenuClick | MenuClose | WorldChange
            | WorldCreate | WorldRemove | ServerPing | Sneak | ProjectileHit | DialogAnswer
            | ResourcePack | PluginMessage => false,
        }
    }
}

impl Event {
    /// The name that scripts use.
    pub fn name(&self) -> &str {
        if let Detail::Custom { name, .. } = &self.detail { name } else { self.kind.name() }
    }

    /// An event that nobody has cancelled.
    pub fn new(kind: EventKind, entity: Option<EntityInfo>, detail: Detail) -> Self {
        Self { kind, entity, other: None, is_cancelled: false, detail }
    }
}

impl Region<'_> {
    #[inline]
    pub fn listens_for(&self, kind: EventKind) -> bool {
        self.listener.listens_for(kind)
    }

    /// See [`Listener::hear`].
    #[inline]
    pub fn raise_to(
        &mut self,
        audience: Audience<'_>,
        event: &mut Event,
        subject: EntityMut<'_>,
        other: Option<EntityMut<'_>>,
    ) {
        let listener = self.listener;
        listener.hear(self, event, audience, subject, other);
    }

    /// Raises an event at next to no cost if nobody listens. Returns what the handlers have left of
    /// it, or `None` if there are none.
    #[inline]
    pub fn raise(
        &mut self,
        kind: EventKind,
        subject: EntityMut<'_>,
        detail: impl FnOnce() -> Detail,
    ) -> Option<Event> {
        if !self.listens_for(kind) {
            return None;
        }
        let mut event = Event::new(kind, Some(subject.info()), detail());
        self.raise_to(Audience::All, &mut event, subject, None);
        Some(event)
    }

    /// Raises an event about a player, and says whether nobody has cancelled it.
    #[inline]
    pub fn allows(
        &mut self,
        kind: EventKind,
        player: &mut Player,
        detail: impl FnOnce() -> Detail,
    ) -> bool {
        self.raise(kind, EntityMut::Player(player), detail).is_none_or(|event| !event.is_cancelled)
    }
}
