//! What the program says to other programs: routes, metrics and JSON.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::program::{Program, command, plain};
use crate::snapshot;

/// Gives the profile something to show, in a region and on the global tick.
const BUSY: &str = r#"
local terrane = require("@terrane")
terrane.task("spin", function()
	local done = os.clock() + 0.005
	while os.clock() < done do end
end)
terrane.on("start", function(ctx)
	ctx:schedule("spin", nil, { on = { x = 0, z = 0 }, every = 1 })
	ctx:schedule("spin", nil, { on = "global", every = 1 })
end)
"#;

#[test]
fn every_route_metric_and_field_of_json_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("plugins")).unwrap();
    fs::write(folder.path().join("plugins/busy.luau"), BUSY).unwrap();
    let set = ["admin.bind=127.0.0.1:0", "log.format=json", "plugins.budget_ms=60000"];
    let set = set.iter().flat_map(|pair| ["--set", pair]);
    let mut server = Program::of(command(plain(), folder.path()).args(set));
    let [game, admin] = ["Listening on ", "Admin on "]
        .map(|it| server.sees(it).split('"').next().unwrap().to_owned());
    server.types("forceload add 0 0").types("save-all").sees("Saved the game");

    let mut lines = [routes(&admin), metrics(&admin)].concat();
    let regions = eventually("a profile", || {
        let report: Value = serde_json::from_str(&get(&admin, "/api/regions").1).unwrap();
        let lists = ["/regions/0/cells/0", "/regions/0/plugins/0", "/global/plugins/0"];
        lists.iter().all(|it| report.pointer(it).is_some()).then_some(report)
    });
    lines.extend(fields("/api/regions ", &regions));
    lines.extend(fields("log ", &serde_json::from_str(&server.seen[0]).unwrap()));

    let bots = ["bots", "--connect", &game, "--count", "1", "--seconds", "1", "--json"];
    let mut summary = eventually("a bot's summary", || first_line(&bots));
    // Its keys are causes, in words.
    summary["failures"].as_object_mut().unwrap().clear();
    lines.extend(fields("bots ", &summary));

    let inspect = ["inspect", "--dir", folder.path().to_str().unwrap()];
    let mut record = first_line(&inspect).unwrap();
    // What is inside follows the record's version.
    record["value"].as_object_mut().unwrap().clear();
    lines.extend(fields("inspect ", &record));
    let saves = first_line(&[&inspect[..], &["--saves"]].concat()).unwrap();
    lines.extend(fields("inspect --saves ", &saves));
    let mut record = first_line(&[&inspect[..], &["--type", "level"]].concat()).unwrap();
    record["value"].as_object_mut().unwrap().clear();
    lines.extend(fields("inspect ", &record));
    server.types("world copy overworld twin").types("save-all");
    let worlds = eventually("a saved copy", || {
        let output = Command::new(plain()).args(inspect).arg("--worlds").output().unwrap();
        String::from_utf8(output.stdout).ok().filter(|it| it.contains("twin"))
    });
    for world in worlds.lines() {
        lines.extend(fields("inspect --worlds ", &serde_json::from_str(world).unwrap()));
    }
    snapshot::check("output", lines);
}

/// Those that the answer to an unknown one names.
fn routes(admin: &str) -> Vec<String> {
    let advice = get(admin, "/unknown").1;
    let describe = |path| {
        let head = get(admin, path).0;
        let kind = head.lines().find_map(|line| line.strip_prefix("content-type: ")).unwrap();
        format!("GET {path}: {} {kind}", head.split(' ').nth(1).unwrap())
    };
    advice.split([' ', ',', '\n']).filter(|word| word.starts_with('/')).map(describe).collect()
}

fn metrics(admin: &str) -> Vec<String> {
    let (text, mut kind, mut lines) = (get(admin, "/metrics").1, "", Vec::new());
    for line in text.lines() {
        if line.starts_with("# TYPE ") {
            kind = line.rsplit(' ').next().unwrap();
        } else if !line.starts_with('#') {
            let series = line.rsplit_once(' ').unwrap().0;
            let without_values: String = series.split('"').step_by(2).collect();
            lines.push(format!("/metrics {}: {kind}", without_values.replace('=', "")));
        }
    }
    lines
}

fn fields(path: &str, value: &Value) -> Vec<String> {
    let (kind, inside) = match value {
        Value::Null => ("null", Vec::new()),
        Value::Bool(_) => ("boolean", Vec::new()),
        Value::Number(number) => (if number.is_f64() { "number" } else { "integer" }, Vec::new()),
        Value::String(_) => ("string", Vec::new()),
        Value::Array(all) => ("list", all.iter().map(|it| (format!("{path}[]"), it)).collect()),
        Value::Object(all) => {
            ("object", all.iter().map(|(key, it)| (format!("{path}.{key}"), it)).collect())
        }
    };
    let inside = inside.into_iter().flat_map(|(path, value)| fields(&path, value));
    inside.chain([format!("{}: {kind}", path.trim_end())]).collect()
}

/// The head and the body.
fn get(address: &str, path: &str) -> (String, String) {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer.split_once("\r\n\r\n").map(|(head, body)| (head.into(), body.into())).unwrap()
}

fn first_line(arguments: &[&str]) -> Option<Value> {
    let output = Command::new(plain()).args(arguments).output().unwrap().stdout;
    serde_json::from_slice(output.split(|&it| it == b'\n').next()?).ok()
}

fn eventually<T>(what: &str, probe: impl Fn() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "{what} never came");
        thread::sleep(Duration::from_millis(50));
    }
}
