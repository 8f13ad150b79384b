import type { ComponentProps, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Offers, PageCommand } from '../../api/views/offers.ts';
import type { WorkbenchView } from '../../api/views/page.ts';
import type { ChangeView, CommandedView } from '../../api/views/views.ts';
import { api, changePath, post } from '../client.ts';
import { Confirm } from '../parts/confirm.tsx';
import { type Answers, Choice, TextField, TimeField } from '../parts/form.tsx';
import { Banner, Heading } from '../parts/panel.tsx';
import { useSession } from '../session.ts';
import { HOUR } from '../time.ts';
import { counted, spelledOut } from '../words.ts';
import { EXPLANATIONS, type Scope } from './explanations.ts';
import { type Effects, Lines, Outcome } from './outcome.tsx';
import { ApprovalScope, PoolFates } from './review.tsx';

/** The target of a command. */
interface Subject {
  id: string;
  scope: Scope;
  clusterId?: string;
  where: string;
  /** The changes that the page shows. */
  changes?: ChangeView[];
}

interface Asked {
  command: PageCommand;
  subject: Subject;
  offers: WorkbenchView;
  at: number;
}

/** A request's heading with a button for each command on offer, and under it what the last one did. */
export function Commands({
  subject,
  offers,
  ...heading
}: { subject: Subject; offers: WorkbenchView | undefined } & Pick<
  ComponentProps<typeof Heading>,
  'badge' | 'note'
>): VNode {
  const { now } = useSession();
  // The subject is copied when the button is pressed, so that a refresh cannot change what is being confirmed.
  const [asked, setAsked] = useState<Asked>();
  const [effects, setEffects] = useState<Effects>();
  const commands = (Object.keys(EXPLANATIONS) as PageCommand[]).filter((command) => offers?.commands.includes(command));
  return (
    <>
      <Heading title={subject.id} {...heading}>
        {offers &&
          commands.map((command) => (
            <button
              key={command}
              type="button"
              class={isAwaited(command, offers) ? 'primary' : ''}
              onClick={() => setAsked({ command, subject, offers, at: now ?? Date.now() })}
            >
              {EXPLANATIONS[command].name}
            </button>
          ))}
      </Heading>
      {asked && <CommandDialog {...asked} onDone={setEffects} onClose={() => setAsked(undefined)} />}
      {effects && <Outcome effects={effects} onDismiss={() => setEffects(undefined)} />}
    </>
  );
}

/** A commit that would cut the soak short is on offer, but the page does not urge it. */
function isAwaited(command: PageCommand, { flags }: Offers): boolean {
  return command === 'approve' || (command === 'commit' && !flags.includes('early'));
}

async function send(command: PageCommand, { id, scope, clusterId }: Subject, input: object): Promise<Effects> {
  // Break-glass lifts more where it names a cluster.
  const cluster = scope === 'member' && command !== 'promote' ? clusterId : undefined;
  return (await post<CommandedView>(api(`${changePath(id)}/${command}`), { cluster, ...input })).effects;
}

function CommandDialog({
  command,
  subject,
  offers,
  at,
  onDone,
  onClose,
}: Asked & { onDone: (effects: Effects) => void; onClose: () => void }): VNode {
  const [dryRun, setDryRun] = useState<Effects>();
  const { id, scope, where, changes = [] } = subject;
  const { name, always, [scope]: inScope, waiting, destructive, flag: possible } = EXPLANATIONS[command];
  const flag = possible && (possible.name === 'now' || offers.flags.includes(possible.name)) ? possible : undefined;
  const isBreakGlass = command === 'break-glass';
  const sendCommand = async (answer: Answers): Promise<undefined> => {
    const input = {
      reason: answer('reason'),
      ...(command === 'approve' && { digest: offers.review?.digest }),
      ...(command === 'accept' && { code: answer('code') }),
      ...(flag && { [flag.name]: answer(flag.name) !== undefined }),
      ...(isBreakGlass && { until: answer('until') }),
    };
    onDone(await send(command, subject, input));
  };
  return (
    <Confirm
      title={
        command === 'promote'
          ? `Promote ${id} to its next wave?`
          : `${name}${isBreakGlass || command === 'accept' ? ' for' : ''} ${id} on ${where}?`
      }
      confirmLabel={command === 'cancel' ? `Cancel the ${scope === 'rollout' ? scope : 'change'}` : name}
      destructive={destructive}
      disabled={command === 'undo' && !dryRun}
      onConfirm={sendCommand}
      onClose={onClose}
    >
      <p>{always}</p>
      {inScope && <p>{inScope}</p>}
      {waiting && changes.some(({ state, action }) => state === 'waiting' && action.kind !== 'blueGreen') && (
        <p>{waiting}</p>
      )}
      <Stakes command={command} subject={subject} offers={offers} />
      {command === 'accept' && <RiskChoice risks={offers.risks} />}
      {command === 'undo' && <UndoDryRun subject={subject} effects={dryRun} onAnswer={setDryRun} />}
      <TextField
        label={isBreakGlass ? 'Reason' : 'Reason (optional)'}
        name="reason"
        required={isBreakGlass}
        maxLength={500}
      />
      {isBreakGlass && <TimeField label="Until" name="until" initially={at + 4 * HOUR} />}
      {flag && (
        <label class="check">
          <input type="checkbox" name={flag.name} /> {flag.label}
        </label>
      )}
    </Confirm>
  );
}

/** The facts that a command turns on. A rollout's members share their action, so the first stands for all. */
function Stakes({ command, subject: { scope, changes: [change] = [] }, offers }: Omit<Asked, 'at'>): VNode | null {
  if (!change) return null;
  if (command === 'approve')
    return <ApprovalScope change={change} workbench={offers} isRollout={scope === 'rollout'} />;
  return command === 'commit' || command === 'rollback' ? (
    <PoolFates command={command} change={change} review={offers.review} />
  ) : null;
}

function UndoDryRun({
  subject,
  effects,
  onAnswer,
}: {
  subject: Subject;
  effects: Effects | undefined;
  onAnswer: (effects: Effects) => void;
}): VNode {
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    send('undo', subject, { dryRun: true }).then(onAnswer, ({ message }: Error) => setProblem(message));
  }, [subject, onAnswer]);
  if (problem !== undefined)
    return <Banner tone="bad">The dry run failed, so nothing can be undone from here yet. {problem}</Banner>;
  return (
    <div class="preview" aria-live="polite">
      {effects ? (
        <Lines of={{ 'Dry run': effects.did, 'Cannot go back': effects.couldNot }} />
      ) : (
        <p class="quiet">Working out what would go back…</p>
      )}
    </div>
  );
}

function RiskChoice({ risks }: Pick<Offers, 'risks'>): VNode {
  const [chosen, choose] = useState<string | undefined>(risks[0]?.code);
  const { count = 0, items = [] } = risks.find(({ code }) => code === chosen) ?? {};
  const more = count > items.length ? [`And ${counted(count - items.length, 'further cluster')}`] : [];
  return (
    <>
      <Choice
        label="Risk"
        name="code"
        options={Object.fromEntries(risks.map(({ code }) => [code, spelledOut(code)]))}
        value={chosen}
        onChoose={choose}
      />
      <div class="preview">
        <Lines of={{ 'You accept': [...items, ...more] }} />
      </div>
    </>
  );
}
