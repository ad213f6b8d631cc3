--!strict
-- Claims of one chunk each, with homes and requests to teleport.
local terrane = require("@terrane")

local config = terrane.plugin({ api = 1, config = { max_claims = 16 } })

require("@self/travel")

-- It is kept on its chunk, so the region that needs it has it at hand.
type Claim = { owner: string, name: string, trusted: { [string]: boolean }, world: string? }

-- A copy of a world has its chunks' data too, but a claim holds only where it was made. One that was
-- stored without a world was made in the first.
local function claim_at(ctx: terrane.Context, at: terrane.Position): Claim?
	local claim: Claim? = ctx:get_data(at, "claim")
	return if claim and (claim.world or "overworld") == at.world then claim else nil
end

local function protect(ctx: terrane.Context, event: terrane.BlockEvent)
	local claim = claim_at(ctx, event.position)
	local player = event.player
	if not claim or claim.owner == player.id or claim.trusted[player.id] then
		return
	elseif not ctx:has_permission(player, "claims.bypass") then
		event:cancel()
		ctx:action_bar(player, `This land is {claim.name}'s.`)
	end
end

-- If a handler fails, the action is refused, so a bug does not unprotect a claim.
local GUARD: terrane.HandlerOptions = { fail = "cancel", priority = 10 }
terrane.on("block_break", GUARD, protect)
terrane.on("block_place", GUARD, protect)
terrane.on("block_use", GUARD, protect)
terrane.on("container_open", GUARD, protect)

terrane.command("claim", { description = "Claims the chunk that you are in" }, function(ctx, call)
	local player = call.player
	if not player then
		return call:reply("Only a player can claim land.")
	end
	local world = ctx:get_world(assert(player.position.world))
	local taken = claim_at(ctx, player.position)
	local count: number = ctx:get_data(player, "claims") or 0
	if not world or world.temporary then
		return call:reply("This world will not last, so it cannot be claimed.")
	elseif taken then
		return call:reply(`This land is {taken.name}'s already.`)
	elseif count >= config.max_claims then
		return call:reply(`You can claim {config.max_claims} chunks at most.`)
	end
	ctx:set_data(player.position, "claim", { owner = player.id, name = player.name, trusted = {}, world = world.name })
	ctx:set_data(player, "claims", count + 1)
	call:reply("This chunk is yours.")
end)

-- Registers a command for the owner of the chunk that they stand in.
local function for_owner(
	name: string,
	options: terrane.CommandOptions,
	run: (terrane.Context, terrane.Call, Claim) -> ()
)
	terrane.command(name, options, function(ctx, call)
		local claim = if call.player then claim_at(ctx, call.sender.position) else nil
		if claim and claim.owner == call.sender.id then
			run(ctx, call, claim)
		else
			call:reply("Stand on land of your own.")
		end
	end)
end

for_owner("unclaim", { description = "Gives up the chunk that you are in" }, function(ctx, call)
	ctx:set_data(call.sender.position, "claim", nil)
	ctx:set_data(call.sender, "claims", ctx:get_data(call.sender, "claims") - 1)
	call:reply("This chunk is free.")
end)

local function set_trust(ctx: terrane.Context, call: terrane.Call, claim: Claim, is_trusted: boolean)
	-- What was read is frozen, so it is copied, changed and set again.
	local changed = table.clone(claim)
	changed.trusted = table.clone(claim.trusted)
	changed.trusted[call.args.player.id] = is_trusted or nil :: any
	ctx:set_data(call.sender.position, "claim", changed)
	call:reply(`{call.args.player.name} {if is_trusted then "may" else "may not"} build here.`)
end

local PLAYER: { terrane.Argument } = { { name = "player", type = "player" } }

for_owner("trust", { description = "Lets a player build in this chunk", args = PLAYER }, function(ctx, call, claim)
	set_trust(ctx, call, claim, true)
end)

for_owner("untrust", { description = "Takes that back", args = PLAYER }, function(ctx, call, claim)
	set_trust(ctx, call, claim, false)
end)
