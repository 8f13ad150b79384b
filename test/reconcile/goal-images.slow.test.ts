// The image that a version goal's upgrade brings, where its canaries have no part in the round.
import { expect, it } from 'vitest';
import { NEW_IMAGE, OLD_IMAGE, poolProfile } from '../support/azure.ts';
import { call } from '../support/call.ts';
import { fleetWith, goalOf, IMAGES, jan, NEWER_IMAGE, standings, writesOf } from '../support/goals.ts';
import type { Rig } from '../support/rig.ts';
import { listener } from './notify/notified.ts';

const VERSION = { name: 'v', kubernetesVersion: '1.32.4' };
const aks = { versions: ['1.31.2', '1.32.4'] };
const at = (version: string, nodeImageVersion = OLD_IMAGE) => ({
  version,
  pools: [poolProfile('system', 1, { version, nodeImageVersion })],
});
const TWO_CANARIES = { waves: [{ name: 'dev', selector: { names: ['dev*'] }, soakHours: 20 }] };
const images = (rig: Rig) => rig.emulator.clusters().map(({ pools }) => pools[0]!.nodeImageVersion);
const lags = async (rig: Rig) => (await goalOf(rig)).lags.map(({ cluster, code }) => `${cluster} ${code}`);

it('is given to the canary first, though no goal asks for images', async () => {
  const rig = await fleetWith([VERSION], { aks, soakHours: 20, dev: at('1.32.4', NEW_IMAGE) });
  await rig.until(jan(11, '00:30'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.until(jan(11, '06:00'));
  expect([images(rig), await lags(rig)]).toEqual([[NEWER_IMAGE, OLD_IMAGE], ['prod ImageNotSoaked']]);
  await rig.until(jan(12, '06:00'));
  expect([images(rig), await lags(rig)]).toEqual([[NEWER_IMAGE, NEWER_IMAGE], []]);
});

it('needs no follow-up where the canary has it from elsewhere, and is soaked there', async () => {
  const rig = await fleetWith([VERSION], { aks, soakHours: 30, dev: at('1.32.4') });
  await rig.submit('own', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
  await rig.until(jan(11, '00:30'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.submit('again', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
  await rig.until(jan(12, '06:00'));
  expect(images(rig)).toEqual([NEWER_IMAGE, OLD_IMAGE]);
  await rig.until(jan(13, '06:00'));
  expect([images(rig), writesOf(rig).filter((write) => write.endsWith('dev')).length]).toEqual([
    [NEWER_IMAGE, NEWER_IMAGE],
    2,
  ]);
});

it('has a person asked when its follow-up stands behind something that needs one', async () => {
  const rig = await fleetWith([VERSION], { aks, soakHours: 20, dev: at('1.32.4') });
  await rig.submit('own', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
  await rig.order('suspend', 'own');
  await rig.until(jan(11, '06:00'));
  expect((await goalOf(rig)).lags).toMatchObject([
    { cluster: 'prod', code: 'Suspended', needsPerson: true, command: 'tidegate resume own' },
  ]);
});

it.each([
  ['from the round', at('1.31.2')],
  ['from elsewhere', at('1.32.4', NEW_IMAGE)],
])('goes to the second wave only once the first has soaked it, having it %s', async (_, dev) => {
  const waves = ['dev', 'stage'].map((name) => ({ name, selector: { names: [name] }, soakHours: 20 }));
  const rig = await fleetWith([VERSION], { aks, settings: { waves }, dev, more: [{ name: 'stage', ...at('1.32.4') }] });
  await rig.until(jan(12, '06:00'));
  expect([writesOf(rig).filter((write) => write.endsWith('stage')), images(rig)]).toEqual([
    ['11 01:00 stage'],
    [NEW_IMAGE, NEW_IMAGE, NEW_IMAGE],
  ]);
});

it('is soaked through an image goal, where there is one', async () => {
  const rig = await fleetWith([IMAGES, VERSION], {
    soakHours: 20,
    aks,
    dev: at('1.32.4', NEW_IMAGE),
    prod: at('1.31.2', NEW_IMAGE),
  });
  await rig.until(jan(11, '00:30'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.until(jan(11, '06:00'));
  expect(images(rig)).toEqual([NEWER_IMAGE, NEW_IMAGE]);
  await rig.until(jan(12, '06:00'));
  expect(await standings(rig)).toEqual(['g-1 dev succeeded', 'g-1 prod succeeded', 'v-1 prod succeeded']);
});

it('has a person asked when the image goal that is to give it to the canary is suspended', async () => {
  const rig = await fleetWith([VERSION, IMAGES], { aks, dev: at('1.32.4') });
  await call(rig, 'goals/g/suspend', {});
  await rig.until(jan(11, '06:00'));
  expect((await goalOf(rig)).lags).toMatchObject([
    { cluster: 'prod', why: expect.stringMatching(/^It waits for the goal g: /), command: 'tidegate resume --goal g' },
  ]);
});

it("opens an image goal's next round at once", async () => {
  const rig = await fleetWith([{ ...IMAGES, everyDays: 30 }, VERSION], {
    aks,
    soakHours: 20,
    dev: at('1.32.4'),
    prod: at('1.31.2', NEW_IMAGE),
  });
  await rig.until(jan(10, '12:00'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.until(jan(13, '06:00'));
  expect(images(rig)).toEqual([NEWER_IMAGE, NEWER_IMAGE]);
});

it('is not soaked by a canary that is stopped', async () => {
  const stopped = { name: 'dev2', ...at('1.32.4', NEW_IMAGE), properties: { powerState: { code: 'Stopped' } } };
  const rig = await fleetWith([VERSION], { aks, settings: TWO_CANARIES, dev: at('1.32.4'), more: [stopped] });
  await rig.until(jan(11, '06:00'));
  expect([writesOf(rig)[0], images(rig)]).toEqual(['10 01:00 dev', [NEW_IMAGE, NEW_IMAGE, NEW_IMAGE]]);
});

it('is not given to a canary on which the round was cancelled', async () => {
  const rig = await fleetWith([VERSION], { aks });
  await rig.order('cancel', 'v-1', { cluster: 'dev' });
  await rig.order('accept', 'v-1', { code: 'WaveUnproven' });
  await rig.until(jan(11, '06:00'));
  expect(images(rig)).toEqual([OLD_IMAGE, NEW_IMAGE]);
});

it('is given to a canary that was cancelled in this round, and has caught up in the next', async () => {
  const rig = await fleetWith([{ ...VERSION, everyDays: 0 }], { aks, soakHours: 20 });
  await rig.order('cancel', 'v-1', { cluster: 'dev' });
  await rig.until(jan(10, '01:30'));
  await call(rig, 'goals/v/resume', {});
  await rig.until(jan(10, '12:00'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.until(jan(12, '06:00'));
  expect(images(rig)).toEqual([NEWER_IMAGE, NEWER_IMAGE]);
});

it('is given to the other canaries of one that is left out', async () => {
  const rig = await fleetWith([VERSION], { aks, settings: TWO_CANARIES, more: [{ name: 'dev2', ...at('1.32.4') }] });
  await rig.order('cancel', 'v-1', { cluster: 'dev' });
  await rig.until(jan(12, '06:00'));
  expect(images(rig)).toEqual([OLD_IMAGE, NEW_IMAGE, NEW_IMAGE]);
});

it('counts as soaked when another change has brought it in place of a cancelled follow-up', async () => {
  const rig = await fleetWith([VERSION], { aks, start: jan(10, '12:00'), dev: at('1.32.4') });
  await rig.until(jan(10, '20:00'));
  const [followUp] = (await standings(rig)).find((each) => each.startsWith('v-1-image'))!.split(' ');
  await rig.order('cancel', followUp!);
  await rig.submit('own', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
  await rig.until(jan(12, '06:00'));
  expect(images(rig)).toEqual([NEW_IMAGE, NEW_IMAGE]);
});

it('asks nobody about a cluster that meets the goal while it takes a newer one', async () => {
  const ops = await listener('ops', { events: ['operatorNeeded'] });
  const rig = await fleetWith([VERSION], { aks, start: jan(10, '00:59'), settings: { notify: [ops.entry] } });
  await rig.until(jan(11, '01:58'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.submit('own', { kind: 'nodeImage' }, { target: { cluster: 'dev' } });
  await rig.until(jan(11, '03:00'));
  expect([images(rig)[0], ops.rolloutNotifications()]).toEqual([NEWER_IMAGE, []]);
});

it('asks a person where the only canary has the version, and is left out', async () => {
  const goal = { name: 'v', kubernetesVersion: '1.32', everyDays: 0 };
  const rig = await fleetWith([goal], { aks, dev: at('1.32.4', NEW_IMAGE), soakHours: 20 });
  await rig.until(jan(10, '12:00'));
  rig.emulator.apply({ publish: { version: '1.32.5' } });
  await rig.until(jan(10, '14:00'));
  await rig.order('cancel', 'v-2');
  await rig.until(jan(10, '16:00'));
  rig.emulator.apply({ publish: { nodeImage: NEWER_IMAGE } });
  await rig.until(jan(11, '06:00'));
  expect([images(rig), (await goalOf(rig)).lags]).toMatchObject([
    [NEW_IMAGE, OLD_IMAGE],
    [{ code: 'LeftOut' }, { cluster: 'prod', code: 'ImageNotSoaked', needsPerson: true }],
  ]);
});

it.each([
  ['a follow-up', [VERSION]],
  ['an image goal', [VERSION, { ...IMAGES, everyDays: 30 }]],
])('is soaked by the canary of its family, by %s, though the round wrote only to another', async (_, goals) => {
  const windows = (build: string) => `AKSWindows-2022-containerd-20348.4529.${build}`;
  const mixed = (version: string) => ({
    version,
    pools: [
      poolProfile('system', 1, { version, nodeImageVersion: NEW_IMAGE }),
      poolProfile('win', 1, { version, osType: 'Windows', nodeImageVersion: windows('261210') }),
    ],
  });
  const rig = await fleetWith(goals, {
    aks,
    settings: TWO_CANARIES,
    dev: at('1.31.2', NEW_IMAGE),
    prod: mixed('1.31.2'),
    more: [{ name: 'dev2', ...mixed('1.32.4') }],
  });
  const ofWindows = () => rig.emulator.clusters().flatMap(({ pools }) => pools[1]?.nodeImageVersion ?? []);
  await rig.until(jan(11, '00:30'));
  rig.emulator.apply({ publish: { nodeImage: windows('270110') } });
  await rig.until(jan(11, '06:00'));
  const afterOneNight = ofWindows();
  await rig.until(jan(13, '06:00'));
  expect([afterOneNight.toSorted(), ofWindows()]).toEqual([
    [windows('261210'), windows('270110')],
    [windows('270110'), windows('270110')],
  ]);
  expect(writesOf(rig).filter((write) => write.endsWith('dev2'))).toEqual(['11 01:00 dev2']);
});
