//! The body itself, and what is saved of it.

use std::net::IpAddr;
use std::sync::Arc;

use fastrand::Rng;
use parking_lot::Mutex;
use terrane_data::entity_options::MAY_FLY;
use terrane_data::{
    BlockPos, CollisionBox, EntityId, EntityOptions, GameMode, Hand, ItemStack, Rotation, Text,
    Uuid, Vec3, WorldId,
};
use terrane_regions::Inbox;

use super::effects::Effects;
use super::hands::{Cooldown, ItemUse, Mining};
use super::inventory::{Inventory, TABLE};
use super::known_chunks::KnownChunks;
use super::movement::Movement;
use super::notices::Notice;
use super::vitals::{MirroredScores, Vitals};
use super::window::{OpenDialog, Window};
use crate::attached::Attached;
use crate::entity::attributes::BaseAttributes;
use crate::entity::gestures::{Gesture, Shown};
use crate::entity::riding::Riding;
use crate::entity::store::Bodied;
use crate::entity::wounds::{DamageType, Wounds};
use crate::experience::Experience;
use crate::grid::{BlockLocation, Location};
use crate::identity::{EntityInfo, Mail, PlayerHandle, Pose, Published, Tags};
use crate::tracked::Tracked;
use crate::worlds::World;

/// How much news can wait for the session. Beyond that it is dropped, which loses nothing: the mode
/// is read from the handle, and a player cannot die again until its session has run.
const QUEUE_NEWS: usize = 64;
const BODY_WIDTH: f64 = 0.6;

pub struct Player {
    pub handle: Arc<PlayerHandle>,
    pub state: Tracked<PlayerState>,
    pub inbox: Inbox<Mail>,
    pub presence: Presence,
    /// This is dropped with the body, which is how the session learns that the player has left.
    news: flume::Sender<News>,

    // What the view has yet to pass on.
    pub notices: Vec<Notice>,
    pub gestures: Vec<Gesture>,
    pub shown: Shown,
    /// Whether the client has yet to be told about a new body.
    pub is_new_body: bool,
    pub attributes_may_differ: bool,
    pub equipment_may_differ: bool,

    // What the rules of play keep between ticks.
    pub known_chunks: KnownChunks,
    pub movement: Movement,
    pub sneaking: bool,
    pub sprinting: bool,
    pub window: Window,
    pub dialog: Option<Box<OpenDialog>>,
    /// How many dialogs it has been shown. An answer counts only for the last.
    pub dialog_serial: i32,
    pub riding: Option<Box<Riding>>,
    pub using: Option<ItemUse>,
    pub mining: Mining,
    /// The sign that it has been given the editor for.
    pub editing: Option<BlockPos>,
    pub cooldown: Cooldown,
    pub wounds: Wounds,
    /// Damage that a parallel phase has found, and that the rest of this tick's step begins with.
    pub owed_damage: Vec<(DamageType, f32)>,
    pub corpse_ticks: u8,
    pub digestion_ticks: u8,
    pub mirrored_scores: MirroredScores,
    pub random: Rng,
}

/// What is saved of a player.
pub struct PlayerState {
    pub world: WorldId,
    pub pose: Pose,
    pub mode: GameMode,
    pub flying: bool,
    pub vitals: Vitals,
    pub experience: Experience,
    pub spawn_point: Option<SpawnPoint>,
    pub inventory: Inventory,
    pub tags: Tags,
    pub data: Attached,
    pub options: EntityOptions,
    pub attributes: BaseAttributes,
    pub effects: Effects,
}

/// A player's own place to respawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpawnPoint {
    pub at: BlockLocation,
    pub rotation: Rotation,
    /// It then holds only while the bed is there.
    pub is_bed: bool,
}

/// Who a login is.
pub struct Profile {
    pub uuid: Uuid,
    pub name: Arc<str>,
    pub ip_address: IpAddr,
    pub allows_listing: bool,
}

/// How far a login has got.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// `join` has yet to be raised.
    Joining {
        is_first: bool,
    },
    Playing,
    /// `quit` was raised this many beats ago. The body stays for what was asked of it then.
    Quitting {
        beats: u32,
    },
}

/// What a body tells its session.
pub enum News {
    /// These two have what everybody is to be told.
    Joined(Option<Text>),
    Left(Option<Text>),
    Died(Text),
    ChangedMode,
    ChangedListName,
    /// The client has been given a new body, which has no permissions.
    NewBody,
}

impl PlayerState {
    /// A player who has never joined, at the world's spawn.
    pub fn newcomer(world: &World, mode: GameMode) -> Self {
        let spawn = world.spawn();
        Self {
            world: world.id,
            pose: Pose { rotation: spawn.rotation, ..Pose::at(spawn.position.bottom_center()) },
            mode,
            flying: false,
            vitals: Vitals::FRESH,
            experience: Experience::default(),
            spawn_point: None,
            inventory: Inventory::EMPTY,
            tags: Tags::default(),
            data: Attached::default(),
            options: EntityOptions::default(),
            attributes: BaseAttributes::default(),
            effects: Effects::default(),
        }
    }

    pub fn location(&self) -> Location {
        Location::new(self.world, self.pose.position)
    }

