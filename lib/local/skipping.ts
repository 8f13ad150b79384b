// What `simulate` may leave out, because it could only find what was found before: the timers of a fleet at rest, and a poll
// of an operation that still runs. Each rule lists what is safe to skip, so a timer, a setting or a field of a
// cluster's row that is added later is played in full until it is listed here. `--azurite` skips nothing.
import { drawOf } from '../azure/buckets.ts';
import { book, spend } from '../azure/budget.ts';
import { needsOfPass } from '../decide/time/booking.ts';
import { dueAt } from '../decide/time/due.ts';
import { Emulator } from '../emulator/emulator.ts';
import { DAY, HOUR, type Instant, MINUTE, nextMultiple, SECOND } from '../model/base/time.ts';
import type { Change } from '../model/change/change.ts';
import { subscriptionOf } from '../model/cluster/cluster-id.ts';
import type { Settings } from '../model/config/settings.ts';
import { NO_ROUNDS } from '../model/goal/goal-state.ts';
import { passContextOf } from '../reconcile/evaluate.ts';
import { nextDeliveryAt } from '../reconcile/notify/notify.ts';
import type { Runtime } from '../reconcile/runtime.ts';
import type { ClusterRecord } from '../storage/cluster-record.ts';
import { MAX_AGE } from '../reconcile/pass/kept-reads.ts';
import { operationId } from '../decide/transitions.ts';
import type { ClusterState } from '../storage/cluster-states.ts';
import type { SubscriptionStatus } from '../storage/fleet.ts';
import type { WorkMessage } from '../storage/store.ts';

/** These act only on a request or a stored due time. `pauseRules` is not among them: it counts the minutes that a pod is missing. */
const PASSIVE_SETTINGS: ReadonlySet<string> = new Set<keyof Settings>([
  'mode',
  'fleet',
  'snapshotMinutes',
  'retentionDays',
  'pauseLabel',
  'apiVersion',
  'minutes',
  'freezes',
  'waves',
  'goals',
  'limits',
  'checks',
  'hooks',
  'notify',
  'defaults',
  'overrides',
]);

/** Any other field of a cluster's row means that its next pass has something to do. */
const PASSIVE_FIELDS: ReadonlySet<string> = new Set<keyof ClusterRecord>([
  'clusterId',
  'submissions',
  'dueAt',
  'gateAt',
  'watched',
  'reserved',
  'calibrations',
  'window',
  'latestImages',
  'images',
  'wroteAt',
  'quarantinedBy',
]);

/** What one pass leaves for another, such as a wave's tally, has been read within this many snapshots. */
const QUIET_PERIODS = 2;

export class Skipper {
  readonly #runtime: Runtime;
  readonly #emulator: Emulator;
  readonly #knowsSettings: boolean;
  /** A run starts with nothing stored, so no sweep before this finds anything to remove. */
  readonly #keepsAllUntil: Instant;
  /** By cluster key, when its last real pass was. */
  readonly #passedAt = new Map<string, Instant>();

  #loggedAt = -Infinity;

  constructor(runtime: Runtime, emulator: Emulator) {
    this.#runtime = runtime;
    this.#emulator = emulator;
    this.#knowsSettings = hasOnly(runtime.settings, PASSIVE_SETTINGS);
    this.#keepsAllUntil = runtime.clock.now() + (runtime.settings.retentionDays - 1) * DAY;
  }

  /** Whatever Tidegate does to a change, a goal or a schedule, it logs. */
  logged(): void {
    this.#loggedAt = this.#runtime.clock.now();
  }

