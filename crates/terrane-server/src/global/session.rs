//! One login, from joining to leaving, as one task; so each part happens once and in order.

use std::cell::RefCell;
use std::sync::Arc;

use futures::lock::{Mutex, OwnedMutexGuard};
use rustc_hash::FxHashMap;
use terrane_access::Account;
use terrane_data::{Text, Uuid};
use terrane_plugins::Home;
use terrane_protocol::clientbound::{Login, PlayerInfoUpdate, SystemChat};
use terrane_records as records;
use terrane_regions::Urgency;
use terrane_rules::hears_of_death;
use terrane_rules::players::{join_message, quit_message};
use terrane_scoreboard::Visibility;
use terrane_view::{ClientSink, Viewer, respawn_packet};
use terrane_world::{
    Detail, Event, EventKind, Listener, News, OwnedEntity, Player, PlayerHandle, PlayerState, Pose,
    Profile, World,
};

use super::asking::Loaded;
use super::context::Global;
use crate::client::Client;
use crate::error::TaskError;
use crate::game::{CellMessage, Connection, Game, Traveller};

/// A player joins once the chunks this near are loaded. The rest of the view follows.
const JOIN_RADIUS: i32 = 2;
/// How long a login waits for the player's earlier one to end.
const REPLACE_BEATS: u64 = 15 * 20;
/// How long closing waits for players to leave. Those still there are saved where they stand.
const FAREWELL_BEATS: u64 = 3 * 20;

#[derive(Default)]
pub(super) struct Sessions {
    pub(super) closing: std::cell::Cell<bool>,
    logins: RefCell<FxHashMap<Uuid, Logins>>,
}

/// The logins of one player, who has one body at a time. A login holds the lock from loading the
/// player until the body has left and its state is in the store.
struct Logins {
    lock: Arc<Mutex<()>>,
    /// It is `None` while only a task on the offline player has the lock.
    newest: Option<Arc<dyn ClientSink>>,
}

/// Keeps a player's logins waiting for as long as it lives.
pub(super) struct Absence {
    global: Global,
    uuid: Uuid,
    _held: OwnedMutexGuard<()>,
}

impl Drop for Absence {
    fn drop(&mut self) {
        let mut all = self.global.0.sessions.logins.borrow_mut();
        // The table has one reference, and the guard the other.
        if all.get(&self.uuid).is_some_and(|it| Arc::strong_count(&it.lock) == 2) {
            all.remove(&self.uuid);
        }
    }
}

impl Global {
    pub(crate) async fn run_session(self, client: Client) {
        let uuid = client.uuid;
        let name = client.name.clone();
        let sink = client.sink.clone();
        let lock = self.replace_login(uuid, &sink);
        let outcome = match self.within(REPLACE_BEATS, lock.lock()).await {
            Some(_held) => self.play(client).await,
            None => Err(Text::literal("Your earlier login has not ended yet; try again")),
        };
        if let Err(reason) = outcome {
            tracing::info!("{name} cannot join: {reason}");
            sink.disconnect(reason);
        }
        if Arc::strong_count(&lock) == 2 {
            self.0.sessions.logins.borrow_mut().remove(&uuid);
        }
    }

    pub(crate) async fn send_everybody_away(&self) {
        let sessions = &self.0.sessions;
        sessions.closing.set(true);
        self.stop_sprint();
        self.broadcast_scoreboard_changes();
        self.0.outbox.borrow_mut().flush_all();
        for newest in sessions.logins.borrow().values().flat_map(|it| &it.newest) {
            newest.disconnect(server_closed());
        }
        for _ in 0..FAREWELL_BEATS {
            if sessions.logins.borrow().is_empty() {
                break;
            }
            self.sleep(1).await;
        }
        self.stop_plugins().await;
    }

    /// The result is `None` if the player is online, or on the way in or out.
    pub(super) fn keep_offline(&self, uuid: Uuid) -> Option<Absence> {
        let mut all = self.0.sessions.logins.borrow_mut();
        if all.contains_key(&uuid) {
            return None;
        }
        let lock = Arc::<Mutex<()>>::default();
        let held = lock.clone().try_lock_owned()?;
        all.insert(uuid, Logins { lock, newest: None });
        Some(Absence { global: self.clone(), uuid, _held: held })
    }

