// The examples bedwars, essentials, guard and edit, installed together and used by real clients.

import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Vec3 } from 'vec3';

import { plainText, startServer, withExamples } from '../harness/index.js';

const FLOOR = -40;

async function startNetwork(t) {
  const folder = await withExamples(t, 'bedwars', 'essentials', 'guard', 'edit');
  return startServer(t, { 'world.game_mode': 'survival' }, folder);
}

const count = ({ bot }, name) => bot.inventory.count(bot.registry.itemsByName[name].id, null);
const first = (viewer, type) => viewer.until(type, () => viewer.checker.entities.ofType(type)[0]);

async function say(player, line, answer) {
  const from = player.checker.chat.lines.length;
  player.bot.chat(line);
  await player.heard(answer, from);
}

async function enterHub(server, name) {
  const player = await server.joinBot(name);
  player.bot.chat('/bedwars');
  await player.until('the compass', () => count(player, 'compass'));
  await player.landed();
  return player;
}

/** Red clicks the figure, and blue uses the compass. */
async function beginMatch(red, blue) {
  red.useEntity(await first(red, 'mannequin'));
  await red.heard(/1 of 2 players/);
  blue.bot.activateItem();
  await blue.until('the menu', () => blue.bot.currentWindow?.slots[3]);
  blue.bot.clickWindow(3, 0, 0).catch(() => {}); // The window closes under the click.
  for (const player of [red, blue]) {
    await player.until('the sword', () => count(player, 'wooden_sword'));
    await player.landed();
  }
}

async function buyWool(red) {
  await red.walkTo(() => ({ x: 22.5, z: -2.5 }), 0.6);
  await red.until('iron', () => count(red, 'iron_ingot') >= 4);
  red.useEntity(red.checker.entities.ofType('villager').find(({ position }) => position.x > 0));
  await red.until('the shop', () => red.bot.currentWindow?.slots[0]);
  red.bot.clickWindow(0, 0, 0).catch(() => {});
  await red.until('wool', () => red.bot.currentWindow.items().some((it) => it.name === 'red_wool'));
  red.bot.closeWindow(red.bot.currentWindow);
}

async function breakBlueBed(red) {
  await red.walkTo(() => ({ x: 22.5, z: 0.5 }), 0.6);
  await red.walkTo(() => ({ x: -22, z: 0.5 }), 0.6);
  await red.bot.dig(red.bot.blockAt(new Vec3(-24, FLOOR, 2)));
  await red.heard(/has broken the blue bed/);
}

/** Blue dies of the blows, or of the fall that they lead to. */
async function win(red, blue) {
  while (blue.health > 0) {
    const body = red.checker.entities.player(blue.name);
    if (body?.position.y >= FLOOR) {
      if (red.bot.entity.position.distanceTo(body.position) > 3.5) {
        const { x, z } = body.position;
        await red.walkTo(() => ({ x, z }), 3);
      }
      red.write('attack', { entityId: body.id });
    }
    await red.server.ticks(13);
  }
  await red.heard(/Team red wins!/);
  await red.until('the hub', () => count(red, 'compass'));
}

