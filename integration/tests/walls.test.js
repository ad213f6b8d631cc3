// The server decides on walls. Mineflayer's physics, which owes nothing to ours, is never put back.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { LaggyLine, runProgram, startServer } from '../harness/index.js';

const FLOOR = -60;
/** The course is a walled square. Mineflayer's sums round badly where they cross a power of two. */
const [CORNER, SIDE] = [320, 14];
/** How long each bot walks. `WALK_TICKS` and `WALK_SEED` search further. */
const TICKS = Number(process.env.WALK_TICKS ?? 300);
const SEED = Number(process.env.WALK_SEED ?? 1);
const FACINGS = ['north', 'east', 'south', 'west'];

/** Each is a column of blocks, from the floor's own layer up. `?` stands for a facing. */
const OBSTACLES = [
  ['stone', 'stone'],
  ['stone', 'stone', 'stone'],
  ['stone', 'stone_slab'],
  ['stone', 'air', 'stone_slab[type=top]'],
  ['stone', 'air', 'air', 'stone'],
  ['blue_ice', 'air', 'iron_trapdoor[half=top]'],
  ['stone', 'oak_stairs[facing=?]'],
  ['stone', 'oak_stairs[facing=?,shape=outer_left]', 'air', 'oak_stairs[facing=?,half=top]'],
  ['stone', 'oak_fence[north=true,east=true]'],
  ['cobblestone_wall[south=low]'],
  ['stone', 'glass_pane[west=true]', 'iron_bars[north=true,south=true]'],
  ['stone', 'oak_door[facing=?]', 'oak_door[facing=?,half=upper]'],
  ['stone', 'oak_trapdoor[facing=?,open=true]'],
  ['stone', 'ladder[facing=?]', 'ladder[facing=?]', 'ladder[facing=?]'],
  ['stone', 'scaffolding', 'scaffolding'],
  ['stone', 'bamboo', 'bamboo'],
  ['stone', 'pointed_dripstone'],
  ['stone', 'white_carpet'],
  ['stone', 'snow[layers=4]'],
  ['stone', 'red_bed[facing=?]'],
  ['stone', 'chest'],
  ['stone', 'shulker_box'],
  ['stone', 'cobweb'],
  ['stone', 'powder_snow'],
  ['water', 'water', 'water'],
  ['water', 'lily_pad'],
  ['hopper'],
  ['soul_sand'],
  ['honey_block'],
  ['slime_block'],
  ['air'],
];

/** Numbers from 0 to 1 that follow from a seed. */
function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

const pick = (random, choices) => choices[Math.floor(random() * choices.length)];
const anyPlace = (random) => [0, 1].map(() => CORNER + Math.floor(random() * SIDE));

/** The commands that replace what stands in one place of the course. */
function obstacle(random, [x, z]) {
  const [column, facing] = [pick(random, OBSTACLES), pick(random, FACINGS)];
  return [0, 1, 2, 3].map((up) => {
    const block = (column[up] ?? 'air').replace('?', facing);
    return `setblock ${x} ${FLOOR - 1 + up} ${z} ${block}`;
  });
}

function course(random) {
  const [near, far] = [CORNER, CORNER + SIDE - 1];
  return [
    `forceload add ${near - 1} ${near - 1} ${far + 1} ${far + 1}`,
    `fill ${near - 1} ${FLOOR} ${near - 1} ${far + 1} ${FLOOR + 7} ${far + 1} bedrock`,
    `fill ${near} ${FLOOR} ${near} ${far} ${FLOOR + 6} ${far} air`,
    ...Array.from({ length: 110 }, () => obstacle(random, anyPlace(random))).flat(),
  ];
}

