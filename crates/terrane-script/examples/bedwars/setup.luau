--!strict
-- Builds a plain hub and a plain map, for operators to improve on.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context
type Position = terrane.Position

local ADMIN = "bedwars.admin"
local ISLAND_DISTANCE = 24
local TEAMS: { string } = terrane.config.teams

assert(#TEAMS >= 2 and #TEAMS <= 8 and terrane.config.team_size >= 1, "a match needs 2 to 8 teams of 1 player or more")

local function platform(ctx: Context, world: string, x: number, z: number, radius: number, block: string, done: string?)
	local y = places.FLOOR - 1
	ctx:fill({ world = world, x = x - radius, y = y, z = z - radius }, { x = x + radius, y = y, z = z + radius }, block, { done = done })
end

terrane.task("build_hub", function(ctx: Context, _, problem: string?)
	assert(not problem, problem)
	platform(ctx, places.HUB, 0, 0, 8, "smooth_quartz", "hub_built")
end)

terrane.task("hub_built", function(ctx: Context, _, problem: string?)
	assert(not problem, problem)
	ctx:schedule("furnish", nil, { on = places.hub(0, 0, 0) })
end)

terrane.task("build_map", function(ctx: Context, _, problem: string?)
	assert(not problem, problem)
	local function at(x: number, z: number): Position
		return { world = places.MAP, x = x + 0.5, y = places.FLOOR, z = z + 0.5 }
	end
	for number, team in TEAMS do
		local angle = 2 * math.pi * (number - 1) / #TEAMS
		local x, z = math.round(ISLAND_DISTANCE * math.cos(angle)), math.round(ISLAND_DISTANCE * math.sin(angle))
		platform(ctx, places.MAP, x, z, 4, `{team}_concrete`)
		ctx:fill(at(x, z + 2), at(x, z + 2), `{team}_bed[facing=south,part=foot]`)
		ctx:fill(at(x, z + 3), at(x, z + 3), `{team}_bed[facing=south,part=head]`)
		ctx:set_data("global", `spot:{team} spawn`, at(x, z))
		ctx:set_data("global", `spot:{team} iron`, at(x - 2, z - 3))
		ctx:set_data("global", `spot:{team} shop`, at(x + 1, z - 3))
	end
	ctx:set_data("global", "spot:gold", at(0, 0))
	ctx:set_data("global", "spot:view", { x = 0.5, y = places.FLOOR + 12, z = 0.5 })
	platform(ctx, places.MAP, 0, 0, 5, "stone_bricks", "map_built")
end)

terrane.task("map_built", function(ctx: Context, _, problem: string?)
	assert(not problem, problem)
	ctx:set_data("global", "is_ready", true)
	print("BedWars is ready.")
	ctx:broadcast("BedWars is ready. Use /bedwars to play.")
end)

terrane.command("bedwars setup", { description = "Builds the hub and the map, if they are missing", permission = ADMIN, on = "global" }, function(ctx, call)
	for world, task in { [places.HUB] = "build_hub", [places.MAP] = "build_map" } do
		if ctx:get_world(world) then
			call:reply(`{world} exists. To build it again, first use /world remove {world}`)
		else
			ctx:create_world(world, { generator = "void", done = task })
			call:reply(`Building {world}.`)
		end
	end
end)

terrane.command("bedwars map", { description = "Takes you to the map, to build on it", permission = ADMIN }, function(ctx, call)
	if call.player and ctx:get_world(places.MAP) then
		ctx:teleport(call.player, places.spot(ctx, places.MAP, "gold"))
	else
		call:reply("That takes a player, and /bedwars setup.")
	end
end)

terrane.command("bedwars spot", {
	description = "Moves a spot of the map to where you stand",
	permission = ADMIN,
	on = "global",
	args = {
		{ name = "kind", type = "word", choices = { "spawn", "iron", "shop", "gold", "view" } },
		{ name = "team", type = "word", choices = TEAMS, optional = true },
	},
}, function(ctx, call)
	local kind: string, team: string? = call.args.kind, call.args.team
	local is_shared = kind == "gold" or kind == "view"
	if not call.player or call.player.position.world ~= places.MAP then
		return call:reply("Stand on the map: /bedwars map")
	elseif is_shared ~= (team == nil) then
		return call:reply(if is_shared then "That spot belongs to no team." else "Name the team.")
	end
	ctx:set_data("global", if team then `spot:{team} {kind}` else `spot:{kind}`, call.player.position)
	call:reply("The spot is here.")
end)

return nil
