import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GoalOrderView, GoalsView, GoalView } from '../api/views/goals.ts';
import { type Effects, Outcome } from './change/outcome.tsx';
import { api, post } from './client.ts';
import { Confirm } from './parts/confirm.tsx';
import { type Answers, TextField } from './parts/form.tsx';
import { Banner, Empty, Facts, Heading, Loaded, Panel, Table } from './parts/panel.tsx';
import { ChangeLink, ClusterLink, Message, Remedy, Timed, When } from './parts/text.tsx';
import { usePoll } from './poll.ts';
import { useSession } from './session.ts';
import { capitalised, counted, figure, spelledOut } from './words.ts';

/** The export has every cluster. */
const SHOWN = 50;

const ORDERS = {
  suspend: 'No round opens, and no step of its rounds starts. One that is under way finishes.',
  resume:
    'Its rounds go on. Each cluster that it left out, even after a cancel or an undo, is in its next round again, for the same image, version or configuration.',
};

interface Order {
  command: keyof typeof ORDERS;
  goal: string;
}

export function GoalsPage(): VNode {
  const [on, setOn] = useState('');
  const list = usePoll<GoalsView>(api('goals', { on }), 30);
  const [order, setOrder] = useState<Order>();
  const [effects, setEffects] = useState<Effects>();
  const send = async ({ command, goal }: Order, answer: Answers): Promise<undefined> => {
    const reply = await post<GoalOrderView>(api(`goals/${goal}/${command}`), { reason: answer('reason') });
    setEffects(reply.effects);
  };
  return (
    <>
      <Heading title="Goals" note={on ? `At the end of ${on}, in UTC` : 'As the last snapshot found the fleet'}>
        <label class="row">
          On the day <input type="date" value={on} onChange={({ currentTarget }) => setOn(currentTarget.value)} />
        </label>
        <a class="button" href={api('goals.csv', { on })} download="goals.csv">
          Export
        </a>
      </Heading>
      {effects && <Outcome effects={effects} onDismiss={() => setEffects(undefined)} />}
      <Loaded from={list}>
        {({ goals }) =>
          goals.length === 0 ? (
            <Empty>
              There is no goal. They go under <code>goals</code> in the settings.
            </Empty>
          ) : (
            goals.map((goal) => <Goal key={goal.name} goal={goal} onOrder={on ? undefined : setOrder} />)
          )
        }
      </Loaded>
      {order && (
        <Confirm
          title={`${capitalised(order.command)} the goal ${order.goal}?`}
          confirmLabel={capitalised(order.command)}
          onConfirm={(answer) => send(order, answer)}
          onClose={() => setOrder(undefined)}
        >
          <p>{ORDERS[order.command]}</p>
          <TextField label="Reason (optional)" name="reason" maxLength={500} />
        </Confirm>
      )}
    </>
  );
}

function Goal({ goal, onOrder }: { goal: GoalView; onOrder: ((order: Order) => void) | undefined }): VNode {
  const { name, asks, met, lags, round, metBy, suspension, warnings, unreadable } = goal;
  const { roles } = useSession();
  const commands = [
    ...(suspension ? [] : ['suspend' as const]),
    ...(suspension || lags.some(({ code }) => code === 'LeftOut') ? ['resume' as const] : []),
  ];
  const buttons = onOrder && roles.includes('operator') && (
    <span class="row">
      {commands.map((command) => (
        <button
          key={command}
          type="button"
          aria-label={`${capitalised(command)} ${name}`}
          onClick={() => onOrder({ command, goal: name })}
        >
          {capitalised(command)}
        </button>
      ))}
    </span>
  );
  const total = met + lags.length;
  return (
    <Panel title={name} aside={buttons} tone={suspension || lags.some((lag) => lag.needsPerson) ? 'warn' : undefined}>
      {[
        ...unreadable.map((message) => `It stands still, and this is out of date: ${message}`),
        ...warnings.map(({ message }) => message),
      ].map((message) => (
        <Banner key={message} tone="warn">
          <Timed text={message} />.
        </Banner>
      ))}
      {suspension && (
        <Banner tone="warn" icon="pause">
          <strong>Suspended by {suspension.by}.</strong> {suspension.reason}
        </Banner>
      )}
      <Facts
        of={{
          'Asks for': asks ? capitalised(asks) : 'The next snapshot checks it for the first time',
          'Met by': asks && (total === 0 ? 'It selects no cluster' : `${figure(met)} of ${counted(total, 'cluster')}`),
          'By all': metBy && <When at={metBy} />,
          'Latest round': round && <ChangeLink id={round} />,
        }}
      />
      {lags.length > 0 && <Lags lags={lags} />}
    </Panel>
  );
}

function Lags({ lags }: Pick<GoalView, 'lags'>): VNode {
  const shown = lags.toSorted((a, b) => Number(b.needsPerson) - Number(a.needsPerson)).slice(0, SHOWN);
  return (
    <>
      <Table
        columns={['Behind', 'Why', 'Until']}
        rows={shown.map((lag) => ({
          key: lag.clusterId,
          cells: [
            <ClusterLink key="cluster" {...lag} />,
            <>
              <b>{spelledOut(lag.code)}</b>
              <Message text={lag.why} />
              {lag.command && <Remedy remedy={lag.command} command={lag.command} />}
            </>,
            lag.metBy ? <When key="by" at={lag.metBy} /> : lag.needsPerson ? 'A person acts' : 'No date yet',
          ],
        }))}
      />
      {lags.length > SHOWN && <Empty>And {figure(lags.length - SHOWN)} more, which the export lists.</Empty>}
    </>
  );
}
