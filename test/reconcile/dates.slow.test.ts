import { describe, expect, it } from 'vitest';
import { forecastView } from '../../lib/api/views/dry-run.ts';
import { timelineView } from '../../lib/api/views/timeline.ts';
import { changesView } from '../../lib/api/views/views.ts';
import { DAY } from '../../lib/model/base/time.ts';
import { dryRun } from '../../lib/reconcile/ask/dry-run.ts';
import { ownDates } from '../../lib/reconcile/queries/dates.ts';
import { fleetOverview } from '../../lib/reconcile/queries/overview.ts';
import { findChanges, withDates } from '../../lib/reconcile/queries/queries.ts';
import { pageOfTimelines } from '../../lib/reconcile/queries/timeline.ts';
import { applyCommand } from '../../lib/reconcile/commands/commands.ts';
import { maintenanceConfiguration } from '../support/azure.ts';
import {
  CA,
  errorReply,
  IMAGE,
  isWrite,
  mon,
  patch,
  PROXY,
  RARE_SNAPSHOTS,
  Rig,
  sat,
  sun,
  TAG,
  USER,
} from '../support/rig.ts';

const jan = (day: number, time: string) => `2027-01-${day}T${time}:00Z`;
const NIGHTLY = [maintenanceConfiguration({ schedule: { daily: { intervalDays: 1 } } })];
const TUESDAY = [maintenanceConfiguration({ schedule: { weekly: { intervalWeeks: 1, dayOfWeek: 'Tuesday' } } })];
const ALL = { target: { selector: {} } };
const LEDGER = { name: 'ledger', nodes: ['user-0'], pdb: { minAvailable: 1 } };

async function shown(rig: Rig, id: string, cluster = 'prod') {
  const { changes } = changesView(await withDates(rig.runtime, await findChanges(rig.runtime, id, { cluster })));
  return { ...changes[0]!, remedies: changes[0]!.blockers.map(({ remedy }) => remedy) };
}

const calls = async (rig: Rig) => (await fleetOverview(rig.runtime)).needsPerson.map(({ code }) => code);

/** The canary's window is on Tuesday, and production's every night. */
const waved = (wave: object = {}, dev: object = {}, settings: object = {}) =>
  Rig.start({
    settings: {
      waves: [{ name: 'dev', selector: { names: ['dev'] }, soakHours: 24, ...wave }],
      ...RARE_SNAPSHOTS,
      ...settings,
    },
    clusters: [{ windows: NIGHTLY }, { name: 'dev', windows: TUESDAY, ...dev }],
  });

