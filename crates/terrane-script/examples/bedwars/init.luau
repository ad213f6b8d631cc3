--!strict
-- BedWars: a hub, and for each match a temporary copy of one map. Begin with `/bedwars setup`.
--
-- The global tick decides everything about a match, and regions report to it. So any number of matches
-- run at once, on all cores, and a reload loses none of them.
local terrane = require("@terrane")

terrane.plugin({
	api = 1,
	version = "1.0.0",
	uses = {},
	-- Other plugins hear who has won.
	events = { "end" },
	config = {
		-- Two to eight colours of dye. Run `/bedwars setup` after choosing them.
		teams = { "red", "blue" },
		-- A match begins when enough players wait to fill every team.
		team_size = 1,
		-- After this, the match is a draw.
		minutes = 20,
		-- What each winner gets, if essentials is installed.
		reward_coins = 50,
		-- The ticks between two ingots, of iron on each island and of gold in the middle.
		iron_ticks = 30,
		gold_ticks = 200,
		-- The commands that players can use in the hub and in a match.
		commands = { "bedwars", "msg", "list", "balance", "pay", "home", "warp" },
		-- What the shopkeepers sell. "wool" has the colour of the buyer's team.
		offers = {
			{ item = "wool", count = 16, price = 4, currency = "iron_ingot" },
			{ item = "end_stone", count = 12, price = 24, currency = "iron_ingot" },
			{ item = "stone_sword", count = 1, price = 10, currency = "iron_ingot" },
			{ item = "iron_sword", count = 1, price = 7, currency = "gold_ingot" },
			{ item = "iron_pickaxe", count = 1, price = 3, currency = "gold_ingot" },
			{ item = "iron_leggings", count = 1, price = 12, currency = "gold_ingot" },
			{ item = "bow", count = 1, price = 12, currency = "gold_ingot" },
			{ item = "arrow", count = 8, price = 2, currency = "gold_ingot" },
		},
	},
})

require("@self/hub")
require("@self/matches")
require("@self/play")
require("@self/setup")
require("@self/shop")
require("@self/visitors")