test('two BedWars matches are played to the end at once, through a reload', async (t) => {
  const server = await startNetwork(t);
  await server.run('bedwars setup');
  await server.logged(/BedWars is ready/);
  // The map gets a bridge, as an operator would give it one.
  const inMap = 'execute in bedwars:map run';
  await server.run(`${inMap} /pos1 -20 ${FLOOR - 1} -1`, `${inMap} /pos2 20 ${FLOOR - 1} 1`);
  await server.run('//set oak_planks');
  await server.logged(/123 blocks are done/);

  const matches = [];
  for (const names of [
    ['Ann', 'Bob'],
    ['Cat', 'Dan'],
  ]) {
    const pair = [await enterHub(server, names[0]), await enterHub(server, names[1])];
    await beginMatch(...pair);
    matches.push(pair);
  }
  await Promise.all(matches.map(([red]) => buyWool(red).then(() => breakBlueBed(red))));
  const from = server.log().length;
  appendFileSync(join(server.folder, 'plugins/bedwars/play.luau'), '-- A change.\n');
  await server.logged(/[Rr]eloaded.* bedwars/, from);
  await Promise.all(matches.map(([red, blue]) => win(red, blue)));

  const [[ann, bob]] = matches;
  const board = () => ann.checker.entities.ofType('text_display')[0]?.metadata.text;
  await ann.until(
    'the leaders',
    () => board() && /Ann: 1/.test(plainText(board())) && /Cat: 1/.test(plainText(board())),
  );
  await say(ann, '/balance', /You have 150 coins/);
  bob.bot.respawn();
  await bob.until('the hub', () => count(bob, 'compass'));
  const plugins = await server.run('plugins');
  assert.equal(
    plugins.filter((line) => /^\w+\s+.*running\s+0 /.test(line)).length,
    4,
    plugins.join('\n'),
  );
});

test('a muted player cannot whisper, and a vanished one is in no packet to others', async (t) => {
  const server = await startNetwork(t);
  const [ann, bob] = [await server.joinBot('Ann'), await server.joinBot('Bob')];
  await server.run('mute Bob', 'op Ghost');
  await server.logged(/Bob is muted/);
  for (const line of ['/msg Ann psst', '/w Ann psst', '/tell Ann psst', 'psst']) {
    await say(bob, line, /You are muted/);
  }

  let ghost = await server.joinBot('Ghost');
  await say(ghost, '/nick Spook', /You are ~Spook/);
  await say(ghost, '/vanish', /You have vanished/);
  await ann.until(
    'the ghost to go',
    () => !ann.checker.entities.player('Ghost') && ann.checker.entities.others.size === 1,
  );
  const from = ann.checker.log.length;
  const ids = [];
  for (const visit of [1, 2]) {
    ids.push(ghost.checker.entities.self.id);
    await server.run(
      'give Ghost diamond_sword',
      'gamemode creative Ghost',
      'gamemode survival Ghost',
    );
    await ghost.walkTo(() => ({ x: 3 * visit, z: 3 }), 1);
    ghost.bot.swingArm('right');
    await say(ann, '/list', /There are 2 of/);
    await say(ann, '/tpa @a[name=!Ann,name=!Bob,limit=1]', /No player|not allowed/);
    assert.deepEqual(
      (await ann.bot.tabComplete('/msg ')).map((it) => it.match).filter((it) => /^\w/.test(it)),
      ['Ann', 'Bob'],
    );
    assert.equal((await server.status()).players.online, 2);
    await ghost.quit();
    ghost = await server.joinBot('Ghost');
  }
  await server.run('kill Ghost');
  await server.ticks(120);
  ids.push(ghost.checker.entities.self.id);

  const { uuid } = ghost.checker.entities.self;
  for (const { name, fields } of ann.checker.log.slice(from)) {
    const text = JSON.stringify(fields, (_, value) => (typeof value === 'bigint' ? '' : value));
    assert.ok(
      !/Ghost|Spook|psst/.test(text) && !text.includes(uuid) && !ids.includes(fields.entityId),
      `${name}: ${text}`,
    );
  }
  assert.ok(!ann.checker.chat.lines.some((line) => line.text.includes('psst')));
});

