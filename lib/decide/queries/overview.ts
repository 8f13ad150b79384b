import { remedyBy, saysNothingToDo } from '../../model/change/blocker.ts';
import type { Change } from '../../model/change/change.ts';
import type { HealthState } from '../../model/change/health.ts';
import { imageAgeWarnings } from '../../model/cluster/image.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';
import { imagesInUse } from '../../model/cluster/node.ts';
import { named } from '../../model/change/notice.ts';
import type { FleetDates } from '../../model/query/dates.ts';
import type { ChangeBrief, ClusterNote, Overview, Reason, Sample } from '../../model/query/overview.ts';
import { describeStep } from '../../model/change/step.ts';
import { compareNames } from '../../model/base/name-order.ts';
import { type Instant, iso, isoOrNull } from '../../model/base/time.ts';
import { commandLine } from '../commands/command-line.ts';
import { abortedBlocker } from '../gates/operation-aborted.ts';
import { type Outlook, outlookOf, type ShownBlocker } from './outlook.ts';
import { costlyRefusal, needsPerson } from './person.ts';

const SAMPLE = 10;

export interface Survey {
  clusters: readonly SnapshotCluster[];
  unfinished: readonly Change[];
  /** Recent failures and expiries, newest first. */
  failed: readonly Change[];
  /** The health of the finished changes that are still watched, and those of them that are unhealthy or unknown. */
  watched: { states: readonly HealthState[]; unwell: readonly Change[] };
  /** Cancelled changes whose aborted operation nobody has finished or undone. */
  aborted: readonly Change[];
  /** Stored rows that cannot be read. */
  damaged: readonly ClusterNote[];
}

export function overviewOf(
  { clusters, unfinished, failed, watched, aborted, damaged }: Survey,
  dates: FleetDates,
): Omit<Overview, 'subscriptions'> {
  const { now } = dates;
  const dated = (change: Change): Dated => ({ change, outlook: outlookOf(change, dates) });
  const open = unfinished.toSorted((a, b) => compareNames(a.cluster, b.cluster)).map(dated);
  const inState = (state: Change['state']): Dated[] => open.filter(({ change }) => change.state === state);
  const startOf = ({ outlook }: Dated): Instant => outlook.expectedAt ?? Infinity;
  const soonest = open.toSorted((a, b) => startOf(a) - startOf(b) || a.change.submittedAt - b.change.submittedAt);
  const holds = soonest.flatMap((each) =>
    each.change.blockers.map((stored, index) => ({
      ...each,
      blocker: each.outlook.blockers[index] ?? stored,
      isStuck: needsPerson(each.change, stored),
    })),
  );
  const failures = [
    ...watched.unwell.map((change) => ({ ...dated(change), blocker: illnessOf(change) })),
    ...aborted.map((change) => ({
      ...dated(change),
      blocker: abortedBlocker(change, change.aborted?.pool ?? change.cluster),
    })),
    ...failed.map((change) => ({ ...dated(change), blocker: failureOf(change) })),
    ...open.filter(({ outlook }) => outlook.expiresFirst).map((each) => ({ ...each, blocker: expiryOf(each.change) })),
    ...open.flatMap((each) => refusalsOf(each.change).map((blocker) => ({ ...each, blocker }))),
  ];
  const healths = [
    ...watched.states,
    ...unfinished.flatMap(({ watch, health }) => (watch && health ? [health.state] : [])),
  ];
  const inHealth = (state: HealthState): number => healths.filter((each) => each === state).length;
  const notes = (say: (each: SnapshotCluster) => string[], first: readonly ClusterNote[] = []): Sample<ClusterNote> =>
    sampleOf([
      ...first,
      ...clusters.flatMap((each) => {
        const message = say(each).join('. ');
        return message ? [{ cluster: each.cluster.name, clusterId: each.cluster.id, message }] : [];
      }),
    ]);
  const total = (kind: 'paused' | 'quarantined'): number =>
    clusters.reduce((sum, each) => sum + nodesThatAre(kind, each).length, 0);
  const listed = (kind: 'paused' | 'quarantined'): Sample<ClusterNote> =>
    notes((each) => [named(nodesThatAre(kind, each))]);
  return {
    asOf: iso(now),
    clusters: clusters.length,
    changes: { held: inState('held').length, running: inState('running').length, waiting: inState('waiting').length },
    health: {
      healthy: inHealth('healthy'),
      settling: inHealth('settling'),
      unhealthy: inHealth('unhealthy'),
      unknown: inHealth('unknown'),
    },
    nodes: { paused: total('paused'), quarantined: total('quarantined') },
    needsPerson: reasonsOf([...failures, ...holds.filter(({ isStuck }) => isStuck)]),
    held: reasonsOf(holds.filter(({ isStuck }) => !isStuck)).sort((a, b) => b.count - a.count),
    running: briefs(inState('running')),
    next: briefs(soonest.filter((each) => each.change.state === 'held' && startOf(each) < Infinity)),
    paused: listed('paused'),
    quarantined: listed('quarantined'),
    ageing: notes(({ cluster, nodes }) =>
      imageAgeWarnings(imagesInUse(cluster.pools, nodes?.ok ? nodes.value : undefined), now).map(
        ({ message }) => message,
      ),
    ),
    unprotected: notes(whyUnprotected),
    unreadable: notes(problemsOf, damaged),
  };
}

