//! The globals that every script sees. Luau has no access to files or processes to begin with.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Lua, LuaString, Result, Table, Value};

use super::clocks::unix_time;
use super::print::Printer;
use super::raw;
use crate::error::{MAX_LINE_CHARS, OUT_OF_MEMORY, ScriptError};

/// They load code, reach into other functions, or make state that cannot be frozen.
const REMOVED: [&str; 6] =
    ["getfenv", "setfenv", "loadstring", "require", "newproxy", "collectgarbage"];

pub(super) const LUAU_OUT_OF_MEMORY: &str = "not enough memory";

static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    Compiler::new().compile(include_str!("prelude.luau")).expect("the prelude compiles")
});

/// Returns the frozen globals. Nothing is printed while `is_quiet` is set.
pub(super) fn install(
    lua: &Lua,
    main: &str,
    printer: Arc<Printer>,
    is_quiet: Rc<Cell<bool>>,
) -> Result<Table> {
    let globals = lua.globals();
    for name in REMOVED {
        globals.raw_remove(name)?;
    }
    raw::guard_library(lua, &globals.raw_get("string")?, &globals.raw_get("table")?)?;

    let main = main.to_owned();
    let explain = lua.create_function(move |lua, problem: Value| {
        let text = match &problem {
            Value::Error(error) => ScriptError::from_lua(error, &main).to_string(),
            Value::String(text) if text == LUAU_OUT_OF_MEMORY => OUT_OF_MEMORY.to_owned(),
            _ => return Ok(problem),
        };
        lua.create_string(text).map(Value::String)
    })?;
    let log = lua.create_function(move |_, (text, is_warning): (LuaString, bool)| {
        if !is_quiet.get() {
            printer.print(&start_of(&text), is_warning);
        }
        Ok::<_, Error>(())
    })?;
    let prelude = lua.load(&PRELUDE[..]).set_name("=[prelude]").set_mode(ChunkMode::Binary);
    let now = lua.create_function(|_, ()| Ok(unix_time().as_secs() as f64))?;
    prelude.call::<()>((explain, log, now))?;

    globals.for_each(|_: Value, library: Value| {
        if let Value::Table(library) = library {
            library.set_readonly(true);
        }
        Ok(())
    })?;
    if let Some(metatable) = lua.type_metatable::<LuaString>() {
        metatable.set_readonly(true);
    }
    globals.set_readonly(true);
    globals.set_safeenv(true);
    Ok(globals)
}

/// More than a line can hold of a string that may be huge, and need not be UTF-8.
pub(super) fn start_of(text: &LuaString) -> String {
    let bytes = text.as_bytes();
    String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (MAX_LINE_CHARS + 1))]).into_owned()
}
