import { digest } from '../../model/base/digest.ts';
import { HOUR, type Instant, iso } from '../../model/base/time.ts';
import { type Blocker, remedyBy } from '../../model/change/blocker.ts';
import { type Change, hasStarted } from '../../model/change/change.ts';
import { type Cluster, findPool } from '../../model/cluster/cluster.ts';
import { baseImage, imageDate, imageFamily } from '../../model/cluster/image.ts';
import type { Settings } from '../../model/config/settings.ts';
import type { GoalState, GoalWave } from '../../model/goal/goal-state.ts';
import { currentGoal, digestOf, type Goal, imageGoalOf } from '../../model/goal/goal.ts';
import { countOf, type Wave } from '../../model/rollout/rollout.ts';
import { selects } from '../../model/rollout/selector.ts';
import { countPending, hasWritten } from '../../model/rollout/tally.ts';
import { partsOf } from '../actions/actions.ts';
import { activeBreakGlass } from '../commands/break-glass.ts';
import { commandLine } from '../commands/command-line.ts';
import type { GateContext } from '../context.ts';
import { isConfiguration } from '../goals/check.ts';
import { reaches } from '../goals/measure.ts';
import { provenSince } from '../goals/proofs.ts';
import { latestImage, poolsGettingImage } from '../plan/effect.ts';
import { earlierGoalWaves, earlierWaves, isUnbound } from '../time/waves.ts';

// What holds a member of a goal's round, besides all that holds any rollout.

export function goalSuspended(context: GateContext): Blocker | undefined {
  const { change } = context;
  const { suspension } = goalOf(context)?.state ?? {};
  if (!suspension || change.suspension) return undefined;
  return {
    code: 'Suspended',
    message: `Its goal was suspended by ${suspension.by}: ${suspension.reason}`,
    ...remedyBy('To go on', `tidegate resume --goal ${change.round?.goal}`),
  };
}

/** Tidegate never fights another writer. */
export function drifted({ change }: GateContext): Blocker | undefined {
  const { round, cluster, accepted } = change;
  if (!round?.drifted || accepted?.includes(round.asked)) return undefined;
  return {
    code: 'Drifted',
    message: `${cluster} had what the goal ${round.goal} asks, and somebody has changed that`,
    risks: [round.asked],
    ...remedyBy(
      `Find out who, or they may do it again. To leave it as it is: ${commandLine('cancel', change)}. To put it back`,
      `${commandLine('accept', change)} Drifted`,
    ),
  };
}

/**
 * A later wave takes only what the goal's earlier waves have run for their soak. The rollout's own gates see to a wave
 * that has had it from this round, and this one to the rest.
 */
export function goalUntried(context: GateContext): Blocker | undefined {
  const goal = currentGoal(context.change, context.settings);
  if (!goal || !context.goals) return undefined;
  if (!context.goals.has(goal.name)) {
    const remedy = 'Nothing to do: the next snapshot does that';
    return { code: 'EarlierWave', message: "Its goal's waves have yet to be checked", remedy, until: null };
  }
  const trials = [...trialsOf(goal, broughtBy(context), context), ...imageTrials(context)];
  // Break-glass on one member lifts the order of waves, and only `accept` lets an untried image through.
  return trials.flatMap((trial) =>
    untried(trial, context).filter(({ risks }) => !isUnbound(context) || (trial.goal.nodeImage && risks)),
  )[0];
}

/** Whether a wave in which the round itself achieved nothing has had the same from elsewhere. */
export function isProvenElsewhere(name: string, context: GateContext): boolean {
  const own = goalOf(context);
  const wave = own?.state.waves.find((each) => each.name === name);
  const brought = broughtBy(context);
  if (!own || !wave || brought.length === 0) return false;
  return brought.every((what) => provenSince(own.goal, wave, what) !== undefined);
}

/** Why a round that has yet to start on this cluster is no longer wanted there, if it is not. */
export function withdrawal(change: Change, cluster: Cluster, { goals }: Settings): string | undefined {
  const { round } = change;
  if (!round || hasStarted(change)) return undefined;
  const goal = goals.find(({ name }) => name === round.goal);
  if (!goal) return `The goal ${round.goal} is no longer in the settings`;
  if (digestOf(goal) !== round.asked) return `The goal ${round.goal} now asks for something else`;
  return selects(goal.selector, cluster) ? undefined : `The goal ${round.goal} no longer selects ${cluster.name}`;
}

interface Trial {
  goal: Goal;
  wave: GoalWave;
  what: string;
}

function goalOf({ change, settings, goals }: GateContext): { goal: Goal; state: GoalState } | undefined {
  const goal = settings.goals.find(({ name }) => name === change.round?.goal);
  const state = goal && goals?.get(goal.name);
  return state && { goal, state };
}

function trialsOf(goal: Goal, brought: readonly string[], context: GateContext): Trial[] {
  return earlierGoalWaves(goal, context).flatMap((wave) => brought.map((what) => ({ goal, wave, what })));
}

