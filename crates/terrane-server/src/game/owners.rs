//! How plugins reach cells, entities and clients from any thread.

use std::sync::Arc;

use terrane_data::{SoundCategory, Uuid};
use terrane_plugins::{Home, Owners, PlayerMessage, Serving, Task, Waiting};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{
    ActionBar, AddResourcePack, PlayerListText, PluginMessage, RemoveResourcePack, ShowParticles,
    Subtitle, SystemChat, Title, TitleTimes, Transfer,
};
use terrane_regions::{Address, CellPos, Hold, Mailer};
use terrane_view::{ClientSink, sound_packet};
use terrane_world::{Mail, PlayerHandle, Shard, SoundAt};

use super::cell_messages::CellMessage;
use super::entity_messages::EntityMessage;
use super::state::Game;

pub(crate) struct Directions {
    pub(crate) mailer: Mailer<Game>,
    pub(crate) shard: Arc<Shard>,
    pub(crate) framing: Framing,
}

impl Directions {
    fn player(&self, uuid: Uuid) -> Option<Address<Mail>> {
        Some(self.shard.player_by_id(uuid)?.entity().address)
    }

    fn mob(&self, uuid: Uuid) -> Option<Address<Mail>> {
        Some(self.shard.directory.find(uuid)?.address)
    }

    fn send(&self, to: Option<Address<Mail>>, message: EntityMessage) -> bool {
        to.is_some_and(|to| to.send(&self.mailer, Box::new(message)).is_ok())
    }
}

impl Owners for Directions {
    fn offer_tasks(&self, tasks: Hold<Task>) -> bool {
        match tasks.target() {
            Home::Global | Home::Async | Home::Edits(_) => false,
            Home::Cell(cell) => {
                let room = self.mailer.reserve(cell);
                room.map(|room| room.send(CellMessage::TakeTasks(cell, tasks).into())).is_ok()
            }
            Home::Player(uuid) => self.send(self.player(uuid), EntityMessage::TakeTasks(tasks)),
            Home::Mob(uuid) => self.send(self.mob(uuid), EntityMessage::TakeTasks(tasks)),
        }
    }

    fn knock(&self, cell: CellPos) {
        self.mailer.knock(cell);
    }

    fn offer_requests(&self, entity: Uuid, requests: Serving<Waiting>) {
        let address = self.player(entity).or_else(|| self.mob(entity));
        self.send(address, EntityMessage::Serve(requests));
    }

    fn is_behind_proxy(&self, player: Uuid) -> bool {
        let player = self.shard.player_by_id(player);
        player.as_deref().and_then(sink_of).is_none_or(|sink| sink.is_behind_proxy())
    }

    fn show(&self, player: Uuid, message: &PlayerMessage) -> bool {
        // Nothing happens for a player who has left.
        let Some(player) = self.shard.player_by_id(player) else { return true };
        let Some(sink) = sink_of(&player) else { return false };
        let mut frames = Vec::new();
        write_message(&player, message, self.framing, &mut frames);
        sink.send(frames.into());
        true
    }
}

fn sink_of(player: &PlayerHandle) -> Option<&Arc<dyn ClientSink>> {
    player.client.get()?.downcast_ref()
}

pub(crate) fn write_message(
    to: &PlayerHandle,
    message: &PlayerMessage,
    framing: Framing,
    out: &mut Vec<u8>,
) {
    match message {
        PlayerMessage::Chat(text) => framing.write(out, &SystemChat(text)),
        PlayerMessage::ActionBar(text) => framing.write(out, &ActionBar(text)),
        PlayerMessage::Title { title, subtitle, times } => {
            let [fade_in_ticks, stay_ticks, fade_out_ticks] = *times;
            framing.write(out, &TitleTimes { fade_in_ticks, stay_ticks, fade_out_ticks });
            framing.write(out, &Subtitle(subtitle));
            framing.write(out, &Title(title));
        }
        PlayerMessage::Particles(world, burst) if *world == to.world() => {
            framing.write(out, &ShowParticles(burst))
        }
        PlayerMessage::Particles(..) => {}
        PlayerMessage::ListText { header, footer } => {
            framing.write(out, &PlayerListText { header, footer })
        }
        PlayerMessage::AddPack(id, pack) => {
            let sha1 = pack.sha1.as_deref().unwrap_or_default();
            let prompt = pack.prompt.as_ref();
            framing.write(
                out,
                &AddResourcePack {
                    id: *id,
                    url: &pack.url,
                    sha1,
                    is_required: pack.is_required,
                    prompt,
                },
            );
        }
        PlayerMessage::RemovePack(id) => framing.write(out, &RemoveResourcePack(*id)),
        PlayerMessage::Transfer { host, port } => {
            framing.write(out, &Transfer { host, port: *port })
        }
        PlayerMessage::Custom { channel, data } => {
            framing.write(out, &PluginMessage { channel, data })
        }
        PlayerMessage::Sound(sound) => {
            let position = to.entity().info.pose.position;
            let sound = SoundAt { sound: *sound, category: SoundCategory::Master, position };
            framing.write(out, &sound_packet(sound));
        }
    }
}
