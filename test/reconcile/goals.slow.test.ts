import { describe, expect, it } from 'vitest';
import { valueAt } from '../../lib/model/base/json.ts';
import { pursueGoals } from '../../lib/reconcile/goals/pursue.ts';
import { runOn } from '../cli/in-process.ts';
import { NEW_IMAGE, OLD_IMAGE, poolProfile } from '../support/azure.ts';
import { call } from '../support/call.ts';
import {
  fleetWith,
  goalOf,
  IMAGES,
  jan,
  NEWER_IMAGE,
  noProxy,
  redeploy,
  standings,
  VAULT,
  writesOf,
} from '../support/goals.ts';
import { errorReply, isWrite, type Rig, sun } from '../support/rig.ts';
import { listener } from './notify/notified.ts';

const images = (rig: Rig) => rig.emulator.clusters().map(({ pools }) => pools[0]!.nodeImageVersion);
const versions = (rig: Rig) =>
  rig.emulator.clusters().map(({ resource }) => valueAt(resource, 'properties', 'currentKubernetesVersion'));
const publish = (rig: Rig, what: object = { nodeImage: NEWER_IMAGE }) => rig.emulator.apply({ publish: what });
const lags = async (rig: Rig) => (await goalOf(rig)).lags.map(({ cluster, code }) => `${cluster} ${code}`);
const CURRENT = { pools: [poolProfile('system', 1, { nodeImageVersion: NEW_IMAGE })] };

describe('rounds', () => {
  it('take the canary and then the rest to the latest image, and then rest', async () => {
    const rig = await fleetWith([IMAGES]);
    expect(await goalOf(rig)).toMatchObject({ met: 0, behind: ['dev', 'prod'], round: 'g-1' });
    await rig.until(jan(12, '06:00'));
    expect([await standings(rig), images(rig)]).toEqual([
      ['g-1 dev succeeded', 'g-1 prod succeeded'],
      [NEW_IMAGE, NEW_IMAGE],
    ]);
    expect(await goalOf(rig)).toMatchObject({ met: 2, behind: [], round: 'g-1' });
    expect((await rig.change('g-1')).goal).toBe('g');
  });

  it('are not among the requests to submit again', async () => {
    expect((await call(await fleetWith([IMAGES]), 'requests')).json.requests).toEqual([]);
  });

  it('are never empty', async () => {
    const rig = await fleetWith([IMAGES], { dev: CURRENT, prod: CURRENT });
    expect([await standings(rig), await goalOf(rig)]).toMatchObject([[], { met: 2, round: null }]);
  });

  it('open everyDays apart', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 2 }]);
    await rig.until(sun('12:00'));
    publish(rig);
    await rig.until(jan(12, '00:00'));
    expect([(await goalOf(rig)).round, await lags(rig)]).toEqual(['g-1', ['dev AwaitingRound', 'prod AwaitingRound']]);
    await rig.until(jan(12, '06:00'));
    expect([(await goalOf(rig)).round, images(rig)]).toEqual(['g-2', [NEWER_IMAGE, NEWER_IMAGE]]);
  });

  it('open once though two instances look at the same moment', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 0 }], { dev: CURRENT, prod: CURRENT });
    publish(rig);
    await Promise.all([rig.instance(), rig.instance()].map((runtime) => pursueGoals(runtime, [])));
    await rig.until(sun('06:00'));
    expect(await standings(rig)).toEqual(['g-1 dev succeeded', 'g-1 prod succeeded']);
  });

  it("go round an id that somebody's own request has taken", async () => {
    const rig = await fleetWith([IMAGES], { dev: CURRENT, prod: CURRENT });
    await rig.submit('g-1', { kind: 'patch', patch: { tags: { team: 'a' } } });
    publish(rig);
    await rig.until(sun('06:00'));
    expect(await goalOf(rig)).toMatchObject({ met: 2, round: 'g-2' });
  });

  it('go on without a production cluster that is stuck', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 0 }], { more: [{ name: 'stuck' }] });
    rig.event('label', { cluster: 'stuck', nodes: ['system-0'], value: 'paused' });
    await rig.until(sun('12:00'));
    publish(rig);
    await rig.until(jan(11, '06:00'));
    expect([images(rig), await lags(rig)]).toEqual([[NEWER_IMAGE, NEWER_IMAGE, OLD_IMAGE], ['stuck NodesPaused']]);
  });

  it('ask for the person whom an earlier change in their way needs', async () => {
    const rig = await fleetWith([IMAGES], { dev: CURRENT, prod: CURRENT });
    publish(rig);
    await rig.submit('own', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
    await rig.order('suspend', 'own');
    await rig.until(sun('03:00'));
    expect((await goalOf(rig)).lags[0]).toMatchObject({
      code: 'Suspended',
      needsPerson: true,
      command: 'tidegate resume own',
    });
  });

  it('write nothing in shadow mode', async () => {
    const rig = await fleetWith([IMAGES], { settings: { mode: 'shadow' } });
    await rig.until(sun('03:00'));
    expect([rig.writes, (await standings(rig))[0]]).toEqual([[], 'g-1 dev held ShadowMode']);
  });

  it('leave out and name a cluster that cannot take one, and ask a person once', async () => {
    const ops = await listener('ops', { events: ['operatorNeeded'] });
    const odd = { name: 'odd', properties: { apiServerAccessProfile: { authorizedIPRanges: ['10.0.0.0/8'] } } };
    const two = { properties: { apiServerAccessProfile: { authorizedIPRanges: ['10.0.0.0/8', '1.2.3.4/32'] } } };
    const rig = await fleetWith([{ name: 'g', remove: { properties: odd.properties } }], {
      dev: two,
      prod: two,
      more: [odd],
      settings: { notify: [ops.entry] },
    });
    await rig.until(sun('06:00'));
    expect(ops.rolloutNotifications()).toMatchObject([
      {
        title: 'The goal g needs a person for 1 cluster',
        lines: [expect.stringMatching(/^odd: It cannot take/), expect.any(String)],
      },
    ]);
    expect(await goalOf(rig)).toMatchObject({
      met: 2,
      lags: [{ cluster: 'odd', code: 'LeftOut', needsPerson: true, why: expect.stringContaining('every address') }],
    });
  });
});

