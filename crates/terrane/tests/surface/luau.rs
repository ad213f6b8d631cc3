//! The Luau API, from its type definitions. Tests of `terrane-script` keep those equal to the host.

use terrane_script::starter::{TEST_TYPES, TYPES};

use crate::snapshot;

#[test]
fn every_call_field_and_option_of_the_luau_api_is_kept() {
    let mut lines = Vec::new();
    for (module, source) in [("terrane", TYPES), ("test", TEST_TYPES)] {
        let code = source.lines().filter(|line| !line.starts_with("return "));
        let code = Vec::from_iter(code.map(|line| line.split("--").next().unwrap())).join("\n");
        for definition in code.replace("\nexport type ", "\ntype ").split("\ntype ").skip(1) {
            let definition = Vec::from_iter(definition.split_whitespace()).join(" ");
            let (name, body) = definition.split_once(" = ").unwrap();
            describe(&format!("{module}.{name}"), body, &mut lines);
        }
    }
    snapshot::check("luau", lines);
}

/// Each alternative, field and word of a choice has its own line, so adding one changes no other.
fn describe(path: &str, ty: &str, lines: &mut Vec<String>) {
    for alternative in split(ty, '|') {
        let shape = without_fields(path, alternative, lines);
        let parts = Vec::from_iter(shape.split('"'));
        lines.extend(parts.iter().skip(1).step_by(2).map(|word| format!("{path}: \"{word}\"")));
        let mut shape = Vec::from_iter(parts.into_iter().step_by(2)).join("WORD");
        shape = shape.replace("WORD | ", "");
        lines.extend((shape != "WORD").then(|| format!("{path}: {shape}")));
    }
}

/// Describes the fields of each table in `ty`, and gives `ty` with `{..}` for those tables.
fn without_fields(path: &str, ty: &str, lines: &mut Vec<String>) -> String {
    let Some((before, rest)) = ty.split_once('{') else { return ty.into() };
    let end = outermost(rest).find(|&(_, it)| it == '}').expect("it is closed").0;
    let fields = split(&rest[..end], ',').map(|field| {
        let (name, ty) = field.trim_start_matches("read ").split_once(": ")?;
        name.chars().all(|it| it.is_alphanumeric() || it == '_').then_some((name, ty))
    });
    let inside = match fields.collect::<Option<Vec<_>>>() {
        Some(fields) => {
            fields.iter().for_each(|(name, ty)| describe(&format!("{path}.{name}"), ty, lines));
            "..".into()
        }
        None => without_fields(path, &rest[..end], lines),
    };
    format!("{before}{{{inside}}}{}", without_fields(path, &rest[end + 1..], lines))
}

/// At each separator that is in no bracket.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let ends = outermost(text).filter(move |&(_, it)| it == separator).map(|(at, _)| at);
    let parts = ends
        .chain([text.len()])
        .scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()));
    parts.filter(|part| !part.is_empty())
}

/// The characters that no bracket opened in `text` encloses or ends with.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, it)| {
        let before = depth;
        depth += i32::from("({[".contains(it)) - i32::from(")}]".contains(it));
        before == 0
    })
}
