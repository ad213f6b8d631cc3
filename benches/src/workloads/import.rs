//! `terrane import` of a large world, against only inflating and parsing its chunks.

use std::collections::HashMap;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use fastnbt::borrow::LongArray;
use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;
use serde::Deserialize;
use tempfile::TempDir;

use crate::anvil::{self, SECTOR_BYTES};
use crate::process::{Process, terrane};
use crate::report::{Report, median, timed};

const CHUNKS: usize = 100_000;
const ROUNDS: usize = 5;

/// What any reader of terrain must take from a chunk. The rest is skipped, and nothing is copied.
#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow, default)]
    sections: Vec<Section<'a>>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only parsed")]
struct Section<'a> {
    #[serde(borrow)]
    block_states: Cube<'a, State<'a>>,
    biomes: Cube<'a, &'a str>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only parsed")]
struct Cube<'a, T> {
    palette: Vec<T>,
    #[serde(borrow)]
    data: Option<LongArray<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
#[expect(dead_code, reason = "it is only parsed")]
struct State<'a> {
    name: &'a str,
    #[serde(default)]
    properties: HashMap<&'a str, &'a str>,
}

pub fn run(report: &mut Report) -> Result<()> {
    let (small, large) = (TempDir::new()?, TempDir::new()?);
    anvil::generate(small.path(), CHUNKS / 10)?;
    anvil::generate(large.path(), CHUNKS)?;
    // Otherwise the first import's sync would wait for these files too.
    rustix::fs::sync();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(report.threads).build()?;
    let parse = |nbt: &[u8]| Ok(black_box(fastnbt::from_bytes::<Chunk<'_>>(nbt)?).sections.len());
    let (mut times, mut peaks, mut sizes) = (Vec::new(), Vec::new(), [0.0; 2]);
    for _ in 0..ROUNDS {
        let (bytes, inflating) = timed(|| pool.install(|| read(large.path(), |it| Ok(it.len()))));
        let (sections, parsing) = timed(|| pool.install(|| read(large.path(), parse)));
        ensure!(sections? == 24 * CHUNKS, "the baseline missed chunks");
        let (importing, peak, saved) = import(large.path(), CHUNKS, report.threads)?;
        times.push([importing, parsing, inflating]);
        peaks.push([peak, import(small.path(), CHUNKS / 10, report.threads)?.1]);
        sizes = [bytes? as f64, saved].map(|bytes| bytes / CHUNKS as f64 / 1000.0);
    }
    report.note("kB of NBT in a chunk", [sizes[0]]);
    report.note("kB of a chunk in the save", [sizes[1]]);
    report.note("seconds for 100,000 chunks", times.iter().map(|it| it[0] / 1000.0));
    report.note("time, in that of inflating alone", times.iter().map(|it| it[0] / it[2]));
    let ratios = times.iter().map(|it| it[0] / it[1]);
    report.at_most("time, in that of inflating and parsing", ratios, 2.0);
    report.note("peak MiB for 10,000 chunks", peaks.iter().map(|it| it[1]));
    report.note("peak MiB for 100,000 chunks", peaks.iter().map(|it| it[0]));
    let base = median(peaks.iter().map(|it| it[1]));
    report.at_most("peak memory, ten times the chunks", peaks.iter().map(|it| it[0] / base), 1.25);
    Ok(())
}

/// The milliseconds, the peak MiB, and the bytes of the save.
fn import(world: &Path, chunks: usize, threads: usize) -> Result<(f64, f64, f64)> {
    let shard = TempDir::new()?;
    let mut command = Command::new(terrane()?);
    command.arg("import").arg(world).arg("--dir").arg(shard.path());
    command.env("RAYON_NUM_THREADS", threads.to_string()).stdout(Stdio::null());
    let (peak, milliseconds) = timed(|| {
        let (mut process, mut peak) = (Process::start(&mut command)?, 0.0);
        while process.0.try_wait()?.is_none() {
            peak = process.peak_mebibytes().unwrap_or(peak);
            sleep(Duration::from_millis(5));
        }
        anyhow::Ok(peak)
    });
    let told = fs::read_to_string(shard.path().join("import-report.txt"))?;
    let has = |count: usize, name| {
        told.split([',', '\n']).any(|entry| entry.trim() == format!("{name}: {count}"))
    };
    let is_whole =
        has(chunks, "chunks") && has(chunks / 2, "cow") && has(chunks / 16, "filled containers");
    ensure!(is_whole, "the import left something out:\n{told}");
    let files = fs::read_dir(shard.path().join("save"))?;
    let bytes = files.map(|file| Ok(file?.metadata()?.len())).sum::<Result<u64>>()?;
    Ok((milliseconds, peak?, bytes as f64))
}

/// Inflates every chunk, with the importer's zlib, and adds up what `visit` says of each.
fn read(world: &Path, visit: impl Fn(&[u8]) -> Result<usize> + Sync) -> Result<usize> {
    let files = fs::read_dir(world.join("region"))?.chain(fs::read_dir(world.join("entities"))?);
    let sums = files.par_bridge().map(|entry| {
        let file = fs::read(entry?.path())?;
        let (mut zlib, mut nbt, mut sum) = (Decompress::new(true), vec![0; 256 << 10], 0);
        for &place in file[..SECTOR_BYTES].as_chunks().0.iter().filter(|&&it| it != [0; 4]) {
            let start = (u32::from_be_bytes(place) >> 8) as usize * SECTOR_BYTES;
            zlib.reset(true);
            let status = zlib.decompress(&file[start + 5..], &mut nbt, FlushDecompress::Finish)?;
            ensure!(status == Status::StreamEnd, "a chunk is too large");
            sum += visit(&nbt[..zlib.total_out() as usize])?;
        }
        Ok(sum)
    });
    sums.sum()
}
