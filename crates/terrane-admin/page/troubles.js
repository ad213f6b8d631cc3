// Everything that is wrong with the shard, or out of the ordinary, each with its reason.

import { TICK_MS, counted, millis, size } from './drawing.js';

/** @import { Plugin, Region, State, Trouble } from './state.js' */

const KINDS = ['bad', 'warn', 'dim'];
const NAMED_REGIONS = 3;

/**
 * The worst come first. None hides another.
 * @param {State} state
 */
export function troublesOf(state) {
  const all = [...ofSaves(state), ...ofTicks(state), ...ofQueues(state), ...ofPlugins(state)];
  if (state.problem && !all.some(({ title }) => title === state.problem)) {
    all.unshift({ kind: 'bad', title: state.problem, reason: 'It makes /healthz answer 503.' });
  }
  return all.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

/** @param {Region} region */
export function isSlow({ thread }) {
  return thread.startsWith('slow');
}

/**
 * @param {State} state
 * @returns {Generator<Trouble>}
 */
function* ofSaves(state) {
  if (state.save_failure) {
    const title = state.failed_saves > 1 ? 'Saves keep failing' : 'The last save failed';
    yield { kind: 'bad', title, reason: state.save_failure };
  }
  if (state.excess_unsaved_bytes !== null) {
    const reason = `${size(state.excess_unsaved_bytes)} wait in memory, so no player can join and no chunk loads until a save succeeds.`;
    yield { kind: 'bad', title: 'Too much is unsaved', reason };
  }
  const risk = 'A crash would lose every change since the last save.';
  if (state.is_saving_off) {
    const reason = `It was switched off with save-off; type save-on. ${risk}`;
    yield { kind: 'warn', title: 'Saving is off', reason };
  }
  if (!state.has_autosave) {
    const reason = `save.interval_seconds is 0, so only save-all and stop save. ${risk}`;
    yield { kind: 'warn', title: 'Autosave is off', reason };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Trouble>}
 */
function* ofTicks(state) {
  const { global, global_cause, regions, worst_tps, wanted_tps } = state;
  const cause = global_cause ? ` It is mostly busy with: ${global_cause}.` : '';
  if (global.stuck_seconds > 0) {
    const reason = `Logins, commands and saves wait for it.${cause}`;
    yield { kind: 'bad', title: 'The global tick is stuck', reason };
  } else if (global.mspt > TICK_MS) {
    const reason = `Its ticks take ${millis(global.mspt)}.${cause}`;
    yield { kind: 'warn', title: 'The global tick lags', reason };
  }
  const stuck = regions.filter((region) => region.stuck_seconds > 0);
  if (stuck.length > 0) {
    const title = `${counted(stuck.length, 'region is', 'regions are')} stuck`;
    yield { kind: 'bad', title, reason: `Nothing can be saved. ${describe(stuck, state)}` };
  }
  const behind = regions.filter(
    (region) => !stuck.includes(region) && (isSlow(region) || region.mspt > TICK_MS),
  );
  if (behind.length > 0) {
    const title = counted(behind.length, 'region lags', 'regions lag');
    yield { kind: 'warn', title, reason: describe(behind, state) };
  }
  const isExplained =
    stuck.length + behind.length > 0 || global.stuck_seconds > 0 || global.mspt > TICK_MS;
  if (!state.is_frozen && !isExplained && worst_tps < 0.9 * wanted_tps) {
    const reason = `The lowest rate is ${worst_tps.toFixed(1)} of ${wanted_tps.toFixed(1)} a second, though no tick takes over ${TICK_MS} ms. Look at the thread use.`;
    yield { kind: 'warn', title: 'Ticks are missed', reason };
  }
  if (state.is_host_late) {
    const reason =
      'Ticks are uneven. Look for a CPU limit, an overbooked virtual machine or other busy programs.';
    yield { kind: 'warn', title: 'The host wakes threads late', reason };
  }
  if (state.is_frozen) {
    yield { kind: 'dim', title: 'Frozen', reason: 'The game stands still until tick unfreeze.' };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Trouble>}
 */
function* ofQueues({ queued_loads, task_delay }) {
  if (queued_loads) {
    const [cells, seconds] = queued_loads;
    const reason = `${counted(cells, 'cell waits', 'cells wait')}, for up to ${seconds.toFixed(0)} s. Players' loads go first, then those of commands.`;
    yield { kind: 'warn', title: 'Loads are queueing', reason };
  }
  if (task_delay !== null) {
    const reason = `More of plugins' tasks are due than can run, so some are ${task_delay.toFixed(0)} s late. Ticks and players go on between them.`;
    yield { kind: 'warn', title: 'Tasks are queueing', reason };
  }
}

/**
 * @param {State} state
 * @returns {Generator<Trouble>}
 */
function* ofPlugins({ is_safe_mode, plugins }) {
  if (is_safe_mode) {
    const reason = 'The server was started with --safe-mode, so no plugin runs.';
    yield { kind: 'warn', title: 'Safe mode', reason };
  }
  for (const plugin of plugins) yield* ofPlugin(plugin);
}

/**
 * @param {Plugin} plugin
 * @returns {Generator<Trouble>}
 */
function* ofPlugin({ name, status, error, has_failed_to_load, parked_tasks }) {
  if (status === 'disabled') {
    const reason = `It stays off until plugins enable ${name}.`;
    yield { kind: 'warn', title: `The plugin ${name} is disabled`, reason };
  } else if (status !== 'running') {
    const reason = error ?? 'The log has the cause.';
    yield { kind: 'bad', title: `The plugin ${name} is ${status}`, reason };
  } else if (has_failed_to_load) {
    const reason = `Its new code failed to load: ${error}`;
    yield { kind: 'warn', title: `The plugin ${name} runs its old code`, reason };
  }
  if (parked_tasks > 0) {
    const title = `The plugin ${name} has ${counted(parked_tasks, 'parked task')}`;
    yield { kind: 'warn', title, reason: `Type plugins parked ${name} to see why.` };
  }
}

/**
 * @param {Region[]} regions
 * @param {State} state
 */
function describe(regions, { causes }) {
  const named = regions.slice(0, NAMED_REGIONS).map(({ id, world, place: [x, z] }) => {
    const cause = causes[id] ? ` is mostly busy with: ${causes[id]}` : '';
    return `Region ${id} at x ${x}, z ${z} in ${world}${cause}.`;
  });
  return named.join(' ');
}
