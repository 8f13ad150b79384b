import { digest } from '../../model/base/digest.ts';
import { type Blocker, remedyBy } from '../../model/change/blocker.ts';
import type { Change } from '../../model/change/change.ts';
import { counted, named } from '../../model/change/notice.ts';
import type { Rehearsed } from '../../model/change/preflight.ts';
import { isOfVolume, type Loss, SAFE_TO_EVICT } from '../../model/cluster/data-loss.ts';
import { workloadOn } from '../blue-green/drain-requests.ts';
import { activeBreakGlass } from '../commands/break-glass.ts';
import { commandLine } from '../commands/command-line.ts';
import type { GateContext } from '../context.ts';
import { needsPreflight, preflightHolds } from '../preflight/subject.ts';
import { unread } from './unread.ts';

/** The list is stored in the change's row. One `accept` takes this many pods, and the next rehearsal lists the rest. */
const MAX_LISTED = 500;

/** Holds a drain that would destroy what nothing brings back. Only `accept` lifts it, and only for the pods that it lists. */
export function dataLoss(context: GateContext): Blocker | undefined {
  const { change } = context;
  const found = needsPreflight(context) ? change.rehearsed?.losses : unacceptedLosses(lossesOnBlue(context), change);
  const losses = found?.listed.filter((loss) => !isAccepted(loss, change)) ?? [];
  if (!found || losses.length + found.more === 0) return podsUnread(context);
  const cases = Array.from(
    Map.groupBy(losses, ({ why }) => why),
    ([why, alike]) => `${named(alike.map(({ pod }) => pod))} (${why})`,
  );
  const volumes = losses.filter(isOfVolume).length;
  const counts = Object.entries({ pod: losses.length - volumes, volume: volumes });
  const what = counts.flatMap(([kind, count]) => (count > 0 ? counted(count, kind) : []));
  if (found.more > 0) what.push(`${found.more} that a further accept will list`);
  return {
    code: 'DataLoss',
    message: `${what.join(' and ')} would be lost or lose data: ${cases.join(', ') || 'the next check names them'}`,
    risks: losses.map(({ pod }) => digest(pod)),
    ...remedyBy(
      `Move what must be kept, or annotate the pod or volume with ${SAFE_TO_EVICT}=true. Or to take the loss`,
      `${commandLine('accept', change)} DataLoss`,
    ),
  };
}

/** Losses that could not be looked for are a risk like those that were found. */
function podsUnread(context: GateContext): Blocker | undefined {
  const { change, plan, inventory, now } = context;
  const risk = digest('pods unread');
  // Where the preflight holds, `inventoryUnread` tells of a failed read.
  const failure = inventory?.ok === false && !preflightHolds(context) ? inventory.failure : undefined;
  const isBlind = needsPreflight(context) && (failure ?? change.rehearsed?.tooLarge) && plan.pools.length > 0;
  if (!isBlind || change.accepted?.includes(risk)) return undefined;
  const mayPass = failure && failure.kind !== 'denied' && !activeBreakGlass(change, now);
  // One failed read is no reason to call a person, unless one is waiting for the change.
  if (mayPass && !change.blockers.some(({ code }) => code === 'StateUnknown' || code === 'DataLoss'))
    return unread(`the pods and disruption budgets of ${change.cluster}`, failure, 'kube');
  const why = failure
    ? `The pods, budgets or volumes of ${change.cluster} cannot be read (${failure.code}: ${failure.message})`
    : `${change.cluster} has more pods than can be read in time`;
  return {
    code: 'DataLoss',
    message: `${why}, so nobody has checked what a drain would destroy`,
    risks: [risk],
    ...remedyBy('Check an export with tidegate rehearse, and then', `${commandLine('accept', change)} DataLoss`),
  };
}

export function unacceptedLosses(all: readonly Loss[], change: Change): Rehearsed['losses'] {
  const open = all.filter((loss) => loss.holds && !isAccepted(loss, change));
  const byPod = [...new Map(open.map((loss) => [loss.pod, loss])).values()];
  const listed = byPod.slice(0, MAX_LISTED);
  return listed.length > 0 ? { listed, more: byPod.length - listed.length } : undefined;
}

function isAccepted({ pod }: Loss, { accepted = [] }: Change): boolean {
  return accepted.includes(digest(pod));
}

/** A blue-green change is rehearsed only before it starts, and pods can land on blue until that is cordoned. */
function lossesOnBlue({ plan: { next }, nodes, pods }: GateContext): Loss[] {
  if (next.kind !== 'blueGreen' || next.part !== 'drain' || !nodes?.ok || !pods?.ok) return [];
  const blue = nodes.value.filter(({ pool, paused }) => pool === next.pool && !paused).map(({ name }) => name);
  return workloadOn(pods.value, blue).flatMap(({ loss, state }) => (loss && state !== 'terminating' ? [loss] : []));
}
