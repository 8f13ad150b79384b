import { undoId } from '../../decide/commands/undo.ts';
import { contradict } from '../../decide/goals/check.ts';
import { measure, type Offered } from '../../decide/goals/measure.ts';
import {
  awaitsImageRound,
  isOver,
  nextRound,
  type NextRound,
  type Obstacle,
  obstacleTo,
} from '../../decide/goals/next-round.ts';
import { goalWaves, type StandingWave } from '../../decide/goals/proofs.ts';
import { describeGoal, lagsOf, type Outlook } from '../../decide/goals/report.ts';
import {
  endingOf,
  type GoalStanding,
  isMet,
  withEndings,
  withVerdict,
  worstHealth,
} from '../../decide/goals/standing.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';
import { messageOf } from '../../model/base/failure.ts';
import { sameJson } from '../../model/base/json.ts';
import { Contended, UnreadableRow } from '../../model/base/shared.ts';
import { DAY, nextMultiple } from '../../model/base/time.ts';
import type { Change } from '../../model/change/change.ts';
import { type Ending, type GoalMemory, type GoalReport, type GoalState, roundId } from '../../model/goal/goal-state.ts';
import type { Goal } from '../../model/goal/goal.ts';
import { intoWaves } from '../../model/rollout/rollout.ts';
import { selects, unmatched } from '../../model/rollout/selector.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import type { ActiveCluster } from '../../storage/cluster-states.ts';
import { memberKeys } from '../../storage/requests.ts';
import type { Store } from '../../storage/store.ts';
import { listClusters } from '../queries/queries.ts';
import type { Runtime } from '../runtime.ts';
import { askAboutLags } from './notify.ts';
import { readOffered } from './offers.ts';
import { openRound, readRounds, stateOf, updateState } from './rounds.ts';

// At each snapshot: see who meets each goal, and open a round for those that do not. It can be repeated from any point.

interface Survey {
  clusters: SnapshotCluster[];
  offered: Offered;
  active: ReadonlyMap<string, ActiveCluster>;
  /** Why the snapshot may lack a canary. */
  gap: string | undefined;
}

/** `active` must have been read before the clusters were listed. Returns whether a round opened. */
export async function pursueGoals(runtime: Runtime, active: readonly ActiveCluster[]): Promise<boolean> {
  const { settings, clock } = runtime;
  if (settings.goals.length === 0) return false;
  const { clusters, subscriptions } = await listClusters(runtime);
  const unlisted = settings.fleet.subscriptions.find(
    (id) => subscriptions.find(({ subscription }) => subscription === id)?.listedAt === undefined,
  );
  const fleet = {
    clusters,
    offered: await readOffered(runtime, clusters),
    active: new Map(active.map((each) => [each.key, each])),
    gap: unlisted && `Subscription ${unlisted} has yet to be listed`,
  };
  let opened = false;
  for (const goal of settings.goals) {
    try {
      opened = (await pursue(runtime, goal, fleet)) || opened;
    } catch (error) {
      // One goal's damaged row must hold up neither the others nor the rest of the snapshot.
      if (error instanceof UnreadableRow) await runtime.store.damage.note(error);
      const message = `The goal ${goal.name} could not be checked; the next snapshot tries again (${messageOf(error)})`;
      runtime.log({ at: clock.now(), event: 'trouble', message });
    }
  }
  return opened;
}

async function pursue(runtime: Runtime, goal: Goal, fleet: Survey): Promise<boolean> {
  const { store, clock } = runtime;
  const before = await review(runtime, goal, fleet);
  const next = before.obstacle ? undefined : nextRound(goal, before.waves, fleet.offered);
  const refusals = next && (await openRound(runtime, goal, before.state, next));
  if (next && refusals?.size) await noteRefusals(store, goal, before.state, next, refusals);
  const { state, waves, obstacle } = next ? await review(runtime, goal, fleet) : before;

  const now = clock.now();
  const standings = waves.flatMap((wave) => wave.standings);
  const awaitsImages = !goal.nodeImage && standings.some(({ change }) => change && awaitsImageRound(change));
  const stuckImages = awaitsImages ? await stuckImageGoals(runtime, fleet) : [];
  const report: GoalReport = {
    at: now,
    asks: describeGoal(goal),
    round: state.latest,
    met: standings.filter(isMet).map(({ cluster }) => cluster.id),
    behind: lagsOf(waves, { obstacle, proofs: state.waves, stuckImages, now }),
    warnings: unmatched(
      goal.selector,
      fleet.clusters.map(({ cluster }) => cluster),
    ),
  };
  const last = await store.goals.report(goal.name, now);
  if (!sameJson({ ...last, at: now }, report)) {
    await askAboutLags(runtime, goal.name, standings, { last, report });
    await store.goals.putReport(goal.name, report);
    if (last && now >= nextMultiple(last.at, DAY))
      await store.goals.removeReports(goal.name, now - runtime.settings.retentionDays * DAY);
  }
  return state.round > before.state.round;
}

