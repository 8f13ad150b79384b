import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FreezeEffectView, FreezesView } from '../api/views/freezes.ts';
import { api, post } from './client.ts';
import { Badge } from './parts/badge.tsx';
import { Confirm } from './parts/confirm.tsx';
import { type Answers, SelectorFields, selectorOf, TextField, TimeField } from './parts/form.tsx';
import { Banner, Empty, Heading, Loaded, Panel, Table } from './parts/panel.tsx';
import { When, WholeWords } from './parts/text.tsx';
import { usePoll } from './poll.ts';
import { useSession } from './session.ts';
import { DAY } from './time.ts';
import { counted, selectorText, some } from './words.ts';

const NAMED = 10;

export function FreezesPage(): VNode {
  const { roles, now } = useSession();
  const list = usePoll<FreezesView>(api('freezes'), 30);
  const [dialogOpenedAt, setDialogOpenedAt] = useState<number>();
  const [lifting, setLifting] = useState<string>();
  const [effect, setEffect] = useState<FreezeEffectView>();
  const mayAct = roles.includes('operator');
  const lift = async (name: string): Promise<string> => {
    await post(api(`freezes/${encodeURIComponent(name)}/unfreeze`), {});
    setEffect(undefined);
    return `${name} is lifted.`;
  };
  return (
    <>
      <Heading title="Freezes" note="While a freeze covers a cluster, Tidegate starts nothing on it">
        {mayAct && now !== undefined && (
          <button type="button" class="primary" onClick={() => setDialogOpenedAt(now)}>
            Start a freeze
          </button>
        )}
      </Heading>
      {effect && <NotStopped effect={effect} />}
      <Panel title="Active and coming">
        <Loaded from={list}>
          {({ freezes }) =>
            freezes.length === 0 ? (
              <Empty>
                There is no freeze. Recurring ones go under <code>freezes</code> in the settings.
              </Empty>
            ) : (
              <FreezeTable freezes={freezes} onLift={mayAct ? setLifting : undefined} />
            )
          }
        </Loaded>
      </Panel>
      {dialogOpenedAt !== undefined && (
        <StartFreeze at={dialogOpenedAt} onStarted={setEffect} onClose={() => setDialogOpenedAt(undefined)} />
      )}
      {lifting !== undefined && (
        <Confirm
          title={`Lift ${lifting}?`}
          confirmLabel="Unfreeze"
          onConfirm={() => lift(lifting)}
          onClose={() => setLifting(undefined)}
        >
          <p>Changes that only this freeze holds may start at once.</p>
        </Confirm>
      )}
    </>
  );
}

function FreezeTable({ freezes, onLift }: FreezesView & { onLift: ((name: string) => void) | undefined }): VNode {
  return (
    <Table
      columns={['Freeze', 'State', 'Covers', 'Until', 'Started by', '']}
      rows={freezes.map(({ name, active, selector, clusters, from, until, by, reason, ...rest }) => ({
        key: name,
        cells: [
          <>
            <b>{name}</b>
            {reason && <small>{reason}</small>}
          </>,
          <Badge key="state" of={clusters === 0 ? 'coversNothing' : active ? 'active' : 'coming'} />,
          <>
            <b>{counted(clusters, 'cluster')}</b>
            <p>
              <WholeWords text={selectorText(selector)} />
            </p>
            <Notes {...rest} />
          </>,

          <>
            <When at={until} />
            <small>
              From <When at={from} show="date" />
            </small>
          </>,
          by ?? 'The settings',
          onLift && by !== null && (
            <button type="button" aria-label={`Unfreeze ${name}`} onClick={() => onLift(name)}>
              Unfreeze
            </button>
          ),
        ],
      }))}
    />
  );
}

function Notes({
  holdAks,
  aks,
  warnings,
}: Pick<FreezesView['freezes'][number], 'holdAks' | 'aks' | 'warnings'>): VNode {
  const unprotected = aks?.unprotected ?? [];
  return (
    <>
      {warnings.map(({ message }) => (
        <small key={message}>{message}.</small>
      ))}
      {holdAks && (
        <small>
          {aks ? `Keeps AKS out of ${counted(aks.held, 'cluster')}.` : 'AKS is told to keep out a day ahead.'}
          {aks && aks.pending > 0 && ` ${aks.pending} more will follow.`}
        </small>
      )}
      {unprotected.slice(0, NAMED).map(({ cluster, why }) => (
        <small key={cluster}>
          <strong>Cannot protect {cluster}.</strong> {why}.
        </small>
      ))}
      {unprotected.length > NAMED && <small>And {unprotected.length - NAMED} more: tidegate freeze</small>}
    </>
  );
}

function StartFreeze({
  at,
  onStarted,
  onClose,
}: {
  at: number;
  onStarted: (effect: FreezeEffectView) => void;
  onClose: () => void;
}): VNode {
  const start = async (answer: Answers): Promise<string> => {
    const name = answer('freeze');
    const effect = await post<FreezeEffectView>(api('freezes'), {
      name,
      from: answer('from'),
      until: answer('until'),
      holdAks: answer('holdAks') !== undefined,
      selector: selectorOf(answer),
      reason: answer('reason'),
      replace: answer('replace') !== undefined,
    });
    onStarted(effect);
    return `${name} covers ${counted(effect.clusters, 'cluster')}.`;
  };
  return (
    <Confirm title="Start a freeze" confirmLabel="Freeze" onConfirm={start} onClose={onClose}>
      <p>It starts at once, unless you give a later time. What is already running goes on.</p>
      <div class="fields">
        <TextField label="Name" name="freeze" required maxLength={63} placeholder="incident-4711" />
        <TextField label="Reason (optional)" name="reason" maxLength={500} />
        <TimeField label="From" name="from" />
        <TimeField label="Until" name="until" initially={at + DAY} />
      </div>
      <SelectorFields />
      <label class="check">
        <input type="checkbox" name="holdAks" /> Keep AKS's automatic channels out too, by each cluster's schedules
      </label>
      <label class="check">
        <input type="checkbox" name="replace" /> Replace a freeze of this name, even if this covers less or ends sooner
      </label>
    </Confirm>
  );
}

function NotStopped({ effect: { clusters, running, automatic, replaced } }: { effect: FreezeEffectView }): VNode {
  return (
    <>
      {clusters === 0 && <Banner tone="warn">That freeze covers no cluster. Check what it selects.</Banner>}
      {replaced && replaced.freed.length > 0 && (
        <Banner tone="warn">
          <strong>No longer under this freeze:</strong> {some(replaced.freed)}.
        </Banner>
      )}
      {running.length > 0 && (
        <Banner tone="warn">
          <strong>Already running, and not stopped:</strong>{' '}
          {some(running.map(({ id, cluster }) => `${id} on ${cluster}`))}.
        </Banner>
      )}
      {automatic.length > 0 && (
        <Banner tone="warn">
          <strong>AKS upgrades these by itself, freeze or not:</strong> {some(automatic.map(({ cluster }) => cluster))}.
        </Banner>
      )}
    </>
  );
}
