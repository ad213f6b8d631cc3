//! Which plugins have something in the save.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use terrane_store::Store;

use crate::attached::{ChunkDataV1, ValueV1};
use crate::entity::visit_entity_data;
use crate::error::LoadError;
use crate::player::visit_player_data;
use crate::tasks::TaskV2;

/// Every plugin that has something in the save, and what it has. For start-up only.
pub fn saved_plugins(
    store: &Store,
) -> Result<BTreeMap<Arc<str>, BTreeSet<&'static str>>, LoadError> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    store.visit(
        |_| true,
        |_, TaskV2 { task, .. }| _ = found.entry(task.owner).or_default().insert("tasks"),
    )?;
    let mut note = |values: Vec<ValueV1>, what| {
        for value in values {
            found.entry(value.plugin).or_default().insert(what);
        }
    };
    store.visit(|_| true, |_, value| note(vec![value], "a global store"))?;
    store.visit(|_| true, |_, ChunkDataV1(values)| note(values, "data on chunks"))?;
    visit_player_data(store, |values| note(values, "data on players"))?;
    visit_entity_data(store, |values| note(values, "data on mobs"))?;
    Ok(found)
}
