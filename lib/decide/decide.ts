import { traitsOf } from '../model/change/blocker.ts';
import { type Change, isUnfinished } from '../model/change/change.ts';
import type { Failure } from '../model/base/failure.ts';
import type { Observation } from '../model/cluster/observation.ts';
import type { Calibration } from '../model/change/preflight.ts';
import { FORCE_STEP } from '../model/change/step.ts';
import type { Instant } from '../model/base/time.ts';
import type { FollowUp } from '../model/rollout/rollout.ts';
import type { Move } from './blue-green/context.ts';
import { drive } from './blue-green/drive.ts';
import { lapseIfDue } from './blue-green/lapse.ts';
import { restoration } from './commands/break-glass.ts';
import { withRolloutOrder } from './commands/stop.ts';
import { intendAbort } from './follow/abort.ts';
import { upgradeBringsImage } from './gates/earlier-change.ts';
import { followUpsWanted } from './gates/image-not-soaked.ts';
import { withFailedCheck, withHealthCheck } from './health/watch.ts';
import { remembered, withImagesTried } from './memory.ts';
import { expectingOwnWrites } from './plan/fields.ts';
import { follow } from './follow/follow.ts';
import { blockersOf, storedBlockers } from './gates.ts';
import { unread } from './gates/unread.ts';
import { stepToCheck } from './preflight/offer.ts';
import { canShare, chooseGroup } from './release/merge.ts';
import { followPipeline } from './pipeline/follow.ts';
import { calibrated } from './preflight/calibration.ts';
import { forecastOf } from './preflight/fit.ts';
import { awaitsRehearsal, type CostlyRead, wantedRead, withPreflight } from './preflight/costly-reads.ts';
import { intend, type Release, wouldRelease } from './release/release.ts';
import { advance, expireIfDue } from './advance.ts';
import type { PassContext, GateContext } from './context.ts';
import { blueGreenStarted } from './plan/steps.ts';
import { valuesOf } from './release/values.ts';
import { courseOf } from './time/course.ts';
import { bindingWindow, gateTimes, nextChance } from './time/timing.ts';
import { fail, hold } from './transitions.ts';
import { warningsOf } from './warnings.ts';

export interface Decision {
  /** Each change that went in, and any that it calls for, as it is to be stored. */
  changes: Change[];
  /** To be sent once `changes`, which record the intent, are committed. */
  release?: Release | undefined;
  gateTimes: Instant[];
  /** To be submitted for the rollouts whose ids they name. */
  followUps?: (FollowUp & { of: string })[];
  /** A read without which this decision is not final. */
  wants?: CostlyRead | undefined;
  /** The changes to rehearse if `wants` is `rehearsal`. */
  toRehearse?: GateContext[];
  /** The pools whose upgrade profiles to read if `wants` is `offers`. Undefined stands for the control plane. */
  toOffer?: (string | undefined)[];
  calibrations?: Calibration[] | undefined;
}

/** One pass over a cluster's unfinished changes, in submission order, and those whose health is watched. `releaseId` names the release, if there is one. */
export function decide(given: readonly Change[], seen: Observation, stored: PassContext, releaseId: string): Decision {
  const followed = given.map((change) => (isUnfinished(change) ? caughtUp(change, seen, stored) : change));
  const abort = followed.map((change) => intendAbort(change, seen, stored.now)).find(Boolean);
  // Nothing else is worth the seconds in which an abort may be sent.
  if (abort)
    return {
      changes: followed.map((each) => (each.id === abort.change.id ? abort.change : each)),
      release: abort.release,
      gateTimes: [],
    };
  const open = followed.filter(isUnfinished);
  const checked = followed.flatMap(
    (change) => withHealthCheck({ ...stored, change, others: open.filter((each) => each !== change) }, seen) ?? [],
  );
  if (checked.length < followed.length) return { changes: followed, gateTimes: [], wants: 'health' };
  const { aborted } = remembered(
    stored,
    checked.filter((_, index) => given[index] && isUnfinished(given[index])),
  );
  return decideNextSteps(given, checked, seen, { ...stored, aborted }, releaseId);
}

