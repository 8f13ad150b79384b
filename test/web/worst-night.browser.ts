// One troubled fleet, as on-call reads it and decides on it. The tests share it, and those that change it come last.
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Caller } from '../../lib/api/access.ts';
import type { DoctorView } from '../../lib/api/routes/monitoring.ts';
import type { LoopbackServer } from '../../lib/emulator/loopback.ts';
import { call } from '../support/call.ts';
import { EVERYWHERE } from '../support/history.ts';
import { IMAGE, mon, PROXY, Rig, sat, sun } from '../support/rig.ts';
import { serveApp } from './serve.ts';
import { ADA, button, confirm, field, order, panel, textOf, verbsOf, visitor } from './visit.ts';

const LINK = `https://wiki.example/${'x'.repeat(200)}`;
const FINDING = {
  code: 'WindowMissing',
  cluster: 'web',
  clusterId: 'web',
  message: LINK,
  remedy: 'Add one: az aks',
  command: 'az aks',
};
const DOCTOR: DoctorView = {
  findings: [true, false].map((serious) => ({ ...FINDING, serious })),
  checked: 58,
  next: null,
};
const VIEWS = [
  '',
  'change=r',
  'change=swap',
  'change=dropped',
  'cluster=shop-1',
  ...['changes', 'timeline&days=2', 'freezes', 'goals', 'doctor', 'submit'].map((view) => `view=${view}`),
];

const visit = visitor();
let rig: Rig;
let server: LoopbackServer;
let caller: Caller | undefined;

beforeAll(async () => {
  const own = { httpProxyConfig: { httpProxy: 'http://proxy.example:3128/', noProxy: ['own.example'] } };
  rig = await Rig.start({
    start: sat('23:00'),
    clusters: [
      ...Array.from({ length: 56 }, (_, index) => ({ name: `shop-${index + 1}` })),
      { name: 'vault', properties: own, policy: 'Allow' },
      { name: 'web' },
    ],
    settings: {
      overrides: [{ selector: { names: ['vault'] }, requireApproval: true }],
      goals: [{ name: 'fresh', nodeImage: 'latest', selector: { names: ['shop-2'] } }],
    },
  });
  const swap = { kind: 'blueGreen', greenPool: 'green', batchSize: 3, soakMinutes: 600 };
  await rig.submit('swap', swap, { target: { cluster: 'web', pool: 'user' } });
  await rig.submit('dropped', IMAGE, { target: { cluster: 'shop-3' }, reason: LINK });
  await rig.order('cancel', 'dropped');
  await rig.until(sun('00:00'));
  await rig.submit('r', PROXY, { ...EVERYWHERE, notBefore: mon('00:00') });
  await call(rig, 'freezes', {
    name: 'sale',
    until: mon('09:00'),
    selector: { names: ['shop-1', 'shop-2'] },
    reason: LINK,
  });
  await call(rig, 'freezes', { name: 'typo', until: mon('09:00'), selector: { names: ['shpo-1'] } });
  await rig.until(sun('01:30'));
  server = await serveApp({ runtime: rig.runtime, authenticate: () => caller ?? { refusal: 'Sign in' } });
});
afterAll(() => server.close());

function open(place: string, options: Parameters<typeof visit>[1] = {}, as: Caller['roles'] = ADA.roles) {
  caller = { ...ADA, roles: as };
  return visit(`${server.url}/?${place}`, options);
}
const dialogOf = (page: Page) => textOf(page.getByRole('dialog'));
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
const focusOf = (page: Page) => () => page.evaluate('document.activeElement.tagName');

/** What axe finds serious, and how far the page or its dialog scrolls sideways. */
async function faultsOf(page: Page) {
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ['violations'], preload: false })`,
  );
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  const overflowing = await page.evaluate<string[]>(
    `[...document.querySelectorAll('html, dialog, nav, .panel:not(:has(.chart))')].filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName + ' ' + each.textContent.slice(0, 30))`,
  );
  return [...serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`), ...overflowing];
}