export function problemsOf({ window, nodes }: Omit<SnapshotCluster, 'cluster'>): string[] {
  return Object.entries({ window, nodes }).flatMap(([what, read]) =>
    !read || read.ok ? [] : [`Its ${what} could not be read (${read.failure.code}: ${read.failure.message})`],
  );
}

interface Dated {
  change: Change;
  outlook: Outlook;
}

interface Hold extends Dated {
  blocker: Omit<ShownBlocker, 'code'> & { code: string };
}

function expiryOf(change: Change): Hold['blocker'] {
  const message = change.warnings.find(({ code }) => code === 'ExpiresFirst')?.message;
  return {
    code: 'ExpiresFirst',
    message: message ?? `It expires at ${isoOrNull(change.expiresAt)}, before its turn comes`,
    ...remedyBy(
      `Submit it with a later expiresAt and "supersedes": "${change.id}", or give it up`,
      commandLine('cancel', change),
    ),
  };
}

function refusalsOf(change: Change): Hold['blocker'][] {
  const refusal = costlyRefusal(change);
  if (!refusal) return [];
  const { code, message, remedy } = refusal;
  const words = `${saysNothingToDo(remedy) ? 'Find out why' : remedy}. It is tried again in its next window. Once the cause is gone`;
  return [{ code, message, ...remedyBy(words, commandLine('retry', change)) }];
}

function illnessOf(change: Change): Hold['blocker'] {
  const code = change.health?.state === 'unhealthy' ? 'Unhealthy' : 'HealthUnknown';
  const words = `To go back: tidegate undo ${change.id}. If it is not the cause`;
  return {
    code,
    message: change.health?.reasons.join('. ') ?? '',
    ...remedyBy(words, `${commandLine('accept', change)} ${code}`),
  };
}

function failureOf(change: Change): Hold['blocker'] {
  const { error, state, history } = change;
  if (state === 'expired') {
    const words = `To give it up: ${commandLine('cancel', change)}. To let it go at its next chance`;
    const message = history.findLast(({ event }) => event === state)?.message ?? 'It has expired';
    return { code: 'Expired', message, ...remedyBy(words, commandLine('retry', change)) };
  }
  const remedy = remedyBy('Fix the cause, and then', commandLine('retry', change));
  return { code: 'Failed', message: `${error?.code}: ${error?.message}`, ...remedy };
}

function reasonsOf(holds: readonly Hold[]): Reason[] {
  return [...Map.groupBy(holds, ({ blocker }) => blocker.code)].map(([code, own]) => ({
    code,
    count: new Set(own.map(({ change }) => change)).size,
    nextChanceAt: earliest(own.map(({ change }) => change.nextChanceAt)),
    expectedAt: earliest(own.map(({ outlook }) => outlook.expectedAt)),
    items: own
      .slice(0, SAMPLE)
      .map(({ blocker: { message, remedy, command }, ...each }) => ({ ...briefOf(each), message, remedy, command })),
  }));
}

function earliest(times: readonly (Instant | undefined)[]): string | null {
  const first = times.reduce<Instant>((least, time = Infinity) => Math.min(least, time), Infinity);
  return first < Infinity ? iso(first) : null;
}

function briefs(changes: Dated[]): Sample<ChangeBrief> {
  return { count: changes.length, items: changes.slice(0, SAMPLE).map(briefOf) };
}

function sampleOf<Item>(items: Item[]): Sample<Item> {
  return { count: items.length, items: items.slice(0, SAMPLE) };
}

function briefOf({ change, outlook }: Dated): ChangeBrief {
  const { id, cluster, clusterId, pool = null, state, progress = null, attempt, ahead } = change;
  const step = attempt ? describeStep(attempt.step) : (ahead[0] ?? null);
  const times = {
    expectedAt: isoOrNull(outlook.expectedAt),
    nextChanceAt: isoOrNull(change.nextChanceAt),
    finishedAt: isoOrNull(change.finishedAt),
  };
  const health = change.watch && change.health && { state: change.health.state, since: iso(change.health.since) };
  return { id, cluster, clusterId, pool, state, step, progress, ...(health && { health }), ...times };
}

function nodesThatAre(kind: 'paused' | 'quarantined', { nodes }: SnapshotCluster): string[] {
  return nodes?.ok ? nodes.value.flatMap((pool) => pool[kind]) : [];
}

function whyUnprotected({ cluster: { policy }, window }: SnapshotCluster): string[] {
  const hasNoWindow = window?.ok === true && window.value === null;
  if (policy === 'Allow') return [`Its policy is Allow${hasNoWindow ? ', and it has no node OS window' : ''}`];
  return policy === 'AllowDuringMaintenanceWindow' && hasNoWindow
    ? ['Its policy asks for a window, and it has none']
    : [];
}
