local test = require("@terrane/test")

local function step(player, name)
	test.contains(player:command(`step {name}`), "done")
end

local function hears(world, player, text)
	for _ = 1, 100 do
		if table.concat(player:messages(), "\n"):find(text, 1, true) then
			return
		end
		world:tick(5)
	end
	error(`{player.name} never heard {text}`)
end

local function options(world, type)
	return world:entities(type)[1].options
end

test.case("displays, mannequins and markers keep their options through a restart and a copy", function(world)
	step(world:join("ann"), "furnish")
	world:restart()
	local ann = world:join("ann")
	test.equal({ options(world, "text_display").scale, options(world, "text_display").background }, { { 2, 2, 2 }, 0xff102030 })
	test.equal(options(world, "block_display").block, "oak_log[axis=x]")
	test.equal(options(world, "block_display").brightness, { block = 3, sky = 15 })
	test.equal(options(world, "item_display").item, "diamond")
	test.equal({ options(world, "mannequin").hand, options(world, "mannequin").name }, { "bow", "Guide" })
	test.equal(world:entities("marker")[1].tags, { "here" })
	test.equal(ann:attack(world:entities("interaction")[1]), { "hit button" })
	step(ann, "rewrite")
	test.equal({ options(world, "text_display").text, options(world, "text_display").billboard }, { "Again", "fixed" })
	world:console("world copy overworld twin")
	ann:teleport({ world = "twin", x = 0, z = 0 })
	world:tick(200)
	test.equal({ world:entities("text_display")[1].position.world, options(world, "text_display").text }, { "twin", "Again" })
end)

