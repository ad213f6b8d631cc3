// Where an import has no terrain, and what the source has more than once.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { dat, ints, regions } from './anvil.js';
import { Game, floor, listed, place, runImport } from './old-server.js';

const game = new Game('1.21.4');
const entities = (...chunks) =>
  regions(
    'world/entities',
    chunks.map(([x, z, Entities]) => [x, z, { DataVersion: game.DataVersion, Entities }]),
  );

test('nobody falls out at the edge of an import, or where a chunk was skipped', async (t) => {
  const unfinished = { ...game.chunk(1, 0, floor), Status: 'minecraft:noise' };
  const pig = (at) => ({ id: 'minecraft:pig', Pos: place(at % 2 ? 0.5 : 15.5, 64, 0.5 + at / 3) });
  const { start } = await runImport(t, {
    ...game.server(),
    ...game.terrain([0, 0, game.home()], [1, 0, unfinished]),
    ...entities([0, 0, Array.from({ length: 40 }, (_, at) => pig(at))]),
    ...game.player('Lost', { Pos: place(20.5, 64, 4.5) }),
  });
  const server = await start();
  const lost = await server.join('Lost');
  assert.deepEqual(lost.checker.entities.self.position, { x: 2.5, y: 64, z: 3.5 });

  const bot = await server.joinBot('Walker');
  await server.run('tp Walker 14.5 64 12.5 -90 0', 'summon pig -8 70 8', 'give Walker stone');
  await server.until('the teleport', () => bot.bot.entity.position.x > 14);
  bot.bot.setControlState('forward', true);
  await server.until('the wall', () => bot.bot.entity.position.x > 15.6);
  await bot.bot.tossStack(bot.bot.inventory.items()[0]);
  await server.run('tick sprint 2000');
  await server.logged(/^Sprint completed/);
  await server.command('execute if entity @e[type=pig,x=-99,y=64,z=-99,dx=200,dy=9,dz=200]', /41$/);
  await server.command('execute if entity @a[name=Walker,x=15,y=64,z=12,dx=0]', /^Test passed/);
});

test('a void world stays one, and an import can change between void and barrier', async (t) => {
  const level = game.levelData();
  const settings = { layers: [{ block: 'minecraft:air', height: 1 }] };
  const overworld = { generator: { type: 'minecraft:flat', settings } };
  level.Data.WorldGenSettings = { dimensions: { 'minecraft:overworld': overworld } };
  const { report, start } = await runImport(t, { ...game.server(), 'world/level.dat': dat(level) });
  assert.match(report, /The source is a void world/);
  const server = await start();
  await server.join('Alice');
  await server.command('execute if block 20 64 4 air', /^Test passed/);
  await server.restart({ 'world.generator': 'barrier' });
  await server.join('Alice');
  await server.command('execute if block 20 64 4 barrier if block 5 64 4 chest', /^Test passed/);
});

test('an entity that is in two chunks, or also under a player, is imported once', async (t) => {
  const pig = (x) => ({ id: 'minecraft:pig', Pos: place(x, 64, x), UUID: ints(0, 0, 0, 1) });
  const drop = (x) => ({
    id: 'minecraft:item',
    Pos: place(x, 64, x),
    Item: game.item('diamond', 9),
    UUID: ints(0, 0, 0, 2),
  });
  const { report, start } = await runImport(t, {
    ...game.server(),
    ...entities([0, 0, [pig(14), drop(14)]], [-1, -1, [pig(-14), drop(-14)]]),
    ...game.player('Alice', { ...game.alice(), RootVehicle: { Entity: pig(4) } }),
  });
  assert.equal(listed(report, 'Left out: entities'), 'copies under one id: 3');
  assert.equal(listed(report, 'Creatures'), 'pig: 1');
  const server = await start();
  await server.join('Alice');
  await server.command('kill @e[type=!player]', /^Killed 2 entities/);
});

test('a world without its server checks logins unless its players have offline ids', async (t) => {
  const world = { ...game.level(), ...game.terrain([0, 0, game.home()]) };
  const owner = game.player('Owner', game.alice(), '069a79f4-44e9-4726-a5be-fca90e38aaf5');
  const { start } = await runImport(t, { ...world, ...owner });
  await (await start({ 'network.auth': undefined })).logged(/^Logins are checked/);
});

test('changes deep in an item are counted', async (t) => {
  const components = {
    'minecraft:enchantments': { levels: { 'minecraft:sharpness': 1000 } },
    'minecraft:tool': { rules: [{ blocks: 'minecraft:stone', sparks: true }], heat: 3 },
  };
  const tag = { Enchantments: [{ id: 'minecraft:looting', lvl: -1 }] };
  const Inventory = [
    { ...game.item('stick', 1, 0), components },
    { ...game.item('stick', 1, 1), tag },
  ];
  const files = { ...game.server(), ...game.player('Alice', { ...game.alice(), Inventory }) };
  const losses = listed((await runImport(t, files, ['--dry-run'])).report, 'Left out of items');
  for (const loss of ['beyond 255', 'below 1', 'tool: sparks', 'tool: heat']) {
    assert.ok(losses.includes(`${loss}: 1`), losses);
  }
});