describe('the canary', () => {
  it('is not passed by an image that came out minutes before, in a round that it has no part in', async () => {
    const dev = { pools: [poolProfile('system', 1, { nodeImageVersion: NEW_IMAGE })] };
    const rig = await fleetWith([IMAGES], { dev, soakHours: 0, settings: { snapshotMinutes: 45 } });
    await rig.until(sun('00:55'));
    rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
    // Otherwise a release reads the image again anyway.
    rig.intercept = ({ url }, next) => (url.includes('upgradeProfiles') ? errorReply(429, 'Busy') : next());
    await rig.until(sun('01:05'));
    expect([await standings(rig), rig.writes]).toEqual([['g-1 prod held StateUnknown'], []]);
  });

  it('gets a newer image at once, and production waits for its soak', async () => {
    const rig = await fleetWith([IMAGES], { soakHours: 20 });
    await rig.until(sun('12:00'));
    publish(rig);
    await rig.until(jan(11, '06:00'));
    expect([images(rig), await lags(rig)]).toEqual([[NEWER_IMAGE, OLD_IMAGE], ['prod ImageNotSoaked']]);
    await rig.until(jan(12, '06:00'));
    expect(writesOf(rig)).toEqual(['10 01:00 dev', '11 01:00 dev', '12 01:00 prod']);
  });

  it("still comes first when production's wave is renamed during a round", async () => {
    const waves = (name: string) => [
      { name: 'dev', selector: { names: ['dev'] }, soakHours: 20 },
      { name, selector: { names: ['prod'] } },
    ];
    const rig = await fleetWith([IMAGES], { settings: { waves: waves('prod') } });
    await rig.until(sun('12:00'));
    redeploy(rig, { waves: waves('production') });
    await rig.until(jan(11, '00:30'));
    publish(rig);
    await rig.until(jan(13, '06:00'));
    expect(writesOf(rig)).toEqual(['10 01:00 dev', expect.stringContaining('dev'), '12 01:00 prod']);
  });

  it('still comes first for the next pool when the goal is removed halfway', async () => {
    const rig = await fleetWith([IMAGES], {
      soakHours: 20,
      prod: { pools: [poolProfile('system', 1), poolProfile('user', 1)] },
    });
    await rig.until(jan(11, '01:02'));
    redeploy(rig, { goals: [] });
    publish(rig);
    await rig.until(jan(11, '06:00'));
    expect(rig.emulator.clusters()[1]!.pools[1]!.nodeImageVersion).toBe(OLD_IMAGE);
  });

  it('lets the rest go at the very end of a soak that no snapshot falls on', async () => {
    const rig = await fleetWith([IMAGES], { soakHours: 0.3, dev: CURRENT });
    await rig.until(sun('04:00'));
    expect(writesOf(rig)).toEqual(['10 01:08 prod']);
  });

  it('soaks what it already had, though it is no member of the round', async () => {
    const rig = await fleetWith([IMAGES], { soakHours: 20, dev: CURRENT });
    await rig.until(jan(11, '06:00'));
    expect([await standings(rig), writesOf(rig)]).toEqual([['g-1 prod succeeded'], ['11 01:00 prod']]);
  });

  it('still comes first while its own latest image cannot be read', async () => {
    const rig = await fleetWith([IMAGES], { soakHours: 20, dev: { ...CURRENT, location: 'japaneast' } });
    await rig.until(sun('00:55'));
    rig.intercept = (request, next) =>
      /\/dev\/.*upgradeProfiles/i.test(request.url) ? errorReply(403, 'AuthorizationFailed') : next();
    await rig.until(sun('12:00'));
    publish(rig);
    await rig.until(jan(11, '06:00'));
    expect(images(rig)).toEqual([NEW_IMAGE, OLD_IMAGE]);
  });

  it('stops the goal when an image breaks it, until that is undone and another comes out', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 0 }], {
      dev: { workloads: [{ name: 'shop', failsOnImage: NEW_IMAGE }] },
    });
    await rig.until(sun('04:00'));
    expect([await lags(rig), writesOf(rig)]).toEqual([['prod Unhealthy'], ['10 01:00 dev']]);
    await call(rig, 'changes/g-1/undo', {});
    await rig.until(jan(11, '06:00'));
    expect([images(rig), await lags(rig)]).toEqual([
      [OLD_IMAGE, OLD_IMAGE],
      ['dev LeftOut', 'prod LeftOut'],
    ]);
    publish(rig);
    await rig.until(jan(12, '06:00'));
    expect(images(rig)).toEqual([NEWER_IMAGE, NEWER_IMAGE]);
  });

  it('holds the goal while another request has left it unhealthy, and names that', async () => {
    const rig = await fleetWith([IMAGES], {
      soakHours: 20,
      dev: { ...CURRENT, workloads: [{ name: 'shop', readyAfterMinutes: 1440 }] },
    });
    await rig.submit('proxy', { kind: 'patch', patch: noProxy('a') }, { target: { cluster: 'dev' } });
    await rig.until(sun('04:00'));
    expect((await goalOf(rig)).lags).toMatchObject([
      { code: 'Unhealthy', needsPerson: true, command: 'tidegate show proxy' },
    ]);
  });

  it('halts the goal when its change fails', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 0 }]);
    rig.intercept = (request, next) => (isWrite(request) ? errorReply(400, 'InvalidParameter') : next());
    await rig.until(sun('02:00'));
    publish(rig);
    await rig.until(sun('06:00'));
    expect(await goalOf(rig)).toMatchObject({ round: 'g-1', lags: [{ needsPerson: true }, { code: 'RolloutHalted' }] });
  });
});

