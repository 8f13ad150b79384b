import type { VNode } from 'preact';
import type { WorkbenchView } from '../../api/views/page.ts';
import type { ChangeView } from '../../api/views/views.ts';
import { Badge, IMPACTS } from '../parts/badge.tsx';
import { ChangeTable } from '../parts/change-table.tsx';
import { HealthSince } from '../parts/health.tsx';
import { Icon } from '../parts/icon.tsx';
import { Notices } from '../parts/notices.tsx';
import { Banner, Facts, Panel } from '../parts/panel.tsx';
import { changeHref, ClusterLink, Message, OutsideLink, Timed, When } from '../parts/text.tsx';
import { MINUTE, spanText } from '../time.ts';
import { actionText, capitalised, spelledOut } from '../words.ts';
import { Expected } from './expected.tsx';
import { Diff, Findings, Values } from './effects.tsx';
import { Nodes } from './nodes.tsx';
import { Related } from './related.tsx';
import { Commands } from './commands.tsx';
import { AwaitingApproval } from './review.tsx';

const BASES = { assumed: 'a guess', configured: 'by the settings', calibrated: 'by earlier releases' };
const PICTURED: ChangeView['state'][] = ['held', 'running', 'waiting', 'succeeded', 'failed'];

export function Change({
  change,
  followUps,
  workbench,
}: {
  change: ChangeView;
  followUps: ChangeView[];
  workbench: WorkbenchView | undefined;
}): VNode {
  const { state, blockers, warnings, error, findings, impact } = change;
  return (
    <>
      <Head change={change} workbench={workbench} />
      <Related workbench={workbench} />
      <Stopping change={change} />
      {error && (
        <Banner tone="bad">
          <strong>{error.code}.</strong> <Timed text={error.message} />
        </Banner>
      )}
      <AwaitingApproval id={change.id} workbench={workbench} isRollout={false} />
      <div class="columns tailed">
        <div class="stack">
          <Notices
            title={state === 'held' ? 'Why it is held' : 'What it waits for'}
            tone="warn"
            of={blockers}
            aside={<Expected change={change} />}
          />
          <Health change={change} isWatched={workbench?.isWatched} />
          <Notices title="Warnings" of={warnings} />
          {impact !== 'none' && change.action.kind !== 'pipeline' && PICTURED.includes(state) && (
            <Nodes change={change} />
          )}
          <Pipeline change={change} />
          <Diff workbench={workbench} values={state === 'held' ? change.values : []} />
          {followUps.length > 0 && (
            <Panel title="Tidying up after it">
              <ChangeTable changes={followUps} />
            </Panel>
          )}
        </div>
        <div class="stack">
          <Summary change={change} />
          <Steps change={change} />
          <Findings of={findings} />
        </div>
        <History change={change} />
      </div>
    </>
  );
}

function Head({ change, workbench }: { change: ChangeView; workbench: WorkbenchView | undefined }): VNode {
  const { id, cluster, clusterId, state, health, wave } = change;
  const scope = wave === null ? 'change' : 'member';
  return (
    <Commands
      badge={
        <>
          <Badge of={state} />
          {health && <Badge of={health.state} />}
        </>
      }
      note={
        <>
          <ClusterLink {...change} />: {actionText(change)}
          {wave !== null && (
            <>
              , in the wave “{wave}” of <a href={changeHref(id)}>its rollout</a>
            </>
          )}
        </>
      }
      subject={{ id, scope, clusterId, where: cluster, changes: [change] }}
      offers={workbench}
    />
  );
}

/** While a step runs, neither the state nor a blocker tells that it is the last for now. */
function Stopping({ change: { state, cancellation, suspension, finishedAt } }: { change: ChangeView }): VNode | null {
  const order = cancellation ?? suspension;
  if (!order || finishedAt || state === 'held') return null;
  return (
    <Banner tone="warn" icon="pause">
      <strong>
        {cancellation ? 'Cancelled' : 'Suspended'} by {order.by}.
      </strong>{' '}
      {order.reason}.{' '}
      {cancellation?.abort
        ? 'AKS is asked to abort the step under way, if it can be'
        : 'What is under way runs to its end'}
      , and no other step starts.
    </Banner>
  );
}

const HEALTH_TEXTS = {
  healthy: 'Its checks found nothing wrong.',
  settling: 'It is too early to tell. Something wrong counts once it has lasted 15 minutes after the step.',
  unhealthy: 'Something has been wrong since this change.',
  unknown: 'A check gave no answer, which never counts as healthy.',
};

