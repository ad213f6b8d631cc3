--!strict
-- The hub: a figure that queues players, a compass with a menu, and a floating leaderboard.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context

local PLAY, LEAVE, FIRST_MATCH = 4, 6, 10

terrane.task("furnish", function(ctx: Context)
	local figure = places.hub(0, 0, 3)
	ctx:spawn("mannequin", { x = figure.x, y = figure.y, z = figure.z, yaw = 180, pitch = 0 }, {
		tags = { "bedwars_play" },
		name = { text = "Play BedWars", color = "gold" },
		name_visible = true,
		description = "Click me",
		hand = "red_bed",
		immovable = true,
		invulnerable = true,
	})
	ctx:spawn("text_display", places.hub(4, 1, 3), { tags = { "bedwars_board" }, billboard = "vertical" })
	ctx:schedule("show_leaders")
end)

-- It runs on the hub's region. An operator can move the board within 64 blocks.
terrane.task("show_leaders", function(ctx: Context)
	local lines = { "Most wins" }
	for place, row in ctx.scoreboard:top("bedwars_wins", 10) do
		table.insert(lines, `{place}. {row.holder}: {row.score}`)
	end
	for _, display in ctx:entities_near(places.hub(0, 0, 0), 64, "text_display") do
		if table.find(display.tags, "bedwars_board") then
			ctx:set_options(display, { text = table.concat(lines, "\n") })
		end
	end
end)

for _, name in { "entity_use", "entity_hit" } do
	terrane.on(name, { priority = 20 }, function(ctx: Context, event: terrane.EntityUseEvent)
		if table.find(event.target.tags, "bedwars_play") then
			event:cancel()
			ctx:schedule("queue", event.player.id, { on = "global", durable = false })
		end
	end)
end

terrane.on("item_use", function(ctx: Context, event: terrane.ItemUseEvent)
	if ctx:world() ~= places.HUB or event.item.item ~= "compass" then
		return
	end
	event:cancel()
	local items: { [number]: terrane.ItemSpec } = {
		[PLAY] = { item = "red_bed", name = "Play" },
		[LEAVE] = { item = "oak_door", name = "Leave" },
	}
	local worlds = {}
	for number, entry in ctx:scan_data("global", "match:", { limit = 18 }) do
		items[FIRST_MATCH + number - 1] = { item = "ender_eye", name = `Watch match {entry.key:match("%d+$")}` }
		worlds[number] = entry.value.world
	end
	ctx:open_menu(event.player, { name = "hub", title = "BedWars", rows = 3, items = items, data = worlds })
end)

terrane.on("menu_click", function(ctx: Context, event: terrane.MenuClickEvent)
	if event.menu ~= "hub" then
		return
	end
	local watched: string? = event.data[event.slot - FIRST_MATCH + 1]
	if event.slot == PLAY then
		ctx:schedule("queue", event.player.id, { on = "global", durable = false })
	elseif event.slot == LEAVE then
		ctx:schedule("go_back", nil, { durable = false })
	elseif watched and ctx:get_world(watched) then
		ctx:teleport(event.player, places.spot(ctx, watched, "view"))
	else
		return
	end
	ctx:close_menu(event.player)
end)

terrane.command("bedwars", { description = "Takes you to the hub", aliases = { "bw" } }, function(ctx, call)
	if call.player and ctx:get_world(places.HUB) then
		ctx:teleport(call.player, places.hub(0, 0, 0))
	else
		call:reply("That takes a player, and /bedwars setup.")
	end
end)

-- Nothing changes in the hub but by an operator in creative mode.
for _, name in { "block_break", "block_place", "block_use", "item_drop", "inventory_click", "entity_hit", "entity_use", "entity_place", "food" } do
	terrane.on(name, { fail = "cancel" }, function(ctx: Context, event: terrane.PlayerEvent)
		if ctx:world() == places.HUB and event.player.game_mode ~= "creative" then
			event:cancel()
		end
	end)
end

terrane.on("damage", function(ctx: Context, event: terrane.DamageEvent)
	if ctx:world() == places.HUB and event.cause ~= "generic_kill" then
		event:cancel()
		if event.player and event.cause == "out_of_world" then
			ctx:teleport(event.player, places.hub(0, 0, 0))
		end
	end
end)

return nil
