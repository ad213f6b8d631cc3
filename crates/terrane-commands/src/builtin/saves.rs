//! `save-all`, `save-off`, `save-on` and `saves`.

use std::fmt::Display;
use std::time::Duration;

use crate::call::Call;
use crate::feedback::{Failure, Result};
use crate::grammar::{Node, level, literal};

pub(super) fn grammar() -> [Node; 4] {
    [
        // Every save is synced before it is reported, so `flush` has nothing to add.
        literal("save-all").runs(save).then(literal("flush").runs(save)),
        literal("save-off").runs(|call| switch(call, false)),
        literal("save-on").runs(|call| switch(call, true)),
        literal("saves").runs(describe),
    ]
    .map(|command| command.requires(level::OWNER))
}

async fn save(call: Call) -> Result<i32> {
    call.reply(tr!("commands.save.saving"));
    let lists = call.global().save_access().await;
    call.game().saves.save().await.map_err(unsaved)?;
    lists.map_err(unsaved)?;
    call.announce(tr!("commands.save.success"));
    Ok(1)
}

async fn switch(call: Call, on: bool) -> Result<i32> {
    let changed = call.game().saves.switch(on).await.map_err(unsaved)?;
    call.announce(match (on, changed) {
        (true, true) => tr!("commands.save.enabled"),
        (false, true) => tr!("commands.save.disabled"),
        (true, false) => Err(tr!("commands.save.alreadyOn"))?,
        (false, false) => Err(tr!("commands.save.alreadyOff"))?,
    });
    Ok(1)
}

async fn describe(call: Call) -> Result<i32> {
    let (newest, status) = (call.game().store.summary(), call.game().saves.status());
    let millis = |duration: Duration| duration.as_secs_f64() * 1e3;
    let mut lines = vec![match newest.saved_at {
        None => "Nothing has been saved yet".to_owned(),
        Some(at) => format!(
            "Save {} is {:.1} s old and takes {} in {} segment(s)",
            newest.save,
            at.elapsed().unwrap_or_default().as_secs_f64(),
            size(newest.bytes),
            newest.segments,
        ),
    }];
    lines.extend(status.last.map(|last| {
        format!(
            "The last save wrote {} record(s), {}: gate wait {:.2} ms, capture {:.2} ms, write {:.2} ms",
            last.stats.records,
            size(last.stats.bytes),
            millis(last.gate_wait),
            millis(last.capture),
            millis(last.write),
        )
    }));
    lines.extend(status.failure.map(|why| format!("The last attempt failed: {why}")));
    lines.extend(status.off_since.map(|since| {
        format!("Saving has been off for {} s; \"save-on\" resumes it", since.elapsed().as_secs())
    }));
    lines.into_iter().for_each(|line| call.reply(line.into()));
    Ok(1)
}

fn unsaved(why: impl Display) -> Failure {
    tr!("commands.save.failed").append(format!(": {why}")).into()
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / (1024.0 * 1024.0)),
    }
}
