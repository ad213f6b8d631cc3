//! The packets of a client that are not about its body: chat, commands, screens and respawning.

use std::sync::Arc;
use std::time::Duration;

use terrane_data::{GameMode, Text, Uuid};
use terrane_protocol::clientbound::TabComplete;
use terrane_protocol::serverbound::{Play, ScreenRequest};
use terrane_world::{Allowance, Detail, Event, EventKind, Listener, PlayerHandle};

use super::commands::{Completions, Sender};
use super::context::Global;
use crate::error::TaskError;

const MAX_MESSAGE_UNITS: usize = 256;
/// How many messages and commands a player who is no operator may send.
const SPEECH: Allowance = Allowance { at_once: 64, per_second: 4 };
/// The same for tab completions, each of which can list every player.
const COMPLETIONS: Allowance = Allowance { at_once: 64, per_second: 20 };

impl Global {
    pub(super) async fn serve_player_requests(
        self,
        player: Arc<PlayerHandle>,
        requests: flume::Receiver<Play>,
    ) {
        let sender = Sender::Player(player.clone());
        let access = &self.game().access;
        let mut speech_whole_at = Duration::ZERO;
        let mut completions_whole_at = Duration::ZERO;
        while let Ok(request) = requests.recv_async().await {
            // What was queued behind a ban, or the like, must not run.
            if access.exclusion(player.uuid, player.ip_address).is_some() {
                return;
            }
            let now = self.engine().now();
            let is_exempt = access.permission_level(player.uuid) > 0;
            let is_speech = matches!(
                request,
                Play::Chat(_) | Play::Command(_) | Play::Screen(ScreenRequest::SetGameRules(_))
            );
            if is_speech && !is_exempt && !SPEECH.take(&mut speech_whole_at, now, 1) {
                return self.disconnect(&player, Text::translate("disconnect.spam", []));
            }
            match request {
                Play::Chat(message) => self.hear(&player, message.into()).await,
                Play::Command(line) => {
                    tracing::info!("{} issued server command: /{line}", player.name);
                    self.run_command(sender.clone(), line.into()).await;
                }
                Play::TabComplete { transaction, text }
                    if is_exempt || COMPLETIONS.take(&mut completions_whole_at, now, 1) =>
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

    /// Lets plugins change or stop a message first, on the player's region.
    async fn hear(&self, from: &PlayerHandle, mut message: String) {
        if self.plugins().listens_for(EventKind::Chat) {
            match self
                .raise(&from.entity(), EventKind::Chat, Detail::Chat { message: message.clone() })
                .await
            {
                Ok(None) => {}
                Ok(Some(Event {
                    is_cancelled: false,
                    detail: Detail::Chat { message: left },
                    ..
                })) => message = as_clients_take_it(&left),
                _ => return,
            }
        }
        let shown_name = self.shard().display_name(&from.entity().info);
        if self.0.outbox.borrow_mut().chat(from, &shown_name, &message, &self.shard().hiding()) {
            tracing::info!("<{}> {message}", from.name);
        }
    }

    async fn spectate(&self, player: &PlayerHandle, target: Uuid) -> Result<(), TaskError> {
        let target =
            self.shard().player_by_id(target).filter(|_| player.game_mode() == GameMode::Spectator);
        let target = target.filter(|it| !self.shard().hiding().hides(it.uuid, player.uuid));
        let target = target.ok_or(TaskError::Gone)?.entity().info;
        self.teleport_because(
            "spectate",
            &player.entity(),
            target.location(),
            Some(target.pose.rotation),
        )
        .await
    }
}

/// A client takes no longer message, and no line break.
fn as_clients_take_it(message: &str) -> String {
    let mut kept = String::new();
    let mut units = 0;
    for character in message.chars().filter(|it| !it.is_control()) {
        units += character.len_utf16();
        if units > MAX_MESSAGE_UNITS {
            break;
        }
        kept.push(character);
    }
    kept
}
