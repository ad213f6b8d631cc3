import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gameData, startServer } from '../harness/index.js';

/** The commands that have all of vanilla's branches. `execute` and `time` have only some. */
const COMPLETE = `scoreboard team trigger teammsg tm
  deop fill forceload help kill list msg op save-all save-off save-on say setblock stop summon tag
  teleport tell tellraw tick title tp w
  bossbar clear experience gamemode give playsound setworldspawn spawnpoint stopsound weather
  worldborder xp ban ban-ip banlist kick pardon pardon-ip whitelist`.split(/\s+/);

const PARSER_NAMES = new Map([['minecraft:nbt', 'minecraft:nbt_compound_tag']]);

/**
 * Both trees are brought to this form.
 * @typedef {object} Node
 * @property {string} label A literal, or an argument's name, parser and bounds.
 * @property {boolean} executable
 * @property {string | undefined} redirect
 * @property {Node[]} children
 */

test("an operator's grammar has exactly vanilla's branches", async (t) => {
  const server = await startServer(t);
  await server.command('op Alice', /^Made Alice/);
  const ours = await declaredTo(server, 'Alice');
  const vanilla = fromVanilla(/** @type {any} */ (gameData).commands.root).children;
  for (const name of COMPLETE) {
    const expected = vanilla.filter(({ label }) => label === name).flatMap(branches);
    assert.notEqual(expected.length, 0, name);
    const actual = ours.filter(({ label }) => label === name).flatMap(branches);
    assert.deepEqual(actual.sort(), expected.sort());
  }
});

test("execute has only branches of vanilla's, and those about dimensions among them", async (t) => {
  const server = await startServer(t);
  await server.command('op Alice', /^Made Alice/);
  const executeIn = (/** @type {Node[]} */ commands) =>
    commands
      .filter(({ label }) => label === 'execute')
      .flatMap(({ children }) => children.filter(({ label }) => label !== 'run'))
      .flatMap(branches);
  const ours = executeIn(await declaredTo(server, 'Alice'));
  const vanilla = executeIn(fromVanilla(/** @type {any} */ (gameData).commands.root).children);
  assert.deepEqual(
    ours.filter((branch) => !vanilla.includes(branch)),
    [],
  );
  const isAboutDimensions = (/** @type {string} */ branch) => branch.includes('<dimension:');
  const expected = vanilla.filter(isAboutDimensions);
  assert.equal(expected.length, 3);
  assert.deepEqual(ours.filter(isAboutDimensions).sort(), expected.sort());
});

test("gamerule has vanilla's branches for the rules that it has, and names the rest", async (t) => {
  const server = await startServer(t);
  await server.command('op Alice', /^Made Alice/);
  const rulesIn = (/** @type {Node[]} */ commands) =>
    commands.filter(({ label }) => label === 'gamerule').flatMap(({ children }) => children);
  const ours = rulesIn(await declaredTo(server, 'Alice'));
  const vanilla = rulesIn(fromVanilla(/** @type {any} */ (gameData).commands.root).children);
  const isOurs = (/** @type {Node} */ rule) =>
    ours.some(({ label }) => label === rule.label.replace('minecraft:', ''));
  assert.deepEqual(ours.flatMap(branches).sort(), vanilla.filter(isOurs).flatMap(branches).sort());
  const others = vanilla.filter((rule) => !isOurs(rule));
  const replies = await server.run(...others.map(({ label }) => `gamerule ${label}`));
  assert.equal(replies.filter((line) => /does not support/.test(line)).length, others.length);
});

test('other players are told only of the commands that they may use', async (t) => {
  const server = await startServer(t);
  const names = (await declaredTo(server, 'Bob')).map(({ label }) => label);
  assert.deepEqual(names, ['help', 'list', 'msg', 'teammsg', 'tell', 'tm', 'trigger', 'w']);
});

/**
 * The commands in the grammar that a player gets on joining.
 * @param {import('../harness/server.js').Server} server
 * @param {string} name
 */
async function declaredTo(server, name) {
  const player = await server.join(name);
  const { nodes, rootIndex } = await player.packet('declare_commands');
  return fromPacket(nodes, rootIndex).children;
}

/**
 * One line for each node, with the way to it.
 * @param {Node} node
 * @returns {string[]}
 */
function branches({ label, executable, redirect, children }) {
  const own = label + (executable ? ' (runs)' : '') + (redirect ? ` -> ${redirect}` : '');
  return [own, ...children.flatMap(branches).map((rest) => `${label} ${rest}`)];
}

/**
 * @param {any} node
 * @returns {Node}
 */
function fromVanilla({ name, parser, executable, redirects, children }) {
  const label = parser ? argument(name, parser.parser, parser.modifier ?? {}) : name;
  return { label, executable, redirect: redirects[0], children: children.map(fromVanilla) };
}

/**
 * @param {any[]} nodes
 * @param {number} index
 * @returns {Node}
 */
function fromPacket(nodes, index) {
  const { flags, children, redirectNode, extraNodeData } = nodes[index];
  const { name, parser, properties } = extraNodeData ?? {};
  const parserName = PARSER_NAMES.get(parser) ?? parser;
  return {
    label: parser ? argument(name, parserName, modifier(parser, properties)) : name,
    executable: Boolean(flags.has_command),
    redirect: nodes[redirectNode]?.extraNodeData?.name,
    children: children.map((/** @type {number} */ child) => fromPacket(nodes, child)),
  };
}

/**
 * A parser's properties, as vanilla's tree spells them.
 * @param {string} parser
 * @param {any} properties
 */
function modifier(parser, properties) {
  switch (parser) {
    case 'brigadier:string':
      return {
        type: properties === 'SINGLE_WORD' ? 'word' : properties.split('_')[0].toLowerCase(),
      };
    case 'minecraft:entity':
      return {
        type: properties.onlyAllowPlayers ? 'players' : 'entities',
        amount: properties.onlyAllowEntities ? 'single' : 'multiple',
      };
    case 'minecraft:score_holder':
      return { amount: properties.allowMultiple ? 'multiple' : 'single' };
    default:
      return { min: properties?.min, max: properties?.max, registry: properties?.registry };
  }
}

/**
 * @param {string} name
 * @param {string} parser
 * @param {object} properties
 */
function argument(name, parser, properties) {
  return `<${name}: ${parser} ${JSON.stringify(properties, Object.keys(properties).sort())}>`;
}
