import { listAt, stringAt, type JsonObject } from '../../core/json';

/**
 * kustomize-controller takes over the fields of managers whose names start with `kubectl`. Any other manager goes on
 * owning them beside Flux, so a field that is removed from git would stay in the cluster.
 * https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go#L862
 */
export const FIELD_MANAGER = 'kubectl-fluxcdk';
/** The name under which fluxcdk 0.1.0 applied. An apply renames it wherever it finds it. */
export const FORMER_MANAGER = 'fluxcdk';

/** Where an object's `managedFields` hold what a manager applied, or -1. */
export function entryOf(manager: string, live: JsonObject | null | undefined): number {
  return listAt(live, 'metadata', 'managedFields').findIndex(
    (entry) => stringAt(entry, 'manager') === manager && stringAt(entry, 'operation') === 'Apply',
  );
}

/** The manager that owns our fields of a live object. */
export function managerOf(live: JsonObject | null | undefined): string {
  return entryOf(FORMER_MANAGER, live) >= 0 ? FORMER_MANAGER : FIELD_MANAGER;
}
