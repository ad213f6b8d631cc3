use serde_json::json;
use terrane_store::SaveOverdue;

use super::*;

const TIGHT: Limits = Limits { memory_bytes: 64 << 20, budget: Duration::from_millis(20) };

fn run_within(limits: Limits, body: &str) -> Result<Json, String> {
    call(&load_within(limits, &[("p.luau", &format!("\n{}", as_task(body)))])?, 0)
}

#[test]
fn nothing_outlasts_or_swallows_the_budget() {
    for body in [
        "while true do end",
        "pcall(function() while true do end end)",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "coroutine.resume(coroutine.create(function() while true do end end))",
        "pcall(coroutine.wrap(function() while true do end end))",
        "pcall(api, 'call', function() while true do end end)",
        "local function f() pcall(f) pcall(f) end f()",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        "while true do local _ = string.rep('x', 4e6) end",
        "string.find(string.rep('a', 200), string.rep('a*', 30) .. 'b')",
        "table.sort(table.create(1e6, {}), getmetatable)",
        "local t = table.create(1e5, string.rep('x', 1e6)) \
         for i = 1, 9 do t[i] ..= i end for i = 10, #t do t[i] = t[i - 9] end table.sort(t)",
    ] {
        assert_fails(run_within(TIGHT, body), "p.luau:2: stopped after", "budget of 20 ms");
    }
}

#[test]
fn an_overdue_save_stops_a_long_callback_but_neither_a_short_nor_an_async_one() {
    let source = "terrane.task('spin', function() while true do pcall(function() end) end end)
        terrane.task('short', function() for _ = 1, 1e6 do end return 1 end)
        terrane.task('wait', function(api) api() for _ = 1, 1e7 do end return 2 end)";
    let program = load_within(ROOMY, &[("p.luau", source)]).unwrap();
    let overdue = SaveOverdue::default();
    program.give_way_to(overdue.clone());
    let wait_as = |is_async| {
        let wait = move |_: &_, ()| {
            if is_async {
                crate::sandbox::meter_as_async();
            }
            std::thread::sleep(Duration::from_millis(1100));
            Ok::<_, mlua::Error>(())
        };
        let vm = program.vm().unwrap();
        vm.call(2, "", || vm.lua.create_function(wait)).map(drop)
    };
    assert_eq!(wait_as(false), Ok(()));
    overdue.raised_during(|| {
        assert_fails(call(&program, 0), "p.luau:1: stopped after", "because it held up saving");
        assert_eq!(call(&program, 1), Ok(json!(1)));
        assert!(wait_as(false).unwrap_err().is_overrun());
        assert_eq!(wait_as(true), Ok(()));
    });
}

#[test]
fn top_level_code_has_a_budget_too() {
    let outcome = load_within(TIGHT, &[("p.luau", "\npcall(function() while true do end end)")]);
    assert_fails(outcome, "p.luau:2: stopped after", "`plugins.budget_ms`");
}

#[test]
fn library_calls_that_cannot_be_interrupted_refuse_endless_work() {
    let long = "local a = string.rep('a', 1e6) local b = string.rep('a', 5e5) .. 'b'";
    for search in ["a:find(b, 1, true)", "a:split(b)", "a:match(b)", "a:gsub(b, '')"] {
        assert_fails(run_within(ROOMY, &format!("{long} {search}")), "p.luau:2: ", "too long");
    }
    assert_fails(run_within(ROOMY, "table.move({}, 1, 2e9, 1)"), "p.luau:2: ", "too many");
}

#[test]
fn guarded_library_calls_work_as_usual() {
    let body = "local up, down = { 3, 1, 2 }, { 3, 1, 2 }
        table.sort(up) table.sort(down, function(a, b) return a > b end)
        return { up, down, table.move(up, 1, 2, 1, {}), ('a,b'):split(','), { ('abc'):find('c') },
            (('abc'):gsub('b', 'x')), ('abc'):match('b.'), ('abc'):gmatch('.')() }";
    let expected = json!([[1, 2, 3], [3, 2, 1], [1, 2], ["a", "b"], [3, 3], "axc", "bc", "a"]);
    assert_eq!(run_task(body), Ok(expected));
    assert_fails(run_task("string.find()"), "p.luau:1: missing argument #1 to 'find'", "");
    assert_fails(run_task("table.sort({ 1, 'a' })"), "p.luau:1: attempt to compare", "");
}

