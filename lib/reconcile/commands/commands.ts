import { withOrder, withRolloutOrder } from '../../decide/commands/stop.ts';
import { undoId } from '../../decide/commands/undo.ts';
import { MAX_UNFINISHED } from '../../decide/intake/admit.ts';
import { type CommandInput, CommandRefused, NotConcerned } from '../../decide/commands/command-input.ts';
import { ReviewOutdated, type ChangeCommand, COMMANDS } from '../../decide/commands/commands.ts';
import { type Change, hasStarted, isUnfinished } from '../../model/change/change.ts';
import { counted } from '../../model/change/notice.ts';
import { isFailure, type Rollout, type RolloutOrder, talliedStates } from '../../model/rollout/rollout.ts';
import { Contended, UnreadableRow } from '../../model/base/shared.ts';
import { clusterKey, isKeyOf } from '../../storage/cluster-key.ts';
import { isBound, memberKeys, type StoredRequest } from '../../storage/requests.ts';
import { amend } from '../commit.ts';
import { concurrently, STORAGE_WIDTH } from '../concurrently.ts';
import { markFannedOut, openRollout, unjudgedChange } from '../intake/fan-out.ts';
import { reviewed } from './review.ts';
import type { Runtime } from '../runtime.ts';

/** How many members of a rollout follow its order before the reply. The others do at their next pass. */
export const AT_ONCE = 100;

export type Given = Omit<CommandInput, 'at' | 'toAll'>;

export interface CommandResult {
  /** Each change that it reached, as it is now, and whether that differs from before. */
  reached: { key: string; change: Change; isChanged: boolean }[];
  refusals: CommandRefused[];
  /** What it did besides, in words. */
  notes: string[];
}

/** Applies an operator's command to each change of a request that it can apply to. Undefined if there is no such request. */
export async function applyCommand(
  runtime: Runtime,
  command: ChangeCommand,
  id: string,
  input: Given,
): Promise<CommandResult | undefined> {
  const request = await runtime.store.requests.get(id);
  if (!request) return undefined;
  // Members can start from the end of the fan-out, which is before the request is marked as accepted.
  const rollout = request.members && (await runtime.store.rollout(id).read());
  const isSettled = request.clusterKeys ?? rollout?.fannedOut;
  if (!isSettled)
    return command === 'cancel' && isBound(request)
      ? cancelInIntake(runtime, request, input)
      : applyToPending(runtime, command, request, input);
  // A cancel stays the rollout's last order, so the few members that were retried since are suspended one by one.
  const suspendsRetried = command === 'suspend' && rollout?.order?.command === 'cancel';
  if (
    request.members &&
    input.cluster === undefined &&
    !suspendsRetried &&
    (command === 'cancel' || command === 'suspend' || command === 'resume')
  )
    return orderRollout(runtime, command, request, input);
  const result = refusingIfFutile(id, await applyToMembers(runtime, command, request, input));
  // A repeated undo lists a further member before it makes that member's change.
  if (result.reached.length === 0 && !request.clusterKeys) throw stillJudged(request);
  return result;
}

/** It takes effect with one write to the rollout's row. Members are then reached only so that they show it. */
async function orderRollout(
  runtime: Runtime,
  command: RolloutOrder['command'],
  request: StoredRequest,
  input: Given,
): Promise<CommandResult> {
  const { id } = request.request;
  const rollout = await giveOrder(runtime, command, id, input);
  const keys = memberKeys(request);
  const tally = talliedStates(rollout);
  const running = new Set(input.abort ? (await runtime.store.slots.list()).map((slot) => slot.clusterKey) : []);
  const open = keys.filter((_, index) => tally[index] === 'unfinished');
  const failed = command === 'cancel' ? keys.filter((_, index) => isFailure({ state: tally[index] })) : [];
  const first = new Set([...open.filter((key) => running.has(key)), ...open.slice(0, AT_ONCE), ...failed]);
  const result = await reach(runtime, request, [...first], (change) =>
    withRolloutOrder(change, rollout, runtime.clock.now()),
  );
  const later = open.filter((key) => !first.has(key)).length;
  const note = `That holds from now on for ${counted(later, 'further member')} too, which will show it within ${runtime.settings.snapshotMinutes} min`;
  const notes = [...(later > 0 ? [note] : []), ...(await orderFollowUps(runtime, command, rollout, input))];
  return { ...result, notes };
}

