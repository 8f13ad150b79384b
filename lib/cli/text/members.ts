import type { ChangesView, ChangeView } from '../../api/views/views.ts';
import { summariseMembers } from '../../decide/queries/members.ts';
import { counted, named, valueText } from '../../model/change/notice.ts';
import type { Sample } from '../../model/query/overview.ts';
import { type Line, line, section, toned } from '../terminal/layout.ts';

/** What holds a rollout's members, and what an approver must have seen: what it would overwrite, its warnings and who awaits approval. */
export function membersText({ changes, rollouts: [rollout] }: ChangesView): Line[][] {
  const { values, warnings, awaitingApproval } = summariseMembers(changes);
  const among = changes.length < (rollout?.clusters ?? 0) ? `, among these ${changes.length} members` : '';
  const awaiting = { ...awaitingApproval, items: awaitingApproval.items.map(({ cluster }) => cluster) };
  return [
    section(`What holds it${among}`, holdLines(changes)),
    section(
      `What it sets${among}`,
      values.flatMap(({ path, variants, others }) => [
        ...variants.map(({ on, ...value }) => `  ${valueText({ path, ...value })} on ${some(on)}`),
        ...(others > 0 ? [`  ${path} has other values on ${counted(others, 'further cluster')}`] : []),
      ]),
    ),
    section(
      `Warnings${among}`,
      warnings.flatMap(({ code, message, on }) => [
        line('  ', toned('notice', code), `: ${some(on)}`),
        `    ${on.count > 1 ? `On ${on.items[0]}: ` : ''}${message}`,
      ]),
    ),
    awaiting.count > 0 ? [`Awaiting approval${among}: ${some(awaiting)}`] : [],
  ];
}

/** One member speaks for each blocker. Those that need a person come first, so that their remedy is the one shown. */
function holdLines(changes: readonly ChangeView[]): Line[] {
  const holds = changes
    .toSorted((a, b) => Number(b.needsPerson) - Number(a.needsPerson))
    .flatMap(({ cluster, blockers }) => blockers.map((blocker) => ({ ...blocker, cluster })))
    // Approval has lines of its own, and a member's digest beside the rollout's would be taken for it.
    .filter(({ code }) => code !== 'AwaitingApproval');
  return [...Map.groupBy(holds, ({ code }) => code)].flatMap(([code, own]) => {
    const clusters = [...new Set(own.map(({ cluster }) => cluster))];
    const whose = clusters.length > 1 ? `For ${clusters[0]}: ` : '';
    return [
      line('  ', toned('notice', code), `: ${named(clusters)}`),
      ...own.slice(0, 1).flatMap(({ message, remedy }) => [`    ${whose}${message}`, `    ${whose}${remedy}`]),
    ];
  });
}

function some({ count, items }: Sample<string>): string {
  return `${items.join(', ')}${count > items.length ? ` and ${count - items.length} more` : ''}`;
}
