//! The task table against a plain list that is sorted when jobs are due.

use std::collections::BTreeMap;

use fastrand::Rng;
use terrane_regions::{Claim, Due, Job, JobId, Outcome, ScheduledJob, Tally, TaskQueue, TaskTable};

use crate::toy::at;

const KEYS: u8 = 12;
/// A job with a key has the target of its remainder.
const TARGETS: u8 = 6;
const DIAL_CYCLE: i64 = 50;
/// Short ones, long ones and those at the end of the clock.
const DELAYS: [u64; 14] = [0, 0, 1, 1, 2, 3, 5, 63, 64, 65, 4095, 4096, u64::MAX - 1, u64::MAX];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Chore {
    key: Option<u8>,
    target: u8,
    is_durable: bool,
    /// With none, it is due whenever the dial has come round.
    period: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Waiting,
    Ready,
    Running,
    Parked,
}

struct Line {
    chore: Chore,
    due: Due,
    runs_left: u64,
    stage: Stage,
}

/// The task table, the list and the disk, to which each operation is done alike.
struct Pair {
    tasks: TaskTable<Chore>,
    /// They stand for loaded cells, among which the targets move.
    queues: [TaskQueue<Chore>; 2],
    list: BTreeMap<JobId, Line>,
    tally: Tally,
    disk: BTreeMap<JobId, ScheduledJob<Chore>>,
    tick: u64,
    dial: i64,
    random: Rng,
}

#[test]
fn jobs_run_end_and_are_saved_as_in_a_sorted_list() {
    let mut ended = [0; 4];
    for seed in 0..48 {
        let tick = [0, 4000, (1 << 18) - 70, (1 << 60) - 9][seed % 4];
        let (list, tally, disk) = Default::default();
        let (tasks, random) = (TaskTable::new(tick, 0, Vec::new()), Rng::with_seed(seed as u64));
        let mut pair = Pair {
            tasks,
            queues: [new_queue(), new_queue()],
            list,
            tally,
            disk,
            tick,
            dial: 0,
            random,
        };
        for _ in 0..1500 {
            match pair.random.u8(..100) {
                0..45 => pair.meddle(),
                45..75 => pair.advance(),
                75..95 => pair.run_ready(),
                95..99 => pair.save(),
                _ => pair.restart(),
            }
            pair.compare();
        }
        let Tally { ran, retired, cancelled, dropped, .. } = pair.tally;
        ended.iter_mut().zip([ran, retired, cancelled, dropped]).for_each(|(sum, it)| *sum += it);
    }
    assert!(ended.iter().all(|&count| count > 0), "some fate is never met: {ended:?}");
}

#[test]
fn a_delay_ends_on_its_tick() {
    for start in [0, 1, 63, 4095, (1 << 18) - 1] {
        let tasks = TaskTable::new(start, 0, Vec::new());
        let chore = Chore { key: None, target: 0, is_durable: false, period: Some(1) };
        let delays = [1, 63, 64, 65, 4095, 4096, 4097];
        let ids = delays.map(|delay| tasks.add(chore, Some(delay), 1).0);
        tasks.add(chore, Some(u64::MAX), 1);
        let fired = (1..=5000).filter_map(|tick| {
            tasks.advance(0);
            Some((tick, tasks.claim(&tasks.pop_unheld()?, tasks.tick())?.id))
        });
        assert_eq!(Vec::from_iter(fired), Vec::from_iter(delays.into_iter().zip(ids)));
    }
}

#[test]
fn jobs_that_await_their_target_rest_until_it_is_taken_and_then_run_in_order() {
    let tasks = TaskTable::new(0, 0, Vec::new());
    let chore = |is_durable| Chore { key: None, target: 0, is_durable, period: Some(1) };
    let ids = [true, false, true].map(|waits| tasks.add(chore(waits), Some(0), 1).0);
    tasks.pop_unheld().unwrap().await_target(0, |_| true);
    tasks.advance(0);
    assert!(tasks.pop_unheld().is_none());

    let taken = tasks.take(0).unwrap();
    let claimed = std::iter::from_fn(|| Some(tasks.claim(&taken, 1)?.id));
    assert_eq!(Vec::from_iter(claimed), ids);
}

fn new_queue() -> TaskQueue<Chore> {
    TaskQueue::new(at(0, 0))
}

impl Pair {
    /// What any thread can do at any time, also from inside a callback.
    fn meddle(&mut self) {
        match self.random.u8(..25) {
            0..11 => self.add(),
            11..16 => {
                let key = self.random.u8(..KEYS);
                assert_eq!(self.tasks.cancel(key % TARGETS, &key), self.cancel(key));
            }
            16 => {
                let dial = self.dial + self.random.i64(-120..120);
                self.tasks.set_dial(dial);
                self.set_dial(dial);
            }
            17 => self.retire(),
            18 | 19 => self.unpark(),
            20 => self.queues[self.random.usize(..2)] = new_queue(),
            _ => {
                let taken = self.tasks.take(self.random.u8(..TARGETS));
                if let Some((taken, queue)) = taken.zip(self.queues.get(self.random.usize(..3))) {
                    queue.push(taken);
                }
            }
        }
    }

