import {
  SECTION_BLOCKS,
  STATE_COUNT,
  checkHeightmaps,
  checkLight,
  readSections,
} from './sections.js';
import { gameData, rule } from './wire.js';

/** @import { Fields, Handlers, Point } from './wire.js' */

/** The game's own server sends this many a tick until the client has named a rate. */
const FIRST_CHUNKS_PER_TICK = 9;
const MAX_OPEN_BATCHES = 10;
/** The client throws away chunks that are further than this outside the view distance. */
const VIEW_MARGIN = 3;
const LAST_DIG_STATUS_WITH_SEQUENCE = 2;

/** The client's chunks, the pace at which they come, and its block actions. */
export class Chunks {
  /** @type {Map<string, import('./sections.js').Values[]>} Block states, by "x,z". */
  loaded = new Map();
  /** @type {{ x: number, z: number } | undefined} */
  centre;
  /** The name of the world that the client is in. */
  world = '';

  /** @type {Map<string, import('./sections.js').Values[]>} */
  #biomes = new Map();
  #registries;
  #dimension = { minY: 0, height: 0 };
  #viewDistance = 0;
  #needsWaitEvent = false;
  /** @type {number | undefined} Chunks in the open batch. */
  #batchSize;
  #batches = 0;
  /** The rate that holds after each number of answered batches. */
  #rates = [FIRST_CHUNKS_PER_TICK];
  /** @type {number[]} */
  #unacknowledged = [];

  /** @param {import('./registries.js').Registries} registries */
  constructor(registries) {
    this.#registries = registries;
  }

  /** @type {Handlers} */
  sent = {
    chunk_batch_received: ({ chunksPerTick }) => this.#rates.push(chunksPerTick),
    block_place: ({ sequence }) => this.#unacknowledged.push(sequence),
    use_item: ({ sequence }) => this.#unacknowledged.push(sequence),
    block_dig: ({ status, sequence }) => {
      if (status <= LAST_DIG_STATUS_WITH_SEQUENCE) this.#unacknowledged.push(sequence);
    },
  };

