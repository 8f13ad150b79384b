import { describe, expect, it } from 'vitest';
import { rehearse, surgeThatFits } from '../../lib/engine/rehearsal/rehearsal.ts';
import type { JsonObject } from '../../lib/model/base/json.ts';
import { overlay } from '../support/azure.ts';
import { kubeBudget, kubeNode, kubeNodes, kubePods, kubeVolume, nodeName, ownedBy } from '../support/kube.ts';
import { codes, inputOf, labelled, owned, play, UNREADY } from './rehearsing.ts';

const DB = [kubePods('db', [1]), kubeBudget('db', { minAvailable: 1 })];

describe('the forecast', () => {
  it('gives the time, nodes and surge of each pool in turn', () => {
    const { minutes, pools } = play([], {
      pools: [{ name: 'system' }, { name: 'USER' }],
      controlPlane: true,
      maxSurge: '2',
    });
    expect(minutes).toBe(5 + 8 + 13);
    expect(pools).toEqual([
      { name: 'system', minutes: 8, nodes: 1, surgeNodes: 1, surgeVCpus: 4, surgeAddresses: 1 },
      { name: 'user', minutes: 13, nodes: 3, surgeNodes: 2, surgeVCpus: 8, surgeAddresses: 2 },
    ]);
  });

  it('takes the longest pool where they roll together', () => {
    expect(play([], { pools: [{ name: 'system' }, { name: 'user' }], together: true }).minutes).toBe(18);
  });

  it('leaves alone the nodes that do not need the work', () => {
    const pools = [{ name: 'user', nodes: [nodeName(2)] }];
    expect(play(DB, { pools })).toMatchObject({ outcome: 'completes', minutes: 8 });
  });

  it.each<[Extra, string]>([
    [{}, 'blocked'],
    [{ skipsPaused: true }, 'completes'],
    [{ force: true }, 'completes'],
    [{ skipsPaused: true, force: true, work: 'reimage' }, 'blocked'],
  ])('with %j, a budget on a paused node means %s', (extra, outcome) => {
    const nodes = kubeNodes(3, (index) =>
      labelled(index === 1 ? { 'kubernetes.azure.com/upgrade-status': 'Paused' } : {}),
    );
    expect(play(DB, { nodes, ...extra }).outcome).toBe(outcome);
  });

  it('does not change the inventory', () => {
    const input = inputOf(DB);
    const before = structuredClone(input.inventory);
    rehearse(input);
    expect(input.inventory).toEqual(before);
  });
});

