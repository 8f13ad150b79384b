import { expect, it } from 'vitest';
import { type JsonObject, valueAt } from '../../lib/model/base/json.ts';
import { fallsShort } from '../../lib/model/cluster/image.ts';
import { maintenanceConfiguration, NEW_IMAGE, OLD_IMAGE } from '../support/azure.ts';
import { call } from '../support/call.ts';
import { EVERYWHERE } from '../support/history.ts';
import { errorReply, IMAGE, Rig, sun, toVersion } from '../support/rig.ts';

const NEWER = NEW_IMAGE.replace('.04.', '.11.');
const jan = (day: number, time: string) => `2027-01-${day}T${time}:00Z`;
const WINDOWS = { windows: [maintenanceConfiguration({ schedule: { daily: { intervalDays: 1 } } })] };

function fleet(settings: object = {}, soakHours = 30) {
  return Rig.start({
    start: sun('00:50'),
    clusters: [
      { name: 'dev', ...WINDOWS },
      { name: 'prod', ...WINDOWS, location: 'japaneast' },
    ],
    settings: { snapshotMinutes: 60, waves: [{ name: 'dev', selector: { names: ['dev'] }, soakHours }], ...settings },
  });
}

/** Dev has taken the change, and a newer image has come out in its soak. */
async function overtaken(action: object = IMAGE, settings: object = {}, locations?: string[]) {
  const rig = await fleet(settings);
  await rig.submit('r', action, EVERYWHERE);
  await rig.until(sun('12:00'));
  rig.emulator.apply({ publish: { nodeImage: NEWER, locations } });
  await rig.until(sun('14:00'));
  return rig;
}

const all = async (rig: Rig) => (await rig.list()).changes;
const prod = async (rig: Rig) => (await all(rig)).find(({ id, cluster }) => id === 'r' && cluster === 'prod')!;
const followUps = async (rig: Rig) => (await all(rig)).filter(({ id }) => id.startsWith('r-image-'));
const held = async (rig: Rig) => (await prod(rig)).blockers.find(({ code }) => code === 'ImageNotSoaked')?.message;
const images = (rig: Rig) =>
  rig.emulator
    .clusters()
    .map(
      ({ resource }) => (valueAt(resource, 'properties', 'agentPoolProfiles') as JsonObject[]).at(-1)!.nodeImageVersion,
    );

it.each([
  ['an image', IMAGE],
  ['a version', toVersion('1.32.1')],
])('holds %s until a follow-up has had the canary soak the newer image', async (_what, action) => {
  const rig = await overtaken(action);
  await rig.until(jan(12, '02:00'));
  expect([await held(rig), images(rig), (await followUps(rig)).map(({ cluster, state }) => [cluster, state])]).toEqual([
    expect.stringMatching(/wave dev soaks it until 2027-01-12T07:/),
    [NEWER, OLD_IMAGE],
    [['dev', 'succeeded']],
  ]);
  await rig.until(jan(13, '03:00'));
  expect([(await prod(rig)).state, images(rig)]).toEqual(['succeeded', [NEWER, NEWER]]);
});

it('counts the soak from when the canary got the image, though somebody else brought it', async () => {
  const rig = await fleet();
  await rig.submit('r', IMAGE, EVERYWHERE);
  await rig.until(sun('02:00'));
  await rig.order('suspend', 'r');
  rig.emulator.apply({ publish: { nodeImage: NEWER } });
  await rig.submit('own', IMAGE, { target: { cluster: 'dev' } });
  await rig.until(sun('20:00'));
  await rig.order('resume', 'r');
  await rig.until(sun('22:00'));
  expect([await held(rig), (await followUps(rig)).map(({ releasedAt }) => releasedAt)]).toEqual([
    expect.stringMatching(/soaks it until 2027-01-11T08:/),
    [null],
  ]);
});

it('does not take an image as soaked because a second canary turned out to have it', async () => {
  const rig = await Rig.start({
    start: sun('00:50'),
    clusters: ['dev', 'dev2', 'prod'].map((name) => ({ name, ...WINDOWS })),
    settings: { snapshotMinutes: 60, waves: [{ name: 'dev', selector: { names: ['dev*'] }, soakHours: 20 }] },
  });
  await rig.submit('r', IMAGE, EVERYWHERE);
  await rig.order('suspend', 'r', { cluster: 'dev2' });
  await rig.until(jan(11, '00:30'));
  rig.emulator.apply({ publish: { nodeImage: NEWER } });
  rig.event('direct', { cluster: 'dev2', action: IMAGE });
  await rig.until(jan(11, '06:00'));
  expect([await held(rig), images(rig)]).toEqual([expect.stringContaining('soaks it'), [NEWER, NEWER, OLD_IMAGE]]);
});

