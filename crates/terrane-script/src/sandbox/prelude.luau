-- Library functions that scripts get in place of Luau's own.
local explain, log, now = ...
local time, date = os.time, os.date
local pcall, xpcall, resume = pcall, xpcall, coroutine.resume

-- A caught error reads as it would have in the log.
local function explained(ok, ...)
	if ok then
		return ok, ...
	end
	return false, explain((...))
end

local function printer(is_warning)
	return function(...)
		local parts = table.pack(...)
		for index = 1, parts.n do
			parts[index] = tostring(parts[index])
		end
		log(table.concat(parts, " "), is_warning)
	end
end

_G.print, _G.warn = printer(false), printer(true)

function _G.pcall(...)
	return explained(pcall(...))
end

function _G.xpcall(body, handler, ...)
	return xpcall(body, function(problem)
		return handler(explain(problem))
	end, ...)
end

function _G.coroutine.resume(...)
	return explained(resume(...))
end

-- A plugin's test has a clock of its own.
function _G.os.time(moment)
	return if moment == nil then now() else time(moment)
end

function _G.os.date(format, moment)
	return date(format or "%c", moment or now())
end
