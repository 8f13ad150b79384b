// A small fleet is summed up when somebody asks. That takes seconds for a large one, so its overview is kept.
import { overviewOf, type Survey } from '../../decide/queries/overview.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';
import { compareNames } from '../../model/base/name-order.ts';
import type { Change } from '../../model/change/change.ts';
import type { HealthState } from '../../model/change/health.ts';
import type { FleetDates } from '../../model/query/dates.ts';
import type { Overview } from '../../model/query/overview.ts';
import { DAY, type Instant, isoOrNull } from '../../model/base/time.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import type { ActiveCluster } from '../../storage/cluster-states.ts';
import { concurrently, STORAGE_WIDTH } from '../concurrently.ts';
import { loadWatched } from '../pass/watching.ts';
import { listDamage } from './damage.ts';
import { datesOf, FRESH, isLarge, keepDates } from './dates.ts';
import { listGoals } from './goals.ts';
import { listClusters, pageOfChanges } from './queries.ts';
import type { Runtime } from '../runtime.ts';

/** A failure or expiry that nobody has retried in this time is taken to be known. */
const FAILURES_FOR = 14 * DAY;
const MAX_FAILURES = 1000;

/** Without `fresh`, that of a large fleet may be as old as the last snapshot. */
export async function fleetOverview(runtime: Runtime, fresh = false): Promise<Overview> {
  const { store, clock } = runtime;
  if (!isLarge([...(await store.fleet.statuses()).values()])) return (await sumUp(runtime)).overview;
  const kept = await store.overview.read();
  return kept && (!fresh || clock.now() < Date.parse(kept.asOf) + FRESH)
    ? kept
    : (await keepOverview(runtime)).overview;
}

/** The clusters that have work, if the caller has just read them. */
interface AlreadyRead {
  at: Instant;
  active: ActiveCluster[];
}

interface Summed {
  overview: Overview;
  dates: FleetDates;
}

export async function keepOverview(runtime: Runtime, read?: AlreadyRead): Promise<Summed> {
  const { overview, dates } = await sumUp(runtime, read);
  await keepDates(runtime, dates);
  await runtime.store.overview.update((kept) =>
    kept && Date.parse(kept.asOf) > Date.parse(overview.asOf) ? undefined : overview,
  );
  return { overview, dates };
}

/** It reads a partition for each cluster that has one. */
export async function unfinishedChanges({ store }: Runtime): Promise<Change[]> {
  return (await store.clusterStates.activeClusters()).flatMap(({ changes }) => changes);
}

async function sumUp(runtime: Runtime, read?: AlreadyRead): Promise<Summed> {
  const now = read?.at ?? runtime.clock.now();
  const [{ clusters, subscriptions }, active, ...ended] = await Promise.all([
    listClusters(runtime),
    read?.active ?? runtime.store.clusterStates.activeClusters(),
    pageOfChanges(runtime, { state: 'failed', limit: MAX_FAILURES }),
    pageOfChanges(runtime, { state: 'expired', limit: MAX_FAILURES }),
  ]);
  const unfinished = active.flatMap((each) => each.changes);
  const watched = await watchedIn(runtime, active);
  const dates = await datesOf(runtime, active, now);
  const failed = ended
    .flatMap(({ changes }) => changes)
    .filter(({ finishedAt = 0 }) => finishedAt > now - FAILURES_FOR);
  // After the reads above, which are what finds most of them.
  const ids = new Map(clusters.map(({ cluster: { id } }) => [clusterKey(id), id]));
  const damaged = (await listDamage(runtime)).map(({ key, cluster = '(storage)', message }) => ({
    cluster,
    clusterId: ids.get(key) ?? '',
    message,
  }));
  const overview: Overview = {
    ...overviewOf(
      { clusters, unfinished, failed, watched, aborted: await abortedIn(runtime, clusters, active), damaged },
      dates,
    ),
    goals: (await listGoals(runtime)).map(({ name, report: { met = [], behind = [] } = {}, suspension }) => ({
      name,
      met: met.length,
      behind: behind.length,
      needsPerson: behind.filter(({ needsPerson }) => needsPerson).length,
      suspended: suspension !== undefined,
    })),
    subscriptions: subscriptions.map(({ subscription, listedAt, problem = null }) => ({
      id: subscription,
      listedAt: isoOrNull(listedAt),
      problem,
    })),
  };
  return { overview, dates };
}

/** Such a cluster has no unfinished change to show it. It is active while its health is watched, and the snapshot shows it after that. */
async function abortedIn(
  { store }: Runtime,
  clusters: readonly SnapshotCluster[],
  active: readonly ActiveCluster[],
): Promise<Change[]> {
  const stopped = clusters
    .filter(({ cluster }) => [cluster, ...cluster.pools].some(({ activity }) => activity === 'canceled'))
    .map(({ cluster }) => clusterKey(cluster.id));
  const keys = new Set([...stopped, ...active.filter(({ aborted }) => aborted).map(({ key }) => key)]);
  const changes: Change[] = [];
  await concurrently([...keys], STORAGE_WIDTH, async (key) => {
    const id = (await store.clusterStates.loadIfReadable(key))?.record.aborted?.id;
    const change = id === undefined ? undefined : await store.damage.around(() => store.clusterStates.change(key, id));
    if (change?.state === 'cancelled') changes.push(change);
  });
  return changes.toSorted((a, b) => compareNames(a.cluster, b.cluster));
}

async function watchedIn(runtime: Runtime, active: readonly ActiveCluster[]): Promise<Survey['watched']> {
  const isUnwell = (state: string | undefined): boolean => state === 'unhealthy' || state === 'unknown';
  const statesOn = ({ watched = {} }: ActiveCluster): HealthState[] => Object.values(watched);
  const unwell: Change[] = [];
  await concurrently(
    active.filter((each) => statesOn(each).some(isUnwell)),
    STORAGE_WIDTH,
    async (each) => {
      unwell.push(...(await loadWatched(runtime, each.key, each)).filter(({ health }) => isUnwell(health?.state)));
    },
  );
  return { states: active.flatMap(statesOn), unwell: unwell.toSorted((a, b) => compareNames(a.cluster, b.cluster)) };
}
