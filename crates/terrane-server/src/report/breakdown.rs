//! Samples, summed by cell, phase and plugin.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use terrane_plugins::Labels;
use terrane_regions::activity::Work;
use terrane_world::block_at_spot;

use super::rounded;
use crate::profile::name_of;

/// How many cells, plugins and callbacks of each plugin are listed.
const LISTED: usize = 5;

/// Where the time of a region or of the global tick goes. Each list has its largest share first,
/// and a share is from 0 to 1 of all the samples.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Breakdown {
    pub samples: usize,
    pub cells: Vec<CellShare>,
    pub phases: Vec<PhaseShare>,
    pub plugins: Vec<PluginShare>,
}

/// A cell, named by the block in it that was seen most often.
#[derive(Clone, Debug, Serialize)]
pub struct CellShare {
    pub x: i32,
    pub z: i32,
    pub share: f64,
}

/// A phase, with the plugins' callbacks in it.
#[derive(Clone, Debug, Serialize)]
pub struct PhaseShare {
    pub name: &'static str,
    pub share: f64,
}

/// A plugin, in whichever phases it ran.
#[derive(Clone, Debug, Serialize)]
pub struct PluginShare {
    pub name: Arc<str>,
    pub share: f64,
    pub callbacks: Vec<CallbackShare>,
}

/// A task, a command or the handlers of an event.
#[derive(Clone, Debug, Serialize)]
pub struct CallbackShare {
    pub name: Arc<str>,
    pub share: f64,
}

impl Breakdown {
    pub(super) fn of(samples: &[Work], labels: &Labels) -> Self {
        let share = |count: usize| rounded(count as f64 / samples.len() as f64, 3);
        let cells = ranked(samples.iter().filter_map(|it| Some((it.cell?, it.spot))));
        let cells = cells.into_iter().take(LISTED).map(|(cell, spots)| {
            let spot = ranked(spots.iter().map(|&spot| (spot, ())))[0].0;
            let [x, z] = block_at_spot(cell, spot);
            CellShare { x, z, share: share(spots.len()) }
        });
        let phases = ranked(samples.iter().map(|it| (name_of(it.phase), ()))).into_iter();
        let phases = phases.map(|(name, seen)| PhaseShare { name, share: share(seen.len()) });
        let plugins = ranked(samples.iter().filter_map(|it| labels.get(it.label)));
        let plugins = plugins.into_iter().take(LISTED).map(|(name, callbacks)| {
            let total = share(callbacks.len());
            let callbacks = ranked(callbacks.into_iter().map(|name| (name, ()))).into_iter();
            let callbacks =
                callbacks.map(|(name, seen)| CallbackShare { name, share: share(seen.len()) });
            PluginShare { name, share: total, callbacks: callbacks.take(LISTED).collect() }
        });
        Self {
            samples: samples.len(),
            cells: cells.collect(),
            phases: phases.collect(),
            plugins: plugins.collect(),
        }
    }
}

/// Groups by key, with the largest group first.
fn ranked<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, values)| Reverse(values.len()));
    groups
}