function decideNextSteps(
  unfinished: readonly Change[],
  current: readonly Change[],
  seen: Observation,
  pass: PassContext,
  releaseId: string,
): Decision {
  const changes = new Map(current.map((change) => [change.id, change]));
  const calibrations = learn(unfinished, changes, seen, pass);
  const othersOf = ({ id }: Change): Change[] =>
    [...changes.values()].filter((other) => other.id !== id && isUnfinished(other));

  const moves: Move[] = [];
  for (const before of [...changes.values()].filter(blueGreenStarted)) {
    const move = drive({ ...pass, change: before, others: othersOf(before) }, seen, releaseId);
    changes.set(before.id, move.change);
    moves.push(move);
  }

  const reviewed: GateContext[] = [];
  for (const before of changes.values()) {
    if (before.attempt || !isUnfinished(before) || blueGreenStarted(before)) continue;
    const { change, context } = advance({ ...pass, calibrations, change: before, others: othersOf(before) }, seen);
    changes.set(change.id, change);
    if (context) reviewed.push(withPreflight(context));
  }

  const alone = reviewed.map((context) => ({ context, blockers: blockersOf(context) }));
  // Whether an image change yields to an upgrade depends on what holds that now, and not at the last pass.
  for (const { context, blockers } of alone) changes.set(context.change.id, { ...context.change, blockers });
  const judged = alone.map(({ context, blockers }) => {
    const yields = upgradeBringsImage({ ...context, others: othersOf(context.change) });
    return { context, blockers: yields ? [...blockers, yields] : blockers };
  });
  const toRehearse = reviewed.filter(awaitsRehearsal);
  const wants = [
    ...moves.map((move) => move.wants),
    toRehearse.length > 0 ? ('rehearsal' as const) : undefined,
    ...judged.map(({ context, blockers }) => wantedRead(context, blockers)),
  ].find(Boolean);
  const free = wants ? [] : judged.filter(({ blockers }) => blockers.length === 0).map(({ context }) => context);
  const [leader, ...companions] = chooseGroup(free);
  const intent = leader && intend([leader, ...companions], releaseId);
  const released = intent?.changes ?? [];
  for (const change of released) changes.set(change.id, change);

  // Judged again, since the release makes the cluster busy for the rest.
  const staying = reviewed
    .filter(({ change }) => !changes.get(change.id)?.attempt)
    .map((context) => ({ ...context, others: othersOf(context.change) }));
  for (const context of staying) changes.set(context.change.id, keepHeld(context, released, staying));
  for (const change of restorationsFor(released, othersOf, seen, pass)) changes.set(change.id, change);
  const wasUnfinished = ({ id }: Change): boolean => unfinished.some((each) => each.id === id && isUnfinished(each));
  return {
    changes: [...changes.values()].map((each) =>
      wasUnfinished(each) ? withImagesTried(each, seen.cluster, pass) : each,
    ),
    followUps: staying.flatMap((context) => {
      const change = changes.get(context.change.id) ?? context.change;
      return followUpsWanted({ ...context, change }).map((followUp) => ({ of: change.id, ...followUp }));
    }),
    release: intent?.release ?? moves.find(({ release }) => release)?.release,
    gateTimes: [
      ...staying.flatMap(gateTimes),
      ...staying.flatMap(({ change }) => changes.get(change.id)?.blockers.flatMap(({ until }) => until ?? []) ?? []),
      ...moves.flatMap((move) => move.gateTimes ?? []),
    ],
    wants,
    toRehearse,
    toOffer: reviewed.flatMap((context) => stepToCheck(context) ?? []).map(({ pool }) => pool),
    calibrations,
  };
}

