//! Rust plugins in many worlds. `trial/worlds.rs` has the plugin's side.

use std::process::Command;

use crate::program::{Program, plain};
use crate::{add_script, count, trial};

#[test]
fn a_plugin_builds_in_a_world_of_its_own_and_copies_and_removes_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    let abroad = program.types("arena").sees("furnished arena arena: ");
    assert!(abroad.contains("is in another world"), "{abroad}");
    program.sees("world arena is new");
    assert_eq!(
        program.types("arena").sees("no arena: "),
        "there is already a world minecraft:arena"
    );
    program.types("execute in arena run forceload add 8 8").sees("Marked chunk");
    assert_eq!(
        program.types("mark arena").sees("marker in arena: "),
        "made in arena, stands in arena"
    );

    assert_eq!(program.types("match").sees("games:match has "), "chest 5 Some(\"lobby\")");
    program.types("execute in games:match run forceload add 8 8");
    assert_eq!(program.sees("marker in games:match: "), "made in arena, stands in games:match");
    assert_eq!(program.types("look overworld").sees("overworld has "), "air 0 None");
    assert_eq!(
        program.types("survey").sees("surveyed "),
        "overworld flat false -64..=319, the_nether nether false 0..=255, \
         the_end end false 0..=255, arena flat false -64..=319, games:match flat true -64..=319"
    );
    program.types("save-all").sees("Saved the game");
    drop(program);

    // The copy was temporary, and the arrows that were taken there are still in its source.
    let mut program = trial(folder.path(), "");
    assert_eq!(program.types("look arena").sees("arena has "), "chest 5 Some(\"lobby\")");
    assert_eq!(program.sees("marker in arena: "), "made in arena, stands in arena");
    assert!(!program.types("survey").sees("surveyed ").contains("games:match"));
    assert_eq!(program.types("linger arena").sees("lingering "), "true false");
    program.types("raze arena").sees("said razed arena");
    assert_eq!(program.sees("world arena is gone: "), "Err(Unmet)");
    program.sees("said its world is gone");
    assert_eq!(program.sees("marker outlives its world: "), "Ok(())");
}

#[test]
fn a_command_runs_in_the_world_that_execute_names() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    program.types("world create arena").types("execute in arena run time set 72000");
    assert_eq!(program.types("where 1 2 3").sees("here overworld: "), "overworld overworld 0");
    let inside = program.types("execute in arena run where 1 2 3").sees("here arena: ");
    assert_eq!(inside, "arena overworld 3");
}

#[test]
fn a_mistake_about_a_world_is_an_error_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    program.types("blunder");
    let expected = [
        "Invalid a world's name takes",
        "Invalid there is no generator \"moon\"",
        "Invalid only a world to create takes a seed",
        "Invalid a removal cannot be temporary",
        "Invalid the first world",
        "Invalid the plugin trial has no task \"craeted\"; did you mean \"created\"?",
        "Unmet there is no world minecraft:nowhere",
    ];
    for (number, start) in expected.into_iter().enumerate() {
        let error = program.sees(&format!("blunder {number}: "));
        assert!(error.starts_with(start), "{error}");
    }
    assert_eq!(count(&program, " is new"), 0);
}

#[test]
fn handlers_see_and_change_the_world_of_a_teleport_and_a_respawn() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    let address = program.sees("Listening on ");
    let options = ["--count", "1", "--seconds", "120", "--prefix", "Ann", "--quiet"];
    let _bot =
        Program::of(Command::new(plain()).args(["bots", "--connect", &address]).args(options));
    program.sees("visit 1 of ");
    program.types("world create arena").types("settle @r arena");
    assert_eq!(program.sees("teleport to arena leads to "), "arena");
    assert_eq!(program.sees("a player went from overworld to arena at "), "20.5");

    program.types("execute in the_end run tp @r 0 70 0");
    assert_eq!(program.sees("no detour: "), "there is no world minecraft:nowhere");
    assert_eq!(program.sees("teleport to the_end leads to "), "overworld");
    program.sees("a player went from arena to overworld");
    assert_eq!(program.types("kill @a").sees("respawn from "), "overworld to arena");
}

#[test]
fn a_position_keeps_its_world_on_the_way_through_a_script() {
    let folder = tempfile::tempdir().unwrap();
    let relay = r#"terrane.command("relay", { args = { { name = "at", type = "position" } } }, function(ctx, call)
        ctx:schedule("trial:count", call.args.at, { on = call.args.at })
    end)"#;
    add_script(folder.path(), "relay", relay);
    let mut program = trial(folder.path(), "");
    program.types("arena").sees("furnished ");
    program.types("execute in arena run relay 8 -60 8");
    assert_eq!(program.sees("arena has "), "chest 5 Some(\"lobby\")");
}
