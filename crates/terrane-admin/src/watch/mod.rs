//! The `watch` thread. It samples the tick threads for the profiler, and from the same looks finds
//! those that are stuck and a host that wakes threads late.
//!
//! It takes no lock that a tick thread holds for long, so it outlasts a deadlock among them.

mod dog;
mod host;

use std::io;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use terrane_regions::Engine;
use terrane_regions::activity::Sighting;
use terrane_server::Game;
use terrane_server::profile;
use terrane_sync::Who;

use self::dog::{Alarm, Dog};
use self::host::{Host, Verdict};

/// The mean time between samples. It is drawn at random, so as not to fall in step with the ticks.
const BUSY_PERIOD: Duration = Duration::from_millis(4);
/// The same while there is little to see, so that an empty server costs next to nothing.
const IDLE_PERIOD: Duration = Duration::from_millis(100);
/// Each look that finds work buys this much time at the busy rate, and up to the most is kept.
const ATTENTION_PER_FIND: Duration = Duration::from_millis(250);
const MOST_ATTENTION: Duration = Duration::from_secs(2);

/// A tick that has been stuck for as long as the watchdog allows.
pub struct Hang {
    /// The thread that is stuck.
    pub thread: String,
    /// One line that names the region, its place and its task.
    pub summary: String,
    /// A line on each tick thread.
    pub threads: String,
}

/// Watches `engine` for as long as it exists. With no `limit`, a stuck tick is only logged.
pub fn start(
    engine: &Arc<Engine<Game>>,
    limit: Option<Duration>,
    on_hang: impl FnOnce(Hang) + Send + 'static,
) -> io::Result<()> {
    let engine = Arc::downgrade(engine);
    let watch = move || watch(&engine, Dog::new(limit)).map(on_hang);
    thread::Builder::new().name("watch".into()).spawn(watch).map(drop)
}

fn watch(engine: &Weak<Engine<Game>>, mut dog: Dog) -> Option<Hang> {
    let (mut host, mut attention) = (Host::default(), Duration::ZERO);
    loop {
        let period = if attention.is_zero() { IDLE_PERIOD } else { BUSY_PERIOD };
        let (asked, fell_asleep) = (period.mul_f64(0.5 + fastrand::f64()), Instant::now());
        thread::sleep(asked);
        let (slept, engine) = (fell_asleep.elapsed(), engine.upgrade()?);
        let (sightings, profiler) = (engine.sightings(), &engine.simulation().profiler);
        profiler.record(engine.now(), sightings.iter().filter_map(|it| it.work));
        attention = attention.saturating_sub(slept);
        if sightings.iter().any(|it| it.work.is_some()) {
            attention = MOST_ATTENTION.min(attention + ATTENTION_PER_FIND);
        }

        if let Some(verdict) = host.observe(asked, slept) {
            verdict.log();
            profiler.set_host_late(verdict != Verdict::Recovered);
        }
        let alarms = dog.observe(slept, &sightings);
        profiler.set_stuck(dog.stuck().collect());
        for alarm in alarms {
            match alarm {
                Alarm::Stuck(work, time) => {
                    let (who, what) =
                        (name_of(work.who), profile::describe(&engine.simulation().plugins, &work));
                    tracing::warn!("{who} has been stuck for {} s {what}", time.as_secs());
                }
                Alarm::Freed(who, time) => {
                    tracing::info!("{} goes on after {} s", name_of(who), time.as_secs());
                }
                Alarm::Hung(sighting, work, time) => {
                    let (who, what) =
                        (name_of(work.who), profile::describe(&engine.simulation().plugins, &work));
                    let threads = sightings.iter().map(|it| describe(it, engine.simulation()));
                    return Some(Hang {
                        thread: thread_name(&sighting).into(),
                        summary: format!("{who} has been stuck for {} s {what}", time.as_secs()),
                        threads: threads.collect(),
                    });
                }
            }
        }
    }
}

fn describe(sighting: &Sighting, game: &Game) -> String {
    let work = sighting.work.map_or("idle".into(), |work| {
        let stuck = game.profiler.stuck_for(work.who);
        let stuck = stuck.map(|it| format!(", stuck for {} s", it.as_secs())).unwrap_or_default();
        format!("{} {}{stuck}", name_of(work.who), profile::describe(&game.plugins, &work))
    });
    format!("{}: {work}\n", thread_name(sighting))
}

fn thread_name(sighting: &Sighting) -> &str {
    sighting.thread.name().unwrap_or("unnamed")
}

fn name_of(who: Who) -> String {
    match who {
        Who::Region(id) => format!("Region {id}"),
        Who::Global | Who::Permit => "The global tick".into(),
    }
}
