import type { Instant } from '../model/base/time.ts';
import { SAFE_TO_EVICT } from '../model/cluster/data-loss.ts';
import type { InventoryPod, PodShape } from '../model/cluster/inventory.ts';
import { type Json, type JsonObject, objectAt, objectsAt, sameText, textAt, valueAt } from '../model/base/json.ts';
import {
  HOSTNAME_LABEL,
  type Labels,
  type PodNeeds,
  type PodPace,
  type PodTerm,
  type Requirement,
  type Resources,
  type SpreadConstraint,
  TAINT_EFFECTS,
  type Toleration,
} from '../model/cluster/kubernetes.ts';
import {
  conditionOf,
  instantAt,
  isTrue,
  labelsIn,
  nameOf,
  namespaceOf,
  oneOf,
  ownerOf,
  requirementsAt,
  resourcesIn,
  scalarText,
  selectorIn,
  textsAt,
} from './kube-values.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const OF_THE_SYSTEM =
  /^\/(var\/(run|log|lib\/(containerd|docker|kubelet))|run|proc|sys|dev|etc|lib|usr|opt\/cni|)(\/|$)/;
/** Within the system's folders, these hold data all the same: raw disks, and what programs keep under `/usr`. */
const OF_DATA = /^\/(dev\/(sd|nvme|md|disk\/|mapper\/)|usr\/(local|share)\/(?!s?bin\b|lib|ca-cert|zoneinfo).)/;
/** The scratch volumes that Istio's and Linkerd's sidecars bring into every pod, and fill again when they start. */
const OF_A_SIDECAR = /^(istio-(envoy|data)|workload-(socket|certs)|credential-socket|linkerd-.*)$/;

/** Splits a pod into the shape that its replicas share and the fields that are its own. */
export function trimPod(object: JsonObject): { shape: PodShape; pod: InventoryPod } {
  const metadata = objectAt(object, 'metadata');
  const spec = objectAt(object, 'spec');
  const status = objectAt(object, 'status');
  const name = nameOf(metadata);
  const node = textAt(spec, 'nodeName');
  const annotations = objectAt(metadata, 'annotations');
  const mirror = annotations?.['kubernetes.io/config.mirror'] !== undefined;
  const owner = mirror ? { apiVersion: 'v1', kind: 'Node', name: node ?? '' } : ownerOf(metadata);
  const volumes = objectsAt(spec, 'volumes');
  const claims = volumes.flatMap((volume) => textAt(volume, 'persistentVolumeClaim', 'claimName') ?? []);
  const ready = conditionOf(status, 'Ready');
  const state = stateOf(metadata, status, isTrue(valueAt(ready, 'status')));
  const labels = labelsIn(valueAt(metadata, 'labels'));
  const deletedAt = instantAt(metadata, 'deletionTimestamp');
  const finalizers = deletedAt === undefined ? [] : textsAt(metadata, 'finalizers');
  return {
    shape: {
      namespace: namespaceOf(metadata),
      owner,
      labels,
      emptyDir: volumes.some(
        (volume) => valueAt(volume, 'emptyDir') !== undefined && !OF_A_SIDECAR.test(textAt(volume, 'name') ?? ''),
      ),
      hostPath: writesToHost(spec, volumes) || undefined,
      runsOnce: oneOf(['Never', 'OnFailure'], textAt(spec, 'restartPolicy')) && true,
      safeToEvict: isTrue(annotations?.[SAFE_TO_EVICT]) || undefined,
      requests: requestsOf(spec),
      ...paceOf(spec),
      finalizers: finalizers.length > 0 ? finalizers : undefined,
      // A DaemonSet's pods each name their own node, and never look for another.
      ...(owner?.kind === 'DaemonSet' ? {} : constraintsOf(spec, labels)),
    },
    pod: {
      name,
      node,
      state,
      startedAt: startOf(status, state === 'ready'),
      deletedAt,
      readyAt: state === 'ready' ? instantAt(ready, 'lastTransitionTime') : undefined,
      claims: claims.length > 0 ? claims : undefined,
    },
  };
}

