import { describe, expect, it } from 'vitest';
import { valueAt } from '../../lib/model/base/json.ts';
import { applyCommand } from '../../lib/reconcile/commands/commands.ts';
import { NEW_IMAGE, OLD_IMAGE } from '../support/azure.ts';
import { call } from '../support/call.ts';
import { EVERYWHERE } from '../support/history.ts';
import { IMAGE, patch, PROXY, Rig, sun, TAG, toVersion, USER } from '../support/rig.ts';

const OPEN = { start: sun('01:00') };
const hosts = (name: string, ...noProxy: string[]) => ({ name, properties: { httpProxyConfig: { noProxy } } });
const noProxy = (rig: Rig) =>
  rig.emulator.clusters().map(({ resource }) => valueAt(resource, 'properties', 'httpProxyConfig', 'noProxy'));
const undo = async (rig: Rig, id: string, body: object = {}) => {
  const { json } = await call(rig, `changes/${id}/undo`, body);
  await rig.drain();
  return json.effects ?? json.error;
};
const channel = (nodeOSUpgradeChannel: string) => ({
  properties: { autoUpgradeProfile: { upgradeChannel: 'none', nodeOSUpgradeChannel } },
});

async function rolledOut() {
  const rig = await Rig.start({
    ...OPEN,
    clusters: [hosts('east', 'localhost', 'a'), hosts('west', 'localhost', 'b')],
  });
  await rig.submit('r', PROXY, EVERYWHERE);
  return rig;
}

it("holds a list that would drop a cluster's own entry, past break-glass, until that entry is accepted", async () => {
  const rig = await rolledOut();
  await rig.order('break-glass', 'r', { reason: 'Now', until: Date.parse(sun('04:00')), cluster: 'east' });
  await rig.drain();
  expect((await rig.list()).changes[0]!.blockers).toEqual([
    expect.objectContaining({
      code: 'ListReplaced',
      message: expect.stringMatching(/noProxy of east .*: a$/),
      command: 'tidegate accept r --cluster east ListReplaced',
    }),
  ]);
  await rig.order('accept', 'r', { code: 'ListReplaced', cluster: 'east' });
  await rig.until(sun('02:00'));
  expect(noProxy(rig)).toEqual([PROXY.patch.properties.httpProxyConfig.noProxy, ['localhost', 'b']]);
});

describe('an undo of a rollout', () => {
  async function applied() {
    const rig = await rolledOut();
    await rig.order('accept', 'r', { code: 'ListReplaced' });
    await rig.until(sun('06:00'));
    return rig;
  }

  it('gives each cluster its own value, when the policy allows', async () => {
    const rig = await applied();
    expect(await undo(rig, 'r', { now: true })).toMatchObject({
      did: ['Submitted undo-r, for east, west', 'Broke the glass for undo-r'],
    });
    await rig.until(sun('07:00'));
    const outcome = (await rig.list()).changes
      .filter(({ id }) => id === 'undo-r')
      .map(({ state, blockers }) => [state, ...blockers.map(({ code }) => code)]);
    // AKS's own policy still keeps it to the window.
    expect(outcome).toEqual([
      ['held', 'OutsideWindow'],
      ['held', 'OutsideWindow'],
    ]);
    rig.clock.advanceTo(Date.parse('2027-01-17T00:50:00Z'));
    await rig.until('2027-01-17T02:00:00Z');
    expect(noProxy(rig)).toEqual([
      ['localhost', 'a'],
      ['localhost', 'b'],
    ]);
  });

  it('changes nothing in a dry run, and adds the members that it lacks when repeated', async () => {
    const rig = await applied();
    expect((await undo(rig, 'r', { dryRun: true })).did[1]).toBe(
      'It would put back on east: properties.httpProxyConfig.noProxy = ["localhost","a"]',
    );
    const members = async () => (await call(rig, 'changes/undo-r')).json.rollouts?.[0]?.clusters;
    const counts = [await members()];
    for (const body of [{ cluster: 'west' }, {}, {}]) counts.push((await undo(rig, 'r', body), await members()));
    expect([counts, (await call(rig, 'changes?members=false')).json.rollouts.length]).toEqual([
      [undefined, 1, 2, 2],
      2,
    ]);
  });

  it('refuses to suspend a member that it has yet to add', async () => {
    const rig = await applied();
    await undo(rig, 'r', { cluster: 'west' });
    const { requests } = rig.runtime.store;
    const reopen = requests.reopen.bind(requests);
    let reply: unknown;
    requests.reopen = async (...given) => {
      const reopened = await reopen(...given);
      reply = (await call(rig, 'changes/undo-r/suspend', { cluster: 'east' })).text;
      return reopened;
    };
    await undo(rig, 'r');
    expect(reply).toContain('undo-r is still being judged');
  });
});

