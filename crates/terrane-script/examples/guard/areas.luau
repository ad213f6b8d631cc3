--!strict
-- Where the areas are. They are in the global store, which every region reads without waiting.
--
-- "area:NAME" is an area, and "grid:WORLD X Z" names those that reach into one square of the map.
local terrane = require("@terrane")

type Context = terrane.Context
type Position = terrane.Position

export type Box = { min: Position, max: Position }
export type Area = {
	name: string,
	world: string,
	-- An area without one covers its world.
	box: Box?,
	owner: { id: string, name: string }?,
	-- Names by id.
	members: { [string]: string },
	flags: { [string]: boolean },
	greeting: string?,
	farewell: string?,
}

local SQUARE = 256

local areas = {}

function areas.box(from: Position, to: Position): Box
	local function corner(choose: (number, number) -> number): Position
		return { x = choose(from.x, to.x) // 1, y = choose(from.y, to.y) // 1, z = choose(from.z, to.z) // 1 }
	end
	return { min = corner(math.min), max = corner(math.max) }
end

local function overlap(a: Box, b: Box): boolean
	return a.min.x <= b.max.x and b.min.x <= a.max.x
		and a.min.y <= b.max.y and b.min.y <= a.max.y
		and a.min.z <= b.max.z and b.min.z <= a.max.z
end

local function volume(area: Area): number
	local box = area.box
	if not box then
		return math.huge
	end
	return (box.max.x - box.min.x + 1) * (box.max.y - box.min.y + 1) * (box.max.z - box.min.z + 1)
end

local function grid_keys(world: string, box: Box?): { string }
	if not box then
		return { `grid:{world}` }
	end
	local keys = {}
	for x = box.min.x // SQUARE, box.max.x // SQUARE do
		for z = box.min.z // SQUARE, box.max.z // SQUARE do
			-- Adding 0 turns -0 into 0.
			table.insert(keys, `grid:{world} {x + 0} {z + 0}`)
		end
	end
	return keys
end

function areas.named(ctx: Context, name: string): Area?
	return ctx:get_data("global", `area:{name}`)
end

-- Those that reach into the box, smallest first.
function areas.within(ctx: Context, world: string, box: Box): { Area }
	local keys = grid_keys(world, box)
	table.insert(keys, grid_keys(world, nil)[1])
	local found: { Area }, seen: { [string]: boolean } = {}, {}
	for _, key in keys do
		local square: { [string]: Box | true } = ctx:get_data("global", key) or {}
		for name, extent in square do
			if not seen[name] and (extent == true or overlap(extent :: Box, box)) then
				seen[name] = true
				table.insert(found, (assert(areas.named(ctx, name))))
			end
		end
	end
	table.sort(found, function(a: Area, b: Area): boolean
		return if volume(a) == volume(b) then a.name < b.name else volume(a) < volume(b)
	end)
	return found
end

-- The smallest area rules, so a plot can lie in a town, and the town in a protected world.
function areas.at(ctx: Context, at: Position): Area?
	return areas.within(ctx, at.world or ctx:world(), areas.box(at, at))[1]
end

function areas.allows(ctx: Context, area: Area, player: terrane.Entity, flag: string): boolean
	if area.members[player.id] or (area.owner and area.owner.id == player.id) then
		return true
	end
	return areas.flag(area, flag) or ctx:has_permission(player, "guard.bypass")
end

function areas.flag(area: Area, flag: string): boolean
	local own: boolean? = area.flags[flag]
	return if own == nil then terrane.config.flags[flag] else own
end

local function write(ctx: Context, area: Area, is_kept: boolean)
	ctx:atomic(function(tx)
		tx:set_data("global", `area:{area.name}`, if is_kept then area else nil)
		if area.owner then
			tx:set_data("global", `owned:{area.owner.id}:{area.name}`, is_kept or nil)
		end
		for _, key in grid_keys(area.world, area.box) do
			local square: { [string]: any } = table.clone(tx:get_data("global", key) or {})
			square[area.name] = if is_kept then area.box or true else nil
			tx:set_data("global", key, if next(square) then square else nil)
		end
	end)
end

-- These two are for the global tick.

function areas.save(ctx: Context, area: Area)
	write(ctx, area, true)
end

function areas.remove(ctx: Context, area: Area)
	write(ctx, area, false)
end

return areas