    /// Whether its mode or its options let it fly.
    #[inline]
    pub fn may_fly(&self) -> bool {
        matches!(self.mode, GameMode::Creative | GameMode::Spectator) || self.options.is(&MAY_FLY)
    }

    fn published(&self) -> Published {
        let is_alive = self.vitals.health > 0.0;
        Published {
            world: self.world,
            pose: self.pose,
            tags: self.tags.clone(),
            options: self.options.clone(),
            mode: self.mode,
            is_alive,
        }
    }
}

impl Player {
    /// The body, and its news, which end when the body is dropped.
    pub fn new(
        id: EntityId,
        profile: Profile,
        mut state: PlayerState,
        is_first: bool,
    ) -> (Box<Self>, flume::Receiver<News>) {
        let (news, heard) = flume::bounded(QUEUE_NEWS);
        let inbox = Inbox::new(profile.uuid.as_u128(), state.location().cell());
        let Profile { uuid, name, ip_address, allows_listing } = profile;
        let published = Mutex::new(state.published());
        let handle = PlayerHandle {
            id,
            uuid,
            name,
            ip_address,
            allows_listing,
            client: Default::default(),
            address: inbox.address(),
            published,
        };
        state.inventory.stow_cursor();
        // A crafting table that was open at the last save has closed.
        let has_overflow = state.inventory.slots[TABLE].iter().any(Option::is_some);
        let player = Self {
            handle: Arc::new(handle),
            shown: Shown::new(state.pose),
            state: Tracked::unsaved(state),
            inbox,
            presence: Presence::Joining { is_first },
            news,
            notices: Vec::new(),
            gestures: Vec::new(),
            is_new_body: true,
            attributes_may_differ: true,
            equipment_may_differ: true,
            known_chunks: KnownChunks::default(),
            movement: Movement::default(),
            sneaking: false,
            sprinting: false,
            window: Window { has_overflow, ..Window::default() },
            dialog: None,
            dialog_serial: 0,
            riding: None,
            using: None,
            mining: Mining::default(),
            editing: None,
            cooldown: Cooldown::default(),
            wounds: Wounds::default(),
            owed_damage: Vec::new(),
            corpse_ticks: 0,
            digestion_ticks: 0,
            mirrored_scores: MirroredScores::default(),
            random: Rng::with_seed(id.0 as u64),
        };
        (Box::new(player), heard)
    }

    pub fn info(&self) -> EntityInfo {
        self.handle.describe(self.state.published())
    }

    /// Lets other threads see the player as it is now.
    pub fn publish(&self) {
        *self.handle.published.lock() = self.state.published();
    }

    pub fn location(&self) -> Location {
        self.state.location()
    }

    pub fn body(&self) -> CollisionBox {
        self.body_at(self.state.pose.position)
    }

    pub fn body_at(&self, feet: Vec3) -> CollisionBox {
        CollisionBox::of_body(feet, BODY_WIDTH, if self.is_crouching() { 1.5 } else { 1.8 })
    }

    pub fn eyes(&self) -> Vec3 {
        self.state.pose.position
            + Vec3::new(0.0, if self.is_crouching() { 1.27 } else { 1.62 }, 0.0)
    }

    pub fn is_crouching(&self) -> bool {
        self.sneaking && !self.state.flying
    }

    pub fn is_dead(&self) -> bool {
        self.state.vitals.health <= 0.0
    }

    /// Whether it is part of the world: neither dead nor a spectator.
    pub fn can_act(&self) -> bool {
        self.state.mode != GameMode::Spectator && !self.is_dead()
    }

    pub fn is_vulnerable(&self) -> bool {
        matches!(self.state.mode, GameMode::Survival | GameMode::Adventure) && !self.is_dead()
    }

    pub fn is_creative(&self) -> bool {
        self.state.mode == GameMode::Creative
    }

    /// Whom it rides on.
    #[inline]
    pub fn vehicle(&self) -> Option<Uuid> {
        self.riding.as_ref()?.vehicle
    }

    pub fn has_quit(&self) -> bool {
        matches!(self.presence, Presence::Quitting { .. })
    }

    pub fn held(&self, hand: Hand) -> Option<&ItemStack> {
        self.state.inventory.held(hand)
    }

    pub fn inventory_mut(&mut self) -> &mut Inventory {
        self.window.may_differ = true;
        self.attributes_may_differ = true;
        self.equipment_may_differ = true;
        &mut self.state.edit().inventory
    }

    /// Tells the player's own client.
    pub fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    /// Shows something to those who see the player.
    pub fn show(&mut self, gesture: Gesture) {
        self.gestures.push(gesture);
    }

    /// The same, and to the player.
    pub fn show_everybody(&mut self, gesture: Gesture) {
        self.notify(Notice::Gesture(gesture.clone()));
        self.show(gesture);
    }

    pub fn report(&self, news: News) {
        let _ = self.news.try_send(news);
    }
}

impl Bodied for Box<Player> {
    fn position(&self) -> Vec3 {
        self.state.pose.position
    }

    fn width(&self) -> f64 {
        BODY_WIDTH
    }
}
