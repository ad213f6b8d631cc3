//! `ctx:atomic`.

use mlua::{Function, Lua, Result, Value};
use terrane_plugins::{Refusal, RefusalKind};

use super::object::{Object, with};
use super::refusal::explain;

/// How often the body runs again because a score that it read has changed meanwhile.
const MAX_TRIES: usize = 100;

/// Where a VM keeps its `tx`.
pub(crate) const TX: &str = "tx";

pub(super) fn install(lua: &Lua, ctx: &Object<'_>, tx: Object<'_>) -> Result<()> {
    tx.method("abort", |_, why: String| Err::<(), _>(RefusalKind::Unmet.because(why)))?;
    lua.set_named_registry_value(TX, tx.finish(|_, _| Ok(None))?)?;
    ctx.function("atomic", |lua, body: Function| {
        let tx: Value = lua.named_registry_value(TX)?;
        // In a caller's transaction, it is the caller that tries again.
        let is_joined = with(lua, |scope| Ok(scope.is_atomic()))?;
        for _ in 0..MAX_TRIES {
            with(lua, |scope| scope.begin())?;
            let ran = body.call::<()>(&tx);
            let failure = with(lua, |scope| {
                let failure = if ran.is_ok() {
                    scope.commit().err()
                } else {
                    scope.transaction_failure().cloned()
                };
                scope.roll_back();
                Ok(failure)
            })?;
            match failure {
                None => return ran.map(|()| (true, None)),
                Some(Refusal { kind: RefusalKind::Conflict, .. }) if !is_joined => {}
                // A called plugin has failed, which is an error like any other in the body.
                Some(Refusal { kind: RefusalKind::Invalid, .. }) if ran.is_err() => {
                    return ran.map(|()| (false, None));
                }
                Some(refusal) => return Ok((false, Some(explain(&refusal)))),
            }
        }
        Ok((false, Some("the scores that it reads keep changing".into())))
    })
}
