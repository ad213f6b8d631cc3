//! Turns a component's data form into its wire form.
//!
//! **Every byte of components that a client gets is written here, and this refuses whatever a client
//! would.** So nothing else needs to judge a value, and no client's bytes are ever passed on.

use std::borrow::Cow;

use super::catalog::Catalog;
use super::limits::{Depth, check_nbt, check_string, check_text};
use super::shape::{Absent, Field, MANY, Result, Shape, compound, excerpt};
use super::table::{self, COMPONENTS};
use super::{ComponentError, from_wire};
use crate::nbt::{Compound, Nbt};
use crate::{Text, names};

/// A stack's components as ids and bytes, still without the counts that go before them.
#[derive(Default)]
pub(super) struct Patch {
    gained: Vec<(usize, Vec<u8>)>,
    lost: Vec<usize>,
}

impl Patch {
    pub fn of(data: &Compound, depth: Depth) -> std::result::Result<Self, ComponentError> {
        let mut patch = Self::default();
        data.iter().try_for_each(|(key, value)| patch.add(key, value, depth))?;
        Ok(patch)
    }

    /// Leaves out what cannot be sent.
    pub fn of_sendable(data: &Compound, depth: Depth) -> Self {
        let mut patch = Self::default();
        for (key, value) in data {
            _ = patch.add(key, value, depth);
        }
        patch
    }

    /// Whether this has the entry of the data form with that key.
    pub fn has(&self, key: &str) -> bool {
        match key.strip_prefix('!') {
            Some(name) => table::id_of(name).is_some_and(|id| self.lost.contains(&id)),
            None => table::id_of(key).is_some_and(|id| self.gained.iter().any(|it| it.0 == id)),
        }
    }

    /// Adds an entry of the data form. If that fails, nothing has changed.
    pub fn add(
        &mut self,
        key: &str,
        value: &Nbt,
        depth: Depth,
    ) -> std::result::Result<(), ComponentError> {
        let name = key.strip_prefix('!').unwrap_or(key);
        let id = table::id_of(name).ok_or_else(|| ComponentError::Unknown(excerpt(name).into()))?;
        let (name, shape) = &COMPONENTS[id];
        if self.lost.contains(&id) || self.gained.iter().any(|&(earlier, _)| earlier == id) {
            return Err(ComponentError::Repeated(name));
        }
        if key.starts_with('!') {
            self.lost.push(id);
            return Ok(());
        }
        let mut bytes = Vec::new();
        write(&mut bytes, shape, value, depth)
            .map_err(|why| ComponentError::Malformed { name, why })?;
        self.gained.push((id, bytes));
        Ok(())
    }

    /// A copy with the components whose names, without `minecraft:`, are wanted.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let gained = self.gained.iter().filter(|(id, _)| is_wanted(COMPONENTS[*id].0));
        let lost = self.lost.iter().filter(|&&id| is_wanted(COMPONENTS[id].0));
        Self { gained: gained.cloned().collect(), lost: lost.copied().collect() }
    }

    /// The bytes of the values, without their ids.
    pub fn value_bytes(&self) -> usize {
        self.gained.iter().map(|(_, bytes)| bytes.len()).sum()
    }

    /// Drops the largest values until the rest take at most this many bytes.
    pub fn shrink_to(&mut self, most_bytes: usize) {
        while self.value_bytes() > most_bytes {
            self.gained.sort_by_key(|(_, bytes)| bytes.len());
            self.gained.pop();
        }
    }

    /// Clients put each component's length before it, and servers do not.
    pub fn write(&self, out: &mut Vec<u8>, with_lengths: bool) {
        count(out, self.gained.len());
        count(out, self.lost.len());
        self.write_gained(out, with_lengths);
        self.lost.iter().for_each(|&id| count(out, id));
    }

    fn write_gained(&self, out: &mut Vec<u8>, with_lengths: bool) {
        for (id, bytes) in &self.gained {
            count(out, *id);
            if with_lengths {
                count(out, bytes.len());
            }
            out.extend(bytes);
        }
    }
}

