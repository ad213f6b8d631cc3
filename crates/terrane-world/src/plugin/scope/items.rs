//! The items of players and containers, and menus that only show items.

use serde_json::Value;
use terrane_data::{BlockPos, ItemStack, Text};

use super::checks::{check_stack, check_text};
use super::{RefusalKind, Result, Scope};
use crate::items::{
    CONTAINER_SLOTS, Display, PLUGIN_SLOTS, STORAGE_SLOTS, Slot, check_inventory, count_in,
    size_of_slots, split_off, spread,
};
use crate::plugin::{Stored, Target};

const MAX_SHOWN_COUNT: u8 = 99;

/// What has slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemHolder {
    /// A player of this region. Its slots are the hotbar (0 to 8), the backpack (9 to 35), the head,
    /// chest, legs and feet, the off hand (40), the cursor, and the crafting grid.
    Player(Target),
    /// A chest, barrel or shulker box of this region. Either half of a double chest stands for all 54 slots.
    Container(BlockPos),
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

impl Scope<'_, '_> {
    /// A copy of every slot.
    pub fn items(&mut self, holder: ItemHolder) -> Result<Vec<Option<ItemStack>>> {
        let holder = self.first_half(holder)?;
        let mut pending = self.transaction.iter().flat_map(|it| &it.slots);
        if let Some((_, slots)) = pending.find(|it| it.0 == holder) {
            return Ok(slots.clone());
        }
        match holder {
            ItemHolder::Player(player) => self.with_player(player, |_, it| {
                PLUGIN_SLOTS.iter().map(|&at| it.state.inventory.slots[at].clone()).collect()
            }),
            ItemHolder::Container(at) => {
                let region = self.region_at(at)?;
                Ok(region
                    .container_parts(at)
                    .into_iter()
                    .flat_map(|part| region.container(part))
                    .collect())
            }
        }
    }

    /// Replaces what one slot holds.
    pub fn set_item(
        &mut self,
        holder: ItemHolder,
        slot: usize,
        stack: Option<ItemStack>,
    ) -> Result<()> {
        stack.iter().try_for_each(|it| check_stack(it, it.max_stack_size()))?;
        self.edit_items(holder, |slots| {
            *slots
                .get_mut(slot)
                .ok_or_else(|| RefusalKind::Invalid.because("there is no such slot"))? = stack;
            Ok(())
        })
    }

    /// Adds `count` items like `sample`. If they do not all fit it adds none, and is [`RefusalKind::Unmet`].
    pub fn give(&mut self, holder: ItemHolder, sample: &ItemStack, mut count: usize) -> Result<()> {
        check_stack(&sample.with_count(1), 1)?;
        self.edit_items(holder, |slots| {
            let usable =
                if let ItemHolder::Player(_) = holder { STORAGE_SLOTS } else { slots.len() };
            while count > 0 {
                let share = count.min(sample.max_stack_size().max(1).into());
                let mut rest = Some(sample.with_count(share as u8));
                spread(&mut rest, slots, 0..usable);
                if rest.is_some() {
                    return Err(RefusalKind::Unmet
                        .because(format!("there is no room for the {}", sample.item.name())));
                }
                count -= share;
            }
            Ok(())
        })
    }

    /// Removes `count` such items and returns them, or with `None` all. If there are too few it removes
    /// none, and is [`RefusalKind::Unmet`].
    pub fn take(
        &mut self,
        holder: ItemHolder,
        wanted: impl Fn(&ItemStack) -> bool,
        count: Option<usize>,
    ) -> Result<Vec<ItemStack>> {
        self.edit_items(holder, |slots| {
            let (mut left, mut taken) = (count.unwrap_or(usize::MAX), Vec::new());
            for slot in slots.iter_mut().filter(|slot| slot.as_ref().is_some_and(&wanted)) {
                let part = split_off(slot, left.try_into().unwrap_or(u8::MAX));
                left -= usize::from(count_in(&part));
                taken.extend(part);
            }
            match count {
                Some(count) if left > 0 => Err(RefusalKind::Unmet
                    .because(format!("there are only {} of the {count} items", count - left))),
                _ => Ok(taken),
            }
        })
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
        slots.iter().flatten().try_for_each(|it| check_stack(it, MAX_SHOWN_COUNT))?;
        let (plugin, data) = (self.plugin().clone(), Stored::new(self.plugin.data_version, &data)?);
        let display = Display { plugin, name: name.into(), data, title, slots };
        self.change_player(player, |region, player| player.open_display(region, display))
    }

    /// Closes the menu or container that a player has open.
    pub fn close_menu(&mut self, player: Target) -> Result<()> {
        self.change_player(player, |region, player| player.close_container(region))
    }

    pub(super) fn write_slots(&mut self, holder: ItemHolder, slots: Vec<Slot>) -> Result<()> {
        match holder {
            ItemHolder::Player(player) => self.with_player(player, |_, player| {
                let inventory = player.inventory_mut();
                PLUGIN_SLOTS.iter().zip(slots).for_each(|(&at, slot)| inventory.slots[at] = slot);
            }),
            ItemHolder::Container(at) => self.region_at(at).map(|region| {
                for (part, slots) in
                    region.container_parts(at).into_iter().zip(slots.chunks(CONTAINER_SLOTS))
                {
                    region.set_container(part, slots);
                }
            }),
        }
    }

    /// `edit` works on a copy, which counts only if it succeeds.
    fn edit_items<R>(
        &mut self,
        holder: ItemHolder,
        edit: impl FnOnce(&mut [Slot]) -> Result<R>,
    ) -> Result<R> {
        let (holder, mut slots) = (self.first_half(holder)?, self.items(holder)?);
        let size_before = size_of_slots(&slots);
        let result = edit(&mut slots)?;
        let within_limits = match holder {
            ItemHolder::Player(_) => check_inventory(size_before, size_of_slots(&slots)),
            ItemHolder::Container(at) => {
                let region = self.region_at(at)?;
                let parts = region.container_parts(at);
                region.check_containers(&parts, &slots)
            }
        };
        within_limits
            .map_err(|why| RefusalKind::Unmet.because(format!("there is no room: {why}")))?;
        match &mut self.transaction {
            Some(transaction) => {
                transaction.slots.retain(|it| it.0 != holder);
                transaction.slots.push((holder, slots));
            }
            None => self.write_slots(holder, slots)?,
        }
        Ok(result)
    }

    /// One name for both halves of a double chest, or a transaction would copy it twice.
    fn first_half(&mut self, holder: ItemHolder) -> Result<ItemHolder> {
        let ItemHolder::Container(at @ BlockPos { x, y, z }) = holder else { return Ok(holder) };
        let first = self.region_at(at)?.container_parts(at).first().copied();
        first.map(ItemHolder::Container).ok_or_else(|| {
            RefusalKind::Unmet.because(format!("there is no chest or barrel at {x}, {y}, {z}"))
        })
    }
}
