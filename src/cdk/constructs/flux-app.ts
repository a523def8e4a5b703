import { App, YamlOutputType, type AppProps } from 'cdk8s';
import * as path from 'node:path';
import { hasErrors, type Finding } from '../../core/finding';
import { atLevels } from '../../analysis/analyze';
import { loadSettings, treeRootOf, type Settings } from '../../repository/settings/settings';
import { FluxcdkError, codeOf, messageOf } from '../../core/errors';
import type { ClusterModel, NotChecked } from '../../core/fleet';
import { memoize } from '../../core/memoize';
import { HELM_RELEASE } from '../../flux/kinds';
import { AppSource } from '../../repository/app';
import type { RelockOptions } from '../../repository/charts/relock';
import { runStepsSync } from '../../repository/steps';
import { sourceFolders } from '../../repository/other-sources/folders';
import type { Manifest } from '../../core/manifest';
import { formatChecked, isSchemaless } from '../../core/report/not-checked';
import { wantsColor } from '../../core/report/terminal';
import { watchConstruction } from '../resource/construction';
import { addTraits } from '../resource/traits';
import type { ResourceClass } from '../resource/resource-type';
import type { Rule } from '../../analysis/rules/rule';
import type { OutputFile } from '../../output/build';
import type { Grouping } from '../../output/chart-layout';
import { Disk } from '../../output/disk';
import { History } from '../../output/history';
import { currentRequest, sendReply, type SynthOptions, type SynthRequest } from '../../output/protocol';
import { publish, streamsOf } from '../../output/publish';
import { layOut, review, type Layout } from '../../output/review';
import { SynthError } from '../../output/synth-error';
import { gitRootOf } from '../../core/system/git';
import { readFileText } from '../../core/system/read';
import { expectShortRun } from '../../core/system/short-run';
import { toPosix } from '../../core/system/paths';
import { CONVERGING, withDefaults, type Defaults } from './defaults';
import { inputsOf } from './inputs';
import { checkProps, type Forms } from './known-props';
import { setPart, type BuildSettings } from './parts';
import { compile } from '../tree/compile';
import { explainUncaughtErrors } from './uncaught';

export interface FluxAppProps extends AppProps {
  /**
   * The folder that the committed tree is written below.
   * @default an explicit `outdir`, else the setting `fluxcdk.root`, else the folder of `cdk8s.yaml`, else the working directory
   */
  readonly root?: string;
  /** @default the ones that converge */
  readonly defaults?: Defaults;
  /**
   * Your own rules, which run beside the built-in ones.
   * @default none
   */
  readonly rules?: readonly Rule[];
  /**
   * Imported classes whose schemas are to judge their kinds even where the app makes no object of that class: your
   * own Flux version's `Kustomization` for layers, say.
   * @default the classes that the app uses
   */
  readonly schemas?: readonly ResourceClass[];
}

/** What an app comes to, before anything is written. */
export interface Preview {
  readonly findings: readonly Finding[];
  /** What could not be read, such as a layer's patches where there is no kustomize. */
  readonly notChecked: readonly NotChecked[];
  /** As Flux would build them, with what is written by hand. */
  readonly clusters: readonly ClusterModel[];
  /** The files of the committed tree, by their path below the root. */
  readonly files: { readonly [path: string]: string };
  /** In the order of the output folder: each cluster's objects as Flux applies them, then those of other charts. */
  readonly streams: readonly { readonly cluster?: string; readonly objects: readonly Manifest[] }[];
}

const GROUPINGS: Readonly<Record<YamlOutputType, Grouping>> = {
  [YamlOutputType.FILE_PER_APP]: 'app',
  [YamlOutputType.FILE_PER_CHART]: 'chart',
  [YamlOutputType.FILE_PER_RESOURCE]: 'object',
  [YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE]: 'chart-folder',
};

const PROPS: Forms<FluxAppProps> = {
  root: 'text',
  defaults: 'map',
  rules: 'list',
  schemas: 'list',
  outdir: 'text',
  outputFileExtension: 'any',
  yamlOutputType: 'any',
  recordConstructMetadata: 'any',
  resolvers: 'any',
};