test.case("a player hangs a frame, fills it, turns it and gets both back", function(world)
	local ann, wall = world:join("ann", { at = { x = 1.2, z = 0.5 } }), { x = 2, y = -60, z = 0 }
	world:console("setblock 2 -60 0 stone")
	for _, item in { "glow_item_frame", "item_frame", "diamond 2" } do
		world:console(`give ann {item}`)
	end
	for _, item in { "glow_item_frame", "item_frame" } do
		ann:hold(item)
		ann:use(wall)
	end
	test.equal({ #world:entities(), ann:count("glow_item_frame"), ann:count("item_frame") }, { 1, 1, 0 })
	local frame = world:entities()[1]
	ann:hold("diamond")
	ann:use_entity(frame)
	ann:use_entity(frame)
	test.equal({ options(world, "item_frame").item, options(world, "item_frame").item_rotation, ann:count("diamond") }, { "diamond", 1, 1 })
	ann:attack(frame)
	ann:attack(frame)
	world:tick(20)
	for _, item in world:entities("item") do
		ann:teleport(item.position)
	end
	test.equal({ #world:entities(), ann:count("diamond"), ann:count("item_frame") }, { 0, 2, 1 })
end)

test.case("a painting falls with its wall, and a stand is dressed and undressed", function(world)
	local ann = world:join("ann")
	world:console("setblock 9 -60 9 stone")
	world:console('summon painting 9 -60 10 {facing:0b,variant:"kebab"}')
	world:tick(120)
	test.equal(#world:entities("painting"), 1)
	world:console("setblock 9 -60 9 air")
	world:tick(120)
	test.equal({ #world:entities("painting"), #world:entities("item") }, { 0, 1 })

	world:console("give ann armor_stand")
	world:console("give ann iron_chestplate")
	ann:hold("armor_stand")
	ann:use({ x = 2, y = -61, z = 0 })
	ann:hold("iron_chestplate")
	ann:use_entity(world:entities("armor_stand")[1])
	test.equal({ options(world, "armor_stand").chest, ann:count("iron_chestplate") }, { "iron_chestplate", 0 })
	ann:use_entity(world:entities("armor_stand")[1])
	test.equal(ann:count("iron_chestplate"), 1)
end)

test.case("riders follow their vehicle to another world and through a restart, until they get off", function(world)
	world:console("world create far flat")
	local ann = world:join("ann")
	step(ann, "stack")
	world:console("execute in far run tp @e[type=pig] 900.5 -60 0.5")
	world:tick(20)
	test.equal({ ann:position().world, ann:position().x }, { "far", 900.5 })
	ann:sneak(true)
	step(ann, "is_on_foot")
	world:restart()
	world:join("ann")
	world:console("execute in far run tp @e[type=pig] 905.5 -60 0.5")
	world:tick(5)
	test.equal(world:entities("block_display")[1].position.x, 905.5)
end)

test.case("what is thrown flies and lands", function(world)
	step(world:join("ann"), "throw")
	world:tick(60)
	local landed = world:entities("armor_stand")[1].position
	test.equal({ landed.x > 4, landed.y }, { true, -60 })
end)

test.case("effects act and run out, and are saved with attributes", function(world)
	world:console("gamerule natural_health_regeneration false")
	local ann = world:join("ann")
	step(ann, "bless")
	world:tick(120)
	test.equal(ann:health(), 24)
	world:restart()
	ann = world:join("ann")
	step(ann, "is_blessed")
	step(ann, "poison")
	world:tick(400)
	test.equal(ann:health(), 1)
end)

test.case("an invulnerable player takes no blow", function(world)
	local ann, bob = world:join("ann"), world:join("bob")
	step(ann, "shield")
	bob:attack(ann)
	test.equal(ann:health(), 20)
end)

test.case("a dialog is answered with what its inputs allow, and nothing else", function(world)
	local ann = world:join("ann")
	step(ann, "ask")
	test.equal(ann:dialog(), { title = "Report", body = { "Tell us." }, buttons = { "Send" } })
	test.equal(ann:answer("Send", { why = "noise", urgent = true }), { "report 7 send noise true grief 3" })
	for _, forged in { { why = "far too long" }, { kind = "other" }, { stars = 6 } } do
		step(ann, "ask")
		test.equal(ann:answer("Send", forged), {})
	end
end)

test.case("a player can be hidden from one other, but not from an operator's selectors", function(world)
	local ann, bob, cat = world:join("ann"), world:join("bob"), world:join("cat")
	step(ann, "hide_from_bob")
	test.equal({ bob:sees(ann), cat:sees(ann) }, { false, true })
	test.contains(bob:command("msg ann hello"), "No player")
	world:console("op bob")
	test.contains(bob:command("tp ann bob"), "Teleported ann")
end)

test.case("a sign goes through a clip and a schematic", function(world)
	local ann = world:join("ann")
	step(ann, "sign")
	hears(world, ann, "pasted: ok")
	step(ann, "read_sign")
end)

test.case("an edit in a failed transaction does not happen, and one that fails says why", function(world)
	local ann = world:join("ann")
	step(ann, "abort_fill")
	hears(world, ann, 'undone: there is no clip "absent"')
	test.equal((world:block({ x = 0, y = -61, z = 0 })), "grass_block")
end)

test.case("a task gets the whole of its area, also after a restart", function(world)
	step(world:join("ann"), "span")
	world:save()
	world:crash()
	hears(world, world:join("ann"), "spanned")
	test.equal((world:block({ x = 5400, y = -60, z = 400 })), "gold_block")
end)

test.case("a player's data is the same online and offline", function(world)
	local ann, bob = world:join("ann"), world:join("bob")
	step(ann, "count_bob")
	hears(world, ann, "region 1")
	bob:leave()
	step(ann, "count_bob")
	hears(world, ann, "global 2")
	world:restart()
	bob = world:join("bob")
	step(bob, "count_bob")
	hears(world, bob, "region 3")
end)

test.case("what a plugin has not declared is refused", function(world)
	step(world:join("ann"), "undeclared")
end)

test.case("a task on a player who has never joined fails over to the global tick", function(world)
	local ann = world:join("ann")
	step(ann, "count_nobody")
	hears(world, ann, "eve: that player has never joined")
end)

test.case("a double chest across two chunks is one again after an undo", function(world)
	local ann = world:join("ann")
	step(ann, "wipe_and_undo")
	hears(world, ann, "undone: ok")
	for x, half in { [15] = "left", [16] = "right" } do
		test.equal(select(2, world:block({ x = x, y = -60, z = 0 })).type, half)
	end
end)

test.case("a hidden killer is not named, and an effect that comes with a respawn stays", function(world)
	local ann, bob = world:join("ann"), world:join("bob")
	step(ann, "vanish")
	world:console("give ann netherite_axe")
	bob:messages()
	while bob:health() > 0 do
		ann:attack(bob)
	end
	test.equal(bob:messages(), { "bob died" })
	bob:respawn()
	world:tick(100)
	ann:attack(bob)
	test.equal(bob:health(), 20)
end)

test.case("a handler can keep a rider from following", function(world)
	local ann = world:join("ann")
	step(ann, "stack")
	step(ann, "jail")
	world:console("tp @e[type=pig] 900.5 -60 0.5")
	step(ann, "is_on_foot")
	test.equal(ann:position().x, 3.5)
end)

test.case("a guarded frame is not built over, and holds no more than a stack", function(world)
	local ann, place = world:join("ann"), { x = 2, y = -60, z = 0 }
	world:console('summon item_frame 2 -60 0 {Facing:1b,Tags:["precious"]}')
	ann:place(place, "stone")
	test.equal((world:block(place)), "air")
	test.contains(world:console('summon item_frame 3 -60 0 {Item:{id:"bow",count:2}}'), "has 1 at most")
end)

test.case("a plugin stocks a furnace, and a player empties it", function(world)
	local ann = world:join("ann")
	step(ann, "stock_furnace")
	world:tick(200)
	ann:use({ x = 2, y = -60, z = 0 })
	test.equal(ann:menu().items, { [3] = { item = "cooked_cod", count = 2 } })
	ann:click(3, { shift = true })
	test.equal(ann:count("cooked_cod"), 2)
end)
