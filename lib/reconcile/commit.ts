import { remembered, watchedAfter } from '../decide/memory.ts';
import { callsForPerson } from '../decide/queries/person.ts';
import { sameJson } from '../model/base/json.ts';
import { type Change, isUnfinished } from '../model/change/change.ts';
import { Contended } from '../model/base/shared.ts';
import { reportOf } from '../model/rollout/tally.ts';
import { nameInKey } from '../storage/cluster-key.ts';
import type { ClusterRecord } from '../storage/cluster-record.ts';
import type { ClusterState } from '../storage/cluster-states.ts';
import { concurrently, STORAGE_WIDTH } from './concurrently.ts';
import { withEvents } from './notify/events.ts';
import type { Runtime } from './runtime.ts';
import { waitingSince } from './pass/slots.ts';

const MAX_TRIES = 12;
/** The longest wait doubles from the first figure to the second, in milliseconds: about 3 s in all on average. */
const [FIRST_WAIT, LONGEST_WAIT] = [25, 1000];

export interface Update {
  record: ClusterRecord;
  changes: Change[];
  before?: Change[];
}

/**
 * Stores the changes that differ from `before`, and logs what their histories gained.
 * Undefined if somebody else has committed since the cluster's state was read.
 */
export async function commit(
  runtime: Runtime,
  clusterState: ClusterState,
  update: Update,
): Promise<ClusterState | undefined> {
  const earlier = new Map((update.before ?? clusterState.changes).map((change) => [change.id, change]));
  const { changes, pendingEvents } = withEvents(runtime, update, earlier);
  const changed = changes.filter((change) => !sameJson(change, earlier.get(change.id)));
  const outcomes = changed.filter((change) => {
    const before = earlier.get(change.id) ?? { ...change, state: 'held', blockers: [] };
    return change.wavePosition && reportOf(change) !== reportOf(before);
  });
  const unreported = [...new Set([...(update.record.unreported ?? []), ...outcomes.map(({ id }) => id)])];
  const after = [...clusterState.changes.filter(({ id }) => !changed.some((change) => change.id === id)), ...changed];
  const hasToSync = unreported.length > 0 || pendingEvents !== undefined || holdsNeedlessly(update.record, after);
  const moving = changed.filter((change) => isUnfinished(change) || isUnfinished(earlier.get(change.id) ?? change));
  const watched = watchedAfter(update.record, changed);
  const dueAt = hasToSync || (watched && update.record.dueAt === undefined) ? runtime.clock.now() : update.record.dueAt;
  const quarantined = changed.flatMap(({ id, state, progress }) =>
    state === 'failed' && progress?.quarantined ? (earlier.get(id)?.attempt?.pools ?? []) : [],
  );
  const record = {
    ...update.record,
    ...(quarantined.length > 0 && { quarantinedBy: { at: runtime.clock.now(), pools: quarantined } }),
    ...remembered(update.record, moving),
    ...(hasToSync && { unreported, pendingEvents }),
    ...(changed.some(({ id, attempt }) => attempt?.id !== earlier.get(id)?.attempt?.id) && {
      wroteAt: runtime.clock.now(),
    }),
    watched,
    dueAt,
  };
  const committed = await runtime.store.clusterStates.commit(clusterState, record, changed);
  if (!committed) return undefined;
  const at = waitingSince(clusterState.changes);
  if (at !== undefined && at !== waitingSince(committed.changes))
    await runtime.store.slotLine.remove({ at, clusterKey: clusterState.key });
  for (const change of changed) {
    const { id, cluster, clusterId, history } = change;
    const known = new Set(earlier.get(id)?.history);
    for (const entry of history) {
      if (!known.has(entry) && entry.event !== 'trimmed') runtime.log({ ...entry, cluster, clusterId, change: id });
    }
    const before = earlier.get(id);
    for (const code of callsForPerson(change).filter((each) => !before || !callsForPerson(before).includes(each)))
      runtime.log({ at: runtime.clock.now(), event: 'personNeeded', cluster, clusterId, change: id, message: code });
  }
  return committed;
}

/** A change's health may be watched after it has ended. */
export function hasWork({ record, changes }: ClusterState): boolean {
  return changes.length > 0 || record.watched !== undefined;
}

/** Whether the release that the cluster's reservations were for is over. */
export function holdsNeedlessly({ reserved }: ClusterRecord, changes: readonly Change[]): boolean {
  return reserved !== undefined && !changes.some(({ attempt }) => attempt?.id === reserved.attemptId);
}

interface Addressee {
  key: string;
  /** Needed if the cluster may have no row yet. */
  clusterId?: string;
  /** It becomes due, but is sent no message and does not count as about to release. */
  quietly?: boolean;
}

/** It is asked again whenever somebody else commits first. */
type Amender = (clusterState: ClusterState) => Promise<Amendment | undefined>;

export interface Amendment {
  changes: Change[];
  /** The stored state of any of them that is not among the cluster's unfinished ones. */
  before?: Change[];
  record?: Partial<ClusterRecord>;
}

/**
 * Changes a cluster's partition from outside a pass, and makes the cluster due.
 * It needs no lease: it moves the ETag, so a pass that is under way must start over.
 */
export function amend(runtime: Runtime, cluster: Addressee, edit: Amender): Promise<void> {
  return runtime.store.inTurn(cluster.key, () => amendInTurn(runtime, cluster, edit));
}

async function amendInTurn(runtime: Runtime, cluster: Addressee, edit: Amender): Promise<void> {
  const { store, clock } = runtime;
  const { key, clusterId = '', quietly = false } = cluster;
  for (let tries = 0; tries < MAX_TRIES; tries += 1) {
    if (tries > 0) await store.wait(Math.min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT));
    const clusterState = (await store.clusterStates.load(key)) ?? {
      key,
      eTag: undefined,
      record: { clusterId, submissions: 0 },
      changes: [],
    };
    const amendment = await edit(clusterState);
    if (!amendment) return;
    const { changes, before = [] } = amendment;
    const untouched = clusterState.changes.filter(({ id }) => !changes.some((change) => change.id === id));
    const dueAt = [...untouched, ...changes].some(isUnfinished) ? clock.now() : undefined;
    const urgent = clusterState.record.urgent || (changes.length > 0 && !quietly) || undefined;
    const record = { ...clusterState.record, urgent, ...amendment.record, dueAt };
    const committed = await commit(runtime, clusterState, {
      record,
      changes,
      before: [...clusterState.changes, ...before],
    });
    if (committed) {
      // Only a short cut: if the message is lost, the wake timer finds the cluster due.
      if (committed.record.dueAt !== undefined && !quietly)
        await store.sendWork({ cluster: key }).catch(() => undefined);
      return;
    }
  }
  throw new Contended(`cluster ${nameInKey(key)}`);
}

/**
 * Makes these clusters due now, if they have an unfinished change. A pass that is under way must start over.
 * `urgent` if they are likely to release.
 */
export function requeue(runtime: Runtime, keys: readonly string[], urgent = false): Promise<void> {
  const amendment = { changes: [], record: urgent ? { urgent } : {} };
  return concurrently(keys, STORAGE_WIDTH, (key) =>
    runtime.store.damage.around(() =>
      amend(runtime, { key }, (state) => Promise.resolve(hasWork(state) ? amendment : undefined)),
    ),
  );
}
