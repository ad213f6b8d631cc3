// What plugins show to clients beyond blocks and chat, read back by an independent decoder.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import nbt from 'prismarine-nbt';

import { encode, varInt } from '../harness/checker/wire.js';
import { gameData, plainText, startServer, withPlugins } from '../harness/index.js';

const PLUGIN = `
local terrane = require("@terrane")
local function at(x) return { x = x, y = -60, z = 3 } end

terrane.command("furnish", function(ctx, call)
  local shared = {
    start_interpolation = 1, interpolation_duration = 2, teleport_duration = 3, translation = { 1, 2, 3 },
    scale = { 2, 2, 2 }, left_rotation = { 0, 1, 0, 0 }, right_rotation = { 1, 0, 0, 0 }, billboard = "center",
    brightness = { block = 1, sky = 2 }, view_range = 4, shadow_radius = 1, shadow_strength = 2, width = 3,
    height = 4, glow_color = 0xff0000, glowing = true,
  }
  local text = ctx:spawn("text_display", at(1), shared)
  ctx:set_options(text, { text = "Welcome", line_width = 50, background = 0, text_opacity = 99, shadow = true, alignment = "right" })
  ctx:spawn("block_display", at(2), { block = "stone" })
  ctx:spawn("item_display", at(3), { item = "diamond", item_display = "gui" })
  ctx:spawn("interaction", at(4), { width = 2, height = 3, response = true })
  ctx:spawn("marker", at(4))
  ctx:spawn("mannequin", at(5), { skin = { value = "e30=", signature = "AA==" }, pose = "crouching", description = "Guide", immovable = true, hand = "bow" })
  local stand = ctx:spawn("armor_stand", at(6), { small = true, show_arms = true, head_pose = { 10, 20, 30 }, head = "stone", name = "Dummy", name_visible = true })
  ctx:set_block({ x = 7, y = -60, z = 4 }, "stone")
  ctx:spawn("item_frame", at(7), { facing = "north", item = "apple", item_rotation = 3 })
  ctx:set_block({ x = 8, y = -60, z = 4 }, "stone")
  ctx:spawn("painting", at(8), { facing = "north", variant = "kebab" })
  ctx:mount(text, stand)
  call:reply("done")
end)

terrane.command("ride", function(ctx, call)
  ctx:mount(call.sender, ctx:spawn("pig", at(0), { no_ai = true }))
end)

terrane.command("bless", function(ctx, call)
  local player = call.sender
  ctx:add_effect(player, "speed", { level = 2, ticks = 40 })
  ctx:set_attribute(player, "max_health", 30)
  ctx:set_options(player, { may_fly = true, fly_speed = 0.25, list_name = "Queen", glowing = true })
  ctx:set_velocity(player, { x = 0, y = 1, z = 0 })
  ctx:particles("dust", player.position, { color = 0x102030, size = 2, count = 5 })
  ctx:particles("block", player.position, { block = "stone", to = player })
  ctx:particles("item", player.position, { item = "apple" })
  ctx:set_list_text(player, "Above", "Below")
  ctx:open_book(player, { "One", { text = "Two", bold = true } })
  ctx:add_resource_pack(player, { url = "http://127.0.0.1/pack.zip", required = true, prompt = "Please" })
  ctx:send_plugin_message(player, "stage:main", "\\0\\255")
  ctx:show_dialog(player, { name = "ask", title = "Why?", inputs = { { type = "text", key = "why", label = "Why" } }, buttons = { { id = "ok", label = "OK" } } })
  ctx:transfer(player, "127.0.0.1", 1)
  call:reply(select(2, pcall(ctx.connect, ctx, player, "lobby")))
end)

terrane.on("resource_pack", function(ctx, event) ctx:tell(event.player, "pack " .. event.status) end)
terrane.on("plugin_message", function(ctx, event) ctx:tell(event.player, event.channel .. " " .. event.data:byte(2)) end)
terrane.on("dialog_answer", function(ctx, event) ctx:tell(event.player, "because " .. event.values.why) end)
`;

const start = (t) =>
  startServer(t, { 'world.game_mode': 'survival' }, withPlugins({ 'stage.luau': PLUGIN }));

