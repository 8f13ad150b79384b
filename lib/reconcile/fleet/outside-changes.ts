import { disruptionsBetween } from '../../decide/notify/outside-change.ts';
import { digest } from '../../model/base/digest.ts';
import { canonicalJson } from '../../model/base/json.ts';
import { type Instant, MINUTE } from '../../model/base/time.ts';
import { named } from '../../model/change/notice.ts';
import type { Cluster } from '../../model/cluster/cluster.ts';
import { asLine } from '../../model/notify/notification.ts';
import { selects } from '../../model/rollout/selector.ts';
import { periodOf } from '../../schedule/freezes.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { notifyOf } from '../notify/direct.ts';
import type { Runtime } from '../runtime.ts';

/** A list of clusters may lag behind a write. */
const LAG = 5 * MINUTE;

/** Audits and notifies an upgrade or reimage that somebody else began under a freeze, since the last snapshot. */
export async function tellIfOutsideChange(
  runtime: Runtime,
  { before, after }: Record<'before' | 'after', Cluster>,
  since: Instant,
): Promise<void> {
  const { store, settings, clock } = runtime;
  const now = clock.now();
  const all = [...settings.freezes, ...((await store.damage.around(() => store.freezes.read())) ?? [])];
  const freezes = all.filter(
    (freeze) => (periodOf(freeze, since)?.start ?? Infinity) <= now && selects(freeze.selector, before),
  );
  const what = freezes.length > 0 ? disruptionsBetween(before, after) : [];
  if (what.length === 0) return;
  const own = await store.clusterStates.loadIfReadable(clusterKey(after.id));
  if (
    (own?.record.wroteAt ?? 0) >= since - LAG ||
    own?.changes.some(({ attempt, skipped }) => attempt ?? skipped.length)
  )
    return;

  const during = `the freeze ${named(freezes.map(({ name }) => name))}`;
  const message = asLine(`During ${during}, and not through Tidegate: ${named(what)}`);
  // The same for a snapshot that is repeated after a crash.
  const id = digest(canonicalJson([after.id, since, what]));
  const where = { cluster: after.name, clusterId: after.id };
  const entry = { at: now, event: 'outsideChange', by: 'AKS or another client', message, ...where } as const;
  const { subscription, resourceGroup, name } = after;
  const selector = { subscriptions: [subscription], resourceGroups: [resourceGroup], names: [name] };
  await store.freezeLog.add(id, { ...entry, selector });
  runtime.log(entry);
  await notifyOf(runtime, 'outsideChange', [after], () => ({
    id,
    at: since,
    title: `${name} was changed by others during ${during}`,
    lines: [message, "The cluster's activity log in Azure says who it was"],
  }));
}
