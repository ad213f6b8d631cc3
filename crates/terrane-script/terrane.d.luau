--!strict
-- The types of `require("@terrane")`, for editors and `luau-analyze`. The server never runs this file.

-- Booleans, finite numbers, strings, and lists or string-keyed tables of them. Tables that are read
-- are frozen.
export type Data = any

-- A string is shown as it is. A table is one of the game's text components.
export type Text = string | { [any]: any }

-- As a target or an owner, `y` may be left out. Every position that a plugin is given has `world`.
-- One that it gives without is in the context's world.
export type Position = {
	read x: number,
	read y: number,
	read z: number,
	read yaw: number?,
	read pitch: number?,
	read world: string?,
}
export type Column = { read x: number, read z: number, read world: string? }

export type Generator = "hills" | "flat" | "void" | "barrier" | "nether" | "end"
export type World = {
	-- Without "minecraft:", as in "overworld", "the_nether" or "games:arena".
	name: string,
	generator: Generator,
	-- Whether it is gone after a restart.
	temporary: boolean,
	-- The lowest and the highest block.
	min_y: number,
	max_y: number,
}
-- The task `done` runs on the global tick with `args`, and with an error if nothing has changed.
export type CreateWorldOptions = {
	read generator: Generator?,
	-- One beyond 2^53 must be a string.
	read seed: (number | string)?,
	read temporary: boolean?,
	read done: string?,
	read args: Data?,
}
export type CopyWorldOptions = { read temporary: boolean?, read done: string?, read args: Data? }
export type RemoveWorldOptions = { read done: string?, read args: Data? }

export type GameMode = "survival" | "creative" | "adventure" | "spectator"

-- A snapshot. It is plain data, so it can be stored or passed to a task.
export type Entity = {
	id: string,
	type: string,
	-- A player's name, or else the id. It is the entity's holder on the scoreboard.
	name: string,
	position: Position,
	tags: { string },
	game_mode: GameMode?,
}

-- `player` is an id, or the name of a player.
export type Who = Entity | { read player: string }
export type On = "global" | "async" | Who | Position | Column
-- A position stands for its chunk.
export type Owner = "global" | Who | Position | Column
-- A position stands for the chest or barrel there.
export type Inventory = Who | Position
-- A name works anywhere, and an entity only where it is owned.
export type Holder = string | Entity

export type Item = {
	item: string,
	count: number,
	-- In the form that `/give` takes, if there are any.
	components: { [string]: any }?,
	-- Keeps what `components` cannot say, such as the widths of numbers. Pass it on as it is.
	exact: string?,
	slot: number?,
}
-- An `Item` is one too.
export type ItemSpec = string | {
	read item: string,
	read count: number?,
	read name: Text?,
	read lore: { Text }?,
	read components: { [string]: any }?,
}
-- A player's 1 to 9 are the hotbar, and 10 to 36 the backpack.
export type Slot = number | "hand" | "off_hand" | "head" | "chest" | "legs" | "feet"

