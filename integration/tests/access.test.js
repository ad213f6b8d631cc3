// Bans, the whitelist, operators and permissions, with their files.

import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { runProgram, startServer, temporaryFolder, withPlugins } from '../harness/index.js';

/** The offline id of this name. */
const NOTCH = { uuid: 'b50ad385-829d-3141-a216-7e7d7539ba7f', name: 'Notch' };
const read = ({ folder }, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const write = ({ folder }, name, value) => writeFileSync(join(folder, name), JSON.stringify(value));

test("a ban ends the login, outlasts a crash, and is in the game's own format", async (t) => {
  const server = await startServer(t);
  const notch = await server.join('Notch');
  await server.command('ban Notch 100% "rude"', /^Banned Notch: 100% "rude"$/);
  assert.equal(await notch.ended(), 'You are banned from this server');
  const [{ created, ...rest }] = read(server, 'banned-players.json');
  assert.match(created, /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d{4}$/);
  assert.deepEqual(rest, { ...NOTCH, source: 'Server', expires: 'forever', reason: '100% "rude"' });
  await server.kill();
  await server.start();
  await assert.rejects(server.join('Notch'), /banned from this server.\nReason: 100% "rude"/);
  await server.command('pardon notch', /^Unbanned Notch/);
  const back = await server.join('Notch');
  await server.command('kick Notch enough', /^Kicked Notch: enough/);
  assert.equal(await back.ended(), 'enough');
});

test('a ban of an address stops everybody there and nobody else', async (t) => {
  const server = await startServer(t);
  const from = '127.0.0.2';
  const [alice] = await Promise.all([server.join('Alice', { from }), server.join('Bob')]);
  await server.command('ban-ip Alice', /^This ban affects 1 player\(s\): Alice/);
  await alice.ended();
  assert.equal(read(server, 'banned-ips.json')[0].ip, from);
  await assert.rejects(server.join('Carol', { from }), /IP address is banned/);
  await server.command(`pardon-ip ${from}`, /^Unbanned IP/);
  await server.join('Carol', { from });
  assert.deepEqual(await server.playerNames(), ['Bob', 'Carol']);
});

test('a ban with an end holds until then', async (t) => {
  const server = await startServer(t);
  write(server, 'banned-players.json', [{ ...NOTCH, expires: '2999-01-01 12:00:00 +0200' }]);
  await server.command('whitelist reload', /^Reloaded/);
  await assert.rejects(server.join('Notch'), /will be removed on 2999-01-01 10:00 UTC/);
  write(server, 'banned-players.json', [{ ...NOTCH, expires: '2001-01-01 12:00:00 +0200' }]);
  await server.restart();
  await server.join('Notch');
  await server.command('ban Notch', /^Banned Notch/);
  write(server, 'banned-players.json', [{ ...NOTCH, expires: '31/01/2001' }]);
  await server.command('whitelist reload', /expires "31\/01\/2001", which counts as never/);
});

test('the whitelist lets in its players and operators, and stays on over a restart', async (t) => {
  const server = await startServer(t);
  await server.run('whitelist on', 'whitelist add Notch', 'op Alice');
  await server.restart();
  await assert.rejects(server.join('Bob'), /not white-listed/);
  await Promise.all([server.join('Notch'), server.join('Alice')]);
  await server.command('whitelist off', /now turned off/);
  await server.restart();
  await server.join('Bob');
});

test('only an operator with bypassesPlayerLimit joins a full server', async (t) => {
  const server = await startServer(t, { 'network.max_players': 0 });
  await server.run('op Notch');
  await assert.rejects(server.join('Notch'), /server is full/);
  write(server, 'ops.json', [{ ...NOTCH, level: 2, bypassesPlayerLimit: true }]);
  await server.run('whitelist reload');
  await (await server.join('Notch')).command('stop', /^Unknown or incomplete/);
});

test('a command keeps what was edited by hand, and never overwrites a file that it cannot read', async (t) => {
  const server = await startServer(t);
  const file = join(server.folder, 'whitelist.json');
  const edited = [{ ...NOTCH, note: 'a fríend' }];
  writeFileSync(file, Buffer.from(`\ufeff${JSON.stringify(edited)}\r\n`, 'utf16le'));
  await server.run('whitelist add Alice');
  assert.deepEqual(
    read(server, 'whitelist.json').filter(({ name }) => name !== 'Alice'),
    edited,
  );

  writeFileSync(file, '[\n{"name": "Bob"');
  await server.command(
    'whitelist add Carol',
    /^The change is not saved: .*whitelist.json.* line 2/,
  );
  await server.command('whitelist reload', /^Nothing changed: .*whitelist.json/);
  await server.command('whitelist list', /: Alice, Carol, Notch$/);
  assert.equal(readFileSync(file, 'utf8'), '[\n{"name": "Bob"');
});

test('a list that cannot be read keeps the server from starting', async (t) => {
  for (const [name, text, cause] of [
    ['banned-players.json', '[{"name": "Bob"}]', /missing field `uuid`/],
    ['banned-ips.json', '[{"ip": "10.0.0.0/8"}]', /invalid IP address/],
    ['ops.json', JSON.stringify([{ ...NOTCH, levle: 1 }]), /missing field `level`/],
    ['banned-ips.json', '{}', /expected a sequence/],
    ['permissions.json', '{"groups": {"a": {"groups": ["b"]}}}', /there is no group "b"/],
    ['permissions.json', '{"groups": {"a": {"node": {}}}}', /unknown field `node`/],
  ]) {
    const folder = temporaryFolder();
    writeFileSync(join(folder, name), text);
    const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0']);
    assert.equal(program.status, 1);
    assert.ok(program.stderr[0].includes(name));
    assert.match(program.stderr[0], cause);
  }
});

test('a file that is not UTF-8 is named, stops the start, and is left as it is', async (t) => {
  const rcon = ['--set', 'rcon.bind=127.0.0.1:0', '--set', 'rcon.password_file=password.txt'];
  for (const [name, text, named = name, flags = []] of [
    ['banned-players.json', JSON.stringify([{ ...NOTCH, reason: 'café' }])],
    ['ops.json', '\xa0'],
    ['terrane.toml', '# café\nformat = 2'],
    ['plugins/menu.luau', 'print("café")', 'menu.luau'],
    ['password.txt', 'café', 'rcon.password_file', rcon],
  ]) {
    const folder = temporaryFolder();
    const bytes = Buffer.from(text, 'latin1');
    mkdirSync(join(folder, 'plugins'));
    writeFileSync(join(folder, name), bytes);
    const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0', ...flags]);
    assert.notEqual(program.status, 0);
    assert.match(program.stderr.join('\n'), new RegExp(`${named}.*save it as UTF-8`));
    assert.deepEqual(readFileSync(join(folder, name)), bytes);
  }
});

test('a list that stops being UTF-8 stays in force, and is not overwritten', async (t) => {
  const server = await startServer(t);
  await server.run('ban Notch café');
  const file = join(server.folder, 'banned-players.json');
  const text = readFileSync(file, 'utf8');
  writeFileSync(file, text, 'latin1');
  await server.command('whitelist reload', /^Nothing changed: .*banned-players.json.*as UTF-8/);
  await server.command('ban Bob', /^The change is not saved: .*banned-players.json.*as UTF-8/);
  await assert.rejects(server.join('Notch'), /café/);
  assert.equal(readFileSync(file, 'latin1'), text);
});

test("a node opens a plugin's command to a group, at once and after a restart", async (t) => {
  const plugin = `local terrane = require("@terrane")
    terrane.command("bank pay", { permission = "bank.pay" }, function(ctx, call)
      call:reply(tostring(ctx:has_permission(call.player, "bank.rob")))
    end)
    terrane.command("bank rob", { permission = "bank.rob" }, function(ctx, call) call:reply("robbed") end)`;
  const server = await startServer(t, {}, withPlugins({ 'bank.luau': plugin }));
  const alice = await server.join('Alice');
  const words = () =>
    alice
      .packets('declare_commands')
      .at(-1)
      .nodes.map((node) => node.extraNodeData?.name);
  assert.ok(!words().includes('bank'));
  await alice.command('bank pay', /^Unknown or incomplete/);
  await server.run(
    'permission group clerks grant bank.*',
    'permission group clerks deny bank.rob',
    'permission player Alice join clerks',
  );
  await alice.command('bank pay', /^false$/);
  assert.deepEqual(
    ['pay', 'rob'].map((word) => words().includes(word)),
    [true, false],
  );
  await alice.command('bank rob', /^Incorrect argument/);
  await server.run('permission player Alice grant bank.rob');
  await server.restart();
  await (await server.join('Alice')).command('bank pay', /^true$/);
});

test('a link to nothing is not taken for a file that was never made', async (t) => {
  for (const [name, status] of [
    ['banned-players.json', 1],
    ['terrane.toml', 2],
  ]) {
    const folder = temporaryFolder();
    symlinkSync('unmounted', join(folder, name));
    const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0']);
    assert.equal(program.status, status);
    assert.ok(program.stderr[0].includes(name));
  }
});

test('a ban that could not be written holds, and is written with the next', async (t) => {
  const server = await startServer(t);
  const draft = join(server.folder, 'banned-players.json.new');
  mkdirSync(draft);
  await server.command('ban Alice', /^The change is not saved/);
  await server.command('ban Bob', /^The change is not saved/);
  await assert.rejects(server.join('Alice'), /banned/);
  rmdirSync(draft);
  await server.run('ban Carol');
  assert.deepEqual(
    read(server, 'banned-players.json')
      .map(({ name }) => name)
      .sort(),
    ['Alice', 'Bob', 'Carol'],
  );
});

const names = (server, file) => read(server, file).map(({ name }) => name);

test('changes that could not be written are tried again, with what was edited meanwhile', async (t) => {
  const server = await startServer(t);
  await server.run('op Alice');
  const drafts = ['ops', 'banned-players'].map((it) => join(server.folder, `${it}.json.new`));
  for (const draft of drafts) mkdirSync(draft);
  await server.run('ban Mallory', 'deop Alice');
  write(server, 'ops.json', [...read(server, 'ops.json'), { ...NOTCH, level: 2 }]);
  await server.command('whitelist reload', /^Reloaded/);
  await assert.rejects(server.join('Mallory'), /banned/);
  assert.ok(!existsSync(join(server.folder, 'banned-players.json')));
  for (const draft of drafts) rmdirSync(draft);
  await server.logged(/^Every change to the lists is saved now/);
  assert.deepEqual(names(server, 'ops.json'), ['Notch']);
  assert.deepEqual(names(server, 'banned-players.json'), ['Mallory']);
});

test('stop saves the changes that could not be written, or else fails', async (t) => {
  const server = await startServer(t);
  const draft = join(server.folder, 'banned-players.json.new');
  const settings = join(server.folder, 'terrane.toml');
  const whole = readFileSync(settings);
  mkdirSync(draft);
  writeFileSync(settings, '[network');
  await server.command('ban Mallory', /^The change is not saved/);
  await server.command('whitelist on', /^The change is not saved/);
  await server.command('save-all', /banned-players.json|terrane.toml/);
  rmdirSync(draft);
  writeFileSync(settings, whole);
  await server.restart();
  await assert.rejects(server.join('Mallory'), /banned/);
  await assert.rejects(server.join('Bob'), /not white-listed/);

  mkdirSync(draft);
  await server.run('ban Eve');
  await assert.rejects(server.stop(), /changes to the lists are lost.*banned-players.json/);
});

test('a list whose file has become empty keeps its entries', async (t) => {
  const server = await startServer(t);
  await server.run('ban Mallory');
  writeFileSync(join(server.folder, 'banned-players.json'), '');
  await server.command('whitelist reload', /^Nothing changed: .*banned-players.json: it is empty/);
  await server.run('ban Eve');
  assert.deepEqual(names(server, 'banned-players.json').sort(), ['Eve', 'Mallory']);
});

test('whoever could no longer join leaves', async (t) => {
  const server = await startServer(t);
  const everybody = ['Stranger', 'Guest', 'Operator', 'Edited', 'Notch', 'Stayer'];
  const players = await Promise.all(everybody.map((name) => server.join(name)));
  const guests = ['Guest', 'Edited', 'Notch', 'Stayer'];
  await server.run('op Operator', ...guests.map((name) => `whitelist add ${name}`));
  for (const [at, command] of [
    'whitelist on',
    'whitelist remove Guest',
    'deop Operator',
  ].entries()) {
    assert.ok((await server.playerNames()).includes(everybody[at]));
    await server.run(command);
    assert.match(await players[at].ended(), /not white-listed/);
  }
  const shorter = read(server, 'whitelist.json').filter(({ name }) => name !== 'Edited');
  write(server, 'whitelist.json', shorter);
  write(server, 'banned-players.json', [NOTCH]);
  await server.run('whitelist reload');
  assert.match(await players[3].ended(), /not white-listed/);
  assert.match(await players[4].ended(), /banned/);
  await players[5].command('list', /Stayer/);
});

test('offline, a known name matches in any case, and an exact one wins', async (t) => {
  const server = await startServer(t);
  for (const name of ['Carol', 'Alex', 'ALEX']) await (await server.join(name)).quit();
  await server.restart();
  await server.command('ban carol', /^Banned Carol/);
  await assert.rejects(server.join('Carol'), /banned/);
  await server.command('permission player CAROL grant a.b', /Carol/);
  await server.command('whitelist add Newcomer', /Newcomer/);
  await server.command('op newcomer', /^Made Newcomer/);
  await server.command('op alex', /^alex could mean ALEX or Alex/);
  await server.join('ALEX');
  await server.command('op Alex', /^Made Alex/);
});

test('of two bans of one player, the longer counts', async (t) => {
  const server = await startServer(t);
  const [short, long] = [{ expires: '2999-01-01 12:00:00 +0200' }, { reason: 'for good' }];
  for (const bans of [
    [short, long],
    [long, short],
  ]) {
    write(
      server,
      'banned-players.json',
      bans.map((ban) => ({ ...NOTCH, ...ban })),
    );
    await server.run('whitelist reload');
    await assert.rejects(server.join('Notch'), /for good/);
  }
});
