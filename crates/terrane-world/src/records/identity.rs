//! What tells apart two worlds that were made with one seed.

use serde::{Deserialize, Serialize};
use terrane_data::Uuid;
use terrane_store::{Heap, Record};

/// It is drawn when a world is made, so every copy and backup of that world has the same.
#[derive(Serialize, Deserialize)]
pub(super) struct IdentityV1 {
    id: String,
}

impl Record for IdentityV1 {
    const NAME: &str = "terrane:identity";
    const VERSION: u16 = 1;
}

pub(super) fn save_new_identity(heap: &mut Heap) {
    heap.put(&[], &IdentityV1 { id: Uuid::new_v4().to_string() });
}