-- docs/entities.md says which entities take which. `false` gives an option its default.
export type Options = {
	-- These two are only for `spawn`.
	read no_ai: boolean?,
	read tags: { string }?,

	read name: (Text | false)?,
	read name_visible: boolean?,
	read silent: boolean?,
	read no_gravity: boolean?,
	read invisible: boolean?,
	read glowing: boolean?,
	read invulnerable: boolean?,
	read list_name: (Text | false)?,
	read may_fly: boolean?,
	read fly_speed: (number | false)?,
	read hand: (ItemSpec | false)?,
	read off_hand: (ItemSpec | false)?,
	read head: (ItemSpec | false)?,
	read chest: (ItemSpec | false)?,
	read legs: (ItemSpec | false)?,
	read feet: (ItemSpec | false)?,
	read small: boolean?,
	read show_arms: boolean?,
	read no_base_plate: boolean?,
	read marker: boolean?,
	read head_pose: ({ number } | false)?,
	read body_pose: ({ number } | false)?,
	read left_arm_pose: ({ number } | false)?,
	read right_arm_pose: ({ number } | false)?,
	read left_leg_pose: ({ number } | false)?,
	read right_leg_pose: ({ number } | false)?,
	read pose: (string | false)?,
	read skin: any?,
	read immovable: boolean?,
	read description: (Text | false)?,
	read hide_description: boolean?,
	read facing: (string | false)?,
	read item: (ItemSpec | false)?,
	read item_rotation: (number | false)?,
	read fixed: boolean?,
	read variant: (string | false)?,
	read width: (number | false)?,
	read height: (number | false)?,
	read response: boolean?,
	read start_interpolation: (number | false)?,
	read interpolation_duration: (number | false)?,
	read teleport_duration: (number | false)?,
	read translation: ({ number } | false)?,
	read scale: ({ number } | false)?,
	read left_rotation: any?,
	read right_rotation: any?,
	read billboard: (string | false)?,
	read brightness: ({ read block: number, read sky: number } | false)?,
	read view_range: (number | false)?,
	read shadow_radius: (number | false)?,
	read shadow_strength: (number | false)?,
	read glow_color: (number | false)?,
	read block: (string | false)?,
	read item_display: (string | false)?,
	read text: (Text | false)?,
	read line_width: (number | false)?,
	read background: (number | false)?,
	read text_opacity: (number | false)?,
	read shadow: boolean?,
	read see_through: boolean?,
	read default_background: boolean?,
	read alignment: (string | false)?,
}
export type Vector = { read x: number, read y: number, read z: number }

export type SignSide = { read lines: { Text }, read color: string?, read glowing: boolean? }
export type Sign = { read front: SignSide, read back: SignSide, read waxed: boolean }

-- The task `done` runs on the global tick with `args`, and with an error if the edit has failed.
export type EditOptions = { read done: string?, read args: Data? }
-- `undo` and `redo` name the clip that gets what is replaced.
export type FillOptions = { read only: { string }?, read undo: string?, read done: string?, read args: Data? }
export type CopyOptions = { read origin: Position?, read done: string?, read args: Data? }
export type PasteOptions = { read skip_air: boolean?, read undo: string?, read done: string?, read args: Data? }
export type UndoOptions = { read redo: string?, read done: string?, read args: Data? }

-- Colours are 0xRRGGBB.
export type ParticleOptions = {
	read count: number?,
	read spread: (number | Vector)?,
	read speed: number?,
	-- The only player who sees them.
	read to: Who?,
	read block: string?,
	read item: string?,
	read color: number?,
	read to_color: number?,
	read size: number?,
}

export type DialogInput = {
	read type: "text" | "boolean" | "choice" | "number",
	read key: string,
	read label: Text,
	read initial: (string | boolean | number)?,
	read max_length: number?,
	read choices: { string }?,
	read min: number?,
	read max: number?,
	read step: number?,
}
export type Dialog = {
	read name: string,
	read title: Text,
	read body: { Text }?,
	read inputs: { DialogInput }?,
	read buttons: { { read id: string, read label: Text, read tooltip: Text? } },
	read columns: number?,
	read can_close: boolean?,
	read data: Data?,
}

export type ResourcePack = { read url: string, read sha1: string?, read required: boolean?, read prompt: Text? }

export type Moon =
	"full"
	| "waning_gibbous"
	| "last_quarter"
	| "waning_crescent"
	| "new"
	| "waxing_crescent"
	| "first_quarter"
	| "waxing_gibbous"

export type Schedule = {
	read on: On?,
	-- In place of `on`: the task runs once one region has all of this, and can touch all of it.
	read area: { read from: Position, read to: Position }?,
	read delay: number?,
	read every: number?,
	read count: number?,
	read at: { read time: number?, read moon: Moon? }?,
	read key: string?,
	read durable: boolean?,
	read unloaded: ("load" | "wait")?,
	read offline: ("wait" | "drop" | "load")?,
	read retired: string?,
	read failed: string?,
	read after_save: boolean?,
}

export type Bounds = { read min: number?, read max: number? }
export type Page = { read after: string?, read limit: number? }
export type NumberFormat = "default" | "blank" | { read fixed: Text } | { read styled: { [string]: any } }
export type Visibility = "always" | "never" | "hideForOtherTeams" | "hideForOwnTeam"

