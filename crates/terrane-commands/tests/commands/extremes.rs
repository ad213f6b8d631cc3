//! What does not fit a case file: crowds, limits, a stuck region and stopping.

use std::sync::mpsc;

use futures::executor::block_on;
use terrane_data::{ChunkPos, WorldId};
use terrane_world::ChunkLocation;

use crate::shard::Shard;

/// A world with `2^doublings` pigs at each of two places, in two regions.
fn herds(doublings: u32) -> Shard {
    let shard = Shard::start();
    for x in [0, 5000] {
        shard.console.run(&format!("forceload add {x} 0"));
        shard.console.run(&format!("summon pig {x} -60 0 {{NoAI:1b}}"));
    }
    for _ in 0..doublings {
        shard.console.run("execute at @e run summon pig ~ ~ ~ {NoAI:1b}");
    }
    shard
}

fn assert_refused(shard: &Shard, line: &str, reason: &str) {
    let replies = shard.console.run(line);
    assert!(replies[0].contains(reason), "wanted {reason:?}, got {:?}", replies[0]);
}

#[test]
fn thousands_of_mobs_are_each_tagged_scored_moved_and_killed_once() {
    let shard = herds(11);
    let run = |line| shard.console.run(line);
    assert_eq!(run("tag @e add seen"), ["Added tag 'seen' to 4096 entities"]);
    run("scoreboard objectives add n dummy");
    assert_eq!(
        run("scoreboard players add @e[tag=seen] n 1"),
        ["Added 1 to [n] for 4096 entities"]
    );
    assert_eq!(run("scoreboard players operation #sum n += * n"), ["Set [n] for #sum to 4096"]);
    assert_eq!(
        run("tp @e 0.0 -60 0.0"),
        ["Teleported 4096 entities to 0.000000, -60.000000, 0.000000"]
    );
    assert_eq!(run("kill @e[x=0,y=-60,z=0,distance=..1]"), ["Killed 4096 entities"]);
    assert_eq!(run("execute if entity @e"), ["Test failed"]);
    assert_eq!(run("scoreboard players list"), ["There are 1 tracked entity/entities: #sum"]);
}

#[test]
fn mobs_that_die_while_a_command_writes_to_them_keep_no_score_or_team() {
    let shard = herds(11);
    shard.console.run("scoreboard objectives add n dummy");
    shard.console.run("team add t");
    let (done, finished) = mpsc::channel::<()>();
    for line in ["scoreboard players add @e n 1", "team join t @e", "kill @e"] {
        let done = done.clone();
        shard.server.console().submit(line, move |_| _ = done.send(()));
    }
    drop(done);
    assert_eq!(finished.into_iter().count(), 3);
    let board = &shard.server.game().shard.scoreboard;
    assert_eq!((board.holders().len(), board.membership().members("t").count()), (0, 0));
}

#[test]
fn execute_with_too_many_branches_runs_none_of_them() {
    let shard = herds(5);
    assert_refused(
        &shard,
        "execute as @e as @e as @e run kill @s",
        "Maximum number of contexts (65536)",
    );
    assert_eq!(shard.console.run("execute if entity @e"), ["Test passed. Count: 64"]);
}

#[test]
fn long_and_deep_input_is_refused_by_name() {
    let shard = Shard::start();
    let nested = |depth| format!("team add t {}'x'{}", "[".repeat(depth), "]".repeat(depth));
    assert_refused(&shard, &nested(30_000), "nested more than 128");
    assert_refused(&shard, &nested(48), "nested more than 48");
    assert_refused(&shard, &nested(40_000), "longer than 65536 bytes");
    assert_refused(
        &shard,
        &format!("execute {}run list", "as @s ".repeat(5000)),
        "256 subcommands",
    );
    assert_refused(&shard, &format!("kill @e[{}]", "tag=a,".repeat(257)), "at most 256 conditions");
    assert_refused(&shard, &format!("say {}", "é".repeat(257)), "too long (257 > maximum 256");
    let selectors: String = (0..65).map(|tag| format!("{{selector:'@a[tag={tag}]'}},")).collect();
    assert_refused(
        &shard,
        &format!("team add t [{selectors}]"),
        "more than 64 different selectors",
    );
    assert_eq!(shard.console.run(&nested(47)), ["Created team [x]"]);
}

