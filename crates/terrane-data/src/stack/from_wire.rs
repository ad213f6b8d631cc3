//! Turns a component's wire form into its data form, of which there is one for each meaning.
//!
//! It follows the layout and judges no value. That is for `to_wire`, which all data goes through.

use super::catalog::Catalog;
use super::limits::{Depth, MAX_VALUES, count_values, read_nbt};
use super::shape::{Absent, Field, MANY, Result, Shape};
use super::table::COMPONENTS;
use crate::nbt::{Compound, Nbt, NbtError};

pub(super) fn read(from: &mut &[u8], shape: &Shape, depth: Depth) -> Result<Nbt> {
    let depth = depth.in_shape()?;
    Ok(match *shape {
        Shape::Bool => Nbt::Byte(flag(from)?.into()),
        Shape::Int(..) => Nbt::Int(var_int(from)?),
        Shape::Byte => Nbt::Byte(count(from, 255)? as i8),
        Shape::Long => Nbt::Long(i64::from_be_bytes(take(from)?)),
        Shape::Float(_) => Nbt::Float(f32::from_be_bytes(take(from)?)),
        Shape::Double => Nbt::Double(f64::from_be_bytes(take(from)?)),
        Shape::Color => Nbt::Int(i32::from_be_bytes(take(from)?)),
        Shape::Uuid => {
            let bytes = take::<16>(from)?;
            Nbt::IntArray(bytes.as_chunks().0.iter().copied().map(i32::from_be_bytes).collect())
        }
        Shape::Position => {
            let bits = i64::from_be_bytes(take(from)?);
            Nbt::IntArray([bits >> 38, bits << 52 >> 52, bits << 26 >> 38].map(|n| n as i32).into())
        }
        Shape::Str(_) | Shape::Identifier | Shape::Path => string(from)?.into(),
        Shape::Text | Shape::Free | Shape::AsNbt(_) => read_nbt(from)?,
        Shape::Word(words) => (*pick(from, words)?).into(),
        Shape::Numbered(words) => {
            let number = var_int(from)?;
            words.iter().find(|word| word.1 == number).ok_or_else(|| no_choice(number))?.0.into()
        }
        Shape::Id(catalog) => Nbt::String(catalog.name_of(var_int(from)?)?),
        Shape::Holder(catalog, definition) => match (var_int(from)?, definition) {
            (0, Some(definition)) => read(from, definition, depth)?,
            (0, None) => return Err("a definition in place of a name is not supported".into()),
            (id, _) => Nbt::String(catalog.name_of(id.wrapping_sub(1))?),
        },
        Shape::Set(catalog) => set(from, catalog)?,
        Shape::Typed(catalog) => {
            let id = catalog.name_of(var_int(from)?)?;
            let Nbt::Compound(mut fields) = read_nbt(from)? else {
                return Err("expected a compound".into());
            };
            fields.insert("id".into(), Nbt::String(id));
            Nbt::Compound(fields)
        }
        Shape::List(element, most) => {
            let (mut elements, mut values) = (Vec::new(), 0);
            for _ in 0..count(from, most)? {
                elements.push(read(from, element, depth)?);
                // Counted as they come, so that a refusal has not cost the memory already.
                values += count_values(elements.last());
                if values > MAX_VALUES {
                    return Err(format!("it has more than {MAX_VALUES} values"));
                }
            }
            Nbt::List(elements)
        }
        Shape::Map(key, value) => {
            let entries = (0..count(from, MANY)?).map(|_| match read(from, key, depth)? {
                Nbt::String(key) => Ok((key, read(from, value, depth)?)),
                _ => Err("a key is not a string".into()),
            });
            Nbt::Compound(entries.collect::<Result<_>>()?)
        }
        Shape::Record(layout) => Nbt::Compound(record(from, layout, depth)?),
        Shape::Tagged(kinds) => {
            let &(kind, layout) = pick(from, kinds)?;
            let mut fields = record(from, layout, depth)?;
            fields.insert("type".into(), kind.into());
            Nbt::Compound(fields)
        }
        Shape::Short(_, long) | Shape::OneOrMore(long) => read(from, long, depth)?,
        Shape::Either(plain, compound) => {
            let shape = if flag(from)? { plain } else { compound };
            read(from, shape, depth)?
        }
        Shape::Patch { can_lose } => Nbt::Compound(patch(from, can_lose, depth)?),
        Shape::Converted(conversion, wire) => (conversion.to_data)(read(from, wire, depth)?),
    })
}

/// Reads components that have no lengths before them.
pub(super) fn patch(from: &mut &[u8], can_lose: bool, depth: Depth) -> Result<Compound> {
    let gained = count(from, COMPONENTS.len())?;
    let lost = if can_lose { count(from, COMPONENTS.len())? } else { 0 };
    let mut data = Compound::new();
    for _ in 0..gained {
        let (name, shape) = pick(from, &COMPONENTS)?;
        data.insert(format!("minecraft:{name}"), read(from, shape, depth)?);
    }
    for _ in 0..lost {
        let (name, _) = pick(from, &COMPONENTS)?;
        data.insert(format!("!minecraft:{name}"), Nbt::Compound(Compound::new()));
    }
    Ok(data)
}

fn record(from: &mut &[u8], layout: &[Field], depth: Depth) -> Result<Compound> {
    let mut fields = Compound::new();
    for Field { name, shape, absent } in layout {
        if matches!(absent, Absent::Nothing) && !flag(from)? {
            continue;
        }
        let value = read(from, shape, depth)?;
        if absent.value(&fields).as_ref() != Some(&value) {
            fields.insert((*name).into(), value);
        }
    }
    Ok(fields)
}

fn set(from: &mut &[u8], catalog: Catalog) -> Result<Nbt> {
    let length = count(from, MANY + 1)?;
    if length == 0 {
        return Ok(Nbt::String(format!("#{}", string(from)?)));
    }
    let names = (1..length).map(|_| catalog.name_of(var_int(from)?).map(Nbt::String));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    Ok(if names.len() == 1 { names.remove(0) } else { Nbt::List(names) })
}

fn take<const N: usize>(from: &mut &[u8]) -> Result<[u8; N]> {
    let (bytes, rest) = from.split_first_chunk().ok_or_else(missing)?;
    *from = rest;
    Ok(*bytes)
}

fn flag(from: &mut &[u8]) -> Result<bool> {
    take(from).map(|[byte]| byte != 0)
}

fn var_int(from: &mut &[u8]) -> Result<i32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let [byte] = take(from)?;
        value |= i32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err("a variable-length integer is longer than 5 bytes".into())
}

fn count(from: &mut &[u8], most: usize) -> Result<usize> {
    let value = var_int(from)?;
    let count = usize::try_from(value).ok().filter(|&count| count <= most);
    count.ok_or_else(|| format!("{value} is not from 0 to {most}"))
}

fn pick<'a, T>(from: &mut &[u8], choices: &'a [T]) -> Result<&'a T> {
    let index = var_int(from)?;
    choices.get(index as usize).ok_or_else(|| no_choice(index))
}

fn string<'a>(from: &mut &'a [u8]) -> Result<&'a str> {
    let length = var_int(from)? as usize;
    let bytes = from.split_off(..length).ok_or_else(missing)?;
    str::from_utf8(bytes).map_err(|_| "a string is not UTF-8".into())
}

fn missing() -> String {
    NbtError::MissingBytes.to_string()
}

fn no_choice(number: i32) -> String {
    format!("{number} stands for nothing")
}
