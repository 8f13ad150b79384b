import { leavesOf, sameText } from '../../model/base/json.ts';
import { HOUR, type Instant } from '../../model/base/time.ts';
import { type Blocker, type BlockerCode, traitsOf } from '../../model/change/blocker.ts';
import type { Change } from '../../model/change/change.ts';
import { named } from '../../model/change/notice.ts';
import type { GoalWave, Lag } from '../../model/goal/goal-state.ts';
import { type Goal } from '../../model/goal/goal.ts';
import { nextOccurrence } from '../../schedule/windows.ts';
import { needsPerson } from '../queries/person.ts';
import { awaitsImageRound, type Obstacle } from './next-round.ts';
import type { StandingWave } from './proofs.ts';
import { isMet, type GoalStanding } from './standing.ts';

// Why each cluster is behind a goal, and by when it should not be.

export interface Outlook {
  obstacle: Obstacle | undefined;
  proofs: readonly GoalWave[];
  /** Where an image goal needs a person, with the names of the waves that come after that cluster's. */
  stuckImages: readonly { goal: string; lag: Lag; holds: readonly string[] }[];
  now: Instant;
}

type Cause = Omit<Lag, 'clusterId' | 'by'> & { /** Undefined if it has no date. */ from?: Instant | undefined };

type StuckBehind = (change: Change) => Cause | undefined;

/** These end at a time that the windows and soaks give. */
const DATED: BlockerCode[] = ['EarlierWave', 'ConcurrencyLimit', 'Settling'];

export function describeGoal(goal: Goal): string {
  if (goal.nodeImage) return 'the latest node image';
  if (goal.kubernetesVersion) return `Kubernetes ${goal.kubernetesVersion}`;
  const leaves = [goal.patch, goal.add, goal.remove].flatMap((part) => leavesOf(part ?? {}));
  const fields = leaves.map(({ path }) => path.slice(sameText(path[0], 'properties') ? 1 : 0).join('.'));
  return `the configuration of ${named([...new Set(fields)])}`;
}

/** Each wave starts when the one before should have ended and soaked, and each cluster in its first window from then. */
export function lagsOf(waves: readonly StandingWave[], outlook: Outlook): Lag[] {
  const windows = new Map<string, Instant | undefined>();
  const closeOf = ({ window }: GoalStanding, from: Instant): Instant | undefined => {
    const schedule = window?.ok ? window.value : undefined;
    const key = JSON.stringify([from, schedule]);
    if (!windows.has(key)) windows.set(key, schedule ? nextOccurrence(schedule, from)?.end : undefined);
    return windows.get(key);
  };
  const stuckBehind = stuckFinder(
    waves.flatMap(({ standings }) => standings),
    outlook.now,
  );
  let start = outlook.now;
  return waves.flatMap(({ rule, standings }, position) => {
    const lags = standings
      .filter((each) => !isMet(each))
      .map((standing) => {
        const { from, ...cause } = causeOf(standing, outlook, stuckBehind);
        const by = from !== undefined && start < Infinity ? closeOf(standing, Math.max(from, start)) : undefined;
        return { standing, lag: { clusterId: standing.cluster.id, ...cause, by } };
      });
    const awaited = lags.filter(({ standing }) => !standing.leftOut && !standing.cluster.stopped);
    const { proofs = [], idle, unwell } = outlook.proofs[position] ?? {};
    const ends = awaited.length > 0 ? awaited.map(({ lag }) => lag.by ?? Infinity) : proofs.map(({ since }) => since);
    const needsPerson = idle || unwell?.state === 'unhealthy' || (rule.promote === 'manual' && awaited.length > 0);
    start = needsPerson ? Infinity : ends.reduce((last, end) => Math.max(last, end + rule.soakHours * HOUR), start);
    return lags.map(({ lag }) => lag);
  });
}

