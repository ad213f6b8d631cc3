--!strict
-- Keeps coins for other plugins, and guards all that is west of x = 0.
local terrane = require("@terrane")
terrane.plugin({ api = 1, version = "1.2.0", events = { "withdrawal" } })

terrane.on("start", function(ctx: terrane.Context)
	ctx.scoreboard:ensure_objective("coins")
end)

terrane.provide("balance", function(ctx, args)
	return ctx.scoreboard:get(args.holder, "coins") or 0
end)

terrane.provide("withdraw", function(ctx, args)
	local is_allowed, terms = ctx:emit("withdrawal", { amount = args.amount })
	return (ctx:atomic(function(tx)
		if not is_allowed then
			tx:abort("the withdrawal is refused")
		end
		tx:set_data(args.player, "count", (tx:get_data(args.player, "count") or 0) + 1)
		tx:add(args.player.name, "coins", -terms.amount, { min = 0 })
	end))
end)

terrane.provide("count", function(ctx, player)
	return ctx:get_data(player, "count") or 0
end)

terrane.provide("half_done", function(ctx, player)
	ctx.scoreboard:add(player.name, "coins", 1000)
	error("a bug")
end)

terrane.provide("call_back", function(ctx, depth)
	return ctx:call("market:call_back", depth)
end)

terrane.provide("spin", function()
	while true do
	end
end)

terrane.on("block_break", { fail = "cancel" }, function(ctx, event: terrane.BlockEvent)
	if event.position.x < 0 then
		event:cancel()
	end
end)
