//! The events of players' actions that a plugin's own tests cannot set off.

use terrane_data::Text;
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_rules::blocks::Sign;
use terrane_world::{Detail, EventKind};

use super::{Stage, on};
use crate::actor::{Who, dig};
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
        let holder = terrane_plugins::ItemHolder::Player(scope.subject());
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
