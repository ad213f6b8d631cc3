//! What any tick thread can ask for, and the global tick does soon after, in the order of asking.

use serde_json::Value;
use terrane_data::{Rotation, Sound, Text, Uuid};
use terrane_rules::operations::{EntityOperation, check_place};
use terrane_world::{BlockLocation, EntityMut, Location, Sidebar, WorldError, WorldName};

use super::Result;
use super::context::{Place, Scope};
use super::text::check_text;
use crate::host::{QUEUE_REQUESTS, too_many_requests};
use crate::refusal::RefusalKind;
use crate::request::{
    AccessCheck, EntityRequest, LongRequest, PlayerRequest, Request, WorldChange,
};
use crate::task::{Target, Task};
use crate::turns::Line;

impl Scope<'_> {
    /// A line of chat for one player.
    pub fn tell(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.ask_for_player(player, PlayerRequest::Chat(text))
    }

    /// A line of chat for everybody, and the log.
    pub fn broadcast(&self, text: Text) -> Result<()> {
        check_text(&text)?;
        self.ask(Request::Broadcast(text))
    }

    /// A line above a player's hotbar.
    pub fn action_bar(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.ask_for_player(player, PlayerRequest::ActionBar(text))
    }

    /// Large text in the middle of a player's screen, with the ticks to fade in, stay and fade out.
    pub fn title(
        &self,
        player: Target,
        title: Text,
        subtitle: Text,
        times: [i32; 3],
    ) -> Result<()> {
        check_text(&title)?;
        check_text(&subtitle)?;
        self.ask_for_player(player, PlayerRequest::Title { title, subtitle, times })
    }

    /// One of the game's sounds, for one player.
    pub fn play_sound(&self, player: Target, name: &str) -> Result<()> {
        let unknown = || RefusalKind::Invalid.because(format!("there is no sound {name:?}"));
        self.ask_for_player(
            player,
            PlayerRequest::Sound(Sound::from_name(name).ok_or_else(unknown)?),
        )
    }

    /// A sidebar for one player, or with `None` the scoreboard's own.
    pub fn set_sidebar(&self, player: Target, sidebar: Option<Sidebar>) -> Result<()> {
        if let Some(Sidebar { title, lines }) = &sidebar {
            if lines.len() > Sidebar::MAX_LINES {
                return Err(RefusalKind::Limit
                    .because(format!("a sidebar has {} lines at most", Sidebar::MAX_LINES)));
            }
            for text in lines.iter().chain([title]) {
                check_text(text)?;
            }
        }
        self.ask_for_player(player, PlayerRequest::Sidebar(sidebar))
    }

    /// Disconnects a player.
    pub fn kick(&self, player: Target, reason: Text) -> Result<()> {
        check_text(&reason)?;
        self.ask_for_player(player, PlayerRequest::Kick(reason))
    }

    /// Moves an entity to any place in any world, once that has loaded. It raises `teleport`.
    pub fn teleport(&self, entity: Target, to: Location, rotation: Option<Rotation>) -> Result<()> {
        check_place(to.position, rotation)?;
        self.check_world(to.world)?;
        self.ask_for_entity(
            entity,
            EntityRequest::Teleport { to, rotation, has_quit: self.holds_quitter(entity) },
        )
    }

    /// Hurts an entity by this many half hearts. It raises `damage`.
    pub fn damage(&self, entity: Target, amount: f32) -> Result<()> {
        let operation = EntityOperation::Damage(amount);
        operation.check()?;
        self.ask_for_entity(entity, EntityRequest::Operate(operation))
    }

    /// As `/kill`.
    pub fn kill(&self, entity: Target) -> Result<()> {
        self.ask_for_entity(entity, EntityRequest::Operate(EntityOperation::Kill))
    }

    /// Asks the plugins whether the player may open the container at `at`. In that same step `task`
    /// runs on the player, with `args`, and with an error if the answer is no.
    pub fn check_access(
        &self,
        player: Target,
        at: BlockLocation,
        task: &str,
        args: &Value,
    ) -> Result<()> {
        player_id(player)?;
        let task = self.task_name(task)?;
        let args = self.task_args(&task, args)?;
        self.ask_for_entity(
            player,
            EntityRequest::CheckAccess(AccessCheck {
                plugin: self.plugin().clone(),
                at,
                task,
                args,
            }),
        )
    }

    /// Runs a command as the console, and logs it and its errors. One plugin's commands run in order.
    pub fn run_command(&self, line: &str) -> Result<()> {
        self.check_may_act()?;
        let players_turn = match self.subject {
            Target::Player(uuid) => Some(self.plugins.turns.take(Line::Entity(uuid))?),
            _ => None,
        };
        let line = line.trim_start_matches('/').to_owned();
        self.ask_in_turn(
            Line::Commands(self.plugin().clone()),
            LongRequest::Command { line, players_turn },
        )
    }

    /// Makes, copies or removes a world. The changes of all plugins run in order. When this one has
    /// ended, the task `done` runs on the global tick with its arguments, and with an error if the
    /// change could not be made. With no such task, the error is logged.
    pub fn change_worlds(&self, change: WorldChange, done: Option<(&str, &Value)>) -> Result<()> {
        if matches!(&change, WorldChange::Remove(name) if *name == WorldName::first()) {
            return Err(WorldError::First.into());
        }
        let mut task = None;
        if let Some((name, args)) = done {
            let name = self.task_name(name)?;
            let args = self.task_args(&name, args)?;
            task = Some(Box::new(Task::once(
                self.plugin().clone(),
                name,
                args,
                Target::Global,
                self.origin,
            )));
        }
        self.ask_in_turn(Line::Worlds, LongRequest::World { change, done: task })
    }

    fn holds_quitter(&self, entity: Target) -> bool {
        let Place::Region(_, held) = &self.place else { return false };
        held.iter().flatten().any(|held| {
            matches!(held, EntityMut::Player(player) if player.has_quit())
                && Target::of(held) == entity
        })
    }

    fn ask_for_player(&self, player: Target, request: PlayerRequest) -> Result<()> {
        self.ask(Request::Player(player_id(player)?, request))
    }

    /// One entity's requests come one after another, so the last teleport is the one that counts.
    fn ask_for_entity(&self, entity: Target, request: EntityRequest) -> Result<()> {
        let uuid =
            entity.uuid().ok_or_else(|| RefusalKind::Invalid.because("that is not an entity"))?;
        self.ask_in_turn(Line::Entity(uuid), LongRequest::Entity(entity, request))
    }

    fn ask_in_turn(&self, line: Line, request: LongRequest) -> Result<()> {
        self.check_may_act()?;
        let turn = self.plugins.turns.take(line)?;
        self.ask(Request::InTurn { plugin: self.plugin().clone(), turn, request })
    }

    fn ask(&self, request: Request) -> Result<()> {
        self.check_may_act()?;
        let Some(start) = &self.start else { return self.plugins.ask(request) };
        let held = &mut start.borrow_mut().requests;
        if held.len() >= QUEUE_REQUESTS {
            return Err(too_many_requests());
        }
        held.push(request);
        Ok(())
    }
}

fn player_id(player: Target) -> Result<Uuid> {
    let Target::Player(uuid) = player else {
        return Err(RefusalKind::Invalid.because("that is not a player"));
    };
    Ok(uuid)
}
