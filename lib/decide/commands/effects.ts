import { iso } from '../../model/base/time.ts';
import type { Blocker } from '../../model/change/blocker.ts';
import type { Change, HistoryEvent } from '../../model/change/change.ts';
import { counted, isPreflightCode, named } from '../../model/change/notice.ts';
import { describeStep } from '../../model/change/step.ts';
import { suspended } from '../gates/suspended.ts';
import { blueGreenStarted } from '../plan/steps.ts';
import { commandLine } from './command-line.ts';
import { canAbort } from './stop.ts';

// The reply to a command, in words.
/** This shape is public. */
export interface Effects {
  did: string[];
  couldNot: string[];
  stillRuns: string[];
  next: string[];
}

/** An unfinished change on a cluster that the command concerns. `blockers` is what would hold it now, if it is held and that can be told. */
export interface ChangeOutlook {
  change: Change;
  blockers: Blocker[] | undefined;
}

interface Facts {
  command: string;
  id: string;
  /** What `accept` was given for. */
  risk?: string | undefined;
  changed: readonly Change[];
  refusals: readonly string[];
  notes: readonly string[];
  outlooks: readonly ChangeOutlook[];
  /** How many further clusters it concerns. */
  unseen: number;
}

const MAX_LINES = 5;
const DONE: Partial<Record<HistoryEvent, string>> = {
  cancelled: 'Cancelled',
  cancelling: 'Cancelled all further steps of',
  suspended: 'Suspended',
  resumed: 'Resumed',
  retried: 'Retried',
  approved: 'Approved',
  breakGlass: 'Broke the glass for',
  riskAccepted: 'Accepted',
  commit: 'Began to commit',
  rollback: 'Began to roll back',
};

export function describeEffects({ command, id, risk, changed, refusals, notes, outlooks, unseen }: Facts): Effects {
  const byEvent = Map.groupBy(changed, ({ history }) => history.findLast(({ event }) => event in DONE)?.event);
  const did = [
    ...[...byEvent].flatMap(([event, own]) =>
      event
        ? [
            `${DONE[event]}${event === 'riskAccepted' ? ` ${risk} for` : ''} ${id} on ${clustersOf(own)}${event === 'breakGlass' ? `, until ${iso(own[0]?.breakGlass?.until ?? 0)}` : ''}`,
          ]
        : [],
    ),
    ...notes,
  ];
  const undroppable = command === 'cancel' ? (byEvent.get('suspended') ?? []) : [];
  return {
    did: did.length > 0 ? did : ['Nothing changed: it was so already'],
    couldNot: capped([
      ...undroppable.map(
        (change) =>
          `${id} has added a pool on ${change.cluster}, so it is only suspended there. To go back: ${commandLine('undo', change)}`,
      ),
      ...refusals,
    ]),
    stillRuns: capped(
      stillRunning(
        id,
        outlooks.map(({ change }) => change),
      ),
    ),
    next: [
      ...whatFollows(id, outlooks),
      ...(unseen > 0 ? [`That leaves out ${counted(unseen, 'further cluster')}`] : []),
    ],
  };
}

function stillRunning(id: string, all: readonly Change[]): string[] {
  const running = all.filter((change) => change.id === id && change.attempt);
  const fateOf = ({ attempt, cancellation, clusterId }: Change): string => {
    const step = attempt ? describeStep(attempt.step) : '';
    if (!attempt || !cancellation?.abort) return `The step "${step}" runs to its end`;
    if (!canAbort(attempt) || (attempt.acceptedAt !== undefined && !attempt.operationUrl))
      return `The step "${step}" is no operation of AKS's that Tidegate can tell as its own, so it cannot be aborted and runs to its end`;
    const sharing = all.filter(
      (other) => other.id !== id && other.clusterId === clusterId && other.attempt?.id === attempt.id,
    );
    const also = sharing.length > 0 ? `, which also suspends ${named(sharing.map((other) => other.id))}` : '';
    return `AKS is being asked to abort the step "${step}"${also}. Some nodes will be old and some new`;
  };
  return [...Map.groupBy(running, fateOf)].map(([fate, own]) => `${clustersOf(own)}: ${fate}`);
}

function whatFollows(id: string, outlooks: readonly ChangeOutlook[]): string[] {
  const judged = outlooks.flatMap(({ change, blockers }) => {
    if (blockers) return [{ change, blockers: withUnseen(change, blockers) }];
    // A dry run cannot play a started blue-green change, so its own blockers stand.
    if (change.id !== id || !blueGreenStarted(change)) return [];
    const isStopped = change.suspension && change.blueGreen?.verdict !== 'rollback';
    return [{ change, blockers: isStopped ? [suspended({ change }) ?? []].flat() : change.blockers }];
  });
  const free = judged.filter(({ blockers }) => blockers.length === 0).map(({ change }) => change);
  const starts = [...Map.groupBy(free, (change) => `${change.id} ${goesOn(change)}`)].map(
    ([what, own]) => `${what} on ${clustersOf(own)}, unless a live check holds it`,
  );
  const held = judged.filter(({ change, blockers }) => [change.id, change.undoes].includes(id) && blockers.length > 0);
  const holds = [...Map.groupBy(held, ({ blockers }) => blockers.map(({ code }) => code).join(', '))].map(
    ([codes, own]) =>
      `${own[0]?.change.id} stays held on ${clustersOf(own.map(({ change }) => change))} by ${codes}: ${own[0]?.blockers
        .slice(0, 3)
        .map(({ message }) => message)
        .join('. ')}`,
  );
  return [...(starts.length > 0 ? capped(starts) : ['Nothing starts now']), ...capped(holds)];
}

function goesOn(change: Change): string {
  if (!blueGreenStarted(change)) return 'starts now';
  const { action, blueGreen: { verdict } = {} } = change;
  if (verdict === 'rollback' && action.kind === 'blueGreen')
    return `moves its pods back to pool ${change.pool} and deletes pool ${action.greenPool}`;
  return verdict === 'commit' ? `deletes pool ${change.pool}` : 'goes on';
}

/** The snapshot has no pods and no images, so what the last pass found of those stands, unless the command has lifted it. */
function withUnseen({ blockers: stored, breakGlass }: Change, blockers: readonly Blocker[]): Blocker[] {
  const stands = stored.filter(({ code, risks }) => risks !== undefined || (isPreflightCode(code) && !breakGlass));
  return [...blockers, ...stands.filter(({ code }) => !blockers.some((each) => each.code === code))];
}

function clustersOf(changes: readonly Change[]): string {
  return named(changes.map(({ cluster }) => cluster));
}

function capped(lines: readonly string[]): string[] {
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), `And ${lines.length - MAX_LINES} more`] : [...lines];
}
