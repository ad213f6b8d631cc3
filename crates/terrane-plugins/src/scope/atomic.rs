//! All or nothing, over scores, items, data and tasks.
//!
//! A transaction changes nothing until it commits. Items and data belong to this thread, so only
//! scores can have changed by then: they are checked and written first, under their locks, and the
//! rest cannot fail. It is all one step, so a save holds all of it or none.
//!
//! What a called plugin does is part of its caller's transaction. One that it begins itself only joins
//! that, so its failure is the failure of the whole.

use terrane_rules::operations::ItemEdit;
use terrane_scoreboard::{Action, Step};
use terrane_world::{Entries, Stored};

use super::Result;
use super::context::{Place, Scope};
use super::items::ItemHolder;
use super::scheduling::HeldChanges;
use super::storage::DataPlace;
use crate::refusal::{Refusal, RefusalKind};

/// Each is checked against all before it.
const MAX_SCORE_STEPS: usize = 256;

#[derive(Default)]
pub(crate) struct Transaction {
    scores: Vec<Step>,
    /// The items and the entries are as they will be.
    pub(crate) items: Vec<(ItemHolder, ItemEdit)>,
    pub(crate) entries: Vec<(DataPlace, Entries)>,
    pub(crate) data: Vec<(DataPlace, String, Option<Stored>)>,
    pub(crate) tasks: HeldChanges,
    /// The depth of the callback that has begun it.
    depth: u8,
    /// The depth of each callback that has joined it and not yet committed, innermost last.
    joined: Vec<u8>,
    /// Once this is set, it cannot commit.
    failure: Option<Refusal>,
}

impl Scope<'_> {
    /// Until [`commit`](Self::commit), changes are only noted, and reads see them.
    pub fn begin(&mut self) -> Result<()> {
        let depth = self.depth;
        match &mut self.transaction {
            None => {
                self.transaction = Some(Box::new(Transaction { depth, ..Transaction::default() }))
            }
            Some(outer) if *outer.joined.last().unwrap_or(&outer.depth) < depth => {
                outer.joined.push(depth)
            }
            Some(_) => {
                return Err(
                    RefusalKind::Invalid.because("a transaction cannot begin inside another")
                );
            }
        }
        Ok(())
    }

    /// Whether a transaction is open.
    pub fn is_atomic(&self) -> bool {
        self.transaction.is_some()
    }

    /// Keeps the open transaction, if there is one, from committing. The first reason counts.
    pub fn fail_transaction(&mut self, why: &Refusal) {
        if let Some(transaction) = &mut self.transaction {
            transaction.failure.get_or_insert_with(|| why.clone());
        }
    }

    /// Why the open transaction cannot commit, if that is so.
    pub fn transaction_failure(&self) -> Option<&Refusal> {
        self.transaction.as_ref()?.failure.as_ref()
    }

    /// Forgets the transaction that this callback has begun, unless it has committed.
    pub fn roll_back(&mut self) {
        let depth = self.depth;
        self.transaction.take_if(|it| it.depth == depth);
        if self.transaction.as_mut().and_then(|it| it.joined.pop_if(|it| *it == depth)).is_some() {
            let why = format!("a transaction of the plugin {} has failed", self.plugin());
            self.fail_transaction(&RefusalKind::Unmet.because(why));
        }
    }

    /// Makes every change, or with an error none. In a caller's transaction they wait for that.
    pub fn commit(&mut self) -> Result<()> {
        let depth = self.depth;
        if let Some(failure) = self.transaction_failure() {
            return Err(failure.clone());
        }
        if let Some(outer) = &mut self.transaction {
            outer.joined.pop_if(|it| *it == depth);
        }
        let Some(transaction) = self.transaction.take_if(|it| it.depth == depth) else {
            return Ok(());
        };
        let Transaction { scores, items, data, tasks, .. } = *transaction;
        match self.place {
            Place::Async(_) => self.plugins.shard.scoreboard.rehearse(&scores)?,
            _ => {
                let changed = scores.iter().map(|step| (&*step.holder, &*step.objective));
                self.noting_scores(changed, || self.plugins.shard.scoreboard.transact(&scores))?
            }
        };
        for (holder, items) in items {
            self.store_items(holder, items).expect("they were read");
        }
        for (place, key, value) in data {
            self.write_data(&place, &key, value).expect("it was read");
        }
        for change in tasks.list {
            self.change_tasks(change);
        }
        Ok(())
    }

    /// Reads or changes a score, and returns what it is then. In a transaction, what a change returns
    /// is only an estimate, while what a read returns must still hold at the commit.
    pub fn score(&mut self, holder: &str, objective: &str, action: Action) -> Result<Option<i32>> {
        let board = &self.shard().scoreboard;
        let is_read = action == Action::Read;
        if !is_read {
            self.check_on_tick()?;
        }
        let step = Step { holder: holder.into(), objective: objective.into(), action };
        let Some(Transaction { scores, .. }) = self.transaction.as_deref_mut() else {
            return Ok(if is_read {
                board.get(holder, objective)
            } else {
                self.noting_scores([(holder, objective)].into_iter(), || board.transact(&[step]))
            }?);
        };
        if scores.len() >= MAX_SCORE_STEPS {
            return Err(RefusalKind::Limit.because(format!(
                "a transaction can touch scores {MAX_SCORE_STEPS} times at most"
            )));
        }
        scores.push(step);
        let value = match board.rehearse(scores) {
            Ok(value) => value,
            Err(error) => {
                scores.pop();
                return Err(error.into());
            }
        };
        if is_read && let Some(step) = scores.last_mut() {
            step.action = Action::Expect(value);
        }
        Ok(value)
    }
}
