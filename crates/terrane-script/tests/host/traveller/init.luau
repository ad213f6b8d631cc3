-- Each `check` is a command, which fails if an assertion does.
local terrane = require("@terrane")
local config = terrane.plugin({ api = 1, config = { altar = { x = 1, y = -61, z = 1 }, send_to = "" } })

local function check(name, body)
	terrane.command(`check {name}`, function(ctx, call)
		body(ctx, call.sender)
		call:reply("fine")
	end)
end

local function refuses(part, call, ...)
	local ok, why = pcall(call, ...)
	assert(not ok and string.find(why, part, 1, true), `{why}, wanted {part}`)
end

local function show(at)
	return `{at.world} {at.x} {at.y} {at.z}`
end

terrane.command("where", { args = { { name = "at", type = "position" } } }, function(ctx, call)
	call:reply(`{ctx:world()}, {call.sender.position.world}, {show(call.args.at)}, time {ctx:time().time // 1000}`)
end)

terrane.task("say", function(ctx, text, problem)
	ctx:broadcast(`{text} on {ctx.kind} {if ctx.position then show(ctx.position) else ctx:world()}: {problem or "ok"}`)
end)

terrane.command("go", { args = { { name = "world", type = "text", optional = true } } }, function(ctx, call)
	ctx:teleport(call.sender, { world = call.args.world, x = 0.5, y = -60, z = 20.5 })
end)

-- Positions

