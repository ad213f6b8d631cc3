// Asks the server for its state once a second, and has each part of the page show it.

import { SAVES, TICKS, chart } from './charts.js';
import { TICK_MS, byId, heat } from './drawing.js';
import { RegionMap } from './map.js';
import * as panels from './panels.js';
import { troublesOf } from './troubles.js';

/** @import { Choice, State, Trouble } from './state.js' */

const POLL_MS = 1000;
const PATIENCE_MS = 10_000;
/** The page turns to another region only when that is slower by this factor, or it would flicker. */
const OVERTAKE = 1.5;

/** @type {State | undefined} */
let state;
/** @type {Choice} */
let choice = 'global';
let isPinned = false;
/** @type {string | undefined} The world on the map. At first it is that of the slowest region. */
let world;
/** @type {Trouble | undefined} Why `state` is out of date, if it is. */
let outage;

const map = new RegionMap(byId('map'), pick);
const charts = [chart(byId('tick-chart'), TICKS), chart(byId('save-chart'), SAVES)];

function show() {
  if (!state) return;
  const { regions, global } = state;
  const chosen = choice === 'global' ? global : regions.find(({ id }) => id === choice);
  const slowest = regions[0] && regions[0].mspt >= global.mspt ? regions[0] : undefined;
  isPinned &&= chosen !== undefined;
  if (!isPinned && (!chosen || (slowest ?? global).mspt > OVERTAKE * chosen.mspt)) {
    choice = slowest?.id ?? 'global';
  }
  const focused = pickerOf(document.activeElement)?.dataset.pick;
  showTroubles();
  panels.showSummary(state);
  panels.showDetail(state, choice, isPinned);
  panels.showThreads(state);
  panels.showRegions(state, choice);
  panels.showPlugins(state);
  showMap(state, world ?? regions[0]?.world);
  for (const draw of charts) draw(state);
  const successor = document.querySelector(`[data-pick="${focused}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * @param {State} state
 * @param {string | undefined} wanted If there is no such world, the map shows the first.
 */
function showMap(state, wanted) {
  const shown = state.worlds.find((name) => name === wanted) ?? state.worlds[0];
  const regions = state.regions.filter((region) => region.world === shown);
  const players = state.players.filter(([, , , playersWorld]) => playersWorld === shown);
  panels.showWorlds(state.worlds, shown);
  map.show({ ...state, regions, players }, choice);
  if (shown !== world) map.fit();
  world = shown;
}

/** What was wrong at the last answer stays listed while there is no new one. */
function showTroubles() {
  const known = state ? troublesOf(state) : [];
  panels.showTroubles(outage ? [outage, ...known] : known);
  byId('board').classList.toggle('stale', outage !== undefined);
}

/** @param {Trouble} trouble */
function reportOutage(trouble) {
  outage = trouble;
  showTroubles();
}

/** @param {Choice | undefined} picked With none, the page follows the slowest again. */
function pick(picked) {
  [choice, isPinned] = [picked ?? NaN, picked !== undefined];
  show();
}

/** @param {EventTarget | null} target */
function pickerOf(target) {
  const picker = target instanceof Element && target.closest('[data-pick]');
  return picker instanceof HTMLElement ? picker : undefined;
}

/** @param {Event} event */
function pickFromText({ target }) {
  const name = pickerOf(target)?.dataset.pick;
  if (name === undefined) return;
  const region = state?.regions.find(({ id }) => id === Number(name));
  if (state && region) {
    showMap(state, region.world);
    map.reveal(region);
  }
  pick(name === 'global' ? name : region?.id);
}

async function poll() {
  try {
    if (!document.hidden && !(await refresh())) return;
  } catch {
    const reason = 'It has stopped, hangs or cannot be reached. The figures are from before that.';
    reportOutage({ kind: 'bad', title: 'No answer from the server', reason });
  }
  setTimeout(poll, POLL_MS);
}

/** Returns false if the server wants another token. */
async function refresh() {
  const token = sessionStorage.getItem('token');
  // A header holds bytes.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token ?? ''));
  const response = await fetch('page/state', {
    headers: token ? { authorization: `Bearer ${bytes}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const isLocked = response.status === 401;
  if (!response.ok && !isLocked) {
    const title =
      response.status === 429
        ? 'Too many wrong tokens; waiting'
        : `The server answers with error ${response.status}`;
    reportOutage({ kind: 'bad', title, reason: (await response.text()).slice(0, 200) });
    return true;
  }
  byId('login').hidden = !isLocked;
  if (isLocked) {
    sessionStorage.removeItem('token');
    byId('board').hidden = true;
    byId('refusal').textContent = token ? 'That is not the token.' : '';
    byId('token').focus();
    state = undefined;
    reportOutage({ kind: 'dim', title: 'Locked', reason: 'The server asks for its token.' });
    return false;
  }
  state = /** @type {State} */ (await response.json());
  state.regions.sort((a, b) => b.mspt - a.mspt);
  outage = undefined;
  byId('board').hidden = false;
  show();
  return true;
}

byId('login').addEventListener('submit', (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId('token'));
  sessionStorage.setItem('token', field.value.trim());
  field.value = '';
  byId('login').hidden = true;
  poll();
});
// Not on a click: the rows are made anew each second, which can fall between press and release.
byId('board').addEventListener('mousedown', pickFromText);
byId('board').addEventListener('keydown', (event) => {
  if (event.key === 'Enter') pickFromText(event);
});
byId('world').addEventListener('change', ({ target }) => {
  if (state) showMap(state, /** @type {HTMLSelectElement} */ (target).value);
});
byId('zoom-in').addEventListener('click', () => map.zoom(2));
byId('zoom-out').addEventListener('click', () => map.zoom(0.5));
byId('fit').addEventListener('click', () => map.fit());
addEventListener('resize', show);

const ramp = Array.from({ length: 11 }, (_, tenth) => heat((tenth * TICK_MS) / 10));
byId('ramp').style.background = `linear-gradient(to right, ${ramp})`;
poll();
