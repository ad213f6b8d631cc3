//! Plain data: the values that can leave a VM, and so cross threads, outlive a reload and be saved.

use std::ffi::c_void;
use std::fmt::Write;

use mlua::{Error, Lua, LuaString, Result, Table, Value};
use serde_json::{Map, Value as Json};

use crate::first_world;

const MAX_DEPTH: usize = 32;
/// Counted as JSON without escapes.
const MAX_BYTES: usize = 64 * 1024;
/// Every whole number up to this one is exact in a Luau number.
pub(crate) const MAX_EXACT: u64 = 1 << 53;

/// `nil` becomes null and an empty table becomes an empty object. Metatables are left behind,
/// but for the name that [`first_world`] keeps in one.
pub(crate) fn to_data(value: &Value) -> Result<Json> {
    Reader { bytes: 0, open_tables: Vec::new(), path: Vec::new() }.value(value)
}

/// Every table in the result is frozen, so a change that would be lost is an error.
pub(crate) fn from_data(lua: &Lua, data: &Json) -> Result<Value> {
    let table = match data {
        Json::Null => return Ok(Value::Nil),
        Json::Bool(flag) => return Ok(Value::Boolean(*flag)),
        Json::Number(number) => return Ok(number.as_f64().map_or(Value::Nil, Value::Number)),
        Json::String(text) => return lua.create_string(text).map(Value::String),
        Json::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            for (index, item) in items.iter().enumerate() {
                table.raw_seti(index + 1, from_data(lua, item)?)?;
            }
            table
        }
        Json::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            for (key, field) in fields {
                if key == "world" && first_world::is_position(fields) {
                    first_world::mark(lua, &table)?;
                } else {
                    table.raw_set(key.as_str(), from_data(lua, field)?)?;
                }
            }
            table
        }
    };
    table.set_readonly(true);
    Ok(Value::Table(table))
}

/// The type as a script's author knows it.
pub(crate) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Integer(_) => "number",
        Value::Thread(_) => "coroutine",
        other => other.type_name(),
    }
}

struct Reader {
    /// Grows with every value, so a table that is shared many times over stops the walk early.
    bytes: usize,
    open_tables: Vec<*const c_void>,
    /// The keys that lead to the value in hand.
    path: Vec<Value>,
}

impl Reader {
    fn value(&mut self, value: &Value) -> Result<Json> {
        match *value {
            Value::Nil => Ok(Json::Null),
            Value::Boolean(flag) => self.spend(5).map(|()| flag.into()),
            Value::Integer(number) => self.number(number as f64),
            Value::Number(number) => self.number(number),
            Value::String(ref text) => self.text(text).map(Json::String),
            Value::Table(ref table) => self.table(table),
            _ => Err(self.refuse(&format!(
                "a {} is not plain data; use booleans, numbers, strings and tables of them",
                type_name(value)
            ))),
        }
    }

    fn number(&mut self, number: f64) -> Result<Json> {
        if !number.is_finite() {
            Err(self.refuse(&format!("{number} is not plain data; a number must be finite")))
        } else if number.fract() == 0.0 && number.abs() <= MAX_EXACT as f64 {
            let whole = number as i64;
            let digits = whole.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1;
            self.spend(digits + usize::from(whole < 0)).map(|()| whole.into())
        } else {
            self.spend(18).map(|()| number.into())
        }
    }

    fn text(&mut self, text: &LuaString) -> Result<String> {
        let bytes = text.as_bytes();
        self.spend(bytes.len() + 2)?;
        String::from_utf8(bytes.to_vec())
            .map_err(|_| self.refuse("a string in plain data must be valid UTF-8"))
    }

    fn table(&mut self, table: &Table) -> Result<Json> {
        if self.open_tables.contains(&table.to_pointer()) {
            return Err(self.refuse("a table that contains itself is not plain data"));
        }
        if self.open_tables.len() == MAX_DEPTH {
            return Err(self.refuse(&format!("plain data may be at most {MAX_DEPTH} tables deep")));
        }
        self.spend(2)?;
        self.open_tables.push(table.to_pointer());
        let (mut items, mut fields) = (Vec::new(), Map::new());
        table.for_each(|key: Value, value: Value| {
            self.spend(1)?;
            match key {
                Value::String(ref name) => {
                    let name = self.text(name)?;
                    fields.insert(name, self.under(key, &value)?);
                }
                Value::Integer(index @ 1..) => items.push((index, self.under(key, &value)?)),
                _ => return Err(self.refuse("a table's keys must be strings, or 1, 2, 3...")),
            }
            Ok(())
        })?;
        self.open_tables.pop();
        if items.is_empty() {
            if first_world::is_marked(table) && !fields.contains_key("world") {
                self.spend(r#""world":"","#.len() + first_world::NAME.len())?;
                fields.insert("world".into(), first_world::NAME.into());
            }
            return Ok(Json::Object(fields));
        }
        if !fields.is_empty() {
            return Err(self.refuse("a table must be a list or have string keys, not be mixed"));
        }
        items.sort_unstable_by_key(|(index, _)| *index);
        if let Some((missing, _)) = (1..).zip(&items).find(|(wanted, (index, _))| wanted != index) {
            return Err(self.refuse(&format!(
                "this list is sparse: it has no item {missing}; fill the gap or use string keys"
            )));
        }
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }

    fn under(&mut self, key: Value, value: &Value) -> Result<Json> {
        self.path.push(key);
        let data = self.value(value)?;
        self.path.pop();
        Ok(data)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            let limit = MAX_BYTES / 1024;
            return Err(Error::runtime(format!("plain data may be at most {limit} KiB; split it")));
        }
        Ok(())
    }

    fn refuse(&self, reason: &str) -> Error {
        let mut path = String::new();
        for key in &self.path {
            _ = match key {
                Value::String(name) => write!(path, ".{}", name.display()),
                index => write!(path, "[{}]", index.as_integer().unwrap_or_default()),
            };
        }
        match path.strip_prefix('.').unwrap_or(&path) {
            "" => Error::runtime(reason),
            path => Error::runtime(format!("{reason} (at `{path}`)")),
        }
    }
}
