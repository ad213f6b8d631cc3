//! Which chunks one client has, and sending it the rest.

mod signs;
mod streaming;

pub(crate) use self::streaming::ChunkView;
