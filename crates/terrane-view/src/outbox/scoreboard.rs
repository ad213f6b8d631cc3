//! The scoreboard's changes, as packets.

use terrane_data::EntityId;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{self as wire, ObjectiveAction, TeamAction};
use terrane_scoreboard::{
    Change, CollisionRule, DisplaySlot, NumberFormat, Objective, RenderType, Team, Visibility,
};

use super::Outbox;

/// Holders for one packet: at their longest, half of what a frame takes.
const HOLDERS_PER_PACKET: usize = 32;

impl Outbox {
    pub fn broadcast_scoreboard(&mut self, changes: &[Change]) {
        for change in changes {
            write(change, self.framing, &mut self.shared);
        }
        if changes
            .iter()
            .any(|it| matches!(it, Change::SetDisplay { slot: DisplaySlot::Sidebar, .. }))
        {
            self.restore_sidebars();
        }
    }

    pub fn send_scoreboard(&mut self, to: EntityId, changes: &[Change]) {
        self.write(to, |framing, out| {
            for change in changes {
                write(change, framing, out);
            }
        });
    }
}

fn write(change: &Change, framing: Framing, out: &mut Vec<u8>) {
    let objective = |name, action| wire::Objective { name, action };
    fn team<'a>(name: &'a str, action: TeamAction<'a>) -> wire::Team<'a> {
        wire::Team { name, action }
    }
    match change {
        Change::AddObjective(new) => {
            framing.write(out, &objective(&new.name, ObjectiveAction::Add(objective_info(new))));
        }
        Change::UpdateObjective(new) => {
            framing.write(out, &objective(&new.name, ObjectiveAction::Update(objective_info(new))));
        }
        Change::RemoveObjective(name) => {
            framing.write(out, &objective(name, ObjectiveAction::Remove))
        }
        Change::SetDisplay { slot, objective } => {
            let (slot, objective) = (display_slot(*slot), objective.as_deref());
            framing.write(out, &wire::DisplayObjective { slot, objective });
        }
        &Change::SetScore {
            ref holder,
            ref objective,
            value,
            ref display_name,
            ref number_format,
        } => {
            let (display_name, number_format) = (display_name.as_ref(), format(number_format));
            framing
                .write(out, &wire::Score { holder, objective, value, display_name, number_format });
        }
        Change::ResetScore { holder, objective } => {
            framing.write(out, &wire::ResetScore { holder, objective: Some(objective) });
        }
        Change::AddTeam(new) => {
            framing.write(out, &team(&new.name, TeamAction::Add(team_info(new), &[])))
        }
        Change::UpdateTeam(new) => {
            framing.write(out, &team(&new.name, TeamAction::Update(team_info(new))))
        }
        Change::RemoveTeam(name) => framing.write(out, &team(name, TeamAction::Remove)),
        Change::Join { team: name, holders } | Change::Leave { team: name, holders } => {
            let holders: Vec<_> = holders.iter().map(|name| &**name).collect();
            let action = if matches!(change, Change::Join { .. }) {
                TeamAction::Join
            } else {
                TeamAction::Leave
            };
            holders
                .chunks(HOLDERS_PER_PACKET)
                .for_each(|some| framing.write(out, &team(name, action(some))));
        }
    }
}

fn format(format: &Option<NumberFormat>) -> Option<wire::NumberFormat<'_>> {
    Some(match format.as_ref()? {
        NumberFormat::Blank => wire::NumberFormat::Blank,
        NumberFormat::Styled(style) => wire::NumberFormat::Styled(style),
        NumberFormat::Fixed(text) => wire::NumberFormat::Fixed(text),
    })
}

fn display_slot(slot: DisplaySlot) -> wire::DisplaySlot {
    match slot {
        DisplaySlot::List => wire::DisplaySlot::List,
        DisplaySlot::Sidebar => wire::DisplaySlot::Sidebar,
        DisplaySlot::BelowName => wire::DisplaySlot::BelowName,
        DisplaySlot::TeamSidebar(color) => wire::DisplaySlot::TeamSidebar(color),
    }
}

fn objective_info(Objective { options, .. }: &Objective) -> wire::ObjectiveInfo<'_> {
    wire::ObjectiveInfo {
        display_name: &options.display_name,
        hearts: options.render_type == RenderType::Hearts,
        number_format: format(&options.number_format),
    }
}

fn team_info(Team { options, .. }: &Team) -> wire::TeamInfo<'_> {
    wire::TeamInfo {
        display_name: &options.display_name,
        friendly_fire: options.friendly_fire,
        see_friendly_invisibles: options.see_friendly_invisibles,
        name_tag_visibility: match options.name_tag_visibility {
            Visibility::Always => wire::NameTagVisibility::Always,
            Visibility::Never => wire::NameTagVisibility::Never,
            Visibility::HideForOtherTeams => wire::NameTagVisibility::HideForOtherTeams,
            Visibility::HideForOwnTeam => wire::NameTagVisibility::HideForOwnTeam,
        },
        collision_rule: match options.collision_rule {
            CollisionRule::Always => wire::CollisionRule::Always,
            CollisionRule::Never => wire::CollisionRule::Never,
            CollisionRule::PushOtherTeams => wire::CollisionRule::PushOtherTeams,
            CollisionRule::PushOwnTeam => wire::CollisionRule::PushOwnTeam,
        },
        color: options.color,
        prefix: &options.prefix,
        suffix: &options.suffix,
    }
}