fn write(out: &mut Vec<u8>, shape: &Shape, value: &Nbt, depth: Depth) -> Result<()> {
    let depth = depth.in_shape()?;
    match *shape {
        Shape::Bool => out.push((value.as_f64().ok_or("expected true or false")? != 0.0).into()),
        Shape::Int(min, max) => var_int(out, int(value, min, max)?),
        Shape::Byte => var_int(out, int(value, -128, 255)? & 0xff),
        Shape::Long => out.extend(value.as_i64().ok_or("expected an integer")?.to_be_bytes()),
        Shape::Float(min) => match number(value)? as f32 {
            float if float.is_infinite() => return Err("the number is too large".into()),
            float if float < min => return Err(format!("expected at least {min}")),
            float => out.extend(float.to_be_bytes()),
        },
        Shape::Double => out.extend(number(value)?.to_be_bytes()),
        Shape::Color => out.extend(color(value)?.to_be_bytes()),
        Shape::Uuid => out.extend(ints::<4>(value)?.map(i32::to_be_bytes).as_flattened()),
        Shape::Position => out.extend(packed(ints(value)?)?.to_be_bytes()),
        Shape::Str(most) => string(out, text(value)?, most)?,
        Shape::Identifier => string(out, &identifier(text(value)?)?, MAX_NAME_LENGTH)?,
        Shape::Path => match text(value)? {
            path if path.contains(':') => return Err("expected no namespace".into()),
            path => identifier(path).and_then(|_| string(out, path, MAX_NAME_LENGTH))?,
        },
        Shape::Text => {
            check_nbt(value)?;
            let text = Text::from_json(&value.to_json()).map_err(|why| why.to_string())?;
            check_text(&text)?;
            text.write_nbt(out);
        }
        Shape::Free => fields(value).and_then(|_| nbt(out, value))?,
        Shape::Word(words) => count(out, choose(value, words.iter().copied())?),
        Shape::Numbered(words) => var_int(out, words[choose(value, words.iter().map(|w| w.0))?].1),
        Shape::Id(catalog) => var_int(out, catalog.id_of(text(value)?)?),
        Shape::Holder(_, Some(definition)) if value.as_compound().is_some() => {
            out.push(0);
            write(out, definition, value, depth)?;
        }
        Shape::Holder(catalog, _) => var_int(out, catalog.id_of(text(value)?)? + 1),
        Shape::Set(catalog) => set(out, catalog, value)?,
        Shape::Typed(catalog) => {
            let mut rest = fields(value)?.clone();
            var_int(out, catalog.id_of(text(&rest.remove("id").ok_or("id is missing")?)?)?);
            nbt(out, &Nbt::Compound(rest))?;
        }
        Shape::List(element, most) => {
            let values = elements(value, most)?;
            count(out, values.len());
            values.iter().try_for_each(|value| write(out, element, value, depth))?;
        }
        Shape::Map(key_shape, value_shape) => {
            let entries = fields(value)?;
            count(out, at_most(entries.len(), MANY)?);
            for (key, value) in entries {
                write(out, key_shape, &key.as_str().into(), depth)?;
                write(out, value_shape, value, depth).map_err(|why| within(key, &why))?;
            }
        }
        Shape::Record(layout) => record(out, layout, fields(value)?, depth)?,
        Shape::Tagged(kinds) => {
            let kind = fields(value)?.get("type").ok_or("type is missing")?;
            let index = choose(kind, kinds.iter().map(|kind| kind.0))?;
            count(out, index);
            record(out, kinds[index].1, fields(value)?, depth)?;
        }
        Shape::Short(key, long) if is_long_form(key, long, value) => {
            write(out, long, value, depth)?
        }
        Shape::Short(key, long) => write(out, long, &compound([(key, value.clone())]), depth)?,
        Shape::OneOrMore(list) => match value {
            Nbt::List(_) => write(out, list, value, depth)?,
            _ => write(out, list, &Nbt::List(vec![value.clone()]), depth)?,
        },
        Shape::Either(plain, compound) => {
            let is_plain = value.as_compound().is_none();
            out.push(is_plain.into());
            write(out, if is_plain { plain } else { compound }, value, depth)?;
        }
        // The way through the wire form checks the value, and gives its numbers their widths.
        Shape::AsNbt(inner) => {
            let mut bytes = Vec::new();
            write(&mut bytes, inner, value, depth)?;
            nbt(out, &from_wire::read(&mut &bytes[..], inner, depth)?)?;
        }
        Shape::Patch { can_lose } => {
            let data = fields(value)?;
            let depth = if data.is_empty() { depth } else { depth.in_stack()? };
            let patch = match can_lose && depth.is_lenient {
                true => Patch::of_sendable(data, depth),
                false => Patch::of(data, depth).map_err(|why| why.to_string())?,
            };
            match patch {
                patch if can_lose => patch.write(out, false),
                patch if patch.lost.is_empty() => {
                    count(out, patch.gained.len());
                    patch.write_gained(out, false);
                }
                _ => return Err("components cannot be removed here".into()),
            }
        }
        Shape::Converted(conversion, wire) => {
            write(out, wire, &(conversion.to_wire)(value)?, depth)?
        }
    }
    Ok(())
}

/// Well below the limit of a string, because a client makes longer names out of some.
const MAX_NAME_LENGTH: usize = 4096;

/// As in the game, keys that the layout lacks are ignored.
fn record(out: &mut Vec<u8>, layout: &[Field], fields: &Compound, depth: Depth) -> Result<()> {
    for Field { name, shape, absent } in layout {
        let given = fields.get(*name).map(Cow::Borrowed);
        let value = given.or_else(|| absent.value(fields).map(Cow::Owned));
        if let Absent::Nothing = absent {
            out.push(value.is_some().into());
        }
        match (value, absent) {
            (Some(value), _) => {
                write(out, shape, &value, depth).map_err(|why| within(name, &why))?
            }
            (None, Absent::Nothing) => {}
            (None, _) => return Err(format!("{name} is missing")),
        }
    }
    Ok(())
}

