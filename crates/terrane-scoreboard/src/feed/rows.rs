//! The scores of one displayed objective that clients have: its first rows, and those of players.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::sync::Arc;

use super::ranking::Ranking;
use super::{Change, Players};
use crate::shard::{Row, Shards};
use crate::{Name, Objective, Score};

pub(super) struct Rows {
    pub objective: Arc<Objective>,
    pub sent: BTreeMap<Name, Score>,
    /// It is `None` until the objective's scores have been read.
    ranking: Option<Ranking>,
    leaders: BTreeSet<Name>,
    leaders_may_differ: bool,
    /// The holders whose row may differ from what was sent.
    stale: BTreeSet<Name>,
}

impl Rows {
    pub fn new(objective: Arc<Objective>, players: &Players) -> Self {
        Self {
            objective,
            sent: BTreeMap::new(),
            ranking: None,
            leaders: BTreeSet::new(),
            leaders_may_differ: true,
            stale: players.keys().cloned().collect(),
        }
    }

    pub fn note_score(&mut self, holder: Name, value: Option<i32>, players: &Players) {
        if let Some(ranking) = &mut self.ranking {
            ranking.update(&holder, value);
        }
        self.leaders_may_differ = true;
        if self.leaders.contains(&holder) || players.contains_key(&holder) {
            self.stale.insert(holder);
        }
    }

    /// Notes that a player has joined or left.
    pub fn note_player(&mut self, name: &Name) {
        self.stale.insert(name.clone());
    }

    /// Appends the changes for clients, and returns the holders whose row came or went.
    pub fn diff(&mut self, shards: &Shards, players: &Players, out: &mut Vec<Change>) -> Vec<Name> {
        if take(&mut self.leaders_may_differ) {
            let leaders = self.find_leaders(shards);
            self.stale.extend(leaders.symmetric_difference(&self.leaders).cloned());
            self.leaders = leaders;
        }
        let mut came_or_went = Vec::new();
        for holder in take(&mut self.stale) {
            let is_wanted = self.leaders.contains(&holder) || players.contains_key(&holder);
            let score = if is_wanted { self.read(shards, &holder) } else { None };
            if self.sent.get(&holder) == score.as_ref() {
                continue;
            }
            let Some(score) = score else {
                self.sent.remove(&holder);
                came_or_went.push(holder.clone());
                out.push(Change::ResetScore { holder, objective: self.objective.name.clone() });
                continue;
            };
            out.push(self.set_score(&holder, &score));
            if self.sent.insert(holder.clone(), score).is_none() {
                came_or_went.push(holder);
            }
        }
        came_or_went
    }

    pub fn set_score(&self, holder: &Name, score: &Score) -> Change {
        Change::SetScore {
            holder: holder.clone(),
            objective: self.objective.name.clone(),
            value: score.value,
            display_name: score.display_name.clone(),
            number_format: score.number_format.clone(),
        }
    }

    fn find_leaders(&mut self, shards: &Shards) -> BTreeSet<Name> {
        let id = self.objective.id;
        let ranking = self.ranking.get_or_insert_with(|| Ranking::from_scan(shards, id));
        if ranking.is_depleted() {
            *ranking = Ranking::from_index(shards, id);
        }
        ranking.leaders()
    }

    fn read(&self, shards: &Shards, holder: &str) -> Option<Score> {
        let row = Row::of(holder);
        let score = shards.of(row).lock().pages.get(self.objective.id, row)?.clone();
        // Clients are not told about a trigger's lock.
        Some(Score { enabled: false, ..score })
    }
}
