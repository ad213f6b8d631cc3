// `terrane import` with damaged sources, wrong arguments and interruptions.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';

import { runProgram, startServer, temporaryFolder, until } from '../harness/index.js';
import { Program } from '../harness/program.js';
import { COMPRESSIONS, Typed, dat, double, encodeNbt, ints, regions, zip } from './anvil.js';
import {
  Game,
  floor,
  listed,
  offlineId,
  place,
  readFiles,
  runImport,
  tryImport,
  writeFiles,
} from './old-server.js';

const game = new Game('1.21.4');
const SERVER = game.server();
const ALICE = `world/playerdata/${offlineId('Alice')}.dat`;
const PLAIN = game.chunk(undefined, undefined, floor);

test('a damaged chunk is named and skipped, and the others are imported', async (t) => {
  const bytes = encodeNbt(PLAIN);
  const [stone] = PLAIN.sections.slice(1);
  const blocks = { ...stone.block_states, data: new Typed('longArray', [[0, 0]]) };
  const damaged = [
    [COMPRESSIONS.zlib(bytes).subarray(0, -20), /does not inflate/],
    [COMPRESSIONS.gzip(bytes).fill(0, 30, 40), /does not inflate/],
    [COMPRESSIONS.lz4(bytes).fill(7, 40, 44), /does not inflate/],
    [COMPRESSIONS.none(bytes.subarray(0, 100)), /is not NBT/],
    [Buffer.of(9, 0), /its compression, 9,/],
    [Buffer.of(130), /c\.6\.1\.mcc is missing/],
    [game.home(), /it holds chunk 0, 0/],
    [{ ...PLAIN, sections: [{ ...stone, block_states: blocks }] }, /do not match their palette/],
  ];
  const terrain = game.terrain(
    ...damaged.map(([chunk], index) => [index + 1, 1, chunk]),
    [0, 1, PLAIN],
    [0, 2, { ...PLAIN, Status: 'minecraft:carvers' }],
    [0, 3, { DataVersion: 2586, Level: { Status: 'full' } }],
    [0, 0, game.home()],
    [0, 4, PLAIN],
  )['world/region/r.0.0.mca'];
  const cut = { 'world/region/r.0.0.mca': terrain.subarray(0, -4090) };
  const { report, start } = await runImport(t, { ...SERVER, ...cut });
  const why = (x, z) => report.match(`chunk ${x}, ${z} in world/region/r.0.0.mca: (.*)`)?.[1];
  damaged.forEach(([, expected], index) => assert.match(why(index + 1, 1), expected));
  assert.match(why(0, 4), /the file ends/);
  assert.match(listed(report, 'Imported'), /chunks: 3\b/);
  assert.match(listed(report, 'Left out: chunks'), /1\.18 .*: 1, not fully generated: 1$/);
  const alice = await (await start()).join('Alice');
  const block = (x) =>
    alice.until('a chunk', () => alice.checker.chunks.blockAt({ x, y: 63, z: 16 }));
  assert.deepEqual([await block(0), await block(16)], ['stone', 'barrier']);
});

test("a damaged file gives way to the game's older copy, or is named", async (t) => {
  const cut = (path) => ({ [path]: SERVER[path].subarray(0, 50), [`${path}_old`]: SERVER[path] });
  const { report } = await runImport(t, {
    ...SERVER,
    ...cut('world/level.dat'),
    ...cut(ALICE),
    [`world/playerdata/${offlineId('Bob')}.dat`]: '',
    'world/data/scoreboard.dat': Buffer.alloc(4096),
  });
  for (const path of ['world/level.dat', ALICE]) {
    assert.match(report, new RegExp(`${path}: .*its .dat_old was taken instead`));
  }
  assert.match(report, new RegExp(`${offlineId('Bob')}.dat: it is not NBT`));
  assert.match(report, /scoreboard.dat: it is not NBT/);
  assert.match(listed(report, 'Imported'), /players: 1\b/);
});

