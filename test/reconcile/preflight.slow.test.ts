import { describe, expect, it } from 'vitest';
import { readKubeExport } from '../../lib/readers/kube-export.ts';
import { ask } from '../support/ask.ts';
import { maintenanceConfiguration, poolProfile } from '../support/azure.ts';
import { kubeList, kubeNodes, kubePods } from '../support/kube.ts';
import {
  errorReply,
  IMAGE,
  mon,
  NEXT_SUNDAY,
  patch,
  PROXY,
  Rig,
  type RigOptions,
  sun,
  TAG,
  toVersion,
  USER,
} from '../support/rig.ts';

const LEDGER = { name: 'ledger', nodes: ['user-0'], pdb: { minAvailable: 1 } };
const MINUTES = { surge: 2, reimage: 10, podStart: 1, controlPlane: 5 };
const pools = (count: number, user = {}) => [poolProfile('system', 1), poolProfile('user', count, user)];

describe('a budget that allows nothing', () => {
  const stuck = (options: RigOptions = {}) => Rig.start({ clusters: [{ workloads: [LEDGER] }], ...options });

  it('is named at submission, and holds the first step of all until it is fixed', async () => {
    const rig = await stuck();
    await rig.submit('c', toVersion('1.32.1'));
    expect((await rig.change('c')).blockers[1]).toMatchObject({
      code: 'PdbBlocks',
      message: expect.stringMatching(/user-0.*default\/ledger/),
    });
    await rig.until(sun('01:20'));
    rig.event('budget', { workload: 'ledger', pdb: null });
    await rig.until(sun('03:00'));
    expect([await rig.standing('c'), rig.writes[0]]).toEqual(['succeeded', '01:30 PUT 200']);
  });

  it('that appears after submission is found by the releasing pass', async () => {
    const rig = await stuck({ clusters: [{ workloads: [{ ...LEDGER, pdb: { minAvailable: 0 } }] }] });
    await rig.submit('c', PROXY);
    await rig.until(sun('00:59'));
    rig.event('budget', { workload: 'ledger', pdb: { minAvailable: 1 } });
    await rig.until(sun('02:00'));
    expect([await rig.standing('c'), rig.writes]).toEqual(['held PdbBlocks', []]);
  });

  it('and has been fixed does not slow the watch on a pause label', async () => {
    const rig = await stuck();
    rig.label(['user-0'], 'paused');
    await rig.submit('c', IMAGE, USER);
    rig.event('budget', { workload: 'ledger', pdb: null });
    await rig.until(sun('01:31'));
    rig.label(['user-0'], null);
    await rig.until(sun('01:40'));
    expect(rig.writes).toEqual(['01:32 POST user 202']);
  });

  it('is not read every minute because another change is watched', async () => {
    const rig = await stuck({ start: sun('01:00') });
    rig.label(['system-0'], 'paused');
    await rig.submit('c', IMAGE, USER);
    await rig.submit('d', IMAGE, { target: { cluster: 'prod', pool: 'system' } });
    await rig.until(sun('02:00'));
    expect(rig.requests.filter(({ url }) => url.includes('/pods')).length).toBe(6);
  });

  it('is still named after a read of the pods has failed', async () => {
    const rig = await stuck({ start: mon('00:00') });
    await rig.submit('c', IMAGE, USER);
    rig.intercept = ({ url }, next) => (url.includes('/pods') ? errorReply(500, 'Internal') : next());
    await rig.until(mon('06:01'));
    expect(await rig.standing('c')).toContain('PdbBlocks');
  });

  it('is found although a pool that does not roll has settings that make no sense', async () => {
    const batch = poolProfile('batch', 4, { upgradeSettings: { maxSurge: '50%', maxBlockedNodes: '2' } });
    const rig = await stuck({ clusters: [{ pools: [...pools(3), batch], workloads: [LEDGER] }] });
    rig.intercept = (_, next) => {
      const reply = next();
      return { ...reply, body: reply.body?.replace('"count":4', '"count":5') };
    };
    await rig.submit('c', IMAGE, USER);
    expect(await rig.standing('c')).toBe('held OutsideWindow PdbBlocks');
  });

  it('is not read again while the window is closed, unless an operator asks', async () => {
    const rig = await stuck();
    await rig.submit('c', PROXY);
    rig.event('budget', { workload: 'ledger', pdb: null });
    await rig.until(sun('00:30'));
    expect([await rig.standing('c'), rig.requests.filter(({ url }) => url.includes('/pods')).length]).toEqual([
      'held OutsideWindow PdbBlocks',
      1,
    ]);
    await rig.order('retry', 'c');
    expect(await rig.standing('c')).toBe('held OutsideWindow');
  });

  it('holds neither a harmless change nor another pool', async () => {
    const rig = await stuck();
    await rig.submit('tag', TAG);
    await rig.submit('c', IMAGE, { target: { cluster: 'prod', pool: 'system' } });
    await rig.until(sun('02:00'));
    expect([await rig.standing('tag'), await rig.standing('c')]).toEqual(['succeeded', 'succeeded']);
  });

  it('only warns under break-glass', async () => {
    const rig = await stuck();
    await rig.submit('c', IMAGE, USER);
    await rig.order('break-glass', 'c', { reason: 'CVE', until: Date.parse(sun('03:00')) });
    expect([await rig.standing('c'), await rig.warnings('c')]).toEqual(['running', ['PdbBlocks']]);
  });

  it.each([
    ['hold', 'held AccessDenied', ['PreflightIncomplete']],
    ['warn', 'held DataLoss', ['PreflightIncomplete']],
  ])('that cannot be read, under preflight: %s, leaves the change %s', async (preflight, standing, warnings) => {
    const rig = await stuck({ start: sun('01:00'), settings: { defaults: { preflight } } });
    rig.intercept = ({ url }, next) => (url.includes('disruptionbudgets') ? errorReply(403, 'Forbidden') : next());
    await rig.submit('c', IMAGE, USER);
    expect([await rig.standing('c'), await rig.warnings('c')]).toEqual([standing, warnings]);
  });
});

