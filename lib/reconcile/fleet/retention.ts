// Removes what has been finished for longer than `retentionDays`, a bounded amount at each snapshot.
import { restorationId } from '../../decide/commands/break-glass.ts';
import { type Change, isUnfinished } from '../../model/change/change.ts';
import { subscriptionOf } from '../../model/cluster/cluster-id.ts';
import { messageOf } from '../../model/base/failure.ts';
import { Contended } from '../../model/base/shared.ts';
import { DAY, type Instant, nextMultiple } from '../../model/base/time.ts';
import { parseChangeKey } from '../../storage/cluster-rows.ts';
import {
  type ClusterState,
  UNSUCCESSFUL_STATES,
  type UnsuccessfulState,
  type StoredChange,
} from '../../storage/cluster-states.ts';
import { type Arrival, isPending, memberKeys, type StoredRequest } from '../../storage/requests.ts';
import { timeKey } from '../../storage/scan.ts';
import { concurrently, STORAGE_WIDTH } from '../concurrently.ts';
import type { Runtime } from '../runtime.ts';

/**
 * A queue keeps a message for seven days by default. It may be delivered again within that time, and only the stored
 * request keeps it from being carried out twice.
 */
const MIN_RETENTION_DAYS = 8;
/** How many changes, rejections, index entries and clusters one sweep removes or checks. */
const BUDGET = 1000;
const MAX_TRIES = 5;

interface Job {
  runtime: Runtime;
  cutoff: Instant;
  budget: number;
}

/** Sweeps one kind of row, starting at a key. Returns the key to resume from if the budget ran out. */
type Stage = (job: Job, from: string) => Promise<string | undefined>;

const STAGES: Stage[] = [sweepRequests, sweepRejections, ...UNSUCCESSFUL_STATES.map(markSweeper), sweepClusters];

/** Safe to interrupt and repeat. It never throws, so that a failed sweep holds up no other work. */
export async function sweepHistory(runtime: Runtime): Promise<void> {
  try {
    await sweep(runtime);
  } catch (error) {
    const message = `Old changes could not be removed; the next snapshot tries again (${messageOf(error)})`;
    runtime.log({ at: runtime.clock.now(), event: 'trouble', message });
  }
}

async function sweep(runtime: Runtime): Promise<void> {
  const { store, settings, clock } = runtime;
  const now = clock.now();
  const last = (await store.requests.sweep.read()) ?? { stage: 0, from: '', notBefore: now };
  if (now < last.notBefore) return;
  const job = { runtime, cutoff: now - Math.max(settings.retentionDays, MIN_RETENTION_DAYS) * DAY, budget: BUDGET };
  let next = { stage: 0, from: '', notBefore: nextMultiple(now, DAY) };
  for (const [stage, run] of [...STAGES.entries()].slice(last.stage)) {
    const from = await run(job, stage === last.stage ? last.from : '');
    if (from === undefined) continue;
    next = { stage, from, notBefore: now };
    break;
  }
  await store.requests.sweep.update(() => next);
}

/** `visit` returns false if it has not finished with its row. */
async function walk<Row extends { key: string }>(
  job: Job,
  rows: AsyncIterable<Row>,
  visit: (row: Row) => Promise<boolean | void>,
): Promise<string | undefined> {
  for await (const row of rows) {
    if (job.budget <= 0 || (await job.runtime.store.damage.around(() => visit(row))) === false) return row.key;
    job.budget -= 1;
  }
  return undefined;
}

/** The key range of entries older than the cutoff, in a newest-first index. */
function older({ cutoff }: Job, from: string): { from: string } {
  const first = timeKey(cutoff - 1);
  return { from: from > first ? from : first };
}

function sweepRequests(job: Job, from: string): Promise<string | undefined> {
  return walk(job, job.runtime.store.requests.arrivals(older(job, from)), (arrival) => sweepRequest(job, arrival));
}

function sweepRejections(job: Job, from: string): Promise<string | undefined> {
  const { rejections } = job.runtime.store.requests;
  return walk(job, rejections.list(older(job, from)), (stored) => rejections.remove(stored));
}

/** A mark whose change still exists stays, since the commit that it was set for may be about to happen. */
function markSweeper(state: UnsuccessfulState): Stage {
  return (job, from) => {
    const { clusterStates } = job.runtime.store;
    const marks = clusterStates.endedAs(state);
    return walk(job, marks.list(older(job, from)), async (mark) => {
      const { at, id, clusterKey } = parseChangeKey(mark.key);
      const change = await clusterStates.change(clusterKey, id);
      if (!change || Math.floor(change.submittedAt) !== at) await marks.clear(mark);
    });
  };
}

