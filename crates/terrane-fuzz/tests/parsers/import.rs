//! Another server's chunks and properties, through a dry run.

use std::fs;
use std::path::Path;

use fastnbt::{LongArray, nbt};
use tempfile::TempDir;
use terrane_import::{Error, Import, Options, Report};
use terrane_terrain::GeneratorKind;

fn server() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("world/region")).unwrap();
    let level = fastnbt::to_bytes(&nbt!({ "Data": { "DataVersion": 3700 } })).unwrap();
    fs::write(folder.path().join("world/level.dat"), level).unwrap();
    folder
}

fn dry_run(folder: &Path) -> Result<Report, Error> {
    let (generator, interrupted) = (GeneratorKind::Void, &false.into());
    Import::open(folder)?.run(&Options { generator, staging: None, progress: &drop, interrupted })
}

#[test]
fn a_damaged_chunk_is_imported_or_reported() {
    let chunk = nbt!({
        "DataVersion": 3700, "Status": "full", "xPos": 0, "zPos": 0,
        "sections": [
            { "Y": 0_i8, "block_states": { "palette": [{ "Name": "barrel", "Properties": { "open": "true" } }] } },
            { "Y": 1_i8, "block_states": { "palette": [{ "Name": "oak_sign" }] },
              "biomes": { "palette": ["desert", "river"], "data": LongArray::new(vec![77]) } },
        ],
        "block_entities": [
            { "id": "barrel", "x": 0, "y": 0, "z": 0, "Items": [
                { "Slot": 3_i8, "id": "bow", "Count": 1_i8, "tag": { "display": { "Name": "\"Yew\"" } } },
            ] },
            { "id": "sign", "x": 0, "y": 16, "z": 0, "front_text": { "messages": ["{\"text\":\"a\"}"] } },
        ],
        "entities": [{ "id": "cow", "Pos": [1.0, 32.0, 1.0], "Tags": ["a"], "Health": 4.0_f32 }],
    });
    let (samples, server) = ([fastnbt::to_bytes(&chunk).unwrap()], server());
    terrane_fuzz::run(1000, |case| {
        const UNCOMPRESSED: u8 = 3;
        let (chunk, mut file) = (case.bytes(&samples), vec![0; 8192]);
        file[2..4].copy_from_slice(&[2, 255]);
        file.extend((chunk.len() as u32 + 1).to_be_bytes());
        file.extend([UNCOMPRESSED].iter().chain(&chunk));
        fs::write(server.path().join("world/region/r.0.0.mca"), file).unwrap();
        let report = dry_run(server.path()).unwrap();
        let (is_imported, told) = (report.chunks() == 1, report.to_string());
        assert!(is_imported || told.contains("chunk 0, 0 in") || told.contains("Left out: chunks"));
        is_imported
    });
}

#[test]
fn damaged_properties_are_read_or_refused() {
    let samples = [
        "level-name=world\nmotd=A \\u00a7c\\\n   shard\\ud83d\\ude00\r\nserver-ip : ::1\nview-distance 9 \n",
        "\u{feff}#a\\\n!b\nonline-mode=false\nenable-rcon=true\nrcon.password=\\:\nmax-tick-time=-1",
    ];
    let server = server();
    terrane_fuzz::run(1000, |case| {
        fs::write(server.path().join("server.properties"), case.text(&samples)).unwrap();
        Import::open(server.path()).is_ok()
    });
}
