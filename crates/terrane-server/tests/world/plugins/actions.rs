//! The events of players' actions that a plugin's own tests cannot set off.

use terrane_data::{GameMode, Text};
use terrane_plugins::{ItemHolder, Scope};
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_rules::blocks::Sign;
use terrane_world::{Detail, EventKind};

use super::{Stage, on, player, stack};
use crate::actor::{Who, dig};
use crate::first_world::InFirstWorld;
use crate::kit::at;

const OUTSIDE: i16 = -999;
const FIRST_OF_HOTBAR: i16 = 36;

fn shoot(stage: &mut Stage, archer: Who) {
    stage.use_item(archer);
    stage.pass(20);
    stage.send(archer, [dig(DigAction::ReleaseItem, at(0, 0, 0))]);
    stage.pass(30);
}

fn cancel(stage: &mut Stage, kind: EventKind) {
    stage.listen(on(kind), move |_, event, notes| {
        event.is_cancelled = true;
        notes.add(kind.name())
    });
}

#[test]
fn an_arrow_tells_of_its_launch_and_of_whom_or_what_it_hits() {
    let mut stage = Stage::new();
    let ann = stage.join_at("ann", 0.5, 0.5);
    let bob = stage.join_at("bob", 0.5, 6.5);
    stage.give(ann, "bow", 1);
    stage.give(ann, "arrow", 5);
    stage.listen(on(EventKind::ProjectileHit), |_, event, notes| {
        let Detail::Hit { victim, block } = &event.detail else { unreachable!() };
        let shooter = event.other.as_ref().unwrap().holder();
        notes.add(format!(
            "{shooter} {:?} {:?}",
            victim.as_ref().map(|it| it.holder()),
            block.map(|it| it.z)
        ))
    });
    shoot(&mut stage, ann);
    assert_eq!(stage.noted(), [r#"ann Some("bob") None"#]);
    stage.fill(at(-1, 0, 3), at(1, 3, 3), "stone");
    shoot(&mut stage, ann);
    assert_eq!(stage.noted(), ["ann None Some(3)"]);

    cancel(&mut stage, EventKind::ProjectileLaunch);
    shoot(&mut stage, ann);
    assert_eq!((stage.noted(), stage.count(ann, "arrow")), (vec!["projectile_launch".into()], 3));
    assert!(stage.seen(bob).health < 20.0);
}

#[test]
fn no_way_of_throwing_gets_past_a_cancelled_drop() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.give(ann, "stick", 9);
    cancel(&mut stage, EventKind::ItemDrop);
    stage.send(ann, [dig(DigAction::DropItem, at(0, 0, 0))]);
    stage.click(ann, FIRST_OF_HOTBAR, 0, 4);
    stage.click(ann, FIRST_OF_HOTBAR, 0, 0);
    stage.click(ann, OUTSIDE, 0, 0);
    // The sticks are on the cursor, and now there is no room for them.
    for _ in 0..36 {
        stage.give(ann, "bow", 1);
    }
    stage.send(ann, [Play::CloseWindow(0)]);
    stage.pass(2);
    assert_eq!(stage.noted().len(), 4);
    assert_eq!((stage.dropped("stick"), stage.count(ann, "stick")), (vec![], 9));
}

#[test]
fn a_handler_that_takes_the_item_away_doubles_nothing() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.listen(on(EventKind::ItemDrop), |scope, _, _| {
        let holder = ItemHolder::Player(scope.subject());
        Ok(scope.take(holder, |_| true, None).map(drop)?)
    });
    stage.give(ann, "stick", 9);
    stage.send(ann, [dig(DigAction::DropStack, at(0, 0, 0))]);
    stage.give(ann, "stick", 9);
    stage.click(ann, FIRST_OF_HOTBAR, 1, 4);
    assert_eq!((stage.dropped("stick"), stage.count(ann, "stick")), (vec![], 0));
}

