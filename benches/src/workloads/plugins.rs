//! What plugins cost: an event against a bare Luau call.

use std::fs;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use terrane_data::{BlockPos, BlockState, Text, offline_uuid};
use terrane_script::{Limits, Script};
use terrane_server::{Client, ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_view::ClientSink;
use terrane_world::{Detail, EventKind};

use crate::report::Report;

const CALLS: u32 = 200_000;
const ROUNDS: usize = 9;

struct Deaf;

pub fn run(report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = r#"require("@terrane").on("block_break", function(ctx, event) end)"#;
    fs::write(folder.path().join("trivial.luau"), source)?;
    let script = Script::load(folder.path(), "trivial", Limits::default())?;
    let store =
        Store::open(folder.path().join("save"), terrane_records::registry(), Options::default())?;
    let mut world = SteppedServer::open_on_one_thread(store, ServerSettings::new(folder.path()))?;
    world.run(async |global| script.install(&global)).map_err(|error| anyhow!(error))?;
    let (client, _input) =
        Client::new(offline_uuid("ann"), "ann", Default::default(), Arc::new(Deaf));
    futures::executor::block_on(world.server().join(client));
    world.tick(5);
    let player =
        world.server().game().shard.player("ann").context("the player has not joined")?.entity();

    let lua = mlua::Lua::new();
    let bare: mlua::Function =
        lua.load("return function(ctx, event) end").eval().map_err(|error| anyhow!("{error}"))?;
    let mut raise = |kind: EventKind, is_heard: bool| {
        let player = player.clone();
        let detail = || Detail::Block {
            drops: None,
            is_indirect: false,
            at: BlockPos::default(),
            state: BlockState::AIR,
        };
        world.run(async move |global| {
            let step = global.with_entity(&player, move |it| {
                nanos_each(|| assert_eq!(it.raise(black_box(kind), detail).is_some(), is_heard))
            });
            step.await
        })
    };
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let call = nanos_each(|| bare.call::<()>((1, 2)).expect("it does nothing"));
        rounds.push([
            call,
            raise(EventKind::BlockBreak, true)?,
            raise(EventKind::BlockPlace, false)?,
        ]);
    }
    report.note("a bare Luau call, ns", rounds.iter().map(|it| it[0]));
    let calls = |at: usize| rounds.iter().map(move |it| it[at] / it[0]);
    report.at_most("an event with a trivial handler, in bare calls", calls(1), 5.0);
    report.at_most("an event with no handler, in bare calls", calls(2), 0.1);
    Ok(())
}

fn nanos_each(mut work: impl FnMut()) -> f64 {
    let started = Instant::now();
    (0..CALLS).for_each(|_| work());
    started.elapsed().as_nanos() as f64 / f64::from(CALLS)
}

impl ClientSink for Deaf {
    fn send(&self, _: bytes::Bytes) {}

    fn disconnect(&self, _: Text) {}
}
