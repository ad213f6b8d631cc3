//! What the world should hold, and reading what it does hold.

use crate::first_world::InFirstWorld;
use std::collections::BTreeSet;

use terrane_data::{BlockPos, BlockState, ChunkPos, Vec3, WorldId};
use terrane_server::{Game, Global};
use terrane_world::{EntityInfo, Region};

pub const TOKENS: usize = 12;
/// Players by name, then mobs by tag.
pub const BODIES: [&str; 6] = ["Ann", "Ben", "mob-a", "mob-b", "mob-c", "mob-d"];
pub const PLAYERS: usize = 2;
/// The x of chunks, two to a cell. The first is the spawn, and the last cell is far from all.
pub const SPOTS: [i32; 8] = [0, 1, 8, 9, 16, 17, 160, 161];
/// This spot joins the regions on either side of it for as long as it is loaded.
pub const BRIDGE: usize = 2;
pub const OBJECTIVE: &str = "tokens";

/// Where a token can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pocket {
    /// A tag of this body.
    Body(usize),
    /// A block in this spot.
    Ground(usize),
    Score,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ledger {
    pub tokens: [Pocket; TOKENS],
    /// The spot of each body.
    pub bodies: [usize; BODIES.len()],
    pub forced: BTreeSet<usize>,
    pub age_ticks: i64,
}

impl Ledger {
    /// Reads a world in which every player is online and nothing moves. Panics unless each token
    /// and body is there exactly once.
    pub async fn read(global: &Global, age_ticks: i64) -> Self {
        let mut tokens = Vec::from_iter(in_scores(global.game()).map(|it| (it, Pocket::Score)));
        let mut bodies = Vec::from_iter(global.shard().players().iter().map(|it| it.entity().info));
        for spot in 0..SPOTS.len() {
            let _loaded = global.load(chunk(spot).in_first()).await.unwrap();
            let lying =
                global.at(chunk(spot).in_first(), move |region| on_ground(region, spot)).await;
            tokens.extend(lying.unwrap().into_iter().map(|it| (it, Pocket::Ground(spot))));
            // One search of all spots would show two copies of a mob as one.
            // A mob with no tag carries coins or is of the herd, which have audits of their own.
            let is_here =
                move |mob: &EntityInfo| !mob.tags.as_slice().is_empty() && spot_of(mob) == spot;
            let here = global.find_mobs(None, is_here).await;
            bodies.extend(here.unwrap().into_iter().map(|mob| mob.info));
        }
        for body in &bodies {
            tokens.extend(carried(body).map(|it| (it, Pocket::Body(body_of(body)))));
        }
        let bodies = Vec::from_iter(bodies.iter().map(|body| (body_of(body), spot_of(body))));
        let forced = global.forced_chunks(WorldId::OVERWORLD).into_iter().map(spot_at).collect();
        Self { bodies: once("body", &bodies), tokens: once("token", &tokens), forced, age_ticks }
    }

    pub fn tokens_in(&self, pocket: Pocket) -> Vec<usize> {
        (0..TOKENS).filter(|&token| self.tokens[token] == pocket).collect()
    }
}

pub fn chunk(spot: usize) -> ChunkPos {
    ChunkPos::new(SPOTS[spot], 0)
}

pub fn standing_place(spot: usize) -> Vec3 {
    chunk(spot).block(8, 64, 8).bottom_center()
}

pub fn token_block(spot: usize, token: usize) -> BlockPos {
    chunk(spot).block(token as i32, 0, 0)
}

/// A token's tag, and its holder on the scoreboard.
pub fn token_name(token: usize) -> String {
    format!("token-{token}")
}

pub fn spot_of(body: &EntityInfo) -> usize {
    spot_at(body.pose.position.chunk())
}

pub fn carried(body: &EntityInfo) -> impl Iterator<Item = usize> {
    (0..TOKENS).filter(|&token| body.tags.contains(&token_name(token)))
}

pub fn in_scores(game: &Game) -> impl Iterator<Item = usize> {
    let is_set = |&token: &usize| game.shard.scoreboard.get(&token_name(token), OBJECTIVE).unwrap();
    (0..TOKENS).filter(move |token| is_set(token).is_some())
}

pub fn on_ground(region: &mut Region<'_>, spot: usize) -> Vec<usize> {
    let lies = |&token: &usize| region.block(token_block(spot, token)).unwrap() != BlockState::AIR;
    (0..TOKENS).filter(lies).collect()
}

fn spot_at(at: ChunkPos) -> usize {
    (0..SPOTS.len()).find(|&spot| chunk(spot) == at).expect("everything stays in the spots")
}

fn body_of(body: &EntityInfo) -> usize {
    let holder = body.holder();
    BODIES.iter().position(|name| *name == holder || body.tags.contains(name)).unwrap()
}

fn once<T: Copy + std::fmt::Debug, const N: usize>(what: &str, found: &[(usize, T)]) -> [T; N] {
    std::array::from_fn(|number| {
        let places = Vec::from_iter(found.iter().filter(|it| it.0 == number).map(|it| it.1));
        assert!(places.len() == 1, "{what} {number} should exist once, but is in {places:?}");
        places[0]
    })
}
