//! Keeping the client's copy of its window right. The server remembers what the client has, and sends
//! the difference. Stacks with much data follow one by one, as the client's reading allows.

use terrane_data::{GameMode, ItemStack};
use terrane_protocol::clientbound::{SetCursor, SetSlot, WindowItems};
use terrane_protocol::serverbound::{Prediction, WindowClick};

use super::clicks::Window;
use super::{Menu, Slot};
use crate::player::Player;
use crate::region::Region;
use crate::view::Backlog;

/// A larger stack goes in a packet of its own, so that a window of them does not overflow a frame.
const LARGE_STACK_BYTES: usize = 8 << 10;

/// So many bytes of smaller stacks go in a tick whatever the client's backlog. It is enough for an
/// inventory of enchanted gear, and too little for another player to flood a client through a chest.
const UNPACED_BYTES: usize = 16 << 10;

/// What a window may still send in this tick.
struct Budget<'a, 'r, 'e> {
    unpaced_bytes: usize,
    paced_bytes: usize,
    /// Without a region to pay in, nothing that is paced is sent.
    region: Option<&'a Region<'r, 'e>>,
}

/// What a client has.
#[derive(Default)]
pub(super) struct ClientWindow {
    state_id: i32,
    /// With the cursor last. Empty if that is not known.
    slots: Vec<Slot>,
    /// Whether they were sent for creative mode.
    is_creative: bool,
}

impl ClientWindow {
    pub(super) fn forget(&mut self) {
        self.slots.clear();
    }

    fn next_state_id(&mut self) -> i32 {
        self.state_id = (self.state_id + 1) & 0x7fff;
        self.state_id
    }
}

impl Menu {
    /// Notes what a creative client has put in a slot of its own window.
    pub(super) fn note_created(&mut self, at: usize, stack: &Slot) {
        if self.window() == 0 && !self.client.slots.is_empty() {
            self.client.slots[at].clone_from(stack);
        }
    }

    /// Whether the slot of the inventory that holds `stack` still looks empty to the client.
    pub(super) fn has_yet_to_send(&self, at: usize, stack: &ItemStack) -> bool {
        self.window() == 0
            && !stack.components.is_empty()
            && self.client.slots.get(at) == Some(&None)
    }
}

impl Player {
    pub(super) fn is_window_outdated(&self) -> bool {
        let client = &self.menu.client;
        client.slots.is_empty() || client.is_creative != (self.state.mode == GameMode::Creative)
    }

    /// A client that has predicted a click rightly is sent nothing, so quick clicks do not flicker.
    pub(super) fn take_predictions(&mut self, click: &WindowClick, window: &Window) {
        let (client, shown) = (&mut self.menu.client, window.shown());
        let slots = click
            .changed
            .iter()
            .map(|&(at, guess)| (at as usize, window.slots[..shown].get(at as usize), guess));
        for (at, actual, guess) in slots.chain([(shown, Some(&window.carried), click.carried)]) {
            let is_current = click.state_id == client.state_id && !client.slots.is_empty();
            let actual = actual.map(|actual| as_sent(actual.clone(), window.is_creative));
            match actual.filter(|actual| is_current && actual.as_ref().map(predict) == guess) {
                Some(actual) => client.slots[at] = actual,
                None => return client.forget(),
            }
        }
    }

    /// A new body has no `region`. It gets all its small stacks now, and the large ones in later ticks.
    pub(super) fn show_window(&mut self, container: Vec<Slot>, region: Option<&Region<'_, '_>>) {
        let copy = self.copy_window(container);
        let (window, shown) = (self.menu.window(), copy.shown());
        let actual = copy.slots.into_iter().take(shown).chain([copy.carried]);
        let actual: Vec<Slot> = actual.map(|slot| as_sent(slot, copy.is_creative)).collect();
        let mut sent = std::mem::take(&mut self.menu.client.slots);
        let mut budget = Budget {
            unpaced_bytes: if region.is_some() { UNPACED_BYTES } else { usize::MAX },
            paced_bytes: Backlog(self.handle.sink.backlog_bytes()).room_for_stacks(),
            region,
        };
        if sent.is_empty() {
            for slot in &actual {
                sent.push(slot.clone().filter(|it| !is_large(it) && self.spend(&mut budget, it)));
            }
            let (state_id, slots, carried) =
                (self.menu.client.next_state_id(), &sent[..shown], sent[shown].as_ref());
            self.send(&WindowItems { window, state_id, slots, carried });
        }
        for (at, mut slot) in actual.into_iter().enumerate() {
            if sent[at] != slot && slot.as_ref().is_some_and(|it| !self.spend(&mut budget, it)) {
                // The slot looks empty until its turn comes.
                slot = None;
                self.menu.may_differ = true;
            }
            if sent[at] == slot {
                continue;
            }
            if at == shown {
                self.send(&SetCursor(slot.as_ref()));
            } else {
                let state_id = self.menu.client.next_state_id();
                self.send(&SetSlot { window, state_id, slot: at as i16, stack: slot.as_ref() });
            }
            sent[at] = slot;
        }
        self.menu.client.slots = sent;
        self.menu.client.is_creative = copy.is_creative;
    }

    /// Takes a stack's bytes from the budget, and says whether the stack may be sent now.
    fn spend(&mut self, budget: &mut Budget<'_, '_, '_>, stack: &ItemStack) -> bool {
        let bytes = stack.encoded_len();
        if stack.components.is_empty() {
            return true;
        }
        if !is_large(stack) && bytes <= budget.unpaced_bytes {
            budget.unpaced_bytes -= bytes;
            return true;
        }
        let payer = budget.region.filter(|_| budget.paced_bytes > 0);
        let is_paid = payer.is_some_and(|region| self.pay_for_handling(region, bytes).is_ok());
        if is_paid {
            budget.paced_bytes = budget.paced_bytes.saturating_sub(bytes);
        }
        is_paid
    }
}

fn is_large(stack: &ItemStack) -> bool {
    stack.encoded_len() >= LARGE_STACK_BYTES
}

fn as_sent(slot: Slot, is_creative: bool) -> Slot {
    let stack = slot?;
    match is_creative {
        true => Some(ItemStack { components: stack.components.for_creative_client(), ..stack }),
        false => Some(stack),
    }
}

fn predict(stack: &ItemStack) -> Prediction {
    let has_components = !stack.components.is_empty();
    Prediction { item_id: stack.item.id(), count: stack.count.into(), has_components }
}
