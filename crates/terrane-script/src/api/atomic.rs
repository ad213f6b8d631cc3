//! `ctx:atomic`.

use mlua::{Function, Lua, Result, Value};
use terrane_plugins::{Refusal, RefusalKind};

use super::object::{Object, with};
use super::refusal::explain;

/// How often the body runs again because a score that it read has changed meanwhile.
const MAX_TRIES: usize = 100;

/// Where a VM keeps its `tx`.
pub(crate) const TX: &str = "tx";

/// Why the open transaction has failed.
struct Failure(Refusal);

pub(super) fn install(lua: &Lua, ctx: &Object<'_>, tx: Object<'_>) -> Result<()> {
    tx.method("abort", |_, why: String| Err::<(), _>(RefusalKind::Unmet.because(why)))?;
    lua.set_named_registry_value(TX, tx.finish(|_, _| Ok(None))?)?;
    ctx.function("atomic", |lua, body: Function| {
        let tx: Value = lua.named_registry_value(TX)?;
        for _ in 0..MAX_TRIES {
            with(lua, |scope| scope.begin())?;
            lua.remove_app_data::<Failure>();
            let (ran, failure) = (body.call::<()>(&tx), lua.remove_app_data::<Failure>());
            let committed = with(lua, |scope| {
                let committed =
                    if ran.is_ok() && failure.is_none() { scope.commit() } else { Ok(()) };
                scope.roll_back();
                Ok(committed)
            })?;
            match failure.map(|it| it.0).or(committed.err()) {
                None => return ran.map(|()| (true, None)),
                Some(Refusal { kind: RefusalKind::Conflict, .. }) => {}
                Some(refusal) => return Ok((false, Some(explain(&refusal)))),
            }
        }
        Ok((false, Some("the scores that it reads keep changing".into())))
    })
}

/// Only the first counts.
pub(super) fn note_failure(lua: &Lua, refusal: Refusal) {
    if lua.app_data_ref::<Failure>().is_none() {
        lua.set_app_data(Failure(refusal));
    }
}
