// The parts of the page that are text.

import { TICK_MS, byId, counted, element, heat, millis, percent, size, span } from './drawing.js';
import { isSlow } from './troubles.js';

/** @import { Choice, Load, Region, State, Trouble } from './state.js' */

const LISTED_REGIONS = 25;

/** @param {State} state */
export function showSummary(state) {
  const { regions, global, history, save_age, memory_bytes } = state;
  byId('motd').textContent = state.motd;
  byId('about').textContent = `version ${state.version}, up ${span(state.uptime)}`;
  const slow = regions.filter(isSlow).length;
  const slowest = Math.max(global.mspt, regions[0]?.mspt ?? 0);
  /** @param {'entities' | 'chunks'} key */
  const total = (key) => regions.reduce((sum, region) => sum + region[key], 0).toLocaleString('en');
  byId('figures').replaceChildren(
    figure('Players', state.players.length.toLocaleString('en')),
    figure('Regions', regions.length.toLocaleString('en'), slow ? `${slow} slow` : ''),
    figure('Entities', total('entities')),
    figure('Chunks', total('chunks')),
    figure('Lowest tick rate', state.worst_tps.toFixed(1), 'a second'),
    figure('Slowest tick', millis(slowest), '', tone(slowest)),
    figure('CPU', history.cores?.toFixed(2) ?? '–', 'cores'),
    figure('Memory', memory_bytes === null ? '–' : size(memory_bytes)),
    figure(
      'Last save',
      save_age === null ? 'none' : span(save_age),
      save_age === null ? '' : 'ago',
    ),
  );
}

/**
 * @param {string[]} worlds
 * @param {string} shown The world on the map.
 */
export function showWorlds(worlds, shown) {
  const list = /** @type {HTMLSelectElement} */ (byId('world'));
  // Touching the list would close it, or move its highlight, while somebody is choosing.
  const isCurrent =
    list.length === worlds.length && worlds.every((name, at) => list.options[at].value === name);
  if (!isCurrent) {
    list.replaceChildren();
    for (const name of worlds) list.add(new Option(name, name));
  }
  if (list.value !== shown) list.value = shown;
}

/** @param {Trouble[]} troubles The worst comes first. */
export function showTroubles(troubles) {
  const [status, list] = [byId('status'), byId('troubles')];
  const summary = troubles.map(({ title }) => title).join(' · ') || 'Healthy';
  // Screen readers would announce it again.
  if (status.textContent !== summary) status.textContent = summary;
  status.className = troubles[0]?.kind ?? 'good';
  const rows = troubles.map(({ kind, title, reason }) =>
    element(`li.${kind}`, element('strong', title), ' ', element('span', reason)),
  );
  // Replacing the rows would clear a selection of their text.
  if (list.textContent !== rows.map((row) => row.textContent).join('')) {
    list.replaceChildren(...rows);
  }
}

/**
 * @param {State} state
 * @param {Choice} choice
 * @param {boolean} isPinned Whether somebody has picked it.
 */
export function showDetail(state, choice, isPinned) {
  const region = state.regions.find(({ id }) => id === choice);
  const time = region ?? state.global;
  const title = element('h2', region ? `Region ${region.id}` : 'Global tick');
  title.append(element('span', isPinned ? '' : 'the slowest'));
  if (isPinned) title.append(picks('', element('button', 'Follow the slowest')));
  const contents = region && [
    region.world,
    region.thread,
    counted(region.players, 'player'),
    counted(region.entities, 'entity', 'entities'),
    counted(region.chunks, 'chunk'),
  ];
  /** @type {(name: string, share: number, kind?: string) => HTMLElement} */
  const row = (name, share, kind) =>
    bar(name, share, heat(share * time.mspt), millis(share * time.mspt), kind);
  /** @type {(name: string, rows: HTMLElement[]) => HTMLElement[]} */
  const section = (name, rows) => (rows.length > 0 ? [element('h3', name), ...rows] : []);
  byId('detail').replaceChildren(
    title,
    element('p.dim', contents?.join(' · ') ?? 'time, scoreboard, logins and commands'),
    element(
      'p',
      `${time.tps.toFixed(1)} ticks a second · mean ${millis(time.mspt)} · p99 ${millis(time.p99)}`,
    ),
    verdict(time, region ? state.causes[region.id] : state.global_cause, region),
    ...section(
      'Time by plugin',
      time.plugins.flatMap(({ name, share, callbacks }) => [
        row(name, share),
        ...callbacks.map((callback) => row(callback.name, callback.share, 'part')),
      ]),
    ),
    ...section(
      'Hottest cells',
      time.cells.map(({ x, z, share }) => row(`${x}, ${z}`, share)),
    ),
    ...section(
      'Time by phase',
      time.phases.map(({ name, share }) => row(name, share)),
    ),
  );
}

