//! Doing what plugins' callbacks have asked of the global tick.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_plugins::{
    Account, EntityRequest, Line, LongRequest, PlayerRequest, Request, Target, Ticket, Waiting,
};
use terrane_rules::Cause;
use terrane_scoreboard::DisplaySlot;
use terrane_world::PlayerHandle;

use super::commands::Sender;
use super::context::Global;
use super::mob_search::{Load, Whereabouts};
use crate::error::TaskError;
use crate::game::{EntityMessage, REQUESTS_PER_BEAT, write_message};

/// What has been handled since the last beat.
#[derive(Default)]
pub(super) struct ThisBeat {
    /// The messages count as under way until the beat has sent them.
    unsent: Vec<Ticket>,
    served: FxHashMap<Account, u32>,
}

impl Global {
    pub(super) async fn serve_plugin_requests(self) {
        let requests = self.plugins().requests();
        while let Ok(request) = requests.recv_async().await {
            self.handle_request(request);
            self.breathe().await;
        }
    }

    fn handle_request(&self, request: Request) {
        match request {
            Request::Player(uuid, request, ticket) => {
                if let Some(player) = self.shard().player_by_id(uuid) {
                    self.do_for_player(&player, request);
                }
                self.0.requests.borrow_mut().unsent.push(ticket);
            }
            Request::Broadcast(text, ticket) => {
                self.announce(&text);
                self.0.requests.borrow_mut().unsent.push(ticket);
            }
            Request::Serve(line) => self.spawn(self.clone().serve_line(line)),
            Request::SwitchOff { plugin, version } => {
                self.plugins().switch_off(self, &plugin, version)
            }
        }
    }

    fn do_for_player(&self, player: &Arc<PlayerHandle>, request: PlayerRequest) {
        match request {
            PlayerRequest::Show(message) => {
                let mut outbox = self.0.outbox.borrow_mut();
                outbox
                    .write(player.id, |framing, out| write_message(player, &message, framing, out));
            }
            PlayerRequest::Sidebar(Some(sidebar)) => {
                self.0.outbox.borrow_mut().set_sidebar(player.id, sidebar)
            }
            PlayerRequest::Sidebar(None) => {
                // The client must have the objective that it is told to show.
                self.broadcast_scoreboard_changes();
                let structure = self.shard().scoreboard.structure();
                let shared = structure.displayed(DisplaySlot::Sidebar);
                self.0.outbox.borrow_mut().clear_sidebar(player.id, shared.map(|it| &*it.name));
            }
            PlayerRequest::Hide { viewer, is_hidden } => self.set_hidden(player, viewer, is_hidden),
            PlayerRequest::Kick(reason) => self.disconnect(player, reason),
        }
    }

    async fn serve_line(self, line: Line) {
        let mut line = self.plugins().resume_line(line);
        while let Some(Waiting { request, ticket, place }) = line.pop() {
            self.wait_for_room_in_beat(&ticket.account).await;
            self.do_in_turn(ticket.account.plugin.clone(), request).await;
            drop((ticket, place));
            self.breathe().await;
        }
    }

    async fn do_in_turn(&self, plugin: Arc<str>, request: LongRequest) {
        match request {
            LongRequest::Entity(target, request) => {
                let uuid = target.uuid().expect("the scope has checked it");
                let verb = request.verb();
                if let Err(why) = self.do_for_entity(target, uuid, request).await {
                    self.plugins().warn(&plugin, &format!("Cannot {verb} {uuid}: {why}"));
                }
            }
            LongRequest::Command { line, players_place } => {
                tracing::info!("[{plugin}] issued server command: /{}", one_line(&line));
                self.run_command(Sender::Plugin(plugin), line).await;
                drop(players_place);
            }
            LongRequest::World { change, done } => {
                let outcome = self.change_worlds(change).await;
                self.plugins().finish_world_change(&plugin, done, outcome.map(drop));
            }
        }
    }

    /// It is no failure that a mob has died, or that a handler has cancelled the request's event.
    async fn do_for_entity(
        &self,
        target: Target,
        uuid: Uuid,
        request: EntityRequest,
    ) -> Result<(), String> {
        let is_player = target == Target::Player(uuid);
        let (mut entity, _loaded) = match self.shard().player_by_id(uuid) {
            Some(player) => (player.entity(), None),
            None if is_player => return Err("that player is offline".into()),
            None => match self.find_mob(uuid, Load::AtOnce).await? {
                Whereabouts::Here(mob, loaded) => (mob, loaded),
                Whereabouts::Unloaded | Whereabouts::Gone => return Ok(()),
            },
        };
        let outcome = match request {
            EntityRequest::Teleport { to, rotation, has_quit, is_allowed } => {
                if has_quit {
                    entity.info.player = None;
                }
                if is_allowed {
                    self.relocate(&entity, to, rotation).await
                } else {
                    self.teleport_because("plugin", &entity, to, rotation).await
                }
            }
            EntityRequest::Operate(operation) => {
                self.operate(&entity, operation, Cause::Plugin).await.map(drop)
            }
            EntityRequest::CheckAccess(check) => {
                self.ask_entity(&entity, |to| EntityMessage::CheckAccess(check, to)).await
            }
        };
        match outcome {
            Err(TaskError::Gone) if is_player => Err("that player has left".into()),
            Ok(()) | Err(TaskError::Gone | TaskError::Cancelled) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    }

    async fn wait_for_room_in_beat(&self, account: &Account) {
        while !self.0.requests.borrow_mut().count(account) {
            self.sleep(1).await;
        }
    }
}

impl ThisBeat {
    /// Says whether the account had room for one more request.
    fn count(&mut self, account: &Account) -> bool {
        let served = self.served.entry(account.clone()).or_default();
        let has_room = *served < REQUESTS_PER_BEAT;
        *served += u32::from(has_room);
        has_room
    }
}

/// Escapes control characters, so that a command cannot forge lines of the log.
fn one_line(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}
