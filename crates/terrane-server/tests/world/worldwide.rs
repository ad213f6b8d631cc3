//! Rules, border, spawn, weather and boss bars.

use terrane_data::{BlockPos, Rotation, Text, Uuid, Vec3};
use terrane_protocol::clientbound::{BarColor, BarStyle};
use terrane_world::{Border, BorderError, BossBar, BossBarError, Game, GameRules, Weather};

use crate::kit::Kit;

fn game(kit: &Kit) -> &Game {
    kit.world().game()
}

fn set_rules(kit: &mut Kit, rules: GameRules) {
    kit.run(async move |global| global.set_rules(rules));
}

fn set_border(kit: &mut Kit, border: Border) -> Result<(), BorderError> {
    kit.run(async move |global| global.set_border(border))
}

fn set_bar(kit: &mut Kit, id: String, bar: BossBar) -> Result<(), BossBarError> {
    kit.run(async move |global| global.set_boss_bar(&id, bar))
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
    let spawn = (BlockPos::new(-5, 70, 900), Rotation::new(90.0, -10.0));
    set_rules(&mut kit, rules);
    set_border(&mut kit, border).unwrap();
    kit.run(async move |global| global.set_spawn(spawn.0, spawn.1)).unwrap();

    let mut kit = saved_and_restarted(kit);
    assert_eq!((game(&kit).rules(), game(&kit).border()), (rules, border));
    assert_eq!((game(&kit).spawn(), game(&kit).spawn_rotation()), spawn);
    set_rules(&mut kit, GameRules::default());
    assert_eq!(game(&saved_and_restarted(kit)).rules(), GameRules::default());
}

#[test]
fn a_save_writes_only_the_parts_that_have_changed() {
    let mut kit = Kit::new();
    let records_after_a_while = |kit: &mut Kit| {
        kit.tick(5);
        kit.save().unwrap().records
    };
    records_after_a_while(&mut kit);
    let idle = records_after_a_while(&mut kit);
    assert_eq!(idle, 1, "the calendar alone");
    set_border(&mut kit, arena()).unwrap();
    set_bar(&mut kit, "a".into(), BossBar::new("A".into())).unwrap();
    kit.run(async |global| global.set_weather(Weather::Rain, None));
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
    let before = game(&kit).calendar();
    kit.tick(10);
    let after = game(&kit).calendar();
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
    assert!((game(&kit).border().size - 17.0).abs() < 1e-9);
    kit.tick(60);
    assert!(game(&kit).border().moving.is_some());
    kit.tick(10);
    assert_eq!(game(&kit).border(), Border { size: 10.0, ..arena() });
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
    assert_eq!(game(&kit).border(), Border::default());
}

#[test]
fn weather_keeps_its_remaining_ticks_through_pauses_and_restarts() {
    let mut kit = Kit::new();
    kit.tick(7);
    kit.run(async |global| global.set_weather(Weather::Thunder, Some(100)));
    kit.save().unwrap();
    kit.tick(40);
    let mut kit = saved_and_restarted(kit);
    set_rules(&mut kit, GameRules { advance_weather: false, ..GameRules::default() });
    kit.tick(200);
    let mut kit = saved_and_restarted(kit);
    set_rules(&mut kit, GameRules::default());
    kit.tick(58);
    assert_eq!(game(&kit).weather(), Weather::Thunder);
    kit.tick(2);
    assert_eq!(game(&kit).weather(), Weather::Clear);
}

#[test]
fn rain_comes_and_goes_by_itself() {
    let mut kit = Kit::with(|settings| settings.seed = Some(5));
    let mut thousands_of_ticks_while = |is_clear| {
        let mut thousands = 0;
        while (game(&kit).weather() == Weather::Clear) == is_clear && thousands < 200 {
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
                0 => kit.run(async move |global| global.remove_boss_bar(&id)),
                _ => set_bar(&mut kit, id, bar).unwrap(),
            }
        }
        kit.save().unwrap();
        if round % 6 == 0 {
            let bars = Vec::from_iter(game(&kit).boss_bars());
            kit = kit.restart(|_| ());
            assert!(Vec::from_iter(game(&kit).boss_bars()) == bars, "round {round}");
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
    kit.run(async |global| global.remove_boss_bar("0"));
    assert_eq!(set_bar(&mut kit, "139".into(), large), Ok(()));
    assert_eq!(first_refusal(&mut kit, &small), Some((16_384, BossBarError::TooMany)));
    assert_eq!(game(&kit).boss_bars().len(), 16_384);
}
