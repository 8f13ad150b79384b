import { type Instant, MINUTE, SECOND } from '../../model/base/time.ts';
import type { Attempt, Change } from '../../model/change/change.ts';
import { named } from '../../model/change/notice.ts';
import { nodesOf } from '../../model/cluster/node.ts';
import type { Observation } from '../../model/cluster/observation.ts';
import type { WriteOutcome } from '../../model/cluster/write.ts';
import { stepsAhead } from '../actions/actions.ts';
import { canAbort, endCancelled } from '../commands/stop.ts';
import type { PassContext } from '../context.ts';
import { abortedBlocker } from '../gates/operation-aborted.ts';
import { noted } from '../history.ts';
import { rolledPools } from '../plan/steps.ts';
import type { Release } from '../release/release.ts';
import { withdrawn } from './outcome.ts';
import { notYetRolled } from './progress.ts';

// Stopping an operation that AKS has begun.
/** ARM's abort names no operation and stops the latest, so it must follow a read of ours this closely. */
const AFTER_READ = 10 * SECOND;

/** The intent to abort, if a change asks for that and its own operation has just been seen running. */
export function intendAbort(
  change: Change,
  { operations, operationsAt = 0 }: Observation,
  now: Instant,
): { change: Change; release: Release } | undefined {
  const { attempt, cancellation } = change;
  if (!attempt || !cancellation?.abort || !canAbort(attempt)) return undefined;
  const sendBy = operationsAt + AFTER_READ;
  const isRunning = !attempt.abortAccepted && operations.get(attempt.operationUrl ?? '')?.activity === 'busy';
  // An abort takes about half a minute. One whose reply was lost is sent again if ours still runs after that.
  if (!isRunning || now >= sendBy || now < (attempt.abortAt ?? 0) + MINUTE) return undefined;
  return {
    change: { ...change, attempt: { ...attempt, abortAt: now } },
    release: {
      id: attempt.id,
      write: { kind: 'abort', pool: attempt.step.pool },
      sendBy,
      disrupts: false,
      surge: { needs: {}, binding: false },
    },
  };
}

export function afterAbortSent(change: Change, outcome: WriteOutcome, now: Instant): Change {
  const { cancellation, attempt } = change;
  if (!attempt || !cancellation?.abort || outcome.kind === 'unsent') return change;
  if (outcome.kind === 'accepted')
    return noted(
      { ...change, attempt: { ...attempt, abortAccepted: true } },
      { at: now, event: 'cancelling', message: 'AKS accepted the abort' },
    );
  const { kind, code, message } = outcome.failure;
  if (kind === 'unknown' || kind === 'throttled') return change;
  const refusal = `AKS refused the abort, so the step runs to its end (${code}: ${message})`;
  return noted(
    { ...change, cancellation: { ...cancellation, abort: false } },
    { at: now, event: 'refused', message: refusal },
  );
}

/** AKS says that the operation was cancelled, and not by AKS itself. */
export function afterAbort(stopped: Change, attempt: Attempt, seen: Observation, pass: PassContext): Change {
  const { now } = pass;
  const change = { ...stopped, aborted: { pool: attempt.step.pool } };
  const nodes = nodesReached(change, attempt, seen);
  if (change.cancellation) {
    const { remedy } = abortedBlocker(change, attempt.step.pool ?? change.cluster);
    return endCancelled(change, change.cancellation, now, `${nodes}. ${remedy}`);
  }
  const reason = `Its operation was aborted. ${nodes}`;
  const suspension = change.suspension ?? { by: 'somebody in Azure', at: now, reason };
  return withdrawn({ ...change, suspension }, reason, pass);
}

function nodesReached(change: Change, attempt: Attempt, { cluster, nodes }: Observation): string {
  if (!nodes?.ok) return 'Some nodes may be old and others new';
  const later = stepsAhead(change, cluster)
    .flatMap((step) => rolledPools(step, change, cluster))
    .filter((pool) => !attempt.pools.includes(pool));
  const old = new Set([...notYetRolled(attempt, cluster, nodes.value), ...nodesOf(nodes.value, later)]);
  const names = (isOld: boolean): string =>
    named(
      nodesOf(nodes.value, [...attempt.pools, ...later])
        .filter((node) => old.has(node) === isOld)
        .map(({ name }) => name),
    ) || 'none';
  return `New nodes: ${names(false)}. Old nodes: ${names(true)}`;
}