test('a string that is no text costs only its own stack or score, which is counted', async (t) => {
  const spoilt = (root, word) => {
    const bytes = encodeNbt(root);
    bytes[bytes.indexOf(word)] = 0xff;
    return bytes;
  };
  const { report } = await runImport(t, {
    ...SERVER,
    [ALICE]: spoilt(game.alice(), 'Edge'),
    'world/data/scoreboard.dat': spoilt({ data: game.scoreboard() }, '#bank'),
  });
  assert.match(listed(report, 'Left out of items'), /^a whole stack that is damaged.*: 1$/);
  assert.equal(listed(report, 'Left out of the scoreboard'), 'a malformed score: 1');
  assert.match(listed(report, 'Imported'), /stacks in inventories: 3,.* scores: 1\b/);
});

/** Seeded damage: `value` puts odd values into a tree of NBT, and `bytes` overwrites a few bytes. */
function mutator(seed) {
  const below = (count) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  const ODD = [
    ...[0, -1, 255, 2 ** 31 - 1, -(2 ** 31), 2n ** 63n - 1n, -(2n ** 63n), true, undefined],
    ...[NaN, Infinity, -1e300, 29_999_999.9, 0.5].map(double),
    ...[
      '',
      'minecraft:',
      '{"text":',
      '\u0000é',
      'x'.repeat(40_000),
      [],
      {},
      [[{}]],
      ints(),
      ints(1, 2, 3),
    ],
  ];
  const value = (tree) => {
    const keys = typeof tree === 'object' && !(tree instanceof Typed) ? Object.keys(tree) : [];
    if (keys.length === 0) return ODD[below(ODD.length)];
    const key = keys[below(keys.length)];
    const changed = value(below(8) === 0 ? 0 : tree[key]);
    return Array.isArray(tree) ? tree.with(key, changed ?? {}) : { ...tree, [key]: changed };
  };
  const bytes = (original, within = original.length) => {
    const copy = Buffer.from(original);
    for (let left = 1 + below(3); left > 0; left--) copy[below(within)] = below(256);
    return copy;
  };
  const file = (tree) =>
    below(3) === 0 ? bytes(encodeNbt(tree)) : encodeNbt(value(value(value(tree))));
  return { bytes, file };
}

test('mutated chunks, entities and players make a shard that is whole and can be played', async (t) => {
  const { bytes, file } = mutator(1);
  const [files, names] = [{ ...game.level([264, 64, 264]) }, []];
  const eras = ['1.18.2', '1.21.4', '26.1.2'].map((name) => new Game(name));
  const homes = eras.map((era) => ({ ...era.home(), xPos: undefined }));
  const [chunks, entities] = [[], []];
  for (let index = 0; index < 1024; index++) {
    const [x, z, era] = [index & 31, index >> 5, eras[index % 3]];
    const Pos = place(16 * x + 9.5, 64, 16 * z + 9.5);
    const rider = { id: 'minecraft:item', Pos, Item: era.sword(), Age: 5 };
    const pig = { id: 'minecraft:pig', Pos, Health: 5, Tags: ['a'], Passengers: [rider] };
    chunks.push([x, z, COMPRESSIONS.zlib(file(homes[index % 3]))]);
    entities.push([x, z, COMPRESSIONS.none(file({ Entities: [pig] }))]);
    if (index % 4 > 0) continue;
    names.push(`P${index}`);
    const home = { SpawnX: 1, SpawnY: 64, SpawnZ: 1, RootVehicle: { Entity: pig } };
    const player = { ...era.alice(), ...home, Pos, DataVersion: era.DataVersion };
    files[`world/playerdata/${offlineId(names.at(-1))}.dat`] = file(player);
  }
  Object.assign(files, game.terrain(...chunks), regions('world/entities', entities));
  const [small] = Object.values(game.terrain(...[0, 1, 2, 3].map((x) => [x, 0, PLAIN])));
  for (let x = 1; x < 100; x++) {
    files[`world/region/r.${x}.0.mca`] =
      x % 2 ? bytes(small, 16) : bytes(small).subarray(0, 200 * x);
  }
  const { report, shard, start } = await runImport(t, files);
  assert.match(listed(report, 'Imported'), /chunks: \d{3}/);
  assert.equal((await runProgram(t, ['verify', '--dir', shard])).status, 0);
  const server = await start();
  await Promise.all(names.slice(0, 12).map((name) => server.join(name)));
  await server.run('forceload add 0 0 255 255');
  await server.ticks(5);
  await server.stop();
  assert.doesNotMatch(server.program.stdout.join('\n'), /\/ERROR\]/);
});

