//! Rules, border, spawn, weather and boss bars.

use std::sync::Arc;

use terrane_data::{BlockPos, Rotation, Text, Uuid, Vec3};
use terrane_protocol::clientbound::{BarColor, BarStyle, GameEvent};
use terrane_server::Game;
use terrane_world::{Border, BorderError, BossBar, BossBarError, GameRules, Spawn, Weather, World};

use crate::kit::Kit;

fn first_world(kit: &Kit) -> Arc<World> {
    game(kit).shard.first_world()
}

fn boss_bars(kit: &Kit) -> Vec<(Arc<str>, Arc<BossBar>)> {
    game(kit).shard.boss_bars().iter().map(|(id, bar)| (id.clone(), bar.clone())).collect()
}

fn game(kit: &Kit) -> &Game {
    kit.server().game()
}

fn set_rules(kit: &mut Kit, rules: GameRules) {
    kit.run(async move |global| {
        global.shard().set_rules(global.token(), &global.shard().first_world(), rules)
    });
}

fn set_border(kit: &mut Kit, border: Border) -> Result<(), BorderError> {
    kit.run(async move |global| global.shard().first_world().set_border(global.token(), border))
}

fn set_bar(kit: &mut Kit, id: String, bar: BossBar) -> Result<(), BossBarError> {
    kit.run(async move |global| global.shard().set_boss_bar(global.token(), &id, bar))
}

fn saved_and_restarted(mut kit: Kit) -> Kit {
    kit.save().unwrap();
    kit.restart(|_| ())
}

/// Twenty blocks wide, from x=90 to 110 and z=-10 to 10.
fn arena() -> Border {
    Border { center: [100.0, 0.0], size: 20.0, ..Border::default() }
}

#[test]
fn rules_border_and_spawn_come_back_after_a_restart() {
    let mut kit = Kit::new();
    let rules = GameRules { pvp: false, max_block_modifications: 9, ..GameRules::default() };
    let border = Border { damage_buffer: 1.5, warning_blocks: 2, warning_ticks: 3, ..arena() };
    let spawn =
        Spawn { position: BlockPos::new(-5, 70, 900), rotation: Rotation::new(90.0, -10.0) };
    set_rules(&mut kit, rules);
    set_border(&mut kit, border).unwrap();
    kit.run(async move |global| global.shard().first_world().set_spawn(global.token(), spawn))
        .unwrap();

    let mut kit = saved_and_restarted(kit);
    assert_eq!((first_world(&kit).rules(), first_world(&kit).border()), (rules, border));
    assert_eq!(first_world(&kit).spawn(), spawn);
    set_rules(&mut kit, GameRules::default());
    assert_eq!(first_world(&saved_and_restarted(kit)).rules(), GameRules::default());
}

#[test]
fn a_save_writes_only_the_parts_that_have_changed() {
    let mut kit = Kit::new();
    // Until they have rules of their own, these change with the first world.
    for world in ["the_nether", "the_end"].map(|name| kit.world(name)) {
        kit.run(async move |global| {
            global.shard().set_rules(global.token(), &world, world.rules())
        });
    }
    let records_after_a_while = |kit: &mut Kit| {
        kit.tick(5);
        kit.save().unwrap().records
    };
    records_after_a_while(&mut kit);
    let idle = records_after_a_while(&mut kit);
    assert_eq!(idle, 1, "the calendar alone");
    set_border(&mut kit, arena()).unwrap();
    set_bar(&mut kit, "a".into(), BossBar::new("A".into())).unwrap();
    kit.run(async |global| {
        global.shard().first_world().set_weather(global.token(), Weather::Rain, None).unwrap()
    });
    assert_eq!(records_after_a_while(&mut kit), idle + 3);
    assert_eq!(records_after_a_while(&mut kit), idle);
    set_rules(&mut kit, GameRules { advance_weather: false, ..GameRules::default() });
    assert_eq!(records_after_a_while(&mut kit), idle + 2);
    assert_eq!(records_after_a_while(&mut kit), idle);
}

#[test]
fn the_sun_stands_still_while_the_world_ages() {
    let mut kit = Kit::new();
    set_rules(&mut kit, GameRules { advance_time: false, ..GameRules::default() });
    let before = first_world(&kit).calendar();
    kit.tick(10);
    let after = first_world(&kit).calendar();
    assert_eq!((after.day_ticks, after.age_ticks), (before.day_ticks, before.age_ticks + 10));
}

#[test]
fn the_border_hurts_by_the_distance_beyond_its_buffer() {
    let at = |x| Vec3::new(x, 0.0, 4.0);
    assert_eq!([100.0, 109.0, 113.0].map(|x| arena().distance_inside(at(x))), [6.0, 1.0, -3.0]);
    assert_eq!([115.0, 115.1, 124.9, 70.0].map(|x| arena().damage_at(at(x))), [0.0, 1.0, 1.0, 3.0]);
    assert_eq!(Border { damage_per_block: 0.0, ..arena() }.damage_at(at(0.0)), 0.0);
    let holds = |x| arena().contains_block(BlockPos::new(x, 0, -10));
    assert_eq!([89, 90, 109, 110].map(holds), [false, true, true, false]);
}

#[test]
fn a_moving_border_goes_on_after_a_restart_and_stops_exactly() {
    let mut kit = Kit::new();
    set_border(&mut kit, arena().resized(10.0, 100)).unwrap();
    kit.tick(30);
    let mut kit = saved_and_restarted(kit);
    assert!((first_world(&kit).border().size - 17.0).abs() < 1e-9);
    kit.tick(60);
    assert!(first_world(&kit).border().moving.is_some());
    kit.tick(10);
    assert_eq!(first_world(&kit).border(), Border { size: 10.0, ..arena() });
}

