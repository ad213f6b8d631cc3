--!strict
-- /home and /tpa. A request is a timer on the player who is asked, so it needs no data of its own.
local terrane = require("@terrane")

local REQUEST_TICKS = 60 * 20
local PLAYER: { terrane.Argument } = { { name = "player", type = "player" } }

local function for_players(name: string, options: terrane.CommandOptions, run: (terrane.Context, terrane.Call) -> ())
	terrane.command(name, options, function(ctx, call)
		if call.player then
			run(ctx, call)
		else
			call:reply("Only a player can do that.")
		end
	end)
end

for_players("sethome", { description = "Makes this place your home" }, function(ctx, call)
	ctx:set_data(call.sender, "home", call.sender.position)
	call:reply("This is your home.")
end)

for_players("home", { description = "Takes you home" }, function(ctx, call)
	local home: terrane.Position? = ctx:get_data(call.sender, "home")
	if not home then
		return call:reply("Use /sethome first.")
	end
	-- A home that was stored without a world is in the first, wherever the player is now.
	local world = home.world or "overworld"
	if not ctx:get_world(world) then
		return call:reply("The world of your home is gone.")
	end
	ctx:teleport(call.sender, { world = world, x = home.x, y = home.y, z = home.z, yaw = home.yaw, pitch = home.pitch })
end)

for_players("tpa", { description = "Asks to be taken to a player", args = PLAYER }, function(ctx, call)
	local guest, host = call.sender, call.args.player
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
	call:reply(`You have asked {host.name}.`)
end)

terrane.task("expire", function(ctx, request: { guest: string, host: string })
	ctx:tell({ player = request.guest }, `{request.host} did not answer.`)
end)

for_players("tpaccept", { description = "Lets a player come to you", args = PLAYER }, function(ctx, call)
	local guest = call.args.player
	if ctx:cancel(`tpa:{guest.id}`) then
		ctx:teleport(guest, call.sender.position)
	else
		call:reply(`{guest.name} has not asked.`)
	end
end)

for_players("tpdeny", { description = "Turns a player down", args = PLAYER }, function(ctx, call)
	if ctx:cancel(`tpa:{call.args.player.id}`) then
		ctx:tell(call.args.player, `{call.sender.name} said no.`)
	end
end)

return nil
