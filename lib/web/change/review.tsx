// What whoever decides on a change must have seen, of every cluster that the decision reaches.
import type { VNode } from 'preact';
import type { Review, WorkbenchView } from '../../api/views/page.ts';
import type { ChangeView } from '../../api/views/views.ts';
import { IMPACTS } from '../parts/badge.tsx';
import { Notices } from '../parts/notices.tsx';
import { Banner, Facts } from '../parts/panel.tsx';
import { changeHref, Message, When, WholeWords } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { actionText, counted, figure, some, spelledOut } from '../words.ts';
import { Difference, Values, valuesToShow } from './effects.tsx';

/** Says who awaits approval, on whichever page of members they are, and why there may be no button for it. */
export function AwaitingApproval({
  id,
  workbench,
  isRollout,
}: {
  id: string;
  workbench: WorkbenchView | undefined;
  isRollout: boolean;
}): VNode | null {
  const { count = 0, items = [] } = workbench?.review?.awaitingApproval ?? {};
  if (count === 0 || !(isRollout || workbench?.isOwn)) return null;
  return (
    <Banner tone={isRollout ? 'warn' : 'info'} icon="eye">
      {isRollout && (
        <p>
          <strong>
            {counted(count, 'member')} {count === 1 ? 'awaits' : 'await'} approval:
          </strong>
          {items.map(({ cluster, clusterId }, index) => (
            <span key={clusterId}>
              {index > 0 ? ', ' : ' '}
              <a href={changeHref(id, clusterId)}>{cluster}</a>
            </span>
          ))}
          {count > items.length && ` and ${figure(count - items.length)} more`}.
        </p>
      )}
      {workbench?.isOwn && <p>You submitted this, so somebody else must approve it.</p>}
    </Banner>
  );
}

/** The items of a list: each field, with each old and new value and the members that have it. */
export function MemberValues({ values }: Pick<Review, 'values'>): VNode {
  return (
    <>
      {values.map(({ path, variants, others }) => (
        <li key={path}>
          <p class="code">{path}</p>
          {variants.map(({ from, to, on }, index) => (
            <div key={index}>
              <small>
                On <WholeWords text={some(on.items, on.count)} />
              </small>
              <Difference from={from} to={to} />
            </div>
          ))}
          {others > 0 && <small>{counted(others, 'further member')} with other values, each on its own page</small>}
        </li>
      ))}
    </>
  );
}

export function MemberWarnings({ warnings }: Pick<Review, 'warnings'>): VNode {
  return <Notices title="Warnings" of={warnings.map((each) => ({ code: each.code, message: withClusters(each) }))} />;
}

function withClusters({ message, on: { count, items } }: Review['warnings'][number]): string {
  return `On ${some(items, count)}${count > 1 ? `. For ${items[0]}` : ''}: ${message}`;
}

export function ApprovalScope({
  change,
  workbench,
  isRollout,
}: {
  change: ChangeView;
  workbench: WorkbenchView;
  isRollout: boolean;
}): VNode | null {
  if (!workbench.review) return null;
  const { awaitingApproval, impacts, pools, digest, values, warnings } = workbench.review;
  const byMember = isRollout && values.length > 0;
  const own = byMember ? [] : valuesToShow(workbench, isRollout ? [] : change.values);
  return (
    <>
      <Facts
        of={{
          Action: actionText(change),
          Impact: impacts.map((impact) => IMPACTS[impact]).join(', '),
          Pools: some(pools),
          'Awaited by':
            isRollout &&
            some(
              awaitingApproval.items.map(({ cluster }) => cluster),
              awaitingApproval.count,
            ),
          Digest: <code>{digest}</code>,
        }}
      />
      <ul class="list boxed">
        {byMember && <MemberValues values={values} />}
        {own.map((value) => (
          <li key={value.path}>
            <Values {...value} />
          </li>
        ))}
        {warnings.map((warning) => (
          <li key={warning.code}>
            <h3>Warning: {spelledOut(warning.code)}</h3>
            <Message text={isRollout ? withClusters(warning) : warning.message} />
          </li>
        ))}
      </ul>
    </>
  );
}

/** Which pool a commit or a rollback deletes, which it keeps, and how the soak stands. */
export function PoolFates({
  command,
  change: { action, pool },
  review,
}: {
  command: 'commit' | 'rollback';
  change: ChangeView;
  review: Review | null;
}): VNode | null {
  const { now = 0 } = useSession();
  if (action.kind !== 'blueGreen') return null;
  const [old, green] = [`Pool ${pool}, the old one`, `Pool ${action.greenPool}, the new one`];
  const end = review?.soakEndsAt;
  return (
    <Facts
      of={{
        Deletes: <strong>{command === 'commit' ? old : green}</strong>,
        Keeps: command === 'commit' ? green : old,
        [end && Date.parse(end) <= now ? 'Soak ended' : 'Soak ends']: end && <When at={end} />,
      }}
    />
  );
}