test('every option of an entity reaches those who are there and those who come later', async (t) => {
  const server = await start(t);
  const ann = await server.join('Ann');
  await ann.command('furnish', /done/);
  for (const viewer of [ann, await server.join('Bob')]) {
    const one = (type) => viewer.checker.entities.ofType(type)[0];
    await viewer.until(
      'the rider',
      () => one('painting') && one('armor_stand')?.passengers?.length,
    );
    const { text, translation, brightness_override, style_flags, shared_flags } =
      one('text_display').metadata;
    assert.deepEqual(
      [plainText(text), translation, brightness_override, style_flags, shared_flags],
      ['Welcome', { x: 1, y: 2, z: 3 }, (1 << 4) | (2 << 20), 0x11, 0x40],
    );
    assert.equal(
      one('block_display').metadata.block_state,
      gameData.blocksByName.stone.defaultState,
    );
    assert.equal(one('item_display').metadata.item_stack.name, 'diamond');
    assert.equal(one('interaction').metadata.height, 3);
    assert.match(JSON.stringify(one('mannequin').metadata.profile), /textures.*e30=.*AA==/);
    assert.deepEqual(
      [one('mannequin').equipment.hand, one('armor_stand').equipment.head],
      ['bow', 'stone'],
    );
    assert.deepEqual(one('armor_stand').metadata.head_pose, { pitch: 10, yaw: 20, roll: 30 });
    assert.deepEqual(one('armor_stand').passengers, [one('text_display').id]);
    assert.deepEqual(
      [one('item_frame').metadata.item.name, one('item_frame').metadata.rotation],
      ['apple', 3],
    );
    const { variantId } = one('painting').metadata.painting_variant;
    assert.match(
      JSON.stringify(viewer.checker.registries.get('minecraft:painting_variant', variantId)),
      /kebab/,
    );
    assert.equal(one('marker'), undefined);
  }
});

test('a player is seen to ride until they sneak', async (t) => {
  const server = await start(t);
  const [ann, bob] = [await server.join('Ann'), await server.join('Bob')];
  const riders = (viewer) => viewer.checker.entities.ofType('pig')[0]?.passengers;
  await ann.command('ride');
  for (const viewer of [ann, bob]) {
    await viewer.until('the rider', () => riders(viewer)?.[0] === ann.checker.entities.self.id);
  }
  ann.write('player_input', { inputs: { shift: true } });
  for (const viewer of [ann, bob])
    await viewer.until('an empty seat', () => !riders(viewer).length);
});

test('a client gets effects, particles, screens, packs and messages, and its answers are heard', async (t) => {
  const server = await start(t);
  const [ann, bob] = [await server.join('Ann'), await server.join('Bob')];
  const from = ann.checker.log.length;
  const next = (name) => ann.packet(name, from);
  await ann.command('bless', /has not come through a proxy/);

  const { effectId, amplifier, duration } = await next('entity_effect');
  assert.deepEqual([gameData.effects[effectId].name, amplifier, duration], ['Speed', 1, 40]);
  await next('remove_entity_effect');
  assert.match(
    JSON.stringify(ann.packets('entity_update_attributes', from)),
    /max_health","value":30/,
  );
  assert.deepEqual(await next('abilities'), {
    flags: 4,
    flyingSpeed: 0.25,
    walkingSpeed: Math.fround(0.1),
  });
  assert.ok(Math.abs((await next('entity_velocity')).velocity.y - 1) < 0.01);
  const kinds = (viewer) =>
    viewer
      .packets('world_particles')
      .map(({ particle }) => particle.type)
      .sort();
  assert.deepEqual(
    [kinds(ann), kinds(bob)],
    [
      ['block', 'dust', 'item'],
      ['dust', 'item'],
    ],
  );
  assert.equal(plainText((await next('playerlist_header')).footer), 'Below');
  assert.equal(
    plainText(bob.checker.entities.playerList.get(ann.checker.entities.self.uuid).displayName),
    'Queen',
  );
  assert.equal(bob.checker.entities.player('Ann').metadata.shared_flags, 0x40);
  await next('open_book');
  assert.equal(ann.checker.windows.inventory.filter(Boolean).length, 0);
  assert.deepEqual(await next('transfer'), { host: '127.0.0.1', port: 1 });
  assert.deepEqual(await next('custom_payload'), {
    channel: 'stage:main',
    data: Buffer.from([0, 255]),
  });

  ann.write('custom_payload', { channel: 'stage:back', data: Buffer.from([0, 255]) });
  await ann.heard(/^stage:back 255$/);
  ann.write('resource_pack_receive', { uuid: (await next('add_resource_pack')).uuid, result: 1 });
  await ann.heard(/^pack declined$/);

  // The game puts the length before this NBT, where minecraft-data has a flag.
  const { action } = (await next('show_dialog')).dialog.data.value.actions.value.value[0];
  const answer = nbt.comp({ ...action.value.additions.value, why: nbt.string('rain') });
  const empty = encode('play', 'toServer', 'custom_click_action', { id: action.value.id.value });
  const data = encode('play', 'toServer', 'custom_click_action', {
    id: action.value.id.value,
    nbt: answer,
  }).subarray(empty.length);
  ann.writeBody(Buffer.concat([empty.subarray(0, -1), varInt(data.length), data]));
  await ann.heard(/^because rain$/);
});