it.each([
  ['light', 1280],
  ['dark', 320],
] as const)(
  'has no serious fault of access, and nothing out of reach, in any %s view %i px wide',
  async (colorScheme, width) => {
    const page = await open('view=submit', {
      colorScheme,
      viewport: { width, height: 800 },
      // The rig's clock stands still, so ARM's buckets would never refill for a check of the whole fleet.
      before: (each) => each.route(/v1\/doctor/, (route) => route.fulfill({ json: DOCTOR })),
    });
    const found: Record<string, string[]> = {};
    for (const place of VIEWS) {
      await page.evaluate(`history.pushState(null, '', '/?${place}'); dispatchEvent(new PopStateEvent('popstate'))`);
      await page.locator('main .panel').first().waitFor();
      await expect.poll(textOf(page.locator('main'))).not.toMatch(/Loading…|Refreshing…/);
      if (place === 'change=r') await button(page, 'Approve').waitFor();
      found[place] = await faultsOf(page);
      if (place !== 'change=r') continue;
      await button(page, 'Approve').click();
      found.dialog = await faultsOf(page);
      await confirm(page, 'Go back');
    }
    expect(Object.entries(found).filter(([, faults]) => faults.length > 0)).toEqual([]);
  },
);

it('shows a reader who awaits approval beyond the first page, with no button, and pages both ways', async () => {
  const page = await open('change=r', {}, ['reader']);
  await page.getByText('1 member awaits approval: vault').waitFor();
  await expect
    .poll(textOf(panel(page, "Against today's values")))
    .toMatch(/and 47 more"localhost""vault.example"On vault"own.example"/);
  expect(await page.getByRole('button').count()).toBe(0);

  const members = textOf(panel(page, 'Members').locator('a.name'));
  expect(await members()).not.toContain('vault');
  await link(page, 'Next page').press('Enter');
  await expect.poll(members).toContain('vault');
  await expect.poll(focusOf(page)).toBe('SECTION');
  await link(page, 'Previous page').click();
  await expect.poll(members).toMatch(/^shop-1\n/);
});

it('shows freezes on their list, a cluster and the timeline, and offers no window inside one', async () => {
  const page = await open('view=freezes', { provokes: [404], viewport: { width: 1280, height: 500 } });
  await expect.poll(textOf(page.getByRole('row'))).toMatch(/sale.*Active2 clusters.*\ntypoCovers nothing0 clusters/);
  await button(page, 'Start a freeze').click();
  await field(page, 'Name').fill('comma');
  await field(page, 'Cluster names').fill(',');
  await page.keyboard.press('Enter');
  await expect.poll(dialogOf(page)).toContain('only commas');
  await expect.poll(async () => (await page.getByRole('alert').boundingBox())?.y).toBeLessThan(450);
  await confirm(page, 'Go back');

  await link(page, 'Timeline').click();
  await field(page, 'Span').selectOption('2');
  await field(page, 'Cluster name starts with').fill('shop-1');
  await expect.poll(textOf(page.locator('.lane a.subtle'))).toMatch(/^shop-1\nshop-10\n/);
  expect(await textOf(page.locator('.tick'))()).toMatch(/^06:00Sun 10\n12:00/);
  const lane = (name: string) => textOf(page.getByRole('group', { name, exact: true }))();
  expect(await lane('shop-1')).toMatch(/Frozen nowEvery window here is frozen sale/);
  expect(await lane('shop-10')).toContain('Window open now');

  await link(page, 'shop-1').click();
  await expect
    .poll(textOf(page.locator('main')))
    .toMatch(/sale freezes it until Mon 11 Jan 09:00.*WindowSun 17 Jan 01:00/);
  await page.goto(`${server.url}/?cluster=nobody`);
  await link(page, 'All clusters').waitFor();
  expect(await link(page, 'Submit a change').count()).toBe(0);
});