/// Text can be a compound too, and then only the key tells the long form from the short.
fn is_long_form(key: &str, long: &Shape, value: &Nbt) -> bool {
    let holds_text = matches!(long, Shape::Record([Field { shape: Shape::Text, .. }, ..]));
    value.as_compound().is_some_and(|fields| !holds_text || fields.contains_key(key))
}

fn set(out: &mut Vec<u8>, catalog: Catalog, value: &Nbt) -> Result<()> {
    if let Some(tag) = value.as_str().and_then(|name| name.strip_prefix('#')) {
        out.push(0);
        return string(out, catalog.tag(tag)?, MAX_NAME_LENGTH);
    }
    let names = if let Nbt::List(names) = value { names } else { std::slice::from_ref(value) };
    count(out, at_most(names.len(), MANY)? + 1);
    names.iter().try_for_each(|name| catalog.id_of(text(name)?).map(|id| var_int(out, id)))
}

/// Puts a field's name before an error. Deep down only the last few are kept.
fn within(name: &str, why: &str) -> String {
    if why.len() > 200 { why.into() } else { format!("{}: {why}", excerpt(name)) }
}

fn nbt(out: &mut Vec<u8>, value: &Nbt) -> Result<()> {
    check_nbt(value).map(|()| value.write(out))
}

fn string(out: &mut Vec<u8>, text: &str, most: usize) -> Result<()> {
    if text.len() > most && text.encode_utf16().count() > most {
        return Err(format!("expected at most {most} characters"));
    }
    check_string(text)?;
    count(out, text.len());
    out.extend(text.as_bytes());
    Ok(())
}

fn var_int(out: &mut Vec<u8>, value: i32) {
    count(out, value as u32 as usize);
}

fn count(out: &mut Vec<u8>, mut rest: usize) {
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

fn at_most(length: usize, most: usize) -> Result<usize> {
    if length > most { Err(format!("expected at most {most} entries")) } else { Ok(length) }
}

fn text(value: &Nbt) -> Result<&str> {
    value.as_str().ok_or_else(|| "expected a string".into())
}

fn fields(value: &Nbt) -> Result<&Compound> {
    value.as_compound().ok_or_else(|| "expected a compound".into())
}

fn number(value: &Nbt) -> Result<f64> {
    value.as_f64().filter(|number| number.is_finite()).ok_or_else(|| "expected a number".into())
}

fn int(value: &Nbt, min: i32, max: i32) -> Result<i32> {
    match value.as_f64().filter(|number| number.fract() == 0.0) {
        None => Err("expected an integer".into()),
        Some(number) if number < min.into() => Err(format!("expected at least {min}")),
        Some(number) if number > max.into() => Err(format!("expected at most {max}")),
        Some(number) => Ok(number as i32),
    }
}

fn elements(value: &Nbt, most: usize) -> Result<Cow<'_, [Nbt]>> {
    let values: Cow<'_, [Nbt]> = match value {
        Nbt::List(values) => values.into(),
        Nbt::ByteArray(values) => values.iter().copied().map(Nbt::Byte).collect(),
        Nbt::IntArray(values) => values.iter().copied().map(Nbt::Int).collect(),
        _ => return Err("expected a list".into()),
    };
    at_most(values.len(), most).map(|_| values)
}

fn ints<const N: usize>(value: &Nbt) -> Result<[i32; N]> {
    let values = elements(value, N)?;
    let ints = values.iter().map(|value| int(value, i32::MIN, i32::MAX));
    ints.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| format!("expected {N} integers"))
}

fn color(value: &Nbt) -> Result<i32> {
    let Nbt::List(parts) = value else { return int(value, i32::MIN, i32::MAX) };
    let [red, green, blue] = &parts[..] else { return Err("expected three fractions".into()) };
    let byte = |part| number(part).map(|fraction| (fraction * 255.0) as u8);
    Ok(i32::from_be_bytes([0xff, byte(red)?, byte(green)?, byte(blue)?]))
}

/// 26 bits of x, 26 of z and 12 of y.
fn packed([x, y, z]: [i32; 3]) -> Result<i64> {
    if [x << 6 >> 6, y << 20 >> 20, z << 6 >> 6] != [x, y, z] {
        return Err("the position is outside of the world".into());
    }
    Ok(i64::from(x) << 38 | i64::from(z & 0x3ff_ffff) << 12 | i64::from(y & 0xfff))
}

fn identifier(name: &str) -> Result<String> {
    match name.split_once(':').unwrap_or(("", name)) {
        _ if !names::is_identifier(name) => Err(format!("{} is not an identifier", excerpt(name))),
        ("", path) => Ok(format!("minecraft:{path}")),
        _ => Ok(name.into()),
    }
}

fn choose(value: &Nbt, words: impl Iterator<Item = &'static str> + Clone) -> Result<usize> {
    let (given, words) = (text(value)?, words.map(names::without_namespace));
    let index = words.clone().position(|word| word == names::without_namespace(given));
    index.ok_or_else(|| match words.collect::<Vec<_>>().join(", ").as_str() {
        "" => format!("{} is not supported", excerpt(given)),
        all => format!("expected one of {all}"),
    })
}
