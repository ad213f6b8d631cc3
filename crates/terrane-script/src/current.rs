//! Lends what the running callback has borrowed to the API's functions, which outlive it.
//!
//! A slot holds a pointer only while [`lend`] holds the `&mut` that it was made from, and on that
//! thread. Whoever uses the pointer takes it out first, so there is never a second reference, and
//! is generic over every lifetime in it, so nothing borrowed gets out or in.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::thread::LocalKey;

use mlua::{Error, Lua, Result};
use terrane_plugins::{Invocation, Scope};
use terrane_world::Event;

use crate::sandbox::ensure_running;

type Slot<T> = LocalKey<Cell<Option<NonNull<T>>>>;

thread_local! {
    static SCOPE: Cell<Option<NonNull<Scope<'static>>>> = const { Cell::new(None) };
    static EVENT: Cell<Option<NonNull<Event>>> = const { Cell::new(None) };
    static INVOCATION: Cell<Option<NonNull<Invocation>>> = const { Cell::new(None) };
}

/// Runs `callback`, during which the functions below reach these.
pub(crate) fn lend<R>(
    scope: &mut Scope<'_>,
    event: Option<&mut Event>,
    invocation: Option<&mut Invocation>,
    callback: impl FnOnce() -> R,
) -> R {
    let _scope = Swap::new(&SCOPE, Some(NonNull::from(scope).cast()));
    let _event = Swap::new(&EVENT, event.map(NonNull::from));
    let _invocation = Swap::new(&INVOCATION, invocation.map(NonNull::from));
    callback()
}

/// Call no script from inside `act`: it would find the context in use.
pub(crate) fn with_scope<R>(_: &Lua, act: impl FnOnce(&mut Scope<'_>) -> Result<R>) -> Result<R> {
    borrow(&SCOPE, "`ctx` cannot be used here", |scope| act(scope))
}

pub(crate) fn with_event<R>(_: &Lua, act: impl FnOnce(&mut Event) -> Result<R>) -> Result<R> {
    borrow(&EVENT, "`event` can be used only in its handler", act)
}

pub(crate) fn with_invocation<R>(
    _: &Lua,
    act: impl FnOnce(&mut Invocation) -> Result<R>,
) -> Result<R> {
    borrow(&INVOCATION, "`call` can be used only in its command", act)
}

fn borrow<T, R>(
    slot: &'static Slot<T>,
    if_empty: &str,
    act: impl FnOnce(&mut T) -> Result<R>,
) -> Result<R> {
    ensure_running()?;
    let taken = Swap::new(slot, None);
    let mut pointer = taken.before.ok_or_else(|| Error::runtime(if_empty))?;
    // SAFETY: see the module's comment.
    act(unsafe { pointer.as_mut() })
}

/// Puts back what the slot held, even in a panic.
struct Swap<T: 'static> {
    slot: &'static Slot<T>,
    before: Option<NonNull<T>>,
}

impl<T> Swap<T> {
    fn new(slot: &'static Slot<T>, pointer: Option<NonNull<T>>) -> Self {
        Self { slot, before: slot.replace(pointer) }
    }
}

impl<T> Drop for Swap<T> {
    fn drop(&mut self) {
        self.slot.set(self.before);
    }
}
