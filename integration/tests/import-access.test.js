// An imported shard has its source's settings, and lets in nobody whom that kept out.

import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { startAccountService } from '../harness/index.js';
import { Game, listed, offlineId, runImport, tryImport } from './old-server.js';

const game = new Game('1.21.4');
const SERVER = game.server();
const account = (name) => ({ uuid: offlineId(name), name });
const list = (...entries) => JSON.stringify(entries);
const LISTS = {
  'ops.json': list({ ...account('Alice'), level: 2 }, { ...account('Oscar'), level: '3' }),
  'whitelist.json': `\ufeff${list(...['Bob', 'Eve', 'Mallory'].map(account), { name: 'Trent' })}`,
  'banned-players.json': list(
    { ...account('Eve'), expires: 'forever', reason: 'griefing' },
    { ...account('Mallory'), created: 1_700_000_000, expires: null, reason: 404 },
  ),
  'banned-ips.json': list({ ip: '127.0.0.2', expires: 'forever' }),
};

/** Imports the server with other properties. `settings` are the lines of `terrane.toml` in force. */
async function importWith(t, properties, files) {
  const result = await runImport(t, { ...SERVER, 'server.properties': properties, ...files });
  const toml = readFileSync(join(result.shard, 'terrane.toml'), 'utf8');
  const lines = [...toml.matchAll(/^(\w+) = "?(.*?)"?$/gm)];
  return { ...result, settings: Object.fromEntries(lines.map((it) => it.slice(1)).reverse()) };
}

for (const [which, properties] of [
  ['with', 'online-mode=false\nwhite-list=true'],
  ['without', undefined],
]) {
  test(`operators, the whitelist and bans are in force, ${which} server.properties`, async (t) => {
    const { report, start } = await importWith(t, properties, LISTS);
    assert.match(listed(report, 'Damaged'), /^entry 4 of whitelist.json: missing field `uuid`$/);
    const server = await start();
    await assert.rejects(server.join('Trent'), /not white-listed/);
    await assert.rejects(server.join('Eve'), /banned.*\nReason: griefing/);
    await assert.rejects(server.join('Mallory'), /banned.*\nReason: 404/);
    await assert.rejects(server.join('Bob', { from: '127.0.0.2' }), /IP address is banned/);
    for (const [name, allowed, refused] of [
      ['Bob', 'list', 'weather clear'],
      ['Alice', 'weather clear', 'banlist'],
      ['Oscar', 'banlist', 'stop'],
    ]) {
      const player = await server.join(name);
      await player.command(allowed, /^There are|^Set the weather/);
      await player.command(refused, /^Unknown or incomplete/);
    }
  });
}

test("a list or a proxy's settings that are not UTF-8 stop the import", async (t) => {
  for (const [name, text] of [
    ['banned-players.json', list({ ...account('Eve'), reason: 'café' })],
    ['spigot.yml', '# café'],
  ]) {
    const files = { 'server.properties': 'online-mode=false', [name]: Buffer.from(text, 'latin1') };
    const { status, error } = await tryImport(t, { ...SERVER, ...files });
    assert.equal(status, 1);
    assert.match(error, new RegExp(`${name}: .*save it as UTF-8`));
  }
});

test('a list that cannot be read stops the import', async (t) => {
  for (const name of Object.keys(LISTS)) {
    const { status, error } = await tryImport(t, { ...SERVER, [name]: LISTS[name].slice(0, -2) });
    assert.equal(status, 1);
    assert.match(error, new RegExp(`${name} is not a list in JSON .* mend it`));
  }
});

test('online mode holds on loopback too, and players keep their things', async (t) => {
  const accounts = await startAccountService(t);
  const session = accounts.register('Carol');
  const carol = game.player('Carol', game.alice(), session.uuid);
  const { report, start } = await importWith(t, 'online-mode=true', carol);
  assert.doesNotMatch(report, /ran offline/);
  assert.match(report, /Players with offline ids, whose things .*: 1\./);
  const server = await start({ ...accounts.settings, 'network.auth': undefined });
  await assert.rejects(server.join('Carol'), /Failed to verify username/);
  const { checker } = await server.join('Carol', { session });
  await server.until('the bread', () => checker.windows.count('bread') === 40);
});

