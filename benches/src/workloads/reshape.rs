//! Two squares of 1,024 cells merge when a cell loads between them, and split when it goes.
//!
//! A merge's time includes loading that cell, and a split's the beat in which it happens. The game is
//! frozen, so that the mobs' own ticks are in neither.

use anyhow::{Result, bail, ensure};
use terrane_terrain::GeneratorKind;

use crate::report::{Report, timed};
use crate::stepped::{Stepped, chunk_of, grid};

const SIDE: i32 = 32;
const BRIDGE: [i32; 2] = [SIDE + 1, 0];
const ROUNDS: usize = 11;

pub fn run(report: &mut Report) -> Result<()> {
    let mut sides = [build(20_000)?, build(200_000)?];
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let [few, many] = &mut sides;
        rounds.push([merge_and_split(few)?, merge_and_split(many)?]);
    }
    for (at, name) in ["merge", "split"].into_iter().enumerate() {
        report.note(&format!("{name}, 200,000 mobs: ms"), rounds.iter().map(|[_, many]| many[at]));
        let ratios = rounds.iter().map(|[few, many]| many[at] / few[at]);
        report.at_most(&format!("{name}: times that with 20,000"), ratios, 2.0);
    }
    Ok(())
}

fn build(pigs: usize) -> Result<Stepped> {
    let mut side = Stepped::open(GeneratorKind::Void, 1)?;
    side.world.command("tick freeze");
    let west = grid((SIDE * SIDE) as u32, 1);
    let east = west.clone().map(|[x, z]| [x + SIDE + 3, z]);
    side.populate(west.chain(east).collect(), pigs, 0.0)?;
    Ok(side)
}

fn merge_and_split(side: &mut Stepped) -> Result<[f64; 2]> {
    ensure!(side.regions() == 2, "there are {} regions", side.regions());
    let force = |side: &mut Stepped, is_forced| {
        side.world.run(async move |global| global.set_forced(chunk_of(BRIDGE), is_forced))
    };
    let (_, merge_ms) = timed(|| force(side, true));
    ensure!(side.regions() == 1, "the regions have not merged");
    force(side, false);
    for _ in 0..1000 {
        let ((), beat_ms) = timed(|| side.world.tick(1));
        if side.regions() == 2 {
            return Ok([merge_ms, beat_ms]);
        }
    }
    bail!("the region has not split")
}
