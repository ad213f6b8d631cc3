//! Events: what they carry, and running their handlers in order.

use std::sync::Arc;

use terrane_data::{BlockPos, BlockState, Text, Vec3};

use super::conduct::Callback;
use super::registry::Hook;
use super::{Generation, Origin, Scope, Stored, Target};
use crate::entity::{EntityInfo, Mob};
use crate::player::Player;
use crate::region::Region;

/// What can be listened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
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
}

/// How a plugin listens for one kind of event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    /// What it listens for.
    pub kind: EventKind,
    /// Higher runs first.
    pub priority: f64,
    /// It is a guard. If it fails, or its plugin has been switched off for failing, the event is
    /// cancelled. It is also asked whether a player may go on with a chest or sign that is open.
    pub fails_closed: bool,
    /// It runs even for an event that an earlier handler has cancelled.
    pub sees_cancelled: bool,
}

/// Something that is about to happen, or has. Handlers may change the parts that say so.
#[derive(Clone, Debug)]
pub struct Event {
    /// What it is.
    pub kind: EventKind,
    /// Who acts, or is hurt. `None` for a start or a stop.
    pub entity: Option<EntityInfo>,
    /// The attacker, or the killer.
    pub other: Option<EntityInfo>,
    /// It counts only for a kind that [can be](EventKind::is_cancellable).
    pub is_cancelled: bool,
    /// The rest, by kind.
    pub detail: Detail,
}

/// What an [`Event`] of each kind carries.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Detail {
    None,
    Start {
        is_reload: bool,
    },
    Join {
        is_first: bool,
    },
    /// The message can be changed.
    Chat {
        message: String,
    },
    /// For a placement, `state` is the new block.
    Block {
        at: BlockPos,
        state: BlockState,
        /// The player has not just clicked this block: it is the other half, or is open already.
        is_indirect: bool,
    },
    /// The amount, before armour, can be changed.
    Damage {
        cause: &'static str,
        amount: f32,
    },
    /// For a player, the message and whether it keeps its items can be changed.
    Death {
        cause: &'static str,
        message: Option<Text>,
        keeps_inventory: bool,
    },
    /// A teleport or a respawn. The destination can be changed.
    Move {
        to: Vec3,
    },
    /// Only the plugin that opened the menu hears of it. Slots count from 0.
    MenuClick {
        menu: Arc<str>,
        data: Stored,
        slot: usize,
        is_right: bool,
        is_shift: bool,
    },
}

/// How the plugins are asked about a block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asking {
    /// The player has clicked it.
    Directly,
    /// The player's action includes it.
    Indirectly,
    /// The event does not happen now, so only guards hear of it.
    Guards,
}

/// Which handlers hear of an event.
#[derive(Clone, Copy)]
pub(super) enum Audience<'a> {
    All,
    Guards,
    Plugin(&'a str),
}

/// An entity that the step has in hand, and that is therefore in no cell.
pub(crate) enum Held<'a> {
    Player(&'a mut Player),
    Mob(&'a mut Mob),
}

impl EventKind {
    /// Every kind, with the name that scripts use.
    pub const ALL: [(Self, &str); 14] = [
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
    ];

    /// The name that scripts use.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.1 == name).map(|it| it.0)
    }

    /// Whether a handler can prevent it.
    pub fn is_cancellable(self) -> bool {
        use EventKind::*;
        matches!(
            self,
            Chat | BlockBreak | BlockPlace | BlockUse | ContainerOpen | Damage | Teleport
        )
    }
}

impl Event {
    /// An event that nobody has cancelled.
    pub fn new(kind: EventKind, entity: Option<EntityInfo>, detail: Detail) -> Self {
        Self { kind, entity, other: None, is_cancelled: false, detail }
    }
}

impl Held<'_> {
    pub(crate) fn again(&mut self) -> Held<'_> {
        match self {
            Self::Player(player) => Held::Player(player),
            Self::Mob(mob) => Held::Mob(mob),
        }
    }

    pub(crate) fn info(&self) -> EntityInfo {
        match self {
            Self::Player(player) => player.info(),
            Self::Mob(mob) => mob.info(),
        }
    }

    pub(crate) fn target(&self) -> Target {
        match self {
            Self::Player(player) => Target::Player(player.handle.uuid),
            Self::Mob(mob) => Target::Mob(mob.uuid),
        }
    }
}

impl Region<'_, '_> {
    /// Runs the handlers of an event about `subject`, or only those of one plugin.
    pub(crate) fn raise(
        &mut self,
        event: &mut Event,
        subject: Held<'_>,
        other: Option<Held<'_>>,
        only: Option<&str>,
    ) {
        self.raise_to(only.map_or(Audience::All, Audience::Plugin), event, subject, other);
    }

