import * as z from 'zod';
import type { Change, ChangeState } from '../change/change.ts';
import { imageFamily, isNewerImage } from '../cluster/image.ts';
import { type Selectable, selectorSchema, selects } from './selector.ts';
import type { Instant } from '../base/time.ts';

export const waveSchema = z.strictObject({
  name: z.string().min(1).max(63),
  selector: selectorSchema,
  soakHours: z.number().min(0).max(8784).default(0),
  promote: z.enum(['auto', 'manual']).default('auto'),
});

export type WaveRule = z.output<typeof waveSchema>;

/**
 * One letter for each member, so that 5,000 of them are one small row. Held, running and waiting share one, or every
 * release would have to write that row.
 */
export const OUTCOMES = {
  open: '-',
  succeeded: 's',
  failed: 'f',
  expired: 'x',
  rolledBack: 'r',
  cancelled: 'c',
  superseded: 'u',
} as const;

/** A change's state as a rollout counts it, with the unfinished states as one. */
export type TalliedState = Exclude<keyof typeof OUTCOMES, 'open'> | 'unfinished';

export interface Wave {
  name: string;
  soakHours: number;
  promote?: 'manual' | undefined;
  outcomes: string;
  /** One of `SIGNALS` for each member. */
  signals?: string | undefined;
  /** By member, for the first few that are not healthy. */
  reasons?: Record<string, string> | undefined;
  /** The waves of the settings just before it in which the rollout has no member. */
  leftOut?: string[] | undefined;
  /** It is the rollout's first, and no wave before it selects any enrolled cluster. */
  followsNone?: boolean | undefined;
  startedAt?: Instant | undefined;
  /** When its soak starts: the last success that needed a write, or the last recovery. */
  lastSuccessAt?: Instant | undefined;
  promotedAt?: Instant | undefined;
  /** When its watched members were last asked to check their health afresh, and when all had. */
  recheck?: { at: Instant; doneAt?: Instant | undefined } | undefined;
  /** The node images that its members went to. */
  images: string[];
  /** Those that members which needed no write already had. This rollout has neither soaked nor watched them. */
  found?: string[] | undefined;
}

/** What a rollout's members need to know of each other. Its waves are fixed when it is submitted, and none is empty. */
export interface Rollout {
  /** Whether every member's change has been created. No member starts before that. */
  fannedOut: boolean;
  waves: Wave[];
  /** The last `cancel`, `suspend` or `resume` of the whole. It is one write, however many members there are, and each follows it at its next pass. */
  order?: RolloutOrder | undefined;
  followUps?: FollowUp[] | undefined;
  /** For a follow-up: the id of the rollout that waits for it. */
  followUpOf?: string | undefined;
}

/** A rollout of its own, which gives these earlier waves an image that came out after their turn. */
export interface FollowUp {
  id: string;
  image: string;
  waves: string[];
}

/** The rollouts whose rows its members need besides: the one that it follows up, and its follow-ups for the newest images. */
export function linkedRollouts({ followUpOf, followUps = [] }: Rollout): string[] {
  const isOutdated = ({ image }: FollowUp): boolean =>
    followUps.filter((other) => imageFamily(other.image) === imageFamily(image) && isNewerImage(other.image, image))
      .length > 2;
  return followUpOf ? [followUpOf] : followUps.filter((each) => !isOutdated(each)).map(({ id }) => id);
}

export interface RolloutOrder {
  number: number;
  command: 'cancel' | 'suspend' | 'resume';
  by: string;
  at: Instant;
  reason?: string | undefined;
  abort?: boolean | undefined;
}

/** Each cluster belongs to the first wave that selects it, and the rest to a last. */
export function intoWaves<Member extends Selectable>(
  clusters: readonly Member[],
  rules: readonly WaveRule[],
): { rule: WaveRule; clusters: Member[] }[] {
  const all = [
    ...rules,
    { name: rules.length > 0 ? 'the rest' : 'all', selector: {}, soakHours: 0, promote: 'auto' as const },
  ];
  const byRule = Map.groupBy(clusters, (cluster) => all.find(({ selector }) => selects(selector, cluster)));
  return all.map((rule) => ({ rule, clusters: byRule.get(rule) ?? [] })).filter((wave) => wave.clusters.length > 0);
}

/** What a member merely had counts only where the rollout brought no image of that family. */
export function imagesTried({ images, found = [] }: Wave): string[] {
  const families = new Set(images.map(imageFamily));
  return [...images, ...found.filter((image) => !families.has(imageFamily(image)))];
}

export function outcomeOf({ state }: Pick<Change, 'state'>): string {
  return state === 'held' || state === 'running' || state === 'waiting' ? OUTCOMES.open : OUTCOMES[state];
}

/** Each member's state, in the order of the members. */
export function talliedStates({ waves }: Rollout): TalliedState[] {
  const states = new Map(
    Object.entries(OUTCOMES).map(([state, letter]) => [
      letter as string,
      (state === 'open' ? 'unfinished' : state) as TalliedState,
    ]),
  );
  return waves.flatMap(({ outcomes }) => outcomes.split('').map((letter) => states.get(letter) ?? 'unfinished'));
}

export function countOf({ outcomes }: Wave, outcome: keyof typeof OUTCOMES): number {
  return outcomes.split(OUTCOMES[outcome]).length - 1;
}

/** How many of a wave's members are in each state. States with none are left out. */
export function stateCounts(wave: Wave): Partial<Record<TalliedState, number>> {
  const outcomes = Object.keys(OUTCOMES) as (keyof typeof OUTCOMES)[];
  const counts = outcomes.map((each) => [each === 'open' ? 'unfinished' : each, countOf(wave, each)] as const);
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

/** The endings that count towards `maxFailures`. */
const FAILURES = ['failed', 'expired', 'rolledBack'] as const;

export function isFailure({ state }: { state: ChangeState | TalliedState | undefined }): boolean {
  return FAILURES.some((each) => each === state);
}

export interface Halt {
  cause: 'failures' | 'superseded';
  why: string;
}

/** Why a rollout may not go on, if it may not. */
export function haltOf({ waves }: Rollout, maxFailures: number): Halt | undefined {
  const failuresIn = (wave: Wave): number => FAILURES.reduce((sum, outcome) => sum + countOf(wave, outcome), 0);
  const failures = waves.reduce((sum, wave) => sum + failuresIn(wave), 0);
  if (failures > maxFailures) {
    const why = `${failures} of its changes failed, expired or were rolled back, and limits.maxFailures is ${maxFailures}`;
    return { cause: 'failures', why };
  }
  const allFailed = waves.find(
    (wave) => failuresIn(wave) > 0 && countOf(wave, 'open') + countOf(wave, 'succeeded') === 0,
  );
  if (allFailed) return { cause: 'failures', why: `nothing succeeded in its wave ${allFailed.name}` };
  // Cancelling a member means that an operator chose to go on without that cluster. Superseding its change does not.
  const firstOpen = waves.findIndex((wave) => countOf(wave, 'open') > 0);
  const skipped = waves.find((wave, each) => each < firstOpen && countOf(wave, 'superseded') === wave.outcomes.length);
  return (
    skipped && {
      cause: 'superseded',
      why: `all of its wave ${skipped.name} was superseded, so that wave has not tried it`,
    }
  );
}
