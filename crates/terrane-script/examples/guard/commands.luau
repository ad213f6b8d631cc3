--!strict
-- Making and changing areas. All of it runs on the global tick, so no two players get the same land.
local terrane = require("@terrane")
local areas = require("./areas")

type Context = terrane.Context
type Call = terrane.Call
type Area = areas.Area

local ADMIN = "guard.admin"
local MAX_SIDE = 8192
local MAX_NAME = 32
local MAX_MEMBERS = 256
local MAX_GREETING = 256
local FLAGS = { "build", "use", "containers", "entities", "items", "pvp", "entry" }
local NAME: terrane.Argument = { name = "name", type = "word", suggest = "area:" }
local PLAYER: terrane.Argument = { name = "player", type = "player" }

-- `run` gives the answer.
local function command(name: string, description: string, permission: string?, args: { terrane.Argument }, run: (Context, Call) -> string)
	terrane.command(name, { description = description, permission = permission, args = args, on = "global" }, function(ctx, call)
		call:reply(run(ctx, call))
	end)
end

local function here(ctx: Context, call: Call): Area?
	return if call.player then areas.at(ctx, call.player.position) else nil
end

-- `edit` changes a copy of the area, since what was read is frozen.
local function change(ctx: Context, area: Area, edit: (Area) -> string): string
	local changed = table.clone(area)
	changed.members = table.clone(area.members)
	changed.flags = table.clone(area.flags)
	local answer = edit(changed)
	areas.remove(ctx, area)
	areas.save(ctx, changed)
	return answer
end

-- For players

command("claim", "Claims the chunk that you are in", nil, {}, function(ctx, call)
	local player = call.player
	local world = ctx:get_world(ctx:world())
	if not player then
		return "Only a player can claim land."
	elseif not world or world.temporary then
		return "This world will not last, so it cannot be claimed."
	end
	local x, z = player.position.x // 16 * 16 + 0, player.position.z // 16 * 16 + 0
	local box = areas.box({ x = x, y = world.min_y, z = z }, { x = x + 15, y = world.max_y, z = z + 15 })
	local taken: Area? = areas.within(ctx, world.name, box)[1]
	local most: number = terrane.config.max_claims
	if taken then
		return `This land is {if taken.owner then `{taken.owner.name}'s` else "protected"} already.`
	elseif #ctx:scan_data("global", `owned:{player.id}:`, { limit = most + 1 }) >= most then
		return `You can claim {most} chunks at most.`
	elseif not ctx:emit("claim", { player = player, world = world.name, x = x, z = z }) then
		return "This land cannot be claimed."
	end
	local number: number = (ctx:get_data("global", "claims") or 0) + 1
	ctx:set_data("global", "claims", number)
	local owner = { id = player.id, name = player.name }
	areas.save(ctx, { name = `claim.{number}`, world = world.name, box = box, owner = owner, members = {}, flags = {} })
	return "This chunk is yours."
end)

-- Registers a command for the area that the sender stands in, if they own it or are an operator.
local function for_owner(name: string, description: string, args: { terrane.Argument }, run: (Context, Call, Area) -> string)
	command(name, description, nil, args, function(ctx, call)
		local area = here(ctx, call)
		if area and ((area.owner and area.owner.id == call.sender.id) or ctx:has_permission(call.sender, ADMIN)) then
			return run(ctx, call, area)
		end
		return "Stand on land of your own."
	end)
end

for_owner("unclaim", "Gives up the land that you stand on", {}, function(ctx, _, area)
	areas.remove(ctx, area)
	return "This land is free."
end)

for_owner("trust", "Lets a player do anything on the land that you stand on", { PLAYER }, function(ctx, call, area)
	local count = 0
	for _ in area.members do
		count += 1
	end
	if count >= MAX_MEMBERS then
		return `An area has {MAX_MEMBERS} members at most.`
	end
	return change(ctx, area, function(changed)
		changed.members[call.args.player.id] = call.args.player.name
		return `{call.args.player.name} may build here.`
	end)
end)

for_owner("untrust", "Takes that back, also from somebody who is offline", { { name = "player", type = "word" } }, function(ctx, call, area)
	for id, name in area.members do
		if name:lower() == call.args.player:lower() then
			return change(ctx, area, function(changed)
				changed.members[id] = nil
				return `{name} may not build here.`
			end)
		end
	end
	return `{call.args.player} is not trusted here.`
end)

