// Frames and packets. The layouts come from minecraft-protocol, but not the framing: its own skips
// packets that are cut short and forgives those that are too long.

import { deflateSync, inflateSync } from 'node:zlib';

import minecraftData from 'minecraft-data';
import minecraft from 'minecraft-protocol';
import chatLoader from 'prismarine-chat';

/**
 * @typedef {'handshaking' | 'status' | 'login' | 'configuration' | 'play'} State
 * @typedef {'toClient' | 'toServer'} Direction
 * @typedef {any} Fields A packet's fields, as minecraft-data names them.
 * @typedef {{ name: string, fields: Fields }} Packet
 * @typedef {Record<string, (fields: Fields) => void>} Handlers By packet name.
 * @typedef {{ x: number, y: number, z: number }} Point
 */

export const VERSION = '26.1';
export const PROTOCOL = 775;
export const gameData = minecraftData(VERSION);

const MAX_FRAME_BYTES = 2 ** 21 - 1;
/** @type {any} Its typings lack the loader and `fromNotch`'s support for NBT. */
export const Message = /** @type {any} */ (chatLoader)(VERSION);

/**
 * States a rule.
 * @param {unknown} holds
 * @param {string} otherwise
 * @returns {asserts holds}
 */
export function rule(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}

/**
 * The English text of a component in NBT.
 * @param {unknown} component
 * @returns {string}
 */
export function plainText(component) {
  return Message.fromNotch(component).toString();
}

/** Reads a buffer from front to back. */
export class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.rest = bytes;
  }

  /** @param {number} length */
  take(length) {
    rule(length <= this.rest.length, 'bytes are missing');
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }

  varInt() {
    for (let value = 0, shift = 0; ; shift += 7) {
      rule(shift < 35, 'a VarInt is longer than five bytes');
      const [byte] = this.take(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}

/** Cuts a stream into frames. */
export class Splitter {
  /** @type {Buffer} */
  #pending = Buffer.alloc(0);

  /** @param {Buffer} bytes */
  *push(bytes) {
    this.#pending = Buffer.concat([this.#pending, bytes]);
    while (this.#pending.length >= 3 || this.#pending.some((byte) => byte < 0x80)) {
      const reader = new Reader(this.#pending);
      const length = reader.varInt();
      rule(length > 0 && length <= MAX_FRAME_BYTES, `a frame is ${length} bytes long`);
      if (reader.rest.length < length) return;
      const content = reader.take(length);
      this.#pending = reader.rest;
      yield content;
    }
  }
}

/**
 * The packet in a frame.
 * @param {Buffer} content
 * @param {number} threshold Negative without compression.
 */
export function unframe(content, threshold) {
  if (threshold < 0) return content;
  const reader = new Reader(content);
  const length = reader.varInt();
  if (length === 0) return reader.rest;
  rule(length >= threshold, `${length} bytes were compressed, below the threshold`);
  const body = inflateSync(reader.rest);
  rule(body.length === length, `a frame inflates to ${body.length} bytes, not ${length}`);
  return body;
}

/**
 * @param {Buffer} body
 * @param {number} threshold Negative without compression.
 */
export function frame(body, threshold) {
  let parts = [body];
  if (threshold >= 0) {
    parts = body.length < threshold ? [varInt(0), body] : [varInt(body.length), deflateSync(body)];
  }
  const content = Buffer.concat(parts);
  return Buffer.concat([varInt(content.length), content]);
}

/** @param {number} value */
export function varInt(value) {
  const bytes = [];
  for (value >>>= 0; value >= 0x80; value >>>= 7) bytes.push((value & 0x7f) | 0x80);
  return Buffer.from([...bytes, value]);
}

/**
 * @param {State} state
 * @param {Direction} direction
 * @param {Buffer} body
 * @returns {Packet}
 */
export function decode(state, direction, body) {
  const label = `${state} packet 0x${new Reader(body).varInt().toString(16)}`;
  let parsed;
  try {
    parsed = codec(state, direction).parsePacketBuffer('packet', body);
  } catch (cause) {
    throw new Error(`${label} does not decode: ${cause}`, { cause });
  }
  const { name, params } = parsed.data;
  const surplus = body.length - parsed.metadata.size;
  rule(typeof name === 'string', `${label} is unknown`);
  rule(surplus === 0, `${label} (${name}) has ${surplus} surplus bytes`);
  return { name, fields: params ?? {} };
}

/**
 * @param {State} state
 * @param {Direction} direction
 * @param {string} name
 * @param {Fields} params
 * @returns {Buffer}
 */
export function encode(state, direction, name, params) {
  // The library skips the zero before an inline registry entry, and its own buffers are not zeroed.
  const [protocol, packet] = [codec(state, direction), { name, params }];
  const buffer = Buffer.alloc(protocol.sizeOf(packet, 'packet'));
  protocol.write(packet, buffer, 0, 'packet');
  return buffer;
}

/** @type {Record<string, any>} */
const codecs = {};

/**
 * @param {any} state
 * @param {Direction} direction
 */
function codec(state, direction) {
  const isServer = direction === 'toClient';
  const options = { state, isServer, version: VERSION, customPackets: undefined };
  return (codecs[`${state} ${direction}`] ??= minecraft.createSerializer(options).proto);
}
