--!strict
local test = require("@terrane/test")

local CHEST = { x = 2, y = -60, z = 0 }

-- Runs a command, and waits for the edit to answer.
local function edit(world: test.World, player: test.Player, line: string): string
	player:messages()
	player:command(line)
	for _ = 1, 200 do
		local answer = player:messages()[1]
		if answer then
			return answer
		end
		world:tick(5)
	end
	error(`{line} gave no answer`)
end

local function builder(world: test.World, from: string, to: string): test.Player
	local ann = world:join("ann", { op = true })
	world:console("setblock 2 -60 0 chest")
	world:console("give ann diamond 7")
	ann:use(CHEST)
	ann:click(55, { shift = true })
	ann:close_menu()
	ann:command(`//pos1 {from}`)
	ann:command(`//pos2 {to}`)
	return ann
end

local function diamonds(player: test.Player, chest: test.Position): number
	player:teleport({ x = chest.x - 1.5, z = chest.z + 0.5 })
	player:use(chest)
	local count = assert(player:menu()).items[1].count
	player:close_menu()
	return count
end

test.case("the wand picks corners and breaks nothing", function(world: test.World)
	local ann = world:join("ann", { op = true, game_mode = "creative" })
	ann:command("//wand")
	test.contains(ann:hit({ x = 1, y = -61, z = 1 }), "first corner is at 1 -61 1")
	test.contains(ann:use({ x = 2, y = -61, z = 3 }), "(6 blocks)")
	test.equal((world:block({ x = 1, y = -61, z = 1 })), "grass_block")
end)

test.case("undo brings a chest back full, also after a restart, and redo takes it again", function(world: test.World)
	local ann = builder(world, "2 -61 -3", "300 -59 3")
	test.equal(edit(world, ann, "//set stone"), "6279 blocks are done.")
	test.equal({ (world:block(CHEST)), (world:block({ x = 300, y = -59, z = 3 })) }, { "stone", "stone" })
	world:restart()
	ann = world:join("ann")
	test.equal(edit(world, ann, "//undo"), "The edit is undone.")
	test.equal((world:block({ x = 300, y = -61, z = 3 })), "grass_block")
	test.equal(diamonds(ann, CHEST), 7)
	test.equal(edit(world, ann, "//undo"), "There is no such edit.")
	edit(world, ann, "//redo")
	test.equal((world:block(CHEST)), "stone")
end)

test.case("replace leaves other blocks alone", function(world: test.World)
	local ann = builder(world, "2 -61 0", "3 -60 0")
	edit(world, ann, "//replace grass_block gold_block")
	test.equal({ (world:block(CHEST)), (world:block({ x = 3, y = -61, z = 0 })) }, { "chest", "gold_block" })
end)

test.case("a copy goes through a schematic into another world", function(world: test.World)
	local ann = builder(world, "2 -61 0", "3 -60 1")
	edit(world, ann, "//copy 0 -60 0")
	test.equal(edit(world, ann, "//schem save vault"), "vault is saved.")
	world:console("world create lab flat")
	local bob = world:join("bob", { op = true, at = { world = "lab", x = 1000.5, z = 0.5 } })
	test.contains(edit(world, bob, "//paste"), "first")
	test.contains(edit(world, bob, "//schem load safe"), "there is no file schematics/safe.schem")
	edit(world, bob, "//schem load vault")
	edit(world, bob, "//paste")
	test.equal(diamonds(bob, { x = 1002, y = -60, z = 0 }), 7)
end)

test.case("an edit that cannot be done says why, and is not in the history", { config = { max_blocks = 1000 } }, function(world: test.World)
	local ann = builder(world, "2 -61 0", "3 -60 1")
	edit(world, ann, "//copy 2 -61 0")
	test.contains(edit(world, ann, "//paste 0 319 0"), "beyond this world's blocks")
	test.contains(edit(world, ann, "//schem save .."), "a schematic's name is")
	ann:command("//pos2 100 -50 100")
	test.contains(edit(world, ann, "//set air"), "1000 blocks at most")
	test.equal(edit(world, ann, "//undo"), "There is no such edit.")
end)

test.case("only the newest edits can be undone", { config = { history = 2 } }, function(world: test.World)
	local ann = builder(world, "2 -60 0", "2 -60 0")
	for _, block in { "stone", "dirt", "sand" } do
		ann:command(`//set {block}`)
	end
	for _ = 1, 3 do
		ann:command("//undo")
	end
	world:tick(40)
	test.equal((world:block(CHEST)), "stone")
end)
