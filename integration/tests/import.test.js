// What `terrane import` brings along from each version and layout, as a client finds it.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { runProgram, gameData, plainText } from '../harness/index.js';
import { COMPRESSIONS, dat, encodeNbt, float, ints, short, zip } from './anvil.js';
import {
  CHEST,
  Game,
  SIGN,
  floor,
  listed,
  offlineId,
  place,
  renamed,
  runImport,
  writeFiles,
} from './old-server.js';

const SIDEBAR = 1;
const game = new Game('1.21.4');
const filled = (slots) =>
  slots.flatMap((stack, slot) => (stack ? [`${slot}: ${stack.count} ${stack.name}`] : []));
const position = ({ checker }) => Object.values(checker.entities.self.position);

function assertIsEdge({ components }) {
  const data = Object.fromEntries(components.map(({ type, data }) => [type, data]));
  const looting = { id: gameData.enchantmentsByName.looting.id, level: 2 };
  assert.deepEqual(
    { ...data, custom_name: plainText(data.custom_name) },
    { damage: 3, custom_name: 'Edge', enchantments: { enchantments: [looting] } },
  );
}

for (const version of ['1.18.2', '1.20.4', '1.21.4', '1.21.11', '26.1.2']) {
  test(`a player of ${version} finds everything as it was`, async (t) => {
    const { report, start } = await runImport(t, new Game(version).server());
    const server = await start();
    const alice = await server.join('Alice');
    const { chunks, windows, blockEntities, entities, scoreboard } = alice.checker;

    const { yaw, pitch } = await alice.packet('position');
    assert.deepEqual([...position(alice), yaw, pitch], [4.25, 64, 6.75, 90, -10]);
    const { health, food } = await alice.packet('update_health');
    assert.deepEqual([health, food, (await alice.packet('experience')).level], [13, 11, 7]);
    assert.equal((await alice.packet('login')).worldState.gamemode, 'adventure');
    assert.equal((await alice.packet('held_item_slot')).slot, 3);
    await server.command('tag Alice list', /: veteran$/);
    assertIsEdge((await alice.packet('window_items')).items[36]);
    const carried = ['5: 1 iron_helmet', '9: 40 bread', '36: 1 iron_sword', '45: 1 shield'];
    assert.deepEqual(filled(windows.inventory), carried);

    const row = [0, 1, 2, 7].map((x) => chunks.blockAt({ x, y: 64, z: 4 }));
    assert.deepEqual(row, ['short_grass', 'iron_chain', 'air', 'hopper']);
    await server.command('execute if block 1 64 4 iron_chain[axis=x]', /^Test passed/);
    const blockAt = (x, z) => alice.until('a chunk', () => chunks.blockAt({ x, y: 63, z }));
    assert.deepEqual([await blockAt(-1, -1), await blockAt(-1, 0)], ['stone', 'barrier']);
    const biomeAt = (x, z) => chunks.biomeAt({ x, y: 64, z }).replace('minecraft:', '');
    assert.deepEqual([biomeAt(0, 0), biomeAt(8, 0), biomeAt(0, 8)], ['jungle', 'desert', 'plains']);
    const { messages, color } = blockEntities.at(SIGN).front_text;
    assert.deepEqual([...messages, color], ['Welcome', '', '', 'home', 'red']);
    assert.deepEqual(filled((await alice.open(CHEST)).own), ['0: 12 diamond', '26: 1 iron_sword']);
    assertIsEdge(alice.packets('window_items').at(-1).items[26]);
    const pig = await alice.until('the pig', () => entities.ofType('pig')[0]);
    assert.deepEqual(pig.position, { x: 9.5, y: 64, z: 9.5 });

    const coins = await alice.until('scores', () => scoreboard.objectives.get('coins'));
    assert.deepEqual(Object.fromEntries(coins.scores), { Alice: 42, '#bank': 0 });
    assert.deepEqual([coins.title, scoreboard.slots.get(SIDEBAR)], ['Coins', 'coins']);
    const team = scoreboard.teams.get(scoreboard.teamOf.get('Alice'));
    assert.deepEqual(team, { title: 'Reds', colour: 12, prefix: '[R] ', suffix: '' });

    assert.equal(Number((await alice.packet('update_time')).clockUpdates[0].totalTicks), 15_000);
    await server.command('time query gametime', /time is 9\d{4} /);
    await server.command('gamerule keep_inventory', /true$/);
    const bob = await server.join('Bob');
    assert.deepEqual(position(bob), [2.5, 64, 3.5]);
    assert.equal((await bob.packet('login')).worldState.gamemode, 'survival');

    assert.ok(report.includes(`from Minecraft ${version}\n`), report);
    for (const [heading, expected] of [
      ['Imported', /chunks: 2\b/],
      ['Left out: blocks', /^gears:cog: 1$/],
      ['Left out: unknown biomes', /^gears:scrapyard: 2$/],
      ['Left out: items', /^gears:spring: 3$/],
      ['Left out: entities', /^painting: 1$/],
      ['Left out: stacks', /^ender chests: 1, hopper: 1$/],
      ['Left out: game rules', /^mob_?griefing$/i],
      ['Left out: server.properties', /^level-type$/],
      ['Left out: files', /^$/],
      ['Damaged', /^$/],
    ]) {
      assert.match(listed(report, heading), expected, heading);
    }
  });
}