function Health({
  change: { health },
  isWatched,
}: {
  change: ChangeView;
  isWatched: boolean | undefined;
}): VNode | null {
  if (!health) return null;
  const { state, since, reasons } = health;
  return (
    <Panel
      title="Health"
      tone={state === 'unhealthy' || state === 'unknown' ? 'warn' : undefined}
      aside={isWatched === false && 'As last checked. It is no longer watched'}
    >
      <ul class="list">
        <li>
          <HealthSince state={state} since={since} />
          <p class="quiet">{HEALTH_TEXTS[state]}</p>
        </li>
        {reasons.map((reason) => (
          <li key={reason}>
            <Message text={reason} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Summary({ change }: { change: ChangeView }): VNode {
  const { reason, requestedBy, impact, forecast, approval, breakGlass, action } = change;
  const [least, most] = (['least', 'most'] as const).map((end) =>
    spanText((forecast?.minutesRange?.[end] ?? 0) * MINUTE),
  );
  const when = (at: string | null | undefined): VNode | null => (at ? <When at={at} /> : null);
  return (
    <Panel title="Summary">
      <Facts
        of={{
          Reason: reason,
          Impact: IMPACTS[impact],
          Forecast: forecast && `About ${spanText(forecast.minutes * MINUTE)} (${BASES[forecast.basis]})`,
          'May take': least !== most && `${least} to ${most}`,
          'Should end': when(change.expectedEndAt),
          'Blue-green':
            action.kind === 'blueGreen' &&
            `${action.version ? `To ${action.version}, ` : ''}${action.batchSize} at a time, ${action.soakMinutes} min of soak, ${action.commit} commit`,
          'Soak ends': when(change.soakEndsAt),
          'Requested by': requestedBy,
          Submitted: when(change.submittedAt),
          'Not before': when(change.notBefore),
          Expires: when(change.expiresAt),
          Released: when(change.releasedAt),
          Ended: when(change.finishedAt),
          'Approved by': approval?.by,
          'Break-glass': breakGlass && (
            <>
              By {breakGlass.by} until {when(breakGlass.until)}
              {breakGlass.force && ', with force'}: {breakGlass.reason}
            </>
          ),
          Digest: <code>{change.digest}</code>,
        }}
      />
    </Panel>
  );
}

function Pipeline({ change: { pipeline, action } }: { change: ChangeView }): VNode | null {
  if (!pipeline || action.kind !== 'pipeline') return null;
  const { url, attempt, reportBy, outcome, message, link } = pipeline;
  return (
    <Panel title="Pipeline">
      <Facts
        of={{
          Hook: `${action.hook}${url ? `, at ${url}` : ''}`,
          Parameters: action.parameters && <pre>{JSON.stringify(action.parameters, null, 2)}</pre>,
          Attempt: attempt && <code>{attempt}</code>,
          'Must report by': reportBy && <When at={reportBy} />,
          Reported: outcome && `${capitalised(outcome)}${message ? `: ${message}` : ''}`,
          Run: link && <OutsideLink url={link} />,
        }}
      />
    </Panel>
  );
}

const STEP_STYLES = {
  done: ['check', 'Done'],
  running: ['play', 'Running'],
  toDo: ['ring', 'To do'],
  notDone: ['dash', 'Not done'],
} as const;

function Steps({ change: { steps } }: { change: ChangeView }): VNode | null {
  if (steps.length === 0) return null;
  return (
    <Panel title="Steps">
      <ol class="list steps">
        {steps.map((step) => (
          <li key={step.description}>
            <Icon name={STEP_STYLES[step.state][0]} />
            <span>{capitalised(step.description)}</span>
            <small>{STEP_STYLES[step.state][1]}</small>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

function History({ change: { history } }: { change: ChangeView }): VNode {
  const entries = history.map(({ at, by, event, message, operationId, values }, index) => (
    <li key={index}>
      <div class="row spread">
        <h3>
          {spelledOut(event)} <span class="quiet">by {by}</span>
        </h3>
        <small>
          <When at={at} show="date" />
        </small>
      </div>
      <Message text={message} />
      {values?.map((value) => (
        <Values key={value.path} {...value} />
      ))}
      {operationId && (
        <small>
          Operation <code>{operationId}</code>
        </small>
      )}
    </li>
  ));
  return (
    <Panel title="History" aside="Newest first">
      <ol class="list">{entries.reverse()}</ol>
    </Panel>
  );
}
