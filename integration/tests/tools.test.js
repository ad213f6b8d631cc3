// verify, backup, restore, repair and inspect, and what a server does with a damaged save.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { gameData, runProgram, startServer, temporaryFolder } from '../harness/index.js';
import { Program } from '../harness/program.js';

const MANUAL = { 'save.interval_seconds': 0 };
const FAR = 5000;

/** Runs the program, expects an exit code, and returns its output. */
async function tool(t, status, ...args) {
  const program = await runProgram(t, args);
  assert.equal(program.status, status, `terrane ${args.join(' ')}\n${program.tail}`);
  if (status === 0) assert.deepEqual(program.stderr, [], 'a pipe should get no progress bar');
  return [...program.stdout, ...program.stderr].join('\n');
}

async function inspect(t, folder, ...args) {
  const lines = (await tool(t, 0, 'inspect', '--dir', folder, ...args)).split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Has bots walk and build in three places until the test ends. */
async function load(t, server) {
  const options = '--count 12 --groups 3 --seconds 300 --build-every-seconds 1 --quiet'.split(' ');
  const bots = new Program(['bots', '--connect', `127.0.0.1:${server.port}`, ...options]);
  t.after(() => bots.signal('SIGKILL'));
  await server.until('the bots', async () => (await server.playerNames()).length === 12);
}

/** Sets the score by which a test knows a save, and saves. */
async function saveRound(server, round) {
  await server.run(
    'scoreboard objectives add round dummy',
    `scoreboard players set it round ${round}`,
  );
  await server.command('save-all', /^Saved the game$/);
}

async function roundOf(server) {
  return Number((await server.command('scoreboard players get it round', /^it has (\d+)/))[1]);
}

/** Sets the block by which a test knows a world. */
async function build(server, world, block) {
  await server.run(`execute in ${world} run forceload add ${FAR} 0`);
  await server.command(`execute in ${world} run setblock ${FAR} 0 0 ${block}`, /^Changed/);
}

async function assertBuilt(server, world, block) {
  await server.run(`execute in ${world} run forceload add ${FAR} 0`);
  await server.command(`execute in ${world} if block ${FAR} 0 0 ${block}`, /^Test passed/);
}

/** The paths of the save's files with this ending, oldest first. */
function saveFiles(folder, ending = '') {
  const names = fs.readdirSync(join(folder, 'save')).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => join(folder, 'save', name));
}

function contents(folder) {
  return saveFiles(folder).map((path) => [path, fs.readFileSync(path)]);
}

/** Flips a bit in the middle of a file, or at the start of `text` if the file has that. */
function flip(path, text = '') {
  const bytes = fs.readFileSync(path);
  const at = text ? bytes.indexOf(text) : bytes.length >> 1;
  if (at >= 0) bytes[at] ^= 1;
  fs.writeFileSync(path, bytes);
  return bytes;
}

for (const name of ['backup', 'backup.tar.zst']) {
  test(`a backup to ${name} under load restores and starts`, async (t) => {
    const server = await startServer(t, { 'save.interval_seconds': 1 });
    await load(t, server);
    await server.command('op bot1', /operator/);
    await server.command('ban Mallory', /^Banned/);
    await saveRound(server, 1);
    fs.appendFileSync(join(server.folder, 'terrane.toml'), '# mine\n');

    // Saving without a pause makes the server commit, compact and prune all the while.
    const backup = join(temporaryFolder(), name);
    let saved = 1;
    let isDone = false;
    const saving = (async () => {
      for (; !isDone; saved++) await saveRound(server, saved + 1);
    })();
    let atLeast = 0;
    try {
      for (let count = 0; count < 5 || atLeast < 20; count++) {
        atLeast = saved;
        await tool(t, 0, 'backup', '--dir', server.folder, '--to', backup);
        await tool(t, 0, 'verify', '--dir', backup);
        await tool(t, 0, 'verify', '--dir', server.folder);
      }
    } finally {
      isDone = true;
      await saving;
    }

    const folder = join(temporaryFolder(), 'restored');
    await tool(t, 0, 'restore', '--dir', folder, '--from', backup);
    for (const file of ['terrane.toml', 'ops.json', 'banned-players.json']) {
      const [copy, original] = [folder, server.folder].map((it) => fs.readFileSync(join(it, file)));
      assert.deepEqual(copy, original);
    }
    assert.equal((await inspect(t, folder, '--type', 'player')).length, 12);
    const round = await roundOf(await startServer(t, {}, folder));
    assert.ok(round >= atLeast && round <= saved, `${round} is not from ${atLeast} to ${saved}`);
  });
}

