// Real clients in several worlds, and that no item is made or lost on the way between them,
// whenever the server is killed. TERRANE_KILLS sets the number of kills.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Vec3 } from 'vec3';

import { startServer } from '../harness/index.js';

const KILLS = Number(process.env.TERRANE_KILLS ?? 4);
const WORLDS = ['overworld', 'the_nether', 'arena'];
const MOVERS = ['Ada', 'Bo', 'Cy'];
/** What each mover starts with: items that stack to 64, to 16 and not at all. */
const KIT = { diamond: 100, ender_pearl: 40, iron_sword: 3 };
/** Each world has a chest here, high above any terrain. */
const CHEST = new Vec3(8, 200, 8);
const BESIDE_CHEST = [8.5, 200, 10.5];

const pick = (list) => list[Math.floor(Math.random() * list.length)];

/** How many there are of each item in some stacks. */
function tally(stacks) {
  const totals = {};
  for (const { name, count } of stacks.filter(Boolean)) totals[name] = (totals[name] ?? 0) + count;
  return totals;
}

test('mineflayer stands, and sees the right blocks, in each kind of dimension', async (t) => {
  const server = await startServer(t, { 'world.seed': 1, 'world.game_mode': 'survival' });
  const player = await server.joinBot('Ada');
  const { bot } = player;
  const blockAt = (x, y, z) => player.until('a chunk', () => bot.blockAt(new Vec3(x, y, z)));

  await player.teleport(0.5, 128, 0.5, 'the_nether');
  assert.deepEqual([bot.game.dimension, bot.game.minY, bot.game.height], ['the_nether', 0, 256]);
  for (const y of [0, 127]) assert.equal((await blockAt(0, y, 0)).name, 'bedrock');
  await player.walkTo(() => ({ x: 6.5, y: 128, z: 0.5 }), 1);
  await server.command('execute in the_nether if entity @a[x=6,y=128,z=0,distance=..3]', /passed/);

  await player.teleport(0.5, 70, 0.5, 'the_end');
  await player.until('the landing', () => bot.entity.onGround);
  const feet = bot.entity.position;
  assert.equal(bot.game.dimension, 'the_end');
  assert.equal((await blockAt(feet.x, feet.y - 1, feet.z)).name, 'end_stone');

  await player.teleport(0.5, -60, 0.5);
  assert.deepEqual([bot.game.dimension, bot.game.minY, bot.game.height], ['overworld', -64, 384]);
  assert.equal((await blockAt(0, -61, 0)).name, 'grass_block');
});

test('a client follows into a copy of its world, and back out when that is removed', async (t) => {
  const server = await startServer(t);
  const player = await server.joinBot('Ada');
  const isThere = (name) =>
    player.until(name, () => player.bot.blockAt(new Vec3(2, -60, 2))?.name === name);
  await server.run('setblock 2 -60 2 gold_block');
  await server.command('world copy overworld arena', /^Copied/);
  await server.run('setblock 2 -60 2 glass');
  await isThere('glass');

  await player.teleport(0.5, -60, 0.5, 'arena');
  await isThere('gold_block');
  assert.equal(player.checker.chunks.world, 'minecraft:arena');
  await server.command('world remove arena', /^Removed/);
  await isThere('glass');
  assert.equal(player.checker.chunks.world, 'minecraft:overworld');
});

/** Puts some of one item into the chest of the mover's world, or takes some out. */
async function trade({ bot }) {
  const chest = await bot.openContainer(bot.blockAt(CHEST));
  const puts = chest.containerItems().length === 0 || Math.random() < 0.5;
  const stack = pick(puts ? chest.items() : chest.containerItems());
  if (stack) {
    const count = Math.ceil(Math.random() * stack.count);
    // Another mover may have been quicker.
    await chest[puts ? 'deposit' : 'withdraw'](stack.type, null, count).catch(() => {});
  }
  // Mineflayer waits for no answer, so without this the journey overtakes the clicks.
  await bot.waitForTicks(pick([0, 2, 2, 3]));
  // Half of the journeys begin with the chest still open.
  if (Math.random() < 0.5) chest.close();
}

