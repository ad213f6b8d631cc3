//! The part of the scoreboard that only the global tick writes.

use std::sync::Arc;

use imbl::{HashMap, OrdMap, OrdSet};

use crate::{Criterion, DisplaySlot, Error, Name, Objective, Result, Team};

/// The objectives, display slots and teams at one moment.
#[derive(Clone, Debug, Default)]
pub struct Structure {
    objectives: OrdMap<Name, Arc<Objective>>,
    by_criterion: HashMap<Criterion, OrdSet<Name>>,
    slots: [Option<Name>; DisplaySlot::COUNT],
    pub(crate) teams: OrdMap<Name, Arc<Team>>,
    pub(crate) ids_used: u64,
}

/// Tells an objective or a team from every other that had or will have its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl Structure {
    /// The objective of this name.
    pub fn objective(&self, name: &str) -> Result<&Arc<Objective>> {
        self.objectives.get(name).ok_or_else(|| Error::UnknownObjective(name.into()))
    }

    /// Every objective, by name.
    pub fn objectives(&self) -> impl Iterator<Item = &Arc<Objective>> {
        self.objectives.values()
    }

    /// The objectives with this criterion, by name.
    pub fn tracking(&self, criterion: Criterion) -> impl Iterator<Item = &Arc<Objective>> {
        self.by_criterion.get(&criterion).into_iter().flatten().map(|name| &self.objectives[name])
    }

    /// What a slot shows.
    pub fn displayed(&self, slot: DisplaySlot) -> Option<&Arc<Objective>> {
        self.slots[usize::from(slot.id())].as_ref().map(|name| &self.objectives[name])
    }

    /// The team of this name.
    pub fn team(&self, name: &str) -> Result<&Arc<Team>> {
        self.teams.get(name).ok_or_else(|| Error::UnknownTeam(name.into()))
    }

    /// Every team, by name.
    pub fn teams(&self) -> impl Iterator<Item = &Arc<Team>> {
        self.teams.values()
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.ids_used += 1;
        Id(self.ids_used)
    }

    /// Adds an objective, or replaces one that has the same criterion.
    pub(crate) fn put_objective(&mut self, objective: Arc<Objective>) {
        self.by_criterion.entry(objective.criterion).or_default().insert(objective.name.clone());
        self.objectives.insert(objective.name.clone(), objective);
    }

    pub(crate) fn remove_objective(&mut self, Objective { name, criterion, .. }: &Objective) {
        self.objectives.remove(name);
        self.by_criterion.entry(*criterion).or_default().remove(name);
        for slot in &mut self.slots {
            slot.take_if(|shown| shown == name);
        }
    }

    /// Returns whether the slot changed.
    pub(crate) fn set_slot(&mut self, slot: DisplaySlot, objective: Option<&str>) -> Result<bool> {
        let name = objective.map(|name| self.objective(name)).transpose()?;
        let name = name.map(|objective| objective.name.clone());
        Ok(std::mem::replace(&mut self.slots[usize::from(slot.id())], name.clone()) != name)
    }
}