export type ObjectiveOptions = {
	read display_name: Text?,
	read render_type: ("integer" | "hearts")?,
	read auto_update: boolean?,
	read number_format: NumberFormat?,
}

export type TeamOptions = {
	read display_name: Text?,
	read color: string?,
	read prefix: Text?,
	read suffix: Text?,
	read friendly_fire: boolean?,
	read see_friendly_invisibles: boolean?,
	read collision_rule: ("always" | "never" | "pushOtherTeams" | "pushOwnTeam")?,
	read name_tag_visibility: Visibility?,
	read death_message_visibility: Visibility?,
}

export type Scoreboard = {
	get: (self: Scoreboard, holder: Holder, objective: string) -> number?,
	set: (self: Scoreboard, holder: Holder, objective: string, value: number) -> (),
	-- Gives the new score, or nil and why if that would be out of bounds.
	add: (self: Scoreboard, holder: Holder, objective: string, amount: number, bounds: Bounds?) -> (number?, string?),
	reset: (self: Scoreboard, holder: Holder, objective: string?) -> (),
	compare_and_set: (self: Scoreboard, holder: Holder, objective: string, expected: number?, value: number) -> boolean,
	operate: (self: Scoreboard, target: Holder, objective: string, operation: string, source: Holder, source_objective: string) -> number,
	-- Highest first.
	top: (self: Scoreboard, objective: string, limit: number?) -> { { holder: string, score: number } },
	scores_of: (self: Scoreboard, holder: Holder) -> { [string]: number },
	enable_trigger: (self: Scoreboard, holder: Holder, objective: string) -> boolean,
	set_score_name: (self: Scoreboard, holder: Holder, objective: string, name: Text?) -> (),
	set_score_format: (self: Scoreboard, holder: Holder, objective: string, format: NumberFormat) -> (),
	objectives: (self: Scoreboard) -> { string },
	get_objective: (self: Scoreboard, name: string) -> (ObjectiveOptions & { name: string, criterion: string })?,
	get_display: (self: Scoreboard, slot: string) -> string?,
	teams: (self: Scoreboard) -> { string },
	get_team: (self: Scoreboard, name: string) -> (TeamOptions & { name: string })?,
	team_of: (self: Scoreboard, holder: Holder) -> string?,
	members: (self: Scoreboard, team: string) -> { string },
	join: (self: Scoreboard, holder: Holder, team: string) -> boolean,
	leave: (self: Scoreboard, holder: Holder) -> string?,
	-- On the global tick only.
	ensure_objective: (self: Scoreboard, name: string, criterion: string?, options: ObjectiveOptions?) -> (),
	remove_objective: (self: Scoreboard, name: string) -> boolean,
	set_display: (self: Scoreboard, slot: string, objective: string?) -> (),
	ensure_team: (self: Scoreboard, name: string, options: TeamOptions?) -> (),
	remove_team: (self: Scoreboard, name: string) -> boolean,
}

