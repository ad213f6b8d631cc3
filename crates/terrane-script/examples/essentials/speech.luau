--!strict
-- Muting, and nicknames.
local terrane = require("@terrane")
local command = require("./command")

type Context = terrane.Context
-- `ends` is in seconds since 1970, so a mute also runs out while the server is off.
type Mute = { ends: number? }
type Order = { name: string, mute: Mute?, by: string? }

local function silence(ctx: Context, event: terrane.PlayerEvent)
	local mute: Mute? = ctx:get_data(event.player, "mute")
	if mute and os.time() < (mute.ends or math.huge) then
		event:cancel()
		ctx:tell(event.player, "You are muted.")
	end
end

terrane.on("chat", { fail = "cancel" }, silence)
terrane.on("sign_change", { fail = "cancel" }, silence)

terrane.on("command", { fail = "cancel" }, function(ctx: Context, event: terrane.CommandEvent)
	if table.find(terrane.config.muted_commands, event.command) then
		silence(ctx, event)
	end
end)

-- The task runs on the player's region, or on their saved data if they are offline.
local function order(ctx: Context, call: terrane.Call, mute: Mute?)
	local args: Order = { name = call.args.player, mute = mute, by = call.player and call.player.id }
	local is_known = pcall(function()
		ctx:schedule("mute", args, { on = { player = args.name }, offline = "load", failed = "report" })
	end)
	if not is_known then
		call:reply(`{args.name} has never joined.`)
	end
end

local function report(ctx: Context, args: Order, problem: string?)
	local line = if problem then `{args.name}: {problem}` else `{args.name} {if args.mute then "is muted" else "can speak again"}.`
	print(line)
	if args.by then
		ctx:tell({ player = args.by }, line)
	end
end

terrane.task("report", report)

terrane.task("mute", function(ctx: Context, args: Order)
	ctx:set_data({ player = args.name }, "mute", args.mute)
	report(ctx, args)
end)

terrane.command("mute", {
	description = "Silences a player, online or not, for some minutes or for good",
	permission = "essentials.mute",
	args = { { name = "player", type = "word" }, { name = "minutes", type = "integer", min = 1, optional = true } },
}, function(ctx, call)
	order(ctx, call, { ends = call.args.minutes and os.time() + 60 * call.args.minutes })
end)

terrane.command("unmute", {
	description = "Lets a player speak again",
	permission = "essentials.mute",
	args = { { name = "player", type = "word" } },
}, function(ctx, call)
	order(ctx, call, nil)
end)

command("nick", {
	description = "Changes your name in chat and in the list, or with no name gives you your own",
	permission = "essentials.nick",
	args = { { name = "name", type = "word", optional = true } },
}, function(ctx, player, args)
	if args.name and (#args.name > 16 or not args.name:match("^[%w_]+$")) then
		return "A nickname is up to 16 letters, digits or _."
	end
	-- No account has a ~, so nobody can pass for another player.
	local name: string | false = if args.name then `~{args.name}` else false
	ctx:set_options(player, { name = name, list_name = name })
	return `You are {name or player.name}.`
end)

return nil