test('the world is found in any folder or zip that holds it', async (t) => {
  const server = game.server();
  const moved = (to) => renamed(server, (path) => path.replace(/^world\//, to));
  const { 'server.properties': properties, ...world } = moved('');
  const zipped = (files) => join(writeFiles({ 'backup.zip': zip(files) }), 'backup.zip');
  const others = { 'world_nether/level.dat': world['level.dat'], 'world_nether/DIM-1/r.mca': '' };
  const named = (name) => ({ 'server.properties': `${properties}level-name=${name}` });
  const alone = /without its server's folder.* Its players have offline ids/;
  for (const [source, expected] of [
    [
      { ...server, ...others, 'plugins/Shop.jar': '' },
      /the world world_nether: 2, plugins: 1[^]*Nether and End are left out/,
    ],
    [
      { ...server, 'world/DIM-1/region/r.0.0.mca': '' },
      /the Nether: 1[^]*Nether and End are left out/,
    ],
    [{ ...moved('My Wörld/'), ...named('My W\\u00f6rld') }, /My Wörld, from/],
    [{ ...moved('worlds/Main/'), ...named('main') }, /worlds\/Main, from/],
    [world, alone],
    [{ ...server, ...others, 'server.properties': undefined }, alone],
    [zipped(world), alone],
    [zipped(renamed(server, (path) => `backup/server/${path}`)), /ran offline \(online-mode/],
    [zipped(renamed(server, (path) => path.replaceAll('/', '\\'))), /ran offline \(online-mode/],
  ]) {
    const { report } = await runImport(t, source, ['--dry-run']);
    assert.match(report, expected);
    for (const count of ['chunks: 2', 'players: 1', 'scores: 2']) {
      assert.ok(listed(report, 'Imported').includes(count), report);
    }
  }
  const shard = await (await runImport(t, zipped(server))).start();
  assert.equal((await (await shard.join('Alice')).open(CHEST)).own[0].count, 12);
});

test("Paper's own spawn and rules count, and what an upgrade left behind does not", async (t) => {
  const paper = new Game('26.1.2');
  const data = `${paper.overworld}/data`;
  const { report, start } = await runImport(t, {
    ...game.terrain([0, 0, game.chunk(0, 0, () => 'dirt')]),
    ...game.player('Alice', { Pos: place(1, 64, 1) }),
    ...paper.server(),
    ...paper.saved('level_overrides.dat', { spawn: { pos: ints(-3, 64, -4) } }, `${data}/paper`),
    ...paper.saved('game_rules.dat', { 'minecraft:pvp': false }, `${data}/minecraft`),
    'world/dimensions/minecraft/the_end/region/r.0.0.mca': '',
  });
  assert.equal(listed(report, 'Left out: files'), 'region: 1, the End: 1');
  const server = await start();
  assert.deepEqual(position(await server.join('Bob')), [-2.5, 64, -3.5]);
  assert.deepEqual(position(await server.join('Alice')), [4.25, 64, 6.75]);
  await server.command('gamerule pvp', /false$/);
});

test('every compression is read, in the region and in a file of its own', async (t) => {
  const [chunks, external] = [[], {}];
  for (const [index, compress] of Object.values(COMPRESSIONS).entries()) {
    const x = index - 2;
    const packed = (z, block) => compress(encodeNbt(game.chunk(x, z, (_, y) => y === 63 && block)));
    const large = packed(-1, 'gold_block');
    chunks.push([x, 0, packed(0, 'iron_block')], [x, -1, Buffer.of(128 + large[0])]);
    external[`world/region/c.${x}.-1.mcc`] = large.subarray(1);
  }
  const files = { ...game.level(), ...game.terrain(...chunks), ...external };
  const { start } = await runImport(t, { ...files, 'world/region/r.5.5.mca': '' });
  const bob = await (await start({ 'world.view_distance': 3 })).join('Bob');
  for (const [x, z] of chunks) {
    const block = () => bob.checker.chunks.blockAt({ x: 16 * x + 15, y: 63, z: 16 * z });
    assert.equal(await bob.until('a chunk', block), z === 0 ? 'iron_block' : 'gold_block');
  }
});

test('a player who would be in a block or over nothing starts on the ground', async (t) => {
  const pillar = (x, y, z) => floor(x, y) || (x === 8 && z === 8 && y > 63 && y < 67 && 'stone');
  const far = place(500.5, 70, 0.5);
  const home = { SpawnX: 12, SpawnY: 64, SpawnZ: 12, SpawnForced: true };
  const flying = { playerGameType: 1, abilities: { flying: true } };
  const spawn = [2.5, 64, 3.5];
  const players = [
    ['Buried', { Pos: place(8.5, 64, 8.5) }, [8.5, 67, 8.5]],
    ['Falling', { Pos: place(1.5, 200, 1.5) }, [1.5, 64, 1.5]],
    ['Beneath', { Pos: place(3.5, 10, 1.5) }, [3.5, 64, 1.5]],
    ['Lost', { Pos: far }, spawn],
    ['Homeward', { Pos: far, ...home }, [12.5, 64, 12.5]],
    ['Homeless', { Pos: far, ...home, SpawnX: 900 }, spawn],
    ['Nether', { Pos: place(5.5, 64, 5.5), Dimension: 'minecraft:the_nether' }, spawn],
    ['Nowhere', { Pos: place(NaN, 64, 1e300) }, spawn],
    ['Flying', { Pos: far, ...flying }, [500.5, 70, 0.5]],
    ['Ghost', { Pos: place(8.5, 64, 8.5), playerGameType: 3 }, [8.5, 64, 8.5]],
  ];
  const files = players.map(([name, fields]) => game.player(name, fields));
  const terrain = game.terrain([0, 0, game.chunk(0, 0, pillar)]);
  const { report, start } = await runImport(t, Object.assign(game.level(), terrain, ...files));
  assert.match(listed(report, 'Players who'), /over nothing: 4, .*in the air: 3, .*dimension: 1$/);
  const server = await start();
  for (const [name, , expected] of players) {
    assert.deepEqual(position(await server.join(name)), expected, name);
  }
});

test('the spawn is on ground, and the chosen terrain lies beyond', async (t) => {
  const upTo = (top, block) => game.terrain([0, 0, game.chunk(0, 0, (x, y) => y <= top && block)]);
  for (const [terrain, generator, y, note, beyond] of [
    [upTo(70, 'stone'), 'void', 71, /moved from 2 64 3 to 2 71 3/, 'air'],
    [upTo(50, 'stone'), 'void', 51, /moved from 2 64 3 to 2 51 3/, 'air'],
    [upTo(70, 'lava'), 'void', 71, /no ground at the spawn, 2 71 3/, 'air'],
    [{}, 'void', 64, /has no chunks.*\n.*no ground at the spawn, 2 64 3/, 'air'],
    [upTo(70, 'lava'), 'barrier', 71, /no ground at the spawn, 2 71 3/, 'barrier'],
    [{}, 'barrier', 64, /no ground at the spawn, 2 64 3/, 'barrier'],
    [upTo(50, 'stone'), 'flat', 51, /moved/, 'bedrock'],
  ]) {
    const files = { ...game.level(), ...terrain };
    const { report, start } = await runImport(t, files, ['--generator', generator]);
    assert.match(report, note);
    const bob = await (await start()).join('Bob');
    const block = (x, y) => bob.until('a chunk', () => bob.checker.chunks.blockAt({ x, y, z: 3 }));
    assert.deepEqual(position(bob), [2.5, y, 3.5]);
    const blocks = [await block(2, y - 1), await block(2, y), await block(20, -64)];
    assert.deepEqual(blocks, ['stone', 'air', beyond]);
  }
});

test('an imported shard has a new Nether, whose generator cannot surround the import', async (t) => {
  const { report, start } = await runImport(t, game.server());
  assert.doesNotMatch(report, /Nether/);
  await (await start()).command('execute in the_nether run forceload add 0 0', /^Marked/);

  const args = ['import', writeFiles(game.server()), '--dry-run', '--generator', 'nether'];
  const refused = await runProgram(t, args);
  assert.equal(refused.status, 2);
  assert.match(refused.tail, /expected "barrier", "void", "flat" or "hills"/);
});

test('no item appears that nobody could have had', async (t) => {
  const dropped = (name, id, fields) => ({
    id: 'minecraft:item',
    Pos: place(14.5, 64, 14.5),
    Item: game.item(name, 2),
    UUID: ints(0, 0, 0, id),
    ...fields,
  });
  const holding = (name) => ({ Pos: place(1.5, 64, 1.5), Inventory: [game.item(name, 1, 0)] });
  const level = game.levelData();
  const words = offlineId('Alice').replaceAll('-', '').match(/.{8}/g);
  level.Data.Player = { ...holding('tnt'), UUID: ints(...words.map((it) => parseInt(it, 16) | 0)) };
  const { report, start } = await runImport(t, {
    ...game.server(),
    'world/level.dat': dat(level),
    ...game.entities(0, 0, [
      dropped('apple', 1),
      dropped('apple', 1),
      dropped('elytra', 2, { PickupDelay: short(32_767) }),
      dropped('bone', 3, { Age: 2 ** 31 - 1 }),
      dropped('air', 4, { Age: short(-32_768) }),
    ]),
    ...game.player('Alice', { ...holding('stick'), Health: float(40) }),
    ...game.player('Alice', holding('beacon'), `{${offlineId('Alice')}}`),
  });
  assert.match(
    listed(report, 'Left out: entities'),
    /^copies under one id: 1, items on display.*: 1$/,
  );
  assert.match(listed(report, 'Left out of chunks'), /longer lives of dropped items: 1/);
  assert.equal(listed(report, 'Left out of players'), 'health beyond 20: 1');
  const alice = await (await start()).join('Alice');
  await alice.packet('window_items');
  assert.deepEqual(filled(alice.checker.windows.inventory), ['36: 1 stick']);
  const items = () => alice.checker.entities.ofType('item').map((it) => it.metadata.item);
  await alice.server.ticks(2);
  await alice.until('the old bone to go', () => items().length === 1 && items()[0]);
  assert.deepEqual(items(), [{ name: 'apple', count: 2 }]);
});
