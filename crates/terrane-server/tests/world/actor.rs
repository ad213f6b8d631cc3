//! A scripted client, which sends real packets and keeps what it is told.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::executor::block_on;
use terrane_data::{
    BlockPos, Direction, EntityId, GameMode, Item, ItemStack, Rotation, Text, Vec3, offline_uuid,
};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{self as wire, Clientbound};
use terrane_protocol::serverbound::{DigAction, Hand, Play, WindowClick};
use terrane_rules::operations::EntityOperation;
use terrane_server::{Client, ClientInput, EntityContext};
use terrane_view::ClientSink;
use terrane_world::EntityRef;

use crate::kit::{Kit, on_ground};
use crate::orders::Orders;

/// A player of a [`Kit`].
#[derive(Clone, Copy)]
pub struct Who(usize);

/// One player's connection, and what its screen shows.
#[derive(Default)]
pub struct Actor {
    name: String,
    input: Option<ClientInput>,
    wire: Arc<Wire>,
    pub id: Option<EntityId>,
    pub position: Vec3,
    pub health: f32,
    pub food: i32,
    pub window: i32,
    pub state_id: i32,
    pub slots: Vec<Option<(Item, u8)>>,
    /// The same slots, with their components.
    pub stacks: Vec<Option<ItemStack>>,
    pub carried: Option<(Item, u8)>,
    /// The id and fields of every packet since it last forgot them.
    pub packets: Vec<(i32, Vec<u8>)>,
}

#[derive(Default)]
struct Wire {
    arrived: Mutex<Vec<u8>>,
    /// Without one, what is sent arrives at once.
    slow_line: Mutex<Option<SlowLine>>,
}

struct SlowLine {
    bytes_per_tick: usize,
    /// How much of the first waiting frame has been carried.
    carried_bytes: usize,
    waiting: Vec<u8>,
}

pub fn item(name: &str) -> Item {
    Item::from_name(name).unwrap()
}

impl Kit {
    /// A survival player at the world's spawn.
    pub fn join(&mut self, name: &str) -> Who {
        let who = self.connect(name);
        while self.seen(who).count::<wire::ChunkBatchFinished>() < 3 {
            self.pass(1);
        }
        who
    }

    /// Begins to join, with no time passing.
    pub fn connect(&mut self, name: &str) -> Who {
        let wire = Arc::new(Wire::default());
        let (client, input) =
            Client::new(offline_uuid(name), name, Default::default(), wire.clone());
        block_on(self.server().join(client));
        self.actors.push(Actor { name: name.into(), input: Some(input), wire, ..Actor::default() });
        Who(self.actors.len() - 1)
    }

    pub fn join_at(&mut self, name: &str, x: f64, z: f64) -> Who {
        let who = self.join(name);
        self.move_to(who, on_ground(x, z));
        who
    }

    pub fn leave(&mut self, who: Who) {
        self.hang_up(who);
        self.pass(2);
    }

    /// Ends the connection, with no time passing.
    pub fn hang_up(&mut self, who: Who) {
        self.actors[who.0].input = None;
    }

