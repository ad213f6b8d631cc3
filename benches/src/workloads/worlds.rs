//! What copies of a world cost: to make, to keep, and to play in. It types at the program's console,
//! so a time includes the way there and back.

use anyhow::{Result, ensure};

use super::groups::HEIGHT;
use crate::bots::Bots;
use crate::report::{Report, median, timed};
use crate::server::Server;

/// Each world's name, and the side of its square of edited chunks.
const SIZES: [(&str, u32); 2] = [("large", 100), ("small", 10)];
const ROUNDS: usize = 41;
const IDLE_COPIES: usize = 1000;
const ARENAS: u32 = 100;
const PLAYERS_PER_ARENA: u32 = 2;
const WINDOWS: usize = 5;

pub fn run(report: &mut Report) -> Result<()> {
    copying(report)?;
    playing(report)
}

fn copying(report: &mut Report) -> Result<()> {
    let mut server = Server::start(report.threads, &[])?;
    for (world, side) in SIZES {
        server.run([format!("world create {world} hills")])?;
        server.run((0..side).map(|row| {
            format!("execute in {world} run forceload add 0 {0} {1} {0}", 16 * row, 16 * side - 1)
        }))?;
        edit_every_chunk(&mut server, (world, side), "stone")?;
    }
    server.run(["save-all".into()])?;
    time_copies(report, &mut server, "loaded")?;

    let mut after_edits = Vec::new();
    for (round, block) in ["dirt", "glass", "stone"].into_iter().enumerate() {
        edit_every_chunk(&mut server, SIZES[0], block)?;
        after_edits.push(copy(&mut server, "large", &format!("edited_{round}"))?);
    }
    report.note("10,000 chunks, all changed since the last save: ms", after_edits);

    server.run(SIZES.map(|(world, _)| format!("execute in {world} run forceload remove all")))?;
    while !server.next_window()?.regions.is_empty() {}
    time_copies(report, &mut server, "unloaded")?;

    // Freed memory goes back to the system within a few seconds, which must not count as a gain.
    for _ in 0..3 {
        server.next_window()?;
    }
    let before = server.process.mebibytes()?;
    for number in 0..IDLE_COPIES {
        copy(&mut server, "large", &format!("idle_{number}"))?;
    }
    server.run(["save-all".into()])?;
    report.at_most("1,000 idle copies: MiB", [server.process.mebibytes()? - before], 20.0);
    report.note(
        "1,000 idle copies: % of a core",
        [100.0 * server.process.cores_over(crate::server::WINDOW)?],
    );

    let check = server.run([
        "execute in idle_999 run forceload add 1599 1584".into(),
        "execute in idle_999 if block 1599 200 1584 stone".into(),
    ])?;
    report.holds(
        "the last copy has the last edit",
        check.iter().any(|line| line.contains("Test passed")),
    );
    Ok(())
}

fn playing(report: &mut Report) -> Result<()> {
    let mut server =
        Server::start(report.threads, &["world.generator=hills", "network.max_players=1000"])?;
    server.run([
        "forceload add -64 -64 63 63".into(),
        "fill -64 103 -64 63 103 63 stone".into(),
        "forceload remove all".into(),
    ])?;
    let count = ARENAS * PLAYERS_PER_ARENA;
    let bots = Bots::join(&server, terrane_bots::Options { count, ..Default::default() })?;
    for arena in 0..ARENAS {
        copy(&mut server, "overworld", &format!("arena_{arena}"))?;
    }
    server
        .run((0..count).map(|bot| {
            format!("execute in arena_{} run tp bot{bot} 0 {HEIGHT} 0", bot % ARENAS)
        }))?;
    server.settle()?;

    let lap = server.process.lap()?;
    let mut lowest = Vec::new();
    let mut are_paired = true;
    for _ in 0..WINDOWS {
        let status = server.next_window()?;
        let pairs = status.regions.iter().filter(|region| region.players == PLAYERS_PER_ARENA);
        are_paired &= pairs.count() == ARENAS as usize;
        lowest.push(status.lowest_tps());
    }
    report.at_least("100 copies with 2 players each: ticks a second, worst region", lowest, 19.5);
    report.holds("each copy has its two players", are_paired);
    report.note("100 copies with 2 players each: cores", [server.process.cores_since(&lap)?]);
    report.note("100 copies with 2 players each: MiB", [server.process.mebibytes()?]);
    bots.stop()?;
    Ok(())
}

fn time_copies(report: &mut Report, server: &mut Server, state: &str) -> Result<()> {
    let mut large = Vec::new();
    let mut small = Vec::new();
    for round in 0..ROUNDS {
        large.push(copy(server, "large", &format!("large_{state}_{round}"))?);
        small.push(copy(server, "small", &format!("small_{state}_{round}"))?);
    }
    let ratio = median(large.clone()) / median(small);
    report.at_most(&format!("copying 10,000 edited chunks, {state}: ms"), large, 50.0);
    report.at_most(&format!("the same, times that of 100 chunks, {state}"), [ratio], 2.0);
    Ok(())
}

fn edit_every_chunk(server: &mut Server, (world, side): (&str, u32), block: &str) -> Result<()> {
    let fill = |row| {
        format!(
            "execute in {world} run fill 0 200 {0} {1} 200 {0} {block}",
            16 * row,
            16 * side - 1
        )
    };
    let replies = server.run((0..side).map(fill))?;
    let filled = replies.iter().filter(|line| line.contains("Successfully filled")).count();
    ensure!(filled == side as usize, "not every row was filled: {:?}", replies.last());
    Ok(())
}

/// Returns the milliseconds until the copy can be entered.
fn copy(server: &mut Server, from: &str, name: &str) -> Result<f64> {
    let (replies, milliseconds) = timed(|| server.run([format!("world copy {from} {name}")]));
    let replies = replies?;
    ensure!(replies.iter().any(|line| line.contains("Copied")), "no copy was made: {replies:?}");
    Ok(milliseconds)
}
