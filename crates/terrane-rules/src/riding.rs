//! Riding. A rider is put on top of its vehicle in each tick, after all else has moved. It does not steer.

use terrane_data::{Uuid, Vec3};
use terrane_world::{EntityMut, Notice, Region, is_in_world};

use crate::movement::move_by_force;

/// How many can ride on one entity, and how many on top of each other.
pub const MAX_RIDERS: usize = 32;
pub const MAX_STACKED: usize = 16;
/// A vehicle that has been teleported tells its riders to follow, which takes less than this.
const PATIENCE_TICKS: u8 = 3;
/// A player sits, so its feet are this far below its seat.
const SITTING_DEPTH: f64 = 0.6;

/// What a rider needs to know of its vehicle.
struct Seat {
    position: Vec3,
    height: f64,
    vehicle: Option<Uuid>,
}

/// The rider takes its seat in its next tick.
pub fn get_on(mut rider: EntityMut<'_>, vehicle: Uuid) {
    get_off(rider.reborrow());
    set_vehicle(rider, Some(vehicle));
}

/// Says whether it was riding. A player is left standing on its seat.
pub fn get_off(mut rider: EntityMut<'_>) -> bool {
    if rider.vehicle().is_none() {
        return false;
    }
    set_vehicle(rider.reborrow(), None);
    if let EntityMut::Player(player) = rider {
        player.notify(Notice::Dismounted);
        let feet = player.state.pose.position + Vec3::new(0.0, SITTING_DEPTH, 0.0);
        move_by_force(player, feet, None);
    }
    true
}

/// Call once a tick for an entity that rides, with the whole region.
pub fn ride(region: &mut Region<'_>, mut rider: EntityMut<'_>) {
    let Some(vehicle) = rider.vehicle() else { return };
    let here = rider.info().pose.position;
    let can_ride = match &rider {
        // A client that lacks the vehicle would walk on.
        EntityMut::Player(player) => {
            player.can_act() && !region.shard.hiding().hides(vehicle, player.handle.uuid)
        }
        EntityMut::Other(_) => true,
    };
    let seat = visit(region, vehicle, here, |vehicle| {
        let riders = &mut vehicle.riding_mut().riders;
        if riders.iter().all(|known| known.uuid != rider.uuid()) {
            riders.push(rider.as_rider());
        }
    });
    let Some(mut seat) = seat.filter(|_| can_ride) else {
        rider.riding_mut().missing_ticks += 1;
        if rider.riding_mut().missing_ticks >= PATIENCE_TICKS {
            get_off(rider);
        }
        return;
    };
    rider.riding_mut().missing_ticks = 0;

    // Those between may not have had their turn yet, so only the lowest says where they all are.
    let mut height = seat.height;
    for _ in 1..MAX_STACKED {
        let Some(lower) = seat.vehicle.and_then(|it| visit(region, it, here, |_| ())) else {
            break;
        };
        height += lower.height;
        seat = lower;
    }
    let position = seat.position + Vec3::new(0.0, height, 0.0);
    if !is_in_world(position) {
        return;
    }
    match rider {
        EntityMut::Player(player) => {
            let state = player.state.edit();
            state.pose.position = position - Vec3::new(0.0, SITTING_DEPTH, 0.0);
            state.vitals.fall_distance = 0.0;
        }
        EntityMut::Other(entity) if position != here => {
            entity.state.edit_minor().pose.position = position
        }
        EntityMut::Other(_) => {}
    }
}

/// The result is `None` unless the entity is near, and can carry.
fn visit(
    region: &mut Region<'_>,
    uuid: Uuid,
    near: Vec3,
    act: impl FnOnce(&mut EntityMut<'_>),
) -> Option<Seat> {
    let place = region.find_near(uuid, near)?;
    region.with_entity(place, |_, mut entity| {
        act(&mut entity);
        let (position, can_carry) = match &entity {
            EntityMut::Player(player) => (player.state.pose.position, player.can_act()),
            EntityMut::Other(other) => (other.state.pose.position, other.state.health() > 0.0),
        };
        can_carry.then(|| Seat {
            position,
            height: entity.body().max[1] - position.y,
            vehicle: entity.vehicle(),
        })
    })?
}

fn set_vehicle(mut rider: EntityMut<'_>, vehicle: Option<Uuid>) {
    let riding = rider.riding_mut();
    riding.vehicle = vehicle;
    riding.missing_ticks = 0;
    if let EntityMut::Other(entity) = rider {
        let state = entity.state.edit();
        state.pose.on_ground = false;
        state.velocity = Vec3::ZERO;
    }
}