    fn add(&mut self) {
        let random = &mut self.random;
        let delay = |random: &mut Rng| DELAYS[random.usize(..DELAYS.len())];
        let key = random.u8(..KEYS);
        let chore = Chore {
            key: (random.u8(..8) > 0).then_some(key),
            target: key % TARGETS,
            is_durable: random.bool(),
            period: (random.u8(..4) > 0).then(|| delay(random).max(1)),
        };
        let runs_left = [1, 1, 2, 3, u64::MAX][random.usize(..5)];
        let delay = chore.period.map(|_| delay(random));
        let (id, _) = self.tasks.add(chore, delay, runs_left);
        chore.key.inspect(|&key| _ = self.cancel(key));
        let due = delay.map(|it| Due::Tick(self.tick.saturating_add(it)));
        let due = due.unwrap_or(chore.next_due(self.tick, self.dial));
        let stage = if delay == Some(0) { Stage::Ready } else { Stage::Waiting };
        assert!(self.list.insert(id, Line { chore, due, runs_left, stage }).is_none());
        self.tally.accepted += 1;
    }

    fn keyed(&self, key: u8) -> Option<JobId> {
        let mut lines = self.list.iter();
        lines.find(|(_, it)| it.chore.key == Some(key) && it.runs_left > 0).map(|(&id, _)| id)
    }

    fn cancel(&mut self, key: u8) -> bool {
        let Some(id) = self.keyed(key) else { return false };
        let line = self.list.get_mut(&id).unwrap();
        if line.stage == Stage::Running {
            return std::mem::take(&mut line.runs_left) > 1;
        }
        self.list.remove(&id);
        self.tally.cancelled += 1;
        true
    }

    fn set_dial(&mut self, dial: i64) {
        for line in self.list.values_mut().filter(|it| it.stage == Stage::Waiting) {
            if dial < self.dial && line.chore.period.is_none() {
                line.due = line.chore.next_due(self.tick, dial);
            }
        }
        self.dial = dial;
    }

    fn retire(&mut self) {
        let target = self.random.u8(..TARGETS);
        let is_idle = |line: &Line| matches!(line.stage, Stage::Waiting | Stage::Ready);
        let chosen =
            self.list.extract_if(.., |_, line| line.chore.target == target && is_idle(line));
        let chosen = Vec::from_iter(chosen.map(|(id, _)| id));
        let claims = self.tasks.claim_early(target, |_| true);
        assert_eq!(Vec::from_iter(claims.iter().map(|claim| claim.id)), chosen);
        for claim in claims {
            self.tasks.finish(claim, Outcome::Retired, self.tick);
            self.tally.retired += 1;
        }
    }

    fn unpark(&mut self) {
        let Some(&id) = self.random.choice(self.list.keys()) else { return };
        let (line, runs_again) = (self.list.get_mut(&id).unwrap(), self.random.bool());
        assert_eq!(self.tasks.unpark(id, runs_again).0, line.stage == Stage::Parked);
        if line.stage == Stage::Parked && runs_again {
            (line.stage, line.due) = (Stage::Ready, Due::Tick(self.tick));
        } else if line.stage == Stage::Parked {
            self.list.remove(&id);
            self.tally.dropped += 1;
        }
    }

    fn advance(&mut self) {
        let dial = self.dial + if self.random.u8(..30) == 0 { self.random.i64(-99..99) } else { 1 };
        self.tasks.advance(dial);
        self.tick += 1;
        self.set_dial(dial);
        for line in self.list.values_mut().filter(|it| it.stage == Stage::Waiting) {
            if matches!(line.due, Due::Tick(due) if due <= self.tick)
                || matches!(line.due, Due::Dial(due) if due <= dial)
            {
                line.stage = Stage::Ready;
            }
        }
    }

    /// Callbacks cancel and replace themselves and their neighbours, and some outlast ticks and saves.
    fn run_ready(&mut self) {
        for _ in 0..100 {
            let held = self.queues.iter().find_map(|queue| queue.pop_due(self.tick));
            let Some(due) = held.or_else(|| self.tasks.pop_unheld()) else {
                return assert_eq!(self.ids_in(Stage::Ready), []);
            };
            let claim = self.tasks.claim(&due, self.tick).unwrap();
            self.assert_is_first(claim.id);
            self.list.get_mut(&claim.id).unwrap().stage = Stage::Running;
            for _ in 0..self.random.u8(..3) {
                match self.random.u8(..10) {
                    0 => self.advance(),
                    1 => self.save(),
                    _ => self.meddle(),
                }
                self.compare();
            }
            self.finish(claim);
            if let Some(queue) = self.queues.get(self.random.usize(..3)) {
                queue.push(due);
            }
        }
    }

