// Dates all the unfinished changes at once, from what their last passes stored.
import type { Instant } from '../../model/base/time.ts';
import { type Change, hasStarted } from '../../model/change/change.ts';
import type { Maintenance } from '../../model/cluster/maintenance.ts';
import type { Expected, FleetDates } from '../../model/query/dates.ts';
import type { Freeze } from '../../model/rollout/freeze.ts';
import type { Rollout } from '../../model/rollout/rollout.ts';
import { countPending } from '../../model/rollout/tally.ts';
import { blueGreenEnd, willAwaitCommit } from '../blue-green/dates.ts';
import { blueGreenStarted } from '../plan/steps.ts';
import { type Calendars, isOverdue, plainWork, runningOf, timesOf } from '../time/course.ts';
import { play, type PlayedWave, type Work } from '../time/play.ts';
import { awaitsPromotion } from '../time/waves.ts';
import { datesKey, freeFrom, isUndated } from './outlook.ts';

export interface ClusterWork {
  window?: Maintenance | null | undefined;
  /** Its unfinished changes, in submission order. */
  changes: readonly Change[];
}

export interface FleetWork {
  clusters: readonly ClusterWork[];
  rollouts: ReadonlyMap<string, Rollout>;
  freezes: Freeze[];
  slots: number;
  /** The ids of the rollouts that have halted. */
  halted: ReadonlySet<string>;
  now: Instant;
}

const INSTANT = { minutes: 0, need: { minutes: 0 } };
const HELD = { ...INSTANT, isHeld: true };

export function fleetDates(fleet: FleetWork): FleetDates {
  const { clusters, rollouts, slots, now } = fleet;
  const calendars: Calendars = new Map();
  const works = new Map<Change, Work>();
  const lanes = clusters.map(({ window, changes }) => {
    const own = new Map(changes.map((change) => [change, workOf(change, window ?? undefined, fleet, calendars)]));
    const worksOf = (ids: readonly string[]): Work[] =>
      [...own].flatMap(([{ id }, work]) => (ids.includes(id) ? [work] : []));
    for (const [change, work] of own) {
      work.after = worksOf(
        change.blockers.flatMap(({ code, waitsFor = [] }) => (code === 'EarlierChange' ? waitsFor : [])),
      );
      // What comes after a commit by hand has no date.
      if ([...own].some(([other, its]) => willAwaitCommit(other) && work.after.includes(its))) work.steps = [HELD];
      work.joins = worksOf(change.course?.joins ?? []);
      works.set(change, work);
    }
    return { running: runningOf(changes, now), works: [...own.values()] };
  });
  const members = Map.groupBy(works, ([{ id }]) => id);
  const waves = [...rollouts].map(([id, rollout]) => wavesOf(rollout, members.get(id) ?? []));
  const played = play(lanes, { now, rollouts: waves, slots, takenUntil: [], undatedHolds: true });

  // One that shows by itself that it has no date is left out, so that it gets one as soon as that has changed.
  // So is one that has no course until its next pass.
  const dated = [...works].filter(([change]) => change.course && !isUndated(change, now));
  const late = new Set([...works.keys()].filter((change) => isOverdue(change, now)).map(({ clusterId }) => clusterId));
  const entries = dated.map(([change, work]): [string, Expected] => {
    const { startsAt = null, finishesAt = null, expires } = played.get(work) ?? {};
    // "Now" would be said again each minute, for as long as the overdue step runs.
    if (late.has(change.clusterId) && !expires && (startsAt ?? now) <= now) return [datesKey(change), 'none'];
    const start = blueGreenStarted(change) ? null : startsAt;
    return [datesKey(change), expires ? 'expires' : (startsAt ?? finishesAt) ? [start, finishesAt] : 'none'];
  });
  return { asOf: now, now, byChange: Object.fromEntries(entries) };
}

function workOf(change: Change, window: Maintenance | undefined, fleet: FleetWork, calendars: Calendars): Work {
  const { course, attempt, done, wavePosition } = change;
  const held = plainWork({ steps: [HELD] });
  const rollout = fleet.rollouts.get(change.id);
  if (!course || (course.inWindow && !window) || (wavePosition && !rollout) || isStopped(change, rollout)) return held;
  if (isUndated(change, fleet.now)) return held;
  if (blueGreenStarted(change)) return endingAt(blueGreenEnd(change, fleet.now));
  const freezes = fleet.freezes.filter(({ name }) => course.freezes.includes(name));
  const begun = [attempt?.step.key, ...done.map(({ key }) => key)];
  const steps = attempt ? course.steps.filter(({ key }) => !begun.includes(key)) : course.steps;
  // Only a held member has the blocker, and only from its next pass.
  const isHalted = fleet.halted.has(change.id) && course.follows !== 'nothing';
  return plainWork({
    ...timesOf(course, { window: course.inWindow ? window : undefined, freezes }, calendars),
    steps: change.cancellation ? [] : steps.map((step) => ({ ...step, isHeld: isHalted || step.heldBy !== undefined })),
    isRunning: attempt !== undefined,
    notBefore: freeFrom(change),
    expiresAt: hasStarted(change) ? undefined : change.expiresAt,
  });
}

/** A member hears of an order to its whole rollout only at its next pass. */
function isStopped({ orderHeard = 0 }: Change, rollout: Rollout | undefined): boolean {
  const { command = 'resume', number = 0 } = rollout?.order ?? {};
  return command !== 'resume' && number > orderHeard;
}

function endingAt(end: Instant | undefined): Work {
  return plainWork(end === undefined ? { steps: [HELD] } : { steps: [INSTANT], notBefore: end });
}

function wavesOf({ waves }: Rollout, all: readonly [Change, Work][]): PlayedWave[] {
  // Later waves do not wait for a cluster that is stopped.
  const awaited = all.filter(([{ blockers }]) => !blockers.some(({ code }) => code === 'ClusterStopped'));
  const byWave = Map.groupBy(awaited, ([{ wavePosition }]) => wavePosition?.wave);
  return waves.map((wave, position) => {
    const own = byWave.get(position) ?? [];
    const members = own.map(([, work]) => work);
    const willAwaitPromotion = awaitsPromotion(members.length > 0 ? { ...wave, lastSuccessAt: 0 } : wave);
    const willAwaitPerson = willAwaitPromotion || own.some(([change]) => willAwaitCommit(change));
    return { ...wave, members, isStuck: willAwaitPerson || countPending(wave) > members.length };
  });
}
