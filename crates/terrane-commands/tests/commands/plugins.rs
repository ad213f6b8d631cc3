//! The commands of plugins, and `plugins`.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use terrane_plugins::{
    CommandSpec, DataOwner, Fault, Invocation, Manifest, Plugin, Schedule, Scope, Target,
};
use terrane_server::{Global, PluginSource};
use terrane_world::{Event, Stored};

use crate::shard::Shard;

/// Each command answers with its sender and arguments, but for `keep`, `fail`, `where` and `later`. Its task
/// fails until the key `mended` is kept.
struct Echo(Manifest);

impl Plugin for Echo {
    fn handle(&self, _: usize, _: &mut Scope<'_>, _: &mut Event) -> Result<(), Fault> {
        Ok(())
    }

    fn run_task(
        &self,
        _: usize,
        scope: &mut Scope<'_>,
        _: &Stored,
        _: Option<&str>,
    ) -> Result<(), Fault> {
        scope.data(DataOwner::Global, "mended")?.map(drop).ok_or("not mended".into())
    }

    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        call: &mut Invocation,
    ) -> Result<(), Fault> {
        let (name, args) = (&self.0.commands[command].name, Value::from(call.args.clone()));
        match &**name {
            "keep" => {
                scope.set_data(DataOwner::Global, args["key"].as_str().unwrap(), &json!(1))?
            }
            "fail" => return Err("echo.rs:1: on purpose".into()),
            "where" => call.replies.push(call.world.0.to_string().into()),
            "later" => {
                let schedule = Schedule { on: Some(Target::Global), ..Schedule::default() };
                scope.schedule("job", &json!([7]), schedule)?;
            }
            _ => {
                let sender = call.sender.as_ref().map_or("console".into(), |it| it.holder());
                call.replies.push(format!("{}/{name} {sender} {args}", self.0.name).into());
            }
        }
        Ok(())
    }

    fn cpu_time(&self) -> Duration {
        Duration::from_micros(1500)
    }
}

fn install_on(global: &Global, name: &str, commands: &Value) -> Result<(), String> {
    let specs = commands.as_object().unwrap().iter().map(|(name, it)| CommandSpec::parse(name, it));
    let (commands, tasks) = (specs.collect::<Result<_, _>>()?, vec!["job".into()]);
    let manifest = Manifest { name: name.into(), commands, tasks, ..Manifest::default() };
    global.plugins().install(global, manifest.clone(), Arc::new(Echo(manifest)))
}

fn install(shard: &Shard, name: &'static str, commands: Value) {
    shard.server.on_global(async move |it| install_on(&it, name, &commands)).unwrap().unwrap();
}

fn with_alice(commands: Value) -> Shard {
    let mut shard = Shard::start();
    install(&shard, "echo", commands);
    shard.join("Alice");
    shard
}

fn alice(shard: &mut Shard, line: &str) -> Vec<String> {
    shard.take_lines();
    shard.player("Alice").run(line);
    shard.take_lines().remove(0).1
}

/// The arguments that the plugin got.
fn args(shard: &Shard, line: &str) -> Value {
    let replies = shard.console.run(line);
    serde_json::from_str(&replies[0][replies[0].find('{').expect(&replies[0])..]).unwrap()
}