-- A call that cannot be met ends the transaction, and `ctx:atomic` gives false and why.
export type Transaction = {
	get: (self: Transaction, holder: Holder, objective: string) -> number?,
	set: (self: Transaction, holder: Holder, objective: string, value: number) -> (),
	add: (self: Transaction, holder: Holder, objective: string, amount: number, bounds: Bounds?) -> (),
	reset: (self: Transaction, holder: Holder, objective: string) -> (),
	schedule: (self: Transaction, task: string, args: Data?, options: Schedule?) -> (),
	cancel: (self: Transaction, key: string, on: On?) -> boolean,
	get_data: (self: Transaction, owner: Owner, key: string) -> Data,
	set_data: (self: Transaction, owner: Owner, key: string, value: Data) -> (),
	scan_data: (self: Transaction, owner: Owner, prefix: string, page: Page?) -> { { key: string, value: Data } },
	get_items: (self: Transaction, inventory: Inventory) -> { Item },
	get_item: (self: Transaction, inventory: Inventory, slot: Slot) -> Item?,
	set_item: (self: Transaction, inventory: Inventory, slot: Slot, item: ItemSpec?) -> (),
	count_items: (self: Transaction, inventory: Inventory, item: ItemSpec) -> number,
	give: (self: Transaction, inventory: Inventory, item: ItemSpec) -> boolean,
	take: (self: Transaction, inventory: Inventory, item: ItemSpec) -> { Item },
	clear_items: (self: Transaction, inventory: Inventory) -> { Item },
	fill: (self: Transaction, from: Position, to: Position, block: string, options: FillOptions?) -> (),
	copy: (self: Transaction, from: Position, to: Position, clip: string, options: CopyOptions?) -> (),
	paste: (self: Transaction, clip: string, at: Position, options: PasteOptions?) -> (),
	undo: (self: Transaction, clip: string, options: UndoOptions?) -> (),
	remove_clip: (self: Transaction, clip: string) -> (),
	save_schematic: (self: Transaction, clip: string, file: string, options: EditOptions?) -> (),
	load_schematic: (self: Transaction, file: string, clip: string, options: EditOptions?) -> (),
	can_call: (self: Transaction, service: string) -> boolean,
	call: (self: Transaction, service: string, args: Data?) -> Data,
	emit: (self: Transaction, event: string, data: Data?) -> (boolean, Data),
	abort: (self: Transaction, why: string) -> (),
}

export type Status = {
	health: number,
	max_health: number,
	food: number?,
	level: number?,
	held_slot: number?,
}

export type Menu = {
	read name: string,
	read title: Text,
	read rows: number?,
	read items: { [number]: ItemSpec },
	read data: Data?,
}

export type BossBar = {
	read name: Text?,
	read color: string?,
	read style: string?,
	read value: number?,
	read max: number?,
	read visible: boolean?,
	read players: { Who }?,
}

export type Request = {
	read url: string,
	read method: string?,
	read headers: { [string]: string }?,
	read body: string?,
	-- In place of `body`.
	read json: Data?,
}
export type Response = {
	status: number,
	headers: { [string]: string },
	body: string,
	-- The body, if it is JSON.
	json: Data?,
}

-- A callback that says where it runs, as in `ctx: terrane.RegionContext`, gets a type error for a call that
-- cannot work there. A `Context` has every call.
export type RegionContext = ContextAnywhere & ContextOnTick & ContextOnRegion
export type GlobalContext = ContextAnywhere & ContextOnTick & ContextOnGlobal
export type AsyncContext = ContextAnywhere & ContextInAsync
export type Context = ContextAnywhere & ContextOnTick & ContextOnRegion & ContextOnGlobal & ContextInAsync

