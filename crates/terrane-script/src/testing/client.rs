//! A fake client: it sends real packets, and keeps what a screen would show.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use futures::executor::block_on;
use parking_lot::Mutex;
use terrane_data::{EntityId, Item, ItemStack, Nbt, Text, offline_uuid};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{self as wire, Clientbound};
use terrane_protocol::serverbound::Play;
use terrane_server::{Client, ClientInput};
use terrane_view::ClientSink;
use terrane_world::Sidebar;

/// The protocol id of its kind. The kinds below 6 are chests, and the others here are ovens.
const CRAFTING_WINDOW: u8 = 12;

/// Older lines of chat are forgotten.
const MAX_LINES: usize = 100_000;

/// The holder and text of each, by its negated score.
type SidebarLines = BTreeMap<i32, (String, String)>;

/// One login.
#[derive(Default)]
pub(super) struct FakeClient {
    pub(super) name: String,
    input: Option<ClientInput>,
    inbox: Arc<Inbox>,
    pub(super) id: Option<EntityId>,
    pub(super) has_chunks: bool,
    pub(super) respawns: u32,
    pub(super) kicked: Option<String>,
    /// The chat that the test has not collected.
    pub(super) lines: Vec<String>,
    /// How many lines it has ever had.
    pub(super) lines_heard: usize,
    pub(super) title: Option<String>,
    pub(super) subtitle: Option<String>,
    pub(super) action_bar: Option<String>,
    /// With its title.
    pub(super) sidebar: Option<(String, SidebarLines)>,
    pub(super) menu: Option<Menu>,
    pub(super) dialog: Option<Nbt>,
    /// Of the open window, whose last nine are the hotbar but for the off hand.
    pub(super) slots: Vec<Option<ItemStack>>,
    pub(super) held_slot: u8,
}

pub(super) struct Menu {
    pub(super) window: i32,
    pub(super) size: usize,
    pub(super) title: String,
}

#[derive(Default)]
struct Inbox {
    frames: Mutex<Vec<u8>>,
    farewell: Mutex<Option<Text>>,
}

impl FakeClient {
    pub(super) fn new(name: &str) -> (Self, Client) {
        let inbox = Arc::new(Inbox::default());
        let (client, input) =
            Client::new(offline_uuid(name), name, Default::default(), inbox.clone());
        (Self { name: name.into(), input: Some(input), inbox, ..Self::default() }, client)
    }

    pub(super) fn is_online(&self) -> bool {
        self.input.is_some()
    }

    pub(super) fn hang_up(&mut self) {
        self.input = None;
    }

    pub(super) fn send(&self, packet: Play) {
        if let Some(input) = &self.input {
            block_on(input.send(packet));
        }
    }

    /// Takes in all that has been sent.
    pub(super) fn read(&mut self) {
        let bytes = std::mem::take(&mut *self.inbox.frames.lock());
        let mut frames = Reader::new(&bytes);
        while let Ok(length) = frames.var_int() {
            let packet = frames.bytes(length as usize).ok();
            let read = packet.and_then(|packet| self.obey(&mut Reader::new(packet)));
            assert!(read.is_some(), "a test's player cannot read a packet: {packet:02x?}");
        }
        if let Some(reason) = self.inbox.farewell.lock().take()
            && self.input.take().is_some()
        {
            self.kicked = Some(reason.to_string());
        }
    }

    fn obey(&mut self, from: &mut Reader<'_>) -> Option<()> {
        match from.var_int().ok()? {
            wire::Login::ID => {
                self.id = Some(EntityId(i32::from_be_bytes(from.bytes(4).ok()?.try_into().ok()?)))
            }
            wire::Respawn::ID => (self.respawns, self.menu) = (self.respawns + 1, None),
            wire::ChunkBatchFinished::ID => {
                self.has_chunks = true;
                self.send(Play::ChunkBatchReceived { chunks_per_tick: 64.0 });
            }
            wire::SyncPosition::ID => {
                self.send(Play::ConfirmTeleport(from.var_int().ok()?));
                let position = Some(from.position().ok()?);
                self.send(Play::Move { position, rotation: None, on_ground: true });
            }
            wire::SystemChat::ID => self.hear(text(from)?),
            wire::ProfilelessChat::ID => {
                let message = text(from)?;
                self.hear(formatted(from, message)?);
            }
            wire::PlayerChat::ID => {
                // Before and after the message is what only signed chat uses.
                from.var_int().ok()?;
                from.bytes(18).ok()?;
                let message = string(from)?;
                from.bytes(19).ok()?;
                self.hear(formatted(from, message)?);
            }
            wire::Title::ID => self.title = Some(text(from)?),
            wire::Subtitle::ID => self.subtitle = Some(text(from)?).filter(|it| !it.is_empty()),
            wire::ClearTitles::ID => (self.title, self.subtitle) = (None, None),
            wire::ShowDialog::ID => self.dialog = Some(Nbt::read(&mut from.rest().get(1..)?).ok()?),
            wire::CloseDialog::ID => self.dialog = None,
            wire::ActionBar::ID => self.action_bar = Some(text(from)?),
            id @ (wire::Objective::ID | wire::Score::ID | wire::ResetScore::ID) => {
                self.obey_sidebar(id, from)?
            }
            id => self.obey_window(id, from)?,
        }
        Some(())
    }