/** Stands in for cdk8s's `App`. It orders and checks every chart, and writes each Cluster as a tree for Flux. */
export class FluxApp extends App {
  /** The absolute path of the folder that the committed tree is written below. */
  readonly root: string;
  private readonly settings: Settings;
  private readonly options: FluxAppProps;

  constructor(props: FluxAppProps = {}) {
    // A newer cdk8s may have more props, so only what looks like a slip is refused.
    checkProps('FluxApp', props, PROPS, { open: new.target === FluxApp ? 'but-for-slips' : true });
    super({ ...props, outdir: props.outdir ?? currentRequest()?.outdir });
    expectShortRun();
    watchConstruction();
    explainUncaughtErrors();
    this.options = props;
    this.settings = loadSettings();
    addTraits(this, { references: this.settings.references });
    this.root = path.resolve(props.root ?? props.outdir ?? treeRootOf(this.settings));
    const pathPrefix = toPosix(path.relative(gitRootOf(this.root) ?? this.root, this.root)) || '.';
    const defaults = withDefaults(CONVERGING, props.defaults);
    setPart(this, { is: 'app', root: this.root, defaults, pathPrefix, buildSettings: () => this.buildSettings() });
  }

  /** Checks the app and writes it. Warnings go to stderr. On any error it throws a `SynthError`, and writes nothing. */
  override synth(): void {
    const request = currentRequest();
    if (request?.lock) return this.sendPins(request, request.lock);
    const layout = this.layOut(GROUPINGS[this.yamlOutputType], request);
    const places = {
      root: this.root,
      outdir: path.resolve(this.outdir),
      settings: this.settings,
      inputs: inputsOf(this),
    };
    const extra = this.constructMetadata(layout);
    const reply = explainingDiskErrors(() => publish(layout, places, request ?? { mode: 'write' }, extra));
    if (request) sendReply(request, reply);
    conclude(reply, { quiet: request !== undefined });
  }

  /** The app as one ordered stream, or with several clusters one after the other. It writes no file. */
  override synthYaml(): string {
    const layout = this.layOut('app');
    conclude({ ...layout, findings: atLevels(layout.findings, this.settings) }, { quiet: false });
    return streamsOf(layout)
      .flatMap(({ text }) => text || [])
      .join('---\n');
  }

  /** Synthesizes in memory. It neither prints its findings nor throws on them. */
  preview(): Preview {
    const { clusters, charts, findings, notChecked } = this.layOut(GROUPINGS[this.yamlOutputType]);
    const textOf = ({ content }: OutputFile): string =>
      typeof content === 'string' ? content : Buffer.from(content).toString();
    return {
      findings: atLevels(findings, this.settings),
      notChecked,
      clusters: clusters.map(({ applied }) => applied),
      files: Object.fromEntries(clusters.flatMap(({ files }) => files.map((file) => [file.path, textOf(file)]))),
      streams: [
        ...clusters.map(({ build, stream }) => ({ cluster: build.model.name, objects: stream.objects })),
        ...(charts.length > 0 ? [{ objects: charts.flatMap(({ objects }) => objects) }] : []),
      ],
    };
  }

  private layOut(grouping: Grouping, { resetImages, cluster }: SynthOptions = {}): Layout {
    const { root, settings, outputFileExtension: extension } = this;
    const sourceAt = this.sources();
    const build = compile(this, this.buildSettings(resetImages, sourceAt), cluster);
    return review(build, {
      root,
      sourceAt,
      settings,
      grouping,
      extension,
      own: this.options.rules ?? [],
    });
  }

  /** For `fluxcdk lock`. No chart is rendered and nothing is checked, since both may take the lock that it is to write. */
  private sendPins(request: SynthRequest, options: RelockOptions): void {
    const { relock } = require('../../repository/charts/relock') as typeof import('../../repository/charts/relock');
    const { root, settings, outputFileExtension: extension } = this;
    const build = compile(this, { ...this.buildSettings(), pin: undefined, render: undefined });
    const { clusters } = layOut(build, { root, sourceAt: this.sources(), settings, grouping: 'app', extension });
    const charts = clusters.map(
      ({ applied, source, build: { path: entry } }) => applied.provenance?.charts ?? source.chartsFor(applied, entry),
    );
    const locks = runStepsSync(relock(charts, options)).map((each, at) => ({
      ...each,
      isPinned: clusters[at]!.build.isPinned,
    }));
    sendReply(request, {
      findings: [],
      notChecked: [],
      changes: [],
      streams: [],
      outputs: [],
      owned: [],
      clusters: [],
      locks,
    });
  }

