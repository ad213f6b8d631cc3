//! Finds the entities and score holders that an argument means, and acts on entities where they
//! are.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use terrane_data::entity_options::NAME;
use terrane_data::{Uuid, Vec3, WorldId};
use terrane_regions::Bounds;
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_scoreboard::Scoreboard;
use terrane_server::TaskError;
use terrane_world::{EntityInfo, EntityRef, PlayerHandle, WORLD_RADIUS, cell_of};

use crate::arguments::scoreboard::Holders;
use crate::arguments::selector::{Pool, Selector, Sort, Test};
use crate::feedback::Result;
use crate::holder::Holder;
use crate::source::Source;

/// How many steps one command has waiting on regions at a time.
pub(crate) const STEPS_IN_FLIGHT: usize = 512;

impl Source {
    /// What a selector finds, which may be nothing.
    pub async fn select(&self, selector: &Selector) -> Result<Vec<EntityRef>> {
        let [x, y, z] = selector.origin;
        let here = self.position;
        let origin = Vec3::new(x.unwrap_or(here.x), y.unwrap_or(here.y), z.unwrap_or(here.z));
        let search = Arc::new(Search { selector: selector.clone(), world: self.world, origin });
        let mut found = Vec::new();
        for entity in self.candidates(&search).await? {
            if self.may_know_of(entity.info.uuid)
                && search.fits_body(&entity.info)
                && search.fits_board(self.board(), &entity.info)
            {
                found.push(entity);
            }
            self.pace().await;
        }
        let distance = |entity: &EntityRef| entity.info.pose.position.distance_squared(origin);
        match selector.sort {
            Sort::Arbitrary => {}
            Sort::Nearest => found.sort_by(|a, b| distance(a).total_cmp(&distance(b))),
            Sort::Furthest => found.sort_by(|a, b| distance(b).total_cmp(&distance(a))),
            Sort::Random => fastrand::shuffle(&mut found),
        }
        found.truncate(selector.limit);
        Ok(found)
    }

    /// At least one entity.
    pub async fn entities(&self, selector: &Selector) -> Result<Vec<EntityRef>> {
        match self.select(selector).await? {
            none if none.is_empty() => Err(tr!("argument.entity.notfound.entity").into()),
            found => Ok(found),
        }
    }

    pub async fn entity(&self, selector: &Selector) -> Result<EntityRef> {
        Ok(self.entities(selector).await?.swap_remove(0))
    }

    /// At least one player.
    pub async fn players(&self, selector: &Selector) -> Result<Vec<Arc<PlayerHandle>>> {
        let found = self.select(selector).await?;
        let mut online: HashMap<_, _> =
            self.shard().players().into_iter().map(|it| (it.uuid, it)).collect();
        let players: Vec<_> =
            found.iter().filter_map(|entity| online.remove(&entity.info.uuid)).collect();
        if players.is_empty() {
            return Err(tr!("argument.entity.notfound.player").into());
        }
        Ok(players)
    }

    /// At least one player: those selected or, with no selector, the one who runs the command.
    pub async fn players_or_self(
        &self,
        selector: Option<&Selector>,
    ) -> Result<Vec<Arc<PlayerHandle>>> {
        if let Some(selector) = selector {
            return self.players(selector).await;
        }
        let own = self.shard().player(&self.executing_player()?.info.holder());
        Ok(vec![own.ok_or_else(|| tr!("argument.entity.notfound.player"))?])
    }

    /// The players of [`players_or_self`](Self::players_or_self), as entities.
    pub async fn player_entities(&self, selector: Option<&Selector>) -> Result<Vec<EntityRef>> {
        let players = self.players_or_self(selector).await?;
        Ok(players.iter().map(|player| player.entity()).collect())
    }

    pub async fn entity_by_uuid(&self, uuid: Uuid) -> Result<Option<EntityRef>> {
        match self.shard().player_by_id(uuid) {
            Some(player) => Ok(Some(player.entity())),
            None => Ok(self.global().find_mobs(None, move |mob| mob.uuid == uuid).await?.pop()),
        }
    }

