//! A world in this process, on a stepped clock.

use anyhow::Result;
use tempfile::TempDir;
use terrane_data::{ChunkPos, EntityType, Vec3, WorldId};
use terrane_rules::operations::summon;
use terrane_server::{Global, ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_terrain::GeneratorKind;
use terrane_world::{ChunkLocation, MobSpec};

pub struct Stepped {
    pub world: SteppedServer,
    _folder: TempDir,
}

impl Stepped {
    /// With one thread, that is the caller's, and it loads the chunks too.
    pub fn open(generator: GeneratorKind, threads: usize) -> Result<Self> {
        Self::open_with(generator, threads, Options::default())
    }

    pub fn open_with(generator: GeneratorKind, threads: usize, options: Options) -> Result<Self> {
        let folder = TempDir::new()?;
        let store = Store::open(folder.path(), terrane_records::registry(), options)?;
        let settings = ServerSettings {
            threads,
            generator,
            seed: Some(1),
            ..ServerSettings::new(folder.path())
        };
        let world = match threads {
            1 => SteppedServer::open_with_commands(store, settings, terrane_commands::built_in())?,
            _ => SteppedServer::open(store, settings)?,
        };
        Ok(Self { world, _folder: folder })
    }

    /// See [`populate`].
    pub fn populate(&mut self, plots: Vec<[i32; 2]>, pigs: usize, y: f64) -> Result<()> {
        self.world.run(async move |global| populate(&global, plots, pigs, y).await)
    }

    pub fn regions(&self) -> usize {
        self.world.server().engine().regions().len()
    }
}

/// Keeps these plots loaded, each a cell of 64×64 blocks, and shares out pigs among them at height `y`.
pub async fn populate(global: &Global, plots: Vec<[i32; 2]>, pigs: usize, y: f64) -> Result<()> {
    for &plot in &plots {
        global.set_forced(chunk_of(plot), true);
    }
    for &plot in &plots {
        global.load(chunk_of(plot)).await?;
    }
    for (number, &plot) in plots.iter().enumerate() {
        let share = (number..pigs).step_by(plots.len());
        let summoned = global.at(chunk_of(plot), move |region| {
            let mut random = fastrand::Rng::with_seed(number as u64);
            let pig = EntityType::from_name("pig").expect("there are pigs");
            share.into_iter().try_for_each(|_| {
                let [x, z] = plot.map(|at| f64::from(64 * at) + 1.0 + random.f64() * 62.0);
                summon(region, MobSpec::new(pig, Vec3::new(x, y, z))).map(drop)
            })
        });
        summoned.await??;
    }
    Ok(())
}

/// The first chunk of a plot.
pub fn chunk_of([x, z]: [i32; 2]) -> ChunkLocation {
    ChunkLocation::new(WorldId::OVERWORLD, ChunkPos::new(4 * x, 4 * z))
}

/// `count` points in a square, `spacing` apart.
pub fn grid(count: u32, spacing: i32) -> impl Iterator<Item = [i32; 2]> + Clone {
    let side = count.saturating_sub(1).isqrt() + 1;
    (0..count).map(move |at| [at % side, at / side].map(|n| n as i32 * spacing))
}
