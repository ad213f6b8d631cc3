// A backup is the whole server, and a restore opens no door.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Rcon } from 'rcon-client';

import { runProgram, startServer, temporaryFolder } from '../harness/index.js';

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const PASSWORD = 'correct-horse-battery';
const SETTINGS = 'format = 2\n[rcon]\nbind = "127.0.0.1:0"\npassword_file = "rcon.secret"\n';

async function tool(t, status, ...args) {
  const program = await runProgram(t, args);
  assert.equal(program.status, status, `terrane ${args.join(' ')}\n${program.tail}`);
  return [...program.stdout, ...program.stderr].join('\n');
}

/** Writes files that only their owner can read, and returns the folder. */
function write(files, folder = temporaryFolder()) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(join(folder, name, '..'), { recursive: true });
    fs.writeFileSync(join(folder, name), text, { mode: 0o600 });
  }
  return folder;
}

const read = (...path) => fs.readFileSync(join(...path), 'utf8');
const modeOf = (...path) => fs.statSync(join(...path)).mode & 0o777;

async function overRcon(server, password, command) {
  const port = Number((await server.logged(/^RCON on 127\.0\.0\.1:(\d+)$/))[1]);
  const rcon = await Rcon.connect({ host: '127.0.0.1', port, password, timeout: 60_000 });
  return rcon.send(command).finally(() => rcon.end());
}

