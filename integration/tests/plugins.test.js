// Luau plugins in the built program: the tutorial, the whole API, containment, migration and HTTP.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';

import { runProgram, startServer, withPlugins } from '../harness/index.js';

const plugin = (source) => `local terrane = require("@terrane")\n${source}`;

async function passesItsTests(t, path) {
  const program = await runProgram(t, ['plugin', 'test', path]);
  assert.equal(program.status, 0, program.stdout.join('\n') + program.tail);
}

function reaches(server, holder, objective, value) {
  return server.until(`${holder} to have ${value}`, async () => {
    const [line] = await server.run(`scoreboard players get ${holder} ${objective}`);
    return line?.includes(` has ${value} `);
  });
}

test('the tutorial passes its own test', async (t) => {
  const page = readFileSync(join(import.meta.dirname, '../../docs/plugins.md'), 'utf8');
  const blocks = [...page.matchAll(/```luau\n(.*?)```/gs)].map((match) => match[1]);
  const folder = withPlugins({ 'gold/test.luau': blocks.pop(), 'gold/init.luau': blocks.join('') });
  await passesItsTests(t, join(folder, 'plugins/gold'));
});

test('every part of the API does what it says', (t) =>
  passesItsTests(t, join(import.meta.dirname, '../plugins/tour')));

test('each event carries what it says, and can be changed or cancelled', (t) =>
  passesItsTests(t, join(import.meta.dirname, '../plugins/witness')));

test('plugins call each other and hear each other', (t) =>
  passesItsTests(t, join(import.meta.dirname, '../plugins/market')));

test('a real client meets the handlers of a ping, a login and a click on a player', async (t) => {
  const source = readFileSync(join(import.meta.dirname, '../plugins/witness/init.luau'), 'utf8');
  const server = await startServer(t, {}, withPlugins({ 'witness.luau': source }));
  await assert.rejects(server.join('mallory'), /Not from 127.0.0.1, new: true/);
  const ada = await server.join('Ada');
  const bob = await server.join('Bob');
  await ada.heard(/\+ Bob/);
  const { motd, players } = await server.status();
  assert.deepEqual([motd, players.max, players.sample[0].name], ['2 are watched', 7, 'Come in']);

  const target = bob.checker.entities.self.id;
  for (const hand of ['main_hand', 'off_hand']) {
    ada.write('use_entity', { target, hand, location: { x: 0.1, y: 1, z: 0 }, sneaking: false });
  }
  await ada.heard(/entity_use Bob with nothing/);
});

const POST = plugin(`
terrane.on("start", function(ctx)
  ctx.scoreboard:ensure_objective("stamps")
  ctx.scoreboard:set_display("sidebar", "stamps")
end)
terrane.command("post", { permission = "post.send" }, function(ctx, call)
  local ok, why = ctx:atomic(function(tx)
    tx:add(call.sender.name, "stamps", -3, { min = 0 })
    tx:schedule("office:receive", 3, { on = { x = 5000, z = 5000 }, delay = 60 })
  end)
  call:reply(if ok then "Sent." else why)
end)
terrane.command("menu", function(ctx, call)
  ctx:set_sidebar(call.sender, { title = "Mine", lines = { "one", "two" } })
  ctx:open_menu(call.sender, { name = "m", title = "Pick", items = { [3] = "diamond" } })
end)
terrane.on("menu_click", function(ctx, event)
  ctx:set_sidebar(event.player, nil)
  ctx:tell(event.player, "slot " .. event.slot)
end)
terrane.on("block_break", { fail = "cancel" }, function(ctx, event)
  assert(event.position.x > 0, "a bug")
end)`);
const OFFICE = plugin(`
terrane.task("receive", function(ctx, stamps) ctx.scoreboard:add("#office", "stamps", stamps) end)`);

test('a task of another plugin, at an unloaded place, runs once after a SIGKILL', async (t) => {
  const server = await startServer(
    t,
    {},
    withPlugins({ 'post.luau': POST, 'office.luau': OFFICE }),
  );
  const ada = await server.join('Ada');
  await ada.command('post', /Unknown/);
  await server.run('op Ada', 'scoreboard players set Ada stamps 4', 'tick freeze');
  await ada.command('post', /Sent/);
  await ada.command('post', /would be -2/);
  await server.command('save-all', /^Saved the game/);
  await server.kill();
  await server.start();
  await reaches(server, '#office', 'stamps', 3);
  await server.restart();
  await server.ticks(80);
  await reaches(server, '#office', 'stamps', 3);
  await reaches(server, 'Ada', 'stamps', 1);
});

