import { readStack } from './windows.js';
import { gameData, rule } from './wire.js';

/** @import { Fields, Handlers, Point } from './wire.js' */
/**
 * @typedef {object} Entity
 * @property {number} id
 * @property {string} uuid
 * @property {string} type Such as "pig".
 * @property {Point} position The spawn position plus every move since.
 * @property {Record<string, unknown>} metadata By field name.
 * @property {Record<string, string | undefined>} equipment Items' names, by the names of slots.
 * @property {number[]} [passengers]
 */

const AXES = /** @type {const} */ (['x', 'y', 'z']);
const STEPS_PER_BLOCK = 4096;

/** @type {Record<string, string>} minecraft-data names each class's fields, but not their types. */
const SERIALIZERS = {
  shared_flags: 'byte',
  air_supply: 'int',
  custom_name: 'optional_component',
  custom_name_visible: 'boolean',
  silent: 'boolean',
  no_gravity: 'boolean',
  pose: 'pose',
  ticks_frozen: 'int',
  living_entity_flags: 'byte',
  health: 'float',
  arrow_count: 'int',
  mob_flags: 'byte',
  baby: 'boolean',
  item: 'item_stack',
  flags: 'byte',
  pierce_level: 'byte',
  in_ground: 'boolean',
  effect_color: 'int',
  player_main_hand: 'humanoid_arm',
  player_mode_customisation: 'byte',
  player_absorption: 'float',
  score: 'int',
  transformation_interpolation_start_delta_ticks: 'int',
  transformation_interpolation_duration: 'int',
  pos_rot_interpolation_duration: 'int',
  brightness_override: 'int',
  glow_color_override: 'int',
  line_width: 'int',
  background_color: 'int',
  rotation: 'int',
  translation: 'vector3',
  scale: 'vector3',
  left_rotation: 'quaternion',
  right_rotation: 'quaternion',
  billboard_render_constraints: 'byte',
  text_opacity: 'byte',
  style_flags: 'byte',
  item_display: 'byte',
  client_flags: 'byte',
  view_range: 'float',
  shadow_radius: 'float',
  shadow_strength: 'float',
  width: 'float',
  height: 'float',
  text: 'component',
  block_state: 'block_state',
  item_stack: 'item_stack',
  profile: 'resolvable_profile',
  immovable: 'boolean',
  response: 'boolean',
  description: 'optional_component',
  head_pose: 'rotations',
  body_pose: 'rotations',
  left_arm_pose: 'rotations',
  right_arm_pose: 'rotations',
  left_leg_pose: 'rotations',
  right_leg_pose: 'rotations',
  direction: 'direction',
  painting_variant: 'painting_variant',
};
const EQUIPMENT_SLOTS = ['hand', 'offHand', 'feet', 'legs', 'chest', 'head', 'body', 'saddle'];
const COLLECTABLE = ['item', 'experience_orb', 'arrow', 'spectral_arrow', 'trident'];
/** Packets that only need their entity to exist. */
const MENTIONS = [
  'animation',
  'entity_effect',
  'entity_head_rotation',
  'entity_look',
  'entity_status',
  'entity_velocity',
  'hurt_animation',
  'remove_entity_effect',
];

/** The client's entities and its player list. */
export class Entities {
  /** @type {Map<number, Entity>} All but the client's own player. */
  others = new Map();
  /** @type {Entity} The client's own player. Its position is where the server last put it. */
  self = newEntity(-1, '', 'player');
  /** @type {Map<string, { name: string, properties: unknown[], displayName?: unknown }>} By UUID. */
  playerList = new Map();

  /** @type {Set<string>} */
  #uuids = new Set();
  #registries;

  /** @param {import('./registries.js').Registries} registries */
  constructor(registries) {
    this.#registries = registries;
  }

