//! Counting the requests that are under way, for each plugin in each region.
//!
//! A call takes its [`Ticket`] at once, on its own thread. So one that is over a limit is refused with
//! an error, a request that was accepted is never dropped, and a flood refuses only its own sender.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_regions::activity;
use terrane_sync::{Sharded, Who};

use crate::refusal::{Refusal, RefusalKind};

/// How many messages one account can have under way, and as many requests that take a while.
const MAX_UNDER_WAY: usize = 65_536;

/// One plugin, in one region or on the global tick.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Account {
    pub plugin: Arc<str>,
    region: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TicketKind {
    /// Something for clients to show, which a later message must not overtake.
    Shown,
    OtherMessage,
    /// A teleport, a hurt, a command or a change of worlds.
    Long,
}

#[derive(Clone, Default)]
pub(crate) struct Accounts(Arc<Sharded<FxHashMap<Account, [usize; 3]>>>);

/// One request's place in its account, which it keeps until this is dropped.
pub struct Ticket {
    accounts: Accounts,
    pub account: Account,
    kind: TicketKind,
}

impl Account {
    /// That of `plugin` where the calling thread is at work.
    pub(crate) fn here(plugin: &Arc<str>) -> Self {
        let region = if let Some(Who::Region(id)) = activity::current() { Some(id) } else { None };
        Self { plugin: plugin.clone(), region }
    }
}

impl Accounts {
    pub(crate) fn take(&self, account: Account, kind: TicketKind) -> Result<Ticket, Refusal> {
        let mut part = self.0.lock(&account);
        let counts = part.entry(account.clone()).or_default();
        let [shown, other_messages, long] = *counts;
        if kind == TicketKind::Long && long >= MAX_UNDER_WAY {
            return Err(RefusalKind::Busy.because(format!(
                "{MAX_UNDER_WAY} teleports, hurts and commands wait already; spread them over ticks"
            )));
        } else if kind != TicketKind::Long && shown + other_messages >= MAX_UNDER_WAY {
            return Err(RefusalKind::Busy.because(format!(
                "{MAX_UNDER_WAY} messages wait for the global tick already; spread them over ticks"
            )));
        }
        counts[kind as usize] += 1;
        Ok(Ticket { accounts: self.clone(), account, kind })
    }

    pub(crate) fn has(&self, account: &Account, kind: TicketKind) -> bool {
        self.0.lock(account).get(account).is_some_and(|counts| counts[kind as usize] > 0)
    }

    pub(crate) fn any_has(&self, kind: TicketKind) -> bool {
        self.0.lock_each().any(|part| part.values().any(|counts| counts[kind as usize] > 0))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut part = self.accounts.0.lock(&self.account);
        let counts = part.get_mut(&self.account).expect("the ticket was counted");
        counts[self.kind as usize] -= 1;
        if *counts == [0; 3] {
            part.remove(&self.account);
        }
    }
}
