//! Which entities a player can click.

use terrane_data::{CollisionBox, EntityId};
use terrane_world::{Attribute, EntityState, Nearby, Player, Region};

use super::sight::sees;
use crate::attributes::attribute;

/// The client sees a running target where it was a third of a second ago.
const LAG_REACH: f64 = 2.0;

/// The entity with this id, if the player can reach and see it.
pub(crate) fn find_target(
    region: &Region<'_>,
    player: &Player,
    target: EntityId,
) -> Option<Nearby> {
    let found = find_in_reach(region, player, target)?;
    let cell = region.cell(found.place.cell).ok()?;
    let other = found.place.is_player.then(|| cell.players.get(found.place.key)).flatten();
    let is_hidden = other
        .is_some_and(|other| region.shard.hiding().hides(other.handle.uuid, player.handle.uuid));
    (player.can_act() && !is_hidden && sees(region, player, found.body)).then_some(found)
}

pub(crate) fn find_in_reach(
    region: &Region<'_>,
    player: &Player,
    target: EntityId,
) -> Option<Nearby> {
    let eyes = player.eyes();
    let reach = entity_reach(player);
    let area = CollisionBox::between(eyes, eyes).grown(reach, reach);
    let around =
        region.players_in(area).into_iter().chain(region.entities_in(area, can_be_clicked));
    around.into_iter().find(|it| it.id == target && it.body.distance_to(eyes) <= reach)
}

pub(crate) fn entity_reach(player: &Player) -> f64 {
    f64::from(attribute(player, Attribute::EntityInteractionRange)) + LAG_REACH
}

fn can_be_clicked(entity: &EntityState) -> bool {
    let has_body = || entity.body().max[1] > entity.body().min[1];
    entity.is_living() || (entity.is_fixture() && entity.health() > 0.0 && has_body())
}
