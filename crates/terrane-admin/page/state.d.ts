// What `page/state` answers. `src/web/dashboard.rs` writes it.

export interface Share {
  name: string;
  share: number;
}

export interface Load {
  tps: number;
  mspt: number;
  p99: number;
  load: number;
  stuck_seconds: number;
  samples: number;
  cells: { x: number; z: number; share: number }[];
  phases: Share[];
  plugins: (Share & { callbacks: Share[] })[];
}

export interface Region extends Load {
  id: number;
  world: string;
  thread: string;
  bounds: [number, number, number, number];
  players: number;
  entities: number;
  chunks: number;
  place: [number, number];
}

export interface Moment {
  at: number;
  mspt: number;
  p99: number;
  global: number;
  culprit: string;
}

export interface Save {
  at: number;
  has_failed: boolean;
  pause: number;
  capture: number;
  write: number;
  bytes: number;
}

export interface Plugin {
  name: string;
  status: string;
  cpu_seconds: number;
  errors: number;
  error: string | null;
  has_failed_to_load: boolean;
  parked_tasks: number;
}

/** A state that the operator should know of. The page works these out. */
export interface Trouble {
  kind: 'bad' | 'warn' | 'dim';
  title: string;
  reason: string;
}

/** The x and z of a cell, and how many cells the run has from there to the east. */
export type Run = [number, number, number];

/** A region's id, or the global tick. */
export type Choice = number | 'global';

export interface State {
  motd: string;
  version: string;
  uptime: number;
  problem: string | null;
  is_frozen: boolean;
  cell_blocks: number;
  wanted_tps: number;
  worst_tps: number;
  threads: [string, number][];
  memory_bytes: number | null;
  save_age: number | null;
  save_failure: string | null;
  /** How many saves have failed since the last success. */
  failed_saves: number;
  /** The bytes that wait for a save, if they are over the limit. */
  excess_unsaved_bytes: number | null;
  is_saving_off: boolean;
  has_autosave: boolean;
  is_safe_mode: boolean;
  is_host_late: boolean;
  /** How many cells wait to load, and for how many seconds the first has. */
  queued_loads: [number, number] | null;
  task_delay: number | null;
  plugins: Plugin[];
  regions: Region[];
  global: Load;
  global_cause: string | null;
  causes: Record<number, string | undefined>;
  shapes: Record<number, Run[] | undefined>;
  /** The names of the worlds, oldest first. */
  worlds: string[];
  /** Each player's name, x, z and world. */
  players: [string, number, number, string][];
  history: { ticks: Moment[]; saves: Save[]; cores: number | null };
}
