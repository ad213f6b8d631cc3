// A mineflayer bot works its way from a tree to iron, with its own idea of recipes and windows.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Vec3 } from 'vec3';

import { gameData, startServer, withPlugins } from '../harness/index.js';

const idOf = (name) => gameData.itemsByName[name].id;
const SURVIVAL = { 'world.game_mode': 'survival' };

test('a bot with empty hands fells a tree, crafts tools and smelts iron', async (t) => {
  const server = await startServer(t, SURVIVAL);
  const ann = await server.joinBot('Ann');
  const { bot } = ann;
  await ann.teleport(0.5, -60, 0.5);
  const has = (name, count) =>
    ann.until(name, () => bot.inventory.count(idOf(name), null) >= count);
  /** The drop falls at the bot's feet. */
  async function mine(block, drop, count) {
    for (let mined = 1; mined <= count; mined++) {
      await server.run(`setblock 0 -58 0 ${block}`);
      const above = () => bot.blockAt(new Vec3(0, -58, 0));
      await ann.until(block, () => above().name === block);
      await bot.dig(above());
      await has(drop, mined);
    }
  }
  async function craft(name, times, table) {
    await bot.craft(bot.recipesFor(idOf(name), null, 1, table)[0], times, table);
    await has(name, times);
  }
  async function place(name, x) {
    await ann.equip(name);
    await bot.placeBlock(bot.blockAt(new Vec3(x, -61, 0)), new Vec3(0, 1, 0));
    return bot.blockAt(new Vec3(x, -60, 0));
  }

  await mine('oak_log', 'oak_log', 3);
  await craft('oak_planks', 3);
  await craft('stick', 1);
  await craft('crafting_table', 1);
  const table = await place('crafting_table', 2);
  await craft('wooden_pickaxe', 1, table);
  await ann.equip('wooden_pickaxe');
  await mine('stone', 'cobblestone', 11);
  await craft('stone_pickaxe', 1, table);
  await craft('furnace', 1, table);
  await ann.equip('stone_pickaxe');
  await mine('iron_ore', 'raw_iron', 1);

  const furnace = await bot.openFurnace(await place('furnace', -2));
  await furnace.putInput(idOf('raw_iron'), null, 1);
  await furnace.putFuel(idOf('oak_planks'), null, 1);
  await ann.until('half of the time', () => furnace.progress > 0.5);
  await ann.until('the ingot', () => furnace.outputItem());
  await furnace.takeOutput();
  furnace.close();
  // A block's action is acknowledged after the clicks that came before it.
  const far = { x: 0, y: -1000, z: 0 };
  ann.write('block_dig', { status: 1, location: far, face: 1, sequence: 1000 });
  await ann.settle();
  await server.command('clear Ann iron_ingot', /^Removed 1 /);
});

test('the recipe book can be read, and a plugin can refuse what it lays out', async (t) => {
  const plugin = `require("@terrane").on("craft", function(ctx, event)
    if event.item.item == "stick" then event:cancel() end
  end)`;
  const server = await startServer(t, SURVIVAL, withPlugins({ 'picky.luau': plugin }));
  const ann = await server.join('Ann');
  await server.run('give Ann birch_planks 4');
  ann.write('recipe_book', { bookId: 0, bookOpen: true, filterActive: false });
  const recipes = (await ann.packet('recipe_book_add')).entries.map(({ recipe }) => recipe);
  assert.ok(recipes.length > 1100);
  async function ask(name) {
    const makes = ({ display }) => display.data.result.data.itemId === idOf(name);
    const from = ann.checker.log.length;
    ann.write('craft_recipe_request', {
      windowId: 0,
      recipeId: recipes.find(makes).displayId,
      makeAll: false,
    });
    await ann.packet('window_items', from);
    await ann.click(0, 'shift');
  }

  await ask('torch');
  assert.equal((await ann.packet('craft_recipe_response')).recipeDisplay.data.height, 2);
  await ask('stick');
  await ask('crafting_table');
  assert.deepEqual(ann.checker.windows.inventory.filter(Boolean), [
    { name: 'crafting_table', count: 1 },
  ]);
});
