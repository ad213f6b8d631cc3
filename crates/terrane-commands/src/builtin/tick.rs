//! `tick`.

use std::rc::Rc;
use std::time::Duration;

use terrane_server::{Sender, SprintReport, TICK_RATES};

use crate::arguments::decimal::float;
use crate::arguments::{Argument, ticks};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};
use crate::source::Source;

const RATE: Argument<f32> =
    float("rate", *TICK_RATES.start(), Some(*TICK_RATES.end())).suggesting(|_| vec!["20".into()]);
const STEPS: Argument<i32> = ticks("time", 1).suggesting(|_| vec!["1t".into(), "1s".into()]);
const SPRINT: Argument<i32> =
    ticks("time", 1).suggesting(|_| ["60s", "1d", "3d"].map(Into::into).into());

pub(super) fn grammar() -> Node {
    let steps = literal("step").runs(step).then(argument(STEPS).runs(step));
    let sprints = literal("sprint").then(argument(SPRINT).runs(sprint));
    literal("tick")
        .requires(level::ADMIN)
        .then(literal("query").runs(query))
        .then(literal("rate").then(argument(RATE).runs(set_rate)))
        .then(steps.then(literal("stop").runs(stop_steps)))
        .then(sprints.then(literal("stop").runs(stop_sprint)))
        .then(literal("unfreeze").runs(unfreeze))
        .then(literal("freeze").runs(freeze))
}

/// Regions tick side by side, so the times are those of the slowest.
async fn query(call: Call) -> Result<i32> {
    let (engine, rate) = (call.global().engine(), call.shard().ticking().rate);
    let (tempo, mut times) = (engine.tempo(), engine.slowest_ticks());
    times.sort_unstable();
    let mean = times.iter().sum::<Duration>().checked_div(times.len() as u32).unwrap_or_default();
    let target = format!("{rate:.1}");
    if tempo.sprint_left.is_some() {
        call.reply(tr!("commands.tick.status.sprinting"));
        call.reply(tr!("commands.tick.query.rate.sprinting", target, millis(mean)));
    } else {
        call.reply(match (tempo.is_frozen, mean > tempo.period) {
            (true, _) => tr!("commands.tick.status.frozen"),
            (false, true) => tr!("commands.tick.status.lagging"),
            (false, false) => tr!("commands.tick.status.running"),
        });
        let (mean, period) = (millis(mean), millis(tempo.period));
        call.reply(tr!("commands.tick.query.rate.running", target, mean, period));
    }
    let percentile = |p: usize| times.get(times.len() * p / 100).copied().unwrap_or_default();
    let [p50, p95, p99] = [50, 95, 99].map(percentile).map(millis);
    call.reply(tr!("commands.tick.query.percentiles", p50, p95, p99, times.len()));
    Ok(rate as i32)
}

async fn set_rate(call: Call) -> Result<i32> {
    let rate = *call.get(RATE);
    call.global().set_tick_rate(rate);
    call.announce(tr!("commands.tick.rate.success", format!("{rate:.1}")));
    Ok(rate as i32)
}

async fn freeze(call: Call) -> Result<i32> {
    call.global().set_frozen(true);
    call.announce(tr!("commands.tick.status.frozen"));
    Ok(1)
}

async fn unfreeze(call: Call) -> Result<i32> {
    call.global().set_frozen(false);
    call.announce(tr!("commands.tick.status.running"));
    Ok(0)
}

async fn step(call: Call) -> Result<i32> {
    let ticks = call.optional(STEPS).copied().unwrap_or(1);
    if !call.global().step_ticks(ticks.unsigned_abs()) {
        return Err(tr!("commands.tick.step.fail").into());
    }
    call.announce(tr!("commands.tick.step.success", ticks));
    Ok(1)
}

async fn stop_steps(call: Call) -> Result<i32> {
    if !call.global().stop_steps() {
        return Err(tr!("commands.tick.step.stop.fail").into());
    }
    call.announce(tr!("commands.tick.step.stop.success"));
    Ok(1)
}

async fn sprint(call: Call) -> Result<i32> {
    if call.global().stop_sprint() {
        call.announce(tr!("commands.tick.sprint.stop.success"));
    }
    let ended = call.global().sprint(call.get(SPRINT).unsigned_abs());
    // The report is the server's: keeping the sender would keep its command from ending.
    let server = Source::new(
        call.global().clone(),
        Sender::Console(Rc::new(|line| tracing::info!("{line}"))),
    );
    call.global().spawn(async move {
        ended.await.inspect(|&sprint| report(&server, sprint));
    });
    call.announce(tr!("commands.tick.status.sprinting"));
    Ok(1)
}

async fn stop_sprint(call: Call) -> Result<i32> {
    if !call.global().stop_sprint() {
        return Err(tr!("commands.tick.sprint.stop.fail").into());
    }
    call.announce(tr!("commands.tick.sprint.stop.success"));
    Ok(1)
}

fn report(server: &Source, SprintReport { ticks, took }: SprintReport) {
    let per_second = (f64::from(ticks) / took.as_secs_f64()) as i32;
    let each = format!("{:.2}", 1000.0 * took.checked_div(ticks).unwrap_or_default().as_secs_f64());
    server.announce(tr!("commands.tick.sprint.report", per_second, each));
}

fn millis(time: Duration) -> String {
    format!("{:.1}", 1000.0 * time.as_secs_f64())
}
