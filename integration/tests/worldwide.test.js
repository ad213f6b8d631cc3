// Rules, weather, the border, boss bars, sounds and the spawn, as clients get them.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { plainText, startServer } from '../harness/index.js';

const [ADD, REMOVE, PROGRESS, NAME, LOOK] = [0, 1, 2, 3, 4];

/** Runs commands, and gives a way to read the packets that they caused. */
async function packetsOf(player, ...commands) {
  const [from, lines] = [player.checker.log.length, player.checker.chat.lines.length];
  await player.server.run(...commands, `tellraw ${player.name} "done"`);
  await player.heard(/^done$/, lines);
  return (name) => player.packets(name, from);
}

/** Runs a command, and waits for a packet that the player's region sends for it on its next beat. */
async function packetAfter(player, command, name, isWanted = () => true) {
  const from = player.checker.log.length;
  await player.server.run(command);
  const find = () => player.packets(name, from).find(isWanted);
  await player.until(`${name} after ${command}`, find);
  return find();
}

/** The values that came with one kind of game event. */
function events(player, reason, from = 0) {
  const all = player.packets('game_state_change', from);
  return all.filter((event) => event.reason === reason).map((event) => event.gameMode);
}

/** Kills a player, who then respawns, and gives the place of that packet in the log. */
async function respawn(player) {
  await player.server.command(`kill ${player.name}`, /^Killed/);
  await player.until('death', () => player.packets('update_health').at(-1).health === 0);
  player.write('client_command', { actionId: 0 });
  await player.packet('respawn');
  return player.checker.log.findIndex(({ name }) => name === 'respawn');
}

async function changeEverything(server) {
  const alice = await server.join('Alice');
  await server.run(
    'gamerule advance_time false',
    'gamerule immediate_respawn true',
    'gamerule reduced_debug_info true',
    'time set 7777',
    'weather thunder 10d',
    'setworldspawn 200 -60 -300 90 10',
    'worldborder center 200.0 -300.0',
    'worldborder set 1000',
    'worldborder set 500 100000',
    'worldborder warning distance 9',
    'worldborder warning time 3s',
    'bossbar add quest {text:"Quest",color:gold}',
    'bossbar set quest players Alice',
    'bossbar set quest value 25',
    'bossbar set quest color purple',
    'bossbar set quest style notched_20',
  );
  await alice.until('a full storm', () => events(alice, 'thunder_level_change').includes(1));
  return alice;
}

/** What a login and a respawn must each be followed by. */
async function assertWorldIsTold(player, from = 0) {
  const border = await player.packet('initialize_world_border', from);
  const { x, z, oldDiameter, newDiameter, speed, warningBlocks, warningTime } = border;
  assert.deepEqual([x, z, newDiameter, warningBlocks, warningTime], [200, -300, 500, 9, 60]);
  assert.ok(speed < 100_000 && Math.abs(oldDiameter - 500 - speed / 200) < 1e-6, `${speed} ticks`);

  const { globalPos, yaw, pitch } = await player.packet('spawn_position', from);
  assert.deepEqual([globalPos.location, yaw, pitch], [{ x: 200, y: -60, z: -300 }, 90, 10]);
  const [clock] = (await player.packet('update_time', from)).clockUpdates;
  assert.deepEqual([Number(clock.totalTicks), clock.rate], [7777, 0]);
  await player.until('thunder', () => events(player, 'thunder_level_change', from).length);
  const weather = ['start_raining', 'rain_level_change', 'thunder_level_change'];
  assert.deepEqual(
    weather.map((reason) => events(player, reason, from)),
    [[0], [1], [1]],
  );
}

