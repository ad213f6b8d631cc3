//! Calls a callback that needs no new value straight through the C API, in a fraction of the time that mlua takes.
//!
//! The values are references in the VM's registry, which hold until the VM is closed, and the
//! [`Lua`] in the struct keeps it open. Only the protected call can raise an error.
#![allow(unsafe_code)]

use std::ffi::c_int;

use mlua::ffi::{self, LUA_REGISTRYINDEX, lua_State};
use mlua::{Function, IntoLua, Lua, Result, Value};

pub(super) struct Shortcut {
    lua: Lua,
    main_thread: *mut lua_State,
    error_handler: c_int,
    ctx: c_int,
    event: c_int,
    functions: Vec<c_int>,
}

impl Shortcut {
    pub(super) fn new(
        lua: &Lua,
        error_handler: &Function,
        ctx: &Value,
        event: &Value,
    ) -> Result<Self> {
        let mut main_thread = std::ptr::null_mut();
        // SAFETY: `exec_raw` gives a live thread.
        unsafe { lua.exec_raw::<()>((), |state| main_thread = ffi::lua_mainthread(state))? };
        Ok(Self {
            lua: lua.clone(),
            main_thread,
            error_handler: keep(lua, error_handler)?,
            ctx: keep(lua, ctx)?,
            event: keep(lua, event)?,
            functions: Vec::new(),
        })
    }

    pub(super) fn learn(&mut self, functions: &[Function]) -> Result<()> {
        self.functions = functions.iter().map(|it| keep(&self.lua, it)).collect::<Result<_>>()?;
        Ok(())
    }

    /// Like `xpcall(functions[index], error_handler, ctx, event)`, with no result but the error.
    #[inline]
    pub(super) fn call(&self, index: usize, has_event: bool) -> Result<(bool, Value)> {
        let (state, function) = (self.main_thread, self.functions[index]);
        // SAFETY: no other callback is running, so the main thread is idle. There is room for what is
        // pushed, and all of it is popped, unless a panic resumes and the VM is dropped.
        let problem = unsafe {
            if ffi::lua_checkstack(state, 4) == 0 {
                return Err(mlua::Error::StackError);
            }
            let top = ffi::lua_gettop(state);
            let event = has_event.then_some(self.event);
            for reference in [self.error_handler, function, self.ctx].into_iter().chain(event) {
                ffi::lua_rawgeti_(state, LUA_REGISTRYINDEX, reference);
            }
            if ffi::lua_pcall(state, 1 + c_int::from(has_event), 0, top + 1) == ffi::LUA_OK {
                ffi::lua_settop(state, top);
                return Ok((true, Value::Nil));
            }
            ffi::lua_remove(state, top + 1);
            self.lua.exec_raw_lua(|raw| raw.pop::<Value>())
        };
        Ok((false, problem?))
    }
}

/// A reference to `value` in the registry.
pub(super) fn keep(lua: &Lua, value: impl IntoLua) -> Result<c_int> {
    let mut reference = ffi::LUA_REFNIL;
    // SAFETY: the argument is on the stack.
    unsafe { lua.exec_raw::<()>(value, |state| reference = ffi::lua_ref(state, 1))? };
    Ok(reference)
}
