//! What clients are sent of the scoreboard, and the answers that their screens wait for.

use terrane_data::EntityId;
use terrane_protocol::clientbound::{
    GameRuleValues, NoQueriedData, ResetScore, Score, Statistics, SystemChat,
};
use terrane_protocol::serverbound::{DigAction, Play, ScreenRequest};
use terrane_scoreboard::{DisplaySlot, LEADING_ROWS};

use crate::actor::dig;
use crate::kit::{Kit, at};

#[test]
fn clients_get_the_first_rows_of_a_large_objective_and_those_of_players_who_are_online() {
    let mut kit = Kit::arena();
    kit.track(&["dummy"]);
    kit.run(async |global| {
        let board = &global.shard().scoreboard;
        for holder in 1..=20_000 {
            board.set(&format!("h{holder}"), "dummy", holder).unwrap();
        }
        board.set("bob", "dummy", -1).unwrap();
        board.set_display(global.token(), DisplaySlot::Sidebar, Some("dummy")).unwrap();
    });
    kit.pass(1);
    let ann = kit.join("ann");
    assert_eq!(kit.seen(ann).count::<Score>(), LEADING_ROWS);
    assert!(kit.seen(ann).was_told::<Score>("h20000"));

    let bob = kit.join("bob");
    assert!(kit.seen(ann).was_told::<Score>("bob") && kit.seen(bob).was_told::<Score>("bob"));
    kit.leave(bob);
    kit.pass(2);
    assert!(kit.seen(ann).was_told::<ResetScore>("bob"));
}

#[test]
fn the_statistics_screen_gets_what_objectives_have_counted() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.send(ann, [Play::Screen(ScreenRequest::Statistics)]);
    assert_eq!(kit.seen(ann).all::<Statistics>().last(), Some(&[0][..]));

    kit.track(&["dummy", "dropped:stone", "custom:drop", "custom:jump"]);
    kit.give(ann, "stone", 5);
    kit.send(ann, [dig(DigAction::DropStack, at(0, 0, 0))]);
    kit.send(ann, [Play::Screen(ScreenRequest::Statistics)]);
    let (stones, jumps, drops) = ([5, 1, 5], [8, 23, 0], [8, 24, 1]);
    let expected = [&[3][..], &stones, &jumps, &drops].concat();
    assert_eq!(kit.seen(ann).all::<Statistics>().last(), Some(&expected[..]));
}

#[test]
fn a_player_who_may_not_see_the_game_rules_gets_an_empty_list_and_a_refusal() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let change = ScreenRequest::SetGameRules(vec![("minecraft:pvp".into(), "false".into())]);
    kit.send(ann, [ScreenRequest::GameRules, change].map(Play::Screen));
    kit.pass(1);
    assert_eq!(kit.seen(ann).all::<GameRuleValues>().last(), Some(&[0][..]));
    assert!(kit.seen(ann).was_told::<SystemChat>("You may not change the game rules"));
}

#[test]
fn queries_for_data_and_actions_without_a_rule_are_answered() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let queries = [
        ScreenRequest::BlockData { transaction: 7, position: at(0, 0, 0) },
        ScreenRequest::EntityData { transaction: 8, entity: EntityId(1) },
    ];
    kit.send(ann, queries.map(Play::Screen));
    let set_difficulty = Play::decode(&[0x04, 3]).unwrap();
    kit.send(ann, [set_difficulty]);
    kit.pass(1);
    assert!(kit.seen(ann).all::<NoQueriedData>().eq([[7, 0], [8, 0]]));
    assert!(kit.seen(ann).was_told::<SystemChat>("does not support changing the difficulty"));
}
