import type { MinutesRange, Restarts } from '../../model/change/preflight.ts';
import { type Cluster, findPool, type Pool } from '../../model/cluster/cluster.ts';
import { InputError } from '../../model/base/input-error.ts';
import type { Loss } from '../../model/cluster/data-loss.ts';
import type { Inventory } from '../../model/cluster/inventory.ts';
import { objectAt, without } from '../../model/base/json.ts';
import type { Minutes } from '../../model/config/minutes.ts';
import type { Warning } from '../../model/change/notice.ts';
import { budgetKey } from '../state/budgets.ts';
import { byCertainty } from './certainty.ts';
import { movedIn, pdbElsewhere, restartsOf, spotIgnoresBudgets } from './disruptions.ts';
import { inventoryPools } from './inventory-pools.ts';
import { inventoryWorkloads } from './inventory-workloads.ts';
import { lossesIn } from './losses.ts';
import { type Harm, rehearsalWarnings, strandedIn } from './notes.ts';
import type { ClusterSpec, PoolSpec } from '../state/spec.ts';
import type { NodeEvent } from '../state/state.ts';
import { surgeOf } from '../upgrade/surge.ts';
import { graceIn, rangeOf } from './range.ts';
import { type TrialPlan, runTrial, type Stuck, TARGET, type Trial } from './trial.ts';
import { amountOf, parseAmount } from '../upgrade/upgrade-settings.ts';

/** AKS refuses a roll whose surge would take a pool past this. */
const MAX_POOL_NODES = 1000;

export interface RehearsalInput {
  cluster: Cluster;
  inventory: Inventory;
  minutes: Minutes;
  /** In the order in which they roll. With `nodes`, only those need the work. */
  pools: { name: string; nodes?: string[] }[];
  /** Pauses and force apply only to an upgrade. */
  work: 'upgrade' | 'reimage';
  /** Whether `minutes.controlPlane` comes first. */
  controlPlane: boolean;
  skipsPaused: boolean;
  force: boolean;
  /** Overrides each pool's own `maxSurge`. */
  maxSurge?: string;
  /** The pools roll side by side. */
  together?: boolean;
  /**
   * The change also makes Karpenter or AKS replace the nodes that they manage. They pick the time: `minutes` omits it.
   */
  autoManaged?: boolean;
  /** It upgrades the version of only some pools. */
  leavesPools?: boolean;
  isFips?: boolean;
}

export interface BlockedPod extends Stuck {
  /** False if AKS would have stopped before it came to this node. */
  reached: boolean;
}

export interface PoolForecast {
  name: string;
  minutes: number;
  /** How many are reimaged or replaced. */
  nodes: number;
  surgeNodes: number;
  surgeVCpus: number | undefined;
  surgeAddresses: number;
}

export interface Rehearsal {
  outcome: 'completes' | 'blocked';
  /** The duration once the blocking budgets are fixed. `pools` and `dataLoss` assume the same. */
  minutes: number;
  /** `minutes` is the likely figure, and fit is judged on that. */
  minutesRange: MinutesRange;
  /** When the operation would end as failed, if a node is stuck or at risk. */
  failsAfterMinutes: number | undefined;
  pools: PoolForecast[];
  blocked: BlockedPod[];
  /** Stuck only because the model finds no node for a replacement. The real scheduler may, so this is a warning. */
  atRisk: BlockedPod[];
  quarantined: string[];
  dataLoss: Loss[];
  stranded: Harm[];
  restarts: Restarts[];
  warnings: Warning[];
  /** What happens to nodes until the operation ends or fails. `at` counts from its start. */
  events: NodeEvent[];
}