type ContextAnywhere = {
	kind: "global" | "region" | "async",
	-- The entity that this task is on, this event is about or this command is from, as it is now.
	entity: Entity?,
	-- Its position, or the one that this task is on.
	position: Position?,
	scoreboard: Scoreboard,
	owns: (self: ContextAnywhere, on: On) -> boolean,
	time: (self: ContextAnywhere, world: string?) -> { tick: number, day: number, time: number, moon: Moon },

	-- The world of this command or region. On the global tick and in an async task it is the first.
	world: (self: ContextAnywhere) -> string,
	-- Oldest first.
	worlds: (self: ContextAnywhere) -> { World },
	get_world: (self: ContextAnywhere, name: string) -> World?,

	schedule: (self: ContextAnywhere, task: string, args: Data?, options: Schedule?) -> (),
	cancel: (self: ContextAnywhere, key: string, on: On?) -> boolean,
	remaining: (self: ContextAnywhere, key: string, on: On?) -> number?,
	atomic: (self: ContextAnywhere, body: (tx: Transaction) -> ()) -> (boolean, string),

	-- Runs "PLUGIN:SERVICE" at once, inside the open transaction if there is one, and gives its answer.
	call: (self: ContextAnywhere, service: string, args: Data?) -> Data,
	can_call: (self: ContextAnywhere, service: string) -> boolean,
	-- Raises one of this plugin's `events`. Gives whether nobody has cancelled it, and its data as they left it.
	emit: (self: ContextAnywhere, event: string, data: Data?) -> (boolean, Data),

	get_data: (self: ContextAnywhere, owner: Owner, key: string) -> Data,

	scan_data: (self: ContextAnywhere, owner: Owner, prefix: string, page: Page?) -> { { key: string, value: Data } },

	-- The server does them in the background, in order, and finishes them after a crash.
	fill: (self: ContextAnywhere, from: Position, to: Position, block: string, options: FillOptions?) -> (),
	copy: (self: ContextAnywhere, from: Position, to: Position, clip: string, options: CopyOptions?) -> (),
	paste: (self: ContextAnywhere, clip: string, at: Position, options: PasteOptions?) -> (),
	undo: (self: ContextAnywhere, clip: string, options: UndoOptions?) -> (),
	remove_clip: (self: ContextAnywhere, clip: string) -> (),
	save_schematic: (self: ContextAnywhere, clip: string, file: string, options: EditOptions?) -> (),
	load_schematic: (self: ContextAnywhere, file: string, clip: string, options: EditOptions?) -> (),

	players: (self: ContextAnywhere) -> { Entity },
	get_entity: (self: ContextAnywhere, who: Who) -> Entity?,

	get_options: (self: ContextAnywhere, who: Who) -> Options,

	has_permission: (self: ContextAnywhere, who: Who, node: string) -> boolean,

	can_see: (self: ContextAnywhere, viewer: Who, who: Who) -> boolean,
}

type ContextOnTick = {
	-- These happen after the callback, in order.
	create_world: (self: ContextOnTick, name: string, options: CreateWorldOptions?) -> (),
	copy_world: (self: ContextOnTick, from: string, name: string, options: CopyWorldOptions?) -> (),
	remove_world: (self: ContextOnTick, name: string, options: RemoveWorldOptions?) -> (),

	set_data: (self: ContextOnTick, owner: Owner, key: string, value: Data) -> (),

	particles: (self: ContextOnTick, particle: string, at: Position, options: ParticleOptions?) -> (),

	-- These work for an entity anywhere. They happen just after the callback.
	teleport: (self: ContextOnTick, who: Who, to: Position) -> (),
	damage: (self: ContextOnTick, who: Who, amount: number, attacker: Who?) -> (),
	kill: (self: ContextOnTick, who: Who) -> (),
	kick: (self: ContextOnTick, who: Who, reason: Text) -> (),
	tell: (self: ContextOnTick, who: Who, text: Text) -> (),
	broadcast: (self: ContextOnTick, text: Text) -> (),
	action_bar: (self: ContextOnTick, who: Who, text: Text) -> (),
	title: (self: ContextOnTick, who: Who, title: Text, options: { read subtitle: Text?, read fade_in: number?, read stay: number?, read fade_out: number? }?) -> (),
	play_sound: (self: ContextOnTick, who: Who, sound: string) -> (),
	set_sidebar: (self: ContextOnTick, who: Who, sidebar: { read title: Text, read lines: { Text } }?) -> (),
	set_list_text: (self: ContextOnTick, who: Who, header: Text, footer: Text) -> (),
	-- With no viewer it is for everybody, also those who join later.
	hide_player: (self: ContextOnTick, who: Who, viewer: Who?) -> (),
	show_player: (self: ContextOnTick, who: Who, viewer: Who?) -> (),

	-- Gives the pack's id.
	add_resource_pack: (self: ContextOnTick, who: Who, pack: ResourcePack) -> string,
	remove_resource_pack: (self: ContextOnTick, who: Who, id: string?) -> (),
	transfer: (self: ContextOnTick, who: Who, host: string, port: number?) -> (),
	-- Asks the proxy to move the player to one of its servers.
	connect: (self: ContextOnTick, who: Who, server: string) -> (),
	send_plugin_message: (self: ContextOnTick, who: Who, channel: string, data: string) -> (),
	-- Asks all plugins whether the player may open the chest. Then `task` runs on the player, with an error if not.
	check_access: (self: ContextOnTick, who: Who, chest: Position, task: string, args: Data?) -> (),
	run_command: (self: ContextOnTick, line: string) -> (),
}

