// Every kind of state survives a stop, and a crash that follows a save.

import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { startServer, temporaryFolder, withPlugins } from '../harness/index.js';

const FAR = 5000;

/** Changes every kind of state, in three regions, with one player online and one gone. */
async function changeEverything(server) {
  const [stayer, leaver] = await Promise.all([server.join('Stayer'), server.join('Leaver')]);
  await leaver.teleport(-FAR, -60, 0);
  leaver.dig({ x: -FAR + 1, y: -61, z: 1 });
  await leaver.quit();
  stayer.move({ x: 3.25, y: -60, z: 4.75 });
  stayer.hold('gold_block');
  stayer.placeOn({ x: 2, y: -61, z: 2 });
  await stayer.settle();
  await server.run(
    'op Stayer',
    'time set 100000',
    `forceload add ${FAR} 0`,
    `setblock ${FAR} 0 0 stone`,
    'summon cow 6.5 -60 6.5 {NoAI:1b}',
    'summon pig 7 -60 7',
    'summon sheep 8 -60 8',
    'kill @e[type=sheep]',
    'scoreboard objectives add coins dummy',
    'scoreboard objectives setdisplay sidebar coins',
    'scoreboard players set Leaver coins -3',
    'team add red',
    'team join red Stayer',
    'tag Stayer add saved',
  );
}

async function assertEverythingIsBack(server) {
  // First, because forced chunks load before `Done`.
  await server.command(`execute if block ${FAR} 0 0 stone`, /^Test passed/);
  const [stayer, leaver] = await Promise.all([server.join('Stayer'), server.join('Leaver')]);
  const { chunks, entities, scoreboard } = stayer.checker;
  assert.deepEqual(entities.self.position, { x: 3.25, y: -60, z: 4.75 });
  assert.equal(chunks.blockAt({ x: 2, y: -60, z: 2 }), 'gold_block');
  assert.deepEqual(leaver.checker.entities.self.position, { x: -FAR, y: -60, z: 0 });
  assert.equal(leaver.checker.chunks.blockAt({ x: -FAR + 1, y: -61, z: 1 }), 'air');

  stayer.placeOn({ x: 2, y: -60, z: 2 });
  await stayer.settle();
  assert.equal(chunks.blockAt({ x: 2, y: -59, z: 2 }), 'gold_block', 'the hand should hold gold');
  await stayer.command('tag @s list', /saved/);

  assert.deepEqual(
    entities.ofType('cow').map((cow) => cow.position),
    [{ x: 6.5, y: -60, z: 6.5 }],
  );
  await server.command('kill @e[type=!player]', /^Killed 2 entities$/);
  assert.deepEqual(
    [scoreboard.score('Leaver', 'coins'), scoreboard.teamOf.get('Stayer')],
    [-3, 'red'],
  );
  const ticks = Number((await stayer.packet('update_time')).clockUpdates[0].totalTicks);
  assert.ok(ticks >= 100_000 && ticks < 110_000, `the time is ${ticks}`);
}

/** Waits until a save that began after now is on disk. */
async function autosaved(server) {
  const manifests = () =>
    readdirSync(join(server.folder, 'save')).filter((name) => name.endsWith('.manifest'));
  const before = new Set(manifests());
  const after = new Set();
  // A save under way, and compactions on either side of it, also write a manifest each.
  await server.until('an autosave', () => {
    for (const name of manifests()) if (!before.has(name)) after.add(name);
    return after.size >= 4;
  });
}

test('stop saves every kind of state', async (t) => {
  const server = await startServer(t, { 'save.interval_seconds': 0 });
  await changeEverything(server);
  await server.restart();
  await assertEverythingIsBack(server);
});

for (const parallel of [true, false]) {
  test(`save-all puts every kind of state beyond SIGKILL, with save.parallel = ${parallel}`, async (t) => {
    const server = await startServer(t, { 'save.interval_seconds': 0, 'save.parallel': parallel });
    await changeEverything(server);
    await server.command('save-all', /^Saved the game$/);
    await server.run('scoreboard players set Leaver coins 99', 'setblock 2 -60 2 dirt');
    await server.kill();
    await server.start();
    await assertEverythingIsBack(server);
  });
}

test('autosave puts every kind of state beyond SIGKILL', async (t) => {
  const server = await startServer(t, { 'save.interval_seconds': 1 });
  await changeEverything(server);
  await autosaved(server);
  await server.kill();
  await server.start();
  await assertEverythingIsBack(server);
});