  /**
   * The instant before which no timer need fire. A fleet is at rest once snapshots and passes have found nothing new, and
   * then only an event or the passing of a known time can change anything. The scenario's end counts as an event.
   */
  async restsUntil(nextEventAt: Instant): Promise<Instant> {
    const { store, settings, clock } = this.#runtime;
    const [now, period] = [clock.now(), settings.snapshotMinutes * MINUTE];
    const { changedAt, nextAt } = this.#emulator.activity;
    const isQuiet = now >= Math.max(changedAt, this.#loggedAt) + QUIET_PERIODS * period;
    if (!this.#knowsSettings || !isQuiet || (await hasWork(this.#runtime))) return now;
    const statuses = [...(await store.fleet.statuses()).values()];
    const isRead = ({ triedAt, detailsAt, toRead = [] }: SubscriptionStatus): boolean => {
      const times = Object.values(detailsAt);
      // A snapshot at which many clusters are due reads no details, and nor would the next.
      const isCurrent = times.every((at) => at > changedAt) || !times.includes(now);
      return triedAt === now && toRead.every((key) => key in detailsAt) && isCurrent;
    };
    if (statuses.length < settings.fleet.subscriptions.length || !statuses.every(isRead)) return now;

    let until = Math.min(nextEventAt, nextAt, ...(await goalTimes(this.#runtime)).filter((at) => at > now));
    for (const { clusterKey: key, at } of await store.due.list()) {
      const state = await store.clusterStates.load(key);
      if (!state || at !== nextMultiple(now, period) || !isHeld(state)) return now;
      until = Math.min(until, dueWithoutSnapshots(state, this.#runtime));
    }
    until = Math.min(
      until,
      (await store.aksHolds.dueAt.read()) ?? Infinity,
      (await store.outbox.announced.read())?.nextAt ?? Infinity,
      Math.max((await store.requests.sweep.read())?.notBefore ?? now, this.#keepsAllUntil),
    );
    // Receivers are told of images' ages at midnight.
    const midnight = settings.notify.length > 0 ? nextMultiple(now, DAY) : Infinity;
    // The snapshot before is taken, since what follows asks how old its reads are.
    return nextMultiple(Math.min(until - 1, midnight), period) - period;
  }

  /**
   * Stands in for the pass of a cluster that only waits for AKS. What others would notice of that pass is still done:
   * it spends its part of ARM's buckets, and is due again in a minute. False if the real pass must run.
   */
  async skipsPoll({ cluster, pauseRulesIn }: WorkMessage, nextEventAt: Instant): Promise<boolean> {
    const { store, settings, clock } = this.#runtime;
    const now = clock.now();
    const state = this.#knowsSettings && !pauseRulesIn ? await store.clusterStates.load(cluster) : undefined;
    if (!state || (state.record.dueAt ?? Infinity) > now) return false;
    // A view shows the progress that the last poll found, and the rate limit may queue the next behind every other cluster's.
    const nextPollBy = now + MINUTE + (this.#passedAt.size * SECOND) / settings.limits.armShare;
    const skips = nextEventAt > nextPollBy && this.#onlyWaits(state) && (await spendOnPoll(this.#runtime, state));
    if (skips) await store.clusterStates.commit(state, { ...state.record, dueAt: nextMultiple(now, MINUTE) });
    else this.#passedAt.set(cluster, now);
    return skips;
  }

  #onlyWaits({ key, record, changes }: ClusterState): boolean {
    const passedAt = this.#passedAt.get(key) ?? -Infinity;
    const waits = (change: Change): boolean =>
      (change.attempt?.acceptedAt ?? Infinity) < passedAt &&
      this.#emulator.isRunning(operationId(change) ?? '') &&
      !change.blueGreen &&
      // This warning names the nodes that are paused at each poll.
      !change.keptWarnings.some(({ code }) => code === 'PausedAfterRelease');
    // A label or a fault must be polled once to be seen.
    const isUndisturbed = this.#emulator.activity.disturbedUntil <= passedAt;
    return changes.length > 0 && changes.every(waits) && isUndisturbed && isAtRest(record, this.#runtime);
  }
}

/** Whether a request, a notification or a cluster in line for a slot waits for a timer. */
async function hasWork(runtime: Runtime): Promise<boolean> {
  const { store } = runtime;
  return (
    (await store.slotLine.list({ limit: 1 })).length > 0 ||
    (await store.requests.pending()).length > 0 ||
    (await nextDeliveryAt(runtime)) < Infinity
  );
}

/** When a round may open, or a wave's soak ends. */
async function goalTimes({ store, settings: { goals } }: Runtime): Promise<Instant[]> {
  const states = await store.goals.states(goals.map(({ name }) => name));
  return goals.flatMap(({ name, everyDays }) => {
    const { openedAt = 0, waves } = states.get(name) ?? NO_ROUNDS;
    const soakEnds = waves.flatMap(({ proofs, soakHours }) => proofs.map(({ since }) => since + soakHours * HOUR));
    return [openedAt + everyDays * DAY, ...soakEnds];
  });
}

function isHeld({ record, changes }: ClusterState): boolean {
  return hasOnly(record, PASSIVE_FIELDS) && changes.every(({ state, blueGreen }) => state === 'held' && !blueGreen);
}

function dueWithoutSnapshots({ record, changes }: ClusterState, runtime: Runtime): Instant {
  const outlook = { gateTimes: [record.gateAt ?? Infinity], failedReadPasses: 0 };
  const settings = { ...runtime.settings, snapshotMinutes: Number.MAX_SAFE_INTEGER };
  return dueAt(changes, outlook, { ...passContextOf(runtime, record), settings }) ?? Infinity;
}

/** Books a poll and counts its reads, all or nothing. False if it would have had to wait. */
async function spendOnPoll({ store, settings, clock }: Runtime, { record, changes }: ClusterState): Promise<boolean> {
  const rateLimit = { now: clock.now(), share: settings.limits.armShare };
  const operations = new Set(changes.flatMap(({ attempt }) => attempt?.operationUrl ?? []));
  const urls = [...operations, new URL(record.clusterId, [...operations][0]).href];
  const outcome = await store.usage(subscriptionOf(record.clusterId)).update((before = {}) => {
    const booked = book(before, 'routine', needsOfPass(changes, false, 0), rateLimit);
    let usage = booked.at > rateLimit.now ? undefined : booked.usage;
    for (const url of urls) {
      const after = usage && spend(usage, drawOf('GET', url).buckets, false, rateLimit);
      usage = Array.isArray(after) ? undefined : after;
    }
    return usage;
  });
  return outcome === 'updated';
}

/** A pass renews the window and images that it keeps, from a bucket that releases need too. */
function isAtRest(record: ClusterRecord, { settings, clock }: Runtime): boolean {
  const renewals = [record.window, ...(record.latestImages ?? [])].map(({ at } = { at: 0, value: null }) =>
    Math.min(nextMultiple(at, settings.snapshotMinutes * MINUTE), at + MAX_AGE / 2),
  );
  return hasOnly(record, PASSIVE_FIELDS) && !record.watched && clock.now() < Math.min(...renewals);
}

function hasOnly(object: object, keys: ReadonlySet<string>): boolean {
  const isEmpty = (value: unknown): boolean => value === undefined || ['[]', '{}'].includes(JSON.stringify(value));
  return Object.entries(object).every(([key, value]) => keys.has(key) || isEmpty(value));
}
