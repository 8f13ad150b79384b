// Nodes, budgets, controllers and volumes, each trimmed to what a rehearsal needs.
import { InputError } from '../model/base/input-error.ts';
import type {
  InventoryBudget,
  InventoryController,
  InventoryNode,
  InventoryVolume,
} from '../model/cluster/inventory.ts';
import { type JsonObject, objectAt, objectsAt, sameText, textAt, valueAt } from '../model/base/json.ts';
import { SAFE_TO_EVICT } from '../model/cluster/data-loss.ts';
import { type Labels, type PodAmount, type Taint, TAINT_EFFECTS } from '../model/cluster/kubernetes.ts';
import { IMAGE_LABEL, POOL_LABEL } from '../model/cluster/node.ts';
import { nodeTermsOf } from './kube-pod.ts';
import {
  conditionOf,
  instantAt,
  isTrue,
  labelsIn,
  nameOf,
  namespaceOf,
  oneOf,
  ownerOf,
  resourcesIn,
  scalarText,
  selectorIn,
} from './kube-values.ts';

/** Taints that only mirror a node's state, and go when that changes. */
const STATE_TAINT = /^node\.kubernetes\.io\/(unschedulable|not-ready|unreachable)$/;

export function trimNode(object: JsonObject, pauseLabel: string): InventoryNode {
  const metadata = objectAt(object, 'metadata');
  const { [IMAGE_LABEL]: image, ...labels } = labelsIn(valueAt(metadata, 'labels'));
  const allocatable = objectAt(object, 'status', 'allocatable');
  const ready = conditionOf(objectAt(object, 'status'), 'Ready');
  return {
    name: nameOf(metadata),
    pool: labels[POOL_LABEL] ?? labels.agentpool ?? '',
    version: textAt(object, 'status', 'nodeInfo', 'kubeletVersion')?.replace(/^v/, ''),
    image,
    labels,
    taints: objectsAt(object, 'spec', 'taints').flatMap((taint): Taint[] => {
      const key = textAt(taint, 'key') ?? '';
      const effect = oneOf(TAINT_EFFECTS, textAt(taint, 'effect'));
      return effect && !STATE_TAINT.test(key) ? [{ key, value: scalarText(valueAt(taint, 'value')), effect }] : [];
    }),
    allocatable: allocatable && resourcesIn(allocatable),
    cordoned: isTrue(valueAt(object, 'spec', 'unschedulable')),
    ready: !ready || isTrue(valueAt(ready, 'status')),
    paused: hasLabel(labels, pauseLabel),
    createdAt: instantAt(metadata, 'creationTimestamp'),
  };
}

/** `label` is `key=value`. */
export function hasLabel(labels: Labels, label: string): boolean {
  const [key = '', value] = label.split('=');
  return Object.hasOwn(labels, key) && sameText(labels[key], value);
}

export function trimBudget(object: JsonObject): InventoryBudget {
  const metadata = objectAt(object, 'metadata');
  const [namespace, name] = [namespaceOf(metadata), nameOf(metadata)];
  const amount = (key: string): PodAmount | undefined => {
    const value = valueAt(object, 'spec', key);
    const text = scalarText(value) ?? '';
    if (value === undefined) return undefined;
    if (/^\d+%?$/.test(text)) return text.endsWith('%') ? text : Number(text);
    throw new InputError(`budget ${namespace}/${name}: spec.${key} must be a number of pods or a percentage`);
  };
  const expectedPods = valueAt(object, 'status', 'expectedPods');
  const stale = Number(valueAt(object, 'status', 'observedGeneration')) < Number(valueAt(metadata, 'generation'));
  const policy = textAt(object, 'spec', 'unhealthyPodEvictionPolicy');
  return {
    namespace,
    name,
    selector: selectorIn(valueAt(object, 'spec', 'selector')),
    minAvailable: amount('minAvailable'),
    maxUnavailable: amount('maxUnavailable'),
    unhealthyPodEvictionPolicy: oneOf(['IfHealthyBudget', 'AlwaysAllow'], policy),
    expectedPods: typeof expectedPods === 'number' && !stale ? expectedPods : undefined,
  };
}

export function trimController(object: JsonObject, kind: string): InventoryController | undefined {
  const metadata = objectAt(object, 'metadata');
  const replicas = valueAt(object, 'spec', 'replicas');
  if (typeof replicas !== 'number') return undefined;
  return { kind, namespace: namespaceOf(metadata), name: nameOf(metadata), replicas, owner: ownerOf(metadata) };
}

/** Drivers of local disks have keys of their own, such as `topology.localdisk.csi.acstor.io/node`. */
const NAMES_A_NODE = /\/(hostname|node|nodename)$/;

/** A volume names its claim, so claims need not be read. Undefined if it holds nothing that anybody means to keep. */
export function trimVolume(object: JsonObject): InventoryVolume | undefined {
  const claim = objectAt(object, 'spec', 'claimRef');
  const phase = textAt(object, 'status', 'phase') ?? 'Bound';
  const isRetained =
    sameText(phase, 'Released') && sameText(textAt(object, 'spec', 'persistentVolumeReclaimPolicy'), 'Retain');
  if (!claim || !(isRetained || sameText(phase, 'Bound'))) return undefined;
  const terms = nodeTermsOf(valueAt(object, 'spec', 'nodeAffinity', 'required'));
  const only = (isKey: (key: string) => boolean): string | undefined => {
    const [value, ...others] = new Set(
      terms.flatMap((term) => term.find(({ key, operator }) => operator === 'In' && isKey(key))?.values ?? ['']),
    );
    // A disk in no zone has an empty value, and a zone-redundant one has several.
    return value !== '' && others.length === 0 ? value : undefined;
  };
  return {
    // A released volume still names a claim, which may since have been made again and bound to another.
    claim: isRetained ? nameOf(objectAt(object, 'metadata')) : `${namespaceOf(claim)}/${nameOf(claim)}`,
    zone: only((key) => key.endsWith('/zone')),
    host: only((key) => NAMES_A_NODE.test(key)),
    local: ['local', 'hostPath'].some((source) => objectAt(object, 'spec', source)) || undefined,
    safeToEvict: isTrue(valueAt(object, 'metadata', 'annotations', SAFE_TO_EVICT)) || undefined,
  };
}
