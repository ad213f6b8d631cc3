--!strict
-- A vanished player is hidden from everybody, also after they join again.
--
-- That is kept in the global store, since `login` must know it before the player is anywhere.
local terrane = require("@terrane")
local command = require("./command")

type Context = terrane.Context

local function is_vanished(ctx: Context, id: string): boolean
	return ctx:get_data("global", `vanished:{id}`) == true
end

command("vanish", {
	description = "Hides you from everybody, or shows you again",
	permission = "essentials.vanish",
	aliases = { "v" },
	on = "global",
}, function(ctx, player)
	if is_vanished(ctx, player.id) then
		ctx:set_data("global", `vanished:{player.id}`, nil)
		ctx:show_player(player)
		return "You can be seen."
	end
	ctx:set_data("global", `vanished:{player.id}`, true)
	ctx:hide_player(player)
	return "You have vanished."
end)

terrane.on("login", function(ctx: Context, event: terrane.LoginEvent)
	if is_vanished(ctx, event.player.id) then
		event.is_hidden = true
	end
end)

terrane.on("join", { priority = -100 }, function(ctx: Context, event: terrane.JoinEvent)
	if is_vanished(ctx, event.player.id) then
		event.message = nil
		if ctx:has_permission(event.player, "essentials.vanish") then
			return ctx:tell(event.player, "You are vanished.")
		end
		ctx:schedule("reveal", event.player.id, { on = "global" })
	end
end)

-- For somebody who has lost the permission, and so could not come back by themselves.
terrane.task("reveal", function(ctx: Context, id: string)
	ctx:set_data("global", `vanished:{id}`, nil)
	ctx:show_player({ player = id })
end)

for _, name in { "quit", "death" } do
	terrane.on(name, { priority = -100 }, function(ctx: Context, event: { player: terrane.Entity?, message: terrane.Text? })
		if event.player and is_vanished(ctx, event.player.id) then
			event.message = nil
		end
	end)
end

-- An item that flew to nobody would give them away.
terrane.on("item_pickup", function(ctx: Context, event: terrane.ItemPickupEvent)
	if is_vanished(ctx, event.player.id) then
		event:cancel()
	end
end)

return nil