#[test]
fn a_callback_has_a_fresh_budget_after_one_that_ran_out_and_both_count_in_the_total() {
    let source = "terrane.task('spin', function() while true do end end)
        terrane.task('one', function() return 1 end)";
    let program = load_within(TIGHT, &[("p.luau", source)]).unwrap();
    assert_fails(call(&program, 0), "p.luau:1: stopped", "");
    assert_eq!(call(&program, 1), Ok(json!(1)));
    assert!(program.cpu_time() >= TIGHT.budget);
}

#[cfg(unix)]
#[test]
fn waiting_does_not_use_the_budget() {
    let source = as_task("for _ = 1, 4 do api() end return 1");
    let program = load_within(TIGHT, &[("p.luau", &source)]).unwrap();
    let vm = program.vm().unwrap();
    let wait = |_: &_, ()| {
        std::thread::sleep(TIGHT.budget);
        Ok::<_, mlua::Error>(())
    };
    assert_eq!(vm.call(0, "", || vm.lua.create_function(wait)), Ok(mlua::Value::Integer(1)));
}

#[test]
fn running_out_of_memory_is_an_error_with_a_line_and_the_plugin_goes_on() {
    let small = Limits { memory_bytes: 4 << 20, ..ROOMY };
    for greed in [
        "string.rep('x', 1e8)",
        "buffer.create(1e8)",
        "local t = {} while true do t = { t } end",
        "local s = 'x' while true do s ..= s end",
    ] {
        let source = format!(
            "terrane.task('greedy', function()\n{greed}\nend)
            terrane.task('modest', function() return #string.rep('x', 2e6) end)"
        );
        let program = load_within(small, &[("p.luau", &source)]).unwrap();
        assert_fails(call(&program, 0), "p.luau:2: ", "`plugins.memory_mb`");
        assert_eq!(call(&program, 1), Ok(json!(2_000_000)));
    }
    let at_load = load_within(small, &[("p.luau", "\nlocal _ = table.create(1e7)")]);
    assert_fails(at_load, "p.luau:2: ", "`plugins.memory_mb`");
}

#[test]
fn garbage_from_earlier_callbacks_does_not_use_up_the_memory() {
    let source = "terrane.task('big', function()
            local kept = string.rep('x', 5e6)
            for i = 1, 2e4 do local _ = { i } end
            return #kept
        end)
        terrane.task('small', function() return #buffer.tostring(buffer.create(1e6)) end)";
    let limits = Limits { memory_bytes: 8 << 20, ..ROOMY };
    let program = load_within(limits, &[("p.luau", source)]).unwrap();
    for _ in 0..3 {
        assert_eq!(call(&program, 0), Ok(json!(5_000_000)));
    }
    for _ in 0..50 {
        assert_eq!(call(&program, 1), Ok(json!(1_000_000)));
    }
}

#[test]
fn endless_recursion_is_an_error() {
    for body in [
        "local function f() return 1 + f() end f()",
        "local function f() string.gsub('a', 'a', f) end f()",
        "local function f() api('call', f) end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "local t = {} setmetatable(t, { __index = function(t, k) return t[k] end }) return t.x",
    ] {
        assert_fails(run_within(ROOMY, body), "p.luau:2: ", "");
    }
}

#[test]
fn source_that_nests_without_end_is_a_syntax_error() {
    for nest in ["(", "{", "function() return ", "-", "1 .. ", "1 + ", "a."] {
        assert_fails(load(&format!("local x = {} b", nest.repeat(100_000))), "p.luau:1: ", "");
    }
}

#[test]
fn scripts_cannot_load_code_or_reach_the_system() {
    let body = "return { io, package, loadstring, load, dofile, getfenv, setfenv, newproxy, \
        os.execute, os.exit, os.getenv, os.remove, debug.getupvalue, _G.require, _G.loadstring }";
    assert_eq!(run_task(body), Ok(json!({})));
    let clocks = "return { type(os.clock()), type(os.time()), os.date('!%Y', 0) }";
    assert_eq!(run_task(clocks), Ok(json!(["number", "number", "1970"])));
}
