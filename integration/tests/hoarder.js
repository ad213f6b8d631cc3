// A creative client that makes, copies, stores, wears, drops and shows as many bytes as it can.

import { createCipheriv } from 'node:crypto';

import nbt from 'prismarine-nbt';

import { encode, varInt } from '../harness/checker/wire.js';
import { gameData } from '../harness/index.js';

const GROUND = -61;
const HOTBAR = 36;
const OUTSIDE = -999;
/** The protocol ids of components. */
const ID = { custom_data: 0, custom_name: 6, lore: 11, draft: 54, container: 75 };
const MODE = { pick: 0, shift: 1, swap: 2, clone: 3, throw: 4, drag: 5 };
const DIG = { dropStack: 3, dropOne: 4, swapHands: 6 };

export class Hoarder {
  /** How often each move was made. */
  moves = {};

  constructor(player, victims, seed) {
    this.player = player;
    this.victims = victims;
    this.noise = createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16));
    this.at = { ...player.checker.entities.self.position };
    this.placed = 0;
  }

  /** Makes every move once, in a random order, and waits for the server after each. */
  async round(isOver) {
    const moves = ['wear', 'fill', 'stamp', 'litter', 'recycle', 'write', 'strike', 'flash'];
    while (moves.length > 0 && !isOver()) {
      const [move] = moves.splice(this.below(moves.length), 1);
      await this[move]();
      await this.player.handled();
      this.moves[move] = (this.moves[move] ?? 0) + 1;
    }
  }

  wear() {
    this.make(5 + this.below(4), 'leather_helmet', 1, this.payload());
    this.make(45, 'shield', 1, this.payload());
  }

  /** Fills barrels with copies, by cloning a stack and dragging it over every slot. */
  async fill() {
    this.make(HOTBAR + 1, 'stone', 1, this.payload());
    for (let barrels = 0; barrels < 3; barrels++) {
      this.player.hold('barrel');
      const barrel = this.place();
      this.player.placeOn(barrel);
      await this.player.handled();
      this.click(55, 0, MODE.clone);
      this.click(OUTSIDE, 8, MODE.drag);
      for (let slot = 0; slot < 27; slot++) this.click(slot, 9, MODE.drag);
      this.click(OUTSIDE, 10, MODE.drag);
      for (let slot = 0; slot < 27; slot++) {
        this.click(55, 0, MODE.clone);
        this.click(slot, 1, MODE.pick);
      }
      this.player.closeMenu();
      await this.player.handled();
    }
  }

  /** Places one full box again and again. Each placing is a copy. */
  stamp() {
    const kind = ['shulker_box', 'chest', 'hopper'][this.below(3)];
    this.make(HOTBAR, kind, 1, [this.library()]);
    for (let count = 0; count < 4; count++) this.place();
  }

  litter() {
    this.make(HOTBAR, 'stone', 1 + this.below(8), this.payload());
    for (let count = 0; count < 30; count++) {
      this.click(HOTBAR, 0, MODE.clone);
      this.click(OUTSIDE, 1, MODE.pick);
      this.act(DIG.dropOne);
    }
    this.make(-1, 'stick', 1, this.payload());
    this.wander();
  }

  /** Places and breaks a full box, which is unpacked and packed each time. */
  recycle() {
    this.make(HOTBAR, 'shulker_box', 1, [this.library()]);
    for (let count = 0; count < 4; count++) this.player.dig(this.place());
  }

  /** Writes on signs, and rewrites them. */
  write() {
    this.player.hold('oak_sign');
    for (let signs = 0; signs < 4; signs++) {
      const location = this.place();
      for (let edits = 0; edits < 20; edits++) {
        const [text1, text2, text3, text4] = [0, 1, 2, 3].map(() => this.text(96));
        this.player.write('update_sign', {
          location,
          isFrontText: edits % 2 === 0,
          text1,
          text2,
          text3,
          text4,
        });
        this.player.placeOn(location);
      }
    }
    this.player.chat(this.text(256));
  }

  /** A weapon's name goes into a death message for everybody. */
  strike() {
    this.make(HOTBAR, 'netherite_axe', 1, [this.component(ID.custom_name, this.name(60_000))]);
    for (const victim of this.victims) this.player.attack(victim);
  }

  /** Changes what others see it hold, and asks for its own window again. */
  flash() {
    this.make(HOTBAR + 2, 'stick', 1, [this.component(ID.custom_name, this.name(1900))]);
    this.player.write('edit_book', { hand: 2, pages: [this.text(1024)] });
    for (let count = 0; count < 20; count++) {
      this.act(DIG.swapHands);
      this.click(HOTBAR + this.below(9), this.below(9), MODE.swap);
    }
  }

  /** Places the held block on the next free spot around it, and returns where. */
  place() {
    if (this.placed++ % 8 === 7) this.wander();
    const [dx, dz] = [-2, 0, 2]
      .flatMap((x) => [-2, 0, 2].map((z) => [x, z]))
      .filter(([x, z]) => x || z)[this.placed % 8];
    const below = { x: Math.floor(this.at.x) + dx, y: GROUND, z: Math.floor(this.at.z) + dz };
    this.player.placeOn(below);
    return { ...below, y: GROUND + 1 };
  }

  /** Flies to another spot within three chunks of the spawn. */
  wander() {
    this.player.write('abilities', { flags: 2 });
    const y = GROUND + 2.5;
    this.player.move({ ...this.at, y }, false);
    const near = (from) => Math.max(-24, Math.min(24, Math.floor(from) + this.below(9) - 4)) + 0.5;
    this.at = { x: near(this.at.x), y, z: near(this.at.z) };
    this.player.move(this.at, false);
  }

  payload() {
    const kinds = [
      () => this.component(ID.custom_data, this.data(120_000)),
      () => this.component(ID.custom_name, this.name(60_000)),
      () => this.component(ID.lore, varInt(200), ...this.times(200, () => this.name(600))),
      () => this.component(ID.draft, this.pages()),
      () => this.component(ID.custom_data, this.dense()),
    ];
    return [kinds[this.below(kinds.length)]()];
  }

  /** The contents of a box with up to ten full books. */
  library() {
    const book = () => {
      const head = [1, gameData.itemsByName.writable_book.id, 1, 1, 0, ID.draft];
      return Buffer.concat([...head.map(varInt), this.pages()]);
    };
    const count = 1 + this.below(10);
    return this.component(ID.container, varInt(count), ...this.times(count, book));
  }

  pages() {
    const page = () => Buffer.concat([varInt(1024), Buffer.from(this.text(1024)), varInt(0)]);
    return Buffer.concat([varInt(100), ...this.times(100, page)]);
  }

  data(length) {
    return unnamed(
      nbt.comp({ a: nbt.string(this.text(length / 2)), b: nbt.string(this.text(length / 2)) }),
    );
  }

  /** Many values in few bytes. */
  dense() {
    const values = this.times(4000, () => ({ a: nbt.byte(this.below(100)) }));
    return unnamed(nbt.comp({ a: nbt.list(nbt.comp(values)) }));
  }

  name(length) {
    return Buffer.concat([Buffer.of(8, length >> 8, length & 255), Buffer.from(this.text(length))]);
  }

  component(id, ...parts) {
    const value = Buffer.concat(parts);
    return Buffer.concat([varInt(id), varInt(value.length), value]);
  }

  make(slot, name, count, components) {
    const empty = encode('play', 'toServer', 'set_creative_slot', { slot, item: { itemCount: 0 } });
    const head = [count, gameData.itemsByName[name].id, components.length, 0].map(varInt);
    this.player.writeBody(Buffer.concat([empty.subarray(0, -1), ...head, ...components]));
  }

  click(slot, mouseButton, mode) {
    const windowId = this.player.checker.windows.menu?.id ?? 0;
    const click = { windowId, stateId: -1, slot, mouseButton, mode, changedSlots: [] };
    this.player.write('window_click', click);
  }

  act(status) {
    this.player.write('block_dig', {
      status,
      location: { x: 0, y: 0, z: 0 },
      face: 0,
      sequence: 0,
    });
  }

  times(count, make) {
    return Array.from({ length: count }, make);
  }

  /** Text that hardly compresses. */
  text(length) {
    return this.noise.update(Buffer.alloc(length)).toString('base64').slice(0, length);
  }

  below(limit) {
    return this.noise.update(Buffer.alloc(4)).readUInt32LE() % limit;
  }
}

/** Packets hold NBT without the empty name of its root. */
function unnamed(compound) {
  const bytes = nbt.writeUncompressed({ ...compound, name: '' });
  return Buffer.concat([bytes.subarray(0, 1), bytes.subarray(3)]);
}