it('stops a running change, waits for its step, and removes a tag that it added', async () => {
  const rig = await Rig.start(OPEN);
  const before = rig.emulator.clusters()[0]!.resource.tags;
  await rig.submit('c', { kind: 'patch', patch: { ...TAG.patch, ...PROXY.patch } });
  expect((await undo(rig, 'c')).stillRuns).toHaveLength(1);
  await rig.until(sun('03:00'));
  expect([await rig.standing('undo-c'), rig.emulator.clusters()[0]!.resource.tags ?? {}, noProxy(rig)]).toEqual([
    'succeeded',
    before ?? {},
    [['localhost']],
  ]);
});

it("does not overwrite somebody's later edit", async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', PROXY);
  await rig.until(sun('02:00'));
  rig.direct(patch({ httpProxyConfig: { noProxy: ['theirs'] } }));
  await rig.until(sun('03:00'));
  await undo(rig, 'c');
  expect(await rig.standing('undo-c')).toBe('held Conflict');
});

it('refuses to retry what it has taken back, which could not be undone again', async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', IMAGE, USER);
  await rig.until(sun('01:10'));
  await rig.order('cancel', 'c', { abort: true });
  await rig.until(sun('01:20'));
  await undo(rig, 'c');
  await expect(rig.order('retry', 'c')).rejects.toThrow('taken back by undo-c');
});

it('stops again what a retry has revived while the undo was being submitted', async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('None')] });
  await rig.submit('c', IMAGE);
  await rig.until(sun('01:02'));
  await rig.order('cancel', 'c', { abort: true });
  await rig.until(sun('01:20'));
  const { requests } = rig.runtime.store;
  const claim = requests.claim.bind(requests);
  requests.claim = async (record) => {
    await applyCommand(rig.runtime, 'retry', 'c', { by: 'a colleague' });
    return claim(record);
  };
  await undo(rig, 'c');
  await rig.until(sun('03:00'));
  const images = ['system', 'user'].flatMap((pool) => rig.nodes(pool).map(({ image }) => image));
  expect([await rig.standing('c'), await rig.standing('undo-c'), new Set(images)]).toEqual([
    'cancelled',
    'succeeded',
    new Set([OLD_IMAGE]),
  ]);
});

it("takes a pool back by AKS's rollback", async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('None')] });
  await rig.submit('c', IMAGE, USER);
  await rig.until(sun('02:00'));
  await undo(rig, 'c');
  await rig.until(sun('03:00'));
  expect([await rig.standing('undo-c'), new Set(rig.nodes('user').map(({ image }) => image))]).toEqual([
    'succeeded',
    new Set([OLD_IMAGE]),
  ]);
  expect((await rig.change('c')).history.flatMap(({ values = [] }) => values)).toEqual([
    { path: 'agentPools.user.properties.nodeImageVersion', from: OLD_IMAGE, to: NEW_IMAGE },
  ]);
});

it('goes back to the image from before an abort, though the retry brought a newer one', async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('None')] });
  await rig.submit('c', IMAGE, USER);
  await rig.until(sun('01:10'));
  await rig.order('cancel', 'c', { abort: true });
  await rig.until(sun('01:20'));
  rig.emulator.apply({ publish: { nodeImage: NEW_IMAGE.replace('.04.', '.11.') } });
  await rig.until(sun('02:30'));
  await rig.order('retry', 'c');
  await rig.until(sun('03:30'));
  expect(JSON.stringify(await undo(rig, 'c', { dryRun: true }))).toContain(OLD_IMAGE);
});

it('takes the pools of an upgraded cluster back, and says that the control plane stays', async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('None')] });
  const dry = await call(rig, 'dry-run', { target: { cluster: 'prod' }, action: toVersion('1.32.1') });
  await rig.submit('c', toVersion('1.32.1'));
  await rig.until(sun('02:00'));
  const { couldNot } = await undo(rig, 'c');
  await rig.until(sun('04:00'));
  expect([
    dry.text.includes('CannotUndo'),
    couldNot,
    rig.properties.kubernetesVersion,
    new Set(rig.nodes().map(({ version }) => version)),
  ]).toEqual([true, [expect.stringContaining('control plane is never downgraded')], '1.32.1', new Set(['1.31.2'])]);
});

it.each<[string, object, object, string]>([
  ['an image under a node OS channel', channel('NodeImage'), IMAGE, 'set that to None'],
  ['a committed blue-green change', {}, { kind: 'blueGreen', greenPool: 'green', commit: 'auto' }, 'deleted for good'],
])('says why it cannot take back %s', async (_what, cluster, action, why) => {
  const rig = await Rig.start({ ...OPEN, clusters: [cluster] });
  await rig.submit('c', action, USER);
  await rig.until(sun('03:00'));
  expect(await undo(rig, 'c')).toMatchObject({ code: 'Refused', message: expect.stringContaining(why) });
});

it('rolls back a blue-green change that is not committed', async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', { kind: 'blueGreen', greenPool: 'green' }, USER);
  await rig.until(sun('02:00'));
  await undo(rig, 'c');
  await rig.until(sun('03:00'));
  expect(await rig.standing('c')).toBe('rolledBack');
});

