//! Doing what plugins' callbacks have asked of the global tick.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::{SoundCategory, Uuid};
use terrane_plugins::{EntityRequest, Line, LongRequest, PlayerRequest, Request, Target, Turn};
use terrane_protocol::clientbound::{ActionBar, Subtitle, SystemChat, Title, TitleTimes};
use terrane_rules::Cause;
use terrane_scoreboard::DisplaySlot;
use terrane_view::sound_packet;
use terrane_world::{PlayerHandle, SoundAt};

use super::commands::Sender;
use super::context::Global;
use super::mob_search::Whereabouts;
use crate::error::TaskError;
use crate::game::EntityMessage;

/// A request can raise an event whose handler asks for the next, and that must not go on for ever
/// with no tick between.
const TURNS_PER_BEAT: u32 = 1024;

/// The requests that take a while, each behind the earlier ones of its line.
#[derive(Default)]
pub(super) struct Lines {
    waiting: RefCell<FxHashMap<Line, VecDeque<Waiting>>>,
    taken_this_beat: Cell<u32>,
}

/// A request, with the name of its plugin.
type Waiting = (Arc<str>, Turn, LongRequest);

impl Global {
    pub(super) async fn serve_plugin_requests(self) {
        let requests = self.plugins().requests();
        while let Ok(request) = requests.recv_async().await {
            self.handle_request(request);
            self.breathe().await;
        }
    }

    pub(super) fn handle_request(&self, request: Request) {
        match request {
            Request::Player(uuid, request) => {
                if let Some(player) = self.shard().player_by_id(uuid) {
                    self.do_for_player(&player, request);
                }
            }
            Request::Broadcast(text) => self.announce(&text),
            Request::InTurn { plugin, turn, request } => {
                let line = turn.line().clone();
                let mut waiting = self.0.lines.waiting.borrow_mut();
                if !waiting.contains_key(&line) {
                    self.spawn(self.clone().serve_line(line.clone()));
                }
                waiting.entry(line).or_default().push_back((plugin, turn, request));
            }
            Request::SwitchOff { plugin, version } => {
                self.plugins().switch_off(self, &plugin, version)
            }
        }
    }

    fn do_for_player(&self, player: &PlayerHandle, request: PlayerRequest) {
        match request {
            PlayerRequest::Chat(text) => self.send(player, &SystemChat(&text)),
            PlayerRequest::ActionBar(text) => self.send(player, &ActionBar(&text)),
            PlayerRequest::Title {
                title,
                subtitle,
                times: [fade_in_ticks, stay_ticks, fade_out_ticks],
            } => {
                self.send(player, &TitleTimes { fade_in_ticks, stay_ticks, fade_out_ticks });
                self.send(player, &Subtitle(&subtitle));
                self.send(player, &Title(&title));
            }
            PlayerRequest::Sound(sound) => {
                let position = player.entity().info.pose.position;
                self.send(
                    player,
                    &sound_packet(SoundAt { sound, category: SoundCategory::Master, position }),
                );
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
            PlayerRequest::Kick(reason) => self.disconnect(player, reason),
        }
    }

    async fn serve_line(self, line: Line) {
        let waiting = &self.0.lines.waiting;
        let next = || waiting.borrow_mut().get_mut(&line)?.pop_front();
        while let Some((plugin, turn, request)) = next() {
            self.wait_for_room_in_beat().await;
            self.do_in_turn(plugin, request).await;
            drop(turn);
            self.breathe().await;
        }
        waiting.borrow_mut().remove(&line);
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
            LongRequest::Command { line, players_turn } => {
                tracing::info!("[{plugin}] issued server command: /{}", one_line(&line));
                self.run_command(Sender::Plugin(plugin), line).await;
                drop(players_turn);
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
            None => match self.find_mob(uuid, true).await? {
                Whereabouts::Here(mob, loaded) => (mob, loaded),
                Whereabouts::Unloaded(_) | Whereabouts::Gone => return Ok(()),
            },
        };
        let outcome = match request {
            EntityRequest::Teleport { to, rotation, has_quit } => {
                if has_quit {
                    entity.info.player = None;
                }
                self.teleport(&entity, to, rotation).await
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

    async fn wait_for_room_in_beat(&self) {
        let taken = &self.0.lines.taken_this_beat;
        while taken.get() >= TURNS_PER_BEAT {
            self.sleep(1).await;
        }
        if taken.replace(taken.get() + 1) == 0 {
            let global = self.clone();
            self.spawn(async move {
                global.sleep(1).await;
                global.0.lines.taken_this_beat.set(0);
            });
        }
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
