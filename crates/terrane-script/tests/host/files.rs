//! A plugin's files: zips, its settings, and the cases of the API that are written in Luau.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Kit;
use crate::worlds::assert_passes;

#[test]
fn plugins_dress_the_world_and_its_players() {
    assert_passes(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/host"), "stagehand");
}

#[test]
fn a_zipped_folder_is_a_plugin_and_a_damaged_zip_is_named() {
    let mut kit = Kit::start(false, &[("other", "")]);
    let path = kit.plugins().join("p.zip");
    let mut zip = ZipWriter::new(File::create(&path).unwrap());
    let init = "require('@terrane').command('which', require('@self/lib/fail'))";
    for (name, text) in [
        ("p-1.0/init.luau", init),
        ("p-1.0/lib/fail.luau", "return function() error('zipped') end"),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    assert_eq!(kit.reload("p"), Ok(()));
    assert_eq!(kit.version("p"), "p/lib/fail.luau:1: zipped");

    fs::write(&path, "no zip").unwrap();
    let refusal = kit.reload("p").unwrap_err();
    assert!(refusal.starts_with("p.zip: it cannot be read as a zip"), "{refusal}");
    kit.write("p", "");
    assert!(kit.reload("p").unwrap_err().contains("unpacked too"));
}

#[test]
fn the_first_load_writes_settings_that_can_be_uncommented_and_added_to() {
    let source = "local config = terrane.plugin({ open = { 'prices' }, config = {
        -- Who is greeted.
        name = 'a \"b\"',
        prices = { bread = 2 },
    } })
    terrane.command('which', function() error(`{config.name} {config.prices.bread} {config.prices.cake}`, 0) end)";
    let mut kit = Kit::start(false, &[("p", source)]);
    let path = kit.plugins().join("p/config.toml");
    let written = fs::read_to_string(&path).unwrap();
    assert!(
        written.ends_with("## Who is greeted.\n# name = \"a \\\"b\\\"\"\n\n# prices.bread = 2\n"),
        "{written}"
    );

    let edited = written.replace("\n# ", "\n");
    fs::write(&path, format!("{edited}prices.cake = 9")).unwrap();
    assert_eq!(kit.reload("p"), Ok(()));
    assert!(kit.version("p").ends_with("a \"b\" 2 9"));
    fs::write(&path, format!("{edited}prices.cake = 'dear'")).unwrap();
    assert!(kit.reload("p").unwrap_err().contains("`prices.cake` must be a number"));
}

#[test]
fn an_error_names_the_calls_that_led_to_it() {
    let source = "local function inner() error('deep') end
    terrane.command('which', function()
        local it = { inner }
        it[1]()
    end)";
    let mut kit = Kit::start(false, &[("p", source)]);
    assert_eq!(kit.version("p"), "p.luau:1: deep (called from p.luau:4)");
}
