// Writers for the formats of a Minecraft server's files: NBT, chunks, regions and zips.

import { crc32, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';

import nbt from 'prismarine-nbt';
import loadXxhash from 'xxhash-wasm';

const SECTOR_BYTES = 4096;
const xxhash = await loadXxhash();

/** A value whose type of NBT does not follow from its type in JavaScript. */
export class Typed {
  constructor(type, value) {
    Object.assign(this, { type, value });
  }
}
export const [byte, short, float, double] = ['byte', 'short', 'float', 'double'].map(
  (type) => (value) => new Typed(type, value),
);
export const ints = (...values) => new Typed('intArray', values);

/** Numbers become ints, bigints longs, and booleans bytes. A field that is `undefined` is left out. */
export function encodeNbt(root) {
  return nbt.writeUncompressed({ name: '', ...tag(root) });
}

export const dat = (root) => gzipSync(encodeNbt(root));

function tag(value) {
  if (value instanceof Typed) return { ...value };
  if (typeof value === 'string') return nbt.string(value);
  if (typeof value === 'boolean') return nbt.byte(Number(value));
  if (typeof value === 'number') return nbt.int(value);
  if (typeof value === 'bigint') return nbt.long(halves(value));
  if (Array.isArray(value)) {
    const isMixed = new Set(value.map((it) => tag(it).type)).size > 1;
    const tags = value.map((it) => tag(isMixed ? { '': it } : it));
    return nbt.list({ type: tags[0]?.type, value: tags.map((it) => it.value) });
  }
  const fields = Object.entries(value).filter(([, it]) => it !== undefined);
  return nbt.comp(Object.fromEntries(fields.map(([name, it]) => [name, tag(it)])));
}

const halves = (long) => [long >> 32n, long].map((half) => Number(BigInt.asIntN(32, half)));

/**
 * The sections of a chunk from y=48 to 79, with the one below the world that holds only light.
 * `block(x, y, z)` gives a name such as `chest[facing=east]`, or nothing for air.
 */
export function sections(block, biome = () => 'plains') {
  const state = (text) => {
    const [name, ...pairs] = text.split(/[[,\]]/).filter(Boolean);
    const properties = Object.fromEntries(pairs.map((pair) => pair.split('=')));
    return { Name: namespaced(name), Properties: pairs.length > 0 ? properties : undefined };
  };
  const section = (Y) => {
    const cube = (side, at) =>
      Array.from({ length: side ** 3 }, (_, index) => {
        const place = [index % side, index / side / side, (index / side) % side];
        const [x, y, z] = place.map((along) => (Math.floor(along) * 16) / side);
        return at(x, 16 * Y + y, z) || 'air';
      });
    return {
      Y: byte(Y),
      block_states: paletted(cube(16, block), 4, state),
      biomes: paletted(cube(4, biome), 0, namespaced),
    };
  };
  return [{ Y: byte(-5) }, section(3), section(4)];
}

export const namespaced = (name) => (name.includes(':') ? name : `minecraft:${name}`);

function paletted(values, leastBits, entry) {
  const names = [...new Set(values)];
  const palette = names.map(entry);
  if (names.length === 1) return { palette };
  const bits = Math.max(leastBits, Math.ceil(Math.log2(names.length)));
  const perLong = Math.floor(64 / bits);
  const longs = Array(Math.ceil(values.length / perLong)).fill(0n);
  for (const [index, value] of values.entries()) {
    const shift = BigInt(bits * (index % perLong));
    longs[Math.floor(index / perLong)] |= BigInt(names.indexOf(value)) << shift;
  }
  return { palette, data: new Typed('longArray', longs.map(halves)) };
}

/** Each gives a chunk as a region holds it: the number of its compression, then its data. */
export const COMPRESSIONS = {
  gzip: (bytes) => Buffer.concat([Buffer.of(1), gzipSync(bytes)]),
  zlib: (bytes) => Buffer.concat([Buffer.of(2), deflateSync(bytes)]),
  none: (bytes) => Buffer.concat([Buffer.of(3), bytes]),
  lz4: (bytes) => Buffer.concat([Buffer.of(4), lz4Stream(bytes)]),
};

/** The region files of a folder, by path. Each chunk is `[x, z, NBT or compressed bytes]`. */
export function regions(folder, chunks) {
  const byPath = Map.groupBy(chunks, ([x, z]) => `${folder}/r.${x >> 5}.${z >> 5}.mca`);
  return Object.fromEntries([...byPath].map(([path, within]) => [path, region(within)]));
}

function region(chunks) {
  const table = Buffer.alloc(2 * SECTOR_BYTES);
  let first = 2;
  const bodies = chunks.map(([x, z, chunk]) => {
    const packed = Buffer.isBuffer(chunk) ? chunk : COMPRESSIONS.zlib(encodeNbt(chunk));
    const sectors = Math.ceil((4 + packed.length) / SECTOR_BYTES);
    const body = Buffer.alloc(sectors * SECTOR_BYTES);
    packed.copy(body, body.writeUInt32BE(packed.length));
    table.writeUInt32BE((first << 8) | sectors, 4 * (32 * (z & 31) + (x & 31)));
    first += sectors;
    return body;
  });
  return Buffer.concat([table, ...bodies]);
}

/** The block stream of lz4-java, which stores a block as it is if it does not shrink. */
function lz4Stream(bytes) {
  const [BLOCK_BYTES, RAW, PACKED] = [1024, 0x10, 0x20];
  const framed = (block) => {
    const packed = lz4Block(block);
    const [method, data] = packed.length < block.length ? [PACKED, packed] : [RAW, block];
    const hash = block.length > 0 ? xxhash.h32Raw(block, 0x9747b28c) & 0x0fffffff : 0;
    const numbers = littleEndian([4, data.length], [4, block.length], [4, hash]);
    return Buffer.concat([Buffer.from('LZ4Block'), Buffer.of(method), numbers, data]);
  };
  const blocks = Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) + 1 }, (_, index) =>
    bytes.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES),
  );
  return Buffer.concat(blocks.map(framed));
}

