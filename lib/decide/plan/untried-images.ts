// AKS always takes the latest image, which may have come out since the earlier waves tried theirs.
import { HOUR, type Instant } from '../../model/base/time.ts';
import type { Step } from '../../model/change/step.ts';
import { findPool } from '../../model/cluster/cluster.ts';
import { imageFamily, isNewerImage } from '../../model/cluster/image.ts';
import type { GoalWave } from '../../model/goal/goal-state.ts';
import { currentGoal, imageGoalOf } from '../../model/goal/goal.ts';
import { imagesTried } from '../../model/rollout/rollout.ts';
import { hasWritten } from '../../model/rollout/tally.ts';
import type { GateContext } from '../context.ts';
import { earlierGoalWaves, soakEnd } from '../time/waves.ts';
import { poolsGettingImage } from './effect.ts';

/** An image that a step would bring, and the earlier waves to which this rollout has not given it. */
export interface Untried {
  image: string;
  /** `soakEnd` is set for a goal's wave that has the image from elsewhere. */
  waves: { name: string; soakEnd?: Instant | undefined }[];
  /** The older ones of its family that they have had. */
  tried: string[];
  /** A follow-up before this would bring it to a wave while an earlier one still soaks it. */
  followUpFrom: Instant;
}

interface EarlierWave {
  name: string;
  images: string[];
  /** Set if its goal knows more of it than the round does. */
  ofGoal?: GoalWave;
  /** Otherwise, when its soak in the rollout ends. */
  soakEnd?: Instant;
}

export function untriedImages(steps: readonly Step[], context: GateContext): Untried[] {
  const earlier = earlierWavesOf(context);
  if (earlier.length === 0) return [];
  return [...new Set(steps.flatMap((step) => imagesBrought(step, earlier, context)))].flatMap((image) => {
    const kin = ({ images }: EarlierWave): string[] =>
      images.filter((each) => imageFamily(each) === imageFamily(image));
    const isOlder = (other: string): boolean => isNewerImage(image, other);
    const behind = earlier.filter((wave) => kin(wave).length > 0 && (wave.ofGoal ?? kin(wave).every(isOlder)));
    const waves = behind.map(({ name, ofGoal }) => ({ name, soakEnd: ofGoal && soakEndOf(image, ofGoal) }));
    const tried = [...new Set(behind.flatMap(kin))].filter(isOlder);
    const last = earlier.findLastIndex(
      (wave) => wave.ofGoal && behind.includes(wave) && soakEndOf(image, wave.ofGoal) === undefined,
    );
    const soaks = earlier
      .slice(0, Math.max(last, 0))
      .map((wave) => (wave.ofGoal ? soakEndOf(image, wave.ofGoal) : behind.includes(wave) ? 0 : wave.soakEnd) ?? 0);
    return behind.length > 0 ? [{ image, waves, tried, followUpFrom: Math.max(0, ...soaks) }] : [];
  });
}

export function isAtLeast(image: string, wanted: string): boolean {
  return imageFamily(image) === imageFamily(wanted) && !isNewerImage(wanted, image);
}

function earlierWavesOf(context: GateContext): EarlierWave[] {
  const { change, cluster, rollouts, settings } = context;
  const goal = currentGoal(change, settings);
  // An image goal needs no follow-up, since its next round is one. `goalUntried` holds for it.
  if (goal?.nodeImage) return [];
  // Not `earlierWaves`, which break-glass on one member lifts.
  const own = rollouts.get(change.id)?.waves.slice(0, change.wavePosition?.wave ?? 0) ?? [];
  const ofGoal = goal && !imageGoalOf(cluster, settings) ? earlierGoalWaves(goal, context) : [];
  const waves = new Map<string, EarlierWave>(
    ofGoal.map((wave) => [wave.name, { ...wave, images: wave.images?.map(({ what }) => what) ?? [], ofGoal: wave }]),
  );
  for (const wave of own.filter((each) => hasWritten(each) || !waves.has(each.name)))
    waves.set(wave.name, { name: wave.name, images: imagesTried(wave), soakEnd: soakEnd(wave) });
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
  const own = imageFamily(image);
  const families = earlier.flatMap(({ images }) => images.map(imageFamily));
  const withoutRelease = (family: string): string => family.replace(/-(V\d|\d{4})/, '');
  const next = families.find((each) => withoutRelease(each) === withoutRelease(own));
  return families.includes(own) || own.includes('Windows') ? image : image.replace(own, next ?? own);
}

function soakEndOf(image: string, { images = [], soakHours }: GoalWave): Instant | undefined {
  const times = images.filter(({ what }) => isAtLeast(what, image)).map(({ since }) => since);
  return times.length > 0 ? Math.min(...times) + Math.round(soakHours * HOUR) : undefined;
}
