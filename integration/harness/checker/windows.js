import { gameData, plainText, rule } from './wire.js';

/** @import { Fields, Handlers } from './wire.js' */
/**
 * @typedef {{ name: string, count: number } | null} Stack
 * @typedef {{ id: number, title: string, own: Stack[] }} Menu `own` leaves out the player's slots.
 */

/** @type {Record<number, number>} The slots before the player's: of six chests, a dispenser, a table and three ovens. */
const MENU_SLOTS = { ...[9, 18, 27, 36, 45, 54, 9], 12: 10, 10: 3, 14: 3, 22: 3 };
const INVENTORY_SLOTS = 46;
/** The part of the inventory that a menu shows below its own slots. */
const [FIRST_SHARED, SHARED] = [9, 36];
/** `set_player_inventory` counts the hotbar, the rest, the armour from the feet, the off hand. */
const BY_INVENTORY_INDEX = [
  ...Array.from({ length: SHARED }, (_, index) => (index < 9 ? index + SHARED : index)),
  ...[8, 7, 6, 5, 45],
];

/**
 * Checks a stack from the wire, and returns its plain form.
 * @param {Fields} slot
 * @returns {Stack}
 */
export function readStack({ itemId, itemCount: count }) {
  if (count === 0) return null;
  rule(count > 0, `a stack holds ${count} items`);
  const name = gameData.items[itemId]?.name;
  rule(name && name !== 'air', `there is no item ${itemId}`);
  return { name, count };
}

/** The client's inventory, cursor and open menu, as the server has described them. */
export class Windows {
  /** @type {Stack[]} By slot of window 0. */
  inventory = Array(INVENTORY_SLOTS).fill(null);
  /** @type {Stack} */
  cursor = null;
  /** @type {Menu | undefined} */
  menu;

  /** @type {Menu | undefined} Outlasts a close by the client, which updates may have crossed. */
  #lastOpened;
  #needsContents = false;

  /** @type {Handlers} */
  sent = {
    close_window: () => (this.menu = undefined),
  };

  /** @type {Handlers} */
  received = {
    open_window: ({ windowId: id, inventoryType: type, windowTitle }) => {
      rule(id > 0, `a menu cannot have the id ${id}`);
      rule(type in MENU_SLOTS, `add the size of menu type ${type} to the checker`);
      const own = Array(MENU_SLOTS[type]).fill(null);
      this.menu = this.#lastOpened = { id, title: plainText(windowTitle), own };
      this.#needsContents = true;
    },
    close_window: () => this.#close(),
    // The client makes a new player, with empty hands.
    respawn: () => {
      this.#close();
      this.inventory.fill(null);
      this.cursor = null;
    },
    window_items: ({ windowId, items, carriedItem }) => {
      const size = this.#size(windowId);
      rule(items.length === size, `window ${windowId} has ${size} slots, not ${items.length}`);
      for (const [slot, item] of items.entries()) this.#set(windowId, slot, item);
      this.cursor = readStack(carriedItem);
      if (windowId !== 0) this.#needsContents = false;
    },
    set_slot: ({ windowId, slot, item }) => {
      rule(slot >= 0 && slot < this.#size(windowId), `window ${windowId} has no slot ${slot}`);
      this.#set(windowId, slot, item);
    },
    set_player_inventory: ({ slotId, contents }) => {
      rule(slotId in BY_INVENTORY_INDEX, `the inventory has no slot ${slotId}`);
      this.#set(0, BY_INVENTORY_INDEX[slotId], contents);
    },
    set_cursor_item: ({ contents }) => (this.cursor = readStack(contents)),
    held_item_slot: ({ slot }) => rule(slot >= 0 && slot < 9, `the hotbar has no slot ${slot}`),
  };

  get owed() {
    return this.menu && this.#needsContents ? `the contents of window ${this.menu.id}` : undefined;
  }

  /** The slots that a click can name: those of the open menu, or else of the inventory. */
  get slots() {
    if (!this.menu) return this.inventory;
    return [...this.menu.own, ...this.inventory.slice(FIRST_SHARED, FIRST_SHARED + SHARED)];
  }

  /**
   * How many of an item the inventory holds.
   * @param {string} name
   */
  count(name) {
    return this.inventory.reduce((sum, stack) => sum + (stack?.name === name ? stack.count : 0), 0);
  }

  #close() {
    this.menu = this.#lastOpened = undefined;
  }

  /** @param {number} id */
  #size(id) {
    if (id === 0) return INVENTORY_SLOTS;
    rule(id === this.#lastOpened?.id, `window ${id} is not open`);
    return this.#lastOpened.own.length + SHARED;
  }

  /**
   * @param {number} id
   * @param {number} slot
   * @param {Fields} item
   */
  #set(id, slot, item) {
    const stack = readStack(item);
    const own = this.menu?.id === id ? this.menu.own : undefined;
    // The client ignores whatever is for a menu that it has closed.
    if (id === 0) this.inventory[slot] = stack;
    else if (own && slot < own.length) own[slot] = stack;
    else if (own) this.inventory[slot - own.length + FIRST_SHARED] = stack;
  }
}
