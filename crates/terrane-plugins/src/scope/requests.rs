//! What any tick thread can ask for, and a client, an entity's owner or the global tick does soon after.

use serde_json::Value;
use terrane_data::{Rotation, Sound, Text, Uuid};
use terrane_rules::operations::{EntityOperation, check_place};
use terrane_world::{BlockLocation, EntityMut, Location, Sidebar, WorldError, WorldName};

use super::Result;
use super::context::{Place, Scope};
use super::text::check_text;
use crate::accounts::{Account, Ticket, TicketKind};
use crate::lines::Line;
use crate::manifest::Capability;
use crate::refusal::RefusalKind;
use crate::request::{
    AccessCheck, Asked, EntityRequest, LongRequest, PlayerMessage, PlayerRequest, Request, Waiting,
    WorldChange,
};
use crate::task::{Target, Task};

impl Scope<'_> {
    /// A line of chat for one player.
    pub fn tell(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.show(player, PlayerMessage::Chat(text))
    }

    /// A line of chat for everybody, and the log.
    pub fn broadcast(&self, text: Text) -> Result<()> {
        check_text(&text)?;
        let ticket = self.ticket(TicketKind::Shown)?;
        self.ask(Asked::OfGlobal(Request::Broadcast(text, ticket)));
        Ok(())
    }

    /// A line above a player's hotbar.
    pub fn action_bar(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.show(player, PlayerMessage::ActionBar(text))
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
        self.show(player, PlayerMessage::Title { title, subtitle, times })
    }

    /// One of the game's sounds, for one player.
    pub fn play_sound(&self, player: Target, name: &str) -> Result<()> {
        let unknown = || RefusalKind::Invalid.because(format!("there is no sound {name:?}"));
        self.show(player, PlayerMessage::Sound(Sound::from_name(name).ok_or_else(unknown)?))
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
            EntityRequest::Teleport {
                to,
                rotation,
                has_quit: self.holds_quitter(entity),
                is_allowed: false,
            },
        )
    }

    /// Hurts an entity by this many half hearts. It raises `damage`. The attacker is an online player,
    /// or a mob of this region.
    pub fn damage(&mut self, entity: Target, amount: f32, attacker: Option<Target>) -> Result<()> {
        let unknown = || {
            RefusalKind::NotOwned.because("the attacker is neither online nor a mob of this region")
        };
        let attacker = attacker.map(|it| self.entity(it).ok_or_else(unknown)).transpose()?;
        let operation = EntityOperation::Damage(amount, attacker.map(Box::new));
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
        self.use_capability(Capability::Commands)?;
        let players_place = match self.subject {
            Target::Player(uuid) => Some(self.plugins.lines.reserve(Line::Entity(uuid))?),
            _ => None,
        };
        let line = line.strip_prefix('/').unwrap_or(line).to_owned();
        self.ask_in_line(
            Line::Commands(self.plugin().clone()),
            LongRequest::Command { line, players_place },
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
        self.ask_in_line(Line::Worlds, LongRequest::World { change, done: task })
    }

    fn holds_quitter(&self, entity: Target) -> bool {
        let Place::Region(_, held) = &self.place else { return false };
        held.iter().flatten().any(|held| {
            matches!(held, EntityMut::Player(player) if player.has_quit())
                && Target::of(held) == entity
        })
    }

    /// A region sends it itself, unless that would overtake what the plugin has left to the global tick.
    pub(super) fn show(&self, player: Target, message: PlayerMessage) -> Result<()> {
        let uuid = player_id(player)?;
        self.check_may_act()?;
        let plugins = self.plugins;
        if matches!(self.place, Place::Region(..))
            && !plugins.accounts.has_unsent(self.plugin())
            && plugins.owners().show(uuid, &message)
        {
            return Ok(());
        }
        let ticket = self.ticket(TicketKind::Shown)?;
        self.ask(Asked::OfGlobal(Request::Player(uuid, PlayerRequest::Show(message), ticket)));
        Ok(())
    }

    pub(super) fn ask_for_player(&self, player: Target, request: PlayerRequest) -> Result<()> {
        let uuid = player_id(player)?;
        let ticket = self.ticket(TicketKind::OtherMessage)?;
        self.ask(Asked::OfGlobal(Request::Player(uuid, request, ticket)));
        Ok(())
    }

    /// One entity's requests come one after another, so the last teleport is the one that counts.
    fn ask_for_entity(&self, entity: Target, request: EntityRequest) -> Result<()> {
        let uuid =
            entity.uuid().ok_or_else(|| RefusalKind::Invalid.because("that is not an entity"))?;
        self.ask_in_line(Line::Entity(uuid), LongRequest::Entity(entity, request))
    }

    fn ask_in_line(&self, line: Line, request: LongRequest) -> Result<()> {
        let ticket = self.ticket(TicketKind::Long)?;
        let place = self.plugins.lines.reserve(line)?;
        self.ask(Asked::InLine(Waiting { request, ticket, place }));
        Ok(())
    }

    fn ticket(&self, kind: TicketKind) -> Result<Ticket> {
        self.check_may_act()?;
        self.plugins.accounts.take(Account::here(self.plugin()), kind)
    }

    fn ask(&self, asked: Asked) {
        match &self.start {
            Some(start) => start.borrow_mut().requests.push(asked),
            None => self.plugins.ask(asked),
        }
    }
}

pub(super) fn player_id(player: Target) -> Result<Uuid> {
    let Target::Player(uuid) = player else {
        return Err(RefusalKind::Invalid.because("that is not a player"));
    };
    Ok(uuid)
}
