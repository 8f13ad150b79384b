import { Arm } from '../../azure/arm.ts';
import { isFullVersion, type Offered, offerSource } from '../../decide/goals/measure.ts';
import type { SnapshotCluster } from '../../model/cluster/snapshot.ts';
import { found, type Read } from '../../model/base/failure.ts';
import { type Cluster, type Pool, poolsTaking } from '../../model/cluster/cluster.ts';
import { selects } from '../../model/rollout/selector.ts';
import type { Runtime } from '../runtime.ts';

/** One cluster that cannot be read must not hide what its region offers to the others. */
const MAX_TRIES = 3;

interface Reader {
  cluster: Cluster;
  pool: Pool | undefined;
}

/** What AKS offers the clusters that these goals select: one read for each region, and for each family of images there. */
export async function readOffered({ arm, settings }: Runtime, clusters: readonly SnapshotCluster[]): Promise<Offered> {
  const readers = settings.goals.flatMap(({ selector, nodeImage, kubernetesVersion: version }) =>
    clusters
      .filter(({ cluster }) => selects(selector, cluster))
      .flatMap(({ cluster }): Reader[] => {
        if (nodeImage) return poolsTaking(cluster, 'image').map((pool) => ({ cluster, pool }));
        return version && !isFullVersion(version) ? [{ cluster, pool: undefined }] : [];
      }),
  );
  const read = async ({ cluster, pool }: Reader): Promise<Read<string[]>> => {
    if (pool) {
      const image = await arm.getLatestImage(Arm.stable(cluster), pool.name);
      return image.ok ? found([image.value]) : image;
    }
    const listed = await arm.getVersions(cluster);
    return listed.ok ? found(listed.value.flatMap(({ version, preview }) => (preview ? [] : version))) : listed;
  };
  const offered = new Map<string, Read<string[]>>();
  for (const [source, own] of Map.groupBy(readers, ({ cluster, pool }) => offerSource(cluster, pool))) {
    const apart = [...new Map(own.map((reader) => [reader.cluster.id, reader])).values()];
    for (const reader of apart.slice(0, MAX_TRIES)) {
      const result = await read(reader);
      offered.set(source, result);
      if (result.ok) break;
    }
  }
  return offered;
}
