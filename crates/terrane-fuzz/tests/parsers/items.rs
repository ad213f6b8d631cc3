//! NBT, and stacks of items with their components.

use serde_json::{Map, Value};
use terrane_data::{Compound, Item, ItemStack, Nbt};

/// A stack for each component.
pub fn stacks() -> Vec<ItemStack> {
    let samples = include_str!("../../../terrane-data/tests/components.json");
    let samples: Map<String, Value> = serde_json::from_str(samples).unwrap();
    let stack = |(name, value)| {
        let data = Compound::from_iter([(name, Nbt::from_json(value).unwrap())]);
        ItemStack::from_data(saddle(), 1, &data).unwrap()
    };
    samples.into_iter().map(stack).collect()
}

fn saddle() -> Item {
    Item::from_name("saddle").unwrap()
}

fn written(nbt: &Nbt) -> Vec<u8> {
    let mut bytes = Vec::new();
    nbt.write(&mut bytes);
    bytes
}

fn data_of_stacks() -> Vec<Vec<u8>> {
    stacks().iter().map(|stack| written(&Nbt::Compound(stack.components.to_data()))).collect()
}

/// What the server accepts, it must be able to show, send and save.
pub fn assert_usable(stack: &ItemStack) {
    stack.display_name().write_nbt(&mut Vec::new());
    stack.components.to_plain();
    let mut sent = stack.components.wire();
    let received = ItemStack::read_components(stack.item, stack.count, &mut sent).unwrap();
    assert!(sent.is_empty() && received.components.wire() == stack.components.wire());
    let saved = ItemStack::from_data(stack.item, stack.count, &stack.components.to_data()).unwrap();
    assert_eq!(saved.components.wire(), stack.components.wire());
}

#[test]
fn nbt_that_is_read_is_written_in_a_form_that_reads_the_same() {
    let arrays = [Nbt::ByteArray(vec![1, -1]), Nbt::IntArray(vec![7]), Nbt::LongArray(vec![8, 9])];
    let samples = [data_of_stacks(), vec![written(&Nbt::List(arrays.into()))]].concat();
    terrane_fuzz::run(10_000, |case| {
        let Ok(nbt) = Nbt::read(&mut &case.bytes(&samples)[..]) else { return false };
        nbt.to_json();
        let bytes = written(&nbt);
        assert_eq!(written(&Nbt::read(&mut &bytes[..]).unwrap()), bytes);
        true
    });
}

#[test]
fn nbt_that_is_read_as_a_tree_is_the_same_in_place() {
    let samples = data_of_stacks();
    terrane_fuzz::run(10_000, |case| {
        let bytes = case.bytes(&samples);
        let Ok(tree @ Nbt::Compound(_)) = Nbt::read(&mut &bytes[..]) else { return false };
        // In a file the root has a name, which is empty here.
        let file = [&bytes[..1], &[0, 0], &bytes[1..]].concat();
        assert_eq!(written(&terrane_data::nbt::root(&file).tree()), written(&tree));
        true
    });
}

#[test]
fn components_as_data_are_refused_or_usable() {
    let samples = data_of_stacks();
    terrane_fuzz::run(10_000, |case| {
        let Ok(Nbt::Compound(data)) = Nbt::read(&mut &case.bytes(&samples)[..]) else {
            return false;
        };
        ItemStack::from_data(saddle(), 1, &data).inspect(assert_usable).is_ok()
    });
}

#[test]
fn components_from_a_creative_client_are_refused_or_usable() {
    // Each is the counts of components gained and lost, an id, and a value.
    let wires = stacks().into_iter().map(|stack| stack.components.wire().to_vec());
    let samples: Vec<_> = wires.filter(|it| it[0] == 1).map(|it| it[2..].to_vec()).collect();
    terrane_fuzz::run(10_000, |case| {
        let [id, ref value @ ..] = case.bytes(&samples)[..] else { return false };
        ItemStack::from_wire(saddle(), 1, &[(id.into(), value)], &[]).inspect(assert_usable).is_ok()
    });
}
