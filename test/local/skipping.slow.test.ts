// Scenarios that are awkward for skipping, played in memory with it and without.
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Emulator } from '../../lib/emulator/emulator.ts';
import { loadScenario } from '../../lib/local/scenario.ts';
import type { JsonObject } from '../../lib/model/base/json.ts';
import { HOUR, iso, MINUTE, SECOND } from '../../lib/model/base/time.ts';
import { clusterResource, maintenanceConfiguration, poolProfile } from '../support/azure.ts';
import { EXAMPLES, play, readNight } from './played.ts';
import { imageRequest, sunday } from './scenarios.ts';

const OPENING = Date.parse(sunday('01:00'));
const after = (minutes: number): string => iso(OPENING + minutes * MINUTE);
const DAY = 24 * 60;
const notify = [{ name: 'team', format: 'webhook', url: 'https://127.0.0.1:1/' }];
const PUBLISH = { nodeImage: 'AKSUbuntu-2404gen2containerd-202701.11.0' };
const image = { at: after(-20), submit: imageRequest('image') };

function fleet(copies: number, nodes = 2): JsonObject[] {
  const resource = clusterResource({ pools: [poolProfile('system', 1), poolProfile('user', nodes)] });
  const nightly = maintenanceConfiguration({ schedule: { daily: { intervalDays: 1 } } });
  return [{ resource, maintenance: [nightly], copies, workloads: [{ name: 'web', replicas: 2 }] }];
}

/** Gives the story, and the share of the requests to the emulator that skipping left. */
async function expectSameReport(extra: JsonObject) {
  const scenario = await readNight(extra);
  const handle = vi.spyOn(Emulator.prototype, 'handle');
  const full = await play(scenario, { skips: false });
  const all = handle.mock.calls.length;
  const skipped = await play(scenario, { skips: true });
  const share = (handle.mock.calls.length - all) / all;
  handle.mockRestore();
  expect(skipped).toEqual(full);
  return { ...full, story: full.timeline.join('\n'), share };
}

it('skips polls, and still shows the progress of the minute before a view', async () => {
  const views = [7, 19.5, 38].map((minutes) => ({ at: after(minutes), observe: `after ${minutes}` }));
  const played = await expectSameReport({ clusters: fleet(1, 12), end: after(52), events: [image, ...views] });
  expect(played.views.end?.changes).toMatchObject([{ state: 'running', progress: { done: 9 } }]);
  expect(played.share).toBeLessThan(0.5);
});

it('sees a pause that comes and goes between two polls that it could skip', async () => {
  const label = (minutes: number, value: string | null) => ({
    at: after(minutes),
    label: { cluster: 'prod', nodes: ['user-5'], value },
  });
  const { views } = await expectSameReport({
    clusters: fleet(1, 6),
    events: [image, label(4.5, 'paused'), label(9.5, null)],
  });
  expect(views.end?.changes[0]?.warnings).toContainEqual(expect.objectContaining({ code: 'PausedAfterRelease' }));
});

it('meets a fault that ends by itself between two polls that it could skip', async () => {
  const fault = { cluster: 'prod', on: 'read', until: after(6), status: 429, retryAfter: 900 };
  const { views } = await expectSameReport({ events: [image, { at: after(4.5), fault }] });
  expect(views.end?.changes).toMatchObject([{ state: 'succeeded', finishedAt: after(20) }]);
});

it('leaves releases no more of the request buckets than the polls that it skips would have', async () => {
  const submit = imageRequest('image', { target: { selector: {} } });
  const views = [23.5].map((minutes) => ({ at: after(minutes), observe: `after ${minutes}` }));
  const settings = { snapshotMinutes: 240, limits: { armShare: 0.05 } };
  const { story, share } = await expectSameReport({
    settings,
    clusters: fleet(10, 3),
    end: after(120),
    events: [{ at: after(-20), submit }, ...views],
  });
  expect(story).toContain('AwaitingTurn');
  expect(share).toBeLessThan(1);
});

