//! What clients are told.
//!
//! The feed keeps a copy of what clients have. Dirty sets only say where to look: every change is
//! a difference between that copy and the present, so it is valid whatever happened in between.
//!
//! The copy holds what a client can show, so its size does not follow the size of the board.

mod ranking;
mod rows;
mod teams;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::{replace, take};
use std::sync::Arc;

use terrane_data::Text;
use terrane_sync::GlobalToken;

pub use self::ranking::LEADING_ROWS;
pub(crate) use self::ranking::SidebarRank;
use self::rows::Rows;
pub use self::teams::MAX_SENT_ENTITIES;
use self::teams::Teams;
use crate::shard::{Row, Shard, Shards};
use crate::structure::Id;
use crate::{DisplaySlot, Membership, Name, NumberFormat, Objective, Scoreboard, Structure, Team};

/// Longer lists of members are split over several changes, to keep packets small.
pub const MAX_HOLDERS_PER_CHANGE: usize = 1024;

/// One step for a client's copy of the board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Change {
    AddObjective(Arc<Objective>),
    UpdateObjective(Arc<Objective>),
    /// Also removes its scores and clears its slots.
    RemoveObjective(Name),
    SetDisplay {
        slot: DisplaySlot,
        objective: Option<Name>,
    },
    SetScore {
        holder: Name,
        objective: Name,
        value: i32,
        display_name: Option<Text>,
        number_format: Option<NumberFormat>,
    },
    ResetScore {
        holder: Name,
        objective: Name,
    },
    /// The team starts with no members.
    AddTeam(Arc<Team>),
    UpdateTeam(Arc<Team>),
    /// Also leaves its members with no team.
    RemoveTeam(Name),
    /// The holders are on no team.
    Join {
        team: Name,
        holders: Vec<Name>,
    },
    /// The holders are on this team.
    Leave {
        team: Name,
        holders: Vec<Name>,
    },
}

impl Scoreboard {
    /// The changes, in order, that bring clients from the last call to the present. Call it once a
    /// tick and send the result to everybody.
    pub fn changes(&self, token: &GlobalToken) -> Vec<Change> {
        self.owner.assert(token);
        let mut feed = self.feed.lock();
        // Only this thread adds and removes teams, so the two snapshots agree.
        let old_structure = replace(&mut feed.structure, self.structure.share());
        let mut roster = self.roster.lock();
        let (membership, moved) = (roster.current(), take(&mut roster.moves.unsent));
        drop(roster);
        let mut edits = self.edits.lock();
        edits.in_use = true;
        let teams = take(&mut edits.unsent_teams);
        drop(edits);

        let mut out = Vec::new();
        let fresh = match Arc::ptr_eq(&old_structure, &feed.structure) {
            true => Vec::new(),
            false => feed.diff_displays(&old_structure, &mut out),
        };
        feed.diff_scores(&self.shards, &fresh, &mut out);
        feed.diff_teams(&membership, teams, moved, &mut out);
        out
    }

    /// The changes that bring a joining client to where the last [`changes`](Self::changes) left
    /// the others. It visits only what it returns, and takes no lock that a region uses.
    pub fn client_state(&self, token: &GlobalToken) -> Vec<Change> {
        self.owner.assert(token);
        let feed = self.feed.lock();
        let mut out = Vec::new();
        out.extend(feed.shown.values().map(|shown| Change::AddObjective(shown.objective.clone())));
        out.extend(DisplaySlot::all().filter_map(|slot| {
            let objective = Some(feed.structure.displayed(slot)?.name.clone());
            Some(Change::SetDisplay { slot, objective })
        }));
        for rows in feed.shown.values() {
            out.extend(rows.sent.iter().map(|(holder, score)| rows.set_score(holder, score)));
        }
        feed.teams.replay(&mut out);
        out
    }

    /// From the next [`changes`](Self::changes), clients get this player's scores and team.
    pub fn note_online(&self, token: &GlobalToken, player: &Name) {
        self.owner.assert(token);
        let mut feed = self.feed.lock();
        *feed.players.entry(player.clone()).or_default() += 1;
        feed.note_player(player);
    }

