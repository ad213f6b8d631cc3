--!strict
local terrane = require("@terrane")
local command = require("./command")

type Kit = { items: { string }, cooldown_seconds: number? }

local function item_of(line: string): terrane.ItemSpec
	local name, count = line:match("^(%S+)%s+(%d+)$")
	return { item = name or line, count = tonumber(count or "1") }
end

local KITS: { [string]: Kit } = terrane.config.kits
local NAMES: { string } = {}
for name, kit in KITS do
	assert(type(kit.items) == "table", `the kit {name} needs a list of items`)
	if #kit.items > 0 then
		table.insert(NAMES, name)
	end
end
table.sort(NAMES)

command("kit", {
	description = "Gives you a kit, or lists them",
	args = { { name = "name", type = "word", optional = true } },
}, function(ctx, player, args)
	local kit: Kit? = KITS[args.name or ""]
	if not kit or #kit.items == 0 then
		return `Kits: {table.concat(NAMES, ", ")}`
	end
	local wait = (ctx:get_data(player, `kit:{args.name}`) or 0) - os.time()
	if wait > 0 then
		return `You can have that kit again in {math.ceil(wait / 60)} minutes.`
	end
	local given = ctx:atomic(function(tx)
		for _, line in kit.items do
			tx:give(player, item_of(line))
		end
		tx:set_data(player, `kit:{args.name}`, os.time() + (kit.cooldown_seconds or 0))
	end)
	return if given then `Here is the kit {args.name}.` else "Make room for the whole kit first."
end)

return nil