it('shows old and new values before and after the release, and puts back a password that it never shows', async () => {
  const proxy = (password: string) => ({
    httpProxyConfig: { httpProxy: `http://svc:${password}@proxy-${password.length}:3128/` },
  });
  const rig = await Rig.start({ start: sun('00:50'), clusters: [{ properties: proxy('hunter2') }] });
  await rig.submit('c', patch(proxy('swordfish')));
  const value = {
    path: 'properties.httpProxyConfig.httpProxy',
    from: 'http://***@proxy-7:3128/',
    to: 'http://***@proxy-9:3128/',
  };
  expect((await rig.change('c')).values).toEqual([value]);
  await rig.until(sun('02:00'));
  const said = JSON.stringify([await undo(rig, 'c', { dryRun: true }), await undo(rig, 'c')]);
  await rig.until(sun('03:00'));
  const shown = await Promise.all(
    ['changes', 'audit', 'audit.csv'].map(async (route) => (await call(rig, route)).text),
  );
  expect([
    [said, ...shown, JSON.stringify(rig.logs)].filter((text) => /hunter2|swordfish/.test(text)),
    rig.properties.httpProxyConfig.httpProxy,
  ]).toEqual([[], proxy('hunter2').httpProxyConfig.httpProxy]);
  expect(JSON.parse(shown[1]!).entries.flatMap(({ values }: { values: unknown[] }) => values)[0]).toEqual(value);
});

it('does not tell of the members that a command to the whole rollout was not meant for', async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [hosts('east', 'localhost'), hosts('west', 'localhost', 'b')] });
  await rig.submit('r', PROXY, EVERYWHERE);
  const { effects } = (await call(rig, 'changes/r/accept', { code: 'ListReplaced' })).json;
  expect([effects.did, effects.couldNot]).toEqual([['Accepted ListReplaced for r on west'], []]);
});

it.each([
  ['version', toVersion('1.31.5'), toVersion('1.32.0')],
  ['image', IMAGE, IMAGE],
])('sends no rollback for a pool that somebody has given a later %s', async (_, ours, theirs) => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('None')] });
  await rig.submit('c', ours);
  await rig.until(sun('02:30'));
  const sent = rig.writes.length;
  rig.emulator.apply({ publish: { nodeImage: 'AKSUbuntu-2404gen2containerd-202701.11.0' } });
  rig.direct(theirs, theirs === IMAGE ? 'user' : undefined);
  await rig.until(sun('03:30'));
  await undo(rig, 'c');
  expect([await rig.standing('undo-c'), rig.writes.length]).toEqual(['held Conflict', sent]);
});

it('takes a member that it refused, once that has been put right', async () => {
  const rig = await Rig.start({ ...OPEN, clusters: [channel('NodeImage')] });
  await rig.submit('r', IMAGE, EVERYWHERE);
  await rig.until(sun('02:00'));
  expect((await undo(rig, 'r')).message).toContain('set that to None, and undo again');
  rig.direct(patch(channel('None').properties));
  await rig.until(sun('02:30'));
  expect((await undo(rig, 'r')).did).toEqual(['Submitted undo-r, for prod']);
  await rig.until(sun('04:00'));
  expect(rig.nodes().map(({ image }) => image)).toEqual(Array(3).fill(OLD_IMAGE));
});

it.each([[{}], [EVERYWHERE]])('says that an undo has been cancelled, and what is left to do', async (target) => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', PROXY, target);
  await rig.until(sun('06:00'));
  await undo(rig, 'c');
  await rig.order('cancel', 'undo-c');
  expect((await undo(rig, 'c')).message).toMatch(/cancelled .* tidegate undo c --dry-run$/);
});

it('leaves network policies on after a move to Cilium', async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', patch({ networkProfile: { networkDataplane: 'cilium', networkPolicy: 'cilium' } }));
  await rig.until(sun('02:00'));
  expect((await undo(rig, 'c')).message).toContain('no way back from Overlay or Cilium');
});

it('puts back what it can beside a field that AKS cannot remove, as the dry run warned', async () => {
  const rig = await Rig.start(OPEN);
  const action = patch({
    ...PROXY.patch.properties,
    linuxProfile: { ssh: { publicKeys: [{ keyData: 'ssh-rsa A' }] } },
  });
  const why = 'no known way to remove properties.linuxProfile.ssh.publicKeys';
  expect((await call(rig, 'dry-run', { id: 'c', target: { cluster: 'prod' }, action })).text).toContain(why);
  await rig.submit('c', action);
  await rig.until(sun('02:30'));
  expect((await undo(rig, 'c')).couldNot).toEqual([expect.stringContaining(why)]);
  await rig.until(sun('04:00'));
  expect(noProxy(rig)).toEqual([['localhost']]);
});

it('says what the rollback of a blue-green change will do', async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', { kind: 'blueGreen', greenPool: 'green' }, USER);
  await rig.until(sun('01:10'));
  expect([(await undo(rig, 'c', { dryRun: true })).did[1], (await undo(rig, 'c')).next]).toEqual([
    'It would roll back on prod, which deletes pool green',
    ['c moves its pods back to pool user and deletes pool green on prod, unless a live check holds it'],
  ]);
});
