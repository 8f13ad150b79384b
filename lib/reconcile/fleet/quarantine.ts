import { digest } from '../../model/base/digest.ts';
import type { Instant } from '../../model/base/time.ts';
import { counted, named } from '../../model/change/notice.ts';
import type { Cluster } from '../../model/cluster/cluster.ts';
import type { NodeSummary } from '../../model/cluster/node.ts';
import { selects } from '../../model/rollout/selector.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { notifyOf } from '../notify/direct.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Notifies of nodes that have been quarantined since they were last read, unless a change of ours does that: AKS's own
 * channels drain nodes too. Gives those that need no telling any more. `seen` were quarantined at the last read.
 */
export async function tellOfQuarantine(
  runtime: Runtime,
  cluster: Cluster,
  pools: readonly NodeSummary[],
  { known = [], seen, since }: { known: string[] | undefined; seen: string[]; since: Instant },
): Promise<string[] | undefined> {
  const { store, settings, clock } = runtime;
  const all = pools.flatMap(({ quarantined }) => quarantined);
  if (all.length === 0) return undefined;
  const isHeard = settings.notify.some(
    (each) => each.events.includes('quarantined') && selects(each.selector, cluster),
  );
  if (!isHeard || all.every((node) => known.includes(node))) return all;

  const own = await store.clusterStates.loadIfReadable(clusterKey(cluster.id));
  const fresh: string[] = [];
  const deferred: string[] = [];
  for (const { pool, quarantined } of pools) {
    const changes = (own?.changes ?? []).filter((each) => each.impact !== 'none' && (each.pool ?? pool) === pool);
    const { at = -1, pools: failedOn = [] } = own?.record.quarantinedBy ?? {};
    const isTold =
      (at >= since && failedOn.includes(pool)) ||
      changes.some(({ blockers }) => blockers.some((blocker) => blocker.pools?.includes(pool)));
    // A step on the pool tells of them when it ends. A held change's next pass shows whether its next step is one.
    const mayBeTold = (node: string): boolean =>
      changes.some(({ attempt }) => attempt?.pools.includes(pool) === true || !seen.includes(node));
    for (const node of isTold ? [] : quarantined.filter((each) => !known.includes(each)))
      (mayBeTold(node) ? deferred : fresh).push(node);
  }
  const settled = all.filter((node) => !deferred.includes(node));
  if (fresh.length === 0) return settled;
  await notifyOf(runtime, 'quarantined', [cluster], () => ({
    id: digest([cluster.id, since, ...fresh].join()),
    at: clock.now(),
    title: `${cluster.name} has quarantined nodes`,
    lines: [
      `${counted(fresh.length, 'node')} quarantined after a failed drain: ${named(fresh)}`,
      'Fix the disruption budget that stopped the drain, and delete the node or lift its quarantine. Until then it holds every upgrade of its pool',
    ],
  }));
  return settled;
}
