// The tarball, unpacked and used away from the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';

import { temporaryFolder } from '../harness/index.js';
import { TERRANE } from '../harness/terminal.js';

test('the tarball holds what an operator needs, and its program runs anywhere', () => {
  const [out, home] = [temporaryFolder(), temporaryFolder()];
  const run = (program, args, options) =>
    execFileSync(program, args, { encoding: 'utf8', timeout: 600_000, ...options });
  const tarball = run('cargo', ['xtask', 'dist', '--program', TERRANE, '--out', out]).trim();
  assert.match(basename(tarball), /^terrane-\d+\.\d+\.\d+-\w+-[\w-]+\.tar\.gz$/);
  assert.deepEqual(readdirSync(out), [basename(tarball)]);
  run('tar', ['-xzf', tarball], { cwd: home });
  assert.deepEqual(readdirSync(home), [basename(tarball, '.tar.gz')]);

  const cwd = join(home, basename(tarball, '.tar.gz'));
  for (const [file, holds] of Object.entries({
    'README.md': /Terrane/,
    'LICENSE-APACHE': /Apache License/,
    'LICENSE-MIT': /Permission is hereby granted/,
    'CREDITS.md': /minecraft-data/,
    'THIRD-PARTY-LICENSES.txt': /^tokio \d[^]*Roblox/m,
    'docs/installing.md': /systemd/,
    'completions/_terrane': /^#compdef terrane/,
    'completions/terrane.bash': /complete -F/,
    'completions/terrane.fish': /complete -c terrane/,
    'grafana.json': /terrane_/,
    'terrane.service': /^ExecStart=\/usr\/local\/bin\/terrane run /m,
  })) {
    assert.match(readFileSync(join(cwd, file), 'utf8'), holds, file);
  }

  // Some crates have no licence file in their package, and their terms must be there all the same.
  const notices = readFileSync(join(cwd, 'THIRD-PARTY-LICENSES.txt'), 'utf8');
  const headings = [...notices.matchAll(/^==== (.+) ====$/gm)];
  const licensed = new Set(headings.flatMap(([, names]) => names.split(', ')));
  for (const [, name] of notices.split('\n====')[0].matchAll(/^(\S+) \d\S*: /gm)) {
    assert.ok(licensed.has(name), `${name} has no licence text`);
  }

  const terrane = (args, input = '') => run('./terrane', args, { cwd, input, env: {} });
  terrane(['plugin', 'new', '--example', 'shop']);
  const log = terrane(['--bind', '127.0.0.1:0'], 'plugins\nstop\n');
  assert.match(log, /Done \([^]*shop[^]*Saved the world; goodbye/);
  terrane(['verify', '--dir', 'shard']);
});
