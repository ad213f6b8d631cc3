//! Block states, and tests of them.

use terrane_data::registry::tag_members;
use terrane_data::{Block, BlockState};
use terrane_protocol::clientbound::Parser;
use terrane_rules::BlockPredicate;

use super::Argument;
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

pub(crate) const fn block_state(name: &'static str) -> Argument<BlockState> {
    Argument::new(name, Parser::BlockState, |reader, _| {
        if reader.peek() == Some('#') {
            return Err(reader.fail(tr!("argument.block.tag.disallowed")));
        }
        Ok(read_block(reader)?.0)
    })
}

/// A block or a `#tag` of blocks, and perhaps some properties.
pub(crate) const fn block_predicate(name: &'static str) -> Argument<BlockPredicate> {
    Argument::new(name, Parser::BlockPredicate, |reader, _| {
        let start = reader.cursor;
        if !reader.eat("#") {
            let (state, properties) = read_block(reader)?;
            return Ok(BlockPredicate { blocks: vec![state.block()], properties });
        }
        let tag = reader.identifier()?;
        let members = tag_members("minecraft:block", &tag)
            .ok_or_else(|| Failure::at(start, tr!("arguments.block.tag.unknown", tag)))?;
        let blocks = members.iter().filter_map(|&id| Block::all().nth(id.into())).collect();
        Ok(BlockPredicate { blocks, properties: read_properties(reader, &tag, None)? })
    })
}

type Properties = Vec<(String, String)>;

fn read_block(reader: &mut Reader<'_>) -> Result<(BlockState, Properties)> {
    let (start, name) = (reader.cursor, reader.identifier()?);
    let block = Block::from_name(&name)
        .ok_or_else(|| Failure::at(start, tr!("argument.block.id.invalid", name)))?;
    let mut state = block.default_state();
    let properties = read_properties(reader, &name, Some(&mut state))?;
    Ok((state, properties))
}

/// Reads `[name=value,...]` if it is there, and checks it against `state`, which it changes.
fn read_properties(
    reader: &mut Reader<'_>,
    block: &str,
    mut state: Option<&mut BlockState>,
) -> Result<Properties> {
    let mut properties = Properties::new();
    let property = |reader: &mut Reader<'_>| {
        let (start, name) = (reader.cursor, reader.string()?);
        if state.as_ref().is_some_and(|state| state.get(&name).is_none()) {
            return Err(Failure::at(start, tr!("argument.block.property.unknown", block, name)));
        }
        if properties.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Failure::at(start, tr!("argument.block.property.duplicate", name, block)));
        }
        if !reader.skip_whitespace().eat("=") {
            return Err(reader.fail(tr!("argument.block.property.novalue", name, block)));
        }
        let (start, value) = (reader.skip_whitespace().cursor, reader.string()?);
        if let Some(state) = &mut state {
            **state = state.with(&name, &value).map_err(|_| {
                Failure::at(start, tr!("argument.block.property.invalid", block, value, name))
            })?;
        }
        properties.push((name, value));
        Ok(())
    };
    if reader.eat("[") {
        reader.items("]", |_| tr!("argument.block.property.unclosed"), property)?;
    }
    if reader.peek() == Some('{') {
        return Err(reader.fail("Block entity data is not supported".into()));
    }
    Ok(properties)
}
