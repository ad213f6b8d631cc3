//! What a plugin's `start` handlers do counts only if all of them succeed.
//!
//! Tasks, messages and commands are held back until then. The global store and scores change at once,
//! so that the handlers read what they have written, and are put back after a failure.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_regions::Job;
use terrane_scoreboard::{Action, Scoreboard, Step};
use terrane_world::Entries;

use super::Result;
use super::context::Scope;
use super::scheduling::HeldChanges;
use crate::global_access::GlobalAccess;
use crate::host::Plugins;
use crate::request::Asked;
use crate::task::Task;

pub(crate) struct StartEffects {
    pub(crate) tasks: HeldChanges,
    /// For each key among `tasks`, the ticks until its task is due, or `None` if it is cancelled.
    pub(crate) keys: FxHashMap<<Task as Job>::Key, Option<u64>>,
    pub(crate) requests: Vec<Asked>,
    /// The global stores that have changed, as they were. A call can change another plugin's.
    pub(crate) stores_before: FxHashMap<Arc<str>, Entries>,
    scores: Vec<ScoreChange>,
}

struct ScoreChange {
    holder: String,
    objective: String,
    before: Option<i32>,
    after: Option<i32>,
}

impl<'s> Scope<'s> {
    /// Runs `change`, which any tick thread may and no transaction can hold. It must change no score
    /// but `scores`, each of which is a holder and an objective.
    pub fn change_scores<R>(
        &self,
        scores: &[(&str, &str)],
        change: impl FnOnce(&Scoreboard) -> R,
    ) -> Result<R> {
        let board = self.scoreboard()?;
        Ok(self.noting_scores(scores.iter().copied(), || change(board)))
    }

    pub(crate) fn for_start(plugins: &'s Plugins, global: &'s dyn GlobalAccess) -> Self {
        let effects = StartEffects {
            tasks: HeldChanges::default(),
            keys: FxHashMap::default(),
            requests: Vec::new(),
            stores_before: FxHashMap::default(),
            scores: Vec::new(),
        };
        Self { start: Some(Box::new(RefCell::new(effects))), ..Self::on_global(plugins, global) }
    }

    pub(crate) fn into_start_effects(self) -> StartEffects {
        self.start.expect("the scope was made for a start").into_inner()
    }

    /// In a `start` handler, remembers what `change` does to these scores.
    pub(crate) fn noting_scores<'a, R>(
        &self,
        scores: impl Iterator<Item = (&'a str, &'a str)>,
        change: impl FnOnce() -> R,
    ) -> R {
        let Some(start) = &self.start else { return change() };
        let read = |(holder, objective)| {
            self.plugins.shard.scoreboard.get(holder, objective).ok().flatten()
        };
        let before: FxHashMap<_, _> = scores.map(|score| (score, read(score))).collect();
        let result = change();
        for ((holder, objective), before) in before {
            let after = read((holder, objective));
            if after != before {
                let (holder, objective) = (holder.to_owned(), objective.to_owned());
                start.borrow_mut().scores.push(ScoreChange { holder, objective, before, after });
            }
        }
        result
    }
}

impl StartEffects {
    /// Call once the plugin's new code is in force.
    pub(crate) fn release(self, plugins: &Plugins) {
        for asked in self.requests {
            plugins.ask(asked);
        }
        for change in self.tasks.list {
            change.apply(plugins);
        }
    }

    pub(crate) fn take_back(self, plugins: &Plugins, global: &dyn GlobalAccess) {
        for (plugin, before) in self.stores_before {
            plugins.stores.write(global.token(), |it| it.set_entries(&plugin, before));
        }
        for change in self.scores.into_iter().rev() {
            change.undo(&plugins.shard.scoreboard);
        }
    }
}

impl ScoreChange {
    /// What another thread has added to the score meanwhile stays.
    fn undo(self, board: &Scoreboard) {
        let step = |action| Step {
            holder: self.holder.clone(),
            objective: self.objective.clone(),
            action,
        };
        let exact = [step(Action::Expect(self.after)), step(Action::Set(self.before))];
        if board.transact(&exact).is_err() {
            let amount = self.before.unwrap_or(0).saturating_sub(self.after.unwrap_or(0));
            // It fails only if the objective is gone or the score would overflow.
            let _ = board.transact(&[step(Action::Add(amount, i32::MIN..=i32::MAX))]);
        }
    }
}
