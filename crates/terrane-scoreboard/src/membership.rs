//! Who is on which team.
//!
//! Writers take one lock, change a copy of both indexes and publish it whole. Readers take no lock.

use std::collections::HashSet as PlainSet;
use std::sync::Arc;

use imbl::{HashMap, HashSet};
use terrane_sync::shim::{ArcGuard, ArcSwap, Mutex, MutexGuard};

use crate::page::PageNumber;
use crate::structure::Id;
use crate::{Name, Result, Scoreboard, Team};

/// Every team's members at one moment. Its two indexes always agree.
#[derive(Clone, Debug, Default)]
pub struct Membership {
    /// No page and no set is empty.
    pub(crate) by_holder: HashMap<PageNumber, HashMap<Name, Seat>>,
    by_team: HashMap<Name, HashSet<Name>>,
}

impl Membership {
    /// The name of a holder's team.
    pub fn team_of(&self, holder: &str) -> Option<&Name> {
        self.seat(holder).map(|seat| &seat.team)
    }

    /// A team's members, in no particular order. An unknown team has none.
    pub fn members(&self, team: &str) -> impl Iterator<Item = &Name> {
        self.by_team.get(team).into_iter().flatten()
    }

    fn seat(&self, holder: &str) -> Option<&Seat> {
        self.by_holder.get(&PageNumber::of(holder))?.get(holder)
    }

    pub(crate) fn insert(&mut self, holder: Name, team: &Team) {
        let seat = Seat { team: team.name.clone(), id: team.id };
        let page = self.by_holder.entry(PageNumber::of(&holder)).or_default();
        if let Some(old) = page.insert(holder.clone(), seat) {
            self.remove_from_set(&holder, &old.team);
        }
        self.by_team.entry(team.name.clone()).or_default().insert(holder);
    }

    fn remove_from_page(&mut self, holder: &str) {
        let number = PageNumber::of(holder);
        let page = self.by_holder.get_mut(&number).expect("a member has a page");
        page.remove(holder);
        if page.is_empty() {
            self.by_holder.remove(&number);
        }
    }

    fn remove_from_set(&mut self, holder: &str, team: &str) {
        let members = self.by_team.get_mut(team).expect("a member's team has a set");
        members.remove(holder);
        if members.is_empty() {
            self.by_team.remove(team);
        }
    }
}

impl Scoreboard {
    /// Every team's members as they are now. It takes no lock.
    pub fn membership(&self) -> ArcGuard<Membership> {
        self.roster.published.load()
    }

    /// A holder's team. It takes no lock.
    pub fn team_of(&self, holder: &str) -> Option<Arc<Team>> {
        let membership = self.membership();
        let seat = membership.seat(holder)?;
        // The team may have been removed since, and even replaced by one that the holder is not on.
        self.structure().teams.get(&seat.team).filter(|team| team.id == seat.id).cloned()
    }

    /// Puts a holder on a team, and off any other. Returns false if it was on this one already.
    pub fn join(&self, holder: &str, team: &str) -> Result<bool> {
        let _permit = self.gate.permit();
        let mut roster = self.roster.lock();
        let structure = self.structure();
        Ok(roster.join(holder, structure.team(team)?))
    }

    /// Takes a holder off its team, and returns that team's name.
    pub fn leave(&self, holder: &str) -> Option<Name> {
        // Most entities that die are on no team, and need not meet at the lock.
        self.membership().team_of(holder)?;
        let _permit = self.gate.permit();
        self.roster.lock().leave(holder)
    }

    /// Takes everybody off a team, and returns how many they were.
    pub fn empty_team(&self, team: &str) -> Result<usize> {
        let _permit = self.gate.permit();
        let mut roster = self.roster.lock();
        self.structure().team(team)?;
        Ok(roster.empty(team))
    }
}

/// The teams of the holders on one page.
#[derive(Clone, Debug)]
pub struct MemberPage(pub(crate) HashMap<Name, Seat>);

impl MemberPage {
    /// Each holder with the name of its team, in no particular order.
    pub fn members(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.0.iter().map(|(holder, seat)| (holder, &seat.team))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Seat {
    pub team: Name,
    id: Id,
}

pub(crate) struct Roster {
    /// Stored to only while `moves` is locked.
    published: ArcSwap<Membership>,
    moves: Mutex<Moves>,
}

/// Who has changed teams.
#[derive(Default)]
pub(crate) struct Moves {
    pub unsent: PlainSet<Name>,
    pub unsaved: PlainSet<PageNumber>,
}

pub(crate) struct LockedRoster<'a> {
    published: &'a ArcSwap<Membership>,
    pub moves: MutexGuard<'a, Moves>,
}

impl Roster {
    pub fn new(membership: Membership) -> Self {
        Self { published: ArcSwap::from_pointee(membership), moves: Mutex::default() }
    }

    pub fn lock(&self) -> LockedRoster<'_> {
        LockedRoster { published: &self.published, moves: self.moves.lock() }
    }
}

impl LockedRoster<'_> {
    pub fn current(&self) -> Arc<Membership> {
        self.published.load_full()
    }

    pub fn empty(&mut self, team: &str) -> usize {
        let mut next = Membership::clone(&self.current());
        let Some(members) = next.by_team.remove(team) else { return 0 };
        for holder in &members {
            next.remove_from_page(holder);
        }
        self.publish(next, members.iter().cloned());
        members.len()
    }

    fn join(&mut self, holder: &str, team: &Team) -> bool {
        let mut next = Membership::clone(&self.current());
        if next.team_of(holder) == Some(&team.name) {
            return false;
        }
        let holder = Name::from(holder);
        next.insert(holder.clone(), team);
        self.publish(next, [holder]);
        true
    }

    fn leave(&mut self, holder: &str) -> Option<Name> {
        let mut next = Membership::clone(&self.current());
        let team = next.team_of(holder)?.clone();
        next.remove_from_page(holder);
        next.remove_from_set(holder, &team);
        self.publish(next, [holder.into()]);
        Some(team)
    }

    fn publish(&mut self, next: Membership, moved: impl IntoIterator<Item = Name>) {
        for holder in moved {
            self.moves.unsaved.insert(PageNumber::of(&holder));
            self.moves.unsent.insert(holder);
        }
        self.published.store(Arc::new(next));
    }
}