/** Plays a change on a snapshot of a cluster. Pool settings that AKS would refuse are an InputError. */
export function rehearse(input: RehearsalInput): Rehearsal {
  const { spec, plan, pools } = prepare(input);
  const { actual, stuck: stuckInPools, fixed } = investigate(withSurge(spec, input.maxSurge), plan);
  const later = input.autoManaged ? investigateAutoManaged(spec) : undefined;
  const stuck = [...stuckInPools, ...(later?.stuck ?? [])];
  const whole = later ? [fixed, later.fixed] : [fixed];
  const { blocked, atRisk } = byCertainty(stuck, spec, input.cluster);
  const stranded = strandedIn([actual, ...whole]);
  // With a budget taken out, its pods would go down for no fault of the cluster's.
  const trial = { events: whole.flatMap(({ events }) => events), outages: actual.outages };
  const dataLoss = lossesIn({ ...trial, dataLoss: whole.flatMap((each) => each.dataLoss) }, input.inventory);
  const moved = movedIn(spec, trial);
  return {
    outcome: blocked.length > 0 ? 'blocked' : 'completes',
    minutes: Math.ceil(fixed.minutes),
    minutesRange: rangeOf(Math.ceil(fixed.minutes), { graceMinutes: graceIn(spec, fixed), isFips: input.isFips }),
    failsAfterMinutes: stuckInPools.length > 0 ? Math.ceil(actual.minutes) : undefined,
    pools: pools.map((pool) => {
      const { minutes = 0, nodes = 0, surgeNodes = 0 } = fixed.pools.get(pool.name) ?? {};
      const { vCpus, addresses } = surgeOf(input.cluster, pool, surgeNodes);
      return {
        name: pool.name,
        minutes: Math.ceil(minutes),
        nodes,
        surgeNodes,
        surgeVCpus: vCpus,
        surgeAddresses: addresses,
      };
    }),
    blocked,
    atRisk,
    quarantined: actual.events.filter(({ event }) => event === 'quarantined').map(({ node }) => node),
    dataLoss,
    stranded,
    restarts: restartsOf(moved),
    warnings: [
      ...rehearsalWarnings({ inventory: input.inventory, spec, pools, trial, moved, atRisk, dataLoss, stranded }),
      ...spotIgnoresBudgets(spec, moved),
      ...(input.leavesPools && !input.force && pools.length > 0 ? pdbElsewhere(spec, actual, moved) : []),
    ],
    events: actual.events,
  };
}

/** The least `maxSurge`, as a count for every pool, with which the work takes no longer and no further node is stuck. */
export function surgeThatFits(input: RehearsalInput, availableMinutes: number): string | undefined {
  const { spec, plan, pools } = prepare(input);
  const fixed = withoutCauses(spec, investigate(spec, plan).stuck);
  const sizes = spec.pools
    .filter(({ name }) => pools.some((pool) => pool.name === name))
    .map(({ nodes }) => nodes.length);
  const largest = Math.max(0, ...sizes);
  const most = Math.min(largest, MAX_POOL_NODES - largest);
  const trialWith = (surge: number): Trial => runTrial(withSurge(fixed, String(surge)), plan);
  // Binary search. More surge is quicker until so many drains wait on one budget that they time out. Either bounds it.
  let [tooLittle, enough] = [0, most + 1];
  let found: Trial | undefined;
  while (enough - tooLittle > 1) {
    const surge = found ? Math.floor((tooLittle + enough) / 2) : Math.min(Math.max(tooLittle * 2, 1), most);
    const trial = trialWith(surge);
    if (trial.stuck.length > 0 || trial.minutes <= availableMinutes) [enough, found] = [surge, trial];
    else tooLittle = surge;
  }
  return found?.stuck.length === 0 ? String(enough) : undefined;
}

