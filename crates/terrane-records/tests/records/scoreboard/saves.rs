//! What reaches the disk, and what comes back.

use std::sync::Arc;

use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrane_data::{NamedColor, Style, Text};
use terrane_records::scoreboard::{LoadError, load};
use terrane_scoreboard::Criterion::{Dummy, Trigger};
use terrane_scoreboard::*;
use terrane_store::sim::SimDisk;
use terrane_store::{Options, Record, Registry, Store};
use terrane_sync::Epoch;

use super::client::Client;
use super::{World, open, registry};

#[test]
fn a_save_writes_only_what_changed() {
    let (world, store) = (World::with(&[("n", Dummy)]), open(&SimDisk::default()));
    let World { board, token, .. } = &world;
    board.add_team(token, "red", None).unwrap();
    board.join("7", "red").unwrap();
    (0..20_000).for_each(|holder| board.set(&holder.to_string(), "n", holder).unwrap());
    let full = world.save(&store);

    board.set("7", "n", 7).unwrap();
    board.join("7", "red").unwrap();
    board.modify_team(token, "red", |options| options.friendly_fire = true).unwrap();
    board.set_display(token, DisplaySlot::List, None).unwrap();
    assert_eq!(world.save(&store).records, 0);

    board.add("7", "n", 1).unwrap();
    let small = world.save(&store);
    assert_eq!(small.records, 1);
    assert!(small.bytes < full.bytes / 100, "{small:?} against {full:?}");
    assert_eq!(World::loaded(&store).board.scores_in("n"), board.scores_in("n"));
}

#[test]
fn a_removed_objective_and_team_leave_no_record() {
    let disk = SimDisk::default();
    let (world, store) = (World::with(&[("n", Dummy), ("kept", Dummy)]), open(&disk));
    world.board.add_team(&world.token, "red", None).unwrap();
    world.board.set("a", "kept", 1).unwrap();
    for holder in (0..5000).map(|holder| holder.to_string()) {
        world.board.set(&holder, "n", 1).unwrap();
        world.board.join(&holder, "red").unwrap();
    }
    world.save(&store);
    let world = World::loaded(&store);
    world.board.remove_objective(&world.token, "n").unwrap();
    world.board.add_objective(&world.token, "n", Dummy, None).unwrap();
    world.board.remove_team(&world.token, "red").unwrap();
    world.save(&store);
    drop(store);
    let kinds: Vec<_> = raw_records(&disk).into_iter().map(|(kind, ..)| NAMES[kind]).collect();
    assert_eq!(kinds, [NAMES[0], NAMES[1], NAMES[1], NAMES[3]]);
}

#[test]
fn a_huge_holder_and_text_too_deep_to_read_survive_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Store::open(folder.path(), registry(), Options::default()).unwrap();
    let (world, holder) = (World::with(&[("n", Dummy)]), "x".repeat(100_000));
    let deep = (0..100).fold(Text::literal("core"), |inner, _| Text::empty().append(inner));
    world.board.add_team(&world.token, "red", Some(deep.clone())).unwrap();
    world.board.join(&holder, "red").unwrap();
    world.board.set(&holder, "n", 3).unwrap();
    world.save(&open());
    let World { board, .. } = World::loaded(&open());
    assert_eq!(board.get(&holder, "n"), Ok(Some(3)));
    let shown = Text::literal(deep.to_json().to_string());
    assert_eq!(board.team_of(&holder).unwrap().options.display_name, shown);
}

#[test]
fn loading_after_start_up_is_an_error() {
    let store = open(&SimDisk::default());
    let (ticked, frozen) = (World::new(), World::new());
    ticked.board.changes(&ticked.token);
    frozen.cut();
    for mut world in [ticked, frozen, World::loaded(&store), World::with(&[("n", Dummy)])] {
        assert!(matches!(load(&mut world.board, &store), Err(LoadError::AfterStartUp)));
    }
}

/// Version 1 of each record in [`NAMES`]: key and bytes. These must load for ever.
const GOLDEN: [(&[u8], &[u8]); 5] = [
    (b"", b"\x02\x01\x07sidebar\x01n"),
    (b"\0\0\0\0\0\0\0\x01", b"\x01n\x07trigger\x03\"n\"\x01\x00\x01\x01\x0d{\"bold\":true}"),
    (
        b"\0\0\0\0\0\0\0\x02",
        b"\x01t\x03\"t\"\x01\x03red\x03\"<\"\x02\"\"\x00\x01\x0bpushOwnTeam\x05never\x06always",
    ),
    (b"\0\0\0\0\0\0\0\x01\x0e\x43", b"\x01\x01a\xfb\x57\x02\x01\x01\x03\"A\"\x01\x02\x03\"!\""),
    (b"\x0e\x43", b"\x01\x01a\x01t"),
];

