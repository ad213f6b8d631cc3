//! What a team's options do in play.

use terrane_scoreboard::{CollisionRule, Team, Visibility};
use terrane_world::{Attacker, Region};

/// Friendly fire, and the `pvp` rule. Both are only about one player hurting another.
pub(crate) fn may_harm(region: &Region<'_>, attacker: Option<&Attacker>, victim: &str) -> bool {
    let Some((name, _)) = attacker.and_then(|attacker| attacker.info.player.as_ref()) else {
        return true;
    };
    let (own, theirs) =
        (region.shard.scoreboard.team_of(name), region.shard.scoreboard.team_of(victim));
    let shared = own.filter(|own| is_same(Some(own), theirs.as_deref()));
    region.world.rules().pvp && shared.is_none_or(|team| team.options.friendly_fire)
}

/// The collision rule. Both teams must allow it.
pub(crate) fn may_push(one: Option<&Team>, other: Option<&Team>) -> bool {
    [one, other].into_iter().flatten().all(|team| match team.options.collision_rule {
        CollisionRule::Always => true,
        CollisionRule::Never => false,
        // The game's client reads these two as what is *not* pushed, and it moves its own player.
        CollisionRule::PushOwnTeam => !is_same(one, other),
        CollisionRule::PushOtherTeams => is_same(one, other),
    })
}

/// Whether a player of the team `listener` is told of a death in the team `victim`.
pub fn hears_of_death(victim: &Team, listener: Option<&Team>) -> bool {
    match victim.options.death_message_visibility {
        Visibility::Always => true,
        Visibility::Never => false,
        Visibility::HideForOtherTeams => is_same(Some(victim), listener),
        Visibility::HideForOwnTeam => !is_same(Some(victim), listener),
    }
}

fn is_same(one: Option<&Team>, other: Option<&Team>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.name == other.name)
}