function prepare(input: RehearsalInput): { spec: ClusterSpec; plan: TrialPlan; pools: Pool[] } {
  const { cluster, inventory, minutes, controlPlane } = input;
  const needs = new Map(
    input.pools.map(({ name, nodes }) => {
      const pool = findPool(cluster, name);
      if (!pool) throw new InputError(`cluster ${cluster.name} has no pool "${name}"`);
      return [pool, nodes && new Set(nodes)];
    }),
  );
  // Upgrade settings matter only for a pool that rolls, and `upgradeStrategy` only for an upgrade.
  const relevantOf = (pool: Pool): Pool => {
    if (needs.has(pool) && input.work === 'upgrade') return pool;
    const ignored = needs.has(pool) ? ['upgradeStrategy'] : ['upgradeStrategy', 'upgradeSettings'];
    const properties = without(objectAt(pool.resource, 'properties') ?? {}, ...ignored);
    return { ...pool, resource: { ...pool.resource, properties } };
  };
  const relevant = { ...cluster, pools: cluster.pools.map(relevantOf) };
  const specs = inventoryPools(relevant, inventory, ({ name }) => `cluster ${cluster.name}, pool ${name}`).map(
    (spec) => {
      const pool = findPool(cluster, spec.name);
      const only = pool && needs.get(pool);
      const nodes = spec.nodes.map((node) => (only && !only.has(node.name) ? { ...node, software: TARGET } : node));
      return { ...spec, nodes };
    },
  );
  const pools = [...needs.keys()];
  const names = pools.map(({ name }) => name);
  const upgrades = input.work === 'upgrade';
  return {
    pools,
    spec: {
      minutes,
      pools: specs,
      ...inventoryWorkloads(inventory, minutes),
      honoursPauseLabel: upgrades && input.skipsPaused,
      keepsPodNames: true,
    },
    plan: {
      stages: input.together && names.length > 0 ? [names] : names.map((name) => [name]),
      controlPlane,
      force: upgrades && input.force,
      persist: false,
    },
  };
}

/** Runs it as AKS would; if that fails, again past every stuck node, and once more without the budgets at fault. */
function investigate(spec: ClusterSpec, plan: TrialPlan): { actual: Trial; stuck: BlockedPod[]; fixed: Trial } {
  const actual = runTrial(spec, plan);
  if (actual.stuck.length === 0) return { actual, stuck: [], fixed: actual };
  const persistent = { ...plan, persist: true };
  const reached = new Set(actual.stuck.map(({ pod }) => pod));
  const later = runTrial(spec, persistent).stuck.filter(({ pod }) => !reached.has(pod));
  const stuck = [
    ...actual.stuck.map((each) => ({ ...each, reached: true })),
    ...later.map((each) => ({ ...each, reached: false })),
  ];
  return { actual, stuck, fixed: runTrial(withoutCauses(spec, stuck), persistent) };
}

function investigateAutoManaged(spec: ClusterSpec): ReturnType<typeof investigate> | undefined {
  const names = spec.pools.filter(({ selfManaged, nodes }) => selfManaged && nodes.length > 0).map(({ name }) => name);
  if (names.length === 0) return undefined;
  return investigate(spec, { stages: names.map((name) => [name]), controlPlane: false, force: false, persist: false });
}

/** The cluster without the budgets and finalizers that these pods are stuck on. */
export function withoutCauses(spec: ClusterSpec, stuck: readonly Stuck[]): ClusterSpec {
  const atFault = new Set(stuck.flatMap(({ budgets }) => budgets));
  const workloads = spec.workloads.map((each) =>
    each.template.finalizers ? { ...each, template: { ...each.template, finalizers: undefined } } : each,
  );
  return { ...spec, workloads, budgets: spec.budgets.filter((budget) => !atFault.has(budgetKey(budget))) };
}

function withSurge(spec: ClusterSpec, text: string | undefined): ClusterSpec {
  if (text === undefined) return spec;
  const maxSurge = parseAmount(text, 'maxSurge');
  if (maxSurge.value === 0) throw new InputError('maxSurge: must be more than 0');
  const surging = (pool: PoolSpec): PoolSpec => {
    const { settings, nodes } = pool;
    const tooFew = amountOf(settings.maxBlockedNodes, nodes.length) < amountOf(maxSurge, nodes.length);
    return {
      ...pool,
      settings: { ...settings, maxSurge, maxBlockedNodes: tooFew ? maxSurge : settings.maxBlockedNodes },
    };
  };
  return { ...spec, pools: spec.pools.map(surging) };
}
