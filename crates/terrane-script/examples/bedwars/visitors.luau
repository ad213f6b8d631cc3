--!strict
-- What a player has and is, in the hub, in an arena and back in the world.
--
-- Their own things are put away in the transaction that takes them, and come back in the one that forgets
-- them. `settle` only looks at where the player is, so it also mends what a crash or a restart has left.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context
type Before = { mode: terrane.GameMode, health: number, food: number }

local function is_ours(world: string?): boolean
	return world == places.HUB or places.is_arena(world)
end

-- Each stack has its own key, since one value could not hold them all.
local function put_away(ctx: Context, player: terrane.Entity): boolean
	local status = ctx:get_status(player)
	return (pcall(ctx.atomic, ctx, function(tx: terrane.Transaction)
		for _, stack in tx:get_items(player) do
			tx:set_data(player, `own:{stack.slot}`, stack)
		end
		tx:clear_items(player)
		tx:set_data(player, "before", { mode = player.game_mode, health = status.health, food = status.food })
	end))
end

local function give_back(ctx: Context, player: terrane.Entity, before: Before)
	assert(ctx:atomic(function(tx)
		tx:clear_items(player)
		for _, entry in tx:scan_data(player, "own:") do
			tx:set_item(player, entry.value.slot, entry.value)
			tx:set_data(player, entry.key, nil)
		end
		tx:set_data(player, "before", nil)
	end))
	ctx:set_game_mode(player, before.mode)
	ctx:set_health(player, before.health)
	ctx:set_food(player, before.food)
	ctx:set_sidebar(player, nil)
end

local function go_back(ctx: Context, player: terrane.Entity)
	local origin: terrane.Position? = ctx:get_data(player, "origin")
	if origin and ctx:get_world(assert(origin.world)) then
		ctx:teleport(player, origin)
	else
		ctx:tell(player, "The place that you came from is gone. Use /home or /warp.")
	end
end

local function settle(ctx: Context, player: terrane.Entity?)
	-- The dead are settled when they respawn.
	if not player or ctx:get_status(player).health <= 0 then
		return
	end
	local before: Before? = ctx:get_data(player, "before")
	if not is_ours(ctx:world()) then
		if before then
			give_back(ctx, player, before)
		end
		return
	elseif not before and not put_away(ctx, player) then
		ctx:tell(player, "Your items hold more than BedWars can keep for you. Leave some at home.")
		return go_back(ctx, player)
	end

	local fighter = places.fighter(ctx, player)
	ctx:clear_items(player)
	ctx:set_health(player, ctx:get_status(player).max_health)
	ctx:set_food(player, 20)
	ctx:set_data(player, "sneaks", nil)
	if fighter then
		ctx:set_game_mode(player, "survival")
		ctx:give(player, "wooden_sword")
		ctx:set_item(player, "head", `{fighter.team}_wool`)
	else
		ctx:set_game_mode(player, if ctx:world() == places.HUB then "adventure" else "spectator")
		ctx:set_item(player, 1, if ctx:world() == places.HUB then { item = "compass", name = "Menu" } else nil)
		ctx:set_sidebar(player, nil)
	end
end

terrane.task("settle", function(ctx: Context)
	settle(ctx, ctx.entity)
end)

for _, name in { "join", "world_change" } do
	terrane.on(name, function(ctx: Context, event: terrane.WorldChangeEvent)
		settle(ctx, event.player)
	end)
end

terrane.on("respawn", function(ctx: Context, event: terrane.RespawnEvent)
	if ctx:get_data(event.player, "before") then
		ctx:schedule("settle", nil, { delay = 1 })
	end
end)

terrane.on("death", function(ctx: Context, event: terrane.DeathEvent)
	if event.player and ctx:world() == places.HUB then
		event.keep_inventory = true
	end
end)

terrane.on("teleport", { priority = -100 }, function(ctx: Context, event: terrane.TeleportEvent)
	if event.player and is_ours(event.to.world) and not is_ours(ctx:world()) then
		ctx:set_data(event.player, "origin", event.player.position)
	end
end)

terrane.task("go_back", function(ctx: Context)
	go_back(ctx, assert(ctx.entity))
end)

terrane.command("bedwars leave", { description = "Takes you back to where you came from" }, function(ctx, call)
	if call.player and is_ours(ctx:world()) then
		return go_back(ctx, call.player)
	end
	call:reply("You are not in BedWars.")
end)

terrane.on("command", function(ctx: Context, event: terrane.CommandEvent)
	local is_listed = table.find(terrane.config.commands, event.command:match("^%S+"))
	if is_ours(event.player.position.world) and not is_listed and not ctx:has_permission(event.player, "bedwars.admin") then
		event:cancel()
		ctx:tell(event.player, "That command is off in BedWars. To leave, use /bedwars leave.")
	end
end)

return nil
