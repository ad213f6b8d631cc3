//! The part of `saves` that measures what wandering mobs make the server write.
//!
//! The mobs share one open field, so they cross the borders of chunks and cells. The figure counts
//! every byte that the process writes: commits, manifests and compaction.

use anyhow::{Result, ensure};
use terrane_store::Options;
use terrane_terrain::GeneratorKind;

use crate::process::own_bytes_written;
use crate::report::Report;
use crate::stepped::{Stepped, grid};

const MOBS: usize = 20_000;
const CELLS: u32 = 100;
/// The default `save.interval_seconds`.
const TICKS_PER_SAVE: u32 = 100;
const SAVES_PER_MINUTE: u32 = 12;
/// For this long after a full save, no mob has walked for long enough to be written for that alone.
const WARM_UP_MINUTES: u32 = 5;
const MEASURED_MINUTES: u32 = 15;

pub fn run(report: &mut Report) -> Result<()> {
    let mut options = Options::default();
    options.background_compaction = false;
    let mut field = Stepped::open_with(GeneratorKind::Flat, 1, options)?;
    field.populate(grid(CELLS, 1).collect(), MOBS, -60.0)?;
    field.world.save()?;
    pass_minutes(&mut field, WARM_UP_MINUTES)?;
    let before = own_bytes_written()?;
    let committed = pass_minutes(&mut field, MEASURED_MINUTES)?;
    let written = own_bytes_written()? - before;
    let regions = field.world.server().engine().regions();
    let mobs: usize = regions.iter().map(|region| region.census.entities).sum();
    ensure!(mobs == MOBS, "{mobs} mobs are left");

    let hourly_mib = |bytes| bytes as f64 / f64::from(1 << 20) * 60.0 / f64::from(MEASURED_MINUTES);
    report.note("20,000 wandering mobs: MiB an hour in commits", [hourly_mib(committed)]);
    report.at_most("20,000 wandering mobs: MiB an hour in all", [hourly_mib(written)], 250.0);
    Ok(())
}

/// Returns the bytes of the commits.
fn pass_minutes(field: &mut Stepped, minutes: u32) -> Result<u64> {
    let mut committed = 0;
    for _ in 0..minutes * SAVES_PER_MINUTE {
        field.world.tick(TICKS_PER_SAVE);
        committed += field.world.autosave()?.bytes;
        // A real server has five seconds for this, so it never falls behind.
        field.world.server().game().store.compact_if_due()?;
    }
    Ok(committed)
}