type ContextOnRegion = {
	-- Asks all guards. `block` is the one that would be placed.
	may: (self: ContextOnRegion, who: Who, action: "block_break" | "block_place" | "block_use" | "container_open", at: Position, block: string?) -> boolean,

	-- Gives its name, such as "oak_log", and its properties.
	get_block: (self: ContextOnRegion, at: Position) -> (string, { [string]: string }),
	set_block: (self: ContextOnRegion, at: Position, block: string) -> (),
	get_sign: (self: ContextOnRegion, at: Position) -> Sign,
	-- What is left out stays as it is.
	set_sign: (self: ContextOnRegion, at: Position, sign: { read front: SignSide?, read back: SignSide?, read waxed: boolean? }) -> (),

	entities_near: (self: ContextOnRegion, at: Position, radius: number, type: string?) -> { Entity },
	spawn: (self: ContextOnRegion, type: string, at: Position, options: Options?) -> Entity,

	set_options: (self: ContextOnRegion, who: Who, options: Options) -> (),
	-- In blocks a tick.
	set_velocity: (self: ContextOnRegion, who: Who, velocity: Vector) -> (),
	mount: (self: ContextOnRegion, rider: Who, vehicle: Who) -> (),
	dismount: (self: ContextOnRegion, rider: Who) -> boolean,
	get_vehicle: (self: ContextOnRegion, rider: Who) -> Entity?,
	get_passengers: (self: ContextOnRegion, vehicle: Who) -> { Entity },

	get_status: (self: ContextOnRegion, who: Who) -> Status,
	set_health: (self: ContextOnRegion, who: Who, health: number) -> (),
	set_food: (self: ContextOnRegion, who: Who, food: number) -> (),
	set_level: (self: ContextOnRegion, who: Who, level: number) -> (),
	set_game_mode: (self: ContextOnRegion, who: Who, mode: GameMode) -> (),
	set_spawn_point: (self: ContextOnRegion, who: Who, at: Position?) -> (),
	add_tag: (self: ContextOnRegion, who: Who, tag: string) -> boolean,
	remove_tag: (self: ContextOnRegion, who: Who, tag: string) -> boolean,
	-- With no `ticks` it does not run out.
	add_effect: (self: ContextOnRegion, who: Who, effect: string, options: { read level: number?, read ticks: number?, read icon: boolean? }?) -> (),
	-- With no name it ends all.
	remove_effect: (self: ContextOnRegion, who: Who, effect: string?) -> boolean,
	get_effects: (self: ContextOnRegion, who: Who) -> { [string]: { level: number, ticks: number? } },
	-- Gives its value now, and its base value.
	get_attribute: (self: ContextOnRegion, who: Who, attribute: string) -> (number, number),
	set_attribute: (self: ContextOnRegion, who: Who, attribute: string, base: number?) -> (),

	get_items: (self: ContextOnRegion, inventory: Inventory) -> { Item },
	get_item: (self: ContextOnRegion, inventory: Inventory, slot: Slot) -> Item?,
	set_item: (self: ContextOnRegion, inventory: Inventory, slot: Slot, item: ItemSpec?) -> (),
	count_items: (self: ContextOnRegion, inventory: Inventory, item: ItemSpec) -> number,
	-- All of them or none: false and why if there is no room.
	give: (self: ContextOnRegion, inventory: Inventory, item: ItemSpec) -> (boolean, string?),
	-- All of them or none: nil and why if there are too few.
	take: (self: ContextOnRegion, inventory: Inventory, item: ItemSpec) -> ({ Item }?, string?),
	clear_items: (self: ContextOnRegion, inventory: Inventory) -> { Item },
	drop_item: (self: ContextOnRegion, at: Position, item: ItemSpec) -> (),
	open_menu: (self: ContextOnRegion, who: Who, menu: Menu) -> (),
	close_menu: (self: ContextOnRegion, who: Who) -> (),
	open_book: (self: ContextOnRegion, who: Who, pages: { Text }) -> (),
	show_dialog: (self: ContextOnRegion, who: Who, dialog: Dialog) -> (),
	close_dialog: (self: ContextOnRegion, who: Who) -> (),
}