it('removes an old change at the same snapshot', async () => {
  const views = [-1, 1, 16].map((minutes) => ({ at: after(9 * DAY - 60 + minutes), observe: `after ${minutes}` }));
  const played = await expectSameReport({
    settings: { retentionDays: 8 },
    end: after(10 * DAY),
    events: [image, ...views],
  });
  expect(Object.values(played.views).map(({ changes }) => changes.length)).toEqual([1, 0, 0, 0]);
  expect(played.share).toBeLessThan(0.1);
});

it('tells of an aging image on the same day', async () => {
  const { story, share } = await expectSameReport({ settings: { notify, snapshotMinutes: 170 }, end: after(70 * DAY) });
  expect(story).toMatch(/NOTIFIED.*image/);
  expect(share).toBeLessThan(0.5);
});

it('takes the snapshots that a request rests on, after a change behind its back', async () => {
  const direct = { cluster: 'prod-1', action: { kind: 'patch', patch: { tags: { env: 'dev' } } } };
  const submit = imageRequest('dev', { target: { selector: { tags: { env: 'dev' } } } });
  const events = [
    { at: after(200), direct },
    { at: after(607), submit },
  ];
  const { views } = await expectSameReport({ clusters: fleet(2), end: after(DAY + 60), events });
  expect(views.end?.changes).toMatchObject([{ cluster: 'prod-1', state: 'succeeded' }]);
});

it('skips the snapshots of a fleet whose clusters take turns, once nothing more can change', async () => {
  const recovery = { cluster: 'prod-33', kind: 'restore' };
  const { share } = await expectSameReport({
    settings: { notify },
    clusters: fleet(40),
    end: after(2 * DAY),
    events: [{ at: after(300), recovery }],
  });
  expect(share).toBeLessThan(0.5);
});

it('reads the fleet again once an image is published, and upgrades to it', async () => {
  const events = [image, { at: after(300), publish: PUBLISH }, { at: after(600), submit: imageRequest('again') }];
  const { story, views, share } = await expectSameReport({ clusters: fleet(1), end: after(DAY + 90), events });
  expect(story).toContain(`AKS publishes the node image ${PUBLISH.nodeImage}`);
  expect(views.end?.clusters[0]?.pools[1]?.nodes.map((node) => node.image)).toEqual(Array(2).fill(PUBLISH.nodeImage));
  expect(share).toBeLessThan(1);
});

it('rests while changes are held, and wakes for soaks, windows, rounds and a freeze', async () => {
  const waves = [{ name: 'dev', selector: { names: ['prod-0'] }, soakHours: 29.3 }];
  const freezes = [{ name: 'sale', from: after(2 * DAY - 100), until: after(2 * DAY + 77), holdAks: true }];
  const goals = [{ name: 'images', nodeImage: 'latest', everyDays: 3.4 }];
  const events = [
    { at: after(3 * DAY - 500), publish: PUBLISH },
    { at: after(DAY + 600), observe: 'soaked' },
  ];
  const { summary, share } = await expectSameReport({
    settings: { waves, freezes, goals, snapshotMinutes: 45 },
    clusters: fleet(2),
    end: after(7 * DAY),
    events,
  });
  expect(summary?.rounds).toEqual({ images: 2 });
  expect(share).toBeLessThan(0.5);
});

it(
  'plays the example of a quarter, in which the bad image gets no further than the canary',
  { timeout: 120_000 },
  async () => {
    const scenario = await loadScenario(join(EXAMPLES, 'quarter/scenario.yaml'));
    const { views, summary } = await play(scenario);
    const onBadImage = views['bad-image']!.clusters.filter(({ pools }) =>
      pools.some(({ nodeImageVersion }) => nodeImageVersion?.endsWith('202701.25.0')),
    );
    expect([onBadImage.map(({ name }) => name), summary?.personNeeded.map(({ code }) => code)]).toEqual([
      ['sandbox'],
      ['Unhealthy'],
    ]);
    expect(views.end!.goals.map(({ behind }) => behind)).toEqual([[], [], []]);
  },
);

