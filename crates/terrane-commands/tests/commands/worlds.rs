//! Commands in a shard of several worlds. `cases/worlds.txt` has `world` itself, and players.

use std::sync::mpsc;

use tempfile::TempDir;
use terrane_data::{BlockPos, ChunkPos};
use terrane_server::{ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_world::{ChunkLocation, Weather};

use crate::shard::Shard;

/// A stepped server with the flat world `arena` beside the first, and the middle of each world loaded.
struct Worlds {
    stepped: SteppedServer,
    folder: TempDir,
}

impl Worlds {
    fn new() -> Self {
        let mut worlds = Self::open(TempDir::new().unwrap());
        worlds.run("world create arena flat");
        for name in ["overworld", "arena", "the_nether"] {
            worlds.run(&format!("execute in {name} run forceload add 0 0"));
        }
        worlds
    }

    fn open(folder: TempDir) -> Self {
        let path = folder.path().join("save");
        let store = Store::open(path, terrane_records::registry(), Options::default()).unwrap();
        let settings = ServerSettings::new(folder.path());
        let commands = terrane_commands::built_in();
        Self {
            stepped: SteppedServer::open_with_commands(store, settings, commands).unwrap(),
            folder,
        }
    }

    fn restart(mut self) -> Self {
        self.stepped.save().unwrap();
        drop(self.stepped);
        Self::open(self.folder)
    }

    fn run(&mut self, line: &str) -> String {
        self.stepped.command(line).join("\n")
    }

    fn run_in(&mut self, world: &str, line: &str) -> String {
        self.run(&format!("execute in {world} run {line}"))
    }

    /// Whether the conditions of an `execute` hold.
    #[track_caller]
    fn holds(&mut self, subcommands: &str) -> bool {
        let answer = self.run(&format!("execute {subcommands}"));
        assert!(answer.starts_with("Test "), "{answer}");
        answer.starts_with("Test passed")
    }

    fn summon(&mut self, world: &str, at: &str, tag: &str) {
        let line = format!("summon pig {at} {{NoAI:1b,Tags:[{tag}]}}");
        assert_eq!(self.run_in(world, &line), "Summoned new Pig");
    }
}

#[test]
fn blocks_change_in_the_sources_world_alone() {
    let mut worlds = Worlds::new();
    assert_eq!(worlds.run_in("arena", "setblock 1 0 1 gold_block"), "Changed the block at 1, 0, 1");
    assert_eq!(worlds.run_in("arena", "fill 2 0 2 3 0 3 stone"), "Successfully filled 4 block(s)");
    assert!(worlds.holds("in arena if block 1 0 1 gold_block"));
    assert!(worlds.holds("in arena if block 3 0 3 stone"));
    assert!(worlds.holds("if block 1 0 1 air"));
    assert!(worlds.holds("if block 3 0 3 air"));
    assert_eq!(worlds.run_in("the_end", "setblock 1 0 1 stone"), "That position is not loaded");
}

#[test]
fn each_world_has_its_own_height() {
    let mut worlds = Worlds::new();
    for line in ["setblock 0 -1 0 stone", "setblock 0 256 0 stone", "fill 0 250 0 0 256 0 stone"] {
        assert_eq!(worlds.run_in("the_nether", line), "That position is out of this world!");
        assert!(!worlds.run_in("arena", line).contains("out of this world"));
    }
    assert!(worlds.holds("in the_nether if block 0 250 0 air"));
    assert_eq!(
        worlds.run_in("the_nether", "setblock 0 255 0 stone"),
        "Changed the block at 0, 255, 0"
    );
}

#[test]
fn execute_in_scales_x_and_z_and_nothing_else_does() {
    let mut worlds = Worlds::new();
    worlds.summon("the_nether", "3.0 200 5.0", "marker");
    for (subcommands, expected) in [
        ("positioned 80.0 70 -17.0 in the_nether", "10, 70, -3 [0.0, 0.0] in minecraft:the_nether"),
        (
            "in the_nether positioned 10.0 70 -2.0 in arena",
            "80, 70, -16 [0.0, 0.0] in minecraft:arena",
        ),
        ("positioned 80.0 70 8.0 in the_end", "80, 70, 8 [0.0, 0.0] in minecraft:the_end"),
        (
            "in the_nether positioned 8.0 70 8.0 in the_nether",
            "8, 70, 8 [0.0, 0.0] in minecraft:the_nether",
        ),
        ("at @e", "3, 200, 5 [0.0, 0.0] in minecraft:the_nether"),
        ("in arena positioned as @e", "3, 200, 5 [0.0, 0.0] in minecraft:arena"),
        ("positioned 1 2 3 as @e", "1, 2, 3 [0.0, 0.0] in minecraft:overworld"),
    ] {
        let answer = worlds.run(&format!("execute {subcommands} run setworldspawn"));
        assert!(answer.ends_with(&format!(" {expected}")), "{subcommands}: {answer}");
    }
}

#[test]
fn a_selector_covers_all_worlds_unless_it_says_where_to_look() {
    let mut worlds = Worlds::new();
    worlds.summon("overworld", "0 -60 0", "home");
    worlds.summon("arena", "0 -60 0", "away");
    for selector in ["@e", "@e[type=pig]", "@e[sort=nearest,limit=2]"] {
        assert_eq!(worlds.run(&format!("execute if entity {selector}")), "Test passed. Count: 2");
    }
    for option in ["distance=..9", "distance=0..", "x=5000", "y=0", "z=0", "dx=1", "dy=1", "dz=1"] {
        let line = format!("tag @e[{option}] list");
        assert_eq!(worlds.run(&line), "Pig has 1 tags: home", "{option}");
        assert_eq!(worlds.run_in("arena", &line), "Pig has 1 tags: away", "{option}");
    }
    assert!(worlds.holds("as @e[tag=away] unless entity @s[distance=0..]"));
    assert!(worlds.holds("as @e[tag=away] at @s if entity @s[distance=0..]"));
}

#[test]
fn a_selector_of_players_is_limited_in_the_same_way() {
    let mut shard = Shard::start();
    shard.join("Alice");
    shard.join("Bob");
    shard.console.run("execute in the_end run tp Bob 0 100 0");
    assert_eq!(shard.console.run("execute if entity @a"), ["Test passed. Count: 2"]);
    for (world, name) in [("overworld", "Alice"), ("the_end", "Bob")] {
        let answer =
            shard.console.run(&format!("execute in {world} run tag @a[distance=0..] list"));
        assert_eq!(answer, [format!("{name} has no tags")]);
    }
}

#[test]
fn a_limited_selector_asks_no_region_of_another_world() {
    let shard = Shard::start();
    shard.console.run("execute in the_end run forceload add 0 0");
    shard.console.run("forceload add 0 0");
    shard.console.run("summon pig 0 -60 0 {NoAI:1b}");
    let end = shard.server.game().shard.world_named("the_end").unwrap().id;
    let (stuck, is_stuck) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    shard.server.on_global(async move |global| {
        let own = global.clone();
        let chunk = ChunkLocation::new(end, ChunkPos::new(0, 0));
        let hang = move |_: &mut terrane_world::Region<'_>| (stuck.send(()), released.recv());
        global.spawn(async move { _ = own.at(chunk, hang).await });
    });
    is_stuck.recv().unwrap();
    for option in ["distance=..100", "distance=0..", "x=0", "dx=1"] {
        let answer = shard.console.run(&format!("execute if entity @e[{option}]"));
        assert_eq!(answer, ["Test passed. Count: 1"], "{option}");
    }
    drop(release);
}

#[test]
fn a_teleport_goes_to_the_world_of_its_entity_or_else_of_its_source() {
    let mut worlds = Worlds::new();
    worlds.summon("overworld", "0 -60 0", "traveller");
    worlds.summon("the_nether", "8 200 8", "goal");
    worlds.run("tp @n[tag=traveller] @n[tag=goal]");
    assert!(
        worlds.holds("in the_nether if entity @e[tag=traveller,x=8.5,y=200,z=8.5,distance=..0.1]")
    );
    worlds.run_in("arena", "tp @n[tag=traveller] 1 -60 1");
    assert!(worlds.holds("at @n[tag=traveller] if dimension arena"));
    worlds.run("tp @n[tag=traveller] 1 -60 1");
    assert!(worlds.holds("at @n[tag=traveller] unless dimension arena"));
    assert_eq!(worlds.run("execute if entity @e"), "Test passed. Count: 2");
}

#[test]
fn time_weather_border_rules_spawn_and_forced_chunks_belong_to_one_world() {
    let mut worlds = Worlds::new();
    let shard = worlds.stepped.server().game().shard.clone();
    let before = shard.first_world().conditions();
    for line in [
        "time set 18000",
        "weather thunder",
        "worldborder set 100",
        "gamerule pvp false",
        "setworldspawn 7 8 9",
        "forceload remove all",
    ] {
        worlds.run_in("arena", line);
    }
    assert!(shard.first_world().conditions() == before);
    assert!(worlds.run("forceload query").contains("in minecraft:overworld at: [0, 0]"));
    assert_eq!(
        worlds.run_in("arena", "forceload query"),
        "No force loaded chunks were found in minecraft:arena"
    );
    assert!(worlds.run_in("arena", "time query daytime").ends_with(" 18000"));
    assert!(worlds.run_in("arena", "worldborder get").contains(" 100 "));
    assert!(worlds.run_in("arena", "gamerule pvp").ends_with("false"));
    let arena = shard.world_named("arena").unwrap();
    assert_eq!(arena.spawn().position, BlockPos::new(7, 8, 9));
    worlds.stepped.tick(terrane_world::FADE_TICKS.into());
    assert_eq!(arena.weather(), Weather::Thunder);
    assert_eq!(
        worlds.run_in("the_end", "weather rain"),
        "The world minecraft:the_end has no weather"
    );
}

#[test]
fn a_copy_can_be_used_at_once_and_only_a_temporary_one_is_gone_after_a_restart() {
    let mut worlds = Worlds::new();
    worlds.run_in("arena", "setblock 0 0 0 gold_block");
    worlds.run("world copy arena kept");
    worlds.run("world copy arena match temporary");
    worlds.run_in("arena", "setblock 0 0 0 stone");
    worlds.run_in("match", "forceload add 0 0");
    assert!(worlds.holds("in match if block 0 0 0 gold_block"));
    assert_eq!(worlds.run("world remove arena"), "Removed the world minecraft:arena");

    let mut worlds = worlds.restart();
    let listed = worlds.run("world list");
    assert!(
        listed.contains("kept") && !listed.contains("match") && !listed.contains("arena"),
        "{listed}"
    );
    worlds.run_in("kept", "forceload add 0 0");
    assert!(worlds.holds("in kept if block 0 0 0 gold_block"));
}

#[test]
fn a_removed_world_and_its_mobs_are_out_of_reach_at_once() {
    let mut worlds = Worlds::new();
    worlds.summon("arena", "0 -60 0", "left");
    worlds.run("world remove arena");
    assert!(!worlds.holds("if entity @e"));
    assert_eq!(worlds.run_in("arena", "time set 0"), "Unknown dimension 'minecraft:arena'");
}

#[test]
fn regions_names_each_regions_world_and_teleports_into_it() {
    let mut shard = Shard::start();
    shard.join("Alice");
    shard.console.run("execute in the_nether run forceload add 0 0");
    let table = shard.console.run("regions");
    let row = table.iter().find(|row| row.contains(" minecraft:the_nether ")).unwrap();
    let id = row.split(' ').next().unwrap();
    assert!(shard.console.run(&format!("regions {id}"))[0].contains(" in minecraft:the_nether"));
    shard.console.run(&format!("execute as Alice run regions tp {id}"));
    assert_eq!(shard.console.run("execute at Alice if dimension the_nether"), ["Test passed"]);
}
