// The inside of a chunk packet: sections, heightmaps and light.

import { Reader, gameData, rule } from './wire.js';

/** @import { Fields } from './wire.js' */
/** @typedef {number | Uint16Array} Values One value for all, or one each. */
/** @typedef {{ name: string, count: number, size: number, minBits: number, maxBits: number }} Kind */

export const SECTION_BLOCKS = 4096;
export const STATE_COUNT = Math.max(...gameData.blocksArray.map((block) => block.maxStateId)) + 1;

const LIGHT_BYTES = 2048;
const BLOCKS = { name: 'block', count: SECTION_BLOCKS, size: STATE_COUNT, minBits: 4, maxBits: 8 };
const AIRS = ['air', 'cave_air', 'void_air'].map((name) => gameData.blocksByName[name].minStateId);
const { water, lava } = gameData.blocksByName;

/**
 * Checks a chunk's sections, and returns their block states and biomes from the bottom up.
 * @param {Buffer} bytes
 * @param {number} sectionCount
 * @param {number} biomeCount
 */
export function readSections(bytes, sectionCount, biomeCount) {
  const reader = new Reader(bytes);
  const biomes = { name: 'biome', count: 64, size: biomeCount, minBits: 1, maxBits: 3 };
  const sections = Array.from({ length: sectionCount }, () => {
    const header = reader.take(4);
    const states = readContainer(reader, BLOCKS);
    checkCounts(states, header.readInt16BE(0), header.readInt16BE(2));
    return { states, biomes: readContainer(reader, biomes) };
  });
  rule(reader.rest.length === 0, `the sections have ${reader.rest.length} surplus bytes`);
  return sections;
}

/**
 * @param {Fields} chunk
 * @param {number} worldHeight
 */
export function checkHeightmaps({ heightmaps }, worldHeight) {
  const longs = longsFor(256, bitsFor(worldHeight + 1));
  for (const { type, data } of heightmaps) {
    rule(data.length === longs, `the heightmap ${type} has ${data.length} longs, not ${longs}`);
  }
}

/**
 * @param {Fields} packet A chunk or a light update.
 * @param {number} sectionCount
 */
export function checkLight(packet, sectionCount) {
  for (const kind of ['Sky', 'Block']) {
    /** @type {number[][]} */
    const arrays = packet[`${kind.toLowerCase()}Light`];
    const lit = bitSet(packet[`${kind.toLowerCase()}LightMask`]);
    const dark = bitSet(packet[`empty${kind}LightMask`]);
    rule(
      (lit | dark) >> BigInt(sectionCount + 2) === 0n,
      'a light mask exceeds the sections plus two',
    );
    rule((lit & dark) === 0n, 'a section is marked both lit and dark');
    const marked = lit.toString(2).replaceAll('0', '').length;
    rule(arrays.length === marked, `${arrays.length} light arrays came for ${marked} sections`);
    rule(
      arrays.every((array) => array.length === LIGHT_BYTES),
      'a light array is not 2,048 bytes',
    );
  }
}

/**
 * @param {Reader} reader
 * @param {Kind} kind
 * @returns {Values}
 */
function readContainer(reader, { name, count, size, minBits, maxBits }) {
  const known = (/** @type {number} */ id) => {
    if (id < 0 || id >= size) throw new Error(`there is no ${name} ${id}`);
    return id;
  };
  const [bits] = reader.take(1);
  if (bits === 0) return known(reader.varInt());
  if (bits === bitsFor(size)) return unpack(reader, count, bits).map(known);
  rule(bits >= minBits && bits <= maxBits, `a ${name} palette is ${bits} bits wide`);
  const length = reader.varInt();
  rule(length <= 2 ** bits, `a palette of ${length} does not fit ${bits} bits`);
  const palette = Array.from({ length }, () => known(reader.varInt()));
  return unpack(reader, count, bits).map((index) => {
    rule(index < length, 'an index is past the end of its palette');
    return palette[index];
  });
}

/**
 * Values fill each long from its low end, and never span two.
 * @param {Reader} reader
 * @param {number} count
 * @param {number} bits
 */
function unpack(reader, count, bits) {
  const bytes = reader.take(8 * longsFor(count, bits));
  const values = new Uint16Array(count);
  for (let offset = 0, index = 0; index < count; offset += 8) {
    let [high, low] = [bytes.readInt32BE(offset), bytes.readInt32BE(offset + 4)];
    for (let left = 64; left >= bits && index < count; left -= bits) {
      values[index++] = low & ((1 << bits) - 1);
      low = (low >>> bits) | (high << (32 - bits));
      high >>>= bits;
    }
  }
  return values;
}

/**
 * The client draws nothing in a section that claims no blocks, and nobody swims in one that claims
 * no fluid. Other blocks than water and lava can hold fluid, so that count has only bounds.
 * @param {Values} states
 * @param {number} blockCount
 * @param {number} fluidCount
 */
function checkCounts(states, blockCount, fluidCount) {
  const [list, weight] = typeof states === 'number' ? [[states], SECTION_BLOCKS] : [states, 1];
  let [blocks, fluids] = [0, 0];
  for (const state of list) {
    if (!AIRS.includes(state)) blocks += weight;
    if (state >= water.minStateId && state <= water.maxStateId) fluids += weight;
    if (state >= lava.minStateId && state <= lava.maxStateId) fluids += weight;
  }
  rule(blockCount === blocks, `a section claims ${blockCount} blocks and has ${blocks}`);
  const isPlausible = fluidCount >= fluids && fluidCount <= blocks;
  rule(isPlausible, `a section claims ${fluidCount} fluids and has ${fluids}`);
}

/** @param {number} size */
function bitsFor(size) {
  return Math.ceil(Math.log2(size));
}

/**
 * @param {number} count
 * @param {number} bits
 */
function longsFor(count, bits) {
  return Math.ceil(count / Math.floor(64 / bits));
}

/** @param {[number, number][]} longs Each as its high and low half. */
function bitSet(longs) {
  const halves = longs.flatMap(([high, low]) => [low, high]);
  return halves.reduceRight((set, half) => (set << 32n) | BigInt(half >>> 0), 0n);
}
