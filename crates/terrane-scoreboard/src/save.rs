//! The board as plain data for a save: what had changed at a cut, and what to start from.

use std::collections::HashSet;
use std::mem::take;
use std::sync::Arc;

use terrane_sync::{GlobalToken, Swmr};

use crate::board::UnsavedStructure;
use crate::membership::Roster;
use crate::shard::{Pages, Shards, shard_of};
use crate::{
    DisplaySlot, Id, MemberPage, Membership, Name, Objective, PageKey, PageNumber, RestoreError,
    ScorePage, Scoreboard, Structure, Team,
};

/// The part of a board that belongs to no objective or team.
#[derive(Debug, Default)]
pub struct Header {
    /// How many [`Id`]s have been given out.
    pub ids_used: u64,
    /// Each slot that shows something, with the name of its objective.
    pub displays: Vec<(DisplaySlot, Name)>,
}

/// All that a board holds.
#[derive(Debug, Default)]
pub struct Contents {
    /// The ids used and the display slots.
    pub header: Header,
    /// Every objective.
    pub objectives: Vec<Objective>,
    /// Every team.
    pub teams: Vec<Team>,
    /// Each holder that is on a team, with the name of that team.
    pub members: Vec<(Name, Name)>,
    /// Every page of scores. None may be empty.
    pub scores: Vec<(PageKey, ScorePage)>,
}

/// The parts of a board that had changed by a cut, as they were at that cut. In the lists, `None`
/// stands for a part that is gone.
#[derive(Debug, Default)]
pub struct Delta {
    /// The header, if it changed.
    pub header: Option<Header>,
    /// The objectives that changed.
    pub objectives: Vec<(Id, Option<Arc<Objective>>)>,
    /// The teams that changed.
    pub teams: Vec<(Id, Option<Arc<Team>>)>,
    /// The pages of members that changed.
    pub members: Vec<(PageNumber, Option<MemberPage>)>,
    /// The pages of scores that changed.
    pub scores: Vec<(PageKey, Option<ScorePage>)>,
}

impl Scoreboard {
    /// Fills a new board, and counts all of it as saved. Once the board has been filled, changed,
    /// sent or frozen, this is an error.
    pub fn restore_all(&mut self, contents: Contents) -> Result<(), RestoreError> {
        if self.edits.lock().in_use {
            return Err(RestoreError::AfterStartUp);
        }
        let structure = restore_structure(contents.header, contents.objectives, contents.teams)?;
        let membership = restore_membership(contents.members, &structure)?;
        self.shards = restore_scores(contents.scores, &structure)?;
        // Clients have none of it yet.
        let members = membership.by_holder.values().flat_map(|page| page.keys().cloned()).collect();
        self.roster = Roster::new(membership);
        self.roster.lock().moves.unsent = members;
        let mut edits = self.edits.lock();
        edits.unsent_teams = structure.teams.keys().cloned().collect();
        edits.in_use = true;
        self.structure = Swmr::new(&self.owner, structure);
        Ok(())
    }

    /// Keeps this instant for [`take_unsaved`](Self::take_unsaved). Call it while the gate is shut.
    /// Its cost does not depend on how much the board holds or how much has changed.
    pub fn freeze(&self) {
        let mut roster = self.roster.lock();
        let (membership, member_pages) = (roster.current(), take(&mut roster.moves.unsaved));
        drop(roster);
        let (pages, score_pages) = (self.shards.iter().map(|shard| shard.lock()))
            .map(|mut shard| (shard.pages.clone(), take(&mut shard.unsaved)))
            .unzip();
        let mut edits = self.edits.lock();
        edits.in_use = true;
        let unsaved = Unsaved { structure: take(&mut edits.unsaved), member_pages, score_pages };
        let structure = self.structure.share();
        self.frozen.lock().push(Frozen { structure, membership, pages, unsaved });
    }

    /// Takes what had changed by the latest [`freeze`](Self::freeze), and with `everything` also
    /// what had not. It copies no page. Returns `None` if there was no freeze since the last call.
    pub fn take_unsaved(&self, token: &GlobalToken, everything: bool) -> Option<Delta> {
        self.owner.assert(token);
        let mut cuts = take(&mut *self.frozen.lock());
        let mut latest = cuts.pop()?;
        // These cuts were never taken, because their saves were abandoned.
        for earlier in cuts {
            latest.unsaved.absorb(earlier.unsaved);
        }
        if everything {
            latest.mark_all_unsaved();
        }
        Some(latest.into_delta())
    }
}

