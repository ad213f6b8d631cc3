//! How scoreboard reads scale with threads, and writes, `top` and `*` with the number of holders.
//!
//! Each figure is a ratio within one run: the two sides alternate, and the median is reported.

use std::hint::black_box;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use futures::executor::block_on;
use terrane_scoreboard::{Criterion, DisplaySlot, Holder, Operands, Operation, Scoreboard};
use terrane_sync::{Gate, GlobalOwner, GlobalToken, Pace, Who};

use crate::report::{Report, median, timed};

const ROUNDS: usize = 9;
const TICK: Duration = Duration::from_millis(50);
const READ_TICKS: u32 = 5;
const WRITE_TICKS: usize = 20;
const WRITES_PER_TICK: usize = 500;
const HOT_ROWS: usize = 4;
const TOP_CALLS: u32 = 2000;
const OPERATION_ROUNDS: usize = 3;
const TEAMS: [&str; 4] = ["red", "blue", "green", "gold"];

pub fn run(report: &mut Report) -> Result<()> {
    let (small, large) = (World::new(1_000), World::new(100_000));
    let mut reads = |name: &str, rows: usize, read: Action| {
        let round = |_| [1, 2].map(|readers| small.reads(readers, rows, read));
        let rounds = Vec::from_iter((0..ROUNDS).map(round));
        report.note(&format!("million {name} a second, one reader"), rounds.iter().map(|it| it[0]));
        rounds.into_iter().map(|[one, two]| two / one)
    };
    let snapshots = reads("snapshot reads", small.holders.len(), read_snapshots);
    let scores = reads("score reads", small.holders.len(), read_score);
    let hot_scores = reads("reads of four scores", HOT_ROWS, read_score);
    report.at_least("snapshot reads, two readers against one", snapshots, 1.8);
    report.at_least("score reads, two readers against one", scores, 1.8);
    report.at_least("reads of four scores, two readers against one", hot_scores, 1.8);

    let writes: [(_, Action); 2] = [
        ("team join", join_next_team),
        ("score write", |board, holder| _ = board.add(holder, "coins", 1).unwrap()),
    ];
    for (name, write) in writes {
        let rounds =
            Vec::from_iter((0..ROUNDS).map(|_| [small.writes(write), large.writes(write)]));
        report.note(&format!("{name}: ns with 1,000 holders"), rounds.iter().map(|it| it[0]));
        let ratios = rounds.iter().map(|[small, large]| large / small);
        report.at_most(&format!("{name}: times that with 100,000"), ratios, 3.0);
    }
    compare_tops(report);
    compare_operations(report);
    Ok(())
}

type Action = fn(&Scoreboard, &str);

fn compare_tops(report: &mut Report) {
    let [few, many] = [10, 1_000_000].map(World::with_random_scores);
    let top =
        |world: &World| assert_eq!(black_box(world.board.top("coins", 10)).unwrap().len(), 10);
    let add: Action = |board, holder| _ = board.add(holder, "coins", 1).unwrap();
    let plain_write_ns = many.writes(add);
    report.note("top ten of 1,000,000: ms for the first call", [timed(|| top(&many)).1]);
    let microseconds = |world: &World| {
        let ((), ms) = timed(|| (0..TOP_CALLS).for_each(|_| top(world)));
        1000.0 * ms / f64::from(TOP_CALLS)
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| [&few, &many].map(microseconds)));
    report.note("top ten of 1,000,000: µs for a later call", rounds.iter().map(|it| it[1]));
    let ratios = rounds.iter().map(|[few, many]| many / few);
    report.at_most("top ten of 1,000,000: times that of ten holders", ratios, 3.0);
    let slowdown = many.writes(add) / plain_write_ns;
    report.note("score write with that index: times that without", [slowdown]);
}

/// Ten times the holders are a hundred times the pairs.
fn compare_operations(report: &mut Report) {
    let [small, large] = [5_000, 50_000].map(World::with_random_scores);
    let (mut slowest_ms, mut worst_ratio) = (0.0_f64, 0.0_f64);
    for operation in Operation::ALL {
        // Within one objective a division soon meets a zero, and stops.
        let is_division = matches!(operation, Operation::Divide | Operation::Modulo);
        let from = if is_division { "divisors" } else { "coins" };
        let round = |_| [&small, &large].map(|world| world.operate_on_all(operation, from));
        let rounds = Vec::from_iter((0..OPERATION_ROUNDS).map(round));
        slowest_ms = slowest_ms.max(median(rounds.iter().map(|it| it[1])));
        worst_ratio = worst_ratio.max(median(rounds.iter().map(|[small, large]| large / small)));
    }
    report.note("* with * of 50,000 holders: ms for the slowest operator", [slowest_ms]);
    report.at_most("* with *: times that of 5,000, worst operator", [worst_ratio], 30.0);
}

fn read_score(board: &Scoreboard, holder: &str) {
    black_box(board.get(holder, "coins").unwrap());
}