test('a plain tar between save-off and save-on, under load, verifies and starts', async (t) => {
  const server = await startServer(t, { 'save.interval_seconds': 1 });
  await load(t, server);
  for (let round = 1; round <= 10; round++) await saveRound(server, round);
  await server.run('save-off', 'save-all flush');
  const frozen = contents(server.folder);
  const ticks = async () => JSON.parse((await server.command('regions json', /^\{.*/))[0]).global;
  const start = (await ticks()).ticks;

  const archive = join(temporaryFolder(), 'shard.tar');
  const tar = spawnSync('tar', ['-cf', archive, '-C', server.folder, '.'], { encoding: 'utf8' });
  // The log goes on, because scripts read it to learn that the save is done.
  assert.equal(tar.stderr.replace(/^.*latest\.log: file changed.*\n/m, ''), '');
  await server.until('three autosave intervals', async () => (await ticks()).ticks > start + 60);
  assert.deepEqual(contents(server.folder), frozen);
  await server.run('save-on');
  await server.until('autosave', () => saveFiles(server.folder).at(-2) !== frozen.at(-2)?.[0]);

  const folder = temporaryFolder();
  execFileSync('tar', ['-xf', archive, '-C', folder]);
  await tool(t, 0, 'verify', '--dir', archive);
  await tool(t, 0, 'verify', '--dir', folder);
  assert.equal(await roundOf(await startServer(t, {}, folder)), 10);
});

test('restore --at goes back in time, and what it sets aside goes forward again', async (t) => {
  const server = await startServer(t, MANUAL);
  const { folder } = server;
  await saveRound(server, 1);
  const { time } = (await inspect(t, folder, '--saves')).at(-1);
  await saveRound(server, 2);
  assert.match(await tool(t, 1, 'restore', '--dir', folder, '--at', time), /in use/);
  assert.match(await tool(t, 1, '--dir', folder, '--bind', '127.0.0.1:0'), /in use/);
  await server.stop();

  assert.ok((await tool(t, 1, 'restore', '--dir', folder, '--at', '2h ago')).includes(time));
  assert.match(await tool(t, 2, 'restore', '--dir', folder, '--at', 'teatime'), /10m ago/);
  await tool(t, 2, 'restore', '--dir', folder);
  const said = await tool(t, 0, 'restore', '--dir', folder, '--at', new Date(time).toISOString());
  await server.start();
  assert.equal(await roundOf(server), 1);
  await server.stop();

  await tool(t, 0, 'restore', '--dir', folder, '--from', said.split('kept in ')[1]);
  await server.start();
  assert.equal(await roundOf(server), 2);
});

test('a damaged newest save fails verify and backup, and start-up falls back loudly', async (t) => {
  const server = await startServer(t, MANUAL);
  const { folder } = server;
  await saveRound(server, 1);
  await saveRound(server, 2);
  await server.kill();
  const [manifest] = saveFiles(folder, '.manifest').slice(-1);
  const damaged = flip(manifest);

  assert.ok((await tool(t, 1, 'verify', '--dir', folder)).includes(manifest));
  const backup = join(temporaryFolder(), 'backup');
  assert.match(await tool(t, 1, 'backup', '--dir', folder, '--to', backup), /damaged/);
  assert.ok(!fs.existsSync(backup));

  await server.start();
  assert.ok(server.program.stdout.some((line) => /ERROR.*FALLING BACK/.test(line)));
  assert.equal(await roundOf(server), 1);
  await server.stop();
  assert.deepEqual(fs.readFileSync(`${manifest}.damaged`), damaged);
  await tool(t, 0, 'verify', '--dir', folder);
});

test('with no whole save the server exits 1 and changes nothing, and a restore mends that', async (t) => {
  const server = await startServer(t, MANUAL);
  const [{ folder }, backup] = [server, temporaryFolder()];
  await saveRound(server, 1);
  await server.stop();
  await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
  for (const path of saveFiles(folder, '.segment')) fs.truncateSync(path, 20);
  const before = contents(folder);

  const said = await tool(t, 1, '--dir', folder, '--bind', '127.0.0.1:0');
  assert.match(said, /no whole save.*terrane restore/);
  assert.deepEqual(contents(folder), before);

  await tool(t, 0, 'restore', '--dir', folder, '--from', backup);
  await server.start();
  assert.equal(await roundOf(server), 1);
});

test('a corrupt older chunk is quarantined, not regenerated, until it is repaired', async (t) => {
  const server = await startServer(t, MANUAL);
  const [{ folder }, backup] = [server, temporaryFolder()];
  await server.run(`forceload add ${FAR} 0`, `setblock ${FAR} 0 0 gold_block`);
  await saveRound(server, 1);
  await server.stop();
  await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
  await server.start();
  // A compaction would make the chunk part of the newest save, whose damage means falling back.
  await server.run('save-off');
  await server.stop();
  for (const path of saveFiles(folder, '.segment')) flip(path, 'gold_block');
  assert.match(await tool(t, 1, 'verify', '--dir', folder), /`terrane:chunk` record 0x0+1380+ /);

  for (const round of [10, 20]) {
    await server.start();
    await server.logged(/^Chunk 312, 0 is quarantined/);
    assert.doesNotMatch(server.log().join('\n'), /FALLING BACK/);
    await server.command(`setblock ${FAR} 1 0 stone`, /quarantined/);
    await server.run('forceload add 0 0', 'summon pig 1 -60 1');
    await server.command(`tp @n ${FAR} 1 0`, /not loaded/);
    for (let step = 9; step >= 0; step--) await saveRound(server, round - step);
    await server.stop();
  }
  const shown = await tool(t, 1, 'inspect', '--dir', folder, '--type', 'chunk');
  assert.ok(shown.includes(Buffer.from('fold_block').toString('hex')), 'its bytes should be kept');

  const partial = join(temporaryFolder(), 'partial.tar.zst');
  assert.match(await tool(t, 1, 'backup', '--dir', folder, '--to', partial), /terrane:chunk/);
  assert.equal((await inspect(t, partial, '--type', 'level')).length, 1);

  assert.match(await tool(t, 1, 'repair', '--dir', folder), /--drop/);
  await tool(t, 0, 'repair', '--dir', folder, '--from', backup);
  await tool(t, 0, 'verify', '--dir', folder);
  await server.start();
  await server.command(`execute if block ${FAR} 0 0 gold_block`, /^Test passed/);
  assert.equal(await roundOf(server), 20);
});

test('restore --at undoes the removal of a world, long after its records were swept', async (t) => {
  const server = await startServer(t, MANUAL);
  const { folder } = server;
  await server.run('world create arena flat');
  await build(server, 'arena', 'gold_block');
  // One save of each second is kept, so this one gets a second to itself.
  await server.ticks(25);
  await saveRound(server, 1);
  const { time } = (await inspect(t, folder, '--saves')).at(-1);
  await server.ticks(25);
  await server.run('world remove arena');
  await server.until('the sweep', async () => {
    await saveRound(server, 2);
    return (await inspect(t, folder, '--type', 'chunk')).length === 0;
  });
  await server.stop();
  const names = async (...args) =>
    (await inspect(t, folder, '--worlds', ...args)).map((world) => world.name);
  assert.ok(!(await names()).includes('minecraft:arena'));
  assert.ok((await names('--at', time)).includes('minecraft:arena'));

  await tool(t, 0, 'restore', '--dir', folder, '--at', time);
  await server.start();
  await assertBuilt(server, 'arena', 'gold_block');
});

test('inspect lists the worlds and tells whose each record is, and a backup keeps them apart', async (t) => {
  const server = await startServer(t, MANUAL);
  const { folder } = server;
  await server.run('world create arena flat');
  await build(server, 'arena', 'gold_block');
  await server.run('world copy arena games:one', 'world copy games:one games:two');
  await server.run('world copy overworld trial temporary');
  await build(server, 'arena', 'iron_block');
  await build(server, 'games:one', 'emerald_block');
  await saveRound(server, 1);

  const worlds = await inspect(t, folder, '--worlds');
  assert.deepEqual(
    worlds.map((world) => [world.name, world.generator, world.copy_of, world.temporary]),
    [
      ['minecraft:overworld', 'flat', null, false],
      ['minecraft:the_nether', 'nether', null, false],
      ['minecraft:the_end', 'end', null, false],
      ['minecraft:arena', 'flat', null, false],
      ['games:one', 'flat', 'minecraft:arena', false],
      ['games:two', 'flat', 'games:one', false],
      ['minecraft:trial', 'flat', 'minecraft:overworld', true],
    ],
  );
  const owners = async (...args) => (await inspect(t, folder, ...args)).map((it) => it.world);
  const chunks = ['minecraft:arena', 'minecraft:arena', 'games:one'];
  assert.deepEqual(await owners('--type', 'chunk'), chunks);
  assert.deepEqual(await owners('--type', 'chunk', '--world', 'arena'), chunks.slice(0, 2));
  assert.deepEqual(new Set(await owners('--world', 'games:two')), new Set(['games:two']));
  assert.deepEqual(await owners('--type', 'objective'), [undefined]);
  const asked = ['inspect', '--dir', folder, '--world'];
  assert.match(await tool(t, 1, ...asked, 'moon'), /no world minecraft:moon; .*--worlds/);
  assert.match(await tool(t, 2, ...asked, 'The Moon'), /a world's name takes/);

  await server.run('world remove games:one');
  await saveRound(server, 2);
  const [backup, restored] = ['backup.tar.zst', 'shard'].map((it) => join(temporaryFolder(), it));
  await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
  const orphan = (await inspect(t, backup, '--worlds')).find((it) => it.name === 'games:two');
  assert.equal(orphan.copy_of, '(removed)');
  await tool(t, 0, 'restore', '--dir', restored, '--from', backup);
  const second = await startServer(t, MANUAL, restored);
  await assertBuilt(second, 'arena', 'iron_block');
  await assertBuilt(second, 'games:two', 'gold_block');
  await assertBuilt(second, 'overworld', 'air');
});

test('damage to a chunk names its world and the copies that share it, and a repair mends them all', async (t) => {
  const server = await startServer(t, MANUAL);
  const [{ folder }, backup] = [server, temporaryFolder()];
  // The first copy gives the arena a layer that is not its id, and shares nothing of that.
  await server.run('world create arena flat', 'world copy arena early');
  await build(server, 'arena', 'gold_block');
  await server.run('world copy arena late');
  await server.stop();
  await tool(t, 0, 'backup', '--dir', folder, '--to', backup);
  await server.start();
  await server.run('save-off');
  await server.stop();
  for (const path of saveFiles(folder, '.segment')) flip(path, 'gold_block');

  const place =
    /\(chunk 312, 0 of the world minecraft:arena; copies that may share it: minecraft:late\)/;
  assert.match(await tool(t, 1, 'verify', '--dir', folder), place);
  assert.match(await tool(t, 1, 'repair', '--dir', folder), place);
  assert.match(await tool(t, 1, 'backup', '--dir', folder, '--to', temporaryFolder()), place);
  await server.start();
  await server.logged(/^Chunk 312, 0 in \S*arena is quarantined/);
  await server.run(`execute in late run forceload add ${FAR} 0`);
  await server.logged(/^Chunk 312, 0 in \S*late is quarantined/);
  await server.stop();

  assert.match(await tool(t, 0, 'repair', '--dir', folder, '--from', backup), place);
  await server.start();
  await assertBuilt(server, 'arena', 'gold_block');
  await assertBuilt(server, 'late', 'gold_block');
  await assertBuilt(server, 'early', 'air');
});

test('a failed final save exits 1 and leaves the save before it whole', async (t) => {
  const server = await startServer(t, MANUAL);
  await saveRound(server, 1);
  await server.stop();
  const program = new Program(['--dir', server.folder, '--bind', '127.0.0.1:0']);
  t.after(() => program.signal('SIGKILL'));
  await server.until('the start', () => program.stdout.some((line) => line.includes('Done (')));
  // Unlike a change of permissions, this stops root too.
  fs.renameSync(join(server.folder, 'save'), join(server.folder, 'gone'));
  program.child.stdin.write('scoreboard players set it round 2\nstop\n');
  assert.equal(await program.exited(), 1);
  assert.match(program.stderr.join('\n'), /final save failed/);

  fs.renameSync(join(server.folder, 'gone'), join(server.folder, 'save'));
  await server.start();
  assert.equal(await roundOf(server), 1);
});

test('a chunk past 1 MiB is saved, and inspect minds no closed pipe', async (t) => {
  // A chunk names each state once, so every block is another state of a wall or of stairs.
  const withEach = (lists, { name, values = [true, false] }) =>
    lists.flatMap((list) => values.map((value) => [...list, `${name}=${value}`]));
  const blocks = gameData.blocksArray
    .filter((block) => /_(wall|stairs)$/.test(block.name))
    .flatMap(({ name, states }) => states.reduce(withEach, [[]]).map((it) => `${name}[${it}]`))
    .map((state, n) => `${n & 15} ${n >> 8} ${(n >> 4) & 15} ${state}`);
  const server = await startServer(t, MANUAL);
  await server.run('forceload add 0 0');
  for (let at = 0; at < blocks.length; at += 1024) {
    await server.run(...blocks.slice(at, at + 1024).map((block) => `setblock ${block}`));
  }
  await server.command('save-all', /^Saved the game$/);
  await server.kill();
  const [{ value }] = await inspect(t, server.folder, '--type', 'chunk', '--key', '0'.repeat(24));
  assert.ok(value.blocks.join('').length > 1 << 20);
  await server.start();
  for (const at of [0, 5000, blocks.length - 1]) {
    await server.command(`execute if block ${blocks[at]}`, /^Test passed/);
  }

  const reader = new Program(['inspect', '--dir', server.folder]);
  reader.child.stdout.destroy();
  assert.deepEqual([await reader.exited(), reader.stderr], [0, []]);
});

test('a missing or empty folder is a one-line error that names it, and nothing is made', async (t) => {
  const empty = temporaryFolder();
  const other = join(empty, 'other');
  for (const folder of [empty, join(empty, 'missing')]) {
    for (const args of [
      ['verify', '--dir', folder],
      ['inspect', '--dir', folder],
      ['inspect', '--dir', folder, '--saves'],
      ['backup', '--dir', folder, '--to', other],
      ['restore', '--dir', folder, '--at', 'now'],
      ['restore', '--dir', other, '--from', folder],
      ['repair', '--dir', folder],
    ]) {
      const said = await tool(t, 1, ...args);
      assert.ok(said.includes(folder) && !said.includes('\n'), said);
      assert.deepEqual(fs.readdirSync(empty), []);
    }
  }
});

test('a folder of backups takes no other world, and no shard starts inside a save', async (t) => {
  const [one, other, backups] = [await startServer(t), await startServer(t), temporaryFolder()];
  await tool(t, 0, 'backup', '--dir', one.folder, '--to', backups);
  assert.match(await tool(t, 1, 'backup', '--dir', other.folder, '--to', backups), /another shard/);
  await tool(t, 0, 'backup', '--dir', one.folder, '--to', backups);
  const inside = ['--dir', join(one.folder, 'save'), '--bind', '127.0.0.1:0'];
  assert.match(await tool(t, 1, ...inside), /the folder above/);
});
