//! The one report behind `regions`, `/api/regions`, the metrics and the dashboard. Its JSON is public.

mod breakdown;

pub use self::breakdown::{Breakdown, CallbackShare, CellShare, PhaseShare, PluginShare};

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use terrane_data::WorldId;
use terrane_regions::activity::Work;
use terrane_regions::{Bounds, Engine, Lane, TickRate};
use terrane_sync::Who;
use terrane_world::{block_at_spot, blocks_of};

use crate::game::Game;
use crate::profile::Census;

/// With fewer samples than this, a share is mostly chance.
const TELLING_SAMPLES: usize = 10;

/// The last five seconds.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// By id.
    pub regions: Vec<RegionLoad>,
    /// The global tick.
    pub global: Load,
}

/// One region.
#[derive(Clone, Debug, Serialize)]
pub struct RegionLoad {
    pub id: u64,
    /// The name of its world, with the namespace.
    pub world: String,
    #[serde(serialize_with = "as_text")]
    pub thread: Lane,
    /// Least x and z, then greatest x and z, in blocks and with the margin.
    pub bounds: [i32; 4],
    pub players: usize,
    pub entities: usize,
    pub chunks: usize,
    #[serde(flatten)]
    pub time: Load,
    /// The x and z of the hottest spot; with too few samples, of the cell with most entities.
    pub place: [i32; 2],
}

/// How a region or the global tick keeps up. [`TickRate`] describes the figures.
#[derive(Clone, Debug, Serialize)]
pub struct Load {
    pub ticks: u64,
    pub tps: f64,
    pub mspt: f64,
    pub p99: f64,
    pub load: f64,
    /// 0 until the watchdog has named it.
    pub stuck_seconds: u64,
    #[serde(flatten)]
    pub breakdown: Breakdown,
}

impl Report {
    /// It reads what has been noted already, so it waits for no region.
    pub fn of(engine: &Engine<Game>) -> Self {
        let Game { profiler, plugins, shard, .. } = engine.simulation();
        let samples = profiler.samples.lock().clone();
        let mut by_region = FxHashMap::<Option<u64>, Vec<Work>>::default();
        for (_, work) in samples {
            let region = if let Who::Region(id) = work.who { Some(id) } else { None };
            by_region.entry(region).or_default().push(work);
        }
        let load = |who: Who, rate: TickRate, samples: &[Work]| Load {
            ticks: rate.ticks,
            tps: rounded(rate.tps, 2),
            mspt: rounded(rate.mspt, 3),
            p99: rounded(rate.p99, 3),
            load: rounded(rate.load, 5),
            stuck_seconds: profiler.stuck_for(who).map_or(0, |time| time.as_secs()),
            breakdown: Breakdown::of(samples, &plugins.labels),
        };
        let global = by_region.remove(&None).unwrap_or_default();
        let regions = engine.regions().into_iter().map(|region| {
            let id = region.id.0;
            let (min, max) = blocks_of(region.bounds);
            let mut samples = by_region.remove(&Some(id)).unwrap_or_default();
            // Cells that have split off are no longer its concern.
            samples.retain(|it| it.cell.is_none_or(|at| region.bounds.overlaps(Bounds::of(at))));
            let time = load(Who::Region(id), region.rate, &samples);
            let Census { players, entities, chunks, fullest } = region.census;
            let hottest = time.breakdown.cells.first().filter(|_| time.is_telling());
            let middle = [min.x.midpoint(max.x), min.z.midpoint(max.z)];
            let place =
                hottest.map(|it| [it.x, it.z]).or(fullest.map(|cell| block_at_spot(cell, 0)));
            RegionLoad {
                id,
                world: shard.world_name(WorldId(region.bounds.min.world)).to_string(),
                thread: region.lane,
                bounds: [min.x, min.z, max.x, max.z],
                players,
                entities,
                chunks,
                time,
                place: place.unwrap_or(middle),
            }
        });
        Self {
            regions: regions.collect(),
            global: load(Who::Global, engine.global_rate(), &global),
        }
    }

    /// As one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

impl Load {
    /// What takes most of the time, as in `plugin mill 93%`, if there are samples enough to say.
    pub fn cause(&self) -> Option<String> {
        let phase = self.breakdown.phases.first().filter(|_| self.is_telling())?;
        Some(match self.breakdown.plugins.first() {
            Some(plugin) if 2.0 * plugin.share >= phase.share => {
                format!("plugin {} {:.0}%", plugin.name, 100.0 * plugin.share)
            }
            _ => format!("{} {:.0}%", phase.name, 100.0 * phase.share),
        })
    }

    fn is_telling(&self) -> bool {
        self.breakdown.samples >= TELLING_SAMPLES
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

fn as_text<S: Serializer>(lane: &Lane, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(lane)
}
