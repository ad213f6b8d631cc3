--!strict
-- The types of `require("@terrane/test")`, which a plugin's `test.luau` uses. See `terrane plugin test`.
--
-- Each test has a new shard, whose first world is flat, with no mobs and grass at y = -61. Time
-- passes only in `world:tick` and in what players and the console do, which takes a few ticks.
-- All text is plain English, without colours.

-- Without `world` it is in the world of the player who acts, and for `world:block` in the first.
export type Position = { read x: number, read y: number, read z: number, read world: string? }
-- Without `y`, on the grass of a flat world.
export type Spot = { read x: number, read y: number?, read z: number, read world: string? }
export type GameMode = "survival" | "creative" | "adventure" | "spectator"
export type Item = { item: string, count: number, name: string?, lore: { string }? }

-- Any entity but a player. In its options, text is plain and an item is its name.
export type Entity = { id: string, type: string, position: Position, tags: { string }, options: { [string]: any } }

-- What a player does gives the lines of chat that they got meanwhile.
export type Player = {
	name: string,
	id: string,

	-- The slash is optional.
	command: (self: Player, line: string) -> { string },
	chat: (self: Player, message: string) -> { string },
	-- These three need the block within reach. `dig` takes as long as it does in the game.
	dig: (self: Player, block: Position) -> { string },
	-- Builds at this position, against a neighbour, with a block that is not taken from their own.
	place: (self: Player, at: Position, item: string) -> { string },
	-- A right click.
	use: (self: Player, block: Position) -> { string },
	-- A short left click, which breaks only what breaks at once.
	hit: (self: Player, block: Position) -> { string },
	-- Right-clicks a sign and writes on its front.
	write_sign: (self: Player, sign: Position, lines: { string }) -> { string },
	-- A right click into the air, or on an entity.
	use_item: (self: Player) -> { string },
	use_entity: (self: Player, other: Player | Entity) -> { string },
	-- Throws the stack that is in hand.
	drop: (self: Player) -> { string },
	sneak: (self: Player, is_sneaking: boolean) -> { string },
	-- In a straight line, until they are there or are put back.
	walk: (self: Player, to: Spot) -> { string },
	-- Takes one of their items in hand.
	hold: (self: Player, item: string) -> { string },
	-- One blow at full strength.
	attack: (self: Player, victim: Player | Entity) -> { string },
	-- On the open menu or chest, whose slots count from 1.
	click: (self: Player, slot: number, how: { read right: boolean?, read shift: boolean? }?) -> { string },
	close_menu: (self: Player) -> { string },
	-- Presses the button of the open dialog that has this label. An input that is left out keeps its value.
	answer: (self: Player, button: string, values: { [string]: any }?) -> { string },
	-- As an operator would move them.
	teleport: (self: Player, to: Spot) -> { string },
	respawn: (self: Player) -> { string },
	leave: (self: Player) -> (),

	-- Every line of chat since they joined, or since this was last called.
	messages: (self: Player) -> { string },
	position: (self: Player) -> Position,
	health: (self: Player) -> number,
	game_mode: (self: Player) -> GameMode,
	count: (self: Player, item: string) -> number,
	menu: (self: Player) -> { title: string, items: { [number]: Item } }?,
	dialog: (self: Player) -> { title: string, body: { string }, buttons: { string } }?,
	-- Whether the other is online, and not hidden from this one.
	sees: (self: Player, other: Player) -> boolean,
	-- The one from `ctx:set_sidebar`.
	sidebar: (self: Player) -> { title: string, lines: { string } }?,
	-- The last title and subtitle.
	title: (self: Player) -> (string?, string?),
	action_bar: (self: Player) -> string?,
	-- Why they were kicked, if they were.
	kicked: (self: Player) -> string?,
}

export type World = {
	-- One who has been here before comes back as they left.
	join: (self: World, name: string, options: { read op: boolean?, read game_mode: GameMode?, read at: Spot? }?) -> Player,
	-- Gives the answer. Use it to set the scene: `give`, `setblock`, `scoreboard`, `time`.
	console: (self: World, line: string) -> { string },
	tick: (self: World, ticks: number?) -> (),
	score: (self: World, holder: string, objective: string) -> number?,
	-- Gives its name, such as "oak_log", and its properties.
	block: (self: World, at: Position) -> (string, { [string]: string }),
	-- The names of all worlds, oldest first.
	worlds: (self: World) -> { string },
	-- Those that are loaded, from west to east.
	entities: (self: World, type: string?) -> { Entity },
	-- What `os.time()` gives the plugin. It goes on with the ticks, and `skip` moves it with no tick.
	now: (self: World) -> number,
	skip: (self: World, seconds: number) -> (),

	save: (self: World) -> (),
	-- Loads the plugin's code again, as saving its file does.
	reload: (self: World) -> (),
	-- After these two, players have to join again. A crash goes back to the last save.
	restart: (self: World) -> (),
	crash: (self: World) -> (),
	-- The plugin's errors since this was last called. One that is not collected here fails the test.
	errors: (self: World) -> { string },
}

export type Options = {
	-- In place of the plugin's defaults. Tests do not read `config.toml`.
	read config: { [string]: any }?,
	-- Other plugins of the same folder to load. Those that the plugin needs are loaded anyway.
	read plugins: { string }?,
}

type Body = (world: World) -> ()

export type Test = {
	-- Options may be left out.
	case: (name: string, options: Options | Body, body: Body?) -> (),
	-- Compares tables by what they hold.
	equal: (actual: any, expected: any) -> (),
	-- Passes if the text, or one of the lines, has `part` in it.
	contains: (actual: (string | { string })?, part: string) -> (),
}

return (nil :: any) :: Test
