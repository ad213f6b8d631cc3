//! A client's copy of the board. It panics on any change that is invalid or needless.

use std::collections::BTreeMap;

use terrane_data::Text;
use terrane_scoreboard::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Client {
    objectives: BTreeMap<Name, (Text, RenderType, Option<NumberFormat>)>,
    slots: BTreeMap<DisplaySlot, Name>,
    /// By objective and holder.
    scores: BTreeMap<(Name, Name), Score>,
    teams: BTreeMap<Name, TeamOptions>,
    members: BTreeMap<Name, Name>,
}

impl Client {
    pub fn from(changes: Vec<Change>) -> Self {
        let mut client = Self::default();
        client.apply(changes);
        client
    }

    /// What a client should have, going by the board's reads.
    pub fn expected(board: &Scoreboard) -> Self {
        let (mut client, structure) = (Self::default(), board.structure());
        for slot in DisplaySlot::all() {
            let Some(objective) = structure.displayed(slot) else { continue };
            client.slots.insert(slot, objective.name.clone());
            client.objectives.insert(objective.name.clone(), objective_look(objective));
            for (holder, score) in board.scores_in(&objective.name).unwrap() {
                let score = Score { enabled: false, ..score };
                client.scores.insert((objective.name.clone(), holder), score);
            }
        }
        for team in structure.teams() {
            client.teams.insert(team.name.clone(), team_look(team));
            for holder in board.membership().members(&team.name) {
                client.members.insert(holder.clone(), team.name.clone());
            }
        }
        client
    }

    /// An objective's holders and their values.
    pub fn rows(&self, objective: &str) -> BTreeMap<Name, i32> {
        let rows = self.scores.iter().filter(|((of, _), _)| **of == *objective);
        rows.map(|((_, holder), score)| (holder.clone(), score.value)).collect()
    }

    /// Each holder's team.
    pub fn members(&self) -> &BTreeMap<Name, Name> {
        &self.members
    }

    pub fn apply(&mut self, changes: Vec<Change>) {
        changes.into_iter().for_each(|change| self.apply_one(change));
    }

    fn apply_one(&mut self, change: Change) {
        match change {
            Change::AddObjective(it) => {
                assert_eq!(self.objectives.insert(it.name.clone(), objective_look(&it)), None);
            }
            Change::UpdateObjective(it) => {
                let old = self.objectives.insert(it.name.clone(), objective_look(&it));
                assert_ne!(old.unwrap(), objective_look(&it));
            }
            Change::RemoveObjective(name) => {
                self.objectives.remove(&name).unwrap();
                self.slots.retain(|_, shown| *shown != name);
                self.scores.retain(|(objective, _), _| *objective != name);
            }
            Change::SetDisplay { slot, objective: None } => drop(self.slots.remove(&slot).unwrap()),
            Change::SetDisplay { slot, objective: Some(name) } => {
                assert!(self.objectives.contains_key(&name));
                assert_ne!(self.slots.insert(slot, name.clone()), Some(name));
            }
            Change::SetScore { holder, objective, value, display_name, number_format } => {
                assert!(self.slots.values().any(|shown| *shown == objective));
                let score = Score { value, enabled: false, display_name, number_format };
                assert_ne!(self.scores.insert((objective, holder), score.clone()), Some(score));
            }
            Change::ResetScore { holder, objective } => {
                self.scores.remove(&(objective, holder)).unwrap();
            }
            Change::AddTeam(it) => {
                assert_eq!(self.teams.insert(it.name.clone(), team_look(&it)), None);
            }
            Change::UpdateTeam(it) => {
                let old = self.teams.insert(it.name.clone(), team_look(&it));
                assert_ne!(old.unwrap(), team_look(&it));
            }
            Change::RemoveTeam(name) => {
                self.teams.remove(&name).unwrap();
                self.members.retain(|_, team| *team != name);
            }
            Change::Join { team, holders } => {
                assert!(self.teams.contains_key(&team) && !holders.is_empty());
                for holder in holders {
                    assert_eq!(self.members.insert(holder, team.clone()), None);
                }
            }
            Change::Leave { team, holders } => {
                assert!(!holders.is_empty());
                for holder in holders {
                    assert_eq!(self.members.remove(&holder), Some(team.clone()));
                }
            }
        }
    }
}

fn objective_look(
    Objective { options, .. }: &Objective,
) -> (Text, RenderType, Option<NumberFormat>) {
    (options.display_name.clone(), options.render_type, options.number_format.clone())
}

fn team_look(team: &Team) -> TeamOptions {
    TeamOptions { death_message_visibility: Visibility::Always, ..team.options.clone() }
}
