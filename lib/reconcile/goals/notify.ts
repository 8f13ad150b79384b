import { digest } from '../../model/base/digest.ts';
import type { GoalStanding } from '../../decide/goals/standing.ts';
import { counted } from '../../model/change/notice.ts';
import type { GoalReport, Lag } from '../../model/goal/goal-state.ts';
import { MAX_NAMES } from '../../model/notify/notification.ts';
import { notifyOf } from '../notify/direct.ts';
import type { Runtime } from '../runtime.ts';

/** Asks a person about the clusters that have newly come to need one, and that no change speaks for. */
export async function askAboutLags(
  runtime: Runtime,
  goal: string,
  standings: readonly GoalStanding[],
  { last, report }: { last: GoalReport | undefined; report: GoalReport },
): Promise<void> {
  const topicOf = ({ clusterId, code }: Lag): string => `${clusterId} ${code}`;
  const told = new Set(last?.behind.filter(({ needsPerson }) => needsPerson).map(topicOf));
  // A round that stops the next has told of that itself, and a suspension is a person's own doing.
  const fresh = report.behind.filter(
    (lag) => lag.needsPerson && lag.code !== 'AwaitingRound' && !told.has(topicOf(lag)),
  );
  const lags = new Map(fresh.map((lag) => [lag.clusterId, lag]));
  const clusters = standings
    .filter(({ cluster, change }) => !change && lags.has(cluster.id))
    .map((each) => each.cluster);
  await notifyOf(runtime, 'operatorNeeded', clusters, (selected) => ({
    id: digest([goal, last?.at, ...selected.map(({ id }) => id)].join()),
    at: report.at,
    title: `The goal ${goal} needs a person for ${counted(selected.length, 'cluster')}`,
    lines: [
      ...selected.slice(0, MAX_NAMES).map(({ id, name }) => `${name}: ${lags.get(id)?.why}`),
      `To see what to do: tidegate goals ${goal}`,
    ],
  }));
  for (const { id: clusterId, name: cluster } of clusters) {
    const message = lags.get(clusterId)?.code ?? '';
    runtime.log({ at: report.at, event: 'personNeeded', cluster, clusterId, change: report.round ?? goal, message });
  }
}