    fn raise_to(
        &mut self,
        audience: Audience<'_>,
        event: &mut Event,
        mut subject: Held<'_>,
        mut other: Option<Held<'_>>,
    ) {
        let game = self.game();
        let generation = game.plugins.generation.read();
        for held in [Some(subject.again()), other.as_mut().map(Held::again)].into_iter().flatten() {
            if let Held::Mob(mob) = held {
                mob.note_sighting(game);
            }
        }
        let target = subject.target();
        let mut scope = Scope::in_region(
            Region(self.0),
            [Some(subject.again()), other.as_mut().map(Held::again)],
            target,
        );
        let attacker = event.other.as_ref().filter(|other| other.player.is_some());
        scope.set_origin(attacker.map_or(Origin::of(target), |it| Origin::Player(it.uuid)));
        generation.raise(&mut scope, event, audience);
    }

    /// The same, at next to no cost if nobody listens. Returns what the handlers have left of the
    /// event, or `None` if there are none.
    #[inline]
    pub(crate) fn tell_plugins(
        &mut self,
        kind: EventKind,
        subject: Held<'_>,
        detail: impl FnOnce() -> Detail,
    ) -> Option<Event> {
        self.game().plugins.listen_for(kind).then(|| {
            let mut event = Event::new(kind, Some(subject.info()), detail());
            self.raise(&mut event, subject, None, None);
            event
        })
    }
}

impl Player {
    /// Whether the plugins let the player do this to a block.
    pub(crate) fn is_allowed(
        &mut self,
        region: &mut Region<'_, '_>,
        kind: EventKind,
        at: BlockPos,
        state: BlockState,
        asking: Asking,
    ) -> bool {
        if !region.game().plugins.listen_for(kind) {
            return true;
        }
        let detail = Detail::Block { at, state, is_indirect: asking != Asking::Directly };
        let mut event = Event::new(kind, Some(self.info()), detail);
        let audience = if asking == Asking::Guards { Audience::Guards } else { Audience::All };
        region.raise_to(audience, &mut event, Held::Player(self), None);
        !event.is_cancelled
    }

    /// Whether the guards still let the player do this to the block at `at`.
    pub(crate) fn guards_allow(
        &mut self,
        region: &mut Region<'_, '_>,
        kind: EventKind,
        at: BlockPos,
    ) -> bool {
        let state = region.block(at).unwrap_or_default();
        self.is_allowed(region, kind, at, state, Asking::Guards)
    }

    /// Raises `join`, unless that has been done.
    pub(crate) fn greet(&mut self, region: &mut Region<'_, '_>) {
        if let Some(is_first) = self.ungreeted.take() {
            region.tell_plugins(EventKind::Join, Held::Player(self), || Detail::Join { is_first });
        }
    }
}

impl crate::EntityContext<'_, '_> {
    /// Raises an event about this entity, and returns what the handlers have left of it. It is `None`
    /// if nobody listens.
    #[inline]
    pub fn raise(&mut self, kind: EventKind, detail: impl FnOnce() -> Detail) -> Option<Event> {
        if let crate::entity::Entity::Player(player) = &mut self.entity {
            player.greet(&mut self.region);
        }
        self.region.tell_plugins(kind, self.entity.held(), detail)
    }
}

impl Audience<'_> {
    fn includes(self, hook: &Hook) -> bool {
        match self {
            Self::All => true,
            Self::Guards => hook.handler.fails_closed,
            Self::Plugin(name) => *hook.version.manifest.name == *name,
        }
    }
}

impl Generation {
    /// Returns the first fault.
    pub(super) fn raise<'s>(
        &'s self,
        scope: &mut Scope<'s, '_>,
        event: &mut Event,
        audience: Audience<'_>,
    ) -> Option<super::Fault> {
        let (mut first_fault, kind) = (None, event.kind);
        // A player can repeat these at will. A join or a death must not be missed.
        let can_pause = kind.is_cancellable() || kind == EventKind::MenuClick;
        for hook in self.hooks(kind).filter(|hook| audience.includes(hook)) {
            if event.is_cancelled && !hook.handler.sees_cancelled {
                continue;
            }
            let (version, callback) = (&hook.version, Callback::Handler(hook.index));
            if hook.only_cancels {
                event.is_cancelled = true;
            } else if can_pause && version.is_paused(callback, scope.origin()) {
                // Nobody gains from a pause: their actions are refused, and they can still be hurt.
                let is_players = matches!(scope.origin(), Origin::Player(_));
                let is_victim =
                    kind == EventKind::Damage && scope.origin() == Origin::of(scope.subject());
                event.is_cancelled |= hook.handler.fails_closed || (is_players && !is_victim);
            } else {
                let run = |scope: &mut Scope<'s, '_>| version.code.handle(hook.index, scope, event);
                let fault = version.call(callback, scope, run).err();
                event.is_cancelled |= hook.handler.fails_closed && fault.is_some();
                first_fault = first_fault.or(fault);
            }
            event.is_cancelled &= kind.is_cancellable();
        }
        if let Detail::Death { message: Some(message), .. } = &mut event.detail {
            super::scope::make_sendable(message);
        }
        first_fault
    }
}
