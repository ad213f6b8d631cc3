// The dashboard in headless Chromium, and the demo.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';

import { until } from '../harness/index.js';
import { Program } from '../harness/program.js';
import { openPage } from './browser.js';
import { startWatched } from './watched.js';

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** Whether a canvas has at least 100 pixels that are clearly more red than green, or the reverse. */
function hasColour(page, id, isWarm) {
  const count = (canvas, isWarm) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const excess = (at) => (isWarm ? 1 : -1) * (data[at] - data[at + 1]);
    return data.filter((_, at) => at % 4 === 0 && data[at + 3] > 50 && excess(at) > 40).length;
  };
  return page
    .locator(id)
    .evaluate(count, isWarm)
    .then((pixels) => pixels >= 100);
}

test('an operator who opens the page sees the place and the plugin of a slow region', async (t) => {
  const server = await startWatched(t, { 'save.interval_seconds': 1 });
  const { page, errors, requests } = await openPage(t, server.url);
  await shows(page, '#detail', 'Global tick');
  await server.join('Alice');
  await server.until('a cool region on the map', () => hasColour(page, '#map', false));

  await server.run('forceload add 900 -400 1100 -200', 'burn 1000 -300 80');
  await shows(page, '.verdict', /The plugin burner takes \d+% .* spot is x 1000, z -300/);
  await shows(page, '#detail .bar', 'task spin');
  await shows(page, '#status', /regions? lags?/);
  await shows(page, '#threads .bar', /slow regions[12] region/);
  await server.until('a hot region on the map', () => hasColour(page, '#map', true));
  await server.until('the tick chart', () => hasColour(page, '#tick-chart', true));
  await server.until('the save chart', () => hasColour(page, '#save-chart', false));

  const { id } = (await server.regions()).find((region) => region.players === 1);
  await page.locator(`tr[data-pick="${id}"]`).click();
  await shows(page, '#detail', new RegExp(`Region ${id}.*1 player `));
  await page.getByText('Follow the slowest').click();
  await shows(page, '.verdict', 'burner');
  await server.run('tp Alice 1000 -60 -300');
  await server.until('one region', async () => (await page.locator('tr[data-pick]').count()) === 2);

  assert.deepEqual(errors, []);
  assert.ok(requests.every((url) => url.startsWith(`${server.url}/`)));
  await page.reload();
  await shows(page, '#regions', 'burner');
  await server.kill();
  await shows(page, '#status', 'No answer');
});

test('the map shows one world at a time, and the table names the world of every region', async (t) => {
  const server = await startWatched(t);
  await server.join('Alice');
  await server.run('world create arena flat');
  const { page, errors } = await openPage(t, server.url);
  const list = page.getByLabel('World on the map');
  const hasRegion = () => hasColour(page, '#map', false);
  const pointAtMiddle = async () => {
    await page.locator('h1').hover();
    await page.locator('#map').hover();
    return page.locator('#tip').textContent();
  };
  const arena = list.locator('option', { hasText: 'minecraft:arena' });
  await arena.waitFor({ state: 'attached' });
  assert.equal(await list.inputValue(), 'minecraft:overworld');
  await server.until('the first world on the map', hasRegion);

  await list.selectOption('minecraft:arena');
  assert.ok(!(await hasRegion()));
  assert.doesNotMatch(await pointAtMiddle(), /Region|Alice/);
  await server.run('execute in arena run forceload add 5000 5000');
  await server.until('the arena on the map', async () =>
    /^x [45]\d{3}.*\nRegion/.test(await pointAtMiddle()),
  );
  await shows(page, '#regions td', 'minecraft:arena');

  await page.locator('#regions tr', { hasText: 'minecraft:overworld' }).click();
  assert.equal(await list.inputValue(), 'minecraft:overworld');
  await shows(page, '#detail', /minecraft:overworld.*1 player /);

  await list.selectOption('minecraft:arena');
  await server.run('world remove arena');
  await arena.waitFor({ state: 'detached' });
  assert.equal(await list.inputValue(), 'minecraft:overworld');
  assert.match(await (await fetch(`${server.url}/metrics`)).text(), /^terrane_worlds 3(\.0)?$/m);
  assert.deepEqual(errors, []);
});

