--!strict
local terrane = require("@terrane")

-- Registers a command for players. `run` gives the answer, if there is one.
return function(name: string, options: terrane.CommandOptions, run: (terrane.Context, terrane.Entity, { [string]: any }) -> string?)
	terrane.command(name, options, function(ctx, call)
		local answer = if call.player then run(ctx, call.player, call.args) else "Only a player can do that."
		if answer then
			call:reply(answer)
		end
	end)
end
