//! The scores that the game keeps.

use terrane_data::NamedColor;
use terrane_protocol::serverbound::DigAction;
use terrane_rules::operations::{EntityOperation, ExperienceChange};
use terrane_world::Experience;

use crate::actor::dig;
use crate::combat::{duel, slay};
use crate::kit::{Kit, at};
use crate::orders::Orders;

#[test]
fn a_kill_counts_for_the_killer_and_the_victim_by_their_teams() {
    const KILLER: &[&str] = &[
        "playerKillCount",
        "totalKillCount",
        "teamkill.blue",
        "killed:player",
        "custom:player_kills",
    ];
    const VICTIM: &[&str] =
        &["deathCount", "killedByTeam.red", "killed_by:player", "custom:deaths"];
    let (mut kit, ann, bob) = duel("diamond_sword", 2.0);
    [KILLER, VICTIM, &["teamkill.red", "used:diamond_sword"]]
        .into_iter()
        .for_each(|criteria| kit.track(criteria));
    kit.team("a", &["ann"], |it| it.color = Some(NamedColor::Red));
    kit.team("b", &["bob"], |it| it.color = Some(NamedColor::Blue));
    slay(&mut kit, ann, bob);
    let scores = |name| (kit.score("ann", name), kit.score("bob", name));
    KILLER.iter().for_each(|name| assert_eq!(scores(name), (Some(1), None), "{name}"));
    VICTIM.iter().for_each(|name| assert_eq!(scores(name), (None, Some(1)), "{name}"));
    assert_eq!(
        (scores("teamkill.red"), scores("used:diamond_sword")),
        ((None, None), (Some(3), None))
    );
}

#[test]
fn a_death_soon_after_a_blow_is_the_kill_of_a_player_who_has_left() {
    for (ticks, kills) in [(10, Some(1)), (110, None)] {
        let (mut kit, ann, bob) = duel("stick", 2.0);
        kit.track(&["playerKillCount"]);
        kit.hit(ann, bob);
        kit.leave(ann);
        kit.pass(ticks);
        kit.on(bob, |it| it.order(EntityOperation::Kill));
        assert_eq!(kit.score("ann", "playerKillCount"), kills);
    }
}

#[test]
fn the_read_only_criteria_follow_the_body() {
    const ALL: [&str; 6] = ["health", "food", "air", "armor", "xp", "level"];
    let (mut kit, ann, bob) = duel("iron_sword", 2.0);
    kit.track(&ALL);
    kit.pass(21);
    assert_eq!(ALL.map(|name| kit.score("bob", name).unwrap()), [20, 20, 300, 0, 0, 0]);
    kit.give(bob, "iron_boots", 1);
    kit.use_item(bob);
    kit.on(bob, |it| {
        it.order(EntityOperation::ChangeExperience(ExperienceChange::Set(Experience {
            level: 2,
            points: 1,
            total: 17,
        })))
    });
    kit.hit(ann, bob);
    kit.set(at(8, 1, 10), "water");
    kit.pass(10);
    assert_eq!(ALL.map(|name| kit.score("bob", name).unwrap()), [15, 20, 290, 2, 17, 2]);
}

#[test]
fn statistics_count_mining_using_picking_up_dropping_playing_and_leaving() {
    const ALL: [&str; 6] = [
        "mined:grass_block",
        "picked_up:dirt",
        "used:stone",
        "dropped:stone",
        "custom:leave_game",
        "custom:play_time",
    ];
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.track(&ALL);
    kit.give(ann, "stone", 9);
    kit.set(at(1, 0, 0), "grass_block");
    kit.send(ann, [dig(DigAction::Start, at(1, 0, 0)), dig(DigAction::Finish, at(1, 0, 0))]);
    kit.pass(37);
    kit.touch(ann, at(3, -1, 0));
    kit.send(ann, [dig(DigAction::DropStack, at(0, 0, 0))]);
    kit.leave(ann);
    assert_eq!(ALL.map(|name| kit.score("ann", name)), [1, 1, 1, 8, 1, 40].map(Some));
}
