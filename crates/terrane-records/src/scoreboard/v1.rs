//! Version 1 of the scoreboard's records.
//!
//! These structs are frozen: to change one, add the next version and a migration. They hold no
//! live type but names. Choices are stored by name and text as JSON, so both can grow.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::{NamedColor, Style, Text};
use terrane_scoreboard::{
    CollisionRule, Criterion, DisplaySlot, Header, Id, MemberPage, Name, NumberFormat, Objective,
    ObjectiveOptions, RenderType, Score, ScorePage, Team, TeamOptions, Visibility,
};
use terrane_store::Record;

use super::LoadError;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    ids_used: u64,
    /// Slot and objective.
    displays: Vec<(String, Name)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ObjectiveV1 {
    name: Name,
    criterion: String,
    display_name: JsonV1,
    hearts: bool,
    auto_update: bool,
    number_format: Option<NumberFormatV1>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TeamV1 {
    name: Name,
    display_name: JsonV1,
    color: Option<String>,
    prefix: JsonV1,
    suffix: JsonV1,
    friendly_fire: bool,
    see_friendly_invisibles: bool,
    collision_rule: String,
    name_tag_visibility: String,
    death_message_visibility: String,
}

/// Sorted by holder.
#[derive(Serialize, Deserialize)]
pub(super) struct ScoresV1(Vec<ScoreV1>);

/// Holder and team, sorted.
#[derive(Serialize, Deserialize)]
pub(super) struct MembersV1(pub Vec<(Name, Name)>);

#[derive(Serialize, Deserialize)]
struct ScoreV1 {
    holder: Name,
    value: i32,
    enabled: bool,
    display_name: Option<JsonV1>,
    number_format: Option<NumberFormatV1>,
}

#[derive(Serialize, Deserialize)]
enum NumberFormatV1 {
    Blank,
    Styled(JsonV1),
    Fixed(JsonV1),
}

#[derive(Serialize, Deserialize)]
struct JsonV1(String);

impl Record for HeaderV1 {
    const NAME: &str = "terrane:scoreboard";
    const VERSION: u16 = 1;
}

impl Record for ObjectiveV1 {
    const NAME: &str = "terrane:objective";
    const VERSION: u16 = 1;
}

impl Record for TeamV1 {
    const NAME: &str = "terrane:team";
    const VERSION: u16 = 1;
}

impl Record for ScoresV1 {
    const NAME: &str = "terrane:scores";
    const VERSION: u16 = 1;
}

impl Record for MembersV1 {
    const NAME: &str = "terrane:team_members";
    const VERSION: u16 = 1;
}

impl HeaderV1 {
    pub fn of(header: Header) -> Self {
        let displays = header.displays.into_iter().map(|(slot, name)| (slot.to_string(), name));
        Self { ids_used: header.ids_used, displays: displays.collect() }
    }

    pub fn restore(self) -> Result<Header, LoadError> {
        let mut displays = Vec::new();
        for (slot, objective) in self.displays {
            displays.push((known("display slot", &slot, DisplaySlot::from_name)?, objective));
        }
        Ok(Header { ids_used: self.ids_used, displays })
    }
}

impl ObjectiveV1 {
    pub fn of(Objective { name, criterion, options, .. }: &Objective) -> Self {
        Self {
            name: name.clone(),
            criterion: criterion.to_string(),
            display_name: JsonV1::of(&options.display_name),
            hearts: options.render_type == RenderType::Hearts,
            auto_update: options.auto_update,
            number_format: options.number_format.as_ref().map(NumberFormatV1::of),
        }
    }

    pub fn restore(self, id: Id) -> Result<Objective, LoadError> {
        let criterion = known("criterion", &self.criterion, Criterion::from_name)?;
        let options = ObjectiveOptions {
            display_name: self.display_name.text(),
            render_type: if self.hearts { RenderType::Hearts } else { RenderType::Integer },
            auto_update: self.auto_update,
            number_format: self.number_format.map(NumberFormatV1::restore),
        };
        Ok(Objective { name: self.name, criterion, options, id })
    }
}

impl TeamV1 {
    pub fn of(Team { name, options, .. }: &Team) -> Self {
        Self {
            name: name.clone(),
            display_name: JsonV1::of(&options.display_name),
            color: options.color.map(|color| color.name().into()),
            prefix: JsonV1::of(&options.prefix),
            suffix: JsonV1::of(&options.suffix),
            friendly_fire: options.friendly_fire,
            see_friendly_invisibles: options.see_friendly_invisibles,
            collision_rule: options.collision_rule.name().into(),
            name_tag_visibility: options.name_tag_visibility.name().into(),
            death_message_visibility: options.death_message_visibility.name().into(),
        }
    }

    pub fn restore(self, id: Id) -> Result<Team, LoadError> {
        let visibility = |name| known("visibility", name, Visibility::from_name);
        let color = self.color.map(|name| known("colour", &name, NamedColor::from_name));
        let options = TeamOptions {
            display_name: self.display_name.text(),
            color: color.transpose()?,
            prefix: self.prefix.text(),
            suffix: self.suffix.text(),
            friendly_fire: self.friendly_fire,
            see_friendly_invisibles: self.see_friendly_invisibles,
            collision_rule: known("rule", &self.collision_rule, CollisionRule::from_name)?,
            name_tag_visibility: visibility(&self.name_tag_visibility)?,
            death_message_visibility: visibility(&self.death_message_visibility)?,
        };
        Ok(Team { name: self.name, options, id })
    }
}

impl ScoresV1 {
    pub fn of(page: &ScorePage) -> Self {
        let scores = page.iter().map(|(holder, score)| ScoreV1 {
            holder: holder.clone(),
            value: score.value,
            enabled: score.enabled,
            display_name: score.display_name.as_ref().map(JsonV1::of),
            number_format: score.number_format.as_ref().map(NumberFormatV1::of),
        });
        let mut scores: Vec<_> = scores.collect();
        scores.sort_unstable_by(|a, b| a.holder.cmp(&b.holder));
        Self(scores)
    }

    pub fn restore(self) -> ScorePage {
        let scores = self.0.into_iter().map(|saved| {
            let score = Score {
                value: saved.value,
                enabled: saved.enabled,
                display_name: saved.display_name.map(JsonV1::text),
                number_format: saved.number_format.map(NumberFormatV1::restore),
            };
            (saved.holder, score)
        });
        Arc::new(scores.collect())
    }
}

impl MembersV1 {
    pub fn of(page: &MemberPage) -> Self {
        let members = page.members().map(|(holder, team)| (holder.clone(), team.clone()));
        let mut members: Vec<_> = members.collect();
        members.sort_unstable();
        Self(members)
    }
}

impl NumberFormatV1 {
    fn of(format: &NumberFormat) -> Self {
        match format {
            NumberFormat::Blank => Self::Blank,
            NumberFormat::Styled(style) => Self::Styled(JsonV1(style.to_json().to_string())),
            NumberFormat::Fixed(text) => Self::Fixed(JsonV1::of(text)),
        }
    }

    fn restore(self) -> NumberFormat {
        match self {
            Self::Blank => NumberFormat::Blank,
            Self::Styled(json) => {
                NumberFormat::Styled(json.read(Style::from_json).unwrap_or_default().into())
            }
            Self::Fixed(json) => NumberFormat::Fixed(json.text()),
        }
    }
}

impl JsonV1 {
    fn of(text: &Text) -> Self {
        Self(text.to_json().to_string())
    }

    fn text(self) -> Text {
        self.read(Text::from_json).unwrap_or_else(|| Text::literal(self.0))
    }

    /// Code can build text that the reader refuses, such as a deep prefix inside a display name.
    /// That must not keep a world from starting.
    fn read<T, E: ToString>(&self, convert: fn(&serde_json::Value) -> Result<T, E>) -> Option<T> {
        let json = serde_json::from_str(&self.0).map_err(|error| error.to_string());
        json.and_then(|json| convert(&json).map_err(|error| error.to_string()))
            .inspect_err(|why| tracing::warn!("A saved scoreboard text lost its styling: {why}"))
            .ok()
    }
}

fn known<T>(what: &str, name: &str, find: impl FnOnce(&str) -> Option<T>) -> Result<T, LoadError> {
    find(name).ok_or_else(|| LoadError::unknown(what, name))
}