    fn obey_sidebar(&mut self, id: i32, from: &mut Reader<'_>) -> Option<()> {
        let name = string(from)?;
        if id == wire::Objective::ID {
            if name == Sidebar::OBJECTIVE {
                let lines = self.sidebar.take().unwrap_or_default().1;
                let is_removed = from.u8().ok()? == 1;
                self.sidebar = if is_removed { None } else { Some((text(from)?, lines)) };
            }
        } else if (id == wire::Score::ID || from.bool().ok()?)
            && string(from)? == Sidebar::OBJECTIVE
            && let Some((_, lines)) = &mut self.sidebar
        {
            lines.retain(|_, (holder, _)| *holder != name);
            if id == wire::Score::ID {
                let (score, _has_text) = (from.var_int().ok()?, from.bool().ok()?);
                lines.insert(-score, (name, text(from)?));
            }
        }
        Some(())
    }

    fn obey_window(&mut self, id: i32, from: &mut Reader<'_>) -> Option<()> {
        match id {
            wire::HeldSlot::ID => self.held_slot = from.u8().ok()?,
            wire::OpenWindow::ID => {
                let window = from.var_int().ok()?;
                let size = match from.u8().ok()? {
                    rows @ 0..6 => 9 * (usize::from(rows) + 1),
                    CRAFTING_WINDOW => 10,
                    _ => 3,
                };
                self.menu = Some(Menu { window, size, title: text(from)? });
            }
            wire::CloseWindow::ID => self.menu = None,
            wire::WindowItems::ID => {
                let (_window, _state) = (from.var_int().ok()?, from.var_int().ok()?);
                self.slots =
                    (0..from.var_int().ok()?).map(|_| slot(from)).collect::<Option<_>>()?;
            }
            wire::SetSlot::ID => {
                let (_window, _state) = (from.var_int().ok()?, from.var_int().ok()?);
                let at = usize::from(from.bytes(2).ok()?[1]);
                *self.slots.get_mut(at)? = slot(from)?;
            }
            _ => {}
        }
        Some(())
    }

    fn hear(&mut self, line: String) {
        if self.lines.len() == 2 * MAX_LINES {
            self.lines.drain(..MAX_LINES);
        }
        self.lines.push(line);
        self.lines_heard += 1;
    }
}

impl ClientSink for Inbox {
    fn send(&self, frames: Bytes) {
        self.frames.lock().extend(frames);
    }

    fn can_fall(&self) -> bool {
        false
    }

    fn disconnect(&self, reason: Text) {
        self.farewell.lock().get_or_insert(reason);
    }
}

pub(super) fn plain(component: &Nbt) -> Option<String> {
    Text::from_json(&component.to_json()).ok().map(|text| text.to_string())
}

fn string(from: &mut Reader<'_>) -> Option<String> {
    from.string("string", usize::MAX).ok().map(str::to_owned)
}

fn text(from: &mut Reader<'_>) -> Option<String> {
    let mut rest = from.rest();
    let component = Nbt::read(&mut rest).ok()?;
    *from = Reader::new(rest);
    plain(&component)
}

/// Every type of chat reads as a player's does.
fn formatted(from: &mut Reader<'_>, message: String) -> Option<String> {
    let _chat_type = from.var_int().ok()?;
    Some(format!("<{}> {message}", text(from)?))
}

fn slot(from: &mut Reader<'_>) -> Option<Option<ItemStack>> {
    let count @ 1.. = from.var_int().ok()? else { return Some(None) };
    let (item, mut rest) = (Item::from_id(from.var_int().ok()?)?, from.rest());
    let stack = ItemStack::read_components(item, count as u8, &mut rest)?;
    *from = Reader::new(rest);
    Some(Some(stack))
}
