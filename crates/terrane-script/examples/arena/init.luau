--!strict
-- A turn-based fight. Everybody picks a move in secret. A round ends when the last has picked, or
-- when its time is up. Under a full moon, blows count double.
--
-- The match is one value in the global store, so the global tick is its referee.
local terrane = require("@terrane")

local config = terrane.plugin({ api = 1, config = { lives = 6, round_seconds = 20 } })

type Context = terrane.Context
type Fighter = { id: string, name: string, lives: number, move: string? }
-- Round 0 is the queue.
type Match = { round: number, fighters: { Fighter } }

local MOVES = { "strike", "guard", "rest" }
local ICONS: { [number]: terrane.ItemSpec } = {
	{ item = "iron_sword", name = "Strike", lore = { "Takes 2 lives from the next fighter" } },
	{ item = "shield", name = "Guard", lore = { "Turns a strike back for 1" } },
	{ item = "red_bed", name = "Rest", lore = { "Gives 1 life back" } },
}
-- As many as a sidebar has lines.
local MAX_FIGHTERS = 15

-- A copy that can be changed and stored again.
local function read_match(ctx: Context): Match
	local stored: Match = ctx:get_data("global", "match") or { round = 0, fighters = {} }
	local fighters = {}
	for at, fighter in stored.fighters do
		fighters[at] = table.clone(fighter)
	end
	return { round = stored.round, fighters = fighters }
end

local function find(match: Match, id: string): Fighter?
	for _, fighter in match.fighters do
		if fighter.id == id then
			return fighter
		end
	end
	return nil
end

local function begin_round(ctx: Context, match: Match)
	match.round += 1
	local lines: { terrane.Text } = {}
	for _, fighter in match.fighters do
		fighter.move = nil
		table.insert(lines, `{fighter.name}: {fighter.lives}`)
	end
	ctx:set_data("global", "match", match)
	for _, fighter in match.fighters do
		ctx:set_sidebar({ player = fighter.id }, { title = `Round {match.round}`, lines = lines })
		ctx:schedule("ask", nil, { on = { player = fighter.id }, offline = "drop" })
	end
	ctx:schedule("end_round", nil, { delay = config.round_seconds * 20, key = "round" })
end

local function start(ctx: Context): boolean
	local match = read_match(ctx)
	local can_start = match.round == 0 and #match.fighters >= 2
	if can_start then
		begin_round(ctx, match)
	end
	return can_start
end

local function choose(ctx: Context, id: string, move: string)
	local match = read_match(ctx)
	local fighter = find(match, id)
	if not fighter or match.round == 0 then
		return ctx:tell({ player = id }, "You are not in a fight.")
	end
	fighter.move = move
	ctx:set_data("global", "match", match)
	for _, other in match.fighters do
		if not other.move then
			return
		end
	end
	-- The same key replaces the round's timer, so the round ends now and only once.
	ctx:schedule("end_round", nil, { key = "round" })
end

terrane.task("ask", function(ctx)
	ctx:open_menu(assert(ctx.entity), { name = "moves", title = "Your move", items = ICONS })
end)

terrane.on("menu_click", function(ctx: Context, event: terrane.MenuClickEvent)
	if MOVES[event.slot] then
		ctx:close_menu(event.player)
		ctx:schedule("choose", { id = event.player.id, move = MOVES[event.slot] }, { on = "global" })
	end
end)

terrane.task("choose", function(ctx, choice: { id: string, move: string })
	choose(ctx, choice.id, choice.move)
end)

terrane.task("end_round", function(ctx)
	local match = read_match(ctx)
	local force = if ctx:time().moon == "full" then 2 else 1
	for at, fighter in match.fighters do
		local rival = match.fighters[at % #match.fighters + 1]
		if fighter.move == "strike" and rival.move == "guard" then
			fighter.lives -= force
		elseif fighter.move == "strike" then
			rival.lives -= 2 * force
		elseif fighter.move == "rest" then
			fighter.lives += 1
		elseif not fighter.move then
			-- So that a match ends even if everybody has left.
			fighter.lives -= 1
		end
	end
	local standing: { Fighter } = {}
	for _, fighter in match.fighters do
		fighter.lives = math.min(fighter.lives, config.lives)
		ctx:set_sidebar({ player = fighter.id }, nil)
		if fighter.lives > 0 then
			table.insert(standing, fighter)
		end
	end
	if #standing >= 2 then
		return begin_round(ctx, { round = match.round, fighters = standing })
	end
	ctx:set_data("global", "match", nil)
	for _, winner in standing do
		ctx.scoreboard:add(winner.name, "arena_wins", 1)
	end
	ctx:broadcast(`{if standing[1] then standing[1].name else "Nobody"} wins in the arena, after {match.round} rounds.`)
end)

terrane.on("start", function(ctx: Context)
	ctx.scoreboard:ensure_objective("arena_wins")
	ctx:schedule("full_moon", nil, { at = { moon = "full" }, count = math.huge, key = "full_moon" })
end)

-- Whoever is waiting fights at midnight, ready or not.
terrane.task("full_moon", function(ctx)
	if start(ctx) then
		ctx:broadcast("The moon is full, and the arena opens.")
	end
end)

terrane.command("arena join", { description = "Queues for the next match", on = "global" }, function(ctx, call)
	local match = read_match(ctx)
	if not call.player or match.round > 0 or #match.fighters == MAX_FIGHTERS or find(match, call.sender.id) then
		return call:reply("You cannot join now.")
	end
	table.insert(match.fighters, { id = call.sender.id, name = call.sender.name, lives = config.lives })
	ctx:set_data("global", "match", match)
	call:reply(`You are fighter {#match.fighters}.`)
end)

terrane.command("arena start", { description = "Starts the match", on = "global" }, function(ctx, call)
	if not start(ctx) then
		call:reply("That needs two fighters in the queue.")
	end
end)

terrane.command("arena move", {
	description = "Picks your move",
	on = "global",
	args = { { name = "move", type = "word", choices = MOVES } },
}, function(ctx, call)
	choose(ctx, call.sender.id, call.args.move)
end)
