local test = require("@terrane/test")

local ARENA = "games:arena"

local function passes(player, check)
	local lines = player:command(`check {check}`)
	test.contains(lines, "fine")
	return lines
end

local function in_arena(world)
	world:console(`world create {ARENA} flat`)
	return world:join("ann", { at = { world = ARENA, x = 0.5, z = 0.5 } })
end

test.case("a position with no world is in the context's, and another world is not owned", function(world)
	local ann = in_arena(world)
	world:join("bob")
	test.contains(passes(ann, "own_world"), "no such container")
	test.equal((world:block({ world = ARENA, x = 2, y = -60, z = 2 })), "chest")
	test.equal((world:block({ x = 2, y = -60, z = 2 })), "air")
	ann:command("go")
	test.equal(ann:position(), { world = ARENA, x = 0.5, y = -60, z = 20.5 })
	ann:command("go minecraft:overworld")
	world:console("kill ann")
	ann:respawn()
	test.equal(ann:position(), { world = ARENA, x = 9.5, y = -60, z = 9.5 })
end)

test.case("a copy has its source's chests and chunk data", function(world)
	local ann = in_arena(world)
	world:join("bob")
	passes(ann, "own_world")
	world:console(`world copy {ARENA} twin`)
	ann:command("go twin")
	passes(ann, "copied")
end)

test.case("a command runs in its sender's world, or the one that it is sent to", function(world)
	local ann = in_arena(world)
	world:console("time set 1000")
	world:console(`execute in {ARENA} run time set 9000`)
	test.equal(ann:command("where 1 2 3"), { "games:arena, games:arena, games:arena 1 2 3, time 9" })
	test.equal(world:console("where 1 2 3"), { "overworld, overworld, overworld 1 2 3, time 1" })
	test.contains(world:console(`execute in {ARENA} run where 1 2 3`), "games:arena, games:arena, games:arena 1 2 3, time 9")
end)

test.case("an unknown world is an error", function(world)
	passes(world:join("ann"), "unknown_world")
end)

test.case("a task on a position belongs to its world, through a restart", function(world)
	world:console(`world create {ARENA} flat`)
	passes(world:join("ann"), "timers")
	world:restart()
	local ann = world:join("ann")
	ann:messages()
	world:tick(300)
	test.equal(ann:messages(), { "second on region games:arena 5 0 5: ok" })
end)

test.case("a task is retired with its world", function(world)
	world:console(`world create {ARENA} flat`)
	local ann = world:join("ann")
	passes(ann, "timers")
	world:console(`world remove {ARENA}`)
	test.contains(ann:messages(), "second on global overworld: ok")
end)

test.case("a position keeps its world when it is cloned and stored", function(world)
	local ann = in_arena(world)
	for _, trip in { { ARENA, "overworld" }, { "overworld", ARENA } } do
		ann:teleport({ world = trip[1], x = 3, z = 3 })
		ann:command("keep")
		ann:teleport({ world = trip[2], x = 0, z = 0 })
		ann:command("return")
		test.equal(ann:position(), { world = trip[1], x = 4, y = -60, z = 3 })
	end
end)

test.case("a loop over a position in the first world sees only numbers", function(world)
	local ann = world:join("ann", { at = { x = 0.5, z = 0.5 } })
	test.equal(ann:use({ x = 1, y = -61, z = 1 }), { "sum -59, true true" })
	test.equal(ann:position(), { x = 0.5, y = -60, z = 0.5 })
end)

test.case("events name their worlds", function(world)
	local ann = in_arena(world)
	test.equal(ann:dig({ x = 1, y = -61, z = 1 }), { "broke games:arena 1 -61 1 grass_block" })
	test.equal(ann:command("go overworld"), { "teleport to overworld", "from games:arena to overworld in overworld" })
	test.equal(ann:command("go overworld"), { "teleport to overworld" })
end)

test.case("a destination with no world stays in its own", { config = { send_to = "same" } }, function(world)
	local ann = in_arena(world)
	test.equal(ann:position(), { world = ARENA, x = 30, y = -60, z = 30 })
	world:console("kill ann")
	test.contains(ann:respawn(), "from games:arena to overworld")
	test.equal(ann:position(), { world = "overworld", x = 30, y = -60, z = 30 })
end)

test.case("a handler changes the destination's world", { config = { send_to = "jail" } }, function(world)
	world:console("world create jail flat")
	local ann = in_arena(world)
	test.equal(ann:position().world, "jail")
	world:console("kill ann")
	test.contains(ann:respawn(), "respawn to overworld")
	test.equal(ann:position().world, "jail")
end)

test.case("worlds are made and copied in order, and each task hears how it went", function(world)
	local ann = world:join("ann")
	local lines = passes(ann, "create")
	test.contains(lines, "world_create cave on global, true")
	test.contains(lines, "cave on global overworld: ok")
	test.contains(lines, "copy on global overworld: ok")
	test.contains(lines, "again on global overworld: there is already a world minecraft:cave")
	test.contains(lines, "lost on global overworld: there is no world minecraft:nowhere")
	test.contains(lines, "gone on global overworld: there is no world minecraft:nowhere")
	test.equal(ann:command("traveller:list"), {
		"overworld flat false -64 319",
		"the_nether nether false 0 255",
		"the_end end false 0 255",
		"cave nether false 0 255",
		"games:cave nether true 0 255",
		"plain flat false -64 319",
	})
	world:restart()
	test.equal(world:worlds(), { "overworld", "the_nether", "the_end", "cave", "plain" })
end)

test.case("a seed decides the terrain, as a number or as a string", function(world)
	passes(world:join("ann"), "seeds")
	local function terrain(name)
		local blocks = {}
		for y = -64, 160, 4 do
			table.insert(blocks, (world:block({ world = name, x = 0, y = y, z = 0 })))
			table.insert(blocks, (world:block({ world = name, x = 60, y = y + 1, z = 60 })))
		end
		return table.concat(blocks, " ")
	end
	test.equal(terrain("number"), terrain("string"))
	test.equal(terrain("number") == terrain("other"), false)
end)

test.case("removing a world moves its players out", function(world)
	local ann = in_arena(world)
	local lines = passes(ann, "remove_own")
	test.contains(lines, "world_remove games:arena on global, false")
	test.contains(lines, "removed on global overworld: ok")
	test.contains(lines, "from games:arena to overworld")
	test.equal(ann:position().world, "overworld")
end)

test.case("a callback in a world that was just removed can still use its positions", function(world)
	test.contains(in_arena(world):command("linger"), "lingers on air")
end)

test.case("a change that makes no sense is an error at once", function(world)
	local before = world:worlds()
	passes(world:join("ann"), "bad_changes")
	test.equal(world:worlds(), before)
end)

test.case("the kit refuses a block of another world, and a world that there is not", function(world)
	local ann = in_arena(world)
	local _, why = pcall(ann.dig, ann, { world = "overworld", x = 1, y = -61, z = 1 })
	test.contains(tostring(why), "ann is in another world")
	_, why = pcall(ann.teleport, ann, { world = "nowhere", x = 0, z = 0 })
	test.contains(tostring(why), "there is no world minecraft:nowhere")
end)
