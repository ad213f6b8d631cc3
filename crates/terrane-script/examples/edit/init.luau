--!strict
-- Building in bulk: //set, //replace, //copy, //paste, //undo, //redo and schematics.
--
-- The server does each edit in the background, in the order of asking, and finishes it after a crash. This
-- plugin only keeps each builder's corners and the names of their clips, on the global tick.
local terrane = require("@terrane")

local config = terrane.plugin({
	api = 1,
	version = "1.0.0",
	uses = {},
	config = {
		-- The item that picks corners: the first with a left click, and the second with a right click.
		wand = "wooden_axe",
		-- The most blocks in one selection.
		max_blocks = 16000000,
		-- How many edits each builder can undo.
		history = 15,
	},
})

type Context = terrane.Context
type Position = terrane.Position
type Builder = {
	-- A player's id, or "console".
	id: string,
	from: Position?,
	to: Position?,
	-- The corners of the clipboard, relative to its origin. A schematic has none.
	clipboard: { from: Position?, to: Position? }?,
	-- The names of clips, newest last.
	undo: { string },
	redo: { string },
	edits: number,
}
-- What the task `done` gets. `clip` is what the edit has replaced.
type Job = { builder: string, message: string, clip: string? }
type Args = { [string]: any }

local USE = "edit.use"

local function builder_of(ctx: Context, id: string): Builder
	local builder: Builder = table.clone(ctx:get_data("global", id) or { id = id, undo = {}, redo = {}, edits = 0 })
	builder.undo = table.clone(builder.undo)
	builder.redo = table.clone(builder.redo)
	return builder
end

local function tell(ctx: Context, id: string, text: string)
	if id == "console" then
		print(text)
	else
		ctx:tell({ player = id }, text)
	end
end

-- `run` changes the builder and asks for edits. If it raises an error, neither happens, and the builder reads why.
local function command(name: string, description: string, args: { terrane.Argument }, run: (terrane.Transaction, Builder, Args, terrane.Entity?) -> string?)
	local permission = if name:match("^/schem") then "edit.schematics" else USE
	terrane.command(name, { description = description, permission = permission, args = args, on = "global" }, function(ctx, call)
		local builder = builder_of(ctx, if call.player then call.player.id else "console")
		local answer: string? = nil
		local ran, done, why = pcall(ctx.atomic, ctx, function(tx: terrane.Transaction)
			answer = run(tx, builder, call.args, call.player)
			tx:set_data("global", builder.id, builder)
		end)
		local reply = if not ran then tostring(done):gsub("^.-:%d+: ", ""):match("^[^\n]*") elseif not done then why else answer
		if reply then
			call:reply(reply)
		end
	end)
end

