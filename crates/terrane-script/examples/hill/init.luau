--!strict
-- King of the hill. A team that is alone on the hill scores a point a second.
--
-- The global tick runs the rounds. The hill's region counts who stands on it. Each player's region
-- hands out the kits.
local terrane = require("@terrane")
local kits = require("@self/kits")

local config = terrane.plugin({
	api = 1,
	config = { radius = 5, base_distance = 24, points_to_win = 60, round_seconds = 300, break_seconds = 10 },
})

type Context = terrane.Context
type Game = { hill: terrane.Position, round: number, is_running: boolean }

-- A team's name is also its colour, and its row in the sidebar.
local TEAMS = { "red", "blue" }

local function team_of(ctx: Context, player: terrane.Entity): string?
	local team = ctx.scoreboard:team_of(player.name)
	return if table.find(TEAMS, team :: any) then team else nil
end

-- A hill that was stored without a world is in the first.
local function world_of(game: Game): string
	return game.hill.world or "overworld"
end

local function base_of(game: Game, team: string): terrane.Position
	local side = if team == "red" then -1 else 1
	local hill = game.hill
	return { world = world_of(game), x = hill.x + side * config.base_distance, y = hill.y, z = hill.z, yaw = side * 90 }
end

-- The game ends with its world, which may be removed, or be temporary and gone after a restart.
local function check_world(ctx: Context)
	local game: Game? = ctx:get_data("global", "game")
	if game and not ctx:get_world(world_of(game)) then
		ctx:set_data("global", "game", nil)
		ctx:cancel("round")
	end
end

terrane.on("world_remove", check_world)

terrane.on("start", function(ctx: Context)
	ctx.scoreboard:ensure_objective("hill", "dummy", { display_name = "King of the hill" })
	ctx.scoreboard:set_display("sidebar", "hill")
	for _, team in TEAMS do
		ctx.scoreboard:ensure_team(team, { color = team, friendly_fire = false })
	end
	check_world(ctx)
	ctx:schedule("show_time", nil, { every = 20, key = "show_time" })
end)

-- Rounds

terrane.command("hill set", {
	description = "Puts the hill here, and starts a round",
	permission = "hill.admin",
	on = "global",
}, function(ctx, call)
	local old: Game? = ctx:get_data("global", "game")
	if old then
		ctx:cancel("count", old.hill)
	end
	ctx:set_data("global", "game", { hill = call.sender.position, round = 0, is_running = false })
	ctx:schedule("begin_round", nil, { key = "round" })
	call:reply("The hill is here.")
end)

terrane.task("begin_round", function(ctx)
	local old: Game = ctx:get_data("global", "game")
	local game: Game = { hill = old.hill, round = old.round + 1, is_running = true }
	ctx:set_data("global", "game", game)
	for _, team in TEAMS do
		ctx.scoreboard:set(team, "hill", 0)
	end
	for _, player in ctx:players() do
		if team_of(ctx, player) then
			ctx:schedule("send_to_base", nil, { on = player, offline = "drop" })
			ctx:title(player, `Round {game.round}`)
		end
	end
	ctx:schedule("count", nil, { on = game.hill, every = 20, key = "count", durable = true, unloaded = "wait" })
	ctx:schedule("end_round", game.round, { delay = config.round_seconds * 20, key = "round" })
end)

terrane.task("count", function(ctx)
	local game: Game?, holder: string? = ctx:get_data("global", "game"), nil
	if not game then
		return
	end
	for _, player in ctx:entities_near(game.hill, config.radius, "player") do
		local team = team_of(ctx, player)
		if holder and team and team ~= holder then
			return
		end
		holder = team or holder
	end
	if holder and game.is_running and ctx.scoreboard:add(holder, "hill", 1) == config.points_to_win then
		ctx:schedule("end_round", game.round, { on = "global" })
	end
end)

-- The clock and the score can both ask for the end of one round.
terrane.task("end_round", function(ctx, round: number)
	local game: Game? = ctx:get_data("global", "game")
	if not game or not game.is_running or game.round ~= round then
		return
	end
	ctx:set_data("global", "game", { hill = game.hill, round = round, is_running = false })
	ctx:cancel("count", game.hill)
	local red, blue = ctx.scoreboard:get("red", "hill") or 0, ctx.scoreboard:get("blue", "hill") or 0
	local winner = if red > blue then "Red wins" elseif blue > red then "Blue wins" else "Nobody wins"
	ctx:broadcast({ text = `{winner} round {round}, {red} to {blue}.`, color = "gold" })
	ctx:schedule("begin_round", nil, { delay = config.break_seconds * 20, key = "round" })
end)

terrane.task("show_time", function(ctx)
	local game: Game?, players: { terrane.Who } = ctx:get_data("global", "game"), {}
	for _, player in ctx:players() do
		if game and team_of(ctx, player) then
			table.insert(players, player)
		end
	end
	local seconds = (ctx:remaining("round") or 0) // 20
	local is_running = game and game.is_running
	ctx:set_boss_bar("time", {
		name = if is_running then `{seconds} s left` else `Next round in {seconds} s`,
		value = seconds,
		max = if is_running then config.round_seconds else config.break_seconds,
		players = players,
	})
end)

terrane.on("stop", function(ctx: Context)
	ctx:remove_boss_bar("time")
end)

-- Players

terrane.command("hill join", { description = "Picks a kit, and joins the smaller team" }, function(ctx, call)
	if not call.player or not ctx:get_data("global", "game") then
		return call:reply("That needs a player, and a hill.")
	end
	ctx:open_menu(call.sender, { name = "kits", title = "Pick a kit. It replaces your items.", items = kits.icons() })
end)

terrane.on("menu_click", function(ctx: Context, event: terrane.MenuClickEvent)
	local player, kit = event.player, kits.in_slot(event.slot)
	if not kit then
		return
	end
	ctx:close_menu(player)
	ctx:set_data(player, "kit", kit)
	if team_of(ctx, player) then
		return ctx:tell(player, "You get that kit with your next life.")
	end
	local is_red_smaller = #ctx.scoreboard:members("red") <= #ctx.scoreboard:members("blue")
	ctx.scoreboard:join(player, if is_red_smaller then "red" else "blue")
	ctx:schedule("send_to_base", nil, { offline = "drop" })
end)

terrane.command("hill leave", { description = "Leaves your team, and hands the kit back" }, function(ctx, call)
	if call.player and team_of(ctx, call.sender) then
		ctx.scoreboard:leave(call.sender)
		ctx:clear_items(call.sender)
	end
end)

terrane.task("send_to_base", function(ctx)
	local player = assert(ctx.entity)
	local game: Game?, team = ctx:get_data("global", "game"), team_of(ctx, player)
	if game and team then
		ctx:set_game_mode(player, "adventure")
		kits.hand_out(ctx, player)
		ctx:teleport(player, base_of(game, team))
	end
end)

terrane.on("death", function(ctx: Context, event: terrane.DeathEvent)
	if event.player and team_of(ctx, event.player) then
		event.keep_inventory = true
	end
end)

terrane.on("respawn", function(ctx: Context, event: terrane.RespawnEvent)
	local game: Game?, team = ctx:get_data("global", "game"), team_of(ctx, event.player)
	if game and team then
		event.to = base_of(game, team)
		kits.hand_out(ctx, event.player)
	end
end)