    fn replace_login(&self, uuid: Uuid, sink: &Arc<dyn ClientSink>) -> Arc<Mutex<()>> {
        let mut all = self.0.sessions.logins.borrow_mut();
        let mut lock = Arc::default();
        if let Some(earlier) = all.remove(&uuid) {
            if let Some(newest) = earlier.newest {
                newest.disconnect(Text::translate("multiplayer.disconnect.duplicate_login", []));
            }
            lock = earlier.lock;
        }
        all.insert(uuid, Logins { lock: lock.clone(), newest: Some(sink.clone()) });
        lock
    }

    async fn play(&self, client: Client) -> Result<(), Text> {
        let game = self.game();
        let saved = self.load_player(&client).await?;
        let is_first = saved.is_none();
        let is_hidden = self.ask_about_login(&client, is_first)?;
        let mut state = saved.unwrap_or_else(|| {
            PlayerState::newcomer(&game.shard.first_world(), game.settings.game_mode)
        });
        let (world, home_loaded) =
            self.load_home(&mut state, is_first).await.map_err(|error| error.to_string())?;
        if client.actions.is_disconnected() {
            return Ok(());
        } else if self.0.sessions.closing.get() {
            return Err(server_closed());
        } else if let Some(reason) = game.refusal(client.uuid, client.address) {
            return Err(reason);
        }

        let home = state.location().cell();
        let profile = Profile {
            uuid: client.uuid,
            name: client.name.clone(),
            ip_address: client.address,
            allows_listing: client.settings.allows_listing,
        };
        let (mut player, news) = Player::new(game.shard.new_entity_id(), profile, state, is_first);
        player.movement.never_falls = !client.sink.can_fall();
        let handle = player.handle.clone();
        if is_hidden {
            let mut hiding = (*game.shard.hiding()).clone();
            hiding.set(handle.uuid, None, true);
            game.shard.set_hiding(self.token(), hiding);
        }
        self.list(&handle, &client, &world);
        let greeting = join_message(&game.shard, &handle.entity().info);
        tracing::info!("{greeting}");
        // A handler of `join` may change the greeting, which then has to wait for it.
        let is_announced = !self.plugins().listens_for(EventKind::Join);
        if is_announced {
            self.broadcast_about(&handle, &SystemChat(&greeting));
        }
        let viewer =
            Viewer::new(client.sink.clone(), client.settings, game.view_settings(), world.rules());
        let mut connection = Connection::new(viewer, client.actions);
        connection.hold_view(self.engine(), &player);
        self.spawn(self.clone().serve_player_requests(handle.clone(), client.requests));

        // The tick sends everybody the new row of the player list, which must precede the body.
        self.sleep(1).await;
        let _ = handle.client.set(Box::new(client.sink));
        let traveller = Traveller {
            entity: OwnedEntity::Player(player),
            connection: Some(connection),
            came_from: None,
        };
        let posted = self.post(home, CellMessage::Arrive(Box::new(traveller))).await;
        posted.expect("the player's own tickets keep the cell loaded");
        drop(home_loaded);
        self.wake_tasks_of(handle.uuid);
        let mut farewell = None;
        while let Ok(news) = news.recv_async().await {
            match news {
                News::Joined(Some(greeting)) if !is_announced => {
                    self.broadcast_about(&handle, &SystemChat(&greeting))
                }
                News::Joined(_) => {}
                News::Left(message) => farewell = message,
                News::Died(message) => self.tell_of_death(&handle, &message),
                News::ChangedMode => self.broadcast_about(
                    &handle,
                    &PlayerInfoUpdate::GameMode(&[(handle.uuid, handle.game_mode())]),
                ),
                News::ChangedListName => {
                    self.0.outbox.borrow_mut().broadcast_list_name(&handle, &game.shard.hiding())
                }
                News::NewBody => {
                    self.send_permissions(&handle);
                    self.send_ticking(&handle);
                }
            }
        }
        self.unlist(&handle);
        if let Some(farewell) = farewell {
            self.broadcast_about(&handle, &SystemChat(&farewell));
        }
        if !game.shard.hiding().is_empty() {
            let mut hiding = (*game.shard.hiding()).clone();
            hiding.forget(handle.uuid);
            game.shard.set_hiding(self.token(), hiding);
        }
        Ok(())
    }

    /// Says whether the player joins hidden. The error is what a player whom a plugin refuses is told.
    fn ask_about_login(&self, client: &Client, is_first: bool) -> Result<bool, Text> {
        if !self.plugins().listens_for(EventKind::Login) {
            return Ok(false);
        }
        let login = Detail::Login {
            uuid: client.uuid,
            name: client.name.clone(),
            address: client.address,
            is_first,
            reason: Text::literal("You cannot join this server now"),
            is_hidden: false,
        };
        match self.plugins().raise_global(self, EventKind::Login, login) {
            Event { is_cancelled: true, detail: Detail::Login { reason, .. }, .. } => Err(reason),
            event => Ok(matches!(event.detail, Detail::Login { is_hidden: true, .. })),
        }
    }

