// The limits on connections, logins and packets.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { encode, frame, varInt } from '../harness/checker/wire.js';
import { startServer } from '../harness/index.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const PATIENT = { 'network.timeout_seconds': 600 };

test('idle connections make room for a player, and never displace one', async (t) => {
  const server = await startServer(t, { ...PATIENT, 'network.max_pending_logins': 20 });
  const alice = await server.join('Alice');
  const halfway = server.connect();
  await halfway.advanceTo('configuration', 'Halfway');
  const idle = times(100, () => server.connect());
  await server.until('the surplus to go', () => idle.filter((it) => !it.closed).length < 20);
  await server.logged(/network\.max_pending_logins/);
  await server.join('Bob');
  assert.equal((await server.status()).players.online, 2);
  assert.deepEqual([alice.closed, halfway.closed], [false, false]);
});

test('an address has a limit of connections and of logins, unless it is exempt', async (t) => {
  const limits = {
    'network.max_connections_per_address': 2,
    'network.throttle_exempt': '["127.0.0.1"]',
  };
  const server = await startServer(t, limits);
  await Promise.all(times(4, (index) => server.join(`Exempt${index}`)));
  const from = '127.0.0.2';
  const two = await Promise.all(times(2, (index) => server.join(`Near${index}`, { from })));
  await assert.rejects(server.join('Third', { from }), /Too many connections from your address/);
  await server.join('Far', { from: '127.0.0.3' });
  await Promise.all(two.map((player) => player.quit()));

  await server.until('too many logins', async () => {
    const client = server.connect(from);
    await client.advanceTo('configuration', 'Again').then(
      () => client.quit(),
      () => {},
    );
    return /Too many logins/.test(client.checker.kickReason);
  });
  await server.until('another login', () => server.join('Again', { from }).catch(() => false));
});

test('players queue in order for longer than the time-out, and are kept alive', async (t) => {
  const server = await startServer(t, {
    'network.max_logins_per_second': 1,
    'network.timeout_seconds': 3,
  });
  const joins = [];
  for (const name of times(7, (index) => `Player${index}`)) {
    const player = server.startJoining(name);
    await player.until(
      'configuration',
      () => player.checker.clientState !== 'login' && player.packets('success')[0],
    );
    joins.push(player);
  }
  joins.splice(3, 1)[0].drop();
  await Promise.all(joins.map((player) => player.spawned()));
  const order = server.log().flatMap((line) => line.match(/^(\w+)\[.*logged in/)?.[1] ?? []);
  assert.deepEqual(
    order,
    joins.map(({ name }) => name),
  );
  const names = joins.at(-1).checker.log.map(({ name }) => name);
  assert.ok(names.indexOf('keep_alive') < names.indexOf('select_known_packs'));
});

test('a flood of packets ends that connection, in play and before it', async (t) => {
  const server = await startServer(t, PATIENT);
  const bystander = await server.join('Bystander');
  for (const [state, name, fields] of [
    ['configuration', 'pong', { id: 1 }],
    ['play', 'tick_end', {}],
  ]) {
    const client = server.connect();
    await client.advanceTo(state, 'Flood');
    const one = frame(encode(state, 'toServer', name, fields), client.checker.threshold);
    client.socket.write(Buffer.concat(Array(50_000).fill(one)));
    assert.match(await client.ended(), /exceeding packet rate limit/);
  }
  await bystander.command('list', /Bystander/);
});

test('a stranger may send only small packets', async (t) => {
  const server = await startServer(t, PATIENT);
  for (const [state, limit] of [
    ['handshaking', 2048],
    ['login', 2048],
    ['configuration', 65_536],
  ]) {
    const client = server.connect();
    await client.advanceTo(state, 'Large');
    client.socket.write(varInt(limit + 1));
    const reason = await client.ended();
    if (state !== 'handshaking') assert.match(reason, new RegExp(`over the limit of ${limit}`));
  }
});

test("strangers' unfinished packets run out of time, and do not hold up a player's", async (t) => {
  const server = await startServer(t, { ...PATIENT, 'network.compression_threshold': -1 });
  const payload = (size) => ({ channel: 'test:large', data: Buffer.alloc(size) });
  const large = frame(encode('configuration', 'toServer', 'custom_payload', payload(30_000)), -1);
  const alice = await server.join('Alice');
  const clients = times(300, () => server.connect());
  await Promise.all(clients.map((client) => client.advanceTo('configuration', 'Slow')));
  for (const client of clients) client.socket.write(large.subarray(0, -1));
  alice.write('custom_payload', payload(100_000));
  await alice.command('list', /Alice/);
  const open = () => clients.filter((client) => !client.closed);
  await server.until('the first turns to end', () => open().length <= 300 - 256);
  const waiting = open();
  assert.equal(waiting.length, 300 - 256);
  for (const client of waiting) client.socket.write(Buffer.concat([large.subarray(-1), varInt(0)]));
  for (const client of waiting) assert.match(await client.ended(), /holds no packet/);
  await server.logged(/^Slow\/127.0.0.1 failed to log in: Timed out/);
});

test('a flood of tab completions is dropped, and the player stays', async (t) => {
  const alice = await (await startServer(t)).join('Alice');
  times(1000, (transactionId) => alice.write('tab_complete', { transactionId, text: '/msg ' }));
  await alice.command('list', /Alice/);
  const answered = alice.packets('tab_complete').length;
  assert.ok(answered >= 64 && answered < 1000, `${answered} answers`);
});
