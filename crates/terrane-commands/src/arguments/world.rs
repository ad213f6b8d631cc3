//! The names of worlds and of generators.

use terrane_plugins::generator_named;
use terrane_protocol::clientbound::Parser;
use terrane_terrain::GeneratorKind;
use terrane_world::WorldName;

use super::Argument;
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

/// The name of a world that should exist. A client knows only the worlds of when it joined, so it asks.
pub(crate) const fn world(name: &'static str) -> Argument<WorldName> {
    Argument::new(name, Parser::Dimension, read_name).suggesting(|source| {
        source.shard().worlds().iter().map(|world| world.name.to_string()).collect()
    })
}

/// The name for a world that is to be made.
pub(crate) const fn new_world(name: &'static str) -> Argument<WorldName> {
    Argument::new(name, Parser::ResourceLocation, read_name)
}

pub(crate) const fn generator(name: &'static str) -> Argument<GeneratorKind> {
    Argument::new(name, Parser::Word, |reader, _| {
        let start = reader.cursor;
        generator_named(reader.until_space())
            .map_err(|error| Failure::from(error).pointing_at(start))
    })
    .suggesting(|_| GeneratorKind::ALL.map(|kind| kind.name().into()).into())
}

fn read_name(reader: &mut Reader<'_>, _: Parser<'_>) -> Result<WorldName> {
    let start = reader.cursor;
    reader.until_space().parse().map_err(|error| Failure::from(error).pointing_at(start))
}
