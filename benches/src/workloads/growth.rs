//! The time of a tick and the allocated memory of a stepped world, against one with a tenth as much.
//! What an empty world takes is left out of both, since it would flatter the ratio.

use anyhow::Result;
use terrane_terrain::GeneratorKind;

use crate::allocations;
use crate::report::{Report, timed};
use crate::stepped::{Stepped, grid};

const ROUNDS: usize = 15;
const TICKS_PER_ROUND: u32 = 40;

/// Plots, how far apart they are, and pigs.
type Shape = (u32, i32, usize);

pub fn run(report: &mut Report) -> Result<()> {
    let cases: [(&str, [Shape; 2]); 4] = [
        ("100,000 entities", [(100, 1, 10_000), (100, 1, 100_000)]),
        ("32,000 chunks", [(200, 1, 0), (2000, 1, 0)]),
        // A hundred regions fit in a core's own cache, and a thousand do not.
        ("1,000 regions", [(100, 5, 100), (1000, 5, 1000)]),
        ("10,000 regions", [(1000, 5, 1000), (10_000, 5, 10_000)]),
    ];
    for (name, [small, large]) in cases {
        // The same ground is under both numbers of entities.
        let empty = if small.0 == large.0 { (small.0, 1, 0) } else { (0, 1, 0) };
        let mut sides = [build(empty)?, build(small)?, build(large)?];
        let ratio = |[empty, small, large]: [f64; 3]| (large - empty) / (small - empty);
        let mut round = || sides.each_mut().map(|it| timed(|| it.0.world.tick(TICKS_PER_ROUND)).1);
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| round()));
        let tick_ms = rounds.iter().map(|it| it[2] / f64::from(TICKS_PER_ROUND));
        report.note(&format!("{name}: ms a tick"), tick_ms);
        report.at_most(
            &format!("{name}: time, times a tenth's"),
            rounds.into_iter().map(ratio),
            11.0,
        );
        let bytes = sides.each_ref().map(|side| side.1);
        report.at_most(&format!("{name}: memory, times a tenth's"), [ratio(bytes)], 11.0);
    }
    Ok(())
}

/// Also returns the bytes that it holds.
fn build((plots, spacing, pigs): Shape) -> Result<(Stepped, f64)> {
    let (side, held) = allocations::count(|| {
        let mut side = Stepped::open(GeneratorKind::Flat, 1)?;
        side.populate(grid(plots, spacing).collect(), pigs, -60.0)?;
        side.world.tick(120);
        anyhow::Ok(side)
    });
    Ok((side?, held.bytes as f64))
}