test('every bad state shows with its reason, beside the others, for as long as it lasts', async (t) => {
  const server = await startWatched(t, { 'save.interval_seconds': 0 });
  const { page } = await openPage(t, server.url);
  const trouble = (hasText) => page.locator('#troubles li', { hasText });
  await trouble(/Autosave is off.*save\.interval_seconds is 0/).waitFor();

  await server.run('save-off', 'forceload add 1000 -300', 'burn 1000 -300 80');
  await trouble(/region lags.*x 1000, z -300.*burner/).waitFor();
  await shows(page, '#status', /Saving is off.*Autosave is off.*region lags/);
  await trouble(/Saving is off.*save-on/).waitFor();

  await server.run('save-on', 'plugins disable burner');
  await trouble('The plugin burner is disabled').waitFor();
  await trouble('Saving is off').waitFor({ state: 'detached' });

  await server.kill();
  await shows(page, '#status', 'No answer');
  // The next poll would put a wrong status right, so it is read in the same turn as the event.
  const afterEvents = await page.locator('tr[data-pick="global"]').evaluate((row) => {
    const { defaultView: window } = row.ownerDocument;
    const status = () => window.document.getElementById('status').textContent;
    row.dispatchEvent(new window.MouseEvent('mousedown', { bubbles: true }));
    const afterClick = status();
    window.dispatchEvent(new window.Event('resize'));
    return [afterClick, status()];
  });
  for (const status of afterEvents) assert.match(status, /^No answer.*Autosave is off/);
});

test('the reason for a failed save, a broken plugin or a failed report is on the page', async (t) => {
  const server = await startWatched(t);
  const { page } = await openPage(t, server.url);
  const healthy = await (await fetch(`${server.url}/page/state`)).json();
  Object.assign(healthy, { worst_tps: 20, is_host_late: false, regions: [] });
  healthy.global.mspt = 1;
  let answer = { json: healthy };
  await page.route('**/page/state', (route) => route.fulfill(answer));
  await shows(page, '#status', 'Healthy');

  const plugins = [{ ...healthy.plugins[0], status: 'switched off', error: 'out of memory' }];
  const failing = { save_failure: 'the disk is full', failed_saves: 3, plugins };
  answer = { json: { ...healthy, ...failing, problem: 'Saves keep failing', is_frozen: true } };
  await shows(page, '#troubles', 'Frozen');
  assert.deepEqual(await page.locator('#troubles li').allTextContents(), [
    'Saves keep failing the disk is full',
    'The plugin burner is switched off out of memory',
    'Frozen The game stands still until tick unfreeze.',
  ]);
  answer = { status: 500, body: 'The report failed; see the log' };
  await shows(page, '#troubles li', /error 500 The report failed/);
  answer = { json: healthy };
  await shows(page, '#status', 'Healthy');
  assert.equal(await page.locator('#troubles li').count(), 0);
  await page.unrouteAll({ behavior: 'wait' });
});

