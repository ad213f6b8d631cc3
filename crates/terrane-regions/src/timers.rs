//! A hierarchical timer wheel with its own clock.
//!
//! A timer sits on the level of the highest 6-bit digit in which its deadline differs from the
//! clock, and drops to a lower one when the clock reaches that digit. Its place thus depends only
//! on its deadline, which keeps timers with equal deadlines in the order of insertion.

use std::collections::VecDeque;

/// See the module's description. An empty wheel allocates nothing.
pub struct TimerWheel<T> {
    now: u64,
    /// [`SLOTS`] buckets a level, for as many levels as have been needed.
    buckets: Vec<Vec<Mark>>,
    due: VecDeque<Mark>,
    entries: Vec<Entry<T>>,
    vacant: Vec<u32>,
    /// Marks whose timers were cancelled.
    stale: usize,
}

/// Names a timer within its wheel. It names nothing once the timer has fired or been cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId {
    index: u32,
    generation: u32,
}

#[derive(Clone, Copy)]
struct Mark {
    id: TimerId,
    deadline: u64,
}

struct Entry<T> {
    generation: u32,
    deadline: u64,
    value: Option<T>,
}

const DIGIT_BITS: u32 = 6;
const SLOTS: usize = 1 << DIGIT_BITS;

impl<T> TimerWheel<T> {
    /// An empty wheel whose clock reads `now`.
    pub fn starting_at(now: u64) -> Self {
        let (buckets, due, entries, vacant) = Default::default();
        Self { now, buckets, due, entries, vacant, stale: 0 }
    }

    /// The wheel's clock, in ticks.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// How many timers have neither fired nor been cancelled.
    pub fn len(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Sets a timer. A delay of 0 counts as 1, so a callback cannot keep its own tick from ending.
    pub fn insert(&mut self, delay_ticks: u64, value: T) -> TimerId {
        let deadline = self.now.saturating_add(delay_ticks.max(1));
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(Entry { generation: 0, deadline, value: None });
            u32::try_from(self.entries.len() - 1).expect("a wheel holds under 2^32 timers")
        });
        let entry = &mut self.entries[index as usize];
        (entry.deadline, entry.value) = (deadline, Some(value));
        let id = TimerId { index, generation: entry.generation };
        self.place(Mark { id, deadline });
        id
    }

    /// Takes a timer out. It will not fire, even if it is due in this very tick.
    pub fn cancel(&mut self, id: TimerId) -> Option<T> {
        let value = self.take(id)?;
        self.stale += 1;
        if self.stale > self.len() + SLOTS {
            self.drop_stale_marks();
        }
        Some(value)
    }

    /// The ticks until a timer fires.
    pub fn remaining(&self, id: TimerId) -> Option<u64> {
        live(&self.entries, id).map(|entry| entry.deadline.saturating_sub(self.now))
    }

    /// Moves the clock on by one tick. Collect what is due with [`pop_due`](Self::pop_due).
    pub fn advance(&mut self) {
        self.now += 1;
        let level = self.now.trailing_zeros() / DIGIT_BITS;
        let at = bucket_of(self.now, level);
        let Some(bucket) = self.buckets.get_mut(at) else { return };
        if level == 0 {
            self.due.extend(bucket.drain(..));
        } else {
            for mark in std::mem::take(bucket) {
                self.place(mark);
            }
        }
    }

    /// Fires the next timer that is due.
    pub fn pop_due(&mut self) -> Option<T> {
        loop {
            let mark = self.due.pop_front()?;
            match self.take(mark.id) {
                Some(value) => return Some(value),
                None => self.stale -= 1,
            }
        }
    }

    /// Every pending timer with its deadline. Equal deadlines come in the order they would fire.
    pub fn pending(&self) -> impl Iterator<Item = (u64, &T)> {
        let marks = self.due.iter().chain(self.buckets.iter().flatten());
        marks
            .filter_map(|mark| Some((mark.deadline, live(&self.entries, mark.id)?.value.as_ref()?)))
    }

    fn place(&mut self, mark: Mark) {
        let Some(highest_bit) = (mark.deadline ^ self.now).checked_ilog2() else {
            return self.due.push_back(mark);
        };
        let at = bucket_of(mark.deadline, highest_bit / DIGIT_BITS);
        if at >= self.buckets.len() {
            self.buckets.resize_with((at + 1).next_multiple_of(SLOTS), Vec::new);
        }
        self.buckets[at].push(mark);
    }

    fn take(&mut self, id: TimerId) -> Option<T> {
        live(&self.entries, id)?;
        let entry = &mut self.entries[id.index as usize];
        let value = entry.value.take()?;
        entry.generation = entry.generation.wrapping_add(1);
        self.vacant.push(id.index);
        Some(value)
    }

    fn drop_stale_marks(&mut self) {
        let is_live = |mark: &Mark| live(&self.entries, mark.id).is_some();
        self.due.retain(is_live);
        self.buckets.iter_mut().for_each(|bucket| bucket.retain(is_live));
        self.stale = 0;
    }
}

impl<T> Default for TimerWheel<T> {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

fn live<T>(entries: &[Entry<T>], id: TimerId) -> Option<&Entry<T>> {
    entries.get(id.index as usize).filter(|entry| entry.generation == id.generation)
}

fn bucket_of(tick: u64, level: u32) -> usize {
    level as usize * SLOTS + (tick >> (level * DIGIT_BITS)) as usize % SLOTS
}
