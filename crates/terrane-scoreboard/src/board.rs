//! The scoreboard's parts, and the writes that only the global tick may make.
//!
//! A write takes a gate permit before any lock, so a cut never finds one half done and never waits
//! behind a lock. Locks are taken in the order of [`Scoreboard`]'s fields, and shards by index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use terrane_data::Text;
use terrane_sync::shim::Mutex;
use terrane_sync::{Gate, GlobalOwner, GlobalToken, Pass, Snapshot, Swmr};

use crate::feed::Feed;
use crate::membership::Roster;
use crate::save::Frozen;
use crate::shard::Shards;
use crate::structure::Id;
use crate::{
    Criterion, DisplaySlot, Error, Membership, Name, Objective, ObjectiveOptions, Result,
    Structure, Team, TeamOptions,
};

/// The longest name of an objective or a team, which is the longest that clients accept.
pub const MAX_NAME_BYTES: usize = 32_767;

/// One world's objectives, teams and scores.
///
/// Every method that takes a [`GlobalToken`] panics on any thread but the owner's.
pub struct Scoreboard {
    pub(crate) owner: GlobalOwner,
    pub(crate) gate: Arc<Gate>,
    pub(crate) structure: Swmr<Structure>,
    pub(crate) feed: Mutex<Feed>,
    pub(crate) roster: Roster,
    pub(crate) shards: Shards,
    pub(crate) edits: Mutex<Edits>,
    /// The cuts that wait for `take_unsaved`, oldest first.
    pub(crate) frozen: Mutex<Vec<Frozen>>,
}

/// What has happened to the structure.
#[derive(Default)]
pub(crate) struct Edits {
    /// Whether start-up is over.
    pub in_use: bool,
    pub unsent_teams: BTreeSet<Name>,
    pub unsaved: UnsavedStructure,
}

#[derive(Default)]
pub(crate) struct UnsavedStructure {
    /// The slots or the count of ids.
    pub header: bool,
    pub objectives: BTreeMap<Id, Name>,
    pub teams: BTreeMap<Id, Name>,
}

impl Scoreboard {
    /// An empty board whose structure `owner` writes, and whose writes `gate` orders with saves.
    pub fn new(owner: &GlobalOwner, gate: Arc<Gate>) -> Self {
        Self {
            owner: owner.clone(),
            gate,
            structure: Swmr::new(owner, Structure::default()),
            feed: Mutex::default(),
            roster: Roster::new(Membership::default()),
            shards: Shards::new(),
            edits: Mutex::default(),
            frozen: Mutex::default(),
        }
    }

    /// The objectives, slots and teams as they are now. It takes no lock.
    pub fn structure(&self) -> Snapshot<Structure> {
        self.structure.read()
    }

    /// Adds an objective. Its display name defaults to its name.
    pub fn add_objective(
        &self,
        token: &GlobalToken,
        name: &str,
        criterion: Criterion,
        display_name: Option<Text>,
    ) -> Result<Arc<Objective>> {
        let _permit = self.global_permit(token);
        let options = ObjectiveOptions::new(criterion, display_name.unwrap_or_else(|| name.into()));
        let name = checked_name(name)?;
        let objective = self.structure.try_write(token, |structure| {
            if structure.objective(&name).is_ok() {
                return Err(Error::DuplicateObjective(name));
            }
            let objective =
                Arc::new(Objective { name, criterion, options, id: structure.new_id() });
            structure.put_objective(objective.clone());
            Ok(objective)
        })?;
        self.edits.lock().note_objective(&objective).header = true;
        Ok(objective)
    }

    /// Removes an objective with its scores, and clears the slots that show it.
    pub fn remove_objective(&self, token: &GlobalToken, name: &str) -> Result<Arc<Objective>> {
        let _permit = self.global_permit(token);
        let objective = self.structure().objective(name)?.clone();
        // Writers find their objective under a shard's lock. So each is either done before the
        // sweep reaches its shard, or sees that the objective is gone.
        self.structure.write(token, |structure| structure.remove_objective(&objective));
        for shard in self.shards.iter() {
            let _freed_after_unlocking = shard.lock().sweep(objective.id);
        }
        self.edits.lock().note_objective(&objective).header = true;
        Ok(objective)
    }