it('holds for a pod that a finalizer has kept for days, and names both', async () => {
  const heard = { status: { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: sun('00:00') }] } };
  const metadata = { deletionTimestamp: '2027-01-02T12:00:00Z', finalizers: ['example.com/keep'] };
  const kube = readKubeExport(
    kubeList(
      kubeNodes(3, () => heard),
      kubePods('job', [1], { metadata }),
    ),
    'kubectl.json',
  );
  const rig = await Rig.start({ start: sun('01:00'), clusters: [{ kube }] });
  await rig.submit('c', IMAGE, USER);
  expect([rig.writes, (await rig.change('c')).blockers]).toMatchObject([
    [],
    [{ code: 'PodTerminating', remedy: expect.stringMatching(/shop\/job-0.*example.com\/keep/) }],
  ]);
});

describe('fit', () => {
  const slow = (count: number, options: RigOptions = {}) =>
    Rig.start({
      aks: { minutes: MINUTES },
      settings: { minutes: MINUTES },
      clusters: [{ pools: pools(count) }],
      ...options,
    });

  it.each([
    [sun('01:38'), 'running', null],
    [sun('01:39'), 'held WontFit', NEXT_SUNDAY],
  ])('of 202 minutes at %s is %s', async (start, standing, nextChanceAt) => {
    const rig = await slow(20, { start });
    await rig.submit('c', IMAGE, USER);
    expect([await rig.standing('c'), await rig.change('c')]).toMatchObject([
      standing,
      { nextChanceAt, forecast: { minutes: 202, basis: 'configured' } },
    ]);
  });

  it('that never comes names the surge that would do, and goes once the pool has it', async () => {
    const rig = await slow(30);
    await rig.submit('c', IMAGE, USER);
    expect(await rig.change('c')).toMatchObject({
      nextChanceAt: null,
      blockers: [{}, { code: 'NeverFits', remedy: expect.stringContaining('maxSurge to 2') }],
    });
    await rig.submit('surge', patch({ upgradeSettings: { maxSurge: '2' } }), USER);
    await rig.until(sun('05:00'));
    expect(await rig.change('c')).toMatchObject({ state: 'succeeded', releasedAt: sun('01:00'), forecast: null });
  });

  it('counts occurrences that touch as one', async () => {
    const windows = [maintenanceConfiguration({ schedule: { daily: { intervalDays: 1 } }, durationHours: 24 })];
    const rig = await slow(30, { start: sun('00:30'), clusters: [{ pools: pools(30), windows }] });
    await rig.submit('c', IMAGE, USER);
    expect(await rig.standing('c')).toBe('running');
  });

  it('is not judged for a change that needs no window', async () => {
    const rig = await slow(30);
    await rig.submit('c', IMAGE, { ...USER, when: 'policy' });
    expect([await rig.standing('c'), await rig.warnings('c')]).toEqual(['running', []]);
  });

  it('by a guess that overruns a little only warns, and holds once a release has calibrated the pool', async () => {
    const rig = await slow(10, { start: sun('04:30'), settings: {}, clusters: [{ pools: pools(10) }] });
    await rig.submit('first', IMAGE, USER);
    expect([await rig.change('first'), await rig.warnings('first')]).toMatchObject([
      { state: 'running', forecast: { minutes: 53, basis: 'assumed' } },
      ['WontFit'],
    ]);
    await rig.until('2027-01-17T03:30:00Z');
    await rig.submit('second', patch({ securityProfile: { enableVTPM: true } }), USER);
    expect([await rig.standing('second'), (await rig.change('second')).forecast]).toMatchObject([
      'held WontFit',
      { minutes: 102, basis: 'calibrated' },
    ]);
  });

  it.each([
    ['late in the window', 30, '04:50', [], NEXT_SUNDAY],
    ['that fits no window', 80, '02:01', [], NEXT_SUNDAY],
    ['after a freeze', 30, '01:00', [{ name: 'f', from: sun('00:00'), until: sun('04:50') }], NEXT_SUNDAY],
    [
      'where a freeze halves every window',
      80,
      '03:31',
      [{ name: 'f', cron: '0 1 * * 0', durationHours: 2 }],
      '2027-01-17T03:00:00Z',
    ],
  ])('by a guess %s waits for an opening, as the dry run says', async (_, count, time, freezes, opening) => {
    const warnings = count > 50 ? ['NeverFits'] : [];
    const rig = await slow(count, { start: sun(time), settings: { freezes } });
    const { json } = await ask(rig, 'dry-run', { id: 'c', action: IMAGE, ...USER });
    expect(JSON.stringify(json)).toContain(`"startsAt":"${opening}"`);
    await rig.submit('c', IMAGE, USER);
    await rig.until(sun('04:55'));
    expect([await rig.standing('c'), (await rig.change('c')).nextChanceAt, await rig.warnings('c')]).toEqual([
      'held WontFit',
      opening,
      warnings,
    ]);
    rig.clock.advanceTo(Date.parse(opening) - 60_000);
    await rig.until(opening);
    expect(await rig.standing('c')).toBe('running');
  });

  it('is not lost for good to one slow night', async () => {
    const aks = { minutes: { ...MINUTES, reimage: 60 } };
    const rig = await slow(5, { start: sun('01:00'), aks });
    await rig.submit('first', IMAGE, USER);
    await rig.until('2027-01-17T01:00:00Z');
    await rig.submit('second', patch({ securityProfile: { enableVTPM: true } }), USER);
    expect([await rig.standing('second'), (await rig.change('second')).forecast]).toMatchObject([
      'running',
      { minutes: 52, minutesRange: { most: 302 } },
    ]);
  });

  it('keeps a calibration beside a small pool that has none', async () => {
    const rig = await slow(20, { start: sun('01:00'), settings: {}, clusters: [{ pools: pools(20) }] });
    await rig.submit('first', IMAGE, USER);
    await rig.until('2027-01-17T03:00:00Z');
    await rig.submit('second', PROXY);
    expect([await rig.standing('second'), (await rig.change('second')).forecast?.basis]).toEqual([
      'held WontFit',
      'calibrated',
    ]);
  });

  it('holds in the last occurrence too', async () => {
    const windows = [maintenanceConfiguration({ notAllowedDates: [{ start: '2027-01-11', end: '2030-01-01' }] })];
    const rig = await slow(20, { start: sun('04:00'), clusters: [{ pools: pools(20), windows }] });
    await rig.submit('c', IMAGE, USER);
    expect([await rig.standing('c'), rig.writes]).toEqual(['held NeverFits', []]);
  });

  it('is not changed by a patch of the surge that falls due with it', async () => {
    const rig = await slow(30, { clusters: [{ pools: pools(30, { upgradeSettings: { maxSurge: '5' } }) }] });
    await rig.submit('c', patch({ securityProfile: { enableVTPM: true } }), USER);
    await rig.submit('d', patch({ upgradeSettings: { maxSurge: '1' } }), { ...USER, notBefore: sun('01:00') });
    await rig.until(sun('05:00'));
    expect([(await rig.change('c')).finishedAt, await rig.standing('d')]).toEqual([sun('02:02'), 'succeeded']);
  });

  it('is a guess when a broken-off reimage is retried', async () => {
    const workloads = [{ ...LEDGER, nodes: ['user-14'], pdb: null }];
    const rig = await slow(15, { clusters: [{ pools: pools(15), workloads }] });
    await rig.submit('c', patch({ securityProfile: { enableVTPM: true } }), USER);
    await rig.until(sun('01:05'));
    rig.event('budget', { workload: 'ledger', pdb: { minAvailable: 1 } });
    await rig.until(sun('04:00'));
    rig.event('budget', { workload: 'ledger', pdb: null });
    await rig.order('retry', 'c');
    expect([await rig.standing('c'), await rig.warnings('c')]).toEqual(['held WontFit', ['ResumesOperation']]);
    expect((await rig.change('c')).forecast?.basis).toBe('assumed');
  });

  it('forecasts the end of a change that spans two windows', async () => {
    const rig = await slow(20, { start: sun('03:00') });
    await rig.submit('c', toVersion('1.32.1'));
    const { forecast } = await rig.change('c');
    await rig.until(sun('06:00'));
    // The week between holds nothing but snapshots.
    rig.clock.advanceTo(Date.parse('2027-01-17T00:00:00Z'));
    await rig.until('2027-01-17T06:00:00Z');
    expect([forecast?.finishesAt, (await rig.change('c')).finishedAt]).toEqual([
      '2027-01-17T04:22:00Z',
      '2027-01-17T04:22:00Z',
    ]);
  });
});

it('holds when pods cannot be listed in time, and from the third time in a row goes once a person accepts that', async () => {
  const rig = await Rig.start();
  await rig.submit('c', PROXY);
  await rig.until(sun('00:59'));
  rig.intercept = ({ url }, next) => {
    if (url.includes('/pods')) rig.clock.advanceTo(rig.clock.now() + 46_000);
    return next();
  };
  await rig.until(sun('01:00'));
  expect(await rig.standing('c')).toBe('held StateUnknown');
  await rig.until(sun('01:10'));
  expect(await rig.standing('c')).toBe('held DataLoss');
  await rig.order('accept', 'c', { code: 'DataLoss' });
  await rig.until(sun('01:20'));
  expect([await rig.standing('c'), await rig.warnings('c')]).toEqual(['running', ['PreflightIncomplete']]);
});
