--!strict
local test = require("@terrane/test")

local function gold_in(world: string): test.Position
	return { world = world, x = -7, y = -60, z = 0 }
end

local function has_world(world: test.World, name: string): boolean
	return table.find(world:worlds(), name) ~= nil
end

local function build_map(world: test.World)
	local builder = world:join("builder", { op = true })
	builder:command("duel map")
	builder:place(gold_in("duel:map"), "gold_block")
	builder:leave()
end

-- The first of them comes from far away.
local function duel(world: test.World, first: string, second: string): (test.Player, test.Player)
	local one, other = world:join(first, { at = { x = 3000, z = 0 } }), world:join(second)
	one:command("duel join")
	other:command("duel join")
	return one, other
end

test.case("each match has a copy of the map to itself", function(world: test.World)
	build_map(world)
	local ann, bob = duel(world, "ann", "bob")
	local cat = duel(world, "cat", "dan")
	test.equal(ann:position(), { world = "duel:match_1", x = -7.5, y = -60, z = 0.5 })
	test.equal({ bob:position().world, cat:position().world }, { "duel:match_1", "duel:match_2" })
	ann:dig(gold_in("duel:match_1"))
	test.equal((world:block(gold_in("duel:match_1"))), "air")
	test.equal((world:block(gold_in("duel:match_2"))), "gold_block")
	test.equal((world:block(gold_in("duel:map"))), "gold_block")
end)

test.case("after a death the winner goes back, the loser keeps their items, and the world goes", function(world: test.World)
	build_map(world)
	local ann, bob = duel(world, "ann", "bob")
	world:console("give bob diamond")
	world:console("kill bob")
	test.contains(ann:messages(), "ann wins the duel")
	test.equal(ann:position(), { world = "overworld", x = 3000, y = -60, z = 0 })
	test.equal(has_world(world, "duel:match_1"), false)
	bob:respawn()
	test.equal(bob:position().world, "overworld")
	test.equal(bob:count("diamond"), 1)
end)

test.case("whoever quits or leaves the world has lost", function(world: test.World)
	build_map(world)
	local ann, bob = duel(world, "ann", "bob")
	ann:leave()
	test.contains(bob:messages(), "bob wins the duel")
	test.equal(world:join("ann"):position().world, "overworld")
	local cat, dan = duel(world, "cat", "dan")
	dan:teleport({ world = "overworld", x = 0, z = 0 })
	test.contains(cat:messages(), "cat wins the duel")
end)

test.case("when the time is up nobody wins", { config = { seconds = 5 } }, function(world: test.World)
	build_map(world)
	local ann, bob = duel(world, "ann", "bob")
	world:tick(6 * 20)
	test.contains(ann:messages(), "Nobody wins the duel")
	test.equal({ ann:position().world, bob:position().world }, { "overworld", "overworld" })
	test.equal(has_world(world, "duel:match_1"), false)
end)

test.case("a crash leaves the map and nothing of a match", { config = { seconds = 5 } }, function(world: test.World)
	build_map(world)
	duel(world, "ann", "bob")
	world:save()
	world:crash()
	test.equal({ has_world(world, "duel:map"), has_world(world, "duel:match_1") }, { true, false })
	local ann = world:join("ann")
	test.equal(ann:position().world, "overworld")
	ann:messages()
	world:tick(6 * 20)
	test.equal(ann:messages(), {})
end)

test.case("without a map the fighters are told why", function(world: test.World)
	local ann = duel(world, "ann", "bob")
	test.contains(ann:messages(), "The duel is off: there is no world duel:map")
end)
