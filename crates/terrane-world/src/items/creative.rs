//! Making items out of nothing, which only creative mode can.

use terrane_data::{BlockPos, GameMode, ItemStack};
use terrane_protocol::clientbound::HeldSlot;
use terrane_protocol::serverbound::Hand;

use super::inventory::{CURSOR, HOTBAR};
use super::limits::MAX_WEARING_BYTES;
use super::{ItemLimit, Slot, check_inventory, size_of_slots};
use crate::player::Player;
use crate::region::Region;

/// Why a slot is not set as the client says.
enum Refusal {
    Limit(ItemLimit),
    /// The window that is sent again says enough.
    OutOfStep,
}

impl From<ItemLimit> for Refusal {
    fn from(limit: ItemLimit) -> Self {
        Self::Limit(limit)
    }
}

impl Player {
    /// Sets a slot of the inventory to what the client has sent. A negative slot throws the stack.
    pub(crate) fn create(&mut self, region: &mut Region<'_, '_>, slot: i16, sent: Slot) {
        if self.state.mode != GameMode::Creative || self.is_dead() {
            return self.menu.resend();
        }
        let stack = sent.as_ref().map(|sent| self.recognise(sent));
        if stack.as_ref().is_some_and(|stack| stack.components.is_stand_in()) {
            return self.refuse("it stands for an item that you no longer have");
        }
        let done = match (usize::try_from(slot), &stack) {
            (Ok(at @ 1..CURSOR), _) => self.create_in(region, at, stack.clone(), &sent),
            (Err(_), Some(stack)) => self.create_in_the_air(region, stack.clone()),
            _ => Err(Refusal::OutOfStep),
        };
        match done {
            Ok(()) => return,
            Err(Refusal::Limit(why)) => self.refuse(why),
            Err(Refusal::OutOfStep) => self.menu.resend(),
        }
        if let Some(stack) = stack {
            self.undo_move(region, stack);
        }
    }

    /// Brings the block's item into the hand, from the inventory or, in creative mode, from nowhere.
    pub(crate) fn pick_block(&mut self, region: &mut Region<'_, '_>, at: BlockPos) {
        let block = region.block(at).ok().filter(|_| self.may_touch(region.game(), at));
        let Some(item) = block.and_then(|state| state.block().item()) else { return };
        let (plain, inventory) = (ItemStack::new(item, 1), &self.state.inventory);
        let found = inventory.find(|stack| stack.is_like(&plain));
        if found.is_none() && self.state.mode != GameMode::Creative {
            return;
        }
        let hand = inventory.hand_slot(Hand::Main);
        let free = (hand..HOTBAR.end).chain(HOTBAR).find(|&at| inventory.slots[at].is_none());
        let to = found.filter(|at| HOTBAR.contains(at)).or(free).unwrap_or(hand);
        if let Some(from) = found {
            self.inventory_mut().slots.swap(from, to);
        } else {
            let inventory = self.inventory_mut();
            let mut displaced = inventory.slots[to].replace(plain);
            inventory.take_back(&mut displaced);
            // As in the game, plain items make way if there is no room. They can be had again.
            if displaced.as_ref().is_some_and(|stack| !stack.components.is_empty()) {
                inventory.slots[to] = displaced;
                return self.refuse("your inventory is full, and the item in your hand has data");
            }
        }
        self.inventory_mut().selected = (to - HOTBAR.start) as u8;
        self.send(&HeldSlot(self.state.inventory.selected));
    }

    /// The stack that the client means: one that the player has, or has just had, or else a new one.
    fn recognise(&self, sent: &ItemStack) -> ItemStack {
        let mut known =
            self.state.inventory.slots.iter().flatten().chain(self.menu.lifted.stacks());
        let meant =
            known.find(|it| it.item == sent.item && sent.components.stands_for(&it.components));
        meant.unwrap_or(sent).with_count(sent.count)
    }

    fn create_in(
        &mut self,
        region: &mut Region<'_, '_>,
        at: usize,
        new: Slot,
        sent: &Slot,
    ) -> Result<(), Refusal> {
        let old = self.state.inventory.slots[at].clone();
        if let Some(old) = &old
            && (self.menu.has_yet_to_send(at, old)
                || self.menu.lifted.is_held_back(old, region.now()))
        {
            return Err(Refusal::OutOfStep);
        }
        let before = self.state.inventory.size();
        let [added, removed] = [&new, &old].map(|slot| size_of_slots(std::slice::from_ref(slot)));
        check_inventory(before, before + added - removed)?;
        if let Some(new) = &new {
            let cost = self.check_making(new, old.as_ref())?;
            self.pay_for_copies(region, cost)?;
        }
        if let Some(old) = old {
            self.menu.lifted.push(old);
        }
        if let Some(new) = &new {
            self.menu.lifted.take(new);
        }
        self.menu.note_created(at, sent);
        self.inventory_mut().slots[at] = new;
        Ok(())
    }

    fn create_in_the_air(
        &mut self,
        region: &mut Region<'_, '_>,
        stack: ItemStack,
    ) -> Result<(), Refusal> {
        let cost = self.check_making(&stack, None)?;
        let cost = cost + self.check_throw(region, std::slice::from_ref(&stack))?;
        self.pay_for_copies(region, cost)?;
        self.menu.lifted.take(&stack);
        self.throw(region, stack);
        Ok(())
    }

    /// Gives the size of the items that come from nowhere: those that were not lifted or `replaced`.
    fn check_making(
        &self,
        stack: &ItemStack,
        replaced: Option<&ItemStack>,
    ) -> Result<usize, Refusal> {
        let like = self.menu.lifted.stacks().chain(replaced).filter(|it| it.is_like(stack));
        let counts: Vec<u8> = like.map(|it| it.count).collect();
        // An imported stack may be larger than its kind allows. It can be moved, but not made.
        if stack.count > stack.max_stack_size() && counts.iter().all(|&count| count < stack.count) {
            return Err(Refusal::OutOfStep);
        }
        let moved: usize = counts.into_iter().map(usize::from).sum();
        let made = usize::from(stack.count).saturating_sub(moved);
        if made > 0 && stack.durability().is_some() && stack.components.size() > MAX_WEARING_BYTES {
            return Err(ItemLimit::Wearing.into());
        }
        Ok(made * stack.components.size())
    }

    /// The refused stack may be half of a move. If it has left its old slot it comes back, and if it
    /// has not, it stays there.
    fn undo_move(&mut self, region: &mut Region<'_, '_>, stack: ItemStack) {
        let lifted = self.menu.lifted.take(&stack);
        let mut back = (lifted > 0).then(|| stack.with_count(lifted));
        self.inventory_mut().take_back(&mut back);
        if let Some(rest) = back {
            self.give(region, rest);
        }
        if lifted < stack.count {
            self.menu.lifted.hold_back(stack, region.now());
        }
    }
}
