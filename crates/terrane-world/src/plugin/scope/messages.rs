//! What any tick thread can ask for, and the global tick does soon after, in the order of asking.
//! None of it is saved, and a message for a player who has left does nothing.

use std::rc::Rc;

use terrane_data::{Rotation, Text, Uuid, Vec3};
use terrane_protocol::clientbound::{
    ActionBar, SoundCategory, Subtitle, SystemChat, Title, TitleTimes,
};

use super::checks::{check_place, check_text};
use super::{Place, RefusalKind, Result, Scope};
use crate::combat::{Cause, Damage};
use crate::plugin::mob_search::Whereabouts;
use crate::plugin::registry::{QUEUE_ERRANDS, too_many_errands};
use crate::plugin::turns::Line;
use crate::plugin::{Held, Sidebar, Target};
use crate::region::sound;
use crate::{EntityRef, Global, PlayerHandle, Sender, TaskError};

type Outcome = std::result::Result<(), TaskError>;

impl Scope<'_, '_> {
    /// A line of chat for one player.
    pub fn tell(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.for_player(player, move |global, player| global.send(player, &SystemChat(&text)))
    }

    /// A line of chat for everybody, and the log.
    pub fn broadcast(&self, text: Text) -> Result<()> {
        check_text(&text)?;
        self.later(move |global| global.announce(&text))
    }

    /// A line above a player's hotbar.
    pub fn action_bar(&self, player: Target, text: Text) -> Result<()> {
        check_text(&text)?;
        self.for_player(player, move |global, player| global.send(player, &ActionBar(&text)))
    }

    /// Large text in the middle of a player's screen, with the ticks to fade in, stay and fade out.
    pub fn title(
        &self,
        player: Target,
        title: Text,
        subtitle: Text,
        [fade_in_ticks, stay_ticks, fade_out_ticks]: [i32; 3],
    ) -> Result<()> {
        [&title, &subtitle].into_iter().try_for_each(check_text)?;
        self.for_player(player, move |global, player| {
            global.send(player, &TitleTimes { fade_in_ticks, stay_ticks, fade_out_ticks });
            global.send(player, &Subtitle(&subtitle));
            global.send(player, &Title(&title));
        })
    }

    /// One of the game's sounds, for one player.
    pub fn play_sound(&self, player: Target, name: &str) -> Result<()> {
        let known = terrane_data::Sound::from_name(name)
            .ok_or_else(|| RefusalKind::Invalid.because(format!("there is no sound {name:?}")))?;
        self.for_player(player, move |global, player| {
            global.send(
                player,
                &sound(known.name(), SoundCategory::Master, player.entity().info.pose.position),
            );
        })
    }

    /// A sidebar for one player, or with `None` the scoreboard's own.
    pub fn set_sidebar(&self, player: Target, sidebar: Option<Sidebar>) -> Result<()> {
        if sidebar.as_ref().is_some_and(|it| it.lines.len() > Sidebar::MAX_LINES) {
            return Err(RefusalKind::Limit
                .because(format!("a sidebar has {} lines at most", Sidebar::MAX_LINES)));
        }
        sidebar
            .iter()
            .flat_map(|it| it.lines.iter().chain([&it.title]))
            .try_for_each(check_text)?;
        self.for_player(player, |global, player| global.set_sidebar(player, sidebar))
    }

    /// Disconnects a player.
    pub fn kick(&self, player: Target, reason: Text) -> Result<()> {
        check_text(&reason)?;
        self.for_player(player, |_, player| player.sink.disconnect(reason))
    }

    /// Moves an entity to any place, once that has loaded. It raises `teleport`.
    pub fn teleport(&self, entity: Target, to: Vec3, rotation: Option<Rotation>) -> Result<()> {
        check_place(to, rotation)?;
        let has_quit = self.holds_quitter(entity);
        self.for_entity(entity, "teleport", async move |global, mut entity| {
            if has_quit {
                // It moves like a mob, without waiting for a view that nobody will see.
                entity.info.player = None;
            }
            global.teleport(&entity, to, rotation).await
        })
    }

    /// Hurts an entity by this many half hearts. It raises `damage`.
    pub fn damage(&self, entity: Target, amount: f32) -> Result<()> {
        if !(amount > 0.0 && amount.is_finite()) {
            return Err(RefusalKind::Invalid.because("damage must be above 0"));
        }
        self.for_entity(entity, "hurt", async move |global, entity| {
            let step = global.with_entity(&entity, move |it| {
                it.entity.hurt(&mut it.region, &Damage::of(Cause::Plugin, amount), None);
            });
            step.await
        })
    }