/** Trades and travels until the connection ends, and counts the journeys. */
async function keepMoving(mover, progress) {
  const { bot, checker } = mover;
  for (;;) {
    await mover.until('the chest', () => bot.blockAt(CHEST)?.name === 'chest');
    await trade(mover);
    const world = pick(WORLDS.filter((name) => `minecraft:${name}` !== checker.chunks.world));
    const from = checker.log.length;
    bot.chat(`/execute in ${world} run tp @s ${BESIDE_CHEST.join(' ')}`);
    await mover.packet('respawn', from);
    await mover.packet('position', from);
    progress.journeys++;
  }
}

/** Every stack that the movers and the chests hold, by place. */
async function takeStock(server, movers) {
  const stock = {};
  for (const { name, checker } of movers) {
    stock[name] = [...checker.windows.inventory, checker.windows.cursor];
  }
  const counter = await server.join('Counter');
  for (const world of WORLDS) {
    await counter.teleport(...BESIDE_CHEST, world);
    stock[world] = (await counter.open(CHEST)).own;
    counter.closeMenu();
  }
  await counter.quit();
  await server.command('execute if entity @e[type=item]', /^Test failed/);
  return stock;
}

test('items that are carried between three worlds are all there after every SIGKILL', async (t) => {
  assert.ok(Number.isInteger(KILLS) && KILLS > 0, 'TERRANE_KILLS should be a positive number');
  const server = await startServer(t, { 'world.game_mode': 'survival' });
  const joinMovers = () => Promise.all(MOVERS.map((name) => server.joinBot(name)));
  for (const world of ['overworld', 'the_nether']) {
    const lines = ['forceload add 8 8', 'fill 4 199 4 12 199 12 stone', 'setblock 8 200 8 chest'];
    await server.run(
      ...[...lines, 'forceload remove all'].map((it) => `execute in ${world} run ${it}`),
    );
  }
  await server.command('world copy overworld arena', /^Copied/);
  let movers = await joinMovers();
  for (const [index, mover] of movers.entries()) {
    const gifts = Object.entries(KIT).map((item) => `give ${mover.name} ${item.join(' ')}`);
    await server.run(`op ${mover.name}`, ...gifts);
    await mover.teleport(...BESIDE_CHEST, WORLDS[index]);
  }
  await server.command('save-all', /^Saved the game/);

  const expected = tally(
    MOVERS.flatMap(() => Object.entries(KIT).map(([name, count]) => ({ name, count }))),
  );
  const progress = { journeys: 0 };
  const seen = { worlds: new Set(), stocks: new Set() };
  for (let kill = 1; kill <= KILLS; kill++) {
    let isKilled = false;
    /** @type {unknown} */
    let failure;
    for (const mover of movers) {
      keepMoving(mover, progress).catch((error) => (failure ??= isKilled ? undefined : error));
    }
    // Saves, copies and removals follow each other without a pause, so they fall anywhere.
    const enough = progress.journeys + 2 * MOVERS.length + Math.floor(Math.random() * 6);
    while (progress.journeys < enough) {
      await server.run(
        'save-all',
        `world copy ${pick(WORLDS)} spare temporary`,
        'world remove spare',
      );
      assert.ifError(failure);
    }
    server.send(`world copy ${pick(WORLDS)} spare temporary`, 'save-all', 'save-all');
    const killAt = performance.now() + Math.random() * 100;
    await server.until('the moment to kill', () => performance.now() >= killAt);
    isKilled = true;
    await server.kill();

    await server.start();
    movers = await joinMovers();
    const stock = await takeStock(server, movers);
    const totals = Object.fromEntries(
      Object.entries(stock).map(([place, it]) => [place, tally(it)]),
    );
    assert.deepEqual(
      tally(Object.values(stock).flat()),
      expected,
      `kill ${kill}: ${JSON.stringify(totals)}`,
    );
    assert.deepEqual(
      server.program.stdout.filter((line) => /\/ERROR\]/.test(line)),
      [],
    );
    seen.stocks.add(JSON.stringify(totals));
    for (const { checker } of movers) seen.worlds.add(checker.chunks.world);
  }
  assert.ok(seen.stocks.size > KILLS / 2 && seen.worlds.size > 1, 'the saves held too few moves');
  t.diagnostic(`${KILLS} kills in ${progress.journeys} journeys, with ${seen.stocks.size} stocks`);
});