    async fn load_player(&self, client: &Client) -> Result<Option<PlayerState>, Text> {
        let uuid = client.uuid;
        let load = self.in_background(Urgency::Player, move |game| {
            records::load_player(&game.store, uuid, game.settings.game_mode)
        });
        load.await.ok_or_else(server_closed)?.map_err(|error| {
            tracing::error!("{}'s data is left as it is on disk: {error}", client.name);
            Text::literal("Your saved data cannot be read; tell the server's operator")
        })
    }

    /// Loads the place where the player joins. That is the first world's spawn for a new player, and
    /// for one whose world is gone.
    async fn load_home(
        &self,
        state: &mut PlayerState,
        is_first: bool,
    ) -> Result<(Arc<World>, Loaded), TaskError> {
        if !is_first {
            match self.load_around(state.location().chunk(), JOIN_RADIUS, Urgency::Player).await {
                Ok(loaded) => {
                    if let Some(world) = self.shard().world(state.world) {
                        return Ok((world, loaded));
                    }
                }
                Err(TaskError::WorldRemoved) => {}
                Err(error) => return Err(error),
            }
        }
        let (spawn, rotation) = self.first_spawn().await?;
        state.world = spawn.world;
        state.pose = Pose { rotation, ..Pose::at(spawn.position) };
        state.vitals.fall_distance = 0.0;
        Ok((
            self.shard().first_world(),
            self.load_around(spawn.chunk(), JOIN_RADIUS, Urgency::Player).await?,
        ))
    }

    fn list(&self, player: &Arc<PlayerHandle>, client: &Client, world: &World) {
        let Game { shard, access, settings, .. } = self.game();
        let outbox = &self.0.outbox;
        outbox.borrow_mut().show_boss_bar_changes(shard);
        outbox.borrow_mut().add(player, &client.properties, client.sink.clone(), &shard.hiding());
        access.note_name(self.token(), Account::of(player));
        shard.add_player(self.token(), player);
        let login = Login {
            entity: player.id,
            max_players: settings.max_players.try_into().unwrap_or(i32::MAX),
            view_distance: settings.view_distance.into(),
            simulation_distance: settings.view_distance.into(),
            reduced_debug_info: world.rules().reduced_debug_info,
            immediate_respawn: world.rules().immediate_respawn,
            spawn: respawn_packet(world, player.game_mode()),
        };
        self.send(player, &login);
        self.send_permissions(player);
        let (mut seen, hiding) = (shard.players(), shard.hiding());
        seen.retain(|other| !hiding.hides(other.uuid, player.uuid));
        outbox.borrow_mut().send_rows(player, &seen);
        self.send_ticking(player);
        outbox.borrow_mut().send_boss_bars(player, &shard.boss_bars());
        // This is the board as the last broadcast left it. The next one adds the player's own rows.
        if !hiding.hides_from_all(player.uuid) {
            shard.scoreboard.note_online(self.token(), &player.name);
        }
        outbox
            .borrow_mut()
            .send_scoreboard(player.id, &shard.scoreboard.client_state(self.token()));
    }

    fn unlist(&self, player: &PlayerHandle) {
        if !self.shard().hiding().hides_from_all(player.uuid) {
            self.shard().scoreboard.note_offline(self.token(), &player.name);
        }
        self.0.outbox.borrow_mut().remove(player, &self.shard().hiding());
        self.shard().remove_player(self.token(), player);
        self.plugins().retire_tasks(Home::Player(player.uuid));
        tracing::info!("{}", quit_message(self.shard(), &player.entity().info));
    }

    fn tell_of_death(&self, victim: &PlayerHandle, message: &Text) {
        let board = &self.shard().scoreboard;
        let team = board.team_of(&victim.name);
        let Some(team) =
            team.filter(|it| it.options.death_message_visibility != Visibility::Always)
        else {
            tracing::info!("{message}");
            return self.broadcast_about(victim, &SystemChat(message));
        };
        tracing::info!("{message}");
        for listener in self.shard().players() {
            let is_seen = !self.shard().hiding().hides(victim.uuid, listener.uuid);
            if is_seen && hears_of_death(&team, board.team_of(&listener.name).as_deref()) {
                self.send(&listener, &SystemChat(message));
            }
        }
    }
}

fn server_closed() -> Text {
    Text::translate("multiplayer.disconnect.server_shutdown", [])
}
