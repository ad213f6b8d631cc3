-- Runs one of `steps` on a player's region, and tells what it hears.
local terrane = require("@terrane")
local steps = require("@self/steps")

terrane.plugin({ api = 1, uses = {} })

terrane.command("step", { args = { { name = "name", type = "word" } } }, function(ctx, call)
	steps[call.args.name](ctx, call.sender)
	call:reply("done")
end)

terrane.task("say", function(ctx, text, problem)
	ctx:broadcast(`{text}: {problem or "ok"}`)
end)

terrane.task("span", function(ctx)
	ctx:set_block({ x = 5000, y = -60, z = 0 }, "gold_block")
	ctx:set_block({ x = 5400, y = -60, z = 400 }, "gold_block")
	ctx:broadcast("spanned")
end)

terrane.task("count", function(ctx, name)
	local count = (ctx:get_data({ player = name }, "count") or 0) + 1
	ctx:set_data({ player = name }, "count", count)
	ctx:broadcast(`{ctx.kind} {count}`)
end)

terrane.on("dialog_answer", function(ctx, event)
	local values = event.values
	ctx:tell(event.player, `{event.dialog} {event.data} {event.button} {values.why} {values.urgent} {values.kind} {values.stars}`)
end)

terrane.on("entity_place", function(ctx, event)
	if event.type == "glow_item_frame" then
		event:cancel()
	end
end)

terrane.on("entity_hit", function(ctx, event)
	if event.target.type == "interaction" then
		ctx:tell(event.player, `hit {event.target.tags[1]}`)
	end
end)

terrane.on("teleport", function(_, event)
	if table.find(event.entity.tags, "jailed") and event.cause == "vehicle" then
		event:cancel()
	end
end)

terrane.on("respawn", function(ctx, event)
	ctx:add_effect(event.player, "resistance", { level = 5 })
end)

terrane.on("entity_hit", { fail = "cancel" }, function(_, event)
	if table.find(event.target.tags, "precious") then
		event:cancel()
	end
end)
