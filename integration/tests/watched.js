// What the tests of lag, metrics and the dashboard share.

import { startServer, withPlugins } from '../harness/index.js';

/**
 * `burn X Z MS` wastes that long at a place after every tick; `burn_global MS` on the global tick.
 * A pig's death takes 150 ms.
 */
const BURNER = `
local terrane = require("@terrane")
terrane.task("spin", function(ctx, ms)
  local done = os.clock() + ms / 1000
  while os.clock() < done do end
end)
terrane.on("death", function(ctx, event)
  local done = os.clock() + 0.15
  while event.entity.type == "pig" and os.clock() < done do end
end)
local function integer(name) return { name = name, type = "integer" } end
terrane.command("burn", { args = { integer("x"), integer("z"), integer("ms") } }, function(ctx, call)
  ctx:schedule("spin", call.args.ms, { on = { x = call.args.x, z = call.args.z }, every = 1, key = "spin" })
end)
terrane.command("burn_global", { args = { integer("ms") } }, function(ctx, call)
  ctx:schedule("spin", call.args.ms, { on = "global", every = 1, key = "spin" })
end)
`;

/** Starts a server with an admin port and the burner, and gives it `url` and `report()`. */
export async function startWatched(t, settings = {}, plugins = {}) {
  const server = await startServer(
    t,
    { 'admin.bind': '127.0.0.1:0', 'plugins.budget_ms': 60_000, ...settings },
    withPlugins({ 'burner.luau': BURNER, ...plugins }),
  );
  server.url = `http://${(await server.logged(/^Admin on (127\.0\.0\.1:\d+)$/))[1]}`;
  server.report = async () => (await fetch(`${server.url}/api/regions`)).json();
  return server;
}