test('a mutated level.dat or scoreboard is imported or refused, and never crashes', async (t) => {
  const { file } = mutator(2);
  const level = game.levelData();
  Object.assign(level.Data, {
    ...{ BorderSize: 500, BorderCenterX: 1, BorderSizeLerpTarget: 9, BorderSizeLerpTime: 60_000n },
    ...{ raining: true, rainTime: 100, Player: { ...game.alice(), UUID: ints(1, 2, 3, 4) } },
    CustomBossEvents: { 'minecraft:raid': { Name: game.text('Raid'), Value: 1, Max: 2 } },
  });
  for (let round = 0; round < 40; round++) {
    const { status, error, shard } = await tryImport(t, {
      ...SERVER,
      'world/level.dat': file(level),
      'world/data/scoreboard.dat': file({ data: game.scoreboard() }),
    });
    if (status !== 0)
      assert.match(`${status} ${error}`, /^1 .*(take one from a backup|import that)$/);
    assert.equal(existsSync(shard), status === 0);
    if (status !== 0 || round % 5 > 0) continue;
    const server = await startServer(t, {}, shard);
    await server.join('Alice');
    await server.stop();
  }
});

test('a source that cannot be imported gets advice, and leaves nothing', async (t) => {
  const inFile = (name, content) => join(writeFiles({ [name]: content }), name);
  const level = SERVER['world/level.dat'];
  for (const [source, advice] of [
    [new Game('1.16.5').server(), /from Minecraft 1\.16\.5, .* 1\.18 or later; .* --forceUpgrade/],
    [{ 'level.dat': dat({ Data: { SpawnX: 0 } }) }, /from Minecraft 1\.8 or earlier/],
    [{ 'notes.txt': '' }, /is no Minecraft Java server or world; give the folder that has/],
    [{ 'server.properties': 'level-name=gone' }, /has no world named "gone"/],
    [{ 'a/level.dat': level, 'b/level.dat': level }, /several worlds, .*"a", "b".* folder of one/],
    [{ 'level.dat': level.subarray(0, 40) }, /level\.dat is damaged, .* from a backup/],
    [{ 'level.dat': '\n\0\0\0', 'db/CURRENT': '' }, /Bedrock Edition world; convert it/],
    [{ ...SERVER, 'world/region/r.1.1.linear': '' }, /Linear format, .* convert it to \.mca/],
    [inFile('cut.zip', zip(SERVER).subarray(0, 500)), /neither a folder nor a whole zip/],
    [inFile('server.jar', zip({ 'Main.class': '' })), /is no Minecraft Java server or world/],
    [join(temporaryFolder(), 'typo'), /cannot read .*typo: No such file/],
  ]) {
    const parent = temporaryFolder();
    const { status, error } = await tryImport(t, source, [], join(parent, 'shard'));
    assert.match(error, advice);
    assert.deepEqual([status, readdirSync(parent)], [1, []]);
  }
});

test('a dry run prints the same report and writes nothing, and no run changes the source', async (t) => {
  const [source, parent] = [writeFiles(SERVER), temporaryFolder()];
  const [before, shard] = [readFiles(source), join(parent, 'shard')];
  const dry = await runImport(t, source, ['--dry-run'], shard);
  assert.deepEqual(readdirSync(parent), []);
  const { report } = await runImport(t, source, [], shard);
  const kept = readFileSync(join(shard, 'import-report.txt'), 'utf8');
  assert.equal(dry.report, `${kept}\nThis was a dry run, so nothing was written.`);
  assert.ok(report.startsWith(kept));
  assert.deepEqual(readdirSync(parent), ['shard']);
  assert.deepEqual(readFiles(source), before);
});