async function stuckImageGoals({ store, settings, clock }: Runtime, fleet: Survey): Promise<Outlook['stuckImages']> {
  const waves = intoWaves(
    fleet.clusters.map(({ cluster }) => cluster),
    settings.waves,
  );
  const stuck = settings.goals
    .filter(({ nodeImage }) => nodeImage)
    .map(async ({ name: goal }) => {
      const { behind = [] } = (await store.damage.around(() => store.goals.report(goal, clock.now()))) ?? {};
      const lags = new Map(behind.filter(({ needsPerson }) => needsPerson).map((lag) => [lag.clusterId, lag]));
      return waves.flatMap(({ clusters }, position) => {
        const lag = clusters.map(({ id }) => lags.get(id)).find(Boolean);
        return lag ? [{ goal, lag, holds: waves.slice(position + 1).map(({ rule }) => rule.name) }] : [];
      });
    });
  return (await Promise.all(stuck)).flat();
}

/** Brings the goal's rows up to date with its rounds and the snapshot. */
async function review(
  runtime: Runtime,
  goal: Goal,
  fleet: Survey,
): Promise<{ state: GoalState; waves: StandingWave[]; obstacle: Obstacle | undefined }> {
  const { store, settings, clock } = runtime;
  const now = clock.now();
  const known = await stateOf(runtime, goal);
  const isOwn = ({ round }: Change): boolean => round?.goal === goal.name;
  // A retry brings a round back that was over.
  const revived = [...fleet.active.values()].flatMap(({ changes }) => changes.filter(isOwn).map(({ id }) => id));
  const rounds = await readRounds(runtime, [...known.open, ...revived]);
  const tallied = new Set(
    rounds.flatMap(({ members }) => members.filter(({ state }) => state === 'unfinished').map(({ key }) => key)),
  );
  const measured = fleet.clusters
    .filter(({ cluster }) => selects(goal.selector, cluster))
    .map((snapshot): GoalStanding => {
      const key = clusterKey(snapshot.cluster.id);
      const active = fleet.active.get(key);
      const change = active?.changes.find(isOwn);
      const others = active?.changes.filter((each) => each !== change) ?? [];
      const isBusy = change !== undefined || tallied.has(key);
      const unwell = active && worstHealth(snapshot.cluster.name, active);
      return { ...measure(goal, snapshot, fleet.offered), key, change, others, isBusy, unwell };
    });

  const memory = await updateMemory(store, goal, (before) => withEndings(goal, before, rounds, measured));
  const verdicts = {
    memory,
    had: new Set(memory.had),
    undone: await undoneOn(store, new Set(measured.flatMap((each) => endingOf(each, memory)?.round ?? []))),
    rivals: settings.goals.filter((other) => other !== goal && contradict(goal, other)),
  };
  const standings = new Map(measured.map((each) => [each.cluster, withVerdict(goal, each, verdicts)]));
  const waves = intoWaves([...standings.keys()], settings.waves).map(({ rule, clusters }) => ({
    rule,
    standings: clusters.flatMap((cluster) => standings.get(cluster) ?? []),
  }));

  const obstacle = fleet.gap ? { why: fleet.gap } : obstacleTo(goal, { state: known, rounds, waves, settings, now });
  // An ending is noted only once the snapshot no longer has the change.
  const stay = new Set(rounds.filter((round) => !isOver(round) || revived.includes(round.id)).map(({ id }) => id));
  const state = await updateState(store, goal.name, (current) => ({
    ...current,
    open: [...new Set([...stay, ...current.open.filter((id) => !known.open.includes(id))])],
    waves: goalWaves(goal, waves, { before: current.waves, rounds, now }),
  }));
  // The round that is opened must be the one after those that were read.
  return { state: { ...state, round: known.round }, waves, obstacle };
}

async function updateMemory(
  store: Store,
  { name }: Goal,
  edit: (memory: GoalMemory | undefined) => GoalMemory,
): Promise<GoalMemory> {
  let memory: GoalMemory = { asked: '', endings: {}, had: [] };
  const outcome = await store.goals.memory(name).update((before) => {
    memory = edit(before);
    return sameJson(memory, before) ? undefined : memory;
  });
  if (outcome === 'outrun') throw new Contended(`goal ${name}`);
  return memory;
}

async function noteRefusals(
  store: Store,
  goal: Goal,
  { round }: GoalState,
  { members }: NextRound,
  refusals: ReadonlyMap<string, string>,
): Promise<void> {
  const endings = members.flatMap(({ key, target }): [string, Ending][] => {
    const refusal = refusals.get(key);
    return refusal ? [[key, { round: roundId(goal.name, round), state: 'refused', target, refusal }]] : [];
  });
  await store.goals
    .memory(goal.name)
    .update((memory) => memory && { ...memory, endings: { ...memory.endings, ...Object.fromEntries(endings) } });
}

async function undoneOn(store: Store, rounds: ReadonlySet<string>): Promise<Map<string, Set<string>>> {
  const undone = new Map<string, Set<string>>();
  for (const id of rounds) {
    const undo = await store.requests.get(undoId(id));
    if (undo?.undo?.of === id) undone.set(id, new Set(memberKeys(undo)));
  }
  return undone;
}