describe('a later wave', () => {
  it('is expected after the wave before and its soak, in every view, and goes then', async () => {
    const rig = await waved();
    await rig.submit('proxy', PROXY, ALL);
    const change = await shown(rig, 'proxy');
    // The canary ends at 01:31 on Tuesday, so its soak ends inside Wednesday's window.
    const start = jan(13, '01:31');
    expect(change).toMatchObject({ nextChanceAt: sun('01:00'), expectedAt: start, needsPerson: false });
    expect(change.remedies[0]).toMatch(/^Nothing to do/);
    const { next } = await fleetOverview(rig.runtime);
    expect(next.items.map(({ cluster, expectedAt }) => [cluster, expectedAt])).toEqual([
      ['dev', jan(12, '01:00')],
      ['prod', start],
    ]);
    const span = { start: rig.clock.now(), end: rig.clock.now() + 7 * DAY };
    const { clusters } = timelineView(await pageOfTimelines(rig.runtime, { cluster: 'prod' }, span), span);
    expect(clusters[0]!.releases).toMatchObject([{ start, end: change.expectedEndAt }]);

    await rig.until(jan(12, '01:10'));
    expect((await shown(rig, 'proxy')).expectedAt).toBe(start);
    await rig.until(jan(13, '05:00'));
    expect(await shown(rig, 'proxy')).toMatchObject({
      releasedAt: start,
      finishedAt: change.expectedEndAt,
      expectedAt: null,
    });
  });

  it.each([
    ['needs a person', {}, { workloads: [LEDGER] }],
    ['is promoted by hand', { promote: 'manual' }, {}],
  ])('has no date, and is not told that there is nothing to do, while the wave before %s', async (_, wave, dev) => {
    const rig = await waved(wave, dev);
    await rig.submit('proxy', PROXY, ALL);
    const { expectedAt, needsPerson, remedies } = await shown(rig, 'proxy');
    expect([expectedAt, needsPerson, remedies[0]]).toEqual([
      null,
      false,
      'This ends by itself, but what it waits for has no date',
    ]);
  });

  it.each([
    ['auto', sun('01:39'), sun('02:39')],
    ['manual', null, null],
  ])('follows a blue-green change whose commit is %s, also through its soak', async (commit, end, start) => {
    const rig = await waved({ soakHours: 1 }, { windows: NIGHTLY });
    const swap = { kind: 'blueGreen', greenPool: 'green', batchSize: 3, soakMinutes: 30, commit };
    await rig.submit('swap', swap, { target: { selector: {}, pool: 'user' } });
    for (const time of ['00:00', '01:30']) {
      await rig.until(sun(time));
      const [dev, prod] = [await shown(rig, 'swap', 'dev'), await shown(rig, 'swap')];
      expect([dev.expectedEndAt, prod.expectedAt]).toEqual([end, start]);
    }
  });

  it('does not wait for a cluster that is stopped', async () => {
    const rig = await Rig.start({
      settings: { waves: [{ name: 'dev', selector: { names: ['dev', 'off'] } }] },
      clusters: [{}, { name: 'dev' }, { name: 'off', properties: { powerState: { code: 'Stopped' } } }],
    });
    await rig.submit('proxy', PROXY, ALL);
    expect((await shown(rig, 'proxy')).expectedAt).toBe(sun('01:31'));
  });

  it('needs a person if it will expire before its turn, though its own window comes in time', async () => {
    const rig = await waved();
    await rig.submit('proxy', PROXY, { ...ALL, expiresAt: jan(12, '12:00') });
    expect(await shown(rig, 'proxy')).toMatchObject({ expectedAt: null, needsPerson: true });
    expect((await shown(rig, 'proxy', 'dev')).needsPerson).toBe(false);
    expect(await calls(rig)).toEqual(['ExpiresFirst']);
  });

  it('has the same date in the reply to a command on it alone', async () => {
    const rig = await waved();
    await rig.submit('proxy', PROXY, ALL);
    const found = await findChanges(rig.runtime, 'proxy', { cluster: 'prod' });
    const { changes } = changesView(await withDates(rig.runtime, found, ownDates));
    expect(changes[0]!.expectedAt).toBe(jan(13, '01:31'));
  });

  it('loses its date in the reply to a suspend, before any member has heard of it', async () => {
    const rig = await Rig.start({ clusters: Array.from({ length: 60 }, (_, index) => ({ name: `c${index}` })) });
    await rig.submit('proxy', PROXY, ALL);
    await rig.until(sat('23:20'));
    await applyCommand(rig.runtime, 'suspend', 'proxy', { by: 'ops', reason: 'Wait' });
    const found = await withDates(rig.runtime, await findChanges(rig.runtime, 'proxy'), ownDates);
    expect(new Set(changesView(found).changes.map(({ expectedAt }) => expectedAt))).toEqual(new Set([null]));
  });
});

