//! What programs that were written for 0.1.0, which had one world, do with positions and have stored.

use serde::{Deserialize, Serialize};
use serde_json::json;
use terrane::{Position, Target, WorldName};

const BUTTON: Position = Position::new(0.5, -60.0, 300.0);

/// The fields after each position would be misread if it took more or fewer bytes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Patrol {
    post: Position,
    laps: u32,
    last_seen: Option<Position>,
    name: String,
}

/// The positions are the lines of `values.txt` in 0.1.0.
const PATROL_IN_0_1_0: [&str; 5] = [
    "030178000000000000e03f01790000000000004ec0017a0000000000c07240",
    "07",
    "01",
    "050178000000000000e03f01790000000000004ec0017a0000000000c0724003796177000000000080564005706974636800000000008046c0",
    "03416e6e",
];

fn encode(patrol: &Patrol) -> Vec<u8> {
    bincode::serde::encode_to_vec(patrol, bincode::config::standard()).unwrap()
}

fn decode(bytes: &[u8]) -> Patrol {
    bincode::serde::decode_from_slice(bytes, bincode::config::standard()).unwrap().0
}

#[test]
fn a_saved_type_of_the_first_release_opens_and_is_written_back_byte_for_byte() {
    let bytes = hex::decode(PATROL_IN_0_1_0.concat()).unwrap();
    let mut patrol = decode(&bytes);
    let last_seen = Some(BUTTON.with_facing(90.0, -45.0));
    assert_eq!(patrol, Patrol { post: BUTTON, laps: 7, last_seen, name: "Ann".into() });
    assert_eq!(patrol.post.world(), None);
    assert_eq!(encode(&patrol), bytes);

    // The same version of the type holds a world from now on.
    for world in [WorldName::OVERWORLD, "a".repeat(128).parse().unwrap()] {
        patrol.post = BUTTON.in_world(world);
        let read = decode(&encode(&patrol));
        assert_eq!(read, patrol);
        assert_eq!(read.post.world(), Some(world));
    }
}

#[test]
fn data_of_the_first_release_opens_and_is_written_back_unchanged() {
    let stored = json!({ "pitch": -45.0, "x": 0.5, "y": -60.0, "yaw": 90.0, "z": 300.0 });
    let read = Position::deserialize(&stored).unwrap();
    assert_eq!((read, read.world()), (BUTTON.with_facing(90.0, -45.0), None));
    assert_eq!(serde_json::to_value(read).unwrap(), stored);

    let labelled = json!({ "x": 0.5, "y": -60.0, "z": 300.0, "world": "My World" });
    let read = Position::deserialize(&labelled).unwrap();
    assert_eq!(serde_json::to_value(read).unwrap(), labelled);
}

#[test]
fn a_constant_matches_the_same_place_in_the_first_world_and_in_no_other() {
    let given = BUTTON.in_world(WorldName::OVERWORLD);
    let elsewhere = BUTTON.in_world(WorldName::NETHER);
    assert!(given == BUTTON && matches!(given, BUTTON));
    assert!(matches!(Target::from(given), Target::Position(BUTTON)));
    assert!(elsewhere != BUTTON && !matches!(elsewhere, BUTTON));
    assert!(matches!(elsewhere, Position { x: 0.5, z: 300.0, .. }));
}

#[test]
fn a_world_stays_with_a_position_and_is_infinitely_far_from_another() {
    let here = BUTTON.in_world(WorldName::END);
    let near = here.offset(3.0, 4.0, 0.0).with_facing(0.0, 0.0);
    assert_eq!(near.world(), Some(WorldName::END));
    assert_eq!([near.distance(here), near.distance(BUTTON)], [5.0, 5.0]);
    assert_eq!(near.distance(BUTTON.in_world(WorldName::OVERWORLD)), f64::INFINITY);
}
