// Plugins' guards stay closed: at start-up, under a player's mistakes, and between the examples.

import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { runProgram, startServer, withExamples, withPlugins } from '../harness/index.js';

const CHEST = { x: 3, y: -60, z: 3 };

const plugin = (source) => `local terrane = require("@terrane")\n${source}`;

async function refusesToStart(t, folder, reason) {
  const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0', '--offline']);
  assert.equal(program.status, 1);
  assert.match(program.tail, reason);
  assert.doesNotMatch(program.stdout.join('\n'), /Listening/);
}

test('a plugin that cannot load stops the start, and one that is missing is named', async (t) => {
  const server = await startServer(t, {}, await withExamples(t, 'guard'));
  await (await server.join('Ann')).command('claim', /yours/);
  await server.stop();

  withPlugins({ 'guard/config.toml': '# More land\nmax_claims = "20"' }, server.folder);
  await refusesToStart(t, server.folder, /guard\/config\.toml:2: `max_claims` must be a number/);
  const path = join(server.folder, 'plugins', 'guard');
  rmSync(path, { recursive: true });
  symlinkSync('nowhere', path);
  await refusesToStart(t, server.folder, /cannot load the plugin guard: .*no such file/);
  rmSync(path);
  await server.start();
  await server.logged(/plugin guard is missing.*store/);
});

test('a word that a command cannot store fails only that call', async (t) => {
  const homes = plugin(`
    terrane.command("sethome", { args = { { name = "name", type = "word" } } }, function(ctx, call)
      ctx:set_data(call.sender, "home:" .. call.args.name, call.sender.position)
      call:reply("Home set.")
    end)`);
  const server = await startServer(t, {}, withPlugins({ 'homes.luau': homes }));
  // An operator is not kicked for typing quickly.
  await server.run('op Mallory');
  const mallory = await server.join('Mallory');
  for (let count = 0; count < 110; count++) {
    await mallory.command(`sethome ${'x'.repeat(252)}`, /256 bytes/);
  }
  await mallory.command('sethome hut', /Home set/);
  await server.command('plugins', /^homes\s+running\s+110 /);
});

test('a chest that another has claimed since gives nothing, to a click or to a shop', async (t) => {
  const server = await startServer(t, {}, await withExamples(t, 'guard', 'shop'));
  const [ann, mallory] = [await server.join('Ann'), await server.join('Mallory')];
  await server.run('setblock 3 -60 3 chest', 'give Ann diamond 30', 'give Mallory diamond');
  await mallory.open(CHEST);
  await ann.command('claim', /yours/);
  const chest = await ann.open(CHEST);
  await ann.click(54, 'shift');

  await mallory.until('the diamonds', () => mallory.checker.windows.menu.own[0]?.count === 30);
  await mallory.click(0, 'shift');
  await mallory.until('the chest to close', () => !mallory.checker.windows.menu);
  await mallory.command('shop open loot 1 3 -60 3', /may not sell from that chest/);
  await mallory.command('shop buy loot 30', /no shop called loot/);
  await ann.handled();
  assert.equal(chest.own[0].count, 30);
});

test('commands of a plugin are logged, and those of quit and stop run before the last save', async (t) => {
  const source = plugin(`
    terrane.on("start", function(ctx, event) ctx.scoreboard:ensure_objective("runs") end)
    terrane.on("quit", function(ctx, event)
      ctx:run_command("give " .. event.player.name .. " diamond 2")
      ctx:teleport(event.player, { x = 9000.5, y = -60, z = 0.5 })
    end)
    terrane.on("stop", function(ctx)
      for _ = 1, 100 do ctx:run_command("scoreboard players add stop runs 1") end
      ctx:run_command("say a\\nb")
    end)`);
  const server = await startServer(t, {}, withPlugins({ 'parting.luau': source }));
  await server.join('Ann');
  await server.stop();
  assert.ok(server.log().includes('[parting] issued server command: /give Ann diamond 2'));
  assert.ok(server.log().includes('[parting] issued server command: /say a\\nb'));
  await server.start();
  await server.command('scoreboard players get stop runs', / has 100 /);
  await server.join('Ann');
  await server.command('clear @a[x=9000,y=-60,z=0,distance=..2] diamond', /^Removed 2 /);
});
