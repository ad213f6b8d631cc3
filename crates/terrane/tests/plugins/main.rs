//! Rust plugins in real programs: `examples/bank.rs`, and `trial/`, which prints what it finds.

#[path = "../program/mod.rs"]
mod program;
mod worlds;

use std::fs;
use std::path::Path;

use program::{Program, command, example, plain};

fn trial(folder: &Path, variant: &str) -> Program {
    Program::of(command(example("trial"), folder).env("TRIAL", variant))
}

fn add_script(folder: &Path, name: &str, code: &str) {
    fs::create_dir_all(folder.join("plugins")).unwrap();
    let code = format!("local terrane = require(\"@terrane\")\n{code}");
    fs::write(folder.join("plugins").join(format!("{name}.luau")), code).unwrap();
}

fn count(program: &Program, text: &str) -> usize {
    program.seen.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn a_donation_under_way_outlasts_a_crash_and_a_program_that_lacks_the_bank() {
    let folder = tempfile::tempdir().unwrap();
    let mut bank = Program::start(example("bank"), folder.path());
    bank.types("tick freeze").types("donate").sees("You have too few coins.");
    bank.types("grant Server 20").types("donate 7").sees("Thank you.");
    bank.types("save-all").sees("Saved the game");
    assert_eq!(count(&bank, "The bank has received"), 0);
    drop(bank);

    let mut without = Program::start(plain(), folder.path());
    without.sees("The plugin bank is missing");
    without.types("tick sprint 200").sees("The task bank:deposit is parked");
    without.types("save-all").sees("Saved the game");
    drop(without);

    let mut bank = Program::start(example("bank"), folder.path());
    bank.sees("The bank has received 7 from Server");
    assert_eq!(bank.types("donors").sees("Server has given "), "7");
    bank.types("scoreboard players get Server coins").sees("Server has 13 [coins]");
}

#[test]
fn tasks_repeat_are_cancelled_wait_for_their_moment_and_are_stood_in_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    assert_eq!(program.types("timers").sees("timer "), "Some(2) true None");
    program.sees("said last");
    let counts =
        ["again", "cancelled", "saved", "noon"].map(|it| count(&program, &format!("said {it}")));
    assert_eq!(counts, [3, 0, 0, 0]);
    program.types("save-all").sees("said saved");
    program.types("time set 101999").sees("said noon");

    program.sees("rescued a panic: panicked: on purpose");
    let misplaced = program.sees("rescued a stray: ");
    assert!(
        misplaced.contains("tasks.rs:") && misplaced.ends_with("on the global tick"),
        "{misplaced}"
    );
    program.sees("the data of \"say\" does not fit its type: invalid type: integer `5`");
    program.sees("said async: an async task changes nothing itself; schedule a task on its owner");
}

#[test]
fn a_transaction_is_undone_by_an_error_and_runs_again_after_a_conflict() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    assert_eq!(program.types("undo").sees("undo "), "Err(Invalid) None None None");
    program.types("lurk").sees("lurking");
    assert_eq!(program.types("clash").sees("copied "), "Some(9) in 2 attempts");
}

#[test]
fn a_task_on_a_region_changes_its_blocks_items_and_mobs_and_handlers_run_by_priority() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    let refusal = program.types("build 500 -60 500 chest[facing=east]").sees("too far: ");
    assert!(refusal.ends_with("this is none; schedule a task on its owner"), "{refusal}");
    assert_eq!(program.sees("built "), "Some(\"east\") with 100, Err(Unmet), kept true");
    // The first blow failed closed, so the second handler never heard of it.
    assert_eq!(program.sees("damage of "), "50 to Some(\"Napoleon\")");
    program.sees("a pig died");
    program.sees("said retired");
}

#[test]
fn commands_see_the_objectives_teams_and_boss_bars_of_a_plugin() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    program.types("decorate").types("scoreboard objectives list").sees("[Numbers]");
    assert!(program.types("team list red").sees("Team [Reds] has 1").ends_with("Alex"));
    program.types("bossbar get trial:timer value").sees("[Round] has a value of 3");
}

#[test]
fn a_player_keeps_data_and_items_from_one_visit_to_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    let address = program.sees("Listening on ");
    let bot = || {
        let options = ["--count", "1", "--seconds", "120", "--prefix", "Ann", "--quiet"];
        Program::of(
            std::process::Command::new(plain()).args(["bots", "--connect", &address]).args(options),
        )
    };
    let first = bot();
    assert!(program.sees("visit 1 of ").ends_with("first true, 0 bread"));
    program.sees("> [redacted]");
    program.types("reward @r").sees("bad menu: a slot holds 1 to 64 of bread");
    program.sees(" quit");
    program.sees("left the game");
    drop(first);

    let _second = bot();
    assert!(program.sees("visit 2 of ").ends_with("first false, 70 bread"));
}