describe('versions', () => {
  const aks = { versions: ['1.31.2', '1.32.4', '1.33.1', '1.33.5', '1.34.0'] };

  it.each([
    ['1.33', '1.33.5'],
    ['1.33.1', '1.33.1'],
    ['latest-1', '1.33.5'],
    ['latest-2', '1.32.4'],
  ])('take %s to mean %s, and leave a cluster that is beyond it', async (kubernetesVersion, meant) => {
    const rig = await fleetWith([{ name: 'g', kubernetesVersion }], {
      aks,
      more: [{ name: 'ahead', version: '1.34.0' }],
    });
    await rig.until(jan(11, '06:00'));
    expect([versions(rig), (await goalOf(rig)).met]).toEqual([[meant, meant, '1.34.0'], 3]);
  });

  it("fix the newest that every member's region lists", async () => {
    const rig = await fleetWith([{ name: 'g', kubernetesVersion: '1.31', everyDays: 0 }], {
      aks,
      prod: { location: 'japaneast' },
    });
    publish(rig, { version: '1.31.5' });
    publish(rig, { version: '1.31.6', locations: ['japaneast'] });
    await rig.until(jan(11, '06:00'));
    expect([versions(rig), await lags(rig)]).toEqual([['1.31.5', '1.31.5'], ['prod VersionUnavailable']]);
  });

  it('bring the image, so each node is reimaged once', async () => {
    const rig = await fleetWith([IMAGES, { name: 'v', kubernetesVersion: '1.32' }], { aks, soakHours: 20 });
    await rig.until(jan(12, '06:00'));
    expect([images(rig), rig.emulator.clusters().map(({ pools }) => pools[0]!.nodes[0]!.reimages)]).toEqual([
      [NEW_IMAGE, NEW_IMAGE],
      [1, 1],
    ]);
  });
});

