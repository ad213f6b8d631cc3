//! Asking the processor to fetch memory that will be needed soon.
#![allow(unsafe_code)]

const LINE_BYTES: usize = 64;

/// Starts bringing the value at `address` into the cache. The address need not be valid any more.
#[inline]
pub(crate) fn prefetch<T>(address: *const T) {
    for line in 0..=(address.addr() % LINE_BYTES + size_of::<T>().saturating_sub(1)) / LINE_BYTES {
        fetch_line(address.cast::<i8>().wrapping_add(line * LINE_BYTES));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn fetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it neither reads a value nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn fetch_line(_: *const i8) {}
