-- Uses each part of the API once. Every `check` is a command, which fails if an assertion does.
local terrane = require("@terrane")
terrane.plugin({ api = 1, data_version = 1 })

local function check(name, on, body)
	terrane.command(`check {name}`, { on = on }, function(ctx, call)
		body(ctx, call.sender)
		call:reply("fine")
	end)
end

local function refuses(part, call, ...)
	local ok, why = pcall(call, ...)
	assert(not ok and string.find(why, part, 1, true) and string.find(why, "tour/init.luau:%d+: "), why)
end

terrane.on("start", function(ctx)
	ctx.scoreboard:ensure_objective("n")
	ctx.scoreboard:ensure_team("red")
end)

terrane.task("count", function(ctx, holder)
	ctx.scoreboard:add(holder, "n", 1)
end)

check("structure", "global", function(ctx)
	local board = ctx.scoreboard
	board:ensure_objective("hp", "health", { display_name = { text = "HP", bold = true }, number_format = { fixed = "x" } })
	board:set_display("below_name", "hp")
	board:ensure_team("blue", { color = "blue", friendly_fire = false, collision_rule = "never", prefix = "[b] " })
	local hp, blue = board:get_objective("hp"), board:get_team("blue")
	assert(hp.render_type == "hearts" and hp.display_name.bold and hp.number_format.fixed and board:get_display("below_name") == "hp")
	assert(blue.color == "blue" and not blue.friendly_fire and blue.collision_rule == "never" and #board:teams() == 2)
	refuses("with the criterion health", board.ensure_objective, board, "hp", "dummy")
	refuses("unknown field `colour`", board.ensure_team, board, "blue", { colour = "red" })
	refuses("read-only", board.set, board, "ann", "hp", 1)
	assert(board:remove_objective("hp") and not board:remove_objective("hp") and board:remove_team("blue") and #board:objectives() == 1)
	ctx:set_boss_bar("bar", { name = "Bar", color = "red", value = 3, players = ctx:players() })
	ctx:set_boss_bar("bar", { max = 7 })
	ctx:set_boss_bar("gone", {})
	ctx:remove_boss_bar("gone")
end)

check("scores", "sender", function(ctx, me)
	local board = ctx.scoreboard
	board:set(me, "n", 7)
	assert(board:add("#x", "n", -2) == -2 and board:operate(me.name, "n", "/=", "#x", "n") == -4)
	assert(board:add(me, "n", -1, { min = -4 }) == nil and not board:compare_and_set(me, "n", nil, 1))
	assert(board:top("n", 1)[1].holder == "#x" and board:scores_of(me).n == -4)
	board:set_score_name(me, "n", "Me")
	board:set_score_format(me, "n", "blank")
	board:reset(me)
	assert(board:get(me, "n") == nil and board:join(me, "red") and board:members("red")[1] == me.name and board:leave(me) == "red")
	refuses("whole number", board.set, board, me, "n", 1.5)
	refuses("whole number", board.set, board, me, "n", 2 ^ 31)
	refuses("not a trigger", board.enable_trigger, board, me, "n")
	refuses("with a colon", board.get, me, "n")
end)

check("ownership", "sender", function(ctx, me)
	local far = { x = 9000, y = 0, z = 0 }
	assert(ctx.kind == "region" and ctx:owns(me) and not ctx:owns(far) and not ctx:owns("global"))
	assert(ctx:get_entity({ player = "bob" }).position.x > 1000 and ctx.entity.id == me.id)
	refuses("on = position", ctx.get_block, ctx, far)
	refuses("does not own bob", ctx.give, ctx, { player = "bob" }, "dirt")
	refuses("does not own bob", ctx.scoreboard.set, ctx.scoreboard, ctx:get_entity({ player = "bob" }), "n", 1)
	refuses('on = "global"', ctx.set_data, ctx, "global", "key", 1)
	refuses('on = "global"', ctx.scoreboard.ensure_team, ctx.scoreboard, "green")
	refuses('on = "async"', ctx.http, ctx, { url = "http://127.0.0.1/" })
	refuses("no option `dealy`", ctx.schedule, ctx, "count", nil, { dealy = 1 })
	refuses("ctx has no `tel`", function()
		return ctx.tel
	end)
end)

check("world", "sender", function(ctx, me)
	local at = { x = 3, y = -60, z = 3 }
	ctx:set_block(at, "oak_log[axis=x]")
	local name, properties = ctx:get_block(at)
	assert(name == "oak_log" and properties.axis == "x")
	local pig = ctx:spawn("pig", { x = 2, y = -60, z = 0 }, { no_ai = true, tags = { "pet" } })
	assert(ctx:entities_near(me.position, 5)[2].id == pig.id and #ctx:entities_near(me.position, 5, "cow") == 0)
	ctx:set_health(pig, 3)
	assert(ctx:get_status(pig).health == 3 and ctx:remove_tag(pig, "pet") and ctx:add_tag(me, "owner"))
	ctx:schedule("count", "#late", { on = pig, delay = 1000, retired = "count", key = "pig" })
	assert(ctx:remaining("pig", pig) == 1000)
	ctx:damage(pig, 3)
	ctx:set_game_mode(me, "survival")
	ctx:set_food(me, 5)
	ctx:set_level(me, 9)
	ctx:set_spawn_point(me, { x = 40, y = -60, z = 40 })
	local status = ctx:get_status(me)
	assert(status.food == 5 and status.level == 9 and ctx.entity.game_mode == "survival" and not ctx:has_permission(me, "a.b"))
	ctx:play_sound(me, "entity.player.levelup")
	ctx:run_command("scoreboard players set #console n 1")
	ctx:kill(me)
end)

check("items", "sender", function(ctx, me)
	local chest = { x = 2, y = -60, z = 2 }
	ctx:set_block(chest, "barrel")
	-- The console has given this, with a byte and a long that Luau's numbers cannot tell.
	local odd = ctx:get_item(me, "hand")
	assert(ctx:give(chest, ctx:take(me, odd)[1]) and ctx:count_items(chest, "stick") == 0)
	assert(ctx:give(me, ctx:clear_items(chest)[1]))
	assert(ctx:give(me, { item = "dirt", count = 130 }) and #ctx:get_items(me) == 4 and ctx:take(me, { item = "dirt", count = 131 }) == nil)
	assert(not ctx:give(chest, { item = "bow", count = 28 }) and #ctx:get_items(chest) == 0)
	ctx:set_item(me, "head", { item = "iron_helmet", name = "Hat", components = { enchantments = { protection = 2 } } })
	assert(ctx:get_item(me, 37).components.enchantments["minecraft:protection"] == 2)
	refuses("1 to 1 items", ctx.set_item, ctx, me, 9, { item = "bow", count = 2 })
	refuses('no item "bwo"', ctx.give, ctx, me, "bwo")
	ctx:drop_item(me.position, "egg")
end)

check("atomic", "sender", function(ctx, me)
	local function spend(amount)
		return ctx:atomic(function(tx)
			tx:give(me, "emerald")
			tx:set_data(me, "spent", { amount })
			tx:schedule("count", "#paid")
			assert(tx:count_items(me, "emerald") == 1 and tx:get_data(me, "spent")[1] == amount and tx:get("#purse", "n") == 5)
			-- Catching the error does not save the transaction.
			pcall(tx.add, tx, "#purse", "n", -amount, { min = 0 })
		end)
	end
	ctx.scoreboard:set("#purse", "n", 5)
	assert(not spend(6) and ctx:count_items(me, "emerald") == 0 and ctx:get_data(me, "spent") == nil)
	assert(spend(5) and ctx:count_items(me, "emerald") == 1 and ctx.scoreboard:get("#purse", "n") == 0)
	refuses("readonly table", function()
		ctx:get_data(me, "spent")[1] = 1
	end)
	refuses("make this call after it", ctx.atomic, ctx, function(tx)
		tx:clear_items(me)
		ctx:tell(me, "too soon")
	end)
	assert(ctx:count_items(me, "emerald") == 1)
	assert(select(2, ctx:atomic(function(tx)
		tx:abort("no")
	end)) == "no")
end)

check("store", "global", function(ctx)
	for _, key in { "a", "b:1", "b:2", "b:3", "c" } do
		ctx:set_data("global", key, { key = key })
	end
	ctx:set_data("global", "b:3", nil)
	assert(#ctx:scan_data("global", "b:") == 2 and ctx:scan_data("global", "b:", { after = "b:1" })[1].value.key == "b:2")
	refuses("not plain data", ctx.set_data, ctx, "global", "f", print)
end)

terrane.on("chat", function(_, event)
	event.message = string.upper(event.message)
	event.is_cancelled = event.message == "SECRET"
end)

terrane.on("damage", function(_, event)
	if event.attacker and event.cause == "player_attack" then
		event.amount = 19.5
	end
end)

terrane.on("death", function(_, event)
	event.message = if event.player then `Farewell, {event.player.name}` else nil
end)

terrane.on("teleport", function(_, event)
	if event.to.x < -1000 then
		event:cancel()
	end
end)
