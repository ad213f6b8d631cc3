//! Objectives, display slots and teams, which only the global tick can change.

use std::sync::Arc;

use mlua::Result;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use terrane_data::{NamedColor, Style};
use terrane_scoreboard::{
    CollisionRule, Criterion, DisplaySlot, NumberFormat, Objective, RenderType, Team, Visibility,
};

use super::convert::{Shaped, Words};
use super::messages::one_of;
use super::object::{Answer, Object};
use super::refusal::{Outcome, invalid};

const WHAT: &str = "objectives, display slots and teams";

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    Default,
    Blank,
    Fixed(Words),
    Styled(Json),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ObjectiveChange {
    display_name: Option<Words>,
    render_type: Option<String>,
    auto_update: Option<bool>,
    number_format: Option<Format>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TeamChange {
    display_name: Option<Words>,
    color: Option<String>,
    prefix: Option<Words>,
    suffix: Option<Words>,
    friendly_fire: Option<bool>,
    see_friendly_invisibles: Option<bool>,
    collision_rule: Option<String>,
    name_tag_visibility: Option<String>,
    death_message_visibility: Option<String>,
}

pub(super) fn install(board: &Object<'_>) -> Result<()> {
    board.method("objectives", |scope, ()| {
        Ok(Answer(scope.shard().scoreboard.structure().objectives().map(|it| &*it.name).collect()))
    })?;
    board.method("teams", |scope, ()| {
        Ok(Answer(scope.shard().scoreboard.structure().teams().map(|it| &*it.name).collect()))
    })?;
    board.method("get_objective", |scope, name: String| {
        Ok(scope.shard().scoreboard.structure().objective(&name).ok().map(|it| objective_data(it)))
    })?;
    board.method("get_team", |scope, name: String| {
        Ok(scope.shard().scoreboard.structure().team(&name).ok().map(|it| team_data(it)))
    })?;
    board.method("get_display", |scope, name: String| {
        Ok(scope
            .shard()
            .scoreboard
            .structure()
            .displayed(slot(&name)?)
            .map(|it| it.name.to_string()))
    })?;
    board.method("set_display", |scope, (name, objective): (String, Option<String>)| {
        scope.shard().scoreboard.set_display(
            scope.global(WHAT)?.token(),
            slot(&name)?,
            objective.as_deref(),
        )?;
        Ok(())
    })?;
    board.method("remove_objective", |scope, name: String| {
        Ok(scope.shard().scoreboard.remove_objective(scope.global(WHAT)?.token(), &name).is_ok())
    })?;
    board.method("remove_team", |scope, name: String| {
        Ok(scope.shard().scoreboard.remove_team(scope.global(WHAT)?.token(), &name).is_ok())
    })?;

    board.method("ensure_objective", |scope, (name, criterion, Shaped(change)): (String, Option<String>, Shaped<ObjectiveChange>)| {
        let (board, token) = (&scope.shard().scoreboard, scope.global(WHAT)?.token());
        let parse = |name: String| Criterion::from_name(&name).ok_or_else(|| invalid(format!("there is no criterion {name:?}")));
        let (criterion, format) = (criterion.map(parse).transpose()?, change.number_format.map(Format::restore).transpose()?);
        let render_type = change.render_type.map(|it| one_of(&it, [RenderType::Integer, RenderType::Hearts], render_name)).transpose()?;
        match board.structure().objective(&name).map(|it| it.criterion) {
            Ok(found) if criterion.is_some_and(|wanted| wanted != found) => {
                return Err(invalid(format!("objective '{name}' is there already, with the criterion {found}")));
            }
            Ok(_) => {}
            Err(_) => _ = board.add_objective(token, &name, criterion.unwrap_or(Criterion::Dummy), None)?,
        }
        board.modify_objective(token, &name, |options| {
            set(&mut options.display_name, change.display_name.map(|it| it.0));
            set(&mut options.render_type, render_type);
            set(&mut options.auto_update, change.auto_update);
            set(&mut options.number_format, format);
        })?;
        Ok(())
    })?;

    board.method("ensure_team", |scope, (name, Shaped(change)): (String, Shaped<TeamChange>)| {
        let (board, token) = (&scope.shard().scoreboard, scope.global(WHAT)?.token());
        let color = |name: String| {
            (name != "reset").then(|| one_of(&name, NamedColor::ALL, NamedColor::name)).transpose()
        };
        let visibility = |name: Option<String>| {
            name.map(|it| one_of(&it, Visibility::ALL, Visibility::name)).transpose()
        };
        let (name_tags, deaths) =
            (visibility(change.name_tag_visibility)?, visibility(change.death_message_visibility)?);
        let collisions = change
            .collision_rule
            .map(|it| one_of(&it, CollisionRule::ALL, CollisionRule::name))
            .transpose()?;
        let color = change.color.map(color).transpose()?;
        if board.structure().team(&name).is_err() {
            board.add_team(token, &name, None)?;
        }
        board.modify_team(token, &name, |options| {
            set(&mut options.display_name, change.display_name.map(|it| it.0));
            set(&mut options.color, color);
            set(&mut options.prefix, change.prefix.map(|it| it.0));
            set(&mut options.suffix, change.suffix.map(|it| it.0));
            set(&mut options.friendly_fire, change.friendly_fire);
            set(&mut options.see_friendly_invisibles, change.see_friendly_invisibles);
            set(&mut options.collision_rule, collisions);
            set(&mut options.name_tag_visibility, name_tags);
            set(&mut options.death_message_visibility, deaths);
        })?;
        Ok(())
    })
}

impl Format {
    pub(super) fn restore(self) -> Outcome<Option<NumberFormat>> {
        Ok(match self {
            Self::Default => None,
            Self::Blank => Some(NumberFormat::Blank),
            Self::Fixed(Words(text)) => Some(NumberFormat::Fixed(text)),
            Self::Styled(style) => {
                Some(NumberFormat::Styled(Arc::new(Style::from_json(&style).map_err(invalid)?)))
            }
        })
    }
}

fn set<T>(place: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *place = value;
    }
}

fn slot(name: &str) -> Outcome<DisplaySlot> {
    DisplaySlot::from_name(name)
        .ok_or_else(|| invalid(format!("there is no display slot {name:?}")))
}

fn render_name(render_type: RenderType) -> &'static str {
    if render_type == RenderType::Hearts { "hearts" } else { "integer" }
}

fn objective_data(Objective { name, criterion, options, .. }: &Objective) -> Answer {
    let number_format = match &options.number_format {
        None => json!("default"),
        Some(NumberFormat::Blank) => json!("blank"),
        Some(NumberFormat::Fixed(text)) => json!({ "fixed": text.to_json() }),
        Some(NumberFormat::Styled(style)) => json!({ "styled": style.to_json() }),
    };
    Answer(json!({
        "name": name,
        "criterion": criterion.to_string(),
        "display_name": options.display_name.to_json(),
        "render_type": render_name(options.render_type),
        "auto_update": options.auto_update,
        "number_format": number_format,
    }))
}

fn team_data(Team { name, options, .. }: &Team) -> Answer {
    Answer(json!({
        "name": name,
        "display_name": options.display_name.to_json(),
        "color": options.color.map_or("reset", NamedColor::name),
        "prefix": options.prefix.to_json(),
        "suffix": options.suffix.to_json(),
        "friendly_fire": options.friendly_fire,
        "see_friendly_invisibles": options.see_friendly_invisibles,
        "collision_rule": options.collision_rule.name(),
        "name_tag_visibility": options.name_tag_visibility.name(),
        "death_message_visibility": options.death_message_visibility.name(),
    }))
}
