import { Chart, type ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { KindDefinition } from '../../core/kind';
import type { Waiver } from '../../core/manifest';
import { droppedValue } from '../../analysis/rules/synth';
import { isApiObject, isNamespaceScope, typeOf } from '../resource/own-type';
import { hasOwnRendering } from '../resource/render';
import { traitsOf } from '../resource/traits';
import { partOf, type ClusterPart, type LayerPart } from '../constructs/parts';

export interface Dependency {
  readonly source: IConstruct;
  readonly target: IConstruct;
}

/** What an object takes over from the constructs around it. */
export interface Inherited {
  readonly waivers: readonly Waiver[];
  readonly retained: boolean;
  readonly dependencies: readonly Dependency[];
}

export interface Entry {
  readonly object: ApiObject;
  readonly inherited: Inherited;
}

/** The objects that are written together: those of a Cluster, of a Layer, or of a chart outside any cluster. */
export interface Group {
  readonly chart: Chart;
  readonly part?: ClusterPart | LayerPart;
  readonly parent?: Group;
  readonly entries: Entry[];
  readonly retained: boolean;
}

export interface ClusterGroups {
  readonly part: ClusterPart;
  /** The cluster's own comes first, and each layer's after its parent's. */
  readonly groups: [Group, ...Group[]];
  /** The kinds of the generated classes that it uses. */
  readonly kinds: Set<KindDefinition>;
  /** The charts in it whose class has a `toJson` of its own. */
  readonly overriding: Chart[];
}

export interface Tree {
  readonly clusters: ClusterGroups[];
  readonly charts: Group[];
  readonly chartKinds: Set<KindDefinition>;
  readonly dependencies: Dependency[];
  /** The names of all declared variables. */
  readonly variables: Set<string>;
  readonly validationErrors: string[];
}

interface Visit {
  readonly construct: IConstruct;
  readonly inherited: Inherited;
  /** Whether `retainAll` was called on a scope around it. */
  readonly isKept: boolean;
  readonly group?: Group;
  readonly cluster?: ClusterGroups;
}

const NOTHING: Inherited = { waivers: [], retained: false, dependencies: [] };

/** Sorts a construct tree into groups. It visits each construct once, and needs no stack however deep the tree is. */
export function walk(root: IConstruct, { validate }: { validate: boolean }): Tree {
  const tree: Tree = {
    clusters: [],
    charts: [],
    chartKinds: new Set(),
    dependencies: [],
    variables: new Set(),
    validationErrors: [],
  };
  const pending: Visit[] = [
    { construct: root, inherited: NOTHING, isKept: false, group: undefined, cluster: undefined },
  ];
  // A layer's Kustomization that outlived its layer would fail for ever, or fight its successor.
  const ofLayers = new Set<IConstruct>();
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const { construct } = visit;
    const { node } = construct;
    let { group, cluster, inherited: around } = visit;
    if (validate) for (const error of node.validate()) tree.validationErrors.push(`[${node.path}] ${error}`);
    for (const name of traitsOf(construct).variables?.keys() ?? []) tree.variables.add(name);

    const part = partOf(construct);
    if (part?.is === 'layer') ofLayers.add(part.kustomization);
    const isKept = visit.isKept || traitsOf(construct).retainsAll === true;
    const opens = Chart.isChart(construct) && (!cluster || part !== undefined);
    // A nested layer waits for its parent's dependencies anyway, and in cdk8s a nested chart does not share them.
    if (opens && group && around.dependencies.length > 0) around = { ...around, dependencies: [] };
    let inherited = inherit(around, construct, tree);

    if (opens && part?.is !== 'app') {
      group = { chart: construct, part, parent: group, entries: [], retained: inherited.retained || isKept };
      if (part?.is === 'cluster')
        tree.clusters.push((cluster = { part, groups: [group], kinds: new Set(), overriding: [] }));
      else (cluster?.groups ?? tree.charts).push(group);
      // Both act on a layer through its Kustomization.
      if (part?.is === 'layer') inherited = { ...inherited, retained: false, dependencies: [] };
    }
    if (
      cluster &&
      Chart.isChart(construct) &&
      construct.toJson !== Chart.prototype.toJson &&
      hasOwnRendering(construct) &&
      !inherited.waivers.some(({ rule }) => rule === droppedValue.id)
    ) {
      cluster.overriding.push(construct);
    }
    if (group && isApiObject(construct)) {
      const isRetained = isKept && !ofLayers.has(construct);
      group.entries.push({ object: construct, inherited: isRetained ? { ...inherited, retained: true } : inherited });
      addKinds(cluster?.kinds ?? tree.chartKinds, construct);
    }

    const forChildren = isNamespaceScope(construct) ? around : inherited;
    const { children } = node;
    for (let index = children.length - 1; index >= 0; index--) {
      pending.push({ construct: children[index]!, inherited: forChildren, isKept, group, cluster });
    }
  }
  return tree;
}

function inherit(around: Inherited, construct: IConstruct, tree: Tree): Inherited {
  const { waivers = [], retained = false } = traitsOf(construct);
  const targets = construct.node.dependencies;
  if (waivers.length === 0 && !retained && targets.length === 0) return around;
  const own = targets.map((target) => ({ source: construct, target }));
  for (const dependency of own) tree.dependencies.push(dependency);
  return {
    waivers: [...around.waivers, ...waivers],
    retained: around.retained || retained,
    dependencies: [...around.dependencies, ...own],
  };
}

function addKinds(kinds: Set<KindDefinition>, object: ApiObject): void {
  const type = typeOf(object);
  if (type) kinds.add(type.definition);
  for (const provided of traitsOf(object).provides ?? []) {
    if (typeof provided !== 'string' && 'type' in provided) kinds.add(provided.type.definition);
  }
}
