//! Objectives, display slots and teams, which only the global tick can change.

use std::ops::Deref;

use terrane_scoreboard::{self as board, Criterion, DisplaySlot};
use terrane_sync::GlobalToken;

use super::{Color, Error, GlobalContext, Result, Scoreboard, Text};

/// The [`Scoreboard`], with its objectives, display slots and teams.
pub struct GlobalScoreboard<'a> {
    context: &'a GlobalContext<'a>,
    scores: Scoreboard<'a>,
}

/// Changes to an objective, for [`GlobalScoreboard::modify_objective`]. What is not given stays.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ObjectiveOptions {
    display_name: Option<Text>,
}

/// Changes to a team, for [`GlobalScoreboard::modify_team`]. What is not given stays as it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TeamOptions {
    display_name: Option<Text>,
    color: Option<Option<Color>>,
    prefix: Option<Text>,
    suffix: Option<Text>,
    friendly_fire: Option<bool>,
}

/// The scoreboard.
impl GlobalContext<'_> {
    /// The whole scoreboard.
    pub fn scoreboard(&self) -> GlobalScoreboard<'_> {
        GlobalScoreboard { context: self, scores: self.0.scoreboard() }
    }
}

impl GlobalScoreboard<'_> {
    /// Adds an objective with a criterion such as `"dummy"` or `"deathCount"`, unless there is one of
    /// that name. If that one has another criterion, it is an error.
    pub fn ensure_objective(&self, name: &str, criterion: &str) -> Result {
        let wanted = Criterion::from_name(criterion)
            .ok_or_else(|| Error::unknown("criterion", criterion))?;
        let found = self.change(|board, token| {
            let known = board.structure().objective(name).cloned();
            Ok(known.or_else(|_| board.add_objective(token, name, wanted, None))?.criterion)
        })?;
        let other = || Error::invalid(format!("the objective {name:?} has the criterion {found}"));
        (found == wanted).then_some(()).ok_or_else(other)
    }

    /// Changes how an objective looks.
    pub fn modify_objective(&self, name: &str, options: ObjectiveOptions) -> Result {
        self.change(|board, token| board.modify_objective(token, name, |it| options.apply(it)))
            .map(drop)
    }

    /// Removes an objective and its scores.
    pub fn remove_objective(&self, name: &str) -> Result {
        self.change(|board, token| board.remove_objective(token, name)).map(drop)
    }

    /// Shows an objective, or none, in a slot such as `"sidebar"`, `"list"` or `"below_name"`.
    pub fn set_display(&self, slot: &str, objective: Option<&str>) -> Result {
        let slot =
            DisplaySlot::from_name(slot).ok_or_else(|| Error::unknown("display slot", slot))?;
        self.change(|board, token| board.set_display(token, slot, objective)).map(drop)
    }

    /// Adds a team, unless there is one of that name.
    pub fn ensure_team(&self, name: &str) -> Result {
        self.change(|board, token| match board.add_team(token, name, None) {
            Ok(_) | Err(board::Error::DuplicateTeam(_)) => Ok(()),
            Err(error) => Err(error),
        })
    }

    /// Changes how a team looks and fights.
    pub fn modify_team(&self, name: &str, options: TeamOptions) -> Result {
        self.change(|board, token| board.modify_team(token, name, |it| options.apply(it))).map(drop)
    }

    /// Removes a team.
    pub fn remove_team(&self, name: &str) -> Result {
        self.change(|board, token| board.remove_team(token, name)).map(drop)
    }

    fn change<R>(
        &self,
        change: impl FnOnce(&board::Scoreboard, &GlobalToken) -> board::Result<R>,
    ) -> Result<R> {
        let global = self.context.global()?;
        change(&global.shard().scoreboard, global.token()).map_err(Error::refused)
    }
}

impl<'a> Deref for GlobalScoreboard<'a> {
    type Target = Scoreboard<'a>;

    fn deref(&self) -> &Scoreboard<'a> {
        &self.scores
    }
}

impl ObjectiveOptions {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// What players see in place of its name.
    pub fn display_name(self, name: impl Into<Text>) -> Self {
        Self { display_name: Some(name.into()) }
    }

    fn apply(self, objective: &mut board::ObjectiveOptions) {
        if let Some(name) = self.display_name {
            objective.display_name = name.0;
        }
    }
}

impl TeamOptions {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// What players see in place of its name.
    pub fn display_name(self, name: impl Into<Text>) -> Self {
        Self { display_name: Some(name.into()), ..self }
    }

    /// The colour of its members' names, or none.
    pub fn color(self, color: impl Into<Option<Color>>) -> Self {
        Self { color: Some(color.into()), ..self }
    }

    /// What goes before its members' names.
    pub fn prefix(self, prefix: impl Into<Text>) -> Self {
        Self { prefix: Some(prefix.into()), ..self }
    }

    /// What goes after them.
    pub fn suffix(self, suffix: impl Into<Text>) -> Self {
        Self { suffix: Some(suffix.into()), ..self }
    }

    /// Whether its members can hurt each other.
    pub fn friendly_fire(self, is_allowed: bool) -> Self {
        Self { friendly_fire: Some(is_allowed), ..self }
    }

    fn apply(self, team: &mut board::TeamOptions) {
        let texts = [self.display_name, self.prefix, self.suffix];
        for (new, old) in
            texts.into_iter().zip([&mut team.display_name, &mut team.prefix, &mut team.suffix])
        {
            if let Some(new) = new {
                *old = new.0;
            }
        }
        team.color = self.color.map_or(team.color, |color| color.map(Color::raw));
        team.friendly_fire = self.friendly_fire.unwrap_or(team.friendly_fire);
    }
}
