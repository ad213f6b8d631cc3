use serde_json::json;

use super::*;
use crate::plugin_names;
use crate::sandbox::Role;

#[test]
fn a_load_lists_what_the_plugin_registered() {
    let source = "terrane.plugin({ data_version = 3 }) terrane.on('chat', print)
        terrane.on('chat', { priority = -2, fail = 'cancel', even_if_cancelled = true }, print)
        terrane.task('pay', print) terrane.command('pay', { permission = 'a.b' }, print)
        terrane.migrate(print)";
    let registrations = &*load(source).unwrap().registrations.clone();
    let chat = |priority, flag| Role::Handler {
        event: "chat".into(),
        priority,
        fails_closed: flag,
        sees_cancelled: flag,
    };
    let command = Role::Command { name: "pay".into(), options: json!({ "permission": "a.b" }) };
    let task = Role::Task { name: "pay".into() };
    let roles: Vec<_> = registrations.callbacks.iter().map(|it| &it.role).collect();
    assert_eq!(roles, [&chat(0.0, false), &chat(-2.0, true), &task, &command, &Role::Migrate]);
    assert_eq!(registrations.callbacks[1].place, "p.luau:2");
    assert_eq!(registrations.data_version, 3);
}

#[test]
fn a_mistaken_registration_says_what_is_wrong() {
    for (statement, text) in [
        ("terrane.plugin({ api = 2, new = 1 })", "unknown api 2; this server has api 1"),
        (
            "terrane.plugin({ data_version = 0 })",
            "`data_version` must be a whole number from 1, not 0",
        ),
        ("terrane.plugin({ confg = {} })", "unknown option `confg`"),
        ("terrane.plugin({}) terrane.plugin({})", "only once"),
        ("terrane.on('chat')", "expected `terrane.on(event, options?, function)`, got (string)"),
        ("terrane.on('chat', { fail = 'stop' }, print)", "`fail` must be \"cancel\""),
        ("terrane.on('chat', { priority = 'high' }, print)", "`priority` must be a number"),
        ("terrane.task('a b', print)", "a task's name is 1 to 64"),
        ("terrane.task('a', print) terrane.task('a', print)", "already registered, at p.luau:2"),
        ("terrane.migrate(print) terrane.migrate(print)", "already registered"),
        ("for _ = 0, 1000 do terrane.on('chat', print) end", "may register 1000 callbacks"),
    ] {
        assert_fails(load(&format!("\n{statement}")), "p.luau:2: ", text);
    }
    assert_fails(
        run_task("terrane.task('late', print)"),
        "p.luau:1: `terrane.task` works only",
        "",
    );
}

#[test]
fn a_module_runs_once_and_is_found_relative_to_the_file_that_requires_it() {
    let main = "local a, b = require('./lib'), require('@self/b')
        terrane.task('t', function() return { a.b == b, require('./b') == b, Shared == nil } end)";
    let program = load_files(&[
        ("p/init.luau", main),
        ("p/lib/init.luau", "Shared = 1 return { b = require('../b') }"),
        ("p/b.luau", "return {}"),
        ("p/unused.luau", "this is not Luau"),
    ]);
    assert_eq!(call(&program.unwrap(), 0), Ok(json!([true, true, true])));
}

#[test]
fn require_stays_in_the_plugins_folder() {
    for (statement, text) in [
        ("require('../other')", "must be in its folder, p/"),
        ("require('../../p/m')", "must be in its folder, p/"),
        ("require('/other')", "a path starts with"),
        ("require('m')", "a path starts with"),
        ("require('./missing')", "there is no p/missing.luau"),
        ("require('./init')", "a cycle: p/init.luau > p/init.luau"),
        ("terrane.task('t', function() require('./m') end)", "at the top of the file"),
    ] {
        let files = [("p/init.luau", statement), ("p/m.luau", ""), ("other.luau", "")];
        let outcome = load_files(&files).and_then(|program| call(&program, 0));
        assert_fails(outcome, "p/init.luau:1: cannot require", text);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_within_the_plugins_folder() {
    let outcome = |module: &str| {
        let main = format!("require('./{module}')");
        let folder = folder(&[("p/init.luau", &main), ("p/m.luau", ""), ("q/m.luau", "")]);
        for (link, target) in
            [("in.luau", "m.luau"), ("out.luau", "../q/m.luau"), ("q", "../q"), ("loop", ".")]
        {
            std::os::unix::fs::symlink(target, folder.path().join("p").join(link)).unwrap();
        }
        load_from(&folder, "p", ROOMY).map(drop)
    };
    assert_eq!(outcome("in"), Ok(()));
    assert_fails(outcome("out"), "p/init.luau:1: p/out.luau: this link leads out", "");
    assert_fails(outcome("q/m"), "p/init.luau:1: cannot require", "there is no");
}

#[test]
fn a_plugin_is_a_script_or_a_folder_with_an_init_script_but_not_both() {
    let files = ["a.luau", "b/init.luau", "c/config.toml", ".#a.luau", "a.luau~", "d e.luau"];
    let folder = folder(&files.map(|name| (name, "")));
    assert_eq!(Vec::from_iter(plugin_names(folder.path()).unwrap()), ["a", "b", "d e"]);
    let load = |name| load_from(&folder, name, ROOMY);
    assert_fails(load("d e"), "d e: a plugin's name is", "");
    assert_fails(load("../a"), "../a: a plugin's name is", "");
    assert_fails(load("c"), "c.luau: no such file", "");
    assert_fails(load_files(&[("p.luau", ""), ("p/init.luau", "")]), "p.luau: ", "remove one");
}

#[test]
fn a_thread_keeps_only_the_vms_of_versions_that_still_exist() {
    let source = as_task("return 1");
    let kept = load(&source).unwrap();
    let vm = std::rc::Rc::downgrade(&kept.vm().unwrap());
    for _ in 0..20 {
        let version = load(&source).unwrap();
        let closed = version.vm().unwrap().lua.weak();
        assert_eq!(Program::vms_on_this_thread(), 2);
        drop(version);
        assert_eq!(call(&kept, 0), Ok(json!(1)));
        assert!(closed.try_upgrade().is_none());
    }
    assert!(vm.upgrade().is_some());
}
