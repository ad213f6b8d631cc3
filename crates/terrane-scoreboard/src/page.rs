//! Holders are grouped into pages, the unit of saving.
//!
//! A page is one record, so its key is short whatever the names, it can be encoded off the tick,
//! and removing an objective takes a bounded number of tombstones.

/// Which page a holder is on. The hash and the count are part of the save format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageNumber(pub u16);

impl PageNumber {
    pub(crate) const FIRST: Self = Self(0);
    pub(crate) const LAST: Self = Self(4095);

    pub(crate) fn of(holder: &str) -> Self {
        Self(crc32fast::hash(holder.as_bytes()) as u16 & Self::LAST.0)
    }
}
