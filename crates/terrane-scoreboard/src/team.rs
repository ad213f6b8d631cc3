//! A team and its options.

use terrane_data::{NamedColor, Text};

use crate::Name;
use crate::structure::Id;

/// A team, without its members: those are in [`Membership`](crate::Membership).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Team {
    /// The name that commands use.
    pub name: Name,
    /// All that can be changed.
    pub options: TeamOptions,
    /// What tells it from other teams that had this name.
    pub id: Id,
}

/// What can be changed about a [`Team`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct TeamOptions {
    pub display_name: Text,
    pub color: Option<NamedColor>,
    pub prefix: Text,
    pub suffix: Text,
    pub friendly_fire: bool,
    pub see_friendly_invisibles: bool,
    pub collision_rule: CollisionRule,
    pub name_tag_visibility: Visibility,
    pub death_message_visibility: Visibility,
}

/// Who sees members' name tags or death messages. The discriminant is the protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Visibility {
    Always,
    Never,
    HideForOtherTeams,
    HideForOwnTeam,
}

/// Whom members push. The discriminant is the protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CollisionRule {
    Always,
    Never,
    PushOtherTeams,
    PushOwnTeam,
}

impl Team {
    /// A member's name as chat shows it: between prefix and suffix, in the team's colour.
    pub fn decorate(&self, name: Text) -> Text {
        let TeamOptions { prefix, suffix, color, .. } = &self.options;
        let text = Text::empty().append(prefix.clone()).append(name).append(suffix.clone());
        match *color {
            Some(color) => text.color(color),
            None => text,
        }
    }
}

impl Visibility {
    /// Every value, in id order.
    pub const ALL: [Self; 4] =
        [Self::Always, Self::Never, Self::HideForOtherTeams, Self::HideForOwnTeam];

    /// The name in commands and saves.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::Never => "never",
            Self::HideForOtherTeams => "hideForOtherTeams",
            Self::HideForOwnTeam => "hideForOwnTeam",
        }
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|value| value.name() == name)
    }
}

impl CollisionRule {
    /// Every value, in id order.
    pub const ALL: [Self; 4] = [Self::Always, Self::Never, Self::PushOtherTeams, Self::PushOwnTeam];

    /// The name in commands and saves.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::Never => "never",
            Self::PushOtherTeams => "pushOtherTeams",
            Self::PushOwnTeam => "pushOwnTeam",
        }
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|value| value.name() == name)
    }
}

impl TeamOptions {
    pub(crate) fn new(display_name: Text) -> Self {
        Self {
            display_name,
            color: None,
            prefix: Text::empty(),
            suffix: Text::empty(),
            friendly_fire: true,
            see_friendly_invisibles: true,
            collision_rule: CollisionRule::Always,
            name_tag_visibility: Visibility::Always,
            death_message_visibility: Visibility::Always,
        }
    }

    /// Clients are not told who sees death messages.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        *other == Self { death_message_visibility: other.death_message_visibility, ..self.clone() }
    }
}