/** It finds only runs of one byte, and none in the last twelve. */
function lz4Block(bytes) {
  const more = (count) =>
    count < 15 ? [] : [...Array(Math.floor((count - 15) / 255)).fill(255), (count - 15) % 255];
  const out = [];
  let done = 0;
  const literals = (end, repeats) => {
    out.push((Math.min(end - done, 15) << 4) | Math.min(repeats, 15), ...more(end - done));
    out.push(...bytes.subarray(done, end));
  };
  const text = bytes.toString('latin1', 0, Math.max(0, bytes.length - 12));
  for (const { index, 0: run } of text.matchAll(/(.)\1{4,}/gs)) {
    literals(index + 1, run.length - 5);
    out.push(1, 0, ...more(run.length - 5));
    done = index + run.length;
  }
  literals(bytes.length, 0);
  return Buffer.from(out);
}

/** A zip of files, given by path. */
export function zip(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(bytes);
    const method = littleEndian([2, 20], [2, 0x800], [2, 8], [2, 0], [2, 0x21], [4, crc32(bytes)]);
    const sizes = littleEndian([4, packed.length], [4, bytes.length], [2, name.length], [2, 0]);
    const entry = Buffer.concat([Buffer.from('PK\x03\x04'), method, sizes, name, packed]);
    const place = littleEndian([6, 0], [4, 0], [4, offset]);
    directory.push(Buffer.from('PK\x01\x02\x14\x00'), method, sizes, place, name);
    entries.push(entry);
    offset += entry.length;
  }
  const [listing, count] = [Buffer.concat(directory), [2, entries.length]];
  const end = littleEndian([4, 0], count, count, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...entries, listing, Buffer.from('PK\x05\x06'), end]);
}

/** Each field is `[bytes, value]`. */
function littleEndian(...fields) {
  const buffers = fields.map(([width]) => Buffer.alloc(width));
  fields.forEach(([width, value], index) => buffers[index].writeUIntLE(value, 0, width));
  return Buffer.concat(buffers);
}
