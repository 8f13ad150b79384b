import type { RolloutView } from '../../api/views/rollouts.ts';
import type { ChangesView, ChangeView, CommandedView } from '../../api/views/views.ts';
import { counted, named, valueText } from '../../model/change/notice.ts';
import { whyNoDate } from '../../model/query/shown.ts';
import { aligned, type Cell, type Line, line, paragraphs, section, table, toned } from '../terminal/layout.ts';
import { blockerLines, nodesText, stateSpan, targetOf, warningLine } from './notice.ts';
import { moreText } from '../client/pages.ts';
import { membersText } from './members.ts';
import { pipelineFacts } from './review.ts';
import { type Now, when, whenCell } from './times.ts';

const STEP_MARKS = { done: 'x', running: ' ', toDo: ' ', notDone: '-' };
const STEP_NOTES = { done: '', running: ' (running)', toDo: '', notDone: ' (not done)' };

/** A line for each change, and for each wave of a rollout. A rollout's members are listed only under a filter. */
export function listText(view: ChangesView, now: Now, filtered = false): Line[] {
  const changes = [...view.changes, ...view.followUps].filter(({ wave }) => filtered || wave === null);
  const shown = new Set(changes.map(({ id }) => id));
  // Beside its members, the summary of a rollout that is over would only be in the way.
  const rollouts = view.rollouts.filter(
    ({ id, waves }) => !shown.has(id) || waves.some(({ states }) => states.unfinished),
  );
  const text = paragraphs([
    changeTable(changes, now),
    ...rollouts.map(rolloutLines),
    ...notChanges(view, now),
    moreText(view.next),
  ]);
  return text.length > 0 ? text : [filtered ? 'No change matches.' : 'No changes yet.'];
}

/** All there is to know about one request. A rollout's members get a line each, unless there is just one. `whole` has those beyond the page too. */
export function showText(
  view: ChangesView,
  now: Now,
  withHistory: boolean,
  { howToGoOn = `Run tidegate show ${(view.changes[0] ?? view.rejections[0])?.id}`, whole = view } = {},
): Line[] {
  const changes = [...view.changes, ...view.followUps];
  const members =
    view.changes.length > 1
      ? [changeTable(changes, now), ...membersText(whole)]
      : changes.flatMap((change) => details(change, now, withHistory));
  const text = paragraphs([
    ...view.rollouts.map(rolloutLines),
    ...members,
    whole.digest
      ? [`To approve all of it as it is now: tidegate approve ${view.changes[0]?.id} --digest ${whole.digest}`]
      : [],
    ...notChanges(view, now),
    moreText(view.next, howToGoOn),
  ]);
  return text.length > 0 ? text : ['No change matches.'];
}

/** The reply to a command. Its changes have yet to have their next pass, so what will follow is told and they are not. */
export function effectsText({ did, couldNot, stillRuns, next }: CommandedView['effects']): Line[][] {
  const listed = (title: string, lines: readonly string[]): Line[] =>
    section(
      title,
      lines.map((each) => `  ${each}`),
    );
  return [
    did.map((each) => line(toned('strong', each))),
    listed('Could not', couldNot),
    listed('Still runs', stillRuns),
    listed('Next', next),
  ];
}

export function commandedText({ effects, ...view }: CommandedView, now: Now): Line[] {
  return paragraphs([
    ...effectsText(effects),
    view.changes.length === 1 ? (view.changes[0]?.warnings.map(warningLine) ?? []) : [],
    ...view.rollouts.map(rolloutLines),
    ...notChanges(view, now),
  ]);
}

function changeTable(changes: ChangeView[], now: Now): Line[] {
  const rows = changes.map((change) => [
    change.id,
    targetOf(change),
    stateSpan(change.state),
    change.impact,
    status(change, now),
  ]);
  return rows.length > 0 ? table([['ID', 'TARGET', 'STATE', 'IMPACT', 'STATUS'], ...rows]) : [];
}

function rolloutLines({ id, clusters, halted, stopped, waves }: RolloutView): Line[] {
  const rows = waves.map(({ name, states }) => [
    name,
    Object.entries(states)
      .map(([state, count]) => `${count} ${state}`)
      .join(', '),
  ]);
  const title = toned('strong', `Rollout ${id} on ${counted(clusters, 'cluster')}`);
  const standstill = stopped ?? (halted && 'halted');
  return [standstill ? line(title, ', ', toned('bad', standstill)) : line(title), ...aligned(rows)];
}

