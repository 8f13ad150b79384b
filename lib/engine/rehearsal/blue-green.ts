// Plays a blue-green replacement on a snapshot of a cluster.
import type { Cluster, Pool } from '../../model/cluster/cluster.ts';
import type { Inventory } from '../../model/cluster/inventory.ts';
import { objectAt, valueAt, without } from '../../model/base/json.ts';
import type { Minutes } from '../../model/config/minutes.ts';
import { named, type Warning } from '../../model/change/notice.ts';
import { MINUTE } from '../../model/base/time.ts';
import { autoscales, byCertainty } from './certainty.ts';
import { movedIn, restartsOf } from './disruptions.ts';
import { greenSpec } from './green-nodes.ts';
import { inventoryPools } from './inventory-pools.ts';
import { inventoryWorkloads } from './inventory-workloads.ts';
import { borrowedLabels, newCandidates, schedulableCandidates, type PinnedPod, pinnedPods, unpinned } from './pins.ts';
import { lossesIn } from './losses.ts';
import { type Harm, rehearsalWarnings, strandedIn } from './notes.ts';
import { graceIn, rangeOf } from './range.ts';
import { type Rehearsal, withoutCauses } from './rehearsal.ts';
import type { ClusterSpec, PoolSpec } from '../state/spec.ts';
import type { NodeEvent } from '../state/state.ts';
import { surgeOf } from '../upgrade/surge.ts';
import { runBlueGreen, type BlueGreenTrial } from './blue-green-trial.ts';

export interface BlueGreenInput {
  cluster: Cluster;
  inventory: Inventory;
  minutes: Minutes;
  /** One of the cluster's pools. */
  blue: Pool;
  green: Pool;
  batchSize: number;
  soakMinutes: number;
}

/**
 * `pools` holds only blue, with green as its surge. `failsAfterMinutes` is when it would stop and wait for a person.
 */
export interface BlueGreenRehearsal extends Rehearsal {
  /** Pods that can run only on blue. Like `blocked`, they make the outcome `blocked`. */
  pinned: PinnedPod[];
  /** Moved pods that take longer to be Ready than a batch waits. */
  late: Harm[];
  /** Blue's paused nodes, which are rehearsed as if they had been released. */
  paused: string[];
  batches: number;
  /** The final part of `minutes`, which needs no window: the soak, and the deletion of blue. */
  closingMinutes: number;
}

/** The minutes before the first batch and after the last. The reconciler sees each operation's end at its next pass. */
export function blueGreenMargins(input: Omit<BlueGreenInput, 'inventory'>): { adding: number; closing: number } {
  const { blue, green, minutes, soakMinutes } = input;
  const seen = (operation: number): number => Math.max(Math.ceil(operation), 1);
  const write = seen(minutes.controlPlane);
  // Blue's autoscaler is suspended first, and green's gets its own minimum last.
  const lowersMinimum =
    autoscales(green) && Number(valueAt(green.resource, 'properties', 'minCount') ?? 0) < green.count;
  return {
    adding: seen(minutes.surge) + (autoscales(blue) ? write : 0),
    closing: soakMinutes + write + (lowersMinimum ? write : 0),
  };
}

/** Settings of green that AKS would refuse are an InputError. */
export function rehearseBlueGreen(input: BlueGreenInput): BlueGreenRehearsal {
  const { cluster, inventory, batchSize } = input;
  const { spec, blue, green } = prepare(input);
  const { adding, closing } = blueGreenMargins(input);
  const plan = { blue: blue.name, green, batchSize, addingMinutes: adding };
  const pinned = pinsOf(input, spec, blue, green);
  const actual = runBlueGreen(spec, plan);
  const [halt] = actual.halts;
  const stuck = actual.halts.flatMap((each) => each.stuck.map((pod) => ({ ...pod, reached: each === halt })));
  const freed = withoutCauses({ ...spec, workloads: unpinned(spec.workloads, pinned) }, stuck);
  const fixed = stuck.length + pinned.length > 0 ? runBlueGreen(freed, plan) : actual;

  // A pinned pod is reported only as pinned, not also as stranded or at risk.
  const tied = new Set(pinned.map(({ pod }) => pod));
  const { blocked, atRisk: risks } = byCertainty(
    stuck,
    { ...spec, pools: [...spec.pools, green] },
    { ...cluster, pools: [...cluster.pools.filter(({ name }) => name !== blue.name), input.green] },
  );
  const atRisk = risks.filter(({ pod }) => !tied.has(pod));
  const moved = movedIn(spec, fixed);
  const trial = { events: fixed.events, outages: actual.outages };
  const stranded = strandedIn([actual, fixed]).filter(({ pod }) => !tied.has(pod));
  const minutes = fixed.minutes + closing;
  const dataLoss = lossesIn({ ...fixed, events: deletions(blue, minutes) }, inventory);
  const { vCpus, addresses } = surgeOf(cluster, input.green, input.green.count);
  const surge = { surgeNodes: input.green.count, surgeVCpus: vCpus, surgeAddresses: addresses };
  const onBlue = new Set(blue.nodes.map(({ name }) => name));
  return {
    outcome: blocked.length + pinned.length > 0 ? 'blocked' : 'completes',
    minutes,
    minutesRange: rangeOf(minutes, { graceMinutes: graceIn(spec, fixed) }),
    closingMinutes: closing,
    failsAfterMinutes: halt?.minute,
    batches: fixed.batches,
    pools: [{ name: blue.name, minutes, nodes: onBlue.size, ...surge }],
    blocked,
    atRisk,
    pinned,
    late: lateIn([actual, fixed], blue),
    paused: inventory.nodes.filter(({ name, paused }) => paused && onBlue.has(name)).map(({ name }) => name),
    quarantined: [],
    dataLoss,
    stranded,
    restarts: restartsOf(moved),
    warnings: [
      ...rehearsalWarnings({ inventory, spec, pools: [input.blue], trial, moved, atRisk, dataLoss, stranded }),
      ...greenWarnings(spec, onBlue, green),
    ],
    events: halt
      ? actual.events.filter(({ at }) => at <= halt.minute * MINUTE)
      : [...actual.events, ...deletions(blue, minutes)],
  };
}

