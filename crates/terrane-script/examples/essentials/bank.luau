--!strict
-- Coins are scores, so any region can move them at once, and commands and sidebars can show them.
local terrane = require("@terrane")
local command = require("./command")

type Context = terrane.Context
type Order = { holder: string, amount: number }

local COINS = "coins"

terrane.on("start", function(ctx: Context)
	ctx.scoreboard:ensure_objective(COINS, "dummy", { display_name = "Coins" })
end)

terrane.on("join", function(ctx: Context, event: terrane.JoinEvent)
	ctx.scoreboard:compare_and_set(event.player, COINS, nil, terrane.config.starting_coins)
end)

-- For other plugins. Inside `ctx:atomic`, a sum that cannot be moved undoes the caller's whole transaction.

local function move(ctx: Context, order: Order, sign: number): boolean
	assert(order.amount >= 0, "an amount cannot be negative")
	return (ctx:atomic(function(tx)
		tx:add(order.holder, COINS, sign * order.amount, { min = if sign < 0 then 0 else nil })
	end))
end

terrane.provide("balance", function(ctx: Context, args: { holder: string }): number
	return ctx.scoreboard:get(args.holder, COINS) or 0
end)

terrane.provide("deposit", function(ctx: Context, order: Order): boolean
	return move(ctx, order, 1)
end)

terrane.provide("withdraw", function(ctx: Context, order: Order): boolean
	return move(ctx, order, -1)
end)

-- For players

command("balance", { description = "Shows your coins", aliases = { "bal" } }, function(ctx, player)
	return `You have {ctx.scoreboard:get(player, COINS) or 0} coins.`
end)

command("pay", {
	description = "Gives coins to a player",
	args = { { name = "player", type = "player" }, { name = "amount", type = "integer", min = 1 } },
}, function(ctx, player, args)
	local paid, why = ctx:atomic(function(tx)
		if (tx:get(player.name, COINS) or 0) < args.amount then
			tx:abort("You do not have that much.")
		end
		tx:add(player.name, COINS, -args.amount)
		tx:add(args.player.name, COINS, args.amount)
		if not tx:emit("pay", { from = player.name, to = args.player.name, amount = args.amount }) then
			tx:abort("That payment is not allowed.")
		end
	end)
	if not paid then
		return why
	end
	ctx:tell(args.player, `{player.name} has paid you {args.amount} coins.`)
	return `You have paid {args.player.name} {args.amount} coins.`
end)

terrane.command("baltop", { description = "Shows the ten richest" }, function(ctx, call)
	for place, row in ctx.scoreboard:top(COINS, 10) do
		call:reply(`{place}. {row.holder}: {row.score}`)
	end
end)

return nil
