//! All or nothing, over scores, items, data and tasks.
//!
//! A transaction changes nothing until it commits. Items and data belong to this thread, so only
//! scores can have changed by then: they are checked and written first, under their locks, and the
//! rest cannot fail. It is all one step, so a save holds all of it or none.

use terrane_scoreboard::{Action, Step};

use super::scheduling::HeldChanges;
use super::{DataOwner, ItemHolder, Place, RefusalKind, Result, Scope};
use crate::items::Slot;
use crate::plugin::Stored;
use crate::plugin::data::Shelf;

/// Each is checked against all before it.
const MAX_SCORE_STEPS: usize = 256;

#[derive(Default)]
pub(super) struct Transaction {
    scores: Vec<Step>,
    /// As they will be.
    pub(super) slots: Vec<(ItemHolder, Vec<Slot>)>,
    pub(super) shelves: Vec<(DataOwner, Shelf)>,
    pub(super) data: Vec<(DataOwner, String, Option<Stored>)>,
    pub(super) tasks: HeldChanges,
}

impl Scope<'_, '_> {
    /// Until [`commit`](Self::commit), changes are only noted, and reads see them.
    pub fn begin(&mut self) -> Result<()> {
        if self.transaction.is_some() {
            return Err(RefusalKind::Invalid.because("ctx:atomic cannot be used inside ctx:atomic"));
        }
        self.transaction = Some(Box::default());
        Ok(())
    }

    /// Whether a transaction is open.
    pub fn is_atomic(&self) -> bool {
        self.transaction.is_some()
    }

    /// Forgets the transaction.
    pub fn roll_back(&mut self) {
        self.transaction = None;
    }

    /// Makes every change, or with an error none.
    pub fn commit(&mut self) -> Result<()> {
        let Some(transaction) = self.transaction.take() else { return Ok(()) };
        let Transaction { scores, slots, data, tasks, .. } = *transaction;
        match self.place {
            Place::Async(_) => self.game.scoreboard.rehearse(&scores)?,
            _ => {
                let changed = scores.iter().map(|step| (&*step.holder, &*step.objective));
                self.noting_scores(changed, || self.game.scoreboard.transact(&scores))?
            }
        };
        slots
            .into_iter()
            .for_each(|(holder, slots)| self.write_slots(holder, slots).expect("they were read"));
        data.into_iter().for_each(|(owner, key, value)| {
            self.write_data(owner, &key, value).expect("it was read")
        });
        tasks.list.into_iter().for_each(|change| self.change_tasks(change));
        Ok(())
    }

    /// Reads or changes a score, and returns what it is then. In a transaction, what a change returns
    /// is only an estimate, while what a read returns must still hold at the commit.
    pub fn score(&mut self, holder: &str, objective: &str, action: Action) -> Result<Option<i32>> {
        let (board, is_read) = (&self.game.scoreboard, action == Action::Read);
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
            return Err(RefusalKind::Limit
                .because(format!("ctx:atomic can touch scores {MAX_SCORE_STEPS} times at most")));
        }
        scores.push(step);
        let value = board.rehearse(scores).inspect_err(|_| _ = scores.pop())?;
        scores
            .last_mut()
            .filter(|_| is_read)
            .into_iter()
            .for_each(|step| step.action = Action::Expect(value));
        Ok(value)
    }
}
