// What the tests of `terrane import` share: one small server, as each version of the game saves it.
// A server is an object of files by path, so a test changes it by spreading others over it.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

import { runProgram, startServer, temporaryFolder } from '../harness/index.js';
import { byte, dat, double, float, ints, namespaced, regions, sections, short } from './anvil.js';

const DATA_VERSIONS = {
  '1.16.5': 2586,
  '1.18.2': 2975,
  '1.20.4': 3700,
  '1.21.4': 4189,
  '1.21.11': 4671,
  '26.1.2': 4790,
};
export const CHEST = { x: 5, y: 64, z: 4 };
export const SIGN = { x: 6, y: 64, z: 4 };
export const floor = (x, y) => y === 63 && 'stone';

/** How one version of the game saves things. */
export class Game {
  constructor(name) {
    this.name = name;
    this.DataVersion = DATA_VERSIONS[name];
    const isMoved = this.since('26.1.2');
    this.overworld = isMoved ? 'world/dimensions/minecraft/overworld' : 'world';
    this.players = isMoved ? 'world/players/data' : 'world/playerdata';
    this.data = isMoved ? 'world/data/minecraft' : 'world/data';
  }

  since(name) {
    return this.DataVersion >= DATA_VERSIONS[name];
  }

  /** An offline server with two chunks, a chest, a sign, a pig, a scoreboard and the player Alice. */
  server() {
    return {
      'server.properties': 'online-mode=false\nlevel-type=minecraft\\:normal\n',
      ...this.level(),
      ...this.terrain([0, 0, this.home()], [-1, -1, this.chunk(-1, -1, floor)]),
      ...this.entities(0, 0, [
        { id: 'minecraft:pig', Pos: place(9.5, 64, 9.5), Health: float(7), NoAI: true },
        { id: 'minecraft:painting', Pos: place(9.5, 65, 9.5) },
      ]),
      ...this.player('Alice', this.alice()),
      ...this.saved('scoreboard.dat', this.scoreboard()),
    };
  }

  /** `level.dat`, and the files that were split off it. */
  level(spawn = [2, 64, 3]) {
    const files = { 'world/level.dat': dat(this.levelData(spawn)) };
    if (!this.since('26.1.2')) return files;
    return {
      ...files,
      ...this.saved('game_rules.dat', this.rules()),
      ...this.saved('world_clocks.dat', { 'minecraft:overworld': { total_ticks: 15_000n } }),
    };
  }

  levelData([x, y, z] = [2, 64, 3]) {
    const { DataVersion, name } = this;
    const spawn = this.since('1.21.11')
      ? { spawn: { pos: ints(x, y, z), dimension: 'minecraft:overworld', yaw: float(0) } }
      : { SpawnX: x, SpawnY: y, SpawnZ: z };
    const rules = { [this.since('1.21.11') ? 'game_rules' : 'GameRules']: this.rules() };
    const unmoved = this.since('26.1.2') ? {} : { ...rules, DayTime: 15_000n };
    const level = { DataVersion, Version: { Name: name }, GameType: 0, Time: 90_000n };
    return { Data: { ...level, ...spawn, ...unmoved } };
  }

  rules() {
    if (!this.since('1.21.11')) {
      const old = { doDaylightCycle: 'false', naturalRegeneration: 'false', keepInventory: 'true' };
      return { ...old, mobGriefing: 'false' };
    }
    return {
      'minecraft:advance_time': false,
      'minecraft:natural_health_regeneration': false,
      'minecraft:keep_inventory': true,
      'minecraft:mob_griefing': false,
    };
  }

  saved(name, data, folder = this.data) {
    return { [`${folder}/${name}`]: dat({ DataVersion: this.DataVersion, data }) };
  }

  terrain(...chunks) {
    return regions(`${this.overworld}/region`, chunks);
  }

  entities(x, z, Entities) {
    const chunk = { DataVersion: this.DataVersion, Position: ints(x, z), Entities };
    return regions(`${this.overworld}/entities`, [[x, z, chunk]]);
  }

  chunk(xPos, zPos, block, biome) {
    const Status = this.since('1.20.4') ? 'minecraft:full' : 'full';
    return { DataVersion: this.DataVersion, xPos, zPos, Status, sections: sections(block, biome) };
  }

  /** Chunk 0, 0. It has a row of blocks at y=64 and z=4, and is desert from x=8 on. */
  home() {
    const row = [
      this.since('1.20.4') ? 'short_grass' : 'grass',
      `${this.since('1.21.11') ? 'iron_chain' : 'chain'}[axis=x,waterlogged=false]`,
      'gears:cog',
      ...['air', 'air', 'chest[facing=east,type=single]', 'oak_sign[rotation=4]', 'hopper'],
    ];
    const block = (x, y, z) => floor(x, y) || (y === 64 && z === 4 && row[x]);
    const biome = (x, y, z) => (x >= 8 ? 'desert' : z < 8 ? 'jungle' : 'gears:scrapyard');
    const lines = ['Welcome', '', '', 'home'].map((line) => this.text(line));
    const sign = this.since('1.20.4')
      ? { front_text: { messages: lines, color: 'red' } }
      : { ...Object.fromEntries(lines.map((it, at) => [`Text${at + 1}`, it])), Color: 'red' };
    const chest = [this.item('diamond', 12, 0), this.item('gears:spring', 3, 1), this.sword(26)];
    const block_entities = [
      { id: 'minecraft:chest', ...CHEST, Items: chest },
      { id: 'minecraft:sign', ...SIGN, ...sign },
      { id: 'minecraft:hopper', x: 7, y: 64, z: 4, Items: [this.item('coal', 1, 0)] },
    ];
    return { ...this.chunk(0, 0, block, biome), block_entities };
  }

