//! The commands, run against a real world with fake clients.

mod catalogue;
mod conformance;
mod extremes;
mod mutation;
mod plugins;
mod shard;
mod tick;
mod worlds;
