//! The slots of players and containers.

use serde::Serialize;
use terrane_data::ItemStack;
use terrane_plugins::{ItemHolder, Refusal, Scope};

use super::data::encode;
use super::{Context, Item, PlayerId, Position, Result};

/// The slots of a player, chest or barrel of this region, from 0.
///
/// A player's are the hotbar (0 to 8), the backpack (9 to 35), the head, chest, legs and feet, the off
/// hand (40), the cursor and the crafting grid.
pub struct Inventory<'a> {
    context: &'a Context<'a>,
    holder: Result<ItemHolder>,
}

/// Items.
impl Context<'_> {
    /// The items of a player of this region.
    pub fn inventory(&self, player: PlayerId) -> Inventory<'_> {
        Inventory { context: self, holder: Ok(ItemHolder::Player(player.raw())) }
    }

    /// The items of a chest or barrel of this region. Either half of a double chest stands for both.
    pub fn container(&self, at: Position) -> Inventory<'_> {
        Inventory { context: self, holder: self.block_location(at).map(ItemHolder::Container) }
    }

    /// Soon after this callback, asks all plugins whether the player may open a chest or barrel. In that
    /// same step `task` runs on the player with `args`, and has a [`failure`](Self::failure) if the
    /// answer is no. The request is not saved.
    pub fn check_access<A: Serialize + ?Sized>(
        &self,
        player: PlayerId,
        container: Position,
        task: &str,
        args: &A,
    ) -> Result {
        let (at, args) = (self.block_location(container)?, encode(args)?);
        self.call_as_plugin(|scope| scope.check_access(player.raw(), at, task, &args))
    }

    /// Drops up to one slot's worth of items in this region.
    pub fn drop_item(&self, at: Position, item: &Item) -> Result {
        at.check_bounds()?;
        let at = self.location(at)?;
        let stack = item.stack()?;
        self.try_scope(|scope| scope.drop_item(at, stack))
    }
}

impl Inventory<'_> {
    /// A copy of every slot.
    pub fn get_items(&self) -> Result<Vec<Option<Item>>> {
        let slots = self.call(|scope, holder| scope.items(holder))?;
        Ok(slots.iter().map(|slot| slot.as_ref().map(Item::of)).collect())
    }

    /// How many items there are that are [like](Item::is_like) this one.
    pub fn count_items(&self, like: &Item) -> Result<u32> {
        Ok(self.get_items()?.iter().flatten().filter(|it| it.is_like(like)).map(Item::count).sum())
    }

    /// Replaces what one slot holds.
    pub fn set_item(&self, slot: usize, item: Option<&Item>) -> Result {
        let stack = item.map(Item::stack).transpose()?;
        self.call(|scope, holder| scope.set_item(holder, slot, stack))
    }

    /// Adds items. If they do not all fit it adds none, and is [`Unmet`](crate::ErrorKind::Unmet).
    pub fn give(&self, item: &Item) -> Result {
        self.call(|scope, holder| scope.give(holder, &item.sample, item.count() as usize))
    }

    /// Removes this many items [like](Item::is_like) this one. If there are too few it removes none,
    /// and is [`Unmet`](crate::ErrorKind::Unmet).
    pub fn take(&self, item: &Item) -> Result {
        let is_like = |stack: &ItemStack| stack.is_like(&item.sample);
        self.call(|scope, holder| scope.take(holder, is_like, Some(item.count() as usize)))
            .map(drop)
    }

    /// Removes everything, and returns it.
    pub fn clear_items(&self) -> Result<Vec<Item>> {
        let taken = self.call(|scope, holder| scope.take(holder, |_| true, None))?;
        Ok(taken.iter().map(Item::of).collect())
    }

    fn call<R>(
        &self,
        run: impl FnOnce(&mut Scope<'_>, ItemHolder) -> Result<R, Refusal>,
    ) -> Result<R> {
        let holder = self.holder.clone()?;
        self.context.try_scope(|scope| run(scope, holder))
    }
}
