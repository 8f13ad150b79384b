// From what a pass knows of a change to its course, and from a course to the work that `play` takes.
import { canonicalJson } from '../../model/base/json.ts';
import { type Instant, MINUTE } from '../../model/base/time.ts';
import type { Blocker } from '../../model/change/blocker.ts';
import type { Change } from '../../model/change/change.ts';
import type { Course } from '../../model/change/course.ts';
import type { StepForecast } from '../../model/change/preflight.ts';
import type { Step } from '../../model/change/step.ts';
import type { Maintenance } from '../../model/cluster/maintenance.ts';
import type { Freeze } from '../../model/rollout/freeze.ts';
import { activeBreakGlass } from '../commands/break-glass.ts';
import type { GateContext } from '../context.ts';
import { estimateStep } from '../dry-run/estimate.ts';
import { clusterStopped } from '../gates/cluster-stopped.ts';
import { nodesPaused } from '../gates/nodes-paused.ts';
import { nodesQuarantined } from '../gates/nodes-quarantined.ts';
import { tooManyVersions } from '../gates/too-many-versions.ts';
import { isInEffect } from '../plan/effect.ts';
import { firstOpening, forecastsAhead, needOf, spansWindows } from '../preflight/fit.ts';
import { poolsToRoll } from '../preflight/subject.ts';
import { freezesOn } from './freezes.ts';
import type { Lane, Work } from './play.ts';
import { bindingWindow } from './timing.ts';
import { isUnbound } from './waves.ts';

const OVERDUE = { times: 1.25, minutes: 10 };

/** A pass applies these gates only to the next step's pools. */
const POOL_GATES = [clusterStopped, nodesPaused, nodesQuarantined, tooManyVersions];

/** Searches of open times, by window and freezes. Most clusters of a fleet share theirs. */
export type Calendars = Map<string, Work['opens']>;

export interface StepAhead {
  step: Step;
  forecast: StepForecast;
  /** What would hold it, if it is not the first. */
  holds: Blocker[];
}

/** The steps that will need a write, without the one that has the key `running`. */
export function stepsToCome(context: GateContext, running?: string): StepAhead[] {
  const { change, plan } = context;
  const rehearsed = forecastsAhead(context);
  return plan.steps
    .filter((step) => step.key !== running && (step === plan.next || !isInEffect(step, change, context)))
    .map((step, index) => ({
      step,
      forecast: rehearsed.find(({ key }) => key === step.key) ?? estimateStep(step, context),
      holds: index > 0 ? holdsOf(step, context) : [],
    }));
}

function holdsOf(next: Step, context: GateContext): Blocker[] {
  const plan = { ...context.plan, next, pools: poolsToRoll(next, context) };
  return POOL_GATES.flatMap((gate) => gate({ ...context, plan }) ?? []);
}

export function courseOf(context: GateContext, joins: string[] = [], steps = stepsToCome(context)): Course {
  const { change, plan, now } = context;
  const window = bindingWindow(context);
  return {
    steps: steps.map(({ forecast, holds }) => ({
      key: forecast.key,
      minutes: Math.max(forecast.minutes, 1),
      need: needOf(context, window, forecast),
      heldBy: holds[0]?.code,
    })),
    inWindow: window !== undefined,
    freezes: freezesOn(context).map(({ name }) => name),
    closingMinutes: spansWindows(context) ? (steps[0]?.forecast.closingMinutes ?? 0) : undefined,
    disrupts: plan.impact !== 'none',
    follows: isUnbound(context) ? 'nothing' : activeBreakGlass(change, now) ? 'waves' : 'soak',
    joins,
  };
}

/** The part of a change's work that its course gives. */
export function timesOf(
  { closingMinutes, disrupts, follows }: Course,
  { window, freezes }: { window: Maintenance | undefined; freezes: Freeze[] },
  calendars: Calendars,
): Pick<Work, 'opens' | 'spans' | 'disrupts' | 'follows'> {
  const key = canonicalJson([window ?? null, freezes]);
  const opens = calendars.get(key) ?? calendarOf(window, freezes);
  calendars.set(key, opens);
  const closes = (from: Instant): Instant => firstOpening(freezes, window, from, { minutes: 0 })?.end ?? Infinity;
  return { opens, spans: closingMinutes === undefined ? undefined : { closes, closingMinutes }, disrupts, follows };
}

function calendarOf(window: Maintenance | undefined, freezes: Freeze[]): Work['opens'] {
  // Playing only moves forwards, so the last answer for each length is the one worth keeping.
  const last = new Map<string, { from: Instant; start: Instant; latest: Instant }>();
  return (from, need) => {
    const length = `${need.minutes} ${need.guessed}`;
    let answer = last.get(length);
    if (!answer || from < answer.from || from > answer.latest) {
      const { start = Infinity, latest = Infinity } = firstOpening(freezes, window, from, need) ?? {};
      answer = { from, start, latest };
      last.set(length, answer);
    }
    return answer.start < Infinity ? Math.max(from, answer.start) : undefined;
  };
}

/** Work that needs no window or slot, and waits for no wave. */
export function plainWork(given: Partial<Work> = {}): Work {
  const nothing = { steps: [], after: [], joins: [], notBefore: 0, expiresAt: undefined };
  return { ...nothing, opens: (from) => from, disrupts: false, follows: 'nothing', ...given };
}

/** The steps that these changes have under way, as one. One that should have ended is taken to end now. */
export function runningOf(changes: readonly Change[], now: Instant): Lane['running'] {
  const running = changes.filter(({ attempt }) => attempt);
  const ends = running.map((change) => (change.attempt?.at ?? 0) + minutesOfAttempt(change) * MINUTE);
  if (running.length === 0) return undefined;
  return { until: Math.max(now, ...ends), disrupts: running.some(({ impact }) => impact !== 'none') };
}

/** Whether its step has run so far past its forecast that nobody can say when it will end. */
export function isOverdue(change: Change, now: Instant): boolean {
  const { attempt, blueGreen } = change;
  const allowed = minutesOfAttempt(change) * OVERDUE.times + OVERDUE.minutes;
  return attempt !== undefined && !blueGreen && now > attempt.at + allowed * MINUTE;
}

function minutesOfAttempt({ attempt, rehearsed, course }: Change): number {
  const known = [...(rehearsed?.steps ?? []), ...(course?.steps ?? [])];
  return known.find(({ key }) => key === attempt?.step.key)?.minutes ?? 0;
}
