import { type BlockerCode, traitsOf } from '../../model/change/blocker.ts';
import { type Change, isUnfinished } from '../../model/change/change.ts';
import { type Instant, MINUTE, nextMultiple } from '../../model/base/time.ts';
import { nextCheckAt } from '../health/watch.ts';
import { OF_PODS } from '../preflight/costly-reads.ts';
import { backoffDelay } from './backoff.ts';
import type { PassContext } from '../context.ts';

export interface Outlook {
  /** When time gates open or close. */
  gateTimes: readonly Instant[];
  /** Passes in a row in which a read failed. */
  failedReadPasses: number;
}

/** When a cluster's next pass is due. Undefined if it has no unfinished change, and none whose health is watched. */
export function dueAt(
  changes: readonly Change[],
  { gateTimes, failedReadPasses }: Outlook,
  pass: PassContext,
): Instant | undefined {
  const { now, settings, throttledUntil } = pass;
  const unfinished = changes.filter(isUnfinished);
  const checks = changes.flatMap((change) => nextCheckAt(change, settings) ?? []).map((time) => Math.max(time, now));
  if (unfinished.length + checks.length === 0) return undefined;
  const nextMinute = nextMultiple(now, MINUTE);
  const times = unfinished.flatMap((change) => {
    const { state, blockers } = change;
    if (
      state === 'waiting' &&
      (change.blueGreen?.operatorBlocker ??
        change.blueGreen?.stuck ??
        blockers.some((blocker) => traitsOf(blocker).recheck === 'eachSnapshot'))
    )
      return [];
    if (state !== 'held' || isWatched(blockers.map(({ code }) => code))) return [nextMinute];
    const unread: BlockerCode[] = failedReadPasses > 0 ? ['StateUnknown', 'DataLoss'] : ['StateUnknown'];
    const onlyUnread = blockers.every(
      ({ code }) => unread.includes(code) || traitsOf({ code }).recheck === 'eachMinute',
    );
    const reread = onlyUnread ? nextMinute - MINUTE + backoffDelay(Math.max(failedReadPasses, 1), settings) : undefined;
    return [reread, change.notBefore, change.expiresAt, change.nextChanceAt, change.backoff?.until, throttledUntil];
  });
  const future = [...times, ...gateTimes].filter((time): time is Instant => time !== undefined && time > now);
  return Math.min(nextMultiple(now, settings.snapshotMinutes * MINUTE), ...future, ...checks);
}

/** Budgets are not read again while something else holds a change, so what they last said may no longer be true. */
function isWatched(codes: readonly BlockerCode[]): boolean {
  const current = codes.length > 1 ? codes.filter((code) => !OF_PODS.includes(code)) : codes;
  return current.every((code) => traitsOf({ code }).recheck === 'eachMinute');
}
