import { describe, expect, it } from 'vitest';
import { type JsonObject, objectsAt, parseJson, valueAt } from '../../lib/model/base/json.ts';
import { runOn } from '../cli/in-process.ts';
import {
  AUTO_PROVISIONING,
  clusterResource,
  maintenanceConfiguration,
  NEW_IMAGE,
  OLD_IMAGE,
} from '../support/azure.ts';
import { call } from '../support/call.ts';
import { jan } from '../support/goals.ts';
import { ENDPOINT, IMAGE, isWrite, Rig, type RigCluster, type RigOptions, sun } from '../support/rig.ts';

const DAILY = { schedule: { daily: { intervalDays: 1 } } };
const THEIRS = { start: '2027-12-24', end: '2027-12-26' };
const OURS = { start: '2027-01-12', end: '2027-01-13' };
const SALE = { name: 'sale', from: jan(12, '00:00'), until: jan(14, '00:00'), holdAks: true };
const CHANNEL = { autoUpgradeProfile: { nodeOSUpgradeChannel: 'NodeImage' } };
const URL_OF = `${ENDPOINT}${clusterResource().id as string}/maintenanceConfigurations/aksManagedNodeOSUpgradeSchedule?api-version=2026-06-01`;

function start(
  window: JsonObject = { notAllowedDates: [THEIRS] },
  cluster: RigCluster = {},
  { settings, ...rest }: RigOptions = {},
) {
  const clusters = [{ windows: [maintenanceConfiguration({ ...DAILY, ...window })], properties: CHANNEL, ...cluster }];
  return Rig.start({ start: sun('12:00'), clusters, settings: { snapshotMinutes: 240, ...settings }, ...rest });
}

const windowOf = (rig: Rig) =>
  valueAt(
    parseJson(rig.emulator.handle({ method: 'GET', url: URL_OF, headers: {} }).body),
    'properties',
    'maintenanceWindow',
  ) as JsonObject;
const dates = (rig: Rig) => objectsAt(windowOf(rig), 'notAllowedDates');

function othersSet(rig: Rig, notAllowedDates: JsonObject[]) {
  const { startDate: _, ...window } = windowOf(rig);
  const body = JSON.stringify({ properties: { maintenanceWindow: { ...window, notAllowedDates } } });
  expect(rig.emulator.handle({ method: 'PUT', url: URL_OF, headers: {}, body }).status).toBe(200);
}

async function datesAt(rig: Rig, ...instants: string[]) {
  const seen = [];
  for (const instant of instants) seen.push((await rig.until(instant), dates(rig)));
  return seen;
}

it('adds its days a day ahead, and takes out just those when it is over', async () => {
  const rig = await start(undefined, {}, { settings: { freezes: [SALE] } });
  expect(await datesAt(rig, sun('22:00'), jan(11, '00:00'), jan(13, '23:00'), jan(14, '00:05'))).toEqual([
    [THEIRS],
    [THEIRS, OURS],
    [THEIRS, OURS],
    [THEIRS],
  ]);
  expect(await rig.runtime.store.aksHolds.list()).toEqual([]);
});

it.each([
  [true, OLD_IMAGE, 0],
  [false, NEW_IMAGE, 1],
])('with holdAks %s leaves the nodes on %s, and tells of %i changes by others', async (holdAks, image, told) => {
  const rig = await start(
    undefined,
    {},
    { aks: { playChannels: true, latestNodeImage: OLD_IMAGE }, settings: { freezes: [{ ...SALE, holdAks }] } },
  );
  await rig.until(jan(11, '12:00'));
  rig.emulator.apply({ publish: { nodeImage: NEW_IMAGE } });
  await rig.until(jan(13, '23:00'));
  const { entries } = (await call(rig, 'audit')).json as { entries: { event: string }[] };
  expect([rig.emulator.imagesOn('prod'), entries.filter(({ event }) => event === 'outsideChange').length]).toEqual([
    [image],
    told,
  ]);
  await rig.until(jan(14, '04:00'));
  expect(rig.emulator.imagesOn('prod')).toEqual([NEW_IMAGE]);
});

it('does not take its own step under break-glass for a change by others', async () => {
  const rig = await start(
    undefined,
    { policy: 'Allow' },
    { settings: { freezes: [{ ...SALE, from: sun('00:00'), holdAks: false }] } },
  );
  await rig.submit('c', IMAGE);
  await rig.order('break-glass', 'c', { reason: 'CVE', until: Date.parse(sun('20:00')) });
  await rig.until(sun('23:00'));
  expect([await rig.standing('c'), rig.logs.filter(({ event }) => event === 'outsideChange')]).toEqual([
    'succeeded',
    [],
  ]);
});

it("counts days at the schedule's offset, and keeps its cadence", async () => {
  const rig = await start({
    utcOffset: '-08:00',
    schedule: { weekly: { intervalWeeks: 2, dayOfWeek: 'Sunday' } },
    startDate: '2027-01-03',
  });
  await call(rig, 'freezes', SALE);
  await rig.until(jan(11, '01:00'));
  expect(windowOf(rig)).toMatchObject({
    notAllowedDates: [{ start: '2027-01-11', end: '2027-01-13' }],
    startDate: '2027-01-17',
  });
});