describe('a date', () => {
  it('counts the slots that other requests will take', async () => {
    const rig = await Rig.start({ settings: { limits: { concurrentClusters: 1 } }, clusters: [{ name: 'a' }, {}] });
    await rig.submit('first', PROXY, { target: { cluster: 'a' } });
    await rig.submit('second', PROXY);
    const { expectedAt } = await shown(rig, 'second');
    await rig.until(sun('03:00'));
    expect([expectedAt, (await shown(rig, 'second')).releasedAt]).toEqual([sun('01:31'), sun('01:31')]);
  });

  it('is the same for changes that share a request, and later for one on the same field', async () => {
    const rig = await Rig.start();
    await rig.submit('proxy', PROXY);
    await rig.submit('ca', CA);
    await rig.submit('again', patch({ httpProxyConfig: { noProxy: ['localhost', 'vault.example', 'b'] } }));
    const expected = (await rig.list()).changes.map(({ expectedAt }) => expectedAt);
    await rig.until(sun('03:00'));
    expect(expected).toEqual([sun('01:00'), sun('01:00'), sun('01:31')]);
    expect((await rig.list()).changes.map(({ releasedAt }) => releasedAt)).toEqual(expected);
  });

  it('is of the next step while one runs', async () => {
    const rig = await Rig.start({ start: sun('01:00') });
    await rig.submit('image', IMAGE);
    expect(await shown(rig, 'image')).toMatchObject({ state: 'running', expectedAt: sun('01:08') });
  });

  it('is not "now" for as long as a step overruns', async () => {
    const rig = await Rig.start({ start: sun('01:00'), aks: { minutes: { reimage: 60 } } });
    await rig.submit('c', IMAGE);
    const datesAt = async (time: string) => {
      await rig.until(sun(time));
      const { expectedAt, expectedEndAt } = await shown(rig, 'c');
      return [expectedAt, expectedEndAt].map((each) => each !== null);
    };
    expect([await datesAt('01:05'), await datesAt('01:40')]).toEqual([
      [true, true],
      [false, false],
    ]);
  });

  it('is not given for the next step of a running member, once its rollout has halted', async () => {
    const rig = await Rig.start({ start: sun('01:00'), clusters: [{}, { name: 'late', windows: TUESDAY }] });
    await rig.submit('image', IMAGE, { ...ALL, expiresAt: sun('01:02') });
    expect((await shown(rig, 'image')).expectedAt).toBe(sun('01:08'));
    await rig.until(sun('01:04'));
    expect(await shown(rig, 'image')).toMatchObject({ state: 'running', expectedAt: null, expectedEndAt: null });
  });

  it('is kept through a failed read while its window is closed, and is not "now" through an outage in it', async () => {
    const rig = await Rig.start();
    await rig.submit('proxy', PROXY);
    rig.intercept = ({ url }, next) => (url.includes('/api/v1/nodes') ? errorReply(503, 'Down') : next());
    await rig.until(sun('00:00'));
    expect((await shown(rig, 'proxy')).expectedAt).toBe(sun('01:00'));
    await rig.until(sun('02:00'));
    expect([await rig.standing('proxy'), (await shown(rig, 'proxy')).expectedAt]).toEqual(['held StateUnknown', null]);
  });

  it('is not promised in shadow mode, which calls no person however many windows pass', async () => {
    const rig = await Rig.start({ settings: { mode: 'shadow', ...RARE_SNAPSHOTS } });
    await rig.submit('proxy', PROXY);
    await rig.until(sun('06:00'));
    expect(await shown(rig, 'proxy')).toMatchObject({ expectedAt: null, needsPerson: false });
  });

  it('comes at once when a large fleet has a new rollout, and is then kept', async () => {
    const clusters = Array.from({ length: 101 }, (_, index) => ({ name: index === 0 ? 'dev' : `c${index}` }));
    const rig = await Rig.start({ clusters, settings: { waves: [{ name: 'dev', selector: { names: ['dev'] } }] } });
    await rig.until(sat('23:16'));
    await rig.submit('proxy', PROXY, { target: { selector: { names: ['dev', 'c1'] } } });
    await rig.until(sat('23:22'));
    expect((await shown(rig, 'proxy', 'c1')).expectedAt).toBe(sun('01:31'));
    await rig.until(sat('23:25'));
    expect((await shown(rig, 'proxy', 'c1')).expectedAt).toBe(sun('01:31'));
    expect((await rig.runtime.store.dates.read())?.asOf).toBe(Date.parse(sat('23:22')));
  });
});