test('a client gets menus and sidebars, and a failed guard puts its block back', async (t) => {
  const server = await startServer(t, {}, withPlugins({ 'post.luau': POST }));
  const ada = await server.join('Ada');
  await ada.command('menu');
  await ada.until('the menu', () => ada.checker.windows.menu?.own[2]?.name === 'diamond');
  await ada.click(2);
  await ada.heard(/slot 3/);
  assert.ok(!ada.checker.windows.cursor);
  const shown = () => ada.packets('scoreboard_display_objective').map((it) => it.name);
  await ada.until('the shared sidebar', () => shown().length === 3);
  assert.deepEqual(shown(), ['stamps', 'terrane sidebar', 'stamps']);

  const [guarded, free] = [-1, 1].map((x) => ({ x, y: -61, z: 1 }));
  [guarded, free].forEach((block) => ada.dig(block));
  await server.logged(/post\.luau:\d+: a bug/);
  await ada.handled();
  await server.command('execute if block -1 -61 1 grass_block', /^Test passed/);
  await server.command('execute if block 1 -61 1 air', /^Test passed/);
});

test('a plugin that loops for ever is switched off, and the others go on', async (t) => {
  const loop = plugin(`
    terrane.on("start", function(ctx) ctx:schedule("spin", nil, { on = { x = 0, z = 0 }, every = 1 }) end)
    terrane.task("spin", function() while true do pcall(function() while true do end end) end end)`);
  const server = await startServer(t, {}, withPlugins({ 'loop.luau': loop, 'post.luau': POST }));
  await server.logged(/loop keeps failing, so it is switched off/);
  await server.logged(/loop\.luau:4: /);
  await (await server.join('Ada')).command('menu');
  await server.command('plugins', /^post\s+running/i);
  await server.command('plugins', /^loop\s+switched-off/);
});

test('data and the args of tasks are migrated when a newer version reads them', async (t) => {
  const version = (data, rest) =>
    plugin(`terrane.plugin({ api = 1, data_version = ${data} })
      terrane.command("store", function(ctx, call)
        ctx:set_data(call.sender, "purse", 5)
        ctx:schedule("show", 7, { delay = 1 })
        call:reply("stored")
      end)
      terrane.task("show", function(ctx, args)
        ctx:tell(ctx.entity, ctx:get_data(ctx.entity, "purse").note .. " " .. args.note)
      end)
      ${rest}`);
  const server = await startServer(t, {}, withPlugins({ 'old.luau': version(1, '') }));
  await server.run('tick freeze');
  await (await server.join('Ada')).command('store', /stored/);
  await server.stop();
  const migrate = `terrane.migrate(function(value, from, kept)
    return { note = kept.kind .. "/" .. kept.key .. "/" .. from .. "=" .. value }
  end)`;
  withPlugins({ 'old.luau': version(2, migrate) }, server.folder);
  await server.start();
  await (await server.join('Ada')).heard(/^player\/purse\/1=5 task\/show\/1=7$/);
});

test('an async task reaches only the allowed host, and follows no redirect', async (t) => {
  const paths = [];
  const listen = async () => {
    const mock = createServer(async (request, response) => {
      paths.push(request.url);
      if (request.url === '/away') response.writeHead(302, { location: `http://${other}/moved` });
      if (request.url === '/huge') response.write('x'.repeat(2 << 20));
      response.end(await text(request));
    });
    t.after(() => mock.close().closeAllConnections());
    await once(mock.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${mock.address().port}`;
  };
  const [allowed, other] = [await listen(), await listen()];
  const source = plugin(`
    terrane.command("fetch", { args = { { name = "url", type = "text" } } }, function(ctx, call)
      ctx:schedule("fetch", call.args.url, { on = "async", failed = "report" })
    end)
    terrane.task("fetch", function(ctx, url)
      local answer, why = ctx:http({ url = url, json = { n = 41 } })
      ctx:schedule("report", why or answer.status .. " " .. answer.json.n + 1, { on = "global" })
    end)
    terrane.task("report", function(ctx, result, error) print("result", error or result) end)`);
  const server = await startServer(t, {}, withPlugins({ 'web.luau': source }));
  const fetch = async (url) => {
    const from = server.program.stdout.length;
    server.send(`fetch http://${url}`);
    return (await server.logged(/result (.*)/, from))[1];
  };
  assert.match(await fetch(`${allowed}/early`), /not in the setting plugins\.http_hosts/);
  await server.restart({ 'plugins.http_hosts': JSON.stringify([allowed]) });
  assert.equal(await fetch(`${allowed}/echo`), '200 42');
  assert.equal(await fetch(`${allowed}/away`), '302 42');
  assert.match(await fetch(`${allowed}/huge`), /larger than/);
  assert.match(await fetch(`${other}/direct`), /not in the setting/);
  server.send(`fetch https://${allowed}/plain`);
  await server.logged(/result .*(corrupt|tls|rustls)/i);
  assert.deepEqual(paths, ['/echo', '/away', '/huge']);
});
