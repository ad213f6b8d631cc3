//! The teams and members that clients have.
//!
//! A client shows the team of a player and of a sidebar's row, and it pushes mobs by their teams.
//! It gets those, and as many other members and teams as a small board has, for its completions.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::{Change, MAX_HOLDERS_PER_CHANGE};
use crate::{Membership, Name, Structure, Team};

/// How many members that are entities clients get. The rest wait for one of those to leave.
pub const MAX_SENT_ENTITIES: usize = 32_768;
/// How many members clients get although they cannot show them, and how long their names may be.
const SPARE_MEMBERS: usize = 64;
const SPARE_MEMBER_BYTES: usize = 64;
/// How many teams clients get whether or not they have any of their members.
const SPARE_TEAMS: usize = 256;

#[derive(Default)]
pub(super) struct Teams {
    sent: BTreeMap<Name, SentTeam>,
    sent_team_of: HashMap<Name, Name>,
    entities: HashSet<Name>,
    waiting_entities: BTreeSet<Name>,
    spare_members: HashSet<Name>,
    spare_teams: HashSet<Name>,
    /// The holders whose team may differ from what was sent.
    stale: BTreeSet<Name>,
}

struct SentTeam {
    team: Arc<Team>,
    members: BTreeSet<Name>,
}

/// The holders that clients must take off one team, and those that they must put on it.
#[derive(Default)]
struct Moves {
    leaving: Vec<Name>,
    joining: Vec<Name>,
}

impl Teams {
    /// Notes that clients may have begun or ceased to show a holder.
    pub fn note_shown(&mut self, holder: Name) {
        self.stale.insert(holder);
    }

    /// Notes that a holder has changed teams.
    pub fn note_move(&mut self, holder: Name, has_team: bool, is_shown: bool) {
        if !has_team {
            self.entities.remove(&holder);
            self.waiting_entities.remove(&holder);
            self.spare_members.remove(&holder);
        } else if is_entity(&holder) {
            if !self.entities.contains(&holder) {
                self.waiting_entities.insert(holder.clone());
            }
        } else if self.spare_members.len() < SPARE_MEMBERS && holder.len() <= SPARE_MEMBER_BYTES {
            self.spare_members.insert(holder.clone());
        }
        if is_shown || self.is_admitted(&holder) || self.sent_team_of.contains_key(&holder) {
            self.stale.insert(holder);
        }
    }

    /// A team that was removed and added again is, to clients, one team that has changed.
    pub fn diff(
        &mut self,
        (structure, membership): (&Structure, &Membership),
        edited: BTreeSet<Name>,
        is_shown: impl Fn(&Name) -> bool,
        out: &mut Vec<Change>,
    ) {
        self.admit_entities();
        let mut moves = self.take_moves(membership, is_shown);
        for name in edited {
            if !structure.teams.contains_key(&name) {
                self.spare_teams.remove(&name);
            } else if self.spare_teams.len() < SPARE_TEAMS {
                self.spare_teams.insert(name.clone());
            }
            moves.entry(name).or_default();
        }
        // A client wants a holder off its old team before it is put on the next.
        let (mut edits, mut joins) = (Vec::new(), Vec::new());
        for (name, Moves { leaving, joining }) in moves {
            let (before, mut members) = match self.sent.remove(&name) {
                Some(SentTeam { team, members }) => (Some(team), members),
                None => (None, BTreeSet::new()),
            };
            for holder in &leaving {
                members.remove(holder);
            }
            members.extend(joining.iter().cloned());
            let is_wanted = !members.is_empty() || self.spare_teams.contains(&name);
            let Some(team) = structure.teams.get(&name).filter(|_| is_wanted) else {
                edits.extend(before.map(|_| Change::RemoveTeam(name)));
                continue;
            };
            match before {
                None => edits.push(Change::AddTeam(team.clone())),
                Some(before) if before.options.looks_like(&team.options) => {}
                Some(_) => edits.push(Change::UpdateTeam(team.clone())),
            }
            out.extend(
                batches(&leaving).map(|holders| Change::Leave { team: name.clone(), holders }),
            );
            joins.extend(
                batches(&joining).map(|holders| Change::Join { team: name.clone(), holders }),
            );
            self.sent.insert(name, SentTeam { team: team.clone(), members });
        }
        out.extend(edits);
        out.extend(joins);
    }

    /// Appends all that clients have, for one that joins.
    pub fn replay(&self, out: &mut Vec<Change>) {
        for (name, SentTeam { team, members }) in &self.sent {
            out.push(Change::AddTeam(team.clone()));
            let members = Vec::from_iter(members.iter().cloned());
            out.extend(
                batches(&members).map(|holders| Change::Join { team: name.clone(), holders }),
            );
        }
    }

    fn admit_entities(&mut self) {
        while self.entities.len() < MAX_SENT_ENTITIES
            && let Some(entity) = self.waiting_entities.pop_first()
        {
            self.entities.insert(entity.clone());
            self.stale.insert(entity);
        }
    }

    fn take_moves(
        &mut self,
        membership: &Membership,
        is_shown: impl Fn(&Name) -> bool,
    ) -> BTreeMap<Name, Moves> {
        let mut moves = BTreeMap::<Name, Moves>::new();
        for holder in std::mem::take(&mut self.stale) {
            let is_wanted = self.is_admitted(&holder) || is_shown(&holder);
            let to = membership.team_of(&holder).filter(|_| is_wanted);
            if self.sent_team_of.get(&holder) == to {
                continue;
            }
            if let Some(from) = self.sent_team_of.remove(&holder) {
                moves.entry(from).or_default().leaving.push(holder.clone());
            }
            if let Some(to) = to {
                self.sent_team_of.insert(holder.clone(), to.clone());
                moves.entry(to.clone()).or_default().joining.push(holder);
            }
        }
        moves
    }

    fn is_admitted(&self, holder: &Name) -> bool {
        self.entities.contains(holder) || self.spare_members.contains(holder)
    }
}

/// An entity that is not a player goes by its UUID.
fn is_entity(holder: &str) -> bool {
    const UUID_BYTES: usize = 36;
    holder.len() == UUID_BYTES && terrane_data::Uuid::try_parse(holder).is_ok()
}

fn batches(holders: &[Name]) -> impl Iterator<Item = Vec<Name>> {
    holders.chunks(MAX_HOLDERS_PER_CHANGE).map(<[Name]>::to_vec)
}
