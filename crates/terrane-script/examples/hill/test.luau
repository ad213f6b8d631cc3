--!strict
local test = require("@terrane/test")

local QUICK = { config = { points_to_win = 5, round_seconds = 30 } }
local HILL = { x = 1000, z = 0 }

-- Ann is a red knight and Bob a blue archer.
local function match(world: test.World): (test.Player, test.Player)
	local ann, bob = world:join("ann", { op = true, at = HILL }), world:join("bob")
	ann:command("hill set")
	for kit, player in { ann, bob } do
		player:command("hill join")
		player:click(kit)
	end
	return ann, bob
end

test.case("players get their kits at their bases, also after a death", function(world: test.World)
	local ann, bob = match(world)
	test.equal({ ann:count("iron_sword"), bob:count("arrow") }, { 1, 32 })
	test.equal(math.round(bob:position().x - ann:position().x), 48)
	local base = bob:position()
	world:console("clear bob arrow")
	world:console("kill bob")
	bob:respawn()
	test.equal(bob:position(), base)
	test.equal(bob:count("arrow"), 32)
end)

test.case("a team that is alone on the hill wins the round, and another begins", QUICK, function(world: test.World)
	local ann, bob = match(world)
	ann:teleport(HILL)
	world:tick(6 * 20)
	test.contains(bob:messages(), "Red wins round 1, 5 to 0")
	world:tick(10 * 20)
	test.equal({ (bob:title()), world:score("red", "hill") } :: { any }, { "Round 2", 0 } :: { any })
end)

test.case("nobody scores on a contested hill, and the clock runs on through a restart", QUICK, function(world: test.World)
	local ann, bob = match(world)
	ann:teleport(HILL)
	bob:teleport(HILL)
	local before = world:score("red", "hill")
	world:tick(20 * 20)
	test.equal(world:score("red", "hill"), before)
	world:restart()
	local cat = world:join("cat")
	world:tick(10 * 20)
	test.contains(cat:messages(), "wins round 1")
end)

test.case("teammates cannot hurt each other", function(world: test.World)
	local ann = match(world)
	local cat = world:join("cat")
	cat:command("hill join")
	cat:click(1)
	cat:attack(ann)
	test.equal(ann:health(), 20)
end)

test.case("a hill in another world is played there, and ends with that world", QUICK, function(world: test.World)
	world:console("world create field flat")
	local ann, bob = world:join("ann", { op = true, at = { world = "field", x = 0, z = 0 } }), world:join("bob")
	ann:command("hill set")
	bob:command("hill join")
	bob:click(1)
	world:console("kill bob")
	bob:respawn()
	test.equal(bob:position().world, "field")
	bob:teleport({ x = 0, z = 0 })
	world:tick(6 * 20)
	test.contains(bob:messages(), "Red wins round 1")
	world:console("world remove field")
	world:tick(11 * 20)
	test.contains(bob:command("hill join"), "and a hill")
	test.contains(ann:command("hill set"), "The hill is here")
end)
