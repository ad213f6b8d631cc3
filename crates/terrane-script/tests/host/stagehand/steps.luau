local steps = {}

local function at(x, y, z)
	return { x = x, y = y, z = z }
end

local function fails(part, call, ...)
	local ok, why = pcall(call, ...)
	assert(not ok and tostring(why):find(part, 1, true), `expected "{part}", got {why}`)
end

function steps.furnish(ctx)
	ctx:spawn("text_display", at(1, -60, 1), { text = "Welcome", billboard = "center", scale = { 2, 2, 2 }, background = 0xff102030 })
	ctx:spawn("block_display", at(2, -60, 1), { block = "oak_log[axis=x]", brightness = { block = 3, sky = 15 } })
	ctx:spawn("item_display", at(3, -60, 1), { item = "diamond", left_rotation = { angle = 0, axis = { 0, 1, 0 } } })
	ctx:spawn("mannequin", at(4, -60, 1), { skin = "Ann", pose = "crouching", hand = "bow", name = "Guide" })
	ctx:spawn("marker", at(5, -60, 1), { tags = { "here" } })
	ctx:spawn("interaction", at(0.5, -60, 3), { tags = { "button" }, width = 2, height = 2 })
end

function steps.rewrite(ctx, player)
	local display = ctx:entities_near(player.position, 9, "text_display")[1]
	fails("one of fixed, vertical", ctx.set_options, ctx, display, { text = "Lost", billboard = "sideways" })
	fails("`skin`", ctx.set_options, ctx, display, { skin = "Ann" })
	assert(ctx:get_options(display).text == "Welcome")
	ctx:set_options(display, { text = "Again", billboard = false })
end

function steps.stack(ctx, player)
	local pig = ctx:spawn("pig", at(3.5, -60, 0.5), { no_ai = true })
	local hat = ctx:spawn("block_display", at(0, -60, 0), { block = "stone" })
	ctx:mount(hat, pig)
	ctx:mount(player, pig)
	fails("cannot ride on itself", ctx.mount, ctx, pig, hat)
	assert(#ctx:get_passengers(pig) == 2 and ctx:get_vehicle(player).id == pig.id)
end

function steps.is_on_foot(ctx, player)
	assert(ctx:get_vehicle(player) == nil and not ctx:dismount(player))
end

function steps.throw(ctx)
	ctx:set_velocity(ctx:spawn("armor_stand", at(0.5, -60, 5.5)), at(1, 0.5, 0))
end

function steps.bless(ctx, player)
	fails("there is no effect", ctx.add_effect, ctx, player, "flying")
	fails("there are armor,", ctx.set_attribute, ctx, player, "charm", 1)
	fails("16", ctx.set_attribute, ctx, player, "block_interaction_range", 17)
	ctx:set_attribute(player, "max_health", 30)
	ctx:add_effect(player, "speed", { level = 2 })
	ctx:add_effect(player, "regeneration", { level = 2, ticks = 100 })
end

function steps.is_blessed(ctx, player)
	local effects = ctx:get_effects(player)
	local speed, base = ctx:get_attribute(player, "movement_speed")
	assert(effects.speed.level == 2 and effects.speed.ticks == nil and effects.regeneration == nil)
	assert(math.abs(speed / base - 1.4) < 1e-6 and ctx:get_status(player).max_health == 30)
	assert(ctx:remove_effect(player) and next(ctx:get_effects(player)) == nil)
end

function steps.poison(ctx, player)
	ctx:add_effect(player, "poison", { level = 3, ticks = 400 })
end

function steps.shield(ctx, player)
	ctx:set_options(player, { invulnerable = true })
end

function steps.ask(ctx, player)
	fails("needs a button", ctx.show_dialog, ctx, player, { name = "none", title = "None", buttons = {} })
	ctx:show_dialog(player, {
		name = "report",
		title = "Report",
		data = 7,
		body = { "Tell us." },
		inputs = {
			{ type = "text", key = "why", label = "Why", max_length = 8 },
			{ type = "boolean", key = "urgent", label = "Urgent" },
			{ type = "choice", key = "kind", label = "Kind", choices = { "spam", "grief" }, initial = "grief" },
			{ type = "number", key = "stars", label = "Stars", min = 1, max = 5 },
		},
		buttons = { { id = "send", label = "Send" } },
	})
end

function steps.hide_from_bob(ctx, player)
	ctx:hide_player(player, { player = "bob" })
end

function steps.sign(ctx)
	ctx:set_block(at(2, -60, 2), "oak_sign")
	ctx:set_sign(at(2, -60, 2), { back = { lines = { "one", "two" }, color = "red" }, waxed = true })
	fails("there is no dye", ctx.set_sign, ctx, at(2, -60, 2), { front = { lines = {}, color = "plaid" } })
	ctx:copy(at(2, -60, 2), at(2, -60, 2), "sign")
	ctx:save_schematic("sign", "a/b")
	ctx:load_schematic("a/b", "read")
	ctx:paste("read", at(3, -60, 2), { done = "say", args = "pasted" })
end

function steps.read_sign(ctx)
	local sign = ctx:get_sign(at(3, -60, 2))
	assert(sign.waxed and sign.back.color == "red" and table.concat(sign.back.lines, ",") == "one,two,,")
end

function steps.abort_fill(ctx)
	assert(not ctx:atomic(function(tx)
		tx:fill(at(0, -61, 0), at(1, -61, 1), "stone")
		tx:abort("no")
	end))
	ctx:undo("absent", { done = "say", args = "undone" })
end

function steps.span(ctx)
	fails("at most 512", ctx.schedule, ctx, "span", nil, { area = { from = at(0, 0, 0), to = at(600, 0, 0) } })
	ctx:schedule("span", nil, { area = { from = at(5000, -60, 0), to = at(5400, -60, 400) }, delay = 40 })
end

function steps.count_bob(ctx)
	ctx:schedule("count", "bob", { on = { player = "bob" }, offline = "load" })
end

function steps.count_nobody(ctx)
	ctx:schedule("count", "eve", { on = { player = "eve" }, offline = "load", failed = "say" })
end

function steps.wipe_and_undo(ctx)
	ctx:set_block(at(15, -60, 0), "chest[facing=north,type=left]")
	ctx:set_block(at(16, -60, 0), "chest[facing=north,type=right]")
	ctx:fill(at(15, -60, 0), at(16, -60, 0), "air", { undo = "pair" })
	ctx:undo("pair", { done = "say", args = "undone" })
end

function steps.vanish(ctx, player)
	ctx:hide_player(player)
end

function steps.jail(ctx, player)
	ctx:add_tag(player, "jailed")
end

function steps.stock_furnace(ctx)
	ctx:set_block(at(2, -60, 0), "smoker")
	ctx:set_item(at(2, -60, 0), 1, { item = "cod", count = 2 })
	ctx:set_item(at(2, -60, 0), 2, "coal")
end

function steps.undeclared(ctx)
	fails("uses", ctx.run_command, ctx, "say hello")
end

return steps
