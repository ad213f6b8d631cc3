//! `plugins`.

use terrane_data::{BlockPos, NamedColor, Text};
use terrane_plugins::{ParkedTask, PluginStatus, Target};

use crate::arguments::{Argument, word};
use crate::call::{Call, count};
use crate::feedback::{Failure, Result};
use crate::grammar::{MAX_SUGGESTIONS, Node, argument, level, literal};
use crate::source::Source;

/// How many parked tasks are listed, and how much of each one's arguments or of an error.
const MAX_LISTED: usize = 100;
const MAX_SHOWN_CHARS: usize = 500;

const NAME: Argument<String> = word("name").suggesting(|source| {
    source.plugins().reports().iter().map(|plugin| plugin.name.to_string()).collect()
});
/// A plugin that is gone can still have parked tasks.
const OWNER: Argument<String> = word("name").suggesting(|source| {
    source.plugins().parked_tasks().iter().map(|task| task.plugin.to_string()).collect()
});
const ID: Argument<String> = word("id").suggesting(|source| {
    let tasks = source.plugins().parked_tasks();
    tasks.iter().take(MAX_SUGGESTIONS).map(|task| task.id.to_string()).collect()
});

pub(super) fn grammar() -> Node {
    let switches = [("enable", true), ("disable", false)].map(|(word, is_on)| {
        literal(word).then(argument(NAME).runs(move |call| switch(call, is_on)))
    });
    let verdicts = [("retry", true), ("discard", false)].map(|(word, runs_again)| {
        let handler = move |call| unpark(call, runs_again);
        literal(word).then(argument(OWNER).runs(handler).then(argument(ID).runs(handler)))
    });
    literal("plugins")
        .requires(level::OWNER)
        .runs(table)
        .then_each(switches)
        .then(literal("reload").then(argument(NAME).runs(reload)))
        .then(literal("parked").runs(list_parked).then(argument(OWNER).runs(list_parked)))
        .then_each(verdicts)
}

async fn table(call: Call) -> Result<i32> {
    let plugins = call.plugins().reports();
    let Some(width) = plugins.iter().map(|plugin| plugin.name.len().max("plugin".len())).max()
    else {
        call.reply("There are no plugins".into());
        return Ok(0);
    };
    let row = |[name, status, errors, cpu, pending, parked]: [String; 6]| {
        let counts = format!("{errors:>6} {cpu:>9} {pending:>7} {parked:>6}");
        call.reply(format!("{name:<width$} {status:<12} {counts}").into());
    };
    row(["plugin", "status", "errors", "cpu-ms", "pending", "parked"].map(Into::into));
    for plugin in &plugins {
        let status = match plugin.status {
            PluginStatus::Running => "running",
            PluginStatus::Disabled => "disabled",
            PluginStatus::SwitchedOff => "switched-off",
            PluginStatus::Broken => "broken",
        };
        let cpu = format!("{:.1}", 1000.0 * plugin.cpu_time.as_secs_f64());
        let [errors, pending, parked] =
            [plugin.errors, plugin.tasks.pending, plugin.tasks.parked].map(|n| n.to_string());
        row([plugin.name.to_string(), status.into(), errors, cpu, pending, parked]);
        if let Some(version) = &plugin.version {
            call.reply(format!("  version: {version}").into());
        }
        if !plugin.needs.is_empty() {
            let needs = Vec::from_iter(plugin.needs.iter().map(ToString::to_string));
            call.reply(format!("  needs: {}", needs.join("; ")).into());
        }
        let (uses, note) =
            plugin.uses.as_ref().map_or((&plugin.undeclared, " (not declared)"), |it| (it, ""));
        if !uses.is_empty() {
            call.reply(
                format!(
                    "  uses: {}{note}",
                    Vec::from_iter(uses.iter().map(|it| it.name())).join(", ")
                )
                .into(),
            );
        }
        for (kind, error) in
            [("not loaded", &plugin.load_error), ("last error", &plugin.last_error)]
        {
            let Some(error) = error else { continue };
            call.reply(Text::literal(format!("  {kind}: {}", cut(error))).color(NamedColor::Red));
        }
    }
    Ok(count(plugins.len()))
}

async fn switch(call: Call, is_on: bool) -> Result<i32> {
    let name = call.get(NAME);
    let (done, state) = if is_on { ("Enabled", "running") } else { ("Disabled", "disabled") };
    if !call.plugins().set_enabled(call.global(), name, is_on).map_err(failure)? {
        return Err(failure(format!("The plugin {name} is already {state}")));
    }
    call.announce(format!("{done} the plugin {name}").into());
    Ok(1)
}

async fn reload(call: Call) -> Result<i32> {
    let name = call.get(NAME);
    call.global().reload_plugin(name).await.map_err(failure)?;
    call.announce(format!("Reloaded the plugin {name}").into());
    Ok(1)
}

async fn list_parked(call: Call) -> Result<i32> {
    let tasks = parked(&call, call.optional(OWNER));
    for ParkedTask { id, plugin, task, on, args_json, reason } in tasks.iter().take(MAX_LISTED) {
        let place = match on {
            Target::Global => "the global tick".into(),
            Target::Async => "the async pool".into(),
            Target::Block(at) => {
                let BlockPos { x, y, z } = at.pos;
                format!("the block {x} {y} {z} in {}", call.shard().world_name(at.world))
            }
            Target::Player(uuid) => format!("the player {uuid}"),
            Target::Mob(uuid) => format!("the entity {uuid}"),
        };
        let (args, reason) = (cut(args_json), cut(reason));
        call.reply(format!("{plugin} {id}: {task} on {place} with {args}: {reason}").into());
    }
    if tasks.is_empty() {
        call.reply("No task is parked".into());
    } else if tasks.len() > MAX_LISTED {
        call.reply(format!("and {} more", tasks.len() - MAX_LISTED).into());
    }
    Ok(count(tasks.len()))
}

async fn unpark(call: Call, runs_again: bool) -> Result<i32> {
    let (plugin, id) = (call.get(OWNER), call.optional(ID));
    let mut unparked = 0;
    for task in parked(&call, Some(plugin)) {
        if id.is_none_or(|id| *id == task.id.to_string()) {
            unparked += usize::from(call.plugins().unpark_task(task.id, runs_again));
        }
        call.pace().await;
    }
    if unparked == 0 {
        let which = id.map(|id| format!(" {id}")).unwrap_or_default();
        return Err(failure(format!("The plugin {plugin} has no parked task{which}")));
    }
    let done = if runs_again { "Retrying" } else { "Discarded" };
    call.announce(format!("{done} {unparked} task(s) of {plugin}").into());
    Ok(count(unparked))
}

fn parked(source: &Source, plugin: Option<&String>) -> Vec<ParkedTask> {
    let mut tasks = source.plugins().parked_tasks();
    tasks.retain(|task| plugin.is_none_or(|plugin| *task.plugin == **plugin));
    tasks
}

fn cut(text: &str) -> String {
    let end = text.char_indices().nth(MAX_SHOWN_CHARS);
    end.map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

fn failure(message: String) -> Failure {
    Text::literal(message).into()
}
