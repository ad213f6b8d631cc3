//! The types of argument. Reading one needs only the line; what depends on the world is resolved
//! when the command runs.

pub(crate) mod block;
pub(crate) mod coordinates;
pub(crate) mod decimal;
pub(crate) mod item;
pub(crate) mod item_predicate;
pub(crate) mod range;
pub(crate) mod scoreboard;
pub(crate) mod selector;
pub(crate) mod snbt;
pub(crate) mod text;
pub(crate) mod world;

use terrane_protocol::clientbound::Parser;

use crate::feedback::{Failure, Result};
use crate::reader::Reader;
use crate::source::Source;

/// A named argument whose value is a `T`. The same constant builds the node and fetches the value.
pub(crate) struct Argument<T> {
    pub name: &'static str,
    /// How the client reads it. It also holds the bounds that `read` checks.
    pub parser: Parser<'static>,
    /// Candidates that only the server knows.
    pub suggest: Option<Suggest>,
    read: Read<T>,
}

pub(crate) type Suggest = fn(&Source) -> Vec<String>;
type Read<T> = fn(&mut Reader<'_>, Parser<'_>) -> Result<T>;

impl<T> Argument<T> {
    pub const fn new(name: &'static str, parser: Parser<'static>, read: Read<T>) -> Self {
        Self { name, parser, suggest: None, read }
    }

    pub const fn suggesting(self, suggest: Suggest) -> Self {
        Self { suggest: Some(suggest), ..self }
    }

    pub fn read(&self, reader: &mut Reader<'_>) -> Result<T> {
        (self.read)(reader, self.parser)
    }
}

impl<T> Copy for Argument<T> {}

impl<T> Clone for Argument<T> {
    fn clone(&self) -> Self {
        *self
    }
}

pub(crate) const fn boolean(name: &'static str) -> Argument<bool> {
    Argument::new(name, Parser::Bool, |reader, _| reader.boolean())
}

pub(crate) const fn word(name: &'static str) -> Argument<String> {
    Argument::new(name, Parser::Word, |reader, _| Ok(reader.word().into()))
}

pub(crate) const fn rest_of_line(name: &'static str) -> Argument<String> {
    Argument::new(name, Parser::GreedyString, |reader, _| Ok(reader.take_while(|_| true).into()))
}

pub(crate) const fn integer(name: &'static str, min: Option<i32>) -> Argument<i32> {
    Argument::new(name, Parser::Integer { min, max: None }, |reader, parser| {
        let (start, value) = (reader.cursor, reader.number::<i32>()?);
        match parser {
            Parser::Integer { min: Some(min), .. } if value < min => {
                Err(Failure::at(start, tr!("argument.integer.low", min, value)))
            }
            _ => Ok(value),
        }
    })
}

/// A number of ticks, or of seconds with `s`, or of days with `d`.
pub(crate) const fn ticks(name: &'static str, min_ticks: i32) -> Argument<i32> {
    Argument::new(name, Parser::Time { min_ticks }, |reader, parser| {
        let amount = f64::from(reader.number::<f32>()?);
        let unit_ticks = match reader.word() {
            "d" => 24_000.0,
            "s" => 20.0,
            "t" | "" => 1.0,
            _ => return Err(reader.fail(tr!("argument.time.invalid_unit"))),
        };
        let ticks = (amount * unit_ticks + 0.5).floor() as i32;
        match parser {
            Parser::Time { min_ticks } if ticks < min_ticks => {
                Err(reader.fail(tr!("argument.time.tick_count_too_low", min_ticks, ticks)))
            }
            _ => Ok(ticks),
        }
    })
}
