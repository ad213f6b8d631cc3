import assert from 'node:assert/strict';

import { Message } from './checker/wire.js';
import { Connection } from './connection.js';
import { Bot, Player } from './players.js';
import { Program, temporaryFolder } from './program.js';
import { until } from './wait.js';

/** @typedef {Record<string, string | number | boolean | undefined>} Settings */

/** The cheapest world to join and build in. A test sets a key to `undefined` to get the program's own default. */
const CHEAP = {
  'network.auth': 'offline',
  'world.generator': 'flat',
  'world.view_distance': 2,
  'world.game_mode': 'creative',
  'tick.threads': process.env.TERRANE_THREADS,
};
/** No test may reach the real account service, even by mistake. Nothing can listen on port 0. */
const NO_ACCOUNTS = {
  'network.session_url': 'http://127.0.0.1:0',
  'network.profile_url': 'http://127.0.0.1:0',
};
const LOG_PREFIX = /^\[\d\d:\d\d:\d\d\] \[[^\]]+\]: /;

/**
 * Starts a server on a free port and an empty folder. When the test ends the server is killed, and
 * the test fails if it had crashed or if any connection to it broke a rule of the checker.
 * @param {import('node:test').TestContext} t
 * @param {Settings} settings Passed with `--set`.
 */
export async function startServer(t, settings = {}, folder = temporaryFolder()) {
  const server = new Server(folder, { ...CHEAP, ...NO_ACCOUNTS, ...settings });
  t.after(() => server.finish());
  await server.ready();
  return server;
}

export class Server {
  port = 0;
  /** @type {string[]} More arguments for the next start. */
  flags = [];
  /** @type {Connection[]} */
  #connections = [];
  #exitIsExpected = false;
  #markers = 0;

  /**
   * @param {string} folder
   * @param {Settings} settings
   */
  constructor(folder, settings) {
    this.folder = folder;
    this.settings = settings;
    this.program = this.#launch();
  }

  /**
   * Starts a stopped server again, on the same folder and a new port.
   * @param {Settings} settings What to change.
   */
  async start(settings = {}) {
    assert.notEqual(this.program.status, undefined, 'the server is still running');
    Object.assign(this.settings, settings);
    this.program = this.#launch();
    await this.ready();
  }

