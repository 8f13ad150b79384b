import { NO_REASON } from '../../decide/commands/stop.ts';
import type { Effects } from '../../decide/commands/effects.ts';
import { Contended } from '../../model/base/shared.ts';
import { counted } from '../../model/change/notice.ts';
import { clusterKey } from '../../storage/cluster-key.ts';
import { requeue } from '../commit.ts';
import { readRounds, stateOf, updateState } from '../goals/rounds.ts';
import type { Runtime } from '../runtime.ts';
import { AT_ONCE, type Given, orderFollowUps } from './commands.ts';
import { effectsOf } from './effects.ts';

// `suspend --goal` and `resume --goal`. Each is one write to the goal's row, which a pass reads before it sends.

/** Undefined if the settings have no such goal. */
export async function orderGoal(
  runtime: Runtime,
  command: 'suspend' | 'resume',
  name: string,
  input: Given,
): Promise<Effects | undefined> {
  const { store, settings, clock } = runtime;
  const goal = settings.goals.find((each) => each.name === name);
  if (!goal) return undefined;
  const { by, reason = command === 'suspend' ? NO_REASON : 'Resumed by an operator' } = input;
  const at = clock.now();
  const known = await stateOf(runtime, goal);
  const suspension = command === 'suspend' ? (known.suspension ?? { by, at, reason }) : undefined;
  const { open } = await updateState(store, name, (state) => ({ ...state, suspension }));
  const isChanged = (known.suspension === undefined) !== (suspension === undefined);
  const notes = isChanged ? [`${suspension ? 'Suspended' : 'Resumed'} the goal ${name}`] : [];
  const rejoining = suspension ? 0 : await letBackIn(runtime, name);
  if (rejoining > 0) notes.push(`${counted(rejoining, 'cluster')} that it had left out will be in its next round`);
  if (notes.length > 0) {
    const event = { at, by, event: suspension ? 'suspended' : 'resumed', message: `Goal ${name}: ${reason}` } as const;
    await store.freezeLog.add(runtime.newId(), { ...event, selector: goal.selector });
    runtime.log(event);
  }

  const effects: Effects[] = [];
  for (const { id, rollout, members } of await readRounds(runtime, open)) {
    if (isChanged && rollout) notes.push(...(await orderFollowUps(runtime, command, rollout, input)));
    const unfinished = members.filter(({ state }) => state === 'unfinished').map(({ key }) => key);
    // Only so that they show it at once.
    await requeue(runtime, unfinished.slice(0, AT_ONCE));
    if (unfinished.length > 0)
      effects.push(await effectsOf(runtime, command, id, { reached: [], refusals: [], notes: [] }));
  }
  const rounds = suspension
    ? 'No round opens until it is resumed'
    : `A round opens at the next snapshot for the clusters that fall short, if it is due`;
  return {
    did: notes.length > 0 ? notes : ['Nothing changed: it was so already'],
    couldNot: [],
    stillRuns: effects.flatMap(({ stillRuns }) => stillRuns),
    next: [...new Set(effects.flatMap(({ next }) => next)), rounds],
  };
}

/** Returns how many clusters were left out. Their endings stay, or an open round would note them again. */
async function letBackIn({ store, clock }: Runtime, name: string): Promise<number> {
  const { behind = [] } = (await store.goals.report(name, clock.now())) ?? {};
  const keys = new Set(behind.filter(({ code }) => code === 'LeftOut').map(({ clusterId }) => clusterKey(clusterId)));
  const outcome = await store.goals.memory(name).update((memory) => {
    const endings = Object.entries(memory?.endings ?? {}).map(
      ([key, ending]) => [key, keys.has(key) ? { ...ending, target: '' } : ending] as const,
    );
    return memory && keys.size > 0 ? { ...memory, endings: Object.fromEntries(endings) } : undefined;
  });
  if (outcome === 'outrun') throw new Contended(`goal ${name}`);
  return keys.size;
}
