import { assumingRecovery } from '../../decide/commands/accept.ts';
import { type ChangeOutlook, describeEffects, type Effects } from '../../decide/commands/effects.ts';
import { withRolloutOrder } from '../../decide/commands/stop.ts';
import { blueGreenStarted } from '../../decide/plan/steps.ts';
import type { Change } from '../../model/change/change.ts';
import { subscriptionOf } from '../../model/cluster/cluster-id.ts';
import { type Rollout, talliedStates } from '../../model/rollout/rollout.ts';
import { withOutcome } from '../../model/rollout/tally.ts';
import { clusterOf } from '../../storage/fleet.ts';
import { memberKeys } from '../../storage/requests.ts';
import { dryRunFromSnapshot, type FleetReads } from '../ask/dry-run-reads.ts';
import { concurrently, STORAGE_WIDTH } from '../concurrently.ts';
import { tallyOf } from '../queries/change-leads.ts';
import type { Runtime } from '../runtime.ts';
import type { CommandResult } from './commands.ts';

// What a command has done, and what will follow from it. The outlook is a dry run from the snapshot, so it asks Azure nothing.
/** The most clusters that are looked ahead for. */
const MAX_CLUSTERS = 100;

export async function effectsOf(
  runtime: Runtime,
  command: string,
  id: string,
  { reached, refusals, notes }: CommandResult,
  risk?: string,
): Promise<Effects> {
  const request = await runtime.store.requests.get(id);
  const rollout = request?.members && (await tallyOf(runtime.store, id));
  const states = rollout ? talliedStates(rollout) : [];
  const open = request
    ? memberKeys(request).filter((_, index) => (states[index] ?? 'unfinished') === 'unfinished')
    : [];
  const keys = [
    ...new Set([
      ...reached.filter(({ isChanged, change }) => isChanged || change.id !== id).map(({ key }) => key),
      ...open,
    ]),
  ];
  // A member's ending reaches the tally only with its next pass.
  const current =
    rollout &&
    reached.reduce(
      (tally, { change }) =>
        change.id === id && change.wavePosition
          ? withOutcome(tally, assumingRecovery(change, runtime.clock.now()), change.wavePosition)
          : tally,
      rollout,
    );
  const outlooks = await outlooksOn(
    runtime,
    keys.slice(0, MAX_CLUSTERS),
    new Map(current ? [[id, withoutRechecks(current)]] : []),
  );
  return describeEffects({
    command,
    id,
    risk,
    changed: reached.filter(({ isChanged }) => isChanged).map(({ change }) => change),
    refusals: refusals.map(({ message }) => message),
    notes,
    outlooks,
    unseen: Math.max(0, keys.length - MAX_CLUSTERS),
  });
}

async function outlooksOn(
  runtime: Runtime,
  keys: readonly string[],
  rollouts: Map<string, Rollout>,
): Promise<ChangeOutlook[]> {
  const { store, clock } = runtime;
  const shared: FleetReads = {
    now: clock.now(),
    slots: await store.slots.list(),
    operatorFreezes: (await store.damage.around(() => store.freezes.read())) ?? [],
    rollouts,
    goals: await store.damage.around(() => store.goals.states(runtime.settings.goals.map(({ name }) => name))),
    calendars: new Map(),
  };
  const outlooks = new Map<string, ChangeOutlook[]>();
  await concurrently(keys, STORAGE_WIDTH, async (key) => {
    const { record, changes = [] } = (await store.clusterStates.loadIfReadable(key)) ?? {};
    const entry =
      record && changes.length > 0 ? await store.fleet.get(subscriptionOf(record.clusterId), key) : undefined;
    for (const { id } of changes.filter(({ id: own, wavePosition }) => wavePosition && !rollouts.has(own))) {
      const tally = await tallyOf(store, id);
      if (tally) rollouts.set(id, tally);
    }
    const outlookOf = (stored: Change): ChangeOutlook => {
      const change = assumingRecovery(withRolloutOrder(stored, rollouts.get(stored.id), shared.now), shared.now);
      if (!record || !entry || change.state !== 'held' || blueGreenStarted(change))
        return { change, blockers: undefined };
      const candidate = {
        cluster: clusterOf(entry),
        record,
        change,
        queued: changes.filter((other) => other !== stored),
      };
      return {
        change,
        blockers: dryRunFromSnapshot(runtime, candidate, shared, { entry, detailsAt: undefined }).result.blockers,
      };
    };
    outlooks.set(key, changes.map(outlookOf));
  });
  return keys.flatMap((key) => outlooks.get(key) ?? []);
}

/** The fresh check of health before a wave starts is one of the live checks that the reply leaves open. */
function withoutRechecks(rollout: Rollout): Rollout {
  return { ...rollout, waves: rollout.waves.map((wave) => ({ ...wave, startedAt: 0 })) };
}