check("own_world", function(ctx, me)
	local here, there = { x = 2, y = -60, z = 2 }, { world = "overworld", x = 2, y = -60, z = 2 }
	assert(me.position.world == "games:arena" and ctx.position.world == "games:arena" and ctx:world() == "games:arena")
	ctx:set_block(here, "chest")
	assert(ctx:give(here, "egg") and ctx:count_items({ world = "games:arena", x = 2, y = -60, z = 2 }, "egg") == 1)
	ctx:set_data(here, "key", 1)
	assert(ctx:get_data({ world = "games:arena", x = 2, z = 2 }, "key") == 1)
	assert(ctx:spawn("pig", here, { no_ai = true }).position.world == "games:arena")
	assert(#ctx:entities_near(here, 20, "player") == 1 and ctx:owns(here) and not ctx:owns(there))
	ctx:set_spawn_point(me, { x = 9, y = -60, z = 9 })

	local advice = "is in another world; use ctx:schedule(name, args, { on = position })"
	refuses(advice, ctx.get_block, ctx, there)
	refuses(advice, ctx.get_block, ctx, ctx:get_entity({ player = "bob" }).position)
	refuses(advice, ctx.set_block, ctx, there, "stone")
	refuses(advice, ctx.get_items, ctx, there)
	refuses(advice, ctx.get_data, ctx, there, "key")
	refuses(advice, ctx.spawn, ctx, "pig", there)
	refuses(advice, ctx.drop_item, ctx, there, "egg")
	refuses(advice, ctx.entities_near, ctx, there, 5)
	ctx:check_access(me, there, "say", "access")
end)

check("copied", function(ctx)
	local here = { x = 2, y = -60, z = 2 }
	assert(ctx:world() == "twin" and ctx:get_data(here, "key") == 1 and ctx:count_items(here, "egg") == 1)
end)

check("unknown_world", function(ctx, me)
	local lost, why = { world = "nowhere", x = 0, y = 0, z = 0 }, "there is no world minecraft:nowhere"
	refuses(why, ctx.teleport, ctx, me, lost)
	refuses(why, ctx.give, ctx, lost, "egg")
	refuses(why, ctx.schedule, ctx, "say", "", { on = lost })
	refuses(why, ctx.cancel, ctx, "key", lost)
	refuses(why, ctx.time, ctx, "nowhere")
	refuses(why, ctx.atomic, ctx, function(tx)
		tx:get_data(lost, "key")
	end)
	refuses("a world's name takes", ctx.get_block, ctx, { world = "No Where", x = 0, y = 0, z = 0 })
	refuses("`world`: expected string", ctx.get_block, ctx, { world = true, x = 0, y = 0, z = 0 })
	assert(ctx:get_world("nowhere") == nil and ctx:get_world("minecraft:overworld").name == "overworld")
end)

check("timers", function(ctx)
	local here, there = { x = 5, z = 5 }, { world = "games:arena", x = 5, z = 5 }
	ctx:schedule("say", "first", { on = here, delay = 200, key = "timer" })
	ctx:schedule("say", "second", { on = there, delay = 300, key = "timer", retired = "say" })
	assert(ctx:remaining("timer", here) == 200 and ctx:remaining("timer", there) == 300)
	assert(ctx:cancel("timer", here) and not ctx:remaining("timer", here) and ctx:remaining("timer", there))
end)

terrane.command("keep", function(ctx, call)
	local copy = table.clone(call.sender.position)
	copy.x += 1
	ctx:set_data(call.sender, "kept", copy)
end)

terrane.command("return", function(ctx, call)
	ctx:teleport(call.sender, ctx:get_data(call.sender, "kept"))
end)

-- This is written as by a plugin that knows nothing of worlds.
terrane.on("block_use", function(ctx, event)
	local function same(a, b)
		for key, value in pairs(a) do
			if b[key] ~= value then
				return false
			end
		end
		return true
	end
	ctx:set_data(event.player, "used", event.position)
	local stored, sum = ctx:get_data(event.player, "used"), 0
	for _, coordinate in stored do
		sum += math.floor(coordinate)
	end
	ctx:tell(event.player, `sum {sum}, {same(event.position, config.altar)} {same(config.altar, stored)}`)
end)

-- Events

terrane.on("block_break", function(ctx, event)
	ctx:tell(event.player, `broke {show(event.position)} {ctx:get_block(event.position)}`)
end)

local function redirect(ctx, event)
	ctx:tell(event.player, `{event.name} to {event.to.world}`)
	if config.send_to ~= "" then
		event.to = { world = if config.send_to == "same" then nil else config.send_to, x = 30, y = -60, z = 30 }
	end
end
terrane.on("teleport", redirect)
terrane.on("respawn", redirect)

terrane.on("world_change", function(ctx, event)
	refuses("world_change has no `world`", function()
		return event.world
	end)
	ctx:tell(event.player, `from {event.from} to {event.entity.position.world} in {ctx:world()}`)
end)

for _, name in { "world_create", "world_remove" } do
	terrane.on(name, function(ctx, event)
		ctx:broadcast(`{event.name} {event.world} on {ctx.kind}, {ctx:get_world(event.world) ~= nil}`)
	end)
end

-- Changing worlds

check("create", function(ctx)
	ctx:create_world("cave", { generator = "nether", seed = "-9007199254740993", done = "say", args = "cave" })
	ctx:copy_world("cave", "games:cave", { temporary = true, done = "say", args = "copy" })
	ctx:create_world("plain")
	ctx:create_world("cave", { done = "say", args = "again" })
	ctx:copy_world("nowhere", "lost", { done = "say", args = "lost" })
	ctx:remove_world("nowhere", { done = "say", args = "gone" })
	assert(not ctx:get_world("cave"))
end)

check("seeds", function(ctx)
	for name, seed in { number = 12, string = "12", other = 99 } do
		ctx:create_world(name, { generator = "hills", seed = seed })
	end
end)

terrane.command("list", function(ctx, call)
	for _, it in ctx:worlds() do
		call:reply(`{it.name} {it.generator} {it.temporary} {it.min_y} {it.max_y}`)
	end
end)

check("remove_own", function(ctx)
	ctx:remove_world(ctx:world(), { done = "say", args = "removed" })
end)

check("bad_changes", function(ctx)
	refuses("a world's name takes", ctx.create_world, ctx, "Big Arena")
	refuses("expected a world's name, got nil", ctx.copy_world, ctx, "overworld")
	refuses('there is no generator "moon"', ctx.create_world, ctx, "a", { generator = "moon" })
	refuses("there is no option `temp`", ctx.create_world, ctx, "a", { temp = true })
	refuses("there is no option `seed`", ctx.copy_world, ctx, "overworld", "a", { seed = 1 })
	refuses("there is no option `temporary`", ctx.remove_world, ctx, "a", { temporary = true })
	refuses("expected a table of options", ctx.create_world, ctx, "a", "flat")
	refuses("`temporary`", ctx.create_world, ctx, "a", { temporary = "yes" })
	refuses("not a whole number", ctx.create_world, ctx, "a", { seed = 0.5 })
	refuses("a seed is a whole number", ctx.create_world, ctx, "a", { seed = 2 ^ 60 })
	refuses("a seed is a whole number", ctx.create_world, ctx, "a", { seed = "twelve" })
	refuses('has no task "sya"', ctx.create_world, ctx, "a", { done = "sya" })
	refuses("`args` needs `done`", ctx.create_world, ctx, "a", { args = 1 })
	refuses("cannot be removed", ctx.remove_world, ctx, "overworld")
	refuses("make this call after it", ctx.atomic, ctx, function()
		ctx:create_world("a")
	end)
end)

-- The player is hurt in a world that has just been removed.
terrane.command("linger", function(ctx, call)
	ctx:remove_world(ctx:world())
	ctx:damage(call.sender, 1)
end)

terrane.on("damage", function(ctx, event)
	if event.cause == "generic" and not ctx:get_world(ctx:world()) then
		ctx:tell(event.player, `lingers on {ctx:get_block(event.player.position)}`)
	end
end)
