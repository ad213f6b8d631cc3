//! A sidebar that one player sees in place of the scoreboard's. It lasts until the player leaves.

use terrane_data::EntityId;
use terrane_protocol::clientbound::{
    DisplayObjective, DisplaySlot, NumberFormat, Objective, ObjectiveAction, ObjectiveInfo,
    ResetScore, Score,
};
use terrane_world::Sidebar;

use super::Outbox;

impl Outbox {
    /// Sends only what differs from the player's last sidebar.
    pub fn set_sidebar(&mut self, player: EntityId, new: Sidebar) {
        let objective = |action| Objective { name: Sidebar::OBJECTIVE, action };
        let info = ObjectiveInfo {
            display_name: &new.title,
            hearts: false,
            number_format: Some(NumberFormat::Blank),
        };
        let old = self.sidebars.remove(&player);
        match &old {
            None => {
                self.send(player, &objective(ObjectiveAction::Add(info)));
                self.send(player, &shown(Some(Sidebar::OBJECTIVE)));
            }
            Some(old) if old.title != new.title => {
                self.send(player, &objective(ObjectiveAction::Update(info)))
            }
            Some(_) => {}
        }
        let old = old.unwrap_or_default().lines;
        for at in (0..old.len().max(new.lines.len())).filter(|&at| old.get(at) != new.lines.get(at))
        {
            let holder = &format!("line {at}");
            let value = (Sidebar::MAX_LINES - at) as i32;
            match new.lines.get(at) {
                None => {
                    self.send(player, &ResetScore { holder, objective: Some(Sidebar::OBJECTIVE) })
                }
                display_name => self.send(
                    player,
                    &Score {
                        holder,
                        objective: Sidebar::OBJECTIVE,
                        value,
                        display_name,
                        number_format: None,
                    },
                ),
            }
        }
        self.sidebars.insert(player, new);
    }

    /// Gives the player the scoreboard's own sidebar back. The client must have its objective.
    pub fn clear_sidebar(&mut self, player: EntityId, objective: Option<&str>) {
        if self.sidebars.remove(&player).is_some() {
            self.send(
                player,
                &Objective { name: Sidebar::OBJECTIVE, action: ObjectiveAction::Remove },
            );
            self.send(player, &shown(objective));
        }
    }

    /// Call when everybody has been sent another sidebar.
    pub(super) fn restore_sidebars(&mut self) {
        for player in Vec::from_iter(self.sidebars.keys().copied()) {
            self.send(player, &shown(Some(Sidebar::OBJECTIVE)));
        }
    }
}

fn shown(objective: Option<&str>) -> DisplayObjective<'_> {
    DisplayObjective { slot: DisplaySlot::Sidebar, objective }
}