  /** @type {Handlers} */
  received = {
    ...Object.fromEntries(MENTIONS.map((name) => [name, ({ entityId }) => this.#get(entityId)])),
    success: ({ uuid }) => this.#uuids.add((this.self.uuid = uuid)),
    login: ({ entityId }) => (this.self.id = entityId),
    position: (packet) => place(this.self, packet),
    player_info: (packet) => this.#updatePlayerList(packet),
    player_remove: ({ players }) => {
      for (const uuid of players) rule(this.playerList.delete(uuid), `${uuid} is not listed`);
    },
    spawn_entity: (packet) => this.#spawn(packet),
    entity_destroy: ({ entityIds }) => {
      for (const id of entityIds) {
        rule(id !== this.self.id, "it destroys the client's own player");
        this.#uuids.delete(this.#get(id).uuid);
        this.others.delete(id);
      }
    },
    rel_entity_move: (packet) => this.#step(packet),
    entity_move_look: (packet) => this.#step(packet),
    sync_entity_position: (packet) => place(this.#get(packet.entityId), packet),
    entity_teleport: (packet) => place(this.#get(packet.entityId), packet),
    entity_metadata: ({ entityId, metadata }) => {
      const entity = this.#get(entityId);
      const fields = fieldsOf(entity);
      for (const { key, type, value } of metadata) {
        const field = fields[key];
        rule(field, `a ${entity.type} has no metadata index ${key}`);
        rule(field in SERIALIZERS, `add the type of ${field} to the checker`);
        rule(type === SERIALIZERS[field], `${field} is a ${SERIALIZERS[field]}, not a ${type}`);
        entity.metadata[field] = type === 'item_stack' ? readStack(value) : value;
      }
    },
    entity_equipment: ({ entityId, equipments }) => {
      const { equipment } = this.#living(entityId);
      for (const { slot, item } of equipments) {
        rule(slot in EQUIPMENT_SLOTS, `there is no equipment slot ${slot}`);
        equipment[EQUIPMENT_SLOTS[slot]] = readStack(item)?.name;
      }
    },
    entity_update_attributes: ({ entityId, properties }) => {
      this.#living(entityId);
      for (const { key } of properties)
        rule(typeof key === 'string', `there is no attribute ${key}`);
    },
    // The client passes over a passenger that it lacks.
    set_passengers: ({ entityId, passengers }) => {
      rule(!passengers.includes(entityId), 'an entity rides on itself');
      this.#get(entityId).passengers = passengers;
    },
    // The cause may be out of sight, which the client takes in its stride.
    damage_event: ({ entityId, sourceTypeId }) => {
      this.#living(entityId);
      this.#registries.get('minecraft:damage_type', sourceTypeId);
    },
    collect: ({ collectedEntityId, collectorEntityId }) => {
      const { type } = this.#get(collectedEntityId);
      rule(COLLECTABLE.includes(type), `a ${type} cannot be picked up`);
      // The client would show an unknown collector's item flying to its own player.
      this.#living(collectorEntityId);
    },
  };

  /** @param {string} type */
  ofType(type) {
    return [...this.others.values()].filter((entity) => entity.type === type);
  }

  /**
   * Another player's body, if it is in sight.
   * @param {string} name
   */
  player(name) {
    return this.ofType('player').find(({ uuid }) => this.playerList.get(uuid)?.name === name);
  }

  /** The names in the player list, sorted. */
  get listedNames() {
    return [...this.playerList.values()].map(({ name }) => name).sort();
  }

  /** @param {number} id */
  #get(id) {
    const entity = id === this.self.id ? this.self : this.others.get(id);
    rule(entity, `the client lacks entity ${id}`);
    return entity;
  }

  /** @param {number} id */
  #living(id) {
    const entity = this.#get(id);
    rule(
      fieldsOf(entity).includes('health'),
      `entity ${id}, of type ${entity.type}, does not live`,
    );
    return entity;
  }

  /** @param {Fields} packet */
  #spawn(packet) {
    const { entityId: id, objectUUID: uuid } = packet;
    const type = gameData.entities[packet.type]?.name;
    rule(type, `there is no entity type ${packet.type}`);
    rule(id !== this.self.id && !this.others.has(id), `the client already has entity ${id}`);
    rule(!this.#uuids.has(uuid), `the client already has an entity with the UUID ${uuid}`);
    rule(type !== 'player' || this.playerList.has(uuid), `player ${uuid} is not listed`);
    const entity = newEntity(id, uuid, type);
    place(entity, packet);
    this.others.set(id, entity);
    this.#uuids.add(uuid);
  }

  /** @param {Fields} packet */
  #step({ entityId, dX, dY, dZ }) {
    const entity = this.#get(entityId);
    const add = (/** @type {number} */ base, /** @type {number} */ steps) =>
      steps === 0 ? base : (Math.round(base * STEPS_PER_BLOCK) + steps) / STEPS_PER_BLOCK;
    const { x, y, z } = entity.position;
    entity.position = { x: add(x, dX), y: add(y, dY), z: add(z, dZ) };
  }

  /** @param {Fields} packet */
  #updatePlayerList({ action, data }) {
    for (const { uuid, player, displayName } of data) {
      // The client keeps the first entry for a UUID, and one removal takes it away.
      rule(!action.add_player || !this.playerList.has(uuid), `${uuid} is already listed`);
      if (action.add_player) this.playerList.set(uuid, { ...player });
      const entry = this.playerList.get(uuid);
      rule(entry, `${uuid} is not listed`);
      if (action.update_display_name) entry.displayName = displayName;
    }
  }
}

/**
 * @param {number} id
 * @param {string} uuid
 * @param {string} type
 * @returns {Entity}
 */
function newEntity(id, uuid, type) {
  return { id, uuid, type, position: { x: 0, y: 0, z: 0 }, metadata: {}, equipment: {} };
}

/**
 * The names of its class's metadata fields, by index.
 * @param {Entity} entity
 * @returns {string[]}
 */
function fieldsOf({ type }) {
  return /** @type {any} */ (gameData.entitiesByName[type]).metadataKeys;
}

/**
 * @param {Entity} entity
 * @param {Fields} packet A position, with flags for the axes that are relative.
 */
function place(entity, packet) {
  const [x, y, z] = AXES.map(
    (axis) => packet[axis] + (packet.flags?.[axis] ? entity.position[axis] : 0),
  );
  rule([x, y, z].every(Number.isFinite), 'the position is not finite');
  entity.position = { x, y, z };
}
