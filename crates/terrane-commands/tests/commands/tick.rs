//! `tick` on a stepped server, and beside a region that hangs.

use std::time::Duration;

use tempfile::TempDir;
use terrane_data::{ChunkPos, WorldId};
use terrane_server::{ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_world::ChunkLocation;

use crate::shard::Shard;

#[test]
fn a_stepped_server_freezes_steps_and_sprints_by_command() {
    let folder = TempDir::new().unwrap();
    let store =
        Store::open(folder.path().join("save"), terrane_records::registry(), Options::default());
    let (settings, commands) = (ServerSettings::new(folder.path()), terrane_commands::built_in());
    let mut stepped =
        SteppedServer::open_with_commands(store.unwrap(), settings, commands).unwrap();
    stepped.command("forceload add 0 0");
    let start = stepped.server().game().shard.age_ticks();
    for (line, age_ticks) in [
        ("tick freeze", 0),
        ("tick step 3", 3),
        ("tick sprint 1d", 24_003),
        ("tick rate 100", 24_003),
        ("tick unfreeze", 24_013),
    ] {
        assert_eq!(stepped.command(line).len(), 1);
        stepped.tick(10);
        assert_eq!(stepped.server().game().shard.age_ticks() - start, age_ticks, "{line}");
    }
}

#[test]
fn a_hung_region_holds_up_a_sprint_but_not_the_console() {
    let shard = Shard::start();
    shard.console.run("forceload add 0 0");
    let ((entered, has_entered), (release, released)) =
        (flume::bounded(1), flume::bounded::<()>(1));
    shard.server.on_global(async |global| {
        let own = global.clone();
        let hang = move |_: &mut terrane_world::Region<'_>| {
            entered.send(()).unwrap();
            let _ = released.recv();
        };
        global.spawn(async move {
            _ = own.at(ChunkLocation::new(WorldId::OVERWORLD, ChunkPos::new(0, 0)), hang).await
        });
    });
    has_entered.recv_timeout(Duration::from_secs(60)).unwrap();

    assert_eq!(shard.console.run("tick sprint 1d"), ["The game is sprinting"]);
    let before = shard.server.game().shard.age_ticks();
    shard.server.on_global(async |global| global.sleep(2).await);
    assert_eq!(shard.server.game().shard.age_ticks(), before);
    assert_eq!(shard.console.run("tick sprint stop"), ["Interrupted the current tick sprint"]);
    shard.server.on_global(async |global| global.sleep(2).await);
    assert_ne!(shard.server.game().shard.age_ticks(), before);
    drop(release);
}
