//! Finding the loaded mobs that match a test, in all regions at once.

use std::sync::Arc;

use futures::channel::oneshot;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_regions::{Bounds, Cell, CellPos, Survey};
use terrane_world::{EntityInfo, EntityKey, EntityRef, OwnedEntity};

use super::asking::ANSWER_BEATS;
use super::context::Global;
use crate::error::TaskError;
use crate::game::{Game, Message};

struct MobSurvey<F> {
    area: Option<Bounds>,
    wanted: F,
    found: Mutex<FxHashMap<Uuid, EntityRef>>,
    answer: Option<oneshot::Sender<Vec<EntityRef>>>,
}

impl Global {
    /// Every loaded mob, those in transit too, for which `wanted` holds, in the order of their
    /// UUIDs. Regions that have no part in `area` are not asked, and with no area all worlds are.
    /// Each region answers between two of its ticks, and waits for no other.
    pub async fn find_mobs(
        &self,
        area: Option<Bounds>,
        wanted: impl Fn(&EntityInfo) -> bool + Send + Sync + 'static,
    ) -> Result<Vec<EntityRef>, TaskError> {
        let (answer, result) = oneshot::channel();
        self.engine().survey(Arc::new(MobSurvey {
            area,
            wanted,
            found: Mutex::default(),
            answer: Some(answer),
        }));
        let mut found =
            self.in_time(ANSWER_BEATS, async { result.await.map_err(|_| TaskError::Gone) }).await?;
        found.retain(|mob| self.shard().world(mob.info.world).is_some());
        found.sort_unstable_by_key(|mob| mob.info.uuid);
        Ok(found)
    }
}

impl<F: Fn(&EntityInfo) -> bool + Send + Sync> Survey<Game> for MobSurvey<F> {
    fn concerns(&self, region: Bounds) -> bool {
        self.area.is_none_or(|area| area.overlaps(region))
    }

    fn cell(&self, cell: &mut Cell<Game>) {
        if !self.concerns(Bounds::of(cell.pos())) {
            return;
        }
        let entities = &mut cell.state.loaded.cell.entities;
        let wanted = entities.iter().filter(|(_, entity)| (self.wanted)(&entity.info()));
        let keys: Vec<EntityKey> = wanted.map(|(key, _)| key).collect();
        let found: Vec<EntityRef> =
            keys.into_iter().filter_map(|key| Some(entities.get_mut(key)?.refer())).collect();
        if !found.is_empty() {
            self.found.lock().extend(found.into_iter().map(|mob| (mob.info.uuid, mob)));
        }
    }

    fn message(&self, cell: CellPos, message: &mut Message) {
        if let Some(OwnedEntity::Other(entity)) = message.traveller()
            && self.concerns(Bounds::of(cell))
            && (self.wanted)(&entity.info())
        {
            self.found.lock().insert(entity.uuid, entity.refer());
        }
    }
}

impl<F> Drop for MobSurvey<F> {
    fn drop(&mut self) {
        if let Some(answer) = self.answer.take() {
            let _ = answer.send(std::mem::take(self.found.get_mut()).into_values().collect());
        }
    }
}