#[test]
fn text_cannot_grow_without_bound_by_being_resolved() {
    let shard = herds(3);
    let squared = |text, _| format!("{{selector:'@e',separator:{text}}}");
    let line = format!("team add t {}", (0..12).fold("'x'".to_owned(), squared));
    assert_refused(&shard, &line, "resolves to more than");

    shard.console.run("team add t");
    shard.console.run("team join t @e");
    let deepen = |_| shard.console.run("team modify t prefix {selector:'@e[limit=1]'}").remove(0);
    assert!((0..50).map(deepen).any(|reply| reply.contains("more than 47 levels")));
}

#[test]
fn a_world_that_holds_the_deepest_text_opens_again() {
    let shard = herds(0);
    let deepen = |text, _| format!("{{text:'',extra:[{text}]}}");
    let deepest = (1..47).fold("'x'".to_owned(), deepen);
    let run = |line: &str| shard.console.run(line);
    run("team add t");
    run("team join t @e");
    assert_eq!(run(&format!("team modify t prefix {deepest}")), ["Team prefix set to x"]);
    assert_refused(&shard, &format!("team modify t prefix {}", deepen(deepest, 0)), "47 levels");
    run("scoreboard objectives add n dummy");
    run("scoreboard objectives modify n displayautoupdate true");
    run("scoreboard players set @e n 1");
    let reopened = shard.restart();
    assert_eq!(reopened.console.run("scoreboard players get @n n"), ["xPig has 1 [n]"]);
}

#[test]
fn a_stuck_region_holds_up_only_the_commands_that_need_it() {
    let shard = herds(0);
    let ((stuck, is_stuck), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    shard.server.on_global(async move |global| {
        let own = global.clone();
        let hang = move |_: &mut terrane_world::Region<'_>| (stuck.send(()), released.recv());
        global.spawn(async move {
            _ = own
                .at(ChunkLocation::new(WorldId::OVERWORLD, ChunkPos::new(5000 >> 4, 0)), hang)
                .await
        });
    });
    is_stuck.recv().unwrap();

    let (reply, replies) = mpsc::channel();
    shard.server.console().submit("tag @e add late", move |line| _ = reply.send(line.to_string()));
    assert_eq!(shard.console.run("tag @e[distance=..100] add near"), ["Added tag 'near' to Pig"]);
    assert_eq!(shard.console.run("setblock 0 0 0 stone"), ["Changed the block at 0, 0, 0"]);
    assert!(replies.try_recv().is_err());
    drop(release);
    assert_eq!(replies.recv().unwrap(), "Added tag 'late' to 2 entities");
}

#[test]
fn regions_json_describes_each_region() {
    let shard = herds(0);
    let report: serde_json::Value =
        serde_json::from_str(&shard.console.run("regions json")[0]).unwrap();
    let regions = report["regions"].as_array().unwrap();
    for x in [0, 5000] {
        let bound = |region: &serde_json::Value, index| region["bounds"][index].as_i64().unwrap();
        let holders = regions.iter().filter(|it| (bound(it, 0_usize)..=bound(it, 2)).contains(&x));
        assert_eq!(holders.count(), 1);
    }
    for field in ["id", "players", "entities", "chunks", "ticks", "tps", "mspt"] {
        assert!(regions.iter().all(|region| region[field].is_number()), "{field}");
    }
    assert!(regions[0]["thread"].is_string() && report["global"]["tps"].is_number());
    assert_eq!(shard.console.run("regions").len(), 4, "a heading, two regions and the global tick");
}

#[test]
fn stop_asks_for_the_world_to_close() {
    let shard = Shard::start();
    assert_eq!(shard.console.run("stop"), ["Stopping the server"]);
    block_on(shard.server.stop_requested());
}
