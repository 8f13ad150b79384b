import { unreadable } from '../../azure/classify.ts';
import type { ArmCluster } from '../../azure/arm.ts';
import { unanswered } from '../../azure/classify.ts';
import { WRITE_TIMEOUT } from '../../azure/http.ts';
import {
  editSchedule,
  nextHoldChange,
  periodsToHold,
  type ScheduleEdit,
  unprotectable,
} from '../../decide/time/aks-hold.ts';
import { type Failure, messageOf } from '../../model/base/failure.ts';
import { type JsonObject, sameJson } from '../../model/base/json.ts';
import { HOUR, type Instant, MINUTE, nextMultiple, SECOND } from '../../model/base/time.ts';
import { named } from '../../model/change/notice.ts';
import { clusterNameOf, subscriptionOf } from '../../model/cluster/cluster-id.ts';
import { findConfiguration, NODE_OS_SCHEDULE, UPGRADE_SCHEDULE } from '../../model/cluster/maintenance.ts';
import type { Settings } from '../../model/config/settings.ts';
import type { AksHold, OwnDates } from '../../model/rollout/aks-hold.ts';
import type { Freeze } from '../../model/rollout/freeze.ts';
import { selects } from '../../model/rollout/selector.ts';
import type { Occurrence } from '../../schedule/occurrence.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { concurrently } from '../concurrently.ts';
import { listFreezes } from '../queries/freezes.ts';
import { listClusters } from '../queries/queries.ts';
import type { Runtime } from '../runtime.ts';

// Brings clusters' schedules in line with the freezes that have `holdAks`. It can be repeated from any point.

const WIDTH = 4;
/** Somebody's deployment may put a schedule back without our dates. */
const CHECK_EVERY = HOUR;
const LEASE = 3 * MINUTE;
/** A write must have been answered before its lease ends. */
const WRITE_BEFORE = LEASE - WRITE_TIMEOUT - 10 * SECOND;

interface Job {
  clusterId: string;
  periods: Occurrence[];
  dueAt: Instant;
}

/** What the request budget or `timeLimit` leaves over is due again in a minute. */
export async function holdAks(runtime: Runtime, timeLimit: number): Promise<void> {
  const { store, settings, clock } = runtime;
  if (settings.mode !== 'live') return;
  const now = clock.now();
  // While the operators' freezes cannot be read, no date may be taken out.
  const all = await store.damage.around(() => listFreezes(runtime));
  if (!all) return;
  const freezes = all.filter((freeze) => freeze.holdAks);
  const jobs = await jobsFor(runtime, freezes);
  let dueAt = nextHoldChange(freezes, now);
  const spent = new Set<string>();
  await concurrently(jobs, WIDTH, async (job) => {
    const subscription = subscriptionOf(job.clusterId);
    const mayGo = job.dueAt <= now && !spent.has(subscription) && clock.now() < now + timeLimit;
    const hold = mayGo ? await store.damage.around(() => holdCluster(runtime, job)) : undefined;
    if (hold === 'throttled') spent.add(subscription);
    const next = typeof hold === 'object' ? checkAt(hold, job.periods, settings) : job.dueAt;
    dueAt = Math.min(dueAt, Math.max(next, nextMultiple(now, MINUTE)));
  });
  const stored = Number.isFinite(dueAt) ? dueAt : null;
  await store.aksHolds.dueAt.update((before = null) => (before === stored ? undefined : stored));
}

async function jobsFor(runtime: Runtime, freezes: readonly Freeze[]): Promise<Job[]> {
  const { store, settings, clock } = runtime;
  const holds = new Map((await store.aksHolds.list()).map((hold) => [clusterKey(hold.clusterId), hold]));
  const held = freezes
    .map((freeze) => ({ selector: freeze.selector, periods: periodsToHold([freeze], clock.now()) }))
    .filter(({ periods }) => periods.length > 0);
  if (held.length + holds.size === 0) return [];
  const clusters = new Map(
    (await listClusters(runtime)).clusters.map(({ cluster }) => [clusterKey(cluster.id), cluster]),
  );
  const jobs = [...new Set([...clusters.keys(), ...holds.keys()])].flatMap((key) => {
    const [cluster, hold] = [clusters.get(key), holds.get(key)];
    const periods = held.flatMap((each) => (cluster && selects(each.selector, cluster) ? each.periods : []));
    const clusterId = cluster?.id ?? hold?.clusterId ?? '';
    return hold || periods.length > 0 ? [{ clusterId, periods, dueAt: checkAt(hold, periods, settings) }] : [];
  });
  return jobs.sort((a, b) => a.dueAt - b.dueAt);
}

function checkAt(hold: AksHold | undefined, periods: readonly Occurrence[], { snapshotMinutes }: Settings): Instant {
  if (hold?.checkedAt === undefined || !sameJson(hold.periods, periods)) return 0;
  return hold.failed ? nextMultiple(hold.checkedAt, snapshotMinutes * MINUTE) : hold.checkedAt + CHECK_EVERY;
}