test('nothing is overwritten, and no shard is put into the source', async (t) => {
  const parent = temporaryFolder();
  const source = writeFiles(SERVER, join(parent, 'old'));
  await runImport(t, source, [], join(parent, 'shard'));
  writeFiles({ 'used/notes.txt': 'mine', 'killed/terrane.toml': '# mine' }, parent);
  mkdirSync(join(parent, 'killed/terrane-import.partial'));
  symlinkSync(source, join(parent, 'link'));
  symlinkSync('gone', join(parent, 'broken'));
  renameSync(join(source, 'world'), join(parent, 'disk'));
  symlinkSync(join(parent, 'disk'), join(source, 'world'));
  const before = readFiles(parent);
  for (const [folder, refusal] of [
    ['shard', /holds a shard, which an import never overwrites/],
    ['used', /is not empty/],
    ['killed', /is not empty/],
    ['old/shard', /is inside the source/],
    ['link/world/new/shard', /is inside the source/],
    ['disk/shard', /is inside the source/],
    ['broken', /is a link to nothing/],
  ]) {
    const { status, error } = await tryImport(t, source, [], join(parent, folder));
    assert.match(`${status} ${error}`, new RegExp(`^1 .*${refusal.source}`));
    assert.match((await runImport(t, source, ['--dry-run'], join(parent, folder))).report, refusal);
  }
  assert.deepEqual(readFiles(parent), before);
});

test('an interrupted import leaves no shard, and the next one works', async (t) => {
  // Ten million chunks, so that no import of them ends by itself meanwhile.
  const all = Array.from({ length: 1024 }, (_, index) => [index & 31, index >> 5]);
  const packed = COMPRESSIONS.zlib(encodeNbt(PLAIN));
  const [region] = Object.values(game.terrain(...all.map((at) => [...at, packed])));
  const endless = writeFiles({ ...game.level(), 'world/region/r.0.0.mca': region });
  for (let x = 1; x < 10_000; x++) symlinkSync('r.0.0.mca', `${endless}/world/region/r.${x}.0.mca`);

  for (const signal of ['SIGINT', 'SIGKILL']) {
    for (const isNew of [true, false]) {
      const parent = temporaryFolder();
      const shard = join(parent, 'shard');
      if (!isNew) mkdirSync(shard);
      const program = new Program(['import', endless, '--dir', shard]);
      t.after(() => program.signal('SIGKILL'));
      const paths = () => readdirSync(parent, { recursive: true });
      await until('a save in the making', () => paths().some((it) => basename(it) === 'save'));
      assert.match((await tryImport(t, SERVER, [], shard)).error, /being made by another import/);
      program.signal(signal);
      if ((await program.exited()) !== 'SIGKILL') {
        assert.match(`${program.status} ${program.tail}`, /^1 .*interrupted, and made no shard/);
        assert.deepEqual(paths(), isNew ? [] : ['shard']);
      }
      assert.ok(!existsSync(isNew ? shard : join(shard, 'save')));
      await runImport(t, SERVER, [], shard);
      assert.deepEqual(readdirSync(parent), ['shard']);
      assert.deepEqual(readdirSync(shard).sort(), ['import-report.txt', 'save', 'terrane.toml']);
    }
  }
});

test('the lists of an import that was killed in its last moment do not reach the next', async (t) => {
  const shard = writeFiles({
    'ops.json': '[]',
    'terrane-import.partial/import.moving': 'ops.json\nterrane.toml',
    'terrane-import.partial/terrane.toml': '',
  });
  await runImport(t, SERVER, [], shard);
  assert.deepEqual(readdirSync(shard).sort(), ['import-report.txt', 'save', 'terrane.toml']);
});