describe('stuck nodes', () => {
  const items = [...DB, kubePods('queue', [2]), kubeBudget('queue', { maxUnavailable: 0 })];

  it('are all found, and the time is that of the fixed cluster', () => {
    expect(play(items)).toMatchObject({
      minutes: 18,
      failsAfterMinutes: 38,
      quarantined: [],
      blocked: [
        { node: nodeName(1), pod: 'shop/db-0', budget: 'shop/db-pdb', reached: true },
        { node: nodeName(2), pod: 'shop/queue-0', budget: 'shop/queue-pdb', reached: false },
      ],
    });
  });

  it('are quarantined under Cordon', () => {
    const user = { upgradeSettings: { undrainableNodeBehavior: 'Cordon' } };
    expect(play(items, { user }).quarantined).toEqual([nodeName(1), nodeName(2)]);
  });

  const web = kubePods('web', [0, 1, 2]);
  const oneUnready = (which: number) => kubePods('web', [0, 1, 2], (index) => (index === which ? UNREADY : {}));
  const slow = kubePods('web', [0, 1, 2], {
    status: {
      conditions: [
        { type: 'PodScheduled', status: 'True', lastTransitionTime: '2027-01-01T00:00:00Z' },
        { type: 'Ready', status: 'True', lastTransitionTime: '2027-01-01T00:45:00Z' },
      ],
    },
  });
  const failed = kubePods('web', [0, 1], (index) => (index === 1 ? { status: { phase: 'Failed' } } : {}));

  it.each<[string, Items, JsonObject]>([
    ['run 4 replicas, or lower minAvailable to 2', [web], { minAvailable: 3 }],
    ['run 2 replicas, or lower minAvailable to 0', [failed], { minAvailable: 1 }],
    ['run 5 replicas, or lower minAvailable to 66%', [web], { minAvailable: '80%' }],
    ['Ready: lower minAvailable to 66%', [web], { minAvailable: '100%' }],
    ['set maxUnavailable to 1', [web], { maxUnavailable: '0%' }],
    ['get shop/web-2 Ready', [oneUnready(2)], { maxUnavailable: 1 }],
    ['unhealthyPodEvictionPolicy: AlwaysAllow', [kubePods('web', [0, 1], UNREADY)], { minAvailable: 1 }],
    ['take about 45 min to be Ready', [slow], { maxUnavailable: 1 }],
    ['whole number as minAvailable', [kubePods('web', [0], owned('Job'))], { maxUnavailable: 1 }],
    [
      'all but one of shop/all-pdb, shop/web-pdb',
      [web, kubeBudget('all', { selector: {}, maxUnavailable: 2 })],
      { maxUnavailable: 2 },
    ],
  ])('come with the fix: %s', (remedy, pods, spec) => {
    expect(play([...pods, kubeBudget('web', spec)]).blocked[0]?.remedy).toContain(remedy);
  });

  it('are only a warning where the cause is a pod that the model cannot place', () => {
    const picky = kubePods('web', [0, 1], { spec: { nodeSelector: { disk: 'gone' } } });
    expect(play([picky, kubeBudget('web', { maxUnavailable: 1 })])).toMatchObject({
      outcome: 'completes',
      blocked: [],
      atRisk: [{ node: nodeName(1), pod: 'shop/web-1' }],
      warnings: [{ code: 'PodUnplaceable', message: expect.stringContaining(nodeName(1)) }],
    });
  });
});

describe("a controller's scale", () => {
  const replicas = (count: number, kind = 'StatefulSet') => ({
    kind,
    metadata: { name: 'web', namespace: 'shop' },
    spec: { replicas: count },
  });
  const budget = (status: JsonObject = {}) =>
    kubeBudget('web', { maxUnavailable: 1 }, { metadata: { generation: 2 }, status });
  const web = kubePods('web', [0, 1]);
  const revisions = kubePods('web', [0, 1], (index) => ({
    metadata: { labels: { 'pod-template-hash': `h${index}` }, ownerReferences: ownedBy('ReplicaSet', `web-h${index}`) },
  }));
  const custom = kubePods('web', [0, 1], owned('Gadget'));

  it.each<[string, Items, string]>([
    ['is the pod count if nothing tells', [web, budget()], 'completes'],
    ['is what the budget expects', [web, budget({ expectedPods: 3 })], 'blocked'],
    ['is not taken from a stale status', [web, budget({ expectedPods: 3, observedGeneration: 1 })], 'completes'],
    ["is the controller's own before that", [web, budget({ expectedPods: 3 }), replicas(2)], 'completes'],
    ["is the Deployment's, for all its ReplicaSets", [revisions, budget(), replicas(3, 'Deployment')], 'blocked'],
    ['is counted once for a Deployment', [revisions, budget(), replicas(2, 'Deployment')], 'completes'],
    ["is the budget's for an operator's kind", [custom, budget({ expectedPods: 2 })], 'completes'],
    ['is lacking where Kubernetes found none', [custom, budget({ expectedPods: 0 })], 'blocked'],
  ])('%s', (_, items, outcome) => expect(play(items).outcome).toBe(outcome));
});

