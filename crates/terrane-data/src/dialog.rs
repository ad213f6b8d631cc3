//! The game's dialogs: a form that the client shows, and sends back with the button that was pressed.
//!
//! A client disconnects over a dialog that it cannot read, and can answer anything. So a dialog is
//! checked before it is sent, and an answer is checked against its dialog.

use serde_json::{Map, Value, json};

use crate::{Nbt, Text};

const MAX_PARTS: usize = 256;
const MAX_TEXT_LENGTH: u32 = 8192;
const MAX_KEY_BYTES: usize = 64;
/// The keys under which an answer names its dialog and its button. No input can have them.
const SERIAL_KEY: &str = "terrane:serial";
const BUTTON_KEY: &str = "terrane:button";

/// A form.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Dialog {
    pub title: Text,
    pub paragraphs: Vec<Text>,
    pub inputs: Vec<DialogInput>,
    pub buttons: Vec<DialogButton>,
    /// How many buttons stand side by side.
    pub columns: u8,
    /// Whether the escape key closes it, with no answer.
    pub can_close: bool,
}

/// Pressing one closes the dialog, and answers with its id.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct DialogButton {
    pub id: String,
    pub label: Text,
    pub tooltip: Option<Text>,
}

/// Something to fill in, whose value is answered under its key.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct DialogInput {
    pub key: String,
    pub label: Text,
    pub kind: InputKind,
}

/// What an input takes, and its value at first.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum InputKind {
    Text { initial: String, max_length: u32 },
    Flag { initial: bool },
    Choice { choices: Vec<String>, initial: Option<String> },
    Number { min: f32, max: f32, step: Option<f32>, initial: Option<f32> },
}

impl Dialog {
    /// The id of the click action that answers come with.
    pub const ANSWER_ID: &str = "terrane:dialog";

    /// The error says why no client would take it.
    pub fn check(&self) -> Result<(), String> {
        if self.buttons.is_empty() {
            return Err("a dialog needs a button".into());
        }
        if self.paragraphs.len().max(self.inputs.len()).max(self.buttons.len()) > MAX_PARTS {
            return Err(format!(
                "a dialog has at most {MAX_PARTS} paragraphs, inputs and buttons of each"
            ));
        }
        if self.columns == 0 {
            return Err("a dialog has at least 1 column".into());
        }
        for (index, input) in self.inputs.iter().enumerate() {
            if self.inputs[..index].iter().any(|earlier| earlier.key == input.key) {
                return Err(format!("two inputs have the key {:?}", input.key));
            }
            input.check().map_err(|why| format!("the input {:?}: {why}", input.key))?;
        }
        Ok(())
    }

    /// As a client takes it. Its answer will carry `serial`.
    pub fn to_nbt(&self, serial: i32) -> Nbt {
        let paragraph =
            |text: &Text| json!({ "type": "minecraft:plain_message", "contents": text.to_json() });
        let button = |(index, button): (usize, &DialogButton)| {
            let additions = json!({ SERIAL_KEY: serial, BUTTON_KEY: index });
            json!({
                "label": button.label.to_json(),
                "tooltip": button.tooltip.as_ref().map(Text::to_json),
                "action": { "type": "minecraft:dynamic/custom", "id": Self::ANSWER_ID, "additions": additions },
            })
        };
        let dialog = json!({
            "type": "minecraft:multi_action",
            "title": self.title.to_json(),
            "body": Vec::from_iter(self.paragraphs.iter().map(paragraph)),
            "inputs": Vec::from_iter(self.inputs.iter().map(DialogInput::to_json)),
            "actions": Vec::from_iter(self.buttons.iter().enumerate().map(button)),
            "columns": self.columns,
            "can_close_with_escape": self.can_close,
            "pause": false,
        });
        Nbt::from_json(dialog).expect("no list holds a null")
    }