    /// Undoes one [`note_online`](Self::note_online).
    pub fn note_offline(&self, token: &GlobalToken, player: &Name) {
        self.owner.assert(token);
        let mut feed = self.feed.lock();
        let Some(count) = feed.players.get_mut(player) else { return };
        *count -= 1;
        if *count == 0 {
            feed.players.remove(player);
            feed.note_player(player);
        }
    }
}

/// What clients have.
#[derive(Default)]
pub(crate) struct Feed {
    structure: Arc<Structure>,
    players: Players,
    shown: BTreeMap<Id, Rows>,
    teams: Teams,
}

/// How many players of each name are online. Two accounts can have one name behind a proxy.
type Players = HashMap<Name, usize>;

impl Feed {
    fn note_player(&mut self, name: &Name) {
        for rows in self.shown.values_mut() {
            rows.note_player(name);
        }
        self.teams.note_shown(name.clone());
    }

    /// Returns the objectives that are new to clients.
    fn diff_displays(&mut self, old: &Structure, out: &mut Vec<Change>) -> Vec<Id> {
        let displayed = DisplaySlot::all().filter_map(|slot| self.structure.displayed(slot));
        let displayed: BTreeMap<_, _> = displayed.map(|it| (it.id, it)).collect();
        // Removals go first, because a new objective may have the name of a removed one.
        for (_, gone) in self.shown.extract_if(.., |id, _| !displayed.contains_key(id)) {
            out.push(Change::RemoveObjective(gone.objective.name.clone()));
            for holder in gone.sent.into_keys() {
                self.teams.note_shown(holder);
            }
        }
        let mut fresh = Vec::new();
        for (&id, &objective) in &displayed {
            let shown = self.shown.entry(id).or_insert_with(|| {
                fresh.push(id);
                out.push(Change::AddObjective(objective.clone()));
                Rows::new(objective.clone(), &self.players)
            });
            let before = replace(&mut shown.objective, objective.clone());
            if !before.options.looks_like(&objective.options) {
                out.push(Change::UpdateObjective(objective.clone()));
            }
        }
        for slot in DisplaySlot::all() {
            let before =
                old.displayed(slot).map(|it| it.id).filter(|id| displayed.contains_key(id));
            let now = self.structure.displayed(slot);
            if before != now.map(|it| it.id) {
                out.push(Change::SetDisplay { slot, objective: now.map(|it| it.name.clone()) });
            }
        }
        fresh
    }

    fn diff_scores(&mut self, shards: &Shards, fresh: &[Id], out: &mut Vec<Change>) {
        let mut freed_after_unlocking = Vec::new();
        for shard in shards.iter() {
            // Watching starts before any score is read, so no write is missed. One that is both
            // read now and noted for the next tick makes no second change.
            let mut shard = shard.lock();
            let Shard { watched, sidebar_order, .. } = &mut *shard;
            for hidden in watched.extract_if(.., |id| !self.shown.contains_key(id)) {
                freed_after_unlocking.extend(sidebar_order.take(hidden));
            }
            shard.watched.extend(fresh);
            if shard.unsent.is_empty() {
                continue;
            }
            let (pages, unsent) = (shard.pages.clone(), take(&mut shard.unsent));
            drop(shard);
            for (id, holder) in unsent {
                if let Some(rows) = self.shown.get_mut(&id) {
                    let value = pages.get(id, Row::of(&holder)).map(|score| score.value);
                    rows.note_score(holder, value, &self.players);
                }
            }
        }
        for rows in self.shown.values_mut() {
            for holder in rows.diff(shards, &self.players, out) {
                self.teams.note_shown(holder);
            }
        }
    }

    fn diff_teams(
        &mut self,
        membership: &Membership,
        edited: BTreeSet<Name>,
        moved: impl IntoIterator<Item = Name>,
        out: &mut Vec<Change>,
    ) {
        let is_shown = |holder: &Name| {
            self.players.contains_key(holder)
                || self.shown.values().any(|rows| rows.sent.contains_key(holder))
        };
        for holder in moved {
            let (has_team, is_shown) = (membership.team_of(&holder).is_some(), is_shown(&holder));
            self.teams.note_move(holder, has_team, is_shown);
        }
        self.teams.diff((&self.structure, membership), edited, is_shown, out);
    }
}
