import type {
  Inventory,
  InventoryBudget,
  InventoryController,
  InventoryNode,
  InventoryPod,
  InventoryVolume,
  PodShape,
} from '../model/cluster/inventory.ts';
import { type JsonObject, objectAt } from '../model/base/json.ts';
import type { Instant } from '../model/base/time.ts';
import { hasLabel, trimBudget, trimController, trimNode, trimVolume } from './kube-objects.ts';
import { ephemeralClaims, trimPod } from './kube-pod.ts';
import { conditionOf, instantAt } from './kube-values.ts';

/**
 * The cluster-wide lists that a live rehearsal reads. Controllers and claims are left out, to need fewer RBAC rights:
 * a budget's status gives the scale that matters, and a volume names its claim.
 */
export const INVENTORY_LISTS: { path: string; kind: string; group: string; resource: string }[] = [
  { path: '/api/v1/nodes', kind: 'Node', group: '', resource: 'nodes' },
  { path: '/api/v1/pods', kind: 'Pod', group: '', resource: 'pods' },
  {
    path: '/apis/policy/v1/poddisruptionbudgets',
    kind: 'PodDisruptionBudget',
    group: 'policy',
    resource: 'poddisruptionbudgets',
  },
  { path: '/api/v1/persistentvolumes', kind: 'PersistentVolume', group: '', resource: 'persistentvolumes' },
];

/** Trims Kubernetes objects as they arrive. An object that comes twice, as when a list starts over, counts as last seen. */
export class InventoryBuilder {
  readonly #pauseLabel: string;
  readonly #nodes = new Map<string, InventoryNode>();
  /** Keyed by their JSON, so that a thousand replicas share one shape. */
  readonly #shapes = new Map<string, PodShape>();
  readonly #pods = new Map<string, { shape: PodShape; pod: InventoryPod }>();
  readonly #budgets = new Map<string, InventoryBudget>();
  readonly #controllers = new Map<string, InventoryController>();
  readonly #volumes = new Map<string, InventoryVolume>();
  readonly #ephemeralClaims = new Set<string>();
  #listedAt: Instant | undefined;

  constructor(pauseLabel: string) {
    this.#pauseLabel = pauseLabel;
  }

  /** Objects that have no bearing on a drain are passed over. */
  add(object: JsonObject, kind: string): void {
    if (kind === 'Pod') return this.#addPod(object);
    if (kind === 'Node') return this.#addNode(object);
    if (kind === 'PodDisruptionBudget') {
      const budget = trimBudget(object);
      this.#budgets.set(`${budget.namespace}/${budget.name}`, budget);
    } else if (kind === 'PersistentVolume') {
      const volume = trimVolume(object);
      if (volume) this.#volumes.set(volume.claim, volume);
    } else {
      const controller = trimController(object, kind);
      if (controller) this.#controllers.set(`${kind} ${controller.namespace}/${controller.name}`, controller);
    }
  }

  /** Adds what has been trimmed already. */
  addInventory({ nodes, groups, budgets, volumes, listedAt }: Inventory): void {
    for (const node of nodes) this.#nodes.set(node.name, { ...node, paused: hasLabel(node.labels, this.#pauseLabel) });
    for (const { shape, pods } of groups)
      for (const pod of pods) this.#pods.set(`${shape.namespace}/${pod.name}`, { shape, pod });
    for (const budget of budgets) this.#budgets.set(`${budget.namespace}/${budget.name}`, budget);
    for (const volume of volumes) this.#volumes.set(volume.claim, volume);
    this.#listedAt ??= listedAt;
  }

  build(): Inventory {
    const groups = Map.groupBy(this.#pods.values(), ({ shape }) => shape);
    return {
      nodes: [...this.#nodes.values()].sort(oldestFirst),
      groups: Array.from(groups, ([shape, members]) => ({ shape, pods: members.map(({ pod }) => pod) })),
      budgets: [...this.#budgets.values()],
      controllers: [...this.#controllers.values()],
      volumes: [...this.#volumes.values()].filter(({ claim }) => !this.#ephemeralClaims.has(claim)),
      listedAt: this.#listedAt,
    };
  }

  #addNode(object: JsonObject): void {
    const node = trimNode(object, this.#pauseLabel);
    this.#nodes.set(node.name, node);
    const heartbeat = instantAt(conditionOf(objectAt(object, 'status'), 'Ready'), 'lastHeartbeatTime');
    if (heartbeat !== undefined) this.#listedAt = Math.max(heartbeat, this.#listedAt ?? heartbeat);
  }

  #addPod(object: JsonObject): void {
    const { shape, pod } = trimPod(object);
    for (const claim of ephemeralClaims(object)) this.#ephemeralClaims.add(claim);
    const text = JSON.stringify(shape);
    const known = this.#shapes.get(text);
    if (!known) this.#shapes.set(text, shape);
    this.#pods.set(`${shape.namespace}/${pod.name}`, { shape: known ?? shape, pod });
  }
}

/** Among nodes of one age a shorter name comes first, so that `user-2` is before `user-10`. */
function oldestFirst(a: InventoryNode, b: InventoryNode): number {
  return (a.createdAt ?? 0) - (b.createdAt ?? 0) || a.name.length - b.name.length || (a.name < b.name ? -1 : 1);
}
