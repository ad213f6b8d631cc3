//! Blows, arrows, zombies, deaths and what teams change about them.

use terrane_data::{EntityType, GameMode, Rotation};
use terrane_protocol::clientbound::{DestroyEntities, EntityVelocity, SpawnEntity, SystemChat};
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_rules::operations::EntityOperation;
use terrane_scoreboard::{CollisionRule, Visibility};
use terrane_world::MobSpec;

use crate::actor::{Who, dig};
use crate::kit::{Kit, at, on_ground, pig};
use crate::orders::Orders;

/// Ann, with a weapon at the ready, and Bob this far south of her. Nobody heals.
pub fn duel(weapon: &str, apart: f64) -> (Kit, Who, Who) {
    let mut kit = Kit::arena();
    kit.set_rules(|rules| rules.natural_health_regeneration = false);
    let (ann, bob) = (kit.join_at("ann", 8.5, 8.5), kit.join_at("bob", 8.5, 8.5 + apart));
    kit.give(ann, weapon, 1);
    kit.pass(25);
    (kit, ann, bob)
}

pub fn slay(kit: &mut Kit, killer: Who, victim: Who) {
    for _ in 0..4 {
        kit.hit(killer, victim);
        kit.pass(20);
    }
    assert_eq!(kit.seen(victim).health, 0.0);
}

fn shoot(kit: &mut Kit, archer: Who) {
    kit.use_item(archer);
    kit.pass(20);
    kit.send(archer, [dig(DigAction::ReleaseItem, at(0, 0, 0))]);
    kit.pass(30);
}

#[test]
fn a_blow_hurts_by_its_weapon_and_cooldown_and_throws_back() {
    let (mut kit, ann, bob) = duel("diamond_axe", 2.0);
    kit.hit(ann, bob);
    assert_eq!((kit.seen(bob).health, kit.seen(bob).count::<EntityVelocity>()), (11.0, 1));
    kit.hit(ann, bob);
    assert_eq!(kit.seen(bob).health, 11.0);
    kit.pass(9);
    kit.hit(ann, bob);
    // Ten and a half of the axe's twenty ticks.
    assert!((11.0 - kit.seen(bob).health - 9.0 * (0.2 + 0.8 * 0.525 * 0.525)).abs() < 0.01);
}

#[test]
fn armour_takes_its_share() {
    let (mut kit, ann, bob) = duel("diamond_sword", 2.0);
    for piece in ["iron_helmet", "iron_chestplate", "iron_leggings", "iron_boots"] {
        kit.give(bob, piece, 1);
        kit.use_item(bob);
    }
    kit.hit(ann, bob);
    assert!((20.0 - kit.seen(bob).health - 3.78).abs() < 0.01);
}

#[test]
fn nobody_is_hit_from_afar_by_a_spectator_or_in_creative_mode() {
    let (mut kit, ann, bob) = duel("diamond_sword", 6.0);
    kit.hit(ann, bob);
    kit.move_to(bob, on_ground(8.5, 10.5));
    for (who, mode) in [(ann, GameMode::Spectator), (bob, GameMode::Creative)] {
        kit.set_mode(who, mode);
        kit.hit(ann, bob);
        kit.set_mode(who, GameMode::Survival);
    }
    assert_eq!(kit.seen(bob).health, 20.0);
}

