// AKS always takes the latest image, which may have come out since the earlier waves tried theirs.
import { HOUR, type Instant } from '../../model/base/time.ts';
import type { Step } from '../../model/change/step.ts';
import { findPool } from '../../model/cluster/cluster.ts';
import { imageFamily, isNewerImage } from '../../model/cluster/image.ts';
import type { GoalWave } from '../../model/goal/goal-state.ts';
import { currentGoal, imageGoalOf } from '../../model/goal/goal.ts';
import { imagesTried, type Wave } from '../../model/rollout/rollout.ts';
import { partsOf } from '../actions/actions.ts';
import type { GateContext } from '../context.ts';
import { provenSince } from '../goals/proofs.ts';
import { earlierGoalWaves, soakEnd } from '../time/waves.ts';
import { poolsGettingImage } from './effect.ts';

/** An image that a step would bring, and the earlier waves to which this rollout has not given it. */
export interface Untried {
  image: string;
  waves: Trial[];
  /** The older ones of its family that they have had. */
  tried: string[];
  /** A follow-up before this would bring it to a wave while an earlier one still soaks it. */
  followUpFrom: Instant;
}

/** How an earlier wave stands with an image. */
interface Trial {
  name: string;
  /** Those of the image's family that it has had. */
  had: string[];
  /** Undefined until it has had the image. */
  soakEnd: Instant | undefined;
  /** The rollout gave it the image, so the rollout's own gates see to its soak and health. */
  isOwn?: boolean;
  /** Each of its clusters is stopped or left out of the goal. */
  isIdle?: boolean;
}

/** As its rollout knows it, and as its goal does, since a goal's canaries may have no part in a round. */
interface EarlierWave {
  name: string;
  own?: Wave;
  ofGoal?: GoalWave;
}

export function untriedImages(steps: readonly Step[], context: GateContext): Untried[] {
  const earlier = earlierWavesOf(context);
  if (earlier.length === 0) return [];
  return [...new Set(steps.flatMap((step) => imagesBrought(step, earlier, context)))].flatMap((image) => {
    const trials = earlier.map((wave) => trialOf(image, wave)).filter(({ had }) => had.length > 0);
    const waves = trials.filter(({ isOwn }) => !isOwn);
    const tried = [...new Set(waves.flatMap(({ had }) => had))].filter((each) => isNewerImage(image, each));
    const lastLacking = trials.findLastIndex((each) => each.soakEnd === undefined);
    const followUpFrom = Math.max(0, ...trials.slice(0, lastLacking + 1).map((each) => each.soakEnd ?? 0));
    return waves.length > 0 ? [{ image, waves, tried, followUpFrom }] : [];
  });
}

export function isAtLeast(image: string, wanted: string): boolean {
  return imageFamily(image) === imageFamily(wanted) && !isNewerImage(wanted, image);
}

function trialOf(image: string, { name, own, ofGoal }: EarlierWave): Trial {
  const isKin = (other: string): boolean => imageFamily(other) === imageFamily(image);
  if (ofGoal && !own?.images.some(isKin)) {
    const { images = [], soakHours, idle } = ofGoal;
    const since = Math.min(...images.filter(({ what }) => isAtLeast(what, image)).map((each) => each.since));
    const had = images.map(({ what }) => what).filter(isKin);
    return { name, had, soakEnd: since < Infinity ? since + Math.round(soakHours * HOUR) : undefined, isIdle: idle };
  }
  const had = own ? imagesTried(own).filter(isKin) : [];
  const isOwn = had.some((each) => isAtLeast(each, image));
  return { name, had, soakEnd: own && isOwn ? soakEnd(own) : undefined, isOwn };
}

function earlierWavesOf(context: GateContext): EarlierWave[] {
  const { change, cluster, rollouts, settings } = context;
  const goal = currentGoal(change, settings);
  // An image goal needs no follow-up, since its next round is one. `goalUntried` holds for it.
  if (goal?.nodeImage) return [];
  const waves = new Map<string, EarlierWave>();
  if (goal && !imageGoalOf(cluster, settings)) {
    const asked = partsOf(change).version ?? change.round?.asked ?? '';
    // `WaveUnproven` holds for a wave that can try nothing, and whoever accepts that has accepted the image too.
    for (const ofGoal of earlierGoalWaves(goal, context))
      if (!ofGoal.idle || provenSince(goal, ofGoal, asked) !== undefined)
        waves.set(ofGoal.name, { name: ofGoal.name, ofGoal });
  }
  // Not `earlierWaves`, which break-glass on one member lifts.
  for (const own of rollouts.get(change.id)?.waves.slice(0, change.wavePosition?.wave ?? 0) ?? [])
    waves.set(own.name, { ...waves.get(own.name), name: own.name, own });
  return [...waves.values()];
}

function imagesBrought(step: Step, earlier: readonly EarlierWave[], { cluster, latestImages }: GateContext): string[] {
  return poolsGettingImage(step, cluster).flatMap((pool) => {
    const read = latestImages.get(pool);
    if (!read?.ok) return [];
    if (step.kind === 'image') return read.value;
    const image = afterUpgrade(read.value, earlier);
    return step.kind === 'version' && image === findPool(cluster, pool)?.image ? [] : image;
  });
}

/** A new Kubernetes version may bring a new release of the OS. It is taken to be the one that the earlier waves got. */
function afterUpgrade(image: string, earlier: readonly EarlierWave[]): string {
  const family = imageFamily(image);
  const withoutRelease = (name: string): string => name.replace(/-(V\d|\d{4})/, '');
  const alike = (images: readonly string[]): string[] =>
    images.map(imageFamily).filter((each) => withoutRelease(each) === withoutRelease(family));
  const families = earlier.flatMap(({ own, ofGoal }) => {
    const tried = alike(own ? imagesTried(own) : []);
    return tried.length > 0 ? tried : alike(ofGoal?.images?.map(({ what }) => what) ?? []);
  });
  return families.includes(family) || family.includes('Windows') ? image : image.replace(family, families[0] ?? family);
}