/** They are there only for this rollout. Gives a note for each that had yet to end. */
export async function orderFollowUps(
  runtime: Runtime,
  command: RolloutOrder['command'],
  { followUps = [] }: Rollout,
  input: Given,
): Promise<string[]> {
  const notes: string[] = [];
  for (const { id } of followUps) {
    const request = await runtime.store.requests.get(id);
    try {
      if (request) await orderRollout(runtime, command, request, input);
      if (request) notes.push(`That holds for its follow-up ${id} too`);
    } catch (error) {
      if (!(error instanceof CommandRefused)) throw error;
    }
  }
  return notes;
}

async function giveOrder(
  { store, clock }: Runtime,
  command: RolloutOrder['command'],
  id: string,
  { by, reason, abort }: Given,
): Promise<Rollout> {
  let ordered: Rollout | undefined;
  const outcome = await store
    .rollout(id)
    .update(
      (rollout) => (ordered = rollout && withOrder(id, rollout, { command, by, at: clock.now(), reason, abort })),
    );
  if (outcome === 'outrun' || !ordered) throw new Contended(`rollout ${id}`);
  return ordered;
}

/** Cancels a request whose clusters are known, while intake may be creating their changes at this very moment. */
async function cancelInIntake(runtime: Runtime, request: StoredRequest, input: Given): Promise<CommandResult> {
  const { id } = request.request;
  if (request.waves) await openRollout(runtime, id, request.waves);
  if (request.waves && input.cluster === undefined) await giveOrder(runtime, 'cancel', id, input);
  const result = refusingIfFutile(id, await applyToMembers(runtime, 'cancel', request, input));
  if (input.cluster !== undefined) return result;
  // Every cluster has its change now, so there is nothing left to judge.
  if (request.members) await markFannedOut(runtime, id);
  await runtime.store.requests.accept(request, memberKeys(request));
  return result;
}

async function applyToMembers(
  runtime: Runtime,
  command: ChangeCommand,
  request: StoredRequest,
  input: Given,
): Promise<CommandResult> {
  const { id } = request.request;
  if (command === 'approve' && input.byId !== undefined && input.byId === request.byId)
    throw new CommandRefused(`You submitted ${id}, so somebody else must approve it`);
  const all = memberKeys(request);
  const keys = input.cluster === undefined ? all : [memberKey(all, input.cluster, id)];
  const digests = input.digest === undefined ? undefined : await reviewed(runtime, id, keys, input.digest);
  const rollout = request.members && (await runtime.store.rollout(id).read());
  const apply = async (change: Change, key: string): Promise<Change> => {
    const isTakenBack = command === 'retry' && (await isUndoneOn(runtime, id, key));
    const at = runtime.clock.now();
    const own = {
      ...input,
      at,
      digest: digests?.get(key) ?? input.digest,
      toAll: rollout !== undefined && input.cluster === undefined && command !== 'suspend',
    };
    const current = withRolloutOrder(change, rollout, at);
    try {
      const after = COMMANDS[command](current, own);
      // Its undo has the values of before, and there can be no second one.
      if (isTakenBack)
        throw new CommandRefused(
          `${id} is taken back by ${undoId(id)}; to have it after all, submit it again under a new id`,
        );
      return after;
    } catch (error) {
      const isOver = error instanceof CommandRefused && !isUnfinished(current) && !isFailure(current);
      if (rollout && error instanceof CommandRefused && !error.message.includes(change.cluster))
        error.message = `On ${change.cluster}, ${error.message}`;
      throw isOver && !(error instanceof ReviewOutdated) ? new NotConcerned(error.message) : error;
    }
  };
  return reach(runtime, request, keys, apply, command === 'cancel');
}

/** Whether an undo of the request is under way on this cluster, or has had a write there. */
async function isUndoneOn({ store }: Runtime, id: string, key: string): Promise<boolean> {
  const undo = await store.damage.around(() => store.clusterStates.change(key, undoId(id)));
  return undo?.undoes === id && (isUnfinished(undo) || hasStarted(undo));
}

