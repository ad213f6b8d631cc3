--!strict
-- Tells players what each event carries. `/deny EVENT` makes it cancel that event from then on.
local terrane = require("@terrane")
terrane.plugin({ api = 1 })

terrane.command("deny", { on = "global", args = { { name = "event", type = "word" } } }, function(ctx, call)
	ctx:set_data("global", call.args.event, true)
end)

local function witness(name: string, describe: (event: any) -> string?)
	terrane.on(name, function(ctx: terrane.Context, event: any)
		local line = describe(event)
		if line then
			ctx:tell(event.player, `{name} {line}`)
			if ctx:get_data("global", name) then
				event:cancel()
			end
		end
	end)
end

local function name_of(item: terrane.Item?): string
	return if item then `{item.count} {item.item}` else "nothing"
end

witness("command", function(event: terrane.CommandEvent)
	return `{event.plugin}/{event.command}: {event.line}`
end)
witness("move", function(event: terrane.MoveEvent)
	return `{math.floor(event.from.x)} to {math.floor(event.to.x)}`
end)
witness("sneak", function(event: terrane.SneakEvent)
	return tostring(event.is_sneaking)
end)
witness("held_item", function(event: terrane.HeldItemEvent)
	return `{event.from} to {event.to}, {name_of(event.item)}`
end)
witness("item_use", function(event: terrane.ItemUseEvent)
	return `{name_of(event.item)} in {event.hand}`
end)
witness("entity_use", function(event: terrane.EntityUseEvent)
	return `{event.target.name} with {name_of(event.item)}`
end)
witness("block_hit", function(event: terrane.BlockEvent)
	return `{event.block} at {event.position.x}`
end)
witness("item_drop", function(event: terrane.ItemDropEvent)
	return name_of(event.item)
end)
witness("item_pickup", function(event: terrane.ItemPickupEvent)
	return `{name_of(event.item)} as {event.target.type}`
end)
witness("inventory_click", function(event: terrane.InventoryClickEvent)
	local container = event.container and event.container.x
	return `{event.action} {event.slot} {event.container_slot} {container}, {name_of(event.item)}`
end)
witness("menu_close", function(event: terrane.MenuCloseEvent)
	return `{event.menu} {event.data}`
end)
witness("food", function(event: terrane.FoodEvent)
	return `{event.from} to {event.to}, {name_of(event.item)}`
end)
witness("teleport", function(event: terrane.TeleportEvent)
	return event.cause
end)
witness("death", function(event: terrane.DeathEvent)
	return `{event.cause} by {event.killer and event.killer.name}`
end)
witness("sign_change", function(event: terrane.SignChangeEvent)
	local first = tostring(event.lines[1])
	event.lines = { string.upper(first) }
	return first
end)
witness("block_break", function(event: terrane.BlockBreakEvent)
	local before = name_of(event.drops[1])
	event.drops = { { item = "emerald", count = 3 } }
	return before
end)

terrane.on("login", function(ctx: terrane.Context, event: terrane.LoginEvent)
	if event.player.name == "mallory" then
		event.reason = `Not from {event.address}, new: {event.is_first}`
		event:cancel()
	end
end)
terrane.on("server_ping", function(ctx: terrane.Context, event: terrane.ServerPingEvent)
	event.motd = `{event.online_players} are watched`
	event.max_players = 7
	event.sample = { "Come in" }
end)
terrane.on("join", function(ctx: terrane.Context, event: terrane.JoinEvent)
	event.message = if event.player.name == "ghost" then nil else `+ {event.player.name}`
end)
terrane.on("quit", function(ctx: terrane.Context, event: terrane.QuitEvent)
	event.message = if event.player.name == "ghost" then nil else `- {event.player.name}`
end)

terrane.command("menu", { args = { { name = "name", type = "word" } } }, function(ctx, call)
	ctx:open_menu(call.sender, { name = call.args.name, title = "Menu", items = {}, data = 5 })
end)
terrane.command("hop", {}, function(ctx, call)
	ctx:teleport(call.sender, { x = 3.5, y = -60, z = 0.5 })
end)
terrane.command("smite", { args = { { name = "who", type = "player" } } }, function(ctx, call)
	ctx:damage(call.args.who, 100, call.sender)
end)
terrane.command("hunger", {}, function(ctx, call)
	ctx:set_food(call.sender, 10)
end)
