--!strict
-- What strangers are kept from, and the greetings.
local terrane = require("@terrane")
local areas = require("./areas")

type Context = terrane.Context

-- If a handler fails, the action is refused, so a bug does not open an area.
local GUARD: terrane.HandlerOptions = { fail = "cancel", priority = 10 }

local function refuse(ctx: Context, event: terrane.Event, player: terrane.Entity, area: areas.Area)
	event:cancel()
	ctx:action_bar(player, if area.owner then `This land is {area.owner.name}'s.` else `{area.name} is protected.`)
end

local function check(ctx: Context, event: terrane.PlayerEvent, at: terrane.Position, flag: string)
	local area = areas.at(ctx, at)
	if area and not areas.allows(ctx, area, event.player, flag) then
		refuse(ctx, event, event.player, area)
	end
end

-- The flag that each event needs, at its position or at its target.
local BLOCK_FLAGS: { [string]: string } = {
	block_break = "build",
	block_place = "build",
	sign_change = "build",
	container_open = "containers",
	entity_place = "entities",
}
local TARGET_FLAGS: { [string]: string } = { entity_hit = "entities", entity_use = "entities", item_pickup = "items" }

for name, flag in BLOCK_FLAGS do
	terrane.on(name, GUARD, function(ctx: Context, event: terrane.BlockEvent)
		check(ctx, event, event.position, flag)
	end)
end

for name, flag in TARGET_FLAGS do
	terrane.on(name, GUARD, function(ctx: Context, event: terrane.EntityUseEvent)
		-- Mannequins and interactions are other plugins' buttons, and `damage` decides about players.
		if not table.find({ "player", "mannequin", "interaction" }, event.target.type) then
			check(ctx, event, event.target.position, flag)
		end
	end)
end

-- Whoever could not pick it up again must not drop it.
terrane.on("item_drop", GUARD, function(ctx: Context, event: terrane.ItemDropEvent)
	check(ctx, event, event.player.position, "items")
end)

-- The last words of their names.
local CONTAINERS = { "chest", "barrel", "box", "furnace", "smoker" }

-- Building and opening begin with a right click, so their flags allow that too.
terrane.on("block_use", GUARD, function(ctx: Context, event: terrane.BlockEvent)
	local area = areas.at(ctx, event.position)
	local is_container = table.find(CONTAINERS, event.block:match("[^_]+$") or "")
	if area and not areas.flag(area, "build") and not (is_container and areas.flag(area, "containers")) then
		check(ctx, event, event.position, "use")
	end
end)

terrane.on("damage", GUARD, function(ctx: Context, event: terrane.DamageEvent)
	local attacker = event.attacker
	if not attacker or attacker.type ~= "player" then
		return
	end
	local area = areas.at(ctx, event.entity.position)
	if event.player then
		-- Nobody fights out of a safe area either.
		for _, place in { event.entity.position, attacker.position } do
			local around = areas.at(ctx, place)
			if around and not areas.flag(around, "pvp") then
				event:cancel()
			end
		end
	elseif area and not areas.allows(ctx, area, attacker, "entities") then
		refuse(ctx, event, attacker, area)
	end
end)

local function cross(ctx: Context, event: terrane.Event, player: terrane.Entity, from: terrane.Position, to: terrane.Position)
	local left, entered = areas.at(ctx, from), areas.at(ctx, to)
	if (left and left.name) == (entered and entered.name) then
		return
	elseif entered and not areas.allows(ctx, entered, player, "entry") then
		return refuse(ctx, event, player, entered)
	end
	if left and left.farewell then
		ctx:tell(player, left.farewell)
	end
	if entered and entered.greeting then
		ctx:tell(player, entered.greeting)
	end
end

terrane.on("move", function(ctx: Context, event: terrane.MoveEvent)
	cross(ctx, event, event.player, event.from, event.to)
end)

terrane.on("teleport", function(ctx: Context, event: terrane.TeleportEvent)
	if event.player then
		cross(ctx, event, event.player, event.player.position, event.to)
	end
end)

-- For plugins that change many blocks at once. It gives the name of an area that is in the way, if there is one.
terrane.provide("obstacle", function(ctx: Context, args: { player: terrane.Entity, from: terrane.Position, to: terrane.Position }): string?
	for _, area in areas.within(ctx, args.from.world or ctx:world(), areas.box(args.from, args.to)) do
		if not areas.allows(ctx, area, args.player, "build") or not areas.allows(ctx, area, args.player, "containers") then
			return area.name
		end
	end
	return nil
end)

return nil
