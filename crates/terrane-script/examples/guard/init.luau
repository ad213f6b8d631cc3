--!strict
-- Protected areas with flags and greetings. Players claim chunks, and operators define boxes and whole worlds.
local terrane = require("@terrane")

terrane.plugin({
	api = 1,
	version = "1.0.0",
	uses = {},
	-- Another plugin can refuse a claim.
	events = { "claim" },
	config = {
		-- How many chunks one player can claim. With 0, only operators protect land.
		max_claims = 16,
		-- What strangers may do in an area whose owner has not set the flag.
		flags = { build = false, use = false, containers = false, entities = false, items = false, pvp = false, entry = true },
	},
})

require("@self/commands")
require("@self/protection")
