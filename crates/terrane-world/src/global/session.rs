//! One login, from joining to leaving, as one task; so each part happens once and in order.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use futures::lock::Mutex;
use rustc_hash::FxHashMap;
use terrane_data::{Text, Uuid};
use terrane_protocol::Property;
use terrane_protocol::clientbound::{Login, TabComplete};
use terrane_protocol::serverbound::{Play, ScreenRequest};

use super::chat::{COMPLETION_REFILL, SPAM_REFILL, SpamMeter};
use super::{Completions, Global, Sender};
use crate::entity::Entity;
use crate::game::Letter;
use crate::player::{Player, PlayerState};
use crate::{Client, ClientSink, PlayerHandle, records};

/// A player joins once the chunks this near are loaded. The rest of the view follows.
const JOIN_RADIUS: i32 = 2;
/// How long a login waits for the player's earlier one to end.
const REPLACE_TICKS: u64 = 15 * 20;
/// How long closing waits for players to leave. Those still there are saved where they stand.
const FAREWELL_TICKS: u64 = 3 * 20;

#[derive(Default)]
pub(super) struct Sessions {
    pub(super) closing: Cell<bool>,
    seats: RefCell<FxHashMap<Uuid, Seat>>,
}

/// A player has one body at a time: a login holds this lock from loading the player until the body
/// has left and its state is in the store.
struct Seat {
    lock: Rc<Mutex<()>>,
    newest: Arc<dyn ClientSink>,
}

impl Global {
    pub(crate) async fn run_session(self, client: Client) {
        let (uuid, name, sink) = (client.uuid, client.name.clone(), client.sink.clone());
        let lock = self.take_seat(uuid, &sink);
        let outcome = match self.within(REPLACE_TICKS, lock.lock()).await {
            Some(_seat) => self.play(client).await,
            None => Err(Text::literal("Your earlier login has not ended yet; try again")),
        };
        if let Err(reason) = outcome {
            tracing::info!("{name} cannot join: {reason}");
            sink.disconnect(reason);
        }
        if Rc::strong_count(&lock) == 2 {
            self.0.sessions.seats.borrow_mut().remove(&uuid);
        }
    }

    pub(crate) async fn send_everybody_away(&self) {
        let sessions = &self.0.sessions;
        sessions.closing.set(true);
        self.stop_sprint();
        self.broadcast_board_changes();
        self.0.outbox.borrow_mut().flush_all();
        sessions.seats.borrow().values().for_each(|seat| seat.newest.disconnect(server_closed()));
        for _ in 0..FAREWELL_TICKS {
            if sessions.seats.borrow().is_empty() {
                break;
            }
            self.sleep(1).await;
        }
        self.stop_plugins().await;
    }

    fn take_seat(&self, uuid: Uuid, sink: &Arc<dyn ClientSink>) -> Rc<Mutex<()>> {
        let mut seats = self.0.sessions.seats.borrow_mut();
        let lock = seats.remove(&uuid).map_or_else(Rc::default, |Seat { lock, newest }| {
            newest.disconnect(Text::translate("multiplayer.disconnect.duplicate_login", []));
            lock
        });
        seats.insert(uuid, Seat { lock: lock.clone(), newest: sink.clone() });
        lock
    }

    async fn play(&self, client: Client) -> Result<(), Text> {
        let saved = self.load_player(&client).await?;
        let is_new = saved.is_none();
        let mut state = saved.unwrap_or_else(|| PlayerState::newcomer(self.game()));
        // Read now: the spawn may move while its chunks load.
        let (home, spawn) = (state.pose.cell(), self.world_spawn());
        let home_loaded = self.load_around(state.pose.position.chunk(), JOIN_RADIUS);
        let home_loaded = home_loaded.await.map_err(|error| error.to_string())?;
        if is_new && let Ok(Some(landing)) = self.landing(spawn).await {
            state.pose.position = landing;
        }
        if client.actions.is_disconnected() {
            return Ok(());
        } else if self.0.sessions.closing.get() {
            return Err(server_closed());
        } else if let Some(reason) = self.game().refusal(client.uuid, client.address) {
            return Err(reason);
        }
        let (requests, properties) = (client.requests.clone(), client.properties.clone());
        let (mut player, news) = Player::new(self.game(), client, state, is_new);
        let handle = player.handle.clone();
        player.hold_view(self.engine());
        self.list(&handle, &properties);
        self.spawn(self.clone().serve_requests(handle.clone(), requests));
        // The tick sends everybody the new row of the player list, which must precede the body.
        self.sleep(1).await;
        let posted = self.post(home, || Letter::Arrive(Box::new(Entity::Player(player)))).await;
        posted.expect("the player's own tickets keep the cell loaded");
        drop(home_loaded);
        self.wake_tasks_of(handle.uuid);
        while let Ok(news) = news.recv_async().await {
            self.spread(&handle, news);
        }
        self.unlist(&handle);
        Ok(())
    }

