//! The syntax of tests of stacks.

use std::ops::RangeInclusive;

use terrane_data::{Nbt, registry};
use terrane_protocol::clientbound::Parser;
use terrane_rules::{ItemKind, ItemPredicate, ItemTest};

use super::item::{check_name, item_names, read_item, read_value};
use super::{Argument, snbt};
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

/// A test of a value reads all of a stack's components, and a region runs it for every slot.
const MAX_TESTS: usize = 32;

const ITEMS: &str = "minecraft:item";

/// `id`, `#tag` or `*`, and then perhaps `[test,test|test]`.
pub(crate) const fn item_predicate(name: &'static str) -> Argument<ItemPredicate> {
    Argument::new(name, Parser::ItemPredicate, |reader, _| {
        Ok(ItemPredicate { kind: read_kind(reader)?, groups: read_groups(reader)?.into() })
    })
    .suggesting(|_| {
        let of_items = registry::TAGS.iter().filter(|tags| tags.registry == ITEMS);
        let tags = of_items.flat_map(|tags| tags.tags).map(|(tag, _)| format!("#{tag}"));
        item_names().chain(tags).chain(["*".into()]).collect()
    })
}

fn read_kind(reader: &mut Reader<'_>) -> Result<ItemKind> {
    let start = reader.cursor;
    if reader.eat("*") {
        return Ok(ItemKind::Any);
    }
    if !reader.eat("#") {
        return read_item(reader).map(ItemKind::Item);
    }
    let tag = reader.identifier()?;
    let members = registry::tag_members(ITEMS, &tag).map(ItemKind::Tag);
    members.ok_or_else(|| Failure::at(start, tr!("arguments.item.tag.unknown", tag)))
}

fn read_groups(reader: &mut Reader<'_>) -> Result<Vec<Vec<(ItemTest, bool)>>> {
    let (mut groups, mut total) = (Vec::new(), 0);
    let group = |reader: &mut Reader<'_>| {
        let mut tests = Vec::new();
        while tests.is_empty() || reader.skip_whitespace().eat("|") {
            total += 1;
            if total > MAX_TESTS {
                return Err(reader.fail(format!("An item has at most {MAX_TESTS} tests").into()));
            }
            let outcome = !reader.skip_whitespace().eat("!");
            tests.push((read_test(reader)?, outcome));
        }
        groups.push(tests);
        Ok(())
    };
    if reader.eat("[") {
        reader.items("]", |close| tr!("parsing.expected", close), group)?;
    }
    Ok(groups)
}

fn read_test(reader: &mut Reader<'_>) -> Result<ItemTest> {
    let (start, name) = (reader.skip_whitespace().cursor, reader.identifier()?);
    let sign = ["=", "~"].into_iter().find(|sign| reader.skip_whitespace().eat(sign));
    match (name.as_str(), sign) {
        ("minecraft:count", None) => Ok(ItemTest::Count(i64::MIN..=i64::MAX)),
        ("minecraft:count", Some(_)) => {
            let (start, value) = (reader.cursor, snbt::read_typed(reader)?);
            let why = "expected an integer, or {min:1,max:9}";
            let malformed = || tr!("arguments.item.predicate.malformed", name, why);
            range(&value).map(ItemTest::Count).ok_or_else(|| Failure::at(start, malformed()))
        }
        ("minecraft:custom_data", Some("~")) => read_value(reader, &name).map(ItemTest::CustomData),
        (_, Some("~")) => {
            Err(Failure::at(start, "Only count and custom_data can be tested with ~".into()))
        }
        (_, Some(_)) => {
            check_name(&name, start)?;
            let value = read_value(reader, &name)?;
            Ok(ItemTest::Equals(name, value))
        }
        (_, None) => check_name(&name, start).map(|()| ItemTest::Has(name)),
    }
}

fn range(value: &Nbt) -> Option<RangeInclusive<i64>> {
    let Nbt::Compound(bounds) = value else { return value.as_i64().map(|only| only..=only) };
    let bound = |key, open| bounds.get(key).map_or(Some(open), Nbt::as_i64);
    Some(bound("min", i64::MIN)?..=bound("max", i64::MAX)?).filter(|range| !range.is_empty())
}
