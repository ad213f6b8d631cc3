//! Dialogs as plain data.

use mlua::Result;
use serde::Deserialize;
use serde_json::Value as Json;
use terrane_data::{Dialog, DialogButton, DialogInput, InputKind};
use terrane_plugins::list;

use super::convert::{Shaped, Who, Words};
use super::object::Object;

const DEFAULT_MAX_LENGTH: u32 = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    name: String,
    title: Words,
    #[serde(default, deserialize_with = "list")]
    body: Vec<Words>,
    #[serde(default, deserialize_with = "list")]
    inputs: Vec<Input>,
    #[serde(deserialize_with = "list")]
    buttons: Vec<Button>,
    columns: Option<u8>,
    can_close: Option<bool>,
    #[serde(default)]
    data: Json,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Button {
    id: String,
    label: Words,
    tooltip: Option<Words>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum Input {
    Text {
        key: String,
        label: Words,
        initial: Option<String>,
        max_length: Option<u32>,
    },
    Boolean {
        key: String,
        label: Words,
        initial: Option<bool>,
    },
    Choice {
        key: String,
        label: Words,
        initial: Option<String>,
        #[serde(deserialize_with = "list")]
        choices: Vec<String>,
    },
    Number {
        key: String,
        label: Words,
        initial: Option<f32>,
        min: f32,
        max: f32,
        step: Option<f32>,
    },
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("show_dialog", |scope, (Who(player), Shaped(form)): (_, Shaped<Form>)| {
        let button = |Button { id, label, tooltip }| DialogButton {
            id,
            label: label.0,
            tooltip: tooltip.map(|it| it.0),
        };
        let dialog = Dialog {
            title: form.title.0,
            paragraphs: form.body.into_iter().map(|it| it.0).collect(),
            inputs: form.inputs.into_iter().map(DialogInput::from).collect(),
            buttons: form.buttons.into_iter().map(button).collect(),
            columns: form.columns.unwrap_or(2),
            can_close: form.can_close.unwrap_or(true),
        };
        scope.show_dialog(player, &form.name, &form.data, dialog)
    })?;
    ctx.method("close_dialog", |scope, Who(player)| scope.close_dialog(player))
}

impl From<Input> for DialogInput {
    fn from(input: Input) -> Self {
        let (key, Words(label), kind) = match input {
            Input::Text { key, label, initial, max_length } => {
                let max_length = max_length.unwrap_or(DEFAULT_MAX_LENGTH);
                (key, label, InputKind::Text { initial: initial.unwrap_or_default(), max_length })
            }
            Input::Boolean { key, label, initial } => {
                (key, label, InputKind::Flag { initial: initial == Some(true) })
            }
            Input::Choice { key, label, initial, choices } => {
                (key, label, InputKind::Choice { choices, initial })
            }
            Input::Number { key, label, initial, min, max, step } => {
                (key, label, InputKind::Number { min, max, step, initial })
            }
        };
        Self { key, label, kind }
    }
}
