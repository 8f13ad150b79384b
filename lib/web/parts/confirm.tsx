import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useSending } from '../sending.ts';
import { useSession } from '../session.ts';
import { type Answers, answersOf } from './form.tsx';
import { Banner } from './panel.tsx';
import { Timed } from './text.tsx';

interface Props {
  title: string;
  confirmLabel: string;
  destructive?: boolean | undefined;
  /** What must be read first has yet to arrive. */
  disabled?: boolean;
  /** Returns the toast's text, if any. If it throws, the dialog stays open with the error and what was typed. */
  onConfirm: (answer: Answers) => Promise<string | undefined>;
  onClose: () => void;
  children: ComponentChildren;
}

export function Confirm({ title, confirmLabel, destructive, disabled, onConfirm, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const { showToast } = useSession();
  const deed = title.replace(/\?$/, '');
  const { busy, problem, send } = useSending(deed);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // The focus goes to the first field, which would scroll past what is to be read first.
    dialog.current?.scrollTo(0, 0);
  }, []);
  useLayoutEffect(() => {
    // Both notes are at the end, which is out of sight when Enter is pressed high up in a long dialog.
    if (busy || problem) dialog.current?.scrollTo(0, dialog.current.scrollHeight);
  }, [busy, problem]);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const answer = answersOf(event.currentTarget);
          send(async () => {
            const toast = await onConfirm(answer);
            // Whoever has closed the dialog may have left the view that shows the reply, too.
            showToast(toast ?? (dialog.current ? '' : `${deed}: done.`));
            dialog.current?.close();
          }, event.currentTarget);
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        {problem && (
          <Banner tone="bad">
            <Timed text={problem} />
          </Banner>
        )}
        {busy && (
          <Banner tone="info" icon="clock">
            <span role="status">It has been sent. Closing this does not take it back.</span>
          </Banner>
        )}
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {busy ? 'Close' : 'Go back'}
          </button>
          <button type="submit" class={destructive ? 'grave' : 'primary'} disabled={disabled} aria-disabled={busy}>
            {confirmLabel}
          </button>
        </div>
      </form>
    </dialog>
  );
}