test('hostile names and messages stay text, and the browser would refuse them as markup', async (t) => {
  const hostile = (name) => `<img src=x onerror=document.title='${name}'>`;
  const throwing = `require("@terrane").command("fail", function() error("${hostile('e')}") end)`;
  const server = await startWatched(
    t,
    {
      'network.motd': `</span>${hostile('m')}`,
      'plugins.optional': JSON.stringify([hostile('p')]),
    },
    { [`${hostile('p')}.luau`]: 'nonsense', 'throwing.luau': throwing },
  );
  await server.run('fail');
  const { page, errors } = await openPage(t, server.url);
  await shows(page, '#motd', `</span>${hostile('m')}`);
  await shows(page, '#plugins td', hostile('p'));
  await shows(page, '#plugins td', hostile('e'));

  // The server refuses such names for players and tasks, but the page must not depend on that.
  await page.route('**/page/state', async (route) => {
    const json = await (await route.fetch()).json();
    const share = (name) => ({ name: hostile(name), share: 1 });
    json.global_cause = `plugin ${hostile('c')}`;
    json.global.plugins = [{ ...share('n'), callbacks: [share('t')] }];
    json.players = [[hostile('a'), 0, 0, hostile('w')]];
    json.worlds = [hostile('w')];
    const bounds = [-64, -64, 63, 63];
    const counts = { players: 1, entities: 1, chunks: 1 };
    json.regions = [
      {
        ...json.global,
        ...counts,
        id: 1,
        world: hostile('w'),
        thread: 'tick-0',
        bounds,
        place: [0, 0],
        mspt: 0,
      },
    ];
    await route.fulfill({ json });
  });
  await shows(page, '.verdict', hostile('n'));
  await shows(page, '#detail .bar', hostile('t'));
  await shows(page, '#regions td', hostile('c'));
  await shows(page, '#regions td', hostile('w'));
  assert.deepEqual(await page.locator('#world option').allTextContents(), [hostile('w')]);
  await page.locator('#map').hover();
  await shows(page, '#tip', hostile('a'));
  await page.unrouteAll({ behavior: 'wait' });

  assert.equal(await page.title(), 'Terrane');
  assert.equal(await page.locator('img').count(), 1, 'only the icon');
  assert.deepEqual(errors, []);
  const inject = page.locator('#motd').evaluate((motd) => (motd.innerHTML = '<b>'));
  await assert.rejects(inject, /TrustedHTML/);
});

test('the page asks for the token, and puts it in no address or cookie', async (t) => {
  const token = 'sésame-ouvre-toi';
  const server = await startWatched(t, { 'admin.token': token, 'network.motd': 'Behind a door' });
  const { page, requests } = await openPage(t, server.url);
  const enter = async (text) => {
    await page.getByLabel('admin.token').fill(text);
    await page.getByRole('button', { name: 'Open' }).click();
  };
  await enter('guess');
  await shows(page, '#refusal', 'not the token');
  assert.ok(!(await page.content()).includes('Behind a door'));
  await enter(token);
  await shows(page, '#motd', 'Behind a door');
  await page.reload();
  await shows(page, '#motd', 'Behind a door');
  assert.ok([page.url(), ...requests].every((url) => !url.includes('ouvre')));
  assert.deepEqual(await page.context().cookies(), []);
});

test('the demo has regions that split and merge and one that a plugin slows, and leaves nothing', async (t) => {
  const demo = new Program(['demo']);
  t.after(() => demo.signal('SIGKILL'));
  const said = async (pattern) =>
    (await until(`${pattern}`, () => demo.stdout.join('\n').match(pattern)))[1];
  const url = await said(/dashboard at (http:\/\/127\.0\.0\.1:\d+\/)$/m);
  const folder = await said(/world is in (.*) until/);
  const someRegion = (what, isWanted) => {
    const regions = async () => (await (await fetch(`${url}api/regions`)).json()).regions;
    return until(what, async () => (await regions()).some(isWanted), 180_000);
  };
  await someRegion('the windmill', (it) => it.plugins[0]?.name === 'windmill' && it.entities > 99);
  await someRegion('a group on its own', ({ players }) => players === 5);
  const isAway = ({ bounds: [x0, z0, x1, z1] }) => x0 > 0 || z0 > 0 || x1 < 0 || z1 < 0;
  await someRegion('two groups that have met', (it) => it.players === 10 && isAway(it));

  assert.ok(existsSync(folder));
  demo.signal('SIGINT');
  assert.equal(await demo.exited(), 0, demo.tail);
  assert.ok(!existsSync(folder));
});
