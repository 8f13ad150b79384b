// What the commands show to somebody who is about to decide.
import { expect, it } from 'vitest';
import type { ClustersView } from '../../lib/api/views/views.ts';
import { dryRunText } from '../../lib/cli/text/dry-run.ts';
import { render } from '../../lib/cli/terminal/render.ts';
import { summariseMembers } from '../../lib/decide/queries/members.ts';
import { call } from '../support/call.ts';
import { EVERYWHERE } from '../support/history.ts';
import { IMAGE, mon, PROXY, Rig, sat, sun, USER } from '../support/rig.ts';
import { runOn } from './in-process.ts';

const SWAP = { kind: 'blueGreen', greenPool: 'green', batchSize: 3, soakMinutes: 600 };
const shops = (count: number) => Array.from({ length: count }, (_, index) => ({ name: `shop-${index + 1}` }));
const out = async (rig: Rig, line: string) => (await runOn(rig, line)).out;

it('shows the values, the warnings and the digest of a member that is beyond the page', async () => {
  const own = { httpProxyConfig: { httpProxy: 'http://proxy.example:3128/', noProxy: ['own.example'] } };
  const rig = await Rig.start({
    clusters: [...shops(100), { name: 'vault', properties: own, policy: 'Allow' }],
    settings: { overrides: [{ selector: { names: ['vault'] }, requireApproval: true }] },
  });
  await rig.submit('r', PROXY, EVERYWHERE);
  await rig.until(sat('23:20'));
  const text = await out(rig, 'show r');
  expect(text).toContain('["own.example"] -> ["localhost","vault.example"] on vault');
  expect(text).toMatch(/Warnings\n[^]*: vault\n[^]*Awaiting approval: vault/);
  expect((await call(rig, 'changes/r/approve', { digest: /--digest (\w+)/.exec(text)![1] })).status).toBe(200);
  expect(await out(rig, 'show r --limit 2')).toContain('What it sets, among these 2 members');
});

it('gives the remedy of each thing that holds a rollout, first of what needs a person', async () => {
  const rig = await Rig.start({ clusters: shops(3) });
  await rig.submit('r', PROXY, EVERYWHERE);
  await runOn(rig, 'suspend r --cluster shop-3');
  await rig.until(sat('23:20'));
  const text = await out(rig, 'show r');
  expect(text).toMatch(/OutsideWindow: shop-3, shop-1, shop-2\n {4}For shop-3: .* is closed until/);
  expect(text).toMatch(/Suspended: shop-3\n.*\n.*tidegate resume r --cluster shop-3/);
  expect(text).not.toContain('Nothing to do');
});

it('gives the commonest values of a field first, and counts the members that it leaves out', () => {
  const members = [1, 2, 3, 4, 5, 6, 7, 7].map((from, index) => ({
    cluster: `c${index}`,
    clusterId: `c${index}`,
    state: 'held',
    values: [{ path: 'count', from, to: 9 }],
    blockers: [],
    warnings: [],
  }));
  const [{ variants, others } = { variants: [], others: 0 }] = summariseMembers(members).values;
  expect([variants.map(({ from }) => from), variants[0]?.on.items, others]).toEqual([[7, 1, 2, 3, 4], ['c6', 'c7'], 2]);
});

it('names the pool that is deleted, from the dry run to the rollback', async () => {
  const rig = await Rig.start({ start: sun('00:55') });
  const dry = await call(rig, 'dry-run', { ...USER, action: SWAP });
  expect(render(dryRunText(dry.json, undefined))).toContain('Pool user would be deleted for good');
  await rig.submit('a', SWAP, USER);
  await rig.until(sun('01:30'));
  expect(await out(rig, 'show a')).toMatch(/Soak ends +2027-01-10T11:/);
  expect(await out(rig, 'rollback a')).toContain('moves its pods back to pool user and deletes pool green');
  expect((await out(rig, 'show a')).match(/(?<=\[ ] ).*/g)).toEqual([
    'uncordon user and drain green (running)',
    'delete pool green',
  ]);
});

it('drops the validation from the steps as soon as it is committed early', async () => {
  const rig = await Rig.start({ start: sun('00:55') });
  await rig.submit('a', SWAP, USER);
  await rig.until(sun('01:30'));
  await runOn(rig, 'commit a --early');
  expect((await out(rig, 'show a')).match(/(?<=\[ ] ).*/g)).toEqual(['delete pool user (running)']);
});

it("does not list a cancelled change's steps as still to do", async () => {
  const rig = await Rig.start();
  await rig.submit('a', IMAGE, USER);
  await rig.order('cancel', 'a');
  expect(await out(rig, 'show a')).toContain('[-] move pool user to the latest image (not done)');
});

it("counts each freeze's clusters, and offers a cluster no window inside one", async () => {
  const rig = await Rig.start({ start: sun('01:10'), clusters: shops(3) });
  expect(await out(rig, 'freeze all --until 1m')).toMatch(/\nall .* 3 +all/);
  await runOn(rig, 'unfreeze all');
  await runOn(rig, `freeze sale --until ${mon('09:00')} --cluster shop-1`);
  expect(await out(rig, 'freeze typo --until 1h --cluster ,')).toMatch(/\nsale .* 1 +\{.*\ntypo .* none +\{/);
  expect(await out(rig, 'clusters')).toMatch(
    /\nshop-1 .* 2027-01-17T01:00.*\nshop-2 .* open until[^]*shop-1: frozen by sale until 2027-01-11T09:00/,
  );
});

it.each([7, 60])('lists clusters as people count, the exact name first, in pages of %i', async (limit) => {
  const rig = await Rig.start({ clusters: shops(120) });
  const listed = async (filter: string) => {
    const names: string[] = [];
    for (let after: string | null = ''; after !== null;) {
      const page = (await call(rig, `clusters?limit=${limit}${filter}${after && `&after=${after}`}`))
        .json as ClustersView;
      names.push(...page.clusters.map(({ name }) => name));
      after = page.next;
    }
    return names;
  };
  const all = shops(120).map(({ name }) => name);
  expect(await listed('')).toEqual(all);
  expect(await listed('&prefix=SHOP-1')).toEqual(all.filter((name) => name.startsWith('shop-1')));
});

it('names a wrong field alone, and gives times to the second, except in a value', async () => {
  const rig = await Rig.start();
  expect((await call(rig, 'changes/a/break-glass', { until: mon('00:00') })).json.error.message).toBe(
    'reason is required',
  );
  expect((await call(rig, 'freezes', [])).json.error.message).toBe('The body must be a JSON object');
  rig.clock.advanceTo(rig.clock.now() + 123);
  expect((await runOn(rig, `freeze late --until ${sat('01:00')}`)).err).toContain(`which is ${sat('23:10')}`);
  expect(render(['"2027-01-09T23:10:00.123Z"'])).toContain('.123Z');
});
