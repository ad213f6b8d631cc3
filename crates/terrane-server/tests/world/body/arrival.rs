//! What a client is told as it gets a body, a place or a mode.

use terrane_data::{ChunkPos, GameMode, Rotation, Vec3};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{Attributes, Chunk, Clientbound, SyncPosition, UnloadChunk};
use terrane_rules::operations::EntityOperation;

use crate::actor::{Actor, Who};
use crate::kit::{Kit, at, on_ground};
use crate::orders::Orders;

/// Each position that the client has been sent. It fails if one came before the chunks under it.
fn positions(actor: &Actor) -> Vec<Vec3> {
    let (mut chunks, mut positions) = (Vec::new(), Vec::new());
    for (id, fields) in &actor.packets {
        let from = &mut Reader::new(fields);
        if *id == Chunk::ID || *id == UnloadChunk::ID {
            let [a, b] = [(); 2].map(|()| i32::from_be_bytes(from.array().unwrap()));
            match *id {
                Chunk::ID => chunks.push(ChunkPos::new(a, b)),
                _ => chunks.retain(|&chunk| chunk != ChunkPos::new(b, a)),
            }
        } else if *id == SyncPosition::ID {
            let (_teleport, feet) = (from.var_int().unwrap(), from.position().unwrap());
            for (x, z) in [(-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)] {
                let chunk = (feet + Vec3::new(x, 0.0, z)).chunk();
                assert!(chunks.contains(&chunk), "{feet:?} came before {chunk:?}");
            }
            positions.push(feet);
        }
    }
    positions
}

/// The reach for blocks and for bodies that the client was last sent.
fn reach(kit: &mut Kit, who: Who) -> [f64; 2] {
    let from = &mut Reader::new(kit.seen(who).all::<Attributes>().last().unwrap());
    let (_entity, count) = (from.var_int().unwrap(), from.var_int().unwrap());
    let mut values = [0.0; 40];
    for _ in 0..count {
        let id = from.var_int().unwrap() as usize;
        values[id] = f64::from_be_bytes(from.array().unwrap());
        assert_eq!(from.var_int(), Ok(0));
    }
    [values[6], values[10]]
}

#[test]
fn the_ground_comes_before_the_position_at_a_login_a_teleport_and_a_respawn() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    // The first is in the same region, and the second on a corner of four chunks in another.
    let places = [on_ground(190.5, 0.5), on_ground(4096.0, 4096.0)];
    for place in places {
        kit.move_to(ann, place);
    }
    kit.on(ann, |it| {
        it.set_spawn_point(at(-3000, 0, 0), Rotation::default());
        it.order(EntityOperation::Kill);
    });
    kit.respawn(ann);
    let mut sent = positions(kit.seen(ann));
    sent.dedup();
    assert_eq!(sent, [on_ground(0.5, 0.5), places[0], places[1], on_ground(-2999.5, 0.5)]);
}

#[test]
fn a_player_who_quits_or_crashes_before_the_ground_has_come_is_at_the_new_place() {
    for crashes in [false, true] {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        kit.give(ann, "diamond", 3);
        let body = kit.server().game().shard.player("ann").unwrap().entity();
        kit.teleport(&body, on_ground(4000.5, 0.5));
        assert_eq!(positions(kit.seen(ann)), [on_ground(0.5, 0.5)]);
        if crashes {
            kit.save().unwrap();
            drop(body);
            kit = kit.restart(|_| ());
        } else {
            kit.leave(ann);
        }
        let ann = kit.join("ann");
        assert_eq!(positions(kit.seen(ann)), [on_ground(4000.5, 0.5)]);
        assert_eq!(kit.count(ann, "diamond"), 3);
    }
}

#[test]
fn a_client_has_creative_reach_for_as_long_as_it_is_in_creative_mode() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    assert_eq!(reach(&mut kit, ann), [4.5, 3.0]);
    kit.set_mode(ann, GameMode::Creative);
    assert_eq!(reach(&mut kit, ann), [5.0, 5.0]);
    kit.on(ann, |it| it.order(EntityOperation::Kill));
    kit.seen(ann).packets.clear();
    kit.respawn(ann);
    assert_eq!(reach(&mut kit, ann), [5.0, 5.0]);
    kit.leave(ann);
    let ann = kit.join("ann");
    assert_eq!(reach(&mut kit, ann), [5.0, 5.0]);
    kit.set_mode(ann, GameMode::Adventure);
    assert_eq!(reach(&mut kit, ann), [4.5, 3.0]);
}
