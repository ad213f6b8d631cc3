// What an import keeps of containers besides their stacks.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { plainText } from '../harness/index.js';
import { Game, listed, runImport } from './old-server.js';

const [LOCKED, STRANGE, BOX] = [1, 3, 5].map((x) => ({ x, y: 64, z: 4 }));

for (const version of ['1.20.4', '1.21.11']) {
  test(`locks, names and placed shulker boxes of ${version} are honoured`, async (t) => {
    const game = new Game(version);
    const lock = game.since('1.21.4')
      ? { lock: { components: { 'minecraft:custom_name': 'Key' } } }
      : { Lock: 'Key' };
    const Items = [game.item('diamond', 12, 0)];
    const block_entities = [
      { id: 'minecraft:barrel', ...LOCKED, Items, CustomName: game.text('Vault'), ...lock },
      { id: 'minecraft:barrel', ...STRANGE, Items, lock: { predicates: { 'gears:fit': {} } } },
      { id: 'minecraft:shulker_box', ...BOX, Items },
    ];
    const row = { [LOCKED.x]: 'barrel', [STRANGE.x]: 'barrel', [BOX.x]: 'red_shulker_box' };
    const block = (x, y, z) => (y === 63 && 'stone') || (y === 64 && z === 4 && row[x]);
    const terrain = game.terrain([0, 0, { ...game.chunk(0, 0, block), block_entities }]);
    const { report, start } = await runImport(t, { ...game.server(), ...terrain });
    assert.match(listed(report, 'Left out of chunks'), /which stay shut: 1/);

    const server = await start();
    const bob = await server.join('Bob');
    await bob.teleport(3.5, 64, 2.5);
    bob.placeOn(LOCKED);
    assert.equal(plainText((await bob.packet('action_bar')).text), 'Vault is locked!');
    await server.command('give Bob stick[custom_name=Key]', /^Gave 1/);
    bob.placeOn(STRANGE);
    await bob.handled();
    assert.deepEqual(bob.packets('open_window'), []);
    for (const place of [LOCKED, BOX]) {
      const [stack] = (await bob.open(place)).own;
      assert.deepEqual([stack.name, stack.count], ['diamond', 12]);
      bob.closeMenu();
    }
  });
}
