//! Decides which earlier manifests to keep.

use std::collections::{BTreeMap, BTreeSet};

use crate::manifest::Manifest;

const SECOND_MS: u64 = 1000;
const MINUTE_MS: u64 = 60 * SECOND_MS;
const HOUR_MS: u64 = 60 * MINUTE_MS;
const DAY_MS: u64 = 24 * HOUR_MS;

/// Up to each age, the last save of each period stays. Each period is a multiple of the one before,
/// so a save that a later step wants has passed all the earlier steps.
const THINNING: [Step; 4] = [
    Step { up_to_age_ms: 2 * MINUTE_MS, period_ms: SECOND_MS },
    Step { up_to_age_ms: 10 * MINUTE_MS, period_ms: 10 * SECOND_MS },
    Step { up_to_age_ms: HOUR_MS, period_ms: 30 * SECOND_MS },
    Step { up_to_age_ms: DAY_MS, period_ms: 5 * MINUTE_MS },
];

struct Step {
    up_to_age_ms: u64,
    period_ms: u64,
}

/// Which earlier saves stay on disk. The one before the newest does, to fall back to, until the
/// disk is full.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retention {
    /// How many of the latest saves to keep, besides the newest.
    pub recent: usize,
    /// Whether to keep saves of the last day, ever further apart as they age.
    pub thins_out: bool,
    /// For how many of the latest hours with a save to keep the first one.
    pub hourly: usize,
    /// For how many of the latest days (UTC) with a save to keep the first one.
    pub daily: usize,
    /// The most that earlier saves may add to the newest.
    pub max_bytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { recent: 6, thins_out: true, hourly: 24, daily: 7, max_bytes: 1 << 30 }
    }
}

impl Retention {
    /// Returns the file numbers to keep, if earlier saves may take `room_bytes`. The last of
    /// `manifests` is the current one.
    pub(crate) fn keep(
        &self,
        manifests: &BTreeMap<u64, Manifest>,
        room_bytes: u64,
    ) -> BTreeSet<u64> {
        let Some((&current, _)) = manifests.last_key_value() else { return BTreeSet::new() };
        // A compacted save has several manifests. The last is the smallest.
        let numbers: Vec<u64> = manifests.keys().copied().collect();
        let saves = numbers.chunk_by(|a, b| manifests[a].instant() == manifests[b].instant());
        let saves = saves.filter_map(|of_one_save| of_one_save.last().copied());
        let saves: Vec<u64> = saves.filter(|number| manifests[number].save > 0).collect();

        // If the newest manifest is a compaction's, the one before holds the same save in other
        // files, so falling back to it loses nothing.
        let previous_manifest = manifests.iter().rev().nth(1).filter(|(_, it)| it.save > 0);
        let previous_save = saves.iter().rev().nth(1);
        let required = previous_manifest.map(|(number, _)| number).into_iter().chain(previous_save);
        let mut kept: BTreeSet<u64> = required.copied().chain([current]).collect();

        let segments = |number: &u64| manifests[number].segments.iter();
        let mut counted: BTreeMap<u64, u64> =
            kept.iter().flat_map(segments).map(|id| (id.number, id.bytes)).collect();
        let mut extra_bytes =
            counted.values().sum::<u64>().saturating_sub(manifests[&current].bytes());
        for number in self.wanted(&saves, |number| manifests[&number].unix_ms) {
            let new = segments(&number).filter(|id| !counted.contains_key(&id.number));
            let with_it = extra_bytes + new.map(|id| id.bytes).sum::<u64>();
            if with_it <= room_bytes.min(self.max_bytes) {
                extra_bytes = with_it;
                counted.extend(segments(&number).map(|id| (id.number, id.bytes)));
                kept.insert(number);
            }
        }
        kept
    }

    /// Lists the saves worth keeping, the worthiest first: the recent ones, and then those that
    /// stand for the longest period for their age. Where room is short, all ages thus thin out alike.
    fn wanted(&self, saves: &[u64], time_ms: impl Fn(u64) -> u64) -> Vec<u64> {
        let Some(&newest) = saves.last() else { return Vec::new() };
        let age_ms = |number| time_ms(newest).saturating_sub(time_ms(number));
        let mut by_period: Vec<(u64, u64)> = Vec::new();
        for (period_ms, count) in [(HOUR_MS, self.hourly), (DAY_MS, self.daily)] {
            let periods = saves.chunk_by(|&a, &b| time_ms(a) / period_ms == time_ms(b) / period_ms);
            by_period.extend(periods.rev().take(count).map(|saves| (saves[0], period_ms)));
        }
        if self.thins_out {
            // A save answers for all the time until the next one, so the next one's age counts.
            for (&save, &next) in saves.iter().zip(&saves[1..]) {
                let longest_ended = THINNING
                    .iter()
                    .rfind(|step| time_ms(save) / step.period_ms != time_ms(next) / step.period_ms);
                if let Some(step) = longest_ended.filter(|it| age_ms(next) <= it.up_to_age_ms) {
                    by_period.push((save, step.period_ms));
                }
            }
        }
        by_period.sort_by_key(|&(save, period_ms)| age_ms(save) * SECOND_MS / period_ms);
        let recent = saves.iter().rev().skip(1).take(self.recent).copied();
        recent.chain(by_period.into_iter().map(|(save, _)| save)).collect()
    }
}
