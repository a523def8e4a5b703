import { IMAGE_POLICY } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import type { ClusterModel } from '../../../core/fleet';
import { jsonEquals, stringAt, valueAt } from '../../../core/json';
import type { ImageMarker, Manifest } from '../../../core/manifest';
import type { BuildInputs } from '../../../repository/inputs';
import { sourceOf } from '../../../repository/origin';
import { mapStrings } from '../../../cdk/resource/marks';
import { markersOf } from '../../../core/yaml/markers';
import { parseYaml } from '../../../core/yaml/read';
import { Unconvertible } from './model';

const policyOf = ({ namespace, name }: ImageMarker): string => `${namespace}:${name}`;

/**
 * Moves the markers on an overlay's `images` to the fields that it sets. A marker that would end up nowhere keeps the
 * layer as it is: without it Flux would stop updating the image, and nothing would say so.
 */
export function withOverlayMarkers(
  objects: readonly Manifest[],
  inputs: BuildInputs,
  cluster: ClusterModel,
): Manifest[] {
  const images = new Map<string, Omit<ImageMarker, 'field'>>();
  const inOverlays = [...inputs.opened.values()]
    .filter((file) => file.hasMarkers() && !inputs.resources.includes(file))
    .flatMap((file) =>
      parseYaml(file.content, '').documents.flatMap((document) =>
        markersOf(document).map((marker) => ({ marker, value: document.value, file: file.repositoryPath })),
      ),
    );
  for (const { marker, value } of inOverlays) {
    const [list, index = 0, key] = marker.field;
    if (list !== 'images' || key === 'newName') continue;
    const [name, newName = name, tag, digest] = ['name', 'newName', 'newTag', 'digest'].map((field) =>
      stringAt(value, list, index, field),
    );
    // A marker for the whole reference also writes the name, which has to be the one that the policy scans.
    if ((scannedImage(marker, cluster) ?? newName) !== newName) continue;
    images.set(`${newName}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`, {
      namespace: marker.namespace,
      name: marker.name,
    });
  }

  const marked = objects.map((object) => {
    const markers = [...(object.markers ?? [])];
    if (images.size > 0) {
      mapStrings(object.body, (text, field) => {
        const marker = field.at(-1) === 'image' && images.get(text);
        if (marker && !markers.some((other) => jsonEquals([...other.field], [...field])))
          markers.push({ ...marker, field });
        return text;
      });
    }
    const misfit = markers.find(({ field }) => typeof valueAt(object.body, ...field) !== 'string');
    if (misfit)
      throw new Unconvertible(`In ${object.key}, the marker of ${policyOf(misfit)} is on a value that is not text.`);
    return markers.length > 0 ? { ...object, markers } : object;
  });

  const present = new Set(marked.flatMap(({ markers = [] }) => markers.map(policyOf)));
  // An overlay may have moved a marked value, which cannot be told from replacing it unless the value is still there.
  const moved = marked.flatMap((object) => {
    const file = sourceOf(object)?.file ?? '';
    const original = inputs.resources.some((each) => each.repositoryPath === file && each.hasMarkers())
      ? sourceOf(object)?.document()
      : undefined;
    const texts = new Set<unknown>();
    if (original?.markers) mapStrings(object.body, (text) => (texts.add(text), text));
    return (original?.markers ?? [])
      .filter(({ field }) => texts.has(valueAt(original?.body, ...field)))
      .map((marker) => ({ marker, file }));
  });
  const lost = [...inOverlays, ...moved].find(({ marker }) => !present.has(policyOf(marker)));
  if (lost)
    throw new Unconvertible(`The marker of ${policyOf(lost.marker)} in ${lost.file} would have no field to stand on.`);
  return marked;
}

function scannedImage({ namespace, name }: ImageMarker, { objects }: ClusterModel): string | undefined {
  const policy = objects.get({ ...IMAGE_POLICY, namespace, name });
  const [repository] = policy ? referencesOf(policy) : [];
  return stringAt(repository && objects.get(repository.target)?.body, 'spec', 'image');
}
