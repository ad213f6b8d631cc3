// Putting plugins into a shard's folder.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { runProgram, temporaryFolder } from './program.js';

/**
 * Writes files into a shard's `plugins`, and returns the shard's folder.
 * @param {Record<string, string>} files By their paths.
 */
export function withPlugins(files, folder = temporaryFolder()) {
  for (const [name, source] of Object.entries(files)) {
    const path = join(folder, 'plugins', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, source);
  }
  return folder;
}

/**
 * Installs examples into a new shard's folder, as an operator would, and returns the folder.
 * @param {import('node:test').TestContext} t
 * @param {string[]} names
 */
export async function withExamples(t, ...names) {
  const folder = temporaryFolder();
  for (const name of names) {
    const path = join(folder, 'plugins', name);
    assert.equal((await runProgram(t, ['plugin', 'new', '--example', name, path])).status, 0);
  }
  return folder;
}