#[test]
fn a_spectator_vanishes_and_comes_back() {
    let (mut kit, ann, bob) = duel("stick", 2.0);
    kit.seen(bob).packets.clear();
    for mode in [GameMode::Spectator, GameMode::Adventure] {
        kit.set_mode(ann, mode);
        kit.pass(2);
    }
    assert_eq!(
        (kit.seen(bob).count::<DestroyEntities<'_>>(), kit.seen(bob).count::<SpawnEntity>()),
        (1, 1)
    );
}

#[test]
fn friendly_fire_and_the_pvp_rule_stop_blows_and_arrows() {
    let (mut kit, ann, bob) = duel("bow", 3.0);
    kit.give(ann, "arrow", 9);
    let mut is_hurt = |change: &dyn Fn(&mut Kit)| {
        change(&mut kit);
        let before = kit.seen(bob).health;
        kit.hit(ann, bob);
        let after_blow = kit.seen(bob).health;
        shoot(&mut kit, ann);
        (after_blow < before, kit.seen(bob).health < after_blow)
    };
    assert_eq!(
        is_hurt(&|kit| kit.team("red", &["ann", "bob"], |it| it.friendly_fire = false)),
        (false, false)
    );
    assert_eq!(
        is_hurt(&|kit| kit.team("blue", &["bob"], |it| it.friendly_fire = false)),
        (true, true)
    );
    assert_eq!(is_hurt(&|kit| kit.set_rules(|rules| rules.pvp = false)), (false, false));
}

#[test]
fn an_arrow_that_is_shot_straight_up_comes_down_on_its_archer() {
    let (mut kit, ann, _) = duel("bow", 12.0);
    kit.give(ann, "arrow", 1);
    kit.look(ann, 0.0, -90.0);
    shoot(&mut kit, ann);
    assert_eq!(kit.seen(ann).health, 20.0);
    kit.pass(100);
    assert!(kit.seen(ann).health < 20.0 && kit.mobs().is_empty());
}

#[test]
fn an_arrow_stops_at_a_wall_lasts_through_a_restart_and_can_be_picked_up() {
    let (mut kit, ann, bob) = duel("bow", 12.0);
    shoot(&mut kit, ann);
    assert!(kit.mobs().is_empty());
    kit.give(ann, "arrow", 1);
    kit.fill(at(8, 0, 14), at(8, 2, 14), "glass");
    shoot(&mut kit, ann);
    assert_eq!((kit.seen(bob).health, kit.count(ann, "arrow")), (20.0, 0));
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let ann = kit.join("ann");
    kit.move_to(ann, on_ground(8.5, 13.5));
    assert_eq!((kit.count(ann, "arrow"), kit.mobs().len()), (1, 0));
}

#[test]
fn a_death_drops_everything_unless_the_rule_keeps_it() {
    for keeps in [false, true] {
        let (mut kit, ann, bob) = duel("diamond_sword", 4.0);
        kit.set_rules(|rules| rules.keep_inventory = keeps);
        kit.give(bob, "diamond", 9);
        kit.click(bob, 36, 1, 0);
        slay(&mut kit, ann, bob);
        assert!(kit.seen(ann).was_told::<SystemChat<'_>>("death.attack.player"));
        kit.respawn(bob);
        let (kept, dropped) = (kit.count(bob, "diamond"), kit.dropped("diamond").iter().sum());
        assert_eq!(
            (kept, dropped, kit.seen(bob).health),
            if keeps { (9, 0, 20.0) } else { (0, 9, 20.0) }
        );
    }
}

#[test]
fn a_team_decides_who_hears_of_its_deaths() {
    use Visibility::*;
    let mut kit = Kit::arena();
    let [victim, friend, stranger] = ["ann", "bob", "cat"].map(|name| kit.join(name));
    for (rule, heard) in [
        (Always, [true, true]),
        (Never, [false, false]),
        (HideForOtherTeams, [true, false]),
        (HideForOwnTeam, [false, true]),
    ] {
        kit.team("red", &["ann", "bob"], move |it| it.death_message_visibility = rule);
        kit.actors.iter_mut().for_each(|actor| actor.packets.clear());
        kit.on(victim, |it| it.order(EntityOperation::Kill));
        kit.respawn(victim);
        assert_eq!(
            [friend, stranger].map(|who| kit.seen(who).was_told::<SystemChat<'_>>("death.")),
            heard
        );
    }
}

#[test]
fn a_player_comes_back_at_a_far_spawn_point_or_a_bed_while_it_stands() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let comes_back_at = |kit: &mut Kit| {
        kit.on(ann, |it| it.order(EntityOperation::Kill));
        kit.respawn(ann);
        kit.place_of(ann)
    };
    kit.on(ann, |it| it.set_spawn_point(at(5000, -2, 0), Rotation::default()));
    assert_eq!(comes_back_at(&mut kit), on_ground(5000.5, 0.5));
    kit.set(at(5002, 0, 0), "red_bed");
    kit.touch(ann, at(5002, 0, 0));
    assert_eq!(comes_back_at(&mut kit), on_ground(5003.5, 0.5));
    kit.set(at(5002, 0, 0), "air");
    assert_eq!(comes_back_at(&mut kit), on_ground(0.5, 0.5));
}

#[test]
fn a_zombie_chases_and_kills_but_not_its_own_team_or_through_a_wall() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 8.5, 8.5);
    kit.set_rules(|rules| rules.natural_health_regeneration = false);
    kit.fill(at(7, 0, 7), at(9, 2, 9), "iron_bars[north=true,south=true,east=true,west=true]");
    kit.fill(at(8, 0, 8), at(8, 2, 8), "air");
    let zombie = kit.summon(MobSpec::new(EntityType::ZOMBIE, on_ground(8.5, 25.5)));
    kit.pass(200);
    assert!(kit.position(&zombie).z < 11.0 && kit.seen(ann).health == 20.0);
    kit.team("undead", &["ann", &zombie.info.holder()], |_| ());
    kit.fill(at(7, 0, 7), at(9, 2, 9), "air");
    kit.pass(100);
    assert_eq!(kit.seen(ann).health, 20.0);
    kit.team("living", &["ann"], |_| ());
    kit.pass(300);
    assert!(kit.seen(ann).was_told::<SystemChat<'_>>("death.attack.mob"));
}

#[test]
fn a_mob_is_thrown_back_keeps_its_wounds_and_dies() {
    let mut kit = Kit::arena();
    let hit = |kit: &mut Kit| {
        let ann = kit.join("ann");
        let here = kit.mobs()[0].pose.position;
        kit.move_to(ann, here - terrane_data::Vec3::new(0.0, 0.0, 2.0));
        kit.pass(12);
        let spawned = kit.seen(ann).all::<SpawnEntity>().last().unwrap().to_vec();
        let id = terrane_protocol::Reader::new(&spawned).var_int().unwrap();
        let before = kit.mobs()[0].pose.position;
        kit.send(ann, [Play::Attack(terrane_data::EntityId(id))]);
        kit.pass(25);
        kit.mobs().first().map(|mob| (mob.pose.position - before).length())
    };
    let ann = kit.join("ann");
    kit.give(ann, "iron_sword", 1);
    kit.summon(pig(on_ground(8.5, 8.5)));
    kit.leave(ann);
    assert!(hit(&mut kit).unwrap() > 1.0);
    kit.save().unwrap();
    assert_eq!(hit(&mut kit.restart(|_| ())), None);
}

#[test]
fn the_collision_rule_decides_whether_a_player_pushes_a_mob() {
    use CollisionRule::*;
    for (rule, is_friend, is_pushed) in [
        (Always, true, true),
        (Never, false, false),
        (PushOwnTeam, true, false),
        (PushOwnTeam, false, true),
        (PushOtherTeams, false, false),
    ] {
        let mut kit = Kit::arena();
        kit.join("ann");
        let mob = kit.summon(pig(on_ground(0.7, 0.5)));
        kit.team("red", &["ann", &mob.info.holder()][..1 + usize::from(is_friend)], move |it| {
            it.collision_rule = rule
        });
        // A mob stands still for its first ten ticks.
        kit.pass(8);
        assert_eq!(kit.position(&mob).x > 0.7, is_pushed, "{rule:?}");
    }
}

#[test]
fn a_bed_under_a_low_roof_brings_its_player_back_indoors() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.fill(at(1, 2, 1), at(5, 2, 5), "stone");
    kit.set(at(3, 0, 3), "red_bed");
    kit.touch(ann, at(3, 0, 3));
    kit.on(ann, |it| it.order(EntityOperation::Kill));
    kit.respawn(ann);
    assert_eq!(kit.place_of(ann).distance_squared(on_ground(3.5, 3.5)), 1.0);
}

#[test]
fn a_kept_inventory_has_nothing_left_on_its_cursor() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_rules(|rules| rules.keep_inventory = true);
    kit.give(ann, "diamond", 3);
    kit.click(ann, 36, 0, 0);
    kit.on(ann, |it| it.order(EntityOperation::Kill));
    kit.respawn(ann);
    assert_eq!((kit.seen(ann).carried, kit.count(ann, "diamond")), (None, 3));
}

#[test]
fn a_bow_that_is_taken_up_in_the_middle_of_a_meal_shoots() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    ["golden_apple", "bow", "arrow"].into_iter().for_each(|name| kit.give(ann, name, 1));
    kit.use_item(ann);
    kit.seen(ann).send(Play::HeldSlot(1));
    kit.use_item(ann);
    kit.pass(20);
    kit.send(ann, [dig(DigAction::ReleaseItem, at(0, 0, 0))]);
    assert_eq!(kit.count(ann, "arrow"), 0);
}
