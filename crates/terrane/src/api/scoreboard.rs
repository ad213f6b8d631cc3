//! Scores and the members of teams, which any tick thread can change.

use std::ops::{Bound, RangeBounds};

use terrane_scoreboard::Action;

use super::{Context, Error, Result};

/// Scores and the members of teams. Any thread reads them, any tick thread changes them, and each
/// call is atomic. For objectives and teams themselves see [`GlobalScoreboard`](crate::GlobalScoreboard).
///
/// A holder is any name, such as an entity's [name](crate::EntityInfo::name).
pub struct Scoreboard<'a>(&'a Context<'a>);

/// The scoreboard.
impl Context<'_> {
    /// Scores and the members of teams.
    pub fn scoreboard(&self) -> Scoreboard<'_> {
        Scoreboard(self)
    }
}

impl Scoreboard<'_> {
    /// A score, if it is set.
    pub fn get(&self, holder: &str, objective: &str) -> Result<Option<i32>> {
        self.act(holder, objective, Action::Read)
    }

    /// Sets a score.
    pub fn set(&self, holder: &str, objective: &str, score: i32) -> Result {
        self.act(holder, objective, Action::Set(Some(score))).map(drop)
    }

    /// Removes a score.
    pub fn reset(&self, holder: &str, objective: &str) -> Result {
        self.act(holder, objective, Action::Set(None)).map(drop)
    }

    /// As [`add_within`](Self::add_within) the range of an `i32`, so it never wraps.
    pub fn add(&self, holder: &str, objective: &str, amount: i32) -> Result<i32> {
        self.add_within(holder, objective, amount, ..)
    }

    /// Adds to a score, which is 0 if it is not set, and returns the sum. A sum out of bounds changes
    /// nothing, and is [`Unmet`](crate::ErrorKind::Unmet).
    ///
    /// In [`Context::atomic`] the bounds are checked again at the end, and the sum is an estimate.
    pub fn add_within(
        &self,
        holder: &str,
        objective: &str,
        amount: i32,
        bounds: impl RangeBounds<i32>,
    ) -> Result<i32> {
        let inclusive = |bound: Bound<&i32>, inwards: i32, limit: i32| match bound {
            Bound::Included(&end) => Ok(end),
            Bound::Excluded(end) => {
                end.checked_add(inwards).ok_or_else(|| Error::invalid("the bounds are empty"))
            }
            Bound::Unbounded => Ok(limit),
        };
        let min = inclusive(bounds.start_bound(), 1, i32::MIN)?;
        let max = inclusive(bounds.end_bound(), -1, i32::MAX)?;
        self.act(holder, objective, Action::Add(amount, min..=max)).map(Option::unwrap_or_default)
    }

    /// The highest scores of an objective, with their holders. The first call for an objective sorts
    /// its scores, and later ones are quick. It does not see the changes of an open [`Context::atomic`].
    pub fn top(&self, objective: &str, limit: usize) -> Result<Vec<(String, i32)>> {
        let rows = self.0.shard().scoreboard.top(objective, limit).map_err(Error::refused)?;
        Ok(rows.into_iter().map(|(holder, score)| (holder.to_string(), score)).collect())
    }

    /// Moves a holder to a team, and says whether that was a change.
    pub fn join(&self, holder: &str, team: &str) -> Result<bool> {
        self.0.try_scope(|scope| Ok(scope.scoreboard()?.join(holder, team)?))
    }

    /// Takes a holder out of its team, and returns that.
    pub fn leave(&self, holder: &str) -> Result<Option<String>> {
        self.0.try_scope(|scope| Ok(scope.scoreboard()?.leave(holder).map(|team| team.to_string())))
    }

    /// A holder's team.
    pub fn team_of(&self, holder: &str) -> Option<String> {
        self.0.shard().scoreboard.team_of(holder).map(|team| team.name.to_string())
    }

    /// The holders in a team.
    pub fn members(&self, team: &str) -> Result<Vec<String>> {
        let board = &self.0.shard().scoreboard;
        board.structure().team(team).map_err(Error::refused)?;
        Ok(board.membership().members(team).map(|name| name.to_string()).collect())
    }

    fn act(&self, holder: &str, objective: &str, action: Action) -> Result<Option<i32>> {
        self.0.try_scope(|scope| scope.score(holder, objective, action))
    }
}
