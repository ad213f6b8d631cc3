--!strict
-- The queue, and each match from its beginning to its end. All of this runs on the global tick.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context
type Match = places.Match

local TEAMS: { string } = terrane.config.teams
local SEATS: number = #TEAMS * terrane.config.team_size
local CELEBRATION_TICKS = 60

local function present(ctx: Context, world: string): { terrane.Entity }
	local players = {}
	for _, player in ctx:players() do
		if player.position.world == world then
			table.insert(players, player)
		end
	end
	return players
end

local function announce(ctx: Context, match: Match, text: string)
	for _, player in present(ctx, match.world) do
		ctx:tell(player, text)
	end
end

-- How many fighters each team has left.
local function count_fighters(match: Match): { [string]: number }
	local counts: { [string]: number } = {}
	for _, fighter in match.fighters do
		if not fighter.is_out then
			counts[fighter.team] = (counts[fighter.team] or 0) + 1
		end
	end
	return counts
end

local function save(ctx: Context, match: Match)
	ctx:set_data("global", `match:{match.world}`, match)
	local counts, lines: { terrane.Text } = count_fighters(match), {}
	for _, team in TEAMS do
		table.insert(lines, `{team}: {if not counts[team] then "out" elseif match.beds[team] then "bed" else `{counts[team]} left`}`)
	end
	for id, fighter in match.fighters do
		if not fighter.is_out then
			ctx:set_sidebar({ player = id }, { title = "BedWars", lines = lines })
		end
	end
end

-- Gives a copy that can be changed, if the match is still being played.
local function running(ctx: Context, world: string): Match?
	local stored = places.match(ctx, world)
	if not stored or stored.is_over then
		return nil
	end
	return { world = world, fighters = table.clone(stored.fighters), beds = table.clone(stored.beds), is_over = false }
end

-- Beginning

