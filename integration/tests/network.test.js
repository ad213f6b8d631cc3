// A client that misbehaves costs only its own connection.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync } from 'node:zlib';

import { encode, frame, varInt } from '../harness/checker/wire.js';
import { startServer } from '../harness/index.js';
import { LaggyLine } from '../harness/lag.js';

const STATES = ['handshaking', 'status', 'login', 'configuration', 'play'];
/** Short enough to wait for, and long enough for a healthy client on a busy machine. */
const TIMEOUT_SECONDS = 5;
const IMPATIENT = { 'network.timeout_seconds': TIMEOUT_SECONDS };

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const playPacket = (name, fields) => encode('play', 'toServer', name, fields);
const count = (server, line) => server.log().filter((logged) => logged === line).length;

async function connectIn(server, state, name) {
  const client = server.connect();
  await client.advanceTo(state, name);
  return client;
}

/** One client for each state, named after it, that has stopped reading there. */
async function stallAtEveryStage(server) {
  const stalled = await Promise.all(STATES.map((state) => connectIn(server, state, state)));
  for (const client of stalled) client.stopReading();
  // Ask for the largest answer of the stage, and leave it unread.
  stalled[STATES.indexOf('status')].write('ping_start');
  stalled[STATES.indexOf('configuration')].write('select_known_packs', { packs: [] });
  return stalled;
}

async function assertUndisturbed(server, bystander) {
  const { entities, chat } = bystander.checker;
  await server.until(
    'the others to leave',
    async () => (await server.playerNames()).join() === bystander.name,
  );
  await bystander.until(
    'the others to be gone',
    () => entities.playerList.size === 1 && entities.others.size === 0,
  );
  const from = chat.lines.length;
  bystander.chat('still here');
  await bystander.heard(/still here/, from);
}

/** A server that would not end a connection by time-out within the test's own time. */
const startPatientServer = (t, settings) =>
  startServer(t, { 'network.timeout_seconds': 600, ...settings });

test('broken frames and unknown packets end the connection in every state', async (t) => {
  const server = await startPatientServer(t);
  const bystander = await server.join('Bystander');
  const faults = [
    (client) => client.socket.write(bytes([0xff, 0xff, 0xff, 0xff, 0xff, 0xff])),
    (client) => client.socket.write(varInt(3_000_000)),
    (client) => client.writeBody(varInt(999)),
    (client) => client.writeBody(bytes([0x00, 0x80])),
  ];
  await Promise.all(
    STATES.flatMap((state) =>
      faults.map(async (commit, index) => {
        const client = await connectIn(server, state, `${state}${index}`);
        commit(client);
        await client.ended();
      }),
    ),
  );
  await assertUndisturbed(server, bystander);
});

test('a packet of another state ends the connection', async (t) => {
  const server = await startPatientServer(t);
  const bystander = await server.join('Bystander');
  const move = playPacket('position', { x: 0, y: 0, z: 0, flags: {} });
  for (const state of STATES.slice(0, -1)) {
    const client = await connectIn(server, state, 'Early');
    client.writeBody(move);
    await client.ended();
  }
  for (const [state, premature] of [
    ['login', 'login_acknowledged'],
    ['configuration', 'finish_configuration'],
  ]) {
    const client = await connectIn(server, state, 'Early');
    client.write(premature);
    await client.ended();
  }
  assert.equal(count(server, 'Early joined the game'), 0);
  await assertUndisturbed(server, bystander);
});

test('malformed and oversized packets and non-finite positions get a player kicked', async (t) => {
  const server = await startPatientServer(t);
  const bystander = await server.join('Bystander');
  const move = playPacket('position', { x: 1, y: -60, z: 1, flags: {} });
  const inflatingTo = (claim, actual) =>
    frame(bytes(varInt(claim), deflateSync(Buffer.alloc(actual))), -1);
  const faults = {
    surplusByte: (player) => player.writeBody(bytes(move, [0])),
    missingByte: (player) => player.writeBody(move.subarray(0, -1)),
    longChat: (player) => player.chat('x'.repeat(257)),
    controlInChat: (player) => player.chat('one\n[00:00:00] forged'),
    notZlib: (player) => player.socket.write(frame(bytes(varInt(300), 'rubbish'), -1)),
    hugeInflated: (player) => player.socket.write(inflatingTo(20_000_000, 20_000_000)),
    understated: (player) => player.socket.write(inflatingTo(300, 1_000_000)),
    notANumber: (player) => player.move({ x: NaN, y: -60, z: 0 }),
    infinite: (player) => player.move({ x: 0, y: Infinity, z: 0 }),
    infiniteYaw: (player) => player.write('look', { yaw: -Infinity, pitch: 0, flags: {} }),
  };
  await Promise.all(
    Object.entries(faults).map(async ([name, commit]) => {
      const player = await server.join(name);
      commit(player);
      assert.ok(await player.ended(), `${name} should be told why`);
    }),
  );
  await assertUndisturbed(server, bystander);
  const { self } = (await server.join('notANumber')).checker.entities;
  assert.deepEqual(self.position, { x: 0.5, y: -60, z: 0.5 });
});

