// The screens that wait for the server, as a decoder and an encoder that are not ours see them.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startServer } from '../harness/index.js';

/** Sends a packet, and returns the fields of the next one that is named `answer`. */
async function ask(player, name, fields, answer) {
  const from = player.checker.log.length;
  player.write(name, fields);
  const received = () => player.checker.log.slice(from).find((packet) => packet.name === answer);
  return (await player.until(answer, received)).fields;
}

test('an operator reads and changes the game rules on their screen, and others cannot', async (t) => {
  const server = await startServer(t);
  const [alice, bob] = await Promise.all([server.join('Alice'), server.join('Bob')]);
  await server.run('op Alice');
  const rulesOf = async (player) => {
    const request = { actionId: 'request_gamerule_values' };
    const { values } = await ask(player, 'client_command', request, 'game_rule_values');
    return Object.fromEntries(values.map(({ name, value }) => [name, value]));
  };
  const change = (player, rules) => {
    const entries = Object.entries(rules).map(([name, value]) => ({ name, value }));
    player.write('set_game_rule', { entries });
  };
  const before = await rulesOf(alice);
  assert.equal(before['minecraft:max_block_modifications'], '32768');

  change(bob, { 'minecraft:pvp': 'false' });
  await bob.heard(/You may not change the game rules/);
  assert.deepEqual(await rulesOf(bob), {});

  const wanted = { 'minecraft:keep_inventory': 'true', 'minecraft:max_block_modifications': '9' };
  change(alice, { 'minecraft:fall_damage': 'perhaps', ...wanted });
  assert.deepEqual(await rulesOf(alice), { ...before, ...wanted });
  await alice.heard(/perhaps/);
  await server.logged(/Alice issued server command: \/gamerule minecraft:keep_inventory true/);
});

test('a book is written, signed and opened', async (t) => {
  const server = await startServer(t);
  const alice = await server.join('Alice');
  await server.command('give Alice writable_book', /^Gave 1 /);
  const contentAfter = (edit) => {
    const from = alice.checker.log.length;
    alice.write('edit_book', { hand: 0, ...edit });
    return alice.until('the book', () => {
      const stacks = alice.checker.log.slice(from).map(({ fields }) => fields.item);
      return stacks.find((stack) => stack?.components?.length > 0)?.components[0].data;
    });
  };
  const draft = await contentAfter({ pages: ['Once'] });
  assert.equal(draft.pages[0].content, 'Once');
  const page = '{"text":"Twice"}';
  const book = await contentAfter({ pages: [page], title: 'Tale' });
  assert.deepEqual([book.rawTitle, book.author], ['Tale', 'Alice']);
  assert.deepEqual(book.pages[0].content, { type: 'string', value: page });

  const use = { hand: 0, sequence: 1, rotation: { x: 0, y: 0 } };
  assert.deepEqual(await ask(alice, 'use_item', use, 'open_book'), { hand: 'main_hand' });
});

test('the statistics screen and the key that copies a block get their answers', async (t) => {
  const server = await startServer(t);
  const alice = await server.join('Alice');
  await server.run(
    'scoreboard objectives add stone minecraft.mined:minecraft.stone',
    'scoreboard players set Alice stone 300',
  );
  const request = { actionId: 'request_stats' };
  assert.deepEqual(await ask(alice, 'client_command', request, 'statistics'), {
    entries: [{ categoryId: 0, statisticId: 1, value: 300 }],
  });
  const query = { transactionId: 4, location: { x: 0, y: -61, z: 0 } };
  const answer = await ask(alice, 'query_block_nbt', query, 'nbt_query_response');
  assert.equal(answer.transactionId, 4);
});
