//! What an operator sees and types: the log, the console, RCON, the watchdog and the dashboard.
//!
//! This crate is internal to Terrane and makes no stability promise.

pub mod console;
pub mod guard;
pub mod log;
pub mod rcon;
pub mod watch;
pub mod web;