#[test]
fn hunger_can_be_stopped() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    let tire = |stage: &mut Stage| {
        stage.on(ann, |it| {
            let terrane_world::EntityMut::Player(player) = it.entity() else { unreachable!() };
            let vitals = &mut player.state.edit().vitals;
            vitals.saturation = 0.0;
            vitals.exhaustion = 5.0;
        });
        stage.pass(2);
        stage.seen(ann).food
    };
    assert_eq!(tire(&mut stage), 19);
    cancel(&mut stage, EventKind::Food);
    assert_eq!((tire(&mut stage), stage.noted()), (19, vec!["food".into()]));
}

#[test]
fn a_sign_takes_the_lines_that_a_handler_leaves_or_keeps_its_own() {
    let mut stage = Stage::new();
    let ann = stage.join_at("ann", 0.5, 0.5);
    let position = at(2, 0, 0);
    stage.set(position, "oak_sign");
    stage.listen(on(EventKind::SignChange), |_, event, _| {
        let Detail::Sign { lines, .. } = &mut event.detail else { unreachable!() };
        event.is_cancelled = lines[0].to_string() == "rude";
        lines[0] = Text::literal(lines[0].to_string().to_uppercase());
        Ok(())
    });
    for word in ["kind", "rude"] {
        stage.touch(ann, position);
        let lines = Box::new([word, "", "", ""].map(Into::into));
        stage.send(ann, [Play::SignText { position, is_front: true, lines }]);
        let sign = stage
            .on(ann, move |it| it.region.block_entity(position).unwrap().data::<Sign>().cloned());
        assert_eq!(sign.unwrap().sides[0].lines[0].to_string(), "KIND");
    }
}

#[test]
fn a_box_with_items_is_not_among_the_drops_that_a_handler_could_hand_out() {
    let mut stage = Stage::new();
    let ann = stage.join_at("ann", 0.5, 0.5);
    let position = at(3, 0, 0);
    stage.listen(on(EventKind::BlockBreak), |_, event, notes| {
        let Detail::Block { drops: Some(drops), .. } = &mut event.detail else { unreachable!() };
        notes.add(std::mem::take(drops).len())
    });
    for diamonds in [0, 1] {
        stage.set(position, "shulker_box");
        stage.within(player("ann"), move |it| {
            it.give(ItemHolder::Container(position.in_first()), &stack("diamond", 1), diamonds)
                .unwrap()
        });
        stage.send(ann, [dig(DigAction::Start, position), dig(DigAction::Finish, position)]);
        stage.pass(80);
        assert_eq!(stage.noted(), [(1 - diamonds).to_string()]);
        assert_eq!(stage.dropped("shulker_box").len(), diamonds);
    }
}

#[test]
fn picking_a_block_asks_about_the_hand_and_the_swap() {
    for kind in [EventKind::HeldItem, EventKind::InventoryClick] {
        let mut stage = Stage::new();
        let ann = stage.join_at("ann", 0.5, 0.5);
        stage.give(ann, "stick", 1);
        let backpack = |it: &mut Scope<'_>| {
            it.set_item(ItemHolder::Player(player("ann")), 20, Some(stack("grass_block", 1)))
        };
        stage.within(player("ann"), backpack).unwrap();
        cancel(&mut stage, kind);
        stage.send(ann, [Play::PickBlock(at(1, -1, 0))]);
        assert_eq!(stage.noted(), [kind.name()]);
        assert_eq!(stage.seen(ann).slots[FIRST_OF_HOTBAR as usize + 1], None);
    }
}

#[test]
fn a_creative_player_with_no_room_keeps_what_they_may_not_drop() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.set_mode(ann, GameMode::Creative);
    for _ in 0..36 {
        stage.give(ann, "bow", 1);
    }
    cancel(&mut stage, EventKind::ItemDrop);
    let set = |slot, name| Play::CreativeSlot { slot, stack: Some(stack(name, 1)) };
    stage.send(ann, [set(FIRST_OF_HOTBAR, "stone"), set(-1, "bow")]);
    assert_eq!((stage.dropped("bow"), stage.count(ann, "bow")), (vec![], 36));
}