/// The board at one cut.
pub(crate) struct Frozen {
    structure: Arc<Structure>,
    membership: Arc<Membership>,
    /// By shard.
    pages: Vec<Pages>,
    unsaved: Unsaved,
}

struct Unsaved {
    structure: UnsavedStructure,
    member_pages: HashSet<PageNumber>,
    /// By shard.
    score_pages: Vec<HashSet<PageKey>>,
}

impl Unsaved {
    fn absorb(&mut self, other: Self) {
        self.structure.header |= other.structure.header;
        self.structure.objectives.extend(other.structure.objectives);
        self.structure.teams.extend(other.structure.teams);
        self.member_pages.extend(other.member_pages);
        for (ours, theirs) in self.score_pages.iter_mut().zip(other.score_pages) {
            ours.extend(theirs);
        }
    }
}

impl Frozen {
    fn mark_all_unsaved(&mut self) {
        let Unsaved { structure, member_pages, score_pages } = &mut self.unsaved;
        structure.header = true;
        structure.objectives.extend(self.structure.objectives().map(|it| (it.id, it.name.clone())));
        structure.teams.extend(self.structure.teams.values().map(|it| (it.id, it.name.clone())));
        member_pages.extend(self.membership.by_holder.keys().copied());
        for (unsaved, pages) in score_pages.iter_mut().zip(&self.pages) {
            unsaved.extend(pages.0.keys().copied());
        }
    }

    fn into_delta(self) -> Delta {
        let Self { structure, membership, pages, unsaved } = self;
        let mut delta = Delta::default();
        if unsaved.structure.header {
            let displays = DisplaySlot::all()
                .filter_map(|slot| Some((slot, structure.displayed(slot)?.name.clone())));
            delta.header =
                Some(Header { ids_used: structure.ids_used, displays: displays.collect() });
        }
        for (id, name) in unsaved.structure.objectives {
            let objective = structure.objective(&name).ok().filter(|it| it.id == id);
            delta.objectives.push((id, objective.cloned()));
        }
        for (id, name) in unsaved.structure.teams {
            let team = structure.teams.get(&name).filter(|it| it.id == id);
            delta.teams.push((id, team.cloned()));
        }
        for number in unsaved.member_pages {
            delta
                .members
                .push((number, membership.by_holder.get(&number).cloned().map(MemberPage)));
        }
        delta.scores.reserve(unsaved.score_pages.iter().map(HashSet::len).sum());
        for key in unsaved.score_pages.into_iter().flatten() {
            delta.scores.push((key, pages[shard_of(key.1)].0.get(&key).cloned()));
        }
        delta
    }
}

fn restore_structure(
    header: Header,
    objectives: Vec<Objective>,
    teams: Vec<Team>,
) -> Result<Structure, RestoreError> {
    let mut structure = Structure::default();
    structure.ids_used = header.ids_used;
    for objective in objectives {
        structure.put_objective(Arc::new(objective));
    }
    for team in teams {
        structure.teams.insert(team.name.clone(), Arc::new(team));
    }
    for (slot, objective) in header.displays {
        if structure.set_slot(slot, Some(&objective)).is_err() {
            return Err(RestoreError::UnknownObjective(objective));
        }
    }
    Ok(structure)
}

fn restore_membership(
    members: Vec<(Name, Name)>,
    structure: &Structure,
) -> Result<Membership, RestoreError> {
    let mut membership = Membership::default();
    for (holder, team) in members {
        let team = structure.teams.get(&team).ok_or(RestoreError::UnknownTeam(team))?;
        membership.insert(holder, team);
    }
    Ok(membership)
}

fn restore_scores(
    pages: Vec<(PageKey, ScorePage)>,
    structure: &Structure,
) -> Result<Shards, RestoreError> {
    let live: HashSet<_> = structure.objectives().map(|objective| objective.id).collect();
    let shards = Shards::new();
    for ((id, number), page) in pages {
        let found = page.keys().next().map(|holder| PageNumber::of(holder));
        if !live.contains(&id) || found != Some(number) {
            return Err(RestoreError::MisplacedScores((id, number)));
        }
        shards.insert_loaded((id, number), page);
    }
    Ok(shards)
}
