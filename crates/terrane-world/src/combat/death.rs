//! A death: its message, its drops and the scores that it changes.

use terrane_data::{EntityType, Text};
use terrane_protocol::clientbound::{DeathScreen, EntityStatus};
use terrane_scoreboard::{Criterion, CustomStatistic, Statistic};

use super::{Attacker, Cause, Damage};
use crate::entity::Mob;
use crate::player::{News, Player};
use crate::plugin::{Detail, Event, EventKind, Held};
use crate::region::Region;
use crate::{Experience, Game};

/// How long a body is seen falling over.
const CORPSE_TICKS: u8 = 20;

impl Player {
    pub(crate) fn is_dead(&self) -> bool {
        self.state.vitals.health <= 0.0
    }

    pub(crate) fn die(
        &mut self,
        region: &mut Region<'_, '_>,
        damage: &Damage,
        by: Option<Held<'_>>,
    ) {
        let (game, rules) = (region.game(), region.game().rules());
        self.state.edit().vitals.health = 0.0;
        (self.corpse_ticks, self.using) = (CORPSE_TICKS, None);
        self.close_container(region);
        let killer = self.wounds.credited().cloned();
        self.score_death(game, killer.as_ref());
        let message =
            rules.show_death_messages.then(|| self.obituary(game, damage, killer.as_ref()));
        let (message, keeps_inventory) = raise_death(
            region,
            Held::Player(self),
            by,
            killer,
            damage.cause,
            (message, rules.keep_inventory),
        );
        if !keeps_inventory {
            self.drop_everything(region);
            self.state.edit().experience = Experience::default();
        }
        self.show_status();
        if !self.reborn {
            self.send(&DeathScreen {
                entity: self.handle.id,
                message: &message.clone().unwrap_or_default(),
            });
        }
        message.into_iter().for_each(|message| self.report(News::Died(message)));
    }

    fn score_death(&self, game: &Game, killer: Option<&Attacker>) {
        let (board, name) = (&game.scoreboard, &*self.handle.name);
        self.tally(game, Criterion::DeathCount, 1);
        self.tally(game, CustomStatistic::DEATHS, 1);
        board.game_set(name, CustomStatistic::TIME_SINCE_DEATH.into(), 0);
        let Some(killer) = killer.filter(|killer| killer.info.uuid != self.handle.uuid) else {
            return;
        };
        self.tally(game, Statistic::KilledBy(killer.info.kind), 1);
        score_kill(game, killer, name, EntityType::PLAYER);
    }

    fn obituary(&self, game: &Game, damage: &Damage, killer: Option<&Attacker>) -> Text {
        let plain = format!("death.attack.{}", damage.cause.names().1);
        let weapon = damage.attacker.as_ref().and_then(|attacker| attacker.weapon.clone());
        let key = match (&damage.attacker, killer, damage.cause) {
            (Some(_), ..) if weapon.is_some() => plain + ".item",
            (None, Some(_), Cause::Fall) => "death.fell.assist".to_owned(),
            (None, Some(_), _) => plain + ".player",
            (None, None, Cause::Fall) if damage.amount > 2.0 => {
                "death.fell.accident.generic".to_owned()
            }
            _ => plain,
        };
        let names = [self.info()].into_iter().chain(killer.map(|killer| killer.info.clone()));
        Text::translate(key, names.map(|who| game.display_name(&who)).chain(weapon))
    }
}

impl Mob {
    pub(crate) fn tell_of_death(
        &mut self,
        region: &mut Region<'_, '_>,
        cause: Cause,
        by: Option<Held<'_>>,
    ) {
        let killer = self.stir.as_ref().and_then(|stir| stir.wounds.credited()).cloned();
        raise_death(region, Held::Mob(self), by, killer, cause, (None, false));
    }

    /// It is removed, with its scores, once it has fallen over.
    pub(crate) fn die(&mut self, game: &Game) {
        self.gesture(game, &EntityStatus { entity: self.id, status: EntityStatus::DIED });
        self.stir().corpse_ticks = CORPSE_TICKS;
        if let Some(killer) = self.stir().wounds.credited().cloned() {
            score_kill(game, &killer, &self.uuid.to_string(), self.state.kind);
        }
    }
}

/// Returns what the plugins leave of the message, and of whether the inventory is kept.
fn raise_death(
    region: &mut Region<'_, '_>,
    victim: Held<'_>,
    by: Option<Held<'_>>,
    killer: Option<Attacker>,
    cause: Cause,
    (message, keeps_inventory): (Option<Text>, bool),
) -> (Option<Text>, bool) {
    if !region.game().plugins.listen_for(EventKind::Death) {
        return (message, keeps_inventory);
    }
    let detail = Detail::Death { cause: cause.names().0, message, keeps_inventory };
    let mut event = Event::new(EventKind::Death, Some(victim.info()), detail);
    event.other = killer.map(|killer| killer.info);
    region.raise(&mut event, victim, by, None);
    match event.detail {
        Detail::Death { message, keeps_inventory, .. } => (message, keeps_inventory),
        _ => (None, keeps_inventory),
    }
}

/// Scores go by name, so the killer may be in another region by now, or gone. Only players score.
fn score_kill(game: &Game, killer: &Attacker, victim: &str, kind: EntityType) {
    let Some((killer, _)) = &killer.info.player else { return };
    let (board, was_player) = (&game.scoreboard, kind == EntityType::PLAYER);
    let color_of = |holder: &str| board.team_of(holder)?.options.color;
    let kills = if was_player { CustomStatistic::PLAYER_KILLS } else { CustomStatistic::MOB_KILLS };
    [Criterion::TotalKillCount, Statistic::Killed(kind).into(), kills.into()]
        .into_iter()
        .chain(was_player.then_some(Criterion::PlayerKillCount))
        .chain(color_of(victim).map(Criterion::TeamKill))
        .for_each(|criterion| board.game_add(&**killer, criterion, 1));
    if let Some(color) = color_of(killer) {
        board.game_add(victim, Criterion::KilledByTeam(color), 1);
    }
}
