--!strict
-- Gives the test API something to see.
local terrane = require("@terrane")

terrane.on("start", function(ctx: terrane.Context)
	ctx.scoreboard:ensure_objective("count")
	ctx.scoreboard:add("starts", "count", 1)
end)

terrane.command("show", function(ctx: terrane.Context, call: terrane.Call)
	ctx:title(call.sender, "Big", { subtitle = "small" })
	ctx:action_bar(call.sender, { text = "low", color = "red" })
	ctx:set_sidebar(call.sender, { title = "Side", lines = { "one", "two" } })
	local stone: terrane.ItemSpec = { item = "stone", count = 3, name = "Rock", lore = { "Hard" } }
	ctx:open_menu(call.sender, { name = "wares", title = "Wares", rows = 1, items = { [2] = stone } })
end)

terrane.command("hide", function(ctx: terrane.Context, call: terrane.Call)
	ctx:set_sidebar(call.sender, nil)
	ctx:kick(call.sender, "Goodbye")
end)

terrane.on("menu_click", function(ctx: terrane.Context, event: terrane.MenuClickEvent)
	ctx:tell(event.player, `{event.slot} {event.is_right} {event.is_shift}`)
end)

terrane.on("block_place", function(ctx: terrane.Context, event: terrane.BlockEvent)
	if event.block == "tnt" then
		event:cancel()
		ctx:tell(event.player, "No TNT")
	end
end)

for _, name in { "block_hit", "sign_change", "item_use", "entity_use", "item_drop", "sneak" } do
	terrane.on(name, function(ctx: terrane.Context, event: terrane.PlayerEvent)
		if table.find(event.player.tags, "watched") then
			ctx:tell(event.player, name)
		end
	end)
end

terrane.command("when", function(ctx: terrane.Context, call: terrane.Call)
	ctx:spawn("text_display", call.sender.position, { text = `{os.time()}` })
	ctx:show_dialog(call.sender, { name = "clock", title = "Hide?", buttons = { { id = "yes", label = "Yes" } } })
end)

terrane.on("dialog_answer", function(ctx: terrane.Context, event: terrane.DialogAnswerEvent)
	ctx:hide_player(event.player)
end)
