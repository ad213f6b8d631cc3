//! The rules of play and their saving, on a stepped world. Independent clients test them in
//! `integration/`.

mod actor;
mod block_ticks;
mod body;
mod books;
mod building;
mod combat;
mod conservation;
mod containers;
mod cooking;
mod crafting;
mod criteria;
#[path = "../common/first_world.rs"]
mod first_world;
mod items;
mod kit;
mod large_items;
mod light;
mod loading;
mod mining;
mod mobs;
mod orders;
mod pacing;
mod placed;
mod plugins;
mod saving;
mod screens;
mod sight;
mod tasks;
mod threads;
mod ticking;
mod wandering;
mod worlds;
mod worldwide;
