//! Clients get what they can show of a large board, and no more.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use terrane_data::NamedColor;
use terrane_scoreboard::Criterion::Dummy;
use terrane_scoreboard::DisplaySlot::{BelowName, List, Sidebar, TeamSidebar};
use terrane_scoreboard::{LEADING_ROWS, MAX_SENT_ENTITIES, Name, Scoreboard};

use crate::World;
use crate::client::Client;

pub fn entity(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012x}")
}

/// The rows that clients should have, found by sorting all of them.
fn expected_rows(board: &Scoreboard, online: &BTreeSet<Name>) -> BTreeMap<Name, i32> {
    let scores = board.scores_in("n").unwrap();
    let mut rows = Vec::from_iter(scores.into_iter().map(|(holder, score)| (holder, score.value)));
    rows.sort_by_cached_key(|(holder, value)| {
        (holder.starts_with('#'), Reverse(*value), holder.to_lowercase())
    });
    let rows = rows.into_iter().enumerate();
    let sent = rows.filter(|(rank, (holder, _))| *rank < LEADING_ROWS || online.contains(holder));
    sent.map(|(_, row)| row).collect()
}

#[test]
fn a_newcomer_gets_the_first_rows_of_a_huge_objective_and_those_of_players_in_any_slot() {
    let World { board, token, .. } = World::with(&[("n", Dummy)]);
    for holder in 0..100_000 {
        board.set(&format!("h{holder}"), "n", holder).unwrap();
    }
    board.note_online(&token, &"h7".into());
    let first = 100_000 - LEADING_ROWS as i32..100_000;
    let expected = BTreeMap::from_iter(first.chain([7]).map(|it| (format!("h{it}").into(), it)));
    for slot in [Sidebar, TeamSidebar(NamedColor::Red), List, BelowName] {
        board.set_display(&token, slot, Some("n")).unwrap();
        assert_eq!(Client::from(board.changes(&token)).rows("n"), expected);
        assert_eq!(Client::from(board.client_state(&token)).rows("n"), expected);
        board.add("h8", "n", 1).unwrap();
        assert_eq!(board.changes(&token), []);
        board.set_display(&token, slot, None).unwrap();
        board.changes(&token);
    }
}

#[test]
fn clients_have_the_right_rows_and_their_teams_as_scores_and_players_come_and_go() {
    let World { board, token, .. } = World::with(&[("n", Dummy)]);
    let mut rng = Rng::with_seed(5);
    let holders = (0..3000).map(|it| Name::from(format!("{}{it}", ["a", "B", "c", "#"][it % 4])));
    let holders = Vec::from_iter(holders);
    let teams = Vec::from_iter((0..600).map(|it| format!("t{it}")));
    for team in &teams {
        board.add_team(&token, team, None).unwrap();
    }
    board.set_display(&token, Sidebar, Some("n")).unwrap();
    let (mut client, mut online) = (Client::default(), BTreeSet::new());
    for round in 0..120 {
        for _ in 0..if round % 30 == 0 { 6000 } else { 40 } {
            let holder = rng.choice(&holders).unwrap();
            match rng.u8(..10) {
                0 => drop(board.reset(holder, "n")),
                1 => drop(board.leave(holder)),
                2..5 => drop(board.join(holder, rng.choice(&teams).unwrap())),
                _ => board.set(holder, "n", rng.i32(-20..20)).unwrap(),
            }
        }
        // The first rows drop out round after round, until the board must be read again.
        for holder in client.rows("n").keys().filter(|_| round % 30 > 5) {
            if rng.bool() {
                board.reset(holder, "n").unwrap();
            } else {
                board.set(holder, "n", -100).unwrap();
            }
        }
        let player = rng.choice(&holders[..20]).unwrap();
        if online.insert(player.clone()) {
            board.note_online(&token, player);
        } else {
            online.remove(player);
            board.note_offline(&token, player);
        }
        let team = rng.choice(&teams).unwrap();
        board.remove_team(&token, team).unwrap();
        board.add_team(&token, team, None).unwrap();

        client.apply(board.changes(&token));
        let (rows, membership) = (client.rows("n"), board.membership());
        assert_eq!(rows, expected_rows(&board, &online), "round {round}");
        for holder in rows.keys().chain(&online).chain(client.members().keys()) {
            assert_eq!(client.members().get(holder), membership.team_of(holder), "{holder}");
        }
        let state = board.client_state(&token);
        assert!(state.len() < 700, "{} changes for a newcomer", state.len());
        assert_eq!(Client::from(state), client);
    }
}

#[test]
fn of_a_huge_team_clients_get_the_players_and_a_bounded_number_of_entities() {
    let World { board, token, .. } = World::new();
    board.add_team(&token, "all", None).unwrap();
    for holder in 0..5000 {
        board.join(&format!("h{holder}"), "all").unwrap();
    }
    let mut client = Client::from(board.changes(&token));
    let spare = client.members().len();
    assert!(spare < 100);

    board.join("Alex", "all").unwrap();
    assert_eq!(board.changes(&token), []);
    board.note_online(&token, &"Alex".into());
    client.apply(board.changes(&token));
    assert!(client.members().contains_key("Alex"));
    board.note_offline(&token, &"Alex".into());

    for number in 0..=MAX_SENT_ENTITIES {
        board.join(&entity(number), "all").unwrap();
    }
    client.apply(board.changes(&token));
    assert_eq!(client.members().len(), spare + MAX_SENT_ENTITIES);
    board.forget(&entity(0));
    client.apply(board.changes(&token));
    assert!(client.members().contains_key(&*entity(MAX_SENT_ENTITIES)));
}

#[test]
fn a_refused_trigger_adds_no_row() {
    let World { board, .. } = World::with(&[("vote", terrane_scoreboard::Criterion::Trigger)]);
    assert!(board.trigger_add("Alex", "vote", 1).is_err());
    assert!(board.trigger_set("Alex", "vote", 1).is_err());
    assert!(board.holders().is_empty());
}
