import { type Change, isUnfinished } from '../../model/change/change.ts';
import { stateWords } from '../../model/change/state-words.ts';
import { InputError } from '../../model/base/input-error.ts';
import { isPreflightCode } from '../../model/change/notice.ts';
import { FORCE_STEP } from '../../model/change/step.ts';
import { DAY, type Instant, iso } from '../../model/base/time.ts';
import { afresh, commit, resumed, rollback } from '../blue-green/commands.ts';
import { noted } from '../history.ts';
import { onlyLosses } from '../preflight/rehearse.ts';
import { accept, overwriting } from './accept.ts';
import { type CommandInput, CommandRefused } from './command-input.ts';
import { isUnanswered, reportCommand } from '../pipeline/follow.ts';
import { blueGreenStarted } from '../plan/steps.ts';
import { reviewDigest, approvalScopeOf } from './approval-scope.ts';
import { reopen } from '../transitions.ts';
import { commandLine } from './command-line.ts';
import { cancel, haltsRollout, resume, suspend } from './stop.ts';

const MAX_BREAK_GLASS_DAYS = 30;

/** The change is no longer what its approver reviewed. */
export class ReviewOutdated extends CommandRefused {
  constructor(id: string, where: string) {
    super(`That digest is not of what ${id} would now do on ${where}. Review it again: tidegate show ${id}`);
  }
}

/** Tries a failed change again, or lets a held one past a conflict, an unknown outcome or its backoff. */
function retry(change: Change, input: CommandInput): Change {
  const { by, at, reason = 'Retried by an operator' } = input;
  if (change.state === 'rolledBack') return tryAgain({ ...afresh(change, at), state: 'failed' }, input);
  if (!blueGreenStarted(change)) return tryAgain(change, input);
  const going = resumed(change);
  if (!going)
    throw new CommandRefused(
      `${change.id} ${stateWords(change)}, and nothing has gone wrong that retry would get past`,
    );
  return noted(going, { at, by, event: 'retried', message: reason });
}

function tryAgain(change: Change, { by, at, reason, toAll }: CommandInput): Change {
  checkRetriable(change, at, toAll);
  const cleared = {
    error: undefined,
    finishedAt: undefined,
    backoff: undefined,
    unknownOutcome: undefined,
    rehearsed: onlyLosses(change.rehearsed),
    cancellation: undefined,
    keptWarnings: change.keptWarnings.filter(({ code }) => code !== 'PartlyApplied'),
    ...(change.aborted && { suspension: undefined, suspendedWithAll: undefined }),
    attempt: undefined,
    // A call that may have arrived is repeated under its key, so that the pipeline can tell.
    ...(!isUnfinished(change) && { run: undefined }),
    ...(change.state === 'expired' && { expiresAt: undefined }),
  };
  const held: Change = { ...unforced(change), ...cleared, state: 'held', blockers: [] };
  const { change: retried, said } = toAll ? { change: held, said: '' } : overwriting(held);
  return noted(retried, { at, by, event: 'retried', message: `${reason ?? 'Retried by an operator'}${said}` });
}

function checkRetriable(change: Change, at: Instant, toAll = false): void {
  const unanswered = isUnanswered(change, at);
  // Each of these is one cluster's own story, which somebody must have read.
  if (
    toAll &&
    (unanswered || change.unknownOutcome !== undefined || (change.state === 'held' && change.conflicts.length > 0))
  )
    throw new CommandRefused(
      `${change.id} has a conflict or an unknown outcome on ${change.cluster}, which only this passes: ${commandLine('retry', change)}`,
    );
  const stuck =
    change.conflicts.length > 0 ||
    change.unknownOutcome !== undefined ||
    change.backoff !== undefined ||
    change.blockers.some(({ code }) => isPreflightCode(code) || code === 'DataLoss');
  if (!unanswered) refuseRunningPipeline(change);
  if (change.rejected)
    throw new CommandRefused(
      `${change.cluster} could not take ${change.id}; cancel it there, and submit a new request`,
    );
  const hasEndedBadly = change.state === 'failed' || haltsRollout(change) || (change.aborted && !change.attempt);
  if (!hasEndedBadly && !unanswered && !(change.state === 'held' && stuck)) {
    throw new CommandRefused(
      `${change.id} ${stateWords(change)}; retry is for a failed or aborted change, or one held by Conflict, OutcomeUnknown, BackingOff, WriteRefused or the preflight`,
    );
  }
}

/** Lets a change's steps start outside its window until a given time, and with `force` past pauses and budgets. */
function breakGlass(change: Change, { by, at, reason, until, force = false, cluster }: CommandInput): Change {
  if (reason === undefined || until === undefined)
    throw new InputError('break-glass needs a reason and an expiry (until)');
  if (until <= at) throw new InputError(`until must be later than now, which is ${iso(at)}`);
  if (until > at + MAX_BREAK_GLASS_DAYS * DAY)
    throw new InputError(`until must be within ${MAX_BREAK_GLASS_DAYS} days`);
  if (force && change.action.kind === 'blueGreen')
    throw new CommandRefused(`${change.id} drains through the Eviction API, which no override forces; leave out force`);
  if (change.blockers.some(({ code }) => code === 'NodesBehind'))
    throw new CommandRefused(`${change.id} waits for Karpenter to replace its nodes, which no override hastens`);
  if (!takesBreakGlass(change) && !(change.state === 'waiting' && force)) {
    throw new CommandRefused(
      `${change.id} ${stateWords(change)}; break-glass is for a change that has a step to start, or with force for a waiting one`,
    );
  }
  // Nodes that AKS has skipped are reached only by a new request under the override.
  const ready: Change =
    change.state === 'running' ? unforced(change) : { ...unforced(force ? reopen(change) : change), state: 'held' };
  return noted(
    { ...ready, breakGlass: { by, reason, until, force, isOwn: cluster !== undefined } },
    {
      at,
      by,
      event: 'breakGlass',
      message: `${reason} (until ${iso(until)}${force ? ', with force' : ''})`,
    },
  );
}

/** Whether it has a step to start, now or after the one under way. */
export function takesBreakGlass(change: Change): boolean {
  const { state, ahead, cancellation } = change;
  return state === 'held' || (state === 'running' && !cancellation && (ahead.length > 1 || blueGreenStarted(change)));
}

function approve(change: Change, { by, at, reason, digest }: CommandInput): Change {
  if (change.state !== 'held')
    throw new CommandRefused(`${change.id} ${stateWords(change)}; only a held change can be approved`);
  if (digest !== undefined && digest !== reviewDigest([change])) throw new ReviewOutdated(change.id, change.cluster);
  const { impact } = change;
  const message = `Approved with impact ${impact}${reason === undefined ? '' : `: ${reason}`}`;
  return noted(
    { ...change, approval: { by, impact }, approvedScope: approvalScopeOf(change) },
    { at, by, event: 'approved', message },
  );
}

function refuseRunningPipeline(change: Change): void {
  if (change.attempt?.step.kind !== 'pipeline') return;
  throw new CommandRefused(
    `The pipeline of ${change.id} may be running on ${change.cluster}, and Tidegate cannot stop it. Once it has stopped: ${reportCommand(change)}`,
  );
}

/** The override may have been put back meanwhile, so it is to be set again if it is needed. */
function unforced(change: Change): Change {
  return { ...change, done: change.done.filter(({ key }) => key !== FORCE_STEP) };
}

export const COMMANDS = {
  cancel,
  suspend,
  resume,
  accept,
  retry,
  approve,
  'break-glass': breakGlass,
  commit,
  rollback,
};
export type ChangeCommand = keyof typeof COMMANDS;
