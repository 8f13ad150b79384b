// A dry run's reads of one cluster: live as a first pass would, or else from the snapshot. Neither stores anything.
import { decideUnreadable } from '../../decide/decide.ts';
import { decideDry, type DryRunResult, dryRunResultOf, estimatedResult } from '../../decide/dry-run/result.ts';
import type { Calendars } from '../../decide/time/course.ts';
import type { Change } from '../../model/change/change.ts';
import type { Warning } from '../../model/change/notice.ts';
import { type Cluster, findPool } from '../../model/cluster/cluster.ts';
import { failed, type Failure, found, type Read } from '../../model/base/failure.ts';
import type { GoalState } from '../../model/goal/goal-state.ts';
import type { OperatorFreeze } from '../../model/rollout/freeze.ts';
import type { Node, NodeSummary } from '../../model/cluster/node.ts';
import type { Observation } from '../../model/cluster/observation.ts';
import type { Claim } from '../../model/change/preflight.ts';
import type { Rollout } from '../../model/rollout/rollout.ts';
import { rulesFor } from '../../model/config/settings.ts';
import type { Instant } from '../../model/base/time.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import type { ClusterRecord } from '../../storage/cluster-record.ts';
import type { FleetEntry } from '../../storage/fleet.ts';
import { commonReads, evaluate, passContextOf, type Source } from '../evaluate.ts';
import { Observer, type Seen } from '../pass/observe.ts';
import type { Runtime } from '../runtime.ts';

const NOT_READ: Failure = { kind: 'unknown', code: 'NotRead', message: 'no snapshot has come to it yet' };
/** What the remedies call a request that has no id yet. No real one can be spelt so. */
export const NO_ID = '<id>';

const UNCHECKED: Warning = {
  code: 'PreflightIncomplete',
  message:
    'Disruption budgets, quota and data loss were not checked, and may hold it. Each change checks them once it is submitted, and so does a dry run that reads the cluster itself, as one of up to five does when Azure answers',
};

/** A cluster with the made-up change last among its unfinished ones. */
export interface Candidate {
  cluster: Cluster;
  record: ClusterRecord;
  queued: Change[];
  change: Change;
}

/** What is read once for all clusters. */
export interface FleetReads {
  now: Instant;
  slots: readonly Claim[];
  operatorFreezes: readonly OperatorFreeze[];
  rollouts: ReadonlyMap<string, Rollout>;
  goals?: ReadonlyMap<string, GoalState> | undefined;
  calendars: Calendars;
}

/** It fails if the cluster cannot be read, or any read is throttled. Other failures are what a pass would report. */
export async function dryRunLive(
  runtime: Runtime,
  candidate: Candidate,
  shared: FleetReads,
): Promise<Read<DryRunResult>> {
  const live = await decideLive(runtime, candidate, shared, async (observer, changes) => {
    const read = await observer.observe(changes, false);
    return read.ok ? found({ ...read.value, rollouts: shared.rollouts }) : read;
  });
  if (!live.ok) return live;
  const throttle = throttleIn(live.value.seen);
  return throttle ? failed(throttle) : found(live.value.result);
}

/** Evaluates a made-up change on a source that has no way to write. `observe` makes the first reads. */
export async function decideLive(
  runtime: Runtime,
  candidate: Candidate,
  shared: FleetReads,
  observe: (observer: Observer, changes: Change[]) => Promise<Read<Seen>>,
): Promise<Read<{ seen: Seen; result: DryRunResult }>> {
  const changes = [...candidate.queued, candidate.change];
  const pass = passContextOf(runtime, candidate.record, shared.now);
  const observer = new Observer(runtime, candidate.record, 'preview');
  const source: Source = {
    observe: () => observe(observer, changes),
    reads: {
      ...commonReads(observer, clusterKey(candidate.cluster.id)),
      slots: (seen) => ({ ...seen, slotsTaken: slotsTaken(candidate, shared) }),
      // A dry run asks for no eviction, not even a dry one.
      evictable: (seen) => ({ ...seen, evictable: false }),
    },
    isThrottled: (seen) => throttleIn(seen) !== undefined,
    verify: () => Promise.resolve(undefined),
  };
  const { seen, decision } = await evaluate(source, (read) =>
    read.ok ? decideDry(changes, read.value, pass) : decideUnreadable(changes, read.failure, pass),
  );
  if (!seen.ok) return seen;
  const change = decision.changes.find(({ id }) => id === candidate.change.id) ?? candidate.change;
  const result = dryRunResultOf(change, decision.changes, { seen: seen.value, pass, calendars: shared.calendars });
  return found({ seen: seen.value, result });
}

