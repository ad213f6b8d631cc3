//! The library's values as users' saves hold them: JSON in a plugin's data, bytes in a `Saved` type.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane::{Block, EntityId, Item, MobId, PlayerId, Position, WorldName};

use crate::snapshot;

const UUID: &str = "00112233-4455-6677-8899-aabbccddeeff";

#[test]
fn every_value_that_can_be_saved_keeps_both_of_its_forms() {
    let (player, mob) = (UUID.parse::<PlayerId>().unwrap(), UUID.parse::<MobId>().unwrap());
    let (place, bread) = (Position::new(0.5, -60.0, 300.0), Item::new("bread", 300).unwrap());
    let lines = [
        forms("Block", "oak_log[axis=x]".parse::<Block>().unwrap()),
        forms("EntityId", EntityId::Mob(mob)),
        forms("EntityId", EntityId::Player(player)),
        forms("Item", bread.with_name("Loaf").unwrap().with_component("repair_cost", &3).unwrap()),
        forms("Item", bread),
        forms("MobId", mob),
        forms("PlayerId", player),
        forms("Position", place),
        forms("Position", place.with_facing(90.0, -45.0)),
        forms("Position", place.in_world(WorldName::OVERWORLD)),
        forms("WorldName", "games:arena".parse::<WorldName>().unwrap()),
    ];
    snapshot::check("values", lines.concat());
}

fn forms<T: Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, value: T) -> [String; 2] {
    let json = serde_json::to_value(&value).unwrap();
    assert_eq!(T::deserialize(&json).unwrap(), value);
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&value, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<T, _>(&bytes, config).unwrap().0, value);
    [format!("{name} as data: {json}"), format!("{name} as bytes: {}", hex::encode(bytes))]
}
