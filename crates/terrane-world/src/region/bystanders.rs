//! Where the players are, as other entities see it in their parallel phase.

use std::sync::Arc;

use terrane_data::{CollisionBox, EntityId, Uuid, Vec3};
use terrane_regions::{Bounds, CellPos};
use terrane_scoreboard::Team;

use crate::entity::{Entity, Player};
use crate::grid::blocks_of;
use crate::shard::Shard;

/// No entity notices a player further away than this.
pub const FURTHEST_SIGHT: f64 = 32.0;

pub struct Bystander {
    pub id: EntityId,
    pub position: Vec3,
    pub body: CollisionBox,
    pub is_vulnerable: bool,
    pub team: Option<Arc<Team>>,
}

/// The players in sight of one cell, from west to east.
pub struct Bystanders<'a> {
    shard: &'a Shard,
    players: Vec<&'a Bystander>,
}

impl Bystander {
    /// Those of `players` who are part of the world, from west to east.
    pub fn list<'p>(shard: &Shard, players: impl Iterator<Item = &'p Player>) -> Vec<Self> {
        let mut all =
            Vec::from_iter(players.filter(|player| player.can_act()).map(|player| Self {
                id: player.handle.id,
                position: player.state.pose.position,
                body: player.body(),
                is_vulnerable: player.is_vulnerable(),
                team: shard.scoreboard.team_of(&player.handle.name),
            }));
        all.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        all
    }

    /// Makes one such list of several.
    pub fn merge(lists: impl Iterator<Item = Vec<Self>>) -> Vec<Self> {
        let mut all = Vec::from_iter(lists.flatten());
        all.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        all
    }
}

impl<'a> Bystanders<'a> {
    pub fn of(cell: CellPos, all: &'a [Bystander], shard: &'a Shard) -> Self {
        let (first, last) = blocks_of(Bounds::of(cell));
        let (min, max) = (first.corner(), last.corner());
        let band = all[all.partition_point(|it| it.position.x < min.x - FURTHEST_SIGHT)..].iter();
        let band = band.take_while(|it| it.position.x <= max.x + FURTHEST_SIGHT);
        let players = band.filter(|it| {
            (min.z - FURTHEST_SIGHT..=max.z + FURTHEST_SIGHT).contains(&it.position.z)
        });
        Self { shard, players: players.collect() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.players.is_empty()
    }

    #[inline]
    pub fn within(&self, area: CollisionBox) -> impl Iterator<Item = &'a Bystander> {
        let band =
            &self.players[self.players.partition_point(|it| it.body.max[0] <= area.min[0])..];
        let band = band.iter().copied().take_while(move |it| it.body.min[0] < area.max[0]);
        band.filter(move |it| it.body.overlaps(&area))
    }

    pub fn team_of(&self, entity: &Entity) -> Option<Arc<Team>> {
        self.shard
            .scoreboard
            .team_of(entity.uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }

    /// The nearest player within `range` who is `wanted`.
    pub fn nearest(
        &self,
        to: Vec3,
        range: f64,
        wanted: impl Fn(&Bystander) -> bool,
    ) -> Option<&'a Bystander> {
        let mut least = range * range;
        let mut nearest = None;
        for &player in &self.players {
            let distance = player.position.distance_squared(to);
            if distance < least && wanted(player) {
                least = distance;
                nearest = Some(player);
            }
        }
        nearest
    }
}
