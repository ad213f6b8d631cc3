//! All that a program can be written against, one line for each item, held to the `.txt` files here.
//!
//! `docs/compatibility.md` has the promise. Each list is read from the real code or asked of the
//! real program, so that no item can be forgotten.

mod command_line;
mod library;
mod luau;
mod macros;
mod modules;
// One metric exists only there.
#[cfg(target_os = "linux")]
mod output;
#[path = "../program/mod.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod program;
mod snapshot;
mod values;

#[test]
fn every_form_of_every_command_is_kept() {
    snapshot::check("commands", terrane_commands::forms());
}
