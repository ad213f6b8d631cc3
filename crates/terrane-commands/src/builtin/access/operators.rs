//! `op` and `deop`.

use terrane_access::Account;

use super::{TARGETS, changed, report, targets};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};

pub(super) fn grammar() -> [Node; 2] {
    let operators = TARGETS.suggesting(|source| {
        source.access().lists().operators.iter().map(|it| it.account.name.clone()).collect()
    });
    [
        literal("op").then(argument(TARGETS).runs(|call| appoint(call, true))),
        literal("deop").then(argument(operators).runs(|call| appoint(call, false))),
    ]
    .map(|command| command.requires(level::ADMIN))
}

async fn appoint(call: Call, is_operator: bool) -> Result<i32> {
    let (access, mut count) = (call.access().lists(), 0);
    let listed = access.operators.iter().map(|it| &it.account).filter(|_| !is_operator);
    for Account { uuid, name } in targets(&call, listed).await? {
        let change = call.global().set_operator(uuid, &name, is_operator).await;
        let line = match is_operator {
            true => tr!("commands.op.success", name),
            false => tr!("commands.deop.success", name),
        };
        count += i32::from(report(&call, change, line));
    }
    changed(
        count,
        if is_operator { tr!("commands.op.failed") } else { tr!("commands.deop.failed") },
    )
}
