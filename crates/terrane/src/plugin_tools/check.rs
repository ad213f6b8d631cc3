//! `plugin check`: starts a plugin, and lists what it registers.

use anyhow::anyhow;
use terrane_plugins::{ArgumentSpec, CommandSpec};
use terrane_script::Harness;

use super::Place;
use super::log::Log;

pub(super) fn check(harness: &Harness, Place { folder, name }: &Place) -> anyhow::Result<()> {
    let log = Log::install();
    let outcome = harness.check(folder, name);
    log.take().iter().for_each(|line| println!("{line}"));
    let manifest = outcome.map_err(|error| anyhow!(error))?;
    println!("The plugin {name} loads and starts.");
    manifest.version.iter().for_each(|version| println!("  version  {version}"));
    manifest.needs.iter().for_each(|need| println!("  needs    {need}"));
    for handler in 0..manifest.handlers.len() {
        println!("  event    {}", manifest.event_of(handler).escape_debug());
    }
    manifest.events.iter().for_each(|event| println!("  raises   {name}:{event}"));
    manifest.services.iter().for_each(|service| println!("  provides {name}:{service}"));
    manifest.tasks.iter().for_each(|task| println!("  task     {}", task.escape_debug()));
    manifest.commands.iter().for_each(|command| println!("  command  {}", usage(command)));
    Ok(())
}

fn usage(CommandSpec { name, args, permission, .. }: &CommandSpec) -> String {
    let argument = |ArgumentSpec { name, optional, .. }: &ArgumentSpec| match optional {
        true => format!(" [{}]", name.escape_debug()),
        false => format!(" <{}>", name.escape_debug()),
    };
    let needs = permission.iter().map(|node| format!("  (needs {})", node.escape_debug()));
    format!("/{name}{}", args.iter().map(argument).chain(needs).collect::<String>())
}