    /// Awaits `act` for many entities side by side. Gives each entity with its outcome, in order,
    /// without those that have gone since they were selected.
    pub async fn act_on<'a, R, F: Future<Output = Result<R, TaskError>>>(
        &self,
        entities: &'a [EntityRef],
        act: impl Fn(&'a EntityRef) -> F,
    ) -> Result<Vec<(&'a EntityRef, R)>> {
        let mut outcomes = stream::iter(entities).map(act).buffered(STEPS_IN_FLIGHT).enumerate();
        let mut done = Vec::new();
        while let Some((index, outcome)) = outcomes.next().await {
            match outcome {
                Ok(result) => done.push((&entities[index], result)),
                Err(TaskError::Gone) => {}
                Err(error) => return Err(error.into()),
            }
            self.pace().await;
        }
        if done.is_empty() { Err(TaskError::Gone.into()) } else { Ok(done) }
    }

    /// Does an operation on each entity, as [`act_on`](Self::act_on) does. Each outcome is how many
    /// things it has changed.
    pub async fn operate_on<'a>(
        &self,
        entities: &'a [EntityRef],
        operation: EntityOperation,
    ) -> Result<Vec<(&'a EntityRef, usize)>> {
        let operate = |entity| self.global().operate(entity, operation.clone(), Cause::Command);
        self.act_on(entities, operate).await
    }

    async fn candidates(&self, search: &Arc<Search>) -> Result<Vec<EntityRef>> {
        let players = || self.shard().players().into_iter().map(|player| player.entity());
        Ok(match &search.selector.pool {
            Pool::Executor if search.tests_what_changes() => {
                Vec::from_iter(self.executor_now().await?)
            }
            Pool::Executor => Vec::from_iter(self.executor.clone()),
            Pool::Players => players().collect(),
            Pool::LivingPlayers => players().filter(|it| it.info.is_alive).collect(),
            Pool::Named(name) => Vec::from_iter(self.shard().player(name).map(|it| it.entity())),
            Pool::Uuid(uuid) => Vec::from_iter(self.entity_by_uuid(*uuid).await?),
            Pool::Entities => {
                let (area, search) = (search.area(), search.clone());
                let mobs = self.global().find_mobs(area, move |mob| search.fits_body(mob)).await?;
                players().chain(mobs).filter(|it| it.info.is_alive).collect()
            }
        })
    }

    /// An earlier branch of `execute` may have moved or tagged the executor.
    async fn executor_now(&self) -> Result<Option<EntityRef>> {
        let Some(mut executor) = self.executor.clone() else { return Ok(None) };
        let info = match &executor.info.player {
            Some((name, _)) => self.shard().player(name).map(|player| player.entity().info),
            None => match self.global().with_entity(&executor, |mob| mob.info()).await {
                Err(TaskError::Gone) => None,
                info => Some(info?),
            },
        };
        Ok(info.map(|info| {
            executor.info = info;
            executor
        }))
    }

    /// At least one holder.
    pub async fn holders(&self, holders: &Holders) -> Result<Vec<Holder>> {
        match holders {
            Holders::All => match self.board().holders() {
                all if all.is_empty() => Err(tr!("argument.scoreHolder.empty").into()),
                all => Ok(all.into_iter().map(Holder::named).collect()),
            },
            Holders::Named(name) => {
                let live = match Uuid::try_parse(name) {
                    Ok(uuid) => self.entity_by_uuid(uuid).await?,
                    Err(_) => self.shard().player(name).map(|player| player.entity()),
                };
                let named = || Holder::named(name.as_str().into());
                Ok(vec![live.map_or_else(named, |entity| self.holder_of(&entity))])
            }
            Holders::Selected(selector) => {
                let mut holders = Vec::new();
                for entity in self.entities(selector).await? {
                    holders.push(self.holder_of(&entity));
                    self.pace().await;
                }
                Ok(holders)
            }
        }
    }

    /// One holder, which `*` cannot stand for.
    pub async fn holder(&self, holder: &Holders) -> Result<Holder> {
        match holder {
            Holders::All => Err(tr!("argument.scoreHolder.empty").into()),
            _ => Ok(self.holders(holder).await?.swap_remove(0)),
        }
    }
}

