import type { Instant } from '../../model/base/time.ts';
import { poolsTaking } from '../../model/cluster/cluster.ts';
import { imageFamily } from '../../model/cluster/image.ts';
import type { GoalWave } from '../../model/goal/goal-state.ts';
import type { Goal } from '../../model/goal/goal.ts';
import { countOf, type WaveRule } from '../../model/rollout/rollout.ts';
import { awaitsPromotion } from '../time/waves.ts';
import { reaches } from './measure.ts';
import { type Round, type GoalStanding, WORST_FIRST } from './standing.ts';

// What each of a goal's waves has run, and since when, whichever change brought it.

const MAX_PROOFS = 30;

export interface StandingWave {
  rule: WaveRule;
  standings: GoalStanding[];
}

export function goalWaves(
  goal: Goal,
  waves: readonly StandingWave[],
  { before, rounds, now }: { before: readonly GoalWave[]; rounds: readonly Round[]; now: Instant },
): GoalWave[] {
  return waves.map(({ rule: { name, soakHours }, standings }, position): GoalWave => {
    const later = waves.slice(position + 1).flatMap((wave) => wave.standings);
    // Nobody waits for the last wave.
    const own = later.length > 0 ? standings : [];
    const takingPart = own.filter(({ leftOut }) => !leftOut);
    const counted = takingPart.filter(({ cluster }) => !cluster.stopped);
    const [unwell] = own
      .flatMap((each) => each.unwell ?? [])
      .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
    const known = before.find((wave) => wave.name === name);
    const proofs = proofsOf(goal, known?.proofs ?? [], own, counted, now);
    const latest = rounds.findLast(({ members }) => members.some(({ wave }) => wave === name))?.id;
    // The soak starts again at recovery.
    const soaking = (all: GoalWave['proofs']): GoalWave['proofs'] =>
      unwell?.state === 'unhealthy' ? all.map(({ what }) => ({ what, since: now })) : all;
    return {
      name,
      soakHours,
      proofs: soaking(proofs),
      images: goal.nodeImage
        ? undefined
        : soaking(imagesRun(known?.images ?? [], takingPart.length > 0 ? takingPart : own, now)),
      families: goal.nodeImage ? [...new Set(own.flatMap(imagesOf).map(imageFamily))] : [],
      idle: counted.length === 0,
      unwell,
      unpromoted: rounds.find((round) => isUnpromoted(round, name))?.id,
      watchedRound: later.some((each) => each.isBusy || (each.isShort && !each.leftOut)) ? latest : undefined,
    };
  });
}

/** Since when a wave has run this, or something newer. */
export function provenSince(goal: Goal, { proofs }: GoalWave, wanted: string): Instant | undefined {
  const times = proofs.filter(({ what }) => reaches(goal, what, wanted)).map(({ since }) => since);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function proofsOf(
  goal: Goal,
  known: GoalWave['proofs'],
  all: readonly GoalStanding[],
  counted: readonly GoalStanding[],
  now: Instant,
): GoalWave['proofs'] {
  const running = [...new Set(all.flatMap(runsOf))];
  const isUnread = all.some(({ unknown }) => unknown);
  const kept = known.filter(({ what }) => isUnread || running.some((runs) => reaches(goal, runs, what)));
  // A cluster whose region lacks it cannot have it yet, and holds up no proof.
  const isPending = ({ wants, isSettled, change }: GoalStanding, what: string): boolean =>
    wants.some(
      ({ runs, wanted }) =>
        reaches(goal, wanted, what) && (!reaches(goal, runs, what) || !isSettled || change?.attempt !== undefined),
    );
  const fresh = [...new Set(counted.filter(({ isSettled }) => isSettled).flatMap(runsOf))].filter(
    (what) => !kept.some((each) => each.what === what) && !counted.some((each) => isPending(each, what)),
  );
  return [...kept, ...fresh.map((what) => ({ what, since: now }))].slice(-MAX_PROOFS);
}

/** A pool shows its new image from the start of an upgrade, and counts as running it from the end. */
function imagesRun(known: GoalWave['proofs'], all: readonly GoalStanding[], now: Instant): GoalWave['proofs'] {
  const pools = all.flatMap(({ cluster }) => poolsTaking(cluster, 'image'));
  const shown = new Set(pools.flatMap(({ image, activity }) => (image && activity === 'succeeded' ? image : [])));
  const isUnsettled = pools.some(({ activity }) => activity !== 'succeeded');
  const kept = known.filter(({ what }) => isUnsettled || shown.has(what));
  const awake = all.filter(({ cluster }) => !cluster.stopped).flatMap(imagesOf);
  // A stopped cluster tries nothing, so it speaks for its wave only where no running one has that family.
  const isRun = (image: string): boolean =>
    awake.includes(image) || !awake.some((each) => imageFamily(each) === imageFamily(image));
  const fresh = [...shown].filter((image) => !kept.some(({ what }) => what === image) && isRun(image));
  return [...kept, ...fresh.map((what) => ({ what, since: now }))].slice(-MAX_PROOFS);
}

function runsOf({ wants }: GoalStanding): string[] {
  return wants.map(({ runs }) => runs).filter(Boolean);
}

/** Not `runsOf`, which lacks a pool whose latest image could not be read. */
function imagesOf({ cluster }: GoalStanding): string[] {
  return poolsTaking(cluster, 'image').flatMap(({ image }) => image ?? []);
}

function isUnpromoted({ rollout }: Round, name: string): boolean {
  const waves = rollout?.order?.command === 'cancel' ? [] : (rollout?.waves ?? []);
  return waves.some(
    (wave, index) =>
      wave.name === name && awaitsPromotion(wave) && waves.slice(index + 1).some((each) => countOf(each, 'open') > 0),
  );
}
