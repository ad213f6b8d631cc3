--!strict
-- Chest shops that anybody can buy from, wherever they are.
--
-- A purchase visits three owners: the buyer, the chest and the buyer again. At each, one transaction
-- takes what is due and schedules the next visit with it. So the coins and the goods are always in
-- exactly one place, a score, a chest, an inventory or a durable task, and no crash can change that.
local terrane = require("@terrane")

local config = terrane.plugin({ api = 1, config = { starting_coins = 100 } })

type Context = terrane.Context
type Shop = {
	name: string,
	owner: { id: string, name: string },
	chest: terrane.Position,
	goods: terrane.Item,
	price: number,
}
type Order = { shop: Shop, buyer: { id: string, name: string }, count: number }

-- A shop is listed in the global store, and marked in its chest's chunk.
local function mark_of(at: terrane.Position): string
	return `{at.x},{at.y},{at.z}`
end

-- A chest that was stored without a world is in the first, wherever the buyer is.
local function world_of(shop: Shop): string
	return shop.chest.world or "overworld"
end

local function chest_of(shop: Shop): terrane.Position
	return { world = world_of(shop), x = shop.chest.x, y = shop.chest.y, z = shop.chest.z }
end

-- A copy of a world has its marks too, but the shops stay where they were opened.
local function shop_at(ctx: Context, at: terrane.Position): Shop?
	local shop: Shop? = ctx:get_data(at, mark_of(at))
	return if shop and world_of(shop) == at.world then shop else nil
end

-- Unlike a mark, this tells the chests of different worlds apart.
local function address_of(at: terrane.Position): string
	return if at.world == "overworld" then mark_of(at) else `{at.world} {mark_of(at)}`
end

local function goods_of(order: Order): terrane.Item
	local goods = table.clone(order.shop.goods)
	goods.count = order.count
	return goods
end

terrane.on("start", function(ctx: Context)
	ctx.scoreboard:ensure_objective("coins", "dummy", { display_name = "Coins" })
end)

terrane.on("join", function(ctx: Context, event: terrane.JoinEvent)
	ctx.scoreboard:compare_and_set(event.player, "coins", nil, config.starting_coins)
end)

terrane.command("balance", { description = "Shows your coins" }, function(ctx, call)
	call:reply(`You have {ctx.scoreboard:get(call.sender.name, "coins") or 0} coins.`)
end)

-- Opening and closing

terrane.command("shop open", {
	description = "Sells what you hold from a chest, at a price for each",
	args = {
		{ name = "name", type = "word" },
		{ name = "price", type = "integer", min = 1, max = 1000000 },
		{ name = "chest", type = "position" },
	},
}, function(ctx, call)
	local player, chest = call.player, call.args.chest
	if not player then
		return call:reply("Only a player can open a shop.")
	end
	local from = player.position
	local distance = vector.magnitude(vector.create(from.x - chest.x, from.y - chest.y, from.z - chest.z))
	if distance > 8 or ctx:get_data(player, "last_opened") ~= address_of(chest) then
		return call:reply("Look into the chest first, and stay near it.")
	end
	local goods = ctx:get_item(player, "hand")
	if not goods then
		return call:reply("Hold what you want to sell.")
	elseif #call.args.name > 32 then
		return call:reply("That name is too long.")
	end
	local owner = { id = player.id, name = player.name }
	local shop: Shop = { name = call.args.name, owner = owner, chest = chest, goods = goods, price = call.args.price }
	-- A shop takes from its chest on the owner's behalf, so no plugin may keep the owner out of it now.
	ctx:check_access(player, chest, "mark", shop)
end)

terrane.task("mark", function(ctx: Context, shop: Shop, refusal: string?)
	local owner = { player = shop.owner.id }
	if refusal then
		return ctx:tell(owner, "You may not sell from that chest.")
	elseif shop_at(ctx, shop.chest) then
		return ctx:tell(owner, "That chest is a shop already.")
	end
	ctx:set_data(shop.chest, mark_of(shop.chest), shop)
	ctx:schedule("list", shop, { on = "global" })
end)

local function unmark(ctx: Context, shop: Shop)
	if ctx:get_world(world_of(shop)) then
		ctx:schedule("unmark", shop, { on = chest_of(shop) })
	end
end

-- Only the global tick can tell whether a name is free.
terrane.task("list", function(ctx, shop: Shop)
	if ctx:get_data("global", `shop:{shop.name}`) then
		unmark(ctx, shop)
		return ctx:tell({ player = shop.owner.id }, `There is a shop called {shop.name} already.`)
	end
	ctx:set_data("global", `shop:{shop.name}`, shop)
	ctx:tell({ player = shop.owner.id }, `Your shop {shop.name} is open.`)
end)

terrane.task("unmark", function(ctx, shop: Shop)
	ctx:set_data(shop.chest, mark_of(shop.chest), nil)
end)