/// A selector at a place.
struct Search {
    selector: Selector,
    world: WorldId,
    origin: Vec3,
}

impl Search {
    /// The tests that a region runs on its own mobs.
    fn fits_body(&self, entity: &EntityInfo) -> bool {
        let at = entity.pose.position;
        let passes = |(test, wanted): &(Test, bool)| match (test, &entity.player) {
            (Test::Name(name, _), Some((own, _))) => (**own == **name) == *wanted,
            (Test::Name(name, kind), None) => {
                let given = entity.options.text(&NAME);
                given.map_or(*kind == Some(entity.kind), |given| given.to_string() == *name)
                    == *wanted
            }
            (Test::Tag(tag), _) if tag.is_empty() => entity.tags.as_slice().is_empty() == *wanted,
            (Test::Tag(tag), _) => entity.tags.contains(tag) == *wanted,
            (Test::Type(kind), _) => (*kind == entity.kind) == *wanted,
            (Test::TypeIn(ids), _) => ids.contains(&(entity.kind.id() as u16)) == *wanted,
            (Test::GameMode(mode), player) => {
                player.as_ref().is_some_and(|it| (it.1 == *mode) == *wanted)
            }
            (Test::Team(_) | Test::Score(..), _) => true,
        };
        let touches = |(min, max): (Vec3, Vec3)| {
            let (half_width, height) = (entity.kind.width() / 2.0, entity.kind.height());
            (at.x - half_width < max.x && at.x + half_width > min.x)
                && (at.y < max.y && at.y + height > min.y)
                && (at.z - half_width < max.z && at.z + half_width > min.z)
        };
        (entity.world == self.world || !self.selector.is_limited_to_world())
            && self
                .selector
                .distance
                .is_none_or(|range| range.contains((at - self.origin).length()))
            && self.volume().is_none_or(touches)
            && self.selector.conditions.iter().all(passes)
    }

    /// The tests that need no region, and so are kept off their ticks.
    fn fits_board(&self, board: &Scoreboard, entity: &EntityInfo) -> bool {
        self.selector.conditions.iter().all(|(test, wanted)| match test {
            Test::Team(team) => {
                (board.membership().team_of(&entity.holder()).map_or("", |own| own) == team) == *wanted
            }
            Test::Score(objective, range) => {
                matches!(board.get(&entity.holder(), objective), Ok(Some(score)) if range.contains(score))
            }
            _ => true,
        })
    }

    fn tests_what_changes(&self) -> bool {
        self.selector.is_limited_to_world()
            || self.selector.conditions.iter().any(|(test, _)| matches!(test, Test::Tag(_)))
    }

    /// The least and greatest corners of the box of `dx`, `dy` and `dz`.
    fn volume(&self) -> Option<(Vec3, Vec3)> {
        let [x, y, z] = self.selector.extent.map(Option::unwrap_or_default);
        let min = self.origin + Vec3::new(x.min(0.0), y.min(0.0), z.min(0.0));
        let max = min + Vec3::new(x.abs() + 1.0, y.abs() + 1.0, z.abs() + 1.0);
        self.selector.extent.iter().any(Option::is_some).then_some((min, max))
    }

    /// The cells outside which nothing can match, so that their regions need not be asked.
    fn area(&self) -> Option<Bounds> {
        if !self.selector.is_limited_to_world() {
            return None;
        }
        let sphere = self.selector.distance.and_then(|range| range.max).map(|radius| {
            let reach = Vec3::new(radius, radius, radius);
            (self.origin - reach, self.origin + reach)
        });
        let corner = Vec3::new(WORLD_RADIUS, 0.0, WORLD_RADIUS);
        let (min, max) = sphere.or_else(|| self.volume()).unwrap_or((Vec3::ZERO - corner, corner));
        // A wide mob can reach into the box from the next cell.
        Some(
            Bounds { min: cell_of(self.world, min.chunk()), max: cell_of(self.world, max.chunk()) }
                .grown(1),
        )
    }
}
