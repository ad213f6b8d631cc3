//! Listing keys without their values.

use crate::*;

#[test]
fn keys_are_those_of_a_scan_over_segments_and_pending_changes() {
    let (store, mut random) = (open(&SimDisk::default()), fastrand::Rng::with_seed(1));
    save(&store, "\0", &Note("of another type".into()));
    for epoch in (2..300).map(Epoch) {
        let key = Vec::from_iter((0..random.usize(..4)).map(|_| random.u8(..3)));
        match random.u8(..7) {
            0 | 1 => _ = store.capture(|heap| heap.put(&key, &Coins(1))),
            2 => store.capture(|heap| heap.delete::<Coins>(&key)),
            3 => _ = store.depart(epoch, |heap| heap.put(&key, &Coins(2))),
            4 => store.depart(epoch, |heap| heap.delete::<Coins>(&key)),
            5 => store.stage(epoch).unwrap(),
            _ => _ = store.commit(epoch).unwrap(),
        }
        for prefix in [&[][..], &[0], &[1, 2], &key] {
            let scanned = store.scan::<Coins>(prefix).unwrap().into_iter().map(|(key, _)| key);
            assert_eq!(store.keys::<Coins>(prefix).unwrap(), Vec::from_iter(scanned));
        }
    }
}

#[test]
fn keys_include_records_that_are_corrupt_or_cannot_be_encoded() {
    let disk = SimDisk::default();
    let store = open(&disk);
    save(&store, "a", &Coins(1));
    save(&store, "b", &Coins(2));
    let oldest = names(&disk, ".segment").remove(0);
    let store = open(&altered(&disk, &oldest, |bytes| bytes[12] ^= 1));
    store.depart(Epoch(2), |heap| heap.defer::<Coins>(b"c", || panic!("it cannot be made")));
    assert_fails(store.scan::<Coins>(b""), &["checksum"]);
    assert_eq!(store.keys::<Coins>(b"").unwrap(), [b"a", b"b", b"c"]);
}
