//! A client has exactly the visible boss bars that list its player.

use terrane_data::{Uuid, offline_uuid};
use terrane_protocol::clientbound::{BossChange, BossEvent};
use terrane_world::{BossBar, BossBarChange, BossBars, PlayerHandle, Shard};

use super::Outbox;

impl Outbox {
    /// Shows a player their boss bars. Call it once, after the login packet: a new body keeps them.
    pub fn send_boss_bars(&mut self, to: &PlayerHandle, bars: &BossBars) {
        for (id, bar) in bars.iter().filter(|(_, bar)| bar.is_shown_to(to.uuid)) {
            self.send(to.id, &BossEvent { bar: uuid_of(id), change: addition(bar) });
        }
    }

    /// Tells each bar's players, old and new, what has changed since the last call.
    pub fn show_boss_bar_changes(&mut self, shard: &Shard) {
        for BossBarChange { id, before, after } in shard.take_boss_bar_changes() {
            let mut tell = |player: Uuid, change| {
                if let Some(player) = shard.player_by_id(player) {
                    self.send(player.id, &BossEvent { bar: uuid_of(&id), change });
                }
            };
            let [before, after] =
                [&before, &after].map(|bar| bar.as_deref().filter(|bar| bar.is_visible));
            for &player in before.iter().flat_map(|before| &before.players) {
                if !after.is_some_and(|after| after.is_shown_to(player)) {
                    tell(player, BossChange::Remove);
                }
            }
            let Some(after) = after else { continue };
            let updates = before.map(|before| updates(before, after)).unwrap_or_default();
            for &player in &after.players {
                if !before.is_some_and(|before| before.is_shown_to(player)) {
                    tell(player, addition(after));
                    continue;
                }
                for &update in &updates {
                    tell(player, update);
                }
            }
        }
    }
}

fn addition(bar: &BossBar) -> BossChange<'_> {
    BossChange::Add {
        name: &bar.name,
        progress: bar.progress(),
        color: bar.color,
        style: bar.style,
    }
}

fn updates<'a>(before: &BossBar, now: &'a BossBar) -> Vec<BossChange<'a>> {
    let mut updates = Vec::new();
    if now.name != before.name {
        updates.push(BossChange::Name(&now.name));
    }
    if now.progress() != before.progress() {
        updates.push(BossChange::Progress(now.progress()));
    }
    if (now.color, now.style) != (before.color, before.style) {
        updates.push(BossChange::Look(now.color, now.style));
    }
    updates
}

/// Clients know a bar by a UUID. Any hash of its id will do.
fn uuid_of(id: &str) -> Uuid {
    offline_uuid(id)
}
