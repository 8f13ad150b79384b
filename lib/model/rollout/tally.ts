import type { Instant } from '../base/time.ts';
import { type Change, isUnfinished, type WavePosition } from '../change/change.ts';
import { countOf, outcomeOf, type Rollout, type Wave } from './rollout.ts';

// What a member tells its rollout's row, beyond how it ended.
const MAX_REASONS = 10;

const SIGNALS = {
  none: ' ',
  stopped: 'p',
  unwritten: 'n',
  healthy: 'h',
  /** Healthy when last checked, and asked to check again. */
  asked: 'H',
  settling: 's',
  unhealthy: 'u',
  unknown: '?',
} as const;
export type Signal = keyof typeof SIGNALS;

export function countSignals({ signals = '' }: Wave, ...kinds: Signal[]): number {
  return kinds.reduce((sum, kind) => sum + signals.split(SIGNALS[kind]).length - 1, 0);
}

/** What the first few members with this signal say of it. */
export function reasonsOf({ signals = '', reasons = {} }: Wave, kind: Signal): string[] {
  return Object.entries(reasons).flatMap(([index, reason]) =>
    signals[Number(index)] === SIGNALS[kind] ? [reason] : [],
  );
}

/** The unfinished members that later waves wait for. One whose cluster is stopped catches up when it is started. */
export function countPending(wave: Wave): number {
  return countOf(wave, 'open') - countSignals(wave, 'stopped');
}

export function hasWritten(wave: Wave): boolean {
  return countOf(wave, 'succeeded') > countSignals(wave, 'unwritten');
}

/** All that the row keeps of a member. The row is written only when this differs, so a step's start is not in it. */
export function reportOf(change: Change): string {
  const signal = signalOf(change);
  return [outcomeOf(change), signal, reasonOf(change, signal), change.health?.recoveredAt].join();
}

/** The rollout with one member's report recorded. */
export function withOutcome(rollout: Rollout, change: Change, { wave: position, index }: WavePosition): Rollout {
  return {
    ...rollout,
    waves: rollout.waves.map((wave, each) => (each === position ? withMember(wave, change, index, rollout) : wave)),
  };
}

/** Undefined if it has started already. */
export function withWaveStarted(rollout: Rollout, position: number, at: Instant): Rollout | undefined {
  const wave = rollout.waves[position];
  return wave && wave.startedAt === undefined
    ? { ...rollout, waves: rollout.waves.with(position, { ...wave, startedAt: at }) }
    : undefined;
}

export function withRecheckAsked(wave: Wave, at: Instant): Wave {
  return { ...wave, signals: wave.signals?.replaceAll(SIGNALS.healthy, SIGNALS.asked), recheck: { at } };
}

export function isAsked({ wavePosition }: Pick<Change, 'wavePosition'>, rollout: Rollout | undefined): boolean {
  return (
    wavePosition !== undefined && rollout?.waves[wavePosition.wave]?.signals?.[wavePosition.index] === SIGNALS.asked
  );
}

export function owesRecheck(change: Change, rollout: Rollout | undefined): boolean {
  const askedAt = rollout?.waves[change.wavePosition?.wave ?? 0]?.recheck?.at ?? 0;
  return isAsked(change, rollout) && (change.watch?.checkedAt ?? 0) < askedAt;
}

function withMember(wave: Wave, change: Change, index: number, { followUpOf }: Rollout): Wave {
  const { watch, health, state, releasedAt, finishedAt = 0, images = [] } = change;
  const put = (letters: string, letter: string): string => letters.slice(0, index) + letter + letters.slice(index + 1);
  const own = signalOf(change);
  const checkedAt = watch?.checkedAt ?? 0;
  const isBehind = own === 'healthy' && wave.recheck && !wave.recheck.doneAt && checkedAt < wave.recheck.at;
  const signals = put((wave.signals ?? '').padEnd(wave.outcomes.length), SIGNALS[isBehind ? 'asked' : own]);
  const reason = reasonOf(change, own);
  const others = Object.entries(wave.reasons ?? {}).filter(([each]) => Number(each) !== index);
  const hasProved = state === 'succeeded' && releasedAt !== undefined;
  // A follow-up that finds its image in place soaks from when that came, whichever change brought it.
  const found = followUpOf ? images.map(({ since }) => since) : [];
  const soaksFrom = Math.max(wave.lastSuccessAt ?? 0, hasProved ? finishedAt : 0, health?.recoveredAt ?? 0, ...found);
  return {
    ...wave,
    outcomes: put(wave.outcomes, outcomeOf(change)),
    signals,
    reasons: Object.fromEntries(
      [...(reason ? [[String(index), reason] as const] : []), ...others].slice(0, MAX_REASONS),
    ),
    ...withImagesOf(change, wave, followUpOf),
    lastSuccessAt: soaksFrom || undefined,
    recheck: answered(wave.recheck, signals, checkedAt),
  };
}

function withImagesOf(
  { state, releasedAt, done, images = [] }: Change,
  wave: Wave,
  followUpOf?: string,
): Partial<Wave> {
  const list = releasedAt !== undefined || followUpOf ? 'images' : 'found';
  const had = state === 'succeeded' ? [...done, ...images].flatMap(({ image }) => image ?? []) : [];
  return had.length > 0 ? { [list]: [...new Set([...(wave[list] ?? []), ...had])] } : {};
}

function answered(recheck: Wave['recheck'], signals: string, at: Instant): Wave['recheck'] {
  return !recheck || recheck.doneAt || signals.includes(SIGNALS.asked)
    ? recheck
    : { ...recheck, doneAt: Math.max(recheck.at, at) };
}

function signalOf(change: Change): Signal {
  const { watch, health, blockers, state, releasedAt } = change;
  const watched = watch && health?.state;
  if (watched === 'unhealthy' || watched === 'unknown') return watched;
  if (isUnfinished(change))
    return state === 'held' && blockers.some(({ code }) => code === 'ClusterStopped') ? 'stopped' : 'none';
  return watched ?? (state === 'succeeded' && releasedAt === undefined ? 'unwritten' : 'none');
}

function reasonOf({ cluster, health }: Change, signal: Signal): string | undefined {
  if (signal !== 'unhealthy' && signal !== 'unknown' && signal !== 'settling') return undefined;
  return [cluster, health?.reasons[0]].filter(Boolean).join(': ').slice(0, 300);
}
