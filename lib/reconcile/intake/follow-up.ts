import type { Decision } from '../../decide/decide.ts';
import { TIDEGATE } from '../../decide/history.ts';
import type { Cluster } from '../../model/cluster/cluster.ts';
import { imageFamily } from '../../model/cluster/image.ts';
import { currentGoal } from '../../model/goal/goal.ts';
import { type FollowUp, intoWaves, OUTCOMES, talliedStates, type WaveRule } from '../../model/rollout/rollout.ts';
import { selects } from '../../model/rollout/selector.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { isPending, type RequestRecord } from '../../storage/requests.ts';
import { listClusters } from '../queries/queries.ts';
import type { Runtime } from '../runtime.ts';
import { judgeWithMembers } from './judge.ts';

// A rollout whose later wave would get a newer image than its earlier waves tried gives that image to them first.

export async function submitFollowUps(runtime: Runtime, { followUps = [] }: Decision): Promise<void> {
  for (const wanted of followUps) await submitFollowUp(runtime, wanted);
}

/** It can be repeated, by any member that waits for it. */
async function submitFollowUp(runtime: Runtime, wanted: FollowUp & { of: string }): Promise<void> {
  const { requests } = runtime.store;
  const known = await requests.get(wanted.id);
  const record = known ? undefined : await recordOf(runtime, wanted);
  const stored = known ?? (record && (await requests.claim(record)));
  if (stored?.followUpOf === wanted.of && isPending(stored)) await judgeWithMembers(runtime, stored);
}

/** Undefined if none of the clusters that tried the older image is left. */
async function recordOf(
  runtime: Runtime,
  { id, of, image, waves: names }: FollowUp & { of: string },
): Promise<RequestRecord | undefined> {
  const { store, clock } = runtime;
  const [original, rollout] = await Promise.all([store.requests.get(of), store.rollout(of).read()]);
  if (!original?.members || !rollout) return undefined;
  const clusters = (await listClusters(runtime)).clusters.map(({ cluster }) => cluster);
  const enrolled = new Map(clusters.map((cluster) => [clusterKey(cluster.id), cluster]));
  const states = talliedStates(rollout);
  const tried = original.members.filter((_, index) => states[index] === 'succeeded');
  const ended = original.members.filter((_, index) => states[index] !== 'succeeded' && states[index] !== 'unfinished');
  const ofGoal = await wavesOfGoal(runtime, original, clusters, ended);
  const hasFamily = ({ pools }: Cluster): boolean =>
    pools.some((pool) => imageFamily(pool.image ?? '') === imageFamily(image));
  const groups = names.flatMap((name) => {
    const members = tried
      .filter(({ wavePosition }) => wavePosition.waveName === name)
      .flatMap(({ clusterId }) => enrolled.get(clusterKey(clusterId)) ?? []);
    const { rule, clusters: others = [] } = ofGoal.find((each) => each.rule.name === name) ?? {};
    const wave = rollout.waves.find((each) => each.name === name) ?? rule;
    // The last are for a snapshot that has yet to see the family. If they lack it, the follow-up asks for a person.
    const own = [members.filter(hasFamily), others.filter(hasFamily), members].find(({ length }) => length > 0);
    return wave && own ? [{ wave, own }] : [];
  });
  if (groups.length === 0) return undefined;
  const { target, when } = original.request;
  const reason = `${of} waits until these clusters have soaked ${image}`;
  return {
    request: {
      id,
      target: { selector: {}, pool: target.pool },
      action: { kind: 'nodeImage', atLeast: image },
      when,
      reason,
    },
    receipt: runtime.newId(),
    by: TIDEGATE,
    receivedAt: clock.now(),
    followUpOf: of,
    members: groups.flatMap(({ wave: { name }, own }, wave) =>
      own.map(({ id: clusterId }, index) => ({ clusterId, wavePosition: { wave, waveName: name, index } })),
    ),
    waves: groups.map(({ wave: { name, soakHours }, own }) => ({
      name,
      soakHours,
      outcomes: OUTCOMES.open.repeat(own.length),
      images: [],
    })),
  };
}

/** A goal's canaries may have had no part in its round. Those that it leaves out are not among them. */
async function wavesOfGoal(
  { store, settings, clock }: Runtime,
  { roundOf }: RequestRecord,
  clusters: readonly Cluster[],
  ended: readonly { clusterId: string }[],
): Promise<{ rule: WaveRule; clusters: Cluster[] }[]> {
  const goal = currentGoal({ round: roundOf }, settings);
  if (!goal) return [];
  const { met = [], behind = [] } = (await store.goals.report(goal.name, clock.now())) ?? {};
  // The report is as old as the last snapshot, and the round knows who has dropped out since.
  const out = [...behind.filter(({ code }) => code === 'LeftOut'), ...ended].map(({ clusterId }) =>
    clusterKey(clusterId),
  );
  const leftOut = new Set(out).difference(new Set(met.map((id) => clusterKey(id))));
  return intoWaves(
    clusters.filter((each) => selects(goal.selector, each) && !leftOut.has(clusterKey(each.id))),
    settings.waves,
  );
}