    /// As `/kill`.
    pub fn kill(&self, entity: Target) -> Result<()> {
        self.for_entity(entity, "kill", async |global, entity| {
            global.with_entity(&entity, |it| it.kill()).await
        })
    }

    /// Runs a command as the console, and logs it and its errors. One plugin's commands run in order.
    pub fn run_command(&self, line: &str) -> Result<()> {
        self.check_may_act()?;
        let (plugin, line) = (self.plugin().clone(), line.trim_start_matches('/').to_owned());
        let turns = &self.game.plugins.turns;
        let turn = turns.take(Line::Commands(plugin.clone()))?;
        // The command may be about the callback's player, who must not be gone before it has run.
        let players_turn = match self.subject {
            Target::Player(uuid) => Some(turns.take(Line::Entity(uuid))?),
            _ => None,
        };
        self.later(move |global| {
            let own = global.clone();
            global.in_turn(turn, async move {
                tracing::info!("[{plugin}] issued server command: /{}", one_line(&line));
                let log = move |text: &Text| {
                    if text.style().color == Some(terrane_data::NamedColor::Red.into()) {
                        tracing::warn!("[{plugin}] {text}");
                    }
                };
                own.run_command_even_if_closing(Sender::Console(Rc::new(log)), line).await;
                drop(players_turn);
            });
        })
    }

    fn holds_quitter(&self, entity: Target) -> bool {
        let Place::Region(_, held) = &self.place else { return false };
        held.iter().flatten().any(|held| {
            matches!(held, Held::Player(it) if it.beats_since_quit.is_some())
                && held.target() == entity
        })
    }

    fn later(&self, errand: impl FnOnce(&Global) + Send + 'static) -> Result<()> {
        self.check_may_act()?;
        let Some(start) = &self.start else { return self.game.plugins.later(Box::new(errand)) };
        let errands = &mut start.borrow_mut().errands;
        if errands.len() >= QUEUE_ERRANDS {
            return Err(too_many_errands());
        }
        errands.push(Box::new(errand));
        Ok(())
    }

    fn for_player(
        &self,
        player: Target,
        errand: impl FnOnce(&Global, &PlayerHandle) + Send + 'static,
    ) -> Result<()> {
        let Target::Player(uuid) = player else {
            return Err(RefusalKind::Invalid.because("that is not a player"));
        };
        self.later(move |global| {
            global
                .game()
                .player_by_id(uuid)
                .into_iter()
                .zip([errand])
                .for_each(|(player, errand)| errand(global, &player))
        })
    }

    /// One entity's turns come one after another, so the last teleport is the one that counts. A mob
    /// is loaded for its turn. If the errand fails, the log says that the plugin could not `verb` it.
    pub(super) fn for_entity(
        &self,
        entity: Target,
        verb: &'static str,
        errand: impl AsyncFnOnce(Global, EntityRef) -> Outcome + Send + 'static,
    ) -> Result<()> {
        self.check_may_act()?;
        let (Target::Player(uuid) | Target::Mob(uuid)) = entity else {
            return Err(RefusalKind::Invalid.because("that is not an entity"));
        };
        let (plugin, turn) =
            (self.plugin().clone(), self.game.plugins.turns.take(Line::Entity(uuid))?);
        self.later(move |global| {
            let own = global.clone();
            global.in_turn(turn, async move {
                if let Err(why) = act_on(&own, entity, uuid, errand).await {
                    own.game().warn_plugin(&plugin, &format!("Cannot {verb} {uuid}: {why}"));
                }
            });
        })
    }
}

/// It is no failure that a mob has died, or that a handler has cancelled the errand's event.
async fn act_on(
    global: &Global,
    entity: Target,
    uuid: Uuid,
    errand: impl AsyncFnOnce(Global, EntityRef) -> Outcome,
) -> std::result::Result<(), String> {
    let (found, _loaded) = match global.game().player_by_id(uuid) {
        Some(player) => (player.entity(), None),
        None if entity == Target::Player(uuid) => return Err("that player is offline".into()),
        None => match global.find_mob(uuid, true).await? {
            Whereabouts::Here(mob, loaded) => (mob, loaded),
            Whereabouts::Unloaded(_) | Whereabouts::Gone => return Ok(()),
        },
    };
    match errand(global.clone(), found).await {
        Err(TaskError::Gone) if entity == Target::Player(uuid) => {
            Err("that player has left".into())
        }
        Ok(()) | Err(TaskError::Gone | TaskError::Cancelled) => Ok(()),
        Err(error) => Err(error.to_string()),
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
