// Finding lag from the console: `regions`, the watchdog and the warning about the host.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { startWatched } from './watched.js';

/** Waits for the region in which the burner has been seen to take most of the time. */
function burning(server) {
  const isBurning = ({ samples, plugins }) => samples >= 50 && plugins[0]?.share > 0.5;
  return server.until('a burning region', async () => (await server.regions()).find(isBurning));
}

test('regions names the place, the plugin and the task of a region that a scheduled task slows', async (t) => {
  const server = await startWatched(t);
  const alice = await server.join('Alice');
  await server.run('op Alice', 'forceload add 900 -400 1100 -200', 'burn 1000 -300 30');
  const region = await burning(server);
  assert.deepEqual(region.place, [1000, -300]);
  assert.deepEqual([region.cells[0].x, region.cells[0].z], region.place);
  assert.equal(region.phases[0].name, 'tasks');
  assert.equal(region.plugins[0].name, 'burner');
  assert.equal(region.plugins[0].callbacks[0].name, 'task spin');
  await server.until('the task to count as tick time', async () => {
    const { mspt, p99, load } = await burning(server);
    return mspt > 10 && p99 >= 29 && load > 0.2;
  });

  const table = await server.run('regions');
  const first = table[table.findIndex((line) => line.startsWith('region ')) + 1];
  assert.match(first, new RegExp(`^${region.id} .* 1000,-300 +plugin burner \\d+%$`));
  const detail = (await server.run(`regions ${region.id}`)).join('\n');
  assert.match(detail, /^Hottest cells: 1000,-300 [\d.]+ ms/m);
  assert.match(detail, /^Phases: tasks [\d.]+ ms/m);
  assert.match(detail, /^Plugin burner [\d.]+ ms \(\d+%\): task spin /m);

  await server.command(`regions tp ${region.id}`, /A player is required/);
  await server.command('regions 9999', /There is no region 9999/);
  await server.run('setblock 1000 -50 -300 stone');
  await server.command(`execute as Alice run regions tp ${region.id}`, /at 1000, -49, -300$/);
  await alice.until('the hot spot', () => alice.checker.chunks.centre.x === 1000 >> 4);
});

test('the table of a shard with many regions lists only the slowest, and the JSON all', async (t) => {
  const server = await startWatched(t);
  await server.run(...Array.from({ length: 140 }, (_, at) => `forceload add ${640 * at} 0`));
  const table = await server.run('regions');
  assert.equal(table.filter((line) => /^\d+ +(tick|slow)-/.test(line)).length, 40);
  assert.ok(table.includes('100 quicker region(s) are not shown; "regions json" has all'));
  assert.equal(new Set((await server.regions()).map((region) => region.bounds[0])).size, 140);
});

test("a plugin's time on the global tick is put down to it", async (t) => {
  const server = await startWatched(t);
  await server.run('burn_global 20');
  await server.until('the global tick to be slow', async () => {
    const { mspt, plugins } = (await server.report()).global;
    return mspt > 10 && plugins[0]?.name === 'burner' && plugins[0].share > 0.5;
  });
  await server.command('regions global', /^Plugin burner .*: task spin /);
});

test('a stuck region is named in the log, still shows in regions, and ends the server after a save', async (t) => {
  const server = await startWatched(t, { 'tick.watchdog_seconds': 10, 'save.interval_seconds': 0 });
  await server.run('forceload add 1000 -300', 'save-all', 'scoreboard objectives add kept dummy');
  await server.run('burn 1000 -300 59000');
  const where = 'at x=1000 z=-300, in task spin of the plugin burner';
  const [, id] = await server.logged(new RegExp(`^Region (\\d+) has been stuck for 5 s ${where}$`));
  const [region] = await server.regions();
  assert.deepEqual([region.id, region.place], [Number(id), [1000, -300]]);
  assert.ok(region.stuck_seconds >= 5 && region.mspt >= 1000, JSON.stringify(region));
  assert.equal((await fetch(`${server.url}/healthz`)).status, 200);
  await server.command(`regions tp ${id}`, /is stuck at 1000,-300/);

  assert.equal(await server.program.exited(), 1);
  assert.match(server.program.stderr.join('\n'), /stuck for 10 s .* the world is saved/);
  assert.match(server.log().join('\n'), /burner\.luau:\d+: stopped after \d+ s because it held up/);
  assert.ok(server.log().includes('Saved the world before ending'));
  const reports = join(server.folder, 'crash-reports');
  const report = readFileSync(join(reports, readdirSync(reports)[0]), 'utf8');
  assert.match(report, new RegExp(`^tick-\\d+: Region ${id} ${where}, stuck for 10 s$`, 'm'));
  assert.match(report, /^global: /m);
  await server.start();
  await server.command('scoreboard objectives list', /\[kept\]/);
});

