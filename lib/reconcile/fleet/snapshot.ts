import { sameJson } from '../../model/base/json.ts';
import { named } from '../../model/change/notice.ts';
import { isEnrolled } from '../../model/config/settings.ts';
import { HOUR, MINUTE, nextMultiple, SECOND } from '../../model/base/time.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { clusterOf, fleetEntry, type SubscriptionStatus } from '../../storage/fleet.ts';
import { concurrently } from '../concurrently.ts';
import { pursueGoals } from '../goals/pursue.ts';
import { announceUpcoming } from '../notify/upcoming.ts';
import { listDamage } from '../queries/damage.ts';
import { readDetails } from './details.ts';
import { judgePending } from '../intake/judge.ts';
import { isLarge } from '../queries/dates.ts';
import { keepOverview } from '../queries/overview.ts';
import { holdAks } from './hold-aks.ts';
import { tellIfOutsideChange } from './outside-changes.ts';
import { queuePauseRules } from './pause-rounds.ts';
import { dropAbandoned, SLOTS } from '../pass/reserve.ts';
import { sweepHistory } from './retention.ts';
import type { Runtime } from '../runtime.ts';
import { repairDueIndex } from './wake.ts';

const WIDTH = 4;
const HOLD_TIME = 20 * SECOND;
/** A cluster with an unfinished change has its details read before others that are up to this much older. */
const HEAD_START = HOUR;

/**
 * Lists each subscription that has not been tried in this snapshot period, and repairs what crashes have left behind.
 * On the ticks in between, it reads the windows and nodes that the request budget did not cover.
 */
export async function snapshotFleet(runtime: Runtime): Promise<void> {
  const { store, settings, clock } = runtime;
  const stored = await store.fleet.statuses();
  const statuses = settings.fleet.subscriptions.map(
    (subscription) => stored.get(subscription) ?? { subscription, triedAt: 0, detailsAt: {} },
  );
  const isDue = ({ triedAt }: SubscriptionStatus): boolean =>
    clock.now() >= nextMultiple(triedAt, settings.snapshotMinutes * MINUTE);
  const listsNow = statuses.some(isDue);
  const at = clock.now();
  const read = listsNow ? await repairDueIndex(runtime) : [];
  const active = new Set(read.flatMap(({ key, dueAt }) => (dueAt === undefined ? [] : key)));
  if (listsNow) await store.slots.recount();
  if (listsNow) await dropAbandoned(runtime, SLOTS, await store.slots.list());
  // When many clusters are due, details wait a minute, so that releases can book the request budget first.
  const crowded = listsNow && (await store.due.isCrowded(clock.now()));
  // Before the details, which take all the request budget that is left.
  if (listsNow || ((await store.aksHolds.dueAt.read()) ?? Infinity) <= at) await holdAks(runtime, HOLD_TIME);
  let judged: boolean;
  try {
    await concurrently(statuses, WIDTH, async (before) => {
      const listed = isDue(before) ? await listSubscription(runtime, before, active) : before;
      if (listed !== before) await queuePauseRules(runtime, listed.subscription);
      const after = crowded ? listed : await readDetails(runtime, listed);
      if (after !== before) await store.fleet.putStatus(after);
    });
  } finally {
    judged = await judgePending(runtime);
  }
  if (!listsNow) return;
  const opened = await pursueGoals(runtime, read);
  const kept = isLarge([...(await store.fleet.statuses()).values()])
    ? await keepOverview(runtime, judged || opened ? undefined : { at, active: read })
    : undefined;
  await sweepHistory(runtime);
  for (const { cluster, message } of await listDamage(runtime))
    runtime.log({ at: clock.now(), event: 'trouble', cluster, message });
  await announceUpcoming(runtime, read, kept?.dates);
}

async function listSubscription(
  runtime: Runtime,
  before: SubscriptionStatus,
  active: Set<string>,
): Promise<SubscriptionStatus> {
  const { store, settings, clock, arm } = runtime;
  const { subscription } = before;
  const now = clock.now();
  const report = (problem: string | undefined): string | undefined => {
    if (problem && problem !== before.problem)
      runtime.log({ at: now, event: 'trouble', message: `Subscription ${subscription}: ${problem}` });
    return problem;
  };
  const listing = await arm.listClusters(subscription);
  if (!listing.ok) {
    // The request budget is spent. The subscription stays due, and is tried again in a minute.
    if (listing.failure.spentBucket) return before;
    const problem = report(`cannot be listed (${listing.failure.code}: ${listing.failure.message})`);
    return { ...before, triedAt: now, problem };
  }

  const { clusters, problems } = listing.value;
  const enrolled = new Map(
    clusters.filter((each) => isEnrolled(settings, each)).map((each) => [clusterKey(each.id), each]),
  );
  const stored = new Map((await store.fleet.list(subscription)).map((entry) => [clusterKey(entry.clusterId), entry]));
  const detailsAt = Object.fromEntries(Object.entries(before.detailsAt).filter(([key]) => enrolled.has(key)));
  const rank = (key: string): number => (detailsAt[key] ?? 0) - (active.has(key) ? HEAD_START : 0);
  const toRead = [...enrolled.keys()].sort((a, b) => rank(a) - rank(b));

  await concurrently([...enrolled], WIDTH, async ([key, cluster]) => {
    const old = stored.get(key);
    const entry = { ...fleetEntry(cluster), window: old?.window, nodes: old?.nodes, quarantined: old?.quarantined };
    if (sameJson(entry, old)) return;
    if (old) await tellIfOutsideChange(runtime, { before: clusterOf(old), after: cluster }, before.listedAt ?? now);
    await store.fleet.put(subscription, entry);
  });
  const departed = [...stored].filter(([key]) => !enrolled.has(key));
  await concurrently(departed, WIDTH, async ([key, { clusterId }]) => {
    await store.endpoint(clusterId).remove();
    await store.rosters(clusterId).remove();
    await store.fleet.remove(subscription, key);
  });
  const problem = report(problems.length > 0 ? `some clusters were left out (${named(problems)})` : undefined);
  return { subscription, triedAt: now, listedAt: now, problem, detailsAt, toRead, apiVersion: clusters[0]?.apiVersion };
}
