// The log's files, its JSON form, and what it leaves out.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { runProgram, startServer, temporaryFolder, until, withPlugins } from '../harness/index.js';
import { Program } from '../harness/program.js';

const output = (server) => server.program.stdout.join('\n') + '\n';
const latest = (folder) => readFileSync(join(folder, 'logs/latest.log'), 'utf8');

/** The texts of the earlier logs, oldest first, once there are this many and nothing else. */
async function earlierLogs(folder, count) {
  const names = await until(`${count} compressed logs`, () => {
    const names = readdirSync(join(folder, 'logs')).filter((name) => name !== 'latest.log');
    const areDone = names.every((name) => /^\d{4}-\d\d-\d\d-\d+\.log\.gz$/.test(name));
    return areDone && names.length === count && names.sort();
  });
  return names.map((name) => gunzipSync(readFileSync(join(folder, 'logs', name))).toString());
}

test('each start compresses the last log, and the oldest make way', async (t) => {
  const server = await startServer(t, { 'log.keep_files': 2 });
  const runs = [];
  for (const word of ['one', 'two', 'three']) {
    await server.run(`say ${word}`);
    await server.stop();
    runs.push(output(server));
    await server.start();
  }
  assert.deepEqual(await earlierLogs(server.folder, 2), runs.slice(1));
  assert.equal(latest(server.folder), output(server));
});

test('a log that reaches its size goes on in a new file, and no line is lost', async (t) => {
  const server = await startServer(t, { 'log.max_file_mb': 1 });
  while (output(server).length < 1.2 * 2 ** 20) await server.run(...Array(20).fill('help'));
  const [first] = await earlierLogs(server.folder, 1);
  assert.ok(first.length <= 2 ** 20 && first.endsWith('\n'));
  await until('the whole log', () => first + latest(server.folder) === output(server));
});

test('a second server on the same folder leaves the log alone', async (t) => {
  const server = await startServer(t);
  const second = await runProgram(t, ['--dir', server.folder, '--bind', '127.0.0.1:0']);
  assert.equal(second.status, 1);
  assert.match(second.stderr.join('\n'), /^error: .* is in use by another process/);
  await server.stop();
  assert.deepEqual(readdirSync(join(server.folder, 'logs')), ['latest.log']);
  assert.equal(latest(server.folder), output(server));
});

test('the JSON log is one object a line, whatever a message holds', async (t) => {
  const folder = temporaryFolder();
  const program = new Program(['--dir', folder, '--bind=127.0.0.1:0', '--set=log.format=json']);
  t.after(() => program.signal('SIGKILL'));
  program.child.stdin.write('say "},{"a\\ \x1b[2J é\nstop\n');
  assert.equal(await program.exited(), 0);
  const entries = program.stdout.map((line) => JSON.parse(line));
  for (const entry of entries) {
    assert.deepEqual(Object.keys(entry), ['time', 'level', 'thread', 'message']);
    assert.ok(Date.parse(entry.time) > 0);
  }
  const said = entries.find(({ message }) => message.startsWith('[Server]'));
  assert.deepEqual([said.level, said.message], ['INFO', '[Server] "},{"a\\ \x1b[2J é']);
  assert.equal(latest(folder), output({ program }));
});

test('a repeated warning is counted, and repeated replies and chat are all shown', async (t) => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'plugins'));
  writeFileSync(
    join(folder, 'plugins/nag.luau'),
    'require("@terrane").command("nag", {}, function() for i = 1, 60 do warn(`nag {i}`) end end)',
  );
  const server = await startServer(t, {}, folder);
  await server.run('nag', ...Array(50).fill(['say again', 'nonsense']).flat());
  await server.stop();
  const count = (pattern) => server.log().filter((line) => pattern.test(line)).length;
  assert.deepEqual([/^\[nag\] nag/, /^\[Server\] again$/, /^nonsense/].map(count), [10, 50, 50]);
  assert.equal(count(/^Left out 50 more like: \[nag\] nag 11$/), 1);
});

test('while nobody reads the log, chat is dropped and counted but replies are kept', async (t) => {
  const server = await startServer(t);
  server.program.child.stdout.pause();
  const flood = Array(200_000).fill(`say ${'x'.repeat(200)}`);
  server.program.child.stdin.write(flood.join('\n') + '\n');
  server.send('scoreboard objectives add kept dummy', 'op Finished');
  const operators = join(server.folder, 'ops.json');
  const isDone = () => existsSync(operators) && readFileSync(operators).includes('Finished');
  await server.until('the last command', isDone);
  server.program.child.stdout.resume();
  await server.logged(/^Created new objective \[kept\]$/);
  const log = server.log();
  const lost = log.map((line) => Number(line.match(/^(\d+) entries were lost/)?.[1] ?? 0));
  const shown = log.filter((line) => line.startsWith('[Server] x')).length;
  assert.ok(shown < flood.length && shown + lost.reduce((a, b) => a + b) >= flood.length);
});

test("a plugin's command that fails is logged under its name, and one that succeeds says no more", async (t) => {
  const source = `require("@terrane").command("try", function(ctx)
    ctx:run_command("time set noon")
    ctx:run_command("world remove nowhere")
  end)`;
  const server = await startServer(t, {}, withPlugins({ 'trying.luau': source }));
  server.send('try');
  await server.logged(/^\[trying\] There is no world minecraft:nowhere$/);
  assert.deepEqual(
    server.log().filter((line) => line.includes('noon')),
    ['[trying] issued server command: /time set noon'],
  );
});
