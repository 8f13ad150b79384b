import { describe, expect, it } from 'vitest';
import { poolProfile } from '../support/azure.ts';
import { kubeVolume } from '../support/kube.ts';
import { errorReply, IMAGE, Rig, type RigOptions, sun, USER } from '../support/rig.ts';

const LICENCE = { name: 'licence', kind: 'Pod', nodes: ['user-1'] };
const BLUE_GREEN = { kind: 'blueGreen', greenPool: 'green', commit: 'auto' };
const ACCEPT = { code: 'DataLoss' };

async function submitted(workloads: object[], action: object = IMAGE, options: RigOptions = {}) {
  const rig = await Rig.start({ start: sun('01:00'), clusters: [{ workloads }], ...options });
  await rig.submit('c', action, USER);
  return rig;
}

/** Hides a pod from Tidegate's lists, as if it were not there. */
function hide(rig: Rig, name: string) {
  rig.intercept = ({ url }, next) => {
    const reply = next();
    if (!url.includes('/pods?')) return reply;
    const list = JSON.parse(reply.body);
    return {
      ...reply,
      body: JSON.stringify({
        ...list,
        items: list.items.filter((pod: { metadata: { name: string } }) => pod.metadata.name !== name),
      }),
    };
  };
}

const unhide = (rig: Rig) => void (rig.intercept = (_, next) => next());

describe('a drain that would destroy data', () => {
  it.each([
    [{ kind: 'Pod' }, 'held DataLoss', []],
    [{ kind: 'StatefulSet', hostPath: true }, 'held DataLoss', []],
    [{ kind: 'Deployment', localVolume: true }, 'held DataLoss', []],
    [{ kind: 'Pod', nodes: ['system-0'] }, 'running', []],
    [{ kind: 'Pod', restartPolicy: 'OnFailure' }, 'running', ['DataLoss']],
    [{ kind: 'StatefulSet', localVolume: true, safeToEvict: true }, 'running', ['DataLoss']],
    [{ emptyDir: true }, 'running', ['DataLoss']],
  ])('of %j is %s', async (workload, standing, warnings) => {
    const rig = await submitted([{ name: 'app', ...workload }]);
    expect([await rig.standing('c'), await rig.warnings('c')]).toEqual([standing, warnings]);
  });

  it.each([IMAGE, BLUE_GREEN])('names the pod, and goes once its loss is accepted: %j', async (action) => {
    const rig = await submitted([LICENCE], action);
    expect((await rig.change('c')).blockers).toMatchObject([
      { message: expect.stringContaining('default/licence (it is a bare pod'), command: 'tidegate accept c DataLoss' },
    ]);
    expect(rig.writes).toEqual([]);
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('02:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it('is held under preflight: warn, break-glass and retry, even if pods can no longer be read', async () => {
    const rig = await submitted([LICENCE], IMAGE, { settings: { defaults: { preflight: 'warn' } } });
    await rig.order('break-glass', 'c', { reason: 'now', until: Date.parse(sun('04:00')), force: true });
    await rig.order('retry', 'c');
    await rig.until(sun('01:20'));
    rig.intercept = ({ url }, next) => (url.includes('/pods') ? errorReply(500, 'Internal') : next());
    await rig.order('retry', 'c');
    await rig.until(sun('02:00'));
    expect([await rig.standing('c'), rig.writes]).toEqual(['held DataLoss', []]);
  });

  it.each([IMAGE, BLUE_GREEN])('is held by a volume that no pod uses, until that is accepted: %j', async (action) => {
    const rig = await Rig.start({ start: sun('01:00') });
    const items = [kubeVolume('data-db-0', ['user-1'], 'kubernetes.io/hostname')];
    rig.intercept = ({ url }, next) =>
      url.includes('/persistentvolumes') ? { ...next(), body: JSON.stringify({ items }) } : next();
    await rig.submit('c', action, USER);
    expect([(await rig.change('c')).blockers, rig.writes]).toMatchObject([
      [{ code: 'DataLoss', message: expect.stringMatching(/^1 volume .*: volume shop\/data-db-0 /) }],
      [],
    ]);
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('02:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it.each([
    ['they can be read again', unhide],
    ['a person accepts that', (rig: Rig) => rig.order('accept', 'c', ACCEPT)],
  ])('is not risked under break-glass while pods cannot be read, until %s', async (_, mend) => {
    const rig = await submitted([], IMAGE, { start: sun('00:01'), clusters: [{ policy: 'Allow' }] });
    rig.intercept = ({ url }, next) => (url.includes('/pods') ? errorReply(500, 'Internal') : next());
    await rig.order('break-glass', 'c', { reason: 'now', until: Date.parse(sun('04:00')) });
    expect([await rig.standing('c'), rig.writes]).toEqual(['held DataLoss', []]);
    await mend(rig);
    await rig.until(sun('00:05'));
    expect(await rig.standing('c')).toBe('running');
  });

  it('needs a person under preflight: warn only once pods could not be read twice', async () => {
    const rig = await submitted([], IMAGE, { start: sun('00:55'), settings: { defaults: { preflight: 'warn' } } });
    rig.intercept = ({ url }, next) => (url.includes('/pods') ? errorReply(500, 'Internal') : next());
    await rig.until(sun('01:00'));
    const first = await rig.standing('c');
    await rig.until(sun('01:10'));
    expect([first, await rig.standing('c')]).toEqual(['held StateUnknown', 'held DataLoss']);
  });

  it('goes at the next snapshot after the pod has gone', async () => {
    const rig = await submitted([LICENCE]);
    await rig.until(sun('01:20'));
    hide(rig, 'licence');
    await rig.until(sun('02:00'));
    expect(rig.writes).toEqual(['01:30 POST user 202']);
  });

  it('is held again by a pod that came after the last was shown', async () => {
    const rig = await Rig.start({ clusters: [{ workloads: [LICENCE, { ...LICENCE, name: 'late' }] }] });
    hide(rig, 'late');
    await rig.submit('c', IMAGE, USER);
    unhide(rig);
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('02:00'));
    expect((await rig.change('c')).blockers).toMatchObject([
      { message: expect.stringMatching(/^1 pod .*: default\/late /) },
    ]);
  });

  it('is held by a pod that lands on blue after green was asked for', async () => {
    const rig = await Rig.start({ start: sun('01:00'), clusters: [{ workloads: [LICENCE] }] });
    hide(rig, 'licence');
    await rig.submit('c', BLUE_GREEN, USER);
    unhide(rig);
    await rig.until(sun('01:30'));
    expect([await rig.standing('c'), rig.writes.length]).toEqual(['held DataLoss', 1]);
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('02:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it('takes a further accept for more pods than one blocker lists', async () => {
    const pools = [poolProfile('system', 1), poolProfile('user', 6)];
    const workloads = [{ name: 'many', kind: 'Pod', replicas: 501 }];
    const rig = await submitted([], IMAGE, { clusters: [{ pools, workloads }] });
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('01:20'));
    expect((await rig.change('c')).blockers).toMatchObject([{ message: expect.stringMatching(/^1 pod /) }]);
    await rig.order('accept', 'c', ACCEPT);
    await rig.until(sun('01:22'));
    expect(await rig.standing('c')).toBe('running');
  });
});
