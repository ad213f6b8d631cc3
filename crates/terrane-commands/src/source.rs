//! Who runs a command, as whom and where, and who hears about it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use terrane_access::{AccessControl, Rights};
use terrane_data::{NamedColor, Rotation, Text, Uuid, Vec3, WorldId};
use terrane_plugins::Plugins;
use terrane_protocol::clientbound::SystemChat;
use terrane_scoreboard::Scoreboard;
use terrane_server::{Game, Global, Sender, TaskError};
use terrane_sync::GlobalToken;
use terrane_world::{EntityRef, PlayerHandle, Pose, Shard, World};

use crate::feedback::Result;
use crate::store::Store;

/// A loop over holders ends its step after this many, so a small command is a single step.
const ITEMS_PER_STEP: u32 = 256;

/// The circumstances of a command. `execute` makes changed copies.
#[derive(Clone)]
pub(crate) struct Source {
    pub origin: Rc<Origin>,
    /// Who `@s` is.
    pub executor: Option<EntityRef>,
    /// The world that `position` is in. It may be removed while the command runs.
    pub world: WorldId,
    pub position: Vec3,
    pub rotation: Rotation,
    pub stores: Vec<Store>,
}

/// What all branches of one line share.
pub(crate) struct Origin {
    global: Global,
    sender: Sender,
    rights: Rights,
    items: Cell<u32>,
}

impl Source {
    /// A player's commands run as that player, and all others at the spawn of the first world.
    pub fn new(global: Global, sender: Sender) -> Self {
        let executor = sender.player().map(|player| player.entity());
        let (world, Pose { position, rotation, .. }) = match &executor {
            Some(player) => (player.info.world, player.info.pose),
            None => {
                let first = global.shard().first_world();
                (first.id, Pose::at(first.spawn().position.corner()))
            }
        };
        let rights = global.rights(&sender);
        let origin = Rc::new(Origin { global, sender, rights, items: Cell::new(0) });
        Self { origin, executor, world, position, rotation, stores: Vec::new() }
    }

    pub fn global(&self) -> &Global {
        &self.origin.global
    }

    pub fn game(&self) -> &Game {
        self.global().game()
    }

    pub fn shard(&self) -> &Shard {
        self.global().shard()
    }

    pub fn access(&self) -> &AccessControl {
        &self.game().access
    }

    pub fn plugins(&self) -> &Plugins {
        self.global().plugins()
    }

    /// The world that the command acts in.
    pub fn world(&self) -> Result<Arc<World>> {
        Ok(self.shard().world(self.world).ok_or(TaskError::WorldRemoved)?)
    }

    pub fn sender(&self) -> &Sender {
        &self.origin.sender
    }

    pub fn board(&self) -> &Scoreboard {
        &self.shard().scoreboard
    }

    pub fn token(&self) -> &GlobalToken {
        self.global().token()
    }

    /// What the sender may do, which `execute as` does not change.
    pub fn rights(&self) -> &Rights {
        &self.origin.rights
    }

    /// Counts one cheap item of a loop, and now and then lets ticks and saves go on.
    pub async fn pace(&self) {
        let items = &self.origin.items;
        items.set((items.get() + 1) % ITEMS_PER_STEP);
        if items.get() == 0 {
            self.global().breathe().await;
        }
    }

    pub fn executing_entity(&self) -> Result<&EntityRef> {
        self.executor.as_ref().ok_or_else(|| tr!("permissions.requires.entity").into())
    }

    pub fn executing_player(&self) -> Result<&EntityRef> {
        let player = self.executor.as_ref().filter(|entity| entity.info.player.is_some());
        player.ok_or_else(|| tr!("permissions.requires.player").into())
    }

    /// The name that this source speaks under.
    pub fn name(&self) -> Text {
        self.executor
            .as_ref()
            .map_or_else(|| self.plain_name().into(), |entity| self.name_of(entity))
    }

    /// The same without a team's decoration.
    pub fn plain_name(&self) -> String {
        match (&self.executor, &self.origin.sender) {
            (Some(entity), _) => entity.info.holder(),
            (None, Sender::Remote(_)) => "Rcon".into(),
            (None, _) => "Server".into(),
        }
    }

    pub fn name_of(&self, entity: &EntityRef) -> Text {
        self.shard().display_name(&entity.info)
    }

    pub fn player_names(&self) -> Vec<String> {
        self.visible_players().iter().map(|player| player.name.to_string()).collect()
    }

    /// Everybody who is online, but for those whom the sender may not know of.
    pub fn visible_players(&self) -> Vec<Arc<PlayerHandle>> {
        let mut players = self.shard().players();
        players.retain(|player| self.may_know_of(player.uuid));
        players
    }

    /// Commands find a hidden player only for operators and consoles.
    pub fn may_know_of(&self, entity: Uuid) -> bool {
        let viewer = self.sender().player().filter(|_| self.rights().level == 0);
        viewer.is_none_or(|viewer| !self.shard().hiding().hides(entity, viewer.uuid))
    }

    /// Whether the rules of the player's own world let commands tell them what they did.
    pub fn hears_feedback(&self, player: &PlayerHandle) -> bool {
        let world = self.shard().world_even_if_removed(player.world());
        world.is_none_or(|world| world.rules().send_command_feedback)
    }

    /// Tells the sender alone, unless that is a player and the rules keep commands quiet.
    pub fn reply(&self, line: Text) {
        if self.sender().player().is_none_or(|player| self.hears_feedback(player)) {
            self.insist(line);
        }
    }

    /// Tells the sender alone, whatever the rules.
    pub fn insist(&self, line: Text) {
        self.global().reply(&self.origin.sender, &line);
    }

    /// Tells the sender what has gone wrong, whatever the rules. For a plugin it goes to the log.
    pub fn report_failure(&self, line: Text) {
        self.global().reply_with_failure(&self.origin.sender, &line);
    }

    /// Tells the sender about a change, and the other operators and the log too.
    pub fn announce(&self, line: Text) {
        let mut notice = tr!("chat.type.admin", self.name(), line).color(NamedColor::Gray);
        notice.style_mut().italic = Some(true);
        self.reply(line);
        let sender = self.origin.sender.player().map(|player| player.uuid);
        for player in self.shard().players() {
            let is_operator = self.access().permission_level(player.uuid) > 0;
            if is_operator && Some(player.uuid) != sender && self.hears_feedback(&player) {
                self.global().send(&player, &SystemChat(&notice));
            }
        }
        if matches!(self.origin.sender, Sender::Remote(_) | Sender::Player(_)) {
            tracing::info!("{notice}");
        }
    }
}
