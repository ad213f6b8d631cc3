//! What the sandbox needs from Luau's C API and mlua does not offer.
//!
//! Luau calls each `extern` function here with a live state, and its errors are C++ exceptions,
//! which may pass through `C-unwind` frames. Every function leaves the stack as it found it, apart
//! from its results, and makes room before it pushes.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};

use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, Result, Table, Value};

use super::bytecode::Assignment;
use super::meter::Meter;
use super::shortcut::keep;
use crate::error::ScriptError;

/// A search can compare the whole pattern at every byte of the text with no interrupt between.
const MAX_SEARCH_STEPS: usize = 1 << 30;
const MAX_MOVED_ITEMS: f64 = (1 << 22) as f64;

/// A module-level variable that some function could assign to, with the value that it must keep.
pub(super) struct Watched {
    /// These two are references in the VM's registry, which hold until the VM is closed.
    closure: c_int,
    value: c_int,
    file: String,
    assignment: Assignment,
    error: ScriptError,
}

impl Watched {
    pub(super) fn new(
        lua: &Lua,
        closure: &Function,
        file: &str,
        assignment: Assignment,
        error: ScriptError,
    ) -> Result<Self> {
        let (_, value) = upvalue(lua, closure, assignment.upvalue)?.expect("it is assigned to");
        let (closure, value) = (keep(lua, closure)?, keep(lua, value)?);
        Ok(Self { closure, value, file: file.to_owned(), assignment, error })
    }

    /// `state` must be a thread of the VM that this was made in.
    unsafe fn has_changed(&self, state: *mut lua_State) -> bool {
        // SAFETY: `new` found this upvalue in this closure, so three values are pushed.
        unsafe {
            ffi::lua_rawcheckstack(state, 3);
            ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, self.closure);
            ffi::lua_getupvalue(state, -1, c_int::from(self.assignment.upvalue) + 1);
            ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, self.value);
            let equal = |a, b| ffi::lua_rawequal(state, a, b) != 0;
            // NaN is not equal to itself.
            let has_changed = !equal(-1, -2) && (equal(-1, -1) || equal(-2, -2));
            ffi::lua_pop(state, 3);
            has_changed
        }
    }
}

/// Where a Luau function is, in its source and in its file's bytecode.
pub(super) struct Origin {
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) function: usize,
}

/// `None` for a function written in C or Rust, or in the prelude.
pub(super) fn origin(lua: &Lua, function: &Function) -> Result<Option<Origin>> {
    let mut found = None;
    // SAFETY: level -1 is the argument, on top of the stack.
    unsafe { lua.exec_raw::<()>(function, |state| found = frame(state, -1).flatten())? };
    Ok(found)
}

/// The name and value of a variable that `function` captured, counting from 0.
pub(super) fn upvalue(
    lua: &Lua,
    function: &Function,
    index: u8,
) -> Result<Option<(String, Value)>> {
    let mut name = None;
    // SAFETY: the argument is on the stack, and keeps the name alive while it is copied.
    let value = unsafe {
        lua.exec_raw(function, |state| {
            let found = ffi::lua_getupvalue(state, 1, c_int::from(index) + 1);
            name = (!found.is_null()).then(|| text(found));
            ffi::lua_remove(state, 1);
        })?
    };
    Ok(name.map(|name| (name, value)))
}

/// The `FILE:LINE` of the script that called the running Rust function.
pub(super) fn calling_place(lua: &Lua) -> Result<String> {
    let mut found = None;
    // SAFETY: `exec_raw` gives the running thread.
    unsafe { lua.exec_raw::<()>((), |state| found = place(state))? };
    Ok(found.unwrap_or_default())
}

/// Puts the VM under the [`Meter`]. Returns an error handler that tells it where an error was.
pub(super) fn install_meter(lua: &Lua) -> Result<Function> {
    // SAFETY: mlua leaves the interrupt alone unless `set_interrupt` is called. Its own wrapper
    // costs several times as much, on every turn of every loop.
    unsafe {
        lua.exec_raw::<()>((), |state| (*ffi::lua_callbacks(state)).interrupt = Some(interrupt))?;
        lua.create_c_function(note_failure)
    }
}

/// Replaces the library functions that can run for long without an interrupt.
pub(super) fn guard_library(lua: &Lua, string: &Table, table: &Table) -> Result<()> {
    let guard = |library: &Table, name: &'static CStr, guard: ffi::lua_CFunction| {
        let key = name.to_string_lossy();
        // SAFETY: the original, a C function with no upvalues, becomes the guard's one upvalue.
        let guarded: Function = unsafe {
            lua.exec_raw(library.raw_get::<Function>(&*key)?, |state| {
                ffi::lua_pushcclosured(state, guard, name.as_ptr(), 1);
            })?
        };
        library.raw_set(key, guarded)
    };
    for name in [c"find", c"match", c"gmatch", c"gsub", c"split"] {
        guard(string, name, guarded_search)?;
    }
    guard(table, c"move", guarded_move)?;
    guard(table, c"sort", guarded_sort)
}

unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collector_phase: c_int) {
    // The collector also interrupts, and cannot survive an error.
    if collector_phase < 0 && Meter::is_due() {
        // SAFETY: see the module's comment.
        unsafe { check(state) }
    }
}

#[cold]
unsafe fn check(state: *mut lua_State) {
    // SAFETY: the meter is that of the running VM, and nothing here runs a script.
    unsafe {
        let stopped = Meter::with(|meter| {
            if let (None, Some(watched)) = (&meter.stopped, &meter.watched) {
                // No call or return has come since the assignment, so it is in this function.
                let distance = |it: &&Watched| {
                    let Assignment { function, line, .. } = it.assignment;
                    let here = frame(state, 0).flatten();
                    let here =
                        here.filter(|here| here.file == it.file && here.function == function);
                    here.map_or(u32::MAX, |here| here.line.abs_diff(line))
                };
                let changed = watched.iter().filter(|it| it.has_changed(state));
                meter.stopped = changed.min_by_key(distance).map(|it| it.error.clone());
            }
            meter.check(|| place(state).unwrap_or_default());
            meter.stopped.as_ref().map(ScriptError::to_string)
        });
        if let Some(message) = stopped.flatten() {
            ffi::lua_rawcheckstack(state, 1);
            ffi::lua_pushlstring_(state, message.as_ptr().cast(), message.len());
            drop(message);
            ffi::lua_error(state);
        }
    }
}

/// An error names so many of the innermost calls that led to it.
const TRACED_FRAMES: usize = 8;

unsafe extern "C-unwind" fn note_failure(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment. The error is the one argument, and so the one result.
    let frames = (0..).map_while(|level| unsafe { frame(state, level) }).flatten();
    let places = frames.take(TRACED_FRAMES).map(|it| format!("{}:{}", it.file, it.line)).collect();
    Meter::with(|meter| meter.failed_at = places);
    1
}

unsafe extern "C-unwind" fn guarded_search(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment. A missing argument has no length.
    unsafe {
        if ffi::lua_objlen(state, 1).saturating_mul(ffi::lua_objlen(state, 2)) > MAX_SEARCH_STEPS {
            ffi::luaL_error(state, c"the text and the pattern are too long to search".as_ptr());
        }
        call_original(state)
    }
}

unsafe extern "C-unwind" fn guarded_move(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let bound = |argument| f64::from(ffi::lua_tointeger_(state, argument));
        if bound(3) - bound(2) > MAX_MOVED_ITEMS {
            ffi::luaL_error(state, c"too many elements to move".as_ptr());
        }
        call_original(state)
    }
}

unsafe extern "C-unwind" fn guarded_sort(state: *mut lua_State) -> c_int {
    /// Compares by its upvalue, or by `<` if that is nil.
    unsafe extern "C-unwind" fn compare(state: *mut lua_State) -> c_int {
        // SAFETY: `sort` passes two arguments, and a C function has 20 free slots.
        unsafe {
            interrupt(state, -1);
            if ffi::lua_isnil(state, ffi::lua_upvalueindex(1)) != 0 {
                ffi::lua_pushboolean(state, ffi::lua_lessthan(state, 1, 2));
            } else {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, 2, 1);
            }
        }
        1
    }
    // SAFETY: see the module's comment.
    unsafe {
        ffi::lua_settop(state, 2);
        // A comparison written in Luau is interrupted when it returns.
        if ffi::lua_isnil(state, 2) != 0 || ffi::lua_iscfunction(state, 2) != 0 {
            ffi::lua_pushcclosure(state, compare, 1);
        }
        call_original(state)
    }
}

/// Runs it in the guard's own frame, so that its errors name the script's line.
unsafe fn call_original(state: *mut lua_State) -> c_int {
    // SAFETY: only guards call this, and `guard_library` gave each its original.
    unsafe { ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).map_or(0, |it| it(state)) }
}

/// The `FILE:LINE` of the innermost frame that is a script's.
unsafe fn place(state: *mut lua_State) -> Option<String> {
    // SAFETY: the caller's state is live.
    let origin = (0..).map_while(|level| unsafe { frame(state, level) }).flatten().next()?;
    Some(format!("{}:{}", origin.file, origin.line))
}

/// The outer `None` is for a level that does not exist, the inner for one that is not a script's.
unsafe fn frame(state: *mut lua_State, level: c_int) -> Option<Option<Origin>> {
    // SAFETY: all zeroes is a valid `lua_Debug`, and option `s` always sets its source.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        if ffi::lua_getinfo(state, level, c"slp".as_ptr(), &mut info) == 0 {
            return None;
        }
        let (line, function) = (info.currentline as u32, info.bytecodeid as usize);
        let source = text(info.source);
        Some(source.strip_prefix('@').map(|file| Origin { file: file.to_owned(), line, function }))
    }
}

unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: the caller's pointer is to one of Luau's strings, which end in a zero.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