  /** @type {Handlers} */
  received = {
    login: ({ viewDistance, worldState }) => {
      this.#viewDistance = viewDistance;
      this.#enter(worldState);
    },
    respawn: ({ worldState }) => this.#enter(worldState),
    game_state_change: ({ reason }) => {
      if (reason === 'level_chunks_load_start') this.#needsWaitEvent = false;
    },
    update_view_distance: ({ viewDistance }) => (this.#viewDistance = viewDistance),
    update_view_position: ({ chunkX, chunkZ }) => (this.centre = { x: chunkX, z: chunkZ }),
    chunk_batch_start: () => {
      rule(this.#batchSize === undefined, 'a batch is already open');
      this.#batchSize = 0;
    },
    chunk_batch_finished: ({ batchSize }) => this.#finishBatch(batchSize),
    map_chunk: (chunk) => this.#load(chunk),
    update_light: (light) => checkLight(light, this.#dimension.height / 16),
    unload_chunk: ({ chunkX, chunkZ }) => {
      rule(this.loaded.delete(`${chunkX},${chunkZ}`), `the client lacks chunk ${chunkX},${chunkZ}`);
    },
    block_change: ({ location, type }) => this.#setBlock(location, type),
    multi_block_change: ({ chunkCoordinates: section, records }) => {
      for (const record of records) {
        const x = section.x * 16 + ((record >> 8) & 15);
        const z = section.z * 16 + ((record >> 4) & 15);
        this.#setBlock({ x, y: section.y * 16 + (record & 15), z }, record >>> 12);
      }
    },
    acknowledge_player_digging: ({ sequenceId }) => {
      this.#unacknowledged = this.#unacknowledged.filter((sequence) => sequence > sequenceId);
    },
  };

  get owed() {
    if (this.#needsWaitEvent) return 'the event that starts the wait for chunks';
    const [sequence] = this.#unacknowledged;
    return sequence === undefined ? undefined : `the acknowledgement of block action ${sequence}`;
  }

  /**
   * The name of a block, if the client has it.
   * @param {Point} point
   */
  blockAt(point) {
    const { sections, section, index } = this.#locate(point);
    if (!sections) return undefined;
    const states = sections[section] ?? 0;
    return gameData.blocksByStateId[typeof states === 'number' ? states : states[index]].name;
  }

  /**
   * The name of the biome at a block, if the client has had its chunk.
   * @param {Point} point
   */
  biomeAt({ x, y, z }) {
    const ids = this.#biomes.get(`${x >> 4},${z >> 4}`)?.[(y - this.#dimension.minY) >> 4];
    if (ids === undefined) return undefined;
    const id = typeof ids === 'number' ? ids : ids[((y & 12) << 2) | (z & 12) | ((x & 12) >> 2)];
    return this.#registries.name('minecraft:worldgen/biome', id);
  }

  /** @param {Fields} worldState */
  #enter({ name, dimension }) {
    const { min_y: minY, height } = this.#registries.get('minecraft:dimension_type', dimension);
    if (name !== this.world) this.loaded.clear();
    this.world = name;
    this.#dimension = { minY, height };
    this.#needsWaitEvent = true;
  }

  /** @param {Fields} chunk */
  #load(chunk) {
    const { x, z, chunkData } = chunk;
    const { height } = this.#dimension;
    rule(!this.#needsWaitEvent, 'it came before the event that starts the wait for chunks');
    rule(this.centre, 'it came before the chunk centre');
    const distance = Math.max(Math.abs(x - this.centre.x), Math.abs(z - this.centre.z));
    rule(distance <= this.#viewDistance + VIEW_MARGIN, `chunk ${x},${z} is out of view`);
    rule(this.#batchSize !== undefined, 'it is outside a batch');
    this.#batchSize++;
    checkHeightmaps(chunk, height);
    checkLight(chunk, height / 16);
    const biomeCount = this.#registries.size('minecraft:worldgen/biome');
    const sections = readSections(chunkData, height / 16, biomeCount);
    const [states, biomes] = [sections.map((it) => it.states), sections.map((it) => it.biomes)];
    this.loaded.set(`${x},${z}`, states);
    this.#biomes.set(`${x},${z}`, biomes);
  }

  /** @param {number} size */
  #finishBatch(size) {
    rule(size === this.#batchSize, `it claims ${size} chunks and had ${this.#batchSize}`);
    this.#batchSize = undefined;
    // The server has read at least this many answers, and may not have read the later ones.
    const surelyRead = Math.max(0, ++this.#batches - MAX_OPEN_BATCHES);
    rule(surelyRead < this.#rates.length, `more than ${MAX_OPEN_BATCHES} batches are unanswered`);
    const rate = Math.max(...this.#rates.slice(surelyRead));
    rule(size <= Math.ceil(rate), `${size} chunks exceed the client's rate of ${rate}`);
  }

  /**
   * @param {Point} point
   * @param {number} state
   */
  #setBlock(point, state) {
    const { sections, section, index } = this.#locate(point);
    rule(sections, `the client lacks the chunk of ${point.x} ${point.y} ${point.z}`);
    rule(state >= 0 && state < STATE_COUNT, `there is no block ${state}`);
    let states = sections[section];
    if (states === undefined) return; // The client ignores blocks above and below the world.
    if (typeof states === 'number') states = new Uint16Array(SECTION_BLOCKS).fill(states);
    states[index] = state;
    sections[section] = states;
  }

  /** @param {Point} point */
  #locate(point) {
    const [x, y, z] = [point.x, point.y - this.#dimension.minY, point.z].map(Math.floor);
    const index = ((y & 15) << 8) | ((z & 15) << 4) | (x & 15);
    return { sections: this.loaded.get(`${x >> 4},${z >> 4}`), section: y >> 4, index };
  }
}