it("has the follow-up wait until the canary's region has the image", async () => {
  const rig = await overtaken(IMAGE, {}, ['japaneast']);
  await rig.until(jan(11, '02:00'));
  expect((await followUps(rig)).map(({ blockers }) => blockers.map(({ code }) => code))).toEqual([
    ['VersionUnavailable'],
  ]);
  const needsPerson = async () =>
    (await call(rig, 'overview')).json.needsPerson.map(({ code }: { code: string }) => code);
  await rig.until(jan(14, '04:00'));
  const before = await needsPerson();
  await rig.until(jan(14, '06:00'));
  expect([before, await needsPerson()]).toEqual([['VersionUnavailable'], ['ImageNotSoaked', 'VersionUnavailable']]);
});

it.each([
  ['cancel', 'cancelled'],
  ['suspend', 'held'],
] as const)('has %s reach the follow-up too', async (command, state) => {
  const rig = await overtaken();
  await rig.order(command, 'r');
  await rig.until(jan(11, '03:00'));
  expect([(await followUps(rig)).map((each) => each.state), images(rig)]).toEqual([[state], [NEW_IMAGE, OLD_IMAGE]]);
});

it('accepts one image, and holds again for the next', async () => {
  const rig = await overtaken();
  await rig.order('accept', 'r', { code: 'ImageNotSoaked' });
  await rig.until(sun('16:00'));
  const accepted = await held(rig);
  rig.emulator.apply({ publish: { nodeImage: NEWER.replace(/0$/, '1') } });
  await rig.until(sun('18:00'));
  expect([accepted, await held(rig)]).toEqual([undefined, expect.stringContaining('202701.11.1')]);
});

it('holds a member that has break-glass of its own', async () => {
  const rig = await overtaken();
  await rig.order('break-glass', 'r', { reason: 'CVE', until: Date.parse(sun('20:00')), cluster: 'prod' });
  await rig.until(sun('16:00'));
  expect([await held(rig), images(rig)[1]]).toEqual([expect.stringContaining(NEWER), OLD_IMAGE]);
});

it('only warns under newerImage: go', async () => {
  const rig = await overtaken(IMAGE, { defaults: { newerImage: 'go' } });
  await rig.until(jan(12, '03:00'));
  const { state, warnings } = await prod(rig);
  expect([state, warnings.some(({ code }) => code === 'ImageNotSoaked'), await followUps(rig)]).toEqual([
    'succeeded',
    true,
    [],
  ]);
});

it.each([
  [30, false],
  [100, true],
])('says in a dry run whether a soak of %d hours makes a newer image likely', async (soakHours, says) => {
  const { text } = await call(await fleet({}, soakHours), 'dry-run', { ...EVERYWHERE, action: IMAGE });
  expect(text.includes('ImageNotSoaked')).toBe(says);
});

it.each([
  [NEW_IMAGE, '202701.11.0', true],
  [NEW_IMAGE, '202701.04.0', false],
  [NEW_IMAGE, '202701.04.1', true],
  [NEW_IMAGE, NEWER, true],
  ['AKSAzureLinux-V2gen2-202512.06.0', NEWER, false],
  ['AKSWindows-2022-containerd-20348.3207.250214', '202701.11.0', false],
  ['AKSWindows-2022-containerd-20348.3207.250214', '20348.3328.250314', true],
])('finds that %s falls short of %s: %s', (image, atLeast, short) => expect(fallsShort(image, atLeast)).toBe(short));

it('releases no later wave on an image that it read a while ago, though ARM throttles the next read', async () => {
  const rig = await fleet({}, 20);
  await rig.submit('r', IMAGE, EVERYWHERE);
  await rig.until(jan(11, '00:59'));
  await rig.order('suspend', 'r');
  await rig.until(jan(11, '01:10'));
  rig.emulator.apply({ publish: { nodeImage: NEWER } });
  rig.intercept = ({ url }, next) => (url.includes('upgradeProfiles') ? errorReply(429, 'Throttled') : next());
  await rig.order('resume', 'r');
  await rig.until(jan(11, '01:40'));
  expect(images(rig)).toEqual([NEW_IMAGE, OLD_IMAGE]);
});

it('asks for a person at once when the follow-up that it waits for is cancelled', async () => {
  const rig = await overtaken();
  const before = (await prod(rig)).needsPerson;
  await rig.order('cancel', (await followUps(rig))[0]!.id);
  await rig.until(sun('16:00'));
  expect([before, (await prod(rig)).needsPerson]).toEqual([false, true]);
});