/** Has a bot press keys and turn at random. The record says what it has done so far. */
function wander({ bot }, random) {
  const record = { ticks: 0, blocks: 0, bumps: 0, trail: [] };
  bot.on('physicsTick', () => {
    const { position, isCollidedHorizontally } = bot.entity;
    record.blocks += position.distanceTo(record.trail.at(-1) ?? position);
    record.bumps += Number(isCollidedHorizontally);
    record.trail.push(position.clone());
    if (record.ticks++ % 6 > 0) return;
    const chances = { forward: 0.9, left: 0.2, jump: 0.5, sprint: 0.7, sneak: 0.1 };
    for (const [key, chance] of Object.entries(chances)) {
      bot.setControlState(key, random() < chance);
    }
    bot.look(bot.entity.yaw + 3 * (random() - 0.5), 0, true);
  });
  return record;
}

test('random walks over a changing obstacle course are never set back, with or without lag', async (t) => {
  const server = await startServer(t, { 'world.game_mode': 'survival' });
  const line = await LaggyLine.to(t, server);
  const random = seeded(SEED);
  const replies = await server.run(
    'gamerule fall_damage false',
    'gamerule drowning_damage false',
    ...course(random),
  );
  assert.deepEqual(
    replies.filter((reply) => /<--\[HERE\]|not loaded/.test(reply)),
    [],
  );
  const walkers = await Promise.all(
    [server.port, line.port].flatMap((port) =>
      ['A', 'B', 'C'].map((name) => server.joinBot(`${name}${port}`, port)),
    ),
  );
  for (const walker of walkers) {
    const [x, z] = anyPlace(random);
    await walker.teleport(x + 0.5, FLOOR + 4, z + 0.5);
  }
  const starts = walkers.map((walker) => walker.checker.log.length);
  const records = walkers.map((walker, index) => wander(walker, seeded(100 * SEED + index)));
  const assertNoSetback = () => {
    for (const [index, walker] of walkers.entries()) {
      const [setback] = walker.packets('position', starts[index]);
      if (!setback) continue;
      const { trail } = records[index];
      const at = trail.findIndex(
        ({ x, y, z }) => x === setback.x && y === setback.y && z === setback.z,
      );
      assert.fail(`${walker.name} was set back on the way ${trail.slice(at, at + 2).join(' to ')}`);
    }
  };
  line.degrade();
  while (records.some(({ ticks }) => ticks < TICKS)) {
    await server.run(...obstacle(random, anyPlace(random)));
    await server.ticks(2);
    assertNoSetback();
  }
  // A chat line goes through the same stalls as a setback that is still on its way.
  await server.run('say finished');
  await Promise.all(walkers.map((walker) => walker.heard(/finished$/)));
  assertNoSetback();

  const total = (key) => Math.round(records.reduce((sum, record) => sum + record[key], 0));
  t.diagnostic(`${total('ticks')} moves, ${total('blocks')} blocks, ${total('bumps')} bumps`);
  assert.ok(total('blocks') > TICKS / 3 && total('bumps') > TICKS / 3 && line.bursts >= 3);
});

for (const mode of ['survival', 'creative']) {
  test(`terrane bots in ${mode} mode get over hills and are never set back`, async (t) => {
    const world = { 'world.generator': 'hills', 'world.seed': 1, 'world.game_mode': mode };
    const server = await startServer(t, world);
    const watcher = await server.join('Watcher');
    // Whatever the seed makes of the spawn, there is a step in each bot's way.
    const { x, y, z } = watcher.checker.entities.self.position;
    const [east, south] = [x, z].map(Math.floor);
    for (const [from, to] of [
      [-8, -1],
      [1, 8],
    ]) {
      await server.run(
        `fill ${east + from} ${y} ${south - 8} ${east + to} ${y} ${south + 8} stone`,
      );
    }
    const options = '--count 8 --groups 4 --spacing 60 --seconds 6 --json --quiet'.split(' ');
    const running = runProgram(t, ['bots', '--connect', `127.0.0.1:${server.port}`, ...options]);
    const distance = mode === 'creative' ? 25 : 1.5;
    await watcher.until('a bot to get over the step', () => {
      const position = watcher.checker.entities.player('bot0')?.position;
      return position && Math.abs(position.x - x) > distance;
    });
    const report = JSON.parse((await running).stdout.join('\n'));
    assert.deepEqual([report.joined, report.failed, report.setbacks], [8, 0, 0]);
  });
}