for_owner("guard flag", "Says what strangers may do on the land that you stand on", {
	{ name = "flag", type = "word", choices = FLAGS },
	{ name = "allowed", type = "boolean" },
}, function(ctx, call, area)
	return change(ctx, area, function(changed)
		changed.flags[call.args.flag] = call.args.allowed
		return `In {area.name}, {call.args.flag} is {if call.args.allowed then "allowed" else "denied"}.`
	end)
end)

for _, field in { "greeting", "farewell" } do
	for_owner(`guard {field}`, `Sets or removes the {field} of the land that you stand on`, {
		{ name = "text", type = "text", optional = true },
	}, function(ctx, call, area)
		if #(call.args.text or "") > MAX_GREETING then
			return `A {field} has {MAX_GREETING} bytes at most.`
		end
		return change(ctx, area, function(changed: any)
			changed[field] = call.args.text
			return `{area.name} has {if call.args.text then "a new" else "no"} {field}.`
		end)
	end)
end

command("guard info", "Describes the area that you stand in", nil, {}, function(ctx, call)
	local area = here(ctx, call)
	if not area then
		return "This land is free."
	end
	local members, allowed = {}, {}
	for _, name in area.members do
		table.insert(members, name)
	end
	table.sort(members)
	for _, flag in FLAGS do
		if areas.flag(area, flag) then
			table.insert(allowed, flag)
		end
	end
	local owner = if area.owner then area.owner.name else "the server"
	return `{area.name} belongs to {owner}. Trusted: {table.concat(members, ", ")}. Open to all: {table.concat(allowed, ", ")}.`
end)

-- For operators

local function define(ctx: Context, name: string, box: areas.Box?): string
	if #name > MAX_NAME or not name:match("^[%w_-]+$") then
		return `A name is up to {MAX_NAME} letters, digits, _ or -.`
	elseif areas.named(ctx, name) then
		return `There is an area called {name} already.`
	elseif box and math.max(box.max.x - box.min.x, box.max.z - box.min.z) >= MAX_SIDE then
		return `An area is {MAX_SIDE} blocks wide at most. To protect more, use /guard world.`
	end
	areas.save(ctx, { name = name, world = ctx:world(), box = box, members = {}, flags = {} })
	return `{name} is protected.`
end

command("guard define", "Protects the box between two corners", ADMIN, {
	{ name = "name", type = "word" },
	{ name = "from", type = "position" },
	{ name = "to", type = "position" },
}, function(ctx, call)
	return define(ctx, call.args.name, areas.box(call.args.from, call.args.to))
end)

command("guard world", "Protects this whole world", ADMIN, { { name = "name", type = "word" } }, function(ctx, call)
	return define(ctx, call.args.name, nil)
end)

local function for_named(name: string, description: string, args: { terrane.Argument }, run: (Context, Call, Area) -> string)
	command(name, description, ADMIN, args, function(ctx, call)
		local area = if #call.args.name <= MAX_NAME then areas.named(ctx, call.args.name) else nil
		return if area then run(ctx, call, area) else `There is no area called {call.args.name}.`
	end)
end

for_named("guard remove", "Removes an area", { NAME }, function(ctx, _, area)
	areas.remove(ctx, area)
	return `{area.name} is no longer protected.`
end)

for_named("guard give", "Makes a player the owner of an area", { NAME, PLAYER }, function(ctx, call, area)
	return change(ctx, area, function(changed)
		changed.owner = { id = call.args.player.id, name = call.args.player.name }
		return `{area.name} is {call.args.player.name}'s.`
	end)
end)

command("guard list", "Lists 100 areas, from after a name", ADMIN, { { name = "after", type = "word", optional = true } }, function(ctx, call)
	local names = {}
	for _, entry in ctx:scan_data("global", "area:", { after = call.args.after and `area:{call.args.after}`, limit = 100 }) do
		table.insert(names, entry.value.name)
	end
	return `Areas: {table.concat(names, ", ")}`
end)

-- A new world of the same name must start free.
local function forget(ctx: Context, args: { world: string, after: string? })
	local page = ctx:scan_data("global", "area:", { after = args.after, limit = 100 })
	for _, entry in page do
		if entry.value.world == args.world then
			areas.remove(ctx, entry.value)
		end
	end
	if #page > 0 then
		ctx:schedule("forget", { world = args.world, after = page[#page].key })
	end
end

terrane.task("forget", forget)

terrane.on("world_remove", function(ctx: Context, event: terrane.WorldEvent)
	if #ctx:scan_data("global", `grid:{event.world}`, { limit = 1 }) > 0 then
		forget(ctx, { world = event.world })
	end
end)

return nil