/** It is copied into the kept shards, so they also show that a plugin of their day still runs. */
const KEEPER = `
local terrane = require("@terrane")
terrane.plugin({ api = 1, data_version = 3 })
local HERE, AWAY = { x = 0, y = -60, z = 0 }, { x = 0, y = -60, z = ${FAR} }

terrane.command("keep", function(ctx, call)
	ctx:set_data(call.sender, "purse", { coins = 7 })
	ctx:set_data(HERE, "owner", "Keeper")
	ctx:give({ x = -2, y = -60, z = 2 }, { item = "emerald", count = 70, name = "Prize" })
	ctx:schedule("hoard", nil, { on = "global" })
	ctx:schedule("breed", nil, { on = AWAY })
	ctx:schedule("tell", "later", { on = HERE, delay = 1e6, key = "later" })
end)
terrane.task("hoard", function(ctx)
	ctx:set_data("global", "hoard", { 1, 2.5, "three" })
end)
terrane.task("breed", function(ctx)
	local goat = ctx:spawn("goat", AWAY, { no_ai = true })
	ctx:set_data(goat, "name", "Gerda")
	ctx:set_health(goat, 3)
	ctx:schedule("remember", goat, { on = "global" })
end)
terrane.task("remember", function(ctx, goat)
	ctx:set_data("global", "goat", goat)
	print("all is kept")
end)

terrane.command("recall", function(ctx, call)
	call:reply(table.concat({
		ctx:get_data(call.sender, "purse").coins,
		ctx:get_data(HERE, "owner"),
		table.concat(ctx:get_data("global", "hoard"), "+"),
		ctx:count_items({ x = -2, y = -60, z = 2 }, { item = "emerald", name = "Prize" }),
		math.round(ctx:remaining("later", HERE) / 1e5),
	}, " "))
	ctx:schedule("tell", "the goat", { on = ctx:get_data("global", "goat") })
end)
terrane.task("tell", function(ctx, what)
	print(what, "is", ctx:get_data(ctx.entity, "name"), "of health", ctx:get_status(ctx.entity).health)
end)
`;
const SIGN = { x: -2, y: -60, z: 0 };

/** Fills the kinds of record that `changeEverything` does not. It needs `KEEPER`. */
async function changeTheRest(server) {
  const keeper = await server.join('Keeper');
  keeper.hold('oak_sign');
  keeper.placeOn({ ...SIGN, y: -61 });
  await keeper.packet('open_sign_entity');
  const lines = { text1: 'Keep', text2: '', text3: '', text4: 'out ✓' };
  keeper.write('update_sign', { location: SIGN, isFrontText: true, ...lines });
  await keeper.handled();
  await server.run('setblock -2 -60 2 chest');
  await keeper.command('keep');
  await server.logged(/all is kept/);
  await server.run(
    'gamemode adventure Keeper',
    'experience set Keeper 12 levels',
    'give Keeper bow[enchantments={power:2},damage=9]',
    'gamerule keep_inventory true',
    'gamerule advance_weather false',
    'weather rain',
    'worldborder set 20000',
    'setworldspawn 9 -60 -9',
    'bossbar add keeper:bar "Bar"',
    'bossbar set keeper:bar value 42',
    'permission group keepers grant keys.*',
    'permission player Keeper join keepers',
  );
}

async function assertTheRestIsBack(server) {
  const [keeper, newcomer] = await Promise.all([server.join('Keeper'), server.join('Newcomer')]);
  await keeper.command('recall', /^7 Keeper 1\+2\.5\+three 70 10$/);
  await server.logged(/the goat\s+is\s+Gerda\s+of health\s+3$/);
  const sign = await keeper.until('the sign', () => keeper.checker.blockEntities.at(SIGN));
  assert.deepEqual(sign.front_text.messages, ['Keep', '', '', 'out ✓']);
  assert.deepEqual(newcomer.checker.entities.self.position, { x: 9.5, y: -60, z: -8.5 });
  await server.command('execute if entity @a[name=Keeper,gamemode=adventure]', /^Test passed/);
  await server.command('experience query Keeper levels', /has 12 experience levels/);
  await server.command('clear Keeper bow[enchantments={power:2},damage=9] 0', /^Found 1 /);
  await server.command('gamerule keep_inventory', /true$/);
  await server.command('worldborder get', /20000/);
  await server.command('bossbar get keeper:bar value', /value of 42$/);
  await server.command('permission player Keeper check keys.gate', /^Keeper has /);
  const rains = ({ reason }) => reason === 'start_raining';
  await keeper.until('the rain', () => keeper.packets('game_state_change').some(rains));
}

const KEPT = join(import.meta.dirname, '../saves');

// With KEEP_SHARD=NAME it also adds its shard to those below.
test("stop saves plugins' data and tasks, block entities, and the world's rules", async (t) => {
  const server = await startServer(t, {}, withPlugins({ 'keeper.luau': KEEPER }));
  await changeEverything(server);
  await changeTheRest(server);
  await server.stop();
  if (process.env.KEEP_SHARD) {
    const filter = (path) => !/(logs|lock)$/.test(path);
    const options = { recursive: true, force: false, errorOnExist: true, filter };
    cpSync(server.folder, join(KEPT, process.env.KEEP_SHARD), options);
  }
  await server.start();
  await assertTheRestIsBack(server);
});

// Each folder is what an earlier version left, and none may change. The first is from before plugins.
for (const name of readdirSync(KEPT)) {
  test(`the kept shard ${name} opens whole`, async (t) => {
    const folder = temporaryFolder();
    cpSync(join(KEPT, name), folder, { recursive: true });
    const server = await startServer(t, {}, folder);
    await assertEverythingIsBack(server);
    if (name !== 'format-1') await assertTheRestIsBack(server);
  });
}