describe('a budget that an operator lifts', () => {
  const instance = (role: string, host: number, extra: JsonObject = {}) =>
    kubePods(role, [host], { ...labelled({ 'cnpg.io/cluster': 'pg', 'cnpg.io/instanceRole': role }), ...extra });
  const primary = [instance('primary', 0), kubeBudget('primary', { minAvailable: 1 })];
  const brokers = [
    kubePods('kafka', [0, 1, 2], labelled({ 'strimzi.io/name': 'events-kafka' })),
    kubeBudget('kafka', { minAvailable: 3 }),
  ];

  it.each<[string, Items]>([
    ['a primary with a ready replica', [...primary, instance('replica', 1)]],
    ['brokers with the drain cleaner', [...brokers, kubePods('strimzi-drain-cleaner', [0])]],
  ])('is a warning for %s', (_, items) => {
    expect(play(items)).toMatchObject({ outcome: 'completes', warnings: [{ code: 'OperatorManagedBudget' }] });
  });

  it.each<[string, Items]>([
    ['a primary alone', primary],
    ['a primary whose replica is not Ready', [...primary, instance('replica', 1, UNREADY)]],
    ['brokers without the drain cleaner', brokers],
  ])('still blocks %s', (_, items) => expect(play(items)).toMatchObject({ outcome: 'blocked', warnings: [] }));

  it('is not mentioned where its pods stay put', () => {
    expect(codes([...primary, instance('replica', 1)], { pools: [{ name: 'system' }] })).toEqual([]);
  });
});

