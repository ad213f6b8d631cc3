//! Every parser of ours that reads what a client, an operator or a disk hands it.

mod commands;
mod import;
mod items;
mod legacy_ping;
mod network;
mod plugins;
mod saves;
mod text;
mod worlds;
