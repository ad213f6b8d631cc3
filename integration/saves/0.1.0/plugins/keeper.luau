
local terrane = require("@terrane")
terrane.plugin({ api = 1, data_version = 3 })
local HERE, AWAY = { x = 0, y = -60, z = 0 }, { x = 0, y = -60, z = 5000 }

terrane.command("keep", function(ctx, call)
	ctx:set_data(call.sender, "purse", { coins = 7 })
	ctx:set_data(HERE, "owner", "Keeper")
	ctx:give({ x = -2, y = -60, z = 2 }, { item = "emerald", count = 70, name = "Prize" })
	ctx:schedule("hoard", nil, { on = "global" })
	ctx:schedule("breed", nil, { on = AWAY })
	ctx:schedule("tell", "later", { on = HERE, delay = 1e6, key = "later" })
end)
terrane.task("hoard", function(ctx)
	ctx:set_data("global", "hoard", { 1, 2.5, "three" })
end)
terrane.task("breed", function(ctx)
	local goat = ctx:spawn("goat", AWAY, { no_ai = true })
	ctx:set_data(goat, "name", "Gerda")
	ctx:set_health(goat, 3)
	ctx:schedule("remember", goat, { on = "global" })
end)
terrane.task("remember", function(ctx, goat)
	ctx:set_data("global", "goat", goat)
	print("all is kept")
end)

terrane.command("recall", function(ctx, call)
	call:reply(table.concat({
		ctx:get_data(call.sender, "purse").coins,
		ctx:get_data(HERE, "owner"),
		table.concat(ctx:get_data("global", "hoard"), "+"),
		ctx:count_items({ x = -2, y = -60, z = 2 }, { item = "emerald", name = "Prize" }),
		math.round(ctx:remaining("later", HERE) / 1e5),
	}, " "))
	ctx:schedule("tell", "the goat", { on = ctx:get_data("global", "goat") })
end)
terrane.task("tell", function(ctx, what)
	print(what, "is", ctx:get_data(ctx.entity, "name"), "of health", ctx:get_status(ctx.entity).health)
end)
