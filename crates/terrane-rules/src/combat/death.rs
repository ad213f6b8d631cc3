//! A death: its message, its drops and the scores that it changes.

use terrane_data::{EntityType, Text};
use terrane_scoreboard::{Criterion, CustomStatistic, Statistic};
use terrane_world::{
    Attacker, Audience, Damage, DamageType, Detail, Effects, Entity, EntityMut, Event, EventKind,
    Experience, Gesture, News, Notice, Player, Region, Shard,
};

use crate::items::drop_everything;
use crate::menus::close_menu;
use crate::statistics::tally;

/// How long a body is seen falling over.
const CORPSE_TICKS: u8 = 20;

/// What the listeners can change about a death.
struct Outcome {
    message: Option<Text>,
    keeps_inventory: bool,
}

pub(crate) fn kill_player(
    region: &mut Region<'_>,
    player: &mut Player,
    damage: &Damage,
    by: Option<EntityMut<'_>>,
) {
    let rules = region.world.rules();
    player.state.edit().vitals.health = 0.0;
    player.state.edit().effects = Effects::default();
    player.corpse_ticks = CORPSE_TICKS;
    player.using = None;
    close_menu(region, player);

    let killer = player.wounds.credited().cloned();
    score_death(region.shard, player, killer.as_ref());
    let message = rules
        .show_death_messages
        .then(|| death_message(region.shard, player, damage, killer.as_ref()));
    let usual = Outcome { message, keeps_inventory: rules.keep_inventory };
    let outcome = raise_death(region, EntityMut::Player(player), by, killer, damage.kind, usual);
    if !outcome.keeps_inventory {
        drop_everything(region, player);
        player.state.edit().experience = Experience::default();
    }
    player.notify(Notice::Died(outcome.message.clone().unwrap_or_default()));
    if let Some(message) = outcome.message {
        player.report(News::Died(message));
    }
}

/// The creature is removed, with its scores, once it has fallen over.
pub(crate) fn kill_creature(
    region: &mut Region<'_>,
    entity: &mut Entity,
    kind: DamageType,
    by: Option<EntityMut<'_>>,
) {
    if let Some(creature) = entity.state.edit().creature_mut() {
        creature.health = 0.0;
    }
    announce_creature_death(region, entity, kind, by);
    entity.show(Gesture::Died);
    let recent = entity.recent_mut();
    recent.corpse_ticks = CORPSE_TICKS;
    if let Some(killer) = recent.wounds.credited().cloned() {
        score_kill(region.shard, &killer, &entity.uuid.to_string(), entity.state.entity_type);
    }
}

pub(crate) fn announce_creature_death(
    region: &mut Region<'_>,
    entity: &mut Entity,
    kind: DamageType,
    by: Option<EntityMut<'_>>,
) {
    let killer = entity.recent.as_ref().and_then(|recent| recent.wounds.credited()).cloned();
    let usual = Outcome { message: None, keeps_inventory: false };
    raise_death(region, EntityMut::Other(entity), by, killer, kind, usual);
}

fn raise_death(
    region: &mut Region<'_>,
    victim: EntityMut<'_>,
    by: Option<EntityMut<'_>>,
    killer: Option<Attacker>,
    kind: DamageType,
    usual: Outcome,
) -> Outcome {
    if !region.listens_for(EventKind::Death) {
        return usual;
    }
    let Outcome { message, keeps_inventory } = usual;
    let detail = Detail::Death { cause: kind.name(), message, keeps_inventory };
    let mut event = Event::new(EventKind::Death, Some(victim.info()), detail);
    event.other = killer.map(|killer| killer.info);
    region.raise_to(Audience::All, &mut event, victim, by);
    match event.detail {
        Detail::Death { message, keeps_inventory, .. } => Outcome { message, keeps_inventory },
        _ => Outcome { message: None, keeps_inventory },
    }
}

fn death_message(
    shard: &Shard,
    player: &Player,
    damage: &Damage,
    killer: Option<&Attacker>,
) -> Text {
    if killer.is_some_and(|killer| shard.hiding().concerns(killer.info.uuid)) {
        return Text::translate("death.attack.generic", [shard.display_name(&player.info())]);
    }
    let part = match damage.kind {
        DamageType::Player => "player",
        DamageType::Mob => "mob",
        DamageType::Void => "outOfWorld",
        DamageType::Border => "outsideBorder",
        DamageType::Kill => "genericKill",
        other => other.name(),
    };
    let plain = format!("death.attack.{part}");
    let weapon = damage.attacker.as_ref().and_then(|attacker| attacker.weapon.clone());
    let key = match (&damage.attacker, killer, damage.kind) {
        (Some(_), ..) if weapon.is_some() => plain + ".item",
        (None, Some(_), DamageType::Fall) => "death.fell.assist".to_owned(),
        (None, Some(_), _) => plain + ".player",
        (None, None, DamageType::Fall) if damage.amount > 2.0 => {
            "death.fell.accident.generic".to_owned()
        }
        _ => plain,
    };
    let names = [player.info()].into_iter().chain(killer.map(|killer| killer.info.clone()));
    Text::translate(key, names.map(|who| shard.display_name(&who)).chain(weapon))
}

fn score_death(shard: &Shard, player: &Player, killer: Option<&Attacker>) {
    let name = &*player.handle.name;
    tally(shard, player, Criterion::DeathCount, 1);
    tally(shard, player, CustomStatistic::DEATHS, 1);
    shard.scoreboard.game_set(name, CustomStatistic::TIME_SINCE_DEATH.into(), 0);
    if let Some(killer) = killer.filter(|killer| killer.info.uuid != player.handle.uuid) {
        tally(shard, player, Statistic::KilledBy(killer.info.kind), 1);
        score_kill(shard, killer, name, EntityType::PLAYER);
    }
}

/// Scores go by name, so the killer may be in another region by now, or gone. Only players score.
fn score_kill(shard: &Shard, killer: &Attacker, victim: &str, kind: EntityType) {
    let Some((killer, _)) = &killer.info.player else { return };
    let board = &shard.scoreboard;
    let score = |criterion: Criterion| board.game_add(&**killer, criterion, 1);
    score(Criterion::TotalKillCount);
    score(Statistic::Killed(kind).into());
    if kind == EntityType::PLAYER {
        score(CustomStatistic::PLAYER_KILLS.into());
        score(Criterion::PlayerKillCount);
    } else {
        score(CustomStatistic::MOB_KILLS.into());
    }
    let color_of = |holder: &str| board.team_of(holder)?.options.color;
    if let Some(color) = color_of(victim) {
        score(Criterion::TeamKill(color));
    }
    if let Some(color) = color_of(killer) {
        board.game_add(victim, Criterion::KilledByTeam(color), 1);
    }
}
