import type { WavePosition } from '../../model/change/change.ts';
import { named, type Warning } from '../../model/change/notice.ts';
import type { GoalWave } from '../../model/goal/goal-state.ts';
import type { Goal } from '../../model/goal/goal.ts';
import { selects } from '../../model/rollout/selector.ts';
import { countOf, type Rollout, type Wave } from '../../model/rollout/rollout.ts';
import { HOUR, type Instant } from '../../model/base/time.ts';
import { countPending, countSignals } from '../../model/rollout/tally.ts';
import { partsOf, pathsAsked } from '../actions/actions.ts';
import { activeBreakGlass } from '../commands/break-glass.ts';
import type { GateContext } from '../context.ts';

/** The change's rollout, if its order, halts and health bind the change. */
export function bindingRollout(context: GateContext): Rollout | undefined {
  return isUnbound(context) ? undefined : context.rollouts.get(context.change.id);
}

/** Tags can break nothing, an undo is the way back, and break-glass on one member is a person's word for that cluster. */
export function isUnbound({ change, plan, now }: GateContext): boolean {
  const { version } = partsOf(change);
  const onlyTags =
    plan.impact === 'none' &&
    !version &&
    pathsAsked(change).every((path) => path[path[0] === 'properties' ? 1 : 0] === 'tags');
  return onlyTags || change.undoes !== undefined || activeBreakGlass(change, now)?.isOwn === true;
}

export function earlierWaves(context: GateContext): Wave[] {
  return bindingRollout(context)?.waves.slice(0, context.change.wavePosition?.wave ?? 0) ?? [];
}

/** The waves of a goal that come before the change's own, whether or not its round has members in them. */
export function earlierGoalWaves(goal: Goal, { change, cluster, settings, goals }: GateContext): GoalWave[] {
  const { waves = [] } = goals?.get(goal.name) ?? {};
  const position = waves.findIndex(({ name }) => name === change.wavePosition?.waveName);
  // Its wave may have been renamed or removed since the round opened. Today's settings then say which come first.
  const from = settings.waves.findIndex(({ selector }) => selects(selector, cluster));
  const first = settings.waves.slice(0, from < 0 ? undefined : from).map(({ name }) => name);
  return position < 0 ? waves.filter(({ name }) => first.includes(name)) : waves.slice(0, position);
}

/** A promotion ends the soak that was running, and not one that a recovery starts later. */
export function soakEnd({
  lastSuccessAt,
  soakHours,
  promotedAt = 0,
}: Pick<Wave, 'lastSuccessAt' | 'soakHours' | 'promotedAt'>): Instant {
  return lastSuccessAt === undefined || promotedAt >= lastSuccessAt ? 0 : lastSuccessAt + Math.round(soakHours * HOUR);
}

/** The earlier waves whose soak the change waits out. Break-glass lifts them all. */
export function soakingWaves(context: GateContext): Wave[] {
  return activeBreakGlass(context.change, context.now) ? [] : earlierWaves(context);
}

export function awaitsPromotion(wave: Wave): boolean {
  return wave.promote === 'manual' && wave.promotedAt === undefined && wave.lastSuccessAt !== undefined;
}

export function waveSkipped(context: GateContext): Warning | undefined {
  // A goal waits out the soak of such a wave all the same.
  const waves = context.change.round ? [] : earlierWaves(context);
  const unwritten = waves.filter(
    (wave) => countPending(wave) === 0 && countSignals(wave, 'unwritten') >= Math.max(countOf(wave, 'succeeded'), 1),
  );
  return skippedWaves(bindingRollout(context), context.change.wavePosition, unwritten);
}

export function skippedWaves(
  rollout: Pick<Rollout, 'waves'> | undefined,
  position: WavePosition | undefined,
  unwritten: Wave[] = [],
): Warning | undefined {
  const leftOut = rollout?.waves.slice(0, (position?.wave ?? 0) + 1).flatMap((wave) => wave.leftOut ?? []) ?? [];
  const whys = [
    leftOut.length > 0 && `the request has no cluster in wave ${named(leftOut)}`,
    unwritten.length > 0 && `wave ${named(unwritten.map(({ name }) => name))} needed no write`,
  ].filter(Boolean);
  return whys.length > 0
    ? { code: 'WaveSkipped', message: `It goes without that trial or its soak: ${whys.join(', and ')}` }
    : undefined;
}