/** What holds on the server with all examples, before its backup and after. */
async function checkServer(server) {
  const plugins = await overRcon(server, PASSWORD, 'plugins');
  for (const name of ['arena', 'guard', 'hill', 'shop']) assert.match(plugins, new RegExp(name));
  await assert.rejects(overRcon(server, 'wrong', 'list'));
  await assert.rejects(server.join('Stranger'), /not white-listed/);

  const [alice, bob] = [await server.join('Alice'), await server.join('Bob')];
  await alice.teleport(40.5, -60, 8.5);
  await alice.command('claim', /You can claim 1 chunks at most/);
  await bob.teleport(8.5, -60, 8.5);
  await bob.command('claim', /This land is Alice's already/);
  bob.dig({ x: 9, y: -61, z: 8 });
  await bob.handled();
  await server.command('execute if block 9 -61 8 grass_block', /^Test passed/);
  await bob.command('balance', /\d+/);

  assert.match(read(server.folder, 'datapacks/mine/pack.mcmeta'), /mine/);
  for (const name of ['rcon.secret', 'plugins/guard/config.toml']) {
    assert.equal(modeOf(server.folder, name), 0o600);
  }
}

for (const name of ['backup', 'backup.tar.zst']) {
  test(`a server with plugins, RCON and a whitelist is the same after a move through ${name}`, async (t) => {
    const folder = write({
      'terrane.toml': SETTINGS,
      'rcon.secret': `${PASSWORD}\n`,
      'usercache.json': '[]\n',
      'plugins/guard/config.toml': 'max_claims = 1\n',
      'datapacks/mine/pack.mcmeta': '{"pack":{"description":"mine"}}',
    });
    const examples = inRepository('crates/terrane-script/examples');
    fs.cpSync(examples, join(folder, 'plugins'), { recursive: true });
    const server = await startServer(t, {}, folder);
    await server.run('whitelist add Alice', 'whitelist add Bob', 'whitelist on');
    const alice = await server.join('Alice');
    await alice.teleport(8.5, -60, 8.5);
    await alice.command('claim', /This chunk is yours/);
    await alice.quit();
    await checkServer(server);
    await server.stop();

    const [backup, restored] = [name, 'elsewhere'].map((it) => join(temporaryFolder(), it));
    await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
    assert.equal(modeOf(backup) & 0o077, 0);
    const names = read(folder, 'usercache.json');
    fs.rmSync(folder, { recursive: true });
    await tool(t, 0, 'restore', '--dir', restored, '--from', backup);
    assert.equal(read(restored, 'usercache.json'), names);
    await checkServer(await startServer(t, {}, restored));
  });
}

test('secret files outside the shard, behind a link or named by --set come back inside it', async (t) => {
  const outside = write({ password: PASSWORD, token: 'token', forwarding: 'forwarding' });
  const folder = write({
    'terrane.toml': `${SETTINGS.replace('rcon.secret', join(outside, 'password'))}[admin]\ntoken_file = "token"\n`,
  });
  fs.chmodSync(join(outside, 'token'), 0o644);
  fs.symlinkSync(join(outside, 'token'), join(folder, 'token'));
  fs.copyFileSync(join(outside, 'forwarding'), join(folder, 'forwarding'));
  await (await startServer(t, {}, folder)).stop();
  const [backup, restored] = ['a.tar.zst', 'new'].map((it) => join(temporaryFolder(), it));
  const backUp = ['backup', '--dir', folder, '--to', backup, '--set'];
  assert.match(await tool(t, 2, ...backUp, 'rcon.pasword_file=x'), /did you mean/);
  await tool(t, 0, ...backUp, 'network.velocity_secret_file=forwarding');
  fs.rmSync(outside, { recursive: true });

  assert.match(await tool(t, 0, 'restore', '--dir', restored, '--from', backup), /now names/);
  assert.ok(!fs.existsSync(outside));
  for (const name of ['token', 'forwarding']) {
    assert.deepEqual([read(restored, name), modeOf(restored, name)], [name, 0o600]);
  }
  assert.match(await overRcon(await startServer(t, {}, restored), PASSWORD, 'list'), /players/);
});

test("a restore keeps today's lists, whitelist, logins and password, unless it is asked not to", async (t) => {
  const before = `${SETTINGS}[network]\nauth = "offline"\nmotd = "before"\n`;
  const folder = write({ 'terrane.toml': before, 'rcon.secret': 'leaked' });
  const [server, backup] = [await startServer(t, {}, folder), temporaryFolder()];
  await server.run('op Alice', 'save-all');
  await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
  await server.run('ban Griefer', 'deop Alice', 'whitelist add Griefer', 'whitelist on');
  await server.stop();
  const today = read(folder, 'terrane.toml').replace('offline', 'online').replace('before', 'now');
  write({ 'terrane.toml': today, 'rcon.secret': PASSWORD }, folder);

  const said = await tool(t, 0, 'restore', '--dir', folder, '--from', backup);
  assert.match(said, /ops\.json.*--with-access[^]*network\.auth, network\.whitelist/);
  assert.match(read(folder, 'terrane.toml'), /auth = "online"\nmotd = "before"/);
  await server.start();
  await assert.rejects(server.join('Griefer'), /banned/);
  await assert.rejects(server.join('Alice'), /not white-listed/);
  await assert.rejects(overRcon(server, 'leaked', 'list'));
  await server.stop();

  write({ 'terrane.toml': '[network\nwhitelist = true' }, folder);
  assert.match(await tool(t, 1, 'restore', '--dir', folder, '--from', backup), /is not valid/);
  await tool(t, 0, 'restore', '--dir', folder, '--from', backup, '--with-access');
  assert.equal(read(folder, 'terrane.toml'), before);
  await server.start();
  await server.join('Griefer');
  assert.match(await overRcon(server, 'leaked', 'op Alice'), /already/);
});

for (const name of ['backup', 'backup.tar.zst']) {
  test(`settings and lists that have been emptied do not empty their copies in ${name}`, async (t) => {
    const server = await startServer(t);
    await server.run('ban Griefer');
    await server.stop();
    const [backup, restored] = [name, 'new'].map((it) => join(temporaryFolder(), it));
    const names = ['terrane.toml', 'banned-players.json'];
    const before = names.map((it) => read(server.folder, it));
    await tool(t, 0, 'backup', '--dir', server.folder, '--to', backup);
    fs.truncateSync(join(server.folder, names[0]));
    fs.rmSync(join(server.folder, names[1]));
    const said = await tool(t, 1, 'backup', '--dir', server.folder, '--to', backup);
    assert.match(said, /terrane\.toml\n.*banned-players\.json/);
    await tool(t, 0, 'restore', '--dir', restored, '--from', backup);
    assert.deepEqual(
      names.map((it) => read(restored, it)),
      before,
    );
  });
}

test('an archive of another shard is not replaced, even if the two have one seed', async (t) => {
  const seed = { 'world.seed': 7 };
  const [one, other] = [await startServer(t, seed), await startServer(t, seed)];
  const archive = join(temporaryFolder(), 'x.tar.zst');
  await tool(t, 0, 'backup', '--dir', one.folder, '--to', archive);
  const before = fs.readFileSync(archive);
  assert.match(await tool(t, 1, 'backup', '--dir', other.folder, '--to', archive), /another shard/);
  assert.deepEqual(fs.readFileSync(archive), before);
  await tool(t, 0, 'backup', '--dir', one.folder, '--to', archive);
});

test("the first release's backups restore, and leave today's plugins", async (t) => {
  const backup = temporaryFolder();
  fs.cpSync(inRepository('integration/saves/0.1.0'), backup, { recursive: true });
  fs.rmSync(join(backup, 'plugins'), { recursive: true });
  const archive = join(temporaryFolder(), 'old.tar');
  execFileSync('tar', ['-cf', archive, '-C', backup, '.']);
  const records = await tool(t, 0, 'inspect', '--dir', backup);
  for (const from of [backup, archive]) {
    const folder = write({ 'plugins/mine.luau': '-- mine' });
    await tool(t, 0, 'restore', '--dir', folder, '--from', from);
    assert.equal(await tool(t, 0, 'inspect', '--dir', folder), records);
    assert.equal(read(folder, 'ops.json'), read(backup, 'ops.json'));
    assert.equal(read(folder, 'plugins/mine.luau'), '-- mine');
  }
});

test('restore --at changes nothing over a gap of more than a minute until that is confirmed', async (t) => {
  const folder = temporaryFolder();
  fs.cpSync(inRepository('integration/saves/0.1.0'), folder, { recursive: true });
  const newest = (await tool(t, 0, 'inspect', '--dir', folder, '--saves')).split('\n').at(-1);
  const after = (seconds) => new Date(Date.parse(JSON.parse(newest).time) + 1000 * seconds);
  const restore = (seconds) => ['restore', '--dir', folder, '--at', after(seconds).toISOString()];
  const before = fs.readdirSync(folder);
  assert.match(await tool(t, 1, ...restore(61)), /before the time you gave.*--yes/);
  assert.deepEqual(fs.readdirSync(folder), before);
  await tool(t, 0, ...restore(61), '--yes');
  await tool(t, 0, ...restore(60));
});

test('a backup and a restore say so if the settings are not UTF-8, and lose no list', async (t) => {
  const server = await startServer(t);
  await server.run('ban Notch café');
  await server.stop();
  const { folder } = server;
  const bans = Buffer.from(read(folder, 'banned-players.json'), 'latin1');
  const settings = Buffer.from('format = 2 # café\n', 'latin1');
  write({ 'banned-players.json': bans, 'terrane.toml': settings }, folder);
  const backup = join(temporaryFolder(), 'backup');
  const advice = /terrane\.toml.*save it as UTF-8/;
  assert.match(await tool(t, 1, 'backup', '--dir', folder, '--to', backup), advice);
  assert.match(await tool(t, 1, 'restore', '--dir', folder, '--from', backup), advice);

  const fresh = write({ 'terrane.toml': 'format = 2\n' });
  assert.match(await tool(t, 0, 'restore', '--dir', fresh, '--from', backup), advice);
  assert.deepEqual(fs.readFileSync(join(fresh, 'banned-players.json')), bans);
});