describe('a person', () => {
  it('is needed for a pause once it has cost a whole window, and until it is lifted', async () => {
    const rig = await Rig.start({ clusters: [{ windows: NIGHTLY }], settings: RARE_SNAPSHOTS });
    rig.label(['user-1'], 'paused');
    await rig.submit('image', IMAGE, USER);
    await rig.until(sun('04:59'));
    expect(await shown(rig, 'image')).toMatchObject({ expectedAt: null, needsPerson: false });
    await rig.until(sun('05:00'));
    const { needsPerson, remedies } = await shown(rig, 'image');
    expect([needsPerson, await calls(rig)]).toEqual([true, ['NodesPaused']]);
    expect(remedies[0]).toBe('This ends by itself, but it is also held by NodesPaused');
    rig.label(['user-1'], null);
    await rig.until(sun('08:00'));
    expect(await shown(rig, 'image')).toMatchObject({ expectedAt: mon('01:00'), needsPerson: false });
  });

  it('is not needed for a pause in a window that a freeze took anyway', async () => {
    const freezes = [{ name: 'sale', from: sat('00:00'), until: sun('06:00') }];
    const rig = await Rig.start({ clusters: [{ windows: NIGHTLY }], settings: { freezes, ...RARE_SNAPSHOTS } });
    rig.label(['user-1'], 'paused');
    await rig.submit('image', IMAGE, USER);
    await rig.until(sun('12:00'));
    expect(await calls(rig)).toEqual([]);
    await rig.until(mon('05:00'));
    expect(await calls(rig)).toEqual(['NodesPaused']);
  });

  it('is needed for nodes that AKS has skipped through a whole window', async () => {
    const rig = await Rig.start({
      aks: { honoursPauseLabel: true },
      clusters: [{ windows: NIGHTLY }],
      settings: { defaults: { pausedNodes: 'skip' }, ...RARE_SNAPSHOTS },
    });
    rig.label(['user-1'], 'paused');
    await rig.submit('image', IMAGE, USER);
    await rig.until(sun('12:00'));
    expect([await rig.standing('image'), await calls(rig)]).toEqual(['waiting NodesPaused', []]);
    await rig.until(mon('08:00'));
    expect(await calls(rig)).toEqual(['NodesPaused']);
  });

  it('is needed for a change that will expire, and for one that has, until it is given up', async () => {
    const rig = await Rig.start();
    await rig.submit('proxy', PROXY, { expiresAt: sun('00:30') });
    expect((await shown(rig, 'proxy')).remedies).toEqual(['This ends by itself, but it will expire first']);
    expect(await calls(rig)).toEqual(['ExpiresFirst']);
    await rig.until(sun('00:30'));
    expect([(await shown(rig, 'proxy')).needsPerson, await calls(rig)]).toEqual([true, ['Expired']]);
    await rig.order('cancel', 'proxy');
    expect([(await shown(rig, 'proxy')).needsPerson, await calls(rig)]).toEqual([false, []]);
  });

  it.each([
    ['AccessDenied', 403, 'AuthorizationFailed'],
    ['RemovedApis', 400, 'UpgradeBlockedOnDeprecatedAPIUsage'],
  ])('is still needed by day for %s that has cost a window, until a retry', async (code, status, error) => {
    const rig = await Rig.start({ clusters: [{ windows: NIGHTLY }], settings: RARE_SNAPSHOTS });
    rig.intercept = (request, next) => (isWrite(request) ? errorReply(status, error) : next());
    await rig.submit('proxy', PROXY);
    await rig.until(sun('20:00'));
    const { expectedAt, needsPerson, remedies } = await shown(rig, 'proxy');
    expect([expectedAt, needsPerson, await calls(rig)]).toEqual([null, true, [code]]);
    expect(remedies).toEqual([`This ends by itself, but its last write met ${code}`]);
    await rig.order('retry', 'proxy');
    expect(await shown(rig, 'proxy')).toMatchObject({ expectedAt: mon('01:00'), needsPerson: false });
  });

  it('is not needed for a change that only waits for its time', async () => {
    const rig = await Rig.start();
    await rig.submit('tag', TAG, { notBefore: mon('09:00') });
    expect(await shown(rig, 'tag')).toMatchObject({ expectedAt: mon('09:00'), needsPerson: false });
  });
});

describe('"Nothing to do"', () => {
  it('is said by no view of a change that a budget holds too', async () => {
    const rig = await Rig.start({ clusters: [{ workloads: [LEDGER] }] });
    const run = await dryRun(rig.runtime, { target: { cluster: 'prod' }, action: PROXY });
    await rig.submit('proxy', PROXY);
    const views = [
      run.kind === 'accepted' && forecastView(run),
      await shown(rig, 'proxy'),
      await fleetOverview(rig.runtime),
    ];
    for (const { blockers, held } of views as never[]) {
      expect(JSON.stringify(blockers ?? held)).toContain('This ends by itself, but it is also held by PdbBlocks');
      expect(JSON.stringify(blockers ?? held)).not.toContain('Nothing to do');
    }
  });

  it('is not kept as the remedy for a missed window', async () => {
    const rig = await Rig.start({ settings: RARE_SNAPSHOTS });
    rig.intercept = (request, next) => (isWrite(request) ? errorReply(409, 'OperationNotAllowed') : next());
    await rig.submit('proxy', PROXY);
    await rig.until(sun('01:01'));
    const [change] = (await findChanges(rig.runtime, 'proxy')).changes;
    expect(change!.blockers[0]!.remedy).toMatch(/^Nothing to do/);
    expect(change!.missedWindows?.cause?.remedy).toBe('Find out why that lasts');
  });

  it('is not said of a change whose last pool has a paused node', async () => {
    const rig = await Rig.start();
    rig.label(['user-1'], 'paused');
    await rig.submit('image', IMAGE);
    expect(await shown(rig, 'image')).toMatchObject({
      expectedAt: sun('01:00'),
      expectedEndAt: null,
      remedies: ['This ends by itself, but NodesPaused would hold a later step'],
    });
  });
});