    /// Changes an objective's options. Returns whether they differ now.
    pub fn modify_objective(
        &self,
        token: &GlobalToken,
        name: &str,
        change: impl FnOnce(&mut ObjectiveOptions),
    ) -> Result<bool> {
        let _permit = self.global_permit(token);
        self.structure.try_write(token, |structure| {
            let old = structure.objective(name)?;
            let mut new = Objective::clone(old);
            change(&mut new.options);
            let changed = new != **old;
            if changed {
                self.edits.lock().note_objective(&new);
                structure.put_objective(Arc::new(new));
            }
            Ok(changed)
        })
    }

    /// Shows an objective in a slot, or clears the slot. Returns whether that changed it.
    pub fn set_display(
        &self,
        token: &GlobalToken,
        slot: DisplaySlot,
        objective: Option<&str>,
    ) -> Result<bool> {
        let _permit = self.global_permit(token);
        let changed = self.structure.try_write(token, |it| it.set_slot(slot, objective))?;
        self.edits.lock().unsaved.header |= changed;
        Ok(changed)
    }

    /// Adds a team. Its display name defaults to its name.
    pub fn add_team(
        &self,
        token: &GlobalToken,
        name: &str,
        display_name: Option<Text>,
    ) -> Result<Arc<Team>> {
        let _permit = self.global_permit(token);
        let options = TeamOptions::new(display_name.unwrap_or_else(|| name.into()));
        let name = checked_name(name)?;
        let team = self.structure.try_write(token, |structure| {
            if structure.teams.contains_key(&name) {
                return Err(Error::DuplicateTeam(name));
            }
            let team = Arc::new(Team { name: name.clone(), options, id: structure.new_id() });
            structure.teams.insert(name, team.clone());
            Ok(team)
        })?;
        self.edits.lock().note_team(&team).header = true;
        Ok(team)
    }

    /// Removes a team. Its members are left with none.
    pub fn remove_team(&self, token: &GlobalToken, name: &str) -> Result<Arc<Team>> {
        let _permit = self.global_permit(token);
        let team = self.structure().team(name)?.clone();
        // A join finds its team under this lock, so none falls between the two steps.
        let mut roster = self.roster.lock();
        roster.empty(name);
        self.structure.write(token, |structure| structure.teams.remove(name));
        drop(roster);
        self.edits.lock().note_team(&team).header = true;
        Ok(team)
    }

    /// Changes a team's options. Returns whether they differ now.
    pub fn modify_team(
        &self,
        token: &GlobalToken,
        name: &str,
        change: impl FnOnce(&mut TeamOptions),
    ) -> Result<bool> {
        let _permit = self.global_permit(token);
        self.structure.try_write(token, |structure| {
            let old = structure.team(name)?;
            let mut new = Team::clone(old);
            change(&mut new.options);
            let changed = new != **old;
            if changed {
                self.edits.lock().note_team(&new);
                structure.teams.insert(new.name.clone(), Arc::new(new));
            }
            Ok(changed)
        })
    }

    /// Takes a dead entity's scores and team away.
    pub fn forget(&self, holder: &str) {
        let _permit = self.gate.permit();
        self.reset_all(holder);
        self.leave(holder);
    }

    #[track_caller]
    fn global_permit(&self, token: &GlobalToken) -> Option<Pass<'_>> {
        self.owner.assert(token);
        let permit = self.gate.permit();
        self.edits.lock().in_use = true;
        permit
    }
}

impl Edits {
    fn note_objective(&mut self, objective: &Objective) -> &mut UnsavedStructure {
        self.unsaved.objectives.insert(objective.id, objective.name.clone());
        &mut self.unsaved
    }

    fn note_team(&mut self, team: &Team) -> &mut UnsavedStructure {
        self.unsent_teams.insert(team.name.clone());
        self.unsaved.teams.insert(team.id, team.name.clone());
        &mut self.unsaved
    }
}

fn checked_name(name: &str) -> Result<Name> {
    match name.len() {
        1..=MAX_NAME_BYTES => Ok(name.into()),
        bytes => Err(Error::BadName { bytes }),
    }
}
