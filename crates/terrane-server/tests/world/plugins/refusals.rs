//! What a context does not own, and what no client or save would take.

use serde_json::json;
use terrane_data::{BlockState, ClickEvent, Rotation, Text, Vec3, WorldId};
use terrane_plugins::RefusalKind::{Invalid, NotOwned};
use terrane_plugins::Target::{Async, Block, Global};
use terrane_plugins::{ChestMenu, DataOwner, ItemHolder};
use terrane_protocol::clientbound::SystemChat;
use terrane_rules::operations::EntityOperation;
use terrane_scoreboard::Action;
use terrane_world::{Detail, EventKind, Experience, MobSpec, Sidebar};

use super::{FAR, HOME, Stage, on, player, refusal, stack};
use crate::first_world::InFirstWorld;
use crate::kit::statue;
use crate::orders::Orders;

#[test]
fn a_place_and_its_players_are_refused_to_every_other_context_with_the_call_to_use() {
    let mut stage = Stage::new();
    stage.join("ann");
    stage.set(HOME, "chest");
    for target in [Global, Async, Block(FAR.in_first()), player("ann")] {
        let outcomes = stage.within(target, |it| {
            let (ann, diamond) = (player("ann"), stack("diamond", 1));
            assert!(it.entity(ann).is_some());
            [
                it.block(HOME.in_first()).map(drop),
                it.give(ItemHolder::Player(ann), &diamond, 1),
                it.give(ItemHolder::Container(HOME.in_first()), &diamond, 1),
                it.set_block(HOME.in_first(), BlockState::AIR),
                it.summon(WorldId::OVERWORLD, statue(HOME.center())).map(drop),
                it.drop_item(HOME.center().in_first(), diamond),
                it.entities_near(HOME.center().in_first(), 9.0, None).map(drop),
                it.set_health(ann, 1.0),
                it.set_data(DataOwner::Entity(ann), "key", &json!(1)),
                it.set_data(DataOwner::Chunk(HOME.chunk().in_first()), "key", &json!(1)),
            ]
        });
        for outcome in outcomes {
            assert!(
                outcome.as_ref().err().is_none_or(|it| it.to_string().contains("schedule a task"))
            );
            assert_eq!(refusal(outcome), (target != player("ann")).then_some(NotOwned));
        }
    }
}

#[test]
fn only_the_global_tick_writes_global_state_and_an_async_task_writes_nothing() {
    let mut stage = Stage::new();
    stage.track(&["dummy"]);
    for (target, expected) in [
        (Global, [true; 4]),
        (Block(HOME.in_first()), [false, false, true, true]),
        (Async, [false; 4]),
    ] {
        let allowed = stage.within(target, |it| {
            assert_eq!(it.score("#bank", "dummy", Action::Read).map(drop), Ok(()));
            [
                it.global("teams").is_ok(),
                it.set_data(DataOwner::Global, "key", &json!(1)).is_ok(),
                it.score("#bank", "dummy", Action::Set(Some(1))).is_ok(),
                it.broadcast(Text::literal("hello")).is_ok(),
            ]
        });
        assert_eq!(allowed, expected, "on {target:?}");
    }
}

fn bad_texts() -> [Text; 3] {
    let deep = (0..300).fold(Text::literal("words"), |text, _| Text::literal("(").append(text));
    let clicks = [ClickEvent::OpenUrl("file:///x".into()), ClickEvent::RunCommand("/a\nb".into())];
    let [url, command] = clicks.map(|click| Text::literal("words").on_click(click));
    [deep, url, command]
}

#[test]
fn text_that_would_disconnect_a_client_is_refused() {
    let mut stage = Stage::new();
    stage.join("ann");
    stage.within(player("ann"), |it| {
        let ann = it.subject();
        for text in bad_texts() {
            let menu =
                ChestMenu { title: text.clone(), slots: vec![None; 9], ..Default::default() };
            let sidebar = Sidebar { lines: vec![text.clone()], ..Default::default() };
            let outcomes = [
                it.tell(ann, text.clone()),
                it.broadcast(text.clone()),
                it.action_bar(ann, text.clone()),
                it.title(ann, Text::empty(), text.clone(), [0; 3]),
                it.set_sidebar(ann, Some(sidebar)),
                it.open_menu(ann, menu),
                it.kick(ann, text),
            ];
            assert_eq!(outcomes.map(refusal), [Some(Invalid); 7]);
        }
        let name = it.entity(ann).map(|info| it.shard().display_name(&info));
        it.broadcast(name.unwrap()).unwrap();
    });
}

#[test]
fn a_death_message_that_would_disconnect_a_client_keeps_only_its_words() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.listen(on(EventKind::Death), |_, event, _| {
        let Detail::Death { message, .. } = &mut event.detail else { unreachable!() };
        *message = Some(bad_texts()[1].clone());
        Ok(())
    });
    stage.on(ann, |it| it.order(EntityOperation::Kill));
    stage.pass(2);
    let told = ["words", "file:"].map(|it| stage.seen(ann).was_told::<SystemChat<'_>>(it));
    assert_eq!(told, [true, false]);
}

#[test]
fn stacks_places_and_numbers_that_cannot_be_are_refused() {
    let mut stage = Stage::new();
    stage.join("ann");
    let outcomes = stage.within(player("ann"), |it| {
        let (ann, here, dizzy) = (it.subject(), HOME.center(), Rotation::new(f32::NAN, 0.0));
        let mut slots = vec![None; 9];
        slots[0] = Some(stack("stone", 200));
        [
            it.drop_item(here.in_first(), stack("stone", 0)),
            it.drop_item(here.in_first(), stack("stone", 200)),
            it.drop_item(Vec3 { y: f64::NAN, ..here }.in_first(), stack("stone", 1)),
            it.give(ItemHolder::Player(ann), &stack("air", 1), 1),
            it.set_item(ItemHolder::Player(ann), 0, Some(stack("diamond_sword", 2))),
            it.open_menu(ann, ChestMenu { slots, ..Default::default() }),
            it.summon(WorldId::OVERWORLD, MobSpec { health: -1.0, ..statue(here) }).map(drop),
            it.teleport(ann, here.in_first(), Some(dizzy)),
            it.set_spawn_point(ann, Some((HOME.in_first(), dizzy))),
            it.set_experience(ann, Experience { level: -1, ..Default::default() }),
        ]
    });
    assert_eq!(outcomes.map(refusal), [Some(Invalid); 10]);
}