#[test]
fn older_data_is_migrated_as_it_is_read_and_newer_data_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    assert_eq!(program.types("keep").types("recall").sees("recalled "), "Ok(Some(7)) None");
    program.types("stop").sees("goodbye");
    drop(program);

    let mut program = trial(folder.path(), "cents");
    assert_eq!(program.types("recall").sees("recalled "), "Ok(Some(700)) Some(true)");
    program.types("keep").types("save-all").sees("Saved the game");
    drop(program);

    let mut program = trial(folder.path(), "");
    assert!(program.types("recall").sees("recalled ").contains("has data of version 2"));
}

#[test]
fn a_system_acts_as_the_plugin_of_its_namespace() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = trial(folder.path(), "");
    assert_eq!(program.sees("stray: "), "Err(NotRegistered)");
    assert_eq!(program.sees("keeper has its prize: "), "false");
    program.sees("said from a system");
    program.types("save-all").sees("Saved the game");
    drop(program);
    assert_eq!(trial(folder.path(), "").sees("keeper has its prize: "), "true");
}

#[test]
fn a_rust_plugin_and_a_script_schedule_each_others_tasks_and_cannot_share_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let hit = r#"terrane.task("hit", function(ctx, ball)
        ctx:schedule("trial:catch", { hits = ball.hits + 1, at = ball.at }, { on = ball.at })
    end)"#;
    add_script(folder.path(), "pong", hit);
    let mut program = trial(folder.path(), "");
    program.sees("Done (");
    add_script(folder.path(), "trial", "");
    program.sees("trial is the name of a plugin that is built into this server");
    assert_eq!(program.types("serve").sees("caught after "), "2 hits at 1.5 2 3: true");
}

#[test]
fn an_optional_rust_plugin_whose_start_fails_is_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(example("trial"), folder.path());
    command.env("TRIAL", "bad start").args(["--set", r#"plugins.optional=["trial"]"#]);
    let mut program = Program::of(&mut command);
    assert!(program.sees("Cannot start the plugin trial: ").ends_with(": no licence"));
    program.types("plugins").sees("broken");
}

#[test]
fn a_mistake_in_a_plugin_or_a_failing_start_ends_the_program_before_it_listens() {
    for (variant, start, end) in [
        ("bad start", "cannot start the plugin trial: ", ": no licence"),
        ("same task", "in the plugin trial: ", ": there is already a task \"say\""),
        ("bad command", "in the plugin trial: ", "so it cannot be \"x!\""),
        ("same name", "two plugins have the name ", "\"trial\""),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output =
            command(example("trial"), folder.path()).env("TRIAL", variant).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            error.starts_with(&format!("error: {start}")) && error.trim_end().ends_with(end),
            "{error}"
        );
        assert_eq!(output.status.code(), Some(1));
        assert!(!String::from_utf8_lossy(&output.stdout).contains("Listening"));
    }
}

#[test]
fn rust_and_a_script_call_each_other_and_hear_each_others_events() {
    let folder = tempfile::tempdir().unwrap();
    let trader = r#"
        terrane.plugin({ needs = { "trial" }, events = { "greeting" } })
        terrane.provide("name", function(ctx) return select(2, ctx:emit("greeting", "hi")) end)
        terrane.on("trial:offer", function(ctx, event)
            if event.data < 5 then event:cancel() else event.data -= 1 end
        end)
        terrane.command("overspend", function(ctx, call)
            local ok = ctx:atomic(function(tx)
                tx:set("purse", "n", 3)
                tx:call("trial:spend", 4)
            end)
            call:reply(`spent {ok} {ctx.scoreboard:get("purse", "n")}`)
        end)"#;
    add_script(folder.path(), "trader", trader);
    let mut program = trial(folder.path(), "calling");
    assert_eq!(
        program.types("h").sees("haggled "),
        r#"[Some(Some(9)), Some(None)] Some("hi from trader:greeting")"#
    );
    assert_eq!(program.types("overspend").sees("spent "), "false 0");
    assert_eq!(count(&program, "teller has 0"), 1);
}

#[test]
fn a_rust_plugin_has_settings_edits_in_bulk_and_dresses_entities_and_players() {
    let folder = tempfile::tempdir().unwrap();
    trial(folder.path(), "stage").sees("Done (");
    let path = folder.path().join("plugins/stage/config.toml");
    let written = fs::read_to_string(&path).unwrap();
    fs::write(path, written.replace("# motto = \"Onward\"", "motto = \"Upward\"")).unwrap();

    let mut program = trial(folder.path(), "stage");
    let address = program.sees("Listening on ");
    assert_eq!(program.types("stage").sees("dressed "), "Upward Some(true) 1 Err(Invalid)");
    assert_eq!(program.sees("undone to "), "air");
    let options = ["bots", "--connect", &address, "--count", "1", "--seconds", "120", "--quiet"];
    let _bot = Program::of(std::process::Command::new(plain()).args(options));
    assert_eq!(program.sees("boosted to "), "28");
}
