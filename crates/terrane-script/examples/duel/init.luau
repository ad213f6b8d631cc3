--!strict
-- Duels, each in a temporary copy of one map. Whatever the fighters break goes with the copy.
--
-- The global tick keeps the queue and the matches. A match is stored under the name of its world.
local terrane = require("@terrane")

-- The fighters start at x = -`distance` and x = `distance`, at the height `y`.
local config = terrane.plugin({ api = 1, config = { map = "duel:map", distance = 8, y = -60, seconds = 120 } })

type Context = terrane.Context
-- Each fighter is as they were when the match was made, so their position is the way back.
type Match = { world: string, fighters: { terrane.Entity } }
type Ending = { world: string, loser: string? }

local function corner(world: string, number: number): terrane.Position
	local side = if number == 1 then -1 else 1
	return { world = world, x = side * config.distance + 0.5, y = config.y, z = 0.5, yaw = side * 90 }
end

local function match_in(ctx: Context, world: string?): Match?
	return ctx:get_data("global", `match:{world}`)
end

-- The map

terrane.command("duel map", {
	description = "Takes you to the map, to build on it",
	permission = "duel.admin",
}, function(ctx, call)
	if not call.player then
		call:reply("Only a player can build.")
	elseif ctx:get_world(config.map) then
		ctx:teleport(call.sender, corner(config.map, 1))
	else
		ctx:create_world(config.map, { generator = "flat", done = "visit_map", args = call.sender.id })
	end
end)

terrane.task("visit_map", function(ctx: Context, builder: string, problem: string?)
	if problem then
		return ctx:tell({ player = builder }, `The map cannot be made: {problem}`)
	end
	ctx:teleport({ player = builder }, corner(config.map, 1))
end)

-- Beginning

terrane.command("duel join", { description = "Fights the next player who joins", on = "global" }, function(ctx, call)
	local player = call.player
	if not player or match_in(ctx, player.position.world) then
		return call:reply("You cannot join now.")
	end
	local waiting: string? = ctx:get_data("global", "waiting")
	local rival = if waiting and waiting ~= player.id then ctx:get_entity({ player = waiting }) else nil
	if not rival then
		ctx:set_data("global", "waiting", player.id)
		return call:reply("You are waiting for a rival.")
	end
	local number: number = (ctx:get_data("global", "matches") or 0) + 1
	ctx:set_data("global", "matches", number)
	ctx:set_data("global", "waiting", nil)
	local match: Match = { world = `duel:match_{number}`, fighters = { rival, player } }
	ctx:copy_world(config.map, match.world, { temporary = true, done = "begin", args = match })
end)

terrane.task("begin", function(ctx: Context, match: Match, problem: string?)
	if problem or not ctx:get_world(match.world) then
		for _, fighter in match.fighters do
			ctx:tell(fighter, `The duel is off: {problem or "its world is gone"}`)
		end
		return
	end
	ctx:set_data("global", `match:{match.world}`, match)
	for number, fighter in match.fighters do
		ctx:teleport(fighter, corner(match.world, number))
		ctx:title(fighter, "Fight!")
	end
	ctx:schedule("finish", { world = match.world }, { delay = config.seconds * 20, key = match.world })
end)

-- Ending

-- A fighter loses by dying, by quitting, or by going to another world.
local function lose(ctx: Context, player: terrane.Entity?, world: string?)
	local match = match_in(ctx, world)
	if player and match and (match.fighters[1].id == player.id or match.fighters[2].id == player.id) then
		ctx:schedule("finish", { world = match.world, loser = player.id }, { on = "global" })
	end
end

terrane.on("death", function(ctx: Context, event: terrane.DeathEvent)
	if event.player and match_in(ctx, ctx:world()) then
		event.keep_inventory = true
		lose(ctx, event.player, ctx:world())
	end
end)

terrane.on("quit", function(ctx: Context, event: terrane.PlayerEvent)
	lose(ctx, event.player, ctx:world())
end)

terrane.on("world_change", function(ctx: Context, event: terrane.WorldChangeEvent)
	lose(ctx, event.player, event.from)
end)

local function forget(ctx: Context, world: string)
	ctx:set_data("global", `match:{world}`, nil)
	ctx:cancel(world)
end

terrane.task("finish", function(ctx: Context, ending: Ending)
	local match = match_in(ctx, ending.world)
	if not match then
		return
	end
	forget(ctx, match.world)
	local winner = "Nobody"
	for _, fighter in match.fighters do
		if fighter.id == ending.loser then
			continue
		elseif ending.loser then
			winner = fighter.name
		end
		if ctx:get_entity(fighter) and ctx:get_world(assert(fighter.position.world)) then
			ctx:teleport(fighter, fighter.position)
		end
	end
	ctx:broadcast(`{winner} wins the duel.`)
	-- The server takes whoever is still there to the first world's spawn.
	ctx:remove_world(match.world)
end)

-- An operator can remove a match's world, and a restart removes them all.

terrane.on("world_remove", function(ctx: Context, event: terrane.WorldEvent)
	forget(ctx, event.world)
end)

terrane.on("start", function(ctx: Context)
	for _, entry in ctx:scan_data("global", "match:", { limit = 10000 }) do
		if not ctx:get_world(entry.value.world) then
			forget(ctx, entry.value.world)
		end
	end
end)
