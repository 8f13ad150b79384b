import type { DisruptionBudget, Labels, Owner, PodNeeds, PodPace, Resources, Taint } from './kubernetes.ts';
import type { PodData } from './data-loss.ts';
import type { Instant } from '../base/time.ts';

/** What a rehearsal keeps of a cluster's Kubernetes objects. It is plain JSON data, and holds no secret. */
export interface Inventory {
  /** Oldest first. */
  readonly nodes: readonly InventoryNode[];
  readonly groups: readonly PodGroup[];
  readonly budgets: readonly InventoryBudget[];
  readonly controllers: readonly InventoryController[];
  readonly volumes: readonly InventoryVolume[];
  /** The latest heartbeat of a node, which is within minutes of when the objects were listed. */
  readonly listedAt?: Instant;
}

export interface InventoryNode {
  readonly name: string;
  /** Empty if it is in no pool, as a virtual node is not. */
  readonly pool: string;
  readonly version?: string;
  readonly image?: string;
  readonly labels: Labels;
  readonly taints: readonly Taint[];
  readonly allocatable?: Resources;
  readonly cordoned: boolean;
  readonly ready: boolean;
  readonly paused: boolean;
  readonly createdAt?: Instant;
}

/** What pods that no scheduler or budget can tell apart have in common. */
export interface PodShape extends PodNeeds, PodData, PodPace {
  readonly namespace: string;
  /** A mirror pod's is its `Node`. A bare pod has none. */
  readonly owner?: Owner;
  readonly labels: Labels;
}

export interface PodGroup {
  readonly shape: PodShape;
  readonly pods: readonly InventoryPod[];
}

export interface InventoryPod {
  readonly name: string;
  readonly node?: string;
  readonly state: 'ready' | 'unready' | 'pending' | 'terminating' | 'succeeded' | 'failed';
  /** When it was scheduled. After a restart, when its last container started, and undefined unless it is Ready. */
  readonly startedAt?: Instant;
  readonly readyAt?: Instant;
  /** When its grace period ends or ended, if it has been deleted. */
  readonly deletedAt?: Instant;
  /** The names of its persistent volume claims. */
  readonly claims?: readonly string[];
}

export interface InventoryBudget extends DisruptionBudget {
  /** From its status, unless that is of an earlier spec. */
  readonly expectedPods?: number;
}

/** A Deployment, ReplicaSet, StatefulSet or any other object with `spec.replicas`. */
export interface InventoryController {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly replicas: number;
  readonly owner?: Owner;
}

/** A persistent volume with data, and the one zone or host that it can be used from, if there is just one. */
export interface InventoryVolume {
  /** As `namespace/name`. One that is retained after its claim was deleted has its own name instead. */
  readonly claim: string;
  readonly zone?: string;
  readonly host?: string;
  /** It is a `local` or `hostPath` volume. */
  readonly local?: boolean;
  readonly safeToEvict?: boolean;
}