describe('configuration', () => {
  it('that somebody reverts is held until a person puts it back', async () => {
    const rig = await fleetWith([{ ...VAULT, everyDays: 0 }], { prod: { policy: 'Allow' } });
    await rig.until(sun('12:00'));
    rig.direct({ kind: 'patch', patch: noProxy('localhost') });
    await rig.until(jan(11, '02:00'));
    expect(await standings(rig)).toContain('g-2 prod held Drifted');
    await rig.order('accept', 'g-2', { code: 'Drifted' });
    await rig.until(jan(11, '06:00'));
    expect((await goalOf(rig)).met).toBe(2);
  });

  it.each([null, { noProxy: null }])('is met once what its null removes is off: %j', async (httpProxyConfig) => {
    const rig = await fleetWith([{ name: 'g', patch: { properties: { httpProxyConfig } } }]);
    await rig.until(sun('06:00'));
    expect([(await goalOf(rig)).met, rig.writes.length]).toEqual([2, 2]);
  });

  it('is withdrawn where it has not started, while the goal is out of the settings', async () => {
    const rig = await fleetWith([VAULT]);
    await rig.until(sun('02:00'));
    redeploy(rig, { goals: [] });
    await rig.until(sun('06:00'));
    expect(await standings(rig)).toEqual(['g-1 dev succeeded', 'g-1 prod cancelled']);
    redeploy(rig, { goals: [{ ...VAULT, everyDays: 0 }] });
    await rig.until(jan(11, '06:00'));
    expect(await goalOf(rig)).toMatchObject({ met: 2, round: 'g-2' });
  });
});

describe('commands', () => {
  it('suspend a goal and resume it', async () => {
    const rig = await fleetWith([IMAGES]);
    expect((await runOn(rig, 'suspend --goal g --reason sale')).out).toContain('Suspended the goal g');
    await rig.until(sun('02:00'));
    expect([rig.writes, (await standings(rig))[0]]).toEqual([[], 'g-1 dev held Suspended']);
    await runOn(rig, 'resume --goal g');
    await rig.until(jan(11, '06:00'));
    expect([(await goalOf(rig)).met, (await runOn(rig, 'audit')).out]).toEqual([
      2,
      expect.stringContaining('Goal g: sale'),
    ]);
  });

  it('leave a cancelled cluster out until the goal is resumed', async () => {
    const rig = await fleetWith([{ ...IMAGES, everyDays: 0 }]);
    await rig.order('cancel', 'g-1', { cluster: 'prod' });
    await rig.until(sun('12:00'));
    expect([(await goalOf(rig)).round, await lags(rig)]).toEqual(['g-1', ['prod LeftOut']]);
    await runOn(rig, 'resume --goal g');
    await rig.until(jan(11, '06:00'));
    expect(await goalOf(rig)).toMatchObject({ round: 'g-2', met: 2 });
  });

  it.each([
    ['suspend --goal h', 'no goal h (they have g)'],
    ['suspend g-1 --goal g', 'either an id or --goal'],
    ['goals --on 2027-02-01', 'later than today'],
    ['goals --on 2026-02-01', 'Nothing is on record'],
    ['goals --on yesterday', 'must be a date'],
  ])('refuse %s', async (line, why) => {
    expect(await runOn(await fleetWith([IMAGES]), line)).toMatchObject({ exit: 1, err: expect.stringContaining(why) });
  });
});