/// What a rule of play asks: the holder's team, its options, and what the sidebar shows.
fn read_snapshots(board: &Scoreboard, holder: &str) {
    let (membership, structure) = (board.membership(), board.structure());
    let team = structure.team(membership.team_of(holder).unwrap()).unwrap();
    black_box((team.options.friendly_fire, structure.displayed(DisplaySlot::Sidebar)));
}

/// Always a real move, never a join that changes nothing.
fn join_next_team(board: &Scoreboard, holder: &str) {
    let current = TEAMS.iter().position(|it| **it == **board.membership().team_of(holder).unwrap());
    assert!(board.join(holder, TEAMS[(current.unwrap() + 1) % TEAMS.len()]).unwrap());
}

struct World {
    board: Scoreboard,
    token: GlobalToken,
    gate: Arc<Gate>,
    holders: Vec<String>,
}

impl World {
    /// Every holder is on a team, and has a score on the sidebar that has been read.
    fn new(holders: usize) -> Self {
        let Self { board, token, gate, holders } = Self::without_scores(holders);
        board.set_display(&token, DisplaySlot::Sidebar, Some("coins")).unwrap();
        for team in TEAMS {
            board.add_team(&token, team, None).unwrap();
        }
        for (holder, team) in holders.iter().zip(TEAMS.iter().cycle()) {
            board.set(holder, "coins", 0).unwrap();
            board.join(holder, team).unwrap();
        }
        for holder in &holders {
            read_score(&board, holder);
        }
        board.changes(&token);
        Self { board, token, gate, holders }
    }

    fn with_random_scores(holders: usize) -> Self {
        let world = Self::without_scores(holders);
        world.set_random_scores("coins");
        world
    }

    fn without_scores(holders: usize) -> Self {
        let (owner, gate) = (GlobalOwner::new(), Arc::new(Gate::new()));
        let (board, token) = (Scoreboard::new(&owner, gate.clone()), owner.claim().unwrap());
        for objective in ["coins", "divisors"] {
            board.add_objective(&token, objective, Criterion::Dummy, None).unwrap();
        }
        let holders = (0..holders).map(|number| format!("player{number:06}")).collect();
        Self { board, token, gate, holders }
    }

    fn set_random_scores(&self, objective: &str) {
        for holder in &self.holders {
            self.board.set(holder, objective, fastrand::i32(1..)).unwrap();
        }
    }

    /// Milliseconds for `scoreboard players operation * coins OPERATION * FROM`.
    fn operate_on_all(&self, operation: Operation, from: &str) -> f64 {
        self.set_random_scores("coins");
        self.set_random_scores(from);
        let _pass = self.gate.enter(Who::Global, Pace::Healthy);
        let (outcome, ms) = timed(|| {
            let names = self.board.holders();
            let holders = Vec::from_iter(names.iter().map(Holder::from));
            let targets = Operands { holders: &holders, objective: "coins" };
            let sources = Operands { holders: &holders, objective: from };
            block_on(self.board.operate_on_all(targets, operation, sources, async || ()))
        });
        outcome.unwrap();
        ms
    }

    /// Millions of reads a second among the first `rows` holders, while this thread publishes both
    /// snapshots and changes one of those scores every tick.
    fn reads(&self, readers: u64, rows: usize, read: Action) -> f64 {
        let Self { board, token, holders, .. } = self;
        let length = TICK * READ_TICKS;
        let started = Instant::now();
        let reader = |seed| {
            let (mut rng, mut count) = (Rng::with_seed(seed), 0);
            while started.elapsed() < length {
                (0..1000).for_each(|_| read(board, &holders[rng.usize(..rows)]));
                count += 1000;
            }
            f64::from(count) / started.elapsed().as_secs_f64() / 1e6
        };
        thread::scope(|scope| {
            let readers: Vec<_> = (0..readers).map(|it| scope.spawn(move || reader(it))).collect();
            for _ in 0..READ_TICKS {
                board.modify_team(token, TEAMS[0], |it| it.friendly_fire ^= true).unwrap();
                join_next_team(board, &holders[0]);
                board.add(&holders[0], "coins", 1).unwrap();
                black_box(board.changes(token));
                thread::sleep(TICK);
            }
            readers.into_iter().map(|reader| reader.join().unwrap()).sum()
        })
    }

    /// Nanoseconds for one write by a region, to a holder picked evenly from them all. The global
    /// tick collects the changes between batches, which is not timed.
    fn writes(&self, write: Action) -> f64 {
        median((0..WRITE_TICKS).map(|_| {
            let pick = |_| self.holders[fastrand::usize(..self.holders.len())].clone();
            let holders: Vec<_> = (0..WRITES_PER_TICK).map(pick).collect();
            let _pass = self.gate.enter(Who::Region(1), Pace::Healthy);
            let started = Instant::now();
            holders.iter().for_each(|holder| write(&self.board, holder));
            let elapsed = started.elapsed();
            black_box(self.board.changes(&self.token));
            elapsed.as_nanos() as f64 / WRITES_PER_TICK as f64
        }))
    }
}