/** An enrolled cluster keeps its row, which holds the forecast's calibrations. */
function sweepClusters(job: Job, from: string): Promise<string | undefined> {
  const { store, settings } = job.runtime;
  return walk(job, store.clusterStates.clusters({ from }), async ({ key, hasChanges }) => {
    const clusterState = hasChanges ? undefined : await store.clusterStates.load(key);
    if (!clusterState || clusterState.record.dueAt !== undefined) return;
    const subscription = subscriptionOf(clusterState.record.clusterId);
    const enrolled = settings.fleet.subscriptions.includes(subscription) && (await store.fleet.get(subscription, key));
    if (!enrolled) await store.clusterStates.forget(clusterState);
  });
}

/** A request is removed whole or not at all: its changes, then its rollout row, the request, and last its index entry. */
async function sweepRequest(job: Job, arrival: Arrival): Promise<boolean> {
  const { requests } = job.runtime.store;
  let stored = await requests.get(arrival.id);
  if (stored && Math.floor(stored.receivedAt) === arrival.at) {
    if (stored.removed === undefined) {
      stored = (await sealIfExpired(job, stored)) ? await requests.noteRemoved(stored, 0) : undefined;
      if (!stored) return true;
    }
    const keys = memberKeys(stored);
    const done = stored.removed ?? 0;
    const some = keys.slice(done, done + Math.max(job.budget, 0));
    await concurrently(some, STORAGE_WIDTH, (key) => removeChange(job, key, arrival.id));
    job.budget -= some.length;
    if (done + some.length < keys.length) {
      await requests.noteRemoved(stored, done + some.length);
      return false;
    }
    if (!(await requests.remove(stored))) return true;
  }
  await requests.removeArrival(arrival);
  return true;
}

/**
 * Returns whether all of a request's changes ended before the cutoff for good. Failed, expired and rolled-back changes
 * can be retried, so they are sealed under their cluster's ETag: a retry either commits first, which keeps the whole
 * request, or is refused.
 */
async function sealIfExpired(job: Job, stored: StoredRequest): Promise<boolean> {
  if (isPending(stored)) return false;
  if (stored.cancelled) return stored.cancelled.at < job.cutoff;
  const { id } = stored.request;
  const keys = memberKeys(stored);
  const revivable: string[] = [];
  let over = true;
  await concurrently(keys, STORAGE_WIDTH, async (key) => {
    const found = await readMember(job, key, id);
    over &&= found.every(({ change }) => isOver(job, change));
    if (['failed', 'expired', 'rolledBack'].includes(found[0]?.change.state ?? '')) revivable.push(key);
  });
  job.budget -= keys.length;
  const sealAll = (sealed: boolean): Promise<void> =>
    concurrently(revivable, STORAGE_WIDTH, (key) =>
      edit(job, key, id, async (clusterState, [member]) => {
        over &&= member === undefined || isOver(job, member.change);
        if (!member || member.sealed === sealed || (sealed && !over)) return true;
        return job.runtime.store.clusterStates.seal(clusterState, member.change, sealed);
      }),
    );
  if (over) await sealAll(true);
  // This also undoes what a sweep that crashed had sealed.
  if (!over) await sealAll(false);
  return over;
}

function removeChange(job: Job, key: string, id: string): Promise<void> {
  return edit(job, key, id, async (clusterState, found) => {
    const changes = found.map(({ change }) => change);
    if (changes.some(isUnfinished)) throw new Error(`${id} was to be removed, and is unfinished on ${key}`);
    return changes.length === 0 || job.runtime.store.clusterStates.remove(clusterState, changes);
  });
}

/** `write` returns false if somebody else has committed since the cluster state was read, and is then called again. */
async function edit(
  job: Job,
  key: string,
  id: string,
  write: (clusterState: ClusterState, found: StoredChange[]) => Promise<boolean>,
): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries += 1) {
    const clusterState = await job.runtime.store.clusterStates.load(key);
    if (!clusterState || (await write(clusterState, await readMember(job, key, id)))) return;
  }
  throw new Contended(`cluster ${key}`);
}

/** The change, and after it its follow-up if it has one. */
async function readMember({ runtime }: Job, key: string, id: string): Promise<StoredChange[]> {
  const { clusterStates } = runtime.store;
  const member = await clusterStates.stored(key, id);
  const followUp = member?.change.breakGlass && (await clusterStates.stored(key, restorationId(id)));
  return [member, followUp].filter((each) => each !== undefined);
}

function isOver({ cutoff }: Job, change: Change): boolean {
  return !isUnfinished(change) && (change.finishedAt ?? Infinity) < cutoff;
}