#[test]
fn a_border_that_makes_no_sense_is_refused() {
    let mut kit = Kit::new();
    for (border, error) in [
        (arena().resized(f64::NAN, 5), BorderError::TooSmall),
        (arena().resized(6e7, 0), BorderError::TooBig),
        (Border { center: [0.0, f64::NAN], ..arena() }, BorderError::TooFar),
        (Border { damage_buffer: f64::INFINITY, ..arena() }, BorderError::BadAmount),
    ] {
        assert_eq!(set_border(&mut kit, border), Err(error));
    }
    assert_eq!(first_world(&kit).border(), Border::default());
}

#[test]
fn weather_keeps_its_remaining_ticks_through_pauses_and_restarts() {
    let mut kit = Kit::new();
    kit.tick(7);
    kit.run(async |global| {
        global
            .shard()
            .first_world()
            .set_weather(global.token(), Weather::Thunder, Some(100))
            .unwrap()
    });
    kit.save().unwrap();
    kit.tick(40);
    let mut kit = saved_and_restarted(kit);
    set_rules(&mut kit, GameRules { advance_weather: false, ..GameRules::default() });
    kit.tick(200);
    let mut kit = saved_and_restarted(kit);
    set_rules(&mut kit, GameRules::default());
    kit.tick(58);
    assert_eq!(first_world(&kit).weather(), Weather::Thunder);
    kit.tick(2);
    assert_eq!(first_world(&kit).weather(), Weather::Clear);
}

#[test]
fn a_client_sees_rain_fade_by_a_hundredth_in_each_tick() {
    const RAIN_LEVEL: u8 = 7;
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.run(async |global| {
        global.shard().first_world().set_weather(global.token(), Weather::Rain, Some(31)).unwrap()
    });
    kit.pass(70);
    let events = kit.seen(ann).all::<GameEvent>().filter(|fields| fields[0] == RAIN_LEVEL);
    let levels = events.map(|fields| f32::from_be_bytes(fields[1..].try_into().unwrap()));
    let hundredths = Vec::from_iter(levels.map(|level| (100.0 * level).round() as u8));
    assert_eq!(hundredths, Vec::from_iter((1..=30).chain((0..30).rev())));
}

#[test]
fn rain_comes_and_goes_by_itself() {
    let mut kit = Kit::with(|settings| settings.seed = Some(5));
    let mut thousands_of_ticks_while = |is_clear| {
        let mut thousands = 0;
        while (first_world(&kit).weather() == Weather::Clear) == is_clear && thousands < 200 {
            kit.tick(1000);
            thousands += 1;
        }
        thousands
    };
    assert!((12..=180).contains(&thousands_of_ticks_while(true)));
    assert!((12..=24).contains(&thousands_of_ticks_while(false)));
}

#[test]
fn boss_bars_come_back_as_they_were_after_any_changes() {
    let (mut kit, mut random) = (Kit::new(), fastrand::Rng::with_seed(9));
    for round in 1..=24 {
        for _ in 0..if round % 3 == 1 { 600 } else { random.usize(..8) } {
            let id = format!("test:{}", random.u32(..2000));
            let bar = BossBar {
                color: random.choice(BarColor::ALL).unwrap(),
                style: random.choice(BarStyle::ALL).unwrap(),
                value: random.i32(..),
                max: random.i32(..),
                is_visible: random.bool(),
                players: (0..random.u8(..3)).map(|_| Uuid::from_u128(random.u128(..))).collect(),
                name: Text::literal("Round ").append(round.to_string()),
            };
            match random.u8(..3) {
                0 => {
                    kit.run(async move |global| global.shard().remove_boss_bar(global.token(), &id))
                }
                _ => set_bar(&mut kit, id, bar).unwrap(),
            }
        }
        kit.save().unwrap();
        if round % 6 == 0 {
            let bars = boss_bars(&kit);
            kit = kit.restart(|_| ());
            assert!(boss_bars(&kit) == bars, "round {round}");
        }
    }
}

#[test]
fn a_change_to_any_one_of_many_boss_bars_is_saved() {
    let mut kit = Kit::new();
    let bar = |value| BossBar { value, ..BossBar::new("A".into()) };
    (0..150).for_each(|id| set_bar(&mut kit, id.to_string(), bar(0)).unwrap());
    kit.save().unwrap();
    for id in 0..150 {
        set_bar(&mut kit, id.to_string(), bar(1)).unwrap();
        assert_eq!(kit.save().unwrap().records, 2, "the calendar and bar {id}");
    }
}

#[test]
fn boss_bars_beyond_a_limit_are_refused_until_there_is_room() {
    let mut kit = Kit::new();
    let (small, large) = (BossBar::new("A".into()), BossBar::new("A".repeat(60_000).into()));
    assert_eq!(set_bar(&mut kit, "a".repeat(257), small.clone()), Err(BossBarError::LongId));
    let first_refusal = |kit: &mut Kit, bar: &BossBar| {
        (0..20_000).find_map(|n| Some((n, set_bar(kit, n.to_string(), bar.clone()).err()?)))
    };
    assert_eq!(first_refusal(&mut kit, &large), Some((139, BossBarError::LongNames)));
    kit.run(async |global| global.shard().remove_boss_bar(global.token(), "0"));
    assert_eq!(set_bar(&mut kit, "139".into(), large), Ok(()));
    assert_eq!(first_refusal(&mut kit, &small), Some((16_384, BossBarError::TooMany)));
    assert_eq!(boss_bars(&kit).len(), 16_384);
}
