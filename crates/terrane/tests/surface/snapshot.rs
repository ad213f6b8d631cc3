//! Compares what there is with what has been promised.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

const RECORD: &str = "RECORD_SURFACE";
const PROMISE: &str = "\
A program that follows a release's manual must keep working (docs/compatibility.md). Bring these
back, unless users gain by the break: then delete the lines by hand, and give the upgrade step in
CHANGELOG.md. A line that no program can miss, as when a range has grown, needs no step.";

/// Fails unless `NAME.txt` has exactly these lines.
pub fn check(name: &str, found: impl IntoIterator<Item = String>) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/surface/{name}.txt"));
    if let Err(complaint) = compare(&file, found, env::var_os(RECORD).is_some()) {
        panic!("\n{complaint}\n");
    }
}

/// Recording only ever adds lines.
fn compare(
    file: &Path,
    found: impl IntoIterator<Item = String>,
    may_record: bool,
) -> Result<(), String> {
    let name = file.display();
    let text = fs::read_to_string(file).map_err(|error| format!("cannot read {name}: {error}"))?;
    let promised = BTreeSet::from_iter(text.lines().map(String::from));
    let found = BTreeSet::from_iter(found);
    let lost: String = promised.difference(&found).map(|line| format!("- {line}\n")).collect();
    let new: String = found.difference(&promised).map(|line| format!("+ {line}\n")).collect();
    if !lost.is_empty() {
        Err(format!("Lines of {name} are gone or have changed:\n\n{lost}{new}\n{PROMISE}"))
    } else if new.is_empty() {
        Ok(())
    } else if may_record {
        let text: String = found.iter().map(|line| format!("{line}\n")).collect();
        fs::write(file, text).map_err(|error| format!("cannot write {name}: {error}"))
    } else {
        Err(format!(
            "These are not in {name}:\n\n{new}\nOnce released, they are promised. If they are \
             meant to be public, record them:\n\n    {RECORD}=1 cargo test -p terrane --test surface"
        ))
    }
}

#[test]
fn a_new_line_has_to_be_recorded_and_recording_never_drops_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "b\n").unwrap();
    let compare = |found: &str, may_record| {
        compare(file.path(), found.split(' ').map(String::from), may_record)
    };
    assert!(compare("b a", false).unwrap_err().contains("+ a\n\nOnce released"));
    assert_eq!((compare("b a", true), compare("a b", false)), (Ok(()), Ok(())));
    for may_record in [false, true] {
        assert!(
            compare("a c", may_record).unwrap_err().ends_with(&format!("- b\n+ c\n\n{PROMISE}"))
        );
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "a\nb\n");
}
