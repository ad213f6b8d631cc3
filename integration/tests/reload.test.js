// Editing plugins while the server runs.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { startServer, temporaryFolder } from '../harness/index.js';

const HEADER = 'local terrane = require("@terrane"); ';

/** Saves a file of the plugins folder as many editors do: under another name first. */
function save(folder, name, text) {
  const path = join(folder, 'plugins', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, name.endsWith('.luau') ? HEADER + text : text);
  renameSync(`${path}.tmp`, path);
}

function startWith(t, files, settings = {}) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) save(folder, name, text);
  return startServer(t, settings, folder);
}

/** Saves a file, and waits for a new line of the log to match. */
function edit(server, name, text, outcome) {
  const from = server.log().length;
  save(server.folder, name, text);
  return server.logged(outcome, from);
}

/** Counts its uses on the player, and has a timer that only the first start sets. */
const counter = (version) => `
  local config = terrane.plugin({ api = 1, config = { unit = "uses" } })
  terrane.on("start", function(ctx, event)
    if not event.is_reload then
      ctx:schedule("beat", nil, { on = "global", every = 5 })
    end
  end)
  terrane.task("beat", function(ctx)
    ctx:broadcast("beat of ${version}")
  end)
  terrane.command("count", function(ctx, call)
    local uses = (ctx:get_data(call.sender, "uses") or 0) + 1
    ctx:set_data(call.sender, "uses", uses)
    call:reply(\`${version}: {uses} {config.unit}\`)
  end)`;

test('plugins load before Done, and a broken optional one is reported and skipped', async (t) => {
  const files = {
    'a.luau': '\nlocal = 1',
    'b/init.luau':
      'local m = require("./m") terrane.on("start", function() print("up", m, "\\n\\27") end)',
    'b/m.luau': 'warn("once") return 7',
    'c.lua': '',
  };
  const server = await startWith(t, files, { 'plugins.optional': '["a"]' });
  await server.logged(/^plugins\/c\.lua is not loaded: .*ends in \.luau/);
  const log = server.log();
  const beforeDone = log.slice(
    0,
    log.findIndex((line) => line.startsWith('Done')),
  );
  assert.match(beforeDone.join('\n'), /Cannot load the plugin a: a\.luau:2: Expected/);
  assert.ok(beforeDone.includes('[b] up 7 \\n\\u{1b}'), log.join('\n'));
  assert.equal(log.filter((line) => line === '[b] once').length, 1);
});

test('the settings limit a script, and the server goes on', async (t) => {
  const files = {
    'greedy.luau': 'local _ = string.rep("x", 3e6)',
    'slow.luau': 'while true do end',
  };
  const server = await startWith(t, files, {
    'plugins.budget_ms': 30,
    'plugins.memory_mb': 2,
    'plugins.optional': '["greedy", "slow"]',
  });
  await server.logged(/greedy\.luau:1: .*plugins\.memory_mb/);
  await server.logged(/slow\.luau:1: .*budget of 30 ms/);
  await server.ticks(2);
});

