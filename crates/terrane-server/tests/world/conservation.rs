//! Whatever players do, no item is made or lost.

use terrane_data::{BlockPos, ItemStack};
use terrane_protocol::serverbound::{DigAction, Play, WindowClick};
use terrane_rules::Cause;
use terrane_rules::blocks::container_slots;
use terrane_rules::building::break_block;
use terrane_rules::operations::EntityOperation;

use crate::actor::{Who, dig, item};
use crate::first_world::InFirstWorld;
use crate::kit::{Kit, at, on_ground};
use crate::orders::Orders;

const NAMES: [&str; 3] = ["ann", "bob", "cat"];
/// None of them is a block, or can be eaten or shot.
const ITEMS: [&str; 5] = ["diamond", "ender_pearl", "iron_helmet", "shield", "stick"];
/// Far enough apart to be in different regions.
const SITES: [i32; 2] = [0, 2048];

struct Scene {
    kit: Kit,
    players: [Who; 3],
    random: fastrand::Rng,
}

/// A double chest across a cell border, and a barrel.
fn containers(site: i32) -> [(BlockPos, &'static str); 3] {
    [
        (at(site - 1, 0, 2), "chest[type=left]"),
        (at(site, 0, 2), "chest[type=right]"),
        (at(site + 2, 0, 0), "barrel"),
    ]
}

impl Scene {
    fn new(seed: u64) -> Self {
        let (mut kit, mut random) = (Kit::arena(), fastrand::Rng::with_seed(seed));
        for site in SITES {
            [(-16, -16), (-16, 16), (16, -16), (16, 16)]
                .into_iter()
                .for_each(|(x, z)| kit.force(site + x, z, true));
            containers(site).into_iter().for_each(|(at, block)| kit.set(at, block));
        }
        let players = NAMES.map(|name| kit.join(name));
        for who in players.into_iter().cycle().take(100) {
            let name = ITEMS[random.usize(..ITEMS.len())];
            kit.give(who, name, random.u8(1..=item(name).max_stack_size()));
        }
        Self { kit, players, random }
    }

    fn totals(&mut self) -> [usize; 5] {
        let places = SITES.into_iter().flat_map(containers).map(|(at, _)| at);
        let stored: Vec<ItemStack> = self.kit.run(async move |global| {
            let mut stored = Vec::new();
            for at in places {
                stored.extend(
                    global
                        .at(at.chunk().in_first(), move |region| container_slots(region, &[at]))
                        .await
                        .unwrap()
                        .into_iter()
                        .flatten(),
                );
            }
            stored
        });
        assert!(stored.iter().all(|stack| (1..=stack.max_stack_size()).contains(&stack.count)));
        ITEMS.map(|name| {
            let stored =
                stored.iter().filter(|it| it.item == item(name)).map(|it| usize::from(it.count));
            let carried = self.players.map(|who| self.kit.count(who, name));
            stored.chain(carried).chain(self.kit.dropped(name)).sum()
        })
    }

    fn act(&mut self) {
        let (kit, random) = (&mut self.kit, &mut self.random);
        let number = random.usize(..NAMES.len());
        let who = self.players[number];
        let site = SITES[usize::from(kit.seen(who).position.x > 1000.0)];
        let (container, block) = containers(site)[random.usize(..3)];
        match random.u8(..100) {
            0..2 => kit.on(who, |it| it.order(EntityOperation::Kill)),
            2..8 if kit.seen(who).health == 0.0 => kit.respawn(who),
            2..4 => {
                kit.leave(who);
                self.players[number] = kit.join(NAMES[number]);
            }
            4..7 => kit.move_to(
                who,
                on_ground(f64::from(SITES[random.usize(..2)]) + 0.5, random.f64() * -3.0),
            ),
            7 => {
                let broken = move |region: &mut terrane_world::Region<'_>| {
                    break_block(region, container, Cause::Command)
                };
                kit.run(async move |global| {
                    global.at(container.chunk().in_first(), broken).await.unwrap().unwrap()
                });
                kit.set(container, block);
            }
            8..20 => kit.touch(who, container),
            20..24 => kit.send(who, [Play::CloseWindow(random.i32(0..3))]),
            24..30 => {
                let action = [DigAction::DropItem, DigAction::DropStack, DigAction::SwapHands]
                    [random.usize(..3)];
                kit.send(who, [Play::HeldSlot(random.u8(..9)), dig(action, container)]);
            }
            30..33 => kit.use_item(who),
            _ => {
                let (window, slots) = (kit.seen(who).window, kit.seen(who).slots.len() as i16);
                let mut clicks = Vec::new();
                for _ in 0..8 {
                    let mut slot =
                        || if random.u8(..30) == 0 { -999 } else { random.i16(-1..=slots) };
                    let (slots, drag) = ([slot(), slot(), slot()], 4 * random.u8(..3));
                    match random.u8(..9) {
                        5 => clicks.extend(
                            [(-999, drag, 5)]
                                .into_iter()
                                .chain(slots.map(|at| (at, drag + 1, 5)))
                                .chain([(-999, drag + 2, 5)]),
                        ),
                        7 => clicks.push((
                            slots[0],
                            [40, random.u8(..)][random.usize(..2)],
                            random.u8(..7),
                        )),
                        mode => clicks.push((slots[0], random.u8(..2), mode % 8)),
                    }
                }
                let click = |(slot, button, mode)| {
                    Play::WindowClick(Box::new(WindowClick {
                        window,
                        slot,
                        button,
                        mode,
                        ..Default::default()
                    }))
                };
                kit.send(who, clicks.into_iter().map(click));
            }
        }
    }

    /// What was saved comes back, and what came after it is undone.
    fn crash(mut self) -> Self {
        self.kit.save().unwrap();
        (0..10).for_each(|_| self.act());
        let mut kit = self.kit.restart(|_| ());
        for site in SITES {
            [(-16, -16), (-16, 16), (16, -16), (16, 16)]
                .into_iter()
                .for_each(|(x, z)| kit.force(site + x, z, true));
        }
        Self { players: NAMES.map(|name| kit.join(name)), kit, random: self.random }
    }
}

#[test]
fn random_clicks_drops_deaths_disconnects_and_crashes_conserve_every_item() {
    for seed in 0..6 {
        let mut play = Scene::new(seed);
        let before = play.totals();
        for round in 1..=30 {
            (0..25).for_each(|_| play.act());
            if round % 10 == 0 {
                play = play.crash();
            }
            assert_eq!(play.totals(), before, "seed {seed}, round {round}");
        }
        assert!(!play.kit.mobs().is_empty());
    }
}