  /** By where the root lies in it, the source that holds the tree. */
  private sources(): (pathPrefix: string) => AppSource {
    const { root, settings } = this;
    const isProject = root === path.resolve(settings.folder, settings.root ?? '');
    const is = isProject ? 'project' : root === path.resolve(this.outdir) ? 'outdir' : 'other';
    const trial = currentRequest()?.trial;
    const locks = trial === undefined ? [] : (JSON.parse(readFileText(trial)) as [string, string][]);
    return memoize((prefix) => new AppSource(root, prefix === '.' ? '' : prefix, is, sourceFolders(settings), locks));
  }

  private buildSettings(resetImages = false, sourceAt = this.sources()): BuildSettings {
    const { schemas = [] } = this.options;
    const history = new History(new Disk(this.root));
    const revise: BuildSettings['revise'] = (cluster, objects) => {
      if (resetImages || !objects.some(({ markers }) => markers)) return { objects, findings: [] };
      const { keepImages } = require('../../output/keep-images') as typeof import('../../output/keep-images');
      return keepImages(objects, cluster, history);
    };
    const render: BuildSettings['render'] = ({ path: entry, pathPrefix }, cluster) => {
      if (cluster.objects.ofKind(HELM_RELEASE).length === 0) return cluster;
      const { withLockedCharts } = require('../../output/locked-charts') as typeof import('../../output/locked-charts');
      return withLockedCharts(cluster, sourceAt(pathPrefix), entry);
    };
    const pin: BuildSettings['pin'] = ({ path: entry, pathPrefix, defaults }, cluster) => {
      if (cluster.objects.ofKind(HELM_RELEASE).length === 0) return undefined;
      const { pinVersions } = require('../../output/pin-versions') as typeof import('../../output/pin-versions');
      return pinVersions(sourceAt(pathPrefix).chartsFor(cluster, entry), defaults.pinVersions);
    };
    return {
      revise,
      pin,
      render,
      references: this.settings.references,
      kinds: schemas.map(({ type }) => type.definition),
    };
  }

  /** The file in which cdk8s's validation plugins look up the construct of an object. */
  private constructMetadata({ clusters, charts }: Layout): OutputFile[] {
    const { recordConstructMetadata = process.env.CDK8S_RECORD_CONSTRUCT_METADATA === 'true' } = this.options;
    if (!recordConstructMetadata) return [];
    const objects = [...clusters.map(({ stream }) => stream), ...charts].flatMap((file) => file.objects);
    const resources = Object.fromEntries(objects.map(({ id, origin }) => [id.name, { path: origin.construct }]));
    return [{ path: 'construct-metadata.json', content: JSON.stringify({ version: '1.0.0', resources }), objects: [] }];
  }
}

function explainingDiskErrors<Result>(job: () => Result): Result {
  try {
    return job();
  } catch (error) {
    if (!/^E[A-Z]+$/.test(codeOf(error) ?? '')) throw error;
    const advice = 'No file is half-written. Run synth again once that is mended.';
    throw new FluxcdkError(`The files cannot be written: ${messageOf(error)}.\n${advice}`, { cause: error });
  }
}

function conclude(
  { findings, notChecked }: Pick<Preview, 'findings' | 'notChecked'>,
  { quiet }: { quiet: boolean },
): void {
  if (hasErrors(findings)) throw new SynthError(findings);
  // A test calls this too, so it says only what installing a program would mend.
  const unbuilt = notChecked.filter(({ missingTool }) => missingTool);
  const shown = findings.filter((finding) => !isSchemaless(finding));
  // `cdk8s synth` swallows the app's standard output.
  if (shown.length + unbuilt.length > 0 && !quiet)
    process.stderr.write(
      formatChecked({ findings: shown, notChecked: unbuilt }, { color: wantsColor(process.stderr) }),
    );
}
