//! Keeping the client's copy of its window right. The server remembers what the client has, and sends
//! the difference. Stacks with much data follow one by one, as the client's reading allows.

use terrane_data::ItemStack;
use terrane_protocol::clientbound::{
    HeldSlot, OpenWindow, SetCursor, SetSlot, WindowGauge, WindowItems,
};
use terrane_rules::items::pay_for_handling;
use terrane_rules::menus::WindowSlots;
use terrane_world::{Player, Region, Slot};

use super::Viewer;
use crate::pacing::Backlog;

/// A larger stack goes in a packet of its own, so that a window of them does not overflow a frame.
const LARGE_STACK_BYTES: usize = 8 << 10;
/// So many bytes of smaller stacks go in a tick whatever the client's backlog. It is enough for an
/// inventory of enchanted gear, and too little for another player to flood a client through a chest.
const UNPACED_BYTES: usize = 16 << 10;

/// What a window may still send in this tick.
struct Budget<'a, 'r> {
    unpaced_bytes: usize,
    paced_bytes: usize,
    /// Without a region to pay in, nothing that is paced is sent.
    region: Option<&'a Region<'r>>,
}

impl Viewer {
    pub(super) fn update_window(&mut self, region: &Region<'_>, player: &mut Player) {
        if player.is_new_body {
            return;
        }
        let window = player.window.id();
        if let Some(open) = player.window.open.as_mut().filter(|open| !open.is_announced) {
            open.is_announced = true;
            self.send(&OpenWindow { window, kind: open.kind, title: &open.title });
        }
        let client = &player.window.client;
        let is_outdated = client.slots.is_empty() || client.is_creative != player.is_creative();
        if std::mem::take(&mut player.window.may_differ) || is_outdated || window != 0 {
            let menu_slots =
                player.window.menu().map(|menu| menu.slots(region, player)).unwrap_or_default();
            self.show_window(player, window, menu_slots, Some(region));
        }
        if let Some(open) = &mut player.window.open {
            let gauges = open.menu.gauges(region);
            for (index, &value) in gauges.iter().enumerate() {
                if open.gauges.get(index) != Some(&value) {
                    self.send(&WindowGauge { window, index: index as i16, value });
                }
            }
            open.gauges = gauges;
        }
    }

    /// For a new body. A menu that a plugin has opened for it follows in the next tick.
    pub(super) fn show_inventory(&mut self, player: &mut Player) {
        player.window.resend();
        self.show_window(player, 0, Vec::new(), None);
        if player.window.open.is_some() {
            player.window.resend();
        }
        self.send(&HeldSlot(player.state.inventory.selected));
    }

    /// A new body has no `region`. It gets all its small stacks now, and the large ones in later ticks.
    fn show_window(
        &mut self,
        player: &mut Player,
        window: i32,
        menu_slots: Vec<Slot>,
        region: Option<&Region<'_>>,
    ) {
        let copy = WindowSlots::new(menu_slots, player);
        copy.remember_craft(&mut player.window);
        let shown = copy.shown();
        let actual: Vec<Slot> = copy.slots[..shown]
            .iter()
            .chain([&copy.carried])
            .map(|slot| copy.as_sent(slot))
            .collect();
        let mut sent = std::mem::take(&mut player.window.client.slots);
        let mut budget = Budget {
            unpaced_bytes: if region.is_some() { UNPACED_BYTES } else { usize::MAX },
            paced_bytes: Backlog(self.sink.backlog_bytes()).room_for_stacks(),
            region,
        };
        let awaits_result =
            std::mem::take(&mut player.window.client.awaits_result) && !sent.is_empty();
        if sent.is_empty() {
            for slot in &actual {
                sent.push(slot.clone().filter(|it| !is_large(it) && budget.spend(player, it)));
            }
            let state_id = next_state_id(player);
            self.send(&WindowItems {
                window,
                state_id,
                slots: &sent[..shown],
                carried: sent[shown].as_ref(),
            });
        }
        for (at, mut slot) in actual.into_iter().enumerate() {
            if sent[at] != slot && slot.as_ref().is_some_and(|it| !budget.spend(player, it)) {
                // The slot looks empty until its turn comes.
                slot = None;
                player.window.may_differ = true;
            }
            let is_owed = at == 0 && awaits_result && slot.as_ref().is_none_or(|it| !is_large(it));
            if sent[at] == slot && !is_owed {
                continue;
            }
            if at == shown {
                self.send(&SetCursor(slot.as_ref()));
            } else {
                let state_id = next_state_id(player);
                self.send(&SetSlot { window, state_id, slot: at as i16, stack: slot.as_ref() });
            }
            sent[at] = slot;
        }
        player.window.client.slots = sent;
        player.window.client.is_creative = copy.is_creative;
    }
}

impl Budget<'_, '_> {
    /// Takes a stack's bytes from the budget, and says whether the stack may be sent now.
    fn spend(&mut self, player: &mut Player, stack: &ItemStack) -> bool {
        let bytes = stack.encoded_len();
        if stack.components.is_empty() {
            return true;
        }
        if !is_large(stack) && bytes <= self.unpaced_bytes {
            self.unpaced_bytes -= bytes;
            return true;
        }
        let payer = self.region.filter(|_| self.paced_bytes > 0);
        let is_paid = payer.is_some_and(|region| pay_for_handling(region, player, bytes).is_ok());
        if is_paid {
            self.paced_bytes = self.paced_bytes.saturating_sub(bytes);
        }
        is_paid
    }
}

fn next_state_id(player: &mut Player) -> i32 {
    let client = &mut player.window.client;
    client.state_id = (client.state_id + 1) & 0x7fff;
    client.state_id
}

fn is_large(stack: &ItemStack) -> bool {
    stack.encoded_len() >= LARGE_STACK_BYTES
}
