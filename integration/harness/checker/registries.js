import { isDeepStrictEqual } from 'node:util';

import nbt from 'prismarine-nbt';

import { gameData, rule } from './wire.js';

/** @import { Fields, Handlers } from './wire.js' */
/** @typedef {{ key: string, value?: any }} Entry */

/** @type {Record<string, { entries: Entry[] }>} What the game's own server sends. */
export const VANILLA = /** @type {any} */ (gameData.loginPacket).dimensionCodec;

/** @type {Record<string, string>} The registry of the tags that a field of an entry names. */
const TAG_FIELDS = {
  blocks: 'block',
  dialogs: 'dialog',
  exclusive_set: 'enchantment',
  immune_blocks: 'block',
  infiniburn: 'block',
  items: 'item',
  primary_items: 'item',
  supported_items: 'item',
  timelines: 'timeline',
  type: 'entity_type',
};
/** Swimming, ladders and mining speed depend on these. */
const PHYSICS_TAGS = [
  ['minecraft:fluid', 'minecraft:water'],
  ['minecraft:fluid', 'minecraft:lava'],
  ['minecraft:block', 'minecraft:climbable'],
  ['minecraft:block', 'minecraft:mineable/pickaxe'],
];
/** @type {Record<string, number>} */
const BUILT_IN_SIZES = {
  'minecraft:block': gameData.blocksArray.length,
  'minecraft:entity_type': gameData.entitiesArray.length,
  'minecraft:fluid': 5,
  'minecraft:item': gameData.itemsArray.length,
};

/** The registries and tags of the configuration state. */
export class Registries {
  /** @type {Map<string, Entry[]>} */
  #entries = new Map();
  /** @type {Map<string, Map<string, number[]>>} */
  #tags = new Map();
  #knowsCorePack = false;

  /** @type {Handlers} */
  sent = {
    select_known_packs: ({ packs }) => {
      const isCore = (/** @type {Fields} */ pack) =>
        pack.namespace === 'minecraft' && pack.id === 'core';
      this.#knowsCorePack = packs.some(isCore);
    },
  };

  /** @type {Handlers} */
  received = {
    registry_data: ({ id, entries }) => {
      rule(id in VANILLA, `${id} is not a synced registry`);
      rule(!this.#entries.has(id), `${id} was sent twice`);
      const complete = entries.map((/** @type {Entry} */ entry) => this.#complete(id, entry));
      this.#entries.set(id, complete);
    },
    tags: ({ tags: registries }) => {
      for (const { tagType, tags } of registries) {
        const pairs = tags.map((/** @type {Fields} */ tag) => [tag.tagName, tag.entries]);
        this.#tags.set(tagType, new Map(pairs));
      }
    },
    finish_configuration: () => {
      for (const id in VANILLA) rule(this.size(id) > 0, `${id} is missing or empty`);
      this.#checkTags();
    },
  };

  /** @param {string} registry */
  size(registry) {
    return this.#entries.get(registry)?.length ?? BUILT_IN_SIZES[registry] ?? 0;
  }

  /**
   * @param {string} registry
   * @param {number} id
   */
  name(registry, id) {
    return this.#entries.get(registry)?.[id]?.key;
  }

  /**
   * An entry's data as plain values.
   * @param {string} registry
   * @param {number} id
   */
  get(registry, id) {
    const entry = this.#entries.get(registry)?.[id];
    rule(entry, `${registry} has no entry ${id}`);
    return nbt.simplify(entry.value);
  }

  /**
   * @param {string} registry
   * @param {Entry} entry
   */
  #complete(registry, { key, value }) {
    const vanilla = VANILLA[registry].entries.find((entry) => entry.key === key)?.value;
    if (value === undefined) {
      rule(
        this.#knowsCorePack && vanilla,
        `${key} has no data, and the client has no pack with it`,
      );
    } else if (vanilla) {
      // Through JSON, as the reference came, so that longs and floats have the same form.
      const isSame = isDeepStrictEqual(JSON.parse(JSON.stringify(value)), vanilla);
      rule(isSame, `${key} in ${registry} differs from the game's in a value or an NBT type`);
    }
    return { key, value: value ?? vanilla };
  }

  #checkTags() {
    rule(this.#tags.size > 0, 'no tags were sent');
    for (const [registry, tag] of requiredTags([...this.#entries.values()].flat())) {
      rule(this.#tags.get(registry)?.has(tag), `the tag ${tag} of ${registry} was not sent`);
    }
    for (const [registry, tags] of this.#tags) {
      for (const [tag, ids] of tags) {
        const exist = ids.every((id) => id >= 0 && id < this.size(registry));
        rule(exist, `the tag ${tag} holds an id that ${registry} lacks`);
      }
    }
  }
}

/**
 * The registry and name of each tag that a client with these entries needs.
 * @param {Entry[]} entries
 */
export function requiredTags(entries) {
  const mentions = /"(\w+)":\{"type":"string","value":"#(\w+:[^"]+)"/g;
  const named = [...JSON.stringify(entries).matchAll(mentions)];
  return [
    ...PHYSICS_TAGS,
    ...named.map(([, field, tag]) => [`minecraft:${TAG_FIELDS[field]}`, tag]),
  ];
}