async function assertJoinersAreTold(server) {
  const [alice, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  await assertWorldIsTold(bob);
  const { reducedDebugInfo, enableRespawnScreen } = await bob.packet('login');
  assert.deepEqual([reducedDebugInfo, enableRespawnScreen], [true, false]);
  const { x, z, yaw } = await bob.packet('position');
  assert.deepEqual([x, z, yaw], [200.5, -299.5, 90]);

  const { action, title, health, color, dividers } = await alice.packet('boss_bar');
  assert.deepEqual([action, plainText(title), health, color, dividers], [ADD, 'Quest', 0.25, 5, 4]);
  assert.deepEqual(bob.packets('boss_bar'), []);
}

test('a player who joins is told the state of the world', async (t) => {
  const server = await startServer(t);
  await (await changeEverything(server)).quit();
  await assertJoinersAreTold(server);
});

test('all of it survives a SIGKILL two autosaves later', async (t) => {
  const server = await startServer(t, { 'save.interval_seconds': 1 });
  await changeEverything(server);
  const newest = async () =>
    Number((await server.command('saves', /^Save (\d+)|^Nothing/))[1] ?? 0);
  const before = await newest();
  await server.until('two autosaves', async () => (await newest()) >= before + 2);
  await server.kill();
  await server.start();
  await assertJoinersAreTold(server);
});

test('a player who respawns is told again, and keeps their boss bars', async (t) => {
  const server = await startServer(t);
  const alice = await changeEverything(server);
  const from = await respawn(alice);
  await assertWorldIsTold(alice, from);
  assert.deepEqual(alice.packets('boss_bar', from), []);
});

test('rules that the client acts on reach it when they change', async (t) => {
  const alice = await (await startServer(t)).join('Alice');
  for (const isOn of [true, false]) {
    const hasNewRate = ({ clockUpdates }) => clockUpdates[0].rate === (isOn ? 0 : 1);
    await packetAfter(alice, `gamerule advance_time ${!isOn}`, 'update_time', hasNewRate);
    await packetAfter(alice, `gamerule immediate_respawn ${isOn}`, 'game_state_change');
    assert.equal(events(alice, 'immediate_respawn').at(-1), isOn ? 1 : 0);
    const status = await packetAfter(alice, `gamerule reduced_debug_info ${isOn}`, 'entity_status');
    assert.equal(status.entityStatus, isOn ? 22 : 23);
  }
});

test('rain fades in, and out again when its time is up', async (t) => {
  const server = await startServer(t);
  const alice = await server.joinBot('Alice');
  await server.command('weather rain 31', /^Set the weather to rain$/);
  await alice.until('the end of the rain', () => events(alice, 'rain_level_change').includes(0));
  // A region that is late skips a level. The stepped tests have every one.
  const levels = events(alice, 'rain_level_change').map((level) => Math.round(level * 100));
  const peak = levels.indexOf(Math.max(...levels));
  const isInOrder = (level, at) => at === 0 || level > levels[at - 1] === at <= peak;
  assert.ok(levels.every(isInOrder) && levels[peak] > 20 && levels[peak] <= 30, `${levels}`);
  assert.deepEqual([events(alice, 'start_raining'), events(alice, 'stop_raining')], [[0], [0]]);
  await server.run('weather rain');
  await alice.until('mineflayer to see rain', () => alice.bot.isRaining);
});

test('each change of the border and the spawn is sent', async (t) => {
  const alice = await (await startServer(t)).join('Alice');
  const steps = [
    ['center 1.5 -2.5', 'center', { x: 1.5, z: -2.5 }],
    ['set 80', 'size', { diameter: 80 }],
    ['warning distance 7', 'warning_reach', { warningBlocks: 7 }],
    ['warning time 2s', 'warning_delay', { warningTime: 40 }],
  ];
  for (const [change, part, expected] of steps) {
    const packet = await packetAfter(alice, `worldborder ${change}`, `world_border_${part}`);
    assert.deepEqual(packet, expected);
  }
  // The border has been moving since the command, so the packet says how far it has got.
  const move = await packetAfter(alice, 'worldborder add -30 60s', 'world_border_lerp_size');
  assert.ok(move.speed > 1100 && move.speed <= 1200, `${move.speed} ticks`);
  assert.ok(Math.abs(move.oldDiameter - 50 - move.speed / 40) < 1e-6, `from ${move.oldDiameter}`);
  assert.equal(move.newDiameter, 50);
  const { globalPos } = await packetAfter(alice, 'setworldspawn 1 2 3', 'spawn_position');
  assert.deepEqual(globalPos.location, { x: 1, y: 2, z: 3 });
});

test('a client hears of a boss bar only while it is shown there', async (t) => {
  const server = await startServer(t);
  const [alice, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  const steps = [
    ['bossbar add b "One"', [], []],
    ['bossbar set b players Alice', [ADD], []],
    ['execute store result bossbar b value run list', [PROGRESS], []],
    ['bossbar set b players @a', [], [ADD]],
    ['bossbar set b name "Two"', [NAME], [NAME]],
    ['bossbar set b players Bob', [REMOVE], []],
    ['bossbar set b color blue', [], [LOOK]],
    ['bossbar set b visible false', [], [REMOVE]],
    ['bossbar set b max 8', [], []],
    ['bossbar set b players @a', [], []],
    ['bossbar set b visible true', [ADD], [ADD]],
    ['bossbar remove b', [REMOVE], [REMOVE]],
  ];
  for (const [command, ...expected] of steps) {
    const from = bob.checker.log.length;
    const got = await packetsOf(alice, command);
    await packetsOf(bob);
    const actions = [got('boss_bar'), bob.packets('boss_bar', from)];
    assert.deepEqual(
      actions.map((packets) => packets.map(({ action }) => action)),
      expected,
      `${command}`,
    );
  }
  const { title, health, color } = alice.packets('boss_bar').at(-2);
  assert.deepEqual([plainText(title), health, color], ['Two', 0.25, 1]);
});

test('a sound out of range is heard two blocks away at its least volume, or not at all', async (t) => {
  const alice = await (await startServer(t)).join('Alice');
  await alice.teleport(0, -60, 0);
  const got = await packetsOf(
    alice,
    'playsound pack:near music Alice 3.25 -60 -4.0 0.5 2',
    'playsound pack:unheard music Alice 0.0 -60 99.0',
    'playsound pack:far ui Alice 0.0 -60 99.0 1 1 0.25',
    'stopsound Alice',
    'stopsound Alice music',
    'stopsound Alice * pack:far',
    'stopsound Alice ui pack:far',
  );
  assert.deepEqual(
    got('sound_effect').map(({ sound, soundCategory, x, y, z, volume, pitch }) => [
      `${sound.data.soundName} ${soundCategory}`,
      [x / 8, y / 8, z / 8],
      [volume, pitch],
    ]),
    [
      ['pack:near music', [3.25, -60, -4], [0.5, 2]],
      ['pack:far ui', [0, -60, 2], [0.25, 1]],
    ],
  );
  assert.deepEqual(
    got('stop_sound').map(({ source, sound }) => [source, sound]),
    [
      [undefined, undefined],
      [1, undefined],
      [undefined, 'pack:far'],
      [10, 'pack:far'],
    ],
  );
});

test('game mode, experience and spawn point reach the client, and outlast a restart', async (t) => {
  const server = await startServer(t);
  let alice = await server.join('Alice');
  const hasExperience = () => {
    const { level, experienceBar, totalExperience } = alice.packets('experience').at(-1) ?? {};
    return level === 30 && experienceBar === 0.5 && totalExperience === 1451;
  };
  await server.run(
    'gamemode adventure Alice',
    'xp add Alice 1451',
    'spawnpoint Alice 900 -60 9 45 0',
  );
  await alice.until('the new mode', () => events(alice, 'change_game_mode').includes(2));
  await alice.until('the experience', hasExperience);

  await server.restart();
  alice = await server.join('Alice');
  assert.equal((await alice.packet('login')).worldState.gamemode, 'adventure');
  await alice.until('the saved experience', hasExperience);
  await respawn(alice);
  await alice.until('the spawn point', () => {
    const { x, z, yaw } = alice.packets('position').at(-1);
    return x === 900.5 && z === 9.5 && yaw === 45;
  });
});
