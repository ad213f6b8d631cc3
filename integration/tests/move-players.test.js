// A change of `network.auth` changes every id, and `terrane move-players` follows it.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import {
  runProgram,
  startAccountService,
  startServer,
  temporaryFolder,
  withPlugins,
} from '../harness/index.js';
import { Game, offlineId, runImport } from './old-server.js';

const OWNER = `local terrane = require("@terrane")
terrane.plugin({ api = 1 })
local HERE = { x = 0, y = -60, z = 0 }
terrane.command("own", function(ctx, call)
	ctx:set_data(HERE, "claim", { owner = call.sender.id })
	ctx:set_data(call.sender, "purse", 7)
	ctx:schedule("later", nil, { on = { player = call.sender.id }, delay = 1e6, key = "later" })
	call:reply("owned")
end)
terrane.task("later", function() end)
terrane.command("mine", function(ctx, call)
	local owns = ctx:get_data(HERE, "claim").owner == call.sender.id
	local waits = ctx:remaining("later", { player = call.sender.id }) ~= nil
	call:reply(\`{owns} {waits} {ctx:get_data(call.sender, "purse")}\`)
end)`;

async function move(t, { folder }, settings, ...args) {
  const sets = Object.entries(settings).flatMap(([key, value]) => ['--set', `${key}=${value}`]);
  const program = await runProgram(t, ['move-players', '--dir', folder, ...sets, ...args]);
  return { status: program.status, said: program.tail };
}

test('going online and back, a player keeps everything', async (t) => {
  const accounts = await startAccountService(t);
  const [session, banned] = ['Alice', 'Mallory'].map((name) => accounts.register(name));
  const server = await startServer(t, {}, withPlugins({ 'owner.luau': OWNER }));
  await (await server.join('alice')).command('own', /^owned/);
  await server.run(
    'give alice diamond 3',
    'op alice',
    'whitelist add alice',
    'permission player alice deny a.b',
    'ban Mallory',
    'bossbar add bar "Bar"',
    'bossbar set bar players alice',
    'scoreboard objectives add coins dummy',
    'scoreboard players set alice coins 5',
    'team add red',
    'team join red alice',
  );
  const assertEverything = async (name, options) => {
    assert.doesNotMatch(server.log().join('\n'), /move-players/);
    const player = await server.join(name, options);
    await player.command('mine', /^true true 7$/);
    await player.command('clear @s diamond 0', /^Found 3 /);
    await player.packet('boss_bar');
    await server.command(`permission player ${name} check a.b`, /does not have|lacks/);
    await server.command('execute if entity @a[team=red,scores={coins=5}]', /^Test passed/);
    await server.command(`whitelist add ${name}`, /already whitelisted/);
  };

  await server.restart(accounts.settings);
  await server.logged(/do not fit network.auth = "online": 2\..*terrane move-players --dir/);
  await server.join('Alice', { session });
  await server.run('give Alice dirt');
  assert.match((await move(t, server, accounts.settings)).said, /in use/);
  await server.stop();
  for (const [args, status, expected] of [
    [['--dry-run'], 1, /Mallory .* moves to[^]*nothing was changed/],
    [[], 1, /alice .* stays: is an operator[^]*Players moved: 1/],
    [['Alice'], 1, /stays: has gained items/],
    [['alice=Nobody'], 1, /no account is named "Nobody"/],
    [['Mallory'], 1, /no player named "Mallory" has an old id/],
    [['alice', '--replace'], 0, new RegExp(`moves to Alice \\(${session.uuid}`)],
    [[], 0, /^Every player has an id that fits/],
  ]) {
    const result = await move(t, server, accounts.settings, ...args);
    assert.match(result.said, expected);
    assert.equal(result.status, status, result.said);
  }
  await server.start();
  await assertEverything('Alice', { session });
  await assert.rejects(server.join('Mallory', { session: banned }), /banned/);

  const offline = { 'network.auth': 'offline' };
  await server.restart(offline);
  await server.logged(/move-players --dir .* --set network.auth=offline$/);
  await server.stop();
  assert.equal((await move(t, server, offline, 'Alice', 'Mallory')).status, 0);
  await server.start();
  await assertEverything('Alice');
});

test('an offline import goes online, and a command then names the account', async (t) => {
  const accounts = await startAccountService(t);
  const session = accounts.register('Alice');
  const cached = {
    uuid: offlineId('Alice'),
    name: 'Alice',
    expiresOn: '2999-01-01 00:00:00 +0000',
  };
  const files = { ...new Game('1.21.4').server(), 'usercache.json': JSON.stringify([cached]) };
  const server = await (await runImport(t, files)).start(accounts.settings);
  await server.logged(/move-players/);
  await server.run('ban Alice');
  await assert.rejects(server.join('Alice', { session }), /banned/);
  await server.run('pardon Alice');
  await server.stop();
  assert.equal((await move(t, server, accounts.settings)).status, 0);
  await server.start();
  const { checker } = await server.join('Alice', { session });
  await server.until('the bread', () => checker.windows.count('bread') === 40);
});

test('an old shard knows the names of those who have joined it', async (t) => {
  const folder = temporaryFolder();
  cpSync(join(import.meta.dirname, '../saves/0.1.0'), folder, { recursive: true });
  await (await startServer(t, {}, folder)).command('ban leaver', /^Banned Leaver/);
});

test('a player in a copy of a world stays there, with what is theirs in it and in its source', async (t) => {
  const accounts = await startAccountService(t);
  const session = accounts.register('Alice');
  const server = await startServer(t, {}, withPlugins({ 'owner.luau': OWNER }));
  const enter = (world) =>
    server.command(`execute in ${world} run tp Alice 0 -60 0`, /^Teleported/);
  const before = await server.join('Alice');
  await server.run('world create arena flat');
  await enter('arena');
  await before.command('own', /^owned/);
  await server.run('world copy arena twin');
  await enter('twin');
  await server.stop();

  const result = await move(t, server, accounts.settings);
  assert.equal(result.status, 0, result.said);
  await server.start(accounts.settings);
  const after = await server.join('Alice', { session });
  await server.command('execute in twin positioned 0 -60 0 if entity @a[distance=..9]', /passed/);
  await after.command('mine', /^true true 7$/);
  await enter('arena');
  await after.command('mine', /^true true 7$/);
});
