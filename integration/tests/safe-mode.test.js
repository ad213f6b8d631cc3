import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startServer, withPlugins } from '../harness/index.js';

const PLUGIN = `local terrane = require("@terrane")
terrane.on("start", function(ctx) print("started") end)
terrane.task("pay", function(ctx, coins) print("paid", coins) end)
terrane.command("promise", {}, function(ctx)
	ctx:schedule("pay", 5, { on = { x = 0, z = 0 }, delay = 5 })
end)`;

test("safe mode runs no plugin and lets in only operators, and the plugins' tasks wait for the next start", async (t) => {
  const server = await startServer(t, {}, withPlugins({ 'bank.luau': PLUGIN }));
  await server.run('op Alice', 'tick freeze', 'promise');
  server.flags = ['--safe-mode'];
  await server.restart();
  await server.logged(/^Safe mode/);
  await server.join('Alice');
  assert.match(await server.startJoining('Mallory').ended(), /safe mode, so only operators/);
  await server.run('tick unfreeze');
  await server.ticks(10);
  await server.command('plugins reload bank', /loads no scripts/);
  await server.command('plugins parked', /^No task is parked/);
  assert.doesNotMatch(server.log().join('\n'), /started|paid/);
  server.flags = [];
  await server.restart();
  await server.logged(/paid\s+5/);
});