/** @param {State} state */
export function showThreads({ threads, regions }) {
  const served = Map.groupBy(regions, (it) => (isSlow(it) ? 'slow' : it.thread));
  const rows = threads.map(([name, load]) => {
    const count = served.get(name)?.length ?? 0;
    const share = name === 'slow' ? load / Math.max(count, 1) : Math.min(load, 1);
    const note = name === 'global' ? '' : counted(count, 'region');
    return bar(name === 'slow' ? 'slow regions' : name, share, heat(share * TICK_MS), note);
  });
  byId('threads').replaceChildren(...rows);
}

/**
 * @param {State} state
 * @param {Choice} choice
 */
export function showRegions({ regions, global, causes, global_cause }, choice) {
  /** @type {(id: Choice, time: Load, before: string[], after: string[]) => HTMLElement} */
  const row = (id, { tps, mspt, p99 }, before, after) => {
    const swatch = element('i.swatch');
    swatch.style.background = heat(mspt);
    const texts = [...before, tps.toFixed(1), millis(mspt), millis(p99), ...after];
    const cells = [element('td', swatch, String(id)), ...texts.map((text) => element('td', text))];
    return picks(String(id), element(id === choice ? 'tr.picked' : 'tr', ...cells));
  };
  const rows = regions.slice(0, LISTED_REGIONS).map((region) => {
    const { id, world, thread, players, entities, chunks, place } = region;
    const counts = [players, entities, chunks].map((count) => count.toLocaleString('en'));
    return row(id, region, [thread, ...counts], [world, place.join(', '), causes[id] ?? '']);
  });
  const more = regions.length - rows.length;
  byId('unlisted').textContent = more > 0 ? `and ${more} quicker ones` : '';
  byId('regions').replaceChildren(
    heading('Region Thread Players Entities Chunks TPS Mean p99 World Place Mostly'),
    ...rows,
    row('global', global, ['global', '', '', ''], ['', '', global_cause ?? '']),
  );
}

/** @param {State} state */
export function showPlugins({ plugins }) {
  const busiestFirst = plugins.toSorted((a, b) => b.cpu_seconds - a.cpu_seconds);
  const rows = busiestFirst.flatMap(({ name, status, cpu_seconds, errors, error }) => {
    const row = element(
      'tr',
      element('td', name),
      element(
        status === 'running' ? 'td.good' : status === 'disabled' ? 'td.dim' : 'td.bad',
        status,
      ),
      element('td', millis(1000 * cpu_seconds)),
      element('td', errors.toLocaleString('en')),
    );
    return error ? [row, wideRow('td.error.warn', error)] : [row];
  });
  const body = rows.length > 0 ? rows : [wideRow('td.dim', 'None is installed.')];
  byId('plugins').replaceChildren(heading('Plugin State CPU Errors'), ...body);
}

/**
 * The answer to "why is it slow?", in a sentence.
 * @param {Load} time
 * @param {string | null | undefined} cause
 * @param {Region} [region]
 */
function verdict({ mspt, stuck_seconds, plugins, phases }, cause, region) {
  const sentence = element('p', stuck_seconds > 0 ? `Stuck for ${span(stuck_seconds)}. ` : '');
  if (cause) {
    const [kind, { name, share }] = cause.startsWith('plugin ')
      ? ['plugin', plugins[0]]
      : ['phase', phases[0]];
    sentence.append(
      `The ${kind} `,
      element('strong', name),
      ` takes ${percent(share)} of its time.`,
    );
    if (region)
      sentence.append(
        ' The hottest spot is ',
        element('strong', `x ${region.place[0]}, z ${region.place[1]}`),
        '.',
      );
  } else {
    sentence.append('It has too little to do for the samples to say much.');
  }
  const hint = region ? [element('code', `/regions tp ${region.id}`)] : [];
  return element(`div.verdict.${tone(mspt) || 'good'}`, sentence, ...hint);
}

/** @param {number} ms */
function tone(ms) {
  return ms > TICK_MS ? 'bad' : ms > TICK_MS / 2 ? 'warn' : '';
}

/**
 * @param {string} name
 * @param {string} value
 */
function figure(name, value, note = '', kind = '') {
  return element(
    'div.card',
    element('dt', name),
    element(`dd.${kind}`, value, element('small', note)),
  );
}

/**
 * @param {string} name
 * @param {number} share
 * @param {string} background
 * @param {string} note
 */
function bar(name, share, background, note, kind = '') {
  const [label, filling] = [element('span', name), element('i')];
  label.title = name;
  Object.assign(filling.style, { width: `${100 * share}%`, background });
  const parts = [
    element('span.track', filling),
    element('span.dim', note),
    element('span', percent(share)),
  ];
  return element(`div.bar.${kind}`, label, ...parts);
}

/**
 * Makes `target` pick a region, the global tick, or with no name whichever is slowest.
 * @param {string} name
 * @param {HTMLElement} target
 */
function picks(name, target) {
  target.dataset.pick = name;
  target.tabIndex = 0;
  return target;
}

/** @param {string} names */
function heading(names) {
  return element('tr', ...names.split(' ').map((name) => element('th', name)));
}

/**
 * @param {string} kind
 * @param {string} text
 */
function wideRow(kind, text) {
  return element('tr', Object.assign(element(kind, text), { colSpan: 4 }));
}
