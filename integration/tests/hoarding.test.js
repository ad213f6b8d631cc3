// One creative player against a server with little memory, and against clients on slow lines.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { startServer } from '../harness/index.js';
import { SlowLine } from '../harness/slow-line.js';
import { Hoarder } from './hoarder.js';

const GIB = 2 ** 30;
const BITS_PER_SECOND = 10e6;
const ATTACK_MS = 60_000;
const SEED = Number(process.env.SEED ?? 1);

test('a minute of hoarding drops nobody, and leaves a shard that is quick to join', async (t) => {
  const server = await startServer(t, { 'world.game_mode': 'survival', 'world.view_distance': 4 });
  capMemory(server);
  const { port } = await SlowLine.to(t, server, BITS_PER_SECOND);
  const names = ['Ann', 'Bob', 'Cat', 'Dan', 'Eve'];
  const others = await Promise.all(names.map((name) => server.join(name, { port })));
  const mallory = await server.join('Mallory');
  await server.command('gamemode creative Mallory', /Creative/);

  const hoarder = new Hoarder(mallory, others, SEED);
  const end = performance.now() + ATTACK_MS;
  const isOver = () => performance.now() > end;
  await hoarder.round(() => false);
  while (!isOver()) await hoarder.round(isOver);
  await mallory.heard(/^That item is refused: a player copies 64 MiB/);

  others[0].chat('still here');
  for (const other of others) await other.heard(/still here/);
  assert.deepEqual(await server.playerNames(), [...names, 'Mallory']);
  t.diagnostic(`moves: ${JSON.stringify(hoarder.moves)}; peak ${peakMemory(server) >> 20} MiB`);
  assert.ok(peakMemory(server) < GIB);

  await server.restart();
  capMemory(server);
  const line = await SlowLine.to(t, server, BITS_PER_SECOND);
  const start = performance.now();
  const newcomer = await server.join('Newcomer', { port: line.port });
  const took = Math.round(performance.now() - start);
  t.diagnostic(
    `joined in ${took} ms and ${line.bytes} bytes; saves: ${saveBytes(server) >> 20} MiB`,
  );
  // The time depends on the machine, but what the line must carry first does not.
  assert.ok(line.bytes * 8 < BITS_PER_SECOND, `${line.bytes} bytes came before the player stood`);
  await newcomer.until('the signs', () => newcomer.packets('tile_entity_data').length > 0);
  await newcomer.until('the dropped items', () => newcomer.packets('spawn_entity').length > 0);
});

/** Past the cap an allocation fails, which aborts the server. */
function capMemory(server) {
  execFileSync('prlimit', [`--pid=${server.program.child.pid}`, `--data=${GIB}`]);
}

function peakMemory(server) {
  const status = readFileSync(`/proc/${server.program.child.pid}/status`, 'utf8');
  return Number(status.match(/VmHWM:\s+(\d+) kB/)[1]) * 1024;
}

function saveBytes(server) {
  const folder = join(server.folder, 'save');
  const size = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(folder).reduce((sum, name) => sum + size(name), 0);
}