test('an unclear setting has its stricter meaning, and an offline source stays local', async (t) => {
  const [offline, everywhere, local] = ['online-mode=false\n', '0.0.0.0:25565', '127.0.0.1:25565'];
  const paper = (flag) => ({
    'config/paper-global.yml': `proxies:\n  velocity:\n    enabled: ${flag}\n    secret: 31415\n`,
  });
  const old = { 'paper.yml': 'settings:\n velocity-support: {enabled: true, secret: "31415"}' };
  const fabric = { 'config/FabricProxy-Lite.toml': 'hackOnlineMode = true\nsecret = "31415"\n' };
  const bungee = { 'spigot.yml': 'settings:\n  bungeecord: true\n' };
  for (const [properties, files, auth, bind, whitelist, note] of [
    ['', {}, 'online', everywhere, false],
    ['online-mode=\nserver-ip=::1\nserver-port=7', {}, 'online', '[::1]:7', false],
    ['online-mode=no\nwhite-list=on', {}, 'online', everywhere, true, /=no .* counts as true/],
    ['server-ip=host.invalid', {}, 'online', local, false, /is not an address/],
    [`${offline}server-ip=0.0.0.0`, {}, 'offline', local, false, /ran offline .* anybody/],
    [offline, paper('false'), 'offline', local, false, /ran offline .* anybody/],
    [offline, paper('true'), 'velocity', everywhere, false, /offline behind Velocity/],
    [offline, paper('yes'), 'velocity', everywhere, false],
    [offline, old, 'velocity', everywhere, false],
    [offline, fabric, 'velocity', everywhere, false],
    ['', { ...fabric, 'mods/FabricProxy-Lite-2.9.jar': '' }, 'velocity', everywhere, false],
    ['', fabric, 'online', everywhere, false],
    [offline, paper('['), 'online', everywhere, false, /paper-global.yml cannot be read/],
    [offline, bungee, 'online', everywhere, false, /offline behind BungeeCord/],
  ]) {
    const { report, shard, settings } = await importWith(t, properties, files);
    const found = [settings.auth, settings.bind, settings.whitelist];
    assert.deepEqual(found, [auth, bind, String(whitelist)], report);
    if (note) assert.match(report, note);
    if (auth !== 'velocity') continue;
    const secret = join(shard, settings.velocity_secret_file);
    assert.deepEqual([readFileSync(secret, 'utf8'), statSync(secret).mode & 0o77], ['31415', 0]);
  }
});

test('server.properties means the same however Java or an editor wrote it', async (t) => {
  const plain =
    'white-list=true\nonline-mode=false\nmotd=Café: §aopen\nmax-players=7\ngamemode=creative\n';
  const expected = { whitelist: 'true', motd: 'Café: §aopen', max_players: '7' };
  const { settings } = await importWith(t, plain);
  assert.deepEqual(settings, { ...settings, ...expected, game_mode: 'creative' });
  for (const variant of [
    `#Minecraft server properties\n${plain.replace('é: §', '\\u00E9\\: \\u00A7')}`,
    Buffer.from(plain, 'latin1'),
    `\ufeff${plain.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${plain}`, 'utf16le'),
    plain.replaceAll('\n', '\r').trimEnd(),
    plain.replaceAll('=', ' : ').replaceAll('\n', '\n\n\t'),
    plain.replaceAll('=', ' '),
    plain.replace(/(true|false|7|creative)\n/g, (line) => `${line.trim().toUpperCase()} \t\n`),
    plain.replace('true', 'tr\\\r\n    ue').replace('open', '\\\n  open'),
    `white-list=false\n! a remark \\\n${plain.replace('creative', '1')}#white-list=false`,
  ]) {
    assert.deepEqual((await importWith(t, variant)).settings, settings, String(variant));
  }
});

test('any text is a valid setting, a bad number is named, and no password is shown', async (t) => {
  const properties = `motd="One" \\\\ '''\\n[two]\nmax-players=-3\nview-distance=far
    enable-rcon=true\nrcon.password=hunter2\nmanagement-server-secret=hunter2`;
  const { report, shard, start } = await importWith(t, properties);
  assert.match(report, /keeps its default: .*max_players/);
  assert.match(report, /view-distance=far in server.properties is not a number/);
  assert.doesNotMatch(report, /hunter2/);
  const toml = join(shard, 'terrane.toml');
  assert.match(readFileSync(toml, 'utf8'), /^bind = "127.0.0.1:25575"$[^]*^password = "hunter2"$/m);
  assert.equal(statSync(toml).mode & 0o77, 0);
  assert.equal((await (await start()).status()).motd, `"One" \\ '''\n[two]`);
});

test('hide-online-players keeps names out of the server list', async (t) => {
  const { start } = await importWith(t, 'online-mode=false\nhide-online-players=true');
  const server = await start();
  await server.join('Alice');
  const { players } = await server.status();
  assert.deepEqual([players.online, players.sample ?? []], [1, []]);
});
