use super::file::TEMPLATE;
use super::*;

fn from_file(text: &str) -> Result<Settings, String> {
    let mut settings = Settings::default();
    settings.apply_file(text).map(|()| settings)
}

#[test]
fn the_template_shows_every_key_with_its_default() {
    let (heading, body) = TEMPLATE.split_once("\n\n").unwrap();
    let uncommented = body.replace("\n# ", "\n");
    assert_eq!(from_file(&format!("{heading}\n{uncommented}")), Ok(Settings::default()));
    assert_eq!(uncommented.lines().filter(|line| line.contains(" = ")).count(), keys::KEYS.len());
}

#[test]
fn a_file_from_a_windows_editor_loads() {
    let settings =
        from_file(&decode_edited(b"\xef\xbb\xbf[world]\r\nview_distance = 4 \r\n").unwrap())
            .unwrap();
    assert_eq!(settings.view_distance, 4);
}

#[test]
fn a_mistake_is_one_line_that_names_the_setting() {
    for (text, expected) in [
        (
            "[world]\nview_distance = 99",
            "world.view_distance = 99: expected a whole number from 2 to 32",
        ),
        (
            "[world]\nveiw_distance = 4",
            "unknown setting \"world.veiw_distance\"; did you mean world.view_distance?",
        ),
        (
            "[plugins]\nhttp_hosts = [\"https://example.com\"]",
            "plugins.http_hosts = [\"https://example.com\"]: expected a list of hosts with no \
             scheme or path, as in [\"example.com\"]",
        ),
        ("motd = \"hi\"", "unknown setting \"motd\"; did you mean network.motd?"),
        ("[save]\nparallel = \"a\\nb\"", "save.parallel = \"a\\nb\": expected true or false"),
    ] {
        assert_eq!(
            from_file(text).unwrap_err(),
            format!("line {}: {expected}", text.lines().count())
        );
    }
    let syntax = from_file("[world]\n\ngenerator = flat").unwrap_err();
    assert!(syntax.starts_with("line 3 (\"generator = flat\"): ") && !syntax.contains('\n'));
}

#[test]
fn a_flag_that_is_not_toml_is_a_string() {
    let set = ["world.generator=flat", "network.motd=2026", "tick.threads=3"].map(String::from);
    let settings = Settings::load(Path::new("no-such-folder"), &set, Some("localhost:1")).unwrap();
    assert_eq!(
        (settings.generator, &*settings.motd, settings.threads),
        (GeneratorKind::Flat, "2026", 3)
    );
}

#[test]
fn a_misspelt_key_gets_the_nearest_right_one() {
    for (typed, meant) in [
        ("netwrok.bind", "network.bind"),
        ("network.max-players", "network.max_players"),
        ("network.view_distance", "world.view_distance"),
        ("World.GameMode", "world.game_mode"),
        ("save.interval", "save.interval_seconds"),
        ("rcon.pasword", "rcon.password"),
        ("admin.bnid", "admin.bind"),
        ("white-list", "network.whitelist"),
    ] {
        let error = from_file(&format!("{typed} = 1")).unwrap_err();
        assert!(error.ends_with(&format!("did you mean {meant}?")), "{error}");
    }
}

#[test]
fn no_error_repeats_a_secret() {
    let files = [
        "password = 314159",
        "password = x314159",
        "pasword = \"314159",
        "314159",
        "password: 314159",
    ];
    let files = files.map(|line| from_file(&format!("[rcon]\n{line}")).unwrap_err());
    let flags = [
        &["rcon.password 314159"][..],
        &["rcon.pasword=314159"],
        &["rcon.bind=127.0.0.1:0", "rcon.password_file=314159"],
    ];
    let flags = flags.map(|set| {
        let set = Vec::from_iter(set.iter().map(|pair| pair.to_string()));
        Settings::load(Path::new("no-such-folder"), &set, None).unwrap_err().to_string()
    });
    files.iter().chain(&flags).for_each(|error| assert!(!error.contains("314159"), "{error}"));
}

#[test]
fn offline_logins_reach_other_machines_only_when_that_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, public) = (folder.path(), Some("192.0.2.1:1"));
    assert_eq!(Settings::load(folder, &[], None).unwrap().auth, Auth::Online);
    assert_eq!(Settings::load_offline(folder, &[], Some("[::1]:1")).unwrap().auth, Auth::Offline);
    let refusal = Settings::load_offline(folder, &[], public).unwrap_err().to_string();
    assert!(refusal.starts_with("--offline works only on loopback"), "{refusal}");
    assert!(Settings::load_offline(folder, &["network.auth=online".into()], None).is_err());

    let local = "[network]\nauth = 'offline'\noffline_needs_loopback = true\n";
    fs::write(Settings::path(folder), local).unwrap();
    assert!(Settings::load(folder, &[], None).is_ok());
    assert!(Settings::load(folder, &[], public).is_err());
    assert!(Settings::load(folder, &["network.auth=offline".into()], public).is_ok());
    fs::write(Settings::path(folder), local.replace("true", "false")).unwrap();
    assert!(Settings::load(folder, &[], public).is_ok());
}

#[test]
fn the_manual_lists_every_key_with_its_default() {
    let (page, mut listed) = (include_str!("configuration.md"), Vec::new());
    for row in page.lines().filter(|line| line.starts_with("| `")) {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim().trim_matches('`')));
        let mut settings = Settings::default();
        settings.apply_pair(&format!("{}={}", cells[1], cells[2])).unwrap();
        assert_eq!(settings, Settings::default(), "{row}");
        listed.push(cells[1]);
    }
    assert_eq!(listed, Vec::from_iter(keys::KEYS.iter().map(|(key, _)| *key)));
}
