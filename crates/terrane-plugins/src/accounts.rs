//! Counting the requests that are under way, for each plugin in each region.
//!
//! A call takes its [`Ticket`] at once, on its own thread. So one that is over a limit is refused with
//! an error, a request that was accepted is never dropped, and a flood refuses only its own sender.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};
use terrane_regions::activity;
use terrane_sync::{Sharded, Who};

use crate::refusal::{Refusal, RefusalKind};

/// How many messages one account can have under way, and as many requests that take a while.
const MAX_UNDER_WAY: usize = 65_536;
/// Plugins whose names fall on one counter only send each other's messages the longer way.
const SHOWN_COUNTERS: usize = 256;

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

#[derive(Clone)]
pub(crate) struct Accounts(Arc<Counts>);

struct Counts {
    by_account: Sharded<FxHashMap<Account, [usize; 3]>>,
    /// A plugin's tickets of the kind `Shown`, from all its accounts. Each message reads this.
    shown: [AtomicUsize; SHOWN_COUNTERS],
}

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

impl Default for Accounts {
    fn default() -> Self {
        let shown = std::array::from_fn(|_| AtomicUsize::new(0));
        Self(Arc::new(Counts { by_account: Sharded::default(), shown }))
    }
}

impl Accounts {
    pub(crate) fn take(&self, account: Account, kind: TicketKind) -> Result<Ticket, Refusal> {
        let mut part = self.0.by_account.lock(&account);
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
        if kind == TicketKind::Shown {
            self.shown_by(&account.plugin).fetch_add(1, Ordering::Relaxed);
        }
        Ok(Ticket { accounts: self.clone(), account, kind })
    }

    /// Whether something that the plugin has asked to show, from anywhere, may not have been sent yet.
    pub(crate) fn has_unsent(&self, plugin: &str) -> bool {
        self.shown_by(plugin).load(Ordering::Acquire) > 0
    }

    pub(crate) fn any_has(&self, kind: TicketKind) -> bool {
        let mut parts = self.0.by_account.lock_each();
        parts.any(|part| part.values().any(|counts| counts[kind as usize] > 0))
    }

    fn shown_by(&self, plugin: &str) -> &AtomicUsize {
        &self.0.shown[FxBuildHasher.hash_one(plugin) as usize % SHOWN_COUNTERS]
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.kind == TicketKind::Shown {
            self.accounts.shown_by(&self.account.plugin).fetch_sub(1, Ordering::Release);
        }
        let mut part = self.accounts.0.by_account.lock(&self.account);
        let counts = part.get_mut(&self.account).expect("the ticket was counted");
        counts[self.kind as usize] -= 1;
        if *counts == [0; 3] {
            part.remove(&self.account);
        }
    }
}
