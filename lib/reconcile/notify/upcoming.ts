import { announcementsOf } from '../../decide/notify/upcoming.ts';
import { sameJson } from '../../model/base/json.ts';
import { type Instant, MINUTE, nextMultiple } from '../../model/base/time.ts';
import type { Change } from '../../model/change/change.ts';
import type { FleetDates } from '../../model/query/dates.ts';
import { type Selector, selects } from '../../model/rollout/selector.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import type { ActiveCluster } from '../../storage/cluster-states.ts';
import { datesOf } from '../queries/dates.ts';
import { listClusters } from '../queries/queries.ts';
import type { Runtime } from '../runtime.ts';

/** Short enough for some 50,000 to fit the row. */
const MARK_LENGTH = 12;

/** Tells what the next snapshot would be too late for. After a crash a message may be repeated, under its id. */
export async function announceUpcoming(
  runtime: Runtime,
  active: readonly ActiveCluster[],
  known?: FleetDates,
): Promise<void> {
  const { store, settings, clock } = runtime;
  const receivers = settings.notify.filter(({ events }) => events.includes('upcoming'));
  if (receivers.length === 0) return;
  const nextSnapshot = nextMultiple(clock.now(), settings.snapshotMinutes * MINUTE);
  const dates = known ?? (await datesOf(runtime, active));
  const before = await store.outbox.announced.read();
  const isNarrowed = (selector: Selector): boolean => Object.keys(selector).length > 0;
  const needsFleet = active.length > 0 && receivers.some(({ selector }) => isNarrowed(selector));
  const fleet = needsFleet ? (await listClusters(runtime)).clusters : [];
  const changesUnder = (selector: Selector): Change[] => {
    const keys = new Set(fleet.flatMap(({ cluster }) => (selects(selector, cluster) ? clusterKey(cluster.id) : [])));
    return active.flatMap(({ key, changes }) => (!isNarrowed(selector) || keys.has(key) ? changes : []));
  };

  const told = new Set(before?.topics);
  const topics: string[] = [];
  let nextAt: Instant | undefined;
  for (const receiver of receivers) {
    for (const { topic, due } of announcementsOf(changesUnder(receiver.selector), dates, receiver)) {
      const mark = topic.slice(0, MARK_LENGTH);
      if (told.has(mark)) topics.push(mark);
      else if (due && due.at >= nextSnapshot) nextAt = Math.min(nextAt ?? Infinity, due.at);
      else if (due) {
        await store.outbox.deliveries.add({ receiver: receiver.name, notification: due.notification() });
        topics.push(mark);
      }
    }
  }
  const announced = { topics, nextAt };
  if (!sameJson(announced, before ?? { topics: [] })) await store.outbox.announced.update(() => announced);
}
