// The map: north is up. It shows every region of one world until somebody moves it.

import {
  FONT,
  colour,
  counted,
  explainOnHover,
  heat,
  millis,
  roundUp,
  surface,
} from './drawing.js';

/** @import { Choice, Region, Run, State } from './state.js' */
/** @typedef {{ x: number, z: number, scale: number }} View The middle, and pixels to a block. */

const SCALES = { least: 1e-5, most: 6, fitted: 0.9 };
/** A region that would be smaller than this many pixels is drawn as a dot. */
const DOT = 9;
const MAX_LABELS = 40;
/** Players are named from this scale on. */
const NAME_SCALE = 1.5;

export class RegionMap {
  /** @type {State | undefined} */
  #state;
  /** @type {Choice | undefined} */
  #choice;
  /** @type {View} */
  #view = { x: 0, z: 0, scale: 1 };
  #fitsAll = true;
  #canvas;

  /**
   * @param {HTMLElement} canvas
   * @param {(id: number | undefined) => void} onPick
   */
  constructor(canvas, onPick) {
    this.#canvas = canvas;
    let dragged = 0;
    canvas.addEventListener('pointerdown', (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', ({ pointerId, movementX, movementY }) => {
      if (!canvas.hasPointerCapture(pointerId)) return;
      dragged += Math.hypot(movementX, movementY);
      const { x, z, scale } = this.#view;
      if (dragged > 4) this.#move({ x: x - movementX / scale, z: z - movementY / scale, scale });
    });
    canvas.addEventListener('click', ({ offsetX, offsetY }) => {
      if (dragged <= 4) onPick(this.#regionAt(offsetX, offsetY)?.id);
    });
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX, event.offsetY);
    });
    explainOnHover(canvas, (left, top) => this.#describe(left, top));
  }

  /**
   * @param {State} state It has only one world's regions and players, and the slowest region first.
   * @param {Choice} choice
   */
  show(state, choice) {
    [this.#state, this.#choice] = [state, choice];
    if (this.#fitsAll && state.regions.length > 0) this.#view = this.#around(state.regions);
    this.#draw();
  }

  fit() {
    this.#fitsAll = true;
    if (this.#state && this.#choice) this.show(this.#state, this.#choice);
  }

  /** @param {Region} region Brought into view, if it is out of sight or a mere dot. */
  reveal(region) {
    const [left, top] = this.#toScreen(...region.place);
    const { clientWidth, clientHeight } = this.#canvas;
    const isOnScreen = left > 0 && top > 0 && left < clientWidth && top < clientHeight;
    if (!isOnScreen || this.#isDot(region)) this.#move(this.#around([region]));
  }

  /** @param {number} factor */
  zoom(factor, left = this.#canvas.clientWidth / 2, top = this.#canvas.clientHeight / 2) {
    const [[fixedX, fixedZ], { x, z, scale }] = [this.#toWorld(left, top), this.#view];
    const next = Math.min(Math.max(scale * factor, SCALES.least), SCALES.most);
    const kept = scale / next;
    this.#move({ x: fixedX + (x - fixedX) * kept, z: fixedZ + (z - fixedZ) * kept, scale: next });
  }

  /** @param {View} view */
  #move(view) {
    [this.#view, this.#fitsAll] = [view, false];
    this.#draw();
  }

  /** @param {Region[]} regions */
  #around(regions) {
    const [x0, z0, x1, z1] = [Math.min, Math.min, Math.max, Math.max].map((outer, side) =>
      regions.reduce((edge, { bounds }) => outer(edge, bounds[side]), regions[0].bounds[side]),
    );
    const { clientWidth, clientHeight } = this.#canvas;
    const scale = Math.min((clientWidth - 110) / (x1 - x0), (clientHeight - 70) / (z1 - z0));
    return { x: (x0 + x1) / 2, z: (z0 + z1) / 2, scale: Math.min(scale, SCALES.fitted) };
  }

  /**
   * @param {number} x
   * @param {number} z
   * @returns {[number, number]}
   */
  #toScreen(x, z) {
    const [view, { clientWidth, clientHeight }] = [this.#view, this.#canvas];
    return [
      clientWidth / 2 + (x - view.x) * view.scale,
      clientHeight / 2 + (z - view.z) * view.scale,
    ];
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #toWorld(left, top) {
    const [{ x, z, scale }, { clientWidth, clientHeight }] = [this.#view, this.#canvas];
    return [x + (left - clientWidth / 2) / scale, z + (top - clientHeight / 2) / scale];
  }

  /** @param {Region} region */
  #isDot({ bounds: [x0, z0, x1, z1] }) {
    const margins = 2 * (this.#state?.cell_blocks ?? 0);
    return (Math.max(x1 - x0, z1 - z0) - margins) * this.#view.scale < DOT;
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #regionAt(left, top) {
    if (!this.#state) return undefined;
    const { regions, shapes, cell_blocks } = this.#state;
    const [x, z] = this.#toWorld(left, top).map((block) => Math.floor(block / cell_blocks));
    return regions.find((region) =>
      this.#isDot(region)
        ? this.#isNear(region.place, left, top)
        : shapes[region.id]?.some((run) => run[1] === z && run[0] <= x && x < run[0] + run[2]),
    );
  }

  /**
   * @param {[number, number]} place
   * @param {number} left
   * @param {number} top
   */
  #isNear(place, left, top) {
    const at = this.#toScreen(...place);
    return Math.hypot(at[0] - left, at[1] - top) <= DOT;
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #describe(left, top) {
    const [x, z] = this.#toWorld(left, top).map(Math.floor);
    const [region, lines] = [this.#regionAt(left, top), [`x ${x}, z ${z}`]];
    if (region) {
      lines.push(
        `Region ${region.id}: ${millis(region.mspt)}, ${counted(region.players, 'player')}`,
      );
      lines.push(this.#state?.causes[region.id] ?? '');
    }
    const near = this.#state?.players.filter(([, x, z]) => this.#isNear([x, z], left, top)) ?? [];
    const more = near.length > 8 ? ` and ${near.length - 8} more` : '';
    lines.push(
      near
        .slice(0, 8)
        .map(([name]) => name)
        .join(', ') + more,
    );
    return lines.filter(Boolean).join('\n');
  }

  #draw() {
    const [state, { pen, width, height }] = [this.#state, surface(this.#canvas)];
    if (!state) return;
    this.#drawGrid(pen, width, height);
    const [[west, north], [east, south]] = [
      this.#toWorld(-DOT, -DOT),
      this.#toWorld(width + DOT, height + DOT),
    ];
    const visible = state.regions.filter(
      ({ bounds: [x0, z0, x1, z1] }) => x0 < east && x1 > west && z0 < south && z1 > north,
    );
    for (const region of visible.toReversed()) this.#drawRegion(pen, state, region);
    this.#drawPlayers(pen, state);
    this.#drawLabels(pen, state, visible.slice(0, MAX_LABELS));
    if (state.regions.length === 0) {
      Object.assign(pen, {
        fillStyle: colour('dim'),
        textAlign: 'center',
        font: FONT.replace('11', '14'),
      });
      pen.fillText(
        'No regions: nobody is in this world and no chunk is forced',
        width / 2,
        height / 2 - 12,
      );
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #drawGrid(pen, width, height) {
    const step = roundUp(90 / this.#view.scale);
    const [[west, north], [east, south]] = [this.#toWorld(0, 0), this.#toWorld(width, height)];
    for (let x = Math.ceil(west / step) * step; x < east; x += step) {
      const left = Math.round(this.#toScreen(x, 0)[0]);
      pen.fillStyle = x === 0 ? '#2b3748' : '#19222e';
      pen.fillRect(left, 0, 1, height);
      pen.fillStyle = '#6b7a90';
      if (left > 60 && left < width - 376) pen.fillText(`x ${x}`, left + 5, 15);
    }
    for (let z = Math.ceil(north / step) * step; z < south; z += step) {
      const top = Math.round(this.#toScreen(0, z)[1]);
      pen.fillStyle = z === 0 ? '#2b3748' : '#19222e';
      pen.fillRect(0, top, width, 1);
      pen.fillStyle = '#6b7a90';
      if (top > 14) pen.fillText(`z ${z}`, 7, top - 5);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {State} state
   * @param {Region} region
   */
  #drawRegion(pen, { shapes, cell_blocks, causes }, region) {
    const isChosen = region.id === this.#choice;
    pen.strokeStyle = isChosen ? '#fff' : heat(region.mspt);
    pen.lineWidth = isChosen ? 2 : 1.5;
    pen.lineCap = 'square';
    if (this.#isDot(region)) {
      pen.fillStyle = heat(region.mspt);
      circle(pen, this.#toScreen(...region.place), DOT / 2);
      pen.fill();
      return pen.stroke();
    }
    /** @type {(x: number, z: number) => number[]} */
    const corner = (x, z) => this.#toScreen(x * cell_blocks, z * cell_blocks).map(Math.round);
    const gap = cell_blocks * this.#view.scale > 10 ? 1 : 0;
    /** @type {(x: number, z: number, length: number) => void} */
    const fill = (x, z, length) => {
      const [[left, top], [right, bottom]] = [corner(x, z), corner(x + length, z + 1)];
      pen.fillRect(left, top, right - left - gap, bottom - top - gap);
    };
    const runs = shapes[region.id] ?? [];
    pen.fillStyle = heat(region.mspt, 0.42);
    for (const [x, z, length] of runs) {
      if (gap) for (let at = 0; at < length; at++) fill(x + at, z, 1);
      else fill(x, z, length);
    }
    for (const { x, z, share } of causes[region.id] ? region.cells : []) {
      pen.fillStyle = heat(region.mspt, 0.15 + 0.85 * share);
      fill(Math.floor(x / cell_blocks), Math.floor(z / cell_blocks), 1);
    }
    pen.beginPath();
    for (const [x0, z0, x1, z1] of outline(runs)) {
      const [from, to] = [corner(x0, z0), corner(x1, z1)];
      pen.moveTo(from[0], from[1]);
      pen.lineTo(to[0], to[1]);
    }
    pen.stroke();
    if (causes[region.id] && (isChosen || region.load > 0.2)) {
      Object.assign(pen, { strokeStyle: '#fff', lineWidth: 2 });
      circle(pen, this.#toScreen(...region.place), 7);
      pen.stroke();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {State} state
   */
  #drawPlayers(pen, { players }) {
    Object.assign(pen, { fillStyle: '#fff', strokeStyle: '#0f151d', lineWidth: 1 });
    for (const [name, x, z] of players) {
      const at = this.#toScreen(x, z);
      circle(pen, at, players.length > 500 ? 1.8 : 2.8);
      pen.fill();
      pen.stroke();
      if (this.#view.scale >= NAME_SCALE) pen.fillText(name, at[0] + 6, at[1] + 4);
    }
  }

  /**
   * Each label stands above its region, unless that of a slower one is in the way. Among many,
   * only the busy ones get one.
   * @param {CanvasRenderingContext2D} pen
   * @param {State} state
   * @param {Region[]} regions
   */
  #drawLabels(pen, { shapes, cell_blocks, causes }, regions) {
    /** @type {{ left: number, top: number, width: number }[]} */
    const taken = [];
    for (const region of regions) {
      const first = shapes[region.id]?.[0];
      const cause = region.load > 0.2 && causes[region.id];
      const isCrowded = regions.length === MAX_LABELS && region.id !== this.#choice;
      if (!first || (isCrowded && !cause)) continue;
      const text = `#${region.id}  ${millis(region.mspt)}${cause ? `  ${cause}` : ''}`;
      const width = pen.measureText(text).width + 12;
      const [middle, edge] = this.#toScreen(
        (first[0] + first[2] / 2) * cell_blocks,
        first[1] * cell_blocks,
      );
      const left = Math.max(Math.min(middle - width / 2, this.#canvas.clientWidth - width - 4), 4);
      const top = Math.max(edge - 23, 4);
      const isInTheWay = (/** @type {(typeof taken)[0]} */ other) =>
        Math.abs(other.top - top) < 19 &&
        other.left < left + width &&
        left < other.left + other.width;
      if (taken.some(isInTheWay)) continue;
      taken.push({ left, top, width });
      pen.fillStyle = cause ? heat(region.mspt) : '#0f151dcc';
      pen.beginPath();
      pen.roundRect(left, top, width, 18, 4);
      pen.fill();
      pen.fillStyle = cause ? '#0c1016' : '#c5d0df';
      pen.fillText(text, left + 6, top + 13);
    }
  }
}

/**
 * The sides of cells that have no neighbour in the region.
 * @param {Run[]} runs
 */
function* outline(runs) {
  const rows = Map.groupBy(runs, (run) => run[1]);
  /** @type {(x: number, z: number) => boolean | undefined} */
  const has = (x, z) => rows.get(z)?.some(([from, , length]) => from <= x && x < from + length);
  for (const [from, z, length] of runs) {
    yield [from, z, from, z + 1];
    yield [from + length, z, from + length, z + 1];
    for (let x = from; x < from + length; x++) {
      if (!has(x, z - 1)) yield [x, z, x + 1, z];
      if (!has(x, z + 1)) yield [x, z + 1, x + 1, z + 1];
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number]} middle
 * @param {number} radius
 */
function circle(pen, middle, radius) {
  pen.beginPath();
  pen.arc(...middle, radius, 0, 2 * Math.PI);
}
