//! Large components exist once in memory, however often they are loaded or received.
//!
//! A clone shares them anyway. This table finds the copies that arrive separately. Its lock is held
//! only for one look-up, and two threads that race to build the same components at worst keep two.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use super::components::Shared;
use super::stored::Digest;

type Table = HashMap<Digest, Weak<Shared>>;

static IN_USE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

pub(super) fn find(digest: &Digest) -> Option<Arc<Shared>> {
    table().get(digest)?.upgrade()
}

pub(super) fn remember(digest: Digest, shared: &Arc<Shared>) {
    let mut table = table();
    // Sweeping only when the table is full keeps the cost of an entry constant on average.
    if table.len() == table.capacity() {
        table.retain(|_, entry| entry.strong_count() > 0);
        let room = 2 * table.len();
        table.shrink_to(room);
        table.reserve(room / 2);
    }
    table.insert(digest, Arc::downgrade(shared));
}

fn table() -> MutexGuard<'static, Table> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}
