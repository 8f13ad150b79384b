import { describe, expect, it } from 'vitest';
import { withRolloutOrder } from '../../lib/decide/commands/stop.ts';
import { changesOf } from '../../lib/reconcile/commands/undo.ts';
import { poolProfile } from '../support/azure.ts';
import { call } from '../support/call.ts';
import { EVERYWHERE, fleetOf } from '../support/history.ts';
import { CA, errorReply, IMAGE, patch, PROXY, Rig, sat, sun, TAG, USER } from '../support/rig.ts';

const OPEN = { start: sun('01:00') };
const TEN = { ...OPEN, clusters: [{ pools: [poolProfile('system', 1), poolProfile('user', 10)] }] };
const aborts = (rig: Rig) => rig.writes.filter((write) => write.endsWith('202')).length - 1;
const states = async (rig: Rig) => (await rig.list()).changes.map(({ state }) => state);

describe('cancel', () => {
  it('lets the step under way finish, starts no other, and says so', async () => {
    const rig = await Rig.start(OPEN);
    await rig.submit('c', IMAGE);
    expect((await call(rig, 'changes/c/cancel', {})).json.effects).toEqual({
      did: ['Cancelled all further steps of c on prod'],
      couldNot: [],
      stillRuns: ['prod: The step "move pool system to the latest image" runs to its end'],
      next: ['Nothing starts now'],
    });
    expect((await call(rig, 'changes/c/cancel', {})).json.effects.did).toEqual(['Nothing changed: it was so already']);
    await rig.until(sun('03:00'));
    expect([await rig.standing('c'), await rig.warnings('c'), rig.writes.length]).toEqual([
      'cancelled',
      ['PartlyApplied'],
      1,
    ]);
  });

  it('during the last step ends as that step did', async () => {
    const rig = await Rig.start(OPEN);
    await rig.submit('c', PROXY);
    await rig.order('cancel', 'c');
    await rig.until(sun('03:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it('names the change that it frees', async () => {
    const rig = await Rig.start(OPEN);
    await rig.submit('first', PROXY, { notBefore: sun('04:00') });
    await rig.submit('second', patch({ httpProxyConfig: { noProxy: ['other'] } }));
    expect((await call(rig, 'changes/first/cancel', {})).json.effects.next).toEqual([
      'second starts now on prod, unless a live check holds it',
    ]);
  });

  it('of a rollout stops a member whose intent is being committed at that moment', async () => {
    const rig = await fleetOf(1);
    await rig.submit('r', PROXY, EVERYWHERE);
    const { store } = rig.runtime;
    const claim = store.slots.claim.bind(store.slots);
    store.slots.claim = async (...given) => {
      await store
        .rollout('r')
        .update((row) => ({ ...row!, order: { number: 1, command: 'cancel', by: 'ops', at: 0 } }));
      return claim(...given);
    };
    await rig.until(sun('02:00'));
    expect([await states(rig), rig.writes]).toEqual([['cancelled'], []]);
  });

  it('of a rollout stops a member that was retried after an earlier cancel', async () => {
    const rig = await fleetOf(1, {
      ...OPEN,
      clusters: [{ pools: [poolProfile('system', 5), poolProfile('user', 1)] }],
    });
    await rig.submit('r', IMAGE, EVERYWHERE);
    await rig.order('cancel', 'r', { abort: true });
    await rig.until(sun('01:30'));
    await rig.order('retry', 'r');
    await rig.order('cancel', 'r');
    await rig.until(sun('04:00'));
    expect([await states(rig), rig.reimages('system').includes(0), rig.reimages()]).toEqual([
      ['cancelled'],
      false,
      [0],
    ]);
  });

  it('of a rollout is final', async () => {
    const rig = await fleetOf(2);
    await rig.submit('r', PROXY, EVERYWHERE);
    await rig.order('cancel', 'r');
    await expect(rig.order('resume', 'r')).rejects.toThrow('r was cancelled by ops');
  });

  it('does not let the same patch count as in effect while its reimage is owed', async () => {
    const key = patch({ linuxProfile: { ssh: { publicKeys: [{ keyData: 'ssh-rsa AAAAnew' }] } } });
    const rig = await Rig.start(OPEN);
    await rig.submit('c', key);
    await rig.order('cancel', 'c');
    await rig.until(sun('01:30'));
    for (const [id, until] of [
      ['again', '03:00'],
      ['third', '04:00'],
    ] as const) {
      await rig.submit(id, key);
      await rig.until(sun(until));
      expect([await rig.standing(id), rig.reimages()]).toEqual(['succeeded', [1, 1, 1]]);
    }
  });
});

describe('an abort', () => {
  async function aborted(options: object = {}) {
    const rig = await Rig.start({ ...TEN, ...options });
    await rig.submit('c', IMAGE, USER);
    await rig.until(sun('01:15'));
    await rig.order('cancel', 'c', { abort: true });
    await rig.until(sun('01:40'));
    return rig;
  }

  it('stops AKS between nodes, and says which are old', async () => {
    const rig = await aborted();
    const { state, warnings } = await rig.change('c');
    expect([state, aborts(rig), rig.reimages().filter(Boolean).length < 5]).toEqual(['cancelled', 1, true]);
    expect(warnings.find(({ code }) => code === 'PartlyApplied')?.message).toMatch(
      /New nodes: user-0.*Old nodes: .*user-9/,
    );
  });

  it('counts the pools that it never came to as old, and says the ways on', async () => {
    const rig = await Rig.start({
      start: sun('01:00'),
      clusters: [{ pools: [poolProfile('system', 3), poolProfile('user', 1)] }],
    });
    await rig.submit('c', IMAGE);
    await rig.until(sun('01:10'));
    await rig.order('cancel', 'c', { abort: true });
    await rig.until(sun('01:40'));
    expect((await rig.change('c')).warnings.find(({ code }) => code === 'PartlyApplied')?.message).toMatch(
      /Old nodes: .*user-0.*tidegate undo c.*tidegate retry c$/,
    );
  });

  it('in Azure, of a member that was retried after its rollout was cancelled, has a remedy that works', async () => {
    const rig = await Rig.start(TEN);
    await rig.submit('r', IMAGE, { target: { selector: {}, pool: 'user' } });
    await rig.until(sun('01:10'));
    await rig.order('suspend', 'r');
    await rig.order('cancel', 'r', { abort: true });
    await rig.until(sun('01:25'));
    await rig.order('retry', 'r');
    await rig.until(sun('01:30'));
    rig.direct({ kind: 'abort' }, 'user');
    await rig.until(sun('01:50'));
    expect((await rig.change('r')).blockers).toMatchObject([{ command: 'tidegate resume r --cluster prod' }]);
  });

  it('needs a person until the work is finished, though no change is left and no snapshot has seen it', async () => {
    const rig = await aborted({ settings: { snapshotMinutes: 60 } });
    const needs = async () => (await call(rig, 'overview')).json.needsPerson.map(({ code }: { code: string }) => code);
    const before = await needs();
    await rig.order('retry', 'c');
    await rig.until(sun('03:00'));
    expect([before, await needs()]).toEqual([['OperationAborted'], []]);
  });

  it('holds other changes and closes the gate until retry has finished the work', async () => {
    const rig = await aborted();
    await rig.submit('tag', TAG);
    const { json } = await call(rig, 'gate?cluster=prod');
    expect([await rig.standing('tag'), json.blockers]).toMatchObject([
      'held OperationAborted',
      [{ command: 'tidegate retry c' }],
    ]);
    await rig.order('retry', 'c');
    await rig.until(sun('04:00'));
    expect([await states(rig), new Set(rig.reimages())]).toEqual([['succeeded', 'succeeded'], new Set([1])]);
  });

  it('is not sent while our own operation cannot be read', async () => {
    const rig = await Rig.start(TEN);
    await rig.submit('c', IMAGE, USER);
    rig.intercept = ({ url }, next) => (url.includes('/operations/') ? errorReply(503, 'Down') : next());
    await rig.order('cancel', 'c', { abort: true });
    await rig.until(sun('01:10'));
    expect(aborts(rig)).toBe(0);
  });

  it('that AKS refuses is told, and not sent again', async () => {
    const rig = await Rig.start(TEN);
    await rig.submit('c', IMAGE, USER);
    let asked = 0;
    rig.intercept = ({ url }, next) =>
      url.includes('/abort') ? ((asked += 1), errorReply(403, 'AuthorizationFailed')) : next();
    await rig.order('cancel', 'c', { abort: true });
    await rig.until(sun('01:10'));
    expect([asked, (await rig.change('c')).history.at(-1)?.message]).toEqual([
      1,
      expect.stringContaining('AKS refused the abort'),
    ]);
  });

  it('names and suspends the change that shared the request', async () => {
    const rig = await Rig.start({ start: sun('00:50') });
    await rig.submit('c', PROXY);
    await rig.submit('other', CA);
    await rig.until(sun('01:05'));
    expect((await call(rig, 'changes/c/cancel', { abort: true })).json.effects.stillRuns[0]).toContain(
      'also suspends other',
    );
    await rig.until(sun('02:00'));
    expect([await rig.standing('c'), await rig.standing('other')]).toEqual(['cancelled', 'held Suspended']);
  });
});

describe('suspend', () => {
  it('holds between pools, past break-glass, until resume', async () => {
    const rig = await Rig.start(OPEN);
    await rig.submit('c', IMAGE);
    await rig.order('suspend', 'c', { reason: 'Checkout is slow' });
    await rig.until(sun('02:00'));
    const { effects } = (await call(rig, 'changes/c/break-glass', { reason: 'Now', until: sun('04:00') })).json;
    await rig.until(sun('02:30'));
    expect([effects.next, rig.writes.length]).toEqual([
      ['Nothing starts now', expect.stringMatching(/by Suspended: .*ops.*Checkout is slow/)],
      1,
    ]);
    await rig.order('resume', 'c');
    await rig.until(sun('04:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it('of a rollout leaves a member free that is then resumed by itself', async () => {
    const rig = await fleetOf(2);
    await rig.submit('r', PROXY, EVERYWHERE);
    await rig.order('suspend', 'r');
    await rig.order('resume', 'r', { cluster: 'c1' });
    await rig.until(sun('03:00'));
    expect(await states(rig)).toEqual(['held', 'succeeded']);
  });

  it('of a member is not lifted by an older order that arrives late', async () => {
    const rig = await fleetOf(1);
    await rig.submit('r', PROXY, EVERYWHERE);
    await rig.order('suspend', 'r');
    await rig.order('resume', 'r');
    const stale = await rig.runtime.store.rollout('r').read();
    await rig.order('suspend', 'r');
    const [member] = await changesOf(rig.runtime, (await rig.runtime.store.requests.get('r'))!, undefined);
    expect(withRolloutOrder(member!, stale, 0).suspension).toBeDefined();
  });

  it('stops a blue-green batch, and leaves the way back open', async () => {
    const rig = await Rig.start(OPEN);
    await rig.submit('c', { kind: 'blueGreen', greenPool: 'green' }, USER);
    await rig.order('suspend', 'c');
    await rig.until(sun('02:00'));
    expect([await rig.standing('c'), (await rig.change('c')).progress?.done ?? 0]).toEqual(['held Suspended', 0]);
    await rig.order('rollback', 'c');
    await rig.until(sun('03:00'));
    expect(await rig.standing('c')).toBe('rolledBack');
  });
});

it("passes a conflict by accept or by one member's retry, and not by a whole rollout's", async () => {
  const rig = await fleetOf(2);
  await rig.submit('r', PROXY, EVERYWHERE);
  await rig.submit('t', { kind: 'patch', patch: { tags: { b: 'ours' } } }, { ...EVERYWHERE, notBefore: sun('00:00') });
  await rig.until(sat('23:30'));
  for (const cluster of ['c0', 'c1'])
    rig.event('direct', { cluster, action: { kind: 'patch', patch: { tags: { b: 'theirs' } } } });
  await rig.until(sun('00:10'));
  await expect(rig.order('retry', 't')).rejects.toThrow('tidegate retry t --cluster c0');
  await expect(rig.order('accept', 'r', { code: 'Conflict' })).rejects.toThrow('is not held by Conflict');
  await rig.order('accept', 't', { code: 'Conflict', cluster: 'c0' });
  await rig.until(sun('00:20'));
  expect((await rig.list()).changes.filter(({ id }) => id === 't').map(({ state }) => state)).toEqual([
    'succeeded',
    'held',
  ]);
});

it('refuses a commit during the soak, unless it is asked for early', async () => {
  const rig = await Rig.start(OPEN);
  await rig.submit('c', { kind: 'blueGreen', greenPool: 'green', soakMinutes: 600 }, USER);
  await rig.until(sun('02:00'));
  await expect(rig.order('commit', 'c')).rejects.toThrow(/it soaks until .* --early/);
  await rig.order('commit', 'c', { early: true });
  await rig.until(sun('02:30'));
  expect(await rig.standing('c')).toBe('succeeded');
});

describe('a member that was retried after its rollout was aborted', () => {
  it.each([
    ['cancel', 'cancelled', ['PartlyApplied']],
    ['suspend', 'held Suspended', []],
  ] as const)('starts no further step after %s', async (command, standing, warnings) => {
    const rig = await Rig.start(OPEN);
    await rig.submit('r', IMAGE, EVERYWHERE);
    await rig.order('cancel', 'r', { abort: true });
    await rig.until(sun('01:30'));
    await rig.order('retry', 'r');
    await rig.order(command, 'r');
    await rig.until(sun('03:00'));
    const partly = (await rig.warnings('r')).filter((code) => code === 'PartlyApplied');
    expect([await rig.standing('r'), partly, rig.reimages()]).toEqual([standing, warnings, [0, 0, 0]]);
  });
});

it('gives a member that was suspended by itself the command that resumes only it', async () => {
  const rig = await Rig.start();
  const remedy = async () => (await rig.change('r')).blockers.find(({ code }) => code === 'Suspended')?.command;
  await rig.submit('r', PROXY, EVERYWHERE);
  await rig.order('suspend', 'r', { cluster: 'prod' });
  expect(await remedy()).toBe('tidegate resume r --cluster prod');
  await rig.order('resume', 'r');
  await rig.order('suspend', 'r');
  expect(await remedy()).toBe('tidegate resume r');
});

describe('break-glass', () => {
  const glass = { reason: 'CVE', until: sun('09:00') };

  it('on a running change frees its later steps from the window', async () => {
    const rig = await Rig.start({ start: sun('04:30') });
    await rig.submit('c', IMAGE);
    await call(rig, 'changes/c/break-glass', glass);
    await call(rig, 'freezes', { name: 'incident', until: sun('12:00') });
    await rig.until(sun('06:00'));
    expect(await rig.standing('c')).toBe('succeeded');
  });

  it("says that AKS's policy still holds a change", async () => {
    const rig = await Rig.start();
    await rig.submit('c', PROXY);
    const { effects } = (await call(rig, 'changes/c/break-glass', glass)).json;
    await rig.drain();
    expect([effects.next[1], (await rig.change('c')).blockers[0]!.remedy]).toEqual([
      expect.stringContaining('AllowDuringMaintenanceWindow, which break-glass cannot lift'),
      expect.stringContaining('To go sooner'),
    ]);
  });
});