for (const [place, burn] of [
  ['a region', 'burn 1000 -300 59000'],
  ['the global tick', 'burn_global 59000'],
]) {
  test(`a script that holds up autosaves in ${place} is stopped, and the save goes through`, async (t) => {
    const server = await startWatched(t, { 'save.interval_seconds': 1 });
    await server.run('forceload add 1000 -300');
    server.send(burn);
    await server.logged(/^Cannot save: .* did not reach a safepoint/);
    await server.logged(/burner\.luau:\d+: stopped after \d+ s because it held up saving/);
    await server.logged(/^Saving works again$/);
  });
}

test('stop does not wait for a looping script, and saves', async (t) => {
  const server = await startWatched(t, { 'save.interval_seconds': 0 });
  await server.run('forceload add 1000 -300', 'scoreboard objectives add kept dummy');
  await server.run('burn 1000 -300 59000');
  await server.logged(/has been stuck for 5 s/);
  server.send('stop');
  assert.equal(await server.program.exited(), 0);
  await server.start();
  await server.command('scoreboard objectives list', /\[kept\]/);
});

test('a stuck global tick fails the health check, and with the watchdog off the server goes on', async (t) => {
  const server = await startWatched(t, { 'tick.watchdog_seconds': 0 });
  server.send('burn_global 59000');
  await server.logged(/^The global tick has been stuck for 5 s in task spin of the plugin burner$/);
  const health = await fetch(`${server.url}/healthz`);
  assert.deepEqual([health.status, await health.text()], [503, 'The global tick is stuck\n']);
  assert.match(await (await fetch(`${server.url}/metrics`)).text(), /^terrane_healthy 0/m);
  assert.ok((await server.report()).global.stuck_seconds >= 5);
});

test('the watchdog spares a suspended process, a frozen game, a sprint and a tick of many slow steps', async (t) => {
  const server = await startWatched(t, { 'tick.watchdog_seconds': 3 });
  const longer = () => sleep(4000);
  await server.run('forceload add 0 0', 'tick freeze');
  await longer();
  await server.run('tick unfreeze', 'tick sprint 100000000');
  await longer();
  await server.run('tick sprint stop');
  // The deaths arrive as one batch of mail, so one turn lasts for longer than the limit.
  await server.run(...Array.from({ length: 60 }, () => 'summon pig 8 -60 8'));
  server.send('kill @e[type=pig]');
  await server.until('a long turn', async () => (await server.regions())[0].p99 > 4000);
  server.program.signal('SIGSTOP');
  await longer();
  server.program.signal('SIGCONT');
  await server.ticks(20);
  assert.equal(
    server.log().find((line) => line.includes('has been stuck')),
    undefined,
  );
});

test('a host that keeps taking the CPU away gets one warning', async (t) => {
  const server = await startWatched(t);
  const warnings = () => server.log().filter((line) => /^This host wakes threads late/.test(line));
  await server.until('the warning', async () => {
    server.program.signal('SIGSTOP');
    await sleep(200);
    server.program.signal('SIGCONT');
    return warnings().length > 0;
  });
  await server.ticks(20);
  assert.equal(warnings().length, 1);
});