    /// The id of the button, and the inputs' values by key. It is `None` unless an honest client
    /// could have given this answer to the dialog that was sent with `serial`.
    pub fn read_answer(&self, serial: i32, answer: &Nbt) -> Option<(&str, Map<String, Value>)> {
        if answer.get(SERIAL_KEY)?.as_i64()? != i64::from(serial) {
            return None;
        }
        let button = self.buttons.get(usize::try_from(answer.get(BUTTON_KEY)?.as_i64()?).ok()?)?;
        let mut values = Map::new();
        for input in &self.inputs {
            values.insert(input.key.clone(), input.kind.read(answer.get(&input.key)?)?);
        }
        Some((&button.id, values))
    }
}

impl DialogInput {
    fn check(&self) -> Result<(), String> {
        let is_plain = self.key.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        if !is_plain || !(1..=MAX_KEY_BYTES).contains(&self.key.len()) {
            return Err(format!("a key is 1 to {MAX_KEY_BYTES} letters, digits or _"));
        }
        match &self.kind {
            InputKind::Text { max_length, .. } if !(1..=MAX_TEXT_LENGTH).contains(max_length) => {
                Err(format!("max_length is from 1 to {MAX_TEXT_LENGTH}"))
            }
            InputKind::Text { initial, max_length }
                if initial.encode_utf16().count() > *max_length as usize =>
            {
                Err("its initial text is longer than max_length".into())
            }
            InputKind::Choice { choices, .. } if !(1..=MAX_PARTS).contains(&choices.len()) => {
                Err(format!("it needs 1 to {MAX_PARTS} choices"))
            }
            InputKind::Choice { choices, .. }
                if (1..choices.len()).any(|at| choices[..at].contains(&choices[at])) =>
            {
                Err("two of its choices are the same".into())
            }
            InputKind::Choice { choices, initial: Some(initial) } if !choices.contains(initial) => {
                Err("its initial value is not among its choices".into())
            }
            &InputKind::Number { min, max, step, initial } => {
                let is_range = min < max && (max - min).is_finite();
                if !is_range || step.is_some_and(|step| !(step > 0.0 && step.is_finite())) {
                    Err("min must be below max, and step above 0".into())
                } else if initial.is_some_and(|initial| !(min..=max).contains(&initial)) {
                    Err("its initial value is not between min and max".into())
                } else {
                    Ok(())
                }
            }
            _ => Ok(()),
        }
    }

    fn to_json(&self) -> Value {
        let mut input = match &self.kind {
            InputKind::Text { initial, max_length } => {
                json!({ "type": "minecraft:text", "initial": initial, "max_length": max_length })
            }
            InputKind::Flag { initial } => {
                json!({ "type": "minecraft:boolean", "initial": initial })
            }
            InputKind::Choice { choices, initial } => {
                let option =
                    |id: &String| json!({ "id": id, "initial": initial.as_ref() == Some(id) });
                json!({ "type": "minecraft:single_option", "options": Vec::from_iter(choices.iter().map(option)) })
            }
            InputKind::Number { min, max, step, initial } => {
                json!({ "type": "minecraft:number_range", "start": min, "end": max, "step": step, "initial": initial })
            }
        };
        input["key"] = self.key.as_str().into();
        input["label"] = self.label.to_json();
        input
    }
}

impl InputKind {
    fn read(&self, given: &Nbt) -> Option<Value> {
        match self {
            Self::Text { max_length, .. } => {
                let text = given
                    .as_str()
                    .filter(|it| it.encode_utf16().count() <= *max_length as usize)?;
                Some(text.replace(|it: char| it.is_control() || it == '§', "").into())
            }
            Self::Flag { .. } => Some((given.as_i64()? != 0).into()),
            Self::Choice { choices, .. } => choices
                .iter()
                .find(|it| Some(it.as_str()) == given.as_str())
                .map(|it| it.as_str().into()),
            Self::Number { min, max, .. } => {
                given.as_f64().filter(|&it| (*min..=*max).contains(&(it as f32))).map(Value::from)
            }
        }
    }
}