/** An upgrade brings the latest image too. An image goal gives it to the waves that this round did not write to. */
function imageTrials(context: GateContext): Trial[] {
  const { change, cluster, settings, plan, latestImages } = context;
  const goal = imageGoalOf(cluster, settings);
  if (!goal || change.action.kind === 'nodeImage') return [];
  const images = poolsGettingImage(plan.next, cluster).flatMap((pool) => {
    const read = latestImages.get(pool);
    const image = read?.ok && imageDate(read.value) && baseImage(read.value);
    return image && image !== baseImage(findPool(cluster, pool)?.image ?? '') ? [image] : [];
  });
  const isWritten = ({ wave, what }: Trial): boolean =>
    earlierWaves(context).some(
      (own) => own.name === wave.name && own.images.some((each) => imageFamily(each) === imageFamily(what)),
    );
  return trialsOf(goal, images, context).filter((trial) => !isWritten(trial));
}

function hasTried(wave: Wave, goal: Goal, what: string): boolean {
  return hasWritten(wave) && (!goal.nodeImage || wave.images.some((image) => reaches(goal, baseImage(image), what)));
}

function broughtBy(context: GateContext): string[] {
  const { action, round } = context.change;
  if (action.kind !== 'nodeImage') return [partsOf(context.change).version ?? round?.asked ?? ''];
  const image = latestImage(context.plan.next, context);
  return image && imageDate(image) ? [baseImage(image)] : [];
}

function untried({ goal, wave, what }: Trial, context: GateContext): Blocker[] {
  const { change, now } = context;
  const own = earlierWaves(context).find(({ name }) => name === wave.name);
  if (own && (hasTried(own, goal, what) || countPending(own) > 0)) return [];
  if (goal.nodeImage && !wave.families.includes(imageFamily(what))) return [];
  const since = provenSince(goal, wave, what);
  // With no success in the round's own wave, `waveUnproven` says so.
  if (since === undefined && own && countOf(own, 'succeeded') === 0 && goal.name === change.round?.goal) return [];
  const ends = since === undefined ? undefined : since + Math.round(wave.soakHours * HOUR);
  const hold = (ends ?? Infinity) > now ? unsoaked({ goal, wave, what }, ends, context) : undefined;
  const isLifted = hold?.risks?.every((risk) => change.accepted?.includes(risk));
  const blockers = [isLifted ? undefined : hold, troubleIn(wave, change)].filter((each) => each !== undefined);
  // No soak ends while the wave is unhealthy, so that is the thing to say.
  return wave.unwell?.state === 'unhealthy' ? blockers.toReversed() : blockers;
}

function unsoaked({ goal, wave, what }: Trial, ends: Instant | undefined, context: GateContext): Blocker | undefined {
  const { change, rules, now } = context;
  const it = isConfiguration(goal) ? 'this configuration' : what;
  const state = ends === undefined ? `has yet to run ${it}` : `soaks ${it} until ${iso(ends)}`;
  const message = `Wave ${wave.name} ${state}`;
  const risk = (code: 'WaveUnproven' | 'ImageNotSoaked', words: string): Blocker => ({
    code,
    message,
    risks: [digest(`${code} ${what}`)],
    until: ends,
    ...remedyBy(`${words}. To take it untried`, `tidegate accept ${change.id} ${code}`),
  });
  if (ends === undefined && wave.idle)
    return risk('WaveUnproven', `Each of its clusters is stopped or left out: see tidegate goals ${goal.name}`);
  if (goal.nodeImage)
    return rules.newerImage === 'go' ? undefined : risk('ImageNotSoaked', 'It goes once that wave has soaked it');
  const remedy = remedyBy('See how the goal stands', `tidegate goals ${goal.name}`);
  if (ends === undefined) return { code: 'EarlierWave', message, until: null, ...remedy };
  return activeBreakGlass(change, now) ? undefined : { code: 'Soaking', message, until: ends, ...remedy };
}

function troubleIn({ name, unwell, unpromoted }: GoalWave, change: Change): Blocker | undefined {
  if (unwell && unwell.id !== change.id) {
    const { state, cluster, id } = unwell;
    const code = ({ unhealthy: 'Unhealthy', unknown: 'HealthUnknown', settling: 'Settling' } as const)[state];
    const message = `The health of ${cluster}, in wave ${name}, is ${state} after ${id}`;
    return { code, message, ...remedyBy('It goes once that is healthy. To see why', `tidegate show ${id}`) };
  }
  if (unpromoted === undefined || unpromoted === change.id) return undefined;
  const message = `Wave ${name} is promoted by hand, and ${unpromoted} still awaits that`;
  return {
    code: 'AwaitingPromotion',
    message,
    ...remedyBy('If the wave is healthy', `tidegate promote ${unpromoted}`),
  };
}
