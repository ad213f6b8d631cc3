//! The limits on each address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use parking_lot::Mutex;
use terrane_world::access::household;
use tokio::time::Instant;

use crate::allowance::Allowance;
use crate::ending::Ending;

/// After a burst as large as its limit of connections, an address may start this many logins.
const LOGINS_PER_SECOND: u32 = 1;
/// The table is not swept while it is smaller.
const SMALL_TABLE: usize = 1024;

pub(crate) struct Addresses {
    max_connections: usize,
    exempt: Vec<IpNet>,
    table: Mutex<Table>,
}

/// One connection's share of its address's limit.
pub(crate) struct Lease(Option<(Arc<Addresses>, IpAddr)>);

#[derive(Default)]
struct Table {
    users: HashMap<IpAddr, Usage>,
    size_after_sweep: usize,
}

struct Usage {
    connections: usize,
    logins: Allowance,
}

impl Addresses {
    pub(crate) fn new(max_connections: usize, exempt: Vec<IpNet>) -> Arc<Self> {
        Arc::new(Self { max_connections, exempt, table: Mutex::default() })
    }

    pub(crate) fn lease(self: &Arc<Self>, address: IpAddr) -> Result<Lease, Ending> {
        let address = address.to_canonical();
        if self.exempt.iter().any(|network| network.contains(&address)) {
            return Ok(Lease::EXEMPT);
        }
        let (key, mut table) = (household(address), self.table.lock());
        table.sweep();
        let logins = Allowance::new(LOGINS_PER_SECOND, self.max_connections as u32);
        let usage = table.users.entry(key).or_insert(Usage { connections: 0, logins });
        if usage.connections >= self.max_connections {
            return Err(Ending::Refused("Too many connections from your address".into()));
        }
        usage.connections += 1;
        Ok(Lease(Some((self.clone(), key))))
    }
}

impl Lease {
    pub(crate) const EXEMPT: Self = Self(None);

    pub(crate) fn count_login(&self) -> Result<(), Ending> {
        let taken = self.with_usage(|usage| usage.logins.take(Instant::now())).unwrap_or(Ok(()));
        taken
            .map_err(|_| Ending::Refused("Too many logins from your address; wait a moment".into()))
    }

    fn with_usage<R>(&self, change: impl FnOnce(&mut Usage) -> R) -> Option<R> {
        let (addresses, key) = self.0.as_ref()?;
        addresses.table.lock().users.get_mut(key).map(change)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.with_usage(|usage| usage.connections -= 1);
    }
}

impl Table {
    /// Forgets the addresses that are as good as new, each time the table has doubled.
    fn sweep(&mut self) {
        if self.users.len() >= SMALL_TABLE.max(2 * self.size_after_sweep) {
            let now = Instant::now();
            self.users.retain(|_, usage| usage.connections > 0 || !usage.logins.is_whole(now));
            self.size_after_sweep = self.users.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_limit_in_each_of_its_forms() {
        let addresses = Addresses::new(1, vec!["10.0.0.0/8".parse().unwrap()]);
        let lease = |address: &str| addresses.lease(address.parse().unwrap()).ok();
        let held = ["192.0.2.1", "2001:db8::1", "10.1.1.1"].map(lease);
        let more = ["::ffff:192.0.2.1", "2001:db8::2", "2001:db8:0:1::1", "::ffff:10.1.1.1"];
        assert_eq!(more.map(|it| lease(it).is_some()), [false, false, true, true]);
        drop(held);
        assert!(more.iter().all(|it| lease(it).is_some()));
    }

    #[test]
    fn addresses_that_have_left_are_forgotten() {
        let addresses = Addresses::new(1, Vec::new());
        (0..10_000_u32).for_each(|bits| drop(addresses.lease(bits.to_be_bytes().into())));
        assert!(addresses.table.lock().users.len() <= SMALL_TABLE);
    }
}