type ContextOnGlobal = {
	-- What is left out stays as it is.
	set_boss_bar: (self: ContextOnGlobal, id: string, bar: BossBar) -> (),
	remove_boss_bar: (self: ContextOnGlobal, id: string) -> (),
}

type ContextInAsync = {
	-- Gives nil and why if no answer comes.
	http: (self: ContextInAsync, request: Request) -> (Response?, string?),
}

export type Event = {
	name: string,
	is_cancelled: boolean,
	cancel: (self: any) -> (),
}
export type StartEvent = Event & { is_reload: boolean }
export type PlayerEvent = Event & { player: Entity }
-- The player is not online yet.
export type LoginEvent = Event & { player: { id: string, name: string, type: string }, address: string, is_first: boolean, reason: Text, is_hidden: boolean }
export type ServerPingEvent = Event & { motd: Text, online_players: number, max_players: number, sample: { string } }
export type JoinEvent = PlayerEvent & { is_first: boolean, message: Text? }
export type QuitEvent = PlayerEvent & { message: Text? }
-- `command` is the full name, whichever alias was typed. `plugin` is nil for a built-in command.
export type CommandEvent = PlayerEvent & { command: string, plugin: string?, line: string }
export type MoveEvent = PlayerEvent & { from: Position, to: Position }
export type SneakEvent = PlayerEvent & { is_sneaking: boolean }
export type HeldItemEvent = PlayerEvent & { from: number, to: number, item: Item? }
export type ItemUseEvent = PlayerEvent & { item: Item, hand: "hand" | "off_hand" }
export type EntityUseEvent = PlayerEvent & { target: Entity, item: Item? }
-- `is_indirect` is true if the player breaks the block that the target hangs on.
export type EntityHitEvent = PlayerEvent & { target: Entity, item: Item?, is_indirect: boolean }
export type EntityPlaceEvent = PlayerEvent & { type: string, position: Position, item: Item }
export type ItemDropEvent = PlayerEvent & { item: Item }
export type CraftEvent = PlayerEvent & { item: Item }
export type ItemPickupEvent = PlayerEvent & { item: Item, target: Entity }
export type InventoryClickEvent = PlayerEvent & {
	action: "click" | "shift_click" | "swap" | "clone" | "throw" | "drag" | "gather" | "recipe",
	is_right: boolean,
	-- At most one of these two is set.
	slot: number?,
	container_slot: number?,
	container: Position?,
	item: Item?,
	cursor: Item?,
	swap_slot: number?,
}
-- `item` is what is eaten, and nil for hunger.
export type FoodEvent = PlayerEvent & { from: number, to: number, item: Item? }
export type SignChangeEvent = PlayerEvent & { position: Position, is_front: boolean, lines: { Text } }
export type ProjectileLaunchEvent = PlayerEvent & { item: Item, power: number }
-- `entity` is the projectile. It has hit either `victim` or the block at `position`.
export type ProjectileHitEvent = Event & { entity: Entity, shooter: Entity, victim: Entity?, position: Position? }
export type ChatEvent = PlayerEvent & { message: string }
-- `is_indirect` is true unless the player has just clicked this very block.
export type BlockEvent = PlayerEvent & { position: Position, block: string, properties: { [string]: string }, is_indirect: boolean }
-- `drops` is a list of `Item`, and can be set to one of `ItemSpec`.
export type BlockBreakEvent = BlockEvent & { drops: { any } }
-- `player` is `entity` if that is a player.
export type DamageEvent = Event & { entity: Entity, player: Entity?, attacker: Entity?, cause: string, amount: number }
export type DeathEvent = Event & { entity: Entity, player: Entity?, killer: Entity?, cause: string, message: Text?, keep_inventory: boolean }
-- Setting `to` to a position without `world` keeps the destination's world.
export type RespawnEvent = PlayerEvent & { to: Position }
export type TeleportEvent = Event & { entity: Entity, player: Entity?, to: Position, cause: string }
export type MenuClickEvent = PlayerEvent & { menu: string, data: Data, slot: number, is_right: boolean, is_shift: boolean }
export type MenuCloseEvent = PlayerEvent & { menu: string, data: Data }
-- `values` has each input's value under its key.
export type DialogAnswerEvent = PlayerEvent & { dialog: string, data: Data, button: string, values: { [string]: any } }
export type ResourcePackEvent = PlayerEvent & { id: string, status: string }
-- `data` is bytes.
export type PluginMessageEvent = PlayerEvent & { channel: string, data: string }
-- The entity has arrived. `from` is the name of the world that it has left.
export type WorldChangeEvent = Event & { entity: Entity, player: Entity?, from: string }
-- For `world_create` and `world_remove`.
export type WorldEvent = Event & { world: string }

