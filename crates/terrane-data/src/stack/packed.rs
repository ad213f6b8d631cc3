//! Components in a save.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Components;
use super::stored::{self, Stored};

/// Components as records hold them, with the large ones compressed.
///
/// **The saved form is frozen.** It is an enum whose first variant has the bytes that [`Components`]
/// is saved as, and whose second has one zstd frame of those bytes.
#[derive(Clone, Default)]
pub struct PackedComponents(pub Components);

#[derive(Deserialize)]
enum Packed {
    Plain(Components),
    Compressed(Inflated),
}

struct Inflated(Components);

struct Bytes<'a>(&'a [u8]);

/// Reads a string of bytes with this function.
struct FromBytes(fn(&[u8]) -> Result<Components, String>);

impl Serialize for Components {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&self.stored().map(Stored::nbt).unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Components {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(FromBytes(Components::from_saved))
    }
}

impl Serialize for PackedComponents {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.stored() {
            Some(Stored::Compressed(frame, _)) => {
                to.serialize_newtype_variant("Packed", 1, "Compressed", &Bytes(frame))
            }
            _ => to.serialize_newtype_variant("Packed", 0, "Plain", &self.0),
        }
    }
}

impl<'de> Deserialize<'de> for PackedComponents {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (Packed::Plain(components) | Packed::Compressed(Inflated(components))) =
            Packed::deserialize(from)?;
        Ok(Self(components))
    }
}

impl<'de> Deserialize<'de> for Inflated {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let read = |frame: &[u8]| {
            Components::from_saved(&stored::inflate(frame).map_err(|why| why.to_string())?)
        };
        from.deserialize_bytes(FromBytes(read)).map(Self)
    }
}

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0)
    }
}

impl Visitor<'_> for FromBytes {
    type Value = Components;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("item components as bytes")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Components, E> {
        self.0(bytes).map_err(E::custom)
    }
}
