//! Worlds in the Luau API. The cases are written in Luau, and run in the plugin test kit.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use terrane_script::starter::EXAMPLES;
use terrane_script::{Harness, Suite};
use terrane_server::Extensions;

pub fn assert_passes(folder: &Path, plugin: &str) {
    let harness = Harness {
        commands: terrane_commands::built_in,
        extensions: Extensions::default(),
        timeout: Duration::from_secs(300),
    };
    let suite = Suite::load(&harness, folder, plugin).unwrap();
    let mut failures = Vec::new();
    for (index, name) in suite.names().enumerate() {
        for line in suite.run(index) {
            failures.push(format!("{name}: {line}"));
        }
    }
    assert!(suite.names().count() > 0);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Runs `case` on an example with one more command, `old`, which stores what the example did when
/// positions had no world.
fn assert_keeps_old_data(example: &str, old: &str, case: &str) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join(example)).unwrap();
    for (path, text) in EXAMPLES {
        let text = match path.strip_prefix(example) {
            None => continue,
            Some("/init.luau") => format!("{text}\n{old}"),
            Some("/test.luau") => format!(
                "local test = require('@terrane/test')
                test.case('old data', function(world) {case} end)"
            ),
            Some(_) => text.to_string(),
        };
        fs::write(folder.path().join(path), text).unwrap();
    }
    assert_passes(folder.path(), example);
}

#[test]
fn plugins_act_in_many_worlds_and_make_and_remove_them() {
    assert_passes(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/host"), "traveller");
}

#[test]
fn a_shop_with_no_world_is_in_the_first() {
    let old = "terrane.command('old', function(ctx, call)
        local chest, goods = { x = 2, y = -60, z = 0 }, { item = 'diamond', count = 1 }
        local owner = { id = call.sender.id, name = call.sender.name }
        local shop = { name = 'gems', owner = owner, chest = chest, goods = goods, price = 10 }
        ctx:set_block(chest, 'chest')
        ctx:give(chest, goods)
        ctx:set_data(chest, '2,-60,0', shop)
        ctx:schedule('list', shop, { on = 'global' })
    end)";
    let case = "world:join('ann'):command('old')
        world:console('world create mall flat')
        local bob = world:join('bob', { at = { world = 'mall', x = 0, z = 0 } })
        test.contains(bob:command('shop buy gems'), 'You bought 1 diamond')
        bob:teleport({ world = 'overworld', x = 0, z = 0 })
        bob:use({ x = 2, y = -60, z = 0 })
        test.equal(bob:menu(), nil)";
    assert_keeps_old_data("shop", old, case);
}

#[test]
fn a_hill_with_no_world_is_in_the_first() {
    let old = "terrane.command('old', function(ctx)
        ctx:set_data('global', 'game', { hill = { x = 0, y = -60, z = 0 }, round = 1, is_running = true })
    end)";
    let case = "world:console('old')
        world:console('world create lobby flat')
        local ann = world:join('ann', { at = { world = 'lobby', x = 0, z = 0 } })
        ann:command('hill join')
        ann:click(1)
        test.equal(ann:position(), { world = 'overworld', x = -24, y = -60, z = 0 })";
    assert_keeps_old_data("hill", old, case);
}
