//! What a test's players do. A player is its index among the stage's clients.

use futures::executor::block_on;
use terrane_data::{
    BlockPos, BlockState, CollisionBox, Direction, GameMode, Item, ItemStack, Vec3, offline_uuid,
};
use terrane_plugins::Site;
use terrane_protocol::serverbound::{DigAction, Hand, Input, Play, WindowClick};
use terrane_rules::operations::EntityOperation;
use terrane_rules::reach::sees;
use terrane_rules::{Cause, ItemKind, ItemPredicate};
use terrane_server::{EntityContext, TaskError};
use terrane_world::{BlockLocation, EntityMut, EntityRef, Location, is_in_world};

use super::client::FakeClient;
use super::stage::{Outcome, Stage, say};

/// Enough for what an action sets off in other regions to come back, and slow enough not to be spam.
pub(super) const ACTION_TICKS: u32 = 5;
/// The furthest that the server accepts, from the eyes.
const BLOCK_REACH: f64 = 6.0;
/// In blocks a tick.
const WALKING_PACE: f64 = 0.2;
const EYE_HEIGHT: f64 = 1.62;
/// In the player's own window.
const HOTBAR: std::ops::Range<usize> = 36..45;
const MAX_CHAT_UNITS: usize = 256;
/// The kind of click that swaps a slot with one of the hotbar.
const SWAP: u8 = 2;