  async ready() {
    await this.logged(/^Done \(/);
    this.port = Number((await this.logged(/^Listening on .*:(\d+)$/))[1]);
  }

  /**
   * Stops the server with the `stop` command or a signal, and expects exit code 0.
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal) {
    await this.#settle();
    this.#exitIsExpected = true;
    if (signal) this.program.signal(signal);
    else this.send('stop');
    assert.equal(await this.program.exited(), 0, this.program.tail);
  }

  /** @param {Settings} [settings] What to change. */
  async restart(settings) {
    await this.stop();
    await this.start(settings);
  }

  /** Ends the server with SIGKILL. */
  async kill() {
    this.#exitIsExpected = true;
    this.program.signal('SIGKILL');
    await this.program.exited();
  }

  /**
   * Types lines on the console without waiting.
   * @param {string[]} lines
   */
  send(...lines) {
    this.program.child.stdin.write(lines.join('\n') + '\n');
  }

  /**
   * Types lines on the console, waits until they have run, and returns what was logged meanwhile.
   * @param {string[]} lines
   */
  async run(...lines) {
    // Commands run in order, so the complaint about an unknown one marks the end of the replies.
    const marker = `end-${++this.#markers}`;
    const from = this.program.stdout.length;
    this.send(...lines, marker);
    await this.logged(new RegExp(`^${marker}\\b`), from);
    const log = this.log(from);
    const end = log.findIndex((line) => line.startsWith(marker));
    const complaint = log.slice(0, end).findLastIndex((line) => line.startsWith('Unknown or'));
    return log.slice(0, end).filter((_, index) => index !== complaint);
  }

  /**
   * Runs one command, expects a line of its reply to match, and returns the match.
   * @param {string} line
   * @param {RegExp} reply
   */
  async command(line, reply) {
    const replies = await this.run(line);
    const match = replies.map((text) => text.match(reply)).find(Boolean);
    assert.ok(match, `\`${line}\` should answer ${reply}, but answered:\n${replies.join('\n')}`);
    return match;
  }

  /** The `regions` of `regions json`. */
  async regions() {
    return JSON.parse((await this.command('regions json', /^\{.*\}$/))[0]).regions;
  }

  /**
   * Waits until the game has run for some more ticks, however slow the machine is.
   * @param {number} count
   */
  async ticks(count) {
    const now = async () => Number((await this.command('time query gametime', /time is (\d+)/))[1]);
    const end = (await now()) + count;
    await this.until(`${count} ticks`, async () => (await now()) >= end);
  }

  /** The names that `list` gives, sorted. */
  async playerNames() {
    const [, names] = await this.command('list', /players online: ?(.*)$/);
    return names.split(', ').filter(Boolean).sort();
  }

  /** The answer to a status request, with its description as plain text in `motd`. */
  async status() {
    const connection = this.connect();
    connection.handshake('status');
    connection.write('ping_start');
    const status = JSON.parse((await connection.packet('server_info')).response);
    return { ...status, motd: new Message(status.description).toString() };
  }

  /** This run's log from a line on, without times and thread names. */
  log(from = 0) {
    return this.program.stdout.slice(from).map((line) => line.replace(LOG_PREFIX, ''));
  }

  /**
   * Waits for a line of the log to match, and returns the match.
   * @param {RegExp} pattern
   */
  logged(pattern, from = 0) {
    return this.until(`${pattern} in the log`, () => {
      const lines = this.log(from);
      from += lines.length;
      return lines.map((line) => line.match(pattern)).find(Boolean);
    });
  }

  /**
   * Like the free `until`, but gives up as soon as the server crashes or a rule is broken.
   * @template T
   * @param {string} what
   * @param {() => T | Promise<T>} probe
   */
  until(what, probe) {
    return until(what, () => {
      this.#assertHealthy();
      return probe();
    });
  }

  /**
   * Opens a connection that sends only what the test writes.
   * @param {string} [from] The loopback address to connect from.
   */
  connect(from) {
    return this.#watch(new Connection(this, undefined, this.port, from));
  }

  /**
   * Joins with a minecraft-protocol client, and waits until it is in the world.
   * @param {string} name
   * @param {import('./players.js').PlayerOptions} [options]
   */
  join(name, options) {
    return this.startJoining(name, options).spawned();
  }

  /**
   * The same without the wait.
   * @param {string} name
   * @param {import('./players.js').PlayerOptions} [options]
   */
  startJoining(name, options) {
    return this.#watch(new Player(this, name, options));
  }

  /**
   * Joins with a mineflayer bot, and waits until it is in the world.
   * @param {string} name
   * @param {number} port That of a proxy, to join through it.
   */
  joinBot(name, port = this.port) {
    return this.#watch(new Bot(this, name, port)).spawned();
  }

  async finish() {
    try {
      await this.#settle();
      this.#assertHealthy();
    } finally {
      for (const connection of this.#connections) connection.drop();
      await this.kill();
    }
  }

  #launch() {
    const pairs = Object.entries(this.settings).filter(([, value]) => value !== undefined);
    const sets = pairs.flatMap(([key, value]) => ['--set', `${key}=${value}`]);
    this.#exitIsExpected = false;
    return new Program(['--dir', this.folder, '--bind', '127.0.0.1:0', ...sets, ...this.flags]);
  }

  /**
   * @template {Connection} C
   * @param {C} connection
   */
  #watch(connection) {
    this.#connections.push(connection);
    return connection;
  }

  async #settle() {
    for (const connection of this.#connections) await connection.settle();
  }

  #assertHealthy() {
    const { status, stderr } = this.program;
    if (status !== undefined && !this.#exitIsExpected) {
      assert.fail(`the server exited with ${status}:\n${this.program.tail}`);
    }
    if (stderr.some((line) => line.includes('panicked'))) assert.fail(this.program.tail);
    for (const { name, checker } of this.#connections) {
      if (checker.violation) assert.fail(`to ${name}, ${checker.violation}`);
    }
  }
}
