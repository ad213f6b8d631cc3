//! Lays the operator's `config.toml` over a plugin's defaults.
//!
//! The defaults are the schema: they say which keys exist and what type each has. An empty table
//! says nothing, so it takes any table or list. An *open* table takes further keys too.

use serde_json::{Map, Value as Json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::ScriptError;

pub(crate) struct ConfigFile {
    /// Relative to the plugins folder.
    pub(crate) path: String,
    pub(crate) text: String,
}

#[derive(Default)]
pub(crate) struct Schema {
    pub(crate) defaults: Map<String, Json>,
    /// The paths of the open tables, with dots.
    open: Vec<String>,
}

type Outcome<T> = Result<T, ScriptError>;

impl Schema {
    pub(crate) fn new(defaults: Map<String, Json>, open: Vec<String>) -> Result<Self, String> {
        for path in &open {
            if path
                .split('.')
                .try_fold(&defaults, |table, key| table.get(key)?.as_object())
                .is_none()
            {
                return Err(format!("`open` names {path:?}, which is no table of `config`"));
            }
        }
        Ok(Self { defaults, open })
    }
}

impl ConfigFile {
    pub(crate) fn lay_over(&self, schema: &Schema) -> Outcome<Map<String, Json>> {
        let table = DeTable::parse(&self.text)
            .map_err(|error| self.error(error.span().map_or(0, |it| it.start), error.message()))?;
        self.table(table.get_ref(), Some(&schema.defaults), "", &schema.open)
    }

    fn table(
        &self,
        table: &DeTable,
        defaults: Option<&Map<String, Json>>,
        prefix: &str,
        open: &[String],
    ) -> Outcome<Map<String, Json>> {
        let mut merged = defaults.cloned().unwrap_or_default();
        for (key, value) in table {
            let (at, key) = (key.span().start, key.get_ref().as_ref());
            let name = format!("{prefix}{key}");
            let is_open = open.iter().any(|path| prefix.strip_suffix('.') == Some(path));
            if is_open
                && matches!(value.get_ref(), DeValue::Boolean(false))
                && !merged.values().any(Json::is_boolean)
            {
                merged.remove(key);
                continue;
            }
            let model;
            let default = match defaults {
                Some(all) if is_open && !all.contains_key(key) => {
                    model = item_model(&Vec::from_iter(all.values().cloned()));
                    model.as_ref()
                }
                Some(all) => Some(all.get(key).ok_or_else(|| self.unknown(at, &name, all))?),
                None => None,
            };
            merged.insert(key.to_owned(), self.value(value, default, &name, open)?);
        }
        Ok(merged)
    }

    fn value(
        &self,
        value: &Spanned<DeValue>,
        default: Option<&Json>,
        name: &str,
        open: &[String],
    ) -> Outcome<Json> {
        let refuse = |why: &str| self.error(value.span().start, &format!("`{name}` {why}"));
        let fields = default.and_then(Json::as_object);
        let data: Json = match value.get_ref() {
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .ok()
                .filter(|number| number.unsigned_abs() <= 1 << 53)
                .ok_or_else(|| refuse("is too large to be exact; put it in quotes"))?
                .into(),
            DeValue::Float(number) => (number.as_str().parse::<f64>().ok())
                .filter(|number| number.is_finite())
                .ok_or_else(|| refuse("must be finite"))?
                .into(),
            DeValue::Datetime(_) => return Err(refuse("cannot be a date; put it in quotes")),
            DeValue::Array(items) => {
                let model = default.and_then(Json::as_array).and_then(|all| item_model(all));
                let item = |(index, item)| {
                    self.value(item, model.as_ref(), &format!("{name}[{}]", index + 1_usize), open)
                };
                items.iter().enumerate().map(item).collect::<Outcome<_>>()?
            }
            DeValue::Table(table) => {
                let fields = fields.filter(|fields| !fields.is_empty());
                self.table(table, fields, &format!("{name}."), open)?.into()
            }
        };
        let is_open_list = data.is_array() && fields.is_some_and(Map::is_empty);
        match default.map(kind) {
            Some(wanted) if wanted != kind(&data) && !is_open_list => {
                Err(refuse(&format!("must be {wanted}, not {}", kind(&data))))
            }
            _ => Ok(data),
        }
    }

    fn unknown(&self, at: usize, name: &str, known: &Map<String, Json>) -> ScriptError {
        let known = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let known = if known.is_empty() { "no settings" } else { &known };
        self.error(at, &format!("unknown key `{name}`; the plugin has {known}"))
    }

    fn error(&self, offset: usize, text: &str) -> ScriptError {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        ScriptError::at(&format!("{}:{line}", self.path), text)
    }
}

/// What the items of a list must be like, if its default items are all of one type. Tables in a
/// list may differ in their keys, so only the type is kept.
fn item_model(items: &[Json]) -> Option<Json> {
    let first = items.first().filter(|first| items.iter().all(|it| kind(it) == kind(first)))?;
    Some(if first.is_object() { Map::new().into() } else { first.clone() })
}

fn kind(data: &Json) -> &'static str {
    match data {
        Json::Null => "nothing",
        Json::Bool(_) => "true or false",
        Json::Number(_) => "a number",
        Json::String(_) => "a string",
        Json::Array(_) => "a list",
        Json::Object(_) => "a table",
    }
}