it('keeps an instant when the zone is switched, and the form on coming back', async () => {
  const page = await open('view=submit', { timezoneId: 'Asia/Tokyo', provokes: [400] });
  await field(page, 'Action').selectOption('blueGreen');
  await field(page, 'Commit').selectOption('auto');
  await page.getByText('Dates, or a change').click();
  const typed = {
    Cluster: 'shop-9',
    Pool: 'user',
    'New pool': 'green',
    'Minutes of soak': 'many',
    'Not before (UTC)': '2027-01-12T03:00',
  };
  for (const [name, text] of Object.entries(typed)) await field(page, name).fill(text);
  await button(page, 'Dry run').click();
  await expect.poll(textOf(page.getByRole('alert'))).toMatch(/^Minutes of soak must be/);
  await field(page, 'Minutes of soak').fill('5');
  await field(page, 'Time zone').selectOption('own');
  await expect.poll(() => field(page, 'Not before (Asia/Tokyo)').inputValue()).toBe('2027-01-12T12:00');

  await link(page, 'Freezes').click();
  await panel(page, 'Active and coming').waitFor();
  await page.goBack();
  await button(page, 'Dry run').click();
  await expect
    .poll(textOf(panel(page, 'Dry run')))
    .toMatch(/on shop-9DeletesPool user, for good.*with nobody asked[^]*"notBefore": "2027-01-12T03:00:00.000Z"/);
  expect(await textOf(panel(page, 'The forecast assumes').locator('code'))()).toBe('minutes');
});

it('says that freezes and health are not known when they cannot be read', async () => {
  const page = await open('', {
    provokes: [500],
    before: (each) => each.route(/(freezes|health)$/, (route) => route.fulfill({ status: 500, json: {} })),
  });
  await expect.poll(textOf(page.getByRole('alert'))).toMatch(/is working is not known[^]*freezes could not be read/);
  await link(page, 'Freezes').click();
  await button(page, 'Start a freeze').waitFor();
});

it('tells of a command that fails after its dialog was closed, as when the sign-in has expired', async () => {
  const { promise: closed, resolve: answer } = Promise.withResolvers<void>();
  const page = await open('change=r&cluster=shop-5', {
    provokes: [401],
    before: (each) => each.route(/suspend$/, (route) => closed.then(() => route.continue())),
  });
  await button(page, 'Suspend').click();
  await button(page.getByRole('dialog'), 'Suspend').click();
  await expect.poll(dialogOf(page)).toMatch(/Closing this does not take it back.Close/);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  caller = undefined;
  answer();
  await expect.poll(textOf(page.getByRole('alert'))).toMatch(/Suspend r on shop-5: Your session has ended/);
});

it("lets an approver approve, and nothing else, with each member's values and warnings in view", async () => {
  const page = await open('change=r', {}, ['approver']);
  await expect.poll(verbsOf(page)).toContain('Approve');
  expect(await verbsOf(page)()).not.toContain('Cancel');
  await button(page, 'Approve').click();
  await expect.poll(dialogOf(page)).toMatch(/Awaited byvault.*On vault"own.example".*Warning: .*On vault/);
  await confirm(page, 'Approve');
  await expect.poll(textOf(panel(page, 'What your command did'))).toContain('Approved r on');
});

it('names the pool that a commit or a rollback deletes, and draws the drained one as such', async () => {
  const page = await open('change=swap');
  await page.getByRole('listitem', { name: 'user-0: drained' }).waitFor();
  expect(await button(page, 'Commit').getAttribute('class')).not.toBe('primary');
  await button(page, 'Commit').click();
  await expect.poll(dialogOf(page)).toMatch(/DeletesPool user, the old one.*Soak endsSun 10 Jan 11:/);
  await confirm(page, 'Go back');
  await button(page, 'Roll back').click();
  await expect.poll(dialogOf(page)).toContain('DeletesPool green, the new one');
  await confirm(page, 'Roll back');
  await expect
    .poll(textOf(panel(page, 'Steps')))
    .toMatch(/Uncordon user and drain greenRunningDelete pool greenTo do$/);
});

it("keeps the keyboard's focus in the list when a freeze is lifted", async () => {
  const page = await open('view=freezes');
  await order(page, 'Unfreeze typo', 'Unfreeze');
  await button(page, 'Unfreeze typo').waitFor({ state: 'detached' });
  await expect.poll(focusOf(page)).toMatch(/SECTION|MAIN/);
});