/** Gives the cluster's row as it is left. Undefined if another instance has it. */
async function holdCluster(runtime: Runtime, job: Job): Promise<AksHold | 'throttled' | undefined> {
  const { store, arm, clock } = runtime;
  const { clusterId, periods } = job;
  const row = store.aksHolds.of(clusterKey(clusterId));
  const [owner, began] = [runtime.newId(), clock.now()];
  let hold: AksHold = { clusterId, own: [], problems: [] };
  const leased = await row.update((before = hold) =>
    began < (before.lease?.until ?? 0) ? undefined : (hold = { ...before, lease: { owner, until: began + LEASE } }),
  );
  if (leased !== 'updated') return undefined;
  const save = async (edit: Partial<AksHold>): Promise<boolean> => {
    hold = { ...hold, ...edit };
    return (await row.update((stored) => (stored?.lease?.owner === owner ? hold : undefined))) === 'updated';
  };

  const cluster = await arm.getCluster(clusterId);
  if (!cluster.ok && cluster.failure.kind === 'gone') {
    await row.remove((stored) => stored.lease?.owner === owner);
    return undefined;
  }
  const lease = { own: () => hold.own, save: (own: OwnDates[]) => save({ own }), until: began + WRITE_BEFORE };
  const { outcomes, limits } = cluster.ok
    ? await writeSchedules(runtime, cluster.value, periods, lease)
    : { outcomes: [cluster.failure], limits: [] };
  if (outcomes.some(({ spentBucket }) => spentBucket))
    return (await save({ lease: undefined })) ? 'throttled' : undefined;

  const problems = [...outcomes.map(failureText), ...limits];
  if (!sameJson(problems, hold.problems) && problems.length > 0) {
    const what = periods.length > 0 ? 'The freeze does not wholly keep AKS out' : 'A freeze has left its dates behind';
    const message = `${what}: ${problems.join('. ')}`;
    runtime.log({ at: clock.now(), event: 'trouble', cluster: clusterNameOf(clusterId), clusterId, message });
  }
  const failed = outcomes.length > 0;
  const isSaved = await save({ problems, failed, periods, checkedAt: began, lease: undefined });
  // Another instance may have begun on the next freeze since the lease was given up.
  if (isSaved && periods.length + hold.own.length === 0) await row.remove((stored) => sameJson(stored, hold));
  return hold;
}

interface Lease {
  own(): OwnDates[];
  /** False if the lease has been lost. */
  save(own: OwnDates[]): Promise<boolean>;
  until: Instant;
}

/** Gives what went wrong, and why the schedules cannot keep AKS out even so. */
async function writeSchedules(
  runtime: Runtime,
  cluster: ArmCluster,
  periods: readonly Occurrence[],
  lease: Lease,
): Promise<{ outcomes: Failure[]; limits: string[] }> {
  const schedules = await runtime.arm.listSchedules(cluster);
  if (!schedules.ok) return { outcomes: [schedules.failure], limits: [] };
  const outcomes: Failure[] = [];
  for (const name of [UPGRADE_SCHEDULE, NODE_OS_SCHEDULE]) {
    const schedule = { cluster, name, configuration: findConfiguration(schedules.value, name) };
    outcomes.push(...(await writeSchedule(runtime, schedule, periods, lease)));
  }
  return { outcomes, limits: periods.length > 0 ? unprotectable(cluster, schedules.value) : [] };
}

async function writeSchedule(
  runtime: Runtime,
  { cluster, name, configuration }: { cluster: ArmCluster; name: string; configuration: JsonObject | undefined },
  periods: readonly Occurrence[],
  lease: Lease,
): Promise<Failure[]> {
  const { arm, clock } = runtime;
  const own = lease.own().filter(({ schedule }) => schedule === name);
  const others = lease.own().filter(({ schedule }) => schedule !== name);
  const save = (dates: OwnDates[]): Promise<boolean> => lease.save([...others, ...dates]);
  let edit: ScheduleEdit | undefined;
  try {
    edit = editSchedule(name, configuration, { periods, own, now: clock.now() });
  } catch (error) {
    return [unreadable(messageOf(error))];
  }
  if (!edit?.properties) {
    if (!sameJson(edit?.done ?? [], own)) await save(edit?.done ?? []);
    return [];
  }
  if (!(await save(edit.intent)) || clock.now() >= lease.until) return [unanswered('the time to write ran out')];
  const reply = await arm.putSchedule(cluster, name, edit.properties);
  if (!reply.ok) {
    if (reply.failure.kind !== 'unknown') await save(edit.refused);
    return [reply.failure];
  }
  await save(edit.done);
  const dates = named(edit.done.map(({ start, end }) => (start === end ? start : `${start} to ${end}`)));
  const message = dates ? `${name} now keeps AKS out on ${dates}` : `${name} has no date of a freeze any longer`;
  runtime.log({ at: clock.now(), event: 'scheduleEdited', cluster: cluster.name, clusterId: cluster.id, message });
  return [];
}

function failureText({ kind, code, message }: Failure): string {
  const remedy = kind === 'denied' ? '. Deploy with holdAks = true, which gives Tidegate the right' : '';
  return `Its schedules could not be edited (${code}: ${message})${remedy}`;
}