function details(change: ChangeView, now: Now, withHistory: boolean): Line[][] {
  const history = change.history.map(({ at, event, by, message, operationId, values = [] }) => [
    // The short form is a date, since "2 days ago" would not tell one entry from the next.
    { text: when(at, now), short: `${at.slice(5, 10)} ${at.slice(11, 16)}Z` },
    event,
    by,
    [operationId ? `${message} (operation ${operationId})` : message, ...values.map(valueText)].join('. '),
  ]);
  return [
    [
      line(toned('strong', `${change.id} on ${targetOf(change)}`), ': ', stateSpan(change.state)),
      ...aligned(factsOf(change, now).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    ],
    change.blockers.flatMap(blockerLines),
    change.warnings.map(warningLine),
    withHistory ? section('History', aligned(history)) : [],
  ];
}

function factsOf(change: ChangeView, now: Now): [string, string | null | false][] {
  const { progress, forecast, error, health, cancellation, suspension, breakGlass } = change;
  const time = (instant: string | null): string | null => instant && when(instant, now);
  const operations = change.findings.map(({ operation, pools }) =>
    pools.length > 0 ? `${operation} (${named(pools)})` : operation,
  );
  return [
    ['Reason', change.reason],
    ['Impact', [change.impact, ...new Set(operations)].join(', ')],
    ...change.steps.map(({ description, state }, index): [string, string] => [
      index === 0 ? 'Steps' : '',
      `[${STEP_MARKS[state]}] ${description}${STEP_NOTES[state]}`,
    ]),
    ['Soak ends', time(change.soakEndsAt)],
    ...change.values.map((value, index): [string, string] => [index === 0 ? 'Values' : '', valueText(value)]),
    ...pipelineFacts(change, now),
    ['Cancelled', cancellation && `by ${cancellation.by}; it ends with the step under way`],
    ['Suspended', change.state !== 'held' && suspension && `by ${suspension.by}: ${suspension.reason}`],
    ['Digest', change.state === 'held' && change.digest],
    ['Expected', time(change.expectedAt) ?? (change.state === 'held' && whyNoDate(change))],
    ['If live, from', change.blockers.some(({ code }) => code === 'ShadowMode') && time(change.nextChanceAt)],
    ['Expires', !change.releasedAt && !change.finishedAt && time(change.expiresAt)],
    [
      'Break-glass',
      breakGlass &&
        `${breakGlass.reason}; by ${breakGlass.by}, until ${time(breakGlass.until)}${breakGlass.force ? ', with force' : ''}`,
    ],
    [
      'Forecast',
      forecast &&
        `about ${forecast.minutes} min of work (${forecast.minutesRange ? `${forecast.minutesRange.least} to ${forecast.minutesRange.most}, ` : ''}${forecast.basis})${change.expectedEndAt ? `, done by ${time(change.expectedEndAt)}` : ''}`,
    ],
    ['Health', health && [`${health.state} since ${time(health.since)}`, ...health.reasons].join('. ')],
    ['Released', time(change.releasedAt)],
    ['Finished', time(change.finishedAt)],
    ['Nodes', progress && nodesText(progress)],
    ['Error', error && `${error.code}: ${error.message}`],
  ];
}

function notChanges({ pending, rejections }: ChangesView, now: Now): Line[][] {
  const listed = (items: { id?: string | undefined; at: string; reason: string }[]): Line[] =>
    aligned(items.map(({ id, at, reason }) => [whenCell(at, now), id ?? '-', reason]));
  return [
    section('Kept, to be judged when their cluster can be looked up', listed(pending)),
    section('Rejected', listed(rejections)),
  ];
}

function status(change: ChangeView, now: Now): Cell {
  const { state, health, error, blockers, expectedAt, progress, finishedAt } = change;
  if (error) return `${error.code}: ${error.message}`;
  const inForm = (form: 'text' | 'short'): string =>
    [
      blockers.map(({ code }) => code).join(', '),
      state === 'held' && (expectedAt ? `expected ${whenCell(expectedAt, now)[form]}` : whyNoDate(change)),
      health && health.state !== 'healthy' && finishedAt && health.state,
      progress && nodesText(progress),
      finishedAt && `finished ${whenCell(finishedAt, now)[form]}`,
    ]
      .filter(Boolean)
      .join('; ');
  return { text: inForm('text'), short: inForm('short') };
}
