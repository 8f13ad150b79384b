import { digest } from '../../model/base/digest.ts';
import { type Instant, iso } from '../../model/base/time.ts';
import { type Blocker, remedyBy, traitsOf } from '../../model/change/blocker.ts';
import type { Change } from '../../model/change/change.ts';
import { named, type Warning } from '../../model/change/notice.ts';
import type { Step } from '../../model/change/step.ts';
import {
  countOf,
  type FollowUp,
  isFailure,
  stateCounts,
  type TalliedState,
  type Wave,
} from '../../model/rollout/rollout.ts';
import { countPending, countSignals } from '../../model/rollout/tally.ts';
import type { GateContext } from '../context.ts';
import { MISSED_FOR_IMAGES } from '../notify/missed-windows.ts';
import { isAtLeast, type Untried, untriedImages } from '../plan/untried-images.ts';
import { soakEnd } from '../time/waves.ts';

const UNWELL = 'is not known to be healthy with it';
const UNTAKEN = 'has failed to take it, or was cancelled or stopped';

export function imageNotSoaked(context: GateContext): Blocker | undefined {
  const { change, plan } = context;
  const said = unaccepted([plan.next], context).flatMap((untried) => {
    const pending = whatIsPending(untried, context);
    return pending ? [{ untried, ...pending }] : [];
  });
  if (said.length === 0) return undefined;
  return {
    code: 'ImageNotSoaked',
    message: said.map(({ untried, state }) => `${describe(untried)}. ${state}`).join('. '),
    risks: said.map(({ untried }) => digest(untried.image)),
    ...(said.every(({ until }) => until) && { until: Math.max(...said.map(({ until = 0 }) => until)) }),
    waitsFor: said.flatMap(({ followUp }) => followUp ?? []),
    ...(said.some(({ isStuck }) => isStuck) && { isStuck: true }),
    ...remedyBy(`${said[0]?.remedy}. To take it untried`, `tidegate accept ${change.id} ImageNotSoaked`),
  };
}

/** Where the rule or a person has let it go. */
export function imageUntried(context: GateContext): Warning | undefined {
  const taken = imageNotSoaked(context)
    ? []
    : untriedImages([context.plan.next], context).filter((each) => whatIsPending(each, context));
  return taken.length > 0 ? { code: 'ImageNotSoaked', message: taken.map(describe).join('. ') } : undefined;
}

/** The follow-ups that a held change's steps call for. None while it may never go, since each reimages the earlier waves. */
export function followUpsWanted(context: GateContext): FollowUp[] {
  const { change, rollouts, now } = context;
  const isIdle = (blocker: Blocker): boolean =>
    traitsOf(blocker).clearedBy === 'person' || ['EarlierWave', 'NotBefore', 'ShadowMode'].includes(blocker.code);
  if (!takesFollowUp(change) || change.blockers.some(isIdle)) return [];
  return unaccepted(context.plan.steps, context).flatMap(({ image, waves, followUpFrom }) => {
    const lacking = waves
      .filter(({ soakEnd: ends, isIdle: isOut }) => ends === undefined && !isOut)
      .map(({ name }) => name)
      .filter((name) => !rollouts.get(followUpFor(image, name, context)?.id ?? '')?.fannedOut);
    const id = `${change.id.slice(0, 48)}-image-${digest(JSON.stringify([change.id, image, lacking])).slice(0, 6)}`;
    return lacking.length > 0 && now >= followUpFrom ? [{ id, image, waves: lacking }] : [];
  });
}

/** Whether `ImageNotSoaked` needs a person. It may still clear by itself. */
export function isStuckOnImage(change: Change): boolean {
  if (change.blockers.some(({ isStuck }) => isStuck)) return true;
  return !takesFollowUp(change) || (change.missedWindows?.count ?? 0) >= MISSED_FOR_IMAGES;
}

/** A follow-up reimages in place, which is what a blue-green change was chosen to avoid. */
function takesFollowUp({ action }: Change): boolean {
  return action.kind !== 'blueGreen';
}

function unaccepted(steps: readonly Step[], context: GateContext): Untried[] {
  const { change, rules } = context;
  const untried = rules.newerImage === 'go' ? [] : untriedImages(steps, context);
  return untried.filter(({ image }) => !change.accepted?.includes(digest(image)));
}

function followUpFor(image: string, wave: string, { change, rollouts }: GateContext): FollowUp | undefined {
  return rollouts.get(change.id)?.followUps?.find((each) => each.image === image && each.waves.includes(wave));
}

interface Pending {
  state: string;
  remedy: string;
  /** Set if only a soak is left. */
  until?: Instant | undefined;
  isStuck?: boolean;
  followUp?: string;
}

/** Undefined once each of those waves has soaked the image. */
function whatIsPending({ image, waves }: Untried, context: GateContext): Pending | undefined {
  if (!takesFollowUp(context.change))
    return { state: 'No follow-up gives it to them', remedy: 'Cancel it, and replace their pools again first' };
  const remedy = 'It goes once they have soaked it';
  const pending = waves.flatMap(({ name, soakEnd: ends, isIdle }): Pending[] => {
    const id = followUpFor(image, name, context)?.id ?? '';
    const wave = context.rollouts.get(id)?.waves.find((each) => each.name === name);
    if (!wave && ends === undefined && isIdle)
      return [{ state: `Each cluster of wave ${name} is stopped or left out`, remedy, isStuck: true }];
    if (!wave && ends === undefined) return [{ state: 'A follow-up is to give it to them', remedy }];
    if (!wave || (ends !== undefined && countOf(wave, 'cancelled') === wave.outcomes.length))
      return ends !== undefined && context.now < ends
        ? [{ state: `Wave ${name} soaks it until ${iso(ends)}`, remedy, until: ends }]
        : [];
    const state = trialOf(image, wave, context.now);
    if (!state) return [];
    return [
      {
        state: `Under ${id}, wave ${name} ${state}`,
        remedy: `To see how that stands: tidegate show ${id}`,
        until: trialOf(image, wave, soakEnd(wave)) ? undefined : soakEnd(wave),
        isStuck: [UNWELL, UNTAKEN].includes(state),
        followUp: id,
      },
    ];
  });
  const [first] = pending;
  return first && { ...first, until: pending.length === 1 ? first.until : undefined };
}

function trialOf(image: string, wave: Wave, now: Instant): string | undefined {
  const hasIt = wave.images.some((each) => isAtLeast(each, image));
  const hasFailed = Object.keys(stateCounts(wave)).some((state) => isFailure({ state: state as TalliedState }));
  if (countSignals(wave, 'unhealthy', 'unknown') > 0) return UNWELL;
  if (countPending(wave) > 0) return 'is still to take it';
  if (hasFailed || !hasIt) return UNTAKEN;
  if (now < soakEnd(wave)) return `soaks it until ${iso(soakEnd(wave))}`;
  return countSignals(wave, 'settling') > 0 ? 'is still settling' : undefined;
}

function describe({ image, waves, tried }: Untried): string {
  const older = tried.length > 0 ? `, and wave ${named(waves.map(({ name }) => name))} tried ${named(tried)}` : '';
  return `It would go to ${image}${older}`;
}
