import { patchOn } from '../../impact/list-edits.ts';
import { translateRemovals } from '../../impact/removals.ts';
import type { Read } from '../../model/base/failure.ts';
import type { JsonObject } from '../../model/base/json.ts';
import { regionName } from '../../model/cluster/cluster-id.ts';
import { type Cluster, type Pool, poolsTaking, type Provisioned, rollingPools } from '../../model/cluster/cluster.ts';
import { baseImage, imageFamily, isNewerImage } from '../../model/cluster/image.ts';
import { imagesInUse } from '../../model/cluster/node.ts';
import { compareVersions, minorOf, minorsAhead } from '../../model/cluster/version.ts';
import { configurationOf, digestOf, type Goal } from '../../model/goal/goal.ts';
import { hasValues } from '../plan/fields.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';

// Whether a cluster meets a goal, as the snapshot has it.

/** By `offerSource`: a region's versions that are out of preview, or the one latest image of a family there. */
export type Offered = ReadonlyMap<string, Read<string[]>>;

/** One thing that a cluster runs, and what it should. A configuration stands as its goal's digest, or as nothing. */
export interface Want {
  runs: string;
  wanted: string;
}

export interface Measured extends SnapshotCluster {
  wants: Want[];
  /** Why it cannot be told whether it meets the goal. */
  unknown?: { code: 'StateUnknown' | 'VersionUnavailable'; why: string; needsPerson?: boolean } | undefined;
  isShort: boolean;
  /** ARM shows an upgrade's target from its start, so what it shows meanwhile, or after a failure, proves nothing. */
  isSettled: boolean;
  /** Stands for all that is wanted of it. */
  target: string;
}

export function offerSource({ location }: Cluster, pool?: Pool): string {
  return [regionName(location), pool && imageFamily(pool.image ?? '')].join(' ');
}

export function measure(goal: Goal, snapshot: SnapshotCluster, offered: Offered): Measured {
  const { cluster } = snapshot;
  const { wants, unknown } = goal.nodeImage
    ? imagesWanted(snapshot, offered)
    : goal.kubernetesVersion
      ? versionWanted(goal.kubernetesVersion, cluster, offered)
      : configurationWanted(goal, cluster);
  const isUpgrading = ({ activity, provisioningState }: Provisioned): boolean =>
    activity === 'busy' ? /^upgrading/i.test(provisioningState) : activity !== 'succeeded';
  return {
    ...snapshot,
    wants,
    unknown,
    isShort: wants.some(({ runs, wanted }) => !reaches(goal, runs, wanted)),
    isSettled: !(goal.nodeImage ?? goal.kubernetesVersion) || ![cluster, ...rollingPools(cluster)].some(isUpgrading),
    target: [...new Set(wants.map(({ wanted }) => wanted))].sort().join(', '),
  };
}

/** Whether one image, version or configuration is the other, or newer. */
export function reaches(goal: Goal, runs: string, wanted: string): boolean {
  if (goal.kubernetesVersion) return compareVersions(runs, wanted) >= 0;
  return runs === wanted || (imageFamily(runs) === imageFamily(wanted) && isNewerImage(runs, wanted));
}

/** The full version that a goal's `kubernetesVersion` means where these are listed. */
export function resolveVersion(asked: string, listed: readonly string[]): string | undefined {
  if (isFullVersion(asked)) return asked;
  const sorted = listed.toSorted((a, b) => compareVersions(b, a));
  const minors = [...new Set(sorted.map((version) => minorOf(version)))];
  const minor = asked.startsWith('latest') ? minors[Number(asked.split('-')[1] ?? 0)] : asked;
  return sorted.find((version) => minorOf(version) === minor);
}

export function isFullVersion(asked: string): boolean {
  return asked.split('.').length === 3;
}

export function hasConfiguration(goal: Goal, resource: JsonObject): boolean {
  // A null is sent as the value that AKS takes for "off", and that is what the cluster then shows.
  const { patch } = translateRemovals(patchOn(configurationOf(goal), resource), resource, 'cluster');
  return hasValues(resource, patch, undefined);
}

type Wanted = Pick<Measured, 'wants' | 'unknown'>;

function imagesWanted({ cluster, nodes }: SnapshotCluster, offered: Offered): Wanted {
  const wanted: Wanted = { wants: [] };
  for (const pool of poolsTaking(cluster, 'image')) {
    const read = offered.get(offerSource(cluster, pool));
    const [latest] = read?.ok ? read.value : [];
    // The snapshot of the nodes may be hours old, so it counts only for those that an upgrade leaves behind.
    const paused = imagesInUse([pool], nodes?.ok ? nodes.value : undefined).filter((use) => use.paused.length > 0);
    const images = [pool.image ?? '', ...paused.map(({ image }) => image).filter(Boolean)];
    if (latest) wanted.wants.push(...images.map((image) => ({ runs: baseImage(image), wanted: baseImage(latest) })));
    else wanted.unknown = unreadOffer(`The latest image of pool ${pool.name}`, read);
  }
  return wanted;
}

function versionWanted(asked: string, cluster: Cluster, offered: Offered): Wanted {
  const read = offered.get(offerSource(cluster));
  const [runs = ''] = [cluster, ...rollingPools(cluster)].map(({ version }) => version).sort(compareVersions);
  const wanted = resolveVersion(asked, read?.ok ? read.value : []);
  if (wanted) return { wants: [{ runs, wanted }] };
  if (!read?.ok) return { wants: [], unknown: unreadOffer(`The versions of ${cluster.location}`, read) };
  // A minor that has gone out of support has no newer patch to come.
  if (!asked.startsWith('latest') && compareVersions(runs, asked) >= 0) return { wants: [{ runs, wanted: runs }] };
  const why = `AKS lists no ${asked} for ${cluster.location} that is out of preview`;
  // Only the next minor comes by waiting. Any other is out of support, or a typo.
  const needsPerson = minorsAhead(asked, resolveVersion('latest', read.value) ?? '') !== 1;
  return { wants: [], unknown: { code: 'VersionUnavailable', why, needsPerson } };
}

function configurationWanted(goal: Goal, { resource }: Cluster): Wanted {
  const wanted = digestOf(goal);
  return { wants: [{ runs: hasConfiguration(goal, resource) ? wanted : '', wanted }] };
}

function unreadOffer(what: string, read: Read<string[]> | undefined): Wanted['unknown'] {
  const cause = read?.ok === false ? ` (${read.failure.code}: ${read.failure.message})` : '';
  return { code: 'StateUnknown', why: `${what} could not be read${cause}` };
}