    /// No job of the same target has been due for longer.
    fn assert_is_first(&self, id: JobId) {
        let line = &self.list[&id];
        assert_eq!(line.stage, Stage::Ready);
        let Due::Tick(own) = line.due else { return };
        for (&other_id, other) in self.list.iter().filter(|it| it.1.stage == Stage::Ready) {
            if let (Due::Tick(due), true) = (other.due, other.chore.target == line.chore.target) {
                assert!((own, id) <= (due, other_id));
            }
        }
    }

    fn finish(&mut self, claim: Claim<Chore>) {
        let id = claim.id;
        let others = [Outcome::Retired, Outcome::Dropped, Outcome::Parked("why".into())];
        let outcome = others.get(self.random.usize(..12)).cloned().unwrap_or(Outcome::Ran);
        self.tasks.finish(claim, outcome.clone(), self.tick);
        let (line, tally) = (self.list.get_mut(&id).unwrap(), &mut self.tally);
        let fate = match outcome {
            Outcome::Ran if line.runs_left > 1 => {
                line.runs_left -= u64::from(line.runs_left < u64::MAX);
                line.due = line.chore.next_due(self.tick, self.dial);
                return line.stage = Stage::Waiting;
            }
            Outcome::Parked(_) if line.runs_left > 0 => return line.stage = Stage::Parked,
            Outcome::Parked(_) => &mut tally.cancelled,
            Outcome::Ran => &mut tally.ran,
            Outcome::Retired => &mut tally.retired,
            Outcome::Dropped => &mut tally.dropped,
        };
        *fate += 1;
        self.list.remove(&id);
    }

    fn save(&mut self) {
        let frozen = self.tasks.freeze();
        let kept = self.list.iter().filter(|(_, it)| it.chore.is_durable && it.runs_left > 0);
        let at_cut = Vec::from_iter(
            kept.map(|(&id, it)| (id, it.chore, it.due, it.runs_left, it.stage == Stage::Parked)),
        );
        self.meddle();
        for (id, change) in frozen {
            self.disk.remove(&id);
            self.disk.extend(change.map(|it| (id, it)));
        }
        let saved = self.disk.iter();
        let saved = saved.map(|(&id, it)| (id, *it.job, it.due, it.runs_left, it.parked.is_some()));
        assert_eq!(Vec::from_iter(saved), at_cut);
    }

    fn restart(&mut self) {
        self.queues = [new_queue(), new_queue()];
        self.tasks = TaskTable::new(self.tick, self.dial, self.disk.clone().into_iter().collect());
        let line = |it: &ScheduledJob<Chore>| {
            let stage = match it.due {
                _ if it.parked.is_some() => Stage::Parked,
                Due::Tick(due) if due <= self.tick => Stage::Ready,
                _ => Stage::Waiting,
            };
            Line { chore: *it.job, due: it.due, runs_left: it.runs_left, stage }
        };
        self.list = self.disk.iter().map(|(&id, it)| (id, line(it))).collect();
        self.tally = Tally { accepted: self.list.len() as u64, ..Tally::default() };
    }

    fn ids_in(&self, stage: Stage) -> Vec<JobId> {
        self.list.iter().filter(|it| it.1.stage == stage).map(|(&id, _)| id).collect()
    }

    fn compare(&self) {
        let parked = self.ids_in(Stage::Parked);
        assert_eq!(Vec::from_iter(self.tasks.parked().iter().map(|it| it.0)), parked);
        let (parked, bytes) = (parked.len() as u64, self.list.len());
        let tally = self.tasks.tally(&());
        assert_eq!(tally, Tally { pending: bytes as u64 - parked, parked, bytes, ..self.tally });
        assert!(self.tasks.at_most().0 >= bytes as u64 && self.tasks.at_most().1 >= bytes);
        let ended = tally.ran + tally.retired + tally.cancelled + tally.dropped;
        assert_eq!(tally.accepted, tally.pending + tally.parked + ended);
        for key in 0..KEYS {
            let due = self.keyed(key).map(|id| &self.list[&id]).and_then(|it| match it.stage {
                Stage::Waiting => Some(it.due),
                Stage::Ready => Some(Due::Tick(self.tick)),
                Stage::Running if it.runs_left > 1 => Some(it.chore.next_due(self.tick, self.dial)),
                Stage::Running | Stage::Parked => None,
            });
            let remaining = due.map(|due| match due {
                Due::Tick(due) => due - self.tick,
                Due::Dial(due) => (due - self.dial).max(0) as u64,
            });
            assert_eq!(self.tasks.remaining(key % TARGETS, &key), remaining);
        }
    }
}

impl Job for Chore {
    type Owner = ();
    type Key = u8;
    type Target = u8;

    fn owner(&self) -> &() {
        &()
    }

    fn key(&self) -> Option<u8> {
        self.key
    }

    fn target(&self) -> u8 {
        self.target
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn bytes(&self) -> usize {
        1
    }

    fn next_due(&self, tick: u64, dial: i64) -> Due {
        let round = Due::Dial((dial.div_euclid(DIAL_CYCLE) + 1) * DIAL_CYCLE);
        self.period.map_or(round, |period| Due::Tick(tick.saturating_add(period)))
    }
}