it('skips nothing under a pause rule', async () => {
  const pauseRules = [{ name: 'web', namespace: 'default', podLabels: { app: 'web' }, while: 'notAllReady' }];
  expect((await expectSameReport({ settings: { pauseRules }, end: after(300), events: [image] })).share).toBe(1);
});

const happenings = (cluster: string, until: string): JsonObject[] => [
  { submit: imageRequest('image', { target: { selector: {} } }) },
  { submit: imageRequest('one', { target: { cluster, pool: 'user' }, expiresAt: until }) },
  {
    submit: {
      id: 'version',
      target: { cluster },
      notBefore: until,
      action: { kind: 'kubernetesVersion', version: '1.32.1' },
    },
  },
  {
    submit: {
      id: 'proxy',
      target: { selector: {} },
      action: { kind: 'patch', patch: { properties: { httpProxyConfig: { noProxy: ['a'] } } } },
    },
  },
  {
    submit: imageRequest('swap', {
      target: { cluster, pool: 'system' },
      action: { kind: 'blueGreen', greenPool: 'green' },
    }),
  },
  { cancel: 'image' },
  { retry: 'image' },
  { freeze: { name: 'stop', until } },
  ...['paused', null].map((value) => ({ label: { cluster, nodes: ['user-2'], value } })),
  { recovery: { cluster, kind: 'restore' } },
  { direct: { cluster, pool: 'user', action: { kind: 'nodeImage' } } },
  ...[{ maxUnavailable: 0 }, null].map((pdb) => ({ budget: { cluster, workload: 'web', pdb } })),
  ...['read', 'write', 'kube'].map((on) => ({ fault: { cluster, on, until, status: 503 } })),
  { fault: { cluster, on: 'read', until, status: 429, retryAfter: 200 } },
  { publish: PUBLISH },
  { direct: { cluster, pool: 'user', action: { kind: 'abort' } } },
  { observe: until },
];

it('gives the same report for any events', { timeout: 600_000 }, async () => {
  const event = fc
    .tuple(
      fc.integer({ min: -60, max: 240 }),
      fc.integer({ min: 1, max: 90 }),
      fc.nat(1),
      fc.nat(happenings('', '').length - 1),
    )
    .map(([halfMinutes, lasts, cluster, which]): JsonObject => {
      const at = OPENING + halfMinutes * 30 * SECOND;
      return { at: iso(at), ...happenings(`prod-${cluster}`, iso(at + lasts * MINUTE))[which] };
    });
  const drawn = fc.record({
    copies: fc.constantFrom(2, 2, 3, 3, 5, 17),
    snapshotMinutes: fc.constantFrom(1, 7, 15, 15, 90),
    concurrentClusters: fc.constantFrom(1, 2, 50),
    armShare: fc.constantFrom(0.05, 0.5, 0.5),
    notified: fc.boolean(),
    viewAt: fc.integer({ min: 0, max: 120 }),
    events: fc.uniqueArray(event, { minLength: 2, maxLength: 7, selector: (each) => each.observe ?? each }),
  });
  const property = fc.asyncProperty(drawn, async ({ copies, snapshotMinutes, notified, viewAt, events, ...limits }) => {
    const settings = { snapshotMinutes, limits, notify: notified ? notify : [] };
    const all = [
      { at: after(-30), ...happenings('', '')[0] },
      { at: after(viewAt / 2), observe: 'meanwhile' },
      ...events,
    ];
    const { share } = await expectSameReport({
      settings,
      clusters: fleet(copies, 4),
      end: iso(OPENING + 5 * HOUR),
      events: all,
    });
    expect(share).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, { numRuns: Number(process.env.CASES ?? 5), endOnFailure: true });
});
