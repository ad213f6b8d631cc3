// The console: on a real pseudo-terminal, and on a pipe.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { startServer, temporaryFolder } from '../harness/index.js';
import { TERRANE, Terminal } from '../harness/terminal.js';

const [UP, LEFT, CTRL_C] = ['\x1b[A', '\x1b[D', '\x03'];
const LOG_LINE = /^\[\d\d:\d\d:\d\d\] \[[^\]]+\]: /;

const TICKER = `
local terrane = require("@terrane")
terrane.task("speak", function() print("a line from a plugin") end)
terrane.command("ticker", {}, function(ctx)
	ctx:schedule("speak", {}, { on = "global", delay = 1, every = 1, count = 40 })
end)`;

function command(folder, ...settings) {
  const sets = ['world.generator=flat', ...settings].flatMap((setting) => ['--set', setting]);
  return [TERRANE, '--dir', folder, '--bind', '127.0.0.1:0', ...sets];
}

async function atPrompt(t, folder = temporaryFolder(), ...settings) {
  const terminal = new Terminal(t, command(folder, ...settings));
  assert.equal((await terminal.shows(/Done \([^]*\n>$/)).isAsFound, false);
  return terminal;
}

function folderWith(plugin) {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'plugins'));
  writeFileSync(join(folder, 'plugins/trial.luau'), plugin);
  return folder;
}

test('a line is edited, completed from the grammar, and recalled after a restart', async (t) => {
  const folder = folderWith(TICKER);
  const terminal = await atPrompt(t, folder);
  await terminal.type(`say hllo 語${LEFT.repeat(5)}e\r`);
  await terminal.shows(/\n> say hello 語\n.*\[Server\] hello 語\n>$/);
  await terminal.type('scoreb\tob\tad\tcoins dummy\r');
  await terminal.shows(/Created new objective/);
  await terminal.type('scoreboard players add x c\t');
  await terminal.shows(/\n> scoreboard players add x coins$/);
  await terminal.type('\x15tic\t\t');
  await terminal.shows(/\ntick {2}ticker\n> tick$/);
  await terminal.type('\x15stop\r');
  await terminal.exited();

  const again = await atPrompt(t, folder);
  await again.type(UP.repeat(3) + '\r');
  await again.shows(/\[Server\] hello 語\n>$/);
});

test('the log scrolls above a half-typed line, however long that is', async (t) => {
  const terminal = await atPrompt(t, folderWith(TICKER));
  const words = 'word '.repeat(60);
  await terminal.type(`ticker\rsay ${words}end${LEFT}`);
  const { rows, column } = await terminal.shows(/(a line from a plugin\n.*){40}end$/);
  const prompt = rows.pop();
  assert.deepEqual([prompt, column], [`> ${(words + 'end').slice(-97)}`, 98]);
  assert.deepEqual(
    rows.filter((row) => !LOG_LINE.test(row)),
    ['> ticker'],
  );
});

test('lines that are pasted at once all run, in order', async (t) => {
  const terminal = await atPrompt(t);
  const numbers = [...Array(50).keys()];
  await terminal.type(numbers.map((number) => `say pasted ${number}\n`).join(''));
  const { rows } = await terminal.shows(/\] pasted 49\n/);
  const said = rows.flatMap((row) => row.match(/\] pasted (\d+)$/)?.[1] ?? []);
  assert.deepEqual(said.map(Number), numbers);
});

for (const [way, end] of [
  ['stop', (terminal) => terminal.type('stop\r')],
  ['Ctrl-C', (terminal) => terminal.type(`half a line${CTRL_C}`)],
  ['SIGTERM', async (terminal) => process.kill((await terminal.type('')).pid, 'SIGTERM')],
]) {
  test(`${way} saves, and leaves the terminal as it was found`, async (t) => {
    const terminal = await atPrompt(t);
    await end(terminal);
    const { rows, column, isAsFound, status } = await terminal.exited();
    assert.deepEqual([status, isAsFound, column, rows.at(-1)], [0, true, 0, '']);
    assert.match(rows.at(-2), /Saved the world; goodbye$/);
  });
}

test('a crash leaves the terminal as it was found, with the reason on a row of its own', async (t) => {
  const hang = 'require("@terrane").command("hang", {}, function() while true do end end)';
  const settings = ['tick.watchdog_seconds=3', 'plugins.budget_ms=60000'];
  const terminal = await atPrompt(t, folderWith(hang), ...settings);
  // The tab key finds the global tick stuck, and gives up.
  await terminal.type('hang\rsa\t');
  const { rows, isAsFound, status } = await terminal.exited();
  assert.deepEqual([status, isAsFound, rows.at(-1)], [1, true, '']);
  assert.ok(rows.some((row) => row.startsWith('error: ')));
});

test('Ctrl-D, Ctrl-Z, Ctrl-S and Ctrl-\\ neither stop nor stall the server', async (t) => {
  const terminal = await atPrompt(t);
  await terminal.type('\x04\x1a\x13\x1csay still here\r');
  await terminal.shows(/\[Server\] still here\n>$/);
});

for (const TERM of ['xterm', 'dumb']) {
  test(`a background job on ${TERM} leaves the shell its input, until \`fg\``, async (t) => {
    const folder = folderWith(TICKER);
    const env = { TERM, PS1: '$ ', HISTFILE: join(folder, 'shell-history') };
    const terminal = new Terminal(t, ['bash', '--norc', '-i'], env);
    const job = command(folder).map((word) => `'${word}'`);
    await terminal.type(`${job.join(' ')} &\r`);
    await terminal.shows(/Done \(/);
    // The line after `sleep` waits in the terminal, where the server could take it.
    await terminal.type('sleep 1\recho "for the" shell; jobs\r');
    await terminal.shows(/for the shell\n\[1\]\+ +Running/);
    await terminal.type('echo "to the" front; fg\r');
    await terminal.shows(/to the front\n/);
    await terminal.type('say hello\n');
    await terminal.shows(/\[Server\] hello\n/);
    await terminal.type(CTRL_C);
    await terminal.shows(/goodbye\n\$$/);
  });
}

test('a dumb terminal gets plain lines, and its mode is left alone', async (t) => {
  const terminal = new Terminal(t, command(temporaryFolder()), { TERM: 'dumb' });
  await terminal.shows(/Done \(/);
  await terminal.type('say hello\r');
  const { isAsFound } = await terminal.shows(/\nsay hello\n.*\[Server\] hello\n$/);
  assert.ok(isAsFound);
});

test('a piped line that is too long is refused whole, and the next one runs', async (t) => {
  const server = await startServer(t);
  assert.deepEqual(await server.run(`say ${'x'.repeat(1_000_000)}`, 'say next'), [
    'A line of over 65536 bytes was not run',
    '[Server] next',
  ]);
});

test('a piped line may have a byte-order mark, and is refused if it is not UTF-8', async (t) => {
  const server = await startServer(t);
  assert.deepEqual(await server.run('\ufeffsay café'), ['[Server] café']);
  server.program.child.stdin.write(Buffer.from('say café\n', 'latin1'));
  await server.logged(/was not run; send it as UTF-8/);
});
