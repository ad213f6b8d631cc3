import { createRequire } from 'node:module';

import minecraft from 'minecraft-protocol';

import { VERSION, gameData } from './checker/wire.js';
import { Connection } from './connection.js';

/**
 * @typedef {object} PlayerOptions
 * @property {number} [chunksPerTick] The rate to ask for after each batch of chunks.
 * @property {number} [viewDistance]
 * @property {number} [skinParts]
 * @property {number} [port] That of a proxy, to join through it.
 * @property {string} [from] The loopback address to connect from.
 * @property {import('./accounts.js').Session} [session] For online mode.
 * @property {(request: Buffer) => Buffer} [forward] Answers Velocity's query, as the proxy would.
 */

const FIRST_HOTBAR_SLOT = 36;
const DIG = { start: 0, cancel: 1, finish: 2 };
/** The mode and button of each kind of click. */
const CLICKS = {
  left: [0, 0],
  right: [0, 1],
  shift: [1, 0],
  swap: [2, 0],
  drop: [4, 0],
  gather: [6, 0],
};
/** A state id that no window has. */
const STALE = -1;

/** A client in the world. What it knows is in `checker`. */
class Participant extends Connection {
  async spawned() {
    await this.packet('update_health');
    await this.landed();
    return this;
  }

  /** Waits until the client has the chunk that the server last put it in. */
  async landed() {
    const { chunks, entities } = this.checker;
    await this.until('the chunk underfoot', () => chunks.blockAt(entities.self.position));
  }

  /**
   * Has the console teleport this player, and waits until the client is there.
   * @param {number} x
   * @param {number} y
   * @param {number} z
   * @param {string} world
   */
  async teleport(x, y, z, world = 'overworld') {
    const from = this.checker.log.length;
    // A whole number would mean the middle of that block.
    const place = [x, y, z].map((number) => number.toFixed(4)).join(' ');
    const line = `tp ${this.name} ${place}`;
    const inWorld = world === 'overworld' ? line : `execute in ${world} run ${line}`;
    await this.server.command(inWorld, /^Teleported /);
    await this.packet('position', from);
    await this.landed();
  }

  /**
   * Waits for a line of chat whose English text matches, and returns it.
   * @param {RegExp} pattern
   */
  heard(pattern, from = 0) {
    return this.until(`${pattern} in chat`, () => {
      const lines = this.checker.chat.lines.slice(from);
      from += lines.length;
      return lines.findLast((line) => pattern.test(line.text));
    });
  }

  /**
   * Right-clicks an entity, at a height above its feet.
   * @param {{ id: number }} entity
   */
  useEntity({ id }, height = 1) {
    const location = { x: 0, y: height, z: 0 };
    this.write('use_entity', { target: id, hand: 'main_hand', location, sneaking: false });
  }

  /** The health that the server last sent. */
  get health() {
    return this.packets('update_health').at(-1).health;
  }

  /** The options that make a client library talk over our socket. */
  get libraryOptions() {
    return {
      host: '127.0.0.1',
      port: this.server.port,
      username: this.name,
      version: VERSION,
      hideErrors: true,
      validateChannelProtocol: false, // It takes longer than the rest of a join.
      connect: (/** @type {minecraft.Client} */ client) => {
        client.setSocket(this.socket);
        client.on('error', () => {}); // The checker reports what matters, and more exactly.
      },
    };
  }
}

/** A minecraft-protocol client that answers what it must and otherwise stands still. */
export class Player extends Participant {
  #sequence = 0;

  /**
   * @param {import('./server.js').Server} server
   * @param {string} name
   * @param {PlayerOptions} options
   */
  constructor(
    server,
    name,
    { chunksPerTick = 64, port = server.port, from, session, forward, ...clientSettings } = {},
  ) {
    super(server, name, port, from);
    const options = { ...this.libraryOptions, clientSettings, ...session?.clientOptions };
    const client = (this.client = minecraft.createClient(options));
    const { setEncryption } = /** @type {any} */ (client);
    /** @type {any} */ (client).setEncryption = (/** @type {Buffer} */ secret) => {
      this.expectEncryption(secret);
      setEncryption.call(client, secret);
      this.writeBody = (/** @type {Buffer} */ body) => client.writeRaw(body);
    };
    if (forward) {
      client.removeAllListeners('login_plugin_request');
      client.on('login_plugin_request', ({ messageId, data }) => {
        client.write('login_plugin_response', { messageId, data: forward(data) });
      });
    }
    this.client.on('position', ({ teleportId }) => this.write('teleport_confirm', { teleportId }));
    this.client.on('chunk_batch_finished', () => {
      this.write('chunk_batch_received', { chunksPerTick });
    });
  }

  /** @param {string} message */
  chat(message) {
    const unsigned = { salt: 0n, offset: 0, acknowledged: Buffer.alloc(3), checksum: 0 };
    this.write('chat_message', { message, timestamp: BigInt(Date.now()), ...unsigned });
  }

