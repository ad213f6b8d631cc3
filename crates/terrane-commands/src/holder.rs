//! Holders, objectives and teams, as commands name them.

use std::rc::Rc;
use std::sync::Arc;

use terrane_data::{HoverEvent, Text};
use terrane_scoreboard::{Error, Name, Objective, Team};
use terrane_server::Global;
use terrane_world::EntityRef;

use crate::feedback::{Failure, Result};
use crate::source::Source;

/// A name on the scoreboard.
#[derive(Clone)]
pub(crate) struct Holder {
    pub name: Name,
    /// How the live entity behind it is shown, if there is one.
    display_name: Option<Text>,
    entity: Option<Rc<Live>>,
}

/// Commands write by name, on the global tick. A mob can die in its region meanwhile, and must not
/// be left with a score or team from after its death.
struct Live(EntityRef, Global);

impl Drop for Live {
    fn drop(&mut self) {
        if self.0.has_died() {
            self.1.shard().scoreboard.forget(&self.0.info.holder());
        }
    }
}

impl Holder {
    /// How feedback shows it.
    pub fn label(&self) -> Text {
        self.display_name.clone().unwrap_or_else(|| Text::literal(&*self.name))
    }

    pub fn named(name: Name) -> Self {
        Self { name, display_name: None, entity: None }
    }
}

impl<'a> From<&'a Holder> for terrane_scoreboard::Holder<'a> {
    fn from(holder: &'a Holder) -> Self {
        Self { name: &holder.name, display_name: holder.display_name.as_ref() }
    }
}

impl Source {
    pub fn holder_of(&self, entity: &EntityRef) -> Holder {
        let (name, display_name) = (entity.info.holder().into(), Some(self.name_of(entity)));
        Holder {
            name,
            display_name,
            entity: Some(Rc::new(Live(entity.clone(), self.global().clone()))),
        }
    }

    /// Like [`Holder::label`], with the team that the holder has now.
    pub fn label_of(&self, holder: &Holder) -> Text {
        holder
            .entity
            .as_ref()
            .map_or_else(|| holder.label(), |it| self.shard().display_name(&it.0.info))
    }

    pub fn objective(&self, name: &str) -> Result<Arc<Objective>> {
        Ok(self.board().structure().objective(name)?.clone())
    }

    pub fn writable_objective(&self, name: &str) -> Result<Arc<Objective>> {
        match self.objective(name)? {
            objective if objective.criterion.is_read_only() => {
                Err(Error::ReadOnly(name.into()).into())
            }
            objective => Ok(objective),
        }
    }

    pub fn team(&self, name: &str) -> Result<Arc<Team>> {
        Ok(self.board().structure().team(name)?.clone())
    }
}

/// `[Display name]`, with the real name in a tooltip.
pub(crate) fn objective_label(objective: &Objective) -> Text {
    bracketed(&objective.options.display_name, &objective.name)
}

pub(crate) fn team_label(team: &Team) -> Text {
    let mut label = bracketed(&team.options.display_name, &team.name);
    label.style_mut().color = team.options.color.map(Into::into);
    label
}

pub(crate) fn bracketed(display_name: &Text, name: &str) -> Text {
    tr!("chat.square_brackets", display_name.clone().on_hover(HoverEvent::ShowText(name.into())))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::from(match error {
            Error::UnknownObjective(name) => tr!("arguments.objective.notFound", name),
            Error::UnknownTeam(name) => tr!("team.notFound", name),
            Error::DuplicateObjective(_) => tr!("commands.scoreboard.objectives.add.duplicate"),
            Error::DuplicateTeam(_) => tr!("commands.team.add.duplicate"),
            Error::ReadOnly(name) => tr!("arguments.objective.readonly", name),
            Error::NotTrigger(_) => tr!("commands.trigger.failed.invalid"),
            Error::TriggerLocked(_) => tr!("commands.trigger.failed.unprimed"),
            Error::DivideByZero => tr!("arguments.operation.div0"),
            other => tr!("command.exception", other.to_string()),
        })
    }
}