terrane.task("queue", function(ctx: Context, id: string)
	-- Whoever has left the hub no longer waits.
	local waiting: { terrane.Entity } = {}
	local is_waiting = false
	for _, earlier: string in ctx:get_data("global", "queue") or {} do
		local player = ctx:get_entity({ player = earlier })
		if player and player.position.world == places.HUB then
			table.insert(waiting, player)
			is_waiting = is_waiting or earlier == id
		end
	end
	local player = ctx:get_entity({ player = id })
	if not player or os.time() < (ctx:get_data("global", `seated:{id}`) or 0) then
		return
	elseif player.position.world ~= places.HUB or not ctx:get_data("global", "is_ready") then
		return ctx:tell(player, "Go to the hub first, with /bedwars.")
	elseif not is_waiting then
		table.insert(waiting, player)
	end

	local ids, fighters: { [string]: places.Fighter } = {}, {}
	for seat, each in waiting do
		ids[seat] = each.id
		fighters[each.id] = { name = each.name, team = TEAMS[(seat - 1) % #TEAMS + 1], is_out = false }
		ctx:tell(each, `{#waiting} of {SEATS} players are waiting.`)
	end
	ctx:set_data("global", "queue", if #waiting < SEATS then ids else nil)
	if #waiting >= SEATS then
		-- A second click must not seat a player again while the map is being copied.
		for _, each in ids do
			ctx:set_data("global", `seated:{each}`, os.time() + 10)
		end
		local number: number = (ctx:get_data("global", "matches") or 0) + 1
		ctx:set_data("global", "matches", number)
		local match: Match = { world = `bedwars:match_{number}`, fighters = fighters, beds = {}, is_over = false }
		ctx:copy_world(places.MAP, match.world, { temporary = true, done = "begin", args = match })
	end
end)

terrane.command("bedwars join", { description = "Waits for a match" }, function(ctx, call)
	if not call.player then
		return call:reply("Only a player can play.")
	end
	ctx:schedule("queue", call.player.id, { on = "global", durable = false })
end)

terrane.task("begin", function(ctx: Context, plan: Match, problem: string?)
	local match: Match = { world = plan.world, fighters = plan.fighters, beds = {}, is_over = false }
	if problem or not ctx:get_world(match.world) then
		for id in match.fighters do
			ctx:set_data("global", `seated:{id}`, nil)
			ctx:tell({ player = id }, `The match is off: {problem or "its world is gone"}`)
		end
		return
	end
	for _, team in TEAMS do
		match.beds[team] = true
		ctx:schedule("generate", "iron_ingot", { on = places.spot(ctx, match.world, `{team} iron`), every = terrane.config.iron_ticks })
		ctx:schedule("open_shop", nil, { on = places.spot(ctx, match.world, `{team} shop`), durable = false })
	end
	ctx:schedule("generate", "gold_ingot", { on = places.spot(ctx, match.world, "gold"), every = terrane.config.gold_ticks })
	ctx:schedule("time_up", match.world, { delay = terrane.config.minutes * 60 * 20, key = match.world, durable = false })
	save(ctx, match)
	for id, fighter in match.fighters do
		if ctx:get_entity({ player = id }) then
			ctx:teleport({ player = id }, places.spot(ctx, match.world, `{fighter.team} spawn`))
			ctx:title({ player = id }, `You are {fighter.team}`, { subtitle = "Break the other beds!" })
		else
			ctx:schedule("lose", { world = match.world, id = id, is_final = true })
		end
	end
end)

-- Playing and ending

local function finish(ctx: Context, match: Match, winner: string?)
	match.is_over = true
	local winners = {}
	for id, fighter in match.fighters do
		ctx:set_data("global", `seated:{id}`, nil)
		if fighter.team == winner then
			table.insert(winners, fighter.name)
			ctx.scoreboard:add(fighter.name, "bedwars_wins", 1)
			if ctx:can_call("essentials:deposit") then
				ctx:call("essentials:deposit", { holder = fighter.name, amount = terrane.config.reward_coins })
			end
		end
	end
	announce(ctx, match, if winner then `Team {winner} wins!` else "It is a draw.")
	ctx:emit("end", { world = match.world, winners = winners })
	ctx:schedule("close", match.world, { delay = CELEBRATION_TICKS, key = match.world, durable = false })
	if ctx:get_world(places.HUB) then
		ctx:schedule("show_leaders", nil, { on = places.hub(0, 0, 0) })
	end
end

terrane.task("bed_broken", function(ctx: Context, report: { world: string, team: string, by: string })
	local match = running(ctx, report.world)
	if match and match.beds[report.team] then
		match.beds[report.team] = false
		announce(ctx, match, `{report.by} has broken the {report.team} bed!`)
		save(ctx, match)
	end
end)

-- A death is final once the bed is gone, and leaving always is.
terrane.task("lose", function(ctx: Context, report: { world: string, id: string, is_final: boolean })
	local match = running(ctx, report.world)
	local fighter: places.Fighter? = match and match.fighters[report.id]
	if not match or not fighter or fighter.is_out or (match.beds[fighter.team] and not report.is_final) then
		return
	end
	match.fighters[report.id] = { name = fighter.name, team = fighter.team, is_out = true }
	announce(ctx, match, `{fighter.name} is out.`)
	ctx:set_data("global", `seated:{report.id}`, nil)
	ctx:schedule("settle", nil, { on = { player = report.id }, offline = "drop", durable = false })
	local counts = count_fighters(match)
	local first = next(counts)
	if not first or not next(counts, first) then
		finish(ctx, match, first)
	end
	save(ctx, match)
end)

terrane.task("time_up", function(ctx: Context, world: string)
	local match = running(ctx, world)
	if match then
		finish(ctx, match, nil)
		save(ctx, match)
	end
end)

-- The world goes a second after its players.
terrane.task("close", function(ctx: Context, world: string)
	if ctx:get_world(places.HUB) then
		for _, player in present(ctx, world) do
			ctx:teleport(player, places.hub(0, 0, 0))
		end
	end
	ctx:schedule("remove", world, { delay = 20, key = world, durable = false })
end)

terrane.task("remove", function(ctx: Context, world: string)
	ctx:remove_world(world)
end)

-- An operator can remove a match's world too, and a restart removes them all.

local function forget(ctx: Context, world: string)
	ctx:set_data("global", `match:{world}`, nil)
	ctx:cancel(world)
end

terrane.on("world_remove", function(ctx: Context, event: terrane.WorldEvent)
	forget(ctx, event.world)
end)

terrane.on("start", function(ctx: Context)
	ctx.scoreboard:ensure_objective("bedwars_wins", "dummy", { display_name = "BedWars wins" })
	for _, entry in ctx:scan_data("global", "match:", { limit = 10000 }) do
		if not ctx:get_world(entry.value.world) then
			forget(ctx, entry.value.world)
		end
	end
end)

return nil