function throttleIn({ window, nodes, inventory, pods, latestImages }: Observation): Failure | undefined {
  const failures = [window, nodes, inventory, pods, ...latestImages.values()].flatMap((read) =>
    read?.ok === false ? read.failure : [],
  );
  return failures.find(({ kind }) => kind === 'throttled');
}

/** With no preflight. `readAt` is when the oldest of the details that it went by was read. */
export function dryRunFromSnapshot(
  runtime: Runtime,
  candidate: Candidate,
  shared: FleetReads,
  { entry, detailsAt }: { entry: FleetEntry | undefined; detailsAt: Instant | undefined },
): { result: DryRunResult; readAt: Instant | undefined } {
  const { cluster, record, queued } = candidate;
  const pass = passContextOf(runtime, candidate.record, shared.now);
  // A cluster with an unfinished change has its window read by its own passes too.
  const kept = record.window && (!entry?.window?.ok || record.window.at > (detailsAt ?? 0)) ? record.window : undefined;
  const seen: Observation = {
    cluster,
    window: kept ? found(kept.value) : (entry?.window ?? failed(NOT_READ)),
    nodes: rulesFor(runtime.settings, cluster).kubernetesAccess ? nodesIn(entry?.nodes, cluster) : undefined,
    latestImages: newerImages(cluster),
    ownReads: new Map(),
    operations: new Map(),
    operatorFreezes: shared.operatorFreezes,
    rollouts: shared.rollouts,
    goals: shared.goals,
  };
  const context = { seen, pass, calendars: shared.calendars };
  const result = estimatedResult(candidate.change, queued, slotsTaken(candidate, shared), context);
  return {
    result: result.nodes > 0 ? { ...result, warnings: [...result.warnings, UNCHECKED] } : result,
    readAt: entry?.window ? detailsAt : undefined,
  };
}

/** The name of no image for each pool, so that all are taken to be behind. */
export function newerImages({ pools }: Cluster): Observation['latestImages'] {
  return new Map(pools.map(({ name }) => [name, found('the latest image')]));
}

function slotsTaken({ cluster }: Candidate, { slots }: FleetReads): number {
  const key = clusterKey(cluster.id);
  return slots.filter((slot) => slot.clusterKey !== key).length;
}

/** A summary names the nodes that the gates look for. One more stands for the rest of each pool. */
function nodesIn(summaries: Read<NodeSummary[]> | undefined, cluster: Cluster): Read<Node[]> {
  if (summaries && !summaries.ok) return summaries;
  const nodes = (summaries?.value ?? []).flatMap(({ pool, total, paused, quarantined, images, rulings }) => {
    const { version = cluster.version, image } = findPool(cluster, pool) ?? {};
    const names = [...new Set([...paused, ...quarantined])];
    return [...names, ...(total > names.length ? [pool] : [])].map((name) => ({
      name,
      pool,
      version,
      image: images.find((use) => use.paused.includes(name))?.image ?? image,
      paused: paused.includes(name),
      quarantined: quarantined.includes(name),
      readySince: undefined,
      ruling: rulings?.[name],
    }));
  });
  return found(nodes);
}