local function block_at(at: Position): Position
	return { world = at.world, x = at.x // 1, y = at.y // 1, z = at.z // 1 }
end

local function moved(at: Position, by: Position, sign: number): Position
	return { world = at.world, x = at.x + sign * by.x, y = at.y + sign * by.y, z = at.z + sign * by.z }
end

local function count_between(from: Position, to: Position): number
	return (math.abs(from.x - to.x) + 1) * (math.abs(from.y - to.y) + 1) * (math.abs(from.z - to.z) + 1)
end

-- The position that was typed, or else the player's.
local function place(tx: terrane.Transaction, args: Args, player: terrane.Entity?): Position
	local at: Position? = args.at or (player and player.position)
	if not at then
		tx:abort("Name a position.")
	end
	return block_at(assert(at))
end

local function check_guard(tx: terrane.Transaction, player: terrane.Entity?, from: Position, to: Position)
	local obstacle = player and tx:can_call("guard:obstacle") and tx:call("guard:obstacle", { player = player, from = from, to = to })
	if obstacle then
		tx:abort(`That reaches into {obstacle}, which is protected.`)
	end
end

local function selection(tx: terrane.Transaction, builder: Builder, player: terrane.Entity?): (Position, Position)
	if not builder.from or not builder.to then
		tx:abort("Pick two corners first, with //wand or with //pos1 and //pos2.")
	end
	local from, to = assert(builder.from), assert(builder.to)
	if from.world ~= to.world then
		tx:abort("The two corners are in different worlds.")
	elseif count_between(from, to) > config.max_blocks then
		tx:abort(`A selection has {config.max_blocks} blocks at most.`)
	end
	check_guard(tx, player, from, to)
	return from, to
end

-- Selecting

local function pick(builder: Builder, corner: string, at: Position): string
	if corner == "from" then
		builder.from = at
	else
		builder.to = at
	end
	local size = if builder.from and builder.to then ` ({count_between(builder.from, builder.to)} blocks)` else ""
	return `The {if corner == "from" then "first" else "second"} corner is at {at.x} {at.y} {at.z}{size}.`
end

local AT: terrane.Argument = { name = "at", type = "position", optional = true }

local COMMAND_CORNERS: { [string]: string } = { ["/pos1"] = "from", ["/pos2"] = "to" }
local CLICK_CORNERS: { [string]: string } = { block_hit = "from", block_use = "to" }

for name, corner in COMMAND_CORNERS do
	command(name, "Picks a corner, by default where you stand", { AT }, function(tx, builder, args, player)
		return pick(builder, corner, place(tx, args, player))
	end)
end

for name, corner in CLICK_CORNERS do
	terrane.on(name, { priority = 20 }, function(ctx: Context, event: terrane.BlockEvent)
		local held = ctx:get_item(event.player, "hand")
		if held and held.item == config.wand and not event.is_indirect and ctx:has_permission(event.player, USE) then
			event:cancel()
			ctx:schedule("pick", { builder = event.player.id, corner = corner, at = event.position }, { on = "global" })
		end
	end)
end

terrane.task("pick", function(ctx: Context, click: { builder: string, corner: string, at: Position })
	local builder = builder_of(ctx, click.builder)
	tell(ctx, builder.id, pick(builder, click.corner, click.at))
	ctx:set_data("global", builder.id, builder)
end)

terrane.command("/wand", { description = "Gives you the item that picks corners", permission = USE }, function(ctx, call)
	local is_given = call.player and ctx:give(call.sender, config.wand)
	call:reply(if is_given then "Left-click one corner, and right-click the other." else "You have no room for it.")
end)

-- Editing

-- Names the clip for what an edit is about to replace, and adds it to a list of them.
local function next_job(tx: terrane.Transaction, builder: Builder, list: { string }, message: string): Job
	builder.edits += 1
	table.insert(list, `{builder.id} {builder.edits}`)
	local job: Job = { builder = builder.id, message = message, clip = list[#list] }
	while #list > math.max(config.history, 1) do
		tx:remove_clip(assert(table.remove(list, 1)))
	end
	return job
end

-- After a new edit, there is nothing to redo.
local function new_job(tx: terrane.Transaction, builder: Builder, message: string): Job
	for _, clip in builder.redo do
		tx:remove_clip(clip)
	end
	table.clear(builder.redo)
	return next_job(tx, builder, builder.undo, message)
end

terrane.task("done", function(ctx: Context, job: Job, problem: string?)
	tell(ctx, job.builder, if problem then `That has failed: {problem}` else job.message)
	local builder = builder_of(ctx, job.builder)
	local index = job.clip and table.find(builder.undo, job.clip)
	if problem and job.clip and index then
		-- Whatever part of it was done is taken back.
		ctx:undo(job.clip, { done = "taken_back" })
		table.remove(builder.undo, index)
		ctx:set_data("global", builder.id, builder)
	end
end)

-- An edit that failed before its first block has left no clip, which is no error.
terrane.task("taken_back", function() end)

local function fill(tx: terrane.Transaction, builder: Builder, args: Args, player: terrane.Entity?): string?
	local from, to = selection(tx, builder, player)
	local job = new_job(tx, builder, `{count_between(from, to)} blocks are done.`)
	local only: { string }? = args.old and { args.old:match("^[^%[]*") }
	tx:fill(from, to, args.block, { only = only, undo = job.clip, done = "done", args = job })
	return nil
end

local BLOCK: terrane.Argument = { name = "block", type = "block" }

command("/set", "Fills the selection", { BLOCK }, fill)
command("/replace", "Replaces one kind of block in the selection", { { name = "old", type = "block" }, BLOCK }, fill)

command("/copy", "Copies the selection, as seen from where you stand", { AT }, function(tx, builder, args, player)
	local from, to = selection(tx, builder, player)
	local origin = place(tx, args, player)
	builder.clipboard = { from = moved(from, origin, -1), to = moved(to, origin, -1) }
	local job: Job = { builder = builder.id, message = `{count_between(from, to)} blocks are copied.` }
	tx:copy(from, to, builder.id, { origin = origin, done = "done", args = job })
	return nil
end)

for _, name in { "/paste", "/overlay" } do
	local skip_air = name == "/overlay"
	command(name, `Pastes your clipboard where you stand{if skip_air then ", without its air" else ""}`, { AT }, function(tx, builder, args, player)
		local at, clipboard = place(tx, args, player), builder.clipboard
		if not clipboard then
			return "Use //copy or //schem load first."
		elseif clipboard.from and clipboard.to then
			check_guard(tx, player, moved(at, clipboard.from, 1), moved(at, clipboard.to, 1))
		end
		local job = new_job(tx, builder, "The clipboard is pasted.")
		tx:paste(builder.id, at, { skip_air = skip_air, undo = job.clip, done = "done", args = job })
		return nil
	end)
end

local function step(tx: terrane.Transaction, builder: Builder, from: { string }, to: { string }, message: string): string?
	local clip = table.remove(from)
	if not clip then
		return "There is no such edit."
	end
	local job = next_job(tx, builder, to, message)
	tx:undo(clip, { redo = job.clip, done = "done", args = job })
	return nil
end

command("/undo", "Takes back your last edit", {}, function(tx, builder)
	return step(tx, builder, builder.undo, builder.redo, "The edit is undone.")
end)

command("/redo", "Does again what you have undone", {}, function(tx, builder)
	return step(tx, builder, builder.redo, builder.undo, "The edit is done again.")
end)

-- Schematics are in plugins/edit/schematics/. One is pasted without asking guard, so they have their own permission.

local NAME: terrane.Argument = { name = "name", type = "word" }

command("/schem save", "Writes your clipboard to a file", { NAME }, function(tx, builder, args)
	if not builder.clipboard then
		return "Use //copy first."
	end
	tx:save_schematic(builder.id, `schematics/{args.name}`, { done = "done", args = { builder = builder.id, message = `{args.name} is saved.` } })
	return nil
end)

command("/schem load", "Reads a file into your clipboard", { NAME }, function(tx, builder, args)
	tx:load_schematic(`schematics/{args.name}`, builder.id, { done = "loaded", args = { builder = builder.id, message = `{args.name} is loaded.` } })
	return nil
end)

terrane.task("loaded", function(ctx: Context, job: Job, problem: string?)
	tell(ctx, job.builder, if problem then `That has failed: {problem}` else job.message)
	if not problem then
		local builder = builder_of(ctx, job.builder)
		builder.clipboard = {}
		ctx:set_data("global", builder.id, builder)
	end
end)
