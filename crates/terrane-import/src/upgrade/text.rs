//! Text. A part that Terrane or a client would refuse is left out, and the rest stays.

use serde_json::{Map, Value, json};
use terrane_data::{Components, Content, HoverEvent, Nbt, Style, Text};

use super::{names, since};
use crate::tally::{Tally, Topic};

/// Leaves room for the levels that chat and teams put around a name.
const MAX_DEPTH: usize = terrane_data::text::MAX_DEPTH - 8;

/// A sign sends eight texts as one piece of NBT, for which a client has only so much memory.
const MAX_LINE_BYTES: usize = 8 << 10;

/// Enough for the longest page that the game lets a book have.
const MAX_ITEM_TEXT_BYTES: usize = 100 << 10;

const BAD_JSON: &str = "malformed JSON, now shown as it is";
const BAD_PART: &str = "a malformed part, left out";
const BAD_STYLE: &str = "an unknown colour or style, left out";
const CLICK: &str = "a click action that is malformed or unsupported, left out";
const TOOLTIP: &str = "a tooltip that is malformed or unsupported, left out";
const TOOLTIP_ITEM: &str = "an item in a tooltip, now without its data";
const UNRESOLVED: &str = "a selector, score, NBT path or picture, now plain or left out";
const TOO_DEEP: &str = "a part that is nested too deeply, left out";
const TOO_LARGE: &str = "too large to send, now plain and perhaps shorter";

/// A sign's line, a name or a title. It is always safe to send and to save.
pub(crate) fn text(saved: &Nbt, version: i32, tally: &mut Tally) -> Text {
    let mut reader = Reader(tally);
    let text = reader.saved(saved, version);
    reader.bounded(text, MAX_LINE_BYTES)
}

/// The style keys of a compound. They were never JSON.
pub(crate) fn style(saved: &Nbt, tally: &mut Tally) -> Style {
    let mut reader = Reader(tally);
    let style = saved.to_json().as_object().map(|fields| reader.style(fields, 1));
    let sample = Text::empty().with_style(style.unwrap_or_default());
    reader.bounded(sample, MAX_LINE_BYTES).style().clone()
}

/// Text in an item's component, in its data form.
pub(super) fn in_item(saved: &Nbt, version: i32, tally: &mut Tally) -> Nbt {
    let mut reader = Reader(tally);
    let text = reader.saved(saved, version);
    data_form(&reader.bounded(text, MAX_ITEM_TEXT_BYTES)).0
}

/// The NBT that a client gets, and its length.
fn data_form(text: &Text) -> (Nbt, usize) {
    let mut bytes = Vec::new();
    text.write_nbt(&mut bytes);
    (Nbt::read(&mut &bytes[..]).unwrap_or_else(|_| "".into()), bytes.len())
}

type Object = Map<String, Value>;

struct Reader<'a>(&'a mut Tally);