/** The claims of a pod's generic ephemeral volumes, which are made and deleted with it. */
export function ephemeralClaims(pod: JsonObject): string[] {
  const metadata = objectAt(pod, 'metadata');
  return objectsAt(objectAt(pod, 'spec'), 'volumes')
    .filter((volume) => objectAt(volume, 'ephemeral'))
    .map((volume) => `${namespaceOf(metadata)}/${nameOf(metadata)}-${textAt(volume, 'name')}`);
}

/** Sockets, logs and the node's own files are no workload's data. Agents have them mounted into many pods. */
function writesToHost(spec: Json | undefined, volumes: readonly JsonObject[]): boolean {
  const onDisk = volumes.filter((volume) => {
    const path = textAt(volume, 'hostPath', 'path');
    return (
      path !== undefined &&
      (OF_DATA.test(path) || !OF_THE_SYSTEM.test(path)) &&
      !sameText(textAt(volume, 'hostPath', 'type'), 'Socket')
    );
  });
  return onDisk.some((volume) =>
    [...objectsAt(spec, 'containers'), ...objectsAt(spec, 'initContainers')]
      .flatMap((container) => objectsAt(container, 'volumeMounts'))
      .some((mount) => textAt(mount, 'name') === textAt(volume, 'name') && !isTrue(valueAt(mount, 'readOnly'))),
  );
}

/** A pod that crashes has always just started, which must not pass for a pod that is on its way. */
function startOf(status: Json | undefined, isReady: boolean): Instant | undefined {
  const containers = objectsAt(status, 'containerStatuses');
  if (!containers.some((each) => Number(valueAt(each, 'restartCount')) > 0))
    return instantAt(conditionOf(status, 'PodScheduled'), 'lastTransitionTime');
  const starts = containers.flatMap((each) => instantAt(valueAt(each, 'state', 'running'), 'startedAt') ?? []);
  return isReady && starts.length > 0 ? Math.max(...starts) : undefined;
}

function paceOf(spec: Json | undefined): PodPace {
  let delay = 0;
  for (const container of objectsAt(spec, 'containers'))
    for (const probe of ['readinessProbe', 'startupProbe'])
      delay = Math.max(delay, Number(valueAt(container, probe, 'initialDelaySeconds')) || 0);
  const grace = Number(valueAt(spec, 'terminationGracePeriodSeconds'));
  return { probeMinutes: delay > 0 ? delay / 60 : undefined, graceMinutes: grace > 60 ? grace / 60 : undefined };
}

function stateOf(metadata: Json | undefined, status: Json | undefined, ready: boolean): InventoryPod['state'] {
  const phase = textAt(status, 'phase')?.toLowerCase() ?? 'pending';
  if (phase === 'succeeded' || phase === 'failed') return phase;
  if (textAt(metadata, 'deletionTimestamp') !== undefined) return 'terminating';
  if (phase === 'pending') return phase;
  return ready ? 'ready' : 'unready';
}

/** As the scheduler sums them: containers and sidecars together, or the largest init container if that is more. */
function requestsOf(spec: Json | undefined): Resources {
  const of = (holder: Json | undefined): Resources => resourcesIn(valueAt(holder, 'resources', 'requests'));
  const sum = (a: number, b: number): number => a + b;
  let running: Resources = {};
  let peak: Resources = {};
  for (const container of objectsAt(spec, 'initContainers')) {
    const together = combined(running, of(container), sum);
    if (sameText(textAt(container, 'restartPolicy'), 'Always')) running = together;
    else peak = combined(peak, together, Math.max);
  }
  for (const container of objectsAt(spec, 'containers')) running = combined(running, of(container), sum);
  return combined({ ...combined(running, peak, Math.max), ...of(spec) }, resourcesIn(valueAt(spec, 'overhead')), sum);
}

