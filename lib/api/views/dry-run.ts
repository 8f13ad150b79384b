import type * as z from 'zod';
import type { DryRunResult } from '../../decide/dry-run/result.ts';
import { shownBlockers } from '../../decide/queries/outlook.ts';
import { traitsOf } from '../../model/change/blocker.ts';
import { worstImpact } from '../../model/change/impact.ts';
import { counted, named } from '../../model/change/notice.ts';
import type { Basis } from '../../model/change/preflight.ts';
import { iso, isoOrNull } from '../../model/base/time.ts';
import type { Wave } from '../../model/rollout/rollout.ts';
import type { DryRun } from '../../reconcile/ask/dry-run.ts';
import type { Gate } from '../../reconcile/ask/gate.ts';
import type * as ofChanges from '../openapi/change-replies.ts';

const MAX_EXAMPLES = 10;

type Accepted = Extract<DryRun, { kind: 'accepted' }>;
type Member = Accepted['members'][number] & { name: string };

/** Of some members. The dates leave out those that have none, and are null if none has one. */
type Totals = Pick<ForecastView, 'clusters' | 'nodes' | 'undated' | 'startsAt' | 'finishesAt'>;

/** One code, how many clusters it concerns, and what it says of the first few. */
export type Reason = ForecastView['blockers'][number];

export type DryRunView = z.output<typeof ofChanges.dryRun>;
export type ForecastView = Extract<DryRunView, { outcome: 'accepted' }>;
export type GateView = z.output<typeof ofChanges.gate>;

export function gateView({ cluster, pool, now, blockers, warnings, openUntil, nextChanceAt }: Gate): GateView {
  const times = { now: iso(now), openUntil: isoOrNull(openUntil), nextChanceAt: isoOrNull(nextChanceAt) };
  return {
    cluster,
    pool: pool ?? null,
    open: blockers.length === 0,
    ...times,
    blockers: shownBlockers(blockers),
    warnings,
  };
}

export function forecastView({ request: { action, target }, now, waves, members: all }: Accepted): ForecastView {
  // A member goes by its ARM id if another has the same name.
  const namesakes = Map.groupBy(all, ({ cluster }) => cluster.name.toLowerCase());
  const members = all
    .map((member) => {
      const { name, id } = member.cluster;
      return { ...member, name: namesakes.get(name.toLowerCase())?.length === 1 ? name : id };
    })
    .sort((a, b) => a.result.track.wave - b.result.track.wave);
  return {
    outcome: 'accepted',
    now: iso(now),
    impact: worstImpact(members.map(({ result }) => result.impact)),
    ...totals(members),
    waves: waves.map(({ name, soakHours }, index) => ({
      name,
      soakHours,
      ...totals(members.filter(({ result }) => result.track.wave === index)),
    })),
    blockers: reasons(members, (member) =>
      shownBlockers(member.result.blockers, whyNoDate(member) && 'it has no date'),
    ),
    warnings: reasons(members, ({ result }) => result.warnings),
    noDate: reasons(members, (member) => [whyNoDate(member) ?? []].flat()),
    assumptions: [...clearances(members, waves), ...durations(members), ...sources(members)],
    deletes:
      action.kind === 'blueGreen'
        ? { pool: target.pool ?? '', replacedBy: action.greenPool, commit: action.commit }
        : null,
    members: members.map((member) => {
      const { impact, nodes, minutes, blockers, track } = member.result;
      const { startsAt, finishesAt } = totals([member]);
      return {
        cluster: member.name,
        wave: waves[track.wave]?.name ?? null,
        impact,
        nodes,
        minutes,
        blockers: [...new Set(blockers.map(({ code }) => code))],
        noDate: whyNoDate(member)?.code ?? null,
        startsAt,
        finishesAt,
      };
    }),
  };
}

function totals(members: readonly Member[]): Totals {
  const dated = members.flatMap(({ dates }) => (typeof dates === 'string' ? [] : [dates]));
  return {
    clusters: members.length,
    nodes: members.reduce((sum, { result }) => sum + result.nodes, 0),
    undated: members.length - dated.length,
    startsAt: dated.length > 0 ? iso(Math.min(...dated.map(({ startsAt }) => startsAt))) : null,
    finishesAt: dated.length > 0 ? iso(Math.max(...dated.map(({ finishesAt }) => finishesAt))) : null,
  };
}

