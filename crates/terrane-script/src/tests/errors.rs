use serde_json::json;

use super::*;

#[test]
fn every_error_gives_the_file_and_line_once() {
    for (statement, text) in [
        ("error('boom')", "boom"),
        ("error('boom', 0)", "boom"),
        ("error({ code = 1 })", r#"{"code":1}"#),
        ("error()", "an error was raised with a nil as its message"),
        ("assert(false, 'boom')", "boom"),
        ("local _ = api.x.y", "attempt to index function with 'x'"),
        ("api('fail')", "not here"),
        ("api({})", "bad argument #1: expected string, got table (expected string or number)"),
        ("api('call', function() error('boom') end)", "boom"),
        ("api('call', function() api('fail') end)", "not here"),
        ("error('a\\nb\\27[0m')", "a\\nb\\u{1b}[0m"),
    ] {
        let source = format!("local function f(api)\n{statement}\nend\n{}", as_task("f(api)"));
        let error = run(&source).unwrap_err();
        let (own, callers) = error.rsplit_once(" (called from ").unwrap();
        assert_eq!(own, format!("p.luau:2: {text}"));
        assert!(callers.ends_with("p.luau:4)"), "{error}");
    }
}

#[test]
fn a_syntax_error_gives_the_file_and_line() {
    assert_fails(load("\n\nlocal = 1"), "p.luau:3: Expected identifier", "");
    let files = [("p/init.luau", "require('./lib/m')"), ("p/lib/m.luau", "\nend")];
    assert_fails(load_files(&files), "p/lib/m.luau:2: Expected", "");
}

#[test]
fn a_caught_error_from_the_api_is_a_string_with_its_line() {
    let body = "local function f()\napi('fail') end
        return { select(2, pcall(f)), select(2, xpcall(f, string.upper)),
            select(2, coroutine.resume(coroutine.create(f))), select(2, pcall(error, { 1 })) }";
    let text = "p.luau:2: not here";
    assert_eq!(run_task(body), Ok(json!([text, text.to_uppercase(), text, [1]])));
}

#[test]
fn a_handler_fails_as_any_callback_does_and_can_run_again() {
    let tight = Limits { budget: Duration::from_millis(20), ..ROOMY };
    for (statement, text) in [
        ("error('boom', 0)", "boom"),
        ("terrane.task('late', print)", "only while the plugin loads"),
        ("string.rep('x', 1e9)", "`plugins.memory_mb`"),
        ("pcall(function() while true do end end)", "`plugins.budget_ms`"),
    ] {
        let source =
            format!("terrane.on('chat', function()\n{statement} end) terrane.on('chat', type)");
        let program = load_within(tight, &[("p.luau", &source)]).unwrap();
        let handle = |index| program.vm().unwrap().handle(index, "").map_err(|it| it.to_string());
        for _ in 0..2 {
            assert_fails(handle(0), "p.luau:2: ", text);
            assert_eq!(handle(1), Ok(mlua::Value::Nil));
        }
    }
}

#[test]
fn a_huge_error_is_cut_short() {
    let error = run_task("error(string.rep('é', 1e6))").unwrap_err();
    assert!(error.starts_with("p.luau:1: é") && error.ends_with("é...") && error.len() < 2100);
}

#[test]
fn a_panic_in_the_api_fails_only_that_callback() {
    for statement in
        ["api('panic')", "pcall(api, 'panic')", "api('call', function() api('panic') end)"]
    {
        let source = format!("{} terrane.task('one', function() return 1 end)", as_task(statement));
        let program = load(&source).unwrap();
        assert_fails(call(&program, 0), "p.luau:1: a bug in Terrane", "oops");
        assert_eq!(call(&program, 1), Ok(json!(1)));
    }
}
