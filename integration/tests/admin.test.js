// What `admin.bind` serves to programs.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';

import { startWatched } from './watched.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const SAMPLE = /^(terrane_[a-z0-9_]+(?:\{[a-z]+="(?:[^"\\]|\\["\\n])*"\})?) (\S+)$/;

/** Each series, with its labels as they were written. It fails on any line that is not well formed. */
async function scrape(server) {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  assert.ok(text.endsWith('\n# EOF\n'));
  const lines = text.split('\n').filter((line) => line && !/^# (HELP|TYPE|EOF)/.test(line));
  const samples = lines.map((line) => line.match(SAMPLE) ?? assert.fail(line));
  return new Map(samples.map(([, series, value]) => [series, Number(value)]));
}

async function open(server) {
  const socket = connect(new URL(server.url).port, '127.0.0.1').on('error', () => {});
  await once(socket, 'connect');
  return socket;
}

/** Sends bytes, and gives all that comes back until the server closes the connection. */
async function exchange(server, request) {
  const [socket, parts] = [await open(server), []];
  socket.on('data', (part) => parts.push(part)).write(request);
  await new Promise((resolve) => socket.on('close', resolve));
  return Buffer.concat(parts).toString();
}

test('the metrics follow players, regions, saves and plugins, and no label holds a region', async (t) => {
  const failing = 'require("@terrane").command("fail", function() error("no") end)';
  const server = await startWatched(
    t,
    { 'tick.threads': 2, 'plugins.optional': JSON.stringify(['a"b\nc']) },
    { 'failing.luau': failing, 'a"b\nc.luau': 'nonsense' },
  );
  await server.join('Alice');
  await server.run('fail', 'fail', 'forceload add 1000 0', 'save-all', 'burn 1000 0 120');
  const metrics = await server.until('a slow region', async () => {
    const metrics = await scrape(server);
    const isSlow = metrics.get('terrane_slow_regions') > 0 && metrics.get('terrane_worst_tps') < 15;
    return (
      isSlow && metrics.get('terrane_plugin_cpu_seconds_total{plugin="burner"}') > 0 && metrics
    );
  });
  const expected = {
    terrane_players: 1,
    terrane_regions: 2,
    terrane_healthy: 1,
    terrane_save_failures_total: 0,
    'terrane_plugin_errors_total{plugin="failing"}': 2,
    'terrane_plugin_running{plugin="burner"}': 1,
    // The plugin's host has spelt the line break out, with a backslash.
    'terrane_plugin_running{plugin="a\\"b\\\\nc"}': 0,
  };
  for (const [series, value] of Object.entries(expected)) {
    assert.equal(metrics.get(series), value, series);
  }
  assert.ok(metrics.get('terrane_worst_tick_p99_seconds') >= 0.05);
  assert.ok(metrics.get('terrane_saves_total') >= 2);
  assert.ok(metrics.get('terrane_process_resident_memory_bytes') > 1e6);
  const threads = [...metrics.keys()].flatMap((series) => series.match(/thread="(.*)"/)?.[1] ?? []);
  assert.deepEqual(threads, ['global', 'tick-1', 'tick-2', 'slow']);
});

test('the manual lists exactly the metrics and JSON fields, and Grafana asks only for those', async (t) => {
  const server = await startWatched(t);
  const names = new Set([...(await scrape(server)).keys()].map((series) => series.split('{')[0]));
  const manual = read('docs/monitoring.md');
  const documented = [...manual.matchAll(/^\| `(terrane_\w+)/gm)].map((match) => match[1]);
  assert.deepEqual(documented.sort(), [...names].sort());

  const grafana = read('crates/terrane/dist/grafana.json');
  const queries = JSON.parse(grafana).panels.flatMap(({ targets }) => targets.map((it) => it.expr));
  assert.ok(queries.length >= 15 && queries.every((query) => query.includes('terrane_')));
  for (const name of (grafana + manual).match(/terrane_\w+/g)) assert.ok(names.has(name), name);

  await server.run('forceload add 0 0');
  const fields = ({ regions, global }) => [Object.keys(regions[0]), Object.keys(global)];
  const example = fields(JSON.parse(manual.match(/```json\n(.*?)```/s)[1]));
  assert.deepEqual(fields(await server.report()), example);
  assert.deepEqual(fields(JSON.parse((await server.command('regions json', /^\{.*/))[0])), example);
});

test('the health check fails while saves keep failing, and names no path', async (t) => {
  const server = await startWatched(t, { 'save.interval_seconds': 0 });
  const health = async () => {
    const response = await fetch(`${server.url}/healthz`);
    return [response.status, await response.text()];
  };
  const [save, aside] = ['save', 'aside'].map((name) => join(server.folder, name));
  renameSync(save, aside);
  await server.command('save-all', /Unable to save/);
  assert.deepEqual(await health(), [200, 'ok\n']);
  await server.run('save-all', 'save-all');
  assert.deepEqual(await health(), [503, 'Saves keep failing\n']);
  assert.equal((await scrape(server)).get('terrane_save_failures_total'), 3);
  renameSync(aside, save);
  await server.command('save-all', /Saved the game/);
  assert.deepEqual(await health(), [200, 'ok\n']);
});

test('the health check and the metrics tell of tasks that queue, and players go on', async (t) => {
  const flood = `
local terrane = require("@terrane")
terrane.task("spin", function(ctx)
  local done = os.clock() + 0.005
  while os.clock() < done do end
end)
terrane.command("flood", {}, function(ctx)
  for _ = 1, 1500 do ctx:schedule("spin", nil, { on = { x = 0, z = 0 }, durable = false }) end
end)`;
  const server = await startWatched(t, {}, { 'flood.luau': flood });
  const says = async (text) => (await (await fetch(`${server.url}/healthz`)).text()) === text;
  await server.run('flood');
  await server.until('the warning', () => says('ok, but tasks are queueing\n'));
  await server.join('Alice');
  const metrics = await scrape(server);
  assert.ok(metrics.get('terrane_task_delay_seconds') >= 1);
  assert.ok(metrics.get('terrane_plugin_pending_tasks{plugin="flood"}') > 0);
  assert.equal(metrics.get('terrane_healthy'), 1);
  await server.until('the end of it', () => says('ok\n'));
});

test('with a token, all but the health check needs it, and the log never shows it', async (t) => {
  const token = 'correct-horse';
  const server = await startWatched(t, { 'admin.token': token });
  const status = async (path, authorization) =>
    (await fetch(server.url + path, { headers: authorization ? { authorization } : {} })).status;
  const wrong = ['', 'Bearer', 'Bearer correct', `Bearer ${token}s`, `Basic  ${token}`, token];
  for (const path of ['/', '/metrics', '/api/regions', '/page/state']) {
    for (const header of wrong) assert.equal(await status(path, header), 401, `${path} ${header}`);
    assert.equal(await status(`${path}?token=${token}`), 401);
    assert.equal(await status(path, `bearer ${token}`), 200);
  }
  assert.equal(await status('/healthz'), 200);
  const named = `GET /metrics HTTP/1.0\r\nHost: shard.test\r\nAuthorization: Bearer ${token}\r\n\r\n`;
  assert.match(await exchange(server, named), /^HTTP\/1\.\d 200/);
  assert.ok(!server.log().join().includes(token));
});

test('an address that keeps sending wrong tokens must wait, and its health check still answers', async (t) => {
  const server = await startWatched(t, { 'admin.token': 'right', 'network.throttle_exempt': '[]' });
  const status = async (token, path = '/metrics') => {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    return (await fetch(server.url + path, { headers })).status;
  };
  for (let count = 0; count < 8; count++) {
    assert.deepEqual([await status(), await status('right')], [401, 200]);
  }
  for (let guess = 0; guess < 5; guess++) assert.equal(await status('wrong'), 401);
  await server.until('the throttle', async () => (await status('wrong')) === 429);
  assert.deepEqual([await status('right'), await status('wrong', '/healthz')], [429, 200]);
});

test("without a token, a request under a stranger's host name is refused", async (t) => {
  const server = await startWatched(t);
  const status = async (host) =>
    (await exchange(server, `GET /api/regions HTTP/1.0\r\nHost: ${host}\r\n\r\n`)).slice(9, 12);
  for (const host of ['localhost', 'LOCALHOST:9225', '127.0.0.1:1', '[::1]:9225']) {
    assert.equal(await status(host), '200', host);
  }
  for (const host of ['rebound.test', 'localhost.rebound.test', '127.0.0.1.rebound.test:80', '']) {
    assert.equal(await status(host), '403', host);
  }
});

test('junk, large heads, writes and idle connections are turned away, and others are still served', async (t) => {
  const server = await startWatched(t);
  assert.match(await exchange(server, '\x00\xff junk\r\n\r\n'), /^HTTP\/1\.1 400/);
  const large = `GET /healthz HTTP/1.1\r\nPadding: ${'a'.repeat(100_000)}\r\n\r\n`;
  assert.match(await exchange(server, large), /^(HTTP\/1\.1 431|$)/);
  assert.equal((await fetch(`${server.url}/metrics`, { method: 'POST', body: 'x' })).status, 405);
  assert.match(await exchange(server, 'GET /page/../../Cargo.toml HTTP/1.0\r\n\r\n'), /^\S+ 404/);

  const idle = [];
  for (let count = 0; count < 300; count++) {
    idle.push((await open(server)).resume());
    idle.at(-1).write('GET / HT');
  }
  const stillOpen = () => idle.filter((socket) => !socket.closed).length;
  assert.match(await exchange(server, 'GET /healthz HTTP/1.0\r\n\r\n'), /^\S+ 200/);
  await server.until('the oldest to be closed', () => stillOpen() <= 128);
  assert.ok(!idle.at(-1).closed, 'the newest waits for its time-out');
  await server.until('the rest to time out', () => stillOpen() === 0);
});
