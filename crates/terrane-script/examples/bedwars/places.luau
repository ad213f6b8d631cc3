--!strict
-- The worlds, the spots on the map, and the match that is played in a world.
local terrane = require("@terrane")

type Context = terrane.Context
type Position = terrane.Position

export type Fighter = { name: string, team: string, is_out: boolean }
-- `fighters` is by id, and `beds` by team.
export type Match = { world: string, fighters: { [string]: Fighter }, beds: { [string]: boolean }, is_over: boolean }

local places = {
	HUB = "bedwars:hub",
	MAP = "bedwars:map",
	-- The height of players' feet. The void is near, so that a fall ends soon.
	FLOOR = -40,
}

function places.in_world(world: string, at: Position): Position
	return { world = world, x = at.x, y = at.y, z = at.z, yaw = at.yaw, pitch = at.pitch }
end

function places.hub(x: number, up: number, z: number): Position
	return { world = places.HUB, x = x + 0.5, y = places.FLOOR + up, z = z + 0.5 }
end

-- `name` is "gold" or "view", or a team's colour and "spawn", "iron" or "shop".
function places.spot(ctx: Context, world: string, name: string): Position
	local spot: Position? = ctx:get_data("global", `spot:{name}`)
	return places.in_world(world, (assert(spot, `the map has no spot "{name}"; use /bedwars setup or /bedwars spot`)))
end

function places.is_arena(world: string?): boolean
	return world ~= nil and world:match("^bedwars:match_") ~= nil
end

function places.match(ctx: Context, world: string?): Match?
	return if places.is_arena(world) then ctx:get_data("global", `match:{world}`) else nil
end

-- The player as a fighter who is still in the match of their world.
function places.fighter(ctx: Context, player: terrane.Entity?): Fighter?
	local match = player and places.match(ctx, player.position.world)
	local fighter: Fighter? = if player and match and not match.is_over then match.fighters[player.id] else nil
	return if fighter and not fighter.is_out then fighter else nil
end

return places