  /**
   * Sends a command, and waits for a reply that matches if one is given.
   * @param {string} command Without the slash.
   * @param {RegExp} [reply]
   */
  async command(command, reply) {
    const from = this.checker.chat.lines.length;
    this.write('chat_command', { command });
    return reply && this.heard(reply, from);
  }

  /** @param {import('./checker/wire.js').Point} position */
  move(position, onGround = true) {
    this.write('position', { ...position, flags: { onGround } });
  }

  /**
   * @param {import('./checker/wire.js').Point} location
   * @param {keyof DIG} stage
   */
  dig(location, stage = 'start') {
    this.write('block_dig', { status: DIG[stage], location, face: 1, sequence: ++this.#sequence });
  }

  /**
   * Takes an item from the creative menu into the first slot of the hotbar.
   * @param {string} name
   */
  hold(name) {
    const plain = {
      addedComponentCount: 0,
      removedComponentCount: 0,
      components: [],
      removeComponents: [],
    };
    const item = { itemCount: 1, itemId: gameData.itemsByName[name].id, ...plain };
    this.write('set_creative_slot', { slot: FIRST_HOTBAR_SLOT, item });
  }

  /**
   * Uses the held item on the top of a block.
   * @param {import('./checker/wire.js').Point} location
   */
  placeOn(location) {
    const top = { direction: 1, cursorX: 0.5, cursorY: 1, cursorZ: 0.5 };
    this.write('block_place', { hand: 'main_hand', location, ...top, sequence: ++this.#sequence });
  }

  /**
   * Opens a container, waits for its contents, and returns the menu.
   * @param {import('./checker/wire.js').Point} location
   */
  async open(location) {
    const from = this.checker.log.length;
    this.placeOn(location);
    await this.packet('open_window', from);
    return this.until(
      'the contents',
      () => !this.checker.windows.owed && this.checker.windows.menu,
    );
  }

  closeMenu() {
    this.write('close_window', { windowId: this.checker.windows.menu?.id ?? 0 });
  }

  /**
   * Clicks a slot of the open menu or the inventory. It predicts nothing, so the server answers
   * with whatever has changed.
   * @param {number} slot
   * @param {keyof CLICKS} kind
   */
  async click(slot, kind = 'left') {
    const [mode, mouseButton] = CLICKS[kind];
    const windowId = this.checker.windows.menu?.id ?? 0;
    const from = this.checker.log.length;
    this.write('window_click', {
      windowId,
      stateId: STALE,
      slot,
      mouseButton,
      mode,
      changedSlots: [],
    });
    await this.packet('window_items', from);
  }

  /** @param {Participant} victim */
  attack(victim) {
    this.write('attack', { entityId: victim.checker.entities.self.id });
  }

  /** Waits until the player's region has handled all that was sent. */
  async handled() {
    this.dig({ x: 0, y: -1000, z: 0 }, 'cancel');
    await this.settle();
  }
}

/** A mineflayer bot, with its own physics and its own copy of the world in `bot`. */
export class Bot extends Participant {
  #hasSpawned = false;

  /**
   * @param {import('./server.js').Server} server
   * @param {string} name
   * @param {number} port
   */
  constructor(server, name, port) {
    super(server, name, port);
    /** @type {import('mineflayer')} Slow to load, and most test files do without it. */
    const mineflayer = createRequire(import.meta.url)('mineflayer');
    this.bot = mineflayer.createBot({ ...this.libraryOptions, respawn: false });
    this.bot.once('spawn', () => {
      this.#hasSpawned = true;
      // Mineflayer takes this for the old unit, 8,000 times smaller, and would never be knocked back.
      this.bot._client.on('entity_velocity', ({ entityId, velocity: { x, y, z } }) => {
        if (entityId === this.bot.entity.id) this.bot.entity.velocity.set(x, y, z);
      });
    });
  }

  /**
   * Holds keys down until a condition holds.
   * @param {import('mineflayer').ControlState[]} keys
   * @param {string} what
   * @param {() => unknown} probe
   */
  async press(keys, what, probe) {
    for (const key of keys) this.bot.setControlState(key, true);
    await this.until(what, probe);
    this.bot.clearControlStates();
  }

  /**
   * Walks over level ground until it is near a point, which may move.
   * @param {() => import('./checker/wire.js').Point} target
   * @param {number} distance
   */
  walkTo(target, distance) {
    return this.press(['forward'], 'the end of a walk', () => {
      const { position } = this.bot.entity;
      const [x, z] = [target().x - position.x, target().z - position.z];
      this.bot.look(Math.atan2(-x, -z), 0, true);
      return Math.hypot(x, z) <= distance;
    });
  }

  /**
   * Moves an item of the inventory to the hand or the body, by clicking.
   * @param {string} name
   * @param {import('mineflayer').EquipmentDestination} destination
   */
  async equip(name, destination = 'hand') {
    const find = () => this.bot.inventory.items().find((item) => item.name === name);
    await this.bot.equip(await this.until(name, find), destination);
  }

  /** @override */
  async landed() {
    await super.landed();
    const isReady = () => this.#hasSpawned && this.bot.blockAt(this.bot.entity.position);
    await this.until('mineflayer to load the chunk underfoot', isReady);
  }
}
