import { cancel } from '../../decide/commands/stop.ts';
import { asUndoOf, planUndo } from '../../decide/commands/undo.ts';
import { tryAdmit } from '../../decide/intake/admit.ts';
import { keepWarnings } from '../../decide/transitions.ts';
import { InputError } from '../../model/base/input-error.ts';
import { type Change, isUnfinished, type WavePosition } from '../../model/change/change.ts';
import type { Cluster } from '../../model/cluster/cluster.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import type { ClusterRecord } from '../../storage/cluster-record.ts';
import type { ClusterState } from '../../storage/cluster-states.ts';
import type { RequestRecord } from '../../storage/requests.ts';
import type { Runtime } from '../runtime.ts';
import { offeredJumps } from './versions.ts';

export const NO_CHANGES = { record: { submissions: 0 }, changes: [] };

/** What a stored request comes to on one cluster: its change, and the one that it supersedes or undoes. */
export async function admitStored(
  runtime: Runtime,
  { request, by, receivedAt: at, undo, sharedEntries, roundOf, warnings = [] }: RequestRecord,
  cluster: Cluster,
  { record, changes }: Pick<ClusterState, 'changes'> & { record: Pick<ClusterRecord, 'submissions'> },
  wavePosition?: WavePosition,
): Promise<Change[] | InputError> {
  const { store, settings, clock } = runtime;
  const offered = undo ? undefined : await offeredJumps(runtime, request, cluster);
  const submission = { request, by, at, order: record.submissions + 1, settings, wavePosition, offered };
  if (!undo) {
    // A rollout supersedes another only where both have a member.
    const keeps = !request.target.selector || changes.some(({ id }) => id === request.supersedes);
    const verdict = tryAdmit(
      { ...submission, request: keeps ? request : { ...request, supersedes: undefined } },
      cluster,
      changes,
    );
    const round = roundOf && {
      goal: roundOf.goal,
      asked: roundOf.asked,
      drifted: roundOf.drifted.includes(clusterKey(cluster.id)),
    };
    return Array.isArray(verdict)
      ? verdict.map((each) =>
          each.id === request.id ? keepWarnings({ ...each, sharedEntries, round }, warnings) : each,
        )
      : verdict;
  }
  const original = await store.clusterStates.change(clusterKey(cluster.id), undo.of);
  const {
    action,
    expiresAt,
    caveat = 'it has no write to take back',
  } = (original && planUndo(original, clock.now())) ?? {};
  if (!original || !action) return new InputError(`${undo.of} cannot be undone on ${cluster.name}: ${caveat}`);
  // A retry may have come in since `undo` cancelled it, and would go on to pools that the undo knows nothing of.
  const isLive = isUnfinished(original) && !original.cancellation;
  const stopped = isLive ? [cancel(original, { by, at: clock.now(), reason: request.reason })] : [];
  const verdict = tryAdmit({ ...submission, request: { ...request, action, expiresAt } }, cluster, changes);
  return Array.isArray(verdict)
    ? [...verdict.map((each) => ({ ...asUndoOf(original, each, cluster), breakGlass: undo.breakGlass })), ...stopped]
    : verdict;
}
