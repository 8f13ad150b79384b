// Notifications that belong to no change, and so go straight to the outbox.
import type { Cluster } from '../../model/cluster/cluster.ts';
import type { NotifiedEvent } from '../../model/notify/events.ts';
import { asLine, clustersOf, type Notification } from '../../model/notify/notification.ts';
import { selects } from '../../model/rollout/selector.ts';
import type { Runtime } from '../runtime.ts';

/** Its `id` must be the same for a snapshot that is repeated after a crash. */
type Notice = Pick<Notification, 'id' | 'at' | 'title' | 'lines'>;

/** Tells each receiver of the event about those of the clusters that it selects. */
export async function notifyOf(
  { store, settings }: Runtime,
  event: NotifiedEvent,
  clusters: readonly Cluster[],
  noticeOf: (selected: Cluster[]) => Notice,
): Promise<void> {
  for (const { name, events, selector } of settings.notify) {
    const selected = events.includes(event) ? clusters.filter((each) => selects(selector, each)) : [];
    if (selected.length === 0) continue;
    const { lines, ...notice } = noticeOf(selected);
    const notification: Notification = {
      ...notice,
      event,
      lines: lines.map((line) => asLine(line)),
      change: null,
      clusters: clustersOf(selected.map((each) => each.name)),
      states: {},
    };
    await store.outbox.deliveries.add({ receiver: name, notification });
  }
}
