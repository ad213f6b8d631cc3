//! NBT as a tree.

use std::collections::BTreeMap;

use serde_json::{Number, Value};

use super::{
    BYTE, BYTE_ARRAY, COMPOUND, DOUBLE, END, FLOAT, INT, INT_ARRAY, LIST, LONG, LONG_ARRAY, SHORT,
    STRING, field, string,
};

/// A value of NBT. A list may mix types, as it may in the game.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Nbt {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    ByteArray(Vec<i8>),
    String(String),
    List(Vec<Nbt>),
    Compound(Compound),
    IntArray(Vec<i32>),
    LongArray(Vec<i64>),
}

/// Named values. They are sorted, so equal compounds are written as equal bytes.
pub type Compound = BTreeMap<String, Nbt>;

impl Nbt {
    /// A field, if this is a compound that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_compound()?.get(key)
    }

    /// The fields, if this is a compound.
    pub fn as_compound(&self) -> Option<&Compound> {
        if let Self::Compound(fields) = self { Some(fields) } else { None }
    }

    /// The characters, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The value, if this is a whole number of any width.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Byte(value) => Some(value.into()),
            Self::Short(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            _ => None,
        }
    }

    /// The value, if this is any number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            _ => self.as_i64().map(|value| value as f64),
        }
    }

    /// Whether this has all that `part` has. An empty list asks for an empty list.
    pub fn includes(&self, part: &Self) -> bool {
        match (self, part) {
            (Self::Compound(whole), Self::Compound(part)) => {
                part.iter().all(|(key, part)| whole.get(key).is_some_and(|it| it.includes(part)))
            }
            (Self::List(whole), Self::List(part)) if !part.is_empty() => {
                part.iter().all(|part| whole.iter().any(|it| it.includes(part)))
            }
            _ => self == part,
        }
    }

    /// The same value without the widths of its numbers. One that is not finite becomes null.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Byte(_) | Self::Short(_) | Self::Int(_) | Self::Long(_) => self.as_i64().into(),
            Self::Float(_) | Self::Double(_) => self.as_f64().and_then(Number::from_f64).into(),
            Self::String(text) => text.as_str().into(),
            Self::List(values) => values.iter().map(Self::to_json).collect(),
            Self::Compound(fields) => {
                fields.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect()
            }
            Self::ByteArray(values) => values.as_slice().into(),
            Self::IntArray(values) => values.as_slice().into(),
            Self::LongArray(values) => values.as_slice().into(),
        }
    }

    /// Appends this as an unnamed root tag. A string is cut at 65,535 bytes.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(self.tag());
        self.payload(out);
    }

    fn tag(&self) -> u8 {
        match self {
            Self::Byte(_) => BYTE,
            Self::Short(_) => SHORT,
            Self::Int(_) => INT,
            Self::Long(_) => LONG,
            Self::Float(_) => FLOAT,
            Self::Double(_) => DOUBLE,
            Self::ByteArray(_) => BYTE_ARRAY,
            Self::String(_) => STRING,
            Self::List(_) => LIST,
            Self::Compound(_) => COMPOUND,
            Self::IntArray(_) => INT_ARRAY,
            Self::LongArray(_) => LONG_ARRAY,
        }
    }

    fn payload(&self, out: &mut Vec<u8>) {
        match self {
            Self::Byte(value) => out.extend(value.to_be_bytes()),
            Self::Short(value) => out.extend(value.to_be_bytes()),
            Self::Int(value) => out.extend(value.to_be_bytes()),
            Self::Long(value) => out.extend(value.to_be_bytes()),
            Self::Float(value) => out.extend(value.to_be_bytes()),
            Self::Double(value) => out.extend(value.to_be_bytes()),
            Self::ByteArray(values) => array(out, values, i8::to_be_bytes),
            Self::IntArray(values) => array(out, values, i32::to_be_bytes),
            Self::LongArray(values) => array(out, values, i64::to_be_bytes),
            Self::String(text) => _ = string(out, text),
            Self::List(values) => list(out, values),
            Self::Compound(fields) => {
                for (key, value) in fields {
                    field(out, value.tag(), key);
                    value.payload(out);
                }
                out.push(END);
            }
        }
    }
}

impl From<&str> for Nbt {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

/// Whether these fields look like the wrapping of an element of a mixed list.
pub(super) fn is_wrapper(fields: &Compound) -> bool {
    fields.len() == 1 && fields.contains_key("")
}

fn array<T: Copy, const N: usize>(out: &mut Vec<u8>, values: &[T], bytes: fn(T) -> [u8; N]) {
    out.extend((values.len() as u32).to_be_bytes());
    out.extend(values.iter().flat_map(|&value| bytes(value)));
}

/// The format gives a list one type, so a mixed one holds compounds with one nameless field.
fn list(out: &mut Vec<u8>, values: &[Nbt]) {
    let first = values.first().map_or(END, Nbt::tag);
    let tag = if values.iter().all(|value| value.tag() == first) { first } else { COMPOUND };
    out.push(tag);
    out.extend((values.len() as u32).to_be_bytes());
    for value in values {
        if tag == COMPOUND && value.as_compound().is_none_or(is_wrapper) {
            field(out, value.tag(), "");
            value.payload(out);
            out.push(END);
        } else {
            value.payload(out);
        }
    }
}
