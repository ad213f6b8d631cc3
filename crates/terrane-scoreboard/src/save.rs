//! Freezing the board at a cut, packing what changed, and loading it at start-up.

use std::collections::HashSet;
use std::mem::take;
use std::sync::Arc;

use terrane_store::{Heap, Record, Registry, Store};
use terrane_sync::{GlobalToken, Swmr};

use crate::board::UnsavedStructure;
use crate::membership::Roster;
use crate::page::PageNumber;
use crate::records::{HeaderV1, MembersV1, ObjectiveV1, ScoresV1, TeamV1, known};
use crate::shard::{PageKey, Pages, Shards, shard_of};
use crate::structure::Id;
use crate::{DisplaySlot, LoadError, Membership, Scoreboard, Structure};

impl Scoreboard {
    /// Adds the scoreboard's record types.
    pub fn register(registry: &mut Registry) {
        registry.register::<HeaderV1>().register::<ObjectiveV1>().register::<TeamV1>();
        registry.register::<ScoresV1>().register::<MembersV1>();
    }

    /// Fills a new board from the newest save. Once the board has been loaded, changed, sent or
    /// frozen, this is an error.
    pub fn load(&mut self, store: &Store) -> Result<(), LoadError> {
        if self.edits.lock().in_use {
            return Err(LoadError::AfterStartUp);
        }
        let structure = load_structure(store)?;
        let membership = load_membership(store, &structure)?;
        self.shards = load_scores(store, &structure)?;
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

    /// Keeps this instant for [`pack`](Self::pack). Call it while the gate is shut. Its cost does
    /// not depend on how much the board holds or how much has changed.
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

    /// Writes what had changed by the latest [`freeze`](Self::freeze). Scores and members are
    /// encoded at the commit, off the tick.
    ///
    /// Commit before packing again: within one commit, the store lets a put beat a later delete.
    pub fn pack(&self, token: &GlobalToken, heap: &mut Heap) {
        self.owner.assert(token);
        let mut cuts = take(&mut *self.frozen.lock());
        let Some(mut latest) = cuts.pop() else { return };
        // These cuts were never packed, because their saves were abandoned.
        for earlier in cuts {
            latest.unsaved.absorb(earlier.unsaved);
        }
        if heap.wants_everything() {
            latest.mark_all_unsaved();
        }
        latest.write(heap);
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

    fn write(self, heap: &mut Heap) {
        let Self { structure, membership, pages, unsaved } = self;
        if unsaved.structure.header {
            heap.put(&[], &HeaderV1::of(&structure));
        }
        for (id, name) in unsaved.structure.objectives {
            let objective = structure.objective(&name).ok().filter(|it| it.id == id);
            defer_or_delete(heap, &id.0.to_be_bytes(), objective, |it| ObjectiveV1::of(it));
        }
        for (id, name) in unsaved.structure.teams {
            let team = structure.teams.get(&name).filter(|it| it.id == id);
            defer_or_delete(heap, &id.0.to_be_bytes(), team, |it| TeamV1::of(it));
        }
        for number in unsaved.member_pages {
            let page = membership.by_holder.get(&number);
            defer_or_delete(heap, &number.0.to_be_bytes(), page, MembersV1::of);
        }
        for key in unsaved.score_pages.into_iter().flatten() {
            let page = pages[shard_of(key.1)].0.get(&key);
            defer_or_delete(heap, &score_key(key), page, ScoresV1::of);
        }
    }
}

fn defer_or_delete<T: Clone + Send + Sync + 'static, R: Record>(
    heap: &mut Heap,
    key: &[u8],
    live: Option<&T>,
    record: fn(&T) -> R,
) {
    match live.cloned() {
        Some(live) => heap.defer(key, move || record(&live)),
        None => heap.delete::<R>(key),
    }
}

fn score_key((id, page): PageKey) -> [u8; 10] {
    let mut key = [0; 10];
    key[..8].copy_from_slice(&id.0.to_be_bytes());
    key[8..].copy_from_slice(&page.0.to_be_bytes());
    key
}

fn id_in(key: &[u8]) -> Result<Id, LoadError> {
    let id = key.first_chunk().map(|bytes| Id(u64::from_be_bytes(*bytes)));
    id.ok_or_else(|| LoadError::Invalid(format!("the key {key:02x?} is too short")))
}

fn load_structure(store: &Store) -> Result<Structure, LoadError> {
    let header = store.get::<HeaderV1>(&[])?.unwrap_or_default();
    let mut structure = Structure::default();
    structure.ids_used = header.ids_used;
    for (key, saved) in store.load_all::<ObjectiveV1>()? {
        structure.put_objective(Arc::new(saved.restore(id_in(&key)?)?));
    }
    for (key, saved) in store.load_all::<TeamV1>()? {
        let team = saved.restore(id_in(&key)?)?;
        structure.teams.insert(team.name.clone(), Arc::new(team));
    }
    for (slot, objective) in header.displays {
        let slot = known("display slot", &slot, DisplaySlot::from_name)?;
        known("objective", &objective, |name| structure.set_slot(slot, Some(name)).ok())?;
    }
    Ok(structure)
}

fn load_membership(store: &Store, structure: &Structure) -> Result<Membership, LoadError> {
    let mut membership = Membership::default();
    for (holder, team) in store.load_all::<MembersV1>()?.into_iter().flat_map(|(_, page)| page.0) {
        membership.insert(holder, known("team", &team, |name| structure.teams.get(name))?);
    }
    Ok(membership)
}

fn load_scores(store: &Store, structure: &Structure) -> Result<Shards, LoadError> {
    let live: HashSet<_> = structure.objectives().map(|objective| objective.id).collect();
    let shards = Shards::new();
    for (key, saved) in store.load_all::<ScoresV1>()? {
        let (id, page) = (id_in(&key)?, saved.restore());
        let number = page.keys().next().map(|holder| PageNumber::of(holder));
        let Some(number) = number.filter(|&it| live.contains(&id) && key == score_key((id, it)))
        else {
            return Err(LoadError::Invalid(format!("the scores at {key:02x?} are out of place")));
        };
        shards.insert_loaded((id, number), page);
    }
    Ok(shards)
}
