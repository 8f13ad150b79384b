import type { Instant } from '../base/time.ts';
import type { Intervention } from '../change/change.ts';
import type { HealthState } from '../change/health.ts';
import type { Warning } from '../change/notice.ts';
import type { TalliedState } from '../rollout/rollout.ts';

/** What the passes of a goal's changes need to know of it. Each snapshot brings it up to date. */
export interface GoalState {
  /** The last number that a round's id had. */
  round: number;
  latest?: string | undefined;
  openedAt?: Instant | undefined;
  /** The rounds that have a member which is unfinished, watched, or not yet in `GoalMemory`. */
  open: string[];
  suspension?: Intervention | undefined;
  waves: GoalWave[];
}

/** A wave of the settings, as far as the goal selects its clusters. */
export interface GoalWave {
  name: string;
  soakHours: number;
  /** The images, versions or configuration that its clusters have all had, and since when. */
  proofs: { what: string; since: Instant }[];
  /** For a goal that is not about images: those that its clusters run, since its rounds may bring one too. */
  images?: GoalWave['proofs'] | undefined;
  /** The families of its clusters' images. */
  families: string[];
  /** Each of its clusters is stopped or left out, so no round will prove anything there. */
  idle: boolean;
  /** Its worst cluster, after a change of any request. */
  unwell?: { state: Exclude<HealthState, 'healthy'>; cluster: string; id: string } | undefined;
  /** The round that awaits its promotion. */
  unpromoted?: string | undefined;
  /** Its latest round, while a later wave has work. That round's members here stay watched. */
  watchedRound?: string | undefined;
}

/** What a goal remembers of each cluster, by cluster key. */
export interface GoalMemory {
  /** The digest of the goal that it is about. An edited goal starts afresh. */
  asked: string;
  endings: Record<string, Ending>;
  /** The clusters that have been seen to meet a configuration goal. */
  had: string[];
}

/** How a cluster's last change of the goal ended, or why it could not be given one. */
export interface Ending {
  round: string;
  state: Exclude<TalliedState, 'unfinished'> | 'refused';
  /** What the goal wanted of the cluster then. It is left out until that differs. */
  target: string;
  refusal?: string | undefined;
}

/** On a round's request. */
export interface RoundOf {
  goal: string;
  asked: string;
  /** What it is to bring to each member, in the order of the members. */
  targets: string[];
  /** The keys of the members that had the configuration and lost it. */
  drifted: string[];
}

/** Who meets a goal, and why the others do not. The last of each day is kept. */
export interface GoalReport {
  at: Instant;
  /** What the goal asks, in words. */
  asks: string;
  round: string | undefined;
  /** ARM ids. */
  met: string[];
  behind: Lag[];
  warnings?: Warning[] | undefined;
}

export interface Lag {
  clusterId: string;
  /** A blocker's code, or one of the goal's own. */
  code: string;
  why: string;
  command?: string | undefined;
  needsPerson: boolean;
  /** The close of the window in which it should be met. */
  by?: Instant | undefined;
}

export function roundId(goal: string, round: number): string {
  return `${goal}-${round}`;
}

export const NO_ROUNDS: GoalState = { round: 0, open: [], waves: [] };
