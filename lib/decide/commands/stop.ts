import type { Instant } from '../../model/base/time.ts';
import { type Attempt, type Change, hasStarted, type Intervention, isUnfinished } from '../../model/change/change.ts';
import { stateWords } from '../../model/change/state-words.ts';
import { named } from '../../model/change/notice.ts';
import { describeStep } from '../../model/change/step.ts';
import { isFailure, type Rollout, type RolloutOrder, talliedStates } from '../../model/rollout/rollout.ts';
import { suspended } from '../gates/suspended.ts';
import { noted } from '../history.ts';
import { isUnanswered } from '../pipeline/follow.ts';
import { blueGreenStarted } from '../plan/steps.ts';
import { finish, keepWarnings } from '../transitions.ts';
import { type CommandInput, CommandRefused } from './command-input.ts';
import { commandLine } from './command-line.ts';

// Not now: `suspend`. Never: `cancel`.
/** A step that is under way is left to finish, unless `abort` asks AKS to stop it. No other starts. */
export function cancel(change: Change, { by, at, reason, abort = false }: CommandInput): Change {
  if (change.state === 'cancelled') return change;
  if (blueGreenStarted(change))
    throw new CommandRefused(
      `${change.id} has added a pool, so it cannot just be dropped. To go back: ${commandLine('undo', change)}`,
    );
  // One that has expired asks for a person until it is retried or given up.
  if (!isUnfinished(change) && !haltsRollout(change) && change.state !== 'expired')
    throw new CommandRefused(
      `${change.id} is already ${change.state}${hasStarted(change) ? `. To take it back: ${commandLine('undo', change)}` : ''}`,
    );
  const cancellation = { by, at, reason: reason ?? 'Cancelled by an operator', abort };
  if (isUnanswered(change, at)) {
    const message = 'It was cancelled after a call that may have started its pipeline, which Tidegate cannot stop';
    return cancelled(keepWarnings(change, [{ code: 'PartlyApplied', message }]), cancellation, at);
  }
  const { attempt } = change;
  if (!attempt) return endCancelled(change, cancellation, at);
  if (change.cancellation && (change.cancellation.abort || !abort)) return change;
  const fate = abort && canAbort(attempt) ? 'AKS is asked to abort' : 'No step starts after';
  const message = `${cancellation.reason}. ${fate} this one: ${describeStep(attempt.step)}`;
  return noted({ ...change, cancellation }, { at, by, event: 'cancelling', message });
}

/** Only an operation of AKS's can be aborted. */
export function canAbort({ step }: Attempt): boolean {
  return step.kind !== 'pipeline' && step.kind !== 'blueGreen';
}

/** Ends a change that has no step under way. `nodes` says which nodes an aborted step had reached. */
export function endCancelled(change: Change, cancellation: Intervention, at: Instant, nodes?: string): Change {
  const message = `It was cancelled after it had started, and nothing is undone. ${nodes ?? whatRemains(change)}`;
  return cancelled(
    hasStarted(change) ? keepWarnings(change, [{ code: 'PartlyApplied', message }]) : change,
    cancellation,
    at,
  );
}

export const NO_REASON = 'No reason was given';

export function suspend(change: Change, { by, at, reason = NO_REASON, toAll }: CommandInput): Change {
  if (!isUnfinished(change))
    throw new CommandRefused(`${change.id} is already ${change.state}, so there is nothing to suspend`);
  if (change.suspension) return change;
  return noted(showingSuspension({ ...change, suspension: { by, at, reason }, suspendedWithAll: toAll }), {
    at,
    by,
    event: 'suspended',
    message: reason,
  });
}

export function resume(change: Change, { by, at, reason = 'Resumed by an operator' }: CommandInput): Change {
  if (!change.suspension) throw new CommandRefused(`${change.id} ${stateWords(change)}, and is not suspended`);
  return noted(showingSuspension({ ...change, suspension: undefined, suspendedWithAll: undefined }), {
    at,
    by,
    event: 'resumed',
    message: reason,
  });
}

/** The rollout's row after an order to all of it. A cancel is final, and another reaches the members retried since. */
export function withOrder(id: string, rollout: Rollout, order: Omit<RolloutOrder, 'number'>): Rollout {
  const last = rollout.order;
  const states = talliedStates(rollout);
  if (last?.command === 'cancel') {
    if (order.command !== 'cancel')
      throw new CommandRefused(
        `${id} was cancelled by ${last.by}; submit it again under a new id. For a member that has not ended, add --cluster NAME`,
      );
  } else if (!states.some((state) => state === 'unfinished' || (order.command === 'cancel' && isFailure({ state })))) {
    throw new CommandRefused(`${id} has ended on every cluster. To take it back: tidegate undo ${id}`);
  }
  return { ...rollout, order: { ...order, number: (last?.number ?? 0) + 1 } };
}

/** A member after what its whole rollout was last told, if it has not heard that yet. */
export function withRolloutOrder(change: Change, rollout: Rollout | undefined, now: Instant): Change {
  const order = rollout?.order;
  // A command that has stalled may come with an older order.
  if (!order || order.number <= (change.orderHeard ?? 0)) return change;
  const heard = { ...change, orderHeard: order.number };
  if (!isUnfinished(change) && !haltsRollout(change)) return change;
  const input = { ...order, at: now, toAll: order.command !== 'cancel' };
  if (order.command === 'resume') return change.suspension ? resume(heard, input) : heard;
  // A blue-green change that has started cannot be cancelled, but it must not go on either.
  if (order.command === 'cancel' && !blueGreenStarted(change)) return cancel(heard, input);
  return isUnfinished(change) ? suspend(heard, input) : change;
}

export function haltsRollout(change: Change): boolean {
  return change.wavePosition !== undefined && isFailure(change);
}

/** So that the reply shows it, and need not wait for the next pass. */
function showingSuspension(change: Change): Change {
  if (change.state !== 'held') return change;
  const others = change.blockers.filter(({ code }) => code !== 'Suspended');
  return { ...change, blockers: [...others, ...[suspended({ change }) ?? []].flat()] };
}

function cancelled(change: Change, { by, reason }: Intervention, at: Instant): Change {
  return finish(change, 'cancelled', { at, by, message: reason });
}

function whatRemains({ ahead, skipped }: Change): string {
  if (ahead.length > 0) return `Not done: ${named(ahead)}`;
  return skipped.length > 0
    ? 'AKS still upgrades each paused node that is released'
    : 'Karpenter still replaces its nodes';
}
