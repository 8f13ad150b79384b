// What a drain destroys when it evicts a pod.

export const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

/** The facts about a pod that decide what is lost with it. */
export interface PodData {
  readonly emptyDir?: boolean | undefined;
  /** It can write to a `hostPath` volume. */
  readonly hostPath?: boolean | undefined;
  /** It claims a persistent volume that lies on its node's own disks. */
  readonly localVolume?: boolean | undefined;
  /** Its `restartPolicy` is `Never` or `OnFailure`. */
  readonly runsOnce?: boolean | undefined;
  /** It has the annotation `safe-to-evict: "true"`. */
  readonly safeToEvict?: boolean | undefined;
}

export interface Loss {
  /** As `namespace/name`. For a volume that no evicted pod uses, `volume` and then its claim. */
  pod: string;
  why: string;
  /** Whether a change waits until a person accepts it. Otherwise it is a warning. */
  holds: boolean;
}

/** `kind` is that of the pod's controller, or `Pod` if it has none. Undefined if the pod comes back with all that it had. */
export function lossOf(pod: string, kind: string, data: PodData): Loss | undefined {
  const lasting = (why: string): Loss => ({ pod, why, holds: !data.safeToEvict });
  if (data.localVolume) return lasting("its persistent volume is on the node's disk, which is wiped");
  if (data.hostPath && kind === 'StatefulSet')
    return lasting("it writes to a host path on the node's disk, which is wiped");
  if (kind === 'Pod') {
    const bare = lasting('it is a bare pod, which no controller brings back');
    return data.runsOnce ? { ...bare, holds: false } : bare;
  }
  if (isOfAks(pod)) return undefined;
  if (data.hostPath && kind !== 'DaemonSet')
    return { pod, why: 'what it has written to a host path stays behind, and is wiped', holds: false };
  return data.emptyDir ? { pod, why: 'its emptyDir volume is deleted with it', holds: false } : undefined;
}

const VOLUME = 'volume ';

/** With no `host`, the volume is on whichever node last used it. */
export function volumeLoss({ claim, host }: { claim: string; host?: string | undefined }): Loss {
  const disk = host === undefined ? "a node's disk, which may be" : "the node's disk, which is";
  return { pod: VOLUME + claim, why: `its data is on ${disk} wiped`, holds: true };
}

export function isOfVolume({ pod }: Loss): boolean {
  return pod.startsWith(VOLUME);
}

/** AKS's own add-ons are made to be moved, and their owner is not the one who reads the warning. */
export function isOfAks(podOrWorkload: string): boolean {
  return /^(kube-system|(gatekeeper|calico|app-routing|aks-istio)-system|aks-istio-(in|e)gress|tigera-operator)\//.test(
    podOrWorkload,
  );
}