impl Stage {
    pub(super) fn join(&mut self, name: &str, is_operator: Option<bool>) -> Outcome<usize> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_';
        if !(1..=16).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err(format!("a player's name is 1 to 16 letters, digits or _, not {name:?}"));
        }
        if let Some(is_operator) = is_operator {
            let name = name.to_owned();
            self.ask(async move |global| {
                let change = global.set_operator(offline_uuid(&name), &name, is_operator).await;
                change.unsaved.map_or(Ok(()), |error| Err(say(error)))
            })?;
        }
        let ((fake, client), who) = (FakeClient::new(name), self.clients.len());
        self.clients.push(fake);
        block_on(self.stepped()?.server().join(client));
        self.wait_for("the player to join", |stage| {
            (stage.clients[who].has_chunks || !stage.clients[who].is_online()).then_some(())
        })?;
        self.pass(ACTION_TICKS).map(|()| who)
    }

    /// Does something, lets it take effect, and gives the chat that the player got meanwhile.
    pub(super) fn act(
        &mut self,
        who: usize,
        action: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<Vec<String>> {
        self.body(who)?;
        let before = self.clients[who].lines_heard;
        action(self)?;
        self.pass(ACTION_TICKS)?;
        let FakeClient { lines, lines_heard, .. } = &self.clients[who];
        Ok(lines[lines.len().saturating_sub(lines_heard - before)..].to_vec())
    }

    pub(super) fn body(&mut self, who: usize) -> Outcome<EntityRef> {
        let name = self.clients[who].name.clone();
        let player = self.shard()?.player_by_id(offline_uuid(&name));
        match (player.filter(|_| self.clients[who].is_online()), &self.clients[who].kicked) {
            (Some(player), _) => Ok(player.entity()),
            (None, Some(reason)) => Err(format!("{name} has been kicked: {reason}")),
            (None, None) => Err(format!("{name} has left; `world:join` gives a new player")),
        }
    }

    pub(super) fn with_body<T: Send + 'static>(
        &mut self,
        who: usize,
        task: impl FnOnce(&mut EntityContext<'_, '_>) -> T + Send + 'static,
    ) -> Outcome<T> {
        let body = self.body(who)?;
        self.ask(async move |global| global.with_entity(&body, task).await.map_err(say))
    }

    pub(super) fn operate(&mut self, who: usize, operation: EntityOperation) -> Outcome<usize> {
        let body = self.body(who)?;
        self.ask(async move |global| {
            global.operate(&body, operation, Cause::Command).await.map_err(say)
        })
    }

    pub(super) fn game_mode(&mut self, who: usize) -> Outcome<GameMode> {
        Ok(self.body(who)?.info.player.map_or(GameMode::Survival, |(_, mode)| mode))
    }

    pub(super) fn count(&mut self, who: usize, item: Item) -> Outcome<usize> {
        self.operate(who, EntityOperation::Count(any_of(item)))
    }

    pub(super) fn type_in(&mut self, who: usize, line: &str, is_command: bool) -> Outcome<()> {
        if line.chars().any(|it| it.is_control() || it == '§') {
            return Err("a client cannot send a control character or a section sign".to_owned());
        } else if !is_command && line.encode_utf16().count() > MAX_CHAT_UNITS {
            return Err(format!("a client cannot say more than {MAX_CHAT_UNITS} characters"));
        }
        self.clients[who].send(match is_command {
            true => Play::Command(line.strip_prefix('/').unwrap_or(line).into()),
            false => Play::Chat(line.into()),
        });
        Ok(())
    }

    /// A teleport that a plugin cancels is no error.
    pub(super) fn teleport(&mut self, who: usize, to: Location) -> Outcome<()> {
        if !is_in_world(to.position) {
            return Err("that is outside the world".to_owned());
        }
        let body = self.body(who)?;
        self.ask(async move |global| match global.teleport(&body, to, None).await {
            Ok(()) | Err(TaskError::Cancelled) => Ok(()),
            Err(error) => Err(format!("cannot teleport: {error}")),
        })
    }

    pub(super) fn dig(&mut self, who: usize, position: BlockPos) -> Outcome<()> {
        self.reach(who, position)?;
        let (state, tool) = (self.block_near(who, position)?, self.held(who));
        let effort = if tool.harvests(state) { 30.0 } else { 100.0 };
        let ticks = state.hardness().unwrap_or(0.0) * effort / tool.mining_speed(state);
        let dig = |action| Play::Dig { action, position, face: Direction::Up, sequence: 0 };
        self.clients[who].send(dig(DigAction::Start));
        if ticks > 1.0 && self.game_mode(who)? == GameMode::Survival {
            self.pass(ticks.ceil() as u32)?;
            self.clients[who].send(dig(DigAction::Finish));
        }
        Ok(())
    }

    pub(super) fn touch(&mut self, who: usize, position: BlockPos, face: Direction) -> Outcome<()> {
        self.reach(who, position)?;
        let (x, y, z) = face.offset();
        let cursor = [x, y, z].map(|step| 0.5 + step as f32 / 2.0);
        let hand = Hand::Main;
        self.clients[who].send(Play::UseItemOn { hand, position, face, cursor, sequence: 0 });
        Ok(())
    }

    pub(super) fn hit(&mut self, who: usize, position: BlockPos) -> Outcome<()> {
        self.reach(who, position)?;
        for action in [DigAction::Start, DigAction::Abort] {
            self.clients[who].send(Play::Dig {
                action,
                position,
                face: Direction::Up,
                sequence: 0,
            });
        }
        Ok(())
    }

    /// In a straight line and at a walking pace, until the player is there or is put back.
    pub(super) fn walk(&mut self, who: usize, to: Location) -> Outcome<()> {
        let mut here = self.body(who)?.info.location();
        if to.world != here.world {
            return Err("nobody walks into another world; use `teleport`".to_owned());
        }
        while here != to {
            let way = to.position - here.position;
            here.position = if way.length() <= WALKING_PACE {
                to.position
            } else {
                here.position + way * (WALKING_PACE / way.length())
            };
            self.clients[who].send(Play::Move {
                position: Some(here.position),
                rotation: None,
                on_ground: true,
            });
            self.pass(1)?;
            if self.body(who)?.info.location() != here {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn use_item(&mut self, who: usize) -> Outcome<()> {
        let rotation = self.body(who)?.info.pose.rotation;
        self.clients[who].send(Play::UseItem { hand: Hand::Main, sequence: 0, rotation });
        Ok(())
    }

    pub(super) fn drop_held(&mut self, who: usize) -> Outcome<()> {
        let (action, position) = (DigAction::DropStack, BlockPos::new(0, 0, 0));
        self.clients[who].send(Play::Dig { action, position, face: Direction::Down, sequence: 0 });
        Ok(())
    }

    pub(super) fn sneak(&mut self, who: usize, sneak: bool) -> Outcome<()> {
        self.clients[who].send(Play::Input(Input { sneak, ..Input::default() }));
        Ok(())
    }

    pub(super) fn write_sign(
        &mut self,
        who: usize,
        position: BlockPos,
        lines: Vec<String>,
    ) -> Outcome<()> {
        if lines.len() > 4 {
            return Err("a sign has 4 lines".to_owned());
        }
        self.touch(who, position, Direction::Up)?;
        let lines = Box::new(std::array::from_fn(|at| lines.get(at).cloned().unwrap_or_default()));
        self.clients[who].send(Play::SignText { position, is_front: true, lines });
        Ok(())
    }

    /// Afterwards the player has and holds what it did before.
    pub(super) fn place(&mut self, who: usize, at: BlockPos, item: Item) -> Outcome<()> {
        use Direction::{Down, East, North, South, Up, West};
        self.reach(who, at)?;
        let mut sides = vec![Down, North, South, West, East, Up];
        sides.retain(|&it| {
            self.block_near(who, at.neighbor(it)).is_ok_and(|it| !it.is_replaceable())
        });
        let reached = sides.iter().find(|&&it| self.reach(who, at.neighbor(it)).is_ok());
        let side = reached.or(sides.first());
        let side = *side.ok_or("there is no block next to that position to build against")?;
        let (had, held_slot) = (self.count(who, item)?, self.clients[who].held_slot);
        self.operate(who, EntityOperation::Give { sample: ItemStack::new(item, 1), count: 1 })?;
        self.hold(who, item)?;
        self.touch(who, at.neighbor(side), side.opposite())?;
        self.pass(1)?;
        self.select(who, held_slot);
        let left_over = self.count(who, item)?.saturating_sub(had).min(1);
        self.operate(who, EntityOperation::Take { wanted: any_of(item), most: left_over }).map(drop)
    }

    pub(super) fn hold(&mut self, who: usize, item: Item) -> Outcome<()> {
        self.close_menu(who);
        self.pass(1)?;
        let client = &self.clients[who];
        let has_it = |&at: &usize| client.slots[at].as_ref().is_some_and(|it| it.item == item);
        let slot = HOTBAR.chain(0..client.slots.len()).find(has_it);
        match slot.ok_or_else(|| format!("{} has no {}", client.name, item.name()))? {
            slot if HOTBAR.contains(&slot) => self.select(who, (slot - HOTBAR.start) as u8),
            slot => self.send_click(who, slot, client.held_slot, SWAP),
        }
        Ok(())
    }

    /// `slot` counts from 1.
    pub(super) fn click(
        &mut self,
        who: usize,
        slot: usize,
        right: bool,
        shift: bool,
    ) -> Outcome<()> {
        let FakeClient { name, menu, slots, .. } = &self.clients[who];
        if menu.is_none() {
            return Err(format!("{name} has no menu open"));
        } else if !(1..=slots.len()).contains(&slot) {
            return Err(format!(
                "the window has slots 1 to {}, the player's included",
                slots.len()
            ));
        }
        self.send_click(who, slot - 1, right.into(), shift.into());
        Ok(())
    }

    pub(super) fn close_menu(&mut self, who: usize) {
        if let Some(menu) = self.clients[who].menu.take() {
            self.clients[who].send(Play::CloseWindow(menu.window));
        }
    }

    pub(super) fn respawn(&mut self, who: usize) -> Outcome<()> {
        if self.body(who)?.info.is_alive {
            return Err(format!("{} is not dead", self.clients[who].name));
        }
        let before = self.clients[who].respawns;
        self.clients[who].send(Play::Respawn);
        self.wait_for("the respawn", |stage| (stage.clients[who].respawns > before).then_some(()))
    }

    /// A block of the world that the player is in.
    fn block_near(&mut self, who: usize, at: BlockPos) -> Outcome<BlockState> {
        let world = self.body(who)?.info.world;
        self.block(BlockLocation::new(world, at))
    }

    fn send_click(&self, who: usize, slot: usize, button: u8, mode: u8) {
        let window = self.clients[who].menu.as_ref().map_or(0, |menu| menu.window);
        // It predicts nothing, so it asks for the whole window by a state that is out of date.
        let (state_id, slot) = (-1, slot as i16);
        let click = WindowClick { window, state_id, slot, button, mode, ..Default::default() };
        self.clients[who].send(Play::WindowClick(Box::new(click)));
    }

    fn select(&mut self, who: usize, slot: u8) {
        self.clients[who].held_slot = slot;
        self.clients[who].send(Play::HeldSlot(slot));
    }

    pub(super) fn held(&self, who: usize) -> Item {
        let FakeClient { menu, slots, held_slot, .. } = &self.clients[who];
        let hotbar = if menu.is_some() { slots.len() - HOTBAR.len() } else { HOTBAR.start };
        let stack = slots.get(hotbar + usize::from(*held_slot)).and_then(Option::as_ref);
        stack.map_or(Item::AIR, |stack| stack.item)
    }

    /// The server would ignore such a click, which a test could mistake for the plugin's refusal.
    fn reach(&mut self, who: usize, at: BlockPos) -> Outcome<()> {
        let eyes = self.body(who)?.info.pose.position + Vec3::new(0.0, EYE_HEIGHT, 0.0);
        let distance = CollisionBox::of_block(at).distance_to(eyes);
        if distance > BLOCK_REACH {
            return Err(self.too_far(who, distance, BLOCK_REACH));
        }
        self.see(who, CollisionBox::of_block(at))
    }

    pub(super) fn see(&mut self, who: usize, target: CollisionBox) -> Outcome<()> {
        let is_seen = self.with_body(who, move |it| match it.site() {
            Site::Entity(region, EntityMut::Player(player)) => sees(&region, player, target),
            _ => false,
        })?;
        if is_seen {
            return Ok(());
        }
        let name = &self.clients[who].name;
        Err(format!("blocks hide that from {name}; `teleport` them to where they can see it"))
    }

    pub(super) fn too_far(&self, who: usize, distance: f64, reach: f64) -> String {
        let name = &self.clients[who].name;
        format!("{name} is {distance:.1} blocks away and reaches {reach}; `teleport` them nearer")
    }
}

fn any_of(item: Item) -> ItemPredicate {
    ItemPredicate { kind: ItemKind::Item(item), groups: Default::default() }
}
