//! The items of players and containers, and menus that only show items.

use std::sync::Arc;

use serde_json::Value;
use terrane_data::{ItemStack, Text};
use terrane_rules::blocks::{container_parts, furnace_slots};
use terrane_rules::menus::{DisplayMenu, close_menu, open_menu};
use terrane_rules::operations::{ItemEdit, OperationError, check_stack};
use terrane_world::{BlockLocation, Stored, TABLE};

use super::Result;
use super::context::{Place, Scope};
use super::text::check_text;
use crate::refusal::RefusalKind;
use crate::task::Target;

const MAX_SHOWN_COUNT: u8 = 99;

/// The slots of an inventory's window, in the order in which plugins count them.
const PLAYER_SLOTS: [usize; TABLE.end - 1] = [
    36, 37, 38, 39, 40, 41, 42, 43, 44, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
    24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 5, 6, 7, 8, 45, 46, 1, 2, 3, 4, 47, 48, 49, 50,
    51, 52, 53, 54, 55,
];

/// How plugins count a slot of a player's inventory, from 0. The result of crafting has no number.
pub fn plugin_slot(inventory_slot: usize) -> Option<usize> {
    PLAYER_SLOTS.iter().position(|&it| it == inventory_slot)
}

/// What has slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemHolder {
    /// A player of this region. Its slots are the hotbar (0 to 8), the backpack (9 to 35), the head,
    /// chest, legs and feet, the off hand (40), the cursor, the crafting grid, and that of a crafting table.
    Player(Target),
    /// A chest, barrel, shulker box or furnace of this region. Either half of a double chest stands for all 54 slots.
    Container(BlockLocation),
}

/// A window whose items can be clicked and not taken.
#[derive(Clone, Debug, Default)]
pub struct ChestMenu {
    /// Comes back with each click.
    pub name: String,
    /// So does this.
    pub data: Value,
    /// What the window is called.
    pub title: Text,
    /// Nine for each row, of which there are 1 to 6.
    pub slots: Vec<Option<ItemStack>>,
}

impl Scope<'_> {
    /// A copy of every slot.
    pub fn items(&mut self, holder: ItemHolder) -> Result<Vec<Option<ItemStack>>> {
        let holder = self.first_half(holder)?;
        let items = self.read_items(holder)?;
        Ok(match holder {
            ItemHolder::Player(_) => {
                PLAYER_SLOTS.iter().map(|&at| items.slots()[at].clone()).collect()
            }
            ItemHolder::Container(_) => items.slots().to_vec(),
        })
    }

    /// Replaces what one slot holds.
    pub fn set_item(
        &mut self,
        holder: ItemHolder,
        slot: usize,
        stack: Option<ItemStack>,
    ) -> Result<()> {
        let slot = match holder {
            ItemHolder::Player(_) => *PLAYER_SLOTS.get(slot).ok_or(OperationError::NoSuchSlot)?,
            ItemHolder::Container(_) => slot,
        };
        self.edit_items(holder, |items| items.set(slot, stack))
    }

    /// Adds `count` items like `sample`. If they do not all fit it adds none, and is [`RefusalKind::Unmet`].
    pub fn give(&mut self, holder: ItemHolder, sample: &ItemStack, count: usize) -> Result<()> {
        self.edit_items(holder, |items| items.give(sample, count))
    }

    /// Removes `count` such items and returns them, or with `None` all. If there are too few it removes
    /// none, and is [`RefusalKind::Unmet`].
    pub fn take(
        &mut self,
        holder: ItemHolder,
        wanted: impl Fn(&ItemStack) -> bool,
        count: Option<usize>,
    ) -> Result<Vec<ItemStack>> {
        self.edit_items(holder, |items| items.take(wanted, count))
    }

    /// Shows a player a menu, or changes the one that is open. Clicks come as `menu_click`.
    pub fn open_menu(
        &mut self,
        player: Target,
        ChestMenu { name, data, title, slots }: ChestMenu,
    ) -> Result<()> {
        if !(1..=6).contains(&(slots.len() / 9)) || slots.len() % 9 != 0 {
            return Err(RefusalKind::Invalid.because("a menu has 1 to 6 rows of 9 slots"));
        }
        check_text(&title)?;
        for stack in slots.iter().flatten() {
            check_stack(stack, MAX_SHOWN_COUNT)?;
        }
        let data = Stored::new(self.plugin.data_version, &data)?;
        let menu =
            Arc::new(DisplayMenu { owner: self.plugin().clone(), name: name.into(), data, slots });
        self.check_may_act()?;
        self.with_player(player, |region, player| open_menu(region, player, menu, title))
    }

    /// Closes the menu or container that a player has open.
    pub fn close_menu(&mut self, player: Target) -> Result<()> {
        self.check_may_act()?;
        self.with_player(player, close_menu)
    }

    pub(super) fn store_items(&mut self, holder: ItemHolder, items: ItemEdit) -> Result<()> {
        match holder {
            ItemHolder::Player(player) => {
                self.with_player(player, |region, player| items.store(region, Some(player)))?
            }
            ItemHolder::Container(at) => items.store(self.region_at(at)?, None),
        }
        Ok(())
    }

    /// The items as the transaction, if there is one, has left them.
    fn read_items(&mut self, holder: ItemHolder) -> Result<ItemEdit> {
        let mut pending = self.transaction.iter().flat_map(|it| &it.items);
        if let Some((_, items)) = pending.find(|it| it.0 == holder) {
            return Ok(items.clone());
        }
        match holder {
            ItemHolder::Player(player) => {
                self.with_player(player, |_, player| ItemEdit::of_player(player))
            }
            ItemHolder::Container(at) => Ok(ItemEdit::of_container(self.region_at(at)?, at.pos)?),
        }
    }

    /// `edit` works on a copy, which counts only if it succeeds.
    fn edit_items<R>(
        &mut self,
        holder: ItemHolder,
        edit: impl FnOnce(&mut ItemEdit) -> std::result::Result<R, OperationError>,
    ) -> Result<R> {
        let holder = self.first_half(holder)?;
        let before = self.read_items(holder)?;
        let mut items = before.clone();
        let result = edit(&mut items)?;
        let Place::Region(region, _) = &self.place else { unreachable!("only a region has items") };
        items.check(region, &before)?;
        match &mut self.transaction {
            Some(transaction) => {
                transaction.items.retain(|it| it.0 != holder);
                transaction.items.push((holder, items));
            }
            None => self.store_items(holder, items)?,
        }
        Ok(result)
    }

    /// One name for both halves of a double chest, or a transaction would copy it twice.
    fn first_half(&mut self, holder: ItemHolder) -> Result<ItemHolder> {
        let ItemHolder::Container(at) = holder else { return Ok(holder) };
        if furnace_slots(self.region_at(at)?, at.pos).is_some() {
            return Ok(holder);
        }
        let parts = container_parts(self.region_at(at)?, at.pos);
        let &pos = parts.first().ok_or(OperationError::NoContainer(at.pos))?;
        Ok(ItemHolder::Container(BlockLocation { pos, ..at }))
    }
}