test('a burst of 500 packets is allowed', async (t) => {
  const server = await startServer(t);
  const [alice, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  for (let step = 1; step <= 500; step++) alice.move({ x: step / 64, y: -60, z: 0.5 });
  await bob.until(
    'the last move',
    () => bob.checker.entities.player('Alice')?.position.x === 500 / 64,
  );
  await alice.command('list', /^There are 2/);
});

// These mostly wait for the server's clock.
describe('time-outs', { concurrency: true }, () => {
  test('a client that stops reading at any stage times out, and one that answers does not', async (t) => {
    const server = await startServer(t, IMPATIENT);
    const bystander = await server.join('Bystander');
    const stalled = await stallAtEveryStage(server);
    await server.logged(/^play left the game/);
    for (const client of stalled) client.socket.resume();
    await Promise.all(stalled.map((client) => client.ended()));
    await assertUndisturbed(server, bystander);
    await bystander.until('keep-alives', () => bystander.packets('keep_alive').length >= 2);
  });

  test('timing out and closing at once, in any state, leaves no ghost and frees the name', async (t) => {
    const server = await startServer(t, IMPATIENT);
    const bystander = await server.join('Bystander');
    const offsetsMs = [-30, -5, 0, 5, 30];
    const clients = [];
    const closings = [];
    // One at a time: a crowd of joins would keep this process from answering keep-alives.
    for (const state of STATES) {
      for (const offsetMs of offsetsMs) {
        const client = await connectIn(server, state, state + clients.length);
        const isReset = clients.push(client) % 2 === 0;
        const close = () =>
          isReset && !client.closed ? client.socket.resetAndDestroy() : client.drop();
        // The delay aims the race; the outcome must be the same whoever wins.
        closings.push(sleep(1000 * TIMEOUT_SECONDS + offsetMs).then(close));
      }
    }
    await Promise.all(closings);
    await assertUndisturbed(server, bystander);
    for (const { name, checker } of clients) {
      const expected = checker.clientState === 'play' ? 1 : 0;
      assert.equal(count(server, `${name} joined the game`), expected, name);
      assert.equal(count(server, `${name} left the game`), expected, name);
      const hasGivenName = expected === 1 || checker.clientState === 'configuration';
      if (hasGivenName) await (await server.join(name)).quit();
    }
    await assertUndisturbed(server, bystander);
  });
});

test('clients that stop reading hold up nobody, and a full backlog ends the connection', async (t) => {
  const server = await startPatientServer(t, { 'network.compression_threshold': -1 });
  const bystander = await server.join('Bystander');
  await stallAtEveryStage(server);
  const flood = Array(100).fill(`tellraw play "${'x'.repeat(20_000)}"`);
  let round = 0;
  // Anything that waited for those sockets would wait past the end of the test.
  await server.until('the backlog to overflow', async () => {
    await server.run(...flood);
    await bystander.teleport(++round, -60, 0);
    return count(server, 'play left the game');
  });
  await (await server.join('Newcomer')).quit();
  await server.command('save-all', /^Saved the game$/);
  await assertUndisturbed(server, bystander);
  await server.stop();
});

test("the player list shows a bad line's ping, also to those who join later", async (t) => {
  const server = await startServer(t, { 'network.timeout_seconds': 15 });
  const line = await LaggyLine.to(t, server);
  const laggard = await server.joinBot('Laggard', line.port);
  const watcher = await server.join('Watcher');
  const { uuid } = laggard.checker.entities.self;
  const isSlow = (row) => row.uuid === uuid && row.latency >= 200 && row.latency < 15_000;
  const showsLag = (player) => player.packets('player_info').some(({ data }) => data.some(isSlow));
  line.degrade();
  await watcher.until('the ping', () => showsLag(watcher));
  const later = await server.join('Later');
  await later.until('the ping', () => showsLag(later));
});
