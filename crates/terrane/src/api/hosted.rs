//! One value of an added type in a running world: when it is saved, and when its hooks run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use terrane_server::Game;
use terrane_store::Heap;
use terrane_sync::Epoch;

use super::saved::{Saved, Stored, Tracked};

pub(super) struct Hosted<T> {
    value: Stored<T>,
    needs_after_load: bool,
    needs_capture: bool,
    /// The first and last epochs with a change that `after_save` has not been called for.
    unreported: Option<(Epoch, Epoch)>,
    has_panicked: bool,
}

pub(super) type Hook<T, C> = fn(&mut Tracked<T>, &C);

/// The plugin that the hooks of `T` act as.
pub(super) fn namespace<T: Saved>() -> &'static str {
    T::NAME.split_once(':').map_or("", |(namespace, _)| namespace)
}

impl<T: Saved> Hosted<T> {
    pub(super) fn loaded(value: Stored<T>) -> Self {
        Self {
            value,
            needs_after_load: true,
            needs_capture: false,
            unreported: None,
            has_panicked: false,
        }
    }

    pub(super) fn created(value: T, epoch: Epoch) -> Self {
        let loaded = Self::loaded(Stored(Tracked::new(value)));
        Self {
            needs_after_load: false,
            needs_capture: true,
            unreported: Some((epoch, epoch)),
            ..loaded
        }
    }

    pub(super) fn tick<C>(
        &mut self,
        game: &Game,
        context: &C,
        after_load: Hook<T, C>,
        after_save: Hook<T, C>,
        tick: Hook<T, C>,
    ) {
        if self.has_panicked {
            return;
        }
        let (durable, needs_after_load) = (game.saves.durable_epoch(), self.needs_after_load);
        let saved = self.unreported.take_if(|(first, _)| *first <= durable);
        if let Some((_, last)) = saved.filter(|(_, last)| *last > durable) {
            self.unreported = Some((last, last));
        }
        self.needs_after_load = false;
        let due = [needs_after_load.then_some(after_load), saved.map(|_| after_save), Some(tick)];
        self.has_panicked = !self.run(game, |value| {
            due.into_iter().flatten().for_each(|hook| hook(value, context));
        });
        if self.has_panicked {
            tracing::error!("A {} panicked; it is kept, but is idle until it loads again", T::NAME);
        }
    }

    /// Returns false if `step` panicked. What it changed until then stands.
    pub(super) fn run(&mut self, game: &Game, step: impl FnOnce(&mut Tracked<T>)) -> bool {
        let outcome = catch_unwind(AssertUnwindSafe(|| step(&mut self.value.0)));
        if self.value.0.take_change() {
            let now = game.epoch();
            self.unreported = Some((self.unreported.map_or(now, |(first, _)| first), now));
            self.needs_capture = true;
        }
        outcome.is_ok()
    }

    pub(super) fn capture(&mut self, key: &[u8], heap: &mut Heap, is_forced: bool) {
        self.needs_capture |= is_forced || heap.wants_everything();
        // A value that fails to encode is left out of the save, and is tried again in the next.
        self.needs_capture = self.needs_capture && !heap.put(key, &self.value);
    }
}
