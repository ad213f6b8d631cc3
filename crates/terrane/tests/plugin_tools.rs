//! `terrane plugin new`, `check` and `test`, run as a plugin's author would run them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const EXAMPLES: [&str; 7] = ["arena", "bedwars", "edit", "essentials", "guard", "hill", "shop"];
const PLUGIN: &str = "local terrane = require(\"@terrane\")\n";
const TEST: &str = "local test = require(\"@terrane/test\")\n";

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The plugin `demo`. Each file starts with its `require`, so what is given starts on line 2.
    fn with(plugin: &str, tests: &str) -> Self {
        let desk = Self::new();
        desk.write("demo/init.luau", &format!("{PLUGIN}{plugin}"));
        desk.write("demo/test.luau", &format!("{TEST}{tests}"));
        desk
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(path)).ok()
    }

    /// Runs `terrane plugin` with these words, and gives what it printed.
    #[track_caller]
    fn run(&self, words: &str, code: i32, parts: &[&str]) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terrane"));
        command.current_dir(&self.0).arg("plugin").args(words.split(' '));
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{words}:\n{text}");
        parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
        text
    }
}

#[test]
fn a_new_plugin_passes_its_check_and_its_tests_as_a_folder_or_a_file() {
    let desk = Desk::new();
    for path in ["plugins/folder", "plugins/file.luau"] {
        desk.run(&format!("new {path}"), 0, &["Made the plugin"]);
        let listed = ["event    join", "task     remind", "command  /remind <seconds> <message>"];
        desk.run(&format!("check {path}"), 0, &listed);
        desk.run(&format!("test {path}"), 0, &["3 passed, 0 failed"]);
    }
    assert!(desk.read("plugins/folder/.luaurc").unwrap().contains("./.terrane"));
    assert!(desk.read("plugins/folder/.terrane/init.luau").unwrap().contains("type Context"));
    let loaded = terrane_script::plugin_names(&desk.0.path().join("plugins")).unwrap();
    assert_eq!(Vec::from_iter(loaded), ["file", "folder"]);
}

#[test]
fn every_example_installs_and_passes_its_check_and_its_tests() {
    let desk = Desk::new();
    let listed = format!("[possible values: {}]", EXAMPLES.join(", "));
    desk.run("new --example nonsense", 2, &[&listed]);
    for name in EXAMPLES {
        desk.run(&format!("new --example {name}"), 0, &[]);
        desk.run(&format!("check shard/plugins/{name}"), 0, &["loads and starts"]);
        desk.run(&format!("test shard/plugins/{name}"), 0, &[" 0 failed"]);
    }
}

#[test]
fn new_writes_nothing_where_a_plugin_or_its_test_is() {
    for taken in ["mine/init.luau", "mine/test.luau", "mine.luau"] {
        let desk = Desk::new();
        desk.write(taken, "-- mine");
        desk.run("new mine", 1, &[taken, "exists already"]);
        assert_eq!(desk.read(taken).unwrap(), "-- mine");
        assert_eq!(desk.read("mine/.luaurc"), None);
    }
    let desk = Desk::new();
    desk.write("mine/.luaurc", "{}");
    desk.run("new mine", 0, &[]);
    assert_eq!(desk.read("mine/.luaurc").unwrap(), "{}");
}

#[test]
fn bad_arguments_exit_with_2() {
    let desk = Desk::with("", "test.case('one', function() end)");
    desk.run("new", 2, &["PATH"]);
    desk.run("new my.plugin", 2, &["letters, digits"]);
    desk.run("check absent", 2, &["there is no plugin at absent"]);
    desk.run("test absent.luau", 2, &["there is no plugin at absent.luau"]);
    desk.run("test demo two", 2, &["no test has \"two\""]);
}

#[test]
fn check_names_the_file_and_line_of_what_is_wrong() {
    for (plugin, complaint) in [
        ("local = 1", "Expected identifier"),
        ("terrane.on('jion', function() end)", "unknown event `jion`"),
        ("terrane.on('start', function() error('no start') end)", "no start"),
        ("require('@terrane/test')", "only for `terrane plugin test`"),
    ] {
        Desk::with(plugin, "").run("check demo", 1, &["demo/init.luau:2: ", complaint]);
    }
}

