import { digest } from '../../model/base/digest.ts';
import { imageAgeWarnings } from '../../model/cluster/image.ts';
import { imagesInUse } from '../../model/cluster/node.ts';
import { counted } from '../../model/change/notice.ts';
import {
  asLine,
  clustersOf,
  MAX_NAMES,
  type Notification,
  type NotifiedImages,
} from '../../model/notify/notification.ts';
import type { Instant } from '../../model/base/time.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';

/** One message for the images that have grown old since `before`. `day` is the start of today. */
export function imageNotification(
  clusters: readonly SnapshotCluster[],
  before: NotifiedImages,
  { day, now }: { day: Instant; now: Instant },
): { notification: Notification | undefined; notified: NotifiedImages } {
  const notified: NotifiedImages = {};
  const found: { name: string; warning: string }[] = [];
  for (const { cluster, nodes } of clusters) {
    const key = digest(cluster.id.toLowerCase()).slice(0, 12);
    const known = before[key] ?? [];
    const old = imagesInUse(cluster.pools, nodes?.ok ? nodes.value : undefined).filter(
      (use) => imageAgeWarnings([use], now).length > 0,
    );
    const fresh = old.filter(({ image }) => !known.includes(markOf(image)));
    const warning = imageAgeWarnings(fresh, now).map(({ message }) => message);
    if (fresh.length > 0) found.push({ name: cluster.name, warning: warning.join('. ') });
    // Nodes that were not read may still run what ARM no longer shows.
    const marks = new Set([...old.map(({ image }) => markOf(image)), ...(nodes?.ok ? [] : known.slice(0, MAX_NAMES))]);
    if (marks.size > 0) notified[key] = [...marks];
  }
  if (found.length === 0) return { notification: undefined, notified };
  const lines = found.slice(0, MAX_NAMES).map(({ name, warning }) => asLine(`${name}: ${warning}`));
  const more = found.length > MAX_NAMES ? [`And ${found.length - MAX_NAMES} more: tidegate clusters`] : [];
  const notification: Notification = {
    id: digest(`imageAging,${day}`),
    event: 'imageAging',
    at: day,
    title: `Node images are near or past 90 days on ${counted(found.length, 'cluster')}`,
    lines: [...lines, ...more],
    change: null,
    clusters: clustersOf(found.map(({ name }) => name)),
    states: {},
  };
  return { notification, notified };
}

function markOf(image: string): string {
  return digest(image).slice(0, 6);
}