function prepare(input: BlueGreenInput): { spec: ClusterSpec; blue: PoolSpec; green: PoolSpec } {
  const { cluster, inventory, minutes } = input;
  const pools = inventoryPools(
    { ...cluster, pools: cluster.pools.map(unrolled) },
    inventory,
    ({ name }) => `cluster ${cluster.name}, pool ${name}`,
  );
  const blue = pools.find(({ name }) => name === input.blue.name);
  if (!blue) throw new RangeError(`${cluster.name} has no pool ${input.blue.name}`);
  return {
    spec: { minutes, pools, ...inventoryWorkloads(inventory, minutes), keepsPodNames: true },
    blue,
    green: greenSpec(unrolled(input.green), blue, pools, cluster.location),
  };
}

/** No pool rolls, so of its upgrade settings only the drain timeout counts. */
function unrolled(pool: Pool): Pool {
  const properties = objectAt(pool.resource, 'properties') ?? {};
  const timeout = valueAt(properties, 'upgradeSettings', 'drainTimeoutInMinutes');
  const upgradeSettings = { drainTimeoutInMinutes: typeof timeout === 'number' && timeout > 0 ? timeout : '' };
  return { ...pool, resource: { properties: { ...without(properties, 'upgradeSettings'), upgradeSettings } } };
}

function pinsOf(
  { cluster, inventory }: BlueGreenInput,
  spec: ClusterSpec,
  blue: PoolSpec,
  green: PoolSpec,
): PinnedPod[] {
  const growing = new Set(cluster.pools.filter((pool) => autoscales(pool) && !pool.stopped).map(({ name }) => name));
  const elsewhere = spec.pools
    .filter((pool) => pool !== blue)
    .flatMap((pool) => [...(growing.has(pool.name) ? newCandidates(pool) : []), ...schedulableCandidates(pool)]);
  return pinnedPods(spec.workloads, { blue, green, elsewhere, volumes: inventory.volumes });
}

function lateIn(trials: readonly BlueGreenTrial[], { name, settings }: PoolSpec): Harm[] {
  const late = trials.flatMap(({ halts }) => halts).flatMap((halt) => halt.late);
  return Array.from(new Map(late.map(({ pod, minutes }) => [pod, minutes])), ([pod, minutes]) => ({
    pod,
    why: `it takes about ${minutes} min to be Ready, and a batch waits ${settings.drainTimeoutMinutes} min: raise drainTimeoutInMinutes of pool ${name}`,
  }));
}

function greenWarnings({ workloads }: ClusterSpec, onBlue: ReadonlySet<string>, green: PoolSpec): Warning[] {
  const templates = workloads
    .filter(({ pods }) => pods.some(({ node = '' }) => onBlue.has(node)))
    .map(({ template }) => template);
  const borrowed = borrowedLabels(templates, green);
  const message = `Pods select nodes by ${named(borrowed)}, which is not in the pool's nodeLabels. ${green.name} was taken to get it too, and will not if it was set by hand`;
  return borrowed.length > 0 ? [{ code: 'PreflightIncomplete', message }] : [];
}

function deletions({ name: pool, nodes }: PoolSpec, minute: number): NodeEvent[] {
  return nodes.map(({ name }) => ({ at: minute * MINUTE, pool, node: name, event: 'deleted' }));
}
