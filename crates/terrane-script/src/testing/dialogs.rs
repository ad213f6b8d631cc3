//! The dialog that a test's player has open, and answering it as a client would.

use serde_json::{Map, Value as Json, json};
use terrane_data::{ClientAnswer, Nbt, Text};
use terrane_protocol::serverbound::Play;

use super::client::FakeClient;
use super::stage::Outcome;

impl FakeClient {
    /// Its title, paragraphs and buttons, in plain English.
    pub(super) fn dialog_data(&self) -> Json {
        let Some(dialog) = self.dialog.as_ref().map(Nbt::to_json) else { return Json::Null };
        let texts = |list: &str, key: &str| {
            Vec::from_iter(items(&dialog[list]).iter().map(|it| plain(&it[key])))
        };
        json!({ "title": plain(&dialog["title"]), "body": texts("body", "contents"), "buttons": texts("actions", "label") })
    }

    /// An input that is not among `values` keeps its initial value.
    pub(super) fn answer_dialog(
        &mut self,
        label: &str,
        mut values: Map<String, Json>,
    ) -> Outcome<()> {
        let dialog = self
            .dialog
            .take()
            .ok_or_else(|| format!("{} has no dialog open", self.name))?
            .to_json();
        let button = items(&dialog["actions"]).iter().find(|it| plain(&it["label"]) == label);
        let mut answer = button.ok_or_else(|| format!("the dialog has no button {label:?}"))?["action"]["additions"].clone();
        for input in items(&dialog["inputs"]) {
            let key = input["key"].as_str().unwrap_or_default();
            answer[key] = values.remove(key).unwrap_or_else(|| initial_value(input));
        }
        if let Some(key) = values.keys().next() {
            return Err(format!("the dialog has no input {key:?}"));
        }
        let mut bytes = Vec::new();
        Nbt::from_json(answer).ok_or("a value cannot be sent")?.write(&mut bytes);
        self.send(Play::Answer(Box::new(ClientAnswer::Dialog(bytes.into()))));
        Ok(())
    }
}

fn initial_value(input: &Json) -> Json {
    let options = items(&input["options"]);
    if let Some(option) = options.iter().find(|it| it["initial"] == 1).or(options.first()) {
        return option["id"].clone();
    }
    let middle = || {
        input["start"]
            .as_f64()
            .zip(input["end"].as_f64())
            .map(|(start, end)| start.midpoint(end))
            .into()
    };
    input.get("initial").cloned().unwrap_or_else(middle)
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn plain(text: &Json) -> String {
    Text::from_json(text).unwrap_or_default().to_string()
}
