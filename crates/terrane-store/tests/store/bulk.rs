//! Filling a new save from a stream.

use terrane_store::{Encoded, Error};

use crate::*;

fn purse(number: u64) -> Result<Encoded<Coins>> {
    Ok(Encoded::new(format!("{number:05}").as_bytes(), &Coins(number)))
}

#[test]
fn streamed_records_lie_under_what_is_committed_before_and_meanwhile() {
    let disk = SimDisk::default();
    let store = open(&disk);
    save(&store, "00001", &Coins(100));
    let stream = (0..5000).inspect(|&number| {
        if number == 2500 {
            save(&store, "00002", &Coins(200));
        }
    });
    store.write_beneath(stream.map(purse)).unwrap();
    store.forget_earlier_saves().unwrap();
    drop(store);

    assert_eq!(names(&disk, ".manifest").len(), 1);
    let store = open(&disk.crash(1));
    let read = ["00000", "00001", "00002", "04999"].map(|key| coins(&store, key).unwrap());
    assert_eq!(read, [0, 100, 200, 4999]);
    assert_eq!(store.load_all::<Coins>().unwrap().len(), 5000);
}

#[test]
fn a_stream_that_fails_adds_nothing_and_the_store_goes_on() {
    let disk = SimDisk::default();
    let store = open(&disk);
    let failure = Error::Registry { problem: "the source has gone".into() };
    assert_fails(store.write_beneath([purse(1), Err(failure)]), &["the source has gone"]);
    save(&store, "later", &Coins(7));
    drop(store);

    let store = open(&disk);
    assert_eq!((coins(&store, "00001"), coins(&store, "later")), (None, Some(7)));
    assert_eq!(names(&disk, ".segment").len(), 1);
}