  text(text) {
    return this.since('1.21.11') ? text : JSON.stringify({ text });
  }

  item(name, count, slot) {
    const amount = this.since('1.21.4') ? { count } : { Count: byte(count) };
    return { id: namespaced(name), ...amount, Slot: slot === undefined ? undefined : byte(slot) };
  }

  /** It is named Edge, is worn by 3, and has Looting II. */
  sword(slot) {
    const [plain, name] = [this.item('iron_sword', 1, slot), this.text('Edge')];
    if (!this.since('1.21.4')) {
      const Enchantments = [{ id: 'minecraft:looting', lvl: short(2) }];
      return { ...plain, tag: { Damage: 3, display: { Name: name }, Enchantments } };
    }
    const levels = { 'minecraft:looting': 2 };
    const components = {
      'minecraft:damage': 3,
      'minecraft:custom_name': name,
      'minecraft:enchantments': this.since('1.21.11') ? levels : { levels },
    };
    return { ...plain, components };
  }

  player(name, fields, uuid = offlineId(name)) {
    const fresh = { DataVersion: this.DataVersion, Dimension: 'minecraft:overworld' };
    return { [`${this.players}/${uuid}.dat`]: dat({ ...fresh, playerGameType: 0, ...fields }) };
  }

  alice() {
    const carried = [this.sword(0), this.item('bread', 40, 9)];
    const worn = (head, offhand) => [
      this.item('iron_helmet', 1, head),
      this.item('shield', 1, offhand),
    ];
    const [head, offhand] = worn();
    return {
      Pos: place(4.25, 64, 6.75),
      Rotation: [float(90), float(-10)],
      Health: float(13),
      foodLevel: 11,
      XpLevel: 7,
      playerGameType: 2,
      SelectedItemSlot: 3,
      Tags: ['veteran'],
      EnderItems: [this.item('emerald', 5, 0)],
      ...(this.since('1.21.11')
        ? { Inventory: carried, equipment: { head, offhand } }
        : { Inventory: [...carried, ...worn(103, -106)] }),
    };
  }

  scoreboard() {
    const unlessDefault = (value) => (this.since('1.21.11') ? undefined : value);
    const dummy = { CriteriaName: unlessDefault('dummy'), RenderType: unlessDefault('integer') };
    const score = (Name, Score) => ({ Name, Objective: 'coins', Score, Locked: true });
    const team = { Name: 'red', TeamColor: 'red', MemberNamePrefix: this.text('[R] ') };
    return {
      Objectives: [{ Name: 'coins', DisplayName: this.text('Coins'), ...dummy }],
      PlayerScores: [score('Alice', 42), score('#bank', unlessDefault(0))],
      Teams: [{ ...team, DisplayName: this.text('Reds'), Players: ['Alice'] }],
      DisplaySlots: { [this.since('1.20.4') ? 'sidebar' : 'slot_1']: 'coins' },
    };
  }
}

export const place = (...axes) => axes.map(double);

export function offlineId(name) {
  const bytes = createHash('md5').update(`OfflinePlayer:${name}`).digest();
  bytes[6] = (bytes[6] & 0x0f) | 0x30;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Writes files into a folder, and returns that. One that is `undefined` is left out. */
export function writeFiles(files, folder = temporaryFolder()) {
  for (const [path, content] of Object.entries(files)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** All that is in a folder, by path: a file's bytes, or `null` for a folder. */
export function readFiles(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(folder, path), entry.isFile() ? readFileSync(path) : null];
  });
  return Object.fromEntries(entries);
}

export const renamed = (files, rename) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [rename(path), content]));

/** Runs an import of a path or of files, and gives its `status`, `report`, `error` and `shard`. */
export async function tryImport(t, source, flags = [], shard = join(temporaryFolder(), 'shard')) {
  const path = typeof source === 'string' ? source : writeFiles(source);
  const { status, stdout, stderr } = await runProgram(t, [
    'import',
    path,
    '--dir',
    shard,
    ...flags,
  ]);
  return { status, report: stdout.join('\n'), error: stderr.join('\n'), shard };
}

/** The same, for one that must succeed. `start` starts the shard, on loopback and without RCON. */
export async function runImport(t, ...rest) {
  const { status, report, error, shard } = await tryImport(t, ...rest);
  assert.equal(status, 0, error);
  const own = { 'world.generator': undefined, 'world.game_mode': undefined, 'rcon.bind': 'off' };
  const start = (settings) => startServer(t, { ...own, ...settings }, shard);
  return { report, shard, start };
}

/** What a report lists under a heading, on one line. */
export function listed(report, heading) {
  const part = report.split('\n\n').find((it) => it.startsWith(heading)) ?? '';
  const lines = part.split('\n').slice(1);
  return lines.map((line) => line.trim()).join(' ');
}