    /// Lets ticks pass, in which clients read what they are sent and confirm teleports.
    pub fn pass(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.tick(1);
            self.actors.iter().for_each(|actor| actor.wire.carry());
            self.actors.iter_mut().for_each(Actor::read);
        }
    }

    pub fn seen(&mut self, who: Who) -> &mut Actor {
        self.actors[who.0].read();
        &mut self.actors[who.0]
    }

    /// Sends packets, and lets one tick pass.
    pub fn send(&mut self, who: Who, packets: impl IntoIterator<Item = Play>) {
        packets.into_iter().for_each(|packet| self.actors[who.0].send(packet));
        self.pass(1);
    }

    pub fn body(&self, who: Who) -> EntityRef {
        self.server().game().shard.player(&self.actors[who.0].name).unwrap().entity()
    }

    pub fn on<R: Send + 'static>(
        &mut self,
        who: Who,
        task: impl FnOnce(&mut EntityContext<'_, '_>) -> R + Send + 'static,
    ) -> R {
        let body = self.body(who);
        self.run(async move |global| global.with_entity(&body, task).await.unwrap())
    }

    /// A teleport, after which the player stands there.
    pub fn move_to(&mut self, who: Who, to: Vec3) {
        let body = self.body(who);
        self.teleport(&body, to);
        self.pass(4);
        self.walk(who, to);
    }

    pub fn walk(&mut self, who: Who, to: Vec3) {
        self.seen(who).position = to;
        self.send(who, [step(to)]);
    }

    pub fn look(&mut self, who: Who, yaw: f32, pitch: f32) {
        let rotation = Some(Rotation::new(yaw, pitch));
        self.send(who, [Play::Move { position: None, rotation, on_ground: true }]);
    }

    pub fn place_of(&mut self, who: Who) -> Vec3 {
        self.on(who, |it| it.info().pose.position)
    }

    pub fn set_mode(&mut self, who: Who, mode: GameMode) {
        self.on(who, move |it| it.order(EntityOperation::SetGameMode(mode)));
    }

    pub fn give(&mut self, who: Who, name: &str, count: u8) {
        let stack = ItemStack::new(item(name), count);
        self.on(who, |it| it.give(stack));
    }

    pub fn count(&mut self, who: Who, name: &str) -> usize {
        let wanted = item(name);
        self.on(who, move |it| it.count_items(|stack| stack.item == wanted))
    }

    /// How many lie in each dropped stack or arrow of this item.
    pub fn dropped(&mut self, name: &str) -> Vec<usize> {
        let wanted = item(name);
        self.run(async move |global| {
            let mut counts = Vec::new();
            for mob in global.find_mobs(None, |_| true).await.unwrap() {
                let count =
                    global.with_entity(&mob, move |it| it.count_items(|it| it.item == wanted));
                counts.extend(Some(count.await.unwrap()).filter(|&count| count > 0));
            }
            counts
        })
    }

    pub fn click(&mut self, who: Who, slot: i16, button: u8, mode: u8) {
        let Actor { window, state_id, .. } = *self.seen(who);
        // It predicts nothing, so it asks for the whole window by a state that is out of date.
        let click = WindowClick {
            window,
            state_id: state_id - 1,
            slot,
            button,
            mode,
            ..Default::default()
        };
        self.send(who, [Play::WindowClick(Box::new(click))]);
    }

    /// A right click on the top of a block.
    pub fn touch(&mut self, who: Who, position: BlockPos) {
        let (hand, face, cursor) = (Hand::Main, Direction::Up, [0.5, 1.0, 0.5]);
        self.send(who, [Play::UseItemOn { hand, position, face, cursor, sequence: 1 }]);
    }

    pub fn use_item(&mut self, who: Who) {
        self.send(
            who,
            [Play::UseItem { hand: Hand::Main, sequence: 1, rotation: Rotation::default() }],
        );
    }

    pub fn hit(&mut self, who: Who, victim: Who) {
        let victim = self.seen(victim).id.unwrap();
        self.send(who, [Play::Attack(victim)]);
    }

    pub fn respawn(&mut self, who: Who) {
        let before = self.seen(who).count::<wire::Respawn>();
        self.send(who, [Play::Respawn]);
        while self.seen(who).count::<wire::Respawn>() == before {
            self.pass(1);
        }
        self.pass(4);
    }
}

pub fn step(to: Vec3) -> Play {
    Play::Move { position: Some(to), rotation: None, on_ground: true }
}

pub fn dig(action: DigAction, position: BlockPos) -> Play {
    Play::Dig { action, position, face: Direction::Up, sequence: 1 }
}

impl Actor {
    pub fn count<P: Clientbound>(&self) -> usize {
        self.all::<P>().count()
    }

    pub fn all<P: Clientbound>(&self) -> impl Iterator<Item = &[u8]> {
        self.packets.iter().filter(|(id, _)| *id == P::ID).map(|(_, fields)| &fields[..])
    }

    /// Whether a packet of this kind has had these characters in it.
    pub fn was_told<P: Clientbound>(&self, text: &str) -> bool {
        self.all::<P>().any(|fields| fields.windows(text.len()).any(|it| it == text.as_bytes()))
    }

    pub fn send(&self, packet: Play) {
        self.input.iter().for_each(|input| block_on(input.send(packet.clone())));
    }

    /// From now on its line carries this many bytes in each tick that [`Kit::pass`] lets pass.
    pub fn read_only(&mut self, bytes_per_tick: usize) {
        let line = &mut *self.wire.slow_line.lock().unwrap();
        let waiting = line.take().map(|line| line.waiting).unwrap_or_default();
        *line = Some(SlowLine { bytes_per_tick, carried_bytes: 0, waiting });
    }