-- One that a plugin has raised with `ctx:emit`.
export type CustomEvent = Event & { data: Data }

export type EventName =
	"start"
	| "stop"
	| "join"
	| "quit"
	| "chat"
	| "block_break"
	| "block_place"
	| "block_use"
	| "container_open"
	| "damage"
	| "death"
	| "respawn"
	| "teleport"
	| "menu_click"
	| "world_change"
	| "world_create"
	| "world_remove"
	| "login"
	| "server_ping"
	| "command"
	| "move"
	| "sneak"
	| "held_item"
	| "item_use"
	| "entity_use"
	| "block_hit"
	| "sign_change"
	| "item_drop"
	| "item_pickup"
	| "inventory_click"
	| "menu_close"
	| "food"
	| "projectile_launch"
	| "projectile_hit"
	| "entity_hit"
	| "entity_place"
	| "dialog_answer"
	| "resource_pack"
	| "plugin_message"
	| "craft"

export type HandlerOptions = { read priority: number?, read fail: "cancel"?, read even_if_cancelled: boolean? }

export type Argument = {
	read name: string,
	read type: "word" | "string" | "text" | "integer" | "number" | "boolean" | "player" | "players" | "position" | "item" | "block",
	read optional: boolean?,
	read min: number?,
	read max: number?,
	read choices: { string }?,
	read suggest: string?,
}

export type CommandOptions = {
	read aliases: { string }?,
	-- Takes the name from the built-in command, which stays as `minecraft:NAME`.
	read replaces: boolean?,
	read description: string?,
	read permission: string?,
	read on: ("sender" | "global")?,
	read args: { Argument }?,
}

export type Call = {
	-- For the console, its name is "Server" and its type "console".
	sender: Entity,
	-- The sender, if that is a player.
	player: Entity?,
	-- By name. To give them types, write `local args: { amount: number } = call.args`.
	args: any,
	reply: (self: Call, text: Text) -> (),
}

-- Where a value that is being migrated is kept. For a task, `key` is its name.
export type Kept = { kind: "global" | "player" | "mob" | "chunk" | "task" | "menu", key: string }

type OnEvent = (ctx: Context, event: any) -> ()
type OnCommand = (ctx: Context, call: Call) -> ()

export type Terrane = {
	config: { [string]: any },
	plugin: <Config>(options: { read api: number, read config: Config?, read data_version: number?, read version: string?, read needs: { string }?, read events: { string }?, read open: { string }?, read uses: { "commands" | "http" }? }) -> Config,
	-- Options may be left out, here and in `command`. Luau then needs the types of the parameters written.
	-- A plugin's own event is named "PLUGIN:EVENT".
	on: (event: EventName | string, options: HandlerOptions | OnEvent, handler: OnEvent?) -> (),
	task: (name: string, run: (ctx: Context, args: any, error: string?) -> ()) -> (),
	provide: (name: string, run: (ctx: Context, args: any) -> ...Data) -> (),
	command: (name: string, options: CommandOptions | OnCommand, run: OnCommand?) -> (),
	migrate: (upgrade: (value: Data, version: number, kept: Kept) -> Data) -> (),
}

return (nil :: any) :: Terrane
