//! `whitelist`.

use super::{TARGETS, changed, reload, report, targets};
use crate::call::{Call, count};
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};
use crate::source::Source;

pub(super) fn grammar() -> Node {
    literal("whitelist").requires(level::ADMIN).then_each([
        literal("on").runs(|call| switch(call, true)),
        literal("off").runs(|call| switch(call, false)),
        literal("list").runs(list),
        literal("add").then(argument(TARGETS).runs(add)),
        literal("remove").then(argument(TARGETS.suggesting(names)).runs(remove)),
        literal("reload").runs(|call| reload(call, tr!("commands.whitelist.reloaded"))),
    ])
}

fn names(source: &Source) -> Vec<String> {
    let access = source.access().lists();
    let mut names = Vec::from_iter(access.whitelist.iter().map(|it| it.account.name.clone()));
    names.sort_unstable();
    names
}

async fn switch(call: Call, is_on: bool) -> Result<i32> {
    let (done, already) = match is_on {
        true => (tr!("commands.whitelist.enabled"), tr!("commands.whitelist.alreadyOn")),
        false => (tr!("commands.whitelist.disabled"), tr!("commands.whitelist.alreadyOff")),
    };
    let change = call.global().switch_whitelist(is_on).await;
    changed(report(&call, change, done).into(), already)
}

async fn list(call: Call) -> Result<i32> {
    /// A client takes no more than 65,535 bytes in one string.
    const NAMES_PER_LINE: usize = 2000;
    let names = names(&call);
    let mut lines = names.chunks(NAMES_PER_LINE).map(|names| names.join(", "));
    call.reply(match lines.next() {
        Some(first) => tr!("commands.whitelist.list", names.len(), first),
        None => tr!("commands.whitelist.none"),
    });
    lines.for_each(|line| call.reply(line.into()));
    Ok(count(names.len()))
}

async fn add(call: Call) -> Result<i32> {
    let mut count = 0;
    for account in targets(&call, []).await? {
        let line = tr!("commands.whitelist.add.success", account.name);
        let change =
            call.global().edit_access(|it| &mut it.whitelist, |list| list.add(account.into()));
        count += i32::from(report(&call, change.await, line));
    }
    changed(count, tr!("commands.whitelist.add.failed"))
}

async fn remove(call: Call) -> Result<i32> {
    let (access, mut count) = (call.access().lists(), 0);
    for account in targets(&call, access.whitelist.iter().map(|it| &it.account)).await? {
        let line = tr!("commands.whitelist.remove.success", account.name);
        let change = call
            .global()
            .edit_access(|it| &mut it.whitelist, move |list| list.remove(&account.uuid));
        count += i32::from(report(&call, change.await, line));
    }
    changed(count, tr!("commands.whitelist.remove.failed"))
}
