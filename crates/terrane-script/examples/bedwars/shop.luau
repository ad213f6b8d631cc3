--!strict
-- The shopkeeper on each island.
local terrane = require("@terrane")
local places = require("./places")

type Context = terrane.Context
type Offer = { item: string, count: number, price: number, currency: string }

local OFFERS: { Offer } = terrane.config.offers

assert(#OFFERS <= 54, "a shop has 54 offers at most")

local function goods_of(offer: Offer, fighter: places.Fighter): { item: string, count: number }
	return { item = if offer.item == "wool" then `{fighter.team}_wool` else offer.item, count = offer.count }
end

terrane.task("open_shop", function(ctx: Context)
	local options = { tags = { "bedwars_shop" }, no_ai = true, invulnerable = true, name = "Shop", name_visible = true }
	ctx:spawn("villager", assert(ctx.position), options)
end)

terrane.on("entity_use", function(ctx: Context, event: terrane.EntityUseEvent)
	local fighter = places.fighter(ctx, event.player)
	if not fighter or not table.find(event.target.tags, "bedwars_shop") then
		return
	end
	local items: { [number]: terrane.ItemSpec } = {}
	for slot, offer in OFFERS do
		local goods = goods_of(offer, fighter)
		items[slot] = { item = goods.item, count = goods.count, lore = { `{offer.price} {offer.currency:gsub("_", " ")}` } }
	end
	ctx:open_menu(event.player, { name = "shop", title = "Shop", items = items })
end)

terrane.on("menu_click", function(ctx: Context, event: terrane.MenuClickEvent)
	local fighter, offer: Offer? = places.fighter(ctx, event.player), OFFERS[event.slot]
	if event.menu ~= "shop" or not fighter or not offer then
		return
	end
	local is_bought = ctx:atomic(function(tx)
		tx:take(event.player, { item = offer.currency, count = offer.price })
		tx:give(event.player, goods_of(offer, fighter))
	end)
	ctx:play_sound(event.player, if is_bought then "entity.villager.yes" else "entity.villager.no")
	if not is_bought then
		ctx:tell(event.player, `You need {offer.price} {offer.currency:gsub("_", " ")}, and room.`)
	end
end)

return nil
