//! `give` and `clear`.

use terrane_data::{Item, ItemStack};
use terrane_rules::ItemPredicate;
use terrane_rules::operations::EntityOperation;

use crate::arguments::item::item_stack;
use crate::arguments::item_predicate::item_predicate;
use crate::arguments::selector::{Selector, players};
use crate::arguments::{Argument, integer};
use crate::call::{Call, count};
use crate::feedback::{Result, Who};
use crate::grammar::{Node, argument, level, literal};

/// How many full stacks one `give` may hand to a player.
const MAX_STACKS: i32 = 100;

const TARGETS: Argument<Selector> = players("targets");
const ITEM: Argument<ItemStack> = item_stack("item");
const COUNT: Argument<i32> = integer("count", Some(1));
const WANTED: Argument<ItemPredicate> = item_predicate("item");
const MOST: Argument<i32> = integer("maxCount", Some(0));

pub(super) fn grammar() -> [Node; 2] {
    let item = argument(ITEM).runs(give).then(argument(COUNT).runs(give));
    let wanted = argument(WANTED).runs(clear).then(argument(MOST).runs(clear));
    [
        literal("give").then(argument(TARGETS).then(item)),
        literal("clear").runs(clear).then(argument(TARGETS).runs(clear).then(wanted)),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

async fn give(call: Call) -> Result<i32> {
    let targets = call.player_entities(call.optional(TARGETS)).await?;
    let (one, total) = (call.get(ITEM), call.optional(COUNT).copied().unwrap_or(1));
    let (size, shown) = (i32::from(one.max_stack_size()), one.display_name());
    if total > size * MAX_STACKS {
        return Err(tr!("commands.give.failed.toomanyitems", size * MAX_STACKS, shown).into());
    }
    // The game says that it gave air, and gives nothing.
    let served = if one.item == Item::AIR {
        targets.iter().map(|player| (player, 0)).collect()
    } else {
        let give = EntityOperation::Give { sample: one.clone(), count: total as usize };
        call.operate_on(&targets, give).await?
    };
    call.announce(match Who::of(&served, |(player, _)| call.name_of(player)) {
        Who::One(name) => tr!("commands.give.success.single", total, shown, name),
        Who::Many(many) => tr!("commands.give.success.multiple", total, shown, many),
    });
    Ok(count(served.len()))
}

/// A `maxCount` of 0 only counts.
async fn clear(call: Call) -> Result<i32> {
    let targets = call.player_entities(call.optional(TARGETS)).await?;
    let most = call.optional(MOST).map_or(usize::MAX, |&most| most as usize);
    let wanted = call.optional(WANTED).cloned().unwrap_or_default();
    let operation = match most {
        0 => EntityOperation::Count(wanted),
        _ => EntityOperation::Take { wanted, most },
    };
    let found = call.operate_on(&targets, operation).await?;
    let total: usize = found.iter().map(|&(_, items)| items).sum();
    call.announce(match (Who::of(&found, |(player, _)| call.name_of(player)), total, most) {
        (Who::One(name), 0, _) => Err(tr!("clear.failed.single", name))?,
        (Who::Many(many), 0, _) => Err(tr!("clear.failed.multiple", many))?,
        (Who::One(name), _, 0) => tr!("commands.clear.test.single", total, name),
        (Who::Many(many), _, 0) => tr!("commands.clear.test.multiple", total, many),
        (Who::One(name), ..) => tr!("commands.clear.success.single", total, name),
        (Who::Many(many), ..) => tr!("commands.clear.success.multiple", total, many),
    });
    Ok(count(total))
}
