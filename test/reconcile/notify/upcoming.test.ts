import { describe, expect, it } from 'vitest';
import { restartsToKeep } from '../../../lib/decide/notify/restarts.ts';
import { receiversSchema } from '../../../lib/model/notify/receiver.ts';
import { readKubeExport } from '../../../lib/readers/kube-export.ts';
import { maintenanceConfiguration, poolProfile } from '../../support/azure.ts';
import { kubeList, kubeNodes, kubePods } from '../../support/kube.ts';
import { IMAGE, mon, PROXY, Rig, sat, sun, TAG, USER } from '../../support/rig.ts';
import { listener, notified } from './notified.ts';

const UPCOMING = { events: ['upcoming'] };
const TUESDAY = [maintenanceConfiguration({ schedule: { weekly: { intervalWeeks: 1, dayOfWeek: 'Tuesday' } } })];
const START = '2027-01-12T01:00:00Z';
const pods = [kubePods('checkout', [0, 1]), kubePods('ledger', [1, 2], { metadata: { namespace: 'billing' } })];
const clusters = [{ windows: TUESDAY, kube: readKubeExport(kubeList(kubeNodes(), ...pods), 'kubectl.json') }];
const HOURLY = { snapshotMinutes: 60 };

describe('upcoming', () => {
  it('is told once, a day ahead, with what will restart', async () => {
    const { rig, rolloutNotifications } = await notified({ clusters, settings: HOURLY }, UPCOMING);
    await rig.submit('image', IMAGE, { reason: 'Monthly' });
    await rig.submit('tag', TAG, { notBefore: START });
    await rig.until(mon('00:59'));
    expect(rolloutNotifications()).toEqual([]);
    await rig.until(START);
    expect(rolloutNotifications()).toMatchObject([
      {
        event: 'upcoming',
        at: mon('01:00'),
        title: `image on prod is expected to start at ${START}`,
        lines: [
          'It will move pool system to the latest image, move pool user to the latest image',
          'Restarts in billing: ledger',
          'Restarts in shop: checkout',
          'Reason for the change: Monthly',
        ],
        expectedAt: START,
        restarts: [
          { namespace: 'billing', workloads: ['ledger'] },
          { namespace: 'shop', workloads: ['checkout'] },
        ],
      },
    ]);
  });

  it('goes only to those who list it, each with its own notice, namespaces and clusters', async () => {
    const all = await Promise.all([
      listener('usual'),
      listener('billing', { ...UPCOMING, namespaces: ['billing'], noticeHours: 36 }),
      listener('idle', { ...UPCOMING, namespaces: ['idle'] }),
      listener('elsewhere', { ...UPCOMING, selector: { names: ['other'] } }),
    ]);
    const rig = await Rig.start({ clusters, settings: { notify: all.map(({ entry }) => entry), ...HOURLY } });
    await rig.submit('image', IMAGE);
    await rig.until(mon('12:00'));
    expect(all.map(({ events }) => events())).toEqual([[], ['upcoming'], [], []]);
    expect(all[1].rolloutNotifications()[0]!.at).toBe(sun('13:00'));
    expect(JSON.stringify(all[1].rolloutNotifications())).not.toContain('checkout');
  });

  it('is told once for each wave, by its own date', async () => {
    const { rig, rolloutNotifications } = await notified(
      {
        clusters: [{ name: 'dev' }, { name: 'a', windows: TUESDAY }, { name: 'b', windows: TUESDAY }],
        settings: { waves: [{ name: 'dev', selector: { names: ['dev'] } }], ...HOURLY },
      },
      UPCOMING,
    );
    await rig.submit('proxy', PROXY, { target: { selector: {} } });
    await rig.until(mon('12:00'));
    expect(rolloutNotifications().map(({ at, title, clusters: { names } }) => [at, title, names])).toEqual([
      [sun('00:00'), `Wave dev of proxy is expected to start at ${sun('01:00')}`, ['dev']],
      [mon('01:00'), `Wave the rest of proxy is expected to start at ${START}`, ['a', 'b']],
    ]);
  });

  it('waits until the change has a date, and says when what restarts is not known', async () => {
    const defaults = { requireApproval: true, kubernetesAccess: false };
    const { rig, rolloutNotifications } = await notified({ settings: { defaults } }, UPCOMING);
    await rig.submit('proxy', PROXY);
    await rig.until(sat('23:40'));
    expect(rolloutNotifications()).toEqual([]);
    await rig.order('approve', 'proxy');
    await rig.until(sat('23:45'));
    expect(rolloutNotifications()[0]!.lines).toContain('What restarts on prod is not known');
  });

  it('keeps of many namespaces those that a receiver asks for, and nothing if nobody listens', () => {
    const many = Array.from({ length: 90 }, (_, index) => ({ namespace: `n${10 + index}`, workloads: ['web'] }));
    const receiver = { name: 'team', format: 'webhook', url: 'https://chat.example/', namespaces: ['n99'] };
    const kept = restartsToKeep(many, receiversSchema.parse([{ ...receiver, ...UPCOMING }]));
    expect([kept?.listed.length, kept?.listed.at(-1)?.namespace, kept?.more]).toEqual([31, 'n99', true]);
    expect(restartsToKeep(many, receiversSchema.parse([receiver]))).toBeUndefined();
  });
});

it.each([
  ['no change', undefined, null],
  ['a change that is held for it', USER, 'image'],
  ['a change that starts with another pool', {}, null],
])("tells once of a node that somebody else's upgrade has quarantined, beside %s", async (_, request, change) => {
  const upgradeSettings = { maxSurge: '2', undrainableNodeBehavior: 'Cordon' };
  const pools = [poolProfile('system', 1), poolProfile('user', 3, { upgradeSettings })];
  const stuck = { name: 'ledger', nodes: ['user-0'], pdb: { minAvailable: 1 } };
  const { rig, rolloutNotifications } = await notified({ clusters: [{ pools, workloads: [stuck] }] });
  if (request) await rig.submit('image', IMAGE, { ...request, notBefore: START });
  rig.direct(IMAGE, 'user');
  await rig.until(sun('04:00'));
  expect(rolloutNotifications()).toMatchObject([
    {
      event: 'quarantined',
      title: change ? 'image has quarantined nodes on prod' : 'prod has quarantined nodes',
      change,
      lines: [expect.stringMatching(/: user-0$/), expect.any(String)],
    },
  ]);
});

it.each([
  ['tags', { kind: 'patch', patch: { tags: { team: 'shop' } } }, {}],
  ['another pool', IMAGE, { target: { cluster: 'prod', pool: 'system' } }],
])("tells of somebody else's quarantine, though we write to %s just then", async (_, action, request) => {
  const upgradeSettings = { maxSurge: '2', undrainableNodeBehavior: 'Cordon' };
  const pools = [poolProfile('system', 1), poolProfile('user', 3, { upgradeSettings })];
  const stuck = { name: 'ledger', nodes: ['user-0'], pdb: { minAvailable: 1 } };
  const { rig, titles } = await notified(
    {
      clusters: [{ pools, workloads: [stuck], policy: 'Allow' }],
      settings: { snapshotMinutes: 60, defaults: { when: 'policy', preflight: 'warn' } },
      start: sun('01:00'),
    },
    { events: ['quarantined'] },
  );
  await rig.submit('c', action, request);
  await rig.until(sun('01:15'));
  rig.direct(IMAGE, 'user');
  await rig.until(sun('04:00'));
  expect([(await rig.change('c')).state, titles()]).toEqual(['succeeded', ['prod has quarantined nodes']]);
});
