//! The global tick's packets to clients, as one ordered stream for each.
//!
//! What goes to everybody is encoded once and sent at the next tick, as shared bytes. What goes to
//! one player is sent at the end of the step, after that player's part of the shared bytes.

mod boss_bars;
mod player_list;
mod scoreboard;
mod sidebar;

use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use rustc_hash::FxHashMap;
use terrane_data::{EntityId, Text, Uuid, registry};
use terrane_protocol::clientbound::{ChatFormat, PlayerChat, ProfilelessChat};
use terrane_protocol::{Framing, Packet};
use terrane_world::{Hiding, PlayerHandle, Sidebar};

use self::player_list::Rows;
use crate::sink::ClientSink;

pub struct Outbox {
    framing: Framing,
    shared: Vec<u8>,
    recipients: FxHashMap<EntityId, Recipient>,
    /// Those with anything in [`Recipient::own`].
    urgent: Vec<EntityId>,
    rows: Rows,
    /// The players who see a sidebar of their own.
    sidebars: FxHashMap<EntityId, Sidebar>,
}

struct Recipient {
    uuid: Uuid,
    sink: Arc<dyn ClientSink>,
    own: Vec<u8>,
    /// How much of the shared bytes is sent, or is from before the player's time.
    shared_done: usize,
    /// How many player-chat packets it has been sent. The client checks the count.
    chats: i32,
}

impl Outbox {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            shared: Vec::new(),
            recipients: FxHashMap::default(),
            urgent: Vec::new(),
            rows: Rows::default(),
            sidebars: FxHashMap::default(),
        }
    }

    /// Tells the others of a player who joins, and from now on sends to it.
    pub fn add(
        &mut self,
        player: &PlayerHandle,
        skin: &[terrane_protocol::Property],
        sink: Arc<dyn ClientSink>,
        hiding: &Hiding,
    ) {
        self.add_row(player, skin, hiding);
        self.recipients.insert(
            player.id,
            Recipient {
                uuid: player.uuid,
                sink,
                own: Vec::new(),
                shared_done: self.shared.len(),
                chats: 0,
            },
        );
    }

    pub fn remove(&mut self, player: &PlayerHandle, hiding: &Hiding) {
        self.recipients.remove(&player.id);
        self.sidebars.remove(&player.id);
        self.remove_row(player, hiding);
    }

    /// Ends a player's connection, unless that player has left.
    pub fn disconnect(&self, player: EntityId, reason: Text) {
        if let Some(recipient) = self.recipients.get(&player) {
            recipient.sink.disconnect(reason);
        }
    }

    /// Sends a packet to every player, at the next tick.
    pub fn broadcast(&mut self, packet: &impl Packet) {
        self.framing.write(&mut self.shared, packet);
    }

    /// Sends a packet about a player to everybody from whom that player is not hidden.
    pub fn broadcast_about(&mut self, player: Uuid, hiding: &Hiding, packet: &impl Packet) {
        let mut frames = Vec::new();
        self.framing.write(&mut frames, packet);
        self.spread(player, hiding, &frames);
    }

    fn spread(&mut self, player: Uuid, hiding: &Hiding, frames: &[u8]) {
        if !hiding.concerns(player) {
            return self.shared.extend_from_slice(frames);
        }
        let seeing =
            self.recipients.iter().filter(|(_, viewer)| !hiding.hides(player, viewer.uuid));
        for to in Vec::from_iter(seeing.map(|(&id, _)| id)) {
            self.write(to, |_, out| out.extend_from_slice(frames));
        }
    }

    /// Sends a packet to one player, unless that player has left.
    pub fn send(&mut self, to: EntityId, packet: &impl Packet) {
        self.write(to, |framing, out| framing.write(out, packet));
    }

    /// The same for whole frames, which `write` appends.
    pub fn write(&mut self, to: EntityId, write: impl FnOnce(Framing, &mut Vec<u8>)) {
        let Some(recipient) = self.recipients.get_mut(&to) else { return };
        if recipient.own.is_empty() {
            self.urgent.push(to);
        }
        recipient.own.extend_from_slice(&self.shared[recipient.shared_done..]);
        recipient.shared_done = self.shared.len();
        write(self.framing, &mut recipient.own);
    }

    /// Shows everybody what a player has said, and says whether it did. Clients refuse chat from
    /// somebody who is not in their list, so the words of a hidden player come with no sender's id.
    pub fn chat(
        &mut self,
        from: &PlayerHandle,
        shown_name: &Text,
        message: &str,
        hiding: &Hiding,
    ) -> bool {
        if !self.recipients.contains_key(&from.id) {
            return false;
        }
        let chat_type = registry::id_of("chat_type", "chat").expect("it is in the tables");
        let unix_time_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let mut counts = Vec::with_capacity(self.recipients.len());
        for (&id, recipient) in &mut self.recipients {
            let is_listed = !hiding.hides(from.uuid, recipient.uuid);
            counts.push((id, is_listed.then_some(recipient.chats)));
            recipient.chats += i32::from(is_listed);
        }
        for (to, index) in counts {
            let format = ChatFormat { chat_type, sender: shown_name, target: None };
            match index {
                Some(index) => self.send(
                    to,
                    &PlayerChat { index, sender: from.uuid, message, unix_time_ms, format },
                ),
                None => {
                    self.send(to, &ProfilelessChat { message: &Text::literal(message), format })
                }
            }
        }
        true
    }

    pub fn flush_urgent(&mut self) {
        for player in self.urgent.drain(..) {
            if let Some(recipient) = self.recipients.get_mut(&player)
                && !recipient.own.is_empty()
            {
                recipient.sink.send(std::mem::take(&mut recipient.own).into());
            }
        }
    }

    pub fn flush_all(&mut self) {
        self.flush_urgent();
        if self.shared.is_empty() {
            return;
        }
        let shared = Bytes::from(std::mem::take(&mut self.shared));
        for recipient in self.recipients.values_mut() {
            let done = std::mem::take(&mut recipient.shared_done);
            if done < shared.len() {
                recipient.sink.send(shared.slice(done..));
            }
        }
    }
}