describe('pods', () => {
  it('are listed once, under their own names, if they lose data', () => {
    const scratch = { spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } };
    const items = [
      kubePods('cache', [0], { ...scratch, ...owned('ReplicaSet') }),
      kubePods('logs', [0], { ...scratch, ...owned('DaemonSet') }),
      kubePods('done', [0], { ...scratch, status: { phase: 'Succeeded' } }),
      kubePods('debug', [1], { metadata: { ownerReferences: null } }),
    ];
    expect(play(items).dataLoss.map(({ pod }) => pod)).toEqual(['shop/cache-0', 'shop/debug-0']);
  });

  const onHost = (hostPath: JsonObject, readOnly = false): JsonObject => ({
    spec: {
      volumes: [{ name: 'data', hostPath }],
      containers: [{ name: 'db', volumeMounts: [{ name: 'data', readOnly }] }],
    },
  });
  const claiming = { spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } };
  const volume = (source: JsonObject): JsonObject => ({
    ...kubeVolume('data', []),
    spec: { claimRef: { namespace: 'shop', name: 'data' }, ...source },
  });
  const bare = { metadata: { ownerReferences: null } };
  const safe = { metadata: { annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' } } };

  it.each<[string, JsonObject, JsonObject[], boolean[]]>([
    ['a local volume', claiming, [volume({ local: { path: '/mnt' } })], [true]],
    ['a hostPath volume', { ...claiming, ...owned('ReplicaSet') }, [volume({ hostPath: { path: '/mnt' } })], [true]],
    ["a volume of one node's", claiming, [kubeVolume('data', [nodeName(0)], 'kubernetes.io/hostname')], [true]],
    ['an NVMe volume', claiming, [kubeVolume('data', [nodeName(0)], 'topology.localdisk.csi.acstor.io/node')], [true]],
    [
      'that, in a DaemonSet',
      { ...claiming, ...owned('DaemonSet') },
      [kubeVolume('data', [nodeName(0)], 'kubernetes.io/hostname')],
      [true],
    ],
    [
      "a DaemonSet's claim of the host",
      { ...claiming, ...owned('DaemonSet') },
      [volume({ hostPath: { path: '/var/log' } })],
      [],
    ],
    ['a disk', claiming, [volume({ csi: { driver: 'disk.csi.azure.com' } })], []],
    ['a writable host path', onHost({ path: '/srv/db' }), [], [true]],
    ['that, if safe to evict', { ...onHost({ path: '/srv/db' }), ...safe }, [], [false]],
    ['that, in a Deployment', { ...onHost({ path: '/srv/db' }), ...owned('ReplicaSet') }, [], [false]],
    ['a read-only host path', onHost({ path: '/srv/db' }, true), [], []],
    ["an agent's socket", onHost({ path: '/var/run/datadog' }), [], []],
    ['no controller', bare, [], [true]],
    ['no controller and no restart', { ...bare, spec: { restartPolicy: 'Never' } }, [], [false]],
  ])('with %s have the losses that hold a change, or only warn', (_, extra, volumes, holds) => {
    const { dataLoss, warnings } = play([kubePods('db', [0], extra), volumes]);
    expect(dataLoss.map((loss) => loss.holds)).toEqual(holds);
    expect(warnings.some(({ code }) => code === 'DataLoss')).toBe(holds.includes(false));
  });

  const onNode = kubeVolume('data', [nodeName(1)], 'kubernetes.io/hostname');
  const released = (policy: string) =>
    overlay(onNode, { spec: { persistentVolumeReclaimPolicy: policy }, status: { phase: 'Released' } });

  it.each<[string, JsonObject, string[]]>([
    ['is on a node', onNode, ['volume shop/data']],
    ['is on some node', volume({ hostPath: { path: '/mnt' } }), ['volume shop/data']],
    ['is retained', released('Retain'), ['volume pvc-data']],
    ['is being deleted', released('Delete'), []],
    ['is safe to evict', overlay(onNode, safe), []],
    ['is on a node that stays', kubeVolume('data', ['elsewhere'], 'kubernetes.io/hostname'), []],
    ['is a disk', kubeVolume('data', ['westeurope-1']), []],
  ])('leave unused a volume that %s', (_, idle, lost) => {
    expect(play([kubePods('web', [0]), [idle]]).dataLoss).toMatchObject(lost.map((pod) => ({ pod, holds: true })));
  });

  it('that have finished leave their local volumes to be lost, and ephemeral volumes are no loss', () => {
    const job = kubePods('report', [1], { ...claiming, ...owned('Job'), status: { phase: 'Succeeded' } });
    const scratch = kubePods('web', [0], { spec: { volumes: [{ name: 'tmp', ephemeral: {} }] } });
    const volumes = [onNode, kubeVolume('web-0-tmp', [nodeName(0)], 'kubernetes.io/hostname')];
    expect(play([volumes, job, scratch]).dataLoss.map(({ pod }) => pod)).toEqual(['volume shop/data']);
  });

  const zonal = {
    nodes: kubeNodes(3, (index) => labelled({ 'topology.kubernetes.io/zone': `westeurope-${index + 1}` })),
    user: { availabilityZones: ['1', '2', '3'] },
  };
  const db = kubePods('db', [2], {
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
  });

  it.each([
    [kubeVolume('data', ['westeurope-3']), ['no node in the zone of its disk can take it, so it is Pending for 5 min']],
    [kubeVolume('data', [nodeName(2)], 'kubernetes.io/hostname'), ['no node fits it, so it is Pending for 5 min']],
    [kubeVolume('data', ['westeurope-1', 'westeurope-2', 'westeurope-3']), []],
    [kubeVolume('data', ['']), []],
  ])('wait for a node that can use their volume, case %#', (volume, whys) => {
    expect(play([db, volume], zonal).stranded.map(({ why }) => why)).toEqual(whys);
  });

  it('are warned of if their volumes are not listed', () => {
    expect(codes([db], zonal)).toEqual(['PreflightIncomplete']);
  });

  it('count towards their budget from nodes of no pool', () => {
    const items = [
      kubeNode(7, {}, 'virtual'),
      kubePods('db', [0, 0], (index) => (index ? { spec: { nodeName: nodeName(7, 'virtual') } } : {})),
    ];
    expect(play([...items, kubeBudget('db', { minAvailable: 1 })]).outcome).toBe('completes');
  });
});

describe('the surge that fits', () => {
  const nodes = kubeNodes(30);

  it.each([
    [153, '1'],
    [152, '2'],
    [30, '6'],
    [8, '30'],
    [7, undefined],
  ])('into %i minutes is %s', (minutes, surge) => expect(surgeThatFits(inputOf(DB, { nodes }), minutes)).toBe(surge));

  it('is none if so many drains at once would time out', () => {
    const web = [kubePods('web', [...Array(30).keys()]), kubeBudget('web', { maxUnavailable: 1 })];
    const input = inputOf(web, { nodes, user: { upgradeSettings: { drainTimeoutInMinutes: 5 } } });
    expect([surgeThatFits(input, 80), surgeThatFits(input, 20)]).toEqual(['2', undefined]);
  });
});