terrane.command("shop close", {
	description = "Closes a shop of yours",
	on = "global",
	args = { { name = "name", type = "word", suggest = "shop:" } },
}, function(ctx, call)
	local shop: Shop? = ctx:get_data("global", `shop:{call.args.name}`)
	if not shop or (call.player and shop.owner.id ~= call.sender.id) then
		return call:reply("You have no such shop.")
	end
	ctx:set_data("global", `shop:{shop.name}`, nil)
	unmark(ctx, shop)
	call:reply(`{shop.name} is closed.`)
end)

-- The server asks about both halves of a double chest, and about a chest that a new one would join.
local function guard(ctx: Context, event: terrane.BlockEvent)
	local shop = shop_at(ctx, event.position)
	if shop and shop.owner.id ~= event.player.id then
		event:cancel()
		ctx:action_bar(event.player, `That is {shop.owner.name}'s shop: /shop buy {shop.name}`)
	end
end

terrane.on("container_open", { fail = "cancel" }, guard)
terrane.on("block_break", { fail = "cancel" }, guard)
terrane.on("block_place", { fail = "cancel" }, guard)

terrane.on("container_open", { priority = -100 }, function(ctx, event: terrane.BlockEvent)
	if not event.is_indirect then
		ctx:set_data(event.player, "last_opened", address_of(event.position))
	end
end)

-- Buying

local function buy(ctx: Context, buyer: terrane.Entity, name: string, count: number)
	local shop: Shop? = ctx:get_data("global", `shop:{name}`)
	if not shop then
		return ctx:tell(buyer, `There is no shop called {name}.`)
	elseif not ctx:get_world(world_of(shop)) then
		return ctx:tell(buyer, `The world of {name} is gone.`)
	end
	local order: Order = { shop = shop, buyer = { id = buyer.id, name = buyer.name }, count = count }
	local paid = ctx:atomic(function(tx)
		tx:add(buyer.name, "coins", -shop.price * count, { min = 0 })
		tx:schedule("collect", order, { on = chest_of(shop), failed = "refund", retired = "refund" })
	end)
	if not paid then
		ctx:tell(buyer, `That costs {shop.price * count} coins.`)
	end
end

terrane.task("collect", function(ctx, order: Order)
	local shop = order.shop
	local sold = ctx:atomic(function(tx)
		local mark: Shop? = tx:get_data(shop.chest, mark_of(shop.chest))
		if not mark or mark.name ~= shop.name or mark.owner.id ~= shop.owner.id then
			tx:abort("closed")
		end
		tx:take(shop.chest, goods_of(order))
		tx:add(shop.owner.name, "coins", shop.price * order.count)
		tx:schedule("deliver", order, { on = { player = order.buyer.id } })
	end)
	if not sold then
		ctx:schedule("refund", order, { on = "global" })
	end
end)

terrane.task("refund", function(ctx, order: Order)
	assert(ctx.scoreboard:add(order.buyer.name, "coins", order.shop.price * order.count))
	ctx:tell({ player = order.buyer.id }, `{order.shop.name} is out of stock; you have your coins back.`)
end)

-- It waits while the buyer is offline.
terrane.task("deliver", function(ctx, order: Order)
	local buyer = { player = order.buyer.id }
	if ctx:give(buyer, goods_of(order)) then
		return ctx:tell(buyer, `You bought {order.count} {order.shop.goods.item}.`)
	end
	ctx:schedule("deliver", order, { delay = 100 })
	ctx:action_bar(buyer, "Make room for what you have bought.")
end)

terrane.command("shop buy", {
	description = "Buys from a shop",
	args = {
		{ name = "name", type = "word", suggest = "shop:" },
		{ name = "count", type = "integer", min = 1, max = 36, optional = true },
	},
}, function(ctx, call)
	if not call.player then
		return call:reply("Only a player can buy.")
	end
	buy(ctx, call.sender, call.args.name, call.args.count or 1)
end)

terrane.command("shop", { description = "Shows the first 54 shops" }, function(ctx, call)
	local items: { [number]: terrane.ItemSpec }, names: { string } = {}, {}
	for slot, entry in ctx:scan_data("global", "shop:", { limit = 54 }) do
		local shop: Shop = entry.value
		items[slot] = { item = shop.goods.item, name = shop.name, lore = { `{shop.price} coins, from {shop.owner.name}` } }
		names[slot] = shop.name
	end
	if not call.player then
		return call:reply(`Shops: {table.concat(names, ", ")}`)
	end
	ctx:open_menu(call.sender, { name = "shops", title = "Shops", items = items, data = names })
end)

terrane.on("menu_click", function(ctx: Context, event: terrane.MenuClickEvent)
	local name: string? = event.data[event.slot]
	if name then
		buy(ctx, event.player, name, 1)
	end
end)
