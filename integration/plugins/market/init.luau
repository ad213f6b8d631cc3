--!strict
-- Uses the bank in every way that one plugin can use another.
local terrane = require("@terrane")
terrane.plugin({ api = 1, needs = { "bank >=1.1" } })

local amount: terrane.Argument = { name = "amount", type = "integer" }

terrane.command("buy", { aliases = { "b", "shop buy" }, args = { amount } }, function(ctx, call)
	local ok, why = ctx:atomic(function(tx)
		tx:set_data(call.sender, "count", 100)
		tx:call("bank:withdraw", { player = call.sender, amount = call.args.amount })
		tx:give(call.sender, { item = "bread", count = call.args.amount })
	end)
	call:reply(if ok then "Bought" else why)
end)

terrane.command("/status", {}, function(ctx, call)
	local balance = ctx:call("bank:balance", { holder = call.sender.name })
	call:reply(`{balance} {ctx:call("bank:count", call.sender)} {ctx:get_data(call.sender, "count")}`)
end)

terrane.on("bank:withdrawal", function(ctx: terrane.Context, event: terrane.CustomEvent)
	if event.data.amount == 13 then
		event:cancel()
	elseif event.data.amount == 10 then
		event.data = { amount = 8 }
	end
end)

terrane.command("careless", {}, function(ctx, call)
	local ok, why = ctx:atomic(function(tx)
		pcall(function()
			tx:call("bank:half_done", call.sender)
		end)
	end)
	call:reply(if ok then "Done" else why)
end)

terrane.command("try", { args = { { name = "service", type = "text" } } }, function(ctx, call)
	local _, answer = pcall(ctx.call, ctx, call.args.service, nil)
	call:reply(`{ctx:can_call(call.args.service)} {answer}`)
end)

terrane.provide("call_back", function(ctx, depth)
	return if depth == 0 then "bottom" else ctx:call("bank:call_back", depth - 1)
end)

terrane.command("nest", { args = { amount } }, function(ctx, call)
	call:reply(ctx:call("call_back", call.args.amount))
end)

terrane.command("may", { args = { amount } }, function(ctx, call)
	call:reply(tostring(ctx:may(call.sender, "block_break", { x = call.args.amount, y = -61, z = 0 })))
end)

terrane.command("msg", { replaces = true, args = { { name = "words", type = "text" } } }, function(ctx, call)
	call:reply(`Posted: {call.args.words}`)
end)
