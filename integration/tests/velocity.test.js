// Velocity's modern forwarding. The clients here play the proxy's part.

import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { varInt } from '../harness/checker/wire.js';
import { runProgram, startServer, temporaryFolder, withPlugins } from '../harness/index.js';

const SECRET = 'swordfish-31415';
const string = (text) => Buffer.concat([varInt(Buffer.byteLength(text)), Buffer.from(text)]);

function startBehindProxy(t, settings) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'forwarding.secret'), `\ufeff${SECRET}\r\n`);
  const auth = { 'network.auth': 'velocity', 'network.velocity_secret_file': 'forwarding.secret' };
  return startServer(t, { ...auth, ...settings }, folder);
}

function signed(name, address, { uuid = randomUUID(), secret = SECRET } = {}) {
  const id = Buffer.from(uuid.replaceAll('-', ''), 'hex');
  const skin = [varInt(1), string('textures'), string('skin'), varInt(1), string('seal')];
  const data = Buffer.concat([varInt(1), string(address), id, string(name), ...skin]);
  return Buffer.concat([createHmac('sha256', secret).update(data).digest(), data]);
}

const joinAs = (server, name, ...rest) =>
  server.join(name, { forward: () => signed(name, ...rest) });

test('the name, id, skin and address are those that the proxy signed', async (t) => {
  const server = await startBehindProxy(t);
  const uuid = randomUUID();
  const forward = () => signed('Alice', '203.0.113.7', { uuid });
  const alice = await server.join('Somebody', { forward });
  assert.equal((await alice.packet('login_plugin_request')).channel, 'velocity:player_info');
  assert.deepEqual(alice.checker.entities.playerList.get(uuid), {
    name: 'Alice',
    properties: [{ name: 'textures', value: 'skin', signature: 'seal' }],
  });
  await server.logged(/^Alice\[\/203\.0\.113\.7:\d+\] logged in/);
  assert.ok(!server.log().join().includes(SECRET));
});

test('a missing, forged, cut or altered signature is refused', async (t) => {
  const server = await startBehindProxy(t);
  await assert.rejects(server.join('Alice'), /only through its Velocity proxy/);
  const good = signed('Alice', '203.0.113.7');
  const altered = Buffer.from(good.toString('latin1').replace('Alice', 'Admin'), 'latin1');
  const forged = signed('Alice', '203.0.113.7', { secret: 'a guess' });
  for (const data of [forged, altered, good.subarray(32), good.subarray(0, 31), Buffer.alloc(0)]) {
    await assert.rejects(server.join('Alice', { forward: () => data }), /signature is wrong/);
  }
  const hasty = server.connect();
  hasty.handshake('login');
  hasty.write('login_start', { username: 'Alice', playerUUID: randomUUID() });
  hasty.write('login_acknowledged');
  await hasty.ended();
  assert.deepEqual(await server.playerNames(), []);
});

test("limits and bans go by the forwarded address, not the proxy's", async (t) => {
  const limits = { 'network.max_connections_per_address': 1, 'network.throttle_exempt': '[]' };
  const server = await startBehindProxy(t, limits);
  const alice = await joinAs(server, 'Alice', '203.0.113.7');
  await joinAs(server, 'Bob', '2001:db8:0:0:0:0:0:1%eth0');
  await assert.rejects(joinAs(server, 'Carol', '2001:db8::2'), /Too many connections/);
  await server.command('ban-ip Alice', /^Banned IP 203\.0\.113\.7:/);
  assert.match(await alice.ended(), /IP banned/);
  await server.run('ban-ip 127.0.0.1', 'ban-ip 2001:db8:1::1');
  await assert.rejects(joinAs(server, 'Carol', '2001:db8:1:0:0:0:0:2'), /IP address is banned/);
  await joinAs(server, '.Carol', '203.0.113.9');
  assert.deepEqual(await server.playerNames(), ['.Carol', 'Bob']);
});

test('without a secret the server does not start', async (t) => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'empty'), '\n');
  for (const file of ['""', 'empty', 'missing']) {
    const settings = [
      '--set',
      'network.auth=velocity',
      '--set',
      `network.velocity_secret_file=${file}`,
    ];
    const program = await runProgram(t, ['--dir', folder, '--bind', '127.0.0.1:0', ...settings]);
    assert.equal(program.status, 2);
    assert.match(program.stderr.join(), /network\.velocity_secret_file/);
  }
});

test('a plugin asks the proxy to move a player', async (t) => {
  const server = await startBehindProxy(t);
  const plugin = `require("@terrane").on("join", function(ctx, event) ctx:connect(event.player, "lobby") end)`;
  withPlugins({ 'usher.luau': plugin }, server.folder);
  await server.logged(/Loaded the plugin usher/);
  const alice = await joinAs(server, 'Alice', '203.0.113.7');
  const isForProxy = ({ channel }) => channel === 'bungeecord:main';
  const { data } = await alice.until('the request', () =>
    alice.packets('custom_payload').find(isForProxy),
  );
  assert.equal(data.toString('latin1'), '\0\x07Connect\0\x05lobby');
});
