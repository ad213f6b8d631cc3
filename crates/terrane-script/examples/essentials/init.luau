--!strict
-- What every server wants: homes, warps, kits, a bank, mute, vanish and nicknames.
local terrane = require("@terrane")

terrane.plugin({
	api = 1,
	version = "1.0.0",
	uses = {},
	-- Another plugin can refuse a payment between players.
	events = { "pay" },
	open = { "kits" },
	config = {
		-- How many homes one player can have.
		max_homes = 3,
		-- What a new player has in the bank.
		starting_coins = 100,
		-- The commands that a muted player cannot use. Their aliases are covered.
		muted_commands = { "msg", "say", "teammsg", "me", "nick" },
		-- Each kit has items, as "NAME" or "NAME COUNT", and the seconds until a player can have it again.
		-- You can add kits. One with no items is off.
		kits = {
			starter = { items = { "stone_sword", "stone_pickaxe", "bread 16" }, cooldown_seconds = 86400 },
		},
	},
})

require("@self/bank")
require("@self/kits")
require("@self/speech")
require("@self/travel")
require("@self/vanish")