#[test]
fn version_1_is_written_and_read_as_its_golden_bytes() {
    let (world, disk) = (World::with(&[("n", Trigger)]), SimDisk::default());
    let World { board, token, .. } = &world;
    let bold = NumberFormat::Styled(Style { bold: Some(true), ..Style::default() }.into());
    let restyle = |it: &mut ObjectiveOptions| {
        (it.render_type, it.number_format) = (RenderType::Hearts, Some(bold));
    };
    board.modify_objective(token, "n", restyle).unwrap();
    board.set_display(token, DisplaySlot::Sidebar, Some("n")).unwrap();
    board.add_team(token, "t", None).unwrap();
    let dress = |it: &mut TeamOptions| {
        (it.color, it.prefix, it.friendly_fire) = (Some(NamedColor::Red), "<".into(), false);
        (it.collision_rule, it.name_tag_visibility) =
            (CollisionRule::PushOwnTeam, Visibility::Never);
    };
    board.modify_team(token, "t", dress).unwrap();
    board.join("a", "t").unwrap();
    board.set("a", "n", -300).unwrap();
    board.enable_trigger("a", "n").unwrap();
    board.set_display_name("a", "n", Some("A".into())).unwrap();
    board.set_number_format("a", "n", Some(NumberFormat::Fixed("!".into()))).unwrap();
    world.save(&open(&disk));
    let written = raw_records(&disk);
    assert_eq!(
        written.iter().map(|(_, key, bytes)| (&**key, &**bytes)).collect::<Vec<_>>(),
        GOLDEN
    );

    let loaded = World::loaded(&open(&disk_with(GOLDEN)));
    assert_eq!(Client::from(loaded.board.changes(&loaded.token)), Client::expected(board));
    assert_eq!(loaded.board.scores_of("a"), board.scores_of("a"));
}

#[test]
fn a_save_that_makes_no_sense_is_refused_by_cause_and_loads_nothing() {
    let faults: [(usize, &[u8], &[u8], &str); 4] = [
        (0, b"", b"\x02\x01\x07sidebar\x01m", "unknown objective \"m\""),
        (1, GOLDEN[1].0, b"\x01n\x04mana\x02\"\"\0\0\0", "unknown criterion \"mana\""),
        (3, b"\0\0\0\0\0\0\0\x09\x0e\x43", GOLDEN[3].1, "out of place"),
        (4, GOLDEN[4].0, b"\x01\x01a\x01u", "unknown team \"u\""),
    ];
    for (kind, key, bytes, cause) in faults {
        let (mut records, mut world) = (GOLDEN, World::new());
        records[kind] = (key, bytes);
        let error = load(&mut world.board, &open(&disk_with(records))).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(world.board.structure().objectives().count(), 0);
    }
}

const NAMES: [&str; 5] = [
    "terrane:scoreboard",
    "terrane:objective",
    "terrane:team",
    "terrane:scores",
    "terrane:team_members",
];

/// The undecoded bytes of a record named `NAMES[KIND]`.
struct Raw<const KIND: usize>(Vec<u8>);

impl<const KIND: usize> Record for Raw<KIND> {
    const NAME: &str = NAMES[KIND];
    const VERSION: u16 = 1;
}

impl<const KIND: usize> Serialize for Raw<KIND> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de, const KIND: usize> Deserialize<'de> for Raw<KIND> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(usize::MAX, Self(Vec::new()))
    }
}

impl<'de, const KIND: usize> Visitor<'de> for Raw<KIND> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Self, A::Error> {
        Ok(Self(std::iter::from_fn(|| bytes.next_element().ok()?).collect()))
    }
}

fn open_raw(disk: &SimDisk) -> Store {
    let mut registry = Registry::new();
    registry.register::<Raw<0>>().register::<Raw<1>>().register::<Raw<2>>();
    registry.register::<Raw<3>>().register::<Raw<4>>();
    Store::open_on(Arc::new(disk.clone()), registry, Options::default()).unwrap()
}

/// Kind, key and bytes.
type RawRecord = (usize, Vec<u8>, Vec<u8>);

fn raw_records(disk: &SimDisk) -> Vec<RawRecord> {
    fn all<const KIND: usize>(store: &Store) -> Vec<RawRecord> {
        let records = store.load_all::<Raw<KIND>>().unwrap();
        records.into_iter().map(|(key, raw)| (KIND, key, raw.0)).collect()
    }
    let store = open_raw(disk);
    [all::<0>, all::<1>, all::<2>, all::<3>, all::<4>].iter().flat_map(|all| all(&store)).collect()
}

fn disk_with(records: [(&[u8], &[u8]); 5]) -> SimDisk {
    let disk = SimDisk::default();
    let store = open_raw(&disk);
    store.capture(|heap| {
        heap.put(records[0].0, &Raw::<0>(records[0].1.into()));
        heap.put(records[1].0, &Raw::<1>(records[1].1.into()));
        heap.put(records[2].0, &Raw::<2>(records[2].1.into()));
        heap.put(records[3].0, &Raw::<3>(records[3].1.into()));
        heap.put(records[4].0, &Raw::<4>(records[4].1.into()));
    });
    store.commit(Epoch(1)).unwrap();
    disk
}
