// A rehearsal's warnings: findings that do not block the change.
import type { Pool } from '../../model/cluster/cluster.ts';
import type { Loss } from '../../model/cluster/data-loss.ts';
import type { Inventory } from '../../model/cluster/inventory.ts';
import { ZONE_LABEL } from '../../model/cluster/kubernetes.ts';
import { counted, named, type Warning } from '../../model/change/notice.ts';
import { MINUTE } from '../../model/base/time.ts';
import { budgetKey, selectsAny } from '../state/budgets.ts';
import type { StrandedPod } from '../state/state.ts';
import { allReplicasDown, type Moved, slowTermination } from './disruptions.ts';
import { unlistedNodes } from './inventory-pools.ts';
import type { ClusterSpec, PodSpec } from '../state/spec.ts';
import type { Stuck, Trial } from './trial.ts';

export interface Harm {
  /** As `namespace/name`. */
  pod: string;
  why: string;
}

const STRANDED_BY = {
  zone: 'no node in the zone of its disk can take it',
  spread: 'its topology spread allows none of the nodes that could take it',
  noNode: 'no node fits it',
};

/** Each pod's longest wait for a node. */
export function strandedIn(trials: readonly Pick<Trial, 'stranded'>[]): Harm[] {
  const longest = new Map<string, { minutes: number; why: StrandedPod['why'] }>();
  for (const { pod, why, from, until = Infinity } of trials.flatMap(({ stranded }) => stranded)) {
    const minutes = Math.ceil((until - from) / MINUTE);
    if (minutes > (longest.get(pod)?.minutes ?? 0)) longest.set(pod, { minutes, why });
  }
  return Array.from(longest, ([pod, { minutes, why }]) => {
    return {
      pod,
      why: `${STRANDED_BY[why]}, so it is Pending ${minutes === Infinity ? 'to the end' : `for ${minutes} min`}`,
    };
  });
}

interface Findings {
  inventory: Inventory;
  spec: ClusterSpec;
  /** The pools that are drained. */
  pools: readonly Pool[];
  trial: Pick<Trial, 'events' | 'outages'>;
  moved: Moved;
  atRisk: readonly Stuck[];
  dataLoss: readonly Loss[];
  stranded: readonly Harm[];
}

export function rehearsalWarnings(findings: Findings): Warning[] {
  const { spec, trial, moved, atRisk, dataLoss, stranded } = findings;
  const drained = new Set(trial.events.filter(({ event }) => event === 'drained').map(({ node }) => node));
  const moves = ({ node = '' }: Pick<PodSpec, 'node'>): boolean => drained.has(node);
  const podsIn = (harms: readonly Harm[]): string => named(harms.map(({ pod }) => pod));
  const warnings = operatorWarnings(spec, moves);
  const lesser = dataLoss.filter(({ holds }) => !holds);
  if (lesser.length > 0) {
    const message = `${counted(lesser.length, 'pod')} would lose local data or not come back: ${podsIn(lesser)}`;
    warnings.push({ code: 'DataLoss', message });
  }
  if (stranded.length > 0 || atRisk.length > 0) {
    const nodes = named([...new Set(atRisk.map(({ node }) => node))]);
    const risk = atRisk.length > 0 ? `. If the scheduler finds none either, ${nodes} cannot be drained` : '';
    const message = `For a time or for good, the model finds no node for ${podsIn(stranded)}${risk}`;
    warnings.push({ code: 'PodUnplaceable', message });
  }
  return [
    ...warnings,
    ...allReplicasDown(spec, trial),
    ...slowTermination(moved),
    ...gapsIn(findings, moves).map((message): Warning => ({ code: 'PreflightIncomplete', message })),
  ];
}

type Moves = (pod: Pick<PodSpec, 'node'>) => boolean;

function operatorWarnings({ budgets, workloads }: ClusterSpec, moves: Moves): Warning[] {
  const moving = workloads.filter(({ pods }) => pods.some(moves));
  const touched = budgets.filter((budget) => budget.operator !== undefined && selectsAny(budget, moving));
  return Array.from(
    Map.groupBy(touched, ({ operator = '' }) => operator),
    ([operator, own]) => ({
      code: 'OperatorManagedBudget',
      message: `${operator} is expected to move the pods of ${named(own.map(budgetKey))} off a cordoned node. If it does not, the drain may time out`,
    }),
  );
}

/** What the inventory lacks for a complete rehearsal. */
function gapsIn({ inventory, spec, pools }: Findings, moves: Moves): string[] {
  const gaps = pools.flatMap(({ name, count }) => {
    const listed = spec.pools.find((pool) => pool.name === name)?.nodes.length ?? 0;
    return listed < count ? [`Pool ${name} has ${counted(count, 'node')}, but Kubernetes lists ${listed}`] : [];
  });
  const unlisted = unlistedNodes(inventory).map(({ name }) => name);
  if (unlisted.length > 0) gaps.push(`Pods run on nodes that are not listed, and were left there: ${named(unlisted)}`);
  if (new Set(inventory.nodes.map(({ labels }) => labels[ZONE_LABEL])).size < 2) return gaps;
  const known = new Set(inventory.volumes.map(({ claim }) => claim));
  const unknown = inventory.groups.flatMap(({ shape: { namespace }, pods }) =>
    pods
      .filter((pod) => pod.claims?.some((claim) => !known.has(`${namespace}/${claim}`)) && moves(pod))
      .map(({ name }) => `${namespace}/${name}`),
  );
  if (unknown.length > 0) {
    gaps.push(`The persistent volumes of ${named(unknown)} are not listed, so they were taken to be in no zone`);
  }
  return gaps;
}
