// Files of the save that are deleted or cut short while the server runs.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { runProgram, startServer, withPlugins } from '../harness/index.js';

const SETTINGS = { 'save.interval_seconds': 0, 'admin.bind': '127.0.0.1:0' };

/** `hoard` stores more than a server keeps spare copies of, and starts a task. */
const HOARDER = `
local terrane = require("@terrane")
terrane.task("later", function() end)
terrane.command("hoard", { on = "global" }, function(ctx)
  for key = 1, 300 do ctx:set_data("global", tostring(key), string.rep("x", 60000)) end
  ctx:schedule("later", nil, { delay = 1000000 })
end)
`;

function segments(folder) {
  const names = fs.readdirSync(join(folder, 'save')).filter((name) => name.endsWith('.segment'));
  return names.map((name) => join(folder, 'save', name));
}

async function build(server) {
  await server.run(
    'forceload add 0 0',
    'setblock 1 -60 1 gold_block',
    'setblock 2 -60 1 oak_sign',
    'summon pig 1 -59 1',
    'scoreboard objectives add coins dummy',
    'scoreboard players set Alice coins 7',
    'team add red',
    'team join red Alice',
    'bossbar add boss "Boss"',
    'worldborder set 500',
  );
  await server.command('save-all', /^Saved the game$/);
}

async function checkBuilt(server) {
  await server.command('execute if block 1 -60 1 gold_block', /^Test passed/);
  await server.command('execute if entity @e[type=pig]', /^Test passed/);
  await server.command('scoreboard players get Alice coins', /has 7/);
  await server.command('team list red', /Alice/);
  await server.command('bossbar list', /Boss/);
  await server.command('worldborder get', /500/);
}

/** How many records of each type the newest save has. */
async function countRecords(t, folder, types) {
  const counts = {};
  for (const type of types) {
    counts[type] = (
      await runProgram(t, ['inspect', '--dir', folder, '--type', type])
    ).stdout.length;
  }
  return counts;
}

for (const [how, damage] of Object.entries({ deleted: fs.rmSync, truncated: fs.truncateSync })) {
  test(`segments that are ${how} while the server runs are written again by the next save`, async (t) => {
    const server = await startServer(t, SETTINGS);
    await build(server);
    // No merge may remove a file between the listing and the damage.
    await server.run('save-off');
    for (const path of segments(server.folder)) damage(path);
    await server.command('save-all', /^Saved the game$/);
    await server.logged(/has been written again/);
    await server.restart();
    await checkBuilt(server);
  });
}

test('a loss is an error everywhere, and all that was in memory outlasts it', async (t) => {
  const settings = { ...SETTINGS, 'plugins.budget_ms': 60_000 };
  const server = await startServer(t, settings, withPlugins({ 'hoarder.luau': HOARDER }));
  const { folder } = server;
  const admin = (await server.logged(/^Admin on (127\.0\.0\.1:\d+)$/))[1];
  await server.join('Alice');
  await server.run('hoard');
  await build(server);
  await server.run('save-off');
  const types = ['plugin_value', 'task', 'player', 'block_entity', 'level'];
  const counts = await countRecords(t, folder, types);
  assert.equal(counts.plugin_value, 300);

  for (const path of segments(folder)) fs.truncateSync(path);
  await server.command('save-all', /^Unable to save.*\.segment is damaged/);
  await server.logged(/^The save is incomplete/);
  await server.command('saves', /failed.*\.segment is damaged/);
  assert.equal((await fetch(`http://${admin}/healthz`)).status, 503);
  server.send('stop');
  assert.equal(await server.program.exited(), 1);
  assert.match(server.program.stderr.join('\n'), /final save is incomplete/);

  const start = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0']);
  assert.equal(start.status, 1);
  assert.match(start.tail, /nothing was changed.*terrane repair/);
  assert.equal((await runProgram(t, ['repair', '--dir', folder, '--drop'])).status, 0);
  assert.deepEqual(await countRecords(t, folder, types), counts);
  await server.start();
  await checkBuilt(server);
});

test('a shard whose save has gone says that it starts a new world', async (t) => {
  const server = await startServer(t);
  assert.doesNotMatch(server.log().join('\n'), /EMPTY WORLD/);
  await server.stop();
  fs.rmSync(join(server.folder, 'save'), { recursive: true });
  await server.start();
  await server.logged(/A NEW, EMPTY WORLD STARTS/);
});