    pub fn backlog(&self) -> usize {
        self.wire.backlog_bytes()
    }

    fn read(&mut self) {
        let bytes = std::mem::take(&mut *self.wire.arrived.lock().unwrap());
        let mut frames = Reader::new(&bytes);
        while let Ok(length) = frames.var_int() {
            let mut packet = Reader::new(frames.bytes(length as usize).unwrap());
            let (id, fields) = (packet.var_int().unwrap(), packet.rest());
            self.obey(id, &mut Reader::new(fields));
            self.packets.push((id, fields.to_vec()));
        }
    }

    fn obey(&mut self, id: i32, from: &mut Reader<'_>) {
        let word = |from: &mut Reader<'_>| from.bytes(4).unwrap().try_into().unwrap();
        match id {
            wire::Login::ID => self.id = Some(EntityId(i32::from_be_bytes(word(from)))),
            wire::ChunkBatchFinished::ID => {
                self.send(Play::ChunkBatchReceived { chunks_per_tick: 9.0 })
            }
            wire::SyncPosition::ID => {
                self.send(Play::ConfirmTeleport(from.var_int().unwrap()));
                self.position = from.position().unwrap();
            }
            wire::Health::ID => {
                (self.health, self.food) = (f32::from_be_bytes(word(from)), from.var_int().unwrap())
            }
            wire::WindowItems::ID => {
                (self.window, self.state_id) = (from.var_int().unwrap(), from.var_int().unwrap());
                self.stacks = (0..from.var_int().unwrap()).map(|_| slot(from)).collect();
                self.slots = self.stacks.iter().map(plain).collect();
                self.carried = plain(&slot(from));
            }
            wire::SetSlot::ID => {
                assert_eq!(from.var_int().unwrap(), self.window);
                self.state_id = from.var_int().unwrap();
                let at = usize::from(from.bytes(2).unwrap()[1]);
                self.stacks[at] = slot(from);
                self.slots[at] = plain(&self.stacks[at]);
            }
            wire::SetCursor::ID => self.carried = plain(&slot(from)),
            _ => {}
        }
    }
}

fn plain(slot: &Option<ItemStack>) -> Option<(Item, u8)> {
    slot.as_ref().map(|stack| (stack.item, stack.count))
}

fn slot(from: &mut Reader<'_>) -> Option<ItemStack> {
    let count = Some(from.var_int().unwrap() as u8).filter(|&count| count > 0)?;
    let item = Item::from_id(from.var_int().unwrap()).unwrap();
    let mut rest = from.rest();
    let stack = ItemStack::read_components(item, count, &mut rest).unwrap();
    *from = Reader::new(rest);
    Some(stack)
}

impl Wire {
    /// Lets a slow line deliver the frames that it can finish in one tick.
    fn carry(&self) {
        let Some(line) = &mut *self.slow_line.lock().unwrap() else { return };
        let (mut frames, mut whole) = (&line.waiting[..], 0);
        line.carried_bytes = line.waiting.len().min(line.carried_bytes + line.bytes_per_tick);
        while !frames.is_empty() {
            let mut reader = Reader::new(frames);
            let length = reader.var_int().unwrap() as usize;
            frames = &reader.rest()[length..];
            if line.waiting.len() - frames.len() > line.carried_bytes {
                break;
            }
            whole = line.waiting.len() - frames.len();
        }
        line.carried_bytes -= whole;
        self.arrived.lock().unwrap().extend(line.waiting.drain(..whole));
    }
}

impl ClientSink for Wire {
    fn send(&self, frames: Bytes) {
        match &mut *self.slow_line.lock().unwrap() {
            Some(line) => line.waiting.extend_from_slice(&frames),
            None => self.arrived.lock().unwrap().extend_from_slice(&frames),
        }
    }

    fn backlog_bytes(&self) -> usize {
        let line = self.slow_line.lock().unwrap();
        line.as_ref().map_or(0, |line| line.waiting.len() - line.carried_bytes)
    }

    fn disconnect(&self, reason: Text) {
        let is_closing = reason == Text::translate("multiplayer.disconnect.server_shutdown", []);
        assert!(is_closing, "a player was disconnected: {reason}");
    }
}