test('nothing that a stranger does changes or takes anything in a guarded area', async (t) => {
  const server = await startNetwork(t);
  const eve = await server.joinBot('Eve');
  await eve.teleport(2.5, -60, 2.5);
  const blocks = {
    '3 -60 1': 'chest',
    '1 -60 3': 'oak_trapdoor[open=false]',
    '4 -60 2': 'dirt',
    '2 -60 0': 'oak_sign',
  };
  await server.run(
    'guard define town 0 -64 0 15 0 15',
    ...Object.entries(blocks).map(([at, block]) => `setblock ${at} ${block}`),
    'summon item_frame 3 -60 2 {Facing:4b,Item:{id:"diamond"}}',
    'summon armor_stand 2.5 -60 4.5 {equipment:{chest:{id:"iron_chestplate"}}}',
    'summon pig 0.5 -60 2.5 {NoAI:1b,Health:1f}',
    ...['stone', 'armor_stand', 'bow', 'arrow'].map((item) => `give Eve ${item}`),
    'op Ann',
  );
  const ann = await server.join('Ann');
  await ann.teleport(2.5, -60, 1.5);
  await server.run('give Ann emerald');
  await ann.click(36, 'drop');
  await ann.quit();
  const emerald = await first(eve, 'item');

  for (const type of ['item_frame', 'armor_stand', 'pig']) {
    const target = await first(eve, type);
    eve.useEntity(target);
    for (let hit = 0; hit < 3; hit++) eve.write('attack', { entityId: target.id });
  }
  for (const at of Object.keys(blocks)) {
    const block = eve.bot.blockAt(new Vec3(...at.split(' ').map(Number)));
    await eve.bot.activateBlock(block);
    if (block.name === 'dirt') await eve.bot.dig(block);
  }
  for (const item of ['stone', 'armor_stand']) {
    await eve.equip(item);
    await eve.bot.activateBlock(eve.bot.blockAt(new Vec3(1, -61, 1)));
  }
  await eve.equip('bow');
  await eve.bot.lookAt(new Vec3(0.5, -59.5, 2.5), true);
  eve.bot.activateItem();
  await server.ticks(25);
  eve.bot.deactivateItem();
  await eve.teleport(emerald.position.x, -60, emerald.position.z);
  await server.ticks(60);

  for (const [at, block] of Object.entries({ ...blocks, '1 -60 1': 'air' })) {
    await server.command(`execute if block ${at} ${block}`, /^Test passed/);
  }
  const { entities } = eve.checker;
  assert.deepEqual(
    ['item_frame', 'armor_stand', 'pig', 'item'].map((type) => entities.ofType(type).length),
    [1, 1, 1, 1],
  );
  const { item, rotation = 0 } = entities.ofType('item_frame')[0].metadata;
  assert.deepEqual(
    [item.name, rotation, entities.ofType('armor_stand')[0].equipment.chest],
    ['diamond', 0, 'iron_chestplate'],
  );
  assert.deepEqual([...eve.packets('open_window'), ...eve.packets('open_sign_entity')], []);
  assert.deepEqual(
    ['emerald', 'stone', 'armor_stand'].map((name) => count(eve, name)),
    [0, 1, 1],
  );
});

test('an edit goes on after a SIGKILL, and its undo brings every chest back full', async (t) => {
  const server = await startNetwork(t);
  const places = [5, 1000, 2000, 3990].map((x) => ({ x, y: -60, z: 3 }));
  let ann = await server.join('Ann');
  await server.run('gamemode creative Ann');
  for (const chest of places) {
    await ann.teleport(chest.x + 0.5, -60, 1.5);
    await server.run(`setblock ${chest.x} -60 3 chest`, 'give Ann diamond 9');
    await ann.open(chest);
    await ann.click(54, 'shift');
  }
  await ann.quit();
  await server.run('//pos1 0 -60 0', '//pos2 3999 -51 249');
  await server.run('//set stone', 'save-all');
  const hadEnded = server.log().some((line) => /blocks are done/.test(line));
  await server.kill();
  assert.ok(!hadEnded, 'the edit must be under way in the save');
  await server.start();
  await server.logged(/10000000 blocks are done/);
  ann = await server.join('Ann');
  await server.command('execute if block 3990 -60 3 stone', /^Test passed/);
  await server.run('//undo');
  await server.logged(/The edit is undone/);
  for (const chest of places) {
    await ann.teleport(chest.x + 0.5, -60, 1.5);
    assert.equal((await ann.open(chest)).own[0].count, 9);
  }
});