/** A command that no change could take is refused as a whole. So is one that the caller must know has missed some. */
function refusingIfFutile(id: string, result: CommandResult): CommandResult {
  const { reached, refusals } = result;
  const [first, another] = refusals;
  if (first && reached.length === 0)
    throw another ? new CommandRefused(`No member of ${id} can take that. For one: ${first.message}`) : first;
  const outdated = refusals.find((refusal) => refusal instanceof ReviewOutdated);
  if (outdated) throw new CommandRefused(`The members that were as reviewed are approved. ${outdated.message}`);
  return { ...result, refusals: refusals.filter((refusal) => !(refusal instanceof NotConcerned)) };
}

export function memberKey(keys: string[], cluster: string, id: string): string {
  const [key, another] = keys.filter((each) => isKeyOf(cluster, each));
  if (another) throw new CommandRefused(`${id} is on several clusters named ${cluster}; give the ARM id`);
  if (!key) throw new CommandRefused(`${id} has no change on ${cluster}`);
  return key;
}

/** `forestalls`: where intake has yet to make the change, one is made to be ended, which keeps intake from making it. */
export async function reach(
  runtime: Runtime,
  request: StoredRequest,
  keys: readonly string[],
  apply: (change: Change, key: string) => Change | Promise<Change>,
  forestalls = false,
): Promise<CommandResult> {
  const members = new Map(request.members?.map((member) => [clusterKey(member.clusterId), member]));
  const outcomes = new Map<string, CommandResult['reached'][number] | CommandRefused>();
  await concurrently(keys, STORAGE_WIDTH, async (key) => {
    const { clusterId = request.clusterId ?? '', wavePosition } = members.get(key) ?? {};
    await amend(runtime, { key, clusterId }, async ({ record, changes }) => {
      const stored = await runtime.store.clusterStates.change(key, request.request.id);
      if (!stored && (!forestalls || request.removed !== undefined)) return undefined;
      const before = stored ?? unjudgedChange(request, { clusterId, wavePosition, order: record.submissions + 1 });
      const change = await apply(before, key);
      if (isUnfinished(change) && !isUnfinished(before) && changes.length >= MAX_UNFINISHED)
        throw new CommandRefused(
          `${before.cluster} already has ${MAX_UNFINISHED} unfinished changes, which is the limit`,
        );
      outcomes.set(key, { key, change, isChanged: change.history !== before.history });
      return stored
        ? { changes: [change], before: [stored] }
        : { changes: [change], record: { submissions: before.order } };
    }).catch((error: unknown) => {
      if (!(error instanceof CommandRefused || error instanceof UnreadableRow)) throw error;
      outcomes.set(key, error instanceof CommandRefused ? error : new CommandRefused(error.message));
    });
  });
  const inOrder = keys.flatMap((key) => outcomes.get(key) ?? []);
  return {
    reached: inOrder.flatMap((each) => (each instanceof CommandRefused ? [] : each)),
    refusals: inOrder.filter((each) => each instanceof CommandRefused),
    notes: [],
  };
}

function stillJudged({ request: { id }, delay = 'it has only just arrived' }: StoredRequest): CommandRefused {
  return new CommandRefused(`${id} is still being judged (${delay}); try again`);
}

async function applyToPending(
  runtime: Runtime,
  command: ChangeCommand,
  stored: StoredRequest,
  input: Given,
): Promise<CommandResult | undefined> {
  const { id } = stored.request;
  const cancels = command === 'cancel' && input.cluster === undefined;
  if (stored.cancelled && cancels) return { reached: [], refusals: [], notes: [] };
  if (stored.cancelled) throw new CommandRefused(`${id} was cancelled`);
  if (!cancels) throw stillJudged(stored);
  const cancelled = { id, at: runtime.clock.now(), reason: `Cancelled by ${input.by} before its cluster was found` };
  // Intake has moved it on meanwhile, which it can do only a few times.
  if (!(await runtime.store.requests.cancel(stored, cancelled))) return applyCommand(runtime, command, id, input);
  runtime.log({ at: cancelled.at, event: 'cancelled', change: id, message: cancelled.reason });
  return { reached: [], refusals: [], notes: [`Cancelled ${id} before it had reached a cluster`] };
}