function combined(a: Resources, b: Resources, combine: (a: number, b: number) => number): Resources {
  const result = { ...a };
  for (const [name, amount] of Object.entries(b)) result[name] = combine(a[name] ?? 0, amount);
  return result;
}

function constraintsOf(spec: Json | undefined, labels: Labels): PodNeeds {
  const affinity = objectAt(spec, 'affinity');
  const nodeSelector = objectAt(spec, 'nodeSelector');
  const required = objectAt(affinity, 'nodeAffinity', REQUIRED);
  return {
    nodeSelector: nodeSelector && labelsIn(nodeSelector),
    nodeAffinity: required && nodeTermsOf(required),
    tolerations: objectsAt(spec, 'tolerations').map(tolerationOf),
    podAffinity: podTermsOf(affinity, 'podAffinity'),
    podAntiAffinity: podTermsOf(affinity, 'podAntiAffinity'),
    spread: spreadOf(spec, labels),
  };
}

function spreadOf(spec: Json | undefined, labels: Labels): SpreadConstraint[] | undefined {
  const hard = objectsAt(spec, 'topologySpreadConstraints').filter(
    (each) => !sameText(textAt(each, 'whenUnsatisfiable'), 'ScheduleAnyway'),
  );
  const constraints = hard.map((each): SpreadConstraint => {
    const selector = selectorIn(valueAt(each, 'labelSelector'));
    const own = textsAt(each, 'matchLabelKeys').flatMap((key): Requirement[] => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      return value === undefined ? [] : [{ key, operator: 'In', values: [value] }];
    });
    return {
      selector:
        selector && own.length > 0
          ? { ...selector, matchExpressions: [...(selector.matchExpressions ?? []), ...own] }
          : selector,
      topologyKey: textAt(each, 'topologyKey') ?? HOSTNAME_LABEL,
      maxSkew: Number(valueAt(each, 'maxSkew')) || 1,
      minDomains: Number(valueAt(each, 'minDomains')) || undefined,
      ignoresAffinity: sameText(textAt(each, 'nodeAffinityPolicy'), 'Ignore') || undefined,
      honoursTaints: sameText(textAt(each, 'nodeTaintsPolicy'), 'Honor') || undefined,
    };
  });
  return constraints.length > 0 ? constraints : undefined;
}

export function nodeTermsOf(nodeSelector: Json | undefined): Requirement[][] {
  return objectsAt(nodeSelector, 'nodeSelectorTerms').map((term) => [
    ...requirementsAt(term, 'matchExpressions'),
    // The only field that can be matched is the node's name.
    ...requirementsAt(term, 'matchFields').map((each) => ({ ...each, key: HOSTNAME_LABEL })),
  ]);
}

function tolerationOf(toleration: JsonObject): Toleration {
  return {
    key: textAt(toleration, 'key'),
    operator: oneOf(['Equal', 'Exists'], textAt(toleration, 'operator')),
    value: scalarText(valueAt(toleration, 'value')),
    effect: oneOf(TAINT_EFFECTS, textAt(toleration, 'effect')),
  };
}

function podTermsOf(affinity: Json | undefined, field: 'podAffinity' | 'podAntiAffinity'): PodTerm[] | undefined {
  const terms = objectsAt(affinity, field, REQUIRED).map((term): PodTerm => {
    const listed = textsAt(term, 'namespaces');
    const namespaceSelector = objectAt(term, 'namespaceSelector');
    // Namespaces' labels are not read, so a selector of them is taken in whichever way lets the pod be placed.
    const everywhere = namespaceSelector && (field === 'podAffinity' || Object.keys(namespaceSelector).length === 0);
    const namespaces = listed.length > 0 || namespaceSelector ? listed : undefined;
    return {
      selector: selectorIn(valueAt(term, 'labelSelector')),
      topologyKey: textAt(term, 'topologyKey') ?? HOSTNAME_LABEL,
      namespaces: everywhere ? 'all' : namespaces,
    };
  });
  return terms.length > 0 ? terms : undefined;
}
