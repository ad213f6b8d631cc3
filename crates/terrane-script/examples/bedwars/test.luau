--!strict
local test = require("@terrane/test")

local FLOOR = -40
local RED_BED = { x = 24, y = FLOOR, z = 2 }
local BLUE_BED = { x = -24, y = FLOOR, z = 2 }

local function wait_for(world: test.World, what: string, is_so: () -> boolean)
	for _ = 1, 100 do
		if is_so() then
			return
		end
		world:tick(5)
	end
	error(`waited in vain for {what}`)
end

local function set_up(world: test.World)
	local builder = world:join("builder")
	world:console("bedwars setup")
	wait_for(world, "the map", function()
		return table.concat(builder:messages()):find("is ready") ~= nil
	end)
	builder:leave()
end

local function in_hub(world: test.World, name: string): test.Player
	local player = world:join(name)
	player:command("bedwars")
	return player
end

-- The first is red. One clicks the figure, and the other uses the compass.
local function match(world: test.World, first: string, second: string): (test.Player, test.Player)
	local red, blue = in_hub(world, first), in_hub(world, second)
	red:use_entity(world:entities("mannequin")[1])
	blue:use_item()
	blue:click(4)
	wait_for(world, "the match", function()
		return red:count("wooden_sword") == 1 and blue:count("wooden_sword") == 1
	end)
	return red, blue
end

local function block_in(world: test.World, player: test.Player, at: test.Position): string
	return (world:block({ world = player:position().world, x = at.x, y = at.y, z = at.z }))
end

test.case("a match is played to its end, through a reload, while another goes on", function(world: test.World)
	set_up(world)
	local ann, bob = match(world, "ann", "bob")
	local cat = match(world, "cat", "dan")
	test.equal(ann:position(), { world = "bedwars:match_1", x = 24.5, y = FLOOR, z = 0.5 })

	world:console("kill bob")
	bob:respawn()
	test.equal({ bob:position().x, bob:count("wooden_sword") }, { -23.5, 1 })
	ann:teleport({ x = -22.5, y = FLOOR, z = 0.5 })
	test.contains(ann:dig(BLUE_BED), "ann has broken the blue bed")
	test.equal(assert(bob:sidebar()).lines, { "red: bed", "blue: 1 left" })
	test.equal(block_in(world, cat, BLUE_BED), "blue_bed")

	world:reload()
	while bob:health() > 0 do
		ann:attack(bob)
	end
	test.contains(ann:messages(), "Team red wins!")
	world:tick(100)
	bob:respawn()
	test.equal({ ann:position().world, ann:count("compass"), ann:count("wooden_sword") }, { "bedwars:hub", 1, 0 })
	test.equal({ bob:position().world, bob:count("compass") }, { "bedwars:hub", 1 })
	test.equal(world:entities("text_display")[1].options.text, "Most wins\n1. ann: 1")
	test.equal(table.find(world:worlds(), "bedwars:match_1"), nil)
	test.equal(cat:position().world, "bedwars:match_2")
end)

test.case("fighters break only what was placed, and not their own bed", function(world: test.World)
	set_up(world)
	local ann = match(world, "ann", "bob")
	local placed, ground = { x = 25, y = FLOOR, z = 0 }, { x = 23, y = FLOOR - 1, z = 0 }
	ann:place(placed, "red_wool")
	for _, at in { placed, ground, RED_BED } do
		ann:dig(at)
	end
	test.equal({ block_in(world, ann, placed), block_in(world, ann, ground), block_in(world, ann, RED_BED) }, { "air", "red_concrete", "red_bed" })
end)

test.case("iron from the generator buys wool of the team's colour", function(world: test.World)
	set_up(world)
	local _, bob = match(world, "ann", "bob")
	local shopkeeper = world:entities("villager")[1]
	bob:use_entity(shopkeeper)
	test.contains(bob:click(1), "You need 4 iron ingot")
	bob:close_menu()
	bob:teleport({ x = -25.5, y = FLOOR, z = -2.5 })
	wait_for(world, "iron", function()
		return bob:count("iron_ingot") >= 4
	end)
	local wool = bob:count("blue_wool")
	bob:use_entity(shopkeeper)
	bob:click(1)
	test.equal(bob:count("blue_wool"), wool + 16)
end)

test.case("players get their own things back, after leaving and after a crash", function(world: test.World)
	set_up(world)
	for _, name in { "ann", "bob" } do
		local player = world:join(name, { at = { x = 700, z = 0 } })
		world:console(`give {name} diamond 5`)
		player:leave()
	end
	local ann = match(world, "ann", "bob")
	test.equal(ann:count("diamond"), 0)
	world:save()
	ann:command("bedwars leave")
	test.equal({ ann:position().x, ann:count("diamond"), ann:count("wooden_sword") }, { 700, 5, 0 })
	world:crash()
	local bob = world:join("bob")
	test.equal({ bob:position().world, bob:count("diamond"), bob:count("wooden_sword") }, { "overworld", 5, 0 })
end)

test.case("whoever quits has lost, and a watcher is a spectator", function(world: test.World)
	set_up(world)
	local ann, bob = match(world, "ann", "bob")
	local eve = in_hub(world, "eve")
	eve:use_item()
	eve:click(10)
	test.equal({ eve:position().world, eve:game_mode() }, { "bedwars:match_1", "spectator" })
	test.contains(eve:command("help"), "off in BedWars")
	ann:leave()
	world:tick(5)
	test.contains(bob:messages(), "Team blue wins!")
	test.equal(world:score("bob", "bedwars_wins"), 1)
end)

test.case("when the time is up it is a draw", { config = { minutes = 1 } }, function(world: test.World)
	set_up(world)
	local ann = match(world, "ann", "bob")
	world:tick(60 * 20)
	test.contains(ann:messages(), "It is a draw")
end)
