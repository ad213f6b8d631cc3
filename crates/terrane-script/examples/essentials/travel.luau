--!strict
-- Homes, warps, and requests to teleport.
local terrane = require("@terrane")
local command = require("./command")

type Context = terrane.Context

local MAX_NAME = 32
local REQUEST_TICKS = 60 * 20
local HOME: { terrane.Argument } = { { name = "name", type = "word", optional = true } }
local WARP: { terrane.Argument } = { { name = "name", type = "word", suggest = "warp:" } }
local PLAYER: { terrane.Argument } = { { name = "player", type = "player" } }

-- Homes are kept on their player, and warps in the global store. `kind` is "home" or "warp".

local function names(ctx: Context, owner: terrane.Owner, kind: string): { string }
	local found = {}
	for _, entry in ctx:scan_data(owner, `{kind}:`) do
		table.insert(found, entry.key:sub(#kind + 2))
	end
	return found
end

local function find(ctx: Context, owner: terrane.Owner, kind: string, name: string): terrane.Position?
	return if #name <= MAX_NAME then ctx:get_data(owner, `{kind}:{name}`) else nil
end

local function set(ctx: Context, owner: terrane.Owner, kind: string, name: string, at: terrane.Position): string
	local world = ctx:get_world(assert(at.world))
	if #name > MAX_NAME then
		return `A name has {MAX_NAME} letters at most.`
	elseif not world or world.temporary then
		return "This world will not last."
	end
	ctx:set_data(owner, `{kind}:{name}`, at)
	return `The {kind} {name} is here.`
end

local function remove(ctx: Context, owner: terrane.Owner, kind: string, name: string): string
	if not find(ctx, owner, kind, name) then
		return `There is no {kind} called {name}.`
	end
	ctx:set_data(owner, `{kind}:{name}`, nil)
	return `The {kind} {name} is gone.`
end

local function go(ctx: Context, player: terrane.Entity, owner: terrane.Owner, kind: string, name: string): string?
	local place = find(ctx, owner, kind, name)
	if not place then
		return `There is no {kind} called {name}. There are: {table.concat(names(ctx, owner, kind), ", ")}`
	elseif not ctx:get_world(assert(place.world)) then
		return `The world of that {kind} is gone.`
	end
	ctx:teleport(player, place)
	return nil
end

command("sethome", { description = "Makes this place your home", args = HOME }, function(ctx, player, args)
	local name: string = args.name or "home"
	if not find(ctx, player, "home", name) and #names(ctx, player, "home") >= terrane.config.max_homes then
		return `You can have {terrane.config.max_homes} homes at most.`
	end
	return set(ctx, player, "home", name, player.position)
end)

command("delhome", { description = "Forgets a home", args = HOME }, function(ctx, player, args)
	return remove(ctx, player, "home", args.name or "home")
end)

command("home", { description = "Takes you home", args = HOME }, function(ctx, player, args)
	return go(ctx, player, player, "home", args.name or "home")
end)

command("setwarp", { description = "Makes this place a warp", permission = "essentials.warps", on = "global", args = WARP }, function(ctx, player, args)
	return set(ctx, "global", "warp", args.name, player.position)
end)

terrane.command("delwarp", { description = "Removes a warp", permission = "essentials.warps", on = "global", args = WARP }, function(ctx, call)
	call:reply(remove(ctx, "global", "warp", call.args.name))
end)

command("warp", { description = "Takes you to a warp", args = WARP }, function(ctx, player, args)
	return go(ctx, player, "global", "warp", args.name)
end)

terrane.command("warps", { description = "Lists the warps" }, function(ctx, call)
	call:reply(`Warps: {table.concat(names(ctx, "global", "warp"), ", ")}`)
end)

-- A request is a timer on the player who is asked, so it needs no data of its own.

command("tpa", { description = "Asks to be taken to a player", args = PLAYER }, function(ctx, guest, args)
	local host: terrane.Entity = args.player
	ctx:schedule("expire", { guest = guest.id, host = host.name }, {
		on = host,
		delay = REQUEST_TICKS,
		key = `tpa:{guest.id}`,
		durable = false,
		offline = "drop",
		retired = "expire",
	})
	ctx:tell(host, {
		text = `{guest.name} asks to come to you. Click, or use /tpaccept {guest.name}`,
		click_event = { action = "run_command", command = `/tpaccept {guest.name}` },
	})
	return `You have asked {host.name}.`
end)

terrane.task("expire", function(ctx: Context, request: { guest: string, host: string })
	ctx:tell({ player = request.guest }, `{request.host} did not answer.`)
end)

command("tpaccept", { description = "Lets a player come to you", args = PLAYER }, function(ctx, host, args)
	if not ctx:cancel(`tpa:{args.player.id}`) then
		return `{args.player.name} has not asked.`
	end
	ctx:teleport(args.player, host.position)
	return nil
end)

command("tpdeny", { description = "Turns a player down", args = PLAYER }, function(ctx, host, args)
	if not ctx:cancel(`tpa:{args.player.id}`) then
		return `{args.player.name} has not asked.`
	end
	ctx:tell(args.player, `{host.name} said no.`)
	return nil
end)

return nil
