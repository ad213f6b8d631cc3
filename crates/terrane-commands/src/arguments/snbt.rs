//! SNBT, which takes in JSON too.

use serde_json::Value;
use terrane_data::{Compound, Nbt, Text};
use terrane_protocol::clientbound::Parser;

use super::Argument;
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

/// How deeply lists and compounds may nest.
const MAX_DEPTH: usize = 128;

pub(crate) const fn compound(name: &'static str) -> Argument<Compound> {
    Argument::new(name, Parser::NbtCompound, |reader, _| {
        let start = reader.cursor;
        match read_typed(reader)? {
            Nbt::Compound(fields) => Ok(fields),
            _ => Err(Failure::at(start, tr!("argument.nbt.expected.compound"))),
        }
    })
}

/// Reads a value for which a byte and an int are the same.
pub(super) fn read(reader: &mut Reader<'_>) -> Result<Value> {
    Ok(read_typed(reader)?.to_json())
}

pub(super) fn read_typed(reader: &mut Reader<'_>) -> Result<Nbt> {
    value(reader, 0)
}

fn value(reader: &mut Reader<'_>, depth: usize) -> Result<Nbt> {
    match reader.skip_whitespace().peek() {
        Some('{' | '[') if depth == MAX_DEPTH => {
            Err(reader.fail(format!("Data is nested more than {MAX_DEPTH} levels deep").into()))
        }
        Some('{') => fields(reader, depth + 1),
        Some('[') => list(reader, depth + 1),
        Some('"' | '\'') => quoted(reader).map(Nbt::String),
        _ => bare(reader),
    }
}

fn unclosed(close: &str) -> Text {
    tr!("parsing.expected", close)
}

fn fields(reader: &mut Reader<'_>, depth: usize) -> Result<Nbt> {
    let mut fields = Compound::new();
    reader.take();
    reader.items("}", unclosed, |reader| {
        let start = reader.cursor;
        let is_quoted = matches!(reader.peek(), Some('"' | '\''));
        let key = if is_quoted { quoted(reader)? } else { reader.word().into() };
        if key.is_empty() {
            return Err(Failure::at(start, tr!("argument.nbt.expected.key")));
        }
        reader.skip_whitespace().expect(":")?;
        fields.insert(key, value(reader, depth)?);
        Ok(())
    })?;
    Ok(Nbt::Compound(fields))
}

fn list(reader: &mut Reader<'_>, depth: usize) -> Result<Nbt> {
    let mut items = Vec::new();
    reader.take();
    let kind = ["B;", "I;", "L;"].into_iter().find(|kind| reader.skip_whitespace().eat(kind));
    let fits = |number: i64| match kind {
        Some("B;") => i8::try_from(number).is_ok(),
        Some("I;") => i32::try_from(number).is_ok(),
        _ => true,
    };
    reader.items("]", unclosed, |reader| {
        let (start, item) = (reader.cursor, value(reader, depth)?);
        if kind.is_some() && !item.as_i64().is_some_and(fits) {
            return Err(Failure::at(start, tr!("parsing.int.expected")));
        }
        items.push(item);
        Ok(())
    })?;
    let numbers = items.iter().filter_map(Nbt::as_i64);
    Ok(match kind {
        None => Nbt::List(items),
        Some("B;") => Nbt::ByteArray(numbers.map(|number| number as i8).collect()),
        Some("I;") => Nbt::IntArray(numbers.map(|number| number as i32).collect()),
        Some(_) => Nbt::LongArray(numbers.collect()),
    })
}

fn bare(reader: &mut Reader<'_>) -> Result<Nbt> {
    let start = reader.cursor;
    match reader.word() {
        "" => Err(reader.fail(tr!("argument.nbt.expected.value"))),
        word if word.eq_ignore_ascii_case("true") => Ok(Nbt::Byte(1)),
        word if word.eq_ignore_ascii_case("false") => Ok(Nbt::Byte(0)),
        word if word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            number(word).ok_or_else(|| Failure::at(start, tr!("parsing.double.invalid", word)))
        }
        word => Ok(word.into()),
    }
}

/// A whole number without a suffix is an int, or a long if it has to be.
fn number(word: &str) -> Option<Nbt> {
    let word = word.to_ascii_lowercase().replace('_', "");
    let in_radix = |prefix, radix| i64::from_str_radix(word.strip_prefix(prefix)?, radix).ok();
    if let Some(whole) = in_radix("0x", 16).or(in_radix("0b", 2)).or(in_radix("", 10)) {
        return Some(whole.try_into().map_or(Nbt::Long(whole), Nbt::Int));
    }
    let number = match word.split_at(word.len() - 1) {
        (digits, "b") => Nbt::Byte(digits.parse().ok()?),
        (digits, "s") => Nbt::Short(digits.parse().ok()?),
        (digits, "i") => Nbt::Int(digits.parse().ok()?),
        (digits, "l") => Nbt::Long(digits.parse().ok()?),
        (digits, "f") => Nbt::Float(digits.parse().ok()?),
        (digits, "d") => Nbt::Double(digits.parse().ok()?),
        _ => Nbt::Double(word.parse().ok()?),
    };
    number.as_f64()?.is_finite().then_some(number)
}

fn quoted(reader: &mut Reader<'_>) -> Result<String> {
    let quote = reader.take();
    // In UTF-16, because JSON writes some characters as two escapes.
    let mut units = Vec::new();
    loop {
        units.extend(reader.take_while(|c| Some(c) != quote && c != '\\').encode_utf16());
        match reader.take() {
            Some('\\') => escape(reader, &mut units)?,
            Some(_) => return Ok(String::from_utf16_lossy(&units)),
            None => return Err(reader.fail(tr!("parsing.quote.expected.end"))),
        }
    }
}

fn escape(reader: &mut Reader<'_>, units: &mut Vec<u16>) -> Result<()> {
    let start = reader.cursor;
    let letter = reader.take().ok_or_else(|| reader.fail(tr!("parsing.quote.expected.end")))?;
    let mut hex = |digits| {
        (0..digits).try_fold(0, |code: u32, _| Some(code << 4 | reader.take()?.to_digit(16)?))
    };
    let code = match letter {
        '\\' | '"' | '\'' | '/' => Some(letter.into()),
        'b' => Some(8),
        'f' => Some(12),
        'n' => Some('\n'.into()),
        'r' => Some('\r'.into()),
        's' => Some(' '.into()),
        't' => Some('\t'.into()),
        'x' => hex(2),
        'u' => hex(4),
        'U' => hex(8),
        _ => None,
    };
    match code.map(|code| (u16::try_from(code), char::from_u32(code))) {
        Some((Ok(unit), _)) => units.push(unit),
        Some((_, Some(character))) => units.extend(&*character.encode_utf16(&mut [0; 2])),
        _ => return Err(Failure::at(start, tr!("parsing.quote.escape", letter))),
    }
    Ok(())
}