/** What has become of a change's write, and what its rollout was told. A step that has just ended was under way at that order. */
function caughtUp(change: Change, seen: Observation, pass: PassContext): Change {
  const heed = (each: Change): Change => withRolloutOrder(each, seen.rollouts.get(each.id), pass.now);
  return change.attempt ? follow(heed(change), seen, pass) : heed(follow(change, seen, pass));
}

/** A release that sets AKS's force override brings the change that will turn it off again. */
function restorationsFor(
  released: readonly Change[],
  othersOf: (change: Change) => Change[],
  { cluster }: Observation,
  { now }: PassContext,
): Change[] {
  const forcing = released.find(({ attempt }) => attempt?.step.key === FORCE_STEP);
  if (!forcing) return [];
  const existing = othersOf(forcing).find(({ follows }) => follows !== undefined);
  return [restoration(forcing, existing, cluster, now)];
}

function keepHeld(context: GateContext, released: readonly Change[], staying: readonly GateContext[]): Change {
  const joins = staying.filter((other) => other.change.order < context.change.order && canShare(other, context));
  const nextChanceAt = nextChance(context);
  const change = {
    ...expectingOwnWrites(context.change, released, context.cluster),
    warnings: warningsOf(context),
    values: valuesOf(context.plan.steps, context),
    nextChanceAt,
    course: courseOf(
      context,
      joins.map((other) => other.change.id),
    ),
    forecast: forecastOf(context, bindingWindow(context), nextChanceAt),
  };
  const held = hold(change, [...blockersOf(context), upgradeBringsImage(context) ?? []].flat(), context.now);
  return held.blockers.map(({ code }) => code).join() === 'ShadowMode' ? wouldRelease(held, context) : held;
}

/** The calibrations, with what the operations that have just succeeded took. */
function learn(
  before: readonly Change[],
  after: Map<string, Change>,
  { operations }: Observation,
  pass: PassContext,
): Calibration[] {
  const finished = before.filter(({ id, done }) => (after.get(id)?.done.length ?? 0) > done.length);
  const attempts = new Map(
    finished.flatMap(({ attempt }) => (attempt?.modelled ? [[attempt.id, attempt] as const] : [])),
  );
  return [...attempts.values()].reduce((calibrations, attempt) => {
    const endedAt = operations.get(attempt.operationUrl ?? '')?.endedAt;
    return endedAt === undefined ? calibrations : calibrated(calibrations, attempt, endedAt, pass.settings);
  }, pass.calibrations ?? []);
}

/** A pass in which the cluster itself could not be read. */
export function decideUnreadable(unfinished: readonly Change[], failure: Failure, pass: PassContext): Decision {
  const { now } = pass;
  const changes = unfinished.map((stored): Change => {
    const before = withFailedCheck(lapseIfDue(stored, now), failure, pass);
    if (!isUnfinished(before)) return before;
    if (failure.kind === 'gone')
      return fail(before, { code: 'ClusterGone', message: `${before.cluster} no longer exists` }, now);
    if (before.attempt?.step.kind === 'pipeline') return followPipeline(before, before.attempt, now);
    const blocker = unread(before.cluster, failure, 'arm');
    if (before.attempt || before.state === 'waiting') return { ...before, blockers: [blocker] };
    const change = expireIfDue(before, now);
    if (!isUnfinished(change)) return change;
    const current = storedBlockers({
      ...pass,
      change,
      others: unfinished.filter((other) => other.id !== change.id && isUnfinished(other)),
    });
    const nextChanceAt = (change.nextChanceAt ?? 0) > now ? change.nextChanceAt : undefined;
    const lastKnown = change.blockers.filter((each) => {
      const { keptWhileUnreadable, clearedBy } = traitsOf(each);
      return keptWhileUnreadable && (clearedBy !== 'time' || nextChanceAt !== undefined);
    });
    return hold({ ...change, nextChanceAt }, [...lastKnown, blocker, ...current], now);
  });
  return { changes, gateTimes: [] };
}