test('an edit goes live with clients connected, and keeps state and timers', async (t) => {
  const server = await startWith(t, { 'counter.luau': counter('one') });
  const [alice, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  await alice.command('count', /^one: 1 uses$/);
  await bob.heard(/^beat of one$/);

  const saved = performance.now();
  await edit(server, 'counter.luau', counter('two'), /^Reloaded the plugin counter$/);
  t.diagnostic(`live after ${Math.round(performance.now() - saved)} ms`);
  await alice.command('count', /^two: 2 uses$/);
  await bob.heard(/^beat of two$/);

  await edit(server, 'counter/config.toml', 'unit = "times"', /^Reloaded the plugin counter$/);
  await alice.command('count', /^two: 3 times$/);

  rmSync(join(server.folder, 'plugins', 'counter.luau'));
  await server.logged(/^Unloaded the plugin counter$/);
  await edit(server, 'counter.luau', counter('three'), /^Loaded the plugin counter$/);
  await alice.command('count', /^three: 4 times$/);
});

test('a broken edit leaves the old code running, and gives its file and line', async (t) => {
  const server = await startWith(t, { 'counter.luau': counter('one') });
  const alice = await server.join('Alice');
  const mistakes = [
    ['counter.luau', '\n\nend', /counter\.luau:3: Expected/],
    ['counter.luau', '\nerror("oops")', /counter\.luau:2: oops/],
    ['counter.luau', 'local n = 0\nterrane.task("t", function() n += 1 end)', /luau:2: .*set_data/],
    ['counter.luau', 'terrane.on("start", function() error("no") end)', /load .*luau:1: no/],
  ];
  for (const [index, [name, text, error]] of mistakes.entries()) {
    await edit(server, name, text, error);
    await alice.command('count', new RegExp(`^one: ${index + 1} uses$`));
  }
  await server.command('plugins', /counter\.luau:1: no/);

  await edit(server, 'counter.luau', counter('two'), /^Reloaded/);
  await edit(server, 'counter/config.toml', '\nunit = 1', /counter\/config\.toml:2: `unit` must/);
  await alice.command('count', /^two: 5 uses$/);
});

/** Every tick, the global tick and each player's region send tasks to all kinds of places. */
const relay = (version) => `
  -- A VM that is not dropped shows in the process's memory.
  local ballast = string.rep("${version}", 50000)
  terrane.on("start", function(ctx)
    ctx.scoreboard:ensure_objective("tasks", "dummy")
    ctx.scoreboard:add("starts", "tasks", 1)
    ctx.scoreboard:set("version", "tasks", ${version})
  end)
  terrane.on("join", function(ctx, event)
    ctx:schedule("send", nil, { on = event.player, every = 1 })
    ctx:schedule("send", nil, { on = "global", every = 1 })
  end)
  terrane.task("send", function(ctx)
    if ctx.scoreboard:get("stop", "tasks") then
      return
    end
    for delay, on in { "global", "async", { x = 0, z = 0 }, { x = 2000, z = 0 }, { player = "Bob" } } do
      ctx:schedule("receive", #ballast, { on = on, delay = delay % 3 })
      ctx.scoreboard:add("sent", "tasks", 1)
    end
  end)
  terrane.task("receive", function(ctx)
    if ctx.kind == "async" then
      ctx:schedule("receive", nil, { on = "global" })
    else
      ctx.scoreboard:add("received", "tasks", 1)
    end
  end)`;

test('1,000 reloads under load lose no task and do not grow memory', async (t) => {
  const server = await startWith(t, { 'relay.luau': relay(1000) });
  const [, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  await server.run('op Bob');
  await bob.teleport(2000, -60, 0);
  const score = async (name) =>
    Number((await server.command(`scoreboard players get ${name} tasks`, / has (\d+) /))[1]);
  const status = `/proc/${server.program.child.pid}/status`;
  const mebibytes = () => Number(readFileSync(status, 'utf8').match(/VmRSS:\s*(\d+)/)?.[1]) / 1024;
  let version = 1000;
  const reload = async (times) => {
    for (let count = 0; count < times; count++) {
      save(server.folder, 'relay.luau', relay(++version));
      await server.run('plugins reload relay');
    }
  };

  await reload(100);
  const before = existsSync(status) ? mebibytes() : undefined;
  await reload(1000);
  if (before !== undefined) {
    const after = mebibytes();
    t.diagnostic(`${before.toFixed(1)} MiB before, ${after.toFixed(1)} MiB after`);
    // One VM kept from each reload would be over 500 MiB.
    assert.ok(after - before < 24, `grew from ${before} to ${after} MiB`);
  }
  assert.equal(await score('version'), version);
  assert.ok((await score('starts')) > 1100);

  await server.run('scoreboard players set stop tasks 1');
  await server.ticks(5);
  await server.until('every task', async () => (await score('received')) >= (await score('sent')));
  await server.ticks(5);
  const sent = await score('sent');
  t.diagnostic(`${sent} tasks`);
  assert.ok(sent > 100);
  assert.equal(await score('received'), sent);
  assert.deepEqual(
    server.log().filter((line) => line.startsWith('[relay]')),
    [],
  );
});
