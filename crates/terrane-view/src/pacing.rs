//! How much a client is sent of what can wait, by how much it has yet to read.
//!
//! Each kind has a ceiling, and may add to the client's backlog until that is reached. So on a slow
//! line a kind with a higher ceiling goes first, and what cannot wait, such as chat or a keep-alive,
//! is never far behind. A piece that is begun is sent whole, however large it is.

const ENTITY_CEILING_BYTES: usize = 640 << 10;
const CHUNK_CEILING_BYTES: usize = 512 << 10;
const STACK_CEILING_BYTES: usize = 256 << 10;
const SIGN_CEILING_BYTES: usize = 128 << 10;
/// The kinds above cannot add up to this, so only a flood of moves and block changes reaches it.
const FAR_BEHIND_BYTES: usize = 4 << 20;

/// The bytes that wait for one client.
#[derive(Clone, Copy)]
pub(crate) struct Backlog(pub(crate) usize);

impl Backlog {
    /// Room for the entities that come into view.
    pub(crate) fn room_for_entities(self) -> usize {
        ENTITY_CEILING_BYTES.saturating_sub(self.0)
    }

    pub(crate) fn room_for_chunks(self) -> usize {
        CHUNK_CEILING_BYTES.saturating_sub(self.0)
    }

    /// Room for the large stacks of a window.
    pub(crate) fn room_for_stacks(self) -> usize {
        STACK_CEILING_BYTES.saturating_sub(self.0)
    }

    pub(crate) fn room_for_signs(self) -> usize {
        SIGN_CEILING_BYTES.saturating_sub(self.0)
    }

    /// Such a client is told of no move and no block change. Once it has caught up, it gets the
    /// entities and the changed chunks anew.
    pub(crate) fn is_far_behind(self) -> bool {
        self.0 >= FAR_BEHIND_BYTES
    }
}
