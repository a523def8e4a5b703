import { analyze, atLevels } from '../../analysis/analyze';
import { wantedSchemas, withSchemas } from '../../analysis/rules/catalogue-mismatch';
import { cataloguesOf, fetchSchemas, readSchemas, type Schemas } from '../../repository/schema-catalogue';
import { importedKinds } from '../../repository/imports';
import type { RuleLevels } from '../../repository/settings/levels';
import { loadSettings } from '../../repository/settings/settings';
import { UsageError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { looseObjects } from '../../core/fleet';
import type { Manifest } from '../../core/manifest';
import { validationRules } from '../../analysis/rules/validation';
import { displayPath } from '../../core/system/paths';
import { readManifestPaths } from '../../core/yaml/manifests';
import { fileFinding } from '../../core/rule';
import { notAManifest } from '../../core/yaml/rules';
import { loadCrds } from '../../repository/crds';
import { isForKustomize, kustomizeInputs } from '../../repository/kustomize-files';

export interface ValidateOptions {
  /**
   * Files and folders of CRDs to take schemas from.
   * @default - the project's imports, the CRDs among the objects, and the bundled Flux and Kubernetes schemas
   */
  readonly crds?: readonly string[];
  /**
   * Catalogues of JSON schemas, laid out as `<group>/<kind in lower case>_<version>.json`, for the kinds that no CRD
   * defines. Each is a folder.
   * @default - only `fluxcdk.schemas` of the nearest `cdk8s.yaml`, which comes after these
   */
  readonly schemas?: readonly string[];
  /**
   * The level of each rule.
   * @default - `fluxcdk.rules` of the nearest `cdk8s.yaml`, from the working directory upwards
   */
  readonly rules?: RuleLevels;
}

export interface ValidateResult {
  readonly findings: Finding[];
  /** How many objects were checked. */
  readonly objects: number;
  /** The files that were read. */
  readonly files: string[];
  /** The files that were left out because a kustomization uses them as a patch, generator input or setting. */
  readonly skipped: string[];
}

/** A document with a header is a faulty object at worst; Helm's `Chart.yaml` has only the `apiVersion`. */
function isMeantAsObject({ body }: Manifest): boolean {
  return body.metadata !== undefined || (body.apiVersion !== undefined && (body.kind ?? body.spec) !== undefined);
}

const NO_OBJECT = 'A Kubernetes object has apiVersion, kind and metadata, but this document does not.';

/** Checks the objects in files, folders and `-` (standard input) as the API server would judge them. */
export function validate(paths: readonly string[], options: ValidateOptions = {}): ValidateResult {
  const { catalogues, wanted, conclude } = examine(paths, options, false);
  return conclude(readSchemas(catalogues, wanted));
}

/** @internal The same where a catalogue may be a URL. */
export async function validateOnline(paths: readonly string[], options: ValidateOptions): Promise<ValidateResult> {
  const { catalogues, wanted, conclude } = examine(paths, options, true);
  return conclude(await fetchSchemas(catalogues, wanted));
}

/** All that can be said before the catalogues have been asked. */
interface Examination {
  readonly catalogues: readonly string[];
  readonly wanted: readonly string[];
  readonly conclude: (schemas: Schemas) => ValidateResult;
}

function examine(paths: readonly string[], options: ValidateOptions, network: boolean): Examination {
  const settings = loadSettings();
  const catalogues = cataloguesOf(options.schemas, settings, network);
  const { crds: crdPaths = [], rules = settings.rules } = options;
  if (paths.includes('-') && crdPaths.includes('-')) {
    throw new UsageError('Standard input can hold the objects or the CRDs, not both.');
  }
  const read = readManifestPaths(paths);
  if (read.files.length === 0 && read.findings.length === 0) {
    throw new UsageError(`There is no YAML or JSON file in ${paths.join(', ') || 'an empty list of paths'}.`);
  }
  const crds = loadCrds(crdPaths);

  const inputs = kustomizeInputs(read.manifests);
  const isInput = (place: { readonly file?: string } | undefined): boolean => inputs.has(place?.file ?? '');
  const documents = read.manifests.filter(
    (manifest) => !isForKustomize(manifest) && !(inputs.size > 0 && isInput(manifest.origin.locate())),
  );
  const objects = documents.filter(isMeantAsObject);

  // A folder may hold any YAML, whereas a file that is named was meant to hold objects.
  const named = new Set(paths.map((path) => (path === '-' ? '<stdin>' : displayPath(path))));
  const otherDocument = (message: string, place: Partial<Finding> = {}): Finding =>
    fileFinding(
      notAManifest,
      message,
      named.has(place.file ?? '') ? place : { ...place, severity: 'warning', hint: 'It was not checked.' },
    );
  const reading = [
    ...read.findings.flatMap((finding) => {
      const { rule, message, ...place } = finding;
      return isInput(finding) ? [] : rule === notAManifest.id ? otherDocument(message, place) : finding;
    }),
    ...documents
      .filter((each) => !isMeantAsObject(each))
      .map(({ origin }) => otherDocument(NO_OBJECT, origin.locate())),
  ];

  const project = { rules, kinds: importedKinds(settings), crds: crds.definitions };
  const loose = [looseObjects(objects)];
  const { findings } = analyze(loose, project, validationRules);
  const conclude = (schemas: Schemas): ValidateResult => ({
    findings: atLevels(crds.findings.concat(reading, withSchemas(findings, loose, schemas)), project),
    objects: objects.length,
    files: read.files.filter((file) => !inputs.has(file)),
    skipped: read.files.filter((file) => inputs.has(file)),
  });
  return { catalogues, wanted: wantedSchemas(findings, loose), conclude };
}