    async fn load_player(&self, client: &Client) -> Result<Option<PlayerState>, Text> {
        let (engine, uuid) = (self.engine().clone(), client.uuid);
        let load = move || records::load_player(engine.simulation(), uuid);
        match self.game().background.run(load).await.map_err(|_| server_closed())? {
            Ok(saved) => Ok(saved),
            Err(error) => {
                tracing::error!("{}'s data is left as it is on disk: {error}", client.name);
                Err(Text::literal("Your saved data cannot be read; tell the server's operator"))
            }
        }
    }

    fn list(&self, player: &Arc<PlayerHandle>, properties: &[Property]) {
        let game = self.game();
        self.add_row(player, properties);
        self.note_name(player.account());
        self.0.outbox.borrow_mut().add(player);
        game.players.write(self.token(), |players| players.insert(player.id, player.clone()));
        game.players_by_id
            .write(self.token(), |players| players.insert(player.uuid, player.clone()));

        let view_distance = game.settings.view_distance.into();
        let login = Login {
            entity: player.id,
            max_players: game.settings.max_players.try_into().unwrap_or(i32::MAX),
            view_distance,
            simulation_distance: view_distance,
            reduced_debug_info: game.rules().reduced_debug_info,
            immediate_respawn: game.rules().immediate_respawn,
            spawn: game.respawn_packet(player.game_mode()),
        };
        self.send(player, &login);
        self.send_permissions(player);
        self.send_rows(player);
        self.send_worldwide(player);
        self.join_worldwide(player);
        self.send_board(player);
        self.announce_about(player, "multiplayer.player.joined");
    }

    fn unlist(&self, player: &PlayerHandle) {
        self.leave_worldwide(player);
        self.leave_board(player);
        self.0.outbox.borrow_mut().remove(player.id);
        self.game().players.write(self.token(), |players| players.remove(&player.id));
        self.game().players_by_id.write(self.token(), |players| players.remove(&player.uuid));
        self.game().retire_tasks(player.uuid);
        self.forget_sidebar(player);
        self.remove_row(player);
        self.announce_about(player, "multiplayer.player.left");
    }

    async fn serve_requests(self, player: Arc<PlayerHandle>, requests: flume::Receiver<Play>) {
        let sender = Sender::Player(player.clone());
        let (mut spam, mut completions) = (SpamMeter::default(), SpamMeter::default());
        while let Ok(request) = requests.recv_async().await {
            // What was queued behind a ban, or the like, must not run.
            if self.game().exclusion(player.uuid, player.address()).is_some() {
                return;
            }
            let is_exempt = self.game().permission_level(player.uuid) > 0;
            let is_speech = matches!(
                request,
                Play::Chat(_) | Play::Command(_) | Play::Screen(ScreenRequest::SetGameRules(_))
            );
            if is_speech && !is_exempt && !spam.allows(self.engine().now(), SPAM_REFILL) {
                return player.kick("disconnect.spam");
            }
            match request {
                Play::Chat(message) => self.hear(&player, message.into()).await,
                Play::Command(line) => {
                    tracing::info!("{} issued server command: /{line}", player.name);
                    self.run_command(sender.clone(), line.into()).await;
                }
                Play::TabComplete { transaction, text }
                    if is_exempt || completions.allows(self.engine().now(), COMPLETION_REFILL) =>
                {
                    let Completions { start, length, matches } =
                        self.0.commands.complete(&self, &sender, &text);
                    self.send(
                        &player,
                        &TabComplete { transaction, start, length, matches: &matches },
                    );
                }
                Play::Screen(request) => self.answer_screen(&player, request).await,
                // If it fails, the player is gone or can press the button again.
                Play::Respawn => _ = self.respawn(&player).await,
                Play::Spectate(uuid) => _ = self.spectate(&player, uuid).await,
                _ => {}
            }
            self.breathe().await;
        }
    }
}

fn server_closed() -> Text {
    Text::translate("multiplayer.disconnect.server_shutdown", [])
}
