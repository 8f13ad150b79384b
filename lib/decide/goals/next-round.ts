import { DAY, type Instant, iso } from '../../model/base/time.ts';
import type { Action } from '../../model/change/action.ts';
import type { Change } from '../../model/change/change.ts';
import type { Settings } from '../../model/config/settings.ts';
import type { GoalState } from '../../model/goal/goal-state.ts';
import { configurationOf, type Goal } from '../../model/goal/goal.ts';
import { haltOf } from '../../model/rollout/rollout.ts';
import { countSignals } from '../../model/rollout/tally.ts';
import { type Offered, offerSource, reaches, resolveVersion } from './measure.ts';
import type { StandingWave } from './proofs.ts';
import type { Round, GoalStanding } from './standing.ts';

// Whether a goal's next round may open, and with whom.

export interface Obstacle {
  why: string;
  command?: string;
  /** Set if only time is in the way. */
  until?: Instant;
}

export interface NextRound {
  action: Action;
  members: GoalStanding[];
}

interface Course {
  state: GoalState;
  rounds: readonly Round[];
  waves: readonly StandingWave[];
  settings: Settings;
  now: Instant;
}

export function isCandidate({ isShort, isBusy, leftOut, wasRefused }: GoalStanding): boolean {
  return isShort && !isBusy && (!leftOut || wasRefused === true);
}

export function obstacleTo(goal: Goal, { state, rounds, waves, settings, now }: Course): Obstacle | undefined {
  const { suspension, openedAt = -Infinity } = state;
  if (suspension)
    return {
      why: `${suspension.by} suspended the goal: ${suspension.reason}`,
      command: `tidegate resume --goal ${goal.name}`,
    };
  const stopped = rounds.map((round) => stopOf(round, settings)).find(Boolean);
  if (stopped) return stopped;
  const busy = (standings: readonly GoalStanding[]): GoalStanding[] =>
    standings.filter(({ isBusy, cluster }) => isBusy && !cluster.stopped);
  // A later wave waits for an image that only the next round can give the earlier ones.
  const isWaitedFor = ({ change, others }: GoalStanding): boolean =>
    goal.nodeImage !== undefined &&
    (change?.blockers.some(({ code }) => code === 'ImageNotSoaked') === true || others.some(awaitsImageRound));
  if (waves.some(({ standings }) => standings.some(isWaitedFor))) return undefined;
  const early = waves.slice(0, -1).find(({ standings }) => busy(standings).length > 0);
  if (early) return { why: `Wave ${early.rule.name} has yet to finish an earlier round` };
  const until = openedAt + Math.round(goal.everyDays * DAY);
  return now < until ? { why: `The next round opens at ${iso(until)}`, until } : undefined;
}

/** Undefined if it would be empty. */
export function nextRound(goal: Goal, waves: readonly StandingWave[], offered: Offered): NextRound | undefined {
  const members = waves.flatMap(({ standings }) => standings.filter(isCandidate));
  if (members.length === 0) return undefined;
  if (goal.nodeImage) return { action: { kind: 'nodeImage' }, members };
  const asked = goal.kubernetesVersion;
  if (!asked) return { action: configurationOf(goal), members };
  // Where the regions share no version that helps anybody, one region of one wave goes by itself.
  const parts = waves.flatMap(({ standings }) => [
    ...Map.groupBy(standings.filter(isCandidate), ({ cluster }) => offerSource(cluster)).values(),
  ]);
  for (const group of [members, ...parts]) {
    const version = resolveVersion(asked, listedForAll(group, waves, offered));
    const lacking = group.filter(({ wants }) => version && wants.some(({ runs }) => !reaches(goal, runs, version)));
    if (version && lacking.length > 0)
      return { action: { kind: 'kubernetesVersion', version, stepwise: true }, members: lacking };
  }
  return undefined;
}

/** Whether a round needs no more watching, once its endings have been noted. */
export function isOver({ rollout, members }: Round): boolean {
  if (!rollout || members.some(({ state }) => state === 'unfinished')) return false;
  return rollout.waves.every(
    (wave) => countSignals(wave, 'healthy', 'asked', 'settling', 'unhealthy', 'unknown') === 0,
  );
}

/** Another goal's upgrade whose image the earlier waves neither soak yet nor get from a follow-up. */
export function awaitsImageRound({ blockers }: Change): boolean {
  return blockers.some(({ code, until, waitsFor }) => code === 'ImageNotSoaked' && !until && !waitsFor);
}

function stopOf({ id, rollout, members }: Round, settings: Settings): Obstacle | undefined {
  if (!rollout) return { why: `${id} is still being given to its clusters` };
  const { order, waves } = rollout;
  if (order?.command === 'cancel') return undefined;
  const isOpen = members.some(({ state }) => state === 'unfinished');
  if (isOpen && order?.command === 'suspend') return { why: `${id} is suspended`, command: `tidegate resume ${id}` };
  const halt = isOpen && haltOf(rollout, settings.limits.maxFailures);
  if (halt) return { why: `${id} has halted: ${halt.why}`, command: `tidegate show ${id}` };
  const sick = waves.find((wave) => countSignals(wave, 'unhealthy') > 0);
  return sick && { why: `${id} has left a cluster of wave ${sick.name} unhealthy`, command: `tidegate show ${id}` };
}

/** The earlier waves' regions count too, since a version that they cannot have would never be proven. */
function listedForAll(members: readonly GoalStanding[], waves: readonly StandingWave[], offered: Offered): string[] {
  const own = new Set(members);
  const last = waves.findLastIndex(({ standings }) => standings.some((each) => own.has(each)));
  const canaries = waves.slice(0, last).flatMap(({ standings }) => standings);
  const [first = [], ...others] = [
    ...new Set([...members, ...canaries].map(({ cluster }) => offerSource(cluster))),
  ].map((source) => {
    const read = offered.get(source);
    return read?.ok ? read.value : [];
  });
  return first.filter((version) => others.every((listed) => listed.includes(version)));
}
