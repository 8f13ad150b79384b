import type { Decision } from '../../decide/decide.ts';
import { TIDEGATE } from '../../decide/history.ts';
import { imageFamily } from '../../model/cluster/image.ts';
import { currentGoal } from '../../model/goal/goal.ts';
import { type FollowUp, intoWaves, OUTCOMES, talliedStates } from '../../model/rollout/rollout.ts';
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
  const { store, settings, clock } = runtime;
  const [original, rollout] = await Promise.all([store.requests.get(of), store.rollout(of).read()]);
  if (!original?.members || !rollout) return undefined;
  const clusters = (await listClusters(runtime)).clusters
    .map(({ cluster }) => cluster)
    .filter(({ pools }) => pools.some((pool) => imageFamily(pool.image ?? '') === imageFamily(image)));
  const ofFamily = new Set(clusters.map((cluster) => clusterKey(cluster.id)));
  const states = talliedStates(rollout);
  const tried = original.members.filter(
    ({ clusterId }, index) => states[index] === 'succeeded' && ofFamily.has(clusterKey(clusterId)),
  );
  // A goal's canaries may have had no part in the round.
  const goal = currentGoal({ round: original.roundOf }, settings);
  const report = goal && (await store.goals.report(goal.name, clock.now()));
  // The report is as old as the last snapshot, and the round knows who has dropped out since.
  const leftOut = new Set(
    [
      ...(report?.behind.filter(({ code }) => code === 'LeftOut') ?? []),
      ...original.members.filter((_, index) => states[index] !== 'succeeded' && states[index] !== 'unfinished'),
    ].map(({ clusterId }) => clusterKey(clusterId)),
  );
  const ofGoal = intoWaves(
    clusters.filter((each) => goal && selects(goal.selector, each) && !leftOut.has(clusterKey(each.id))),
    settings.waves,
  );
  const groups = names.flatMap((name) => {
    const members = tried.filter(({ wavePosition }) => wavePosition.waveName === name);
    const { rule, clusters: others = [] } = ofGoal.find((each) => each.rule.name === name) ?? {};
    const wave = rollout.waves.find((each) => each.name === name) ?? rule;
    const own = members.length > 0 ? members : others.map((cluster) => ({ clusterId: cluster.id }));
    return wave && own.length > 0 ? [{ wave, own }] : [];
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
      own.map(({ clusterId }, index) => ({ clusterId, wavePosition: { wave, waveName: name, index } })),
    ),
    waves: groups.map(({ wave: { name, soakHours }, own }) => ({
      name,
      soakHours,
      outcomes: OUTCOMES.open.repeat(own.length),
      images: [],
    })),
  };
}