describe("with another's edits", () => {
  it('leaves the same dates if they were there before', async () => {
    const rig = await start({ notAllowedDates: [OURS] }, {}, { settings: { freezes: [SALE] } });
    expect(await datesAt(rig, jan(12, '00:00'), jan(14, '01:00'))).toEqual([[OURS], [OURS]]);
  });

  it('puts back what a deployment dropped, and keeps what it added', async () => {
    const rig = await start({}, {}, { settings: { freezes: [SALE] } });
    await rig.until(jan(11, '06:00'));
    othersSet(rig, [THEIRS]);
    expect(await datesAt(rig, jan(11, '07:05'), jan(14, '01:00'))).toEqual([[THEIRS, OURS], [THEIRS]]);
  });
});

describe.each(['before', 'after'])('killed %s', (when) => {
  /** Kills the instance at its nth write to the holds' rows or to AKS. Each later call of that instant dies too. */
  function killAt(rig: Rig, nth: number) {
    let [seen, killedAt] = [0, 0];
    const dying = async <Result>(act: () => Result | Promise<Result>) => {
      const strikes = (seen += 1) === nth;
      if (strikes && when === 'after') await act();
      if (strikes) killedAt = rig.clock.now();
      if (killedAt === rig.clock.now()) throw new Error('killed');
      return act();
    };
    const write = rig.tables.fleet.write.bind(rig.tables.fleet);
    rig.tables.fleet.write = (rows) => (rows[0]?.partition === 'aksHolds' ? dying(() => write(rows)) : write(rows));
    rig.intercept = (request, next) => (isWrite(request) ? dying(next) : next());
    return () => killedAt > 0;
  }
  const survive = (rig: Rig, instant: string) => rig.until(instant).catch(() => rig.until(instant));

  it.each([1, 2, 3, 4, 5])('its write %i while adding, it still adds once and cleans up', async (nth) => {
    const rig = await start();
    await call(rig, 'freezes', { name: 'now', until: sun('18:00'), holdAks: true, from: sun('13:00') });
    const struck = killAt(rig, nth);
    await survive(rig, sun('17:00'));
    expect([struck(), dates(rig)]).toEqual([true, [THEIRS, { start: '2027-01-10', end: '2027-01-10' }]]);
    expect(await datesAt(rig, sun('20:30'))).toEqual([[THEIRS]]);
  });

  it.each([1, 2, 3, 4, 5])("its write %i while removing, it still leaves another's like entry", async (nth) => {
    const rig = await start({}, {}, { settings: { freezes: [SALE] }, start: jan(13, '19:00') });
    await rig.until(jan(13, '23:59'));
    othersSet(rig, [OURS, OURS]);
    const struck = killAt(rig, nth);
    await survive(rig, jan(14, '09:00'));
    expect([struck(), dates(rig)]).toEqual([true, [OURS]]);
  });
});

it.each<[string, RigCluster, RigOptions]>([
  ['no aksManagedNodeOSUpgradeSchedule', { windows: [] }, {}],
  ['Karpenter', { properties: AUTO_PROVISIONING }, {}],
  ['holdAks = true', {}, { aks: { deniedRights: ['editSchedules'] } }],
])('names a cluster that it cannot protect: %s', async (why, cluster, options) => {
  const rig = await start(undefined, cluster, options);
  await runOn(rig, 'freeze sale --until 2d --hold-aks');
  await rig.until(sun('12:05'));
  expect((await runOn(rig, 'freeze')).out).toMatch(new RegExp(`prod[^]*${why}`));
});

it('takes its dates out when it is lifted, and writes none in shadow mode', async () => {
  const [live, shadow] = [await start(), await start(undefined, {}, { settings: { mode: 'shadow' } })];
  for (const rig of [live, shadow]) await runOn(rig, 'freeze sale --until 2d --hold-aks');
  expect(
    [await datesAt(live, sun('12:05')), await datesAt(shadow, sun('12:05'))].map(([list]) => list!.length),
  ).toEqual([2, 1]);
  await runOn(live, 'unfreeze sale');
  expect(await datesAt(live, sun('12:10'))).toEqual([[THEIRS]]);
});

it('remembers the dates of a freeze that starts while the last is being cleared away', async () => {
  const rig = await start();
  await call(rig, 'freezes', { name: 'first', until: sun('13:00'), holdAks: true });
  const { fleet } = rig.tables;
  const remove = fleet.remove.bind(fleet);
  fleet.remove = async (partition, ...rest) => {
    if (partition === 'aksHolds') {
      fleet.remove = remove;
      await call(rig, 'freezes', { name: 'second', until: sun('14:00'), holdAks: true });
    }
    return remove(partition, ...rest);
  };
  expect((await datesAt(rig, sun('13:30'), sun('14:30'))).map((list) => list.length)).toEqual([2, 1]);
});
