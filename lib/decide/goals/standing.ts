import { patchOn } from '../../impact/list-edits.ts';
import { proxyMissing } from '../../impact/proxy.ts';
import type { Change } from '../../model/change/change.ts';
import type { ClusterMemory } from '../../model/cluster/memory.ts';
import type { Ending, GoalMemory, GoalWave, Lag, RoundOf } from '../../model/goal/goal-state.ts';
import { configurationOf, digestOf, type Goal } from '../../model/goal/goal.ts';
import type { Rollout, TalliedState } from '../../model/rollout/rollout.ts';
import { selects } from '../../model/rollout/selector.ts';
import { isConfiguration } from './check.ts';
import type { Measured } from './measure.ts';

// Where each selected cluster stands with a goal, and what the goal remembers of it.

export const WORST_FIRST = ['unhealthy', 'unknown', 'settling'] as const;

/** A round, with what its rollout's row says of it. */
export interface Round {
  id: string;
  of: RoundOf;
  members: { key: string; wave: string; state: TalliedState; withdrawn?: boolean | undefined }[];
  /** Undefined until every member has its change. */
  rollout: Rollout | undefined;
}

export interface GoalStanding extends Measured {
  key: string;
  /** Its unfinished change of this goal. */
  change: Change | undefined;
  /** Its other unfinished changes. */
  others: readonly Change[];
  /** It has such a change, or the tally has yet to hear that it ended. */
  isBusy: boolean;
  /** Its worst health under any change, if that is not `healthy`. */
  unwell: GoalWave['unwell'];
  leftOut?: Omit<Lag, 'clusterId'> | undefined;
  hasDrifted?: boolean;
  /** It could not take the last round, and may take the next. */
  wasRefused?: boolean;
}

export function isMet({ isShort, unknown, isSettled, isBusy }: GoalStanding): boolean {
  return !isShort && !unknown && isSettled && !isBusy;
}

/** Notes the endings that are new, and who has the configuration. It can be repeated. */
export function withEndings(
  goal: Goal,
  before: GoalMemory | undefined,
  rounds: readonly Round[],
  standings: readonly GoalStanding[],
): GoalMemory {
  const asked = digestOf(goal);
  const known = before?.asked === asked ? before : { endings: {}, had: [] };
  const endings = new Map<string, Ending>(Object.entries(known.endings));
  const had = new Set<string>(known.had);
  const byKey = new Map(standings.map((each) => [each.key, each]));
  for (const { id, of, members } of rounds.filter((round) => round.of.asked === asked)) {
    for (const [index, { key, state, withdrawn }] of members.entries()) {
      // Nobody chose to leave it out, so a goal that is put back takes it in again.
      if (withdrawn) continue;
      const standing = byKey.get(key);
      if (state === 'unfinished' || !standing || standing.change || !isNewEnding(id, state, endings.get(key))) continue;
      // Whoever cancels means what is on offer now. A success says nothing of an image that has come out since.
      const target = state === 'succeeded' || standing.unknown ? (of.targets[index] ?? '') : standing.target;
      endings.set(key, { round: id, state, target });
      if (state === 'succeeded') had.delete(key);
    }
  }
  for (const standing of standings.filter(({ isShort, unknown }) => !isShort && !unknown)) {
    const { key, target } = standing;
    const last = endings.get(key);
    // It may have got a newer image than its round opened for, and an undo then takes back that one.
    if (last?.state === 'succeeded') endings.set(key, { ...last, target });
    if (isConfiguration(goal) && isMet(standing)) had.add(key);
  }
  return {
    asked,
    endings: Object.fromEntries([...endings].filter(([key]) => byKey.has(key))),
    had: [...had].filter((key) => byKey.has(key)),
  };
}

function isNewEnding(round: string, state: TalliedState, last: Ending | undefined): boolean {
  const numberOf = (id = ''): number => Number(id.split('-').at(-1));
  return last?.round === round
    ? last.state !== state && last.state !== 'refused'
    : numberOf(last?.round) < numberOf(round);
}

/** The ending that may keep a cluster out of the next round. */
export function endingOf(
  { key, isShort, isSettled, isBusy, target }: GoalStanding,
  memory: GoalMemory,
): Ending | undefined {
  const ending = memory.endings[key];
  // After a success, an operation that is under way or has failed is some other change's.
  const isOwed = isShort || (!isSettled && ending?.state !== 'succeeded');
  return isOwed && !isBusy && ending?.target === target ? ending : undefined;
}

interface Verdicts {
  memory: GoalMemory;
  had: ReadonlySet<string>;
  /** By round, the keys of the clusters on which it was undone. */
  undone: ReadonlyMap<string, ReadonlySet<string>>;
  /** The other goals that no cluster can meet together with this one. */
  rivals: readonly Goal[];
}

/** Whether it is left out of the next round, or would be held in it for having drifted. */
export function withVerdict(
  goal: Goal,
  standing: GoalStanding,
  { memory, had, undone, rivals }: Verdicts,
): GoalStanding {
  const { cluster, key, isShort, isBusy } = standing;
  const rival = isShort && !isBusy && rivals.find(({ selector }) => selects(selector, cluster));
  if (rival) {
    const why = `The goal ${rival.name} selects it too, and contradicts this one. Keep them apart by selector`;
    return { ...standing, leftOut: { code: 'Contradicted', why, needsPerson: true } };
  }
  const ending = endingOf(standing, memory);
  const hasDrifted = isShort && had.has(key);
  const isUndone = ending && undone.get(ending.round)?.has(key);
  if (!ending || (hasDrifted && ending.state === 'succeeded' && !isUndone)) return { ...standing, hasDrifted };
  const { round, state, refusal } = ending;
  const again = { code: 'LeftOut', command: `tidegate resume --goal ${goal.name}` };
  if (state === 'refused') {
    const leftOut = { code: 'LeftOut', why: `It cannot take a round: ${refusal}`, needsPerson: true };
    return { ...standing, hasDrifted, wasRefused: true, leftOut };
  }
  const isChoice = isUndone === true || state === 'cancelled' || state === 'superseded';
  const fate = isUndone ? 'was undone' : state === 'succeeded' ? 'did not help' : isChoice ? `was ${state}` : 'failed';
  const causes = isChoice ? [] : proxyMissing(patchOn(configurationOf(goal), cluster.resource), cluster);
  const cause = causes.length > 0 ? ". It uses no HTTP proxy, so keep it out by the goal's selector" : '';
  const why = `${round} ${fate} there, so it is left out until the target changes${cause}`;
  return { ...standing, leftOut: { ...again, why, needsPerson: !isChoice } };
}

export function worstHealth(
  cluster: string,
  { changes, watched = {} }: Pick<ClusterMemory, 'watched'> & { changes: readonly Change[] },
): GoalWave['unwell'] {
  const underWay = changes.flatMap(({ id, watch, health }) => (watch && health ? [[id, health.state] as const] : []));
  const all = [...Object.entries(watched), ...underWay];
  return WORST_FIRST.flatMap((state) =>
    all.filter(([, own]) => own === state).map(([id]) => ({ state, cluster, id })),
  )[0];
}