#[test]
fn check_reads_the_operators_config_and_tests_do_not() {
    let desk = Desk::with(
        "terrane.plugin({ api = 1, config = { price = 1 } })",
        "test.case('plain', function() end)
        test.case('typo', { config = { prize = 2 } }, function() end)",
    );
    desk.write("demo/config.toml", "price = 'high'");
    desk.run("check demo/init.luau", 1, &["demo/config.toml:1: `price` must be a number"]);
    desk.run("test demo plain", 0, &["1 passed, 0 failed"]);
    desk.run("test demo typo", 1, &["demo/test.luau:3: in the test's config, unknown key `prize`"]);
}

#[test]
fn a_failure_gives_its_line_and_the_difference_and_the_other_tests_still_run() {
    let tests =
        "test.case('differs', function() test.equal({ a = { 1, 2 } }, { a = { 1, 3 } }) end)
        local function check(world) world:join('Alice'):dig({ x = 50, y = -61, z = 0 }) end
        test.case('is far', function(world) check(world) end)
        test.case('lacks', function() test.contains({ 'one' }, 'two') end)
        test.case('passes', function() print('hello', 1) end)";
    let expected = [
        "demo/test.luau:2: the tables differ",
        ".a[2]: expected 3, got 2",
        "demo/test.luau:3: Alice is",
        "called from demo/test.luau:4",
        "log: Alice joined the game",
        "demo/test.luau:5: expected \"two\" in { \"one\" }",
        "[test] hello 1",
        "1 passed, 3 failed",
    ];
    Desk::with("", tests).run("test demo", 1, &expected);
}

#[test]
fn a_plugins_error_or_parked_task_fails_a_test_unless_it_is_collected() {
    let desk = Desk::with(
        "terrane.task('boom', function() error('bang') end)
        terrane.command('boom', function(ctx) ctx:schedule('boom') end)
        terrane.command('lost', function(ctx) ctx:schedule('absent:task') end)",
        "test.case('unaware', function(world) world:console('boom') end)
        test.case('parks', function(world) world:console('lost') end)
        test.case('aware', function(world)
            world:console('boom')
            test.equal(world:errors(), { 'demo/init.luau:2: bang' })
            world:restart()
        end)",
    );
    let expected =
        ["the plugin failed: demo/init.luau:2: bang", "absent:task is parked", "ok    aware"];
    desk.run("test demo", 1, &expected);
}

#[test]
fn a_test_that_never_ends_is_stopped() {
    let tests = "test.case('spins', function() while true do pcall(function() while true do end end) end end)
        test.case('ticks', function(world) world:tick(4e9) end)";
    let expected = ["demo/test.luau:2: stopped after 1 s", "demo/test.luau:3: stopped after 1 s"];
    Desk::with("", tests).run("test demo --timeout-seconds 1", 1, &expected);
}

#[test]
fn a_test_file_that_is_missing_broken_or_empty_fails() {
    Desk::with("", "").run("test demo", 1, &["never calls `test.case`"]);
    let desk = Desk::with("", "test.case(");
    desk.run("test demo", 1, &["demo/test.luau:2: "]);
    desk.run("check demo", 0, &[]);
    desk.write("bare.luau", "");
    desk.run("test bare.luau", 1, &["bare.test.luau: no such file"]);
}

#[test]
fn every_call_of_the_test_api_does_what_its_definition_says() {
    let desk = Desk::new();
    let (plugin, tests) = (include_str!("probe/init.luau"), include_str!("probe/test.luau"));
    desk.write("probe/init.luau", plugin);
    desk.write("probe/test.luau", tests);
    desk.run("test probe", 0, &[" 0 failed"]);
    let definitions = terrane_script::starter::TEST_TYPES.lines();
    for (method, _) in definitions.filter_map(|line| line.trim().split_once(": (self: ")) {
        assert!(tests.contains(&format!(":{method}(")), "no test calls {method}");
    }
}
