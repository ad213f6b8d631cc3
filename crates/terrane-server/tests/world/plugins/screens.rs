//! Menus and sidebars.

use serde_json::json;
use terrane_data::Text;
use terrane_plugins::ChestMenu;
use terrane_plugins::Target::Global;
use terrane_protocol::clientbound::{DisplayObjective, OpenWindow, ResetScore, Score};
use terrane_scoreboard::DisplaySlot;
use terrane_world::{Detail, EventKind, Sidebar};

use super::{Script, Stage, on, player, stack};
use crate::actor::item;

fn menu(diamonds: u8) -> ChestMenu {
    let mut slots = vec![None; 9];
    slots[4] = Some(stack("diamond", diamonds));
    ChestMenu { name: "shop".into(), data: json!(7), title: Text::literal("Shop"), slots }
}

#[test]
fn a_menu_gives_nothing_away_and_its_clicks_go_to_its_own_plugin() {
    let mut stage = Stage::new();
    let (ann, notes) = (stage.join("ann"), stage.notes.clone());
    let nosy =
        Script::named("nosy").handler(on(EventKind::MenuClick), move |_, _| notes.add("nosy"));
    nosy.install(&stage.global).unwrap();
    stage.listen(on(EventKind::MenuClick), |scope, event, notes| {
        let Detail::MenuClick { menu: name, data, slot, is_right, is_shift } = &event.detail else {
            unreachable!()
        };
        scope.open_menu(scope.subject(), menu(2))?;
        notes.add(format!("{name} {} {slot} {is_right} {is_shift}", data.data()))
    });
    stage.give(ann, "stone", 1);
    stage.within(player("ann"), |it| it.open_menu(it.subject(), menu(1))).unwrap();
    for (slot, button, mode) in
        [(4, 1, 0), (4, 0, 1), (4, 0, 2), (4, 1, 4), (4, 0, 6), (36, 0, 1), (-999, 0, 0)]
    {
        stage.click(ann, slot, button, mode);
    }
    assert_eq!(stage.noted(), ["shop 7 4 true false", "shop 7 4 false true"]);
    assert_eq!(stage.seen(ann).slots[4], Some((item("diamond"), 2)));
    assert_eq!(stage.seen(ann).count::<OpenWindow<'_>>(), 1);
    stage.within(player("ann"), |it| it.close_menu(it.subject())).unwrap();
    assert_eq!(stage.seen(ann).window, 0);
    assert_eq!((stage.count(ann, "diamond"), stage.count(ann, "stone")), (0, 1));
    assert!(stage.mobs().is_empty());
}

#[test]
fn a_menu_that_is_opened_at_joining_or_over_a_full_cursor_shows_and_loses_nothing() {
    let mut stage = Stage::new();
    let bob = stage.join("bob");
    stage.give(bob, "stone", 5);
    stage.click(bob, 36, 0, 0);
    stage.within(player("bob"), |it| it.open_menu(it.subject(), menu(1))).unwrap();
    assert_eq!((stage.seen(bob).carried, stage.count(bob, "stone")), (None, 5));
    stage.listen(on(EventKind::Join), |it, _, _| Ok(it.open_menu(it.subject(), menu(1))?));
    let ann = stage.join("ann");
    assert_eq!((stage.seen(ann).count::<OpenWindow<'_>>(), stage.seen(ann).slots.len()), (1, 45));
}

#[test]
fn a_sidebar_is_one_players_own_and_only_its_changes_are_sent() {
    let mut stage = Stage::new();
    let (ann, bob) = (stage.join("ann"), stage.join("bob"));
    let show = |stage: &mut Stage, lines: Option<&[&str]>| {
        let lines = lines.map(|lines| lines.iter().map(|&it| Text::literal(it)).collect());
        let sidebar = lines.map(|lines| Sidebar { title: Text::literal("Mine"), lines });
        stage.seen(ann).packets.clear();
        stage.within(Global, |it| it.set_sidebar(player("ann"), sidebar)).unwrap();
        (stage.seen(ann).count::<Score<'_>>(), stage.seen(ann).count::<ResetScore<'_>>())
    };
    assert_eq!(show(&mut stage, Some(&["a", "b", "c"])), (3, 0));
    assert_eq!(show(&mut stage, Some(&["a", "B"])), (1, 1));
    assert_eq!(stage.seen(bob).count::<Score<'_>>(), 0);

    stage.track(&["dummy"]);
    let (board, token) = (&stage.global.shard().scoreboard, stage.global.token());
    board.set_display(token, DisplaySlot::Sidebar, Some("dummy")).unwrap();
    stage.pass(1);
    let shown = |stage: &mut Stage, who| {
        stage.seen(who).all::<DisplayObjective<'_>>().last().unwrap().to_vec()
    };
    assert!(
        shown(&mut stage, ann).ends_with(b"sidebar") && shown(&mut stage, bob).ends_with(b"dummy")
    );
    show(&mut stage, None);
    assert!(shown(&mut stage, ann).ends_with(b"dummy"));
}
