//! The limits on each address.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;

use governor::{DefaultKeyedRateLimiter, RateLimiter};
use ipnet::IpNet;
use parking_lot::Mutex;
use terrane_access::household;

use crate::ending::Ending;
use crate::quota::quota;

/// After a burst as large as its limit of connections, an address may start this many logins.
const LOGINS_PER_SECOND: u32 = 1;
/// The table of logins is not swept while it is smaller.
const SMALL_TABLE: usize = 1024;

pub(crate) struct Addresses {
    max_connections: usize,
    exempt: Vec<IpNet>,
    /// An address is here only while it has a connection.
    connections: Mutex<HashMap<IpAddr, usize>>,
    logins: DefaultKeyedRateLimiter<IpAddr>,
    /// How many addresses the last sweep left in `logins`.
    size_after_sweep: Mutex<usize>,
}

/// One connection's share of its address's limit.
pub(crate) struct Lease(Option<(Arc<Addresses>, IpAddr)>);

impl Addresses {
    pub(crate) fn new(max_connections: usize, exempt: Vec<IpNet>) -> Arc<Self> {
        Arc::new(Self {
            max_connections,
            exempt,
            connections: Mutex::default(),
            logins: RateLimiter::keyed(quota(LOGINS_PER_SECOND, max_connections as u32)),
            size_after_sweep: Mutex::default(),
        })
    }

    pub(crate) fn lease(self: &Arc<Self>, address: IpAddr) -> Result<Lease, Ending> {
        let address = address.to_canonical();
        if self.exempt.iter().any(|network| network.contains(&address)) {
            return Ok(Lease::EXEMPT);
        }
        let key = household(address);
        let mut connections = self.connections.lock();
        let count = connections.entry(key).or_default();
        if *count >= self.max_connections {
            return Err(Ending::Refused("Too many connections from your address".into()));
        }
        *count += 1;
        Ok(Lease(Some((self.clone(), key))))
    }

    /// Forgets the addresses that have earned back all their logins, each time the table has doubled.
    fn sweep_logins(&self) {
        let mut size_after_sweep = self.size_after_sweep.lock();
        if self.logins.len() >= SMALL_TABLE.max(2 * *size_after_sweep) {
            self.logins.retain_recent();
            *size_after_sweep = self.logins.len();
        }
    }
}

impl Lease {
    pub(crate) const EXEMPT: Self = Self(None);

    pub(crate) fn count_login(&self) -> Result<(), Ending> {
        let Some((addresses, key)) = &self.0 else { return Ok(()) };
        addresses.sweep_logins();
        let too_many =
            |_| Ending::Refused("Too many logins from your address; wait a moment".into());
        addresses.logins.check_key(key).map_err(too_many)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some((addresses, key)) = &self.0 else { return };
        if let Entry::Occupied(mut count) = addresses.connections.lock().entry(*key) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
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
        assert!(addresses.connections.lock().is_empty() && addresses.logins.is_empty());
    }

    #[test]
    fn a_sweep_keeps_an_address_that_has_used_its_logins() {
        let addresses = Addresses::new(100, Vec::new());
        let log_in = |bits: u32| {
            let lease = addresses.lease(bits.to_be_bytes().into());
            lease.and_then(|lease| lease.count_login()).is_ok()
        };
        assert!((0..100).all(|_| log_in(0)));
        assert!((1..=2 * SMALL_TABLE as u32).all(log_in));
        // However slowly this test runs, the address has not earned back a whole burst.
        assert!(!(0..100).all(|_| log_in(0)));
    }
}
