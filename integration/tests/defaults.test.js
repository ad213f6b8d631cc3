// Who gets into a new shard, and into one that an earlier version left.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { runProgram, startAccountService, startServer, temporaryFolder } from '../harness/index.js';

const OWN = { 'network.auth': undefined, 'world.game_mode': undefined };
const OLD = join(import.meta.dirname, '../saves/0.1.0');
const OLD_FILE = `# Mine
[network]
## Who vouches for a player's name.
# auth = "auto"

[world]
view_distance = 4 # small
# game_mode = "creative"
`;

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

function oldShard(files = {}) {
  const folder = temporaryFolder();
  fs.cpSync(OLD, folder, { recursive: true });
  return write(folder, files);
}

const settingsOf = ({ folder }) => fs.readFileSync(join(folder, 'terrane.toml'), 'utf8');

async function assertMode(server, mode, options) {
  await server.join('Newcomer', options);
  await server.command(`execute if entity @a[gamemode=${mode}]`, /^Test passed/);
}

async function assertRefused(t, folder, status, reason) {
  const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0']);
  assert.equal(program.status, status, program.tail);
  assert.match(program.stderr.join('\n'), reason);
}

test('a new shard verifies logins, starts players in survival, and names --offline', async (t) => {
  const accounts = await startAccountService(t);
  const server = await startServer(t, { ...accounts.settings, ...OWN });
  const from = server.log().length;
  const load = ['--connect', `127.0.0.1:${server.port}`, '--count', '1', '--seconds', '1'];
  assert.match((await runProgram(t, ['bots', ...load])).tail, /--offline/);
  await server.logged(/not verified.*--offline/, from);

  // No file makes it look like a shard with the old defaults.
  await server.kill();
  write(server.folder, { 'terrane.toml': OLD_FILE });
  await server.start();
  await assert.rejects(server.join('Newcomer'), /Failed to verify username/);
  await assertMode(server, 'survival', { session: accounts.register('Newcomer') });
  assert.equal(settingsOf(server), OLD_FILE);

  server.flags = ['--offline'];
  await server.restart();
  await server.join('Bob');
  await server.stop();
  write(server.folder, { 'terrane.toml': '[network]\nauth = "auto"\n' });
  await assertRefused(t, server.folder, 2, /line 2: network.auth = "auto": expected "online"/);
});

for (const [which, text] of [
  ['its first file', OLD_FILE],
  ['auto, from Windows', OLD_FILE.replace('# auth', 'auth').replaceAll('\n', '\r\n')],
  ['dotted keys', 'network.motd = "Mine" # why\n'],
  ['no file', undefined],
]) {
  test(`an old shard with ${which} keeps its logins and its mode, written once`, async (t) => {
    const server = await startServer(t, OWN, oldShard(text && { 'terrane.toml': text }));
    await server.logged(/now says: network.auth = "offline", .*world.game_mode = "creative"/);
    await assertMode(server, 'creative');
    const written = settingsOf(server);
    for (const comment of text?.match(/#.*\r?\n/g) ?? []) assert.ok(written.includes(comment));
    await server.restart();
    await server.join('Bob');
    assert.doesNotMatch(server.log().join('\n'), /keeps what it had/);
    assert.equal(settingsOf(server), written);
  });
}

test('an old shard that checked logins still does, and so does one that goes back in time', async (t) => {
  const server = await startServer(
    t,
    { ...OWN, 'network.auth': 'online' },
    oldShard({ 'terrane.toml': OLD_FILE }),
  );
  assert.match(settingsOf(server), /^auth = "online"$/m);
  await server.stop();

  const today = settingsOf(server).replace('auth = "online"\n', '');
  const restored = await startServer(t, OWN, oldShard({ 'terrane.toml': today }));
  await restored.logged(/^Logins are checked/);
  assert.equal(settingsOf(restored), today);
});

test('an old shard whose file is read-only keeps what it had at every start', async (t) => {
  const folder = oldShard({ 'terrane.toml': OLD_FILE });
  fs.chmodSync(join(folder, 'terrane.toml'), 0o444);
  const server = await startServer(t, OWN, folder);
  await server.restart();
  await server.logged(/is read-only.* add these to it: network.auth = "offline"/);
  await assertMode(server, 'creative');
  assert.equal(settingsOf(server), OLD_FILE);
});

test('a shard does not start once its settings or a list are empty or gone', async (t) => {
  const server = await startServer(t);
  await server.run('whitelist on', 'ban Mallory', 'permission player Eve deny *');
  await server.stop();
  for (const [name, status] of [
    ['terrane.toml', 2],
    ['banned-players.json', 1],
    ['permissions.json', 1],
  ]) {
    const path = join(server.folder, name);
    const bytes = fs.readFileSync(path);
    fs.writeFileSync(path, '\n');
    await assertRefused(t, server.folder, status, new RegExp(`${name} is empty`));
    fs.rmSync(path);
    await assertRefused(t, server.folder, status, new RegExp(`${name} is missing`));
    fs.writeFileSync(path, bytes);
  }
  write(server.folder, { 'terrane.toml': 'format = 2', 'banned-players.json': '[]' });
  await server.start();
  await server.join('Mallory');

  await assertRefused(t, oldShard({ 'terrane.toml': '' }), 2, /terrane.toml is empty/);
  await assertRefused(t, oldShard({ 'banned-ips.json': '' }), 1, /banned-ips.json is empty/);
  const guests = { 'whitelist.json': fs.readFileSync(join(OLD, 'ops.json')) };
  await assertRefused(t, oldShard(guests), 2, /terrane.toml is missing/);
});

test("another server's folder is refused, and left as it is", async (t) => {
  for (const name of ['world/level.dat', 'level.dat', 'server.properties']) {
    const folder = write(temporaryFolder(), { [name]: 'white-list=true\n' });
    await assertRefused(t, folder, 1, /terrane import/);
    assert.equal(fs.readdirSync(folder).length, 1);
  }
});
