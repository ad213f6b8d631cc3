//! What comes with plugins or for them: zips, schematics, the options of entities, and answers to dialogs.

use std::io::{Cursor, Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use terrane_data::{
    BlockPos, Dialog, DialogButton, DialogInput, EntityOption, EntityType, InputKind, Nbt,
};
use terrane_import::schematic::{self, Schematic};
use terrane_world::{BlockBox, BlockVolume};
use zip::write::SimpleFileOptions;

#[test]
fn a_zip_is_refused_or_has_a_script_to_start_with() {
    let samples = ["", "folder/"].map(|folder| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["init.luau", "lib/a.luau", "README.md"] {
            zip.start_file(format!("{folder}{name}"), SimpleFileOptions::default()).unwrap();
            zip.write_all("return 'é'\n".repeat(9).as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    });
    terrane_fuzz::run(2000, |case| {
        let scripts = terrane_script::read_scripts(Cursor::new(case.bytes(&samples)));
        scripts.map(|scripts| assert!(scripts.contains_key("init.luau"))).is_ok()
    });
}

#[test]
fn a_schematic_is_refused_or_survives_a_round_trip() {
    let registries = terrane_rules::registries();
    let write = |schematic: &Schematic| {
        let mut file = Vec::new();
        schematic::write(schematic, &mut file).unwrap();
        file
    };
    let area = BlockBox::between(BlockPos::new(0, 0, 0), BlockPos::new(1, 1, 0));
    let blocks =
        ["stone", "chest[facing=east]", "oak_sign", "none"].map(|it| it.parse().ok()).into();
    let volume = BlockVolume { area, blocks, held: Vec::new() };
    let mut sample = Vec::new();
    GzDecoder::new(&write(&Schematic { volume, origin: area.max })[..])
        .read_to_end(&mut sample)
        .unwrap();

    terrane_fuzz::run(3000, |case| {
        let mut file = GzEncoder::new(Vec::new(), Compression::none());
        file.write_all(&case.bytes(&[&sample])).unwrap();
        let Ok((first, _)) = schematic::read(&file.finish().unwrap()[..], &registries) else {
            return false;
        };
        let (second, _) = schematic::read(&write(&first)[..], &registries).unwrap();
        assert_eq!((first.origin, first.volume.blocks), (second.origin, second.volume.blocks));
        true
    });
}

#[test]
fn an_option_is_refused_or_reads_back_alike() {
    let samples = [
        json!(true),
        json!(7),
        json!(0.25),
        json!("center"),
        json!("oak_log[axis=x]"),
        json!([1.5, 0, -2]),
        json!({ "angle": 1, "axis": [0, 1, 0] }),
        json!({ "block": 1, "sky": 15 }),
        json!({ "text": "a", "color": "red" }),
        json!({ "value": "e30=", "signature": "AA==" }),
    ]
    .map(|it| it.to_string());
    let kinds = ["text_display", "block_display", "mannequin", "armor_stand", "painting"];
    let kinds = kinds.map(|name| EntityType::from_name(name).unwrap());
    terrane_fuzz::run(3000, |case| {
        let Ok(given) = serde_json::from_str::<Value>(&case.text(&samples)) else { return false };
        let kind = *case.random.choice(&kinds).unwrap();
        for option in EntityOption::all_of(kind) {
            if let Ok(Some(value)) = option.read_plain(&given) {
                let plain = option.to_plain(&value);
                assert_eq!(
                    option.read_plain(&plain).unwrap().map(|it| option.to_plain(&it)),
                    Some(plain)
                );
            }
        }
        if let Some(nbt) = Nbt::from_json(given) {
            for key in EntityOption::nbt_keys(kind) {
                let changes = EntityOption::read_nbt(kind, key, &nbt).unwrap_or_default();
                assert!(
                    changes
                        .iter()
                        .all(|(option, _)| EntityOption::named(kind, option.name).is_ok())
                );
            }
        }
        true
    });
}

#[test]
fn an_answer_is_refused_or_within_what_its_dialog_allows() {
    let input = |key: &str, kind| DialogInput { key: key.into(), label: key.into(), kind };
    let dialog = Dialog {
        title: "Title".into(),
        paragraphs: Vec::new(),
        inputs: vec![
            input("text", InputKind::Text { initial: String::new(), max_length: 4 }),
            input("number", InputKind::Number { min: 1.0, max: 2.0, step: None, initial: None }),
        ],
        buttons: vec![DialogButton { id: "ok".into(), label: "OK".into(), tooltip: None }],
        columns: 1,
        can_close: true,
    };
    let answer = json!({ "terrane:serial": 3, "terrane:button": 0, "text": "abc", "number": 1.5 });
    let mut sample = Vec::new();
    Nbt::from_json(answer).unwrap().write(&mut sample);
    terrane_fuzz::run(5000, |case| {
        let answer = Nbt::read(&mut &case.bytes(&[&sample])[..]).ok();
        let Some((_, values)) = answer.and_then(|it| dialog.read_answer(3, &it)) else {
            return false;
        };
        assert!(values["text"].as_str().unwrap().chars().count() <= 4);
        assert!((1.0..=2.0).contains(&(values["number"].as_f64().unwrap() as f32)));
        true
    });
}
