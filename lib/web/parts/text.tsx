// Times, links and notices as they are written everywhere.
import type { VNode } from 'preact';
import type { ChangeView } from '../../api/views/views.ts';
import { href } from '../route.ts';
import { useSession } from '../session.ts';
import { dateText, relativeText } from '../time.ts';
import { figure } from '../words.ts';

/** `isPast` is for what has happened, which the page's clock may not have reached when a local run is sped up. */
export function When({
  at,
  show = 'both',
  isPast = false,
}: {
  at: string;
  show?: 'both' | 'date' | 'relative';
  isPast?: boolean;
}): VNode {
  const { now, zone } = useSession();
  const instant = Date.parse(at);
  const date = dateText(instant, zone, now);
  const relative = now === undefined ? undefined : relativeText(isPast ? Math.min(instant, now) : instant, now);
  return (
    <time dateTime={at} title={at.replace(/\.\d+Z$/, 'Z')}>
      <span>{show === 'relative' ? (relative === 'now' ? 'just now' : (relative ?? date)) : date}</span>
      {show === 'both' && relative && (
        <>
          {' '}
          <span class="quiet">({relative})</span>
        </>
      )}
    </time>
  );
}

export function Message({ text }: { text: string }): VNode {
  return (
    <p>
      <Timed text={text} />
    </p>
  );
}

/** Words from Tidegate, with their instants in the viewer's zone, and what they quote in backticks as code. */
export function Timed({ text }: { text: string }): VNode {
  const parts = text.split(/(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z|`[^`]+`)/);
  const shown = (part: string, index: number): VNode | string => {
    if (index % 2 === 0) return part;
    if (part.startsWith('`')) return <code key={index}>{part.slice(1, -1)}</code>;
    return Number.isNaN(Date.parse(part)) ? part : <When key={index} at={part} show="date" />;
  };
  return <>{parts.map(shown)}</>;
}

/** Breaks lines only at spaces, since a name or an option that is cut at its hyphen reads as two. */
export function WholeWords({ text }: { text: string }): VNode {
  const shown = (word: string, index: number): VNode | string =>
    word.includes('-') ? (
      <span key={index} class="whole">
        {word}
      </span>
    ) : (
      word
    );
  return <>{text.split(/( )/).map(shown)}</>;
}

/** A follow-up is shown with the change that it follows. */
export function changeHref(id: string, cluster?: string): string {
  return href({ change: id.replace(/\+.*/, ''), cluster });
}

export function ChangeLink({ id, clusterId }: { id: string; clusterId?: string | undefined }): VNode {
  return (
    <a class="name" href={changeHref(id, clusterId)}>
      {id}
    </a>
  );
}

export function ClusterLink({ cluster, clusterId }: { cluster: string; clusterId: string }): VNode {
  return (
    <a class="subtle" href={href({ cluster: clusterId })}>
      {cluster}
    </a>
  );
}

/** A URL from outside Tidegate becomes a link only if it is https. */
export function OutsideLink({ url }: { url: string }): VNode {
  return url.startsWith('https://') ? (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {url}
    </a>
  ) : (
    <span>{url}</span>
  );
}

/** A command that ends a remedy is set apart, so that it can be copied. */
export function Remedy({ remedy, command = '' }: { remedy: string; command?: string | undefined }): VNode {
  return (
    <p class="remedy">
      <Timed text={remedy.slice(0, remedy.length - command.length)} />
      {command && (
        <code>
          <WholeWords text={command} />
        </code>
      )}
    </p>
  );
}

export function Progress({
  of: { total, done, paused, quarantined },
}: {
  of: NonNullable<ChangeView['progress']>;
}): VNode {
  return (
    <span class="progress">
      <progress max={total || 1} value={done} aria-hidden="true" />
      <span>
        {figure(done)} of {figure(total)} nodes
        {paused > 0 && `, ${figure(paused)} paused`}
        {quarantined > 0 && `, ${figure(quarantined)} quarantined`}
      </span>
    </span>
  );
}
