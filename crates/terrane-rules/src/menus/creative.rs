//! Making items out of nothing, which only creative mode can.

use terrane_data::{BlockPos, Hand, ItemStack};
use terrane_world::{CURSOR, HOTBAR, Notice, Player, Region, Slot, size_of_slots};

use crate::items::{
    ItemLimit, MAX_WEARING_BYTES, check_inventory, check_throw, hand_over, may_select, may_swap,
    may_throw, pay_for_copies, refuse, throw,
};
use crate::reach::may_touch;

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

/// Sets a slot of the inventory to what the client has sent. A negative slot throws the stack.
pub(crate) fn create_stack(region: &mut Region<'_>, player: &mut Player, slot: i16, sent: Slot) {
    if !player.is_creative() || player.is_dead() {
        return player.window.resend();
    }
    let stack = sent.as_ref().map(|sent| recognise(player, sent));
    if stack.as_ref().is_some_and(|stack| stack.components.is_stand_in()) {
        return refuse(player, "it stands for an item that you no longer have");
    }
    let done = match (usize::try_from(slot), &stack) {
        (Ok(at @ 1..CURSOR), _) => create_in(region, player, at, stack.clone(), &sent),
        (Err(_), Some(stack)) => create_in_the_air(region, player, stack.clone()),
        _ => Err(Refusal::OutOfStep),
    };
    match done {
        Ok(()) => return,
        Err(Refusal::Limit(why)) => refuse(player, why),
        Err(Refusal::OutOfStep) => player.window.resend(),
    }
    if let Some(stack) = stack {
        undo_move(region, player, stack);
    }
}

/// Brings the block's item into the hand, from the inventory or, in creative mode, from nowhere.
pub(crate) fn pick_block(region: &mut Region<'_>, player: &mut Player, at: BlockPos) {
    let block = region.block(at).ok().filter(|_| may_touch(region, player, at));
    let Some(item) = block.and_then(|state| state.block().item()) else { return };
    let plain = ItemStack::new(item, 1);
    let Some((found, to)) = plan_pick(player, &plain) else { return };
    let is_allowed = found.is_none_or(|from| may_swap(region, player, from, to))
        && may_select(region, player, (to - HOTBAR.start) as u8);
    // A handler may have moved items.
    if !is_allowed || plan_pick(player, &plain) != Some((found, to)) {
        return;
    }
    let inventory = player.inventory_mut();
    if let Some(from) = found {
        inventory.slots.swap(from, to);
    } else {
        let mut displaced = inventory.slots[to].replace(plain);
        inventory.take_back(&mut displaced);
        // As in the game, plain items make way if there is no room. They can be had again.
        if displaced.as_ref().is_some_and(|stack| !stack.components.is_empty()) {
            inventory.slots[to] = displaced;
            return refuse(player, "your inventory is full, and the item in your hand has data");
        }
    }
    inventory.selected = (to - HOTBAR.start) as u8;
    player.notify(Notice::HeldSlot);
}

/// The slot that has the item, if one does, and the slot of the hotbar that it goes to.
fn plan_pick(player: &Player, wanted: &ItemStack) -> Option<(Option<usize>, usize)> {
    let inventory = &player.state.inventory;
    let found = inventory.find(|stack| stack.is_like(wanted));
    let hand = inventory.hand_slot(Hand::Main);
    let free = (hand..HOTBAR.end).chain(HOTBAR).find(|&at| inventory.slots[at].is_none());
    let to = found.filter(|at| HOTBAR.contains(at)).or(free).unwrap_or(hand);
    (found.is_some() || player.is_creative()).then_some((found, to))
}

/// The stack that the client means: one that the player has, or has just had, or else a new one.
fn recognise(player: &Player, sent: &ItemStack) -> ItemStack {
    let mut known =
        player.state.inventory.slots.iter().flatten().chain(player.window.lifted.stacks());
    let meant = known.find(|it| it.item == sent.item && sent.components.stands_for(&it.components));
    meant.unwrap_or(sent).with_count(sent.count)
}

fn create_in(
    region: &Region<'_>,
    player: &mut Player,
    at: usize,
    new: Slot,
    sent: &Slot,
) -> Result<(), Refusal> {
    let old = player.state.inventory.slots[at].clone();
    let is_own_window = player.window.open.is_none();
    if let Some(old) = &old {
        let looks_empty = is_own_window && player.window.client.slots.get(at) == Some(&None);
        let is_unsent = looks_empty && !old.components.is_empty();
        if is_unsent || player.window.lifted.is_held_back(old, region.now()) {
            return Err(Refusal::OutOfStep);
        }
    }
    let before = player.state.inventory.size();
    let [added, removed] = [&new, &old].map(|slot| size_of_slots(std::slice::from_ref(slot)));
    check_inventory(before, before + added - removed)?;
    if let Some(new) = &new {
        let cost = check_making(player, new, old.as_ref())?;
        pay_for_copies(region, player, cost)?;
    }
    if let Some(old) = old {
        player.window.lifted.push(old);
    }
    if let Some(new) = &new {
        player.window.lifted.take(new);
    }
    if is_own_window && let Some(known) = player.window.client.slots.get_mut(at) {
        known.clone_from(sent);
    }
    player.inventory_mut().slots[at] = new;
    Ok(())
}

fn create_in_the_air(
    region: &mut Region<'_>,
    player: &mut Player,
    stack: ItemStack,
) -> Result<(), Refusal> {
    if !may_throw(region, player, &stack) {
        return Err(Refusal::OutOfStep);
    }
    let cost = check_making(player, &stack, None)?
        + check_throw(region, player, std::slice::from_ref(&stack))?;
    pay_for_copies(region, player, cost)?;
    player.window.lifted.take(&stack);
    throw(region, player, stack);
    Ok(())
}

/// Gives the size of the items that come from nowhere: those that were not lifted or `replaced`.
fn check_making(
    player: &Player,
    stack: &ItemStack,
    replaced: Option<&ItemStack>,
) -> Result<usize, Refusal> {
    let like = player.window.lifted.stacks().chain(replaced).filter(|it| it.is_like(stack));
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
fn undo_move(region: &mut Region<'_>, player: &mut Player, stack: ItemStack) {
    let lifted = player.window.lifted.take(&stack);
    let mut back = (lifted > 0).then(|| stack.with_count(lifted));
    player.inventory_mut().take_back(&mut back);
    match back {
        Some(rest) if may_throw(region, player, &rest) => {
            hand_over(region, player, &rest, rest.count.into())
        }
        Some(rest) if player.state.inventory.slots[CURSOR].is_none() => {
            player.inventory_mut().slots[CURSOR] = Some(rest)
        }
        Some(rest) => player.window.lifted.push(rest),
        None => {}
    }
    if lifted < stack.count {
        player.window.lifted.hold_back(stack, region.now());
    }
}
