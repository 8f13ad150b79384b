import type { Read } from '../base/failure.ts';
import type { Cluster } from './cluster.ts';
import type { Maintenance } from './maintenance.ts';
import type { NodeSummary } from './node.ts';

/** A cluster as the snapshot has it. */
export interface SnapshotCluster {
  cluster: Cluster;
  window?: Read<Maintenance | null> | undefined;
  nodes?: Read<NodeSummary[]> | undefined;
}