impl Reader<'_> {
    fn saved(&mut self, saved: &Nbt, version: i32) -> Text {
        let Nbt::String(string) = saved else { return self.part(&saved.to_json(), 0) };
        if version >= since::NBT_TEXT {
            return Text::literal(string);
        }
        match serde_json::from_str(string) {
            // Old signs have this for an empty line.
            Ok(Value::Null) => Text::empty(),
            Ok(json @ (Value::String(_) | Value::Object(_))) => self.part(&json, 0),
            // A line such as `[1]` is more likely meant as it stands.
            Ok(Value::Array(parts)) if parts.iter().any(|it| it.is_string() || it.is_object()) => {
                self.part(&parts.into(), 0)
            }
            Err(_) if string.starts_with("{\"") || string.starts_with("[{") => {
                self.note(BAD_JSON, Text::literal(string))
            }
            _ => Text::literal(string),
        }
    }

    fn bounded(&mut self, text: Text, most_bytes: usize) -> Text {
        // No character takes more than twice its size in NBT.
        let surely_fits = most_bytes / 2 - 2;
        if text.as_plain().is_some_and(|plain| plain.len() <= surely_fits) {
            return text;
        }
        // An item's name is checked for all that a client cannot bear.
        let (data, bytes) = data_form(&text);
        if bytes <= most_bytes && Components::canonical_value("custom_name", data).is_ok() {
            return text;
        }
        let plain = text.to_string();
        self.note(TOO_LARGE, Text::literal(&plain[..plain.floor_char_boundary(surely_fits)]))
    }

    fn part(&mut self, json: &Value, depth: usize) -> Text {
        if depth >= MAX_DEPTH {
            return self.note(TOO_DEEP, Text::empty());
        }
        let depth = depth + 1;
        match json {
            Value::Array(parts) => {
                let mut parts = parts.iter().map(|part| self.part(part, depth));
                let first = parts.next().unwrap_or_default();
                parts.fold(first, Text::append)
            }
            Value::Object(fields) => {
                let (content, style) = (self.content(fields, depth), self.style(fields, depth));
                Text::new(content, style, self.parts(fields.get("extra"), depth))
            }
            _ => scalar(json).map_or_else(|| self.note(BAD_PART, Text::empty()), Text::literal),
        }
    }

    fn parts(&mut self, json: Option<&Value>, depth: usize) -> Vec<Text> {
        match json {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(parts)) => parts.iter().map(|part| self.part(part, depth)).collect(),
            Some(part) => vec![self.part(part, depth)],
        }
    }

    fn content(&mut self, fields: &Object, depth: usize) -> Content {
        let string = |key| fields.get(key).and_then(scalar);
        // A list of NBT has one type, so a string among compounds is a field without a name.
        if let Some(literal) = string("text").or_else(|| string("")) {
            Content::Literal(literal)
        } else if let Some(key) = string("translate") {
            let args = self.parts(fields.get("with"), depth);
            Content::Translate { key, fallback: string("fallback"), args }
        } else if let Some(action) = string("keybind") {
            Content::Keybind(action)
        } else if ["selector", "score", "nbt", "sprite", "player"]
            .iter()
            .any(|&key| fields.contains_key(key))
        {
            let score = || fields.get("score")?.get("value").and_then(scalar);
            let shown = string("selector").or_else(score).or_else(|| string("fallback"));
            self.note(UNRESOLVED, Content::Literal(shown.unwrap_or_default()))
        } else {
            self.note(BAD_PART, Content::default())
        }
    }

    fn style(&mut self, fields: &Object, depth: usize) -> Style {
        let (mut valid, mut hover) = (Object::new(), None);
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let (key, value, why) = match key.as_str() {
                "hoverEvent" | "hover_event" => {
                    hover = self.hover(value, depth).or_else(|| self.note(TOOLTIP, None));
                    continue;
                }
                "clickEvent" | "click_event" => ("click_event", click(value), CLICK),
                key @ ("bold" | "italic" | "underlined" | "strikethrough" | "obfuscated") => {
                    // The game took `"true"` for `true` until 1.20.3.
                    let flag = value.as_str().map(|word| word.eq_ignore_ascii_case("true").into());
                    (key, flag.unwrap_or_else(|| value.clone()), BAD_STYLE)
                }
                key @ ("color" | "shadow_color" | "font" | "insertion") => {
                    (key, value.clone(), BAD_STYLE)
                }
                _ => continue,
            };
            match Style::from_json(&json!({ key: value })) {
                Ok(_) => _ = valid.insert(key.into(), value),
                Err(_) => self.note(why, ()),
            }
        }
        Style { hover_event: hover, ..Style::from_json(&valid.into()).unwrap_or_default() }
    }

    /// Until 1.21.5 an event's fields were under `contents`, and an entity's had other names.
    fn hover(&mut self, event: &Value, depth: usize) -> Option<HoverEvent> {
        let checked = |event| Style::from_json(&json!({ "hover_event": event })).ok()?.hover_event;
        let old = event.get("contents");
        let fields = old.unwrap_or(event);
        match event["action"].as_str()? {
            "show_text" => {
                let tip = old.or(event.get("value")).or(event.get("text"))?;
                Some(HoverEvent::ShowText(self.part(tip, depth)))
            }
            action @ "show_item" => {
                let id = names::item(fields.as_str().or(fields["id"].as_str())?);
                let count = fields["count"].as_i64().unwrap_or(1).clamp(1, 99);
                let plain = checked(json!({ "action": action, "id": id, "count": count }))?;
                if fields.get("tag").or(fields.get("components")).is_some() {
                    self.note(TOOLTIP_ITEM, ());
                }
                Some(plain)
            }
            action @ "show_entity" => {
                let (kind, uuid) = if old.is_some() { ("type", "id") } else { ("id", "uuid") };
                let (kind, uuid) = (names::entity(fields[kind].as_str()?), &fields[uuid]);
                let mut event = checked(json!({ "action": action, "id": kind, "uuid": uuid }))?;
                if let HoverEvent::ShowEntity { name, .. } = &mut event {
                    *name = fields.get("name").map(|name| self.part(name, depth));
                }
                Some(event)
            }
            _ => None,
        }
    }

    fn note<T>(&mut self, why: &str, instead: T) -> T {
        self.0.add(Topic::Text, why, 1);
        instead
    }
}

/// Until 1.21.5 every action had one string, called `value`.
fn click(event: &Value) -> Value {
    let Some(value) = event.get("value").and_then(scalar) else { return event.clone() };
    match event["action"].as_str().unwrap_or_default() {
        action @ "open_url" => json!({ "action": action, "url": value }),
        action @ "change_page" => json!({ "action": action, "page": value.parse::<i32>().ok() }),
        action @ "copy_to_clipboard" => json!({ "action": action, "value": value }),
        action => json!({ "action": action, "command": value }),
    }
}

fn scalar(json: &Value) -> Option<String> {
    match json {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(json.to_string()),
        _ => None,
    }
}