#[test]
fn every_type_of_argument_reaches_the_plugin_as_plain_data() {
    let shard = with_alice(json!({}));
    for (kind, typed, value) in [
        ("word", "a-b", json!("a-b")),
        ("string", r#""a \" b""#, json!("a \" b")),
        ("text", "é @a  \"", json!("é @a  \"")),
        ("integer", "-7", json!(-7)),
        ("number", "-.5", json!(-0.5)),
        ("boolean", "true", json!(true)),
        ("position", "~1 ~ -4", json!({ "world": "overworld", "x": 1, "y": -60, "z": -4 })),
        ("item", "minecraft:bow", json!("bow")),
        ("block", "oak_log[axis=x]", json!("oak_log[axis=x]")),
    ] {
        install(&shard, "echo", json!({ "try": { "args": [{ "name": "it", "type": kind }] } }));
        assert_eq!(args(&shard, &format!("try {typed}")), json!({ "it": value }));
    }
    let both = json!([{ "name": "one", "type": "player" }, { "name": "all", "type": "players" }]);
    install(&shard, "echo", json!({ "try": { "args": both } }));
    let got = args(&shard, "try Alice @a");
    assert_eq!([&got["one"]["name"], &got["all"][0]["name"]], ["Alice", "Alice"]);
    assert_eq!(shard.console.run("try Bob @a"), ["No player was found"]);
}

#[test]
fn a_command_and_its_positions_are_in_the_world_of_its_source() {
    let position = json!([{ "name": "it", "type": "position" }]);
    let shard = with_alice(json!({ "where": {}, "try": { "args": position } }));
    let end = shard.server.game().shard.world_named("the_end").unwrap().id;
    assert_eq!(shard.console.run("execute in the_end run where"), [end.0.to_string()]);
    assert_eq!(shard.console.run("execute as Alice in the_end run where"), [end.0.to_string()]);
    assert_eq!(
        args(&shard, "execute positioned 80.0 5 16.0 in the_nether run try ~ ~ ~"),
        json!({ "it": { "world": "the_nether", "x": 10, "y": 5, "z": 2 } })
    );
}

fn shop() -> Shard {
    with_alice(json!({
        "shop": { "permission": "shop.admin" },
        "shop buy": { "description": "Buys fruit", "args": [
            { "name": "fruit", "type": "word", "choices": ["apple", "melon"] },
            { "name": "count", "type": "integer", "min": 1, "max": 64, "optional": true },
        ] },
        "shop close": { "permission": "shop.admin" },
        "fail": {},
    }))
}

#[test]
fn optional_arguments_may_be_left_out_and_errors_point_at_the_place() {
    let mut shard = shop();
    for (line, replies) in [
        ("shop buy apple", &[r#"echo/shop buy Alice {"fruit":"apple"}"#][..]),
        ("shop buy", &["Unknown or incomplete command", "shop buy<--[HERE]"]),
        ("shop buy pear 1", &["Expected one of apple, melon", "shop buy pear 1<--[HERE]"]),
        ("shop buy apple 65", &["Integer must not be more than 64", "...buy apple 65<--[HERE]"]),
        ("shop buy apple 0", &["Integer must not be less than 1", "...buy apple 0<--[HERE]"]),
    ] {
        let got = alice(&mut shard, line);
        let agree = got.iter().zip(replies).all(|(got, start)| got.starts_with(start));
        assert!(agree && got.len() == replies.len(), "{line}: {got:?}");
    }
    assert_eq!(args(&shard, "shop buy melon 64"), json!({ "fruit": "melon", "count": 64 }));
}

#[test]
fn a_permission_hides_its_command_alone_and_execute_as_keeps_the_senders_own() {
    let mut shard = shop();
    assert!(alice(&mut shard, "shop")[0].starts_with("Unknown or incomplete"));
    assert!(alice(&mut shard, "shop close")[0].starts_with("Incorrect argument"));
    assert_eq!(shard.player("Alice").complete("/shop "), ["/shop buy"]);
    assert_eq!(alice(&mut shard, "help shop"), ["/shop buy <fruit> [<count>] - Buys fruit"]);
    assert!(shard.console.run("help").contains(&"/shop [buy|close]".into()));
    assert_eq!(shard.console.run("shop"), ["echo/shop console {}"]);
    assert_eq!(shard.console.run("execute as Alice run shop close"), ["echo/shop close Alice {}"]);
}

#[test]
fn only_operators_are_told_why_a_command_failed() {
    let mut shard = shop();
    assert_eq!(shard.console.run("fail"), ["[echo] echo.rs:1: on purpose"]);
    assert!(alice(&mut shard, "fail")[0].starts_with("An unexpected error"));
}

#[test]
fn words_are_completed_from_choices_and_from_the_store() {
    let mut shard = shop();
    assert_eq!(shard.player("Alice").complete("/shop buy m"), ["/shop buy melon"]);
    let keep = json!({ "on": "global", "args": [{ "name": "key", "type": "text" }] });
    let home = json!({ "args": [{ "name": "name", "type": "word", "suggest": "home/{id}/" }] });
    install(&shard, "echo", json!({ "keep": keep, "home": home }));
    let [own, other] = ["Alice", "Bob"].map(terrane_data::offline_uuid);
    let many = (0..1100).map(|n| format!("{own}/a{n}"));
    for key in many.chain([format!("{own}/zoo"), format!("{own}/z z"), format!("{other}/zen")]) {
        shard.console.run(&format!("keep home/{key}"));
    }
    assert_eq!(shard.player("Alice").complete("/home z"), ["/home zoo"]);
}

#[test]
fn a_name_that_is_taken_is_reached_through_its_plugin() {
    let shard = with_alice(json!({ "list": {}, "warp": {} }));
    install(&shard, "other", json!({ "warp far": {} }));
    assert!(shard.console.run("list")[0].starts_with("There are 1"));
    assert_eq!(shard.console.run("echo:list"), ["echo/list console {}"]);
    assert_eq!(shard.console.run("warp"), ["echo/warp console {}"]);
    assert_eq!(shard.console.run("other:warp far"), ["other/warp far console {}"]);
}

#[test]
fn clients_get_the_grammar_again_only_when_it_changes() {
    let mut shard = with_alice(json!({ "one": {} }));
    let grammars = |shard: &mut Shard| {
        shard.take_lines();
        std::mem::take(&mut shard.player("Alice").grammars)
    };
    assert_eq!(grammars(&mut shard), 1);
    install(&shard, "echo", json!({ "one": {} }));
    assert_eq!(grammars(&mut shard), 0);
    install(&shard, "echo", json!({ "two": {} }));
    assert_eq!(grammars(&mut shard), 1);
    assert!(shard.console.run("one")[0].starts_with("Unknown"));

    assert_eq!(shard.console.run("plugins disable echo"), ["Disabled the plugin echo"]);
    assert_eq!(shard.console.run("plugins disable echo"), ["The plugin echo is already disabled"]);
    assert!(shard.console.run("two")[0].starts_with("Unknown"));
    assert_eq!(shard.console.run("plugins enable echo"), ["Enabled the plugin echo"]);
    assert_eq!(shard.console.run("two"), ["echo/two console {}"]);
    assert_eq!(grammars(&mut shard), 2);
}

struct OnlyEcho;

impl PluginSource for OnlyEcho {
    fn reload(&self, global: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>> {
        let commands = if name == "echo" { json!({ "new": {} }) } else { json!({ "?": {} }) };
        Box::pin(async move { install_on(&global, &name, &commands) })
    }
}

#[test]
fn plugins_lists_and_reloads() {
    assert_eq!(Shard::start().console.run("plugins"), ["There are no plugins"]);
    let mut shard = shop();
    shard.console.run("fail");
    shard.server.on_global(async |global| {
        global.plugins().note_broken(&global, "half", "half.luau:3: unfinished");
        global.set_plugin_source(Rc::new(OnlyEcho));
    });
    let table = [
        "plugin status       errors    cpu-ms pending parked",
        "echo   running           1       1.5       0      0",
        "  last error: echo.rs:1: on purpose",
        "half   broken            0       0.0       0      0",
        "  not loaded: half.luau:3: unfinished",
    ];
    assert_eq!(shard.console.run("plugins"), table);
    assert_eq!(shard.console.run("plugins reload echo"), ["Reloaded the plugin echo"]);
    assert_eq!(shard.console.run("new"), ["echo/new console {}"]);
    assert!(shard.console.run("plugins reload half")[0].starts_with("a command's name"));
    assert_eq!(shard.console.run("plugins enable none"), ["There is no plugin none"]);
    assert!(alice(&mut shard, "plugins")[0].starts_with("Unknown"));
    shard.console.run("op Alice");
    assert_eq!(shard.player("Alice").complete("/plugins reload h"), ["/plugins reload half"]);
}

#[test]
fn parked_tasks_are_listed_retried_and_discarded() {
    let keep = json!({ "args": [{ "name": "key", "type": "text" }] });
    let shard = with_alice(json!({ "later": {}, "keep": keep }));
    let wait_for = |ran: u64, parked: u64| {
        let has_come = shard.server.on_global(async move |global| {
            for _ in 0..1200 {
                let tasks = global.plugins().reports()[0].tasks;
                if (tasks.ran, tasks.parked) == (ran, parked) {
                    return true;
                }
                global.sleep(1).await;
            }
            false
        });
        assert_eq!(has_come, Some(true));
    };
    (0..3).for_each(|_| _ = shard.console.run("later"));
    wait_for(0, 3);
    let listed = shard.console.run("plugins parked");
    let (name_and_id, rest) = listed[0].split_once(": ").unwrap();
    assert_eq!((listed.len(), rest), (3, "echo:job on the global tick with [7]: not mended"));
    assert_eq!(shard.console.run("plugins parked other"), ["No task is parked"]);

    let discard = format!("plugins discard {name_and_id}");
    assert_eq!(shard.console.run(&discard), ["Discarded 1 task(s) of echo"]);
    assert!(shard.console.run(&discard)[0].starts_with("The plugin echo has no parked task "));
    shard.console.run("keep mended");
    assert_eq!(shard.console.run("plugins retry echo"), ["Retrying 2 task(s) of echo"]);
    wait_for(2, 0);
}