function causeOf(standing: GoalStanding, { obstacle, stuckImages, now }: Outlook, stuckBehind: StuckBehind): Cause {
  const { change, leftOut, unknown, isShort, isBusy, cluster } = standing;
  if (change) return stuckBehind(change) ?? stuckImageGoal(change, stuckImages) ?? holdOf(change, now);
  if (leftOut) return leftOut;
  if (isBusy)
    return {
      code: 'AwaitingSnapshot',
      why: 'Its change has only just been submitted, or has just ended',
      needsPerson: false,
      from: now,
    };
  if (isShort && obstacle) {
    const { why, command, until } = obstacle;
    return { code: 'AwaitingRound', why, command, needsPerson: command !== undefined, from: until };
  }
  if (isShort) {
    const why = 'Its version is not yet listed for the regions of the earlier waves';
    return { code: 'VersionUnavailable', why, needsPerson: false };
  }
  if (unknown) return { needsPerson: false, ...unknown };
  const hasFailed = [cluster, ...cluster.pools].some(
    ({ activity }) => activity === 'failed' || activity === 'canceled',
  );
  const why = `An operation on it ${hasFailed ? 'did not finish' : 'is under way'}, so its nodes may lack what AKS shows`;
  return { code: hasFailed ? 'OperationFailed' : 'ClusterBusy', why, needsPerson: hasFailed };
}

/** Finds what needs a person in the changes that one waits for, however many stand between. */
function stuckFinder(standings: readonly GoalStanding[], now: Instant): StuckBehind {
  const all = standings.flatMap(({ change, others }) => [change ?? [], others].flat());
  const [byId, onCluster] = [Map.groupBy(all, ({ id }) => id), Map.groupBy(all, ({ clusterId }) => clusterId)];
  const known = new Map<string, Cause | undefined>();
  const stuckIn = (id: string, clusterId?: string): Cause | undefined => {
    const key = [id, clusterId].join();
    if (known.has(key)) return known.get(key);
    // Ends a search that comes back to where it began.
    known.set(key, undefined);
    const changes = clusterId === undefined ? byId.get(id) : onCluster.get(clusterId)?.filter((each) => each.id === id);
    const cause = changes?.map((each) => behind(each) ?? holdOf(each, now)).find((each) => each.needsPerson);
    known.set(key, cause && { ...cause, why: `It waits for ${id}: ${cause.why}` });
    return known.get(key);
  };
  const behind: StuckBehind = ({ blockers, clusterId }) =>
    blockers
      .flatMap(({ code, waitsFor = [] }) =>
        waitsFor.map((id) => stuckIn(id, code === 'EarlierChange' ? clusterId : undefined)),
      )
      .find(Boolean);
  return behind;
}

function stuckImageGoal(change: Change, stuckImages: Outlook['stuckImages']): Cause | undefined {
  const stuck = stuckImages.find(({ holds }) => holds.includes(change.wavePosition?.waveName ?? ''));
  if (!stuck || !awaitsImageRound(change)) return undefined;
  const { code, why, command } = stuck.lag;
  return { code, why: `It waits for the goal ${stuck.goal}: ${why}`, command, needsPerson: true };
}

function holdOf(change: Change, now: Instant): Cause {
  const { id, blockers, state, nextChanceAt = now } = change;
  const isDated = (blocker: Blocker): boolean => traitsOf(blocker).clearedBy === 'time' || DATED.includes(blocker.code);
  const byPerson = blockers.find((blocker) => needsPerson(change, blocker));
  const undated = byPerson ?? blockers.find((blocker) => !isDated(blocker));
  const shown = undated ?? blockers.at(-1);
  const from = undated || state === 'waiting' ? undefined : nextChanceAt;
  if (!shown) return { code: 'Running', why: `${id} is under way`, needsPerson: false, from };
  return {
    code: shown.code,
    why: shown.message,
    command: byPerson?.command,
    needsPerson: byPerson !== undefined,
    from,
  };
}
