--!strict
-- The rules in an arena. They run on its region, and report to the global tick.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context

local GUARD: terrane.HandlerOptions = { fail = "cancel" }
local MAX_HEIGHT = 24
local MAX_PILE = 48

local function mark_of(at: terrane.Position): string
	return `{at.x},{at.y},{at.z}`
end

-- The count starts again when a player comes near, so a pile cannot grow without end.
terrane.task("generate", function(ctx: Context, item: string)
	local at = assert(ctx.position)
	local is_visited = #ctx:entities_near(at, 2, "player") > 0 or #ctx:entities_near(at, 2, "item") == 0
	local piled: number = if is_visited then 0 else ctx:get_data(at, `pile:{mark_of(at)}`) or 0
	if piled < MAX_PILE then
		ctx:drop_item(at, item)
		ctx:set_data(at, `pile:{mark_of(at)}`, piled + 1)
	end
end)

terrane.on("block_place", GUARD, function(ctx: Context, event: terrane.BlockEvent)
	if not places.is_arena(ctx:world()) then
		return
	elseif not places.fighter(ctx, event.player) or event.position.y > places.FLOOR + MAX_HEIGHT then
		return event:cancel()
	end
	ctx:set_data(event.position, mark_of(event.position), true)
end)

-- Fighters break what fighters have placed, and the beds of others.
terrane.on("block_break", GUARD, function(ctx: Context, event: terrane.BlockBreakEvent)
	if not places.is_arena(ctx:world()) then
		return
	end
	local fighter, team = places.fighter(ctx, event.player), event.block:match("^(.+)_bed$")
	if fighter and team and team ~= fighter.team then
		if not event.is_indirect then
			event.drops = {}
			ctx:schedule("bed_broken", { world = ctx:world(), team = team, by = fighter.name }, { on = "global", durable = false })
		end
	elseif not fighter or not ctx:get_data(event.position, mark_of(event.position)) then
		event:cancel()
	end
end)

-- A bed would become the player's spawn point. Sneaking still builds against it.
terrane.on("block_use", GUARD, function(ctx: Context, event: terrane.BlockEvent)
	if places.is_arena(ctx:world()) and event.block:match("_bed$") and not ctx:get_data(event.player, "sneaks") then
		event:cancel()
	end
end)

terrane.on("sneak", function(ctx: Context, event: terrane.SneakEvent)
	if places.is_arena(ctx:world()) then
		ctx:set_data(event.player, "sneaks", event.is_sneaking or nil)
	end
end)

-- Ingots are for the shop.
terrane.on("craft", function(ctx: Context, event: terrane.CraftEvent)
	if places.is_arena(ctx:world()) then
		event:cancel()
	end
end)

terrane.on("food", function(ctx: Context, event: terrane.FoodEvent)
	if places.is_arena(ctx:world()) and event.to < event.from then
		event:cancel()
	end
end)

terrane.on("damage", function(ctx: Context, event: terrane.DamageEvent)
	if not event.player or not places.is_arena(ctx:world()) or event.cause == "generic_kill" then
		return
	end
	local victim, attacker = places.fighter(ctx, event.player), places.fighter(ctx, event.attacker)
	if not victim or (attacker and attacker.team == victim.team) then
		event:cancel()
	elseif event.cause == "out_of_world" then
		event.amount = 1000
	end
end)

local function report(ctx: Context, player: terrane.Entity?, world: string, is_final: boolean)
	if player and places.is_arena(world) then
		ctx:schedule("lose", { world = world, id = player.id, is_final = is_final }, { on = "global", durable = false })
	end
end

terrane.on("death", function(ctx: Context, event: terrane.DeathEvent)
	local player = event.player
	if not player or not places.is_arena(ctx:world()) then
		return
	end
	-- The killer gets the ingots, and nothing else is dropped.
	event.keep_inventory = true
	for _, stack in ctx:clear_items(player) do
		if stack.item:match("_ingot$") and event.killer and places.fighter(ctx, event.killer) and ctx:owns(event.killer) then
			ctx:give(event.killer, stack)
		end
	end
	for id in assert(places.match(ctx, ctx:world())).fighters do
		if event.message then
			ctx:tell({ player = id }, event.message)
		end
	end
	event.message = nil
	report(ctx, player, ctx:world(), false)
end)

terrane.on("quit", function(ctx: Context, event: terrane.QuitEvent)
	report(ctx, event.player, ctx:world(), true)
end)

terrane.on("world_change", function(ctx: Context, event: terrane.WorldChangeEvent)
	report(ctx, event.player, event.from, true)
end)

terrane.on("respawn", function(ctx: Context, event: terrane.RespawnEvent)
	local world, fighter = assert(event.player.position.world), places.fighter(ctx, event.player)
	if fighter then
		event.to = places.spot(ctx, world, `{fighter.team} spawn`)
	elseif places.match(ctx, world) then
		event.to = places.spot(ctx, world, "view")
	elseif world == places.HUB then
		event.to = places.hub(0, 0, 0)
	end
end)

return nil