function whyNoDate({ result, dates }: Member): DryRunResult['undated'] {
  if (typeof dates !== 'string') return undefined;
  if (result.undated) return { code: result.undated.code, message: result.undated.message };
  return dates === 'expires'
    ? { code: 'ExpiresFirst', message: 'It would expire before its turn, which counts towards limits.maxFailures' }
    : {
        code: 'NoChance',
        message: 'Its window, the freezes, the waves and the slots leave it no turn within two years',
      };
}

function reasons(
  members: readonly Member[],
  of: (member: Member) => { code: string; message: string; remedy?: string }[],
): Reason[] {
  const all = members.flatMap((member) => of(member).map((notice) => ({ cluster: member.name, ...notice })));
  return [...Map.groupBy(all, ({ code }) => code)]
    .map(([code, own]) => ({
      code,
      clusters: new Set(own.map(({ cluster }) => cluster)).size,
      examples: own.slice(0, MAX_EXAMPLES).map(({ code: _, ...example }) => example),
    }))
    .sort((a, b) => b.clusters - a.clusters);
}

function clearances(members: readonly Member[], waves: readonly Wave[]): string[] {
  const dated = members.filter(({ dates }) => typeof dates !== 'string');
  const codes = new Set(dated.flatMap(({ result }) => result.blockers.map(({ code }) => code)));
  const cleared = [...codes].filter((code) => traitsOf({ code }).inDryRun !== 'waitedOut');
  const holdsUp = members.some(
    (member) =>
      (whyNoDate(member)?.code ?? 'ClusterStopped') !== 'ClusterStopped' && member.result.track.wave < waves.length - 1,
  );
  const manual = waves.slice(0, -1).flatMap(({ name, promote }) => (promote ? [name] : []));
  return [
    'Nothing fails or turns unhealthy, and no new freeze, pause or other request gets in the way',
    manual.length > 0 && `Somebody promotes wave ${named(manual)} as soon as its soak has ended`,
    cleared.length > 0 && `These are out of the way by each cluster's turn: ${cleared.join(', ')}`,
    dated.some(({ result }) => result.track.queued.length > 0) &&
      'The changes already queued on these clusters go as soon as their own windows allow',
    holdsUp && 'The clusters with no date are cancelled or fixed in time. Until then each holds up every later wave',
  ].filter((line) => line !== false);
}

const GROUNDS: Record<Basis, string> = {
  assumed: 'are a guess, as `minutes` is not set and no release has calibrated the pools',
  configured: 'go by the minutes in the settings',
  calibrated: "go by the pools' earlier releases",
};

function durations(members: readonly Member[]): string[] {
  const byBasis = Map.groupBy(members, ({ result }) => result.basis);
  return [...byBasis].flatMap(([basis, own]) =>
    basis ? [`Durations on ${counted(own.length, 'cluster')} ${GROUNDS[basis]}`] : [],
  );
}

function sources(members: readonly Member[]): string[] {
  const stored = members.flatMap(({ name, snapshot }) => (snapshot ? [{ name, ...snapshot }] : []));
  const times = stored.flatMap(({ readAt }) => readAt ?? []);
  const failures = stored.flatMap(({ name, instead }) =>
    instead
      ? [`${name} (${instead.spentBucket ? "Tidegate's share of Azure's requests is spent" : instead.code})`]
      : [],
  );
  const live = members.length - stored.length;
  return [
    live > 0 && `Read live, with the preflight: ${counted(live, 'cluster')}`,
    failures.length > 0 && `Could not be read live just now: ${named(failures)}`,
    stored.length > 0 &&
      `Taken from the snapshot: ${counted(stored.length, 'cluster')}. Budgets, quota and subnets were not checked, no pool is taken to have the latest image, and durations come from pool sizes and upgrade settings`,
    times.length > 0 && `The oldest of the snapshot's windows and pause labels were read at ${iso(Math.min(...times))}`,
    times.length < stored.length &&
      `The snapshot has not yet read the window and nodes of ${counted(stored.length - times.length, 'cluster')}`,
  ].filter((line) => line !== false);
}
